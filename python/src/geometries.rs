//! Geometries in memory, as WKB or WKT, and their coordinate systems.

use boxnest_io::{
    Crs, Doubt, NO_BOX, OddOuters, Spelling, envelope_of_geometry, record_of_geometry,
};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::value_error;

type Geometries<'py> = Vec<Option<Bound<'py, PyBytes>>>;

/// Raises unless each of these outers is a rectangle, or as near to one as the tolerance.
#[pyfunction]
pub fn refuse_non_rectangles(geometries: Geometries, tolerance: &str) -> PyResult<()> {
    let tolerance = tolerance.parse().map_err(value_error)?;
    let mut odd = OddOuters::default();
    for (row, geometry) in geometries.iter().enumerate() {
        let Some(geometry) = geometry else { continue };
        let record = record_of_geometry(geometry.as_bytes());
        if let (Some(shape), Ok(Some(envelope))) = (record.not_rectangle, record.inner) {
            odd.note(shape, envelope, tolerance, || format!("outer {row}"));
        }
    }
    match odd.refusal() {
        Some(refusal) => Err(value_error(refusal.spell(Spelling::Keywords))),
        None => Ok(()),
    }
}

/// The envelope of each geometry. One that is missing, empty or unsound has NaN for every bound.
#[pyfunction]
pub fn envelopes<'py>(
    py: Python<'py>,
    geometries: Geometries,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let envelope =
        |geometry: &Option<Bound<PyBytes>>| envelope_of_geometry(geometry.as_ref()?.as_bytes());
    let bounds = geometries.iter().flat_map(|geometry| envelope(geometry).unwrap_or(NO_BOX));
    PyArray1::from_iter(py, bounds).reshape([geometries.len(), 4])
}

/// Whether the same numbers mean the same place in two systems, each as a code, WKT or PROJJSON.
#[pyfunction]
pub fn are_alike(one: &str, other: &str) -> bool {
    Crs::parse(one).zip(Crs::parse(other)).is_none_or(|(one, other)| one.is_like(&other))
}

/// The code of a doubt, as it is spelt in reports.
#[pyfunction]
pub fn doubt_code(text: &str) -> PyResult<&'static str> {
    text.parse().map(Doubt::code).map_err(value_error)
}
