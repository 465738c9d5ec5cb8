//! The attribute table with the fields of `--mark` at its end, in place of any that it had.

use super::code_page::CodePage;

use super::files::DbaseTable;
use crate::model::{Error, Result, STAMP_FIELDS, Span, Stamp, StampValue, message, stamp_field};
use crate::value::Number;

/// The bytes of the header's own part, and of what it says about each field.
const DESCRIPTION: usize = 32;
/// As GDAL has them for real numbers. The shortest spelling of any number fits, with an exponent if need be.
const NUMBER_WIDTH: u8 = 24;
const NUMBER_PLACES: u8 = 15;
const MOST_TEXT_WIDTH: usize = 254;
/// Esri's programs open no table with more fields.
const MOST_FIELDS: usize = 255;

pub struct StampedTable {
    pub header: Vec<u8>,
    /// The parts of an old row that stay.
    kept: Vec<Span>,
    widths: [u8; 5],
    encoding: CodePage,
}

impl StampedTable {
    pub fn new(old: Option<&DbaseTable>, longest_id: usize, encoding: CodePage) -> Result<Self> {
        if matches!(encoding, CodePage::Unknown) {
            return Err(Error::new(message!(
                "its table is in a code page that boxnest does not know, so `--mark` cannot write \
                 into it; name that with `--encoding`, or convert it with ogr2ogr out.gpkg FILE"
            )));
        }
        let mut empty = vec![0; DESCRIPTION];
        empty[..4].copy_from_slice(&[3, 100, 1, 1]);
        empty.push(b'\r');
        let old_header = old.map_or(&empty, |table| &table.header);
        let mut header = old_header[..DESCRIPTION].to_vec();
        let mut rest = &old_header[DESCRIPTION..];
        // A row starts with a flag.
        let mut kept = vec![Span::from(0..1)];
        for (name, cell) in old.into_iter().flat_map(|table| table.fields(encoding)) {
            let description = rest.split_off(..DESCRIPTION).unwrap_or_default();
            if stamp_field(name.as_bytes()).is_none() {
                header.extend_from_slice(description);
                kept.push(cell);
            }
        }
        let id_width = longest_id.clamp(1, MOST_TEXT_WIDTH);
        let widths = [
            "straddling".len() as u8,
            "min_x max_x min_y max_y".len() as u8,
            NUMBER_WIDTH,
            NUMBER_WIDTH,
            id_width as u8,
        ];
        for (field, width) in STAMP_FIELDS.iter().zip(widths) {
            let mut description = [0; DESCRIPTION];
            description[..field.name.len()].copy_from_slice(field.name.as_bytes());
            description[11] = if field.is_number { b'N' } else { b'C' };
            description[16] = width;
            description[17] = if field.is_number { NUMBER_PLACES } else { 0 };
            header.extend(description);
        }
        header.extend_from_slice(rest);
        let row_len = kept
            .iter()
            .map(|cell| cell.end() - cell.start())
            .chain(widths.map(usize::from))
            .sum::<usize>();
        // The first of the kept parts is the flag, and no field.
        let has_room = kept.len() - 1 + STAMP_FIELDS.len() <= MOST_FIELDS;
        let (Ok(header_len), Ok(row_len), true) =
            (u16::try_from(header.len()), u16::try_from(row_len), has_room)
        else {
            return Err(Error::new(message!(
                "its table has no room for the fields of `--mark`, since it may have only {}; convert it with ogr2ogr out.gpkg FILE",
                MOST_FIELDS
            )));
        };
        header[8..10].copy_from_slice(&header_len.to_le_bytes());
        header[10..12].copy_from_slice(&row_len.to_le_bytes());
        Ok(Self { header, kept, widths, encoding })
    }

    pub fn row(&self, old: &[u8], stamp: &Stamp) -> Result<Vec<u8>> {
        let mut row = Vec::new();
        for cell in &self.kept {
            let end = row.len() + cell.end() - cell.start();
            row.extend_from_slice(cell.of(old));
            row.resize(end, b' ');
        }
        for (value, width) in stamp.values().into_iter().zip(self.widths.map(usize::from)) {
            let end = row.len() + width;
            match value {
                StampValue::Text(text) => {
                    row.extend(self.encode(&text.unwrap_or_default(), width)?)
                }
                StampValue::Number(Some(number)) => {
                    row.extend(format!("{:>width$}", Number(number).to_string()).bytes())
                }
                StampValue::Number(None) => row.resize(end, b'*'),
            }
            row.resize(end, b' ');
        }
        Ok(row)
    }

    fn encode(&self, text: &str, width: usize) -> Result<Vec<u8>> {
        match self.encoding.encode(text) {
            Some(bytes) if bytes.len() <= width => Ok(bytes),
            _ => Err(Error::new(message!(
                "the outer {} does not fit a Shapefile's {} bytes, or its table's code page; name the outers by another field with `--outer-id FIELD`",
                crate::model::excerpt(text.as_bytes()),
                MOST_TEXT_WIDTH
            ))),
        }
    }
}
