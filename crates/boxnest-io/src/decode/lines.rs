//! Lines, which end in LF, CRLF or a lone CR.

use std::ops::Range;

use memchr::{memchr_iter, memchr2, memrchr2};

use crate::model::{Chunk, Content, Cutter, Result};
use crate::source::Input;

/// The line breaks in `range` of `text`.
pub fn count(text: &[u8], range: Range<usize>) -> u64 {
    let part = &text[range.clone()];
    let lone = memchr_iter(b'\r', part).filter(|at| text.get(range.start + at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', part).count() + lone.count()) as u64
}

/// The place after the line break that is at or after `start`.
#[inline]
pub fn end(text: &[u8], start: usize) -> usize {
    match memchr2(b'\n', b'\r', &text[start..]).map(|at| start + at) {
        Some(at) if text[at..].starts_with(b"\r\n") => at + 2,
        Some(at) => at + 1,
        None => text.len(),
    }
}

/// Each line that is not blank, with its line break.
pub fn each(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let lines = std::iter::from_fn(move || {
        let line = start..end(text, start);
        start = line.end;
        (!line.is_empty()).then_some(line)
    });
    lines.filter(|line| !text[line.clone()].trim_ascii_start().is_empty())
}

/// The place after the last line break. A final CR may be half of one, and does not count.
pub fn last_boundary(text: &[u8]) -> Option<usize> {
    memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text)).map(|at| at + 1)
}

/// Cuts a file where a function of its text says that the last whole record ends.
pub struct CutAt<F> {
    pub input: Input,
    last_boundary: F,
    header_len: usize,
}

impl<F: Fn(&[u8]) -> Option<usize> + Send> CutAt<F> {
    pub fn new(input: Input, last_boundary: F) -> Self {
        Self { input, last_boundary, header_len: 0 }
    }

    /// The first `header_len` bytes hold no records.
    pub fn after_header(self, header_len: usize) -> Self {
        Self { header_len, ..self }
    }
}

impl<F: Fn(&[u8]) -> Option<usize> + Send> Cutter for CutAt<F> {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        if self.header_len > 0 {
            self.input.give(std::mem::take(&mut self.header_len), Content::Header, chunk);
            return Ok(true);
        }
        self.input.cut(chunk, &self.last_boundary)
    }
}
