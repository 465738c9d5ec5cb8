//! What the page layout formats share: elements within elements, on pages.

use crate::decode::markup::{Document, Element};
use crate::model::{
    Code, Details, Domain, FileInfo, Inner, Link, Mark, NO_BOX, Parsed, Records, Span, Text,
    WrittenBox,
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

    /// For elements that are on no page.
    pub fn missing() -> Self {
        let frame = frame_of_size(Default::default(), ["page width", "page height"]);
        Self { frame, id: Text::default(), image: Text::default() }
    }
}

/// An element that has a box.
pub struct Item {
    pub inner: Inner,
    pub numbers: WrittenBox,
    pub id: Text,
    pub kind: Text,
    pub label: Text,
}

/// What an element of a document is to its format.
pub enum Found {
    Page(Page),
    Item(Item),
    Other,
}

/// The record that an element is, or lies within.
pub type RecordOf<'a> = dyn Fn(Element) -> Option<u32> + 'a;

/// What a run asks of each element.
pub struct Nesting {
    against: Against,
    only: Vec<String>,
    wants_frames: bool,
    wants_numbers: bool,
    rewrites: bool,
}

pub fn info(inner: impl Into<Cow<'static, str>>, can_clip: bool) -> FileInfo {
    FileInfo {
        inner: inner.into(),
        outer: "its page".into(),
        domain: Domain::Page,
        has_frames: true,
        can_clip,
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
            wants_numbers: request.wants_numbers(),
            rewrites: request.needs.rewrite,
        }
    }

    pub fn push(
        &self,
        span: Span,
        item: Item,
        parent: Option<u32>,
        (number, page): (u32, &Page),
        text: &[u8],
        records: &mut Records,
    ) {
        records.push(span, item.id, item.inner);
        records.written.extend(self.wants_numbers.then_some(item.numbers));
        let parent_of = |&record: &u32| records.details[record as usize].parent;
        let ancestors =
            std::iter::successors(parent.filter(|_| self.against == Against::Parent), parent_of);
        let ancestor = ancestors
            .map(|record| record as usize)
            .find(|&record| !records.inners[record][0].is_nan());
        let mut outer_id = Text::default();
        if let Some(ancestor) = ancestor {
            outer_id = records.ids[ancestor];
            records.frame(Ok(records.inners[ancestor]));
        } else if self.against == Against::Parent
            && page.has_no_size()
            && !records.inners[records.len() - 1][0].is_nan()
        {
            // It has nothing around it, and serves as the outer of what is within.
            records.frame(Ok(NO_BOX));
            records.mark(Mark::Outermost);
        } else if self.wants_frames {
            outer_id = page.id;
            let mut frame = page.frame.clone();
            if let (Err(problems), Against::Own, true) =
                (&mut frame, self.against, page.has_no_size())
            {
                problems.truncate(1);
                problems[0].text += ", or check with --against parent or --outer BOX";
            }
            records.shared_frame(frame);
        }
        let kind = item.kind;
        let label = item.label;
        records.describe(Details {
            image: page.image,
            kind,
            label,
            outer_id,
            parent,
            page: number,
            ..Details::default()
        });
        let kind = records.bytes(kind, text);
        if !self.only.is_empty()
            && !self.only.iter().any(|only| only.trim().as_bytes().eq_ignore_ascii_case(kind))
        {
            records.mark(Mark::Uncounted);
        }
    }

    /// Adds the elements of a document that `classify` finds a box in. It is told whether each is on a page.
    pub fn push_all(
        &self,
        document: &Document,
        text: &[u8],
        records: &mut Records,
        links: fn(&Document, &[u8], &RecordOf) -> Vec<Link>,
        mut classify: impl FnMut(Element, bool, &mut Records) -> Found,
    ) {
        let mut pages = vec![Page::missing()];
        // For each element: its page, and the record that it is or lies within.
        let mut places: Vec<(u32, Option<u32>)> = Vec::with_capacity(document.elements().len());
        for element in document.elements() {
            let (page, parent) = element.parent().map_or((0, None), |parent| places[parent.index]);
            places.push(match classify(element, page > 0, records) {
                Found::Page(page) => {
                    pages.push(page);
                    records.pages += 1;
                    (pages.len() as u32 - 1, None)
                }
                Found::Item(item) => {
                    self.push(
                        element.span(),
                        item,
                        parent,
                        (page, &pages[page as usize]),
                        text,
                        records,
                    );
                    element.offer_fields(records);
                    (page, Some(records.len() as u32 - 1))
                }
                Found::Other => (page, parent),
            });
        }
        if self.rewrites {
            records.links = links(document, text, &|element| places[element.index].1);
        }
    }
}
