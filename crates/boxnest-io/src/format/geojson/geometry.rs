//! GeoJSON geometry objects (RFC 7946), whose members come in any order.

use crate::decode::geometry::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step, Syntax, unquoted};
use crate::decode::json::pairs;
use crate::model::{Code, Error, Result, excerpt, limits};

/// What the members of one object have said so far.
#[derive(Default)]
pub struct Members<'a> {
    /// The value of `type`, with its quotes.
    pub kind: &'a [u8],
    /// The arrays around the positions in `coordinates`, as bits: a sound geometry has one, or none.
    depths: Option<u32>,
    has_geometries: bool,
}

/// The arrays around each position of this type.
pub fn depth_of(kind: &[u8]) -> Option<u32> {
    match kind {
        b"\"Point\"" => Some(0),
        b"\"MultiPoint\"" | b"\"LineString\"" => Some(1),
        b"\"Polygon\"" | b"\"MultiLineString\"" => Some(2),
        b"\"MultiPolygon\"" => Some(3),
        _ => None,
    }
}

/// Reads a geometry or `null`.
pub fn read(json: &mut Cursor, shape: &mut Shape, nesting: usize) -> Step<()> {
    if nesting > limits::DEPTH {
        return Err(Syntax::TooDeep(json.at));
    }
    if json.peek() != b'{' {
        if json.skip()? != b"null" {
            shape.reject(Code::NotANumber, "is not an object; write a GeoJSON geometry, or null");
        }
        return Ok(());
    }
    let mut members = Members::default();
    json.members(|json, key| members.read(json, key, shape, nesting))?;
    members.finish(shape);
    Ok(())
}

/// Reads a geometry in a table's cell, where broken JSON is that record's problem alone.
pub fn read_text(json: &mut Cursor, shape: &mut Shape) -> Result<()> {
    match read(json, shape, 0) {
        Err(Syntax::TooDeep(_)) => return Err(Error::too_deep()),
        Err(_) => shape.reject(Code::NotANumber, "is not JSON; correct it"),
        Ok(()) => {}
    }
    Ok(())
}

impl<'a> Members<'a> {
    /// Reads one member's value.
    #[inline]
    pub fn read(
        &mut self,
        json: &mut Cursor<'a>,
        key: &[u8],
        shape: &mut Shape,
        nesting: usize,
    ) -> Step<()> {
        match key {
            b"type" => self.kind = json.skip()?,
            b"coordinates" if json.peek() == b'[' => {
                self.depths = Some(coordinates(json, shape, 0)?)
            }
            b"geometries" if json.peek() == b'[' => {
                self.has_geometries = true;
                json.elements(|json| read(json, shape, nesting + 1))?;
            }
            _ => drop(json.skip()?),
        }
        Ok(())
    }

    #[inline]
    pub fn finish(&self, shape: &mut Shape) {
        let kind = || excerpt(unquoted(self.kind));
        match (depth_of(self.kind), self.depths) {
            (Some(depth), Some(depths)) if depths & !(1 << depth) == 0 => match self.kind {
                b"\"Polygon\"" | b"\"MultiPolygon\"" => shape.cover(),
                b"\"MultiPoint\"" => shape.scatter(),
                _ => {}
            },
            (Some(_), Some(_)) => {
                let why = format!(
                    "has coordinates that are not nested as for a {}; correct them",
                    kind()
                );
                shape.reject(Code::NotANumber, why);
            }
            (Some(_), None) => shape.reject(Code::Missing, "has no array of coordinates; add it"),
            (None, None) if self.has_geometries && self.kind == b"\"GeometryCollection\"" => {}
            _ if self.kind.is_empty() => {
                shape.reject(Code::Missing, "has no type; add one such as \"Point\"")
            }
            _ => shape.reject(
                Code::NotANumber,
                format!("is not a GeoJSON geometry of type {}; correct it", kind()),
            ),
        }
    }
}

/// Reads the array at the cursor, and returns a bit for each depth at which it has a position.
fn coordinates(json: &mut Cursor, shape: &mut Shape, depth: u32) -> Step<u32> {
    if depth > 3 {
        return json.skip().map(|_| 1 << depth);
    }
    let mut depths = 0;
    let mut numbers = 0;
    let mut position = [0.0; 2];
    json.elements(|json| {
        if json.peek() == b'[' {
            if depths == 0 {
                shape.begin_part();
            }
            let is_run = pairs::read(json, |run| shape.vertices(run));
            depths |= if is_run { 2 << depth } else { coordinates(json, shape, depth + 1)? };
            return Ok(());
        }
        let value = json.number();
        let written = if value.is_none() { json.skip()? } else { b"" };
        if let Some(coordinate) = position.get_mut(numbers) {
            *coordinate = value.unwrap_or_else(|| {
                shape.reject(
                    Code::NotANumber,
                    format!("has {} for a coordinate; write a number", excerpt(written)),
                );
                0.0
            });
        }
        numbers += 1;
        Ok(())
    })?;
    match numbers {
        0 => return Ok(depths),
        1 => shape.reject(Code::Missing, "has a position without a y; add it"),
        _ => {
            if depth == 0 {
                shape.begin_part();
            }
            shape.vertex(position[0], position[1]);
            shape.has_z |= numbers > 2;
        }
    }
    Ok(depths | 1 << depth)
}
