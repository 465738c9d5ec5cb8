//! Rows with named columns, whether they come from CSV, JSON or Parquet.

mod names;
pub(crate) mod plan;
pub(crate) mod spelt;

use std::hash::BuildHasher;

use boxnest::Role;
use rustc_hash::FxBuildHasher;

pub(crate) use plan::{Frame, Holder, Plan};

use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Shape;
use crate::options::{Against, Options};
use crate::problem::{self, BoxFormat, Code, Parsed, Problem, Value};
use crate::record::{Details, Domain, Inner, Numbers, Records, Traits};
use crate::span::{Span, Text};
use crate::spelling::four_of;

/// One row. A column that it lacks is blank.
pub(crate) trait Row {
    /// The cell's number, if it is plainly one.
    fn plain_number(&self, column: usize) -> Option<f64>;

    /// What the cell holds, and where in the chunk.
    fn value(&self, column: usize) -> (Value, Span);

    /// The same for each of several numbers in one cell.
    fn values(&self, column: usize) -> Vec<(Value, Span)>;

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()>;

    fn text(&self, column: usize, records: &mut Records) -> Text;

    /// Equal for equal cells.
    fn key(&self, column: usize) -> u64;
}

pub(crate) fn key_of(bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one(bytes)
}

/// The columns of a data frame that hold its boxes: four, or one that holds whole ones.
pub fn find_columns(
    names: Vec<String>,
    role: Role,
    box_format: Option<BoxFormat>,
) -> Result<Option<(Vec<usize>, BoxFormat)>> {
    let against = if role == Role::Outer { Against::Own } else { Against::Nothing };
    let plan = Plan::new(names.clone(), &Options { against, box_format, ..Options::default() })
        .or_else(|_| {
            Plan::new(
                names,
                &Options { against: Against::Nothing, box_format, ..Options::default() },
            )
        });
    let holder = match plan {
        Ok(Plan { frame: Some(Frame::Box(holder)), .. } | Plan { inner: holder, .. }) => holder,
        Err(error) if error.kind == ErrorKind::Unrecognised => return Ok(None),
        Err(error) => {
            return Err(Error::new(format!(
                "{}; select the columns to use",
                error.to_string().split(';').next().unwrap_or_default()
            )));
        }
    };
    let format = match holder {
        Holder::Columns(_, format) | Holder::Packed(_, format) => format,
        Holder::Geometry(_) => BoxFormat::Xyxy,
    };
    Ok(Some((holder.columns().into(), format)))
}

/// What a run needs of each row, beyond its box.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    numbers: bool,
    rectangles: bool,
    frames: bool,
}

impl Wanted {
    pub fn of(options: &Options) -> Self {
        Self {
            numbers: options.wants_numbers(),
            rectangles: options.needs.rectangles,
            frames: options.wants_frames(),
        }
    }
}

impl Plan {
    pub fn traits(&self) -> Traits {
        Traits {
            domain: self.domain,
            has_frames: self.frame.is_some(),
            has_boxes: self.inner.is_box(),
            ..Traits::default()
        }
    }

    /// The columns of the box, if that and the id are all that the run needs of a row.
    pub fn bare_box(&self, wanted: Wanted) -> Option<([usize; 4], BoxFormat)> {
        let Holder::Columns(columns, format) = self.inner else { return None };
        (!self.is_described(wanted)).then_some((columns, format))
    }

    #[inline]
    fn is_described(&self, wanted: Wanted) -> bool {
        wanted.numbers || self.domain != Domain::Plane
    }

    /// Top is the lesser y on a screen and the greater on a map. The file's first rows say which.
    pub fn orient<R: Row>(&mut self, rows: &[R]) -> bool {
        let mut is_map = false;
        for columns in self.top_and_bottom() {
            let order = |row: &R| {
                row.value(columns[1]).0.number()?.partial_cmp(&row.value(columns[3]).0.number()?)
            };
            if rows.iter().filter_map(order).map(|order| order as i64).sum::<i64>() > 0 {
                columns.swap(1, 3);
                is_map = true;
            }
        }
        is_map
    }

