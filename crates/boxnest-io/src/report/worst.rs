//! The records that stick out furthest.
//!
//! In their own outers, records are ranked by how far out they are. With a given outer, most disjoint
//! records are simply elsewhere, so straddlers come first, and the disjoint have a ranking of their own.
//! Those that have no outer at all are out by no amount, and are kept apart from both.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};

use super::finding::Finding;
use crate::check::Batch;
use crate::model::is_box;

/// How far a record is out, as an integer of the same order.
type Rank = u64;

/// For each ranking, a rank that enough earlier records reach. A later one must pass it to be kept.
#[derive(Default)]
pub struct WorstThreshold([AtomicU64; 3]);

/// The first ranking, that of the records which are disjoint from a given outer, and those with none.
#[derive(Debug, Default)]
pub struct Worst([Vec<(Rank, Finding)>; 3]);

/// Overshoots count in pixels where the image's size is known, so that files in other units compare.
fn rank(batch: &Batch, index: usize) -> Rank {
    let outer = batch.outer(index).widened;
    let inner = batch.records.inners[index];
    let sizes = batch.photo(index).zip(batch.source.info.domain.whole_image());
    let along = |axis: usize| {
        let scale =
            sizes.map_or(1.0, |(photo, whole)| f64::from(photo.size[axis]) / whole[axis + 2]);
        scale * (outer[axis] - inner[axis]).max(inner[axis + 2] - outer[axis + 2])
    };
    // A record with no outer has NaN. Floats from zero up are in the order of their bits.
    along(0).max(along(1)).min(f64::INFINITY).abs().to_bits() + 1
}

impl Worst {
    /// Keeps up to `wanted` for each ranking, in the order of the file.
    pub fn of(batch: &Batch, wanted: usize, threshold: &WorstThreshold) -> Self {
        let thresholds = threshold.0.each_ref().map(|least| least.load(Ordering::Relaxed));
        let is_given = !batch.checker.is_own();
        let mut rankings = [Vec::new(), Vec::new(), Vec::new()];
        for index in batch.outside() {
            let ranking = match is_box(batch.outer(index).widened) {
                true => usize::from(is_given && batch.checks.is_disjoint[index]),
                false => 2,
            };
            let rank = rank(batch, index);
            if rank > thresholds[ranking] {
                rankings[ranking].push((rank, index));
            }
        }
        Self(rankings.map(|mut ranked| {
            if ranked.len() > wanted {
                ranked.select_nth_unstable_by_key(wanted, |&(rank, index)| (Reverse(rank), index));
                ranked.truncate(wanted);
                ranked.sort_unstable_by_key(|&(_, index)| index);
            }
            ranked.into_iter().map(|(rank, index)| (rank, Finding::of(batch, index))).collect()
        }))
    }

    pub fn add(&mut self, later: Self, wanted: usize, threshold: &WorstThreshold) {
        for ((ranked, more), least) in self.0.iter_mut().zip(later.0).zip(&threshold.0) {
            ranked.extend(more);
            if ranked.len() / 2 > wanted {
                keep_worst(ranked, wanted);
                least.store(ranked.last().map_or(0, |(rank, _)| *rank), Ordering::Relaxed);
            }
        }
    }

    pub fn finish(&mut self, wanted: usize) {
        self.0.iter_mut().for_each(|ranked| keep_worst(ranked, wanted));
    }

    /// Up to `count` records. A quarter of the places is kept for the second ranking.
    pub fn top(&self, count: usize) -> impl Iterator<Item = &Finding> {
        let [first, second, third] = &self.0;
        let reserved = second.len().min(count / 4);
        let ranked = first.iter().take(count - reserved).chain(second).chain(third);
        ranked.take(count).map(|(_, finding)| finding)
    }

    pub fn without_outer(&self) -> impl Iterator<Item = &Finding> {
        self.0[2].iter().map(|(_, finding)| finding)
    }
}

/// The sort is stable, so of equal overshoots the earlier record wins on any number of threads.
fn keep_worst(ranked: &mut Vec<(Rank, Finding)>, wanted: usize) {
    ranked.sort_by_key(|(rank, _)| Reverse(*rank));
    ranked.truncate(wanted);
}
