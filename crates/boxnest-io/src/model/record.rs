//! The record model: what a format makes of a file, and all that the rest of the program sees.

use std::borrow::Cow;
use std::ops::Range;

use super::bounds::{Bounds, BoxFormat, NO_BOX, has_area};
use super::chunk::Chunk;
use super::fields::Fields;
use super::parts::Parts;
use super::photo::Sighting;
use super::problem::{Inner, Parsed, Problem};
use super::span::{Escape, Span, Text};
use super::unchecked::Unchecked;

/// What some formats know of a record, beyond its box and id.
#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    pub image: Text,
    /// The same for all records of one image in a file.
    pub image_key: u64,
    pub kind: Text,
    pub label: Text,
    pub outer_id: Text,
    /// The nearest record that this one lies within.
    pub parent: Option<u32>,
    /// Among the pages of the chunk, from 1. Zero is none.
    pub page: u32,
}

/// Where a box's four numbers are written.
#[derive(Clone, Copy, Debug, Default)]
pub struct WrittenBox {
    pub spans: [Span; 4],
    pub format: BoxFormat,
    /// A stored area, which may be the box's own.
    pub area: Span,
    /// Whether the record also has a mask or keypoints, which clipping leaves as they are.
    pub has_mask: bool,
    /// Whether other programs expect whole numbers here.
    pub is_whole: bool,
}

/// Markup that mentions other elements, and must go when they do.
#[derive(Clone, Debug, Default)]
pub struct Link {
    pub span: Span,
    /// The records that it refers to. It goes with any one of them.
    pub targets: Vec<u32>,
    /// The link that groups this one. A group goes with the last of its members.
    pub group: Option<u32>,
    /// The record that this markup is, if it is one.
    pub record: Option<u32>,
    /// What takes its place when it goes.
    pub stand_in: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Empty,
    /// Left out by `--only`.
    Uncounted,
    /// Checked against its parent, it has none, and its page has no size. It is not counted.
    Outermost,
    /// The record's frame is at fault, and not the record.
    BadFrame,
    /// It has no box, but the file needs it, so `filter` keeps it.
    Needed,
}

/// The records of one chunk, in columns. `frames` and `written` are empty or full.
#[derive(Debug, Default)]
pub struct Records {
    pub inners: Vec<Bounds>,
    /// The bytes that go when a record is dropped.
    pub spans: Vec<Span>,
    pub ids: Vec<Text>,
    pub frames: Vec<Bounds>,
    pub details: Vec<Details>,
    pub written: Vec<WrittenBox>,
    /// By record, in order.
    pub problems: Vec<(usize, Problem)>,
    pub marks: Vec<(usize, Mark)>,
    pub links: Vec<Link>,
    pub fields: Fields,
    /// By record, in order, where they are to be cut.
    pub parts: Vec<Parts>,
    /// Each record's image, where images are read.
    pub sightings: Vec<Option<Sighting>>,
    /// By record, in order: the size of its image, where that is written but is not its frame.
    pub declared_sizes: Vec<(usize, [f64; 2])>,
    /// The pages that begin in the chunk.
    pub pages: u32,
    /// For outlines that are rectangles: each number's record, the bound that it is, and its place.
    pub corners: Vec<(usize, usize, Span)>,
    /// The geometries that do not fill their envelopes, where that was asked. For a ring that nearly
    /// does: how far it strays from the envelope's border.
    pub non_rectangles: Vec<(usize, Option<f64>)>,
    /// Each at most once.
    pub unchecked: Vec<Unchecked>,
    /// The `--key` that reads the boxes within these records.
    pub nested_key: Option<String>,
    /// Text that is not in the chunk as it stands.
    arena: Vec<u8>,
}

impl Records {
    pub fn clear(&mut self) {
        self.truncate(0);
        self.links.clear();
        self.fields.names.clear();
        self.corners.clear();
        self.parts.clear();
        self.sightings.clear();
        self.declared_sizes.clear();
        self.pages = 0;
        self.unchecked.clear();
        self.nested_key = None;
        self.arena.clear();
    }

    /// Takes back the records from this one on.
    pub fn truncate(&mut self, len: usize) {
        self.inners.truncate(len);
        self.spans.truncate(len);
        self.ids.truncate(len);
        self.frames.truncate(len);
        self.details.truncate(len);
        self.written.truncate(len);
        self.fields.truncate(len);
        while self.problems.pop_if(|(record, _)| *record >= len).is_some() {}
        while self.marks.pop_if(|(record, _)| *record >= len).is_some() {}
        while self.non_rectangles.pop_if(|(record, _)| *record >= len).is_some() {}
    }

    pub fn len(&self) -> usize {
        self.inners.len()
    }

    #[inline(always)]
    pub fn push(&mut self, span: impl Into<Span>, id: Text, inner: Inner) {
        match inner {
            Ok(Some(bounds)) => self.push_box(span, id, bounds),
            no_box => self.push_no_box(span.into(), id, no_box.err()),
        }
    }

