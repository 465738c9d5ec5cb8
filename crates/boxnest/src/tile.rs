//! Tiles of the web map (XYZ, TMS and quadkeys).

use core::fmt;
use core::str::FromStr;

use crate::aabb::Aabb;
use crate::projection::{DEEPEST_ZOOM, Degrees, Metres, Projection};

/// A tile of the web map, numbered from the north-west corner.
///
/// An edge's value depends on its place in the world alone, never on the zoom. So a child lies in
/// its parent, and a tile comes back from its own bounds, exactly.
///
/// ```
/// use boxnest::{Aabb, Tile};
///
/// let tile: Tile = "8/120/123".parse()?;
/// assert_eq!(Tile::containing(&tile.bounds(), Tile::MAX_ZOOM), Some(tile));
/// assert!(tile.parent().unwrap().bounds().contains(&tile.bounds()));
///
/// let arctic = Aabb::new(0.0, 80.0, 1.0, 89.0)?;
/// assert_eq!(Tile::containing(&arctic, Tile::MAX_ZOOM), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile {
    z: u8,
    x: u32,
    y: u32,
}

/// Numbers or text that name no tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InvalidTile(Fault);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Fault {
    Zoom,
    BeyondWorld { z: u8 },
    Spelling,
    Quadkey,
}

impl Tile {
    /// The deepest zoom.
    pub const MAX_ZOOM: u8 = DEEPEST_ZOOM;

    /// The tile in column `x` and row `y` at zoom `z`.
    ///
    /// # Errors
    ///
    /// If `z` is above [`Tile::MAX_ZOOM`], or `x` or `y` is not below 2<sup>z</sup>.
    pub fn new(z: u8, x: u32, y: u32) -> Result<Self, InvalidTile> {
        if z > Self::MAX_ZOOM {
            Err(InvalidTile(Fault::Zoom))
        } else if (x | y) >> z != 0 {
            Err(InvalidTile(Fault::BeyondWorld { z }))
        } else {
            Ok(Self { z, x, y })
        }
    }

    /// The tile whose row `y` is counted from the south.
    ///
    /// # Errors
    ///
    /// As [`Tile::new`].
    pub fn from_tms(z: u8, x: u32, y: u32) -> Result<Self, InvalidTile> {
        Self::new(z, x, y).map(|tile| Self { y: (1 << z) - 1 - y, ..tile })
    }

    /// The tile with this quadkey. The empty key is the whole world.
    ///
    /// # Errors
    ///
    /// Unless the key is at most 30 digits from 0 to 3.
    pub fn from_quadkey(quadkey: &str) -> Result<Self, InvalidTile> {
        quadkey.bytes().try_fold(Self { z: 0, x: 0, y: 0 }, |tile, digit| {
            let child = tile.children().and_then(|all| all.get(usize::from(digit ^ b'0')).copied());
            child.ok_or(InvalidTile(Fault::Quadkey))
        })
    }

    /// The deepest tile, down to `max_zoom`, that contains a box in degrees.
    ///
    /// A box on the line between two tiles gets the one to its east or south.
    pub fn containing(inner: &Aabb, max_zoom: u8) -> Option<Self> {
        Self::deepest::<Degrees>(inner, max_zoom)
    }

    /// As [`Tile::containing`], for a box in Web Mercator metres.
    pub fn containing_mercator(inner: &Aabb, max_zoom: u8) -> Option<Self> {
        Self::deepest::<Metres>(inner, max_zoom)
    }

    fn deepest<P: Projection>(inner: &Aabb, max_zoom: u8) -> Option<Self> {
        let [[west, east], [north, south]] = P::world().contains(inner).then(|| P::cells(inner))?;
        let differing_bits = (u32::BITS - ((west ^ east) | (north ^ south)).leading_zeros()) as u8;
        let z = max_zoom.min(Self::MAX_ZOOM - differing_bits);
        Some(Self { z, x: west >> (Self::MAX_ZOOM - z), y: north >> (Self::MAX_ZOOM - z) })
    }

    /// The fewest tiles at a zoom that cover as much of a box in degrees as is on the map, row by row.
    /// There are none above [`Tile::MAX_ZOOM`].
    ///
    /// ```
    /// # use boxnest::Tile;
    /// let tile: Tile = "8/120/123".parse()?;
    /// assert!(Tile::covering(&tile.bounds(), 9).eq(tile.children().unwrap()));
    /// # Ok::<(), boxnest::InvalidTile>(())
    /// ```
    pub fn covering(area: &Aabb, zoom: u8) -> impl Iterator<Item = Self> + use<> {
        Self::rows(Degrees::world().clip(area).map(|area| Degrees::cells(&area)), zoom)
    }

