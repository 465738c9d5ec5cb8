//! Users' text in the tables that boxnest composes.

use crate::value::number;
/// Writes a CSV cell that a spreadsheet will not run as a formula.
pub fn write_cell(text: &str, line: &mut Vec<u8>) {
    let is_number = || number::whole(text.as_bytes()).is_some_and(f64::is_finite);
    let is_formula = text.starts_with(['\t', '\r'])
        || (text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number());
    // Some spreadsheets split on semicolons and tabs too.
    let is_quoted = text.bytes().any(|byte| b",\"\r\n;\t".contains(&byte));
    line.extend(is_quoted.then_some(b'"').into_iter().chain(is_formula.then_some(b'\'')));
    if is_quoted {
        line.extend(text.replace('"', "\"\"").bytes().chain([b'"']));
    } else {
        line.extend_from_slice(text.as_bytes());
    }
}
