//! Geometries that come from a table in memory, as WKB or WKT.

use super::shape::Shape;
use super::{wkb, wkt};
use crate::model::{Bounds, Record, Span};

/// Only the envelope, as a scan finds it. The benchmarks time this.
pub fn envelope_of_geometry(bytes: &[u8]) -> Option<Bounds> {
    let mut shape = Shape::new(false);
    let read = if matches!(bytes, [0 | 1, ..]) { wkb::read } else { wkt::read };
    read(bytes, &mut shape).ok()?;
    shape.envelope().ok()?
}

/// A record with the geometry's envelope, which also says if that is no rectangle.
pub fn record_of_geometry(bytes: &[u8]) -> Record {
    let mut shape = Shape::new(true);
    let read = if matches!(bytes, [0 | 1, ..]) { wkb::read } else { wkt::read };
    if read(bytes, &mut shape).is_err() {
        shape.reject(crate::model::Code::NotANumber, "is nested too deeply; flatten it");
    }
    shape.record(Span::default())
}
