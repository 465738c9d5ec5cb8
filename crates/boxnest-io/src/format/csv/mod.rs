//! CSV, TSV and their like.

mod bare;
mod header;
mod lists;
mod plain;
mod spelling;
mod stamps;

use boxnest::Role;

use super::geojson;

use crate::decode::delimited::{self, Rows, content};
use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::{points, wkt};
use crate::decode::json::cursor::Cursor;
use crate::decode::lines::{self, CutAt};
use crate::decode::markup::root_name;
use crate::decode::table::place::BoxColumns;
use crate::decode::table::plan::Plan;
use crate::decode::table::rivals::place_shown_by;
use crate::decode::table::row::Row;
use crate::decode::table::rows::{Wanted, key_of};
use crate::format::interface::{Format, Probe};
use crate::model::{
    Chunk, Code, Content, Decoder, Error, Escape, FileInfo, Offer, Problem, Reader, Record,
    Records, Result, Rewriting, Span, Text, excerpt,
};
use crate::source::{Input, Purpose};
use crate::value::{DecimalMark, Request, Value, count_of, number, values_in};
pub use bare::refuse_bare_numbers;
use header::{Header, Stray};
use plain::{Buffers, PlainRows};
use spelling::Spelling;
use stamps::StampColumns;

pub const FORMAT: Format = Format {
    name: "csv",
    can_be_marked: true,
    extensions: &["csv", "tsv", "tab", "psv", "txt", "wkt"],
    claims,
    is_aside,
    open: |input, request| {
        open_with_mark(input, request, request.read.decimal_comma.then_some(DecimalMark::Comma))
    },
    options: &[
        "--columns",
        "--geometry",
        "--box-format",
        "--delimiter",
        "--decimal-comma",
        "--id",
        "--parts",
    ],
    ..Format::DEFAULT
};

/// The rows below the header that show how numbers are spelt.
const SAMPLE_ROWS: usize = 1000;

fn claims(_: &Probe) -> bool {
    true
}

/// Prose has words such as "box" in it, and the results of a scan repeat boxes that were checked.
fn is_aside(probe: &Probe, purpose: Purpose) -> bool {
    let is_empty =
        || header::find(probe.head, probe.request).is_ok_and(|it| !it.has_rows(probe.head));
    probe.head.starts_with(b"file,record,line,id,outcome,")
        || (purpose == Purpose::Prose && is_empty())
}

/// Whether a table has rows under a header that names a box. A lone word such as "box" may be a note, and
/// counts only with a box below it.
#[cfg(feature = "xlsx")]
pub fn has_records(text: &[u8], request: &Request) -> Result<bool> {
    let header = header::find(text, request)?;
    Ok(header.has_rows(text) || (header.plan.inner.columns().len() > 1 && header.end < text.len()))
}

/// The decimal mark that the quoted cells of a table's boxes show.
#[cfg(feature = "xlsx")]
pub fn mark_of_quoted_numbers(text: &[u8], request: &Request) -> Result<DecimalMark> {
    let text = &text[..text.len().min(crate::source::CHUNK_BYTES)];
    let header = header::find(text, request)?;
    let mut sample = sample_of(text, &header);
    for cell in sample.iter_mut().flatten().filter(|cell| !cell.of(text).starts_with(b"\"")) {
        *cell = Span::default();
    }
    Ok(spelling::decimal_mark(text, &sample, &header.plan, header.delimiter))
}

fn sample_of(text: &[u8], header: &Header) -> Vec<Vec<Span>> {
    let mut cells = Vec::new();
    let mut rows = Rows::new(text, header.end, header.delimiter);
    std::iter::from_fn(|| rows.next(&mut cells).map(|_| cells.clone())).take(SAMPLE_ROWS).collect()
}

