//! A chunk once it is decoded and checked, as sinks see it.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;

use boxnest::batch::INVALID;
use encoding_rs::Encoding;

use crate::checker::{Checker, Checks, EMPTY, UNCOUNTED};
use crate::finding::{Finding, Outcome};
use crate::problem::Bounds;
use crate::record::{Chunk, Domain, Records, Traits};
use crate::span::Text;
use crate::syntax::lines;

/// The file that a batch comes from.
pub(crate) struct Source {
    pub name: Arc<str>,
    /// Its path below the folder that it was found in.
    pub relative: Option<PathBuf>,
    pub format: &'static str,
    pub traits: Traits,
    pub encoding: &'static Encoding,
    pub y_down: bool,
}

/// How much of a file comes before a chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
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

pub(crate) struct Batch<'a> {
    pub source: &'a Source,
    pub chunk: &'a Chunk,
    pub records: &'a Records,
    pub checks: &'a Checks,
    pub checker: &'a Checker,
    pub place: Place,
    /// The last offset whose line was asked for, and the line breaks before it.
    pub counted: Cell<(usize, u64)>,
}

impl Batch<'_> {
    /// `None` for a record that is not counted.
    #[inline]
    pub fn outcome(&self, index: usize) -> Option<Outcome> {
        match self.checks.bits[index] {
            0 => Some(Outcome::Contained),
            INVALID => Some(Outcome::Invalid),
            EMPTY => Some(Outcome::Empty),
            UNCOUNTED => None,
            _ => Some(Outcome::Outside),
        }
    }

    /// The record's outer as written, and with the tolerance.
    #[inline]
    pub fn outer(&self, index: usize) -> [Bounds; 2] {
        self.checker.outer(self.records, self.checks, index)
    }

    pub fn number(&self, index: usize) -> u64 {
        self.place.records + index as u64 + 1
    }

    pub fn read(&self, text: Text) -> Option<Cow<'_, str>> {
        self.records.read(text, self.chunk, self.source.encoding)
    }

    /// The record's id, or else its number.
    pub fn name(&self, index: usize) -> Cow<'_, str> {
        self.read(self.records.ids[index]).unwrap_or_else(|| self.number(index).to_string().into())
    }

    /// The image that the record is on, with the file's name.
    pub fn image_name(&self, index: usize) -> String {
        match self.records.details.get(index).and_then(|details| self.read(details.image)) {
            Some(image) => format!("{image} in {}", self.source.name),
            None => self.source.name.to_string(),
        }
    }

    /// Fastest when asked in order.
    pub fn line_at(&self, offset: usize) -> u64 {
        let offset = offset.min(self.chunk.text.len());
        let (from, before) = Some(self.counted.get()).filter(|c| c.0 <= offset).unwrap_or_default();
        let breaks = before + lines::count(&self.chunk.text, from..offset);
        self.counted.set((offset, breaks));
        self.place.lines + breaks + 1
    }

    fn line(&self, index: usize) -> u64 {
        // A span takes in the comma and the indentation before its record.
        let span = self.records.spans[index];
        let lead =
            span.of(&self.chunk.text).iter().position(|byte| !b", \t\r\n\x1e".contains(byte));
        self.line_at(span.start() + lead.unwrap_or(0))
    }

    pub fn finding(&self, index: usize) -> Finding {
        let details = self.records.details.get(index).copied().unwrap_or_default();
        let read = |text| self.read(text).map(Cow::into_owned);
        let known = |bounds: Bounds| (!bounds[0].is_nan()).then_some(bounds);
        let outer_id = self.checker.outer_id(self.checks, index).map(str::to_owned);
        let outcome = self.outcome(index).unwrap_or(Outcome::Empty);
        Finding {
            file: self.source.name.clone(),
            record: self.number(index),
            line: (!self.source.traits.is_binary).then(|| self.line(index)),
            id: read(self.records.ids[index]),
            outcome,
            inner: known(self.records.inners[index]),
            outer: known(self.outer(index)[1]),
            errors: self.records.problems_of(index).cloned().collect(),
            outer_id: outer_id.or_else(|| read(details.outer_id)),
            image: read(details.image),
            kind: read(details.kind),
            label: read(details.label),
            y_down: self.source.y_down,
            in_pixels: self.source.traits.domain == Domain::Pixels,
        }
    }
}
