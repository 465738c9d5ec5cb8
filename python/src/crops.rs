//! Windows, crops, and the detections that tiled inference must drop.
//!
//! Each function takes plain arguments, and gives `None` for any others. Python then reads those,
//! refuses what is invalid, and calls again with plain ones.

use boxnest::Aabb;
use boxnest::internal::{add, is_enough};
use boxnest_io::{
    Bounds, BoxFormat, Group, NO_BOX, Overlap, Storage, WidenedIndex, WindowSize, count_of,
    has_area, limits,
};
use numpy::{
    Element, PyArray1, PyArray2, PyArrayDescrMethods, PyArrayMethods, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::positions::Numbered;
use crate::{plain, value_error};

type Any<'py> = Bound<'py, PyAny>;

pub fn rows_of<'py, T: Element>(
    py: Python<'py>,
    boxes: &[Bounds],
    narrow: impl Fn(f64) -> T,
) -> Option<Bound<'py, PyArray2<T>>> {
    let array = PyArray2::zeros(py, [boxes.len(), 4], false);
    let mut writable = array.try_readwrite().ok()?;
    for (place, &number) in writable.as_slice_mut().ok()?.iter_mut().zip(boxes.as_flattened()) {
        *place = narrow(number);
    }
    drop(writable);
    Some(array)
}

fn is_array_of<T: Element>(given: &Any) -> bool {
    given.cast::<PyArray2<T>>().is_ok()
}

#[pyfunction]
pub fn windows<'py>(
    py: Python<'py>,
    image: &str,
    size: &str,
    overlap: &str,
) -> PyResult<Bound<'py, PyArray2<i64>>> {
    let WindowSize(image) = image.parse().map_err(value_error)?;
    let size: WindowSize = size.parse().map_err(value_error)?;
    let overlap: Overlap = overlap.parse().map_err(value_error)?;
    let windows = size.windows(image, overlap).map_err(value_error)?;
    if windows.count() > limits::WINDOWS {
        let limit = count_of(limits::WINDOWS, "window");
        return Err(value_error(format!("that is more than the limit of {limit}")));
    }
    let bounds: Vec<i64> = windows.iter().flatten().map(i64::from).collect();
    PyArray1::from_vec(py, bounds).reshape([windows.count() as usize, 4])
}

/// How `crop` treats each box.
struct Cropping {
    window: Aabb,
    format: BoxFormat,
    storage: Storage,
    min_inside: f64,
    min_size: Option<f64>,
}

impl Cropping {
    /// The numbers of the box in the window, if it is kept.
    #[inline]
    fn numbers_of(&self, inner: Aabb) -> Option<Bounds> {
        let part = self.window.crop(&inner, self.min_inside)?.to_array();
        let numbers = match self.storage.rounding() {
            Some([down, up]) => self.format.numbers_within(part, down, up),
            None => self.format.rewrite(NO_BOX, part).0.map(Option::unwrap_or_default),
        };
        let left = self.format.to_box(numbers).ok()?.to_array();
        let is_large = |least| (0..2).all(|axis| add(left[axis + 2], -left[axis]) > least);
        let is_kept = has_area(&left) || self.window.contains(&inner);
        (is_kept && self.min_size.is_none_or(is_large)).then_some(numbers)
    }
}

#[pyfunction]
pub fn crop<'py>(
    window: &Any<'py>,
    boxes: &Any<'py>,
    box_format: &Any<'py>,
    outer_format: &Any<'py>,
    min_inside: &Any<'py>,
    min_size: Option<f64>,
) -> Option<(Any<'py>, Numbered<'py>)> {
    let py = boxes.py();
    // The result has the type of its input, and only an array has one.
    let array = boxes.cast::<PyUntypedArray>().ok()?;
    let storage = match (array.dtype().kind(), array.dtype().itemsize()) {
        (b'f', 8) => Storage::Any,
        (b'f', _) => Storage::Floats32,
        _ => Storage::Integers,
    };
    let cropping = Cropping {
        window: plain::one(window, plain::format(outer_format)?)?,
        format: plain::format(box_format)?,
        storage,
        min_inside: plain::share(min_inside, 0.0)?,
        min_size,
    };
    let inners = plain::any_number(boxes, cropping.format)?;
    let mut cropped = Vec::with_capacity(inners.len());
    let mut kept = Vec::with_capacity(inners.len());
    for (&inner, position) in inners.iter().zip(0..) {
        if let Some(numbers) = cropping.numbers_of(inner.try_into().ok()?) {
            cropped.push(numbers);
            kept.push(position);
        }
    }
    let cropped = match storage {
        Storage::Any => rows_of(py, &cropped, |number| number)?.into_any(),
        Storage::Floats32 => rows_of(py, &cropped, |number| number as f32)?.into_any(),
        _ if is_array_of::<i32>(boxes) => rows_of(py, &cropped, |number| number as i32)?.into_any(),
        _ => rows_of(py, &cropped, |number| number as i64)?.into_any(),
    };
    Some((cropped, PyArray1::from_slice(py, &kept)))
}

