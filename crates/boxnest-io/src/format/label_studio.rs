//! Label Studio: tasks, whose annotations and predictions have regions in percentages of an image.

use boxnest::Role;
use std::collections::HashMap;

use super::interface::{Format, Probe};
use super::json::holds_shape;
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step, unquoted};
use crate::decode::json::editor;
use crate::decode::json::named::Named;
use crate::decode::json::records::{Layout, first_members, offer_members};
use crate::decode::table::rows::key_of;
use crate::model::{
    BoxFormat, Chunk, Code, Context, Decoder, Domain, FigureKind, FileInfo, Frame, Link, Problem,
    Reader, Record, Records, Result, Span, Text, Unchecked, WrittenBox,
};
use crate::source::{Input, is_image};
use crate::value::{Request, Value, around_ellipse, refuse_rotation};

pub const FORMAT: Format = Format {
    name: "label-studio",
    extensions: &["json"],
    claims,
    open,
    options: &["--parts"],
    ..Format::DEFAULT
};

const SOURCES: [&str; 3] = ["annotations", "predictions", "completions"];

/// The types of result that have no place on an image: they classify, relate, or mark text and time.
const NOT_SHAPES: [&str; 18] = [
    "choices",
    "textarea",
    "rating",
    "taxonomy",
    "number",
    "datetime",
    "relation",
    "pairwise",
    "ranker",
    "labels",
    "hypertext",
    "hypertextlabels",
    "paragraphlabels",
    "timeserieslabels",
    "timelinelabels",
    "chatmessage",
    "list",
    "text",
];
/// The tools that draw regions, and those that paint masks. Each also has a type that ends in "labels".
const SHAPES: [&str; 6] =
    ["rectangle", "ellipse", "polygon", "keypoint", "vector", "videorectangle"];
const MASKS: [&str; 3] = ["brush", "bitmask", "magicwand"];

fn claims(probe: &Probe) -> bool {
    let has_results = |mut list: Cursor| {
        let first = first_members(&list.text[list.at..]);
        let is_empty = list.eat(b'[') && list.eat(b']');
        first.iter().any(|(key, _)| key == b"result")
            || (is_empty && probe.member("data").is_some())
    };
    SOURCES.iter().filter_map(|name| probe.member(name)).any(has_results)
        && probe.leaves_the_choice()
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
    Ok(Reader { cutter, decoder: Box::new(Tasks(PartsWanted::of(request))), info })
}

struct Tasks(PartsWanted);

fn number(json: Option<Cursor>) -> Step<(Value, Span)> {
    json.map_or(Ok(Default::default()), |mut json| json.value())
}

fn text(json: Option<Cursor>) -> Step<Text> {
    json.map_or(Ok(Text::default()), |mut json| json.text())
}

fn items(json: Option<Cursor>) -> Step<Vec<(Cursor, Span)>> {
    json.map_or(Ok(Vec::new()), |mut json| json.items())
}

