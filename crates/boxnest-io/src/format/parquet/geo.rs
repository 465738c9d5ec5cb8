//! What GeoParquet's metadata, or Parquet's own geometry type, says of a column.

use std::ops::Range;

use parquet::basic::LogicalType;
use parquet::file::metadata::ParquetMetaData;
use serde_json::Value as Json;

use super::column::Column;
use crate::decode::geometry::shape::Shape;
use crate::decode::table::place::{BoxColumns, FrameColumns};
use crate::format::binary::damaged;
use crate::model::{BoxFormat, Code, Crs, Error, Result};
use crate::value::Request;

#[derive(Default)]
pub struct Geo {
    pub name: Option<String>,
    /// The WKB, or the x of a native encoding.
    pub column: usize,
    pub native: Option<Native>,
    pub crs: Option<Crs>,
    /// The columns that store a box around each geometry.
    pub covering: Option<FrameColumns>,
    /// Whether the file says that those boxes are this column's, so that they can serve as an index.
    pub is_covering_declared: bool,
    /// Whether the file has further columns of geometries.
    pub has_others: bool,
}

/// A GeoArrow encoding: nested lists of x and y.
#[derive(Clone, Copy)]
pub struct Native {
    pub y: usize,
    is_points: bool,
    is_area: bool,
    has_z: bool,
}

pub fn value_of<'a>(metadata: &'a ParquetMetaData, key: &str) -> Option<&'a str> {
    metadata
        .file_metadata()
        .key_value_metadata()?
        .iter()
        .find(|entry| entry.key == key)?
        .value
        .as_deref()
}

impl Geo {
    /// `None` for a plain table.
    pub fn find(
        metadata: &ParquetMetaData,
        names: &[String],
        request: &Request,
    ) -> Result<Option<Self>> {
        let geo = value_of(metadata, "geo").map(serde_json::from_str::<Json>).transpose();
        let geo = geo.map_err(|_| damaged("its geo metadata is not JSON"))?.unwrap_or_default();
        let columns = metadata.file_metadata().schema_descr().columns();
        let is_typed = |column: &usize| {
            matches!(
                columns[*column].logical_type_ref(),
                Some(LogicalType::Geometry(_) | LogicalType::Geography(_))
            )
        };
        let typed = || (0..columns.len()).find(is_typed).map(|column| &names[column][..]);
        let Some(name) =
            request.read.geometry.as_deref().or(geo["primary_column"].as_str()).or_else(typed)
        else {
            return Ok(None);
        };
        let described = geo["columns"]
            .as_object()
            .into_iter()
            .flatten()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        let (name, about) = described.map_or((name, &Json::Null), |(name, about)| (name, about));

        let find = |path: &str| names.iter().position(|name| name.eq_ignore_ascii_case(path));
        let encoding = about["encoding"].as_str().unwrap_or_default().to_lowercase();
        let (column, native) =
            match (find(name), find(&format!("{name}.x")).zip(find(&format!("{name}.y")))) {
                (Some(column), _) => (column, None),
                (None, Some((x, y))) => (
                    x,
                    Some(Native {
                        y,
                        is_points: encoding.ends_with("point"),
                        is_area: encoding.ends_with("polygon"),
                        has_z: find(&format!("{name}.z")).is_some(),
                    }),
                ),
                (None, None) => return Ok(None),
            };
        let logical = columns[column].logical_type_ref();
        let edges = about["edges"].as_str().filter(|edges| *edges != "planar");
        if let Some(edges) =
            edges.or(matches!(logical, Some(LogicalType::Geography(_))).then_some("spherical"))
        {
            return Err(Error::new(format!(
                "the column \"{name}\" has {edges} edges, which leave the envelope of their vertices; save it with planar edges"
            )));
        }
        let crs = match (about.get("crs"), logical) {
            (Some(crs), _) => Crs::of_json(crs),
            (None, Some(LogicalType::Geometry(geometry))) => {
                geometry.crs.as_deref().map_or(Some(Crs::wgs84()), |crs| {
                    Crs::parse(
                        value_of(metadata, crs.trim_start_matches("projjson:"))
                            .unwrap_or(&crs.replace("srid:", "EPSG:")),
                    )
                })
            }
            (None, _) => about.is_object().then(Crs::wgs84),
        };
        let bound = |bound: &str| {
            let path = about["covering"]["bbox"][bound]
                .as_array()
                .map(|path| path.iter().filter_map(Json::as_str).collect::<Vec<_>>());
            find(&path.unwrap_or(vec!["bbox", bound]).join("."))
        };
        let covering = || {
            Some(FrameColumns::Box(BoxColumns::Columns(
                [bound("xmin")?, bound("ymin")?, bound("xmax")?, bound("ymax")?],
                BoxFormat::Xyxy,
            )))
        };
        // STAC's own writers have stored it as a list.
        let listed = || Some(FrameColumns::Box(BoxColumns::Packed(find("bbox")?, BoxFormat::Xyxy)));
        let all = || geo["columns"].as_object().into_iter().flatten();
        // Some writers declare the primary column's covering for every column.
        let declaring = all().filter(|(_, other)| other["covering"] == about["covering"]).count();
        let is_own = declaring == 1 || geo["primary_column"] == name;
        let typed_count = (0..columns.len()).filter(is_typed).count();
        Ok(Some(Self {
            is_covering_declared: about["covering"]["bbox"].is_object() && is_own,
            has_others: all().count().max(typed_count) > 1,
            name: Some(name.to_owned()),
            column,
            native,
            crs,
            covering: covering().or_else(listed),
        }))
    }
}

impl Native {
    pub fn trace(
        self,
        xs: &Column,
        ys: Option<(&Column, Range<usize>)>,
        row: usize,
        shape: &mut Shape,
    ) {
        let Some((ys, mut y_places)) =
            ys.filter(|(_, places)| places.len() == xs.values_of(row).len())
        else {
            return shape
                .reject(Code::Missing, "has a position without its x or y; export it again");
        };
        for (x, starts_list) in xs.with_nulls(row).zip(xs.list_starts(row)) {
            let Some((x, y)) = x.and_then(|x| Some((x, y_places.next()?))) else { continue };
            if starts_list || self.is_points {
                shape.begin_part();
            }
            match [xs.value(x), ys.value(y)].map(|value| value.number().unwrap_or(f64::INFINITY)) {
                // An empty point is NaN, NaN.
                [x, y] if self.is_points && x.is_nan() && y.is_nan() => {}
                [x, y] => shape.vertex(x, y),
            }
        }
        shape.has_z = self.has_z;
        if self.is_area {
            shape.cover();
        }
    }
}
