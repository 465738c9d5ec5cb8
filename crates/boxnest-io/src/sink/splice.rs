//! Copies a chunk's own bytes, less the records that go and with the numbers that change.

use std::cmp::Reverse;

use crate::check::Batch;
use crate::model::{Edit, Link, ListMarks, Span};

/// Appends to `output`, and returns where in that each of the `noted` spans starts, unless it went.
pub fn splice(
    batch: &Batch,
    keep: &[bool],
    mut edits: Vec<Edit>,
    noted: &[Span],
    marks: Option<ListMarks>,
    output: &mut Vec<u8>,
) -> Vec<Option<usize>> {
    let records = batch.records;
    let dropped = records.spans.iter().zip(keep).filter(|(_, keep)| !**keep).map(|(span, _)| *span);
    output.reserve(batch.chunk.text.len());
    let mut copier = Copier { text: &batch.chunk.text, copied: 0, marks, output };

    // Mostly records are only dropped, and their spans are in order already.
    if edits.is_empty() && records.common.links.is_empty() && noted.is_empty() {
        for span in dropped {
            copier.replace(span, "");
        }
        copier.finish();
        return Vec::new();
    }

    let broken = broken_links(&records.common.links, keep);
    edits.extend(broken.iter().map(|link| (link.span, link.stand_in.clone())));
    edits.extend(dropped.map(|span| (span, String::new())));
    edits.sort_by_key(|(span, _)| order_of_edits(*span));

    let mut edits = edits.iter().peekable();
    let mut places = Vec::new();
    for note in noted {
        while let Some((span, new)) = edits.next_if(|(span, _)| span.start() < note.start()) {
            copier.replace(*span, new);
        }
        places.push(copier.keep(*note));
    }
    for (span, new) in edits {
        copier.replace(*span, new);
    }
    copier.finish();
    places
}

/// As [`splice`], for an output that gets few of a chunk's bytes: only those of `kept`, which are in order.
pub fn splice_out(
    text: &[u8],
    kept: impl Iterator<Item = Span>,
    noted: &[Span],
    marks: Option<ListMarks>,
    output: &mut Vec<u8>,
) -> Vec<Option<usize>> {
    let mut copier = Copier { text, copied: 0, marks, output };
    let mut notes = noted.iter().peekable();
    let mut places = Vec::new();
    for span in kept {
        // A place at the end of a record that is not kept comes to lie here.
        while let Some(note) = notes.next_if(|note| note.start() < span.start()) {
            places.push(note.is_empty().then_some(copier.output.len()));
        }
        copier.copied = span.start();
        while let Some(note) = notes.next_if(|note| note.end() <= span.end()) {
            places.push(copier.keep(*note));
        }
        copier.copy_up_to(span.end());
    }
    places.extend(notes.map(|note| note.is_empty().then_some(copier.output.len())));
    places
}

/// Copies text from front to back, and replaces pieces of it on the way.
struct Copier<'a> {
    text: &'a [u8],
    /// How far the text has been copied or replaced.
    copied: usize,
    marks: Option<ListMarks>,
    output: &'a mut Vec<u8>,
}

impl Copier<'_> {
    /// Does nothing if the span lies within one that was replaced before.
    #[inline(always)]
    fn replace(&mut self, span: Span, new: &str) {
        if span.start() < self.copied {
            return;
        }
        if span.start() > self.copied {
            self.copy_up_to(span.start());
        }
        self.output.extend_from_slice(new.as_bytes());
        self.copied = span.end();
    }

    /// Copies a span as it is, and returns where it starts in the output.
    fn keep(&mut self, span: Span) -> Option<usize> {
        if span.start() < self.copied {
            return None;
        }
        self.copy_up_to(span.start());
        let start = self.output.len();
        self.output.extend_from_slice(span.of(self.text));
        self.copied = span.end();
        Some(start)
    }

    fn finish(mut self) {
        self.copy_up_to(self.text.len());
    }

    #[inline(always)]
    fn copy_up_to(&mut self, end: usize) {
        let mut piece = &self.text[self.copied..end];
        if let Some(stray) = self.marks.and_then(|marks| marks.stray_separator(self.output, piece))
        {
            self.output.extend_from_slice(&piece[..stray]);
            piece = &piece[stray + 1..];
        }
        self.output.extend_from_slice(piece);
    }
}

/// What has become of the members of a group of links.
#[derive(Clone, Copy, Default)]
struct Members {
    some_went: bool,
    some_stayed: bool,
}

/// The references to records that go, and the groups that those leave empty.
pub fn broken_links<'a>(links: &'a [Link], keep: &[bool]) -> Vec<&'a Link> {
    let mut members = vec![Members::default(); links.len()];
    let mut broken = Vec::new();
    // Members follow their group, so going backward settles them first.
    for (index, link) in links.iter().enumerate().rev() {
        let is_emptied = members[index].some_went && !members[index].some_stayed;
        let is_broken = link.targets.iter().any(|&target| !keep[target as usize]);
        let goes = is_emptied || is_broken;
        if let Some(group) = link.group {
            members[group as usize].some_went |= goes;
            members[group as usize].some_stayed |= !goes;
        }
        if goes {
            broken.push(link);
        }
    }
    broken
}

/// The text of a span once these edits, which lie within it, have been made.
pub fn rewritten(text: &[u8], span: Span, edits: &[Edit], marks: Option<ListMarks>) -> Vec<u8> {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|(span, _)| order_of_edits(*span));
    let mut output = Vec::with_capacity(span.len());
    let mut copier =
        Copier { text: &text[..span.end()], copied: span.start(), marks, output: &mut output };
    for (span, new) in edits {
        copier.replace(*span, new);
    }
    copier.finish();
    output
}

/// Of the edits that start at one place, an insertion comes first, and then the widest.
fn order_of_edits(span: Span) -> impl Ord {
    (span.start(), !span.is_empty(), Reverse(span.end()))
}
