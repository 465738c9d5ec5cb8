//! ALTO, versions 1 to 4.

use boxnest::Role;

use super::{Format, xml};
use crate::error::Result;
use crate::layout::{self, Found, Item, Nesting, Page, value};
use crate::problem::{self, BoxFormat};
use crate::record::{Chunk, Decoder, Numbers, Records};
use crate::syntax::markup::{self, Document, Element};

pub(super) const FORMAT: Format = Format {
    name: "alto",
    extensions: &["xml", "alto", "html"],
    claims: |probe| probe.has_root("alto"),
    open: |input, options| xml::open(input, layout::traits(true), Alto(Nesting::new(options))),
};

struct Alto(Nesting);

impl Decoder for Alto {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let (text, document) = (&chunk.text[..], Document::xml(&chunk.text)?);
        let image = markup::text(
            document.elements().find(|element| element.is("fileName")).map(Element::content),
        );
        self.0.push_all(&document, text, records, |element, is_on_page, _| {
            let [x, y, width, height, id, content] =
                element.values(["HPOS", "VPOS", "WIDTH", "HEIGHT", "ID", "CONTENT"]);
            let (id, format) = (markup::text(id), BoxFormat::Xywh);
            if element.is("Page") {
                let frame = problem::frame(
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
            let numbers = Numbers {
                spans,
                format,
                has_mask: element.child("Shape").is_some(),
                ..Numbers::default()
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
