//! Single boxes and tiles.

use boxnest::internal::unchecked_verdict;
use boxnest::{Aabb, Role};
use boxnest_io::{Answer, Bounds, BoxFormat, Parsed, Value};
use pyo3::prelude::*;

use crate::{to_json, value_error};

pub fn role(is_outer: bool) -> Role {
    if is_outer { Role::Outer } else { Role::Inner }
}

fn read(role: Role, numbers: Bounds, box_format: &str) -> PyResult<Parsed> {
    Ok(box_format
        .parse::<BoxFormat>()
        .map_err(value_error)?
        .read(role, &numbers.map(Value::Number)))
}

/// The JSON of `boxnest check`.
#[pyfunction]
pub fn check(
    outer: Bounds,
    inner: Bounds,
    box_format: &str,
    tolerance: &str,
    y_down: bool,
) -> PyResult<String> {
    let outer = read(Role::Outer, outer, "xyxy")?;
    let inner = read(Role::Inner, inner, box_format)?;
    to_json(&Answer::new(
        boxnest_io::check(outer, inner, tolerance.parse().map_err(value_error)?),
        y_down,
        false,
    ))
}

/// What is wrong with a box, as a JSON list.
#[pyfunction]
pub fn problems(numbers: Bounds, is_outer: bool, box_format: &str) -> PyResult<String> {
    to_json(&read(role(is_outer), numbers, box_format)?.err().unwrap_or_default())
}

/// A box as the command line spells it, or else what is wrong with it as a JSON list.
#[pyfunction]
pub fn parse_box(text: &str, is_outer: bool) -> PyResult<(Option<Bounds>, String)> {
    let parsed = boxnest_io::parse_box(role(is_outer), text, false);
    Ok((parsed.as_ref().ok().copied(), to_json(&parsed.err().unwrap_or_default())?))
}

/// The JSON of `boxnest check`, for an outer that has been widened and an inner that is valid.
#[pyfunction]
pub fn explain(outer: Bounds, inner: Bounds, y_down: bool) -> PyResult<String> {
    to_json(&Answer::new(Ok(unchecked_verdict(outer, inner)), y_down, false))
}

/// A tile of the web map, numbered from the north-west corner. It can stand wherever a box does.
#[pyclass(frozen, eq, ord, hash, module = "boxnest")]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile(boxnest::Tile);

/// Numbers that are out of range become ones that the constructors explain.
fn numbers(z: i64, x: i64, y: i64) -> (u8, u32, u32) {
    (
        z.try_into().unwrap_or(u8::MAX),
        x.try_into().unwrap_or(u32::MAX),
        y.try_into().unwrap_or(u32::MAX),
    )
}

#[pymethods]
impl Tile {
    #[new]
    fn new(z: i64, x: i64, y: i64) -> PyResult<Self> {
        let (z, x, y) = numbers(z, x, y);
        boxnest::Tile::new(z, x, y).map(Self).map_err(value_error)
    }

    /// The tile whose row `y` is counted from the south.
    #[staticmethod]
    fn from_tms(z: i64, x: i64, y: i64) -> PyResult<Self> {
        let (z, x, y) = numbers(z, x, y);
        boxnest::Tile::from_tms(z, x, y).map(Self).map_err(value_error)
    }

    /// The tile with this quadkey.
    #[staticmethod]
    fn from_quadkey(quadkey: &str) -> PyResult<Self> {
        boxnest::Tile::from_quadkey(quadkey).map(Self).map_err(value_error)
    }

    /// The deepest tile that contains a box in degrees (or in metres, with `mercator`), or None.
    #[staticmethod]
    #[pyo3(signature = (inner, *, max_zoom = 30, mercator = false))]
    fn containing(inner: &Bound<PyAny>, max_zoom: i64, mercator: bool) -> PyResult<Option<Self>> {
        let bounds: Bounds = inner
            .py()
            .import("boxnest._reading")?
            .call_method1("corners", (inner, "inner"))?
            .extract()?;
        let zoom = Self::new(max_zoom, 0, 0)?.0.z();
        let find =
            if mercator { boxnest::Tile::containing_mercator } else { boxnest::Tile::containing };
        Ok(find(&Aabb::try_from(bounds).map_err(value_error)?, zoom).map(Self))
    }

    /// The zoom.
    #[getter]
    fn z(&self) -> u8 {
        self.0.z()
    }

    /// The column, counted from the west.
    #[getter]
    fn x(&self) -> u32 {
        self.0.x()
    }

    /// The row, counted from the north.
    #[getter]
    fn y(&self) -> u32 {
        self.0.y()
    }

    /// One digit for each zoom level.
    #[getter]
    fn quadkey(&self) -> String {
        self.0.quadkey()
    }

    /// West, south, east and north, in degrees.
    #[getter]
    fn bounds(&self) -> (f64, f64, f64, f64) {
        self.0.bounds().to_array().into()
    }

    /// The bounds in Web Mercator metres.
    #[getter]
    fn mercator_bounds(&self) -> (f64, f64, f64, f64) {
        self.0.mercator_bounds().to_array().into()
    }

    /// The tile one zoom level up, or None for the whole world.
    fn parent(&self) -> Option<Self> {
        self.0.parent().map(Self)
    }

    /// The four tiles one level down, or none at the deepest zoom.
    fn children(&self) -> Vec<Self> {
        self.0.children().into_iter().flatten().map(Self).collect()
    }

    fn __getnewargs__(&self) -> (u8, u32, u32) {
        (self.0.z(), self.0.x(), self.0.y())
    }

    fn __repr__(&self) -> String {
        format!("Tile(z={}, x={}, y={})", self.0.z(), self.0.x(), self.0.y())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
