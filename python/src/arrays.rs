//! One outer, or one for each inner, against arrays of inners.

use std::ops::Range;

use boxnest::Aabb;
use boxnest::batch::{self, INVALID};
use boxnest::internal::clamp;
use boxnest_io::{Bounds, BoxFormat, NO_BOX, Tolerance, Watch, failed_bits};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::boxes::{Arrays, Slices};
use crate::value_error;
use crate::waiting::interruptible;

/// Boxes that are converted and checked at a time, within a core's first cache.
const BLOCK: usize = 512;
/// The same, where they are checked as they lie.
const LONG_BLOCK: usize = 1 << 16;
/// Boxes that take long enough to want Ctrl-C.
const MANY: usize = 1 << 20;

struct Job<'a> {
    outers: Slices<'a>,
    inners: Slices<'a>,
    format: BoxFormat,
    tolerance: Tolerance,
    watch: Watch,
}

fn valid(bounds: Bounds) -> Bounds {
    Aabb::try_from(bounds).map_or(NO_BOX, Into::into)
}

impl<'a> Job<'a> {
    fn new(
        outers: &'a Arrays,
        inners: &'a Arrays,
        format: &str,
        tolerance: &str,
    ) -> PyResult<Self> {
        let outers = outers.slices()?;
        let inners = inners.slices()?;
        if outers.len() != 1 && outers.len() != inners.len() {
            let outers = outers.len();
            let inners = inners.len();
            return Err(value_error(format!(
                "expected one outer, or one for each of the {inners} inners, but got {outers}; to check each inner in all outers, use boxnest.join"
            )));
        }
        let format = format.parse().map_err(value_error)?;
        let tolerance = tolerance.parse().map_err(value_error)?;
        Ok(Self { outers, inners, format, tolerance, watch: Watch::default() })
    }

    fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        let is_as_it_lies = matches!(self.inners, Slices::Rows(_) | Slices::Columns(_))
            && (self.outers.len(), self.format) == (1, BoxFormat::Xyxy);
        let len = self.inners.len();
        let block = if is_as_it_lies { LONG_BLOCK } else { BLOCK };
        (0..len)
            .step_by(block)
            .map(move |start| start..len.min(start + block))
            .take_while(|_| self.watch.fail_if_cancelled().is_ok())
    }

    fn outers<'b>(&'b self, block: Range<usize>, copies: &'b mut Vec<Bounds>) -> &'b [Bounds] {
        self.outers.rows(if self.outers.len() == 1 { 0..1 } else { block }, BoxFormat::Xyxy, copies)
    }

    fn widened(&self, outer: Bounds) -> Bounds {
        Aabb::try_from(outer).map_or(NO_BOX, |_| self.tolerance.widen(outer))
    }

    fn fill_bits(&self, all_bits: &mut [u8], as_mask: bool) -> Option<usize> {
        let mut outer_copies = Vec::new();
        let mut inner_copies = Vec::new();
        let mut first_invalid = None;
        let only =
            (self.outers.len() == 1).then(|| self.widened(self.outers(0..1, &mut outer_copies)[0]));
        let only = only.and_then(|outer| Aabb::try_from(outer).ok());
        for block in self.blocks() {
            let bits = &mut all_bits[block.clone()];
            // The lengths agree, so the kernels cannot fail.
            let _ = if let (Some(outer), Some(inners)) =
                (&only, self.inners.columns(block.clone(), self.format))
            {
                batch::failed_edges(outer, inners, bits)
            } else {
                let inners = self.inners.rows(block.clone(), self.format, &mut inner_copies);
                match (&only, self.outers(block.clone(), &mut outer_copies)) {
                    (Some(outer), _) => batch::failed_edges(outer, inners, bits),
                    (None, outers) if self.tolerance.is_zero() && outers.len() == inners.len() => {
                        batch::failed_edges(outers, inners, bits)
                    }
                    (None, outers) => {
                        for ((&outer, &inner), bits) in
                            outers.iter().cycle().zip(inners).zip(&mut *bits)
                        {
                            *bits = failed_bits(self.widened(outer), valid(inner));
                        }
                        Ok(())
                    }
                }
            };
            if first_invalid.is_none() && bits.iter().fold(0, |all, bits| all | bits) & INVALID != 0
            {
                first_invalid =
                    bits.iter().position(|&bits| bits == INVALID).map(|nth| block.start + nth);
            }
            if as_mask {
                bits.iter_mut().for_each(|bits| *bits = u8::from(*bits == 0));
            }
        }
        first_invalid
    }

    /// Runs a batch function on each block. Where a tolerance leaves nothing of an outer, the inner gets `apart`.
    fn judge<R: Copy>(
        &self,
        apart: R,
        run: fn(&[Bounds], &[Bounds], &mut [Option<R>]),
        mut each: impl FnMut(Option<R>),
    ) {
        let mut outer_copies = Vec::new();
        let mut inner_copies = Vec::new();
        let mut results = Vec::new();
        for block in self.blocks() {
            let inners = self.inners.rows(block.clone(), self.format, &mut inner_copies);
            let given: Vec<_> = self
                .outers(block, &mut outer_copies)
                .iter()
                .map(|&outer| self.widened(outer))
                .collect();
            let outers: Vec<_> = given.into_iter().cycle().take(inners.len()).collect();
            results.resize(inners.len(), None);
            run(&outers, inners, &mut results);
            for ((result, &outer), &inner) in results.iter().zip(&outers).zip(inners) {
                each(
                    result
                        .or_else(|| (failed_bits(outer, valid(inner)) != INVALID).then_some(apart)),
                );
            }
        }
    }

    fn fill_clipped(&self, clipped: &mut [Bounds]) {
        let mut outer_copies = Vec::new();
        let mut inner_copies = Vec::new();
        for block in self.blocks() {
            let outers = self.outers(block.clone(), &mut outer_copies).iter().cycle();
            let written = self.inners.rows(block.clone(), BoxFormat::Xyxy, &mut inner_copies);
            for ((&outer, &numbers), clipped) in outers.zip(written).zip(&mut clipped[block]) {
                let widened = self.widened(outer);
                *clipped = clip_one(numbers, self.format, outer, widened, self.tolerance);
            }
        }
    }
}

