//! Finds a table's delimiter and its header, below any titles, or that it has no header.

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use crate::decode::delimited::{Rows, content};
use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::wkt;
use crate::decode::lines;
use crate::decode::table::place::BoxColumns;
use crate::decode::table::plan::Plan;
use crate::model::{Error, ErrorKind, Escape, Result, Span, Text, limits};
use crate::value::{DecimalMark, Request, split_numbers};

/// The rows that may stand above the header.
const TITLE_ROWS: usize = 50;
pub const DELIMITERS: &[u8] = b",;\t| ";

/// What a table of one column is split at. No text has this character.
pub const NO_DELIMITER: u8 = b'\x1f';

pub struct Header {
    pub plan: Plan,
    pub delimiter: u8,
    /// Where its row starts, below any titles.
    pub start: usize,
    /// Where the records start.
    pub end: usize,
}

pub fn find(text: &[u8], request: &Request) -> Result<Header> {
    let mut header = best_in(text, request)?;
    // What is passed over as a title must hold no boxes.
    while let Some(earlier) = table_above(&header, text, request) {
        header = earlier;
    }
    let titles = &text[..header.start];
    if DELIMITERS.iter().any(|&delimiter| has_rows(titles, 0, delimiter, &header.plan)) {
        return Err(Error::new(
            "has rows of numbers above its header; put the header first, or split the file",
        ));
    }
    if header.plan.names.len() == 1 && request.read.delimiter.is_none() {
        // With one column, commas are part of the cell, quoted or not.
        header.delimiter = NO_DELIMITER;
    }
    Ok(header)
}

/// The header of another table that stands above this header, if that table has rows.
fn table_above(header: &Header, text: &[u8], request: &Request) -> Option<Header> {
    if header.start == 0 {
        return None;
    }
    let earlier = best_in(&text[..header.start], request).ok()?;
    earlier.has_rows(&text[..header.end]).then_some(earlier)
}

impl Header {
    /// Whether the file has no row of names, so that its columns go by their numbers.
    pub fn is_missing(&self) -> bool {
        self.plan.names == numbered(self.plan.names.len())
    }

    pub fn has_rows(&self, text: &[u8]) -> bool {
        has_rows(text, self.end, self.delimiter, &self.plan)
    }
}

/// Whether one of the first rows from `start` on has all that a box needs.
fn has_rows(text: &[u8], start: usize, delimiter: u8, plan: &Plan) -> bool {
    let mut rows = Rows::new(text, start, delimiter);
    let mut cells = Vec::new();
    let needed = if matches!(plan.inner, BoxColumns::Geometry(_)) { 1 } else { 4 };
    (0..=TITLE_ROWS).any(|_| {
        rows.next(&mut cells).is_some() && fit(&contents(text, &cells), plan.inner) >= needed
    })
}

fn contents<'a>(text: &'a [u8], cells: &[Span]) -> Vec<&'a [u8]> {
    cells.iter().map(|&cell| content(text, cell).of(text)).collect()
}

/// What a row among the records is, if it has no box.
pub enum Stray {
    Record,
    /// As `cat` leaves it between two files.
    SameHeader,
    OtherHeader,
}

pub fn classify(text: &[u8], row: Span, cells: &[Span], plan: &Plan, request: &Request) -> Stray {
    let plain = |name: &String| name.trim_matches(['\u{feff}', '"']).to_lowercase();
    if names(text, cells).iter().map(plain).eq(plan.names.iter().map(plain)) {
        return Stray::SameHeader;
    }
    let starts_as_number = |cell: &[u8]| matches!(cell.first(), Some(b'0'..=b'9' | b'-'));
    if contents(text, cells).into_iter().any(starts_as_number) {
        return Stray::Record;
    }
    let Ok(other) = best_in(row.of(text), request) else { return Stray::Record };
    let names_four_bounds = other.plan.inner.columns().len() == 4;
    // One word, or words with spaces between them, could be any text.
    let has_cells = other.plan.names.len() > 1 && other.delimiter != b' ';
    if names_four_bounds || (has_cells && other.plan.inner != plan.inner) {
        Stray::OtherHeader
    } else {
        Stray::Record
    }
}

/// The header that the first rows show, under any delimiter.
fn best_in(text: &[u8], request: &Request) -> Result<Header> {
    if let Some(plan) = bare_geometries(text, request) {
        return Ok(Header { plan, delimiter: b'\t', start: 0, end: 0 });
    }
    let delimiters = request.read.delimiter.as_ref().map_or(DELIMITERS, std::slice::from_ref);
    let numbered = delimiters.iter().filter_map(|&delimiter| by_number(text, delimiter, request));
    if let Some((_, header)) = numbered.min_by_key(|(fit, header)| (Reverse(*fit), header.end)) {
        return Ok(header);
    }
    let mut best = Candidate {
        score: Score::default(),
        header: Err(Error::unrecognised("is empty, with no header and no boxes")),
    };
    for &delimiter in delimiters {
        // Spaces are in titles and in names, so they delimit only where nothing else does.
        if delimiter == b' ' && best.score.width > 1 {
            break;
        }
        best = best_by_names(best, text, delimiter, request)?;
    }
    best.header
}

/// A row that names a box beats any that does not, and of two alike the wider one wins.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Score {
    names_a_box: bool,
    /// The cells that are not empty.
    width: usize,
}

/// A row that may be the header. If its names give no plan, it has the error that says why.
struct Candidate {
    score: Score,
    header: Result<Header>,
}