/// If no decimal mark is given, the first rows show it.
pub fn open_with_mark(
    mut input: Input,
    request: &Request,
    mark: Option<DecimalMark>,
) -> Result<Reader> {
    if let Some(root) = root_name(&input.window).filter(|_| request.read.format.is_none()) {
        return Err(Error::unrecognised(format!(
            "is markup that starts with {}, and not KML, GPX, Pascal VOC, CVAT, hOCR, ALTO or PAGE",
            excerpt(root.as_bytes())
        )));
    }
    while !input.ended && lines::last_boundary(&input.window).is_none() {
        input.grow()?;
    }
    if input.ended && lines::each(&input.window).next().is_none() {
        let info = FileInfo {
            inner: "no rows".into(),
            outer: "nothing".into(),
            offers: vec![Offer::OwnOuters, Offer::StoredBboxes, Offer::Clipping, Offer::Marking],
            ..FileInfo::default()
        };
        let cutter = Box::new(CutAt::new(input, lines::last_boundary));
        return Ok(Reader { cutter, decoder: Box::new(Blank), info });
    }
    if let Some(table) = lists::find(&input.window, request)? {
        return Ok(table.open(input));
    }
    let header =
        header::find(&input.window, request).map_err(|error| lists::judge(error, &input.window))?;
    let may_be_ragged = header.is_missing();
    let text = &input.window[..];
    let sample = sample_of(text, &header);
    let mark = mark
        .unwrap_or_else(|| spelling::decimal_mark(text, &sample, &header.plan, header.delimiter));
    let stamps = StampColumns::of(text, &header, &sample, mark).filter(|_| request.needs.mark);
    let Header { mut plan, delimiter, end, .. } = header;
    let sample: Vec<_> = sample.iter().map(|cells| Cells { text, cells, mark }).collect();
    plan.rivals.stop_watching_plain_columns(&sample);
    plan.learn_from(&sample, "", request)?;

    let mut info = FileInfo { is_lines: true, ..plan.info(request) };
    info.offers.extend(stamps.is_some().then_some(Offer::Marking));
    info.rewriting = Rewriting::Text(Box::new(Spelling { mark, delimiter, stamps }));
    let wanted = Wanted::of(request);
    let plain = plan.bare_box(wanted).and_then(|bare| {
        PlainRows::new(plan.names.len(), bare, plan.id, [delimiter, mark.point()])
    });
    let decoder = Box::new(CsvTable {
        plan,
        plain,
        delimiter,
        mark,
        may_be_ragged,
        wanted,
        request: request.clone(),
    });
    Ok(Reader { cutter: delimited::cutter(input, delimiter, end), decoder, info })
}

/// A file with nothing in it, as from a query with no results.
struct Blank;

impl Decoder for Blank {
    fn decode(&self, _: &Chunk, _: &mut Records) -> Result<()> {
        Ok(())
    }
}

struct CsvTable {
    plan: Plan,
    plain: Option<PlainRows>,
    delimiter: u8,
    mark: DecimalMark,
    /// With no header to count them, a row may have any cells after those that are read.
    may_be_ragged: bool,
    wanted: Wanted,
    request: Request,
}

impl Decoder for CsvTable {
    fn is_spreadsheet(&self) -> bool {
        true
    }

    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        if chunk.content == Content::Header {
            return Ok(());
        }
        let text = &chunk.text[..];
        let width = self.plan.names.len();
        let mut at = 0;
        let mut buffers = Buffers::default();
        let mut rows = None;
        let mut cells = Vec::new();
        loop {
            at = self.plain.map_or(at, |plain| plain.read(text, at, &mut buffers, records));
            let rows = rows.get_or_insert_with(|| Rows::new(text, at, self.delimiter));
            let Some(row) = rows.row_at(at, &mut cells) else { return Ok(()) };
            at = row.span.end;
            let first = text[row.span.start];
            let is_whole = cells.len() == width
                && !row.has_stray_quote
                && first > b'"'
                && first != self.delimiter;
            let span = Span::from(row.span.clone());
            let count = records.len();
            if is_whole || self.is_record(text, &cells, &row, records) {
                self.plan.push(
                    &Cells { text, cells: &cells, mark: self.mark },
                    span,
                    None,
                    self.wanted,
                    records,
                )?;
            }
            if records.problems.last().is_some_and(|(record, _)| *record == count) {
                match header::classify(text, span, &cells, &self.plan, &self.request) {
                    Stray::Record => {}
                    Stray::SameHeader => records.truncate(count),
                    Stray::OtherHeader => {
                        records.truncate(count);
                        return Err(Error::second_header().at(span.start()));
                    }
                }
            }
        }
    }
}

