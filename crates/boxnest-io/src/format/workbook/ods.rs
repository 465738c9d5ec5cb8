//! The cells of an OpenDocument spreadsheet, as they come.
//!
//! `calamine` holds such a sheet whole, with every empty cell up to the last one that is filled. One
//! stray cell then costs gigabytes.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use quick_xml::events::{BytesStart, Event};

use super::sheet::{Cell, NO_STORED_VALUE, SheetName, SheetWriter, unreadable};
use crate::model::{Result, Watch};
use crate::source::{Member, TemporaryFolder, Zip, unpack};

/// No spreadsheet program has more, so anything beyond is a repeat that only fills the grid.
const MOST_ROWS: u32 = 1 << 24;
const MOST_COLUMNS: u32 = 1 << 14;

pub struct Ods {
    content: PathBuf,
    pub sheets: Vec<SheetName>,
    _folder: TemporaryFolder,
}

struct Events {
    reader: quick_xml::Reader<BufReader<File>>,
    buffer: Vec<u8>,
}

impl Events {
    fn next(&mut self) -> Result<Event<'static>> {
        self.buffer.clear();
        Ok(self.reader.read_event_into(&mut self.buffer).map_err(unreadable)?.into_owned())
    }

    /// The next event within an element, or `None` at its end tag.
    fn next_in(&mut self, name: &str) -> Result<Option<Event<'static>>> {
        match self.next()? {
            Event::End(tag) if tag.name().0 == name => Ok(None),
            Event::Eof => Err(unreadable("it ends too early")),
            event => Ok(Some(event)),
        }
    }

    fn skip(&mut self, element: &BytesStart) -> Result<()> {
        self.reader.read_to_end_into(element.name(), &mut self.buffer).map_err(unreadable)?;
        Ok(())
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element.attributes().with_checks(false).flatten().find(|it| it.key.0 == name)?;
    Some(quick_xml::escape::unescape(&found.value).ok()?.into())
}

fn repeats(element: &BytesStart, name: &str) -> u32 {
    attribute(element, name).and_then(|count| count.parse().ok()).unwrap_or(1)
}

impl Ods {
    pub fn open(zip: &mut Zip, content: &Member, watch: &Watch) -> Result<Self> {
        let folder = TemporaryFolder::new()?;
        let path = folder.join("content.xml");
        unpack(zip, content, &path, watch)?;
        let mut book = Self { content: path, sheets: Vec::new(), _folder: folder };
        book.sheets = book.list_sheets()?;
        Ok(book)
    }

    fn events(&self) -> Result<Events> {
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(File::open(&self.content)?));
        reader.config_mut().expand_empty_elements = true;
        Ok(Events { reader, buffer: Vec::new() })
    }

    fn list_sheets(&self) -> Result<Vec<SheetName>> {
        let mut events = self.events()?;
        let mut sheets = Vec::new();
        let mut style = None;
        let mut hidden_styles = Vec::new();
        while let Some(event) = events.next_in("office:document-content")? {
            let Event::Start(element) = event else { continue };
            match element.name().0 {
                "style:style" => style = attribute(&element, "style:name"),
                "style:table-properties"
                    if attribute(&element, "table:display").is_some_and(|it| it == "false") =>
                {
                    hidden_styles.extend(style.take());
                }
                "table:table" => {
                    let own_style = attribute(&element, "table:style-name");
                    let is_visible = !own_style.is_some_and(|it| hidden_styles.contains(&it));
                    let name = attribute(&element, "table:name");
                    sheets.extend(name.map(|name| SheetName { name, is_visible }));
                    events.skip(&element)?;
                }
                _ => {}
            }
        }
        Ok(sheets)
    }

    pub fn read(&self, name: &str, sheet: &mut SheetWriter) -> Result<()> {
        let mut events = self.events()?;
        while let Some(event) = events.next_in("office:document-content")? {
            if let Event::Start(element) = event
                && element.name().0 == "table:table"
            {
                if attribute(&element, "table:name").is_some_and(|own| own == name) {
                    return read_rows(&mut events, sheet);
                }
                events.skip(&element)?;
            }
        }
        Ok(())
    }
}

