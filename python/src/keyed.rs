//! Outers in groups, of which each inner is joined to one.

use boxnest::Aabb;
use boxnest_io::{Groups, Watch};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::boxes::Arrays;
use crate::index::{Joined, widened};
use crate::value_error;
use crate::waiting::interruptible;

const BLOCK: usize = 1024;

#[pyclass(frozen, module = "boxnest._core")]
pub struct KeyedIndex(Groups);

/// A negative number is no group.
fn group(groups: &[i64], row: usize) -> Option<u32> {
    u32::try_from(*groups.get(row)?).ok()
}

#[pymethods]
impl KeyedIndex {
    /// The outers must be valid, and their groups numbered from 0.
    #[new]
    fn new(
        py: Python,
        outers: Arrays,
        tolerance: &str,
        groups: PyReadonlyArray1<i64>,
    ) -> PyResult<Self> {
        let outers = widened(&outers, tolerance)?;
        let groups = groups.as_slice()?;
        py.detach(|| Groups::new(&outers, |outer| group(groups, outer)))
            .map(Self)
            .map_err(value_error)
    }

    fn join<'py>(
        &self,
        py: Python<'py>,
        inners: Arrays,
        box_format: &str,
        groups: PyReadonlyArray1<i64>,
    ) -> PyResult<Joined<'py>> {
        let inners = inners.slices()?;
        let format = box_format.parse().map_err(value_error)?;
        let groups = groups.as_slice()?;
        let watch = Watch::default();
        let mut pairs = [Vec::new(), Vec::new()];
        let mut first_invalid = None;
        interruptible(py, &watch, inners.len() > 100 * BLOCK, || {
            let mut copies = Vec::new();
            let mut found = Vec::new();
            for start in
                (0..inners.len()).step_by(BLOCK).take_while(|_| watch.fail_if_cancelled().is_ok())
            {
                for (row, &inner) in (start..).zip(inners.rows(
                    start..inners.len().min(start + BLOCK),
                    format,
                    &mut copies,
                )) {
                    let Ok(inner) = Aabb::try_from(inner) else {
                        first_invalid.get_or_insert(row);
                        continue;
                    };
                    self.0.get(group(groups, row)).containing(&inner, &mut found);
                    pairs[0].extend(found.iter().map(|&outer| i64::from(outer)));
                    pairs[1].extend(found.iter().map(|_| row as i64));
                }
            }
        })?;
        let [outers, inners] = pairs.map(|side| PyArray1::from_vec(py, side));
        Ok((outers, inners, first_invalid))
    }
}
