//! Four numbers, and what they can mean.

use std::str::FromStr;

use boxnest::Aabb;

/// `[min_x, min_y, max_x, max_y]`.
pub type Bounds = [f64; 4];

pub const FIELDS: [&str; 4] = ["min_x", "min_y", "max_x", "max_y"];

/// Stands in for a box that is missing or invalid. The kernel gives it no verdict.
pub const NO_BOX: Bounds = [f64::NAN; 4];

/// Whether these are real bounds, and not [`NO_BOX`].
#[inline]
pub fn is_box(bounds: Bounds) -> bool {
    !bounds[0].is_nan()
}

#[inline]
pub fn has_area(bounds: &Bounds) -> bool {
    (bounds[0] < bounds[2]) & (bounds[1] < bounds[3])
}

/// The same box with x and y changed over.
pub fn swapped<T>([min_x, min_y, max_x, max_y]: [T; 4]) -> [T; 4] {
    [min_y, min_x, max_y, max_x]
}

pub fn union(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

/// The greatest box of whole numbers that lies within this one.
pub fn rounded_inward([min_x, min_y, max_x, max_y]: Bounds) -> Bounds {
    [min_x.ceil(), min_y.ceil(), max_x.floor(), max_y.floor()]
}

/// The least box of whole numbers that holds this one.
pub fn rounded_outward([min_x, min_y, max_x, max_y]: Bounds) -> Bounds {
    [min_x.floor(), min_y.floor(), max_x.ceil(), max_y.ceil()]
}

/// The box around both, either of which may be absent.
pub fn union_of_any(a: Option<Bounds>, b: Option<Bounds>) -> Option<Bounds> {
    a.into_iter().chain(b).reduce(union)
}

/// How far the inner sticks out at its worst edge. This is negative if it has room on every side.
#[inline]
pub fn greatest_overshoot(outer: &Bounds, inner: &Bounds) -> f64 {
    (outer[0] - inner[0]).max(outer[1] - inner[1]).max(inner[2] - outer[2]).max(inner[3] - outer[3])
}

/// Whether west > east, in numbers that look like degrees and are nearer by way of the 180th meridian.
pub fn crosses_antimeridian(bounds: Bounds) -> bool {
    looks_like_degrees(bounds) && bounds[1] <= bounds[3] && bounds[0] - bounds[2] > 180.0
}

pub fn looks_like_degrees(bounds: Bounds) -> bool {
    bounds.iter().zip([181.0, 91.0, 181.0, 91.0]).all(|(bound, limit)| bound.abs() <= limit)
}

/// Says so if these inners lie apart from their outer, and most of them look like metres and the
/// outer like degrees, or the other way round.
pub fn mixed_units(outer: Bounds, inners: &[Bounds]) -> Option<&'static str> {
    let touches = |&inner: &Bounds| is_box(inner) && !boxnest::internal::are_apart(outer, inner);
    if inners.iter().any(touches) {
        return None;
    }
    let are_most = |looks: fn(Bounds) -> bool| {
        2 * inners.iter().filter(|&&it| looks(it)).count() > inners.len()
    };
    if looks_like_degrees(outer) && are_most(looks_like_metres) {
        return Some("the inners look like metres and the outer like degrees");
    }
    // Small boxes near the origin are ordinary in a large image, which contains them.
    let misses_origin = outer[0] > 0.0 || outer[1] > 0.0 || outer[2] < 0.0 || outer[3] < 0.0;
    let is_reverse = misses_origin && looks_like_metres(outer) && are_most(looks_like_degrees);
    is_reverse.then_some("the inners look like degrees and the outer like metres")
}

pub fn looks_like_metres(bounds: Bounds) -> bool {
    (5e3..4.1e7).contains(&bounds.iter().fold(0.0, |most, bound| bound.abs().max(most)))
}

/// What four numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BoxFormat {
    #[default]
    Xyxy,
    Xywh,
    Cxcywh,
    /// Corners, each with its y first.
    Yxyx,
}

impl FromStr for BoxFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "xyxy" => Ok(Self::Xyxy),
            "xywh" => Ok(Self::Xywh),
            "cxcywh" => Ok(Self::Cxcywh),
            "yxyx" => Ok(Self::Yxyx),
            _ => Err(format!("\"{name}\" is not a box format; use xyxy, xywh, cxcywh or yxyx")),
        }
    }
}

impl BoxFormat {
    pub fn name(self) -> &'static str {
        ["xyxy", "xywh", "cxcywh", "yxyx"][self as usize]
    }

    /// What the numbers are, for people.
    pub fn meaning(self) -> &'static str {
        ["corners", "origin and size", "centre and size", "corners with y first"][self as usize]
    }

    pub fn names(self) -> [&'static str; 4] {
        match self {
            Self::Xyxy => FIELDS,
            Self::Yxyx => swapped(FIELDS),
            Self::Xywh => ["x", "y", "width", "height"],
            Self::Cxcywh => ["cx", "cy", "width", "height"],
        }
    }

    #[inline(always)]
    pub fn to_box(self, [a, b, c, d]: [f64; 4]) -> Result<Aabb, boxnest::InvalidBox> {
        match self {
            Self::Xyxy => Aabb::new(a, b, c, d),
            Self::Yxyx => Aabb::new(b, a, d, c),
            Self::Xywh => Aabb::from_xywh(a, b, c, d),
            Self::Cxcywh => Aabb::from_cxcywh(a, b, c, d),
        }
    }
}
