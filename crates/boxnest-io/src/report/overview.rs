//! Where the records that are outside lie around one outer, on a grid whose size is fixed.

use boxnest::internal::clamp;
use std::collections::BTreeMap;

use crate::check::{Batch, CheckedIn};
use crate::model::{Bounds, is_box, union, union_of_any};

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// The outer, with the tolerance applied. It is `None` unless all records have the same.
    pub outer: Option<Bounds>,
    /// The envelope of all valid boxes.
    pub extent: Option<Bounds>,
    /// The records in each column and row, by whether they are disjoint.
    pub cells: BTreeMap<(bool, [u8; 2]), u64>,
}

impl Overview {
    /// The number of cells along each axis. The outer has the middle half of them, and all else is squeezed into the rest.
    pub const CELLS: u8 = 48;

    pub(super) fn of(batch: &Batch) -> Self {
        let extent = batch.records.inners.iter().copied().filter(|&it| is_box(it)).reduce(union);
        let CheckedIn::One { widened: outer, .. } = batch.checker.target else {
            return Self { extent, ..Self::default() };
        };
        let mut cells = BTreeMap::new();
        for index in batch.outside() {
            let inner = batch.records.inners[index];
            let is_disjoint = batch.checks.is_disjoint[index];
            let shown = if is_disjoint { inner } else { furthest_out(outer, inner) };
            let cell = [0, 1].map(|axis| cell_along(axis, outer, shown));
            *cells.entry((is_disjoint, cell)).or_default() += 1;
        }
        Self { outer: Some(outer).filter(|_| !cells.is_empty()), extent, cells }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.outer = self.outer.or(other.outer);
        self.extent = union_of_any(self.extent, other.extent);
        other
            .cells
            .into_iter()
            .for_each(|(cell, count)| *self.cells.entry(cell).or_default() += count);
    }
}

/// A straddler is shown where it reaches furthest beyond the outer, in the middle of its crossing.
fn furthest_out(outer: Bounds, inner: Bounds) -> Bounds {
    let beyond = |bound: usize| {
        if bound < 2 { outer[bound] - inner[bound] } else { inner[bound] - outer[bound] }
    };
    let worst = (0..4).max_by(|&a, &b| beyond(a).total_cmp(&beyond(b))).unwrap_or(0);
    let mut shown = clamp(outer, inner);
    shown[worst % 2] = inner[worst];
    shown[worst % 2 + 2] = inner[worst];
    shown
}

/// The column or the row of the grid that the centre of a box falls in.
fn cell_along(axis: usize, outer: Bounds, shown: Bounds) -> u8 {
    // Everything is halved, so that no difference overflows.
    let min = outer[axis] / 2.0;
    let size = (outer[axis + 2] / 2.0 - min).abs().max(f64::MIN_POSITIVE);
    let centre = shown[axis].midpoint(shown[axis + 2]) / 2.0;
    // The outer runs from 0 to 1, and any distance beyond it is squeezed into less than a half.
    let along = (centre - min) / size;
    let within = along.clamp(0.0, 1.0);
    let beyond = along - within;
    let squeezed = within + beyond.signum() * (0.5 - 0.5 / (1.0 + 2.0 * beyond.abs()));
    let cell = (squeezed + 0.5) / 2.0 * f64::from(Overview::CELLS);
    (cell as u8).min(Overview::CELLS - 1)
}
