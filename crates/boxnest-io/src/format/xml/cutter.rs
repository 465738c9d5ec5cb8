//! Cuts a map in XML between its features, and sees to it that the document ends with its own root.

use std::ops::Range;

use memchr::memmem;

use super::vocabulary::Vocabulary;
use crate::decode::markup::{Document, Extent, cut_short, root_name};
use crate::model::{Chunk, Cutter, Note, Result};
use crate::source::Input;

pub struct FeatureCutter {
    input: Input,
    vocabulary: &'static Vocabulary,
    root: String,
    /// How many elements of the root's name are open, if such can lie within each other.
    depth: Option<i64>,
    is_at_start: bool,
}

impl FeatureCutter {
    pub fn new(input: Input, vocabulary: &'static Vocabulary) -> Self {
        let root = root_name(&input.window).unwrap_or(vocabulary.roots[0].into());
        let depth = (!root.eq_ignore_ascii_case(vocabulary.roots[0])).then_some(0);
        Self { input, vocabulary, root, depth, is_at_start: true }
    }

    /// Whether a text ends with the root's end tag, or is a root with nothing in it.
    fn closes_root(&self, text: &[u8]) -> bool {
        let mut last_tags = tags(text).rev().filter(|&at| text.get(at + 1) != Some(&b'?'));
        let Some(last) = last_tags.next().map(|at| Tag::at(text, at)) else { return false };
        last.is_named(&self.root) && (last.is_end() || (last.is_empty() && self.is_at_start))
    }

    /// A stored extent stands before the first feature.
    fn note_extent(&self, chunk: &mut Chunk) {
        let Some(name) = self.vocabulary.extent else { return };
        if memmem::find(&chunk.text, name.as_bytes()).is_none() {
            return;
        }
        let Ok(document) = Document::xml_stretch(&chunk.text, Extent::Stretch) else { return };
        let before = document.elements().take_while(|it| !it.is_among(self.vocabulary.features));
        let extents = before.filter(|element| element.is(name) && element.is_closed());
        chunk.notes.extend(extents.map(|element| Note::Summary(element.span())).take(1));
    }
}

impl Cutter for FeatureCutter {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        if !self.input.cut(chunk, |text| before_last_feature(text, self.vocabulary))? {
            return Ok(false);
        }
        if let Some(depth) = &mut self.depth {
            let all = tags(&chunk.text).map(|at| Tag::at(&chunk.text, at));
            for tag in all.filter(|tag| tag.is_named(&self.root) && !tag.is_empty()) {
                *depth += if tag.is_end() { -1 } else { 1 };
            }
        }
        if chunk.is_last && (self.depth.unwrap_or(0) > 0 || !self.closes_root(&chunk.text)) {
            return Err(cut_short(chunk.text.len()));
        }
        if std::mem::take(&mut self.is_at_start) {
            self.note_extent(chunk);
        }
        Ok(true)
    }
}

/// The place before the last start tag of a feature, and before the indentation of that tag.
fn before_last_feature(text: &[u8], vocabulary: &Vocabulary) -> Option<usize> {
    let starts_feature = |&at: &usize| {
        let tag = Tag::at(text, at);
        let has = |attribute: &str| memmem::find(tag.0, attribute.as_bytes()).is_some();
        let is_feature = vocabulary.features.iter().any(|name| tag.is_named(name));
        is_feature
            && tag.is_whole()
            && !tag.is_end()
            && !vocabulary.reference_attribute.is_some_and(has)
    };
    let start = tags(text).rev().find(starts_feature)?;
    Some(text[..start].trim_ascii_end().len())
}

/// Where each tag starts.
fn tags(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    outside_comments(text).into_iter().flat_map(|stretch| {
        memchr::memchr_iter(b'<', &text[stretch.clone()]).map(move |at| stretch.start + at)
    })
}

/// The stretches of text that are in no comment and no CDATA section.
fn outside_comments(text: &[u8]) -> Vec<Range<usize>> {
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

/// What follows a `<`, up to and with the next bracket.
struct Tag<'a>(&'a [u8]);

impl<'a> Tag<'a> {
    fn at(text: &'a [u8], start: usize) -> Self {
        let rest = &text[start + 1..];
        Self(memchr::memchr2(b'<', b'>', rest).map_or(rest, |end| &rest[..=end]))
    }

    fn is_whole(&self) -> bool {
        self.0.ends_with(b">")
    }

    fn is_end(&self) -> bool {
        self.0.starts_with(b"/")
    }

    fn is_empty(&self) -> bool {
        self.0.ends_with(b"/>")
    }

    fn is_named(&self, wanted: &str) -> bool {
        let rest = self.0.strip_prefix(b"/").unwrap_or(self.0);
        let full_name = rest.split(|byte| b"/> \t\r\n".contains(byte)).next().unwrap_or(rest);
        let name = full_name.rsplit(|&byte| byte == b':').next().unwrap_or(full_name);
        name.eq_ignore_ascii_case(wanted.as_bytes())
    }
}
