//! LabelMe: the shapes of one image.

use boxnest::Role;

use super::interface::{Format, Probe};
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step, unquoted};
use crate::decode::json::records::{Layout, first_members, offer_members};
use crate::model::{
    BoxFormat, Chunk, Code, Decoder, Details, Error, FigureKind, FileInfo, Inner, Problem, Reader,
    Records, Result, Span, Text, WrittenBox,
};
use crate::source::Input;
use crate::value::{Request, Value, frame_of_size, listed_words, rotated};

pub const FORMAT: Format =
    Format { name: "labelme", extensions: &["json"], claims, open, ..Format::DEFAULT };

const SIZE: [&str; 2] = ["imageWidth", "imageHeight"];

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
    let info = FileInfo { has_lists: true, ..FileInfo::of_labels("the envelope of each shape") };
    let decoder =
        Box::new(LabelMe { wants_frames: request.wants_frames(), parts: PartsWanted::of(request) });
    Ok(Reader { cutter: Layout::documents(input), decoder, info })
}

struct LabelMe {
    wants_frames: bool,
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
                    document.shapes = Some(
                        json.items()?
                            .into_iter()
                            .map(|(item, span)| Drawn::read(item, span))
                            .collect::<Step<_>>()?,
                    )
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
            for shape in shapes
                .ok_or_else(|| Error::new("has no list of shapes, as a file of LabelMe would"))?
            {
                let mut numbers = WrittenBox::default();
                let inner = self.inner(&shape, text, &mut numbers, records);
                records.push(shape.span, Text::default(), inner);
                if self.wants_frames {
                    records.shared_frame(frame.clone());
                }
                records.written.push(numbers);
                offer_members(text, shape.span, records);
                records.describe(Details {
                    image,
                    image_key: item.start() as u64,
                    label: shape.label,
                    ..Details::default()
                });
            }
        }
        Ok(())
    }
}

impl LabelMe {
    fn inner(
        &self,
        shape: &Drawn,
        text: &[u8],
        written: &mut WrittenBox,
        records: &mut Records,
    ) -> Inner {
        let words: Vec<_> = listed_words(shape.points.of(text))
            .map(|word| (Value::of_text(unquoted(word)), Span::within(text, unquoted(word))))
            .collect();
        let values = || words.iter().map(|word| word.0.clone());
        if shape.points.is_empty() {
            return Err(Problem::of_record(
                Code::Missing,
                Role::Inner,
                "points",
                "the shape has no points; add them",
            ));
        }
        let envelope = Shape::around(values())?;
        let kind = match (
            shape.kind,
            &values().filter_map(|value| value.number()).collect::<Vec<_>>()[..],
        ) {
            // Its corners are in the order that they were dragged.
            (b"rectangle", &[x, y, other_x, other_y]) => {
                let x = 2 * usize::from(x > other_x);
                let y = 1 + 2 * usize::from(y > other_y);
                written.spans = [x, y, x ^ 2, y ^ 2].map(|nth| words[nth].1);
                return Ok(envelope);
            }
            (b"circle", &[x, y, rim_x, rim_y]) => {
                let diameter = 2.0
                    * boxnest::internal::add(rim_x, -x).hypot(boxnest::internal::add(rim_y, -y));
                return BoxFormat::Cxcywh
                    .read(Role::Inner, &[x, y, diameter, diameter].map(Value::Number))
                    .map(Some);
            }
            (b"circle", _) => {
                return Err(Problem::of_record(
                    Code::Missing,
                    Role::Inner,
                    "points",
                    "a circle is its centre and a point on its rim; give just those",
                ));
            }
            (b"mask", _) => return Ok(envelope),
            (b"rotation" | b"oriented_rectangle", &[x, y, next_x, next_y, ..])
                if x != next_x && y != next_y =>
            {
                return Err(rotated());
            }
            (b"point" | b"points", _) => FigureKind::Points,
            (b"line" | b"linestrip", _) => FigureKind::Line,
            _ => FigureKind::Polygon,
        };
        let mut parts = self.parts.gather();
        parts.add(kind, Span::default(), words.iter().cloned());
        parts.around(Ok(None), records).0
    }
}
