//! Finds the doubts of a run, and names the likely cause of many failures. Neither changes a verdict.
//!
//! Each is a row of [`HINTS`]: what it looks for in a batch, and what it says at the end of the run.
//! Where the evidence is strong, a row says a doubt.

mod apart;
mod labels;
mod maps;
mod tables;
mod units;

use super::counts::Counts;
use super::systems::Systems;
use crate::check::{Batch, Checker};
use crate::model::{Bounds, Domain, Remark, is_outside, union_of_any};
use crate::value::{Number, Request};
use serde::{Deserialize, Serialize};

/// The outside records of each batch that are tried for a mistake that would affect all of them.
const SAMPLE: usize = 64;

struct Hint {
    look: fn(&Seen, &mut Clue),
    say: fn(&Clue, &Run) -> Option<Remark>,
    /// Whether it explains why nearly everything is outside. Only the first such hint is given.
    is_exclusive: bool,
}

const HINTS: &[Hint] = &[
    maps::NO_OUTERS,
    tables::NO_KEY_MATCHES,
    apart::TWO_SYSTEMS,
    apart::TO_360,
    apart::SWAPPED_AXES,
    apart::OTHER_UNITS,
    apart::DEGREES_IN_MERCATOR,
    maps::ANTIMERIDIAN,
    maps::FLOAT_NOISE,
    maps::SEAMS,
    tables::SIZE_IN_CELL,
    tables::FEW_BARE_LABELS,
    tables::TOTALS,
    tables::NESTED,
    tables::UNUSED_KEY,
    labels::ROUNDING,
    labels::ZERO_FRAME,
    units::PIXEL_RECORDS,
    units::NORMALISED_RECORDS,
    units::PIXEL_OUTER,
    units::NORMALISED_OUTER,
    units::BARE_AMOUNT,
    labels::CORNERS,
    labels::NO_AREA,
    labels::UNUSABLE,
];

/// A batch, as hints look at it.
struct Seen<'a> {
    batch: &'a Batch<'a>,
    counts: &'a Counts,
    /// The first of its records that are outside.
    sample: &'a [usize],
}

impl Seen<'_> {
    fn domain(&self) -> Domain {
        self.batch.source.info.domain
    }

    fn outside(&self) -> impl Iterator<Item = usize> {
        let bits = if self.sample.is_empty() { &[][..] } else { &self.batch.checks.bits };
        (0..bits.len()).filter(|&index| is_outside(bits[index]))
    }

    /// The file and the line of a record, or in a binary file its number.
    fn place(&self, index: usize) -> String {
        let source = self.batch.source;
        if !source.info.has_lines() {
            return format!("{}, record {}", source.name, self.batch.number(index));
        }
        format!("{}:{}", source.name, self.batch.line(index))
    }

    fn sampled_boxes(&self) -> impl Iterator<Item = Bounds> {
        self.sample.iter().map(|&index| self.batch.records.inners[index])
    }
}

/// The whole run.
pub struct Run<'a> {
    pub counts: &'a Counts,
    pub files: u64,
    pub checker: &'a Checker,
    pub request: &'a Request,
    pub systems: &'a Systems,
    /// Whether an index let some records go unread, since they lie apart from the outer.
    pub has_skipped: bool,
}

/// What one hint has seen.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Clue {
    /// The records that speak for it, and those that speak against it.
    signs: u64,
    against: u64,
    greatest: f64,
    /// The box around the records that it has looked at.
    extent: Option<Bounds>,
    /// Words for the first sign.
    example: Option<String>,
}

impl Clue {
    #[inline]
    fn note(&mut self, is_sign: bool) {
        self.signs += u64::from(is_sign);
        self.against += u64::from(!is_sign);
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Evidence([Clue; HINTS.len()]);

impl Evidence {
    pub fn of(batch: &Batch, counts: &Counts) -> Self {
        let sample: Vec<_> = batch.outside().take(SAMPLE.min(counts.outside as usize)).collect();
        let seen = Seen { batch, counts, sample: &sample };
        let mut evidence = Self::default();
        HINTS.iter().zip(&mut evidence.0).for_each(|(hint, clue)| (hint.look)(&seen, clue));
        evidence
    }

    pub fn add(&mut self, later: Self) {
        for (clue, later) in self.0.iter_mut().zip(later.0) {
            clue.signs += later.signs;
            clue.against += later.against;
            clue.greatest = clue.greatest.max(later.greatest);
            clue.extent = union_of_any(clue.extent, later.extent);
            clue.example = clue.example.take().or(later.example);
        }
    }

    pub fn remarks(&self, run: &Run) -> Vec<Remark> {
        let mut remarks = Vec::new();
        let mut is_explained = false;
        for (hint, clue) in HINTS.iter().zip(&self.0) {
            if hint.is_exclusive && is_explained {
                continue;
            }
            if let Some(remark) = (hint.say)(clue, run) {
                remarks.push(remark);
                is_explained |= hint.is_exclusive;
            }
        }
        remarks
    }
}

/// The least power of ten that covers an overshoot.
fn enough(overshoot: f64) -> Number {
    Number(format!("1e{}", (overshoot.log10() + 1e-6).ceil()).parse().unwrap_or(overshoot))
}
