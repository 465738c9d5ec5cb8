//! Byte ranges of a chunk, which become strings only when a report prints them.

use std::borrow::Cow;
use std::ops::Range;

/// The limit on records keeps a chunk far below 4 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline(always)]
    pub fn start(self) -> usize {
        self.start as usize
    }

    #[inline(always)]
    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn len(self) -> usize {
        self.end() - self.start()
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline(always)]
    pub fn of(self, text: &[u8]) -> &[u8] {
        text.get(self.start()..self.end()).unwrap_or_default()
    }

    /// Where `part`, a slice of `text`, lies in it.
    #[inline]
    pub fn within(text: &[u8], part: &[u8]) -> Self {
        let start = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        if start <= text.len() { (start..start + part.len()).into() } else { Self::default() }
    }
}

impl From<Range<usize>> for Span {
    #[inline(always)]
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Escape {
    Plain,
    /// A table's cell, with its quotes if it has any.
    Cell,
    /// A JSON value, with its quotes if it has any.
    Json,
    /// The same within a table's quoted cell, where each quote inside it is doubled. Text with no quotes
    /// around it is the content of a whole cell.
    JsonInCell,
    Xml,
    /// Plain, and kept with the records.
    #[default]
    Stored,
}

/// A string as the file spells it. The default is no string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub span: Span,
    pub escape: Escape,
}

impl Text {
    #[inline(always)]
    pub fn new(span: impl Into<Span>, escape: Escape) -> Self {
        Self { span: span.into(), escape }
    }

    /// `None` for a string that is absent, empty or null.
    pub fn read<'a>(self, source: &'a [u8]) -> Option<Cow<'a, str>> {
        let bytes = self.span.of(source);
        let decode = String::from_utf8_lossy;
        let text = match (self.escape, bytes.trim_ascii()) {
            (Escape::Cell, [b'"', inside @ .., b'"']) if inside.contains(&b'"') => {
                decode(inside).replace("\"\"", "\"").into()
            }
            (Escape::Json, quoted @ [b'"', ..]) if quoted.contains(&b'\\') => {
                let quoted = decode(quoted);
                serde_json::from_str::<String>(&quoted).map_or(quoted, Cow::Owned)
            }
            (Escape::JsonInCell, [b'"', inside @ .., b'"']) if !inside.starts_with(b"\"") => {
                let inside = decode(inside).replace("\"\"", "\"");
                serde_json::from_str(&format!("\"{inside}\"")).unwrap_or(inside).into()
            }
            (Escape::Cell | Escape::Json, [b'"', inside @ .., b'"']) => decode(inside),
            (Escape::Json | Escape::JsonInCell, b"null") => return None,
            (Escape::JsonInCell, content) => decode(content).replace("\"\"", "\"").into(),
            (Escape::Xml, escaped) if escaped.contains(&b'&') => {
                let escaped = decode(escaped);
                let plain = quick_xml::escape::unescape(&escaped).map(Cow::into_owned);
                plain.map_or(escaped, Cow::Owned)
            }
            (Escape::Stored, _) => decode(bytes),
            (_, trimmed) => decode(trimmed),
        };
        (!text.is_empty()).then_some(text)
    }
}
