//! Label Studio: tasks, whose annotations and predictions have regions in percentages of an image.

mod regions;
mod result;
mod shape;

use boxnest::Role;

use super::interface::{Format, Probe};
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::editor;
use crate::decode::json::named::Named;
use crate::decode::json::records::{Layout, first_members};
use crate::decode::table::rows::key_of;
use crate::model::{
    Chunk, Code, Context, Decoder, DescribedImage, Domain, FileInfo, Problem, Reader, Record,
    Records, Result, Span, Unchecked,
};
use crate::source::{Input, is_image};
use crate::value::Request;
use regions::Regions;
use result::items;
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
        rewriting: editor::rewriting(),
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
