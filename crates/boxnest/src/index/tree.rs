//! A binary tree over the outers, for the shapes that defeat a grid and for the nearest miss.

use core::ops::ControlFlow;
use std::sync::OnceLock;

use super::Bounds;
use crate::rule;

const LEAF: usize = 8;

/// A box and its number. For a node: the envelope of the boxes below, and their least number.
type Entry = (Bounds, u32);

/// For each subset of a box's edges, the sum of their bounds, with the maxes negated.
///
/// The total overshoot of an inner is the greatest difference between an outer's sums and its own.
/// So a node's least sums bound it tightly, even where its outers lie along a diagonal.
type EdgeSums = [f64; 16];

fn edge_sums(bounds: Bounds) -> EdgeSums {
    // In eighths, no sum or difference overflows.
    let along = |axis: usize| {
        let min = bounds[axis] / 8.0;
        let max = bounds[axis + 2] / 8.0;
        [0.0, min, -max, min - max]
    };
    let x = along(0);
    let y = along(1);
    core::array::from_fn(|subset| x[subset % 4] + y[subset / 4])
}

fn overshoot(outer: &EdgeSums, inner: &EdgeSums) -> f64 {
    outer.iter().zip(inner).map(|(outer, inner)| outer - inner).fold(0.0, f64::max)
}

/// Node `n` has the children `2n` and `2n + 1`, which halve its entries.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    entries: Vec<Entry>,
    nodes: Vec<Entry>,
    /// For each node, the least of each of the [`EdgeSums`] below.
    least_sums: OnceLock<Vec<EdgeSums>>,
}

impl Tree {
    /// The outers are finite and fewer than 2³². One that is inverted contains nothing.
    pub fn new(outers: impl Iterator<Item = Bounds>) -> Self {
        let mut entries: Vec<_> = outers.zip(0..).collect();
        let mut nodes =
            vec![Entry::default(); 2 * entries.len().div_ceil(LEAF).next_power_of_two()];
        if !entries.is_empty() {
            split(&mut nodes, 1, &mut entries);
        }
        Self { entries, nodes, least_sums: OnceLock::new() }
    }

    /// The first of the outers that `inner` overshoots least, in total over its four edges.
    pub fn nearest_miss(&self, inner: Bounds) -> Option<u32> {
        let least_sums = self.least_sums.get_or_init(|| {
            let mut sums = vec![[0.0; 16]; self.nodes.len()];
            gather_sums(&mut sums, 1, &self.entries);
            sums
        });
        let mut best = (f64::INFINITY, u32::MAX);
        self.approach(1, &self.entries, least_sums, &edge_sums(inner), &mut best);
        (best.1 != u32::MAX).then_some(best.1)
    }

    /// Finds the nearest miss by trying each outer, where they are too few to want a tree.
    pub fn nearest_miss_among(outers: impl Iterator<Item = Bounds>, inner: Bounds) -> Option<u32> {
        let inner = edge_sums(inner);
        let misses = outers.map(|outer| overshoot(&edge_sums(outer), &inner)).zip(0..);
        misses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, nth)| nth)
    }

    fn approach(
        &self,
        node: usize,
        entries: &[Entry],
        least_sums: &[EdgeSums],
        inner: &EdgeSums,
        best: &mut (f64, u32),
    ) {
        if entries.len() <= LEAF {
            let misses =
                entries.iter().map(|entry| (overshoot(&edge_sums(entry.0), inner), entry.1));
            *best = misses.fold(*best, |best, miss| if miss < best { miss } else { best });
            return;
        }
        let (low, high) = entries.split_at(entries.len() / 2);
        let best_case = |node: usize| (overshoot(&least_sums[node], inner), self.nodes[node].1);
        let mut halves = [(2 * node, low), (2 * node + 1, high)]
            .map(|(node, half)| (best_case(node), node, half));
        if halves[1].0 < halves[0].0 {
            halves.reverse();
        }
        for (best_case, node, half) in halves {
            if best_case < *best {
                self.approach(node, half, least_sums, inner, best);
            }
        }
    }

    /// Calls `each` with the outers that contain `inner`, in no order.
    pub(super) fn visit(
        &self,
        inner: Bounds,
        each: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.walk(1, &self.entries, &|entry| rule::contains(entry.0, inner), each)
    }

    /// Whether some outer shares a point with `inner`.
    pub fn intersects(&self, inner: Bounds) -> bool {
        let is_near = |entry: &Entry| rule::is_valid(entry.0) && !rule::are_apart(entry.0, inner);
        self.walk(1, &self.entries, &is_near, &mut |_| ControlFlow::Break(())).is_break()
    }

    pub(super) fn first(&self, inner: Bounds) -> Option<u32> {
        let first = core::cell::Cell::new(u32::MAX);
        let is_better = |entry: &Entry| entry.1 < first.get() && rule::contains(entry.0, inner);
        let _ = self.walk(1, &self.entries, &is_better, &mut |outer| {
            first.set(outer);
            ControlFlow::Continue(())
        });
        Some(first.get()).filter(|&first| first != u32::MAX)
    }

    fn walk(
        &self,
        node: usize,
        entries: &[Entry],
        is_wanted: &impl Fn(&Entry) -> bool,
        each: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if entries.len() <= LEAF {
            return entries
                .iter()
                .filter(|entry| is_wanted(entry))
                .try_for_each(|entry| each(entry.1));
        }
        let (low, high) = entries.split_at(entries.len() / 2);
        let mut halves = [(2 * node, low), (2 * node + 1, high)];
        if self.nodes[2 * node + 1].1 < self.nodes[2 * node].1 {
            halves.reverse();
        }
        let mut wanted = halves.into_iter().filter(|(child, _)| is_wanted(&self.nodes[*child]));
        wanted.try_for_each(|(child, half)| self.walk(child, half, is_wanted, each))
    }
}

/// Halves the entries by the bound in which they differ most.
fn split(nodes: &mut [Entry], node: usize, entries: &mut [Entry]) {
    let mut least = entries[0].0;
    let mut greatest = entries[0].0;
    let mut first = u32::MAX;
    for (bounds, outer) in &*entries {
        least = core::array::from_fn(|i| least[i].min(bounds[i]));
        greatest = core::array::from_fn(|i| greatest[i].max(bounds[i]));
        first = first.min(*outer);
    }
    nodes[node] = ([least[0], least[1], greatest[2], greatest[3]], first);
    if entries.len() > LEAF {
        let spread = |i: &usize| greatest[*i] / 2.0 - least[*i] / 2.0;
        let by = (0..4).max_by(|a, b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
        let middle = entries.len() / 2;
        entries
            .select_nth_unstable_by(middle, |a, b| a.0[by].total_cmp(&b.0[by]).then(a.1.cmp(&b.1)));
        let (low, high) = entries.split_at_mut(middle);
        split(nodes, 2 * node, low);
        split(nodes, 2 * node + 1, high);
    }
}

fn gather_sums(sums: &mut [EdgeSums], node: usize, entries: &[Entry]) -> EdgeSums {
    let least = |a: EdgeSums, b: EdgeSums| core::array::from_fn(|i| a[i].min(b[i]));
    let (low, high) = entries.split_at(entries.len() / 2);
    sums[node] = match entries.len() <= LEAF {
        true => entries.iter().map(|entry| edge_sums(entry.0)).fold([f64::MAX; 16], least),
        false => least(gather_sums(sums, 2 * node, low), gather_sums(sums, 2 * node + 1, high)),
    };
    sums[node]
}
