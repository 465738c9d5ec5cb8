//! Small calls, answered without Python's general reader. `None` leaves a call to that reader.

use boxnest::internal::{Among, are_apart, failed_bits, unchecked_verdict};
use boxnest_io::{Bounds, mixed_units};
use numpy::{Element, PyArray1, PyArray2};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::clip_one;
use crate::crops::rows_of;
use crate::plain;
use crate::positions::Numbered;

/// Up to this many pairs, testing each is quicker than building an index.
const MOST_PAIRS: usize = 1 << 15;

type Any<'py> = Bound<'py, PyAny>;

/// `box_format`, `outer_format`, `tolerance` and `invalid`, as the user gave them.
type Keywords<'py> = (Any<'py>, Any<'py>, Any<'py>, Any<'py>);

/// The inners, and either one outer or one for each.
struct Sides {
    outers: Vec<Bounds>,
    inners: Vec<Bounds>,
}

impl Sides {
    /// The outers come widened by the tolerance.
    fn read(outers: &Any, inners: &Any, keywords: &Keywords) -> Option<Self> {
        let (box_format, outer_format, tolerance, invalid) = keywords;
        let inners =
            plain::raises(invalid).then(|| plain::many(inners, plain::format(box_format)?))??;
        let outer_format = plain::format(outer_format)?;
        let mut outers = match plain::one(outers, outer_format) {
            Some(only) => vec![only.to_array()],
            None => plain::many(outers, outer_format)?,
        };
        let tolerance = plain::tolerance(tolerance)?;
        if !tolerance.is_zero() {
            outers.iter_mut().for_each(|outer| *outer = tolerance.widen(*outer));
        }
        Some(Self { outers, inners })
    }

    fn judge<'py, T: Element>(
        self,
        py: Python<'py>,
        judge: impl Fn(Bounds, Bounds) -> T,
    ) -> Option<Bound<'py, PyArray1<T>>> {
        let results: Vec<T> = match self.outers[..] {
            // The general reader raises the doubt.
            [only] if mixed_units(only, &self.inners).is_some() => return None,
            [only] => self.inners.iter().map(|&inner| judge(only, inner)).collect(),
            _ if self.outers.len() != self.inners.len() => return None,
            _ => self
                .outers
                .iter()
                .zip(&self.inners)
                .map(|(&outer, &inner)| judge(outer, inner))
                .collect(),
        };
        Some(PyArray1::from_slice(py, &results))
    }
}

#[pyfunction]
pub fn quick_contains<'py>(
    outers: &Any<'py>,
    inners: &Any<'py>,
    keywords: Keywords,
) -> Option<Bound<'py, PyArray1<bool>>> {
    Sides::read(outers, inners, &keywords)?
        .judge(outers.py(), |outer, inner| failed_bits(outer, inner) == 0)
}

#[pyfunction]
pub fn quick_failed_edges<'py>(
    outers: &Any<'py>,
    inners: &Any<'py>,
    keywords: Keywords,
) -> Option<Bound<'py, PyArray1<u8>>> {
    Sides::read(outers, inners, &keywords)?.judge(outers.py(), failed_bits)
}

#[pyfunction]
pub fn quick_straddles<'py>(
    outers: &Any<'py>,
    inners: &Any<'py>,
    keywords: Keywords,
) -> Option<Bound<'py, PyArray1<bool>>> {
    let straddles = |outer: Bounds, inner| {
        // A negative tolerance may have left nothing of the outer.
        let has_points = outer[0] <= outer[2] && outer[1] <= outer[3];
        has_points && failed_bits(outer, inner) != 0 && !are_apart(outer, inner)
    };
    Sides::read(outers, inners, &keywords)?.judge(outers.py(), straddles)
}

#[pyfunction]
pub fn quick_inside_share<'py>(
    outers: &Any<'py>,
    inners: &Any<'py>,
    keywords: Keywords,
) -> Option<Bound<'py, PyArray1<f64>>> {
    let share = |outer, inner| unchecked_verdict(outer, inner).inside_share();
    Sides::read(outers, inners, &keywords)?.judge(outers.py(), share)
}

