//! The geometries of KML.

use crate::decode::geometry::shape::Shape;
use crate::decode::layout::value;
use crate::decode::markup::Element;
use crate::model::{Code, Span, excerpt};
use crate::value::{Value, number};

/// The elements that hold coordinates, or other geometries.
const GEOMETRIES: &[&str] = &[
    "Polygon",
    "outerBoundaryIs",
    "LinearRing",
    "Point",
    "LineString",
    "MultiGeometry",
    "innerBoundaryIs",
    "Track",
    "MultiTrack",
    "Model",
    "LatLonQuad",
];

/// The elements that may have numbers in them, and are known to be no shapes. `LookAt`, `Camera` and `Region`
/// are views.
pub const NO_SHAPES: &[&str] = &[
    "name",
    "ExtendedData",
    "Style",
    "description",
    "styleUrl",
    "Snippet",
    "address",
    "AddressDetails",
    "phoneNumber",
    "author",
    "Metadata",
    "Schema",
    "StyleMap",
    "CascadingStyle",
    "Icon",
    "Link",
    "LookAt",
    "Camera",
    "Region",
    "ScreenOverlay",
    "Tour",
    "Carousel",
    "TimeSpan",
    "TimeStamp",
    "when",
    "angles",
    "Orientation",
    "Scale",
    "ResourceMap",
    "ViewVolume",
    "ImagePyramid",
];

pub fn looks_like_a_shape(element: Element) -> bool {
    let has_child = |names: [&str; 2]| names.iter().any(|name| element.child(name).is_some());
    element.is_among(GEOMETRIES)
        || element.is_among(&["coordinates", "coord"])
        || has_child(["longitude", "latitude"])
        || element.has_numbers_of_a_shape()
}

/// Adds all that is within an element of a feature to the shape.
pub fn trace(element: Element, text: &[u8], shape: &mut Shape) {
    if element.is_among(GEOMETRIES) {
        shape.begin_part();
        if element.is_among(&["Polygon", "LatLonQuad"]) {
            shape.cover();
        }
        element.children().for_each(|child| trace(child, text, shape));
    } else if element.is("coordinates") {
        let plain = element.plain_content();
        match &plain {
            Some(plain) => read_tuples(plain.as_bytes(), (0..plain.len()).into(), shape),
            None => read_tuples(text, element.content(), shape),
        }
    } else if element.is("coord") {
        let plain = element.plain_content();
        let content = plain.as_ref().map_or(element.content().of(text), String::as_bytes);
        let words = content.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        add_position(&words.take(4).map(Value::of_text).collect::<Vec<_>>(), shape);
    } else if element.is("Location") {
        let value_of = |name| value(text, element.child(name).map(Element::content));
        add_position(&["longitude", "latitude", "altitude"].map(value_of), shape);
    } else if !element.is_among(NO_SHAPES)
        && [element].into_iter().chain(element.descendants()).any(looks_like_a_shape)
    {
        let kind = excerpt(element.name().as_bytes());
        shape.reject(Code::NotANumber, format!("has {kind}, which is no kind of shape that boxnest knows; export it as a polygon, or take it out"));
    }
}

/// A track has an empty position where it has a time and no place.
fn add_position(values: &[Value], shape: &mut Shape) {
    if values.len() > 3 {
        return reject_tuple(shape);
    }
    shape.coordinates(values.iter().take(2).cloned());
    match values.get(2) {
        Some(Value::Number(height)) => add_height(*height, shape),
        Some(Value::Bad(why)) => shape.reject(Code::NotANumber, format!("has a height that {why}")),
        _ => {}
    }
}

/// Most programs write a height of 0 for what lies on the ground.
#[inline]
fn add_height(height: f64, shape: &mut Shape) {
    shape.has_z |= height != 0.0;
    if !height.is_finite() {
        shape.reject(Code::NotFinite, "has a height that is not finite; correct it");
    }
}

#[cold]
fn reject_tuple(shape: &mut Shape) {
    let why = "has a position that is not longitude,latitude or longitude,latitude,height; write decimal points, and put spaces between positions";
    shape.reject(Code::NotANumber, why);
}

/// Reads `lon,lat` and `lon,lat,height`, which white space separates. Some writers put spaces around the commas too.
fn read_tuples(text: &[u8], content: Span, shape: &mut Shape) {
    let end = content.end();
    let after_spaces =
        |at: usize| at + text[at..end].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    let mut at = content.start();
    while at < end {
        let mut tuple = [0.0; 3];
        let mut len = 0;
        loop {
            let Some((value, after)) =
                number::prefix(text, at).filter(|&(_, after)| len < 3 && after <= end)
            else {
                return reject_tuple(shape);
            };
            tuple[len] = value;
            len += 1;
            at = after_spaces(after);
            if at < end && text[at] == b',' {
                at = after_spaces(at + 1);
            } else if len < 2 || (at == after && at < end) {
                return reject_tuple(shape);
            } else {
                break;
            }
        }
        shape.vertex(tuple[0], tuple[1]);
        add_height(tuple[2], shape);
    }
}
