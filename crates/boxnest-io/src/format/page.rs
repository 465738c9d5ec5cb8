//! PAGE XML, whose elements are polygons and are checked as their envelopes.

use super::xml::{self, references};
use crate::decode::geometry::parts::PartsWanted;
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::{self, Classified, Item, Nesting, Page, Rules, value};
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{
    Bounds, Chunk, Corner, Decoder, Error, FigureKind, Offer, Reader, Record, Records, Result,
    Span, Unchecked, WrittenBox, has_area, message,
};
use crate::source::Input;
use crate::value::{Request, Value, frame_of_size, listed_words};

pub const FORMAT: Format = Format {
    name: "page",
    extensions: &["xml", "page"],
    claims: |probe| probe.has_root("PcGts"),
    open,
    options: &["--parts"],
    ..Format::DEFAULT
};

fn open(input: Input, request: &Request) -> Result<Reader> {
    let parts = PartsWanted::of(request);
    if request.needs.clip && !parts.are_read {
        let why = message!(
            "`--clip` cannot cut this page file's polygons unless you also give `--parts`"
        );
        return Err(Error::new(why));
    }
    let mut info = layout::info(parts.describe("the envelope of Coords", "baselines"));
    info.offers.retain(|&offer| offer != Offer::Clipping || parts.are_read);
    info.offers.push(Offer::Images);
    let decoder = PageXml {
        nesting: Nesting::new(request),
        parts,
        grows: request.needs.grow,
        clips: request.needs.clip,
    };
    xml::open(input, info, decoder)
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
        let classify = |element: Element, is_on_page| self.classify(element, is_on_page, text);
        let rules =
            Rules { classify: &classify, offer_fields: &|_, _, _| {}, links: references::links };
        self.nesting.push_all(&document, text, records, rules);
        Ok(())
    }
}

impl PageXml {
    fn classify(&self, element: Element, is_on_page: bool, text: &[u8]) -> Classified {
        let id = || markup::text(element.values(["id"])[0]);
        if element.is("Page") {
            let [width, height, image] =
                element.values(["imageWidth", "imageHeight", "imageFilename"]);
            let size = [width, height].map(|span| value(text, span));
            let frame = frame_of_size(size, ["imageWidth", "imageHeight"]);
            return Classified::Page(Page { frame, id: id(), image: markup::text(image) });
        }
        let Some(coords) = element.child("Coords") else {
            return if is_on_page { classify_without_coords(element) } else { Classified::Other };
        };
        let record = Record { id: id(), ..self.read_region(element, coords, text) };
        let label = element.child("TextEquiv").and_then(|reading| reading.child("Unicode"));
        let label = markup::text(label.map(Element::content));
        Classified::Item(Item { record, kind: element.kind(), label })
    }

    fn read_region(&self, element: Element, coords: Element, text: &[u8]) -> Record {
        let mut record = Record::new(element.span(), Ok(None));
        record.written = Some(WrittenBox { is_whole: true, ..WrittenBox::default() });
        let numbers = |of| coordinates(of, text).map(|span| (value(text, Some(span)), span));
        let mut parts = self.parts.gather();
        parts.add(FigureKind::Polygon, coords.span(), numbers(coords));
        match element.child("Baseline") {
            Some(line) if self.parts.are_read => {
                parts.add(FigureKind::Line, line.span(), numbers(line));
            }
            Some(_) => record.unchecked.insert(Unchecked::Baselines),
            None => {}
        }
        parts.add_to(&mut record);
        if let Ok(Some(bounds)) = record.inner
            && self.grows
        {
            record.corners = corners(coords, bounds, text);
        }
        record
    }
}

/// Accounts for an element that is no record itself, in case it has points all the same.
fn classify_without_coords(element: Element) -> Classified {
    let Some(owner) = element.parent() else { return Classified::Other };
    let is_first_of_a_record = || {
        let is_first = owner.child(element.name()).is_some_and(|it| it.index == element.index);
        is_first && owner.child("Coords").is_some() && !owner.is("Page")
    };
    match element.name() {
        "Coords" | "Baseline" if is_first_of_a_record() => Classified::Other,
        "Baseline" => Classified::Unchecked(Unchecked::Baselines),
        "GridPoints" => Classified::Unchecked(Unchecked::Polygons),
        "Point" if owner.is("Coords") || owner.is("Baseline") => Classified::Other,
        // These have text, or count rows and columns.
        "TextEquiv" | "Unicode" | "PlainText" | "TextStyle" | "TableCellRole" | "UserAttribute" => {
            Classified::Other
        }
        name if name == "Coords" || element.has_numbers_of_a_shape() => {
            Classified::unknown(element, name.as_bytes())
        }
        _ => Classified::Other,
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

/// If an outline is a rectangle, says which bound each of its numbers is.
fn corners(coords: Element, bounds: Bounds, text: &[u8]) -> Vec<Corner> {
    let number = |span| value(text, Some(span));
    let mut shape = Shape::new(true);
    shape.cover();
    shape.coordinates(coordinates(coords, text).map(number));
    if !has_area(&bounds) || !shape.is_rectangle() {
        return Vec::new();
    }
    let corner = |(nth, span): (usize, Span)| {
        let axis = nth % 2;
        let is_it = |&bound: &usize| number(span) == Value::Number(bounds[bound]);
        [axis, axis + 2].into_iter().find(is_it).map(|bound| Corner { bound, span })
    };
    coordinates(coords, text).enumerate().filter_map(corner).collect()
}