#[pyfunction]
pub fn quick_clip<'py>(
    outer: &Any<'py>,
    inners: &Any<'py>,
    keywords: Keywords,
) -> Option<Bound<'py, PyArray2<f64>>> {
    let (box_format, outer_format, tolerance, invalid) = keywords;
    let format = plain::format(&box_format).filter(|_| plain::raises(&invalid))?;
    let tolerance = plain::tolerance(&tolerance)?;
    let only = plain::one(outer, plain::format(&outer_format)?)?.to_array();
    let widened = tolerance.widen(only);
    let mut boxes = plain::as_written(inners)?;
    let mut touches = boxes.is_empty();
    for numbers in &mut boxes {
        touches |= !are_apart(only, format.to_box(*numbers).ok()?.to_array());
        *numbers = clip_one(*numbers, format, only, widened, tolerance);
    }
    // If none touches, the general reader looks for a doubt.
    let is_plain = touches && !boxes.iter().any(|numbers| numbers[0].is_nan());
    rows_of(outer.py(), is_plain.then_some(&boxes)?, |number| number)
}

/// With `is_one_side`, no box is paired with itself.
#[pyfunction]
pub fn quick_join<'py>(
    outers: &Any<'py>,
    inners: &Any<'py>,
    keywords: Keywords,
    min_inside: &Any<'py>,
    is_one_side: bool,
) -> Option<(Numbered<'py>, Numbered<'py>)> {
    let py = outers.py();
    let least = plain::share(min_inside, 1.0)?;
    let Sides { outers, inners } = Sides::read(outers, inners, &keywords)?;
    if outers.len() * inners.len() > MOST_PAIRS {
        return None;
    }
    let mut outer_numbers = Vec::with_capacity(4 * inners.len());
    let mut inner_numbers = Vec::with_capacity(4 * inners.len());
    let mut add = |inner: usize, outer: usize| {
        if !(is_one_side && inner == outer) {
            outer_numbers.push(outer as i64);
            inner_numbers.push(inner as i64);
        }
    };
    if least == 1.0 {
        for (nth, &inner) in inners.iter().enumerate() {
            Among::Few(&outers).each_containing(inner, |outer| add(nth, outer));
        }
    } else {
        Among::Few(&outers).each_holding(&inners, least, add);
    }
    Some((PyArray1::from_slice(py, &outer_numbers), PyArray1::from_slice(py, &inner_numbers)))
}

/// The fields of a `Verdict`, but for its edges. Those are made from `_pair` when they are first read.
#[pyfunction]
pub fn quick_check<'py>(
    outer: &Any<'py>,
    inner: &Any<'py>,
    box_format: &Any<'py>,
    outer_format: &Any<'py>,
    tolerance: &Any<'py>,
    y_down: &Any<'py>,
) -> PyResult<Option<Bound<'py, PyDict>>> {
    let py = outer.py();
    let read = || {
        let outer = plain::one(outer, plain::format(outer_format)?)?.to_array();
        let inner = plain::one(inner, plain::format(box_format)?)?.to_array();
        Some((plain::tolerance(tolerance)?.widen(outer), inner))
    };
    let Some((outer, inner)) = read() else { return Ok(None) };
    let verdict = unchecked_verdict(outer, inner);
    let failed: Vec<_> = verdict.failed().map(|edge| edge.name()).collect();
    let fields = PyDict::new(py);
    fields.set_item(intern!(py, "contains"), verdict.contains())?;
    fields.set_item(intern!(py, "relation"), verdict.relation().name())?;
    fields.set_item(intern!(py, "failed"), failed)?;
    fields.set_item(intern!(py, "_pair"), (outer, inner, y_down.is_truthy()?))?;
    Ok(Some(fields))
}
