//! A chunk once it is decoded and checked, as sinks see it.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;

use boxnest::batch::INVALID;

use super::checker::{Checker, Checks};
use crate::decode::lines;
use crate::model::{Bounds, Chunk, EMPTY, FileInfo, Outcome, Place, Records, Text, UNCOUNTED};

/// The file that a batch comes from.
pub struct SourceFile {
    pub name: Arc<str>,
    /// Its path below the folder that it was found in.
    pub relative: Option<PathBuf>,
    pub info: FileInfo,
    pub y_down: bool,
}

pub struct Batch<'a> {
    pub source: &'a SourceFile,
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
        self.records.read(text, self.chunk)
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

    pub fn line(&self, index: usize) -> u64 {
        // A span takes in the comma and the indentation before its record.
        let span = self.records.spans[index];
        let lead =
            span.of(&self.chunk.text).iter().position(|byte| !b", \t\r\n\x1e".contains(byte));
        self.line_at(span.start() + lead.unwrap_or(0))
    }
}
