//! A chunk once it is decoded and checked, as sinks see it.

use std::cell::Cell;

use boxnest::batch::INVALID;

use super::checker::{Checker, Checks};
use super::decoded::Decoded;
use crate::decode::lines;
use crate::model::{Bounds, EMPTY, Outcome, Position, UNCOUNTED};

pub struct Batch<'a> {
    pub decoded: Decoded<'a>,
    pub checks: &'a Checks,
    pub checker: &'a Checker,
    /// The last offset whose line was asked for, and the line breaks before it.
    pub counted: Cell<(usize, u64)>,
}

impl<'a> std::ops::Deref for Batch<'a> {
    type Target = Decoded<'a>;

    fn deref(&self) -> &Self::Target {
        &self.decoded
    }
}

impl Batch<'_> {
    /// `None` for a record that has no verdict.
    #[inline]
    pub fn position(&self, index: usize) -> Option<Position> {
        match self.checks.bits[index] {
            0 => Some(Position::Contained),
            UNCOUNTED.. => None,
            _ if self.checks.is_disjoint[index] => Some(Position::Disjoint),
            _ => Some(Position::Straddling),
        }
    }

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
