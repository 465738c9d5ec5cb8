//! CVAT's XML, for images and for video: the shapes of each image, or of each track at each frame.

use boxnest::Role;

use super::interface::{Format, Probe};
use super::xml;
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::value;
use crate::decode::markup::{self, Document, Element};
use crate::decode::table::rows::key_of;
use crate::model::{
    BoxFormat, Chunk, Context, Decoder, Error, FigureKind, FileInfo, Frame, Inner, Link, Mark,
    Parsed, Problem, Reader, Record, Records, Result, Span, WrittenBox, message,
};
use crate::source::Input;
use crate::value::{Request, around_ellipse, frame_of_size, listed_numbers, refuse_rotation};

pub const FORMAT: Format = Format {
    name: "cvat",
    extensions: &["xml"],
    claims,
    open,
    options: &["--parts"],
    ..Format::DEFAULT
};

const SIZE: [&str; 2] = ["width", "height"];
const CORNERS: [&str; 4] = ["xtl", "ytl", "xbr", "ybr"];
const MASK: [&str; 4] = ["left", "top", "width", "height"];
const ELLIPSE: [&str; 4] = ["cx", "cy", "rx", "ry"];
const CUBOID: [[&str; 4]; 4] = [
    ["xtl1", "ytl1", "xbl1", "ybl1"],
    ["xtr1", "ytr1", "xbr1", "ybr1"],
    ["xtl2", "ytl2", "xbl2", "ybl2"],
    ["xtr2", "ytr2", "xbr2", "ybr2"],
];

/// Files of Pascal VOC are sometimes gathered under the same root.
fn claims(probe: &Probe) -> bool {
    let has = |tag: &str| memchr::memmem::find(probe.head, tag.as_bytes()).is_some();
    probe.has_root("annotations")
        && ["<meta>", "<image", "<track"].into_iter().any(has)
        && !has("<bndbox")
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let decoder = Cvat { wants_frames: request.wants_frames(), parts: PartsWanted::of(request) };
    xml::open(input, FileInfo::of_labels("the envelope of each shape"), decoder)
}

struct Cvat {
    wants_frames: bool,
    parts: PartsWanted,
}

impl Decoder for Cvat {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let document = Document::xml(&chunk.text)?;
        if let Some(root) = document.elements().next().filter(|root| !root.is("annotations")) {
            let why = message!("<{}> is no part of CVAT's files; check `--format`", root.name());
            return Err(Error::unrecognised(why));
        }
        // A project has a size for each of its tasks.
        let task_of = |size: Element| Some(size.parent()?.child("id")?.content().of(text));
        let sizes: Vec<_> = document
            .elements()
            .filter(|it| it.is("original_size"))
            .map(|size| (task_of(size), size))
            .collect();
        for element in document.elements().filter(|it| it.ancestors().take(2).count() == 1) {
            let [name, width, height, task] =
                element.values(["name", "width", "height", "task_id"]);
            let size = if element.is("track") {
                let own = sizes.iter().find(|(id, _)| {
                    task.is_none() || sizes.len() == 1 || *id == task.map(|task| task.of(text))
                });
                SIZE.map(|name| Some(own?.1.child(name)?.content()))
            } else if element.is("image") {
                [width, height]
            } else if ["version", "meta", "tag"].iter().any(|name| element.is(name)) {
                continue;
            } else {
                let problems = Problem::unknown_kind(element.name().as_bytes());
                records.push(Record::new(element.span(), Err(problems)));
                continue;
            };
            self.push_shapes(
                element,
                name,
                frame_of_size(size.map(|span| value(text, span)), SIZE),
                text,
                records,
            );
        }
        Ok(())
    }
}

