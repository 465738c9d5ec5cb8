//! Pascal VOC: the objects of one image. Numbers are taken as written, with no shift by one.

use boxnest::Role;

use super::{Format, xml};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::layout::value;
use crate::options::Options;
use crate::problem::{self, BoxFormat};
use crate::record::{Chunk, Decoder, Details, Domain, Numbers, Reader, Records, Traits};
use crate::span::Text;
use crate::syntax::markup::{self, Document, Element};

pub(super) const FORMAT: Format = Format {
    name: "voc",
    extensions: &["xml"],
    claims: |probe| probe.has_root("annotation"),
    open,
};

const CORNERS: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];
const SIZE: [&str; 2] = ["width", "height"];

fn open(input: Input, options: &Options) -> Result<Reader> {
    let traits =
        Traits { domain: Domain::Pixels, has_frames: true, has_boxes: true, ..Traits::default() };
    xml::open(input, traits, Voc { wants_frames: options.wants_frames() })
}

struct Voc {
    wants_frames: bool,
}

impl Decoder for Voc {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let (text, document) = (&chunk.text[..], Document::xml(&chunk.text)?);
        let field = |parent: Option<Element>, name| Some(parent?.child(name)?.content());
        let mut roots = document.elements().filter(|element| element.is("annotation")).peekable();
        if roots.peek().is_none() {
            return Err(Error::new(
                "has no <annotation> element, so it is not Pascal VOC; check --format",
            ));
        }
        for root in roots {
            let (size, image) = (root.child("size"), markup::text(field(Some(root), "filename")));
            let frame = problem::frame(SIZE.map(|name| value(text, field(size, name))), SIZE);
            for object in root.children().filter(|child| child.is("object")) {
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
                let (spans, has_mask) =
                    (spans.map(Option::unwrap_or_default), object.child("polygon").is_some());
                records.numbers.push(Numbers { spans, has_mask, ..Numbers::default() });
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
