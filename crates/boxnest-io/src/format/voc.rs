//! Pascal VOC: the objects of one image. Numbers are taken as written, with no shift by one.

use boxnest::Role;

use super::xml;
use crate::decode::layout::value;
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{
    BoxFormat, Chunk, Decoder, Details, Error, FileInfo, Reader, Records, Result, Text, Unchecked,
    WrittenBox, message,
};
use crate::source::{Entry, Input, Purpose};
use crate::value::{Request, frame_of_size};

pub const FORMAT: Format = Format {
    name: "voc",
    extensions: &["xml"],
    claims: |probe| probe.has_root("annotation"),
    open,
    purpose,
    ..Format::DEFAULT
};

const CORNERS: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];
const SIZE: [&str; 2] = ["width", "height"];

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
        let field = |parent: Option<Element>, name| Some(parent?.child(name)?.content());
        let mut roots = document.elements().filter(|element| element.is("annotation")).peekable();
        if roots.peek().is_none() {
            return Err(Error::new(message!(
                "has no <annotation> element, so it is not Pascal VOC; check `--format`"
            )));
        }
        for root in roots {
            let size = root.child("size");
            let image = markup::text(field(Some(root), "filename"));
            let frame = frame_of_size(SIZE.map(|name| value(text, field(size, name))), SIZE);
            for object in root.descendants().filter(|child| child.is("object")) {
                if object.ancestors().any(|around| around.is("object")) {
                    continue;
                }
                records.leave_unchecked(
                    Unchecked::Nested,
                    object.descendants().filter(|it| it.is("bndbox")).count() > 1,
                );
                let bndbox = object.child("bndbox");
                let spans = CORNERS.map(|name| field(bndbox, name));
                let inner = BoxFormat::Xyxy.read_named(
                    Role::Inner,
                    &spans.map(|span| value(text, span)),
                    CORNERS,
                );
                records.push(object.span(), Text::default(), inner.map(Some));
                if self.wants_frames {
                    records.shared_frame(frame.clone());
                }
                let spans = spans.map(Option::unwrap_or_default);
                let has_mask = object.child("polygon").is_some();
                records.leave_unchecked(Unchecked::Polygons, has_mask);
                records.written.push(WrittenBox {
                    spans,
                    has_mask,
                    is_whole: true,
                    ..WrittenBox::default()
                });
                object.offer_fields(records);
                let label = markup::text(field(Some(object), "name"));
                records.describe(Details {
                    image,
                    image_key: root.index as u64,
                    label,
                    ..Details::default()
                });
            }
        }
        Ok(())
    }
}
