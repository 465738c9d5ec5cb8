//! Tesseract's TSV. It quotes nothing, so a quote in a word is just a character.

use std::ops::Range;

use boxnest::Role;
use rustc_hash::FxHashMap;

use crate::decode::delimited::content;
use crate::decode::layout::{self, Item, Nesting, Page};
use crate::decode::lines::{self, CutAt};
use crate::format::interface::{Format, Probe};
use crate::model::{
    BoxFormat, Chunk, Code, Decoder, Error, Escape, Part, Problem, Reader, Records, Result, Span,
    Text, WrittenBox, limits,
};
use crate::source::Input;
use crate::value::{DecimalMark, Request, Value, number};

pub const FORMAT: Format = Format {
    name: "tesseract",
    extensions: &["tsv", "txt", "csv"],
    claims,
    open,
    ..Format::DEFAULT
};

/// In the order that Tesseract writes them. The last two may be missing.
const HEADER: [&str; 12] = [
    "level",
    "page_num",
    "block_num",
    "par_num",
    "line_num",
    "word_num",
    "left",
    "top",
    "width",
    "height",
    "conf",
    "text",
];
const KINDS: [&str; 4] = ["block", "par", "line", "word"];
/// Room for columns that people add, such as a data frame's index.
const MOST_COLUMNS: usize = 32;

/// Where each of [`HEADER`] stands. A spreadsheet or a data frame may have changed that.
#[derive(Clone, Copy)]
struct Columns {
    delimiter: u8,
    places: [Option<usize>; 12],
    width: usize,
}

impl Columns {
    fn as_written() -> Self {
        Self { delimiter: b'\t', places: std::array::from_fn(Some), width: HEADER.len() }
    }

    fn of_header(text: &[u8], line: Span, delimiter: u8) -> Option<Self> {
        let letters = |name: &[u8]| -> Vec<u8> {
            name.iter()
                .filter(|byte| byte.is_ascii_alphabetic())
                .map(u8::to_ascii_lowercase)
                .collect()
        };
        let names: Vec<_> =
            split(text, line, delimiter, MOST_COLUMNS).map(|cell| letters(cell.of(text))).collect();
        let places =
            HEADER.map(|wanted| names.iter().position(|name| *name == letters(wanted.as_bytes())));
        places[..10].iter().all(Option::is_some).then_some(Self {
            delimiter,
            places,
            width: names.len(),
        })
    }

    fn cells(&self, text: &[u8], line: Span) -> [Span; 12] {
        let mut all = [Span::default(); MOST_COLUMNS];
        all.iter_mut()
            .zip(split(text, line, self.delimiter, self.width))
            .for_each(|(to, cell)| *to = cell);
        self.places.map(|place| place.map_or(Span::default(), |place| all[place]))
    }

    /// Where the last whole line that begins a page starts.
    fn last_page(&self, text: &[u8]) -> Option<usize> {
        let whole = &text[..lines::last_boundary(text)?];
        let mut lines =
            whole.rsplit(|byte| b"\r\n".contains(byte)).map(|line| Span::within(text, line));
        lines.find(|&line| self.cells(text, line)[0].of(text) == b"1").map(Span::start)
    }
}

fn split(text: &[u8], line: Span, delimiter: u8, most: usize) -> impl Iterator<Item = Span> {
    let mut is_quoted = false;
    let cells = line.of(text).splitn(most, move |&byte| {
        is_quoted ^= byte == b'"' && delimiter != b'\t';
        byte == delimiter && !is_quoted
    });
    cells.map(move |cell| content(text, Span::within(text, cell)))
}

fn claims(probe: &Probe) -> bool {
    // With no header, the first row is a page's.
    let starts_with_page = lines::each(probe.head).next().is_some_and(|line| {
        let cells =
            Columns::as_written().cells(probe.head, line.into()).map(|cell| cell.of(probe.head));
        cells[0] == b"1" && cells[2..6] == [b"0"; 4] && cells[10].starts_with(b"-1")
    });
    probe.request.read.columns.is_none() && (starts_with_page || find_header(probe.head).is_some())
}

