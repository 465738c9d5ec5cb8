//! Tesseract's TSV. It quotes nothing, so a quote in a word is just a character.

use boxnest::Role;
use rustc_hash::FxHashMap;

use super::{Format, Probe};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::layout::{self, Item, Nesting, Page, value};
use crate::limits;
use crate::options::Options;
use crate::problem::{BoxFormat, Code, Problem};
use crate::record::{Chunk, Decoder, Numbers, Part, Reader, Records};
use crate::span::{Escape, Span, Text};
use crate::syntax::delimited::content;
use crate::syntax::lines::{self, CutAt};

pub(super) const FORMAT: Format =
    Format { name: "tesseract", extensions: &["tsv", "txt", "csv"], claims, open };

const HEADER: [&str; 10] = [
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
];
const KINDS: [&str; 4] = ["block", "par", "line", "word"];

fn claims(probe: &Probe) -> bool {
    // With no header, the first row is a page's.
    let starts_with_page = lines::each(probe.head).next().is_some_and(|line| {
        let cells = cells(probe.head, line.into(), b'\t').map(|cell| cell.of(probe.head));
        cells[0] == b"1" && cells[2..6] == [b"0"; 4] && cells[10].starts_with(b"-1")
    });
    probe.options.columns.is_none() && (starts_with_page || find_header(probe.head).is_some())
}

/// Where the header ends, and its delimiter, which a spreadsheet may have changed.
fn find_header(text: &[u8]) -> Option<(usize, u8)> {
    let mut lines = lines::each(text).take(20).filter(|line| text[line.clone()].len() > 50);
    lines.find_map(|line| {
        let delimiter = b"\t,;|"
            .iter()
            .find(|&&delimiter| is_header(text, &cells(text, line.clone().into(), delimiter)))?;
        Some((line.end, *delimiter))
    })
}

fn is_header(text: &[u8], cells: &[Span; 12]) -> bool {
    HEADER.iter().zip(cells).all(|(name, cell)| cell.of(text).eq_ignore_ascii_case(name.as_bytes()))
}

fn cells(text: &[u8], line: Span, delimiter: u8) -> [Span; 12] {
    let mut cells = line.of(text).splitn(12, |&byte| byte == delimiter);
    [(); 12].map(|()| {
        cells.next().map_or(Span::default(), |cell| content(text, Span::within(text, cell)))
    })
}

fn open(input: Input, options: &Options) -> Result<Reader> {
    let (header_len, delimiter) = find_header(&input.window).unwrap_or((0, b'\t'));
    let last_page =
        move |text: &[u8]| memchr::memmem::rfind(text, &[b'\n', b'1', delimiter]).map(|at| at + 1);
    let cutter = Box::new(CutAt::new(input, last_page).after_header(header_len));
    Ok(Reader {
        cutter,
        decoder: Box::new(Tsv { nesting: Nesting::new(options), delimiter }),
        traits: layout::traits(true),
    })
}

struct Tsv {
    nesting: Nesting,
    delimiter: u8,
}

impl Decoder for Tsv {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let (text, format) = (&chunk.text[..], BoxFormat::Xywh);
        let (no_page, mut pages) = (Page::missing(), FxHashMap::default());
        // The record that has each number of page, block, paragraph and line.
        let mut numbered = FxHashMap::<[u32; 4], u32>::default();
        for line in lines::each(text).filter(|_| chunk.part != Part::Scaffold).map(Span::from) {
            let cells = cells(text, line, self.delimiter);
            if is_header(text, &cells) || cells.iter().all(|cell| cell.is_empty()) {
                continue;
            }
            if records.len() + pages.len() >= limits::ELEMENTS {
                return Err(Error::too_many_elements().at(line.start()));
            }
            let whole = |column: usize| {
                value(text, Some(cells[column])).number().map_or(u32::MAX, |n| n as u32)
            };
            let (level, place) = (whole(0) as usize, [1, 2, 3, 4].map(whole));
            let key = |level: usize| {
                std::array::from_fn(|nth| if nth < level { place[nth] } else { u32::MAX - 1 })
            };
            let spans = [6, 7, 8, 9].map(|column| cells[column]);
            let read = |role| {
                format.read_named(
                    role,
                    &spans.map(|span| value(text, Some(span))),
                    [6, 7, 8, 9].map(|c| HEADER[c]),
                )
            };
            if level == 1 {
                let id = records.store(format!("page {}", place[0]).as_bytes());
                pages.insert(
                    place[0],
                    Page { frame: read(Role::Outer), id, image: Text::default() },
                );
                numbered = FxHashMap::default();
                continue;
            }
            let kind = KINDS.get(level.wrapping_sub(2));
            let no_level = || {
                Problem::only(
                    Code::NotANumber,
                    Role::Inner,
                    "record",
                    "level is not 1 to 5; correct the row",
                )
            };
            let item = Item {
                inner: kind.ok_or_else(no_level).and_then(|_| read(Role::Inner)).map(Some),
                numbers: Numbers { spans, format, ..Numbers::default() },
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
                pages.get(&place[0]).unwrap_or(&no_page),
                text,
                records,
            );
        }
        Ok(())
    }
}
