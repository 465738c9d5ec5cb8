//! PAGE XML, whose elements are polygons and are checked as their envelopes.

use super::xml::{self, references};
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::{self, Found, Item, Nesting, Page, value};
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{Chunk, Decoder, Inner, Records, Result, Unchecked, WrittenBox};
use crate::value::{frame_of_size, listed_numbers};

pub const FORMAT: Format = Format {
    name: "page",
    extensions: &["xml", "page"],
    claims: |probe| probe.has_root("PcGts"),
    open: |input, request| {
        xml::open(
            input,
            layout::info("the envelope of Coords", false),
            PageXml(Nesting::new(request)),
        )
    },
    ..Format::DEFAULT
};

struct PageXml(Nesting);

impl Decoder for PageXml {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let (text, document) = (&chunk.text[..], Document::xml(&chunk.text)?);
        self.0.push_all(
            &document,
            text,
            records,
            references::links,
            |element, is_on_page, records| {
                let id = || markup::text(element.values(["id"])[0]);
                if element.is("Page") {
                    let [width, height, image] =
                        element.values(["imageWidth", "imageHeight", "imageFilename"]);
                    let frame = frame_of_size(
                        [width, height].map(|span| value(text, span)),
                        ["imageWidth", "imageHeight"],
                    );
                    return Found::Page(Page { frame, id: id(), image: markup::text(image) });
                }
                let Some(coords) = element.child("Coords").filter(|_| is_on_page) else {
                    return Found::Other;
                };
                records.leave_unchecked(Unchecked::Baselines, element.child("Baseline").is_some());
                let label = element.child("TextEquiv").and_then(|reading| reading.child("Unicode"));
                let (inner, label) =
                    (envelope(coords, text), markup::text(label.map(Element::content)));
                Found::Item(Item {
                    inner,
                    numbers: WrittenBox::default(),
                    id: id(),
                    kind: element.kind(),
                    label,
                })
            },
        );
        Ok(())
    }
}

fn envelope(coords: Element, text: &[u8]) -> Inner {
    let points = coords.values(["points"])[0].unwrap_or_default().of(text);
    // Until 2013, each point was an element.
    let elements = coords
        .children()
        .filter(|child| child.is("Point"))
        .flat_map(|point| point.values(["x", "y"]));
    Shape::around(listed_numbers(points).chain(elements.map(|span| value(text, span))))
}
