//! What a format tells `filter` about writing its files again.

use std::path::Path;

use super::bounds::{Bounds, union_of_any};
use super::chunk::Chunk;
use super::error::Result;
use super::records::Records;
use super::span::Span;
use super::stamp::Stamp;

pub enum Rewriting {
    /// Text is copied byte for byte, less what goes and with the numbers that change.
    Text(Box<dyn Editor>),
    /// A binary file is written anew. A format may leave the rewriter out if the run needs none.
    Binary(Option<Box<dyn Rewriter>>),
}

impl Default for Rewriting {
    fn default() -> Self {
        Self::Text(Box::new(PlainText))
    }
}

/// Bytes to replace, and the text to put in their place.
pub type Edit = (Span, String);

/// The edits that lie within a span. All must be in the order of their starts.
pub fn edits_within(edits: &[Edit], span: Span) -> &[Edit] {
    let first = edits.partition_point(|(edited, _)| edited.start() < span.start());
    let end = edits.partition_point(|(edited, _)| edited.start() < span.end());
    &edits[first..end]
}

/// The text of a span once these edits, which lie within it and are in order, have been made.
pub fn edited(text: &[u8], span: Span, edits: &[Edit]) -> String {
    let mut result = Vec::new();
    let mut copied = span.start();
    for (old, new) in edits {
        result.extend_from_slice(text.get(copied..old.start()).unwrap_or_default());
        result.extend_from_slice(new.as_bytes());
        copied = old.end();
    }
    result.extend_from_slice(text.get(copied..span.end()).unwrap_or_default());
    String::from_utf8_lossy(&result).into()
}

/// The rules for changing the text of one format. The defaults suit text in which a record can
/// simply be cut out, and numbers have decimal points.
pub trait Editor: Send + Sync {
    /// How the format's lists are punctuated, if a separator stands between their items.
    fn list_marks(&self) -> Option<ListMarks> {
        None
    }

    /// Spells a new number for its place. `digits` is the number with a decimal point.
    fn spell(&self, digits: String, _place: NumberPlace) -> String {
        digits
    }

    /// What to write when the file's only record is dropped.
    fn when_emptied(&self) -> &'static str {
        ""
    }

    /// Adds the edits that keep the rest of the file true, given which records stay and what has been
    /// edited so far. An edit of a dropped record's whole span puts something in its place.
    fn mend(&self, _chunk: &Chunk, _records: &Records, _keep: &[bool], _edits: &mut Vec<Edit>) {}

    /// The edits that write each record's stamp into it. Only a format that offers marking is asked.
    fn stamp(&self, _chunk: &Chunk, _records: &Records, _stamps: &[Stamp]) -> Result<Vec<Edit>> {
        Ok(Vec::new())
    }

    /// Whether the file is incomplete without its records that have no box, so that they always stay.
    fn needs_empty_records(&self) -> bool {
        false
    }

    /// What keeps the file's summaries of its records true, if the format has any.
    fn summaries(&self) -> Option<Restate> {
        None
    }

    /// Fails if the file would mean something else without the records that are not kept.
    fn refuse_dropping(&self, _chunk: &Chunk, _keep: &[bool]) -> Result<()> {
        Ok(())
    }
}

/// Takes the text of a summary, such as a count or an extent, and returns what it must become.
pub type Restate = fn(&str, &Share) -> String;

/// The part of some records that goes to one output.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Share {
    pub read: u64,
    pub written: u64,
    /// The envelope of the valid boxes among those that are written.
    pub extent: Option<Bounds>,
}

impl Share {
    pub fn add(&mut self, more: Self) {
        self.read += more.read;
        self.written += more.written;
        self.extent = union_of_any(self.extent, more.extent);
    }

    pub fn is_all(&self) -> bool {
        self.written == self.read
    }
}

/// Follows all the defaults of [`Editor`].
pub struct PlainText;

impl Editor for PlainText {}

/// Where a number is about to be written.
#[derive(Clone, Copy)]
pub struct NumberPlace<'a> {
    /// The text of the chunk.
    pub text: &'a [u8],
    pub record: Span,
    /// The number that is being replaced.
    pub number: Span,
}

/// The punctuation of lists. The span of an item takes in the separator before it.
#[derive(Clone, Copy)]
pub struct ListMarks {
    pub openers: &'static [u8],
    pub separator: u8,
}

impl ListMarks {
    /// An item that has become the first of its list must lose the separator before it. If `next`
    /// starts with such a separator when it is written after `before`, this finds it.
    #[inline]
    pub fn stray_separator(self, before: &[u8], next: &[u8]) -> Option<usize> {
        let first = next.iter().position(|byte| !byte.is_ascii_whitespace())?;
        let opens_list =
            || before.trim_ascii_end().last().is_some_and(|b| self.openers.contains(b));
        (next[first] == self.separator && opens_list()).then_some(first)
    }
}

/// Some records of one chunk, in a form that only their format reads. A parcel holds all that is
/// needed to write them, so it can wait on disk until its output is opened.
pub type Parcel = Vec<u8>;

/// What changes on the way to one output, beyond which records go there.
#[derive(Default)]
pub struct Changes {
    pub edits: Vec<Edit>,
    /// Whether a row that is left with none of its boxes goes too.
    pub drops_empty_rows: bool,
}

/// Writes a binary file's records to any number of files of the same format.
pub trait Rewriter: Send + Sync {
    /// Makes a parcel for each list of record indexes, with the changes of the same place. `stamps`
    /// is empty, or has one for each record. It runs on every thread.
    fn parcels(
        &self,
        chunk: &Chunk,
        records: &Records,
        lists: &[Vec<u32>],
        changes: &[Changes],
        stamps: &[Stamp],
    ) -> Result<Vec<Parcel>>;

    /// Begins a new file. Its sidecar files, if it has any, are made beside it.
    fn open(&self, path: &Path) -> Result<Box<dyn Appender>>;

    /// Describes the layout of its parcels, if a file can take those of another with the same.
    fn schema(&self) -> Option<String> {
        None
    }

    /// Whether the chunks are text, so that records have line numbers.
    fn has_lines(&self) -> bool {
        false
    }
}

/// A binary file that is being written.
pub trait Appender: Send {
    /// Parcels come in the order of their chunks, and none is empty.
    fn append(&mut self, parcel: Parcel) -> Result<()>;

    fn finish(self: Box<Self>, share: &Share) -> Result<()>;
}