/// The better of `best` and of the first rows under this delimiter.
fn best_by_names(
    mut best: Candidate,
    text: &[u8],
    delimiter: u8,
    request: &Request,
) -> Result<Candidate> {
    let mut rows = Rows::new(text, 0, delimiter);
    let mut cells = Vec::new();
    for _ in 0..=TITLE_ROWS {
        let Some(row) = rows.next(&mut cells) else { break };
        if cells.len() > limits::COLUMNS {
            let limit = limits::COLUMNS;
            return Err(Error::new(format!("has more than the limit of {limit} columns")));
        }
        let contents = contents(text, &cells);
        let width = contents.iter().filter(|cell| !cell.is_empty()).count();
        let could_win = Score { names_a_box: true, width } > best.score;
        if width == 0 || !could_win {
            continue;
        }
        let numbers = contents.iter().filter(|cell| is_number(cell)).count();
        let plan = Plan::new(names(text, &cells), request);
        let names_a_box = match &plan {
            // A word such as "box" in a row of numbers is a label.
            Ok(plan) => numbers == 0 || plan.inner.columns().len() >= 4,
            Err(error) => error.kind != ErrorKind::Unrecognised,
        };
        let score = Score { names_a_box, width };
        if score > best.score && (names_a_box || plan.is_err()) {
            let header =
                |plan| Header { plan, delimiter, start: row.span.start, end: row.span.end };
            best = Candidate { score, header: plan.map(header) };
        }
        let have_records_begun = numbers >= 2 && best.score.names_a_box;
        if have_records_begun {
            break;
        }
    }
    Ok(best)
}

/// The cells of a row, and where it ends.
pub type RowAbove = (Vec<Span>, usize);

/// The header of a table whose boxes are lists in this `column`, which no name need show. As with any other
/// table, it is the first of the widest rows, since titles have fewer cells.
pub fn naming_column<'a>(rows: &'a [RowAbove], text: &[u8], column: usize) -> Option<&'a RowAbove> {
    let width = |(cells, _): &RowAbove| {
        let contents = contents(text, cells);
        let has_name = contents.get(column)?.first()? != &b'[';
        // A column of row numbers may have no name, so the cells count up to the last that is filled.
        contents.iter().rposition(|cell| !cell.is_empty()).filter(|_| has_name)
    };
    let candidates = rows.iter().filter_map(|row| Some((width(row)?, row)));
    candidates.min_by_key(|(width, _)| Reverse(*width)).map(|(_, row)| row)
}

pub fn names(text: &[u8], cells: &[Span]) -> Vec<String> {
    let read = |&cell| Text::new(cell, Escape::Cell).read(text);
    cells.iter().map(|cell| read(cell).unwrap_or_default().chars().take(200).collect()).collect()
}

/// Where the box's columns are given by number, the records start at the first row that has a box
/// there. The row above it, if there is one, has the names. Returns that row's [`fit`] too.
fn by_number(text: &[u8], delimiter: u8, request: &Request) -> Option<(usize, Header)> {
    let given: Vec<_> =
        request.read.columns.iter().flatten().chain(&request.read.geometry).collect();
    let is_a_number = |column: &&String| column.trim().parse::<NonZeroUsize>().is_ok();
    if given.is_empty() || !given.iter().all(is_a_number) {
        return None;
    }
    let mut rows = Rows::new(text, 0, delimiter);
    let mut cells = Vec::new();
    let mut above = Vec::new();
    let boxes_only = request.with(|read| {
        read.id = None;
        read.outer_columns = None;
    });
    for _ in 0..=TITLE_ROWS {
        let row = rows.next(&mut cells).filter(|_| cells.len() <= limits::COLUMNS)?;
        let contents = contents(text, &cells);
        let by_position = Plan::new(numbered(cells.len()), &boxes_only);
        let fit = by_position.map_or(0, |plan| fit(&contents, plan.inner));
        if fit > 0 {
            let named = (above.len() == cells.len()).then(|| names(text, &above));
            let plan = Plan::new(named.unwrap_or_else(|| numbered(cells.len())), request).ok()?;
            return Some((fit, Header { plan, delimiter, start: 0, end: row.span.start }));
        } else if contents.iter().any(|cell| !cell.is_empty()) {
            above.clone_from(&cells);
        }
    }
    None
}

fn numbered(width: usize) -> Vec<String> {
    (1..=width).map(|number| format!("column {number}")).collect()
}

/// How many of the cells that should hold the box look as if they do.
fn fit(cells: &[&[u8]], place: BoxColumns) -> usize {
    let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
    match place {
        BoxColumns::Columns(..) | BoxColumns::Corners(_) => {
            place.columns().iter().filter(|&&column| is_number(cell(column))).count()
        }
        BoxColumns::Packed(column, _) => {
            let parts = split_numbers(cell(column)).into_iter();
            parts.filter(|part| is_number(&cell(column)[part.clone()])).count()
        }
        BoxColumns::Geometry(column) => {
            usize::from(cell(column).starts_with(b"{") || is_wkt(cell(column)))
        }
    }
}

/// A file with nothing but a geometry on each line.
fn bare_geometries(text: &[u8], request: &Request) -> Option<Plan> {
    let first = text[lines::each(text).next()?].trim_ascii();
    let is_told = request.read.columns.is_some() || request.read.delimiter.is_some();
    if is_told || !is_wkt(first) {
        return None;
    }
    Plan::new(vec!["wkt".into()], &request.with(|read| read.geometry = None)).ok()
}

fn is_number(cell: &[u8]) -> bool {
    cell.len() < 100 && DecimalMark::Either.read(cell).number().is_some()
}

fn is_wkt(cell: &[u8]) -> bool {
    let mut shape = Shape::new(false);
    !cell.is_empty() && wkt::read(cell, &mut shape).is_ok() && shape.envelope().is_ok()
}
