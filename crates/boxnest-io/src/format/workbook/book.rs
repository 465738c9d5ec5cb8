//! Opens a workbook of any kind with `calamine`, and goes through the cells of a sheet.

use std::fs::File;
use std::io::BufReader;

use calamine::{Data, DataRef, Ods, Range, Reader, SheetType, Xls, XlsOptions, Xlsx};

use super::sheet::{Cell, Sheet, SheetWriter};
use crate::model::{Error, Result, Watch};
use crate::source::{Input, Stored, Zip, refuse_bomb};

/// How `.xls` files begin, and also newer workbooks that have a password.
pub const OLD_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

/// An `.xls` is held whole, with its empty cells. This is as many as its one largest sheet can have.
const MOST_OLD_CELLS: usize = 65_536 * 256;

type Source = BufReader<File>;

pub struct Book {
    kind: Kind,
    _file: Stored,
}

enum Kind {
    Xlsx(Box<Xlsx<Source>>),
    Xls(Box<Xls<Source>>),
    Ods(Box<Ods<Source>>),
}

fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "the workbook is damaged or has a password ({why}); save it again without one, or as CSV"
    ))
}

impl Book {
    pub fn open(input: Input) -> Result<Self> {
        let is_old = input.window.starts_with(OLD_MAGIC);
        let file = input.store()?;
        let source = BufReader::with_capacity(1 << 16, File::open(&file.path)?);
        if is_old {
            let mut options = XlsOptions::default();
            options.max_cells = MOST_OLD_CELLS;
            return Ok(Self {
                kind: Kind::Xls(Xls::new_with_options(source, options).map_err(unreadable)?.into()),
                _file: file,
            });
        }
        let members = Zip::open(&file.path)?.members;
        refuse_bomb(members.iter().filter(|member| member.name.ends_with(".xml")))?;
        let kind = match members.iter().any(|member| member.name == "content.xml") {
            true => Kind::Ods(Ods::new(source).map_err(unreadable)?.into()),
            false => Kind::Xlsx(Xlsx::new(source).map_err(unreadable)?.into()),
        };
        Ok(Self { kind, _file: file })
    }

    /// Those that have cells, and not a chart.
    pub fn sheet_names(&self) -> Vec<String> {
        let sheets = match &self.kind {
            Kind::Xlsx(book) => book.sheets_metadata(),
            Kind::Xls(book) => book.sheets_metadata(),
            Kind::Ods(book) => book.sheets_metadata(),
        };
        sheets
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    /// Reads no more than `most_rows` that have something in them.
    pub fn read(&mut self, name: &str, most_rows: usize, watch: &Watch) -> Result<Sheet> {
        let mut sheet = SheetWriter::new(most_rows, watch);
        match &mut self.kind {
            // Cell by cell, so that the size which a sheet declares costs nothing.
            Kind::Xlsx(book) => {
                let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
                while let Some(cell) =
                    cells.next_cell_with_formula_metadata().map_err(unreadable)?
                    && !sheet.is_full()
                {
                    let value = match cell.value {
                        DataRef::SharedString(text) => Cell::Text(text.into()),
                        DataRef::String(text) => Cell::Text(text.into()),
                        other => cell_of(&other.into(), cell.formula.is_some()),
                    };
                    sheet.add(cell.pos, value)?;
                }
            }
            Kind::Xls(book) => add_range(
                &book.worksheet_range(name).map_err(unreadable)?,
                &Range::empty(),
                &mut sheet,
            )?,
            Kind::Ods(book) => {
                let formulas = book.worksheet_formula(name).map_err(unreadable)?;
                add_range(&book.worksheet_range(name).map_err(unreadable)?, &formulas, &mut sheet)?;
            }
        }
        sheet.finish()
    }
}

fn add_range(
    values: &Range<Data>,
    formulas: &Range<String>,
    sheet: &mut SheetWriter,
) -> Result<()> {
    let corners =
        [values.start(), values.end(), formulas.start(), formulas.end()].into_iter().flatten();
    let Some((last_row, last_column)) = corners.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))) else {
        return Ok(());
    };
    let first_row =
        [values.start(), formulas.start()].into_iter().flatten().map(|(row, _)| row).min();
    for row in first_row.unwrap_or(0)..=last_row {
        if sheet.is_full() {
            break;
        }
        for place in (0..=last_column).map(|column| (row, column)) {
            let is_formula = formulas.get_value(place).is_some_and(|formula| !formula.is_empty());
            sheet
                .add(place, cell_of(values.get_value(place).unwrap_or(&Data::Empty), is_formula))?;
        }
    }
    Ok(())
}

fn cell_of(value: &Data, is_formula: bool) -> Cell<'static> {
    let text = match value {
        Data::Int(whole) => return Cell::Number(*whole as f64),
        Data::Float(number) => return Cell::Number(*number),
        Data::Empty if is_formula => "#formula with no stored value".to_owned(),
        Data::Bool(is_true) => if *is_true { "TRUE" } else { "FALSE" }.to_owned(),
        // A spreadsheet turns 8.5 into the 8th of May, and that must not be read as a number.
        Data::DateTime(time) if time.is_duration() => format!("{} days", time.as_f64()),
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        // Where an `.ods` has been indented, calamine takes that for part of the text.
        other => other.to_string().trim().to_owned(),
    };
    Cell::Text(text.into())
}
