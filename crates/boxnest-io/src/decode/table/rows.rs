//! From a row of cells to a record.

use std::hash::BuildHasher;

use boxnest::Role;
use rustc_hash::FxBuildHasher;

use super::place::{BoxColumns, FrameColumns};
use super::plan::Plan;
use super::row::Row;
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::model::{
    Bounds, BoxFormat, Cause, Code, Context, Domain, FileInfo, Frame, Offer, Parsed, Problem,
    Record, Records, Result, Span, Text, Unchecked, WrittenBox, message,
};
use crate::value::{Request, Value, check_heights, four_of, frame_of_size};

pub fn key_of(bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one(bytes)
}

/// What a run needs of each row, beyond its box.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub(super) numbers: bool,
    rectangles: bool,
    pub(super) frames: bool,
    parts: PartsWanted,
}

impl Wanted {
    pub fn of(request: &Request) -> Self {
        Self {
            numbers: request.wants_numbers(),
            rectangles: request.needs.rectangles,
            frames: request.wants_frames(),
            parts: PartsWanted::without_audit(request),
        }
    }
}

impl Plan {
    /// How the box is read, for people.
    pub fn describe(&self) -> String {
        let words = self.describe_box(self.inner);
        let words = if self.is_size { words.replace("a point", "a size") } else { words };
        if self.conventions.is_empty() {
            return words;
        }
        format!("{words} ({})", self.conventions.join("; "))
    }

    /// Refuses a file whose first rows show that it has several readings.
    pub fn weigh_rivals(&mut self, rows: &[impl Row]) -> Result<()> {
        let wanted =
            Wanted { numbers: false, rectangles: false, frames: false, parts: PartsWanted::NONE };
        self.weigh_rivals_with(rows, |plan, row| {
            plan.read_inner(row, Span::default(), wanted).ok()?.inner.ok()
        })
    }

    pub fn info(&self, request: &Request) -> FileInfo {
        let outer = match self.frame {
            Some(FrameColumns::Box(outer)) => self.describe_box(outer),
            Some(FrameColumns::Size([width, height])) => {
                format!("its image, {} by {}", self.names[width], self.names[height])
            }
            Some(FrameColumns::Unit) => "0,0,1,1".to_owned(),
            None => "its image".to_owned(),
        };
        let has_frames = self.frame.is_some() || request.reads_images;
        let offers = [
            (Offer::OwnOuters, has_frames),
            (Offer::StoredBboxes, has_frames && self.domain == Domain::Plane),
            (Offer::Images, self.domain.is_on_images()),
            (Offer::Clipping, self.inner.is_box() || (self.is_outline && self.has_labels)),
        ];
        FileInfo {
            inner: self.describe().into(),
            y_down: self.is_y_down(),
            has_labels: self.has_labels,
            unchecked: self.unchecked,
            outer: outer.into(),
            domain: self.domain,
            columns: self.names.clone(),
            offers: offers.into_iter().filter_map(|(offer, has)| has.then_some(offer)).collect(),
            ..FileInfo::default()
        }
    }

    /// The columns of the box, if that and the id are all that the run needs of a row.
    pub fn bare_box(&self, wanted: Wanted) -> Option<([usize; 4], BoxFormat)> {
        let BoxColumns::Columns(columns, format) = self.inner else { return None };
        (self.needs_only_the_inner(wanted) && self.heights.is_none()).then_some((columns, format))
    }

    /// Whether the inner and the id are all that the run needs of a row.
    #[inline]
    fn needs_only_the_inner(&self, wanted: Wanted) -> bool {
        let needs_more = self.is_size
            || wanted.numbers
            || self.domain != Domain::Plane
            || !self.fields.is_empty()
            || self.rivals.are_any()
            || !self.parts.is_empty();
        !needs_more
    }

