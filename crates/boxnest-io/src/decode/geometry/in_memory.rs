//! Geometries that come from a table in memory, as WKB or WKT.

use super::shape::Shape;
use super::{wkb, wkt};
use crate::model::{Bounds, Code, Record, Span};

/// Only the envelope, as a scan finds it.
pub fn envelope_of_geometry(bytes: &[u8]) -> Option<Bounds> {
    read(bytes, Shape::new(false)).envelope().ok()?
}

/// A record with the geometry's envelope, which also says if that is no rectangle.
pub fn record_of_geometry(bytes: &[u8]) -> Record {
    read(bytes, Shape::new(true)).record(Span::default())
}

#[inline]
fn read(bytes: &[u8], mut shape: Shape) -> Shape {
    let read = if matches!(bytes, [0 | 1, ..]) { wkb::read } else { wkt::read };
    if read(bytes, &mut shape).is_err() {
        shape.reject(Code::NotANumber, "is nested too deeply; flatten it");
    }
    shape
}
