//! PAGE XML, whose elements are polygons and are checked as their envelopes.

use super::xml::{self, references};
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::{self, Found, Item, Nesting, Page, value};
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{
    Bounds, Chunk, Decoder, Error, FigureKind, FileInfo, Reader, Records, Result, Span, Unchecked,
    WrittenBox, has_area,
};
use crate::source::Input;
use crate::value::{Request, Value, frame_of_size, listed_words};

pub const FORMAT: Format = Format {
    name: "page",
    extensions: &["xml", "page"],
    claims: |probe| probe.has_root("PcGts"),
    open,
    ..Format::DEFAULT
};

fn open(input: Input, request: &Request) -> Result<Reader> {
    let parts = PartsWanted::of(request);
    let info = layout::info(parts.describe("the envelope of Coords", "baselines"), parts.are_read);
    let decoder = PageXml {
        nesting: Nesting::new(request),
        parts,
        grows: request.needs.grow,
        clips: request.needs.clip,
    };
    xml::open(input, FileInfo { pages_are_images: true, ..info }, decoder)
}

struct PageXml {
    parts: PartsWanted,
    clips: bool,
    nesting: Nesting,
    grows: bool,
}

impl Decoder for PageXml {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let document = Document::xml(&chunk.text)?;
        if let Some(point) = document.elements().find(|element| self.clips && element.is("Point")) {
            let why = "outlines of Point elements cannot be cut; convert the file to PAGE of 2013 or later";
            return Err(Error::new(why).at(point.span().start()));
        }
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
                let baseline = element.child("Baseline");
                records.leave_unchecked(
                    Unchecked::Baselines,
                    baseline.is_some() && !self.parts.are_read,
                );
                let label = element.child("TextEquiv").and_then(|reading| reading.child("Unicode"));
                let label = markup::text(label.map(Element::content));
                let mut parts = self.parts.gather();
                let lines =
                    baseline.filter(|_| self.parts.are_read).map(|line| (FigureKind::Line, line));
                for (kind, figure) in [(FigureKind::Polygon, coords)].into_iter().chain(lines) {
                    parts.add(
                        kind,
                        figure.span(),
                        coordinates(figure, text).map(|span| (value(text, Some(span)), span)),
                    );
                }
                let (inner, _) = parts.around(Ok(None), records);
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
