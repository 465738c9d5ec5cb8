//! Label Studio: tasks, whose annotations and predictions have regions in percentages of an image.

mod regions;
mod result;
mod shape;

use boxnest::Role;

use super::interface::{Format, Probe};
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::editor::LIST_MARKS;
use crate::decode::json::named::Named;
use crate::decode::json::records::{Layout, first_members};
use crate::decode::table::rows::key_of;
use crate::model::{
    Chunk, Code, Context, Decoder, DescribedImage, Domain, Edit, Editor, FileInfo, ListMarks,
    Problem, Reader, Record, Records, Result, Rewriting, Span, Unchecked, edited, edits_within,
};
use crate::source::{Input, is_image};
use crate::value::Request;
use regions::{Regions, copies_in};
use result::{Item, items};
use shape::ShapeReader;

pub const FORMAT: Format = Format {
    name: "label-studio",
    extensions: &["json"],
    claims,
    open,
    options: &["--parts", "--rotated-envelopes"],
    ..Format::DEFAULT
};

const SOURCES: [&str; 3] = ["annotations", "predictions", "completions"];

/// The first tasks may have nothing in them yet but their data.
fn claims(probe: &Probe) -> bool {
    let mut json = Cursor::at_start(probe.head);
    json.eat(b'[');
    while probe.leaves_the_choice() && json.peek() == b'{' {
        let members = first_members(&probe.head[json.at..]);
        let has_data = members.iter().any(|(key, _)| key == b"data");
        let is_source = |key: &[u8]| SOURCES.iter().any(|name| name.as_bytes() == key);
        let has_results = |mut list: Cursor| {
            let first = first_members(&list.text[list.at..]);
            let is_empty = list.eat(b'[') && list.eat(b']');
            first.iter().any(|(key, _)| key == b"result") || (is_empty && has_data)
        };
        if members.into_iter().any(|(key, value)| is_source(&key) && has_results(value)) {
            return true;
        }
        if !has_data || json.skip_unchecked().is_err() {
            break;
        }
        json.eat(b',');
    }
    false
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let info = FileInfo {
        outer: "0,0,100,100".into(),
        domain: Domain::Percent,
        rewriting: Rewriting::Text(Box::new(CopyKeeper)),
        ..FileInfo::of_labels("each region, in percent")
    };
    let is_array = Cursor::at_start(&input.window).peek() == b'[';
    let cutter = if is_array {
        Layout::Lists.cutter(input, Named::new(&["tasks"]))
    } else {
        Layout::documents(input)
    };
    let shapes = ShapeReader {
        parts: PartsWanted::of(request),
        allows_rotation: request.read.rotated_envelopes,
    };
    Ok(Reader { cutter, decoder: Box::new(Tasks(shapes)), info })
}

struct Tasks(ShapeReader);

impl Decoder for Tasks {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        for &span in &chunk.items {
            let read = self.task(Cursor::new(&chunk.text, span.start()), span, records);
            read.map_err(|syntax| syntax.into_error(chunk.text.len()))?;
        }
        Ok(())
    }

    fn image_size(&self, record: &[u8]) -> Option<[f64; 2]> {
        let mut json = Cursor::new(record, 0);
        json.eat(b',');
        Item::read(json, Span::default()).ok()?.size
    }
}

/// A region may have several results, each with the shape's numbers. They are all cut alike.
struct CopyKeeper;

impl Editor for CopyKeeper {
    fn list_marks(&self) -> Option<ListMarks> {
        Some(LIST_MARKS)
    }

    fn mend(&self, chunk: &Chunk, _: &Records, _: &[bool], edits: &mut Vec<Edit>) {
        edits.sort_by_key(|(span, _)| span.start());
        let mut more = Vec::new();
        for &task in chunk.items.iter().filter(|&&task| !edits_within(edits, task).is_empty()) {
            // A task that has edits has been read without a fault.
            for (original, copy) in copies_in_task(&chunk.text, task).unwrap_or_default() {
                let own = edits_within(edits, original);
                if !own.is_empty() {
                    more.push((copy, edited(&chunk.text, original, own)));
                }
            }
        }
        edits.append(&mut more);
    }
}

fn copies_in_task(text: &[u8], task: Span) -> Step<Vec<(Span, Span)>> {
    let mut json = Cursor::new(text, task.start());
    json.eat(b',');
    let mut copies = Vec::new();
    for source in json.fields(SOURCES)? {
        for (mut annotation, _) in items(source)? {
            let [results] = annotation.fields(["result"])?;
            copies.extend(copies_in(items(results)?)?);
        }
    }
    Ok(copies)
}

impl Tasks {
    fn task(&self, mut json: Cursor, span: Span, records: &mut Records) -> Step<()> {
        json.eat(b',');
        let [data, drafts] = json.clone().fields(["data", "drafts"])?;
        for (mut draft, _) in items(drafts)? {
            let [results] = draft.fields(["result"])?;
            if !items(results)?.is_empty() {
                records.common.unchecked.insert(Unchecked::Drafts);
            }
        }
        let mut sources = Vec::from_iter(json.fields(SOURCES)?.into_iter().flatten());
        if sources.is_empty() && data.is_none() {
            let why = "this is no task: it has neither data nor annotations; export the full JSON";
            let problems = Problem::of_record(Code::Missing, Role::Inner, "record", why);
            records.push(Record::new(span, Err(problems)));
        }
        let image = data.and_then(image_in).map(|name| records.store(name.as_bytes()));
        records
            .common
            .images
            .extend(image.map(|name| DescribedImage { name, ..DescribedImage::default() }));
        let image = image.unwrap_or_default();
        let image_key = key_of(records.bytes(image, json.text));
        let context = Context { image, image_key, ..Context::default() };
        sources.sort_by_key(|source| source.at);
        for source in sources {
            for (mut annotation, _) in items(Some(source))? {
                let [results] = annotation.fields(["result"])?;
                let regions = Regions { shapes: &self.0, text: json.text, context, records };
                regions.push_all(items(results)?)?;
            }
        }
        Ok(())
    }
}

/// The path in the first of a task's data that is the address of an image.
fn image_in(mut data: Cursor) -> Option<String> {
    let data: serde_json::Map<_, _> = serde_json::from_slice(data.skip().ok()?).ok()?;
    let path = |address: &str| {
        let path = address
            .split_once("?d=")
            .map_or(address, |(_, local)| local)
            .split(['?', '&'])
            .next()?;
        Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
    };
    let named = data.get("image").and_then(|address| path(address.as_str()?));
    named.or_else(|| {
        data.values()
            .filter_map(|address| path(address.as_str()?))
            .find(|path| is_image(path.as_ref()))
    })
}
