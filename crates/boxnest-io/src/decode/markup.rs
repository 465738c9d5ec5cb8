//! XML and HTML as a flat list of elements, each with its place in the text.
//!
//! No entity is expanded beyond the standard ones, and nothing is fetched.

use std::borrow::Cow;
use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{State, Tokenizer};
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;

use crate::model::{Error, Escape, Records, Result, Span, Text, limits};
use crate::source::BOM;
use crate::value::listed_numbers;

pub struct Document<'a> {
    /// The text with any byte that is not UTF-8 masked, so that every place is the same.
    text: Cow<'a, str>,
    nodes: Vec<Node>,
    /// The elements that have yet to end, from the outermost.
    open: Vec<usize>,
    most_elements: usize,
}

/// How much of a file of XML a text is.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// It starts and ends between tags. It may close elements that it did not open, and leave some open.
    Stretch,
    /// The same, but it ends the file, and so must leave nothing open.
    LastStretch,
}

#[derive(Clone, Copy)]
struct Node {
    name: Span,
    start_tag: Span,
    content_end: u32,
    end: u32,
    parent: Option<u32>,
    /// The first node that is not within this one.
    after: u32,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    document: &'a Document<'a>,
    /// Its place among all elements, in the order of their start tags.
    pub index: usize,
}

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub name: &'a str,
    pub value: Span,
    /// All of the attribute: the space before it, its name and its quoted value.
    pub whole: Span,
}

/// The parser takes only UTF-8, and labelling tools leave other bytes in the paths that they write.
/// Each such byte is hidden from it behind one of ASCII, so that every span still fits the file.
fn masked(text: &[u8]) -> Cow<'_, str> {
    let mask = |_| {
        let parts =
            text.utf8_chunks().flat_map(|part| [part.valid(), &"???"[..part.invalid().len()]]);
        Cow::Owned(parts.collect())
    };
    str::from_utf8(text).map_or_else(mask, Cow::Borrowed)
}

pub fn cut_short(at: usize) -> Error {
    Error::new("the file ends inside an element: it is cut short; get a whole copy").at(at)
}

