//! Keeps a line's baseline where it is on the page when the line's box changes.
//!
//! `baseline` has the coefficients of a polynomial, from the highest down. It is measured from the
//! bottom left corner of the box, so it would move with that corner.

use memchr::memchr;

use super::property;
use crate::model::{Chunk, Edit, Editor, Records, Span, edits_within};
use crate::value::{Number, listed_words, number};

pub struct BaselineKeeper;

impl Editor for BaselineKeeper {
    fn mend(&self, chunk: &Chunk, records: &Records, _: &[bool], edits: &mut Vec<Edit>) {
        if edits.is_empty() {
            return;
        }
        edits.sort_by_key(|(span, _)| span.start());
        let mut more = Vec::new();
        for (index, written) in records.written.iter().enumerate() {
            let [left, _, _, bottom] = written.spans;
            let moved_by = |span: Span, old: f64| {
                let new = edits_within(edits, span)
                    .first()
                    .and_then(|(_, new)| number::whole(new.as_bytes()));
                new.map_or(0.0, |new| new - old)
            };
            let inner = records.inners[index];
            let moved = [moved_by(left, inner[0]), moved_by(bottom, inner[3])];
            if moved != [0.0; 2] {
                more.extend(edit_baseline(&chunk.text, left, moved).into_iter().flatten());
            }
        }
        edits.append(&mut more);
    }
}

/// `bound` is one of the box's numbers, and `right` and `down` are how far its corner has moved.
fn edit_baseline(text: &[u8], bound: Span, [right, down]: [f64; 2]) -> Option<Vec<Edit>> {
    let words: Vec<_> =
        listed_words(property(title_around(text, bound)?, b"baseline")?).take(8).collect();
    let old: Vec<f64> = words.iter().map(|word| number::whole(word)).collect::<Option<_>>()?;
    let mut new = old.clone();
    // Horner's scheme, once for each coefficient, moves the polynomial's origin.
    for end in (1..new.len()).rev() {
        for nth in 1..=end {
            new[nth] += right * new[nth - 1];
        }
    }
    *new.last_mut()? -= down;
    let mut edits = Vec::new();
    for (nth, word) in words.iter().enumerate() {
        // OCRmyPDF takes the offset for a whole number, as Tesseract writes it.
        let is_whole_offset = nth == words.len() - 1 && !word.contains(&b'.');
        let scale = if is_whole_offset { 1.0 } else { 1e9 };
        let rounded = (new[nth] * scale).round() / scale + 0.0;
        if new[nth] != old[nth] && rounded.is_finite() {
            edits.push((Span::within(text, word), Number(rounded).to_string()));
        }
    }
    Some(edits)
}

/// The value of the `title` attribute that a span lies in.
fn title_around(text: &[u8], span: Span) -> Option<&[u8]> {
    let opens_value = |at: &usize| {
        let name = text[..*at].trim_ascii_end().strip_suffix(b"=").map(<[u8]>::trim_ascii_end);
        let is_title = |name: &[u8]| {
            name.last_chunk::<5>().is_some_and(|it| it.eq_ignore_ascii_case(b"title"))
        };
        b"'\"".contains(&text[*at]) && name.is_some_and(is_title)
    };
    let quote = (0..span.start()).rev().find(opens_value)?;
    let rest = &text[quote + 1..];
    Some(&rest[..memchr(text[quote], rest)?])
}
