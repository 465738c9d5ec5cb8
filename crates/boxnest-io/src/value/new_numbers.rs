//! From a changed box back to the numbers that spell it, in the file's own convention.

use boxnest::internal::{add, add_half};

use crate::model::{Bounds, BoxFormat, swapped};

/// One axis of a box as it will be written.
struct Axis {
    /// The two numbers: a min and a max, an origin and a size, or a centre and a size.
    numbers: [f64; 2],
    /// The bounds that those numbers give when they are read again.
    min: f64,
    max: f64,
}

impl BoxFormat {
    /// The numbers of the largest box within `bounds` that a type with fewer numbers than `f64` can
    /// spell. `down` and `up` round to that type.
    pub fn numbers_within(
        self,
        bounds: Bounds,
        down: fn(f64) -> f64,
        up: fn(f64) -> f64,
    ) -> Bounds {
        let mut numbers = [0.0; 4];
        for axis in 0..2 {
            let min = bounds[axis];
            let max = bounds[axis + 2];
            [numbers[axis], numbers[axis + 2]] = match self {
                Self::Xyxy | Self::Yxyx => [up(min), down(max).max(up(min))],
                Self::Xywh => [up(min), down(max - up(min)).max(0.0)],
                Self::Cxcywh => {
                    let centre = down(min.midpoint(max)).max(up(min));
                    [centre, down(2.0 * (centre - min).min(max - centre)).max(0.0)]
                }
            };
        }
        if self == Self::Yxyx { swapped(numbers) } else { numbers }
    }

    /// The numbers that must change for `old` to become `new`, and the box that they then give.
    pub fn rewrite(self, old: Bounds, new: Bounds) -> ([Option<f64>; 4], Bounds) {
        if self == Self::Yxyx {
            let (changes, result) = Self::Xyxy.rewrite(old, new);
            return (swapped(changes), result);
        }
        let mut changes = [None; 4];
        let mut result = old;
        for (min, max) in [(0, 2), (1, 3)] {
            let moves_min = new[min] != old[min];
            let moves_max = new[max] != old[max];
            if !moves_min && !moves_max {
                continue;
            }
            let grows = new[min] < old[min] || new[max] > old[max];
            let axis = self.write_axis(new[min], new[max], grows);
            result[min] = axis.min;
            result[max] = axis.max;
            // A centre or a size changes when either end moves.
            if moves_min || self == Self::Cxcywh {
                changes[min] = Some(axis.numbers[0]);
            }
            if moves_max || self != Self::Xyxy {
                changes[max] = Some(axis.numbers[1]);
            }
        }
        (changes, result)
    }

    /// The result covers `min..=max` if the box `grows`, and otherwise lies within that range.
    fn write_axis(self, min: f64, max: f64, grows: bool) -> Axis {
        let size = add(max, -min);
        let step = min.abs().max(max.abs()) * if grows { f64::EPSILON } else { -f64::EPSILON };
        // Rounding can leave a derived bound one step out. A slightly other size brings it back.
        for steps in 0..8 {
            let nudged = size + f64::from(steps) * step;
            let numbers = match self {
                Self::Xyxy | Self::Yxyx => [min, max],
                Self::Xywh => [min, nudged],
                Self::Cxcywh => [add_half(min, size), nudged],
            };
            let Ok(read) = self.to_box([numbers[0], 0.0, numbers[1], 0.0]) else { continue };
            let [low, _, high, _] = read.to_array();
            let fits = if grows { low <= min && max <= high } else { min <= low && high <= max };
            if fits {
                return Axis { numbers, min: low, max: high };
            }
        }
        Axis { numbers: [min, 0.0], min, max: min }
    }
}
