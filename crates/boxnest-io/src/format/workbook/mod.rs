//! Workbooks. A sheet is turned into CSV and read as that, so that both follow the same conventions.

mod book;
mod ods;
mod sheet;

use std::path::Path;

use super::binary::guarded;
use super::{csv, resemblance};
use crate::decode::delimited::{Rows, content};
use crate::format::interface::Format;
use crate::model::{
    Chunk, Decoder, Edit, Editor, Error, ErrorKind, NumberPlace, Reader, Records, Result,
    Rewriting, Stamp, Unchecked, excerpt, message,
};
use crate::source::Input;
use crate::value::{DecimalMark, Request, is_formula, listed_numbers};
use book::Book;
use sheet::{RowNumbers, Sheet, SheetName};

pub const FORMAT: Format = Format {
    name: "xlsx",
    extensions: &["xlsx", "xlsm", "xls", "ods"],
    // Some programs save CSV or HTML under these names, so the first bytes count too.
    claims: |probe| {
        FORMAT.extensions.contains(&probe.extension)
            && (probe.head.starts_with(b"PK") || probe.head.starts_with(book::OLD_MAGIC))
    },
    open: |input, request| guarded(|| open(input, request)),
    is_binary: true,
    options: &["--layer", "--columns", "--geometry", "--box-format", "--decimal-comma", "--id"],
    written_only_as: &["csv"],
    ..Format::DEFAULT
};

/// The rows of each sheet that are read to see whether it has boxes.
const HEAD_ROWS: usize = 200;

fn open(input: Input, request: &Request) -> Result<Reader> {
    let mut book = Book::open(input, &request.watch)?;
    let mut request = request.with(|read| read.delimiter = Some(b','));
    let (name, has_other_boxes) = choose_sheet(&mut book, &request)?;
    let in_sheet = |error: Error| error.within(format_args!("sheet {}", excerpt(name.as_bytes())));
    let mut sheet = book.read(&name, usize::MAX, &request.watch).map_err(in_sheet)?;

    // Only numbers that were typed as text show the decimal mark. The others are then written with the same.
    let mark = match request.read.decimal_comma {
        true => DecimalMark::Comma,
        false => csv::mark_of_quoted_numbers(&sheet.text, &request).map_err(in_sheet)?,
    };
    let delimiter = if mark == DecimalMark::Comma { b';' } else { b',' };
    if mark == DecimalMark::Comma {
        sheet.use_decimal_commas();
    }
    request.read.delimiter = Some(delimiter);
    let Sheet { text, rows } = sheet;
    // Without the mark, Excel would not read the CSV that `filter` writes as UTF-8.
    let has_bom = !text.is_ascii();
    let Reader { cutter, decoder, mut info } =
        csv::open_with_mark(Input::in_memory(text)?, &request, Some(mark)).map_err(in_sheet)?;
    info.inner = format!("{} in the sheet {name}", info.inner).into();
    info.is_lines = false;
    info.has_bom = has_bom;
    if has_other_boxes {
        info.unchecked.insert(Unchecked::OtherBoxes);
    }
    if let Rewriting::Text(table) = info.rewriting {
        info.rewriting = Rewriting::Text(Box::new(AsCsv { table, delimiter }));
    }
    Ok(Reader { cutter, decoder: Box::new(SheetRows { table: decoder, rows }), info })
}

