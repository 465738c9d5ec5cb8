//! hOCR: HTML whose elements give their box in their title, with any number of pages in a file.

mod baseline;

use boxnest::Role;
use memchr::{memmem, memrchr};

use super::xml::references;
use crate::decode::geometry::shape::Shape;
use crate::decode::layout::{self, Classified, Item, Nesting, Page, Rules, value};
use crate::decode::lines::CutAt;
use crate::decode::markup::{self, Document, Element};
use crate::format::interface::{Format, Probe};
use crate::model::{
    BoxFormat, Chunk, Decoder, Error, Escape, FileInfo, Parsed, Reader, Record, Records, Result,
    Rewriting, Span, Text, Unchecked, WrittenBox,
};
use crate::source::Input;
use crate::value::{Request, four_of, listed_numbers};

pub const FORMAT: Format = Format {
    name: "hocr",
    extensions: &["hocr", "html", "htm", "xhtml", "xml"],
    claims,
    open,
    ..Format::DEFAULT
};

fn claims(probe: &Probe) -> bool {
    let mentions = |word: &str| memmem::find(probe.head, word.as_bytes()).is_some();
    probe.extension == "hocr"
        || (probe.root.is_some() && (mentions("ocr_") || mentions("ocrx_")) && mentions("bbox"))
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let has = |tag: &[u8]| {
        input.window.windows(tag.len()).take(4096).any(|it| it.eq_ignore_ascii_case(tag))
    };
    let hocr = Hocr {
        nesting: Nesting::new(request),
        root: ["html", "body"].into_iter().find(|name| has(format!("<{name}").as_bytes())),
    };
    Ok(Reader {
        cutter: Box::new(CutAt::new(input, last_page)),
        decoder: Box::new(hocr),
        info: FileInfo {
            rewriting: Rewriting::Text(Box::new(baseline::BaselineKeeper)),
            ..layout::info("bbox as corners")
        },
    })
}

/// Where the tag of the last page starts.
fn last_page(text: &[u8]) -> Option<usize> {
    let mut mentions = memmem::rfind_iter(text, b"ocr_page").filter(|&at| {
        let before =
            text[..at].strip_suffix(b"\"").or(text[..at].strip_suffix(b"'")).unwrap_or(&text[..at]);
        before.ends_with(b"class=") && text.get(at + 8).is_some_and(|next| b"\"' >".contains(next))
    });
    memrchr(b'<', &text[..mentions.next()?])
}

struct Hocr {
    nesting: Nesting,
    /// Its outermost element, unless it is a fragment. HTML may leave end tags out, but no OCR engine does.
    root: Option<&'static str>,
}

fn closes(root: &str, text: &[u8]) -> bool {
    let after_last_box = &text[memmem::rfind(text, b"bbox ").unwrap_or(0)..];
    let end_tag = format!("</{root}");
    after_last_box.windows(end_tag.len()).any(|tag| tag.eq_ignore_ascii_case(end_tag.as_bytes()))
}

impl Decoder for Hocr {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let text = &chunk.text[..];
        let document = Document::html(&chunk.text, chunk.is_last)?;
        let classify = |element: Element, _| classify(element, text);
        let offer_title = |element: Element, index, records: &mut Records| {
            for (name, value) in properties(title_of(element, text)) {
                records.fields.offer(index, name, markup::text(Some(Span::within(text, value))));
            }
        };
        let rules =
            Rules { classify: &classify, offer_fields: &offer_title, links: references::links };
        self.nesting.push_all(&document, text, records, rules);
        if let Some(root) = self.root.filter(|root| chunk.is_last && !closes(root, text)) {
            let why =
                format!("the file ends before its </{root}>: it is cut short; get a whole copy");
            return Err(Error::new(why).at(text.len()));
        }
        Ok(())
    }
}

fn title_of<'a>(element: Element, text: &'a [u8]) -> &'a [u8] {
    element.values(["title"])[0].unwrap_or_default().of(text)
}

fn classify(element: Element, text: &[u8]) -> Classified {
    let [class, title, id] = element.values(["class", "title", "id"]);
    let mut classes = class.unwrap_or_default().of(text).split(u8::is_ascii_whitespace);
    let is_ocr = |class: &&[u8]| class.starts_with(b"ocr_") || class.starts_with(b"ocrx_");
    let title = title.unwrap_or_default().of(text);
    let id = markup::text(id);
    match classes.find(is_ocr) {
        // A document holds pages, and is on none.
        Some(b"ocr_document") => Classified::Other,
        None if places_in(title) > 0 => {
            let kind = class.map_or(element.name().as_bytes(), |class| class.of(text));
            Classified::unknown(element, kind)
        }
        None => Classified::Other,
        Some(b"ocr_page") => Classified::Page(read_page(title, id, text)),
        Some(kind) => {
            let Some(record) = read_element(element, title, text) else {
                return match property(title, b"x_bboxes") {
                    Some(_) => Classified::Unchecked(Unchecked::Nested),
                    None if places_in(title) > 0 => Classified::unknown(element, title),
                    None => Classified::Other,
                };
            };
            let kind = Text::new(Span::within(text, kind), Escape::Plain);
            Classified::Item(Item {
                record: Record { id, ..record },
                kind,
                label: own_text(element),
            })
        }
    }
}

