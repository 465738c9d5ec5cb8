//! The arrays of positions that searches give.

use numpy::PyArray1;
use pyo3::prelude::*;

pub type Numbered<'py> = Bound<'py, PyArray1<i64>>;
/// The outer and the inner of each pair, and the first invalid inner.
pub type Joined<'py> = (Numbered<'py>, Numbered<'py>, Option<usize>);

/// A panic would be NumPy's answer to an array that does not fit in memory.
pub fn empty(py: Python<'_>, len: usize) -> PyResult<Numbered<'_>> {
    Ok(py.import("numpy")?.call_method1("empty", (len, "int64"))?.cast_into()?)
}
