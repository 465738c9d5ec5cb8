//! How far an outer is widened before the check.

use std::str::FromStr;

use boxnest::internal::{add, percent_of, widen};

use super::number;
use crate::model::Bounds;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    amount: f64,
    /// Whether `amount` is a percentage of the outer's width or height.
    is_percent: bool,
}

impl Tolerance {
    pub fn is_zero(self) -> bool {
        self.amount == 0.0
    }

    pub fn demands_room(self) -> bool {
        self.amount < 0.0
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

    /// A valid outer, widened. A negative tolerance can invert it, and it then contains nothing.
    pub fn widen(self, outer: Bounds) -> Bounds {
        if self.is_zero() {
            return outer;
        }
        let room = [0, 1].map(|axis| match self.is_percent {
            true => percent_of(self.amount, add(outer[axis + 2], -outer[axis]).min(f64::MAX)),
            false => self.amount,
        });
        widen(outer, room).map(|bound| bound.clamp(f64::MIN, f64::MAX))
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percent = text.trim().strip_suffix('%');
        match number::whole(percent.unwrap_or(text).trim().as_bytes()) {
            Some(amount) if amount.is_finite() => {
                Ok(Self { amount, is_percent: percent.is_some() })
            }
            _ => Err(format!("\"{text}\" is not a tolerance; write one such as 0.5, 1e-6 or 2%")),
        }
    }
}

impl std::fmt::Display for Tolerance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", number::Number(self.amount), if self.is_percent { "%" } else { "" })
    }
}
