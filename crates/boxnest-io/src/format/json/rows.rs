//! Cuts a JSON file into rows that have lists of boxes: its lines, the items of its array, or the
//! whole document.

use super::boxes_in_rows::{Reading, RowReader};
use super::fields::Fields;
use super::lists::Steering;
use super::survey::Survey;
use crate::decode::json::cursor::Cursor;
use crate::decode::json::editor;
use crate::decode::json::records::{Layout, read_record, second_line_is_a_record};
use crate::decode::json::walker::walk_head;
use crate::decode::lines;
use crate::model::{Chunk, Decoder, FileInfo, Key, Reader, Records, Result, Span};
use crate::source::Input;
use crate::value::Request;

/// A document up to this size is one row. A larger one is cut at the first list on the way to its boxes.
pub const WHOLE_BYTES: usize = 8 << 20;

/// The rows that show how the file is read.
const SAMPLED_ROWS: usize = 1000;

pub struct Rows {
    layout: Layout,
    /// The way from a document to its list of rows. It is `None` if each document is a row.
    way: Option<Vec<Key>>,
    /// Whether the file is one row, which must stay whatever becomes of its boxes.
    is_lone: bool,
    reading: Reading,
}

impl Rows {
    /// `None` unless the boxes are the items of lists at one place, within rows that can be held whole.
    pub fn find(input: &mut Input, survey: &Survey, request: &Request) -> Result<Option<Self>> {
        let key = match &request.read.key[..] {
            [] => survey.key_of_only_list(),
            [only] => Some(only.clone()),
            _ => None,
        };
        let Some(key) = key.filter(|key| !key.contains("**") && key != ".") else {
            return Ok(None);
        };
        let has_lines = survey.has_several_documents || second_line_is_a_record(&input.window);
        let is_array = Cursor::at_start(&input.window).peek() == b'[';
        if !has_lines && !is_array {
            input.fill(WHOLE_BYTES)?;
        }
        let (way, rest) = match (key.split_once(".*."), key.strip_prefix("*.")) {
            (_, Some(rest)) if is_array && !has_lines => (Some(Vec::new()), rest),
            _ if is_array => return Ok(None),
            _ if has_lines || input.ended => (None, &key[..]),
            (Some((way, rest)), _) if !way.contains('*') => {
                (Some(way.split('.').map(|name| Key::named(name.as_bytes())).collect()), rest)
            }
            _ => return Ok(None),
        };
        let layout = match &way {
            Some(_) => Layout::Lists,
            None if has_lines => Layout::of(input, None)?,
            None => Layout::Concatenated,
        };
        let head = &input.window[..];
        let spans = match &way {
            Some(way) => walk_head(head, Steering::to_rows(way, request)).items,
            None if layout == Layout::Lines => lines::each(head).map(Span::from).collect(),
            None => documents(head),
        };
        let read = |span: &Span| {
            let mut json = Cursor::new(head, span.start());
            json.eat(b',');
            let mut fields = Fields::default();
            (json.peek() == b'{' && fields.read(&mut json).is_ok()).then_some(fields)
        };
        let sample: Vec<_> = spans.iter().take(SAMPLED_ROWS).filter_map(read).collect();
        let prefix = key[..key.len() - rest.len()].to_owned();
        let reading = Reading::learn(head, &sample, rest, prefix, request)?;
        let is_lone = way.is_none() && !has_lines && input.extension() == "json";
        Ok(reading.map(|reading| Self { layout, way, is_lone, reading }))
    }

    pub fn open(self, input: Input, request: &Request) -> Result<Reader> {
        let info = FileInfo {
            rewriting: editor::rewriting(),
            is_lines: self.layout.is_lines(),
            ..self.reading.info()
        };
        let cutter = self
            .layout
            .cutter(input, Steering::to_rows(self.way.as_deref().unwrap_or_default(), request));
        Ok(Reader { cutter, decoder: Box::new(self), info })
    }
}

/// The values at the head of a file that can be seen whole.
fn documents(head: &[u8]) -> Vec<Span> {
    let mut json = Cursor::at_start(head);
    let next = || {
        let start = json.at;
        json.skip_unchecked().ok().map(|()| Span::from(start..json.at))
    };
    std::iter::from_fn(next).take(SAMPLED_ROWS).collect()
}

impl Decoder for Rows {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        super::objects::note_left_boxes(chunk, records);
        let mut reader = RowReader::new(&self.reading, &chunk.text, records);
        let mut fields = Fields::default();
        for &span in self.layout.spans(chunk).iter() {
            let row_span = if self.is_lone { Span::default() } else { span };
            match read_record(chunk, span, |json| reader.read_fields(json, &mut fields))? {
                Ok(()) => reader.row(&fields, span, row_span)?,
                Err(problems) => reader.broken_row(span, problems),
            }
        }
        Ok(())
    }
}
