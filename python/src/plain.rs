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
    flat::<f64>(array).or_else(|| flat::<f32>(array))
}

/// A subclass, such as a masked array, means more than its numbers.
fn plain_array<'a, 'py>(given: &'a Bound<'py, PyAny>) -> Option<&'a Bound<'py, PyUntypedArray>> {
    given.cast_exact::<PyUntypedArray>().ok().filter(|array| array.is_aligned())
}

fn flat<T: Element + Copy + Into<f64>>(array: &Bound<PyUntypedArray>) -> Option<Bounds> {
    let array = array.cast::<PyArray1<T>>().ok()?;
    let at = |nth: usize| array.get_owned(nth).map(T::into);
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

/// The corners of a list of valid boxes.
pub fn many(given: &Bound<PyAny>, format: BoxFormat) -> Option<Vec<Bounds>> {
    let mut boxes = match given.cast_exact::<PyList>() {
        Ok(list) => of_list(list)?,
        Err(_) => of_array(plain_array(given)?)?,
    };
    for bounds in &mut boxes {
        *bounds = format.to_box(*bounds).ok()?.to_array();
    }
    Some(boxes)
}

fn of_list(list: &Bound<PyList>) -> Option<Vec<Bounds>> {
    // Four arrays may be columns.
    let may_be_columns =
        list.len() == 4 && list.iter().all(|item| item.is_instance_of::<PyUntypedArray>());
    if list.len() > MOST || may_be_columns {
        return None;
    }
    list.iter().map(|item| four_numbers(&item)).collect()
}

fn of_array(array: &Bound<PyUntypedArray>) -> Option<Vec<Bounds>> {
    let &[..=MOST, 4] = array.shape() else { return None };
    let exact = |whole: i64| if (whole as f64).abs() < EXACT { whole as f64 } else { f64::NAN };
    rows::<f32>(array, f64::from)
        .or_else(|| rows::<f64>(array, |number| number))
        .or_else(|| rows::<i64>(array, exact))
        .or_else(|| rows::<i32>(array, f64::from))
}
