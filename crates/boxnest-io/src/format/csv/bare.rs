//! Tables of bare numbers. With no header, nothing says which columns are the box.

use crate::format::interface::Probe;
use crate::model::{Choice, Error, Result};
use crate::value::number;

/// Refuses a file whose first row has too many numbers for a label, and lists what they often are.
pub fn refuse_bare_numbers(probe: &Probe) -> Result<()> {
    let line = probe.start().split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    let cells = || line.split(|&byte| byte == b',').take(12);
    let numbers: Vec<_> = cells().map_while(|cell| number::whole(cell.trim_ascii())).collect();
    let is_in_pixels = numbers.iter().skip(2).any(|&number| number > 2.0);
    if probe.request.read.columns.is_some() || !is_in_pixels {
        return Ok(());
    }
    let mut guesses = Vec::new();
    let mut choices = Vec::new();
    if (8..=10).contains(&numbers.len()) {
        guesses.push("four corners");
        choices.push(numbered(1..=8));
    }
    let is_all_numbers = numbers.len() == cells().count();
    let starts_with_ids = numbers.iter().take(2).all(|number| number.fract() == 0.0);
    if [6, 7, 9, 10].contains(&numbers.len()) && is_all_numbers && starts_with_ids {
        guesses.push("MOT's frame, id, left, top, width, height");
        choices.push(numbered(3..=6).and("box-format", "xywh"));
    }
    if choices.is_empty() {
        return Ok(());
    }
    let why = format!(
        "has no header; its numbers may be {}. Say which are the box",
        guesses.join(", or ")
    );
    Err(Error::new(why).with_choices(choices))
}

fn numbered(columns: impl IntoIterator<Item = usize>) -> Choice {
    let numbers: Vec<_> = columns.into_iter().map(|column| column.to_string()).collect();
    Choice::of("columns", numbers.join(","))
}
