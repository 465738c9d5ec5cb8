//! From four values as they were written to a valid box, or to everything that is wrong with them.

use super::number::{self, Number};
use crate::model::{
    Bounds, BoxFormat, Cause, Code, FIELDS, Parsed, Problem, crosses_antimeridian, excerpt, limits,
    swapped,
};

use boxnest::{Edge, Reason, Role};

/// What stood where a number should.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    Number(f64),
    #[default]
    Missing,
    /// What is wrong, as the end of a sentence about the field.
    Bad(Box<str>),
}

/// The two numbers that a text can be, if its comma could mark thousands as well as decimals.
fn both_meanings(text: &str) -> Option<[String; 2]> {
    let (signed, after) = text.trim().split_once(',')?;
    let before = signed.trim_start_matches(['-', '+']);
    let are_digits = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
    let is_grouped =
        (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3;
    (are_digits && is_grouped).then(|| [format!("{signed}{after}"), format!("{signed}.{after}")])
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
            let chars = limits::NUMBER_CHARS;
            let digits = limits::EXPONENT_DIGITS;
            format!("past the limit of {chars} characters, or {digits} digits of exponent")
        } else if let Some([grouped, decimal]) = both_meanings(&String::from_utf8_lossy(text)) {
            format!("which could be {grouped} or {decimal}; write the one that you mean")
        } else if number::whole(String::from_utf8_lossy(text).replace(',', ".").as_bytes())
            .is_some()
        {
            "which is not a number; write a point in place of a decimal comma".to_owned()
        } else {
            "which is not a number; write one such as 12.5".to_owned()
        };
        Self::Bad(format!("is {}, {why}", excerpt(text)).into())
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(value) = self { Some(*value) } else { None }
    }
}

impl BoxFormat {
    /// The box that `values` spell.
    #[inline]
    pub fn read(self, role: Role, values: &[Value; 4]) -> Parsed {
        self.read_named(role, values, self.names())
    }

    /// As [`Self::read`], with the file's own names for the values in any message.
    #[inline]
    pub fn read_named(self, role: Role, values: &[Value; 4], names: [&str; 4]) -> Parsed {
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
        if self == Self::Yxyx {
            return Self::Xyxy.problems(role, &swapped(values.clone()), swapped(names), swapped(n));
        }
        let faults: Vec<_> = self.to_box(n).err().iter().flat_map(|error| error.faults()).collect();
        let problem = |edge: Edge| {
            let i = edge.index();
            let name = names[i];
            let value = Number(n[i]);
            let reason = faults.iter().find(|fault| fault.0 == edge).map(|fault| fault.1);
            let (code, text) = match (&values[i], reason) {
                (Value::Missing, _) => (Code::Missing, format!("{name} is missing; give a number")),
                (Value::Bad(why), _) => (Code::NotANumber, format!("{name} {why}")),
                _ if n[i].is_infinite() => (
                    Code::NotFinite,
                    format!(
                        "{name} is too large: it is beyond ±1.8e308, or infinite; give a finite number"
                    ),
                ),
                _ if !n[i].is_finite() => {
                    (Code::NotFinite, format!("{name} is {value}; give a finite number"))
                }
                (_, Some(Reason::Inverted)) => (Code::Inverted, self.inversion(i, names, n)),
                (_, Some(_)) if n[i ^ 2].is_finite() => {
                    let origin = names[i & 1];
                    let size = names[i | 2];
                    let why = format!("{origin} with {size} overflows; give smaller numbers");
                    (Code::NotFinite, why)
                }
                _ => return None,
            };
            let wraps = code == Code::Inverted && self.wraps(i, n);
            let cause = if wraps { Cause::Antimeridian } else { Cause::Box };
            Some(Problem { code, role, field: FIELDS[i], text: text.into(), cause })
        };
        Edge::ALL.into_iter().filter_map(problem).collect()
    }

    fn wraps(self, axis: usize, numbers: Bounds) -> bool {
        self == Self::Xyxy && axis == 0 && crosses_antimeridian(numbers)
    }

    fn inversion(self, axis: usize, names: [&str; 4], n: Bounds) -> String {
        let min_name = names[axis];
        let max_name = names[axis + 2];
        let min = Number(n[axis]);
        let max = Number(n[axis + 2]);
        if self != Self::Xyxy {
            return format!("{max_name} is {max}; a size cannot be negative");
        }
        let advice = if self.wraps(axis, n) {
            "if the box crosses the antimeridian, split it at 180°"
        } else {
            "put the smaller one first"
        };
        format!("{min_name} ({min}) is greater than {max_name} ({max}); {advice}")
    }
}

/// The ends of a box on a third axis. They get no verdict, but must be sound like the others.
pub fn check_heights(
    role: Role,
    [min, max]: [Value; 2],
    names: [&str; 2],
) -> Result<(), Vec<Problem>> {
    let values = [Value::Number(0.0), min, Value::Number(0.0), max];
    let on_z = |problem: Problem| {
        let field = if problem.field == FIELDS[1] { "min_z" } else { "max_z" };
        Problem { field, cause: Cause::Box, ..problem }
    };
    let read = BoxFormat::Xyxy.read_named(role, &values, ["", names[0], "", names[1]]);
    read.map(drop).map_err(|problems| problems.into_iter().map(on_z).collect())
}

/// The frame of an image or a page, from its width and height.
pub fn frame_of_size(size: [Value; 2], names: [&str; 2]) -> Parsed {
    let [width, height] = size;
    let values = [Value::Number(0.0), Value::Number(0.0), width, height];
    BoxFormat::Xywh.read_named(Role::Outer, &values, ["x", "y", names[0], names[1]])
}

/// The numbers of `1,2 3,4`, `1 2 3 4` or `1,2;3,4`.
pub fn listed_numbers(text: &[u8]) -> impl Iterator<Item = Value> {
    listed_words(text).map(Value::of_text)
}

pub fn listed_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii_whitespace() || b",;()[]".contains(byte))
        .filter(|part| !part.is_empty())
}

/// The box of an ellipse, from its centre and its two radii.
pub fn around_ellipse([x, y, across, down]: [Value; 4], names: [&str; 4]) -> Parsed {
    let diameter = |radius: Value| {
        radius.number().map_or(radius.clone(), |radius| Value::Number(2.0 * radius))
    };
    BoxFormat::Cxcywh.read_named(Role::Inner, &[x, y, diameter(across), diameter(down)], names)
}
