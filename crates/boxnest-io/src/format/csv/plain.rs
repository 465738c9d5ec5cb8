//! A short cut for the usual row: no quotes, a cell for each column, and a valid box of plain
//! numbers. Any other row is left to the general reader, which would read these the same.

use boxnest::Aabb;
use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use crate::model::{Bounds, BoxFormat, Escape, Records, Span, Text};
use crate::value::{Digits, number};

/// Columns are numbered in a byte, so that no index into a row's cells needs a check.
type Starts = [u32; 257];
const MOST_COLUMNS: usize = 250;

/// The rows whose digits are gathered before any becomes a number.
const BATCH: usize = 32;

/// Working memory, kept from call to call.
pub struct Buffers {
    starts: Starts,
    /// With each row's span and id.
    rows: [(Digits, Span, Span); BATCH],
}

impl Default for Buffers {
    fn default() -> Self {
        Self { starts: [0; _], rows: Default::default() }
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
        let (columns, id) = (columns.map(|column| column as u8), id.map(|column| column as u8));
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
        dispatch!(Level::new(), simd => self.read_with(simd, text, start, buffers, records))
    }

    #[inline(always)]
    fn read_with<S: Simd>(
        self,
        simd: S,
        text: &[u8],
        mut at: usize,
        Buffers { starts, rows }: &mut Buffers,
        records: &mut Records,
    ) -> usize {
        loop {
            let (mut len, mut longer) = (0, None);
            while len < BATCH
                && let Some(end) = self.split(simd, text, at, starts)
            {
                let Some(digits) = Digits::of(simd, text, self.cells(starts), self.point) else {
                    longer = Some(end);
                    break;
                };
                rows[len] = (digits, Span::from(at..end), self.id(starts));
                (len, at) = (len + 1, end);
            }
            for (digits, span, id) in &rows[..len] {
                if !self.push(*span, *id, digits.values(simd), records) {
                    return span.start();
                }
            }
            match longer {
                Some(end) if self.push_longer(text, (at..end).into(), starts, records) => at = end,
                None if len == BATCH => {}
                _ => return at,
            }
        }
    }

    #[inline(always)]
    fn cells(&self, starts: &Starts) -> [Span; 4] {
        let [a, b, c, d] = self.columns;
        [cell(starts, a), cell(starts, b), cell(starts, c), cell(starts, d)]
    }

    #[inline(always)]
    fn id(&self, starts: &Starts) -> Span {
        self.id.map_or(Span::default(), |column| cell(starts, column))
    }

    /// Returns whether the box is valid, and so was added.
    #[inline(always)]
    fn push(&self, span: Span, id: Span, numbers: [f64; 4], records: &mut Records) -> bool {
        let bounds = match self.format {
            BoxFormat::Xyxy if Aabb::try_from(numbers).is_ok() => numbers,
            sized => match to_bounds(sized, numbers) {
                Some(bounds) => bounds,
                None => return false,
            },
        };
        records.push_box(span, Text::new(id, Escape::Cell), bounds);
        true
    }

    /// For a row with more digits, or an exponent.
    #[inline(never)]
    fn push_longer(&self, text: &[u8], span: Span, starts: &Starts, records: &mut Records) -> bool {
        match self.cells(starts).map(|cell| number::in_cell(text, cell, self.point)) {
            [Some(a), Some(b), Some(c), Some(d)] => {
                self.push(span, self.id(starts), [a, b, c, d], records)
            }
            _ => false,
        }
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
        let (mut at, mut count) = (start, 1);
        starts[0] = start as u32;
        loop {
            let block: &[u8; 65] = text.get(at..)?.first_chunk()?;
            let bytes = u8x64::from_slice(simd, &block[..64]);
            let stops =
                (bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r') | bytes.simd_eq(b'"')).to_bitmask();
            let before_stop = !stops & stops.wrapping_sub(1);
            let mut delimiters = bytes.simd_eq(self.delimiter).to_bitmask() & before_stop;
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
                let is_usual = count == self.width && block[stop] != b'"';
                return is_usual.then_some(at + stop + 1 + usize::from(is_crlf));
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
