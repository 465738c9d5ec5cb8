//! Plans the reading of a data frame, by the same names and conventions as that of a file.

use boxnest::Role;

use super::place::{BoxColumns, FrameColumns};
use super::plan::{Plan, Standing, joined};
use super::row::Row;
use crate::decode::geometry::shape::Shape;
use crate::model::{BoxFormat, Error, Records, Result, Span, Text};
use crate::value::{Against, ReadOptions, Request, Value};

/// For each of a column's first rows, the numbers in its cell. A blank cell has none.
pub type ColumnSample = Vec<Vec<f64>>;

/// Where a data frame has its boxes.
pub struct TableReading {
    /// One that holds whole boxes, or four, or eight for four corners. A point has each of its two twice.
    pub columns: Vec<usize>,
    pub format: BoxFormat,
    /// Where the one column has each of the four numbers.
    pub order: [usize; 4],
    /// The columns of the least and the greatest z.
    pub heights: Option<[usize; 2]>,
}

/// `None` if the names hold no box. `sample` is called only for the columns whose numbers decide something.
pub fn read_table(
    names: Vec<String>,
    role: Role,
    box_format: Option<BoxFormat>,
    sample: impl Fn(usize) -> ColumnSample,
) -> Result<Option<TableReading>> {
    let read = ReadOptions { box_format, ..ReadOptions::default() };
    let request = |against| Request { read: read.clone(), against, ..Request::default() };
    // A table of outers may have inners too, and then has its outers under their own names.
    let with_outers = request(Against::Own);
    let has_outers =
        |plan: &Plan| role == Role::Outer && matches!(plan.frame, Some(FrameColumns::Box(_)));
    let (request, mut plan) = match Plan::new(names.clone(), &with_outers) {
        Ok(plan) if has_outers(&plan) => (with_outers, plan),
        _ => match Plan::new(names, &request(Against::Given)) {
            Ok(plan) if !plan.is_outline => (request(Against::Given), plan),
            _ => return Ok(None),
        },
    };
    plan.rivals.watched.clear();
    let mut columns = vec![ColumnSample::new(); plan.names.len()];
    if plan.depends_on_rows() {
        let rivals = plan.rivals.named.iter().flat_map(BoxColumns::columns).copied();
        let sizes = plan.loose_size.into_iter().flatten().chain(plan.area_column());
        for column in plan.box_columns().chain(rivals).chain(sizes) {
            columns[column] = sample(column);
        }
    }
    let len = columns.iter().map(Vec::len).max().unwrap_or(0);
    let rows: Vec<_> = (0..len).map(|row| Cells { columns: &columns, row }).collect();
    plan.follow_conventions(plan.habits(&rows), "", &request);
    if let Some(FrameColumns::Box(outer)) = plan.frame {
        let columns = outer.columns().into();
        return Ok(Some(TableReading {
            columns,
            format: outer.format(),
            order: [0, 1, 2, 3],
            heights: None,
        }));
    }
    refuse_several_readings(&mut plan, &rows)?;
    let Plan { inner, order, heights, .. } = plan;
    Ok(Some(TableReading {
        columns: inner.columns().into(),
        format: inner.format(),
        order,
        heights,
    }))
}

fn refuse_several_readings(plan: &mut Plan, rows: &[Cells]) -> Result<()> {
    let readings = match plan.weigh_rivals(rows) {
        Err(error) => error
            .choices
            .iter()
            .filter_map(|choice| Some(choice.options.first()?.1.clone()))
            .collect(),
        // With no row to show that they are the same, equal names leave it open.
        Ok(()) if rows.is_empty() && plan.rivals.standing == Standing::Tied => {
            let places = [&plan.inner].into_iter().chain(plan.rivals.named.first());
            places.map(|place| joined(&plan.names, place.columns())).collect::<Vec<_>>()
        }
        Ok(()) => return Ok(()),
    };
    let count = if readings.len() == 2 { "two" } else { "several" };
    Err(Error::new(format!(
        "{count} readings fit, {}; select the columns to use",
        readings.join(" and ")
    )))
}

struct Cells<'a> {
    columns: &'a [ColumnSample],
    row: usize,
}

impl Cells<'_> {
    fn numbers(&self, column: usize) -> &[f64] {
        self.columns[column].get(self.row).map_or(&[], Vec::as_slice)
    }
}

/// Only numbers are sampled, so a cell is never a geometry or a text.
impl Row for Cells<'_> {
    fn plain_number(&self, column: usize) -> Option<f64> {
        self.numbers(column).first().copied()
    }

    fn value(&self, column: usize) -> (Value, Span) {
        (self.plain_number(column).map_or(Value::Missing, Value::Number), Span::default())
    }

    fn values(&self, column: usize) -> Vec<(Value, Span)> {
        self.numbers(column)
            .iter()
            .map(|&number| (Value::Number(number), Span::default()))
            .collect()
    }

    fn has_points(&self, _: usize) -> bool {
        false
    }

    fn place_shown(&self, _: usize) -> Option<BoxColumns> {
        None
    }

    fn geometry(&self, _: usize, _: &mut Shape) -> Result<()> {
        Err(Error::new("geometries are not sampled"))
    }

    fn text(&self, _: usize, _: &mut Records) -> Text {
        Text::default()
    }

    fn key(&self, _: usize) -> u64 {
        0
    }
}
