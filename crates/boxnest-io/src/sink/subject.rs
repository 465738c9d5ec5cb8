//! A record that is about to get new numbers.

use crate::check::Batch;
use crate::model::{Bounds, Editor, NumberPlace, Parts, Rewriting, Span, WrittenBox};
use crate::value::Number;

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The text that all its spans point into.
    pub text: &'a [u8],
    pub span: Span,
    /// The box around all of it.
    pub inner: Bounds,
    pub written: &'a WrittenBox,
    pub parts: Option<&'a Parts>,
    /// The area that a binary format has beside the box.
    pub stored_area: Option<f64>,
    pub editor: Option<&'a dyn Editor>,
    /// Whether it has been moved into a window, so that its text no longer spells its numbers.
    pub is_moved: bool,
}

impl<'a> Subject<'a> {
    pub fn of(batch: &'a Batch, index: usize) -> Self {
        let records = batch.records;
        let areas = &records.common.areas;
        let area = areas.binary_search_by_key(&index, |(record, _)| *record);
        Self {
            text: &batch.chunk.text,
            span: records.spans[index],
            inner: records.inners[index],
            written: records.written.of(index),
            parts: records.parts.of(index),
            stored_area: area.ok().map(|nth| areas[nth].1),
            editor: editor_of(&batch.source.info.rewriting),
            is_moved: false,
        }
    }

    /// A new number, spelt as the format wants it in place of `old`.
    pub fn spell(&self, old: Span, value: f64) -> String {
        let digits = Number(value).to_string();
        let Some(editor) = self.editor else { return digits };
        editor.spell(digits, NumberPlace { text: self.text, record: self.span, number: old })
    }
}

pub fn editor_of(rewriting: &Rewriting) -> Option<&dyn Editor> {
    match rewriting {
        Rewriting::Text(editor) => Some(&**editor),
        Rewriting::Binary(_) => None,
    }
}