    /// Adds a row as a record. A `name` goes before any column as its id.
    #[inline(always)]
    pub fn push(
        &self,
        row: &impl Row,
        span: Span,
        name: Option<Text>,
        wanted: Wanted,
        records: &mut Records,
    ) -> Result<()> {
        if let BoxColumns::Geometry(column) = self.inner
            && self.needs_only_the_inner(wanted)
        {
            let mut shape = Shape::new(wanted.rectangles);
            row.geometry(column, &mut shape).map_err(|error| error.at(span.start()))?;
            let id = name.unwrap_or_else(|| self.text(self.id, row, records));
            records.common.unchecked.extend(self.unchecked);
            shape.push(span, id, records);
            return Ok(());
        }
        let mut record = self.read_inner(row, span, wanted)?;
        if self.rivals.are_any() {
            self.compare_with_rivals(row, &mut record);
        }
        if !self.parts.is_empty()
            || (wanted.parts.cuts && wanted.parts.are_read && self.rivals.are_any())
        {
            self.add_parts(row, wanted.parts, &mut record);
        }
        if let (Some(written), Some(column)) = (&mut record.written, self.area) {
            written.area = row.value(column).1;
        }
        records.common.has_bare_labels = records.common.has_bare_labels
            || self.assumes_corners && self.has_labels && self.is_four_numbers(row);
        record.unchecked.extend(self.unchecked);
        record.id = name.unwrap_or_else(|| self.text(self.id, row, records));
        if self.domain != Domain::Plane {
            record.context = Some(Context {
                image: self.text(self.image, row, records),
                image_key: self.image.map_or(0, |column| row.key(column)),
                label: self.text(self.label, row, records),
                ..Context::default()
            });
        }
        if wanted.frames {
            record.frame = Some(self.read_frame(row, &mut record));
        }
        let index = records.push(record);
        for &(nth, column) in &self.fields {
            let value = row.text(column, records);
            records.fields.set(index, nth, value);
        }
        Ok(())
    }

    /// Whether the box is a flat list, and not a list of points or a spelling with a word before it.
    fn is_four_numbers(&self, row: &impl Row) -> bool {
        let column = self.inner.columns()[0];
        let Some((text, span)) = row.written(column) else { return !row.has_points(column) };
        let cell = span.of(text);
        let is_nested = cell.iter().skip(1).any(|byte| b"[({".contains(byte));
        !is_nested && cell.iter().filter(|&&byte| byte == b',').count() < 5
    }

    #[inline(always)]
    pub(super) fn text(
        &self,
        column: Option<usize>,
        row: &impl Row,
        records: &mut Records,
    ) -> Text {
        column.map_or(Text::default(), |column| row.text(column, records))
    }

    /// Begins the row's record, with its box.
    #[inline(always)]
    fn read_inner(&self, row: &impl Row, span: Span, wanted: Wanted) -> Result<Record> {
        if let BoxColumns::Packed(column, format) = self.inner
            && self.order == [0, 1, 2, 3]
            && let Some((numbers, spans)) = row.four_numbers(column)
            && let Ok(valid) = format.to_box(numbers)
        {
            let written =
                wanted.numbers.then(|| WrittenBox { spans, format, ..WrittenBox::default() });
            return Ok(Record { written, ..Record::new(span, Ok(Some(valid.to_array()))) });
        }
        if self.is_size {
            let columns = [0, 1].map(|nth| self.inner.columns()[nth]);
            let size = frame_of_size(columns.map(|it| row.value(it).0), self.names_of(columns));
            return Ok(Record::new(span, size.map(Some)));
        }
        let geometry = match self.inner {
            BoxColumns::Geometry(column) => Some(column),
            BoxColumns::Packed(column, _) => row.has_points(column).then_some(column),
            BoxColumns::Corners(columns) => {
                let cells = columns.map(|column| row.value(column).0);
                return Ok(of_corners(cells.into(), span, wanted));
            }
            BoxColumns::Columns(..) => None,
        };
        if let Some(column) = geometry {
            let mut shape = Shape::new(wanted.rectangles);
            row.geometry(column, &mut shape).map_err(|error| error.at(span.start()))?;
            let mut record = shape.record(span);
            if wanted.parts.cuts {
                super::parts::add_own_outline(row, column, wanted.parts, &mut record);
            }
            return Ok(record);
        }
        if !wanted.numbers
            && self.heights.is_none()
            && let Some(bounds) = plain_box(self.inner, row)
        {
            return Ok(Record::new(span, Ok(Some(bounds))));
        }
        let mut record = self.read_box(self.inner, Role::Inner, row, span);
        if let (Err(_), BoxColumns::Packed(column, BoxFormat::Xyxy)) = (&record.inner, self.inner) {
            let cells: Vec<_> = row.values(column).into_iter().map(|(value, _)| value).collect();
            if cells.len() == 8 && row.place_shown(column).is_some() {
                return Ok(of_corners(cells, span, wanted));
            }
        }
        record.written.take_if(|_| !wanted.numbers);
        self.check_heights(row, &mut record);
        Ok(record)
    }

