//! Four bare numbers of a label may be corners, or a size with an origin or a centre. An area or a
//! polygon beside them can show which.

use super::names;
use super::place::BoxColumns;
use super::plan::Plan;
use super::row::Row;
use crate::decode::geometry::points;
use crate::decode::geometry::shape::Shape;
use crate::model::{Bounds, BoxFormat, Unchecked};
use crate::value::Value;

const FORMATS: [BoxFormat; 3] = [BoxFormat::Xyxy, BoxFormat::Xywh, BoxFormat::Cxcywh];

impl Plan {
    /// The one order that these rows show, if they show one.
    pub(super) fn order_shown(&self, rows: &[impl Row]) -> Option<BoxFormat> {
        let BoxColumns::Packed(column, _) = self.inner else { return None };
        let area = self.area_column();
        let mut votes = [0; FORMATS.len()];
        for row in rows.iter().filter(|_| self.assumes_corners) {
            let cells: Option<Vec<_>> = row.values(column).iter().map(|it| it.0.number()).collect();
            let Some(Ok(four)) = cells.map(Bounds::try_from) else { continue };
            let boxes = FORMATS.map(|format| format.to_box(four).ok().map(|it| it.to_array()));
            let fits = match (self.polygon_in(row), area.and_then(|it| row.value(it).0.number())) {
                (Some(polygon), _) => boxes.map(|it| it.is_some_and(|it| is_around(it, polygon))),
                // An area cannot tell an origin from a centre. It is COCO's field, which has an origin.
                (None, Some(area)) => {
                    let [corners, origin, _] =
                        boxes.map(|it| it.is_some_and(|it| has_area_of(it, area)));
                    [corners, origin, false]
                }
                (None, None) => continue,
            };
            if fits.iter().filter(|&&fits| fits).count() == 1 {
                votes.iter_mut().zip(fits).for_each(|(sum, fits)| *sum += usize::from(fits));
            }
        }
        let all: usize = votes.iter().sum();
        let winner = votes.iter().position(|&own| own > 0 && own * 10 >= all * 9)?;
        Some(FORMATS[winner])
    }

    pub fn area_column(&self) -> Option<usize> {
        let is_area = |name: &String| {
            matches!(names::words(name).last().map(String::as_str), Some("area" | "areas"))
        };
        self.names.iter().position(is_area)
    }

    /// The envelope of a polygon in the row.
    fn polygon_in(&self, row: &impl Row) -> Option<Bounds> {
        let named = self.parts.iter().filter(|(_, what)| *what == Unchecked::Polygons);
        let rivals = self.rivals.in_row(row).map(|rival| rival.columns()[0]);
        let rivals = rivals.filter(|&column| row.has_points(column));
        named.map(|(column, _)| *column).chain(rivals).find_map(|column| {
            let mut shape = Shape::new(false);
            match row.written(column).filter(|_| !row.has_points(column)) {
                Some((text, span)) => {
                    shape.coordinates(points::words(span.of(text)).map(Value::of_text))
                }
                None => row.geometry(column, &mut shape).ok()?,
            }
            shape.envelope().ok()?
        })
    }
}

/// Both may have been rounded, by a pixel or a hundredth.
fn is_around(bounds: Bounds, envelope: Bounds) -> bool {
    let size = (bounds[2] - bounds[0]).max(bounds[3] - bounds[1]);
    let slack = (size / 100.0).max((size / 5.0).min(1.0));
    bounds.iter().zip(envelope).all(|(own, other)| (own - other).abs() <= slack)
}

fn has_area_of(bounds: Bounds, area: f64) -> bool {
    let own = (bounds[2] - bounds[0]) * (bounds[3] - bounds[1]);
    area > 0.0 && (own - area).abs() <= area / 1000.0 + (area / 100.0).min(1.0)
}
