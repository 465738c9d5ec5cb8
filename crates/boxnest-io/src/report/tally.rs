//! What one batch adds to the report.

use std::sync::atomic::{AtomicU64, Ordering};

use boxnest::batch::INVALID;

use super::counts::{Counts, Spread};
use super::field_search::FieldSearch;
use super::finding::Finding;
use super::hints::Evidence;
use super::images::{Images, Swapped};
use super::overview::Overview;
use super::photos::Photos;
use crate::check::Batch;
use crate::model::{Mark, Unchecked, greatest_overshoot, is_outside};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How many invalid records a report keeps, at least.
pub const INVALID_KEPT: usize = 10;
pub const MOST_KINDS: usize = 40;

/// What a report keeps beyond its counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// How many of the worst records.
    pub worst: usize,
    /// Whether the spread of overshoots, and the overview.
    pub spread: bool,
}

/// Greater for a worse record: a straddler before a disjoint one, and then by its greatest overshoot.
pub type Rank = u64;

fn rank(is_disjoint: bool, overshoot: f64) -> Rank {
    // A record with no outer has NaN. Floats from zero up are in the order of their bits.
    u64::from(!is_disjoint) << 63 | overshoot.min(f64::INFINITY).abs().to_bits()
}

/// A rank that enough earlier records reach: a later one must pass it to be among the worst.
#[derive(Default)]
pub struct WorstThreshold(AtomicU64);

impl WorstThreshold {
    pub fn raise(&self, rank: Rank) {
        self.0.store(rank, Ordering::Relaxed);
    }
}

#[derive(Default)]
pub struct Tally {
    pub(super) counts: Counts,
    pub(super) spread: Spread,
    pub(super) overview: Overview,
    pub(super) worst: Vec<(Rank, Finding)>,
    pub(super) invalid: Vec<Finding>,
    /// Each reason why records are invalid, with the first that has it and their number.
    pub(super) causes: Vec<(Finding, u64)>,
    pub(super) unchecked: Vec<Unchecked>,
    /// The kinds of the records that `--only` left out.
    pub(super) other_kinds: BTreeSet<String>,
    pub(super) evidence: Evidence,
    pub(super) fields: FieldSearch,
    pub(super) images: Images,
    pub(super) photos: Photos,
}

impl Tally {
    pub fn of(batch: &Batch, detail: Detail, threshold: &WorstThreshold) -> Self {
        let bits = &batch.checks.bits;
        let mut tally = Self { counts: Counts::of(batch.checks), ..Self::default() };
        let wanted = detail.worst;
        if tally.counts.invalid > 0 {
            let invalid = (0..bits.len()).filter(|&index| bits[index] == INVALID);
            tally.invalid =
                invalid.take(wanted.max(INVALID_KEPT)).map(|i| Finding::of(batch, i)).collect();
        }
        if tally.counts.invalid > 0 {
            tally.causes = causes(batch);
        }
        let left_out = batch
            .records
            .marked(Mark::Uncounted)
            .filter_map(|i| batch.read(batch.records.details.get(i)?.kind));
        for kind in left_out {
            if tally.other_kinds.len() < MOST_KINDS && !tally.other_kinds.contains(&*kind) {
                tally.other_kinds.insert(kind.into());
            }
        }
        tally.fields = FieldSearch::of(batch);
        tally.photos = Photos::of(batch.records);
        tally.unchecked.clone_from(&batch.records.unchecked);
        if tally.counts.outside > 0 && wanted > 0 {
            let overshoot = |i| greatest_overshoot(&batch.outer(i)[1], &batch.records.inners[i]);
            let outside = (0..bits.len()).filter(|&index| is_outside(bits[index]));
            if detail.spread {
                tally.overview = Overview::of(batch);
                tally.spread = Spread::of(outside.clone().map(overshoot).filter(|by| *by > 0.0));
            }
            let threshold = threshold.0.load(Ordering::Relaxed);
            let ranked = outside
                .map(|index| (rank(batch.checks.is_disjoint[index], overshoot(index)), index));
            let mut worst: Vec<_> = ranked.filter(|&(rank, _)| rank > threshold).collect();
            if worst.len() > wanted {
                worst.select_nth_unstable_by_key(wanted, |&(rank, index)| {
                    (std::cmp::Reverse(rank), index)
                });
                worst.truncate(wanted);
                worst.sort_unstable_by_key(|&(_, index)| index);
            }
            tally.worst =
                worst.into_iter().map(|(by, index)| (by, Finding::of(batch, index))).collect();
        }
        tally.evidence = Evidence::of(batch, &tally.counts);
        tally.images = Swapped::look(batch);
        tally
    }
}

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
