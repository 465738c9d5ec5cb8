//! Tesseract's TSV. It quotes nothing, so a quote in a word is just a character.

use std::ops::Range;

use boxnest::Role;
use rustc_hash::FxHashMap;

use crate::decode::delimited::content;
use crate::decode::layout::{self, Item, Nesting, Page, Whereabouts};
use crate::decode::lines::{self, CutAt};
use crate::format::interface::{Format, Probe};
use crate::model::{
    BoxFormat, Chunk, Code, Content, Decoder, Error, Escape, Parsed, Problem, Reader, Record,
    Records, Result, Span, Text, WrittenBox, limits,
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
        info: layout::info("left, top, width, height as origin and size"),
    })
}

struct Tsv {
    nesting: Nesting,
    columns: Columns,
}

/// The columns of a row's box, among [`HEADER`].
const BOX: [usize; 4] = [6, 7, 8, 9];

/// One row, with its cells in the order of [`HEADER`].
struct Row<'a> {
    text: &'a [u8],
    line: Span,
    cells: [Span; 12],
}

impl Row<'_> {
    fn whole_number(&self, column: usize) -> u32 {
        pixels(self.cells[column].of(self.text)).number().map_or(u32::MAX, |n| n as u32)
    }

    /// A page is at level 1, and a word at level 5.
    fn level(&self) -> usize {
        self.whole_number(0) as usize
    }

    /// The numbers of its page, block, paragraph and line.
    fn numbers(&self) -> [u32; 4] {
        [1, 2, 3, 4].map(|column| self.whole_number(column))
    }

    fn read_box(&self, role: Role) -> Parsed {
        let values = BOX.map(|column| pixels(self.cells[column].of(self.text)));
        BoxFormat::Xywh.read_named(role, &values, BOX.map(|column| HEADER[column]))
    }

    fn item(&self, records: &mut Records) -> Item {
        let kind = KINDS.get(self.level().wrapping_sub(2));
        let inner = match kind {
            Some(_) => self.read_box(Role::Inner).map(Some),
            None => {
                let why = "level is not 1 to 5; correct the row";
                Err(Problem::of_record(Code::NotANumber, Role::Inner, "record", why))
            }
        };
        let mut record = Record::new(self.line, inner);
        record.written = Some(WrittenBox {
            spans: BOX.map(|column| self.cells[column]),
            format: BoxFormat::Xywh,
            is_whole: true,
            ..WrittenBox::default()
        });
        let kind = records.store(kind.unwrap_or(&"").as_bytes());
        Item { record, kind, label: Text::new(self.cells[11], Escape::Plain) }
    }
}

/// The blocks, paragraphs and lines of a page so far. Each is known by its own number and by those
/// of the elements around it.
#[derive(Default)]
struct Parents(FxHashMap<[u32; 4], u32>);

impl Parents {
    fn key(numbers: [u32; 4], level: usize) -> [u32; 4] {
        std::array::from_fn(|nth| if nth < level { numbers[nth] } else { u32::MAX - 1 })
    }

    /// Returns the nearest record around a row, and notes the row as the record at `index`.
    fn place(&mut self, row: &Row, index: usize) -> Option<u32> {
        let level = row.level();
        let numbers = row.numbers();
        let mut levels_above = (2..level.min(5)).rev();
        let parent = levels_above.find_map(|above| self.0.get(&Self::key(numbers, above)).copied());
        if (2..5).contains(&level) {
            self.0.insert(Self::key(numbers, level), index as u32);
        }
        parent
    }
}

impl Decoder for Tsv {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        if chunk.content == Content::Header {
            return Ok(());
        }
        let text = &chunk.text[..];
        let no_page = (0, Page::missing());
        // Each page by its number in the file, with its number in the chunk.
        let mut pages = FxHashMap::default();
        let mut parents = Parents::default();
        for line in lines::each(text).map(Span::from) {
            let row = Row { text, line, cells: self.columns.cells(text, line) };
            if self.is_header_or_blank(&row)? {
                continue;
            }
            if records.len() + pages.len() >= limits::ELEMENTS {
                return Err(Error::too_many_elements(limits::ELEMENTS).at(line.start()));
            }
            let page_number = row.whole_number(1);
            if row.level() == 1 {
                let id = records.store(format!("page {page_number}").as_bytes());
                let page = Page { frame: row.read_box(Role::Outer), id, image: Text::default() };
                records.common.pages += 1;
                pages.insert(page_number, (records.common.pages, page));
                parents = Parents::default();
                continue;
            }
            let (number, page) = pages.get(&page_number).unwrap_or(&no_page);
            let place = Whereabouts { page: *number, parent: parents.place(&row, records.len()) };
            let index = self.nesting.push(row.item(records), place, page, text, records);
            if records.fields.are_wanted() {
                for (name, cell) in HEADER.iter().zip(row.cells) {
                    records.fields.offer(index, name.as_bytes(), Text::new(cell, Escape::Plain));
                }
            }
        }
        Ok(())
    }
}

impl Tsv {
    /// Files that were joined end to end repeat their header. One with other columns is an error.
    fn is_header_or_blank(&self, &Row { text, line, cells }: &Row) -> Result<bool> {
        if number::whole(cells[0].of(text)).is_some() {
            return Ok(false);
        }
        match Columns::of_header(text, line, self.columns.delimiter) {
            Some(other) if other.places[..10] == self.columns.places[..10] => Ok(true),
            Some(_) => Err(Error::second_header().at(line.start())),
            None => Ok(line.of(text).iter().all(|byte| b"\t,;| \"\r\n".contains(byte))),
        }
    }
}
