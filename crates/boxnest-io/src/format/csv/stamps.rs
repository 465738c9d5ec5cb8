//! Writes each record's verdict into its row, in the table's own spelling.

use super::header::{Header, NO_DELIMITER};
use crate::decode::delimited::{Rows, content};
use crate::model::{Chunk, Content, Edit, Records, STAMP_FIELDS, Span, Stamp, StampValue};
use crate::value::{DecimalMark, Number, write_cell_among};

pub struct StampColumns {
    /// The column of each field that the table has already.
    known: [Option<usize>; 5],
    width: usize,
    delimiter: u8,
    has_decimal_commas: bool,
}

impl StampColumns {
    /// `None` for a table with no header, in which new columns would have no names.
    pub fn of(
        text: &[u8],
        header: &Header,
        sample: &[Vec<Span>],
        mark: DecimalMark,
    ) -> Option<Self> {
        let names = &header.plan.names;
        let has_header = !header.is_missing() && header.end > 0;
        // Where the boxes are whole numbers, another column may show the mark.
        let shown = || {
            sample
                .iter()
                .flatten()
                .find_map(|&cell| DecimalMark::shown_by(content(text, cell).of(text)))
        };
        has_header.then(|| Self {
            known: STAMP_FIELDS
                .map(|field| names.iter().position(|name| name.eq_ignore_ascii_case(field.name))),
            width: names.len(),
            delimiter: header.delimiter,
            has_decimal_commas: mark == DecimalMark::Comma
                || (mark == DecimalMark::Either && shown() == Some(DecimalMark::Comma)),
        })
    }

    pub fn edits(&self, chunk: &Chunk, records: &Records, stamps: &[Stamp]) -> Vec<Edit> {
        let text = &chunk.text[..];
        let names = || STAMP_FIELDS.map(|field| field.name.to_owned());
        let mut stamped = records.spans.iter().zip(stamps).peekable();
        let mut rows = Rows::new(text, 0, self.delimiter);
        let mut cells = Vec::new();
        let mut edits = Vec::new();
        while let Some(row) = rows.next(&mut cells) {
            if let Some((_, stamp)) = stamped.next_if(|(span, _)| span.start() < row.span.end) {
                self.edit_row(
                    text,
                    &cells,
                    stamp.values().map(|value| self.spell(value)),
                    &mut edits,
                );
            } else if cells.iter().any(|&cell| !content(text, cell).is_empty()) {
                // Only the last of the rows above the records is a header. One among them is a repeated header.
                if chunk.content == Content::Header {
                    edits.clear();
                }
                self.edit_row(text, &cells, names(), &mut edits);
            }
        }
        edits
    }

    fn new_delimiter(&self) -> u8 {
        if self.delimiter == NO_DELIMITER { b',' } else { self.delimiter }
    }

    fn spell(&self, value: StampValue) -> String {
        let text = match value {
            StampValue::Text(Some(text)) => text.into_owned(),
            StampValue::Number(Some(number)) if self.has_decimal_commas => {
                Number(number).to_string().replace('.', ",")
            }
            StampValue::Number(Some(number)) => Number(number).to_string(),
            StampValue::Text(None) | StampValue::Number(None) => String::new(),
        };
        // Where spaces delimit, an empty cell would not be seen.
        if text.is_empty() && self.delimiter == b' ' {
            return "\"\"".to_owned();
        }
        let mut cell = Vec::new();
        write_cell_among(&text, &[self.new_delimiter()], &mut cell);
        String::from_utf8_lossy(&cell).into()
    }

    /// A row that is too short is filled up. In one that is too long, the new cells go under their names.
    fn edit_row(&self, text: &[u8], cells: &[Span], values: [String; 5], edits: &mut Vec<Edit>) {
        let cells = &cells[..cells.len().min(self.width)];
        let Some(last) = cells.last() else { return };
        let mut added = vec![self.spell(StampValue::Text(None)); self.width - cells.len()];
        for (column, value) in self.known.into_iter().zip(values) {
            match column {
                Some(column) if column < cells.len() => edits.push((cells[column], value)),
                Some(column) => added[column - cells.len()] = value,
                None => added.push(value),
            }
        }
        let mut ending = String::new();
        // A table of one column may have commas in its cells, and those now need quotes.
        if self.delimiter == NO_DELIMITER
            && last.of(text).contains(&b',')
            && !last.of(text).trim_ascii().starts_with(b"\"")
        {
            edits.push(((last.start()..last.start()).into(), "\"".into()));
            let quotes = memchr::memchr_iter(b'"', last.of(text)).map(|at| last.start() + at);
            edits.extend(quotes.map(|at| ((at..at).into(), "\"".into())));
            ending.push('"');
        }
        for value in added {
            ending.push(self.new_delimiter().into());
            ending += &value;
        }
        edits.push(((last.end()..last.end()).into(), ending));
    }
}
