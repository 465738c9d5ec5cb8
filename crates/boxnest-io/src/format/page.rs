//! PAGE XML, whose elements are polygons and are checked as their envelopes.

use super::xml::{self, references};
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::{self, Found, Item, Nesting, Page, value};
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{
    Bounds, Chunk, Decoder, Inner, Records, Result, Span, Unchecked, WrittenBox, has_area,
};
use crate::value::{Value, frame_of_size, listed_words};

pub const FORMAT: Format = Format {
    name: "page",
    extensions: &["xml", "page"],
    claims: |probe| probe.has_root("PcGts"),
    open: |input, request| {
        xml::open(
            input,
            layout::info("the envelope of Coords", false),
            PageXml { nesting: Nesting::new(request), grows: request.needs.grow },
        )
    },
    ..Format::DEFAULT
};

struct PageXml {
    nesting: Nesting,
    grows: bool,
}

impl Decoder for PageXml {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let (text, document) = (&chunk.text[..], Document::xml(&chunk.text)?);
        self.nesting.push_all(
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
                if let (true, Ok(Some(bounds))) = (self.grows, &inner) {
                    note_corners(coords, *bounds, text, records);
                }
                Found::Item(Item {
                    inner,
                    numbers: WrittenBox { is_whole: true, ..WrittenBox::default() },
                    id: id(),
                    kind: element.kind(),
                    label,
                })
            },
        );
        Ok(())
    }
}

/// Where each x and y is written.
fn coordinates(coords: Element, text: &[u8]) -> impl Iterator<Item = Span> {
    let points = coords.values(["points"])[0].unwrap_or_default().of(text);
    // Until 2013, each point was an element.
    let elements = coords
        .children()
        .filter(|child| child.is("Point"))
        .flat_map(|point| point.values(["x", "y"]));
    listed_words(points)
        .map(|word| Span::within(text, word))
        .chain(elements.map(Option::unwrap_or_default))
}

fn envelope(coords: Element, text: &[u8]) -> Inner {
    Shape::around(coordinates(coords, text).map(|span| value(text, Some(span))))
}

/// If the outline of the next record is a rectangle, says which bound each of its numbers is.
fn note_corners(coords: Element, bounds: Bounds, text: &[u8], records: &mut Records) {
    let numbers = || coordinates(coords, text).map(|span| value(text, Some(span)));
    let mut shape = Shape::new(true);
    shape.cover();
    shape.coordinates(numbers());
    if has_area(&bounds) && shape.is_rectangle() {
        for (nth, (span, number)) in coordinates(coords, text).zip(numbers()).enumerate() {
            let bound =
                [nth % 2, nth % 2 + 2].into_iter().find(|&i| number == Value::Number(bounds[i]));
            records.corners.extend(bound.map(|bound| (records.inners.len(), bound, span)));
        }
    }
}