fn read_rows(events: &mut Events, sheet: &mut SheetWriter) -> Result<()> {
    let mut next_row = 0_u32;
    while let Some(event) = events.next_in("table:table")?.filter(|_| !sheet.is_full()) {
        let Event::Start(element) = event else { continue };
        match element.name().0 {
            "table:table-row" => {
                let count = repeats(&element, "table:number-rows-repeated");
                let rows = next_row..next_row.saturating_add(count).min(MOST_ROWS);
                next_row = rows.end;
                let cells = read_row(events)?;
                if !cells.is_empty() {
                    sheet.add_repeated(rows, &cells)?;
                }
            }
            // A chart may have a table of its own.
            "table:shapes" => events.skip(&element)?,
            _ => {}
        }
    }
    Ok(())
}

/// The cells that are filled, each with the columns that it is repeated in.
fn read_row(events: &mut Events) -> Result<Vec<(std::ops::Range<u32>, Cell<'static>)>> {
    let mut cells = Vec::new();
    let mut next_column = 0_u32;
    while let Some(event) = events.next_in("table:table-row")? {
        let Event::Start(element) = event else { continue };
        let count = repeats(&element, "table:number-columns-repeated");
        let columns = next_column..next_column.saturating_add(count).min(MOST_COLUMNS);
        next_column = columns.end;
        let shown = read_text(events, element.name().0)?;
        let cell = cell_of(&element, shown)?;
        if !cell.is_empty() && !columns.is_empty() {
            cells.push((columns, cell));
        }
    }
    Ok(cells)
}

/// The paragraphs of a cell, without any comment or drawing in it.
fn read_text(events: &mut Events, cell: &str) -> Result<String> {
    let mut paragraphs = Vec::new();
    while let Some(event) = events.next_in(cell)? {
        match event {
            Event::Start(element) if element.name().0 == "text:p" => {
                paragraphs.push(read_paragraph(events)?);
            }
            Event::Start(other) => events.skip(&other)?,
            _ => {}
        }
    }
    Ok(paragraphs.join("\n"))
}

fn read_paragraph(events: &mut Events) -> Result<String> {
    let mut escaped = String::new();
    while let Some(event) = events.next_in("text:p")? {
        match event {
            Event::Text(text) => escaped += &text,
            Event::GeneralRef(name) => escaped += &format!("&{};", &*name),
            Event::Start(element) => match element.name().0 {
                "text:s" => escaped += &" ".repeat(repeats(&element, "text:c").min(255) as usize),
                "text:tab" => escaped.push('\t'),
                "text:line-break" => escaped.push('\n'),
                _ => {}
            },
            _ => {}
        }
    }
    Ok(quick_xml::escape::unescape(&escaped).map_err(unreadable)?.into())
}

fn cell_of(element: &BytesStart, shown: String) -> Result<Cell<'static>> {
    let value = |name: &str| attribute(element, name);
    let is_error = value("calcext:value-type").is_some_and(|kind| kind == "error");
    let text = match value("office:value-type").as_deref() {
        _ if is_error => shown,
        Some("float" | "percentage" | "currency") => match value("office:value") {
            Some(number) => return Ok(Cell::Number(number.parse().map_err(unreadable)?)),
            None => NO_STORED_VALUE.into(),
        },
        Some("boolean") => value("office:boolean-value").unwrap_or(shown).to_uppercase(),
        Some("date") => value("office:date-value").unwrap_or(shown),
        // The stored value is a duration such as PT08H30M00S, which no spreadsheet takes from a CSV.
        Some("time") => value("office:time-value").and_then(|it| clock(&it)).unwrap_or(shown),
        None if shown.is_empty() && value("table:formula").is_some() => NO_STORED_VALUE.into(),
        _ => value("office:string-value").unwrap_or(shown),
    };
    Ok(Cell::Text(text.trim().to_owned().into()))
}

fn clock(duration: &str) -> Option<String> {
    let (hours, rest) = duration.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    Some(format!("{hours:0>2}:{minutes:0>2}:{seconds:0>2}"))
}
