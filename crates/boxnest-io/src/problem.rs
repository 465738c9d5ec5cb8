//! From four values as they were written to a valid box, or to everything that is wrong with them.

use std::str::FromStr;

use boxnest::{Aabb, Edge, Reason, Role};
use serde::Serialize;

use crate::limits;
use crate::number::{self, Number};

/// `[min_x, min_y, max_x, max_y]`.
pub type Bounds = [f64; 4];

/// A valid box, or why there is none.
pub type Parsed = Result<Bounds, Vec<Problem>>;

const FIELDS: [&str; 4] = ["min_x", "min_y", "max_x", "max_y"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Missing,
    NotANumber,
    NotFinite,
    Inverted,
}

/// One reason why a pair of boxes gets no verdict.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    pub code: Code,
    #[serde(rename = "box")]
    pub role: Role,
    pub field: &'static str,
    pub message: String,
}

impl Problem {
    /// The only problem of a box.
    pub fn only(code: Code, role: Role, field: &'static str, message: impl ToString) -> Vec<Self> {
        vec![Self { code, role, field, message: message.to_string() }]
    }

    /// The messages of several problems, as one line.
    pub fn join(problems: &[Self]) -> String {
        problems.iter().map(|problem| &problem.message[..]).collect::<Vec<_>>().join(". ")
    }
}

/// What stood where a number should.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    Number(f64),
    #[default]
    Missing,
    /// What is wrong, as the end of a sentence about the field.
    Bad(Box<str>),
}

impl Value {
    pub fn of_text(text: &[u8]) -> Self {
        match text.trim_ascii() {
            [] => Self::Missing,
            text => number::whole(text).map_or_else(|| Self::not_a_number(text), Self::Number),
        }
    }

    #[cold]
    pub fn not_a_number(text: &[u8]) -> Self {
        let why = if fast_float2::parse::<f64, _>(text).is_ok() {
            let (chars, digits) = (limits::NUMBER_CHARS, limits::EXPONENT_DIGITS);
            format!("past the limit of {chars} characters, or {digits} digits of exponent")
        } else {
            "which is not a number; write one such as 12.5".to_owned()
        };
        Self::Bad(format!("is {}, {why}", excerpt(text)).into())
    }

    pub(crate) fn number(&self) -> Option<f64> {
        if let Self::Number(value) = self { Some(*value) } else { None }
    }
}

/// The start of some input, quoted for a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let more = if text.len() > 40 { "…" } else { "" };
    format!("\"{}{more}\"", String::from_utf8_lossy(&text[..text.len().min(40)]))
}

/// What four numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BoxFormat {
    #[default]
    Xyxy,
    Xywh,
    Cxcywh,
}

impl FromStr for BoxFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "xyxy" => Ok(Self::Xyxy),
            "xywh" => Ok(Self::Xywh),
            "cxcywh" => Ok(Self::Cxcywh),
            _ => Err(format!("\"{name}\" is not a box format; use xyxy, xywh or cxcywh")),
        }
    }
}

impl BoxFormat {
    pub fn name(self) -> &'static str {
        ["xyxy", "xywh", "cxcywh"][self as usize]
    }

    pub(crate) fn names(self) -> [&'static str; 4] {
        match self {
            Self::Xyxy => FIELDS,
            Self::Xywh => ["x", "y", "width", "height"],
            Self::Cxcywh => ["cx", "cy", "width", "height"],
        }
    }

    #[inline(always)]
    pub fn to_box(self, [a, b, c, d]: [f64; 4]) -> Result<Aabb, boxnest::InvalidBox> {
        match self {
            Self::Xyxy => Aabb::new(a, b, c, d),
            Self::Xywh => Aabb::from_xywh(a, b, c, d),
            Self::Cxcywh => Aabb::from_cxcywh(a, b, c, d),
        }
    }

    /// The box that `values` spell.
    #[inline]
    pub fn read(self, role: Role, values: &[Value; 4]) -> Parsed {
        self.read_named(role, values, self.names())
    }

    /// As [`Self::read`], with the file's own names for the values in any message.
    #[inline]
    pub(crate) fn read_named(self, role: Role, values: &[Value; 4], names: [&str; 4]) -> Parsed {
        let numbers = values.each_ref().map(|value| value.number().unwrap_or(f64::NAN));
        match self.to_box(numbers) {
            Ok(aabb) => Ok(aabb.to_array()),
            Err(_) => Err(self.problems(role, values, names, numbers)),
        }
    }

    #[cold]
    fn problems(
        self,
        role: Role,
        values: &[Value; 4],
        names: [&str; 4],
        n: Bounds,
    ) -> Vec<Problem> {
        let faults: Vec<_> = self.to_box(n).err().iter().flat_map(|error| error.faults()).collect();
        let problem = |edge: Edge| {
            let i = edge.index();
            let (name, value) = (names[i], Number(n[i]));
            let reason = faults.iter().find(|fault| fault.0 == edge).map(|fault| fault.1);
            let (code, message) = match (&values[i], reason) {
                (Value::Missing, _) => (Code::Missing, format!("{name} is missing; give a number")),
                (Value::Bad(why), _) => (Code::NotANumber, format!("{name} {why}")),
                _ if !n[i].is_finite() => {
                    (Code::NotFinite, format!("{name} is {value}; give a finite number"))
                }
                (_, Some(Reason::Inverted)) => (Code::Inverted, self.inversion(i, names, n)),
                (_, Some(_)) if n[i ^ 2].is_finite() => {
                    let (origin, size) = (names[i & 1], names[i | 2]);
                    (
                        Code::NotFinite,
                        format!("{origin} with {size} overflows; give smaller numbers"),
                    )
                }
                _ => return None,
            };
            Some(Problem { code, role, field: FIELDS[i], message: format!("{role} {message}") })
        };
        Edge::ALL.into_iter().filter_map(problem).collect()
    }

    fn inversion(self, axis: usize, names: [&str; 4], n: Bounds) -> String {
        let (min_name, max_name) = (names[axis], names[axis + 2]);
        let (min, max) = (Number(n[axis]), Number(n[axis + 2]));
        if self != Self::Xyxy {
            return format!("{max_name} is {max}; a size cannot be negative");
        }
        let advice = if axis == 0 && crosses_antimeridian(n) {
            "if the box crosses the antimeridian, split it at 180°"
        } else {
            "put the smaller one first"
        };
        format!("{min_name} ({min}) is greater than {max_name} ({max}); {advice}")
    }
}

/// Whether west > east, in numbers that look like degrees on either side of the 180th meridian.
pub(crate) fn crosses_antimeridian(bounds: Bounds) -> bool {
    looks_like_degrees(bounds)
        && bounds[0] > bounds[2]
        && bounds[0] - bounds[2] > 90.0
        && bounds[2] < 0.0
}

pub(crate) fn looks_like_degrees(bounds: Bounds) -> bool {
    bounds.iter().zip([181.0, 91.0, 181.0, 91.0]).all(|(bound, limit)| bound.abs() <= limit)
}

/// The frame of an image or a page, from its width and height.
pub(crate) fn frame(size: [Value; 2], names: [&str; 2]) -> Parsed {
    let [width, height] = size;
    let values = [Value::Number(0.0), Value::Number(0.0), width, height];
    BoxFormat::Xywh.read_named(Role::Outer, &values, ["x", "y", names[0], names[1]])
}