/// The numbers of a box once it is cut to its outer, or NaN if either is invalid.
#[inline]
pub fn clip_one(
    numbers: Bounds,
    format: BoxFormat,
    outer: Bounds,
    widened: Bounds,
    tolerance: Tolerance,
) -> Bounds {
    let inner = format.to_box(numbers).map_or(NO_BOX, Into::into);
    match failed_bits(widened, inner) {
        0 => numbers,
        INVALID => NO_BOX,
        _ => {
            let (changes, _) = format.rewrite(inner, clamp(tolerance.clip_target(outer), inner));
            std::array::from_fn(|i| changes[i].unwrap_or(numbers[i]))
        }
    }
}

/// The failed edges' bits, or whether there are none, and the first row that has no verdict.
#[pyfunction]
pub fn failed_edges<'py>(
    py: Python<'py>,
    outers: Arrays,
    inners: Arrays,
    box_format: &str,
    tolerance: &str,
    as_mask: bool,
) -> PyResult<(Bound<'py, PyArray1<u8>>, Option<usize>)> {
    let job = Job::new(&outers, &inners, box_format, tolerance)?;
    let array = PyArray1::zeros(py, job.inners.len(), false);
    let mut writable = array.readwrite();
    let bits = writable.as_slice_mut()?;
    let first_invalid =
        interruptible(py, &job.watch, bits.len() > MANY, || job.fill_bits(bits, as_mask))?;
    Ok((array, first_invalid))
}

/// 1 for an inner that straddles its outer, else 0; or 128 where a box is invalid.
#[pyfunction]
pub fn straddles<'py>(
    py: Python<'py>,
    outers: Arrays,
    inners: Arrays,
    box_format: &str,
    tolerance: &str,
) -> PyResult<Bound<'py, PyArray1<u8>>> {
    let job = Job::new(&outers, &inners, box_format, tolerance)?;
    let mut mask = Vec::new();
    let run = |outers: &[Bounds], inners: &[Bounds], mask: &mut _| {
        _ = batch::straddles(outers, inners, mask)
    };
    interruptible(py, &job.watch, job.inners.len() > MANY, || {
        job.judge(false, run, |is| mask.push(is.map_or(INVALID, u8::from)))
    })?;
    Ok(PyArray1::from_vec(py, mask))
}

/// NaN where a box is invalid.
#[pyfunction]
pub fn inside_share<'py>(
    py: Python<'py>,
    outers: Arrays,
    inners: Arrays,
    box_format: &str,
    tolerance: &str,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let job = Job::new(&outers, &inners, box_format, tolerance)?;
    let mut shares = Vec::new();
    let run = |outers: &[Bounds], inners: &[Bounds], shares: &mut _| {
        _ = batch::inside_share(outers, inners, shares)
    };
    interruptible(py, &job.watch, job.inners.len() > MANY, || {
        job.judge(0.0, run, |share| shares.push(share.unwrap_or(f64::NAN)))
    })?;
    Ok(PyArray1::from_vec(py, shares))
}

/// Each inner cut to its outer, or NaN where either is invalid.
#[pyfunction]
pub fn clip<'py>(
    py: Python<'py>,
    outers: Arrays,
    inners: Arrays,
    box_format: &str,
    tolerance: &str,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let job = Job::new(&outers, &inners, box_format, tolerance)?;
    let array = PyArray2::zeros(py, [job.inners.len(), 4], false);
    let mut writable = array.readwrite();
    let (clipped, _) = writable.as_slice_mut()?.as_chunks_mut();
    interruptible(py, &job.watch, clipped.len() > MANY, || job.fill_clipped(clipped))?;
    Ok(array)
}

/// Boxes of any format as rows of corners, or NaN where they are invalid.
#[pyfunction]
pub fn to_corners<'py>(
    py: Python<'py>,
    boxes: Arrays,
    box_format: &str,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let boxes = boxes.slices()?;
    let format = box_format.parse().map_err(value_error)?;
    let corners =
        py.detach(|| boxes.rows(0..boxes.len(), format, &mut Vec::new()).as_flattened().to_vec());
    PyArray1::from_vec(py, corners).reshape([boxes.len(), 4])
}

/// Says so if the inners all miss their one outer, and seem to be in other units than their one outer.
#[pyfunction]
pub fn mixed_units(
    outer: Bounds,
    inners: Arrays,
    box_format: &str,
) -> PyResult<Option<&'static str>> {
    let inners = inners.slices()?;
    let format = box_format.parse().map_err(value_error)?;
    let sign_in =
        |len| boxnest_io::mixed_units(outer, inners.rows(0..len, format, &mut Vec::new()));
    // Nearly always the first few settle it.
    Ok(sign_in(inners.len().min(64)).and_then(|_| sign_in(inners.len())))
}
