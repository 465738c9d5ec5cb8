//! The extent and the types of each row group's `GEOMETRY` column, which readers skip groups by.

use std::sync::Arc;

use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::wkb;
use crate::model::{Bounds, union};
use parquet::basic::LogicalType;
use parquet::geospatial::accumulator::{
    GeoStatsAccumulator, GeoStatsAccumulatorFactory, init_geo_stats_accumulator_factory,
};
use parquet::geospatial::bounding_box::BoundingBox;
use parquet::geospatial::statistics::GeospatialStatistics;
use parquet::schema::types::ColumnDescPtr;
use std::collections::BTreeSet;

/// From now on, the `parquet` crate's writers keep them.
pub fn turn_on() {
    // It fails only if this has been done before.
    let _ = init_geo_stats_accumulator_factory(Arc::new(Statistics::default()));
}

#[derive(Default)]
struct Statistics {
    is_planar: bool,
    /// Whether some geometry has no envelope that can be relied on.
    has_invalid: bool,
    extent: Option<Bounds>,
    types: BTreeSet<i32>,
}

impl GeoStatsAccumulatorFactory for Statistics {
    fn new_accumulator(&self, about: &ColumnDescPtr) -> Box<dyn GeoStatsAccumulator> {
        let is_planar = matches!(about.logical_type_ref(), Some(LogicalType::Geometry(_)));
        Box::new(Self { is_planar, ..Self::default() })
    }
}

impl GeoStatsAccumulator for Statistics {
    fn is_valid(&self) -> bool {
        self.is_planar && !self.has_invalid
    }

    fn update_wkb(&mut self, bytes: &[u8]) {
        let mut shape = Shape::new(false);
        match (wkb::read(bytes, &mut shape), shape.envelope(), bytes) {
            (Ok(()), Ok(envelope), &[order, a, b, c, d, ..]) => {
                self.extent = self.extent.into_iter().chain(envelope).reduce(union);
                self.types.insert(i32::from_le_bytes(if order == 1 {
                    [a, b, c, d]
                } else {
                    [d, c, b, a]
                }));
            }
            _ => self.has_invalid = true,
        }
    }

    fn finish(&mut self) -> Option<Box<GeospatialStatistics>> {
        let Self { has_invalid, extent, types, .. } =
            std::mem::replace(self, Self { is_planar: self.is_planar, ..Self::default() });
        let extent =
            extent.map(|[min_x, min_y, max_x, max_y]| BoundingBox::new(min_x, max_x, min_y, max_y));
        (self.is_planar && !has_invalid)
            .then(|| Box::new(GeospatialStatistics::new(extent, Some(Vec::from_iter(types)))))
    }
}