impl Decoder for Tasks {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let mut tasks = chunk.items.iter();
        tasks
            .try_for_each(|&span| self.task(Cursor::new(&chunk.text, span.start()), span, records))
            .map_err(|syntax| syntax.into_error(chunk.text.len()))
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
        let is_task = data.is_some();
        let image =
            data.and_then(image_in).map(|name| records.store(name.as_bytes())).unwrap_or_default();
        let context = Context {
            image,
            image_key: key_of(records.bytes(image, json.text)),
            ..Context::default()
        };
        let mut sources = Vec::from_iter(json.fields(SOURCES)?.into_iter().flatten());
        if sources.is_empty() && !is_task {
            let why = "this is no task: it has neither data nor annotations; export the full JSON";
            let problems = Problem::of_record(Code::Missing, Role::Inner, "record", why);
            records.push(Record::new(span, Err(problems)));
        }
        sources.sort_by_key(|source| source.at);
        for source in sources {
            for (mut annotation, _) in items(Some(source))? {
                let [results] = annotation.fields(["result"])?;
                self.results(items(results)?, context, records)?;
            }
        }
        Ok(())
    }

    fn results(
        &self,
        results: Vec<(Cursor, Span)>,
        context: Context,
        records: &mut Records,
    ) -> Step<()> {
        let mut regions = HashMap::new();
        let mut relations = Vec::new();
        for (mut json, span) in results {
            let [kind, id, value, width, height, from, to] = json.fields([
                "type",
                "id",
                "value",
                "original_width",
                "original_height",
                "from_id",
                "to_id",
            ])?;
            let id = text(id)?;
            let size = [number(width)?.0, number(height)?.0];
            if from.is_some() {
                relations.push((span, [text(from)?, text(to)?].map(|end| end.span.of(json.text))));
            }
            let kind = unquoted(text(kind)?.span.of(json.text));
            let is_among = |names: &[&str]| {
                let tool = kind.strip_suffix(b"labels").unwrap_or(kind);
                names.iter().any(|name| name.as_bytes() == kind || name.as_bytes() == tool)
            };
            let unknown = |kind: &[u8]| Record {
                id,
                context: Some(context),
                ..Record::new(span, Err(Problem::unknown_kind(kind)))
            };
            if !(kind.is_empty() || is_among(&NOT_SHAPES) || is_among(&SHAPES) || is_among(&MASKS))
            {
                records.push(unknown(kind));
                continue;
            }
            let Some(value) = value else { continue };

            let context = Context { label: label_in(value.clone()), ..context };
            let [sequence, mask] = value.clone().fields(["sequence", "rle"])?;
            if mask.is_some() || is_among(&MASKS) {
                records.common.unchecked.insert(Unchecked::Masks);
                continue;
            }
            // In a video, a region has a box for each key frame.
            let is_video = sequence.is_some();
            for (value, span) in if is_video { items(sequence)? } else { vec![(value, span)] } {
                let start = value.at;
                let Some(mut record) = self.region(value.clone(), span)? else {
                    let has_shape = || holds_shape(b"value", &value.text[start..span.end()]);
                    if is_among(&SHAPES) || (kind.is_empty() && has_shape()) {
                        records.push(Record { span, ..unknown(kind) });
                    }
                    continue;
                };
                record.id = id;
                record.context = Some(context);
                if !is_video {
                    record.declared_size = size[0].number().zip(size[1].number()).map(Into::into);
                    regions.insert(id.span.of(json.text), records.len() as u32);
                }
                let index = records.push(record);
                offer_members(json.text, (start..start).into(), index, records);
                offer_members(json.text, span, index, records);
            }
        }
        // A relation goes with either of its ends.
        let link = |(span, ends): (Span, [&[u8]; 2])| Link {
            span,
            targets: ends.iter().filter_map(|end| regions.get(end).copied()).collect(),
            ..Link::default()
        };
        records.common.links.extend(relations.into_iter().map(link));
        Ok(())
    }

    /// Results that are no regions, such as choices, give no record.
    fn region(&self, mut json: Cursor, span: Span) -> Step<Option<Record>> {
        const NAMES: [&str; 8] =
            ["x", "y", "width", "height", "radiusX", "radiusY", "rotation", "points"];
        if let [Some(vertices)] = json.clone().fields(["vertices"])? {
            let frame = Some(Frame::Own(Ok([0.0, 0.0, 100.0, 100.0])));
            return Ok(Some(Record { frame, ..around_vertices(vertices)?.record(span) }));
        }
        let [x, y, width, height, across, down, rotation, points] = json.fields(NAMES)?;
        let is_ellipse = across.is_some();
        let is_rectangle = height.is_some();
        if x.is_none() && y.is_none() && points.is_none() && !is_rectangle {
            return Ok(None);
        }
        let x = number(x)?;
        let y = number(y)?;
        let upright = refuse_rotation(&number(rotation)?.0);
        let mut written = WrittenBox::default();
        let mut parts = self.0.gather();
        let own = if let Some(points) = points {
            parts.add_listed(
                FigureKind::Polygon,
                Span::default(),
                text(Some(points))?.span,
                json.text,
            );
            Ok(None)
        } else if is_ellipse {
            around_ellipse(
                [x.0, y.0, number(across)?.0, number(down)?.0],
                ["x", "y", "radiusX", "radiusY"],
            )
            .map(Some)
        } else if is_rectangle {
            let cells = [x, y, number(width)?, number(height)?];
            written.spans = cells.each_ref().map(|cell| cell.1);
            written.format = BoxFormat::Xywh;
            BoxFormat::Xywh.read(Role::Inner, &cells.map(|cell| cell.0)).map(Some)
        } else {
            // A keypoint's width is that of its marker.
            Shape::around([x.0, y.0].into_iter())
        };
        let mut record = Record::new(span, upright.and(own));
        parts.add_to(&mut record);
        record.frame = Some(Frame::Own(Ok([0.0, 0.0, 100.0, 100.0])));
        record.written = Some(written);
        Ok(Some(record))
    }
}

/// A vector's vertices are objects, and may be joined by curves.
fn around_vertices(mut vertices: Cursor) -> Step<Shape> {
    let mut shape = Shape::new(false);
    for (mut vertex, _) in vertices.items()? {
        let [x, y, is_curved] = vertex.fields(["x", "y", "isBezier"])?;
        if is_curved.is_some_and(|mut flag| flag.peek() == b't') {
            let why = "has a curve, which leaves the envelope of its vertices; draw it with straight segments";
            shape.reject(Code::NotANumber, why);
        }
        shape.coordinates([number(x)?.0, number(y)?.0].into_iter());
    }
    Ok(shape)
}

/// The first of the region's list of labels, which is named for the tool that drew it.
fn label_in(mut value: Cursor) -> Text {
    let mut label = Text::default();
    let _as_far_as_it_goes = value.members(|json, key| {
        let mut list = json.clone();
        if key.ends_with(b"labels") && list.eat(b'[') && list.peek() == b'"' {
            label = list.text()?;
        }
        json.skip_unchecked()
    });
    label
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
