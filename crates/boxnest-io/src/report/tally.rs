//! What one batch adds to the report.

use boxnest::batch::INVALID;

use super::counts::{Counts, Spread};
use super::field_search::FieldSearch;
use super::finding::Finding;
use super::hints::Evidence;
use super::images::{Images, Swapped};
use super::overview::Overview;
use super::photos::Photos;
use super::worst::{Worst, WorstThreshold};
use crate::check::Batch;
use crate::model::{Special, UncheckedSet, greatest_overshoot};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How many invalid records a report keeps, at least.
pub const INVALID_KEPT: usize = 10;
pub const MOST_KINDS: usize = 40;

/// How much a report keeps beyond its counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Depth {
    /// How many of the worst records it keeps.
    pub worst: usize,
    /// Whether it keeps the spread of overshoots, and the overview.
    pub spread: bool,
}

#[derive(Default)]
pub struct Tally {
    pub(super) counts: Counts,
    pub(super) spread: Spread,
    pub(super) overview: Overview,
    pub(super) worst: Worst,
    pub(super) invalid: Vec<Finding>,
    /// Each reason why records are invalid, with the first that has it and their number.
    pub causes: Vec<(Finding, u64)>,
    pub(super) unchecked: UncheckedSet,
    pub(super) other_readings: BTreeSet<String>,
    /// The kinds of the records that `--only` left out.
    pub(super) other_kinds: BTreeSet<String>,
    pub(super) evidence: Evidence,
    pub(super) fields: FieldSearch,
    pub(super) images: Images,
    pub(super) photos: Photos,
    pub(super) could_be_degrees: Option<bool>,
}

impl Tally {
    pub fn of(batch: &Batch, depth: Depth, threshold: &WorstThreshold) -> Self {
        let counts = Counts::of(batch.checks);
        let mut tally = Self {
            counts,
            unchecked: batch.records.common.unchecked,
            other_readings: batch.records.common.other_readings.clone(),
            other_kinds: kinds_left_out(batch),
            evidence: Evidence::of(batch, &counts),
            fields: FieldSearch::of(batch),
            images: Swapped::look(batch),
            photos: Photos::of(batch.records),
            could_be_degrees: super::systems::could_be_degrees(batch),
            ..Self::default()
        };
        if counts.invalid > 0 {
            tally.invalid = first_invalid(batch, depth.worst.max(INVALID_KEPT));
            tally.causes = causes(batch);
        }
        if counts.outside > 0 && depth.worst > 0 {
            tally.worst = Worst::of(batch, depth.worst, threshold);
        }
        if depth.spread {
            tally.overview = Overview::of(batch);
            let overshoots = batch.outside().map(|index| overshoot(batch, index));
            tally.spread = Spread::of(overshoots.filter(|by| *by > 0.0));
        }
        tally
    }
}

fn overshoot(batch: &Batch, index: usize) -> f64 {
    greatest_overshoot(&batch.outer(index).widened, &batch.records.inners[index])
}

fn first_invalid(batch: &Batch, wanted: usize) -> Vec<Finding> {
    let bits = &batch.checks.bits;
    let invalid = (0..bits.len()).filter(|&index| bits[index] == INVALID);
    invalid.take(wanted).map(|index| Finding::of(batch, index)).collect()
}

fn kinds_left_out(batch: &Batch) -> BTreeSet<String> {
    let mut kinds = BTreeSet::new();
    for index in batch.records.with_special(Special::Uncounted) {
        if let Some(kind) = batch.read(batch.records.contexts.of(index).kind)
            && kinds.len() < MOST_KINDS
            && !kinds.contains(&*kind)
        {
            kinds.insert(kind.into());
        }
    }
    kinds
}

/// Each reason why records are invalid, with the first that has it and their number.
fn causes(batch: &Batch) -> Vec<(Finding, u64)> {
    let mut causes = Vec::new();
    let mut places = FxHashMap::default();
    for problems in batch.records.problems.chunk_by(|a, b| a.0 == b.0) {
        let index = problems[0].0;
        if batch.checks.bits[index] == INVALID {
            let texts: Vec<_> = problems.iter().map(|(_, problem)| &problem.text).collect();
            let place = *places.entry(texts).or_insert_with(|| {
                causes.push((Finding::of(batch, index), 0));
                causes.len() - 1
            });
            causes[place].1 += 1;
        }
    }
    causes
}
