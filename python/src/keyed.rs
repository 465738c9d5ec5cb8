//! Outers in groups, of which each inner is joined to one.

use boxnest_io::Groups;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::boxes::Arrays;
use crate::index::widened;
use crate::pairing::{self, How};
use crate::positions::Joined;
use crate::value_error;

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
        how: How,
    ) -> PyResult<Joined<'py>> {
        let groups = groups.as_slice()?;
        pairing::join(py, &inners, box_format, &how, |row| self.0.get(group(groups, row)))
    }

    fn covered<'py>(
        &self,
        py: Python<'py>,
        inners: Arrays,
        box_format: &str,
        groups: PyReadonlyArray1<i64>,
    ) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let groups = groups.as_slice()?;
        pairing::covered(py, &inners, box_format, |row| self.0.get(group(groups, row)))
    }
}