/// The name of the first element, without its prefix, if the text starts as markup does.
pub fn root_name(head: &[u8]) -> Option<String> {
    let head = Some(head.trim_ascii_start()).filter(|head| head.starts_with(b"<"))?;
    let head = masked(head);
    let mut reader = quick_xml::Reader::from_str(&head);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().into_inner().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Where the XML declaration names its encoding.
pub fn encoding_label(head: &[u8]) -> Option<Span> {
    let declaration = masked(&head[..memchr::memmem::find(&head[..head.len().min(200)], b"?>")?]);
    let mut attributes = Attributes::new(&declaration, declaration.find("<?xml")? + 5).flatten();
    let encoding = attributes.find(|attribute| attribute.key.0 == "encoding")?;
    Some(Span::within(declaration.as_bytes(), encoding.value.as_bytes()))
}

impl<'a> Document<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self {
            text: masked(text),
            nodes: Vec::new(),
            open: Vec::new(),
            most_elements: limits::ELEMENTS,
        }
    }

    pub fn xml(text: &'a [u8]) -> Result<Self> {
        let document = Self::xml_stretch(text, Extent::Whole)?;
        // Files that were joined end to end must be of one kind, or some would not be read.
        let name = |node: &Node| node.name.of(text);
        let mut roots = document.nodes.iter().filter(|node| node.parent.is_none());
        if let Some(other) = roots.find(|root| name(root) != name(&document.nodes[0])) {
            let why = "a document of another kind starts here; split the file";
            return Err(Error::new(why).at(other.start_tag.start()));
        }
        Ok(document)
    }

    pub fn xml_stretch(text: &'a [u8], extent: Extent) -> Result<Self> {
        let mut document = Self::new(text);
        if extent != Extent::Whole {
            document.most_elements = limits::FEATURE_ELEMENTS;
        }
        // quick-xml leaves a byte order mark out of its positions. A sidecar comes here with its mark.
        let start = if text.starts_with(BOM) { BOM.len() } else { 0 };
        let text = std::mem::take(&mut document.text);
        let mut reader = quick_xml::Reader::from_str(&text[start..]);
        // Labelling tools write "R&D" as it is.
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().allow_unmatched_ends = extent != Extent::Whole;
        let mut at = start;
        loop {
            let event = reader.read_event().map_err(|error| {
                let why = format!("this is not XML, or it is cut short: {error}");
                Error::new(why.chars().take(200).collect::<String>())
                    .at(start + reader.error_position() as usize)
            })?;
            let span = at..start + reader.buffer_position() as usize;
            at = span.end;
            match event {
                Event::Start(_) => document.begin(&text, span)?,
                Event::Empty(_) => document.begin(&text, span).map(|()| document.end(at..at))?,
                Event::End(_) => document.end(span),
                Event::Eof => break,
                _ => {}
            }
        }
        let is_complete = match extent {
            Extent::Whole => document.open.is_empty() && !document.nodes.is_empty(),
            Extent::Stretch => true,
            Extent::LastStretch => document.open.is_empty(),
        };
        if !is_complete {
            return Err(cut_short(at));
        }
        while !document.open.is_empty() {
            document.end(at..at);
        }
        Ok(Self { text, ..document })
    }

    /// Reads a stretch of HTML that starts and ends between tags. `<div/>` closes itself, as the
    /// programs that write OCR results mean it to.
    pub fn html(bytes: &'a [u8], ends_file: bool) -> Result<Self> {
        const VOID: [&str; 10] =
            ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta"];
        const END_IS_OPTIONAL: [&str; 8] = ["p", "li", "td", "th", "tr", "html", "head", "body"];
        let is_among = |names: &[&str], name: &[u8]| {
            names.iter().any(|n| n.as_bytes().eq_ignore_ascii_case(name))
        };

        let mut document = Self::new(bytes);
        let text = std::mem::take(&mut document.text);
        let mut start = 0;
        let mut emitter =
            CallbackEmitter::new(|event: CallbackEvent, span: html5gum::Span<usize>| match event {
                CallbackEvent::OpenStartTag { .. } => {
                    start = span.start;
                    None
                }
                CallbackEvent::CloseStartTag { self_closing } => {
                    Some((start..span.end, Some(self_closing)))
                }
                CallbackEvent::EndTag { .. } => Some((span.start..span.end, None)),
                _ => None,
            });
        emitter.naively_switch_states(true);
        let mut tags = Tokenizer::new_with_emitter(&*text, emitter);
        while let Some(Ok((span, closes_itself))) = tags.next() {
            let name = tag_name(&text, span.clone()).of(bytes);
            let is_named =
                |&node: &usize| document.nodes[node].name.of(bytes).eq_ignore_ascii_case(name);
            let namesake = document.open.iter().rposition(is_named);
            let Some(closes_itself) = closes_itself else {
                if let Some(depth) = namesake {
                    (depth + 1..document.open.len())
                        .for_each(|_| document.end(span.start..span.start));
                    document.end(span);
                }
                continue;
            };
            if namesake.is_some_and(|depth| depth + 1 == document.open.len())
                && is_among(&END_IS_OPTIONAL, name)
            {
                document.end(span.start..span.start);
            }
            document.begin(&text, span.clone())?;
            if closes_itself || is_among(&VOID, name) {
                document.end(span.end..span.end);
                tags.set_state(State::Data);
            }
        }
        drop(tags);
        while let Some(&node) = document.open.last() {
            if ends_file && !is_among(&END_IS_OPTIONAL, document.nodes[node].name.of(bytes)) {
                return Err(cut_short(bytes.len()));
            }
            document.end(bytes.len()..bytes.len());
        }
        Ok(Self { text, ..document })
    }

    fn begin(&mut self, text: &str, tag: Range<usize>) -> Result<()> {
        if self.open.len() >= limits::DEPTH {
            return Err(Error::too_deep().at(tag.start));
        }
        if self.nodes.len() >= self.most_elements {
            return Err(Error::too_many_elements(self.most_elements).at(tag.start));
        }
        let parent = self.open.last().map(|&parent| parent as u32);
        self.open.push(self.nodes.len());
        let name = tag_name(text, tag.clone());
        self.nodes.push(Node {
            name,
            start_tag: tag.into(),
            content_end: 0,
            end: 0,
            parent,
            after: 0,
        });
        Ok(())
    }

    fn end(&mut self, tag: Range<usize>) {
        let after = self.nodes.len() as u32;
        if let Some(node) = self.open.pop().map(|node| &mut self.nodes[node]) {
            node.content_end = tag.start as u32;
            node.end = tag.end as u32;
            node.after = after;
        }
    }

    pub fn elements(&self) -> impl ExactSizeIterator<Item = Element<'_>> {
        (0..self.nodes.len()).map(|index| Element { document: self, index })
    }

    pub fn element(&self, index: usize) -> Option<Element<'_>> {
        (index < self.nodes.len()).then_some(Element { document: self, index })
    }

    fn str(&self, span: Span) -> &str {
        self.text.get(span.start()..span.end()).unwrap_or_default()
    }
}

