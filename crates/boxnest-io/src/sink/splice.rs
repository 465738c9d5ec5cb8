//! Copies a chunk's own bytes, less the records that go and with the numbers that change.

use crate::check::Batch;
use crate::model::{Chunk, Link, Note, Span};

/// Bytes to replace, and what with.
pub type Edit = (Span, String);

/// A place in spliced text where something is left to do once the batches are in order.
pub enum Pause {
    Count,
    /// The end of a document, after this many of the batch's records were written.
    End(usize),
}

/// Returns the pauses, each with its place in the output.
pub fn splice(
    batch: &Batch,
    keep: &[bool],
    mut edits: Vec<Edit>,
    output: &mut Vec<u8>,
) -> Vec<(usize, Pause)> {
    let Chunk { text, notes, .. } = batch.chunk;
    let records = batch.records;
    let has_lists = batch.source.info.has_lists;
    let dropped = records.spans.iter().zip(keep).filter(|(_, keep)| !**keep).map(|(span, _)| *span);
    let mut pauses = Vec::new();
    if edits.is_empty() && records.links.is_empty() && notes.is_empty() {
        apply(text, dropped.map(|span| (span, "")), has_lists, output, |_, _| {});
        return pauses;
    }
    let noted = notes.iter().filter_map(|note| match *note {
        Note::Count(span) => Some(span),
        Note::End(end) => Some((end..end).into()),
        Note::Twin(..) => None,
    });
    edits.extend(broken_links(&records.links, keep).map(|link| (link.span, link.stand_in.clone())));
    edits.extend(dropped.chain(noted.clone()).map(|span| (span, String::new())));
    edits.sort_unstable_by_key(|(span, _)| {
        (span.start(), !span.is_empty(), std::cmp::Reverse(span.end()))
    });
    let mut noted = noted.peekable();
    let mut passed = records.spans.iter().zip(keep).peekable();
    let mut written = 0;
    apply(
        text,
        edits.iter().map(|(span, new)| (*span, new.as_str())),
        has_lists,
        output,
        |span, at| {
            if noted.next_if_eq(&span).is_some() {
                while let Some((_, &is_kept)) =
                    passed.next_if(|(record, _)| record.end() <= span.start())
                {
                    written += usize::from(is_kept);
                }
                pauses.push((at, if span.is_empty() { Pause::End(written) } else { Pause::Count }));
            }
        },
    );
    pauses
}

/// The edits are in order. One that lies within an earlier one has gone with it.
#[inline(always)]
fn apply<'a>(
    text: &[u8],
    edits: impl Iterator<Item = (Span, &'a str)>,
    has_lists: bool,
    output: &mut Vec<u8>,
    mut after_edit: impl FnMut(Span, usize),
) {
    output.reserve(text.len());
    let mut copied = 0;
    let copy = |mut part: &[u8], output: &mut Vec<u8>| {
        // A record that has become its list's first loses the comma before it.
        if has_lists
            && let Some(comma) = leading_comma(part)
            && output.trim_ascii_end().ends_with(b"[")
        {
            output.extend_from_slice(&part[..comma]);
            part = &part[comma + 1..];
        }
        output.extend_from_slice(part);
    };
    for (span, new) in edits {
        if span.start() > copied {
            copy(&text[copied..span.start()], output);
        }
        if span.start() >= copied {
            if !new.is_empty() {
                output.extend_from_slice(new.as_bytes());
            }
            copied = span.end();
            after_edit(span, output.len());
        }
    }
    copy(&text[copied..], output);
}

pub fn leading_comma(text: &[u8]) -> Option<usize> {
    text.iter().position(|byte| !byte.is_ascii_whitespace()).filter(|&first| text[first] == b',')
}

/// The references to records that go, and the groups that those leave empty.
pub fn broken_links<'a>(
    links: &'a [Link],
    keep: &[bool],
) -> impl Iterator<Item = &'a Link> + use<'a> {
    // For each link, whether it lost a member and whether it kept one. Members follow their group.
    let mut members = vec![(false, false); links.len()];
    let mut broken = Vec::new();
    for (index, link) in links.iter().enumerate().rev() {
        let is_emptied = members[index] == (true, false);
        let goes = is_emptied || link.targets.iter().any(|&target| !keep[target as usize]);
        if let Some(group) = link.group {
            let (lost, kept) = &mut members[group as usize];
            *(if goes { lost } else { kept }) = true;
        }
        broken.extend(goes.then_some(link));
    }
    broken.into_iter()
}
