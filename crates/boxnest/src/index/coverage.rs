//! How much of a box several outers cover together.
//!
//! The outers' edges divide the box into cells, each of which an outer covers either wholly or not at all.
//! A line sweeps over them from left to right, so `n` outers take `n log n` steps. Whether a cell is
//! covered is settled by comparing bounds alone, so no gap is too thin to be seen.

use core::ops::Range;

use super::Bounds;
use crate::aabb::Aabb;
use crate::{decimal, rule};

/// How much of a box the outers cover together: the result of [`Index::coverage`](super::Index::coverage).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coverage {
    /// The outers that it lies on, from the least: the first that contains it; or, if several cover it, those
    /// that have a share; or, if it is not covered, all that it shares a point with.
    pub outers: Vec<usize>,
    /// The share of its area that is covered, or of its length if it is a line. It is 1 only if all is.
    pub share: f64,
    /// The envelope of what is not covered, if anything is not.
    pub uncovered: Option<Aabb>,
}

/// Returns the share that is covered, and the envelope of the rest. Each outer shares a point with `inner`.
pub(super) fn sweep(outers: impl Iterator<Item = Bounds>, inner: Bounds) -> (f64, Option<Bounds>) {
    let parts: Vec<_> = outers.map(|outer| rule::clamp(outer, inner)).collect();
    let x = Axis::new(&parts, inner, 0);
    let y = Axis::new(&parts, inner, 1);
    // Each event is a column, the rows of an outer, and whether that begins or ends there.
    let mut events = Vec::with_capacity(2 * parts.len());
    for part in &parts {
        let columns = x.cells_between(part[0], part[2]);
        let rows = y.cells_between(part[1], part[3]);
        if !columns.is_empty() && !rows.is_empty() {
            events.extend([(columns.start, rows.clone(), 1), (columns.end, rows, -1)]);
        }
    }
    events.sort_unstable_by_key(|(column, ..)| *column);

    let mut rows = Rows::new(&y);
    let mut events = events.into_iter().peekable();
    let mut area = 0.0;
    let mut uncovered: Option<Bounds> = None;
    for column in 0..x.cells() {
        while let Some((_, covered, change)) = events.next_if(|event| event.0 == column) {
            rows.change(1, 0..y.cells(), &covered, change);
        }
        let whole = &rows.nodes[1];
        area += x.length(column..column + 1) * whole.covered;
        if let Some([first, end]) = whole.gaps {
            let gap = [x.edges[column], y.edges[first], x.edges[column + 1], y.edges[end]];
            uncovered = Some(uncovered.map_or(gap, |so_far| {
                [so_far[0], so_far[1].min(gap[1]), gap[2], so_far[3].max(gap[3])]
            }));
        }
    }
    let share = area / (x.length(0..x.cells()) * y.length(0..y.cells()));
    (if uncovered.is_none() { 1.0 } else { share.min(1_f64.next_down()) }, uncovered)
}

/// The cells along one axis. Where the box has no length, it has one cell, which every outer covers.
struct Axis {
    edges: Vec<f64>,
    is_flat: bool,
    /// What bounds are multiplied by, so that no length overflows.
    scale: f64,
    /// A power of two near the whole length. In this unit no area overflows, and nothing more is rounded.
    unit: f64,
}

impl Axis {
    fn new(parts: &[Bounds], inner: Bounds, axis: usize) -> Self {
        const EXPONENT: u64 = 0x7ff << 52;
        let [min, max] = [inner[axis], inner[axis + 2]];
        let is_flat = min == max;
        let mut edges = Vec::with_capacity(2 * parts.len() + 2);
        edges.extend([min, max]);
        if !is_flat {
            edges.extend(parts.iter().flat_map(|part| [part[axis], part[axis + 2]]));
            edges.sort_unstable_by(f64::total_cmp);
            edges.dedup();
        }
        let scale = if (max - min).is_finite() { 1.0 } else { 0.5 };
        let unit = f64::from_bits((max * scale - min * scale).to_bits() & EXPONENT);
        Self { edges, is_flat, scale, unit: unit.max(f64::MIN_POSITIVE) }
    }

    fn cells(&self) -> usize {
        self.edges.len() - 1
    }

    fn cells_between(&self, min: f64, max: f64) -> Range<usize> {
        let place = |bound: f64| self.edges.partition_point(|&edge| edge < bound);
        if self.is_flat { 0..1 } else { place(min)..place(max) }
    }

    fn length(&self, cells: Range<usize>) -> f64 {
        if self.is_flat {
            return 1.0;
        }
        let [min, max] = [cells.start, cells.end].map(|edge| self.edges[edge] * self.scale);
        decimal::add(max, -min) / self.unit
    }
}

/// The cells of one column, as a tree in which node `n` has the children `2n` and `2n + 1`.
struct Rows {
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    length: f64,
    /// How many outers cover all of this node, and not all of its parent.
    outers: i32,
    covered: f64,
    /// The edge before its first cell that is not covered, and the edge after its last.
    gaps: Option<[usize; 2]>,
}

fn halves(cells: &Range<usize>) -> [Range<usize>; 2] {
    let middle = cells.start.midpoint(cells.end);
    [cells.start..middle, middle..cells.end]
}

impl Rows {
    fn new(axis: &Axis) -> Self {
        let mut rows = Self { nodes: vec![Node::default(); 2 * axis.cells().next_power_of_two()] };
        rows.lay_out(1, 0..axis.cells(), axis);
        rows
    }

    fn lay_out(&mut self, node: usize, cells: Range<usize>, axis: &Axis) {
        self.nodes[node].length = axis.length(cells.clone());
        self.nodes[node].gaps = Some([cells.start, cells.end]);
        if cells.len() > 1 {
            let [low, high] = halves(&cells);
            self.lay_out(2 * node, low, axis);
            self.lay_out(2 * node + 1, high, axis);
        }
    }

    /// Adds an outer over the `changed` cells, or takes one away.
    fn change(&mut self, node: usize, cells: Range<usize>, changed: &Range<usize>, by: i32) {
        if changed.end <= cells.start || cells.end <= changed.start {
            return;
        } else if changed.start <= cells.start && cells.end <= changed.end {
            self.nodes[node].outers += by;
        } else {
            let [low, high] = halves(&cells);
            self.change(2 * node, low, changed, by);
            self.change(2 * node + 1, high, changed, by);
        }
        (self.nodes[node].covered, self.nodes[node].gaps) = self.sum_up(node, cells);
    }

    fn sum_up(&self, node: usize, cells: Range<usize>) -> (f64, Option<[usize; 2]>) {
        if self.nodes[node].outers > 0 {
            return (self.nodes[node].length, None);
        } else if cells.len() == 1 {
            return (0.0, Some([cells.start, cells.end]));
        }
        let low = &self.nodes[2 * node];
        let high = &self.nodes[2 * node + 1];
        let gaps = match (low.gaps, high.gaps) {
            (Some([first, _]), Some([_, end])) => Some([first, end]),
            (low, high) => low.or(high),
        };
        (low.covered + high.covered, gaps)
    }
}