    /// As [`Tile::covering`], for a box in Web Mercator metres.
    pub fn covering_mercator(area: &Aabb, zoom: u8) -> impl Iterator<Item = Self> + use<> {
        Self::rows(Metres::world().clip(area).map(|area| Metres::cells(&area)), zoom)
    }

    /// How many tiles [`Tile::covering`] or [`Tile::covering_mercator`] gives. Not part of the stable API.
    #[doc(hidden)]
    pub fn count_covering(area: &Aabb, zoom: u8, is_mercator: bool) -> u64 {
        let cells = match is_mercator {
            true => Metres::world().clip(area).map(|area| Metres::cells(&area)),
            false => Degrees::world().clip(area).map(|area| Degrees::cells(&area)),
        };
        let Some((cells, shift)) = cells.zip(Self::MAX_ZOOM.checked_sub(zoom)) else { return 0 };
        cells
            .map(|[first, last]| u64::from((last >> shift) - (first >> shift) + 1))
            .iter()
            .product()
    }

    fn rows(cells: Option<[[u32; 2]; 2]>, z: u8) -> impl Iterator<Item = Self> {
        cells.zip(Self::MAX_ZOOM.checked_sub(z)).into_iter().flat_map(move |(cells, shift)| {
            let [columns, rows] = cells.map(|[first, last]| first >> shift..=last >> shift);
            rows.flat_map(move |y| columns.clone().map(move |x| Self { z, x, y }))
        })
    }

    /// The zoom.
    pub fn z(self) -> u8 {
        self.z
    }

    /// The column, counted from the west.
    pub fn x(self) -> u32 {
        self.x
    }

    /// The row, counted from the north.
    pub fn y(self) -> u32 {
        self.y
    }

    /// One digit for each zoom level, leading zeros included.
    pub fn quadkey(self) -> String {
        let digit = |bit: u8| b'0' + (self.x >> bit & 1) as u8 + 2 * (self.y >> bit & 1) as u8;
        (0..self.z).rev().map(|bit| char::from(digit(bit))).collect()
    }

    /// The tile one zoom level up, or `None` for the whole world.
    pub fn parent(self) -> Option<Self> {
        Some(Self { z: self.z.checked_sub(1)?, x: self.x / 2, y: self.y / 2 })
    }

    /// The four tiles one level down, in the order of their quadkeys, or `None` at the deepest zoom.
    pub fn children(self) -> Option<[Self; 4]> {
        let child =
            |nth: u32| Self { z: self.z + 1, x: 2 * self.x + nth % 2, y: 2 * self.y + nth / 2 };
        (self.z < Self::MAX_ZOOM).then(|| [0, 1, 2, 3].map(child))
    }

    /// West, south, east and north, in degrees.
    pub fn bounds(self) -> Aabb {
        self.project::<Degrees>()
    }

    /// The bounds in Web Mercator metres.
    pub fn mercator_bounds(self) -> Aabb {
        self.project::<Metres>()
    }

    fn project<P: Projection>(self) -> Aabb {
        let shift = Self::MAX_ZOOM - self.z;
        P::between(
            [self.x << shift, (self.x + 1) << shift],
            [self.y << shift, (self.y + 1) << shift],
        )
    }
}

/// Reads `z/x/y`.
impl FromStr for Tile {
    type Err = InvalidTile;

    fn from_str(text: &str) -> Result<Self, InvalidTile> {
        let numbers: Result<Vec<u32>, _> =
            text.split('/').map(|part| part.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[z, x, y]) => Self::new(u8::try_from(z).unwrap_or(u8::MAX), x, y),
            _ => Err(InvalidTile(Fault::Spelling)),
        }
    }
}

/// Writes `z/x/y`.
impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.z, self.x, self.y)
    }
}

impl fmt::Display for InvalidTile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Fault::Zoom => write!(f, "the zoom runs from 0 to {}", Tile::MAX_ZOOM),
            Fault::BeyondWorld { z } => {
                write!(f, "at zoom {z}, x and y run from 0 to {}", (1_u32 << z) - 1)
            }
            Fault::Spelling => f.write_str("a tile is z/x/y in whole numbers, such as 8/120/123"),
            Fault::Quadkey => f.write_str("a quadkey is at most 30 digits from 0 to 3"),
        }
    }
}

impl core::error::Error for InvalidTile {}

#[cfg(feature = "serde")]
impl serde::Serialize for Tile {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Tile {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
