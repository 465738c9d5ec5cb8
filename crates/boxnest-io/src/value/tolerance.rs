//! How far an outer is widened before the check.

use std::fmt;
use std::str::FromStr;

use boxnest::internal::{percent_room, widen_within_floats};

use super::number;
use crate::model::Bounds;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    amount: f64,
    unit: Unit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Unit {
    /// That of the boxes.
    #[default]
    Own,
    /// A hundredth of the outer's width or height.
    Percent,
    /// A pixel. So many make one unit of the boxes, across and down.
    Pixels([f64; 2]),
}

impl Tolerance {
    pub fn is_zero(self) -> bool {
        self.amount == 0.0
    }

    pub fn demands_room(self) -> bool {
        self.amount < 0.0
    }

    pub fn is_in_pixels(self) -> bool {
        matches!(self.unit, Unit::Pixels(_))
    }

    /// The amount, if the user gave it with no unit.
    pub fn bare(self) -> Option<f64> {
        (self.unit == Unit::Own).then_some(self.amount)
    }

    /// The same for boxes of which one unit is this many pixels, across and down.
    pub fn with_pixels_in_unit(self, pixels: [f64; 2]) -> Self {
        if self.is_in_pixels() { Self { unit: Unit::Pixels(pixels), ..self } } else { self }
    }

    /// What a box is cut to: the outer, less any room that is demanded, down to a point.
    pub fn clip_target(self, outer: Bounds) -> Bounds {
        let mut target = if self.demands_room() { self.widen(outer) } else { outer };
        for axis in 0..2 {
            if target[axis] > target[axis + 2] {
                [target[axis], target[axis + 2]] = [outer[axis].midpoint(outer[axis + 2]); 2];
            }
        }
        target
    }

    /// How far each side moves out, across and down.
    fn room(self, outer: Bounds) -> [f64; 2] {
        match self.unit {
            Unit::Own => [self.amount; 2],
            Unit::Percent => percent_room(outer, self.amount),
            Unit::Pixels(pixels) => pixels.map(|in_unit| self.amount / in_unit),
        }
    }

    pub fn least_room(self, outer: Bounds) -> f64 {
        let [across, down] = self.room(outer);
        across.abs().min(down.abs())
    }

    /// A valid outer, widened. A negative tolerance can invert it, and it then contains nothing.
    pub fn widen(self, outer: Bounds) -> Bounds {
        if self.is_zero() {
            return outer;
        }
        widen_within_floats(outer, self.room(outer))
    }
}

/// The number before `px`, if the text ends so.
pub(super) fn without_px(text: &str) -> Option<&str> {
    let (digits, unit) = text.split_at_checked(text.len().checked_sub(2)?)?;
    unit.eq_ignore_ascii_case("px").then_some(digits)
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (digits, unit) = match (text.trim().strip_suffix('%'), without_px(text.trim())) {
            (Some(digits), _) => (digits, Unit::Percent),
            (_, Some(digits)) => (digits, Unit::Pixels([1.0; 2])),
            _ => (text, Unit::Own),
        };
        match number::whole(digits.trim().as_bytes()) {
            Some(amount) if amount.is_finite() => Ok(Self { amount, unit }),
            _ => Err(format!(
                "\"{text}\" is not a tolerance; write one such as 0.5, 1e-6, 2% or 2px"
            )),
        }
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self.unit {
            Unit::Own => "",
            Unit::Percent => "%",
            Unit::Pixels(_) => "px",
        };
        write!(f, "{}{unit}", number::Number(self.amount))
    }
}
