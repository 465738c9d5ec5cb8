//! Copies a chunk's own bytes, less the records that go and with the numbers that change.

use std::cmp::Reverse;

use crate::check::Batch;
use crate::model::{Edit, Link, ListMarks, Note, NumberPlace, Rewriting, Span};
use crate::value::Number;

#[derive(Default)]
pub struct Spliced {
    pub text: Vec<u8>,
    /// Each with its place in `text`.
    pub pauses: Vec<(usize, Pause)>,
}

/// A place in spliced text where something is left to do once the batches are in order.
pub enum Pause {
    /// The count of the document's records belongs here.
    Count,
    /// A document ends here, after this many of the batch's records were written.
    End { written: usize },
}

impl Spliced {
    pub fn remove_byte(&mut self, at: usize) {
        self.text.remove(at);
        for (place, _) in &mut self.pauses {
            if *place > at {
                *place -= 1;
            }
        }
    }
}

pub fn splice(
    batch: &Batch,
    keep: &[bool],
    mut edits: Vec<Edit>,
    marks: Option<ListMarks>,
    spliced: &mut Spliced,
) {
    let records = batch.records;
    let dropped = records.spans.iter().zip(keep).filter(|(_, keep)| !**keep).map(|(span, _)| *span);
    let noted: Vec<Span> = batch.chunk.notes.iter().filter_map(place_of_pause).collect();
    spliced.text.reserve(batch.chunk.text.len());
    let mut copier =
        Copier { text: &batch.chunk.text, copied: 0, marks, output: &mut spliced.text };

    // Mostly records are only dropped, and their spans are in order already.
    if edits.is_empty() && records.common.links.is_empty() && noted.is_empty() {
        for span in dropped {
            copier.replace(span, "");
        }
        return copier.finish();
    }

    let broken = broken_links(&records.common.links, keep);
    edits.extend(broken.iter().map(|link| (link.span, link.stand_in.clone())));
    edits.extend(dropped.chain(noted.iter().copied()).map(|span| (span, String::new())));
    // Of the edits that start at one place, an insertion comes first, and then the widest.
    edits.sort_by_key(|(span, _)| (span.start(), !span.is_empty(), Reverse(span.end())));

    let mut noted = noted.into_iter().peekable();
    let mut passed = records.spans.iter().zip(keep).peekable();
    let mut written = 0;
    for (span, new) in &edits {
        if !copier.replace(*span, new) || noted.next_if_eq(span).is_none() {
            continue;
        }
        while let Some((_, &is_kept)) = passed.next_if(|(record, _)| record.end() <= span.start()) {
            written += usize::from(is_kept);
        }
        let pause = if span.is_empty() { Pause::End { written } } else { Pause::Count };
        spliced.pauses.push((copier.output.len(), pause));
    }
    copier.finish();
}

fn place_of_pause(note: &Note) -> Option<Span> {
    match *note {
        Note::Count(span) => Some(span),
        Note::End(end) => Some((end..end).into()),
        Note::Twin(..) | Note::LeftBoxes => None,
    }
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
    /// Returns false, and does nothing, if the span lies within one that was replaced before.
    #[inline(always)]
    fn replace(&mut self, span: Span, new: &str) -> bool {
        if span.start() < self.copied {
            return false;
        }
        if span.start() > self.copied {
            self.copy_up_to(span.start());
        }
        self.output.extend_from_slice(new.as_bytes());
        self.copied = span.end();
        true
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
        let gone = link.targets.iter().filter(|&&target| !keep[target as usize]).count();
        let is_broken = gone > 0 && (gone == link.targets.len() || !link.outlasts_some);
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

/// A new number, spelt as the format wants it in place of `old`, in the record at `index`.
pub fn spell(batch: &Batch, index: usize, old: Span, value: f64) -> String {
    let digits = Number(value).to_string();
    let Rewriting::Text(editor) = &batch.source.info.rewriting else { return digits };
    let record = batch.records.spans[index];
    editor.spell(digits, NumberPlace { text: &batch.chunk.text, record, number: old })
}
