//! Pascal VOC: the objects of one image. Numbers are taken as written, with no shift by one.

use boxnest::Role;

use super::xml;
use crate::decode::layout::value;
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{
    BoxFormat, Chunk, Context, Decoder, DescribedImage, Error, FileInfo, Frame, Problem, Reader,
    Record, Records, Result, Span, Unchecked, WrittenBox, message,
};
use crate::source::{Entry, Input, Purpose};
use crate::value::{Request, frame_of_size};

pub const FORMAT: Format = Format {
    name: "voc",
    can_be_sliced: true,
    extensions: &["xml"],
    claims: |probe| probe.has_root("annotation"),
    open,
    purpose,
    ..Format::DEFAULT
};

const CORNERS: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];
const SIZE: [&str; 2] = ["width", "height"];

/// The elements of an annotation, and of an object, that are known to be no shapes.
const ABOUT_THE_IMAGE: [&str; 7] =
    ["folder", "filename", "path", "source", "owner", "size", "segmented"];
const ABOUT_AN_OBJECT: [&str; 6] =
    ["name", "bndbox", "polygon", "actions", "attributes", "viewpoint"];

/// The lists of which images are for training look like labels, and trainers need them.
fn purpose(entry: &Entry) -> Option<Purpose> {
    entry.folders().any(|name| name.eq_ignore_ascii_case("ImageSets")).then_some(Purpose::Companion)
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let info = FileInfo::of_labels("xmin, ymin, xmax, ymax as corners");
    xml::open(input, info, Voc { wants_frames: request.wants_frames() })
}

struct Voc {
    wants_frames: bool,
}

impl Decoder for Voc {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let document = Document::xml(&chunk.text)?;
        let mut roots = document.elements().filter(|element| element.is("annotation")).peekable();
        if roots.peek().is_none() {
            return Err(Error::new(message!(
                "has no <annotation> element, so it is not Pascal VOC; check `--format`"
            )));
        }
        for root in roots {
            self.push_objects(root, text, records);
        }
        Ok(())
    }
}

impl Voc {
    fn push_objects(&self, root: Element, text: &[u8], records: &mut Records) {
        let size = SIZE.map(|name| value(text, field(root.child("size"), name)));
        let frame = frame_of_size(size, SIZE);
        let image = markup::text(field(Some(root), "filename"));
        records.common.images.push(DescribedImage::new(image, &frame));
        // An element of another name may group objects, so the search goes on within it.
        let mut unseen: Vec<_> = root.children().collect();
        unseen.reverse();
        while let Some(element) = unseen.pop() {
            let mut record = if element.is("object") {
                read_object(element, text)
            } else if element.is_among(&ABOUT_THE_IMAGE) || element.is("annotation") {
                continue;
            } else if element.child("bndbox").is_some() || element.has_numbers_of_a_shape() {
                Record::new(element.span(), Err(Problem::unknown_kind(element.name().as_bytes())))
            } else {
                let first = unseen.len();
                unseen.extend(element.children());
                unseen[first..].reverse();
                continue;
            };
            record.frame = self.wants_frames.then(|| Frame::Shared(frame.clone()));
            let label = markup::text(field(Some(element), "name"));
            let image_key = root.index as u64;
            record.context = Some(Context { image, image_key, label, ..Context::default() });
            element.offer_fields(records.push(record), records);
        }
    }
}

/// Where the text of a child element is written.
fn field(parent: Option<Element>, name: &str) -> Option<Span> {
    Some(parent?.child(name)?.content())
}

fn read_object(object: Element, text: &[u8]) -> Record {
    let bndbox = object.child("bndbox");
    let spans = CORNERS.map(|name| field(bndbox, name));
    let values = spans.map(|span| value(text, span));
    let inner = BoxFormat::Xyxy.read_named(Role::Inner, &values, CORNERS);
    let mut record = Record::new(object.span(), inner.map(Some));
    if object.descendants().filter(|it| it.is("bndbox")).count() > 1 {
        record.unchecked.insert(Unchecked::Nested);
    }
    let mut others = object.children().filter(|child| !child.is_among(&ABOUT_AN_OBJECT));
    let is_shape = |element: Element| !element.is("bndbox") && element.has_numbers_of_a_shape();
    if others.any(|other| is_shape(other) || other.descendants().any(is_shape)) {
        record.unchecked.insert(Unchecked::OtherBoxes);
    }
    let has_mask = object.child("polygon").is_some();
    if has_mask {
        record.unchecked.insert(Unchecked::Polygons);
    }
    let spans = spans.map(Option::unwrap_or_default);
    record.written = Some(WrittenBox { spans, has_mask, is_whole: true, ..WrittenBox::default() });
    record
}
