//! The quick way to add the boxes of one list. They are fellows: all have the same image and the same
//! frame, which are read only for the first.

use super::place::{BoxColumns, FrameColumns};
use super::plan::Plan;
use super::row::Row;
use super::rows::Wanted;
use crate::model::{Bounds, Context, Domain, PlainRecord, Records, Span, WrittenBox, has_area};

impl Plan {
    /// Whether a box differs from the others of its list only in its four numbers, its id and its label.
    /// The columns from `own_columns` on are those of what encloses the list.
    pub fn has_fellows(&self, own_columns: usize) -> bool {
        let mut shared = self.frame.iter().flat_map(FrameColumns::columns).chain(&self.image);
        matches!(self.inner, BoxColumns::Packed(0, _))
            && self.order == [0, 1, 2, 3]
            && shared.all(|&column| column >= own_columns)
            && self.parts.is_empty()
            && self.area.is_none()
            && self.fields.is_empty()
    }

    /// Adds a fellow of the last record, and returns its index. If anything about it is unusual, this adds
    /// nothing, and leaves it to [`Plan::push`].
    #[inline(always)]
    pub fn push_fellow(
        &self,
        row: &impl Row,
        &(numbers, spans): &(Bounds, [Span; 4]),
        span: Span,
        wanted: Wanted,
        records: &mut Records,
    ) -> Option<usize> {
        let last = records.len().checked_sub(1)?;
        let format = self.inner.format();
        let inner = format.to_box(numbers).ok()?.to_array();
        let frame = *records.frames.of(last);
        if (wanted.frames && !has_area(&frame)) || self.rivals.in_row(row).next().is_some() {
            return None;
        }
        records.common.has_bare_labels |= self.assumes_corners && self.has_labels;
        let id = self.text(self.id, row, records);
        let context = (self.domain != Domain::Plane).then(|| Context {
            label: self.text(self.label, row, records),
            ..*records.contexts.of(last)
        });
        Some(records.push_plain(PlainRecord {
            span,
            id,
            inner,
            frame: wanted.frames.then_some(frame),
            written: wanted.numbers.then(|| WrittenBox { spans, format, ..WrittenBox::default() }),
            context,
        }))
    }
}