/// Where the header ends, and what it says.
fn find_header(text: &[u8]) -> Option<(usize, Columns)> {
    let may_be_header = |line: &Range<usize>| {
        text[line.clone()].windows(5).any(|word| word.eq_ignore_ascii_case(b"level"))
    };
    // What is passed over as a title must be no row.
    let is_title = |line: &Range<usize>| {
        text[line.clone()]
            .split(|byte| b"\t,;|".contains(byte))
            .filter(|cell| number::whole(cell).is_some())
            .count()
            < 10
    };
    // Every label file of a folder is asked, and most have no letters at all.

    memchr::memchr2(b'v', b'V', text)?;
    lines::each(text).take(20).take_while(is_title).filter(may_be_header).find_map(|line| {
        let columns = |&delimiter| Columns::of_header(text, line.clone().into(), delimiter);
        Some((line.end, b"\t,;|".iter().find_map(columns)?))
    })
}

/// Tesseract counts whole pixels, so the point in `1.200` is not taken for a decimal one.
fn pixels(cell: &[u8]) -> Value {
    if cell.contains(&b'.') { DecimalMark::Comma } else { DecimalMark::Point }.read(cell)
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let (header_len, columns) = find_header(&input.window).unwrap_or((0, Columns::as_written()));
    let cutter = CutAt::new(input, move |text: &[u8]| columns.last_page(text));
    Ok(Reader {
        cutter: Box::new(cutter.after_header(header_len)),
        decoder: Box::new(Tsv { nesting: Nesting::new(request), columns }),
        info: layout::info("left, top, width, height as origin and size", true),
    })
}

struct Tsv {
    nesting: Nesting,
    columns: Columns,
}

impl Decoder for Tsv {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let format = BoxFormat::Xywh;
        let no_page = Page::missing();
        let mut pages = FxHashMap::default();
        // The record that has each number of page, block, paragraph and line.
        let mut numbered = FxHashMap::<[u32; 4], u32>::default();
        for line in lines::each(text).filter(|_| chunk.part != Part::Scaffold).map(Span::from) {
            let cells = self.columns.cells(text, line);
            // Files that were joined end to end repeat their header.
            let header = (number::whole(cells[0].of(text)).is_none())
                .then(|| Columns::of_header(text, line, self.columns.delimiter))
                .flatten();
            if header.is_some_and(|other| other.places[..10] != self.columns.places[..10]) {
                let why = "this is a second header, with other columns than the first; split the file here";
                return Err(Error::new(why).at(line.start()));
            }
            if header.is_some() || line.of(text).iter().all(|byte| b"\t,;| \"\r\n".contains(byte)) {
                continue;
            }
            if records.len() + pages.len() >= limits::ELEMENTS {
                return Err(Error::too_many_elements().at(line.start()));
            }
            let whole = |column: usize| {
                pixels(cells[column].of(text)).number().map_or(u32::MAX, |n| n as u32)
            };
            let level = whole(0) as usize;
            let place = [1, 2, 3, 4].map(whole);
            let key = |level: usize| {
                std::array::from_fn(|nth| if nth < level { place[nth] } else { u32::MAX - 1 })
            };
            let spans = [6, 7, 8, 9].map(|column| cells[column]);
            let read = |role| {
                format.read_named(
                    role,
                    &spans.map(|span| pixels(span.of(text))),
                    [6, 7, 8, 9].map(|c| HEADER[c]),
                )
            };
            if level == 1 {
                let id = records.store(format!("page {}", place[0]).as_bytes());
                records.pages += 1;
                pages.insert(
                    place[0],
                    (records.pages, Page { frame: read(Role::Outer), id, image: Text::default() }),
                );
                numbered = FxHashMap::default();
                continue;
            }
            let kind = KINDS.get(level.wrapping_sub(2));
            let no_level = || {
                Problem::of_record(
                    Code::NotANumber,
                    Role::Inner,
                    "record",
                    "level is not 1 to 5; correct the row",
                )
            };
            let item = Item {
                inner: kind.ok_or_else(no_level).and_then(|_| read(Role::Inner)).map(Some),
                numbers: WrittenBox { spans, format, is_whole: true, ..WrittenBox::default() },
                id: Text::default(),
                kind: records.store(kind.unwrap_or(&"").as_bytes()),
                label: Text::new(cells[11], Escape::Plain),
            };
            let parent =
                (2..level.min(5)).rev().find_map(|above| numbered.get(&key(above)).copied());
            if (2..5).contains(&level) {
                numbered.insert(key(level), records.len() as u32);
            }
            self.nesting.push(
                line,
                item,
                parent,
                pages.get(&place[0]).map_or((0, &no_page), |(number, page)| (*number, page)),
                text,
                records,
            );
            if records.wants_fields() {
                HEADER.iter().zip(cells).for_each(|(name, cell)| {
                    records.offer(name.as_bytes(), Text::new(cell, Escape::Plain))
                });
            }
        }
        Ok(())
    }
}
