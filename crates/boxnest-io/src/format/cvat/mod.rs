//! CVAT's XML, for images and for video: the shapes of each image, or of each track at each frame.

mod tracks;

use boxnest::Role;
use rustc_hash::FxHashMap;

use super::interface::{Format, Probe};
use super::xml;
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::value;
use crate::decode::markup::{self, Document, Element};
use crate::decode::table::rows::key_of;
use crate::model::{
    BoxFormat, Chunk, Context, Decoder, DescribedImage, Error, FigureKind, FileInfo, Frame, Inner,
    Parsed, Problem, Reader, Record, Records, Result, Rewriting, Span, WrittenBox, message,
};
use crate::source::Input;
use crate::value::{Request, Rotation, around_ellipse, frame_of_size, listed_numbers};

pub const FORMAT: Format = Format {
    name: "cvat",
    extensions: &["xml"],
    claims,
    open,
    options: &["--parts", "--rotated-envelopes"],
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
    let decoder = Cvat {
        wants_frames: request.wants_frames(),
        reads_images: request.reads_images,
        allows_rotation: request.read.rotated_envelopes,
        parts: PartsWanted::of(request),
    };
    let info = FileInfo {
        rewriting: Rewriting::Text(Box::new(tracks::TrackMender)),
        ..FileInfo::of_labels("the envelope of each shape")
    };
    xml::open(input, info, decoder)
}

struct Cvat {
    wants_frames: bool,
    reads_images: bool,
    allows_rotation: bool,
    parts: PartsWanted,
}

/// The sizes of a file's videos. A project has one for each task that is a video.
struct VideoSizes<'a> {
    /// Each `original_size`, with the id of its task.
    by_task: FxHashMap<&'a [u8], Element<'a>>,
    /// The size, if the file is of one task or job.
    only: Option<Element<'a>>,
}

impl<'a> VideoSizes<'a> {
    fn of(document: &'a Document, text: &'a [u8]) -> Self {
        let sizes: Vec<_> = document.elements().filter(|it| it.is("original_size")).collect();
        let task_of =
            |size: &Element<'a>| Some((size.parent()?.child("id")?.content().of(text), *size));
        let tasks = document.elements().filter(|it| it.is("task")).count();
        let only = sizes.first().copied().filter(|_| sizes.len() == 1 && tasks <= 1);
        Self { by_task: sizes.iter().filter_map(task_of).collect(), only }
    }

    fn of_task(&self, task: Option<&[u8]>) -> [Option<Span>; 2] {
        let size = self.only.or_else(|| self.by_task.get(task?).copied());
        SIZE.map(|name| Some(size?.child(name)?.content()))
    }
}

impl Decoder for Cvat {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let document = Document::xml(&chunk.text)?;
        if let Some(root) = document.elements().next().filter(|root| !root.is("annotations")) {
            let why = message!("<{}> is no part of CVAT's files; check `--format`", root.name());
            return Err(Error::unrecognised(why));
        }
        let videos = VideoSizes::of(&document, text);
        for element in document.elements().filter(|it| it.ancestors().take(2).count() == 1) {
            let [width, height, task] = element.values(["width", "height", "task_id"]);
            let size = if element.is("track") {
                videos.of_task(task.map(|task| task.of(text)))
            } else if element.is("image") {
                [width, height]
            } else if ["version", "meta", "tag"].iter().any(|name| element.is(name)) {
                continue;
            } else {
                let problems = Problem::unknown_kind(element.name().as_bytes());
                records.push(Record::new(element.span(), Err(problems)));
                continue;
            };
            let frame = frame_of_size(size.map(|span| value(text, span)), SIZE);
            self.push_shapes(element, frame, text, records);
        }
        Ok(())
    }
}

fn shapes_of(owner: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    owner.children().filter(|child| !child.is("tag") && !child.is("attribute"))
}

impl Cvat {
    /// `owner` is an image or a track.
    fn push_shapes(&self, owner: Element, frame: Parsed, text: &[u8], records: &mut Records) {
        let [id, track_label] =
            owner.values(["id", "label"]).map(|span| span.filter(|_| owner.is("track")));
        let [name, folder, task] = owner.values(["name", "subset", "task_id"]).map(markup::text);
        // The images of two tasks may have the same name.
        let task_key = key_of(task.span.of(text)) ^ key_of(folder.span.of(text)).rotate_left(1);
        if self.reads_images && owner.is("image") {
            records
                .common
                .images
                .push(DescribedImage { folder, ..DescribedImage::new(name, &frame) });
        }
        for shape in shapes_of(owner) {
            let [label, number] = shape.values(["label", "frame"]);
            let mut record = self.read_shape(shape, text);
            record.id = markup::text(id);
            record.frame = self.wants_frames.then(|| Frame::Shared(frame.clone()));
            // As CVAT names the frames that it exports.
            let frame_name = number
                .map(|number| format!("frame_{:0>6}", String::from_utf8_lossy(number.of(text))));
            let image = frame_name.map_or(name, |name| records.store(name.as_bytes()));
            record.context = Some(Context {
                image,
                folder,
                image_key: key_of(records.bytes(image, text)) ^ task_key.rotate_left(1),
                label: markup::text(label.or(track_label)),
                kind: shape.kind(),
                ..Context::default()
            });
            shape.offer_fields(records.push(record), records);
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
        let is_in_track = shape.parent().is_some_and(|owner| owner.is("track"));
        if is_end_mark(shape, text) && (is_in_track || shape.is("skeleton")) {
            return record;
        }
        let kind = match shape.name() {
            "polygon" => FigureKind::Polygon,
            "polyline" => FigureKind::Line,
            "points" => FigureKind::Points,
            _ => {
                record.inner = self.read_rigid(shape, text, &mut record.written);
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

    /// Of the shapes that are no plain list of points, only an upright box can be cut.
    fn read_rigid(&self, shape: Element, text: &[u8], written: &mut Option<WrittenBox>) -> Inner {
        let [degrees] = shape.values(["rotation"]);
        let rotation = Rotation::of(&value(text, degrees), self.allows_rotation)?;
        let Some(upright) = upright_envelope(shape, text)? else { return Ok(None) };
        match (rotation, shape.name()) {
            (Some(rotation), "ellipse") => rotation.of_ellipse(upright).map(Some),
            (Some(rotation), _) => {
                rotation.of_rectangle(upright, Rotation::centre(upright)).map(Some)
            }
            (None, name) => {
                let spans = shape.values(CORNERS).map(Option::unwrap_or_default);
                *written = (name == "box").then(|| WrittenBox { spans, ..WrittenBox::default() });
                Ok(Some(upright))
            }
        }
    }
}

fn upright_envelope(shape: Element, text: &[u8]) -> Inner {
    let values = |names: [&str; 4]| shape.values(names).map(|span| value(text, span));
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

/// Whether a shape only marks that its track has left the picture. A skeleton says so on each joint.
fn is_end_mark(shape: Element, text: &[u8]) -> bool {
    let mut joints = shape.children().filter(|child| child.is("points")).peekable();
    let has_no_joint_in_sight =
        joints.peek().is_some() && joints.all(|it| is_out_of_sight(it, text));
    is_out_of_sight(shape, text) || has_no_joint_in_sight
}
