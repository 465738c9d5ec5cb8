//! A table with a column whose cells are JSON lists of boxes.

use std::borrow::Cow;

use boxnest::Role;

use super::header::{self, DELIMITERS};
use crate::decode::delimited::{self, Rows, content};
use crate::decode::json::cursor::Cursor;
use crate::decode::json::editor;
use crate::decode::table::columns::position;
use crate::format::json::boxes_in_rows::{Reading, RowReader, is_list_of_boxes};
use crate::format::json::fields::Fields;
use crate::model::{
    Choice, Chunk, Code, Content, Decoder, Error, ErrorKind, Escape, FileInfo, Problem, Reader,
    Records, Result, Span,
};
use crate::source::{Input, is_image};
use crate::value::{DecimalMark, Request};

const SAMPLED_ROWS: usize = 1000;

pub struct ListTable {
    columns: Columns,
    /// Where the records start.
    start: usize,
    reading: Reading,
}

struct Columns {
    names: Vec<String>,
    /// The one that has the boxes.
    list: usize,
    delimiter: u8,
}

/// `None` if no cell in the first rows is a list of boxes, or if the user has chosen another column.
pub fn find(text: &[u8], request: &Request) -> Result<Option<ListTable>> {
    let has_lists = [&b"[{"[..], b"[["].iter().any(|it| memchr::memmem::find(text, it).is_some());
    let delimiters = request.read.delimiter.as_ref().map_or(DELIMITERS, std::slice::from_ref);
    let found = delimiters
        .iter()
        .filter(|&&it| has_lists && it != b' ')
        .find_map(|&it| find_columns(text, it, request));
    let Some((columns, start)) = found else { return Ok(None) };
    let key = &columns.names[columns.list];
    if let Ok(header) = header::find(text, request)
        && !header.is_missing()
        && header.delimiter == columns.delimiter
        && !header.plan.inner.columns().contains(&columns.list)
        && request.read.key.is_empty()
    {
        if request.read.names_the_box() {
            return Ok(None);
        }
        let own = header.plan.inner.columns().iter().map(|column| (column + 1).to_string());
        let choices =
            vec![Choice::of("key", key), Choice::of("columns", Vec::from_iter(own).join(","))];
        return Err(
            Error::new("has a box in each row, and a list of boxes too").with_choices(choices)
        );
    }
    let json = with_plain_quotes(text, start, columns.delimiter);
    let mut rows = Rows::new(text, start, columns.delimiter);
    let mut cells = Vec::new();
    let next = || rows.next(&mut cells).map(|_| columns.fields(text, &json, &cells));
    let sample: Vec<_> = std::iter::from_fn(next).take(SAMPLED_ROWS).flatten().collect();
    let is_the_list = |given: &mut Vec<String>| {
        given.len() == 1 && position(&columns.names, &given[0]) == Some(columns.list)
    };
    let request = request.with(|read| _ = read.columns.take_if(is_the_list));
    let reading = Reading::learn(&json, &sample, key, String::new(), &request)?;
    Ok(reading.map(|reading| ListTable { columns, start, reading }))
}

/// Also returns where the records start.
fn find_columns(text: &[u8], delimiter: u8, request: &Request) -> Option<(Columns, usize)> {
    let mut rows = Rows::new(text, 0, delimiter);
    let mut cells = Vec::new();
    let mut above = Vec::new();
    while let Some(row) = rows.next(&mut cells).filter(|_| above.len() < SAMPLED_ROWS) {
        for list in (0..cells.len()).filter(|&column| has_boxes(text, cells[column], request)) {
            let (names, start) = match header::naming_column(&above, text, list) {
                Some((cells, end)) => (header::names(text, cells), *end),
                None => (names_without_header(&header::names(text, &cells), list), 0),
            };
            if request.read.key.first().is_none_or(|key| position(&names, key) == Some(list)) {
                return Some((Columns { names, list, delimiter }, start));
            }
        }
        above.push((cells.clone(), row.span.end));
    }
    None
}

fn has_boxes(text: &[u8], cell: Span, request: &Request) -> bool {
    let written = content(text, cell).of(text);
    let as_json = || String::from_utf8_lossy(written).replace("\"\"", "\"");
    written.starts_with(b"[") && is_list_of_boxes(as_json().as_bytes(), request)
}

