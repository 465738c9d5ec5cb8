//! Where the records that are outside lie around one outer, on a grid whose size is fixed.

use boxnest::internal::clamp;
use std::collections::BTreeMap;

use crate::check::{Batch, Target};
use crate::model::{Bounds, is_outside};

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// With the tolerance. `None` unless all records have the same.
    pub outer: Option<Bounds>,
    /// The records in each column and row, by whether they are disjoint.
    pub cells: BTreeMap<(bool, [u8; 2]), u64>,
}

impl Overview {
    /// Along each axis. The outer has the middle half of them, and all else is squeezed into the rest.
    pub const CELLS: u8 = 48;

    pub(super) fn of(batch: &Batch) -> Self {
        let Target::One { widened: outer, .. } = batch.checker.target else {
            return Self::default();
        };
        let mut cells = BTreeMap::new();
        for (index, &inner) in batch
            .records
            .inners
            .iter()
            .enumerate()
            .filter(|(index, _)| is_outside(batch.checks.bits[*index]))
        {
            // A straddler is shown by its part inside, which lies at the edge that it crosses.
            let is_disjoint = batch.checks.is_disjoint[index];
            let shown = if is_disjoint { inner } else { clamp(outer, inner) };
            let cell = [0, 1].map(|axis| {
                let min = outer[axis] / 2.0;
                let max = outer[axis + 2] / 2.0;
                let along = (shown[axis].midpoint(shown[axis + 2]) / 2.0 - min)
                    / (max - min).abs().max(f64::MIN_POSITIVE);
                let beyond = along - along.clamp(0.0, 1.0);
                let squeezed = along.clamp(0.0, 1.0)
                    + beyond.signum() * (0.5 - 0.5 / (1.0 + 2.0 * beyond.abs()));
                (((squeezed + 0.5) / 2.0 * f64::from(Self::CELLS)) as u8).min(Self::CELLS - 1)
            });
            *cells.entry((is_disjoint, cell)).or_default() += 1;
        }
        Self { outer: Some(outer), cells }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.outer = self.outer.or(other.outer);
        other
            .cells
            .into_iter()
            .for_each(|(cell, count)| *self.cells.entry(cell).or_default() += count);
    }
}