impl Cvat {
    fn push_shapes(
        &self,
        owner: Element,
        name: Option<Span>,
        frame: Parsed,
        text: &[u8],
        records: &mut Records,
    ) {
        let [id, track_label] =
            owner.values(["id", "label"]).map(|span| span.filter(|_| owner.is("track")));
        // A track goes with the last of its shapes.
        let group = owner.is("track").then_some(records.common.links.len() as u32);
        records.common.links.extend(group.map(|_| Link { span: owner.span(), ..Link::default() }));
        for shape in owner.children().filter(|child| !child.is("tag") && !child.is("attribute")) {
            let [label, number] = shape.values(["label", "frame"]);
            let mut record = self.read_shape(shape, text);
            record.id = markup::text(id);
            record.frame = self.wants_frames.then(|| Frame::Shared(frame.clone()));
            // As CVAT names the frames that it exports.
            let frame_name = number
                .map(|number| format!("frame_{:0>6}", String::from_utf8_lossy(number.of(text))));
            let image =
                frame_name.map_or(markup::text(name), |name| records.store(name.as_bytes()));
            let image_key = key_of(records.bytes(image, text));
            let label = markup::text(label.or(track_label));
            let kind = shape.kind();
            record.context = Some(Context { image, image_key, label, kind, ..Context::default() });
            let index = records.push(record);
            shape.offer_fields(index, records);
            if group.is_some() {
                records.common.links.push(Link {
                    targets: vec![index as u32],
                    group,
                    ..Link::default()
                });
            }
        }
    }

    fn read_shape(&self, shape: Element, text: &[u8]) -> Record {
        let mut record = Record::new(shape.span(), Ok(None));
        let is_own =
            |child: &Element| child.is("attribute") || (shape.is("skeleton") && child.is("points"));
        if let Some(stranger) = shape.children().find(|child| !is_own(child)) {
            record.inner = Err(Problem::unknown_kind(stranger.name().as_bytes()));
            return record;
        }
        if is_out_of_sight(shape, text) && shape.parent().is_some_and(|owner| owner.is("track")) {
            // It is the mark that ends a track.
            record.mark = Some(Mark::Needed);
            return record;
        }
        let kind = match shape.name() {
            "polygon" => FigureKind::Polygon,
            "polyline" => FigureKind::Line,
            "points" => FigureKind::Points,
            name => {
                record.inner = envelope_of_rigid(shape, text);
                if name == "box" {
                    let spans = shape.values(CORNERS).map(Option::unwrap_or_default);
                    record.written = Some(WrittenBox { spans, ..WrittenBox::default() });
                }
                return record;
            }
        };
        let [Some(points)] = shape.values(["points"]) else {
            record.inner = Err(Problem::no_points());
            return record;
        };
        let mut parts = self.parts.gather();
        parts.add_listed(kind, Span::default(), points, text);
        parts.add_to(&mut record);
        record
    }
}

/// The box around any shape that is not a plain list of points.
fn envelope_of_rigid(shape: Element, text: &[u8]) -> Inner {
    let values = |names: [&str; 4]| shape.values(names).map(|span| value(text, span));
    let [rotation] = shape.values(["rotation"]);
    refuse_rotation(&value(text, rotation))?;
    match shape.name() {
        "box" => BoxFormat::Xyxy.read_named(Role::Inner, &values(CORNERS), CORNERS).map(Some),
        "ellipse" => around_ellipse(values(ELLIPSE), ELLIPSE).map(Some),
        "mask" => BoxFormat::Xywh.read_named(Role::Inner, &values(MASK), MASK).map(Some),
        "cuboid" => Shape::around(CUBOID.into_iter().flat_map(values)),
        "skeleton" => {
            let joints = shape.children().filter(|joint| !is_out_of_sight(*joint, text));
            let points = joints.filter_map(|joint| joint.values(["points"])[0]);
            Shape::around(points.flat_map(|list| listed_numbers(list.of(text))))
        }
        other => Err(Problem::unknown_kind(other.as_bytes())),
    }
}

fn is_out_of_sight(shape: Element, text: &[u8]) -> bool {
    shape.values(["outside"])[0].is_some_and(|flag| flag.of(text) == b"1")
}
