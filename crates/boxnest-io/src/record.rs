//! The record model: what a format makes of a file, and all that the rest of the program sees.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use encoding_rs::Encoding;

use crate::error::Result;
use crate::geometry::Crs;
use crate::problem::{Bounds, BoxFormat, Parsed, Problem};
use crate::span::{Escape, Span, Text};

/// Stands in for a box that is missing or invalid. The kernel gives it no verdict.
pub(crate) const NO_BOX: Bounds = [f64::NAN; 4];

/// A record's box; `None` if it is empty.
pub(crate) type Inner = Result<Option<Bounds>, Vec<Problem>>;

/// An open file.
pub(crate) struct Reader {
    pub cutter: Box<dyn Cutter>,
    pub decoder: Box<dyn Decoder>,
    pub traits: Traits,
}

/// Cuts a file into chunks of whole records. It runs on one thread at a time, so it does little.
pub(crate) trait Cutter: Send {
    /// Fills an empty chunk, or returns `false` at the end. An error's offset is in the chunk.
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool>;
}

/// Finds the records in a chunk. It runs on every thread.
pub(crate) trait Decoder: Send + Sync {
    /// An error ends the file. The records that were pushed before it still count.
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()>;
}

/// What the boxes of a file are about, which decides the words and hints in its report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Domain {
    #[default]
    Plane,
    /// Labels on images, in pixels.
    Pixels,
    /// Labels on images, from 0 to 1.
    Normalised,
    Page,
}

/// What holds for a whole file.
#[derive(Default)]
pub(crate) struct Traits {
    pub domain: Domain,
    /// Whether records have outers of their own.
    pub has_frames: bool,
    /// Whether records are boxes as written, and not envelopes, so that they can be clipped.
    pub has_boxes: bool,
    pub decimal_comma: bool,
    /// Whether a number with a decimal comma must be quoted.
    pub comma_delimited: bool,
    /// What `filter` writes where the file's only record is dropped, and it has no list.
    pub when_emptied: &'static str,
    pub crs: Option<Crs>,
    /// The encoding that the file declares.
    pub encoding: Option<&'static Encoding>,
    pub is_binary: bool,
    /// For `filter` on a binary format. Text is spliced.
    pub rewriter: Option<Box<dyn Rewriter>>,
}

/// Writes some of a binary file's records as a file of the same format.
pub(crate) trait Rewriter: Send + Sync {
    /// `target` is in an empty folder, which also takes any sidecar files.
    fn write(&self, selection: &Selection, target: &Path) -> Result<()>;

    /// The extensions of the files that may lie beside one of this format, and belong to it.
    fn sidecars(&self) -> &'static [&'static str] {
        &[]
    }
}

#[derive(Default)]
pub(crate) struct Selection {
    /// Whether to write each record.
    pub rows: Vec<bool>,
    /// The envelope of the valid boxes among them.
    pub extent: Option<Bounds>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Part {
    #[default]
    Records,
    /// Elements of a JSON list, each but the list's first with its comma before it.
    List { opens: bool },
    /// Text around the records, such as a header.
    Scaffold,
}

#[derive(Debug, Default)]
pub(crate) struct Chunk {
    pub text: Vec<u8>,
    pub part: Part,
    /// The pieces of `text`, where the cutter had to find them anyway.
    pub items: Vec<Span>,
    /// The cutter's word to its decoder, such as the number of a row group.
    pub tag: usize,
    /// Whether the file ends here.
    pub is_last: bool,
}

impl Chunk {
    pub fn clear(&mut self) {
        self.text.clear();
        self.items.clear();
        (self.part, self.tag, self.is_last) = Default::default();
    }
}

/// What some formats know of a record, beyond its box and id.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Details {
    pub image: Text,
    /// The same for all records of one image in a file.
    pub image_key: u64,
    pub kind: Text,
    pub label: Text,
    pub outer_id: Text,
    /// The nearest record that this one lies within.
    pub parent: Option<u32>,
}

/// Where a box's four numbers are written.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Numbers {
    pub spans: [Span; 4],
    pub format: BoxFormat,
    /// A stored area, which may be the box's own.
    pub area: Span,
    /// Whether the record also has a mask or keypoints, which clipping leaves as they are.
    pub has_mask: bool,
}

/// Markup that mentions other elements, and must go when they do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Link {
    pub span: Span,
    /// The records that it refers to. It goes with any one of them.
    pub targets: Vec<u32>,
    /// The link that groups this one. A group goes with the last of its members.
    pub group: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Empty,
    /// Left out by `--only`.
    Uncounted,
    NotRectangle,
    /// The record's frame is at fault, and not the record.
    BadFrame,
}

/// The records of one chunk, in columns. `frames` and `numbers` are empty or full.
#[derive(Debug, Default)]
pub(crate) struct Records {
    pub inners: Vec<Bounds>,
    /// The bytes that go when a record is dropped.
    pub spans: Vec<Span>,
    pub ids: Vec<Text>,
    pub frames: Vec<Bounds>,
    pub details: Vec<Details>,
    pub numbers: Vec<Numbers>,
    /// By record, in order.
    pub problems: Vec<(usize, Problem)>,
    pub marks: Vec<(usize, Mark)>,
    pub links: Vec<Link>,
    /// Text that is not in the chunk as it stands.
    arena: Vec<u8>,
}

impl Records {
    pub fn clear(&mut self) {
        self.inners.clear();
        self.spans.clear();
        self.ids.clear();
        self.frames.clear();
        self.details.clear();
        self.numbers.clear();
        self.problems.clear();
        self.marks.clear();
        self.links.clear();
        self.arena.clear();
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

    #[cold]
    fn push_no_box(&mut self, span: Span, id: Text, problems: Option<Vec<Problem>>) {
        self.push_box(span, id, NO_BOX);
        match problems {
            Some(problems) => self.blame(problems),
            None => self.mark(Mark::Empty),
        }
    }

    /// Gives the last record its own outer.
    #[inline]
    pub fn frame(&mut self, frame: Parsed) {
        let frame = frame.unwrap_or_else(|problems| {
            self.blame(problems);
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
        self.numbers.extend(numbers.then(Numbers::default));
    }

    fn blame(&mut self, problems: Vec<Problem>) {
        let last = self.len() - 1;
        self.problems.extend(problems.into_iter().map(|problem| (last, problem)));
    }

    /// Marks the last record.
    pub fn mark(&mut self, mark: Mark) {
        self.marks.push((self.len() - 1, mark));
    }

    pub fn marked(&self, wanted: Mark) -> impl Iterator<Item = usize> {
        self.marks.iter().filter(move |(_, mark)| *mark == wanted).map(|&(index, _)| index)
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

    pub fn read<'a>(
        &'a self,
        text: Text,
        chunk: &'a Chunk,
        encoding: &'static Encoding,
    ) -> Option<Cow<'a, str>> {
        text.read(if text.escape == Escape::Stored { &self.arena } else { &chunk.text }, encoding)
    }
}

#[inline]
pub(crate) fn has_area(bounds: &Bounds) -> bool {
    (bounds[0] < bounds[2]) & (bounds[1] < bounds[3])
}
