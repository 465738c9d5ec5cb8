//! A short cut for the usual row: one line, a cell for each column, and a valid box of plain
//! numbers. Any other row is left to the general reader, which would read these the same.

use boxnest::Aabb;
use fearless_simd::{dispatch, prelude::*, u8x64};

use crate::decode::vector::QuotedCells;
use crate::model::{Bounds, BoxFormat, Records, Span};
use crate::value::Digits;

/// Columns are numbered in a byte, so that no index into a row's cells needs a check.
type Starts = [u32; 257];
const MOST_COLUMNS: usize = 250;
/// The rows that go through each step together.
const BATCH: usize = 32;

/// Working memory, kept from call to call.
pub struct Buffers {
    starts: Starts,
    rows: [Span; BATCH],
    ids: [Span; BATCH],
    cells: [[Span; 4]; BATCH],
    digits: Digits<{ 4 * BATCH }>,
    boxes: [Bounds; BATCH],
}

impl Default for Buffers {
    fn default() -> Self {
        Self {
            starts: [0; _],
            rows: Default::default(),
            ids: Default::default(),
            cells: Default::default(),
            digits: Digits::default(),
            boxes: Default::default(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct PlainRows {
    width: usize,
    columns: [u8; 4],
    id: Option<u8>,
    format: BoxFormat,
    delimiter: u8,
    point: u8,
}

impl PlainRows {
    pub fn new(
        width: usize,
        (columns, format): ([usize; 4], BoxFormat),
        id: Option<usize>,
        [delimiter, point]: [u8; 2],
    ) -> Option<Self> {
        let columns = columns.map(|column| column as u8);
        let id = id.map(|column| column as u8);
        let is_fit = width <= MOST_COLUMNS && delimiter != b' ';
        is_fit.then_some(Self { width, columns, id, format, delimiter, point })
    }

    /// Reads the usual rows from `start` on, and returns where they end.
    pub fn read(
        self,
        text: &[u8],
        start: usize,
        buffers: &mut Buffers,
        records: &mut Records,
    ) -> usize {
        dispatch!(boxnest::internal::instructions(), simd => self.read_with(simd, text, start, buffers, records))
    }

    #[inline(always)]
    fn read_with<S: Simd>(
        self,
        simd: S,
        text: &[u8],
        mut at: usize,
        Buffers { starts, rows, ids, cells, digits, boxes }: &mut Buffers,
        records: &mut Records,
    ) -> usize {
        // What is read beyond an unusual row is read again, so batches start small.
        let mut most = 1;
        loop {
            let [a, b, c, d] = self.columns;
            let mut len = 0;
            while len < most.min(BATCH)
                && let Some(end) = self.split(simd, text, at, starts)
            {
                rows[len] = (at..end).into();
                ids[len] = self.id.map_or(Span::default(), |column| cell(starts, column));
                cells[len] = [cell(starts, a), cell(starts, b), cell(starts, c), cell(starts, d)];
                len += 1;
                at = end;
            }
            let read = digits.read(simd, (text, self.point), &cells[..len], boxes);
            let valid = self.make_bounds(&mut boxes[..read]);
            records.push_boxes(&boxes[..valid], &rows[..valid], &ids[..valid]);
            if valid < most {
                return rows[valid..len].first().map_or(at, |row| row.start());
            }
            most = BATCH.min(2 * most);
        }
    }

    /// Turns numbers into bounds, as far as those are valid, and returns how many.
    #[inline(always)]
    fn make_bounds(&self, boxes: &mut [Bounds]) -> usize {
        let all_valid =
            || boxes.iter().fold(true, |all, &bounds| all & Aabb::try_from(bounds).is_ok());
        if self.format == BoxFormat::Xyxy && all_valid() {
            return boxes.len();
        }
        let made = boxes
            .iter_mut()
            .map_while(|numbers| to_bounds(self.format, *numbers).map(|bounds| *numbers = bounds));
        made.count()
    }

    /// Notes where each cell starts, and where one more would. Returns where the next row starts.
    #[inline(always)]
    fn split<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        start: usize,
        starts: &mut Starts,
    ) -> Option<usize> {
        let mut at = start;
        let mut count = 1;
        let mut quotes = QuotedCells::AT_ROW_START;
        starts[0] = start as u32;
        loop {
            let block: &[u8; 65] = text.get(at..)?.first_chunk()?;
            let (separators, stops) =
                quotes.step(u8x64::from_slice(simd, &block[..64]), self.delimiter)?;
            let mut delimiters = separators & !stops & stops.wrapping_sub(1);
            let total = count + delimiters.count_ones() as usize;
            if total > self.width {
                return None;
            }
            while count < total {
                for start in &mut starts[count..count + 4] {
                    *start = at as u32 + delimiters.trailing_zeros() + 1;
                    delimiters &= delimiters.wrapping_sub(1);
                }
                count += 4;
            }
            count = total;
            if stops != 0 {
                let stop = stops.trailing_zeros() as usize;
                starts[count] = (at + stop + 1) as u32;
                let is_crlf = block[stop..stop + 2] == *b"\r\n";
                return (count == self.width).then_some(at + stop + 1 + usize::from(is_crlf));
            }
            at += 64;
        }
    }
}

#[inline(always)]
fn cell(starts: &Starts, column: u8) -> Span {
    let column = usize::from(column);
    (starts[column] as usize..starts[column + 1] as usize - 1).into()
}

#[inline(never)]
fn to_bounds(format: BoxFormat, numbers: [f64; 4]) -> Option<Bounds> {
    format.to_box(numbers).ok().map(Aabb::to_array)
}
