//! A binary tree over the outers, for the shapes that defeat a grid and for boxes that no outer contains.

use core::ops::ControlFlow;
use std::sync::OnceLock;

use super::Bounds;
use super::rank::{Rank, Size, size_of};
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

/// The sizes of the outers below a node.
#[derive(Clone, Copy, Debug, Default)]
struct Sizes {
    /// The least width and the least height. The next field has the greatest.
    least: Size,
    greatest: Size,
    /// The size and the number of the first outer that has the greatest area.
    largest: (Size, usize),
}

impl Sizes {
    fn of(&(outer, number): &Entry) -> Self {
        let size = size_of(outer);
        Self { least: size, greatest: size, largest: (size, number as usize) }
    }

    fn and(self, other: Self) -> Self {
        let is_larger = other.at_most().is_better_than(&self.at_most());
        Self {
            least: [0, 1].map(|axis| self.least[axis].min(other.least[axis])),
            greatest: [0, 1].map(|axis| self.greatest[axis].max(other.greatest[axis])),
            largest: if is_larger { other.largest } else { self.largest },
        }
    }

    /// No outer can hold more of a box than its own area, so none that does not contain the box
    /// ranks higher than the largest would if it lay wholly in that.
    fn at_most(&self) -> Rank {
        let (size, number) = self.largest;
        Rank { contains: false, common: size, size, number }
    }
}

/// Node `n` has the children `2n` and `2n + 1`, which halve its entries.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    entries: Vec<Entry>,
    nodes: Vec<Entry>,
    /// For each node, the least of each of the [`EdgeSums`] below.
    least_sums: OnceLock<Vec<EdgeSums>>,
    sizes: OnceLock<Vec<Sizes>>,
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
        Self { entries, nodes, least_sums: OnceLock::new(), sizes: OnceLock::new() }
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

    /// The best of the outers that share a point with `inner`. None of them is inverted.
    pub(super) fn best(&self, inner: Bounds) -> Option<usize> {
        let sizes = self.sizes.get_or_init(|| {
            let mut sizes = vec![Sizes::default(); self.nodes.len()];
            gather_sizes(&mut sizes, 1, &self.entries);
            sizes
        });
        let mut best = None;
        self.improve(1, &self.entries, sizes, inner, &mut best);
        best.map(|rank| rank.number)
    }

    fn improve(
        &self,
        node: usize,
        entries: &[Entry],
        sizes: &[Sizes],
        inner: Bounds,
        best: &mut Option<Rank>,
    ) {
        let beats =
            |rank: &Rank, best: &Option<Rank>| best.is_none_or(|best| rank.is_better_than(&best));
        if entries.len() <= LEAF {
            for &(outer, number) in entries.iter().filter(|entry| !rule::are_apart(entry.0, inner))
            {
                let rank = Rank::of(outer, number as usize, inner);
                if beats(&rank, best) {
                    *best = Some(rank);
                }
            }
            return;
        }
        let (low, high) = entries.split_at(entries.len() / 2);
        let is_near = |node: usize| !rule::are_apart(self.nodes[node].0, inner);
        let halves = [(2 * node, low), (2 * node + 1, high)];
        match halves.map(|(node, _)| is_near(node)) {
            [false, false] => {}
            [true, false] => self.improve(2 * node, low, sizes, inner, best),
            [false, true] => self.improve(2 * node + 1, high, sizes, inner, best),
            [true, true] => {
                let mut ranked = halves
                    .map(|(node, half)| (self.best_case(node, &sizes[node], inner), node, half));
                if ranked[1].0.is_better_than(&ranked[0].0) {
                    ranked.reverse();
                }
                for (best_case, node, half) in ranked {
                    if beats(&best_case, best) {
                        self.improve(node, half, sizes, inner, best);
                    }
                }
            }
        }
    }

    /// The envelope of the outers that share a point with `inner`.
    pub(super) fn envelope_of_touching(&self, inner: Bounds) -> Option<Bounds> {
        // Each bound is searched for on its own. The maxes are negated, so that less is further out.
        let mut furthest = [f64::INFINITY; 4];
        for (bound, least) in furthest.iter_mut().enumerate() {
            let sign = if bound < 2 { 1.0 } else { -1.0 };
            let reach = |(outer, _): &Entry| match rule::are_apart(*outer, inner) {
                true => f64::INFINITY,
                false => sign * outer[bound],
            };
            self.lessen(1, &self.entries, &reach, least);
        }
        let [min_x, min_y, max_x, max_y] = furthest;
        min_x.is_finite().then_some([min_x, min_y, -max_x, -max_y])
    }

    /// Lowers `least` to the least value of any entry. That of a node is no greater than any below it.
    fn lessen(
        &self,
        node: usize,
        entries: &[Entry],
        value: &impl Fn(&Entry) -> f64,
        least: &mut f64,
    ) {
        if entries.len() <= LEAF {
            *least = entries.iter().map(value).fold(*least, f64::min);
            return;
        }
        let (low, high) = entries.split_at(entries.len() / 2);
        let mut halves = [(2 * node, low), (2 * node + 1, high)]
            .map(|(node, half)| (value(&self.nodes[node]), node, half));
        if halves[1].0 < halves[0].0 {
            halves.reverse();
        }
        for (best_case, node, half) in halves {
            if best_case < *least {
                self.lessen(node, half, value, least);
            }
        }
    }

    /// A rank that no outer below this node betters.
    fn best_case(&self, node: usize, sizes: &Sizes, inner: Bounds) -> Rank {
        let Sizes { least, greatest, .. } = *sizes;
        let (envelope, first) = self.nodes[node];
        let mut rank = Rank { size: least, ..Rank::of(envelope, first as usize, inner) };
        let long_axes = || (0..2).filter(|&axis| inner[axis] < inner[axis + 2]);
        // Lengths are rounded, so only an outer that is clearly the shorter cannot contain the inner.
        rank.contains &= long_axes().all(|axis| greatest[axis] >= 0.75 * rank.common[axis]);
        if !rank.contains {
            long_axes().for_each(|axis| rank.common[axis] = rank.common[axis].min(greatest[axis]));
        }
        let is_bounded_by_area =
            !rank.contains && long_axes().count() == 2 && rank.is_better_than(&sizes.at_most());
        if is_bounded_by_area { sizes.at_most() } else { rank }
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

fn gather_sizes(sizes: &mut [Sizes], node: usize, entries: &[Entry]) -> Sizes {
    let (low, high) = entries.split_at(entries.len() / 2);
    sizes[node] = match entries.len() <= LEAF {
        true => entries.iter().map(Sizes::of).reduce(Sizes::and).unwrap_or_default(),
        false => gather_sizes(sizes, 2 * node, low).and(gather_sizes(sizes, 2 * node + 1, high)),
    };
    sizes[node]
}
