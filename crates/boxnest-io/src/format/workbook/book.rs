//! Opens a workbook of any kind, and goes through the cells of a sheet.

use std::fs::File;
use std::io::{self, BufReader};

use calamine::{
    Data, DataRef, ExcelDateTime, Range, Reader, SheetType, SheetVisible, Xls, XlsOptions, Xlsx,
};

use super::ods::Ods;
use super::sheet::{Cell, NO_STORED_VALUE, Sheet, SheetName, SheetWriter, unreadable};
use crate::decode::markup::Document;
use crate::model::{Result, Watch, limits};
use crate::source::{Input, Stored, Zip, refuse_bomb};

/// How `.xls` files begin, and also newer workbooks that have a password.
pub const OLD_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

/// An `.xls` is held whole, with its empty cells. This is as many as its one largest sheet can have.
const MOST_OLD_CELLS: usize = 65_536 * 256;

type Source = BufReader<File>;

pub struct Book {
    kind: BookKind,
    _file: Stored,
}

enum BookKind {
    /// `is_uncalculated` says that its writer left the formulas to whoever opens it.
    Xlsx {
        book: Box<Xlsx<Source>>,
        is_uncalculated: bool,
    },
    Xls(Box<Xls<Source>>),
    Ods(Ods),
}

impl Book {
    pub fn open(input: Input, watch: &Watch) -> Result<Self> {
        let is_old = input.window.starts_with(OLD_MAGIC);
        let file = input.store()?;
        let source = BufReader::with_capacity(1 << 16, File::open(&file.path)?);
        if is_old {
            let mut options = XlsOptions::default();
            options.max_cells = MOST_OLD_CELLS;
            let book = Xls::new_with_options(source, options).map_err(unreadable)?;
            return Ok(Self { kind: BookKind::Xls(book.into()), _file: file });
        }
        let mut zip = Zip::open(&file.path)?;
        let mut parts = std::mem::take(&mut zip.members);
        parts.retain(|member| member.name.ends_with(".xml"));
        refuse_bomb(parts.iter())?;
        if let Some(content) = parts.iter().find(|part| part.name == "content.xml") {
            return Ok(Self {
                kind: BookKind::Ods(Ods::open(&mut zip, content, watch)?),
                _file: file,
            });
        }
        // A checksum is compared only at the end of its entry, and calamine stops before that.
        let mut settings = Vec::new();
        for part in &parts {
            watch.fail_if_cancelled()?;
            let whole = part.size.saturating_add(1);
            let read = match part.name.ends_with("workbook.xml") {
                true => zip.copy_start(part, whole.min(limits::RECORD_BYTES as u64), &mut settings),
                false => zip.copy_start(part, whole, &mut io::sink()),
            };
            read.map_err(unreadable)?;
        }
        let book = Xlsx::new(source).map_err(unreadable)?.into();
        let kind = BookKind::Xlsx { book, is_uncalculated: asks_to_be_calculated(&settings) };
        Ok(Self { kind, _file: file })
    }

    /// Those that have cells, and not a chart.
    pub fn sheets(&self) -> Vec<SheetName> {
        let sheets = match &self.kind {
            BookKind::Xlsx { book, .. } => book.sheets_metadata(),
            BookKind::Xls(book) => book.sheets_metadata(),
            BookKind::Ods(book) => return book.sheets.clone(),
        };
        let name = |sheet: &calamine::Sheet| SheetName {
            name: sheet.name.clone(),
            is_visible: sheet.visible == SheetVisible::Visible,
        };
        sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).map(name).collect()
    }

    /// Reads no more than `most_rows` that have something in them.
    pub fn read(&mut self, name: &str, most_rows: usize, watch: &Watch) -> Result<Sheet> {
        let mut sheet = SheetWriter::new(most_rows, watch);
        match &mut self.kind {
            // Cell by cell, so that the size which a sheet declares costs nothing.
            BookKind::Xlsx { book, is_uncalculated } => {
                let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
                while let Some(cell) =
                    cells.next_cell_with_formula_metadata().map_err(unreadable)?
                    && !sheet.is_full()
                {
                    let is_formula = cell.formula.is_some();
                    let value = match cell.value {
                        DataRef::SharedString(text) => Cell::Text(text.into()),
                        DataRef::String(text) => Cell::Text(text.into()),
                        DataRef::Empty if is_formula => Cell::Text(NO_STORED_VALUE.into()),
                        // XlsxWriter stores 0 in place of a value.
                        DataRef::Float(0.0) | DataRef::Int(0) if is_formula && *is_uncalculated => {
                            Cell::Text(NO_STORED_VALUE.into())
                        }
                        other => cell_of(&other.into()),
                    };
                    sheet.add(cell.pos, &value)?;
                }
            }
            BookKind::Xls(book) => {
                let formulas = book.worksheet_formula(name).map_err(unreadable)?;
                add_range(&book.worksheet_range(name).map_err(unreadable)?, &formulas, &mut sheet)?;
            }
            BookKind::Ods(book) => book.read(name, &mut sheet)?,
        }
        sheet.finish()
    }
}

