//! Finds a table's delimiter and its header, below any titles, or that it has no header.

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Shape, wkt};
use crate::input::without_bom;
use crate::limits;
use crate::options::Options;
use crate::span::{Escape, Span, Text};
use crate::spelling::split_numbers;
use crate::syntax::delimited::{Rows, content};
use crate::syntax::lines;
use crate::table::spelt::DecimalMark;
use crate::table::{Holder, Plan};

/// The rows that may stand above the header.
const TITLE_ROWS: usize = 50;

pub(super) struct Header {
    pub plan: Plan,
    pub delimiter: u8,
    /// Where the records start.
    pub end: usize,
}

/// The widest of the first rows whose names hold a box, under any delimiter.
pub(super) fn find(text: &[u8], options: &Options) -> Result<Header> {
    let start = text.len() - without_bom(text).len();
    if let Some(plan) = bare_geometries(text, options) {
        return Ok(Header { plan, delimiter: b'\t', end: start });
    }
    let delimiters = options.delimiter.as_ref().map_or(&b",;\t| "[..], std::slice::from_ref);
    let numbered =
        delimiters.iter().filter_map(|&delimiter| by_number(text, start, delimiter, options));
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
            let contents: Vec<_> = cells.iter().map(|&cell| content(text, cell).of(text)).collect();
            let width = contents.iter().filter(|cell| !cell.is_empty()).count();
            if width == 0 || best.as_ref().is_some_and(|(score, _)| *score >= (true, width)) {
                continue;
            }
            let numbers = contents.iter().filter(|cell| is_number(cell)).count();
            let plan = Plan::new(names(text, &cells, options), options);
            let holds_box = match &plan {
                // A word such as "box" in a row of numbers is a label.
                Ok(plan) => numbers == 0 || plan.inner.columns().len() == 4,
                Err(error) => error.kind != ErrorKind::Unrecognised,
            };
            let score = (holds_box, width);
            if best.as_ref().is_none_or(|(best, _)| score > *best) && (holds_box || plan.is_err()) {
                best =
                    Some((score, plan.map(|plan| Header { plan, delimiter, end: row.span.end })));
            }
            if numbers >= 2 && best.as_ref().is_some_and(|((holds_box, _), _)| *holds_box) {
                break;
            }
        }
    }
    let empty = || Err(Error::unrecognised("is empty, with no header and no boxes"));
    best.map_or_else(empty, |(_, header)| header)
}

fn names(text: &[u8], cells: &[Span], options: &Options) -> Vec<String> {
    let encoding = options.encoding.filter(|encoding| encoding.is_ascii_compatible());
    let read =
        |&cell| Text::new(cell, Escape::Cell).read(text, encoding.unwrap_or(encoding_rs::UTF_8));
    cells.iter().map(|cell| read(cell).unwrap_or_default().chars().take(200).collect()).collect()
}

/// Where the box's columns are given by number, the records start at the first row that has a box
/// there. The row above it, if there is one, has the names. Returns that row's [`fit`] too.
fn by_number(
    text: &[u8],
    start: usize,
    delimiter: u8,
    options: &Options,
) -> Option<(usize, Header)> {
    let mut given = options.columns.iter().flatten().chain(&options.geometry).peekable();
    given.peek()?;
    given.all(|column| column.trim().parse::<NonZeroUsize>().is_ok()).then_some(())?;
    let (mut rows, mut cells, mut above) =
        (Rows::new(text, start, delimiter), Vec::new(), Vec::new());
    let boxes_only = Options { id: None, outer_columns: None, ..options.clone() };
    for _ in 0..=TITLE_ROWS {
        let row = rows.next(&mut cells).filter(|_| cells.len() <= limits::COLUMNS)?;
        let contents: Vec<_> = cells.iter().map(|&cell| content(text, cell).of(text)).collect();
        if let fit @ 1.. = fit(&contents, &boxes_only) {
            let named = (above.len() == cells.len()).then(|| names(text, &above, options));
            let plan = Plan::new(named.unwrap_or_else(|| numbered(cells.len())), options).ok()?;
            return Some((fit, Header { plan, delimiter, end: row.span.start }));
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
fn fit(cells: &[&[u8]], options: &Options) -> usize {
    Plan::new(numbered(cells.len()), options).map_or(0, |plan| match plan.inner {
        Holder::Columns(columns, _) => {
            columns.iter().filter(|&&column| is_number(cells[column])).count()
        }
        Holder::Packed(column, _) => {
            let parts = split_numbers(cells[column]).into_iter();
            parts.filter(|part| is_number(&cells[column][part.clone()])).count()
        }
        Holder::Geometry(column) => {
            usize::from(cells[column].starts_with(b"{") || is_wkt(cells[column]))
        }
    })
}

/// A file with nothing but a geometry on each line.
fn bare_geometries(text: &[u8], options: &Options) -> Option<Plan> {
    let first = text[lines::each(text).next()?].trim_ascii();
    let is_bare = options.columns.is_none() && options.delimiter.is_none() && is_wkt(first);
    is_bare.then(|| {
        Plan::new(vec!["wkt".into()], &Options { geometry: None, ..options.clone() }).ok()
    })?
}

fn is_number(cell: &[u8]) -> bool {
    cell.len() < 100 && DecimalMark::Either.read(cell).number().is_some()
}

fn is_wkt(cell: &[u8]) -> bool {
    let mut shape = Shape::new(false);
    !cell.is_empty() && wkt::read(cell, &mut shape).is_ok() && shape.envelope().is_ok()
}