    #[inline(always)]
    pub fn push(
        &self,
        row: &impl Row,
        span: Span,
        wanted: Wanted,
        records: &mut Records,
    ) -> Result<()> {
        let id = self.id.map_or(Text::default(), |column| row.text(column, records));
        let mut numbers = Numbers::default();
        if let Holder::Geometry(column) = self.inner {
            let mut shape = Shape::new(wanted.rectangles);
            row.geometry(column, &mut shape).map_err(|error| error.at(span.start()))?;
            shape.push(span, id, records);
        } else if let Some(bounds) = plain_box(self.inner, row).filter(|_| !wanted.numbers) {
            records.push_box(span, id, bounds);
        } else {
            records.push(span, id, self.any_box(self.inner, Role::Inner, row, &mut numbers));
        }
        if self.is_described(wanted) {
            self.describe(row, wanted, numbers, records);
        }
        Ok(())
    }

    /// Adds a row that could not be read.
    pub fn push_broken(span: Span, problems: Vec<Problem>, wanted: Wanted, records: &mut Records) {
        records.push_broken(span, problems, wanted.frames, wanted.numbers);
    }

    fn describe(&self, row: &impl Row, wanted: Wanted, numbers: Numbers, records: &mut Records) {
        if wanted.numbers {
            records.numbers.push(numbers);
        }
        if self.domain != Domain::Plane {
            let mut text =
                |column: Option<usize>| column.map_or(Text::default(), |c| row.text(c, records));
            let (image, label) = (text(self.image), text(self.label));
            let image_key = self.image.map_or(0, |column| row.key(column));
            records.describe(Details { image, image_key, label, ..Details::default() });
        }
        match self.frame {
            Some(Frame::Box(outer)) => records.frame(self.outer(outer, row)),
            Some(Frame::Size(columns)) => {
                let size = columns.map(|column| row.value(column).0);
                records.shared_frame(problem::frame(
                    size,
                    columns.map(|column| &self.names[column][..]),
                ));
            }
            Some(Frame::Unit) => records.frame(Ok([0.0, 0.0, 1.0, 1.0])),
            None if wanted.frames => records.frame(Err(no_outer())),
            None => {}
        }
    }

    fn outer(&self, holder: Holder, row: &impl Row) -> Parsed {
        let outer = plain_box(holder, row).map(|bounds| Ok(Some(bounds)));
        outer
            .unwrap_or_else(|| self.any_box(holder, Role::Outer, row, &mut Numbers::default()))?
            .ok_or_else(no_outer)
    }

    #[inline(never)]
    fn any_box(&self, holder: Holder, role: Role, row: &impl Row, numbers: &mut Numbers) -> Inner {
        let (cells, format, names) = match holder {
            Holder::Columns(columns, format) => (
                columns.map(|column| row.value(column)),
                format,
                columns.map(|column| &self.names[column][..]),
            ),
            Holder::Packed(column, format) => {
                (four_of(role, row.values(column), format)?, format, format.names())
            }
            Holder::Geometry(_) => return Ok(None),
        };
        *numbers =
            Numbers { spans: cells.each_ref().map(|cell| cell.1), format, ..Numbers::default() };
        let values = cells.map(|cell| cell.0);
        if values.iter().all(|value| *value == Value::Missing) {
            return Ok(None);
        }
        format.read_named(role, &values, names).map(Some).map_err(|mut problems| {
            // A point's column is both its min and its max.
            problems.dedup_by(|a, b| a.message == b.message);
            problems
        })
    }
}

#[inline(always)]
fn plain_box(holder: Holder, row: &impl Row) -> Option<problem::Bounds> {
    let Holder::Columns([a, b, c, d], format) = holder else { return None };
    let numbers =
        [row.plain_number(a)?, row.plain_number(b)?, row.plain_number(c)?, row.plain_number(d)?];
    BoxFormat::to_box(format, numbers).ok().map(|aabb| aabb.to_array())
}

fn no_outer() -> Vec<Problem> {
    Problem::only(
        Code::Missing,
        Role::Outer,
        "box",
        "the record has no outer; add it, or give --outer",
    )
}
