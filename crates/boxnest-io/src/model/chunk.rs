//! A stretch of a file that holds whole records.

use std::ops::Range;

use super::key::Key;
use super::span::Span;

/// What a chunk holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Content {
    #[default]
    Records,
    /// The names of a table's columns, and any titles above them.
    Header,
}

/// Those of a chunk's items that are in one JSON list.
#[derive(Clone, Debug, Default)]
pub struct List {
    pub items: Range<usize>,
    /// A number by which the format tells its kinds of list apart.
    pub tag: usize,
    /// The way from the document to the list.
    pub path: Vec<Key>,
    /// How many of its items were in earlier chunks.
    pub first: usize,
    /// The object that it is a member of, if all of that is in the chunk.
    pub owner: Option<Span>,
    /// The objects around it that are whole in the chunk, the outermost first.
    pub enclosing: Vec<WholeObject>,
    /// Its number among the lists of the file.
    pub serial: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct WholeObject {
    /// The steps from the document to it.
    pub depth: usize,
    pub start: usize,
}

/// What a document says around its records, that `filter` must keep true.
#[derive(Clone, Debug)]
pub enum Note {
    /// Text that sums up its document's records, such as their count or their extent.
    Summary(Span),
    /// The place after a document.
    End(usize),
    /// The list with this serial has another beside it, of this name and the same length.
    Twin(u64, String),
    /// The file has boxes that the user's options leave out.
    LeftBoxes,
}

#[derive(Debug, Default)]
pub struct Chunk {
    pub text: Vec<u8>,
    pub content: Content,
    /// The pieces of `text`, where the cutter had to find them anyway.
    pub items: Vec<Span>,
    pub lists: Vec<List>,
    pub notes: Vec<Note>,
    /// The records' numbers in the file, where others were skipped.
    pub numbers: Vec<u64>,
    /// A number that the cutter passes to its decoder, such as that of a row group.
    pub tag: usize,
    /// Whether the file ends here, or one of the documents that are packed in it.
    pub is_last: bool,
}

impl Chunk {
    pub fn clear(&mut self) {
        self.text.clear();
        self.items.clear();
        self.lists.clear();
        self.notes.clear();
        self.numbers.clear();
        self.content = Content::Records;
        self.tag = 0;
        self.is_last = false;
    }
}

/// How much of a file comes before a chunk.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub records: u64,
    pub lines: u64,
    pub bytes: u64,
    pub pages: u64,
    /// The rows that have lists of boxes.
    pub rows: u64,
    /// Whether lines are counted anew after the chunk, as in the next document of an archive.
    pub ends_document: bool,
}

impl Place {
    /// Moves past a chunk of this size, and returns where it began.
    pub fn advance(&mut self, size: Self) -> Self {
        let start = *self;
        self.records += size.records;
        self.lines = if size.ends_document { 0 } else { self.lines + size.lines };
        self.bytes += size.bytes;
        self.pages += size.pages;
        self.rows += size.rows;
        start
    }
}
