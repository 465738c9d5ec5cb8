//! A stretch of a file that holds whole records.

use super::span::Span;
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Records,
    /// Elements of a JSON list, each but the list's first with its comma before it.
    List { opens: bool },
    /// Text around the records, such as a header.
    Scaffold,
}

#[derive(Debug, Default)]
pub struct Chunk {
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

/// How much of a file comes before a chunk.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub records: u64,
    pub lines: u64,
    pub bytes: u64,
}

impl Place {
    /// Moves past a chunk of this size, and returns where it began.
    pub fn advance(&mut self, size: Self) -> Self {
        let start = *self;
        self.records += size.records;
        self.lines += size.lines;
        self.bytes += size.bytes;
        start
    }
}