/// How many of a title's properties give a place, under any name.
fn places_in(title: &[u8]) -> usize {
    // These are lists of confidences, of offsets, and of the boxes of characters.
    const OTHER_LISTS: [&[u8]; 5] = [b"x_confs", b"nlp", b"cuts", b"baseline", b"x_bboxes"];
    let is_place = |(name, value): &(&[u8], &[u8])| {
        // The length spares the short values of most properties from being parsed.
        let has_four = || {
            value.len() >= 7
                && listed_numbers(value).take(4).filter_map(|it| it.number()).count() == 4
        };
        *name == b"bbox" || (!OTHER_LISTS.contains(name) && has_four())
    };
    properties(title).filter(is_place).count()
}

fn read_page(title: &[u8], id: Text, text: &[u8]) -> Page {
    let frame = match property(title, b"bbox") {
        Some(bbox) => read_box(Role::Outer, bbox, text).0,
        None => Page::missing().frame,
    };
    let image = property(title, b"image").map(|name| Span::within(text, unquoted(name)));
    Page { frame, id, image: markup::text(image) }
}

/// `None` if the title gives the element no place.
fn read_element(element: Element, title: &[u8], text: &[u8]) -> Option<Record> {
    let poly = property(title, b"poly");
    let mut written = WrittenBox { is_whole: true, ..WrittenBox::default() };
    let mut record = Record::new(element.span(), Ok(None));
    if let Some(bbox) = property(title, b"bbox") {
        let (inner, spans) = read_box(Role::Inner, bbox, text);
        record.inner = inner.map(Some);
        written.spans = spans;
        if poly.is_some() {
            record.unchecked.insert(Unchecked::Polygons);
        } else if places_in(title) > 1 {
            record.unchecked.insert(Unchecked::OtherBoxes);
        }
    } else {
        record.inner = Shape::around(listed_numbers(poly?));
    }
    if property(title, b"x_bboxes").is_some() {
        record.unchecked.insert(Unchecked::Nested);
    }
    record.written = Some(written);
    Some(record)
}

fn property<'a>(title: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    properties(title).find(|property| property.0 == name).map(|property| property.1)
}

/// Each name in a title, and its value. A semicolon in quotes does not end one.
fn properties(title: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut is_quoted = false;
    let mut in_entity = false;
    let mut ends = (0..title.len()).map(move |at| {
        is_quoted ^= title[at] == b'"' || title[at..].starts_with(b"&quot;");
        let is_end = title[at] == b';' && !is_quoted && !in_entity;
        in_entity = title[at] == b'&'
            || (in_entity && (title[at].is_ascii_alphanumeric() || title[at] == b'#'));
        is_end
    });
    title.split(move |_| ends.next() == Some(true)).map(<[u8]>::trim_ascii).map(|part| {
        let (name, value) =
            part.split_at(part.iter().position(u8::is_ascii_whitespace).unwrap_or(part.len()));
        (name, value.trim_ascii())
    })
}

fn unquoted(value: &[u8]) -> &[u8] {
    let within = |quote: &[u8]| value.strip_prefix(quote)?.strip_suffix(quote);
    within(b"\"").or_else(|| within(b"&quot;")).unwrap_or(value)
}

fn read_box(role: Role, bbox: &[u8], text: &[u8]) -> (Parsed, [Span; 4]) {
    let words = bbox.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    match four_of(
        role,
        words.take(5).map(|word| Span::within(text, word)).collect(),
        BoxFormat::Xyxy,
        |span| value(text, Some(span)),
    ) {
        Ok(spans) => {
            (BoxFormat::Xyxy.read(role, &spans.map(|span| value(text, Some(span)))), spans)
        }
        Err(problems) => (Err(problems), Default::default()),
    }
}

/// A word's text, which may be within `<strong>` or `<em>`.
fn own_text(element: Element) -> Text {
    match element.child("strong").or_else(|| element.child("em")) {
        Some(styled) => own_text(styled),
        None => markup::text(element.children().next().is_none().then(|| element.content())),
    }
}