/// Finds the name of a tag, without its prefix.
fn tag_name(text: &str, tag: Range<usize>) -> Span {
    let inside = text.get(tag).unwrap_or_default().trim_start_matches(['<', '/']);
    let name = inside
        .split(|c: char| c.is_ascii_whitespace() || c == '/' || c == '>')
        .next()
        .unwrap_or(inside);
    Span::within(text.as_bytes(), name.rsplit(':').next().unwrap_or(name).as_bytes())
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node {
        &self.document.nodes[self.index]
    }

    pub fn name(self) -> &'a str {
        self.document.str(self.node().name)
    }

    /// The name with its prefix, such as `alto:String`.
    pub fn full_name(self) -> &'a str {
        self.document.str((self.node().start_tag.start() + 1..self.node().name.end()).into())
    }

    pub fn is(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    pub fn is_among(self, names: &[&str]) -> bool {
        names.iter().any(|name| self.is(name))
    }

    /// False if the text ends before the element does.
    pub fn is_closed(self) -> bool {
        let node = self.node();
        node.content_end < node.end || self.document.str(node.start_tag).ends_with("/>")
    }

    /// The place of the first element that is not within this one.
    pub fn index_after(self) -> usize {
        self.node().after as usize
    }

    pub fn kind(self) -> Text {
        Text::new(self.node().name, Escape::Plain)
    }

    pub fn parent(self) -> Option<Self> {
        self.node().parent.map(|parent| Self { index: parent as usize, ..self })
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let child = move |index: usize| {
            (index < self.node().after as usize).then_some(Self { index, ..self })
        };
        std::iter::successors(child(self.index + 1), move |last| child(last.node().after as usize))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |element| element.parent())
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.node().after as usize).map(move |index| Self { index, ..self })
    }

    /// Whether its own attributes and text hold enough numbers for a shape, under whatever names.
    pub fn has_numbers_of_a_shape(self) -> bool {
        let text = self.document.text.as_bytes();
        let numbers_in = |span: Span| {
            listed_numbers(span.of(text))
                .take(4)
                .take_while(|value| value.number().is_some())
                .count()
        };
        let is_leaf = |element: &Self| element.children().next().is_none();
        let leaves = self.children().chain([self]).filter(is_leaf).map(Self::content);
        let attributes = self.attributes().map(|attribute| attribute.value);
        let is_point = matches!(self.values(["x", "y"]), [Some(_), Some(_)])
            || (self.child("x").is_some() && self.child("y").is_some());
        is_point || attributes.chain(leaves).map(numbers_in).sum::<usize>() >= 4
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is(name))
    }

    /// The bytes that go with the element, which include a line break and indentation before it.
    pub fn span(self) -> Span {
        let start = self.node().start_tag.start();
        let before = &self.document.text.as_bytes()[..start];
        let blank = before.trim_ascii_end().len();
        (if before[blank..].contains(&b'\n') { blank } else { start }..self.node().end as usize)
            .into()
    }

    /// What lies between its tags, without padding or a CDATA wrapper.
    pub fn content(self) -> Span {
        let content = self
            .document
            .str((self.node().start_tag.end()..self.node().content_end as usize).into())
            .trim();
        let bare = content.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
        Span::within(self.document.text.as_bytes(), bare.unwrap_or(content).trim().as_bytes())
    }

    /// Its content without comments, and with references such as `&#13;` read. `None` if it has
    /// neither, or is not sound, so that [`Self::content`] is all there is to it.
    pub fn plain_content(self) -> Option<String> {
        let mut rest = self.document.str(self.content());
        memchr::memchr2(b'<', b'&', rest.as_bytes())?;
        let mut text = String::new();
        while let Some((before, comment)) = rest.split_once("<!--") {
            text += before;
            rest = comment.split_once("-->")?.1;
        }
        text += rest;
        Some(quick_xml::escape::unescape(&text).ok()?.trim().into())
    }

    pub fn attributes(self) -> impl Iterator<Item = Attribute<'a>> {
        let node = self.node();
        let text = self.document.text.as_bytes();
        let list = self.document.str((node.name.end()..node.start_tag.end()).into());
        let mut attributes = Attributes::html(list.trim_end_matches(['>', '/']), 0);
        attributes.with_checks(false);
        attributes.map_while(std::result::Result::ok).map(move |attribute| {
            let name = Span::within(text, attribute.key.0.as_bytes());
            let value = Span::within(text, attribute.value.as_bytes());
            let whole = (text[..name.start()].trim_ascii_end().len()..value.end() + 1).into();
            Attribute { name: attribute.key.local_name().into_inner(), value, whole }
        })
    }

    /// Offers the fields of a record: this element's attributes, and its children that are only text.
    pub fn offer_fields(self, record: usize, records: &mut Records) {
        if !records.fields.are_wanted() {
            return;
        }
        for attribute in self.attributes() {
            records.fields.offer(record, attribute.name.as_bytes(), text(Some(attribute.value)));
        }
        for child in self.children().filter(|child| child.children().next().is_none()) {
            records.fields.offer(record, child.name().as_bytes(), text(Some(child.content())));
        }
    }

    /// The values of these attributes, in any letter case.
    pub fn values<const N: usize>(self, names: [&str; N]) -> [Option<Span>; N] {
        let mut values = [None; N];
        for attribute in self.attributes() {
            if let Some(nth) =
                names.iter().position(|name| name.eq_ignore_ascii_case(attribute.name))
            {
                values[nth].get_or_insert(attribute.value);
            }
        }
        values
    }
}

/// A string in markup, to print later.
pub fn text(span: Option<Span>) -> Text {
    Text::new(span.unwrap_or_default(), Escape::Xml)
}
