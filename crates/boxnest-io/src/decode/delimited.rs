//! Rows of cells, as RFC 4180 has them and as people really save them.
//!
//! A quote opens a cell only at its start. One that would run over a line break and not end at a
//! cell's end is a stray, and costs its own line alone.

use std::ops::Range;

use memchr::{memchr, memchr2};

use super::lines::{self, CutAt};
use super::vector;
use crate::model::{Chunk, Content, Cutter, Result, Span, limits};
use crate::source::{CHUNK_BYTES, Input};

enum Quote {
    /// The place after the closing quote.
    Closed(usize),
    Stray,
    /// The text ends before the quote is closed.
    Open,
}

#[inline]
fn closing_quote(text: &[u8], open: usize, delimiter: u8) -> Quote {
    let mut at = open + 1;
    loop {
        let Some(found) = memchr(b'"', &text[at..]) else { return Quote::Open };
        at += found + 1;
        if text.get(at) != Some(&b'"') {
            break;
        }
        at += 1;
    }
    let next = text[at..].iter().find(|&&byte| byte != b' ' || byte == delimiter);
    let ends_cell = next.is_none_or(|byte| [delimiter, b'\n', b'\r'].contains(byte));
    if ends_cell || memchr2(b'\n', b'\r', &text[open..at]).is_none() {
        Quote::Closed(at)
    } else {
        Quote::Stray
    }
}

/// Cuts a table at the ends of rows. Its first `header_len` bytes hold no records.
pub fn cutter(input: Input, delimiter: u8, header_len: usize) -> Box<dyn Cutter> {
    let cut_at = CutAt::new(input, move |text: &[u8]| last_boundary(text, delimiter));
    Box::new(RowCutter { cut_at: cut_at.after_header(header_len), delimiter })
}

struct RowCutter<F> {
    cut_at: CutAt<F>,
    delimiter: u8,
}

impl<F: Fn(&[u8]) -> Option<usize> + Send> Cutter for RowCutter<F> {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let is_filled = self.cut_at.cut(chunk)?;
        // The search for a stray quote's partner may have passed millions of rows.
        if chunk.content == Content::Records
            && chunk.text.len() > 4 * CHUNK_BYTES
            && let Some(first) = Rows::new(&chunk.text, 0, self.delimiter).next(&mut Vec::new())
        {
            self.cut_at.input.take_back(first.span.end, chunk);
        }
        Ok(is_filled)
    }
}

/// The place after the last whole row of `text`, which starts with a row and has more to come.
fn last_boundary(text: &[u8], delimiter: u8) -> Option<usize> {
    let text = &text[..lines::last_boundary(text)?];
    if memchr(b'"', text).is_none() || vector::quotes_stay_in_their_lines(text, delimiter) {
        return Some(text.len());
    }
    // Line breaks in `unquoted..` are known to end rows, as far as the next quoted cell.
    let mut boundary = None;
    let mut unquoted = 0;
    let mut at = 0;
    while let Some(quote) = memchr(b'"', &text[at..]).map(|found| at + found) {
        at = quote + 1;
        let before = text[..quote].iter().rfind(|&&byte| byte != b' ' || byte == delimiter);
        if before.is_none_or(|byte| [delimiter, b'\n', b'\r'].contains(byte)) {
            let start = unquoted;
            boundary = lines::last_boundary(&text[start..at]).map(|end| start + end).or(boundary);
            match closing_quote(text, quote, delimiter) {
                Quote::Closed(end) => (unquoted, at) = (end, end),
                Quote::Stray => unquoted = at,
                Quote::Open => return boundary,
            }
        }
    }
    Some(text.len())
}

pub struct RowSpan {
    /// The bytes of the row, with its line break.
    pub span: Range<usize>,
    pub has_stray_quote: bool,
}

