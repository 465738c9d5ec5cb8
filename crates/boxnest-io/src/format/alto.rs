//! ALTO, versions 1 to 4.

use boxnest::Role;

use super::xml::{self, references};
use crate::decode::geometry::parts::{Gathered, PartsWanted};
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::{self, Found, Item, Nesting, Page, value};
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::Format;
use crate::model::{
    BoxFormat, Chunk, Decoder, FigureKind, Inner, Reader, Records, Result, Unchecked, WrittenBox,
};
use crate::source::Input;
use crate::value::{Request, Value, frame_of_size, listed_numbers, refuse_rotation};

pub const FORMAT: Format = Format {
    name: "alto",
    extensions: &["xml", "alto", "html"],
    claims: |probe| probe.has_root("alto"),
    open,
    ..Format::DEFAULT
};

fn open(input: Input, request: &Request) -> Result<Reader> {
    let parts = PartsWanted::of(request);
    let info = layout::info(
        parts.describe("HPOS, VPOS, WIDTH, HEIGHT as origin and size", "shapes and baselines"),
        true,
    );
    xml::open(input, info, Alto { nesting: Nesting::new(request), parts })
}

struct Alto {
    nesting: Nesting,
    parts: PartsWanted,
}

impl Decoder for Alto {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let document = Document::xml(&chunk.text)?;
        let image = markup::text(
            document.elements().find(|element| element.is("fileName")).map(Element::content),
        );
        // Before version 3, the positions of blocks were integers.
        let is_late = |namespace: &[u8]| {
            memchr::memmem::find(namespace, b"ns-v")
                .is_some_and(|at| namespace.get(at + 4) > Some(&b'2'))
        };
        let is_whole = !document
            .elements()
            .take(1)
            .flat_map(Element::attributes)
            .any(|it| is_late(it.value.of(text)));
        self.nesting.push_all(
            &document,
            text,
            records,
            references::links,
            |element, is_on_page, records| {
                let [x, y, width, height, id, content, baseline] = element
                    .values(["HPOS", "VPOS", "WIDTH", "HEIGHT", "ID", "CONTENT", "BASELINE"]);
                let id = markup::text(id);
                let format = BoxFormat::Xywh;
                if element.is("Page") {
                    let frame = frame_of_size(
                        [width, height].map(|span| value(text, span)),
                        ["page WIDTH", "page HEIGHT"],
                    );
                    return Found::Page(Page { frame, id, image });
                }
                let outline = element.child("Shape").and_then(|shape| shape.children().next());
                let (inner, numbers) = match (x, y, width, height, outline) {
                    // Within a shape, these attributes are those of an ellipse.
                    _ if !is_on_page
                        || element.parent().is_some_and(|parent| parent.is("Shape")) =>
                    {
                        return Found::Other;
                    }
                    (Some(x), Some(y), Some(width), Some(height), _) => {
                        let spans = [x, y, width, height];
                        let has_mask = outline.is_some() && !self.parts.are_read;
                        records.leave_unchecked(Unchecked::Polygons, has_mask);
                        let values = spans.map(|span| value(text, Some(span)));
                        let inner = format.read_named(
                            Role::Inner,
                            &values,
                            ["HPOS", "VPOS", "WIDTH", "HEIGHT"],
                        );
                        (
                            inner.map(Some),
                            WrittenBox {
                                spans,
                                format,
                                has_mask,
                                is_whole,
                                ..WrittenBox::default()
                            },
                        )
                    }
                    (.., Some(_)) if self.parts.are_read => (Ok(None), WrittenBox::default()),
                    (.., Some(outline)) => (envelope(outline, text), WrittenBox::default()),
                    _ => return Found::Other,
                };
                // Before version 4.2 a baseline was one height, and no line.
                let is_line =
                    baseline.is_some_and(|span| listed_numbers(span.of(text)).count() > 2);
                records.leave_unchecked(Unchecked::Baselines, is_line && !self.parts.are_read);
                let inner = match self.parts.are_read {
                    true => {
                        gather(self.parts.gather(), element, outline, is_line, text)
                            .around(inner, records)
                            .0
                    }
                    false => inner,
                };
                Found::Item(Item {
                    inner,
                    numbers,
                    id,
                    kind: element.kind(),
                    label: markup::text(content),
                })
            },
        );
        Ok(())
    }
}

fn gather(
    mut parts: Gathered,
    element: Element,
    outline: Option<Element>,
    has_baseline: bool,
    text: &[u8],
) -> Gathered {
    if let Some((outline, shape)) = outline.zip(element.child("Shape")) {
        match outline.values(["POINTS"]) {
            [Some(points)] => parts.add_listed(FigureKind::Polygon, shape.span(), points, text),
            [None] => parts.add_rigid(shape.span(), envelope(outline, text)),
        }
    }
    for baseline in
        element.attributes().filter(|it| has_baseline && it.name.eq_ignore_ascii_case("BASELINE"))
    {
        parts.add_listed(FigureKind::Line, baseline.whole, baseline.value, text);
    }
    parts
}

/// Of a `Polygon`, an `Ellipse` or a `Circle`, whose position is its centre.
fn envelope(outline: Element, text: &[u8]) -> Inner {
    if let [Some(points)] = outline.values(["POINTS"]) {
        return Shape::around(listed_numbers(points.of(text)));
    }
    const NAMES: [&str; 6] = ["HPOS", "VPOS", "HLENGTH", "VLENGTH", "RADIUS", "ROTATION"];
    let [x, y, mut width, mut height, radius, rotation] =
        outline.values(NAMES).map(|span| value(text, span));
    refuse_rotation(&rotation)?;
    if let Value::Number(radius) = radius {
        width = Value::Number(2.0 * radius);
        height = Value::Number(2.0 * radius);
    }
    let names = [NAMES[0], NAMES[1], NAMES[2], NAMES[3]];
    BoxFormat::Cxcywh.read_named(Role::Inner, &[x, y, width, height], names).map(Some)
}