fn asks_to_be_calculated(settings: &[u8]) -> bool {
    let Ok(document) = Document::xml(settings) else { return false };
    let mut all = document.elements().filter(|element| element.is("calcPr"));
    let flag = all.find_map(|element| element.values(["fullCalcOnLoad"])[0]);
    flag.is_some_and(|flag| matches!(flag.of(settings), b"1" | b"true"))
}

fn add_range(
    values: &Range<Data>,
    formulas: &Range<String>,
    sheet: &mut SheetWriter,
) -> Result<()> {
    let (Some((first_row, _)), Some((last_row, last_column))) = (values.start(), values.end())
    else {
        return Ok(());
    };
    let cell_at = |place| cell_of(values.get_value(place).unwrap_or(&Data::Empty));
    let is_formula = |place| formulas.get_value(place).is_some_and(|formula| !formula.is_empty());
    let places = |row| (0..=last_column).map(move |column| (row, column));
    // A formula may well come to an empty text. Where all do, none was ever calculated.
    let mut all_formulas = (first_row..=last_row).flat_map(places).filter(|&it| is_formula(it));
    let is_uncalculated = all_formulas.all(|place| cell_at(place).is_empty());
    for row in first_row..=last_row {
        if sheet.is_full() {
            break;
        }
        for place in places(row) {
            match is_uncalculated && is_formula(place) {
                true => sheet.add(place, &Cell::Text(NO_STORED_VALUE.into()))?,
                false => sheet.add(place, &cell_at(place))?,
            }
        }
    }
    Ok(())
}

fn cell_of(value: &Data) -> Cell<'static> {
    let text = match value {
        Data::Int(whole) => return Cell::Number(*whole as f64),
        Data::Float(number) => return Cell::Number(*number),
        Data::Bool(is_true) => if *is_true { "TRUE" } else { "FALSE" }.to_owned(),
        // A spreadsheet turns 8.5 into the 8th of May, and that must not be read as a number.
        Data::DateTime(time) => spell_time(time),
        other => other.to_string().trim().to_owned(),
    };
    Cell::Text(text.into())
}

/// A date, a time of day, both, or a duration, as a spreadsheet reads it back.
fn spell_time(time: &ExcelDateTime) -> String {
    const MILLISECONDS_IN_DAY: f64 = 86_400_000.0;
    let days = time.as_f64();
    if time.is_duration() || days < 1.0 {
        let sign = if days < 0.0 { "-" } else { "" };
        return format!("{sign}{}", clock((days.abs() * MILLISECONDS_IN_DAY).round() as u64));
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let date = format!("{year}-{month:02}-{day:02}");
    let seconds = (u64::from(hour) * 60 + u64::from(minute)) * 60 + u64::from(second);
    match seconds * 1000 + u64::from(milli) {
        0 => date,
        milliseconds => format!("{date} {}", clock(milliseconds)),
    }
}

fn clock(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match milliseconds % 1000 {
        0 => whole,
        rest => format!("{whole}.{rest:03}"),
    }
}
