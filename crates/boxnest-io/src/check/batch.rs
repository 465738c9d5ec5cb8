//! A chunk once it is decoded and checked, as sinks see it.

use std::cell::Cell;

use boxnest::Aabb;
use boxnest::batch::INVALID;
use boxnest::internal::unchecked_verdict;

use super::checker::{CheckedIn, Checker, Checks};
use super::decoded::Decoded;
use super::groups::Group;
use crate::decode::lines;
use crate::model::{Bounds, EMPTY, NO_BOX, Outcome, Position, UNCOUNTED, has_verdict, is_outside};

use crate::value::Tolerance;

pub struct Batch<'a> {
    pub decoded: Decoded<'a>,
    pub checks: &'a Checks,
    pub checker: &'a Checker,
    /// The last offset whose line was asked for, and the line breaks before it.
    counted: Cell<(usize, u64)>,
}

impl<'a> std::ops::Deref for Batch<'a> {
    type Target = Decoded<'a>;

    fn deref(&self) -> &Self::Target {
        &self.decoded
    }
}

/// The outer that a record was checked in.
#[derive(Clone, Copy)]
pub struct Outer {
    pub written: Bounds,
    /// With the tolerance applied. This is what the verdict goes by.
    pub widened: Bounds,
}

impl<'a> Batch<'a> {
    pub fn new(decoded: Decoded<'a>, checks: &'a Checks, checker: &'a Checker) -> Self {
        Self { decoded, checks, checker, counted: Cell::default() }
    }

    /// The indexes of the records that are outside.
    pub fn outside(&self) -> impl Iterator<Item = usize> + Clone {
        let bits = &self.checks.bits;
        (0..bits.len()).filter(|&index| is_outside(bits[index]))
    }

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

    #[inline]
    pub fn outer(&self, index: usize) -> Outer {
        let (written, widened) = match &self.checker.target {
            CheckedIn::Own => {
                let frame = self.records.frames.of(index);
                (*frame, *self.checks.widened.get(index).unwrap_or(frame))
            }
            CheckedIn::One { outer, widened } => (*outer, *widened),
            CheckedIn::Any(outers, _) => match self.checks.chosen[index] {
                Some(_) if outers.is_union => {
                    (self.checks.widened[index], self.checks.widened[index])
                }
                Some(chosen) => (outers.list.boxes[chosen], outers.widened[chosen]),
                None => (NO_BOX, NO_BOX),
            },
        };
        Outer { written, widened }
    }

    /// The tolerance, in the units of this record.
    pub fn tolerance(&self, index: usize) -> Tolerance {
        self.checker.tolerance.with_pixels_in_unit(self.pixels_in_unit(index))
    }

    /// Among many outers: those that a record with a verdict was checked in, and its box.
    pub fn among_outers(&self, index: usize) -> Option<(Group<'a>, Aabb)> {
        let outers = self.checker.outers().filter(|_| has_verdict(self.checks.bits[index]))?;
        Some((
            outers.groups.get(self.checks.groups[index]),
            self.records.inners[index].try_into().ok()?,
        ))
    }

    /// The share of a record that lies in its outer, or with `--union` in all outers together.
    pub fn inside_share(&self, index: usize) -> f64 {
        let is_union = self.checker.outers().is_some_and(|outers| outers.is_union);
        match self.among_outers(index).filter(|_| is_union) {
            Some((group, inner)) => group.coverage(&inner).share,
            None => unchecked_verdict(self.outer(index).widened, self.records.inners[index])
                .inside_share(),
        }
    }

    /// The number of the record's outer, if that is one of many.
    pub fn chosen_outer(&self, index: usize) -> Option<usize> {
        *self.checks.chosen.get(index)?
    }

    /// The id of the record's outer, if that is one of many.
    pub fn outer_id(&self, index: usize) -> Option<&str> {
        let outers = self.checker.outers()?;
        Some(&outers.list.ids[self.checks.chosen[index]?])
    }

    /// The line number of a byte of the chunk. It is fastest to ask for them in order.
    pub fn line_at(&self, offset: usize) -> u64 {
        let offset = offset.min(self.chunk.text.len());
        let (from, breaks_before) = match self.counted.get() {
            counted @ (last_offset, _) if last_offset <= offset => counted,
            _ => (0, 0),
        };
        let breaks = breaks_before + lines::count(&self.chunk.text, from..offset);
        self.counted.set((offset, breaks));
        self.source.decoder.line_number(self.place.lines + breaks + 1)
    }

    pub fn line(&self, index: usize) -> u64 {
        // A span takes in the comma and the indentation before its record.
        let span = self.records.spans[index];
        let lead =
            span.of(&self.chunk.text).iter().position(|byte| !b", \t\r\n\x1e".contains(byte));
        self.line_at(span.start() + lead.unwrap_or(0))
    }
}
