//! ALTO, versions 1 to 4.

use boxnest::Role;

use super::xml::{self, references};
use crate::decode::geometry::parts::{Gathered, PartsWanted};
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::{self, Classified, Item, Nesting, Page, Rules, value};
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{
    BoxFormat, Chunk, Decoder, FigureKind, Inner, Reader, Record, Records, Result, Span, Text,
    Unchecked, WrittenBox,
};
use crate::source::Input;
use crate::value::{Request, Rotation, Value, frame_of_size, listed_numbers};

pub const FORMAT: Format = Format {
    name: "alto",
    extensions: &["xml", "alto", "html"],
    claims: |probe| probe.has_root("alto"),
    open,
    options: &["--parts", "--rotated-envelopes"],
    ..Format::DEFAULT
};

/// The values that `MeasurementUnit` may have, and what they mean.
const UNITS: [(&str, &str); 3] =
    [("pixel", "pixels"), ("mm10", "tenths of a millimetre"), ("inch1200", "1/1200 of an inch")];

fn declared_unit(head: &[u8]) -> Option<&'static str> {
    let tag = b"MeasurementUnit>";
    let value = head[memchr::memmem::find(head, tag)? + tag.len()..].trim_ascii_start();
    UNITS.iter().find(|(name, _)| value.starts_with(name.as_bytes())).map(|(_, words)| *words)
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let parts = PartsWanted::of(request);
    let mut info = layout::info(
        parts.describe("HPOS, VPOS, WIDTH, HEIGHT as origin and size", "shapes and baselines"),
    );
    info.unit = declared_unit(&input.window);
    xml::open(
        input,
        info,
        Alto {
            nesting: Nesting::new(request),
            parts,
            allows_rotation: request.read.rotated_envelopes,
        },
    )
}

struct Alto {
    nesting: Nesting,
    allows_rotation: bool,
    parts: PartsWanted,
}

const BOX: [&str; 4] = ["HPOS", "VPOS", "WIDTH", "HEIGHT"];

impl Decoder for Alto {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let document = Document::xml(text)?;
        let file_name = document.elements().find(|element| element.is("fileName"));
        let sheet = Sheet {
            text,
            image: markup::text(file_name.map(Element::content)),
            is_whole: !is_version_3_or_later(&document, text),
            parts: self.parts,
            allows_rotation: self.allows_rotation,
        };
        let classify = |element: Element, is_on_page| sheet.classify(element, is_on_page);
        let rules =
            Rules { classify: &classify, offer_fields: &|_, _, _| {}, links: references::links };
        self.nesting.push_all(&document, text, records, rules);
        Ok(())
    }
}

/// The version is in the namespace, as in `ns-v4#`.
fn is_version_3_or_later(document: &Document, text: &[u8]) -> bool {
    let is_late = |namespace: &[u8]| {
        let version = memchr::memmem::find(namespace, b"ns-v").and_then(|at| namespace.get(at + 4));
        version > Some(&b'2')
    };
    let mut attributes = document.elements().take(1).flat_map(Element::attributes);
    attributes.any(|attribute| is_late(attribute.value.of(text)))
}

/// What holds for all elements of a document.
struct Sheet<'a> {
    text: &'a [u8],
    image: Text,
    /// Before version 3, the positions of blocks were integers.
    is_whole: bool,
    allows_rotation: bool,
    parts: PartsWanted,
}