fn names_without_header(cells: &[String], list: usize) -> Vec<String> {
    let name = |(column, cell): (usize, &String)| match column {
        _ if column == list => "boxes".to_owned(),
        _ if is_image(cell.as_ref()) => "image".to_owned(),
        _ => format!("column {}", column + 1),
    };
    cells.iter().enumerate().map(name).collect()
}

/// The same text, with each byte in its place, in which a quoted cell can be read as JSON. Of each two
/// quotes in such a cell, the one away from the string becomes a space.
fn with_plain_quotes(text: &[u8], start: usize, delimiter: u8) -> Cow<'_, [u8]> {
    let mut json = Cow::from(text);
    let mut rows = Rows::new(text, start, delimiter);
    let mut cells = Vec::new();
    while rows.next(&mut cells).is_some() {
        for cell in cells.iter().filter(|cell| cell.of(text).trim_ascii_start().starts_with(b"\"["))
        {
            let inside = content(text, *cell);
            if inside.of(text).contains(&b'"') {
                make_quotes_plain(&mut json.to_mut()[inside.start()..inside.end()]);
            }
        }
    }
    json
}

fn make_quotes_plain(cell: &mut [u8]) {
    let mut is_in_string = false;
    let mut at = 0;
    while at + 1 < cell.len() {
        at += match &cell[at..at + 2] {
            b"\"\"" => {
                cell[at + usize::from(is_in_string)] = b' ';
                is_in_string = !is_in_string;
                2
            }
            b"\\\"" if cell.get(at + 2) == Some(&b'"') => {
                cell[at + 2] = b' ';
                3
            }
            [b'\\', _] => 2,
            _ => 1,
        };
    }
}

impl Columns {
    /// `None` if the row's list is missing or is not JSON.
    fn fields(&self, text: &[u8], json: &[u8], cells: &[Span]) -> Option<Fields> {
        let list = content(text, *cells.get(self.list)?);
        let mut cursor = Cursor::new(&json[..list.end()], list.start());
        let is_sound = list.is_empty() || (cursor.skip().is_ok() && cursor.is_at_end());
        let mut fields = Fields::default();
        for (column, name) in self.names.iter().enumerate() {
            let cell = cells.get(column).map(|&cell| content(text, cell));
            fields.push(name.as_bytes(), cell.unwrap_or_default());
        }
        is_sound.then_some(fields)
    }
}

impl ListTable {
    pub fn open(self, input: Input) -> Reader {
        let info =
            FileInfo { is_lines: true, rewriting: editor::rewriting(), ..self.reading.info() };
        let cutter = delimited::cutter(input, self.columns.delimiter, self.start);
        Reader { cutter, decoder: Box::new(self), info }
    }
}

impl Decoder for ListTable {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        if chunk.content == Content::Header {
            return Ok(());
        }
        let text = &chunk.text[..];
        let json = with_plain_quotes(text, 0, self.columns.delimiter);
        let mut reader = RowReader::new(&self.reading, &json, records);
        reader.escape = Escape::JsonInCell;
        let mut rows = Rows::new(text, 0, self.columns.delimiter);
        let mut cells = Vec::new();
        while let Some(row) = rows.next(&mut cells) {
            let span = Span::from(row.span);
            match self.columns.fields(text, &json, &cells) {
                _ if cells.iter().all(|&cell| content(text, cell).is_empty()) => {}
                Some(fields) => reader.row(&fields, span, span)?,
                None => {
                    let why = "the row's list of boxes is missing, or is not JSON; correct it";
                    reader.broken_row(
                        span,
                        Problem::of_record(Code::NotANumber, Role::Inner, "record", why),
                    );
                }
            }
        }
        Ok(())
    }
}

/// A table in which no row has two numbers cannot hold boxes, whatever its columns are called.
pub fn judge(mut error: Error, text: &[u8]) -> Error {
    let is_number = |word: &&[u8]| DecimalMark::Either.read(word).number().is_some();
    let numbers_in =
        |line: &[u8]| line.split(|byte| b",;\t| \"[]()".contains(byte)).filter(is_number).count();
    let lines: Vec<_> = crate::decode::lines::each(text).map(|line| &text[line]).collect();
    let is_table =
        !text.contains(&0) && !text.contains(&b'{') && !text.contains(&b'<') && lines.len() > 1;
    if error.kind == ErrorKind::Unrecognised
        && is_table
        && lines.iter().all(|line| numbers_in(line.trim_ascii()) < 2)
    {
        error.kind = ErrorKind::NotLabels;
    }
    error
}