/// Returns the sheet's name, and whether a hidden one seems to hold boxes that cannot be read.
fn choose_sheet(book: &mut Book, request: &Request) -> Result<(String, bool)> {
    let sheets = book.sheets();
    let names: Vec<_> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let listed = |names: &[String]| {
        names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
    };
    if let Some(wanted) = &request.read.layer {
        let found =
            names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
        let missing = || {
            Error::new(message!(
                "has no sheet {}; give `--layer` one of {}",
                excerpt(wanted.as_bytes()),
                listed(&names)
            ))
        };
        return Ok((found.ok_or_else(missing)?.clone(), false));
    }
    let mut with_rows = Vec::new();
    let mut with_a_header = None;
    let mut with_anything = None;
    let mut has_other_boxes = false;
    let mut in_doubt = Vec::new();
    for SheetName { name, is_visible } in sheets {
        let head = book.read(&name, HEAD_ROWS, &request.watch)?.text;
        match csv::has_records(&head, request) {
            Ok(false) => _ = with_a_header.get_or_insert(name),
            Err(error) if error.kind == ErrorKind::Unrecognised => {
                if !head.is_empty() {
                    with_anything.get_or_insert(name.clone());
                }
                // Its header may be misspelt, or come after many rows of notes.
                if may_hold_boxes(book.read(&name, usize::MAX, &request.watch)?.text)? {
                    has_other_boxes |= !is_visible;
                    in_doubt.extend(is_visible.then_some(name));
                }
            }
            // A sheet that cannot be read without more flags has boxes too.
            Ok(true) | Err(_) => with_rows.push(name),
        }
    }
    if with_rows.len() > 1 {
        return Err(Error::new(message!(
            "has boxes in the sheets {}; choose one with `--layer NAME`",
            listed(&with_rows)
        ))
        .with_layers(&with_rows));
    }
    let chosen = with_rows.pop().or(with_a_header).or(in_doubt.first().cloned()).or(with_anything);
    let chosen = chosen.ok_or_else(|| Error::unrecognised("has nothing in its sheets"))?;
    in_doubt.retain(|name| *name != chosen);
    if !in_doubt.is_empty() {
        return Err(Error::new(message!(
            "may have boxes in {} as well as in the sheet \"{}\", under a header that boxnest does \
             not know; choose one with `--layer NAME`",
            listed(&in_doubt),
            chosen
        ))
        .with_layers(&[vec![chosen], in_doubt].concat()));
    }
    Ok((chosen, has_other_boxes))
}

/// Whether a sheet has a row with the four numbers of a box, or the two fractions of a point on a map.
fn may_hold_boxes(sheet: Vec<u8>) -> Result<bool> {
    let mut rows = Rows::new(&sheet, 0, b',');
    let mut cells = Vec::new();
    while rows.next(&mut cells).is_some() {
        let values = cells.iter().map(|&cell| content(&sheet, cell).of(&sheet));
        let numbers: Vec<_> =
            values.filter_map(|it| DecimalMark::Either.read(it).number()).collect();
        if numbers.len() >= 4 || numbers.iter().filter(|it| it.fract() != 0.0).count() >= 2 {
            return Ok(true);
        }
    }
    resemblance::seems_to_hold_boxes(Input::of(Path::new("sheet.txt"), sheet))
}

struct SheetRows {
    table: Box<dyn Decoder>,
    rows: RowNumbers,
}

impl Decoder for SheetRows {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        self.table.decode(chunk, records)
    }

    fn line_number(&self, line: u64) -> u64 {
        self.rows.of_line(line)
    }

    fn is_spreadsheet(&self) -> bool {
        true
    }
}

struct AsCsv {
    table: Box<dyn Editor>,
    delimiter: u8,
}

impl Editor for AsCsv {
    fn spell(&self, digits: String, place: NumberPlace) -> String {
        self.table.spell(digits, place)
    }

    fn stamp(&self, chunk: &Chunk, records: &Records, stamps: &[Stamp]) -> Result<Vec<Edit>> {
        self.table.stamp(chunk, records, stamps)
    }

    /// What was text in the workbook must not become a formula in the CSV.
    fn mend(&self, chunk: &Chunk, _: &Records, _: &[bool], edits: &mut Vec<Edit>) {
        let mut rows = Rows::new(&chunk.text, 0, self.delimiter);
        let mut cells = Vec::new();
        while rows.next(&mut cells).is_some() {
            for cell in &cells {
                let [b'"', text @ .., b'"'] = cell.of(&chunk.text) else { continue };
                if is_formula(&String::from_utf8_lossy(text))
                    && listed_numbers(text).any(|value| value.number().is_none())
                {
                    edits.push(((cell.start() + 1..cell.start() + 1).into(), "'".into()));
                }
            }
        }
    }
}
