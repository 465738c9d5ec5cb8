//! Rectangles and ellipses that are turned. They are invalid, unless the user lets their envelopes stand.

use boxnest::Role;

use super::field::Value;
use crate::model::{Bounds, BoxFormat, Code, Message, Parsed, Problem, message, union};

/// A turn from the x axis toward the y axis. With y down, that is clockwise.
#[derive(Clone, Copy)]
pub struct Rotation {
    sine: f64,
    cosine: f64,
}

impl Rotation {
    /// `None` for a shape that is upright.
    pub fn of(degrees: &Value, is_allowed: bool) -> Result<Option<Self>, Vec<Problem>> {
        let degrees = match degrees {
            Value::Missing => return Ok(None),
            Value::Number(degrees) if degrees.is_finite() => degrees.rem_euclid(360.0),
            _ => return Err(problem("has a rotation that is no number; correct it")),
        };
        // Right angles are exact, so that a shape which fills its image still does.
        let (sine, cosine) = match degrees {
            0.0 => return Ok(None),
            90.0 => (1.0, 0.0),
            180.0 => (0.0, -1.0),
            270.0 => (-1.0, 0.0),
            _ => degrees.to_radians().sin_cos(),
        };
        if is_allowed { Ok(Some(Self { sine, cosine })) } else { Err(Self::refusal()) }
    }

    pub fn refusal() -> Vec<Problem> {
        problem(message!(
            "is rotated, and boxnest's boxes are not; give `--rotated-envelopes` to check its envelope"
        ))
    }

    /// The envelope of a rectangle that is turned about a pivot.
    pub fn of_rectangle(self, upright: Bounds, pivot: [f64; 2]) -> Parsed {
        let [min_x, min_y, max_x, max_y] = upright;
        let corners = [[min_x, min_y], [max_x, min_y], [max_x, max_y], [min_x, max_y]];
        let turn = |[x, y]: [f64; 2]| {
            let across = x - pivot[0];
            let down = y - pivot[1];
            let x = pivot[0] + across * self.cosine - down * self.sine;
            let y = pivot[1] + across * self.sine + down * self.cosine;
            [x, y, x, y]
        };
        let [first, others @ ..] = corners.map(turn);
        let envelope = others.into_iter().fold(first, union);
        BoxFormat::Xyxy.read(Role::Inner, &envelope.map(Value::Number))
    }

    /// The envelope of the ellipse that fills a box, once it is turned about its centre.
    pub fn of_ellipse(self, upright: Bounds) -> Parsed {
        let [x, y] = Self::centre(upright);
        let width = upright[2] - upright[0];
        let height = upright[3] - upright[1];
        let turned_width = (width * self.cosine).hypot(height * self.sine);
        let turned_height = (width * self.sine).hypot(height * self.cosine);
        BoxFormat::Cxcywh.read(Role::Inner, &[x, y, turned_width, turned_height].map(Value::Number))
    }

    pub fn centre(bounds: Bounds) -> [f64; 2] {
        [bounds[0].midpoint(bounds[2]), bounds[1].midpoint(bounds[3])]
    }
}

fn problem(why: impl Into<Message>) -> Vec<Problem> {
    Problem::of_box(Code::NotANumber, Role::Inner, "rotation", why)
}
