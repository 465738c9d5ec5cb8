//! ALTO, versions 1 to 4.

use boxnest::Role;

use super::xml::{self, references};
use crate::decode::layout::{self, Found, Item, Nesting, Page, value};
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{BoxFormat, Chunk, Decoder, Records, Result, WrittenBox};
use crate::value::frame_of_size;

pub const FORMAT: Format = Format {
    name: "alto",
    extensions: &["xml", "alto", "html"],
    claims: |probe| probe.has_root("alto"),
    open: |input, request| xml::open(input, layout::info(true), Alto(Nesting::new(request))),
    ..Format::DEFAULT
};

struct Alto(Nesting);

impl Decoder for Alto {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let (text, document) = (&chunk.text[..], Document::xml(&chunk.text)?);
        let image = markup::text(
            document.elements().find(|element| element.is("fileName")).map(Element::content),
        );
        self.0.push_all(&document, text, records, references::links, |element, is_on_page, _| {
            let [x, y, width, height, id, content] =
                element.values(["HPOS", "VPOS", "WIDTH", "HEIGHT", "ID", "CONTENT"]);
            let (id, format) = (markup::text(id), BoxFormat::Xywh);
            if element.is("Page") {
                let frame = frame_of_size(
                    [width, height].map(|span| value(text, span)),
                    ["page WIDTH", "page HEIGHT"],
                );
                return Found::Page(Page { frame, id, image });
            }
            let (true, Some(x), Some(y), Some(width), Some(height)) =
                (is_on_page, x, y, width, height)
            else {
                return Found::Other;
            };
            let spans = [x, y, width, height];
            let inner = format.read_named(
                Role::Inner,
                &spans.map(|span| value(text, Some(span))),
                ["HPOS", "VPOS", "WIDTH", "HEIGHT"],
            );
            let numbers = WrittenBox {
                spans,
                format,
                has_mask: element.child("Shape").is_some(),
                ..WrittenBox::default()
            };
            Found::Item(Item {
                inner: inner.map(Some),
                numbers,
                id,
                kind: element.kind(),
                label: markup::text(content),
            })
        });
        Ok(())
    }
}
