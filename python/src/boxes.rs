//! NumPy's memory as boxes, without a copy.

use std::ops::Range;

use boxnest::batch::Columns;
use boxnest_io::{Bounds, BoxFormat, NO_BOX};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::value_error;

/// Contiguous arrays, as `_boxes.py` leaves them.
#[derive(FromPyObject)]
pub enum Arrays<'py> {
    Rows(PyReadonlyArray2<'py, f64>),
    Rows32(PyReadonlyArray2<'py, f32>),
    Columns([PyReadonlyArray1<'py, f64>; 4]),
    Columns32([PyReadonlyArray1<'py, f32>; 4]),
}

#[derive(Clone, Copy)]
pub enum Slices<'a> {
    Rows(&'a [Bounds]),
    Rows32(&'a [[f32; 4]]),
    Columns([&'a [f64]; 4]),
    Columns32([&'a [f32]; 4]),
}

fn columns<'a, T: numpy::Element>(arrays: &'a [PyReadonlyArray1<T>; 4]) -> PyResult<[&'a [T]; 4]> {
    let [a, b, c, d] = arrays.each_ref().map(|array| array.as_slice());
    let columns = [a?, b?, c?, d?];
    let is_even = columns.iter().all(|column| column.len() == columns[0].len());
    is_even.then_some(columns).ok_or_else(|| value_error("the four columns differ in length"))
}

impl Arrays<'_> {
    pub fn slices(&self) -> PyResult<Slices<'_>> {
        Ok(match self {
            Self::Rows(rows) => Slices::Rows(rows.as_slice()?.as_chunks().0),
            Self::Rows32(rows) => Slices::Rows32(rows.as_slice()?.as_chunks().0),
            Self::Columns(arrays) => Slices::Columns(columns(arrays)?),
            Self::Columns32(arrays) => Slices::Columns32(columns(arrays)?),
        })
    }
}

impl<'a> Slices<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Rows(rows) => rows.len(),
            Self::Rows32(rows) => rows.len(),
            Self::Columns(columns) => columns[0].len(),
            Self::Columns32(columns) => columns[0].len(),
        }
    }

    /// Some of the boxes as they lie, if that is as corners in columns of `f64`.
    pub fn columns(self, range: Range<usize>, format: BoxFormat) -> Option<Columns<'a, f64>> {
        let (Self::Columns(columns), BoxFormat::Xyxy) = (self, format) else { return None };
        let [a, b, c, d] = columns.map(|column| &column[range.clone()]);
        Columns::new(a, b, c, d).ok()
    }

    /// Some of the boxes as corners in rows of `f64`, which are made in `copies` if need be.
    pub fn rows(
        self,
        range: Range<usize>,
        format: BoxFormat,
        copies: &'a mut Vec<Bounds>,
    ) -> &'a [Bounds] {
        copies.clear();
        match self {
            Self::Rows(rows) if format == BoxFormat::Xyxy => return &rows[range],
            Self::Rows(rows) => copies.extend_from_slice(&rows[range]),
            Self::Rows32(rows) => copies.extend(rows[range].iter().map(|row| row.map(f64::from))),
            Self::Columns(columns) => copies.extend(zip(columns, range)),
            Self::Columns32(columns) => copies.extend(zip(columns, range)),
        }
        if format != BoxFormat::Xyxy {
            copies.iter_mut().for_each(|row| *row = format.to_box(*row).map_or(NO_BOX, Into::into));
        }
        copies
    }
}

fn zip<T: Copy + Into<f64>>(
    columns: [&[T]; 4],
    range: Range<usize>,
) -> impl Iterator<Item = Bounds> {
    let [a, b, c, d] =
        columns.map(|column| column[range.clone()].iter().map(|&number| number.into()));
    a.zip(b).zip(c.zip(d)).map(|((a, b), (c, d))| [a, b, c, d])
}
