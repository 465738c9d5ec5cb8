//! Many outers.

use std::num::NonZeroUsize;

use boxnest::{Aabb, Pairs};
use boxnest_io::{Bounds, BoxFormat, Tolerance, Watch, WidenedIndex, thread_count};
use numpy::{PyArray1, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::boxes::Arrays;
use crate::pairing::{self, How};
use crate::positions::{Joined, Numbered, empty};
use crate::waiting::interruptible;
use crate::{plain, value_error};

/// Inners that each thread joins between two looks at Ctrl-C.
const SLAB: usize = 1 << 17;
/// With no threads to start, so few that their pairs are still in the cache when they are unpacked.
const LONE_SLAB: usize = 1 << 14;
/// The pairs that room may be made for on the evidence of a few.
const MOST_GUESSED: usize = 1 << 26;

/// The outers must be valid.
pub fn widened(outers: &Arrays, tolerance: &str) -> PyResult<Vec<Bounds>> {
    let outers = outers.slices()?;
    let tolerance: Tolerance = tolerance.parse().map_err(value_error)?;
    Ok(outers
        .rows(0..outers.len(), BoxFormat::Xyxy, &mut Vec::new())
        .iter()
        .map(|&outer| tolerance.widen(outer))
        .collect())
}

#[pyclass(frozen, module = "boxnest._core")]
pub struct Index(WidenedIndex);

/// A longer array that starts with the first `len` of `array`.
fn grown<'py>(array: &Numbered<'py>, len: usize, room: usize) -> PyResult<Numbered<'py>> {
    let longer = empty(array.py(), room)?;
    longer.readwrite().as_slice_mut()?[..len].copy_from_slice(&array.readonly().as_slice()?[..len]);
    Ok(longer)
}

#[pymethods]
impl Index {
    /// The outers must be valid.
    #[new]
    fn new(py: Python, outers: Arrays, tolerance: &str) -> PyResult<Self> {
        let outers = widened(&outers, tolerance)?;
        py.detach(|| WidenedIndex::new(&outers)).map(Self).map_err(value_error)
    }

    fn join<'py>(
        &self,
        py: Python<'py>,
        inners: Arrays,
        box_format: &str,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Joined<'py>> {
        let inners = inners.slices()?;
        let format = box_format.parse().map_err(value_error)?;
        let threads = if inners.len() < SLAB { 1 } else { thread_count(threads) };
        let slab = if threads == 1 { LONE_SLAB } else { SLAB * threads };
        let threads = NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN);
        let mut arrays = [empty(py, 0)?, empty(py, 0)?];
        let mut len = 0;
        let mut copies = Vec::new();
        let mut first_invalid = None;
        let index = &self.0.index;
        for start in (0..inners.len()).step_by(slab) {
            let end = inners.len().min(start + slab);
            let pairs = py.detach(|| match inners.columns(start..end, format) {
                Some(columns) => index.join_on_threads(columns, threads),
                None => {
                    index.join_on_threads(inners.rows(start..end, format, &mut copies), threads)
                }
            });
            py.check_signals()?;
            first_invalid = first_invalid.or(pairs.invalid().next().map(|inner| start + inner));

            let new_len = len + pairs.len();
            if new_len > arrays[0].len() {
                // Room for the rest at the same rate. What is never written costs no memory.
                let rest =
                    (new_len as f64 / end as f64 * (inners.len() - end) as f64 * 1.25) as usize;
                let room = new_len + rest.min(new_len.max(MOST_GUESSED));
                arrays = [grown(&arrays[0], len, room)?, grown(&arrays[1], len, room)?];
            }
            let [mut outers, mut inners] = arrays.each_ref().map(|array| array.readwrite());
            let outers = outers.as_slice_mut()?;
            let inners = inners.as_slice_mut()?;
            py.detach(|| self.unpack(&pairs, start, &mut outers[len..], &mut inners[len..]));
            len = new_len;
        }
        let unshared = [("refcheck", false)].into_py_dict(py)?;
        for array in &arrays {
            array.call_method("resize", (len,), Some(&unshared))?;
        }
        let [outers, inners] = arrays;
        Ok((outers, inners, first_invalid))
    }

    fn join_by_share<'py>(
        &self,
        py: Python<'py>,
        inners: Arrays,
        box_format: &str,
        how: How,
    ) -> PyResult<Joined<'py>> {
        pairing::join_in_one_group(py, &inners, box_format, &how, self.0.group())
    }

    fn covered<'py>(
        &self,
        py: Python<'py>,
        inners: Arrays,
        box_format: &str,
    ) -> PyResult<Bound<'py, PyArray1<u8>>> {
        pairing::covered(py, &inners, box_format, |_| self.0.group())
    }

    /// The outer to explain a miss by.
    fn nearest(&self, inner: Bounds) -> PyResult<Option<usize>> {
        let inner = Aabb::try_from(inner).map_err(value_error)?;
        let group = self.0.group();
        Ok(group.best_touching(&inner).or_else(|| group.nearest_miss(&inner)))
    }

    /// The outers that contain one box, or `None` if that is for the general reader.
    fn quick_containing<'py>(
        &self,
        inner: &Bound<'py, PyAny>,
        box_format: &Bound<PyAny>,
    ) -> Option<Numbered<'py>> {
        let mut found = Vec::new();
        self.0.index.containing_into(&plain::one(inner, plain::format(box_format)?)?, &mut found);
        let numbers: Vec<_> =
            found.iter().map(|&outer| self.0.number(outer as usize) as i64).collect();
        Some(PyArray1::from_slice(inner.py(), &numbers))
    }

    /// The first outer that contains each inner: -1 if none does, and -2 if the inner is invalid.
    fn first<'py>(
        &self,
        py: Python<'py>,
        inners: Arrays,
        box_format: &str,
    ) -> PyResult<Numbered<'py>> {
        let inners = inners.slices()?;
        let format = box_format.parse().map_err(value_error)?;
        let array = empty(py, inners.len())?;
        let watch = Watch::default();
        let mut firsts = array.readwrite();
        let firsts = firsts.as_slice_mut()?;
        interruptible(py, &watch, inners.len() > SLAB, || {
            let mut copies = Vec::new();
            for (nth, firsts) in firsts
                .chunks_mut(1024)
                .enumerate()
                .take_while(|_| watch.fail_if_cancelled().is_ok())
            {
                let rows = inners.rows(nth * 1024..nth * 1024 + firsts.len(), format, &mut copies);
                for (first, &inner) in firsts.iter_mut().zip(rows) {
                    let found =
                        Aabb::try_from(inner).map(|inner| self.0.group().first_containing(&inner));
                    *first = found.map_or(-2, |outer| outer.map_or(-1, |outer| outer as i64));
                }
            }
        })?;
        Ok(array)
    }
}

impl Index {
    fn unpack(&self, pairs: &Pairs, first: usize, mut outers: &mut [i64], inners: &mut [i64]) {
        let mut inner = first as i64;
        let mut at = 0;
        for (counts, found) in pairs.segments() {
            let numbers = outers.split_off_mut(..found.len()).unwrap_or_default();
            self.0.write_numbers(found, numbers);
            for &count in counts {
                // Writing eight, of which later inners overwrite the spare ones, saves a branch.
                match inners[at..].first_chunk_mut().filter(|_| count <= 8) {
                    Some(eight) => *eight = [inner; 8],
                    None => inners[at..at + count as usize].fill(inner),
                }
                inner += 1;
                at += count as usize;
            }
        }
    }
}
