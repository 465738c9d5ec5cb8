//! How many records had each outcome.

use std::collections::BTreeMap;

use crate::check::Checks;
use crate::model::{ByEdge, EMPTY, UNCOUNTED};
use boxnest::Edge;
use boxnest::batch::INVALID;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub total: u64,
    pub contained: u64,
    pub outside: u64,
    /// These two add up to `outside`.
    pub straddling: u64,
    pub disjoint: u64,
    pub invalid: u64,
    pub empty: u64,
    pub edges: ByEdge<u64>,
}

impl Counts {
    pub(super) fn of(Checks { bits, is_disjoint, .. }: &Checks) -> Self {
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
        counts.disjoint = is_disjoint
            .chunks(240)
            .map(|block| u64::from(block.iter().map(|&is| u8::from(is)).sum::<u8>()))
            .sum();
        counts.straddling = counts.outside - counts.disjoint;
        counts
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.total += other.total;
        self.contained += other.contained;
        self.outside += other.outside;
        self.straddling += other.straddling;
        self.disjoint += other.disjoint;
        self.invalid += other.invalid;
        self.empty += other.empty;
        self.edges.0 = std::array::from_fn(|i| self.edges.0[i] + other.edges.0[i]);
    }
}

/// How many records have their greatest overshoot in each decade: from 10ⁿ up to 10ⁿ⁺¹.
#[derive(Clone, Debug, Default)]
pub struct Spread(pub BTreeMap<i32, u64>);

impl Spread {
    pub(super) fn of(overshoots: impl Iterator<Item = f64>) -> Self {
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
