//! From a row of cells to a record.

use std::hash::BuildHasher;

use boxnest::Role;
use rustc_hash::FxBuildHasher;

use super::plan::{BoxColumns, Frame, Plan, PlanError};

use crate::decode::geometry::shape::Shape;
use crate::model::{
    Bounds, BoxFormat, Code, Details, Domain, Error, FileInfo, Inner, Parsed, Problem, Records,
    Result, Span, Text, Unchecked, WrittenBox,
};
use crate::value::{Against, ReadOptions, Request, Value, check_heights, four_of, frame_of_size};

/// One row. A column that it lacks is blank.
pub trait Row {
    /// The cell's number, if it is plainly one.
    fn plain_number(&self, column: usize) -> Option<f64>;

    /// What the cell holds, and where in the chunk.
    fn value(&self, column: usize) -> (Value, Span);

    /// The same for each of several numbers in one cell.
    fn values(&self, column: usize) -> Vec<(Value, Span)>;

    /// Whether the cell is a list of more than two points.
    fn has_points(&self, column: usize) -> bool;

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()>;

    fn text(&self, column: usize, records: &mut Records) -> Text;

    /// Equal for equal cells.
    fn key(&self, column: usize) -> u64;
}

pub fn key_of(bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one(bytes)
}

/// The columns of a data frame that hold its boxes: four, or one that holds whole ones.
pub fn find_columns(
    names: Vec<String>,
    role: Role,
    box_format: Option<BoxFormat>,
) -> Result<Option<(Vec<usize>, BoxFormat)>> {
    let read = ReadOptions { box_format, ..ReadOptions::default() };
    let plan = |against| {
        Plan::new(names.clone(), &Request { read: read.clone(), against, ..Request::default() })
    };
    let own = if role == Role::Outer { plan(Against::Own).ok() } else { None };
    let place = match own.map_or_else(|| plan(Against::Given), Ok) {
        Ok(plan) if plan.is_outline => return Ok(None),
        Ok(Plan { frame: Some(Frame::Box(place)), .. } | Plan { inner: place, .. }) => place,
        Err(PlanError::Other(_)) => return Ok(None),
        Err(PlanError::Ambiguous(both, _)) => {
            return Err(Error::new(format!("two readings fit, {both}; select the columns to use")));
        }
    };
    let format = match place {
        BoxColumns::Columns(_, format) | BoxColumns::Packed(_, format) => format,
        BoxColumns::Geometry(_) => BoxFormat::Xyxy,
    };
    Ok(Some((place.columns().into(), format)))
}

/// What a run needs of each row, beyond its box.
#[derive(Clone, Copy)]
pub struct Wanted {
    numbers: bool,
    rectangles: bool,
    frames: bool,
}

impl Wanted {
    pub fn of(request: &Request) -> Self {
        Self {
            numbers: request.wants_numbers(),
            rectangles: request.needs.rectangles,
            frames: request.wants_frames(),
        }
    }
}

impl Plan {
    pub fn info(&self, request: &Request) -> FileInfo {
        let mut inner = self.describe_box(self.inner);
        if !self.conventions.is_empty() {
            inner += &format!(" ({})", self.conventions.join("; "));
        }
        let outer = match self.frame {
            Some(Frame::Box(outer)) => self.describe_box(outer),
            Some(Frame::Size([width, height])) => {
                format!("its image, {} by {}", self.names[width], self.names[height])
            }
            Some(Frame::Unit) | None => "0,0,1,1".to_owned(),
        };
        FileInfo {
            inner: inner.into(),
            outer: outer.into(),
            domain: self.domain,
            columns: self.names.clone(),
            has_frames: self.frame.is_some() || request.reads_images,
            can_clip: self.inner.is_box(),
            assumes_corners: matches!(self.inner, BoxColumns::Packed(_, BoxFormat::Xyxy))
                && request.read.box_format.is_none(),
            ..FileInfo::default()
        }
    }

    /// The columns of the box, if that and the id are all that the run needs of a row.
    pub fn bare_box(&self, wanted: Wanted) -> Option<([usize; 4], BoxFormat)> {
        let BoxColumns::Columns(columns, format) = self.inner else { return None };
        (!self.is_described(wanted) && self.heights.is_none() && self.fields.is_empty())
            .then_some((columns, format))
    }

