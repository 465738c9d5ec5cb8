//! A binary tree over the outers, for the shapes that defeat a grid.

use core::ops::ControlFlow;

use super::Bounds;
use crate::aabb::Aabb;
use crate::rule;

const LEAF: usize = 8;

/// A box and its number. For a node: the envelope of the boxes below, and their least number.
type Entry = (Bounds, u32);

/// Node `n` has the children `2n` and `2n + 1`, which halve its entries.
#[derive(Clone, Default)]
pub(super) struct Tree {
    entries: Vec<Entry>,
    nodes: Vec<Entry>,
}

impl Tree {
    /// There must be some outers.
    pub fn new(outers: &[Aabb]) -> Self {
        let mut entries: Vec<_> = outers.iter().map(|outer| outer.to_array()).zip(0..).collect();
        let mut nodes =
            vec![Entry::default(); 2 * entries.len().div_ceil(LEAF).next_power_of_two()];
        split(&mut nodes, 1, &mut entries);
        Self { entries, nodes }
    }

    /// Calls `each` with the outers that contain `inner`, in no order.
    pub fn visit(
        &self,
        inner: Bounds,
        each: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.walk(1, &self.entries, &|entry| rule::contains(entry.0, inner), each)
    }

    pub fn first(&self, inner: Bounds) -> Option<u32> {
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
    let (mut least, mut greatest, mut first) = (entries[0].0, entries[0].0, u32::MAX);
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
