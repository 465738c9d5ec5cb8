//! The rows that a file's statistics, and its covering column, do not place apart from a window.

use boxnest::internal::are_apart;
use parquet::basic::Type;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::statistics::Statistics;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::column::{self, BATCH, Column};
use super::geo::Geo;
use super::pages::Foreknown;
use crate::decode::table::place::{BoxColumns, FrameColumns};
use crate::model::{Bounds, Result};

/// For each row group, the runs of rows to read.
pub type Picks = Vec<Vec<Range<usize>>>;

pub fn all(metadata: &ParquetMetaData) -> Result<Picks> {
    metadata
        .row_groups()
        .iter()
        .map(|group| Ok(Vec::from_iter(Some(0..column::rows(group)?))))
        .collect()
}

/// `None` if the file says nothing of where its rows lie.
pub fn pick(
    path: &Path,
    metadata: &ParquetMetaData,
    geo: &Geo,
    window: Bounds,
) -> Result<Option<Picks>> {
    let covering = match geo.covering {
        Some(FrameColumns::Box(BoxColumns::Columns(columns, _))) if geo.is_covering_declared => {
            Some(columns)
        }
        _ => None,
    };
    let file = Arc::new(File::open(path)?);
    let mut picks = all(metadata)?;
    let mut knows = covering.is_some();
    let bounding =
        covering.or(geo.native.map(|native| [geo.column, native.y, geo.column, native.y]));
    let schema = metadata.file_metadata().schema_descr();
    let is_single = |&column: &usize| schema.column(column).physical_type() == Type::FLOAT;
    let is_rounded = covering.is_some_and(|columns| columns.iter().any(is_single));
    let window = if is_rounded { widened_by_one_step(window) } else { window };
    for (group, runs) in metadata.row_groups().iter().zip(&mut picks) {
        let extent = bounding
            .and_then(|columns| extent_of(group, columns))
            .or_else(|| typed_extent(group, geo.column));
        knows |= extent.is_some();
        if extent.is_some_and(|extent| are_apart(extent, window)) {
            runs.clear();
        } else if let Some(columns) = covering {
            *runs = runs_near(&file, group, columns, window)?;
        }
    }
    Ok(knows.then_some(picks))
}

/// A covering in `f32` may have been rounded inward. Widening the window makes up for that just as
/// widening each covering would.
fn widened_by_one_step(window: Bounds) -> Bounds {
    let [min_x, min_y, max_x, max_y] = window.map(|bound| bound as f32);
    let down = |bound: f32| bound.next_down().next_down();
    let up = |bound: f32| bound.next_up().next_up();
    // The first step undoes the rounding of the window itself.
    [down(min_x), down(min_y), up(max_x), up(max_y)].map(f64::from)
}

fn extent_of(group: &RowGroupMetaData, columns: [usize; 4]) -> Option<Bounds> {
    let bound = |nth: usize| match group.column(columns[nth]).statistics()? {
        Statistics::Double(values) => [values.min_opt(), values.max_opt()][nth / 2].copied(),
        Statistics::Float(values) => {
            [values.min_opt(), values.max_opt()][nth / 2].map(|&bound| bound.into())
        }
        _ => None,
    };
    Some([bound(0)?, bound(1)?, bound(2)?, bound(3)?]).filter(|extent| extent[0] <= extent[2])
}

/// One whose west is east of its east wraps around the globe, and is not used.
fn typed_extent(group: &RowGroupMetaData, column: usize) -> Option<Bounds> {
    let extent = group.column(column).geo_statistics()?.bounding_box()?;
    Some([extent.get_xmin(), extent.get_ymin(), extent.get_xmax(), extent.get_ymax()])
        .filter(|extent| extent[0] <= extent[2])
}

fn runs_near(
    file: &Arc<File>,
    group: &RowGroupMetaData,
    columns: [usize; 4],
    window: Bounds,
) -> Result<Vec<Range<usize>>> {
    let mut columns = columns
        .iter()
        .map(|&column| Column::open(file, group, column, Foreknown::default()))
        .collect::<Result<Vec<_>>>()?;
    let mut runs = Vec::<Range<usize>>::new();
    let rows = column::rows(group)?;
    for start in (0..rows).step_by(BATCH) {
        let len = BATCH.min(rows - start);
        columns.iter_mut().try_for_each(|column| column.read(len))?;
        for row in 0..len {
            let bounds = std::array::from_fn(|nth| columns[nth].float(row).unwrap_or(f64::NAN));
            match runs.last_mut() {
                _ if bounds[0] <= bounds[2] && are_apart(bounds, window) => {}
                // A short gap is quicker to read than to skip.
                Some(run) if start + row < run.end + 32 => run.end = start + row + 1,
                _ => runs.push(start + row..start + row + 1),
            }
        }
    }
    Ok(runs)
}
