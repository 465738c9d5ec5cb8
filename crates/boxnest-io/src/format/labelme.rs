//! LabelMe: the shapes of one image.

use boxnest::Role;
use boxnest::internal::add;

use super::interface::{Format, Probe};
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step, unquoted};
use crate::decode::json::editor;
use crate::decode::json::records::{Layout, first_members, offer_members};
use crate::model::{
    Bounds, BoxFormat, Chunk, Code, Context, Decoder, DescribedImage, Error, FigureKind, FileInfo,
    Frame, Inner, Problem, Reader, Record, Records, Result, Span, Text, WrittenBox, limits,
};
use crate::source::Input;
use crate::value::{Request, Rotation, Value, frame_of_size, listed_words};

pub const FORMAT: Format = Format {
    name: "labelme",
    extensions: &["json"],
    claims,
    open,
    options: &["--parts", "--rotated-envelopes"],
    ..Format::DEFAULT
};

const SIZE: [&str; 2] = ["imageWidth", "imageHeight"];

/// The types of shape in LabelMe and the tools that follow it. Old files give none for a polygon.
const KINDS: [&str; 14] = [
    "",
    "null",
    "polygon",
    "rectangle",
    "circle",
    "line",
    "linestrip",
    "point",
    "points",
    "mask",
    "rotation",
    "oriented_rectangle",
    "cuboid",
    "quadrilateral",
];

/// The image may be in the file, and fill its head.
fn claims(probe: &Probe) -> bool {
    let has = |key| probe.member(key).is_some();
    let first_shape =
        probe.member("shapes").map(|json| first_members(&json.text[json.at..])).unwrap_or_default();
    let has_points = first_shape.iter().any(|(key, _)| key == b"points");
    let is_cut = || Cursor::at_start(probe.head).skip_unchecked().is_err();
    let is_it = (has("imageData") && (has("shapes") || is_cut()))
        || (has("shapes") && (has("imagePath") || has("version") && has_points));
    is_it && probe.start().starts_with(b"{") && probe.leaves_the_choice()
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let info = FileInfo {
        rewriting: editor::rewriting(),
        ..FileInfo::of_labels("the envelope of each shape")
    };
    let decoder = Box::new(LabelMe {
        wants_frames: request.wants_frames(),
        allows_rotation: request.read.rotated_envelopes,
        parts: PartsWanted::of(request),
    });
    Ok(Reader { cutter: Layout::documents(input), decoder, info })
}

struct LabelMe {
    wants_frames: bool,
    allows_rotation: bool,
    parts: PartsWanted,
}

#[derive(Default)]
struct Document<'a> {
    shapes: Option<Vec<Drawn<'a>>>,
    image: Text,
    size: [Value; 2],
}

#[derive(Default)]
struct Drawn<'a> {
    span: Span,
    label: Text,
    kind: &'a [u8],
    points: Span,
}

impl<'a> Document<'a> {
    fn read(json: &mut Cursor<'a>) -> Step<Self> {
        let mut document = Self::default();
        json.members(|json, key| {
            match key {
                b"shapes" => {
                    let shapes = document.shapes.get_or_insert_default();
                    for (item, span) in json.items()? {
                        shapes.push(Drawn::read(item, span)?);
                    }
                }
                b"imagePath" => document.image = json.text()?,
                b"imageWidth" => document.size[0] = json.value()?.0,
                b"imageHeight" => document.size[1] = json.value()?.0,
                _ => json.skip_unchecked()?,
            }
            Ok(())
        })?;
        Ok(document)
    }
}

impl<'a> Drawn<'a> {
    fn read(mut json: Cursor<'a>, span: Span) -> Step<Self> {
        let mut shape = Self { span, ..Self::default() };
        json.members(|json, key| {
            match key {
                b"label" => shape.label = json.text()?,
                b"shape_type" => shape.kind = unquoted(json.skip()?),
                b"points" => shape.points = json.text()?.span,
                _ => json.skip_unchecked()?,
            }
            Ok(())
        })?;
        Ok(shape)
    }
}

