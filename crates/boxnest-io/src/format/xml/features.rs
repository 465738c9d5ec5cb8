//! Maps in XML, in degrees. They may be large, so they are cut into chunks between their features.

use memchr::memmem;

use crate::decode::lines::CutAt;
use crate::decode::markup::{self, Document, Element, Extent};
use crate::model::{
    Chunk, Crs, Decoder, Error, FileInfo, Problem, Reader, Record, Records, Result, Text,
};
use crate::source::Input;
use crate::value::Request;

/// What one such format is made of.
pub struct Vocabulary {
    pub roots: &'static [&'static str],
    /// The elements that are records.
    pub features: &'static [&'static str],
    /// The elements that are known to hold no shapes.
    pub passed_over: &'static [&'static str],
    /// Whether an element outside any feature is a shape, and so a record that is invalid.
    pub is_stray_shape: fn(Element) -> bool,
    pub read: fn(Element, &[u8], &Request) -> Record,
    /// A feature's fields, beyond its own attributes and children.
    pub more_fields: for<'a> fn(Element<'a>, &'a [u8]) -> Vec<Field<'a>>,
}

/// A name and a value.
pub type Field<'a> = (&'a [u8], Text);

pub fn open(
    mut input: Input,
    request: &Request,
    vocabulary: &'static Vocabulary,
    inner: &'static str,
) -> Reader {
    super::declare_utf8(&mut input);
    let cutter =
        Box::new(CutAt::new(input, |text: &[u8]| before_last_feature(text, vocabulary.features)));
    let info = FileInfo { inner: inner.into(), crs: Some(Crs::wgs84()), ..FileInfo::default() };
    Reader { cutter, decoder: Box::new(Features { vocabulary, request: request.clone() }), info }
}

/// The place before the last start tag of a feature, and before the indentation of that tag.
fn before_last_feature(text: &[u8], features: &[&str]) -> Option<usize> {
    let stretches = outside_comments(text);
    let start = stretches.into_iter().rev().find_map(|stretch| {
        let tags = memchr::memrchr_iter(b'<', &text[stretch.clone()]).map(|at| stretch.start + at);
        tags.into_iter().find(|&tag| starts_one_of(&text[tag + 1..], features))
    })?;
    Some(text[..start].trim_ascii_end().len())
}

/// The stretches of text that are in no comment and no CDATA section.
fn outside_comments(text: &[u8]) -> Vec<std::ops::Range<usize>> {
    let mut stretches = Vec::new();
    let mut start = 0;
    while let Some(open) = memmem::find(&text[start..], b"<!").map(|at| start + at) {
        stretches.push(start..open);
        let closer: &[u8] = match text.get(open + 2) {
            Some(b'-') => b"-->",
            Some(b'[') => b"]]>",
            _ => b">",
        };
        let Some(len) = memmem::find(&text[open..], closer) else { return stretches };
        start = open + len;
    }
    stretches.push(start..text.len());
    stretches
}

/// `tag` is what follows a `<`.
fn starts_one_of(tag: &[u8], names: &[&str]) -> bool {
    let end = tag.iter().take(100).position(|byte| b"/> \t\r\n".contains(byte));
    let name = end.and_then(|end| tag[..end].rsplit(|&byte| byte == b':').next());
    name.is_some_and(|name| names.iter().any(|wanted| wanted.as_bytes().eq_ignore_ascii_case(name)))
}

struct Features {
    vocabulary: &'static Vocabulary,
    request: Request,
}

impl Decoder for Features {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        let Vocabulary { roots, features, passed_over, is_stray_shape, .. } = *self.vocabulary;
        let extent = if chunk.is_last { Extent::LastStretch(roots) } else { Extent::Stretch };
        let document = Document::xml_stretch(&chunk.text, extent)?;
        let mut next = 0;
        while let Some(element) = document.element(next) {
            next = element.index_after();
            if element.is_among(features) {
                if !element.is_closed()
                    || element.descendants().any(|within| within.is_among(features))
                {
                    let why = format!(
                        "this {} has another feature within it; close it first",
                        element.name()
                    );
                    return Err(Error::new(why).at(element.span().start()));
                }
                self.push(element, &chunk.text, records);
            } else if element.is_among(passed_over)
                && !element.descendants().any(|within| within.is_among(features))
            {
                continue;
            } else if element.is_closed() && is_stray_shape(element) {
                records.push(Record::new(
                    element.span(),
                    Err(Problem::unknown_kind(element.name().as_bytes())),
                ));
            } else {
                next = element.index + 1;
            }
        }
        Ok(())
    }
}

impl Features {
    fn push(&self, feature: Element, text: &[u8], records: &mut Records) {
        let mut record = (self.vocabulary.read)(feature, text, &self.request);
        let wanted_id = self.request.read.id.as_deref();
        let name = wanted_id.unwrap_or("name");
        let own = feature.child(name).map(Element::content).or_else(|| feature.values([name])[0]);
        let needs_more = own.is_none() || records.fields.are_wanted();
        let more =
            if needs_more { (self.vocabulary.more_fields)(feature, text) } else { Vec::new() };
        let further = more.iter().find(|(known, _)| name.as_bytes().eq_ignore_ascii_case(known));
        record.id =
            further.filter(|_| own.is_none()).map_or(markup::text(own), |(_, value)| *value);
        let index = records.push(record);
        for (name, value) in more {
            records.fields.offer(index, name, value);
        }
        feature.offer_fields(index, records);
    }
}
