//! A sheet as CSV. Text is always in quotes, and a number never is.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use crate::decode::lines;
use crate::model::{Error, Result, Watch, limits};
use crate::value::Number;

pub enum Cell<'a> {
    Number(f64),
    Text(Cow<'a, str>),
}

impl Cell<'_> {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Text(text) if text.is_empty())
    }

    /// At most how many bytes it takes as CSV.
    fn size(&self) -> usize {
        match self {
            Self::Number(number) => Number(*number).to_string().len() + 1,
            Self::Text(text) => text.len() + text.matches('"').count() + 3,
        }
    }
}

/// What stands for a formula that no program has calculated. It is no number, so its record is invalid.
pub const NO_STORED_VALUE: &str = "#formula with no stored value";

#[derive(Clone)]
pub struct SheetName {
    pub name: String,
    pub is_visible: bool,
}

pub fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "the workbook is damaged or has a password ({why}); save it again without one, or as CSV"
    ))
}

pub struct Sheet {
    pub text: Vec<u8>,
    pub rows: RowNumbers,
}

/// Each line of the text at which the rows stop being in step with the lines, and the row that starts there.
/// Empty rows have no line, and a row with a line break in a cell has several.
#[derive(Default)]
pub struct RowNumbers(Vec<(u64, u64)>);

impl RowNumbers {
    pub fn of_line(&self, line: u64) -> u64 {
        let earlier = &self.0[..self.0.partition_point(|&(start, _)| start <= line)];
        earlier.last().map_or(line, |&(start, row)| row + (line - start))
    }
}

impl Sheet {
    /// Semicolons then stand between the cells.
    pub fn use_decimal_commas(&mut self) {
        let mut is_in_quotes = false;
        for byte in &mut self.text {
            match *byte {
                b'"' => is_in_quotes = !is_in_quotes,
                b',' if !is_in_quotes => *byte = b';',
                b'.' if !is_in_quotes => *byte = b',',
                _ => {}
            }
        }
    }
}

/// A row with something in it.
struct Row {
    /// Counted from 0.
    number: u32,
    last_column: u32,
    /// Where its cells start in the text.
    start: usize,
}

pub struct SheetWriter<'a> {
    /// The rows one after another, each as far as its last cell.
    text: Vec<u8>,
    rows: Vec<Row>,
    most_rows: usize,
    watch: &'a Watch,
}

fn too_large() -> Error {
    let limit = limits::SHEET_BYTES >> 20;
    Error::new(format!(
        "is larger than the limit of {limit} MiB as CSV; delete any cells far from the table, or save it as CSV"
    ))
}

impl<'a> SheetWriter<'a> {
    pub fn new(most_rows: usize, watch: &'a Watch) -> Self {
        Self { text: Vec::new(), rows: Vec::new(), most_rows, watch }
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() > self.most_rows
    }

    /// Adds the same cells to each of some rows. A few bytes can ask for billions, so their size is
    /// worked out first.
    pub fn add_repeated(&mut self, rows: Range<u32>, cells: &[(Range<u32>, Cell)]) -> Result<()> {
        let rows = rows.take(self.most_rows.saturating_add(1));
        if rows.len() > 1 {
            let sizes = cells.iter().map(|(columns, cell)| (columns.len() * cell.size()) as u64);
            let gaps = cells.last().map_or(0, |(columns, _)| u64::from(columns.start));
            if (sizes.sum::<u64>() + gaps).saturating_mul(rows.len() as u64)
                > limits::SHEET_BYTES as u64
            {
                return Err(too_large());
            }
        }
        for row in rows {
            for (columns, cell) in cells {
                columns.clone().try_for_each(|column| self.add((row, column), cell))?;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, (number, column): (u32, u32), cell: &Cell) -> Result<()> {
        if cell.is_empty() {
            return Ok(());
        }
        let commas = match self.rows.last_mut() {
            Some(row) if (number, column) <= (row.number, row.last_column) => {
                return Err(Error::new(
                    "has its cells out of order; open it in a spreadsheet, and save it again",
                ));
            }
            Some(row) if row.number == number => {
                column - std::mem::replace(&mut row.last_column, column)
            }
            _ => {
                self.watch.fail_if_cancelled()?;
                self.rows.push(Row { number, last_column: column, start: self.text.len() });
                column
            }
        };
        if self.text.len() + commas as usize > limits::SHEET_BYTES {
            return Err(too_large());
        }
        self.text.resize(self.text.len() + commas as usize, b',');
        match cell {
            Cell::Number(number) => write!(self.text, "{}", Number(*number))?,
            Cell::Text(text) => write!(self.text, "\"{}\"", text.replace('"', "\"\""))?,
        }
        Ok(())
    }

    /// Makes all rows as long as the longest, as a spreadsheet does when it saves CSV.
    pub fn finish(self) -> Result<Sheet> {
        let last_column = self.rows.iter().map(|row| row.last_column).max().unwrap_or(0);
        let padding = |row: &Row| (last_column - row.last_column) as usize;
        let len = self.text.len() + self.rows.iter().map(|row| padding(row) + 1).sum::<usize>();
        if len > limits::SHEET_BYTES {
            return Err(too_large());
        }
        let mut sheet = Sheet { text: Vec::with_capacity(len), rows: RowNumbers::default() };
        let ends = self.rows.iter().skip(1).map(|row| row.start).chain([self.text.len()]);
        let mut line = 1;
        for (row, end) in self.rows.iter().zip(ends) {
            let number = u64::from(row.number) + 1;
            if sheet.rows.of_line(line) != number {
                sheet.rows.0.push((line, number));
            }
            line += 1 + lines::count(&self.text, row.start..end);
            sheet.text.extend_from_slice(&self.text[row.start..end]);
            sheet.text.resize(sheet.text.len() + padding(row), b',');
            sheet.text.push(b'\n');
        }
        Ok(sheet)
    }
}
