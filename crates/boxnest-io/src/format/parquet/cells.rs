//! A row of Parquet as a row of a table.

use std::ops::Range;

use super::column::Column;
use super::geo::Native;
use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::{points, wkb, wkt};
use crate::decode::table::place::BoxColumns;
use crate::decode::table::row::Row;
use crate::decode::table::rows::key_of;
use crate::model::{Bounds, BoxFormat, Code, Records, Result, Span, Text};
use crate::value::{Value, split_numbers};

/// Where one number is stored in a row group. Edits know a number by a span, so this is packed into one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub column: usize,
    pub row: usize,
    /// Its place among the values that the row has in the column.
    pub value: usize,
}

impl Address {
    /// `width` is the number of columns in the file.
    #[inline]
    fn as_span(self, width: usize) -> Span {
        (self.row..self.row + 1 + self.column + self.value * width).into()
    }

    pub fn of_span(span: Span, width: usize) -> Self {
        let packed = span.len() - 1;
        Self { column: packed % width, row: span.start(), value: packed / width }
    }
}

#[derive(Clone, Copy)]
pub struct Cells<'a> {
    /// One for each column of the file. Those that the run does not need are not read.
    pub columns: &'a [Option<Column>],
    /// The row of the group at which the batch starts, and this row's place in the batch.
    pub batch_start: usize,
    pub row: usize,
    /// The same as `row`, unless the cells are one item of the row's lists.
    pub index: usize,
    pub native: Option<Native>,
}

impl Cells<'_> {
    /// The column, and the places of this row's values in it.
    #[inline]
    fn cell(&self, column: usize) -> Option<(&Column, Range<usize>)> {
        let column = self.columns.get(column)?.as_ref()?;
        Some((column, column.values_of(self.index))).filter(|(_, values)| !values.is_empty())
    }

    #[inline]
    fn span(&self, column: usize, cells: &Column, at: usize) -> Span {
        let value = at - cells.first_value_of(self.row);
        Address { column, row: self.batch_start + self.row, value }.as_span(self.columns.len())
    }

    pub fn bytes(&self, column: usize) -> Option<&[u8]> {
        self.cell(column).and_then(|(cells, values)| cells.bytes(values.start))
    }
}

impl Row for Cells<'_> {
    #[inline]
    fn plain_number(&self, column: usize) -> Option<f64> {
        let (cells, values) = self.cell(column).filter(|(_, values)| values.len() == 1)?;
        cells.value(values.start).number()
    }

    #[inline]
    fn value(&self, column: usize) -> (Value, Span) {
        match self.cell(column) {
            Some((cells, values)) if values.len() == 1 => {
                (cells.value(values.start), self.span(column, cells, values.start))
            }
            Some(_) => {
                let why = "is a list; give a column with one number in each row";
                (Value::Bad(why.into()), Span::default())
            }
            None => (Value::Missing, Span::default()),
        }
    }

    fn values(&self, column: usize) -> Vec<(Value, Span)> {
        let Some((cells, values)) = self.cell(column) else { return Vec::new() };
        if values.len() > 4 && cells.list_starts(self.index).skip(1).any(|starts| starts) {
            let why = "is a list of several boxes, where one is wanted";
            return vec![(Value::Bad(why.into()), Span::default())];
        }
        if let Some(text) = cells.bytes(values.start).filter(|_| values.len() == 1) {
            let parts = split_numbers(text).into_iter();
            return parts.map(|part| (Value::of_text(&text[part]), Span::default())).collect();
        }
        let read = |at: usize| (cells.value(at), self.span(column, cells, at));
        cells.with_nulls(self.index).take(9).map(|at| at.map(read).unwrap_or_default()).collect()
    }

    #[inline]
    fn four_numbers(&self, column: usize) -> Option<(Bounds, [Span; 4])> {
        let (cells, values) = self.cell(column)?;
        if values.len() != 4 || cells.with_nulls(self.index).size_hint().0 != 4 {
            return None;
        }
        let spans = [0, 1, 2, 3].map(|nth| self.span(column, cells, values.start + nth));
        Some((cells.four_numbers(values.start)?, spans))
    }

    fn has_points(&self, column: usize) -> bool {
        self.cell(column).is_some_and(|(cells, values)| match cells.bytes(values.start) {
            Some(text) => points::is_list(text, 3),
            None => {
                let in_pairs = (0..values.len()).map(|nth| nth % 2 == 0);
                values.len() >= 6 && cells.list_starts(self.index).eq(in_pairs)
            }
        })
    }

    fn place_shown(&self, column: usize) -> Option<BoxColumns> {
        let (_, values) = self.cell(column)?;
        let is_shape = [4, 8].contains(&values.len()) || self.has_points(column);
        is_shape.then_some(BoxColumns::Packed(column, BoxFormat::Xyxy))
    }

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()> {
        let Some((cells, values)) = self.cell(column) else { return Ok(()) };
        match (self.native, cells.bytes(values.start)) {
            (Some(native), _) => native.trace(cells, self.cell(native.y), self.index, shape),
            (None, Some(binary @ [0 | 1, ..])) => wkb::read(binary, shape)?,
            (None, Some(list @ [b'[', ..])) => points::read(list, shape),
            (None, Some(text)) => wkt::read(text, shape)?,
            (None, None) if values.len() >= 6 => {
                shape.cover();
                shape.coordinates(values.map(|at| cells.value(at)));
            }
            (None, None) => shape.reject(
                Code::NotANumber,
                "is neither WKB nor WKT; name another column as the geometry",
            ),
        }
        Ok(())
    }

    #[inline(always)]
    fn text(&self, column: usize, records: &mut Records) -> Text {
        self.cell(column).map_or(Text::default(), |(column, values)| {
            column.with_text(values.start, |text| records.store(text))
        })
    }

    fn key(&self, column: usize) -> u64 {
        self.cell(column).map_or(0, |(column, values)| column.with_text(values.start, key_of))
    }
}
