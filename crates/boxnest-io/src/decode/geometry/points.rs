//! A list of points in text, as `[x, y]` pairs or as `{"x": …, "y": …}` objects. That is how OCR
//! engines give a box's four corners.

use super::shape::Shape;
use crate::model::Code;
use crate::value::Value;

const X_NAMES: [&str; 4] = ["x", "lon", "lng", "longitude"];
const Y_NAMES: [&str; 3] = ["y", "lat", "latitude"];

/// The text of a point's x and y, or `None` if an item is no point.
type Point<'a> = Option<[&'a [u8]; 2]>;

/// The bracket that opens the first item of a list.
fn first_opener(text: &[u8]) -> Option<u8> {
    let [b'[' | b'(', inside @ ..] = text else { return None };
    inside.trim_ascii_start().first().copied().filter(|first| b"[({".contains(first))
}

/// Each item, if `text` is a list of lists or of objects.
fn points(text: &[u8]) -> Option<impl Iterator<Item = Point<'_>>> {
    let are_objects = first_opener(text)? == b'{';
    let closers: &[u8] = if are_objects { b"}" } else { b"])" };
    let items = text[1..].split_inclusive(move |byte| closers.contains(byte));
    let items = items.filter(|item| item.iter().any(|byte| !b"]) \t\r\n,".contains(byte)));
    Some(items.map(move |item| if are_objects { named_point(item) } else { pair(item) }))
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| b"[](){},:\"'".contains(byte) || byte.is_ascii_whitespace())
        .filter(|word| !word.is_empty())
}

fn pair(item: &[u8]) -> Point<'_> {
    let mut words = words(item);
    let point = [words.next()?, words.next()?];
    words.next().is_none().then_some(point)
}

/// Services that speak Protocol Buffers leave out a coordinate of zero.
fn named_point(item: &[u8]) -> Point<'_> {
    let mut point: [&[u8]; 2] = [b"0", b"0"];
    let mut words = words(item);
    while let Some(name) = words.next() {
        let is_among = |all: &[&str]| all.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(name));
        let axis = [&X_NAMES[..], &Y_NAMES].into_iter().position(is_among)?;
        point[axis] = words.next()?;
    }
    Some(point)
}

/// Whether `text` is a list of at least this many points. Two pairs may also be the corners of a
/// box. Two objects never are, so they always make a list.
pub fn is_list(text: &[u8], least: usize) -> bool {
    let Some(mut points) = points(text) else { return false };
    if first_opener(text) == Some(b'{') {
        // Objects with other members are records, and the last may be the first to show that.
        return words(text).nth(2).is_some() && points.all(|point| point.is_some());
    }
    points.take(least).flatten().count() == least
}

pub fn read(text: &[u8], shape: &mut Shape) {
    let Some(points) = points(text) else {
        // A flat list is x, y, x, y.
        return shape.coordinates(words(text).map(Value::of_text));
    };
    shape.cover();
    for point in points {
        let Some(point) = point else {
            return shape
                .reject(Code::NotANumber, "has a point that is not an x and a y; correct it");
        };
        shape.coordinates(point.into_iter().map(Value::of_text));
    }
}
