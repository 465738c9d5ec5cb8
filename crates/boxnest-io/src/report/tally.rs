//! What one batch adds to the report.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use boxnest::Edge;
use boxnest::batch::INVALID;
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::finding::Finding;
use super::images::Images;
use crate::check::Batch;
use crate::model::{ByEdge, EMPTY, UNCOUNTED, greatest_overshoot, is_outside};

/// How many invalid records a report keeps, at least.
pub const INVALID_KEPT: usize = 10;

/// What a report keeps beyond its counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// How many of the worst records.
    pub worst: usize,
    /// Whether the spread of overshoots.
    pub spread: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub total: u64,
    pub contained: u64,
    pub outside: u64,
    pub invalid: u64,
    pub empty: u64,
    pub edges: ByEdge<u64>,
}

impl Counts {
    fn of(bits: &[u8]) -> Self {
        let mut counts = Self::default();
        // Blocks short enough to count in bytes, which vectorises best.
        for block in bits.chunks(240) {
            let count = |mask: u8, wanted: u8| {
                u64::from(block.iter().map(|bits| u8::from(bits & mask == wanted)).sum::<u8>())
            };
            counts.total += count(UNCOUNTED, 0);
            counts.contained += count(u8::MAX, 0);
            counts.invalid += count(INVALID, INVALID);
            counts.empty += count(EMPTY, EMPTY);
            for (sum, edge) in counts.edges.0.iter_mut().zip(Edge::ALL) {
                *sum += count(edge.bit(), edge.bit());
            }
        }
        counts.outside = counts.total - counts.contained - counts.invalid - counts.empty;
        counts
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.total += other.total;
        self.contained += other.contained;
        self.outside += other.outside;
        self.invalid += other.invalid;
        self.empty += other.empty;
        self.edges.0 = std::array::from_fn(|i| self.edges.0[i] + other.edges.0[i]);
    }
}

/// How many records have their greatest overshoot in each decade: from 10ⁿ up to 10ⁿ⁺¹.
#[derive(Clone, Debug, Default)]
pub struct Spread(pub BTreeMap<i32, u64>);

impl Spread {
    fn of(overshoots: impl Iterator<Item = f64>) -> Self {
        let mut spread = Self::default();
        for overshoot in overshoots {
            // The nudge keeps 10.1 - 10, which is a hair under 0.1, in the decade that it prints in.
            let decade = (overshoot.min(1e308).log10() + 1e-9).floor() as i32;
            *spread.0.entry(decade).or_default() += 1;
        }
        spread
    }

    pub(super) fn add(&mut self, other: Self) {
        other.0.into_iter().for_each(|(decade, count)| *self.0.entry(decade).or_default() += count);
    }
}

/// An overshoot that enough earlier records reach: a later one must pass it to be among the worst.
#[derive(Default)]
pub struct WorstThreshold(AtomicU64);

impl WorstThreshold {
    pub fn raise(&self, overshoot: f64) {
        self.0.store(overshoot.to_bits(), Ordering::Relaxed);
    }

    fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }
}

#[derive(Default)]
pub struct Tally {
    pub(super) counts: Counts,
    pub(super) spread: Spread,
    pub(super) worst: Vec<(f64, Finding)>,
    pub(super) invalid: Vec<Finding>,
    pub(super) evidence: Evidence,
    pub(super) images: Images,
}

impl Tally {
    pub fn of(batch: &Batch, detail: Detail, threshold: &WorstThreshold) -> Self {
        let bits = &batch.checks.bits;
        let mut tally = Self { counts: Counts::of(bits), ..Self::default() };
        let wanted = detail.worst;
        if tally.counts.invalid > 0 {
            let invalid = (0..bits.len()).filter(|&index| bits[index] == INVALID);
            tally.invalid =
                invalid.take(wanted.max(INVALID_KEPT)).map(|i| Finding::of(batch, i)).collect();
        }
        if tally.counts.outside > 0 && wanted > 0 {
            let overshoot = |i| greatest_overshoot(&batch.outer(i)[1], &batch.records.inners[i]);
            let outside = (0..bits.len()).filter(|&index| is_outside(bits[index]));
            let mut worst: Vec<_> = outside.map(|index| (overshoot(index), index)).collect();
            if detail.spread {
                tally.spread = Spread::of(worst.iter().map(|worst| worst.0).filter(|by| *by > 0.0));
            }
            let threshold = threshold.get();
            worst.retain(|&(overshoot, _)| overshoot > threshold);
            if worst.len() > wanted {
                worst
                    .select_nth_unstable_by(wanted, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
                worst.truncate(wanted);
                worst.sort_unstable_by_key(|&(_, index)| index);
            }
            tally.worst =
                worst.into_iter().map(|(by, index)| (by, Finding::of(batch, index))).collect();
        }
        tally.evidence = Evidence::of(batch, tally.counts.outside > 0, &mut tally.images);
        tally
    }
}
