//! Users' text in the tables that boxnest composes.

use crate::report::Cell;
use crate::value::{Number, number};
use std::io::Write;

/// Writes a CSV cell that a spreadsheet will not run as a formula.
pub fn write_cell(text: &str, line: &mut Vec<u8>) {
    let is_number = || number::whole(text.as_bytes()).is_some_and(f64::is_finite);
    let is_formula = text.starts_with(['\t', '\r'])
        || (text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number());
    // Some spreadsheets split on semicolons and tabs too.
    let is_quoted = text.bytes().any(|byte| b",\"\r\n;\t".contains(&byte));
    if is_quoted {
        line.push(b'"');
    }
    if is_formula {
        line.push(b'\'');
    }
    if is_quoted {
        line.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        line.push(b'"');
    } else {
        line.extend_from_slice(text.as_bytes());
    }
}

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