    fn read_frame(&self, row: &impl Row, record: &mut Record) -> Frame {
        match self.frame {
            Some(FrameColumns::Box(place)) => Frame::Own(self.read_outer(place, row, record)),
            Some(FrameColumns::Size(columns)) => {
                let is_length = |number: &f64| *number > 0.0 && number.is_finite();
                let plain = columns.map(|column| row.plain_number(column).filter(is_length));
                if let [Some(width), Some(height)] = plain {
                    return Frame::Shared(Ok([0.0, 0.0, width, height]));
                }
                let size = columns.map(|column| row.value(column).0);
                Frame::Shared(frame_of_size(size, self.names_of(columns)))
            }
            Some(FrameColumns::Unit) => Frame::Own(Ok([0.0, 0.0, 1.0, 1.0])),
            None => Frame::Own(Err(no_outer())),
        }
    }

    fn read_outer(&self, place: BoxColumns, row: &impl Row, record: &mut Record) -> Parsed {
        if let Some(bounds) = plain_box(place, row) {
            return Ok(bounds);
        }
        let outer = self.read_box(place, Role::Outer, row, record.span);
        record.unchecked.extend(outer.unchecked);
        outer.inner?.ok_or_else(no_outer)
    }

    fn names_of<const N: usize>(&self, columns: [usize; N]) -> [&str; N] {
        columns.map(|column| &self.names[column][..])
    }

    fn check_heights(&self, row: &impl Row, record: &mut Record) {
        let Some(columns) = self.heights else { return };
        let ends = columns.map(|column| row.value(column).0);
        if ends == [Value::Missing, Value::Missing] {
            return;
        }
        record.unchecked.insert(Unchecked::Z);
        if let Err(problems) = check_heights(Role::Inner, ends, self.names_of(columns))
            && record.inner.is_ok()
        {
            record.inner = Err(problems);
        }
    }

    /// Reads a box however its numbers are spelt, as a record that has nothing else yet.
    #[inline(never)]
    fn read_box(&self, place: BoxColumns, role: Role, row: &impl Row, span: Span) -> Record {
        let mut record = Record::new(span, Ok(None));
        match place {
            BoxColumns::Columns(columns, format) => {
                let cells = columns.map(|column| row.value(column));
                give_box(&mut record, role, cells, format, self.names_of(columns));
            }
            BoxColumns::Packed(column, format) => {
                self.read_packed(&mut record, role, row.values(column), format);
            }
            BoxColumns::Geometry(_) | BoxColumns::Corners(_) => {}
        }
        record
    }

    fn read_packed(
        &self,
        record: &mut Record,
        role: Role,
        values: Vec<(Value, Span)>,
        format: BoxFormat,
    ) {
        if values.len() == 6 {
            record.unchecked.insert(Unchecked::Z);
        }
        let mut cells = match four_of(role, values, format, |cell| cell.0) {
            Ok(cells) => cells,
            Err(problems) => return record.inner = Err(problems),
        };
        if role == Role::Inner {
            cells = self.order.map(|nth| std::mem::take(&mut cells[nth]));
        }
        let may_be_size = cells[2..].iter().all(|cell| cell.0.number().is_some_and(|n| n >= 0.0));
        give_box(record, role, cells, format, format.names());
        if let Err(problems) = &mut record.inner
            && self.assumes_corners
            && may_be_size
        {
            let is_inverted =
                |it: &&mut Problem| it.code == Code::Inverted && it.cause == Cause::Box;
            for problem in problems.iter_mut().filter(is_inverted) {
                problem.cause = Cause::MayBeSize;
            }
        }
    }
}

/// A record whose box is the envelope of four corners. If all cells are blank, it is empty.
fn of_corners(cells: Vec<Value>, span: Span, wanted: Wanted) -> Record {
    let mut shape = Shape::new(wanted.rectangles);
    if cells.iter().any(|cell| *cell != Value::Missing) {
        shape.cover();
        shape.coordinates(cells.into_iter());
    }
    shape.record(span)
}

/// Gives a record the box that four cells spell. If all are blank, it stays empty.
fn give_box(
    record: &mut Record,
    role: Role,
    cells: [(Value, Span); 4],
    format: BoxFormat,
    names: [&str; 4],
) {
    let spans = cells.each_ref().map(|cell| cell.1);
    record.written = Some(WrittenBox { spans, format, ..WrittenBox::default() });
    let values = cells.map(|cell| cell.0);
    if values.iter().any(|value| *value != Value::Missing) {
        record.inner = format.read_named(role, &values, names).map(Some);
    }
    if let Err(problems) = &mut record.inner {
        // A point's column is both its min and its max.
        problems.dedup_by(|a, b| a.text == b.text);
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
        message!("the record has no outer; add it, or give `--outer`"),
    )
}
