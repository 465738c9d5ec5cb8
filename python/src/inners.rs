//! Many inners, for an outer that moves.

use std::cell::RefCell;

use boxnest::Aabb;
use boxnest_io::{Bounds, BoxFormat};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::boxes::Arrays;
use crate::positions::Numbered;
use crate::{plain, value_error};

#[pyclass(frozen, module = "boxnest._core")]
pub struct InnerIndex {
    index: boxnest::InnerIndex,
    /// The row of each box in `index`. Empty where none is left out.
    rows: Vec<i64>,
    #[pyo3(get)]
    len: usize,
    #[pyo3(get)]
    first_invalid: Option<usize>,
}

fn viewport(outer: &Bound<PyAny>) -> PyResult<Aabb> {
    plain::one(outer, BoxFormat::Xyxy).map_or_else(
        || {
            let bounds: Bounds = outer
                .py()
                .import("boxnest._inners")?
                .call_method1("viewport", (outer,))?
                .extract()?;
            bounds.try_into().map_err(value_error)
        },
        Ok,
    )
}

#[pymethods]
impl InnerIndex {
    #[new]
    fn new(py: Python, inners: Arrays, box_format: &str) -> PyResult<Self> {
        let inners = inners.slices()?;
        let format = box_format.parse().map_err(value_error)?;
        py.detach(|| {
            let mut copies = Vec::new();
            let all = inners.rows(0..inners.len(), format, &mut copies);
            let valid = || {
                all.iter()
                    .zip(0..)
                    .filter_map(|(&bounds, row)| Some((Aabb::try_from(bounds).ok()?, row)))
            };
            let first_invalid = all.iter().position(|&bounds| Aabb::try_from(bounds).is_err());
            let rows = first_invalid.map_or(Vec::new(), |_| valid().map(|(_, row)| row).collect());
            let index =
                boxnest::InnerIndex::new(valid().map(|(inner, _)| inner)).map_err(value_error)?;
            Ok(Self { index, rows, len: all.len(), first_invalid })
        })
    }

    fn within<'py>(&self, outer: &Bound<'py, PyAny>) -> PyResult<Numbered<'py>> {
        self.search(outer, boxnest::InnerIndex::within)
    }

    fn straddling<'py>(&self, outer: &Bound<'py, PyAny>) -> PyResult<Numbered<'py>> {
        self.search(outer, boxnest::InnerIndex::straddling)
    }

    fn intersecting<'py>(&self, outer: &Bound<'py, PyAny>) -> PyResult<Numbered<'py>> {
        self.search(outer, boxnest::InnerIndex::intersecting)
    }

    fn newly_within<'py>(
        &self,
        before: &Bound<'py, PyAny>,
        now: &Bound<'py, PyAny>,
    ) -> PyResult<Numbered<'py>> {
        let before = if before.is_none() { None } else { Some(viewport(before)?) };
        self.search(now, |index, now, found| index.newly_within(before.as_slice(), &[*now], found))
    }

    fn count_within(&self, outer: &Bound<PyAny>) -> PyResult<usize> {
        let viewport = viewport(outer)?;
        Ok(outer.py().detach(|| self.index.count_within(&viewport)))
    }

    /// Four little-endian floats for each row, which are NaN where it is invalid.
    fn boxes(&self) -> Vec<u8> {
        let mut all = vec![boxnest_io::NO_BOX; self.len];
        for (nth, inner) in self.index.inners().iter().enumerate() {
            all[self.rows.get(nth).map_or(nth, |&row| row as usize)] = inner.to_array();
        }
        all.as_flattened().iter().flat_map(|bound| bound.to_le_bytes()).collect()
    }
}

impl InnerIndex {
    fn search<'py>(
        &self,
        outer: &Bound<'py, PyAny>,
        search: impl Fn(&boxnest::InnerIndex, &Aabb, &mut Vec<u32>) + Sync,
    ) -> PyResult<Numbered<'py>> {
        thread_local!(static FOUND: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) });
        let py = outer.py();
        let viewport = viewport(outer)?;
        let rows = py.detach(|| {
            FOUND.with_borrow_mut(|found| {
                search(&self.index, &viewport, found);
                match self.rows.is_empty() {
                    true => found.iter().map(|&nth| i64::from(nth)).collect(),
                    false => found.iter().map(|&nth| self.rows[nth as usize]).collect(),
                }
            })
        });
        Ok(PyArray1::from_vec(py, rows))
    }
}