impl Sheet<'_> {
    fn classify(&self, element: Element, is_on_page: bool) -> Classified {
        let text = self.text;
        let [x, y, width, height, id, content, baseline] =
            element.values(["HPOS", "VPOS", "WIDTH", "HEIGHT", "ID", "CONTENT", "BASELINE"]);
        let id = markup::text(id);
        if element.is("Page") {
            let size = [width, height].map(|span| value(text, span));
            let frame = frame_of_size(size, ["page WIDTH", "page HEIGHT"]);
            return Classified::Page(Page { frame, id, image: self.image });
        }
        // Within a shape, these attributes are those of an ellipse.
        if element.parent().is_some_and(|parent| parent.is("Shape")) {
            return classify_outline(element);
        }
        if !is_on_page && (x.is_none() || y.is_none()) {
            return Classified::Other;
        }
        let outline = element.child("Shape").and_then(|shape| shape.children().next());
        let mut record = match ([x, y, width, height], outline) {
            ([Some(x), Some(y), Some(width), Some(height)], _) => {
                self.read_box(element, [x, y, width, height], outline.is_some())
            }
            (_, Some(_)) if self.parts.are_read => Record::new(element.span(), Ok(None)),
            (_, Some(outline)) => Record::new(element.span(), self.envelope(outline)),
            // Spaces and hyphens have no height.
            _ if element.is("SP") || element.is("HYP") => return Classified::Other,
            // The message says which of the four it lacks.
            (spans @ [Some(_), Some(_), ..], None) => {
                self.read_box(element, spans.map(Option::unwrap_or_default), false)
            }
            _ if is_stranger(element) => {
                return Classified::unknown(element, element.name().as_bytes());
            }
            _ => return Classified::Other,
        };
        record.id = id;
        // Before version 4.2 a baseline was one height, and no line.
        let is_line = baseline.is_some_and(|span| listed_numbers(span.of(text)).count() > 2);
        if self.parts.are_read {
            self.gather(element, outline, is_line).add_to(&mut record);
        } else if is_line {
            record.unchecked.insert(Unchecked::Baselines);
        }
        Classified::Item(Item { record, kind: element.kind(), label: markup::text(content) })
    }

    fn read_box(&self, element: Element, spans: [Span; 4], has_outline: bool) -> Record {
        let format = BoxFormat::Xywh;
        let values = spans.map(|span| value(self.text, Some(span)));
        let inner = format.read_named(Role::Inner, &values, BOX);
        let mut record = Record::new(element.span(), inner.map(Some));
        let has_mask = has_outline && !self.parts.are_read;
        if has_mask {
            record.unchecked.insert(Unchecked::Polygons);
        }
        let is_whole = self.is_whole;
        record.written =
            Some(WrittenBox { spans, format, has_mask, is_whole, ..WrittenBox::default() });
        record
    }
}

/// Whether an element with no box has a place all the same, under names that are not ALTO's.
fn is_stranger(element: Element) -> bool {
    const KNOWN: [&str; 9] = [
        "String",
        "Glyph",
        "Variant",
        "ALTERNATIVE",
        "TextLine",
        "TextBlock",
        "ComposedBlock",
        "PrintSpace",
        "Shape",
    ];
    !KNOWN.iter().any(|name| element.is(name)) && element.has_numbers_of_a_shape()
}

/// An element's first outline is read with it. Any other, and that of a page, gets no verdict.
fn classify_outline(outline: Element) -> Classified {
    let is_first = |element: Element, first: Option<Element>| {
        first.is_some_and(|it| it.index == element.index)
    };
    let is_read = outline.parent().zip(outline.ancestors().nth(1)).is_some_and(|(shape, owner)| {
        is_first(outline, shape.children().next())
            && is_first(shape, owner.child("Shape"))
            && !owner.is("Page")
    });
    if is_read { Classified::Other } else { Classified::Unchecked(Unchecked::Polygons) }
}

impl Sheet<'_> {
    fn gather(&self, element: Element, outline: Option<Element>, has_baseline: bool) -> Gathered {
        let text = self.text;
        let mut parts = self.parts.gather();
        if let Some((outline, shape)) = outline.zip(element.child("Shape")) {
            match outline.values(["POINTS"]) {
                [Some(points)] => parts.add_listed(FigureKind::Polygon, shape.span(), points, text),
                [None] => parts.add_rigid(shape.span(), self.envelope(outline)),
            }
        }
        for baseline in element
            .attributes()
            .filter(|it| has_baseline && it.name.eq_ignore_ascii_case("BASELINE"))
        {
            parts.add_listed(FigureKind::Line, baseline.whole, baseline.value, text);
        }
        parts
    }

    /// The envelope of a `Polygon`, an `Ellipse` or a `Circle`. The position of the last two is their centre.
    fn envelope(&self, outline: Element) -> Inner {
        let text = self.text;
        if let [Some(points)] = outline.values(["POINTS"]) {
            return Shape::around(listed_numbers(points.of(text)));
        }
        const NAMES: [&str; 6] = ["HPOS", "VPOS", "HLENGTH", "VLENGTH", "RADIUS", "ROTATION"];
        let [x, y, mut width, mut height, radius, rotation] =
            outline.values(NAMES).map(|span| value(text, span));
        let rotation = Rotation::of(&rotation, self.allows_rotation)?;
        if let Value::Number(radius) = radius {
            width = Value::Number(2.0 * radius);
            height = Value::Number(2.0 * radius);
        }
        let names = [NAMES[0], NAMES[1], NAMES[2], NAMES[3]];
        let upright = BoxFormat::Cxcywh.read_named(Role::Inner, &[x, y, width, height], names)?;
        rotation.map_or(Ok(upright), |rotation| rotation.of_ellipse(upright)).map(Some)
    }
}
