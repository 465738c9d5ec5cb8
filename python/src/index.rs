//! Many outers.

use std::num::NonZeroUsize;

use boxnest::{Aabb, Pairs};
use boxnest_io::{BoxFormat, Tolerance, Watch, WidenedIndex, thread_count};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::boxes::Arrays;
use crate::value_error;
use crate::waiting::interruptible;

/// Inners that each thread joins between two looks at Ctrl-C.
const SLAB: usize = 1 << 17;

type Numbered<'py> = Bound<'py, PyArray1<i64>>;

#[pyclass(frozen, module = "boxnest._core")]
pub struct Index(WidenedIndex);

/// A panic would be NumPy's answer to an array that does not fit in memory.
fn empty(py: Python<'_>, len: usize) -> PyResult<Numbered<'_>> {
    Ok(py.import("numpy")?.call_method1("empty", (len, "int64"))?.cast_into()?)
}

#[pymethods]
impl Index {
    /// The outers must be valid.
    #[new]
    fn new(py: Python, outers: Arrays, tolerance: &str) -> PyResult<Self> {
        let (outers, tolerance): (_, Tolerance) =
            (outers.numbers()?, tolerance.parse().map_err(value_error)?);
        let build = || {
            let mut copies = Vec::new();
            WidenedIndex::new(
                outers
                    .rows(0..outers.len(), BoxFormat::Xyxy, &mut copies)
                    .iter()
                    .map(|&outer| tolerance.widen(outer)),
            )
        };
        py.detach(build).map(Self).map_err(value_error)
    }

    /// The outer and the inner of each pair, and the first invalid inner.
    fn join<'py>(
        &self,
        py: Python<'py>,
        inners: Arrays,
        box_format: &str,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<(Numbered<'py>, Numbered<'py>, Option<usize>)> {
        let (inners, format) = (inners.numbers()?, box_format.parse().map_err(value_error)?);
        let threads = if inners.len() < SLAB { 1 } else { thread_count(threads) };
        let (watch, slab) = (Watch::default(), SLAB * threads);
        let threads = NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN);
        let join = || {
            let mut copies = Vec::new();
            let starts = (0..inners.len()).step_by(slab).take_while(|_| watch.go_on().is_ok());
            let join = |start: usize| {
                let range = start..inners.len().min(start + slab);
                match inners.columns(range.clone(), format) {
                    Some(columns) => self.0.index.join_on_threads(columns, threads),
                    None => self
                        .0
                        .index
                        .join_on_threads(inners.rows(range, format, &mut copies), threads),
                }
            };
            starts.map(join).collect::<Vec<_>>()
        };
        let slabs = interruptible(py, &watch, inners.len() > 10_000, join)?;
        let first_invalid = slabs
            .iter()
            .enumerate()
            .find_map(|(nth, pairs)| Some(nth * slab + pairs.invalid().next()?));

        let len = slabs.iter().map(Pairs::len).sum();
        let (outer_array, inner_array) = (empty(py, len)?, empty(py, len)?);
        let (mut outers, mut inners) = (outer_array.readwrite(), inner_array.readwrite());
        let (outers, inners) = (outers.as_slice_mut()?, inners.as_slice_mut()?);
        py.detach(|| self.unpack(&slabs, outers, inners));
        Ok((outer_array, inner_array, first_invalid))
    }

    /// The first outer that contains each inner: -1 if none does, and -2 if the inner is invalid.
    fn first<'py>(
        &self,
        py: Python<'py>,
        inners: Arrays,
        box_format: &str,
    ) -> PyResult<Numbered<'py>> {
        let (inners, format) = (inners.numbers()?, box_format.parse().map_err(value_error)?);
        let (array, watch) = (empty(py, inners.len())?, Watch::default());
        let mut firsts = array.readwrite();
        let firsts = firsts.as_slice_mut()?;
        interruptible(py, &watch, inners.len() > SLAB, || {
            let mut copies = Vec::new();
            for (nth, firsts) in
                firsts.chunks_mut(1024).enumerate().take_while(|_| watch.go_on().is_ok())
            {
                let rows = inners.rows(nth * 1024..nth * 1024 + firsts.len(), format, &mut copies);
                for (first, &inner) in firsts.iter_mut().zip(rows) {
                    let found = Aabb::try_from(inner).map(|inner| self.0.first_containing(&inner));
                    *first = found.map_or(-2, |outer| outer.map_or(-1, |outer| outer as i64));
                }
            }
        })?;
        Ok(array)
    }
}

impl Index {
    fn unpack(&self, slabs: &[Pairs], mut outers: &mut [i64], inners: &mut [i64]) {
        let (mut inner, mut at) = (0, 0);
        for (counts, found) in slabs.iter().flat_map(Pairs::parts) {
            let numbers = outers.split_off_mut(..found.len()).unwrap_or_default();
            numbers
                .iter_mut()
                .zip(found)
                .for_each(|(number, &outer)| *number = self.0.number(outer as usize) as i64);
            for &count in counts {
                // Writing eight, of which later inners overwrite the spare ones, saves a branch.
                match inners[at..].first_chunk_mut().filter(|_| count <= 8) {
                    Some(eight) => *eight = [inner; 8],
                    None => inners[at..at + count as usize].fill(inner),
                }
                (inner, at) = (inner + 1, at + count as usize);
            }
        }
    }
}
