//! Between coordinates and the lines that part the web map's deepest tiles, counted from the north-west.

use core::f64::consts::PI;
use std::sync::LazyLock;

use crate::aabb::Aabb;

/// The zoom of the deepest tiles.
pub(crate) const DEEPEST_ZOOM: u8 = 30;

/// Half the width of the world in Web Mercator (EPSG:3857), in metres.
const HALF_WORLD: f64 = PI * 6_378_137.0;

/// The deepest tiles along an axis.
const CELLS: u32 = 1 << DEEPEST_ZOOM;

/// An inverse projection is off by far less than this share of a cell.
const DOUBT: f64 = 1e-3;

/// On each axis, a place in the world runs from -1 to 1.
pub(crate) trait Projection {
    const HALF_WIDTH: f64;

    fn y(place: f64) -> f64;

    /// About the inverse of [`Self::y`].
    fn place(y: f64) -> f64;

    fn world() -> Aabb;

    fn column_edge(line: u32) -> f64 {
        (2.0 * f64::from(line) / f64::from(CELLS) - 1.0) * Self::HALF_WIDTH
    }

    fn row_edge(line: u32) -> f64 {
        Self::y(1.0 - 2.0 * f64::from(line) / f64::from(CELLS))
    }

    fn between([west, east]: [u32; 2], [north, south]: [u32; 2]) -> Aabb {
        Aabb::trusted([
            Self::column_edge(west),
            Self::row_edge(south),
            Self::column_edge(east),
            Self::row_edge(north),
        ])
    }

    /// The first and last of the fewest columns, and rows, that cover a box in the world. One that lies
    /// on a line gets the cell after it.
    #[inline(always)]
    fn cells(area: &Aabb) -> [[u32; 2]; 2] {
        let column =
            |x: f64| cells_at(x * (1.0 / Self::HALF_WIDTH), |line| x - Self::column_edge(line));
        let row = |y: f64| cells_at(-Self::place(y), |line| Self::row_edge(line) - y);
        let [_, west] = column(area.min_x());
        let [east, _] = column(area.max_x());
        let [_, north] = row(area.max_y());
        let [south, _] = row(area.min_y());
        [[west, east.max(west)], [north, south.max(north)]]
    }
}

/// The cell before a bound and the one after it, which differ only if it lies on a line. Near one, the
/// line's own value decides, so that no inverse projection can round the other way.
#[inline]
fn cells_at(place: f64, past: impl Fn(u32) -> f64) -> [u32; 2] {
    let guess = (place + 1.0) * f64::from(CELLS / 2);
    let cell = (guess + DOUBT) as u32;
    if guess - f64::from(cell) > DOUBT {
        return [cell; 2];
    }
    beside_line(cell, past)
}

#[cold]
fn beside_line(cell: u32, past: impl Fn(u32) -> f64) -> [u32; 2] {
    let past = past(cell);
    [past <= 0.0, past < 0.0].map(|is_before| cell.saturating_sub(is_before.into()).min(CELLS - 1))
}

/// A sine and a logarithm would be most of the time that finding a tile takes. So a latitude's place
/// comes from a short series about the nearest of these steps, which is as near as they would be.
const STEPS_IN_DEGREE: f64 = 16.0;
const LAST_STEP: i32 = 86 * 16;

/// The first terms of the Taylor series of a place about a latitude, for an offset in steps.
fn series_at(latitude: f64) -> [f64; 6] {
    let tangent = latitude.to_radians().tan();
    let secant = 1.0 / latitude.to_radians().cos();
    let square = tangent * tangent;
    let derivatives = [
        tangent.asinh(),
        secant,
        secant * tangent,
        secant * (2.0 * square + 1.0),
        secant * tangent * (6.0 * square + 5.0),
        secant * ((24.0 * square + 28.0) * square + 5.0),
    ];
    let step = (1.0 / STEPS_IN_DEGREE).to_radians();
    let factorials = [1.0, 1.0, 2.0, 6.0, 24.0, 120.0];
    core::array::from_fn(|nth| derivatives[nth] * step.powi(nth as i32) / (factorials[nth] * PI))
}

pub(crate) struct Degrees;
pub(crate) struct Metres;

impl Projection for Degrees {
    const HALF_WIDTH: f64 = 180.0;

    fn y(place: f64) -> f64 {
        (place * PI).sinh().atan().to_degrees()
    }

    #[inline]
    fn place(y: f64) -> f64 {
        static SERIES: LazyLock<Vec<[f64; 6]>> = LazyLock::new(|| {
            (0..=LAST_STEP).map(|step| series_at(f64::from(step) / STEPS_IN_DEGREE)).collect()
        });
        let steps = y.abs() * STEPS_IN_DEGREE;
        // Before AVX-512, a processor converts only signed numbers in one step.
        let nearest = ((steps + 0.5) as i32).min(LAST_STEP);
        let offset = steps - f64::from(nearest);
        let [a, b, c, d, e, f] = SERIES[nearest as usize];
        let square = offset * offset;
        ((a + b * offset) + square * ((c + d * offset) + square * (e + f * offset))).copysign(y)
    }

    #[inline]
    fn world() -> Aabb {
        static WORLD: LazyLock<Aabb> = LazyLock::new(|| Degrees::between([0, CELLS], [0, CELLS]));
        *WORLD
    }
}

impl Projection for Metres {
    const HALF_WIDTH: f64 = HALF_WORLD;

    fn y(place: f64) -> f64 {
        place * HALF_WORLD
    }

    fn place(y: f64) -> f64 {
        y * (1.0 / HALF_WORLD)
    }

    fn world() -> Aabb {
        Self::between([0, CELLS], [0, CELLS])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_of_a_row_is_far_within_the_doubt() {
        let mut rng = fastrand::Rng::with_seed(1);
        for line in (0..200_000).map(|_| rng.u32(..=CELLS)).chain([0, CELLS / 2, CELLS]) {
            let guess = (1.0 - Degrees::place(Degrees::row_edge(line))) * f64::from(CELLS / 2);
            assert!((guess - f64::from(line)).abs() < DOUBT / 20.0, "{line}: {guess}");
        }
    }
}
