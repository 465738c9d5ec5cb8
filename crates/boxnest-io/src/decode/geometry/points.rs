//! A list of `[x, y]` points in text, which is how OCR engines give a box's four corners.

use super::shape::Shape;
use crate::model::Code;
use crate::value::Value;

/// The text of each point, if `text` is a list of lists.
fn points(text: &[u8]) -> Option<impl Iterator<Item = &[u8]>> {
    let opens = |text: &[u8]| matches!(text, [b'[' | b'(', ..]);
    let inside = text.get(1..).filter(|inside| opens(text) && opens(inside.trim_ascii_start()))?;
    let parts = inside.split_inclusive(|byte| b"])".contains(byte));
    Some(parts.filter(|part| part.iter().any(|byte| !b"]) \t\r\n,".contains(byte))))
}

fn numbers(point: &[u8]) -> impl Iterator<Item = &[u8]> {
    point
        .split(|byte| b"[](),\"".contains(byte) || byte.is_ascii_whitespace())
        .filter(|n| !n.is_empty())
}

/// Whether `text` is a list of at least this many pairs. Two may also be the corners of a box.
pub fn is_list(text: &[u8], least: usize) -> bool {
    points(text).is_some_and(|points| {
        points.take(least).filter(|point| numbers(point).count() == 2).count() == least
    })
}

pub fn read(text: &[u8], shape: &mut Shape) {
    let Some(points) = points(text) else {
        // A flat list is x, y, x, y.
        return shape.coordinates(numbers(text).map(Value::of_text));
    };
    shape.cover();
    for point in points {
        if numbers(point).count() != 2 {
            return shape
                .reject(Code::NotANumber, "has a point that is not an x and a y; correct it");
        }
        shape.coordinates(numbers(point).map(Value::of_text));
    }
}