#[pyfunction]
pub fn cut_off<'py>(
    windows: &Any<'py>,
    boxes: &Any<'py>,
    frame: &Any<'py>,
    box_format: &Any<'py>,
    outer_format: &Any<'py>,
    margin: f64,
) -> Option<Bound<'py, PyArray1<bool>>> {
    let outer_format = plain::format(outer_format)?;
    let frame = plain::one(frame, outer_format)?;
    let inners = plain::any_number(boxes, plain::format(box_format)?)?;
    let windows = match plain::one(windows, outer_format) {
        Some(only) => vec![only.to_array()],
        None => plain::any_number(windows, outer_format)?,
    };
    if windows.len() != 1 && windows.len() != inners.len() {
        return None;
    }
    let judge = |(&window, &inner): (&Bounds, &Bounds)| {
        Some(Aabb::try_from(window).ok()?.cuts_off(&inner.try_into().ok()?, &frame, margin))
    };
    let verdicts: Option<Vec<bool>> = windows.iter().cycle().zip(&inners).map(judge).collect();
    Some(PyArray1::from_slice(boxes.py(), &verdicts?))
}

/// The boxes of one group, among which some may lie in others.
struct Rivals<'a> {
    boxes: &'a [Bounds],
    scores: Option<&'a [f64]>,
    min_inside: f64,
}

impl Rivals<'_> {
    /// Whether a box must go for one that it lies in.
    fn gives_way(&self, inner: usize, outer: usize) -> bool {
        let share_back = boxnest::internal::unchecked_verdict(self.boxes[inner], self.boxes[outer]);
        let rank = |nth: usize| {
            let [min_x, min_y, max_x, max_y] = self.boxes[nth];
            let score = self.scores.map_or(0.0, |scores| scores[nth]);
            (score, add(max_x, -min_x) * add(max_y, -min_y), std::cmp::Reverse(nth))
        };
        !is_enough(share_back.inside_share(), self.min_inside) || rank(outer) > rank(inner)
    }

    fn mark(&self, is_outermost: &mut [bool]) -> Option<()> {
        let index = WidenedIndex::if_many(self.boxes).ok()?;
        Group::of(self.boxes, index.as_ref()).each_holding(
            self.boxes,
            self.min_inside,
            |inner, outer| {
                if inner != outer && is_outermost[inner] && self.gives_way(inner, outer) {
                    is_outermost[inner] = false;
                }
            },
        );
        Some(())
    }
}

/// `ends` has where each group of boxes ends. With none, they are all one group.
#[pyfunction]
pub fn outermost<'py>(
    boxes: &Any<'py>,
    box_format: &Any<'py>,
    min_inside: &Any<'py>,
    scores: &Any<'py>,
    ends: Option<Vec<usize>>,
) -> Option<Bound<'py, PyArray1<bool>>> {
    let py = boxes.py();
    let boxes = plain::any_number(boxes, plain::format(box_format)?)?;
    let min_inside = plain::share(min_inside, 1.0)?;
    let is_fit = |all: &Vec<f64>| all.len() == boxes.len() && !all.iter().any(|it| it.is_nan());
    let scores = match scores.is_none() {
        true => None,
        false => Some(plain::floats(scores).filter(is_fit)?),
    };
    let mut is_outermost = vec![true; boxes.len()];
    let mut start = 0;
    for end in ends.unwrap_or_else(|| vec![boxes.len()]) {
        let own = boxes.get(start..end)?;
        let scores = scores.as_ref().map(|all| &all[start..end]);
        Rivals { boxes: own, scores, min_inside }.mark(&mut is_outermost[start..end])?;
        start = end;
    }
    Some(PyArray1::from_slice(py, &is_outermost))
}

/// Raises the error for a `min_inside` that is no share.
#[pyfunction]
pub fn parse_share(text: &str) -> PyResult<f64> {
    boxnest_io::parse_share(text).map_err(value_error)
}