impl CsvTable {
    /// False for a blank row, and for a broken one, which it adds as invalid.
    #[inline(never)]
    fn is_record(
        &self,
        text: &[u8],
        cells: &[Span],
        row: &delimited::RowSpan,
        records: &mut Records,
    ) -> bool {
        let width = self.plan.names.len();
        let Some(last) = cells.iter().rposition(|&cell| !content(text, cell).is_empty()) else {
            // Where a table has nothing but bounds, a row of blank cells is a record without a box.
            return cells.len() > 1
                && (0..width).all(|column| self.plan.box_columns().any(|c| c == column));
        };
        // Tab-separated files are mostly written without quoting, so a quote there is a character.
        let why = if row.has_stray_quote && self.delimiter != b'\t' {
            "the row has a quote that never closes; close it, or double it and quote the cell"
                .to_owned()
        } else if last >= width && !self.may_be_ragged {
            format!(
                "the row has {} cells and the header {width}; quote any cell with the delimiter in it",
                last + 1
            )
        } else if self.plan.box_columns().any(|column| column >= cells.len()) {
            format!(
                "the row has {} and the header {width}; fill it in, with the header's delimiter",
                count_of(cells.len() as u64, "cell")
            )
        } else {
            return true;
        };
        let problems = Problem::of_record(Code::NotANumber, Role::Inner, "record", why);
        records.push(Record::new(row.span.clone(), Err(problems)));
        false
    }
}

struct Cells<'a> {
    text: &'a [u8],
    cells: &'a [Span],
    mark: DecimalMark,
}

impl Cells<'_> {
    #[inline]
    fn content(&self, column: usize) -> Span {
        content(self.text, self.cells.get(column).copied().unwrap_or_default())
    }
}

impl Row for Cells<'_> {
    #[inline(always)]
    fn plain_number(&self, column: usize) -> Option<f64> {
        number::in_cell(self.text, *self.cells.get(column)?, self.mark.point())
    }

    #[inline]
    fn value(&self, column: usize) -> (Value, Span) {
        let span = self.content(column);
        (
            self.plain_number(column)
                .map_or_else(|| self.mark.read(span.of(self.text)), Value::Number),
            span,
        )
    }

    fn values(&self, column: usize) -> Vec<(Value, Span)> {
        values_in(self.text, self.content(column).of(self.text))
    }

    fn written(&self, column: usize) -> Option<(&[u8], Span)> {
        Some((self.text, self.content(column)))
    }

    fn has_points(&self, column: usize) -> bool {
        points::is_list(self.content(column).of(self.text), 3)
    }

    fn place_shown(&self, column: usize) -> Option<BoxColumns> {
        place_shown_by(self.content(column).of(self.text), column)
    }

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()> {
        let cell = self.content(column).of(self.text);
        if cell.starts_with(b"[") {
            points::read(cell, shape);
            return Ok(());
        }
        if !cell.starts_with(b"{") {
            return Ok(wkt::read(cell, shape)?);
        }
        let json = String::from_utf8_lossy(cell).replace("\"\"", "\"");
        geojson::geometry::read_text(&mut Cursor::new(json.as_bytes(), 0), shape)
    }

    #[inline(always)]
    fn text(&self, column: usize, _: &mut Records) -> Text {
        Text::new(self.cells.get(column).copied().unwrap_or_default(), Escape::Cell)
    }

    fn key(&self, column: usize) -> u64 {
        key_of(self.content(column).of(self.text))
    }
}