pub struct Rows<'a> {
    text: &'a [u8],
    delimiter: u8,
    has_quotes: bool,
    at: usize,
    separators: Vec<u64>,
    /// The word of `separators` that holds `at`, and its bits from `at` on.
    word: usize,
    bits: u64,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], start: usize, delimiter: u8) -> Self {
        let separators = vector::separators(text, start, delimiter);
        let has_quotes = delimiter == b' ' || memchr(b'"', &text[start..]).is_some();
        let mut rows =
            Self { text, delimiter, has_quotes, at: start, separators, word: 0, bits: 0 };
        rows.seek(start);
        rows
    }

    #[inline(always)]
    fn seek(&mut self, at: usize) {
        self.word = at / 64;
        self.bits = self.separators.get(self.word).map_or(0, |bits| bits & u64::MAX << (at % 64));
    }

    #[inline(always)]
    fn next_separator(&mut self) -> usize {
        while self.bits == 0 {
            self.word += 1;
            match self.separators.get(self.word) {
                Some(&bits) => self.bits = bits,
                None => return self.text.len(),
            }
        }
        let at = self.word * 64 + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        at.min(self.text.len())
    }

    /// Moves past the quoted part of the cell at `start`. Returns whether its quote is a stray.
    #[inline]
    fn skip_quoted(&mut self, start: usize) -> bool {
        let open = start + self.text[start..].iter().take_while(|&&byte| byte == b' ').count();
        // Where spaces delimit, a run of them is one delimiter.
        let end = match self.text.get(open) {
            Some(b'"') => match closing_quote(self.text, open, self.delimiter) {
                Quote::Closed(end) => end,
                Quote::Stray | Quote::Open => return true,
            },
            _ => open,
        };
        self.seek(end);
        false
    }

    /// As [`Self::next`], for the row that starts at `start`, which is not before the next.
    #[inline(always)]
    pub fn row_at(&mut self, start: usize, cells: &mut Vec<Span>) -> Option<RowSpan> {
        if start != self.at {
            self.at = start;
            self.seek(start);
        }
        self.next(cells)
    }

    /// Reads the next row into `cells`, which keep their quotes and padding.
    #[inline(always)]
    pub fn next(&mut self, cells: &mut Vec<Span>) -> Option<RowSpan> {
        let text = self.text;
        let row_start = self.at;
        if row_start >= text.len() {
            return None;
        }
        cells.clear();
        let mut start = row_start;
        let mut has_stray_quote = false;
        loop {
            if self.has_quotes && matches!(text.get(start), Some(b'"' | b' ')) {
                has_stray_quote |= self.skip_quoted(start);
            }
            let end = self.next_separator();
            if cells.len() <= limits::COLUMNS {
                cells.push((start..end).into());
            }
            start = end + 1;
            match text.get(end) {
                Some(&byte) if byte == self.delimiter => continue,
                Some(b'\r') if text.get(start) == Some(&b'\n') => start = self.next_separator() + 1,
                _ => {}
            }
            self.at = start.min(text.len());
            return Some(RowSpan { span: row_start..self.at, has_stray_quote });
        }
    }
}

/// What a cell holds, without padding and outer quotes.
pub fn content(text: &[u8], cell: Span) -> Span {
    match cell.of(text).trim_ascii() {
        [b'"', inside @ .., b'"'] => Span::within(text, inside.trim_ascii()),
        plain => Span::within(text, plain),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Escape, Text};

    fn rows(text: &[u8]) -> Vec<(usize, Vec<String>)> {
        let mut rows = Rows::new(text, 0, b',');
        let mut cells = Vec::new();
        let mut all = Vec::new();
        while let Some(row) = rows.next(&mut cells) {
            let read = |&cell| Text::new(cell, Escape::Cell).read(text);
            all.push((
                row.span.end,
                cells.iter().map(|c| read(c).unwrap_or_default().into()).collect(),
            ));
        }
        all
    }

    #[test]
    fn agrees_with_the_csv_crate() {
        let mut rng = fastrand::Rng::with_seed(1);
        let cells = ["", "1.5", "12\" pipe", "\"a,b\"", "\"a\r\nb\"", "\"say \"\"x\"\"\"", "\"\""];
        for _ in 0..2000 {
            let mut text = String::new();
            for _ in 0..rng.usize(..20) {
                let row: Vec<_> = (0..rng.usize(2..6)).map(|_| cells[rng.usize(..7)]).collect();
                text += &(row.join(",") + ["\n", "\r\n", "\r"][rng.usize(..3)]);
            }
            let mut builder = csv::ReaderBuilder::new();
            let mut peer = builder.has_headers(false).flexible(true).from_reader(text.as_bytes());
            let want: Vec<Vec<String>> = peer.deserialize().map(Result::unwrap).collect();
            let got: Vec<_> = rows(text.as_bytes()).into_iter().map(|row| row.1).collect();
            assert_eq!(got, want, "{text:?}");
        }
    }

    #[test]
    fn cutting_anywhere_gives_the_same_rows() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let text: Vec<u8> =
                (0..rng.usize(..24)).map(|_| b"a,\"\"\n\r "[rng.usize(..7)]).collect();
            if let Some(cut) = last_boundary(&text[..rng.usize(..=text.len())], b',') {
                let mut halves = rows(&text[..cut]);
                halves.extend(rows(&text[cut..]).into_iter().map(|(end, row)| (cut + end, row)));
                assert_eq!(halves, rows(&text), "{:?} at {cut}", String::from_utf8_lossy(&text));
            }
        }
    }
}
