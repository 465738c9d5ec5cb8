//! Between coordinates and the lines that part the web map's deepest tiles, counted from the north-west.

use core::f64::consts::PI;
use std::sync::LazyLock;

use crate::{Aabb, Tile};

/// Half the width of the world in Web Mercator (EPSG:3857), in metres.
const HALF_WORLD: f64 = PI * 6_378_137.0;

/// The deepest tiles along an axis.
const CELLS: u32 = 1 << Tile::MAX_ZOOM;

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
    #[inline]
    fn cells(area: &Aabb) -> [[u32; 2]; 2] {
        let column =
            |x: f64| cells_at(x * (1.0 / Self::HALF_WIDTH), |line| x - Self::column_edge(line));
        let row = |y: f64| cells_at(-Self::place(y), |line| Self::row_edge(line) - y);
        let ends =
            [[column(area.min_x()), column(area.max_x())], [row(area.max_y()), row(area.min_y())]];
        ends.map(|[[_, first], [last, _]]| [first, last.max(first)])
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
    let past = past(cell);
    [past <= 0.0, past < 0.0].map(|is_before| cell.saturating_sub(is_before.into()).min(CELLS - 1))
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
        let sine = y.to_radians().sin();
        ((1.0 + sine) / (1.0 - sine)).ln() * (0.5 / PI)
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
