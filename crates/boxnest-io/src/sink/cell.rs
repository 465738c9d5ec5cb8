//! Users' text in the tables that boxnest composes.

use crate::report::Cell;
use crate::value::{Number, write_cell};
use std::io::Write;

/// Writes a line of CSV.
pub fn write_row<'a>(cells: impl Iterator<Item = Cell<'a>>, line: &mut Vec<u8>) {
    for cell in cells {
        // Writing to memory cannot fail.
        match cell {
            Cell::Text(text) => write_cell(&text, line),
            Cell::Ordinal(Some(number)) => _ = write!(line, "{number}"),
            Cell::Number(Some(number)) if number.is_finite() => {
                _ = write!(line, "{}", Number(number))
            }
            Cell::Ordinal(None) | Cell::Number(_) => {}
        }
        line.push(b',');
    }
    line.pop();
    line.push(b'\n');
}

/// The header of a table.
pub fn header_row<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let mut line = Vec::new();
    write_row(names.into_iter().map(|name| Cell::Text(name.into())), &mut line);
    line
}