    #[inline]
    fn is_described(&self, wanted: Wanted) -> bool {
        wanted.numbers || self.domain != Domain::Plane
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
        let mut numbers = WrittenBox::default();
        let geometry = match self.inner {
            BoxColumns::Geometry(column) => Some(column),
            BoxColumns::Packed(column, _) => row.has_points(column).then_some(column),
            BoxColumns::Columns(..) => None,
        };
        if let Some(column) = geometry {
            let mut shape = Shape::new(wanted.rectangles);
            row.geometry(column, &mut shape).map_err(|error| error.at(span.start()))?;
            shape.push(span, id, records);
        } else if let Some(bounds) =
            plain_box(self.inner, row).filter(|_| !wanted.numbers && self.heights.is_none())
        {
            records.push_box(span, id, bounds);
        } else {
            let inner = self.any_box(self.inner, Role::Inner, row, &mut numbers, records);
            let heights = self.check_heights(row, records);
            records.push(span, id, inner.and_then(|inner| heights.map(|()| inner)));
        }
        for &(nth, column) in &self.fields {
            let value = row.text(column, records);
            records.set_field(nth, value);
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

    fn describe(&self, row: &impl Row, wanted: Wanted, numbers: WrittenBox, records: &mut Records) {
        if wanted.numbers {
            records.written.push(numbers);
        }
        if self.domain != Domain::Plane {
            let mut text =
                |column: Option<usize>| column.map_or(Text::default(), |c| row.text(c, records));
            let image = text(self.image);
            let label = text(self.label);
            let image_key = self.image.map_or(0, |column| row.key(column));
            records.describe(Details { image, image_key, label, ..Details::default() });
        }
        match self.frame {
            Some(Frame::Box(outer)) => {
                let outer = self.outer(outer, row, records);
                records.frame(outer);
            }
            Some(Frame::Size(columns)) => {
                let size = columns.map(|column| row.value(column).0);
                records.shared_frame(frame_of_size(
                    size,
                    columns.map(|column| &self.names[column][..]),
                ));
            }
            Some(Frame::Unit) => records.frame(Ok([0.0, 0.0, 1.0, 1.0])),
            None if wanted.frames => records.frame(Err(no_outer())),
            None => {}
        }
    }

    fn check_heights(&self, row: &impl Row, records: &mut Records) -> Result<(), Vec<Problem>> {
        let Some(columns) = self.heights else { return Ok(()) };
        let ends = columns.map(|column| row.value(column).0);
        if ends == [Value::Missing, Value::Missing] {
            return Ok(());
        }
        records.leave_unchecked(Unchecked::Z, true);
        check_heights(Role::Inner, ends, columns.map(|column| &self.names[column][..]))
    }

    fn outer(&self, place: BoxColumns, row: &impl Row, records: &mut Records) -> Parsed {
        let outer = plain_box(place, row).map(|bounds| Ok(Some(bounds)));
        outer
            .unwrap_or_else(|| {
                self.any_box(place, Role::Outer, row, &mut WrittenBox::default(), records)
            })?
            .ok_or_else(no_outer)
    }

    #[inline(never)]
    fn any_box(
        &self,
        place: BoxColumns,
        role: Role,
        row: &impl Row,
        numbers: &mut WrittenBox,
        records: &mut Records,
    ) -> Inner {
        let (cells, format, names) = match place {
            BoxColumns::Columns(columns, format) => (
                columns.map(|column| row.value(column)),
                format,
                columns.map(|column| &self.names[column][..]),
            ),
            BoxColumns::Packed(column, format) => {
                let values = row.values(column);
                records.leave_unchecked(Unchecked::Z, values.len() == 6);
                let mut cells = four_of(role, values, format, |cell| cell.0)?;
                if role == Role::Inner {
                    cells = self.order.map(|nth| std::mem::take(&mut cells[nth]));
                }
                (cells, format, format.names())
            }
            BoxColumns::Geometry(_) => return Ok(None),
        };
        *numbers = WrittenBox {
            spans: cells.each_ref().map(|cell| cell.1),
            format,
            ..WrittenBox::default()
        };
        let values = cells.map(|cell| cell.0);
        if values.iter().all(|value| *value == Value::Missing) {
            return Ok(None);
        }
        format.read_named(role, &values, names).map(Some).map_err(|mut problems| {
            // A point's column is both its min and its max.
            problems.dedup_by(|a, b| a.text == b.text);
            problems
        })
    }
}

#[inline(always)]
fn plain_box(place: BoxColumns, row: &impl Row) -> Option<Bounds> {
    let BoxColumns::Columns([a, b, c, d], format) = place else { return None };
    let numbers =
        [row.plain_number(a)?, row.plain_number(b)?, row.plain_number(c)?, row.plain_number(d)?];
    BoxFormat::to_box(format, numbers).ok().map(|aabb| aabb.to_array())
}

fn no_outer() -> Vec<Problem> {
    Problem::of_record(
        Code::Missing,
        Role::Outer,
        "box",
        "the record has no outer; add it, or give --outer",
    )
}
