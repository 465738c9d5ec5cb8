//! What the page layout formats share: elements within elements, on pages.

mod references;

use crate::options::{Against, Options};
use crate::problem::{self, Parsed, Value};
use crate::record::{Details, Domain, Inner, Mark, Numbers, Records, Traits};
use crate::span::{Span, Text};
use crate::syntax::markup::{Document, Element};
use crate::table::spelt::DecimalMark;

pub(crate) struct Page {
    pub frame: Parsed,
    pub id: Text,
    pub image: Text,
}

impl Page {
    /// For elements that are on no page.
    pub fn missing() -> Self {
        let frame = problem::frame(Default::default(), ["page width", "page height"]);
        Self { frame, id: Text::default(), image: Text::default() }
    }
}

/// An element that has a box.
pub(crate) struct Item {
    pub inner: Inner,
    pub numbers: Numbers,
    pub id: Text,
    pub kind: Text,
    pub label: Text,
}

/// What an element of a document is to its format.
pub(crate) enum Found {
    Page(Page),
    Item(Item),
    Other,
}

/// What a run asks of each element.
pub(crate) struct Nesting {
    against: Against,
    only: Vec<String>,
    wants_frames: bool,
    wants_numbers: bool,
    rewrites: bool,
}

pub(crate) fn traits(has_boxes: bool) -> Traits {
    Traits { domain: Domain::Page, has_frames: true, has_boxes, ..Traits::default() }
}

/// The number that `span` of `text` spells. Some programs follow their locale, with decimal commas.
pub(crate) fn value(text: &[u8], span: Option<Span>) -> Value {
    DecimalMark::Unknown.read(span.unwrap_or_default().of(text).trim_ascii())
}

impl Nesting {
    pub fn new(options: &Options) -> Self {
        Self {
            against: options.against.clone(),
            only: options.only.clone(),
            wants_frames: options.wants_frames(),
            wants_numbers: options.wants_numbers(),
            rewrites: options.needs.rewrite,
        }
    }

    pub fn push(
        &self,
        span: Span,
        item: Item,
        parent: Option<u32>,
        page: &Page,
        text: &[u8],
        records: &mut Records,
    ) {
        records.push(span, item.id, item.inner);
        records.numbers.extend(self.wants_numbers.then_some(item.numbers));
        let parent_of = |&record: &u32| records.details[record as usize].parent;
        let ancestors =
            std::iter::successors(parent.filter(|_| self.against == Against::Parent), parent_of);
        let holder = ancestors
            .map(|record| record as usize)
            .find(|&record| !records.inners[record][0].is_nan());
        let mut outer_id = Text::default();
        if let Some(holder) = holder {
            outer_id = records.ids[holder];
            records.frame(Ok(records.inners[holder]));
        } else if self.wants_frames {
            outer_id = page.id;
            records.shared_frame(page.frame.clone());
        }
        let (kind, label) = (item.kind, item.label);
        records.describe(Details {
            image: page.image,
            kind,
            label,
            outer_id,
            parent,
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
                    (pages.len() as u32 - 1, None)
                }
                Found::Item(item) => {
                    self.push(element.span(), item, parent, &pages[page as usize], text, records);
                    (page, Some(records.len() as u32 - 1))
                }
                Found::Other => (page, parent),
            });
        }
        if self.rewrites {
            records.links = references::links(document, text, |element| places[element.index].1);
        }
    }
}
