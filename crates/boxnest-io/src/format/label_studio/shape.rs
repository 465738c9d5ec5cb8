//! The shape in a result's value, or in one keyframe of a video's region.

use boxnest::Role;

use super::result::{PLACING, number};
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step};
use crate::model::{
    Bounds, BoxFormat, Code, FigureKind, Frame, Inner, Problem, Record, Span, WrittenBox,
};
use crate::value::{Rotation, around_ellipse};

pub struct ShapeReader {
    pub parts: PartsWanted,
    pub allows_rotation: bool,
}

impl ShapeReader {
    /// `size` is that of the image in pixels.
    pub fn read(&self, mut json: Cursor, span: Span, size: Option<[f64; 2]>) -> Step<Record> {
        let [x, y, width, height, across, down, degrees, points, vertices] =
            json.fields(PLACING)?;
        let is_ellipse = across.is_some();
        let is_rectangle = height.is_some();
        let x = number(x)?;
        let y = number(y)?;
        let mut written = WrittenBox::default();
        let mut parts = self.parts.gather();
        let upright = if let Some(vertices) = vertices {
            around_vertices(vertices)?.envelope()
        } else if let Some(mut points) = points {
            parts.add_listed(FigureKind::Polygon, Span::default(), points.text()?.span, json.text);
            Ok(None)
        } else if is_ellipse {
            let numbers = [x.0, y.0, number(across)?.0, number(down)?.0];
            around_ellipse(numbers, ["x", "y", "radiusX", "radiusY"]).map(Some)
        } else if is_rectangle {
            let cells = [x, y, number(width)?, number(height)?];
            written.spans = cells.each_ref().map(|cell| cell.1);
            written.format = BoxFormat::Xywh;
            BoxFormat::Xywh.read(Role::Inner, &cells.map(|cell| cell.0)).map(Some)
        } else {
            // A keypoint's width is that of its marker.
            Shape::around([x.0, y.0].into_iter())
        };
        let can_turn = is_ellipse || is_rectangle;
        let inner = match Rotation::of(&number(degrees)?.0, self.allows_rotation && can_turn) {
            Ok(Some(rotation)) => {
                // Once turned, it can only stay or go.
                written = WrittenBox::default();
                turned(upright, rotation, is_ellipse, size)
            }
            not_turned => not_turned.and(upright),
        };
        let mut record = Record::new(span, inner);
        parts.add_to(&mut record);
        record.frame = Some(Frame::Own(Ok([0.0, 0.0, 100.0, 100.0])));
        record.written = Some(written);
        Ok(record)
    }
}

/// Shapes turn in pixels, and not in percent: a rectangle about its top left corner, and an ellipse
/// about its centre.
fn turned(upright: Inner, rotation: Rotation, is_ellipse: bool, size: Option<[f64; 2]>) -> Inner {
    let Some(upright) = upright? else { return Ok(None) };
    let Some(size) = size.filter(|size| size.iter().all(|side| side.is_finite() && *side > 0.0))
    else {
        let why = "is rotated, and its envelope depends on the image's size; add original_width and original_height";
        return Err(Problem::of_box(Code::Missing, Role::Inner, "rotation", why));
    };
    let in_pixels: Bounds = std::array::from_fn(|nth| upright[nth] * size[nth % 2]);
    let envelope = if is_ellipse {
        rotation.of_ellipse(in_pixels)?
    } else {
        rotation.of_rectangle(in_pixels, [in_pixels[0], in_pixels[1]])?
    };
    Ok(Some(std::array::from_fn(|nth| envelope[nth] / size[nth % 2])))
}

/// A vector's vertices are objects, and may be joined by curves.
fn around_vertices(mut vertices: Cursor) -> Step<Shape> {
    let mut shape = Shape::new(false);
    for (mut vertex, _) in vertices.items()? {
        let [x, y, is_curved] = vertex.fields(["x", "y", "isBezier"])?;
        if is_curved.is_some_and(|mut flag| flag.peek() == b't') {
            let why = "has a curve, which leaves the envelope of its vertices; draw it with straight segments";
            shape.reject(Code::NotANumber, why);
        }
        shape.coordinates([number(x)?.0, number(y)?.0].into_iter());
    }
    Ok(shape)
}
