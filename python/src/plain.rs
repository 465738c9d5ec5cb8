//! Reads the usual arguments of a small call: a tuple, a list, or a NumPy array of any stride.
//!
//! Each function gives `None` for anything else, and for any box that is invalid. Python's general
//! reader then takes over, so that there is one place for conversions and errors.

use boxnest::Aabb;
use boxnest_io::{Bounds, BoxFormat, Tolerance};
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyString, PyTuple};

/// Beyond this many boxes, the general reader's time no longer shows, and it makes no copy.
const MOST: usize = 4096;

/// A larger number may be an integer that no float holds.
const EXACT: f64 = (1_u64 << 53) as f64;

pub fn format(given: &Bound<PyAny>) -> Option<BoxFormat> {
    if given.is_none() {
        return Some(BoxFormat::Xyxy);
    }
    given.cast_exact::<PyString>().ok()?.to_str().ok()?.parse().ok()
}

pub fn tolerance(given: &Bound<PyAny>) -> Option<Tolerance> {
    if given.is_exact_instance_of::<PyInt>() && given.extract::<i64>().is_ok_and(|it| it == 0) {
        return Some(Tolerance::default());
    }
    given.str().ok()?.to_str().ok()?.parse().ok()
}

/// A `min_inside`, which is `default` if it is not given.
pub fn share(given: &Bound<PyAny>, default: f64) -> Option<f64> {
    if given.is_none() {
        return Some(default);
    }
    match given.cast_exact::<PyString>() {
        Ok(text) => boxnest_io::parse_share(text.to_str().ok()?).ok(),
        Err(_) => number(given).filter(|share| (0.0..=1.0).contains(share)),
    }
}

/// A flat array of floats.
pub fn floats(given: &Bound<PyAny>) -> Option<Vec<f64>> {
    fn all<T: Element + Copy + Into<f64>>(array: &Bound<PyUntypedArray>) -> Option<Vec<f64>> {
        let array = array.cast::<PyArray1<T>>().ok()?.try_readonly().ok()?;
        Some(array.as_array().iter().map(|&number| number.into()).collect())
    }
    let array = plain_array(given)?;
    all::<f32>(array).or_else(|| all::<f64>(array))
}

/// Whether `invalid=` is as by default.
pub fn raises(given: &Bound<PyAny>) -> bool {
    given.cast_exact::<PyString>().is_ok_and(|text| text == "raise")
}

fn number(item: &Bound<PyAny>) -> Option<f64> {
    if let Ok(float) = item.cast::<PyFloat>() {
        return Some(float.value());
    }
    let whole: i64 = item.cast_exact::<PyInt>().ok()?.extract().ok()?;
    Some(whole as f64).filter(|number| number.abs() < EXACT)
}

fn four_numbers(given: &Bound<PyAny>) -> Option<Bounds> {
    if let Ok(tuple) = given.cast_exact::<PyTuple>() {
        let at = |nth| number(&*tuple.get_borrowed_item(nth).ok()?);
        return (tuple.len() == 4).then(|| Some([at(0)?, at(1)?, at(2)?, at(3)?]))?;
    }
    if let Ok(list) = given.cast_exact::<PyList>() {
        let at = |nth| number(&list.get_item(nth).ok()?);
        return (list.len() == 4).then(|| Some([at(0)?, at(1)?, at(2)?, at(3)?]))?;
    }
    let array = plain_array(given).filter(|array| array.shape() == [4])?;
    flat::<f64>(array, |number| number)
        .or_else(|| flat::<f32>(array, f64::from))
        .or_else(|| flat::<i64>(array, exact))
}

/// A subclass, such as a masked array, means more than its numbers.
fn plain_array<'a, 'py>(given: &'a Bound<'py, PyAny>) -> Option<&'a Bound<'py, PyUntypedArray>> {
    given.cast_exact::<PyUntypedArray>().ok().filter(|array| array.is_aligned())
}

/// An integer that no float holds makes its box invalid here.
fn exact(whole: i64) -> f64 {
    if (whole as f64).abs() < EXACT { whole as f64 } else { f64::NAN }
}

fn flat<T: Element + Copy>(
    array: &Bound<PyUntypedArray>,
    widen: impl Fn(T) -> f64,
) -> Option<Bounds> {
    let array = array.cast::<PyArray1<T>>().ok()?;
    let at = |nth: usize| array.get_owned(nth).map(&widen);
    Some([at(0)?, at(1)?, at(2)?, at(3)?])
}

fn rows<T: Element + Copy>(
    array: &Bound<PyUntypedArray>,
    widen: impl Fn(T) -> f64,
) -> Option<Vec<Bounds>> {
    let array = array.cast::<PyArray2<T>>().ok()?.try_readonly().ok()?;
    let view = array.as_array();
    Some((0..view.nrows()).map(|row| [0, 1, 2, 3].map(|bound| widen(view[[row, bound]]))).collect())
}

pub fn one(given: &Bound<PyAny>, format: BoxFormat) -> Option<Aabb> {
    format.to_box(four_numbers(given)?).ok()
}

/// The corners of a short list of valid boxes.
pub fn many(given: &Bound<PyAny>, format: BoxFormat) -> Option<Vec<Bounds>> {
    as_corners(numbers(given, MOST)?, format)
}

/// The same, however long the list is.
pub fn any_number(given: &Bound<PyAny>, format: BoxFormat) -> Option<Vec<Bounds>> {
    as_corners(numbers(given, usize::MAX)?, format)
}

/// The numbers of a short list of boxes, as they are written.
pub fn as_written(given: &Bound<PyAny>) -> Option<Vec<Bounds>> {
    numbers(given, MOST)
}

fn numbers(given: &Bound<PyAny>, most: usize) -> Option<Vec<Bounds>> {
    match given.cast_exact::<PyList>() {
        Ok(list) => of_list(list, most),
        Err(_) => of_array(plain_array(given)?, most),
    }
}

fn as_corners(mut boxes: Vec<Bounds>, format: BoxFormat) -> Option<Vec<Bounds>> {
    for bounds in &mut boxes {
        *bounds = format.to_box(*bounds).ok()?.to_array();
    }
    Some(boxes)
}

fn of_list(list: &Bound<PyList>, most: usize) -> Option<Vec<Bounds>> {
    // Four arrays may be columns.
    let may_be_columns =
        list.len() == 4 && list.iter().all(|item| item.is_instance_of::<PyUntypedArray>());
    if list.len() > most || may_be_columns {
        return None;
    }
    list.iter().map(|item| four_numbers(&item)).collect()
}

fn of_array(array: &Bound<PyUntypedArray>, most: usize) -> Option<Vec<Bounds>> {
    if !matches!(*array.shape(), [len, 4] if len <= most) {
        return None;
    }
    rows::<f32>(array, f64::from)
        .or_else(|| rows::<f64>(array, |number| number))
        .or_else(|| rows::<i64>(array, exact))
        .or_else(|| rows::<i32>(array, f64::from))
}
