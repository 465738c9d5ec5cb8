//! The tiles of many boxes.

use boxnest::{Aabb, Tile};
use boxnest_io::Watch;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::boxes::Arrays;
use crate::positions::Numbered;
use crate::value_error;
use crate::waiting::interruptible;

const BLOCK: usize = 1024;

/// The zooms, columns and rows. Each is -1 where no tile contains the box, and -2 where it is invalid.
#[pyfunction]
pub fn tiles<'py>(
    py: Python<'py>,
    inners: Arrays,
    box_format: &str,
    max_zoom: u8,
    mercator: bool,
) -> PyResult<[Numbered<'py>; 3]> {
    let inners = inners.slices()?;
    let format = box_format.parse().map_err(value_error)?;
    let find = if mercator { Tile::containing_mercator } else { Tile::containing };
    let watch = Watch::default();
    let arrays = [(); 3].map(|()| PyArray1::zeros(py, inners.len(), false));
    let [mut z, mut x, mut y] = arrays.each_ref().map(numpy::PyArrayMethods::readwrite);
    let z = z.as_slice_mut()?;
    let x = x.as_slice_mut()?;
    let y = y.as_slice_mut()?;
    interruptible(py, &watch, inners.len() > 1024 * BLOCK, || {
        let mut copies = Vec::new();
        for start in
            (0..inners.len()).step_by(BLOCK).take_while(|_| watch.fail_if_cancelled().is_ok())
        {
            for (row, &bounds) in (start..).zip(inners.rows(
                start..inners.len().min(start + BLOCK),
                format,
                &mut copies,
            )) {
                [z[row], x[row], y[row]] =
                    match Aabb::try_from(bounds).map(|inner| find(&inner, max_zoom)) {
                        Ok(Some(tile)) => [tile.z().into(), tile.x().into(), tile.y().into()],
                        Ok(None) => [-1; 3],
                        Err(_) => [-2; 3],
                    };
            }
        }
    })?;
    Ok(arrays)
}
