//! What the page layout formats share: elements within elements, on pages.

use crate::decode::markup::{Document, Element};
use crate::model::{
    Code, Context, Domain, FileInfo, Frame, Link, NO_BOX, Offer, Parsed, Problem, Record, Records,
    Span, Special, Text, Unchecked, message,
};
use crate::value::{Against, DecimalMark, Request, Value, frame_of_size};
use std::borrow::Cow;

pub struct Page {
    pub frame: Parsed,
    pub id: Text,
    pub image: Text,
}

impl Page {
    fn has_no_size(&self) -> bool {
        self.frame.as_ref().is_err_and(|problems| problems.iter().all(|p| p.code == Code::Missing))
    }

    /// Stands in for the page of elements that are on none.
    pub fn missing() -> Self {
        let frame = frame_of_size(Default::default(), ["page width", "page height"]);
        Self { frame, id: Text::default(), image: Text::default() }
    }
}

/// An element that has a box. [`Nesting`] gives its record a frame and a context.
pub struct Item {
    pub record: Record,
    pub kind: Text,
    pub label: Text,
}

/// What an element of a document is to its format.
#[allow(clippy::large_enum_variant, reason = "it is taken apart at once, and never stored")]
pub enum Classified {
    Page(Page),
    Item(Item),
    /// It is no record, and holds shapes that get no verdict.
    Unchecked(Unchecked),
    Other,
}

impl Classified {
    /// An element that has a place, and that its format has no rule for. It is an invalid record.
    pub fn unknown(element: Element, kind: &[u8]) -> Self {
        let record = Record::new(element.span(), Err(Problem::unknown_kind(kind)));
        Self::Item(Item { record, kind: element.kind(), label: Text::default() })
    }
}

/// Where an element lies.
#[derive(Clone, Copy, Default)]
pub struct Whereabouts {
    /// The number of its page in the chunk, counted from 1. Zero means that it is on no page.
    pub page: u32,
    /// The nearest record around it.
    pub parent: Option<u32>,
}

/// Gives the record that an element is, or lies within.
pub type RecordOf<'a> = dyn Fn(Element) -> Option<u32> + 'a;

/// What a format of markup says of its elements.
pub struct Rules<'a> {
    /// Is given an element, and whether it is on a page.
    pub classify: &'a dyn Fn(Element, bool) -> Classified,
    /// Offers any fields of the record at an index that are not attributes or children of its element.
    pub offer_fields: &'a dyn Fn(Element, usize, &mut Records),
    /// Finds the text that refers to records.
    pub links: fn(&Document, &[u8], &RecordOf) -> Vec<Link>,
}

/// Adds elements as records, each with the outer that the run asks for.
pub struct Nesting {
    against: Against,
    only: Vec<String>,
    wants_frames: bool,
    rewrites: bool,
}

pub fn info(inner: impl Into<Cow<'static, str>>) -> FileInfo {
    FileInfo {
        inner: inner.into(),
        outer: "its page".into(),
        domain: Domain::Page,
        offers: vec![Offer::OwnOuters, Offer::Nesting, Offer::Clipping],
        ..FileInfo::default()
    }
}

/// The number that `span` of `text` spells. Some programs follow their locale, with decimal commas.
pub fn value(text: &[u8], span: Option<Span>) -> Value {
    DecimalMark::Unknown.read(span.unwrap_or_default().of(text).trim_ascii())
}

impl Nesting {
    pub fn new(request: &Request) -> Self {
        Self {
            against: request.against,
            only: request.read.only.clone(),
            wants_frames: request.wants_frames(),
            rewrites: request.needs.rewrite,
        }
    }

    /// Returns the index of the new record.
    pub fn push(
        &self,
        Item { mut record, kind, label }: Item,
        place: Whereabouts,
        page: &Page,
        text: &[u8],
        records: &mut Records,
    ) -> usize {
        let outer_id = self.give_frame(&mut record, place.parent, page, records);
        record.context = Some(Context {
            image: page.image,
            kind,
            label,
            outer_id,
            parent: place.parent,
            page: place.page,
            ..Context::default()
        });
        if !self.counts(records.bytes(kind, text)) {
            record.special = Some(Special::Uncounted);
        }
        records.push(record)
    }

    /// Whether `--only` lets this kind of element count.
    fn counts(&self, kind: &[u8]) -> bool {
        let is_named = |only: &String| only.trim().as_bytes().eq_ignore_ascii_case(kind);
        self.only.is_empty() || self.only.iter().any(is_named)
    }

    /// Makes the record's parent or its page its frame, and returns the id of that.
    fn give_frame(
        &self,
        record: &mut Record,
        parent: Option<u32>,
        page: &Page,
        records: &Records,
    ) -> Text {
        if self.against == Against::Parent {
            if let Some(outer) = records.nearest_with_box(parent.map(|parent| parent as usize)) {
                record.frame = Some(Frame::Own(Ok(records.inners[outer])));
                return records.ids[outer];
            }
            if page.has_no_size() && matches!(record.inner, Ok(Some(_))) {
                // It has nothing around it, and serves as the outer of what is within.
                record.frame = Some(Frame::Own(Ok(NO_BOX)));
                record.special = Some(Special::Outermost);
                return Text::default();
            }
        }
        if !self.wants_frames {
            return Text::default();
        }
        let mut frame = page.frame.clone();
        if let Err(problems) = &mut frame
            && self.against == Against::Own
            && page.has_no_size()
        {
            problems.truncate(1);
            problems[0]
                .text
                .append(message!(", or check with `--against parent` or `--outer BOX`"));
        }
        record.frame = Some(Frame::Shared(frame));
        page.id
    }

    /// Adds the elements of a document that have a box.
    pub fn push_all(&self, document: &Document, text: &[u8], records: &mut Records, rules: Rules) {
        let mut pages = vec![Page::missing()];
        // For each element, this says where its children lie.
        let mut insides: Vec<Whereabouts> = Vec::with_capacity(document.elements().len());
        for element in document.elements() {
            let place = element.parent().map(|parent| insides[parent.index]).unwrap_or_default();
            insides.push(match (rules.classify)(element, place.page > 0) {
                Classified::Page(page) => {
                    pages.push(page);
                    records.common.pages += 1;
                    Whereabouts { page: records.common.pages, parent: None }
                }
                Classified::Item(item) => {
                    let index = self.push(item, place, &pages[place.page as usize], text, records);
                    if records.fields.are_wanted() {
                        (rules.offer_fields)(element, index, records);
                        element.offer_fields(index, records);
                    }
                    Whereabouts { parent: Some(index as u32), ..place }
                }
                Classified::Unchecked(what) => {
                    records.common.unchecked.insert(what);
                    place
                }
                Classified::Other => place,
            });
        }
        if self.rewrites {
            records.common.links =
                (rules.links)(document, text, &|element| insides[element.index].parent);
        }
    }
}