    #[inline(always)]
    pub fn push_box(&mut self, span: impl Into<Span>, id: Text, bounds: Bounds) {
        self.spans.push(span.into());
        self.ids.push(id);
        self.inners.push(bounds);
    }

    #[inline]
    pub fn push_boxes(
        &mut self,
        spans: &[Span],
        ids: impl Iterator<Item = Text>,
        boxes: &[Bounds],
    ) {
        self.spans.extend_from_slice(spans);
        self.ids.extend(ids);
        self.inners.extend_from_slice(boxes);
    }

    #[cold]
    fn push_no_box(&mut self, span: Span, id: Text, problems: Option<Vec<Problem>>) {
        self.push_box(span, id, NO_BOX);
        match problems {
            Some(problems) => self.add_problems(problems),
            None => self.mark(Mark::Empty),
        }
    }

    /// Gives the last record its own outer.
    #[inline]
    pub fn frame(&mut self, frame: Parsed) {
        let frame = frame.unwrap_or_else(|problems| {
            self.add_problems(problems);
            NO_BOX
        });
        self.frames.push(frame);
    }

    /// Gives the last record its image or page, which many records share.
    #[inline]
    pub fn shared_frame(&mut self, frame: Parsed) {
        if !frame.as_ref().is_ok_and(has_area) {
            self.mark(Mark::BadFrame);
        }
        self.frame(frame);
    }

    /// Says more of the last record. Earlier ones of which nothing was said get blanks.
    #[inline]
    pub fn describe(&mut self, details: Details) {
        self.details.resize(self.len() - 1, Details::default());
        self.details.push(details);
    }

    /// Adds a record that could not be read, with blanks in the columns that others have.
    pub fn push_broken(&mut self, span: Span, problems: Vec<Problem>, frames: bool, numbers: bool) {
        self.push(span, Text::default(), Err(problems));
        self.frames.extend(frames.then_some(NO_BOX));
        self.written.extend(numbers.then(WrittenBox::default));
    }

    fn add_problems(&mut self, problems: Vec<Problem>) {
        let last = self.len() - 1;
        self.problems.extend(problems.into_iter().map(|problem| (last, problem)));
    }

    /// Notes that some record holds this, if `is_there`.
    #[inline]
    pub fn leave_unchecked(&mut self, what: Unchecked, is_there: bool) {
        if is_there && !self.unchecked.contains(&what) {
            self.unchecked.push(what);
        }
    }

    pub fn wants_fields(&self) -> bool {
        !self.fields.wanted.is_empty()
    }

    /// Says that the last record has a field.
    pub fn offer(&mut self, name: &[u8], value: Text) {
        self.fields.offer(self.inners.len() - 1, name, value);
    }

    /// Gives the last record the `nth` of the wanted fields.
    pub fn set_field(&mut self, nth: usize, value: Text) {
        self.fields.set(self.inners.len() - 1, nth, value);
    }

    /// Marks the last record.
    pub fn mark(&mut self, mark: Mark) {
        self.marks.push((self.len() - 1, mark));
    }

    pub fn marked(&self, wanted: Mark) -> impl Iterator<Item = usize> {
        self.marks.iter().filter(move |(_, mark)| *mark == wanted).map(|&(index, _)| index)
    }

    /// The nearest record around this one that has a valid box.
    pub fn outer_record(&self, index: usize) -> Option<usize> {
        let parent_of = |&index: &usize| Some(self.details.get(index)?.parent? as usize);
        std::iter::successors(parent_of(&index), parent_of)
            .find(|&parent| !self.inners[parent][0].is_nan())
    }

    pub fn parts_of(&self, index: usize) -> Option<&Parts> {
        self.parts
            .binary_search_by_key(&index, |parts| parts.record)
            .ok()
            .map(|nth| &self.parts[nth])
    }

    pub fn problems_of(&self, index: usize) -> impl Iterator<Item = &Problem> {
        let first = self.problems.partition_point(|(owner, _)| *owner < index);
        self.problems[first..].iter().take_while(move |(owner, _)| *owner == index).map(|(_, p)| p)
    }

    /// Keeps text that is not in the chunk.
    #[inline]
    pub fn store(&mut self, text: &[u8]) -> Text {
        let range: Range<usize> = self.arena.len()..self.arena.len() + text.len();
        self.arena.extend_from_slice(text);
        Text::new(range, Escape::Stored)
    }

    /// The string as it is spelt, where `chunk` is the chunk's text.
    pub fn bytes<'a>(&'a self, text: Text, chunk: &'a [u8]) -> &'a [u8] {
        text.span.of(if text.escape == Escape::Stored { &self.arena } else { chunk })
    }

    pub fn read<'a>(&'a self, text: Text, chunk: &'a Chunk) -> Option<Cow<'a, str>> {
        text.read(if text.escape == Escape::Stored { &self.arena } else { &chunk.text })
    }
}
