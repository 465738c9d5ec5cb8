//! How a table spells its numbers: with decimal points, or with commas.

use super::stamps::StampColumns;
use crate::decode::delimited::content;
use crate::decode::table::place::BoxColumns;
use crate::decode::table::plan::Plan;
use crate::model::{Chunk, Edit, Editor, NumberPlace, Records, Result, Span, Stamp};
use crate::value::DecimalMark;

/// The mark that most numbers in a sample of rows show.
pub fn decimal_mark(text: &[u8], rows: &[Vec<Span>], plan: &Plan, delimiter: u8) -> DecimalMark {
    // The commas in a cell that holds a whole box stand between its numbers.
    let whole_box = match plan.inner {
        BoxColumns::Packed(column, _) | BoxColumns::Geometry(column) => Some(column),
        BoxColumns::Columns(..) | BoxColumns::Corners(_) => None,
    };
    let columns: Vec<_> = plan.box_columns().filter(|&column| Some(column) != whole_box).collect();
    let cells = rows.iter().flat_map(|row| columns.iter().filter_map(|&column| row.get(column)));
    let shown = cells.filter_map(|&cell| DecimalMark::shown_by(content(text, cell).of(text)));
    let commas_less_points: i64 =
        shown.map(|mark| if mark == DecimalMark::Comma { 1 } else { -1 }).sum();
    match commas_less_points {
        1.. => DecimalMark::Comma,
        ..0 => DecimalMark::Point,
        0 if delimiter == b';' => DecimalMark::Either,
        0 => DecimalMark::Unknown,
    }
}

pub struct Spelling {
    pub mark: DecimalMark,
    pub delimiter: u8,
    pub stamps: Option<StampColumns>,
}

impl Editor for Spelling {
    fn stamp(&self, chunk: &Chunk, records: &Records, stamps: &[Stamp]) -> Result<Vec<Edit>> {
        Ok(self
            .stamps
            .as_ref()
            .map_or_else(Vec::new, |columns| columns.edits(chunk, records, stamps)))
    }

    fn spell(&self, digits: String, place: NumberPlace) -> String {
        if self.mark != DecimalMark::Comma || !digits.contains('.') {
            return digits;
        }
        let digits = digits.replace('.', ",");
        let is_quoted = place.text[..place.number.start()].trim_ascii_end().ends_with(b"\"");
        if self.delimiter == b',' && !is_quoted { format!("\"{digits}\"") } else { digits }
    }
}
