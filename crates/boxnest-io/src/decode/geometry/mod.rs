//! From vertices to their envelope. Geometries are never built: their vertices stream past.

pub mod in_memory;
pub mod parts;
pub mod points;
pub mod shape;
pub mod wkb;
pub mod wkt;
