//! Users' text as a cell of CSV, which a spreadsheet will not run as a formula.

use super::number;

pub fn is_formula(text: &str) -> bool {
    let is_number = || number::whole(text.as_bytes()).is_some_and(f64::is_finite);
    text.starts_with(['\t', '\r'])
        || (text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number())
}

pub fn write_cell(text: &str, line: &mut Vec<u8>) {
    write_cell_among(text, b",", line);
}

/// `delimiters` are those of the table.
pub fn write_cell_among(text: &str, delimiters: &[u8], line: &mut Vec<u8>) {
    // Some spreadsheets split on semicolons and tabs too, and a comma might start a formula in the next cell.
    let has_comma = text.contains(',') && text.contains(['=', '+', '-', '@']);
    let is_quoted = has_comma
        || text.bytes().any(|byte| b"\"\r\n;\t".contains(&byte) || delimiters.contains(&byte));
    if is_quoted {
        line.push(b'"');
    }
    if is_formula(text) {
        line.push(b'\'');
    }
    if is_quoted {
        line.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        line.push(b'"');
    } else {
        line.extend_from_slice(text.as_bytes());
    }
}
