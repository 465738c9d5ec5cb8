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
use crate::source::without_bom;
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
    let mut header = widest(text, request)?;
    // What is passed over as a title must hold no boxes.
    while header.start > 0
        && let Some(earlier) = widest(&text[..header.start], request)
            .ok()
            .filter(|it| it.has_rows(&text[..header.end]))
    {
        header = earlier;
    }
    if DELIMITERS
        .iter()
        .any(|&delimiter| has_rows(&text[..header.start], 0, delimiter, &header.plan))
    {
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
    let has_digit =
        |cell: &[u8]| cell.first().is_some_and(|first| first.is_ascii_digit() || *first == b'-');
    let is_header = !contents(text, cells).into_iter().any(has_digit)
        && widest(row.of(text), request).is_ok_and(|other| {
            other.plan.inner.columns().len() == 4
                || other.plan.inner != plan.inner
                    && other.plan.names.len() > 1
                    && other.delimiter != b' '
        });
    if is_header { Stray::OtherHeader } else { Stray::Record }
}

/// The widest of the first rows whose names hold a box, under any delimiter.
fn widest(text: &[u8], request: &Request) -> Result<Header> {
    let start = text.len() - without_bom(text).len();
    if let Some(plan) = bare_geometries(text, request) {
        return Ok(Header { plan, delimiter: b'\t', start: 0, end: start });
    }
    let delimiters = request.read.delimiter.as_ref().map_or(DELIMITERS, std::slice::from_ref);
    let numbered =
        delimiters.iter().filter_map(|&delimiter| by_number(text, start, delimiter, request));
    if let Some((_, header)) = numbered.min_by_key(|(fit, header)| (Reverse(*fit), header.end)) {
        return Ok(header);
    }
    let mut best: Option<((bool, usize), Result<Header>)> = None;
    let mut cells = Vec::new();
    for &delimiter in delimiters {
        // Spaces are in titles and in names, so they delimit only where nothing else does.
        if delimiter == b' ' && best.as_ref().is_some_and(|((_, width), _)| *width > 1) {
            break;
        }
        let mut rows = Rows::new(text, start, delimiter);
        for _ in 0..=TITLE_ROWS {
            let Some(row) = rows.next(&mut cells) else { break };
            if cells.len() > limits::COLUMNS {
                let limit = limits::COLUMNS;
                return Err(Error::new(format!("has more than the limit of {limit} columns")));
            }
            let contents = contents(text, &cells);
            let width = contents.iter().filter(|cell| !cell.is_empty()).count();
            if width == 0 || best.as_ref().is_some_and(|(score, _)| *score >= (true, width)) {
                continue;
            }
            let numbers = contents.iter().filter(|cell| is_number(cell)).count();
            let plan = Plan::new(names(text, &cells), request);
            let holds_box = match &plan {
                // A word such as "box" in a row of numbers is a label.
                Ok(plan) => numbers == 0 || plan.inner.columns().len() >= 4,
                Err(error) => error.kind != ErrorKind::Unrecognised,
            };
            let score = (holds_box, width);
            if best.as_ref().is_none_or(|(best, _)| score > *best) && (holds_box || plan.is_err()) {
                best = Some((
                    score,
                    plan.map(|plan| Header {
                        plan,
                        delimiter,
                        start: row.span.start,
                        end: row.span.end,
                    }),
                ));
            }
            if numbers >= 2 && best.as_ref().is_some_and(|((holds_box, _), _)| *holds_box) {
                break;
            }
        }
    }
    let empty = || Err(Error::unrecognised("is empty, with no header and no boxes"));
    best.map_or_else(empty, |(_, header)| header)
}

pub fn names(text: &[u8], cells: &[Span]) -> Vec<String> {
    let read = |&cell| Text::new(cell, Escape::Cell).read(text);
    cells.iter().map(|cell| read(cell).unwrap_or_default().chars().take(200).collect()).collect()
}

/// Where the box's columns are given by number, the records start at the first row that has a box
/// there. The row above it, if there is one, has the names. Returns that row's [`fit`] too.
fn by_number(
    text: &[u8],
    start: usize,
    delimiter: u8,
    request: &Request,
) -> Option<(usize, Header)> {
    let mut given = request.read.columns.iter().flatten().chain(&request.read.geometry).peekable();
    given.peek()?;
    given.all(|column| column.trim().parse::<NonZeroUsize>().is_ok()).then_some(())?;
    let mut rows = Rows::new(text, start, delimiter);
    let mut cells = Vec::new();
    let mut above = Vec::new();
    let boxes_only = request.with(|read| {
        read.id = None;
        read.outer_columns = None;
    });
    for _ in 0..=TITLE_ROWS {
        let row = rows.next(&mut cells).filter(|_| cells.len() <= limits::COLUMNS)?;
        let contents = contents(text, &cells);
        if let fit @ 1.. = Plan::new(numbered(cells.len()), &boxes_only)
            .map_or(0, |plan| fit(&contents, plan.inner))
        {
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
    let is_bare =
        request.read.columns.is_none() && request.read.delimiter.is_none() && is_wkt(first);
    is_bare
        .then(|| Plan::new(vec!["wkt".into()], &request.with(|read| read.geometry = None)).ok())?
}

fn is_number(cell: &[u8]) -> bool {
    cell.len() < 100 && DecimalMark::Either.read(cell).number().is_some()
}

fn is_wkt(cell: &[u8]) -> bool {
    let mut shape = Shape::new(false);
    !cell.is_empty() && wkt::read(cell, &mut shape).is_ok() && shape.envelope().is_ok()
}