impl Decoder for LabelMe {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        for item in &chunk.items {
            let read = Document::read(&mut Cursor::new(text, item.start()));
            let Document { shapes, image, size } =
                read.map_err(|syntax| syntax.into_error(text.len()))?;
            let frame = frame_of_size(size, SIZE);
            records.common.images.push(DescribedImage::new(image, &frame));
            let no_shapes = || Error::new("has no list of shapes, as a file of LabelMe would");
            let context = Context { image, image_key: item.start() as u64, ..Context::default() };
            for shape in shapes.ok_or_else(no_shapes)? {
                let mut record = self.read_shape(&shape, text);
                record.frame = self.wants_frames.then(|| Frame::Shared(frame.clone()));
                record.context = Some(Context { label: shape.label, ..context });
                offer_members(text, shape.span, records.push(record), records);
            }
        }
        Ok(())
    }
}

impl LabelMe {
    fn read_shape(&self, shape: &Drawn, text: &[u8]) -> Record {
        if !KINDS.iter().any(|kind| kind.as_bytes() == shape.kind) {
            return Record::new(shape.span, Err(Problem::unknown_kind(shape.kind)));
        }
        if shape.points.is_empty() {
            return Record::new(shape.span, Err(Problem::no_points()));
        }
        let words = listed_words(shape.points.of(text)).map(unquoted).take(2 * limits::POINTS + 1);
        let words: Vec<_> =
            words.map(|word| (Value::of_text(word), Span::within(text, word))).collect();
        if words.len() > 2 * limits::POINTS {
            let mut outline = Shape::new(false);
            outline.reject_too_many_points();
            return outline.record(shape.span);
        }
        let mut record =
            Record::new(shape.span, Shape::around(words.iter().map(|word| word.0.clone())));
        if record.inner.is_err() {
            return record;
        }
        let numbers: Vec<_> = words.iter().filter_map(|word| word.0.number()).collect();
        match (shape.kind, &numbers[..]) {
            // Its corners are in the order that they were dragged.
            (b"rectangle", &[x, y, other_x, other_y]) => {
                let [min_x, max_x] = if x > other_x { [2, 0] } else { [0, 2] };
                let [min_y, max_y] = if y > other_y { [3, 1] } else { [1, 3] };
                let spans = [min_x, min_y, max_x, max_y].map(|nth| words[nth].1);
                record.written = Some(WrittenBox { spans, ..WrittenBox::default() });
            }
            (b"circle", _) => record.inner = around_circle(&numbers),
            // The second corner of a mask is its last pixel.
            (b"mask", _) => {
                let covered = |[a, b, c, d]: Bounds| [a, b, add(c, 1.0), add(d, 1.0)];
                record.inner = record.inner.map(|inner| inner.map(covered));
            }
            (b"rotation" | b"oriented_rectangle", &[x, y, next_x, next_y, ..])
                if x != next_x && y != next_y =>
            {
                if !self.allows_rotation {
                    record.inner = Err(Rotation::refusal());
                }
            }
            (kind, _) => {
                let Some(figure) = figure_kind(kind, numbers.len() / 2) else { return record };
                let mut parts = self.parts.gather();
                parts.add(figure, Span::default(), words.into_iter());
                record.inner = Ok(None);
                parts.add_to(&mut record);
            }
        }
        record
    }
}

/// `None` for a shape that would not be one of its kind once cut.
fn figure_kind(shape_type: &[u8], points: usize) -> Option<FigureKind> {
    match shape_type {
        b"point" | b"points" => Some(FigureKind::Points),
        b"line" | b"linestrip" => Some(FigureKind::Line),
        b"rectangle" | b"rotation" | b"oriented_rectangle" => {
            (points == 4).then_some(FigureKind::Corners)
        }
        b"cuboid" | b"quadrilateral" => None,
        _ => Some(FigureKind::Polygon),
    }
}

fn around_circle(numbers: &[f64]) -> Inner {
    let &[x, y, rim_x, rim_y] = numbers else {
        let why = "a circle is its centre and a point on its rim; give just those";
        return Err(Problem::of_record(Code::Missing, Role::Inner, "points", why));
    };
    let diameter = 2.0 * add(rim_x, -x).hypot(add(rim_y, -y));
    BoxFormat::Cxcywh.read(Role::Inner, &[x, y, diameter, diameter].map(Value::Number)).map(Some)
}
