//! Data frames, which are read by the same names and conventions as files.

use boxnest_io::{ColumnSample, Value, check_heights};
use pyo3::prelude::*;

use crate::single::role;
use crate::{to_json, value_error};

/// The columns of the boxes, their format, the order of the numbers in one column, and the columns of heights.
type Reading = (Vec<usize>, &'static str, [usize; 4], Option<[usize; 2]>);

/// `sample` takes a column's position, and gives the numbers in each of its first cells.
#[pyfunction]
pub fn read_table(
    names: Vec<String>,
    is_outer: bool,
    box_format: Option<&str>,
    sample: &Bound<PyAny>,
) -> PyResult<Option<Reading>> {
    let format = box_format.map(str::parse).transpose().map_err(value_error)?;
    let sample = |column: usize| -> ColumnSample {
        sample.call1((column,)).and_then(|cells| cells.extract()).unwrap_or_default()
    };
    let found =
        boxnest_io::read_table(names, role(is_outer), format, sample).map_err(value_error)?;
    Ok(found.map(|it| (it.columns, it.format.name(), it.order, it.heights)))
}

/// What is wrong with the ends of a box on a third axis, as a JSON list.
#[pyfunction]
pub fn height_problems(ends: [f64; 2], names: [String; 2], is_outer: bool) -> PyResult<String> {
    let checked = check_heights(role(is_outer), ends.map(Value::Number), [&names[0], &names[1]]);
    to_json(&checked.err().unwrap_or_default())
}

/// Whether a field's name says that it holds a box, or a list of them.
#[pyfunction]
pub fn is_box_name(name: &str) -> bool {
    boxnest_io::is_box_name(name)
}
