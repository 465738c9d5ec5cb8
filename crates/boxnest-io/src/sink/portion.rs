//! What one batch gives to one destination.

use super::splice::{Spliced, splice};
use crate::check::Batch;
use crate::model::{Edit, Result, Rewriting, Selection, Span, Stamp, is_box, union};

#[derive(Default)]
pub struct Portion {
    /// For a format in text, this is the text to write.
    pub spliced: Spliced,
    /// For a binary format, this says which rows to write.
    pub selection: Selection,
    /// How many records the batch has, and how many of them are in this portion.
    pub read: usize,
    pub written: usize,
}

impl Portion {
    /// Empties the portion, and keeps its memory.
    pub fn clear(&mut self) {
        self.spliced.text.clear();
        self.spliced.pauses.clear();
        self.selection = Selection::default();
        self.read = 0;
        self.written = 0;
    }

    pub fn fill(
        &mut self,
        batch: &Batch,
        keep: &[bool],
        mut edits: Vec<Edit>,
        stamps: Option<&[Stamp]>,
    ) -> Result<()> {
        self.read = keep.len();
        self.written = keep.iter().filter(|&&keep| keep).count();
        match &batch.source.info.rewriting {
            Rewriting::Text(editor) => {
                if let Some(stamps) = stamps {
                    edits = editor.stamp(batch.chunk, batch.records, stamps)?;
                    edits.retain(|(edited, _)| !lies_in_a_dropped_record(batch, keep, *edited));
                }
                editor.mend(batch.chunk, batch.records, keep, &mut edits);
                splice(batch, keep, edits, editor.list_marks(), &mut self.spliced);
            }
            Rewriting::Binary(_) => {
                let inners = batch.records.inners.iter().zip(keep);
                let kept = inners.filter(|&(&inner, &keep)| keep && is_box(inner));
                let extent = kept.map(|(inner, _)| *inner).reduce(union);
                let of_the_kept = |all: &[Stamp]| {
                    all.iter()
                        .zip(keep)
                        .filter(|(_, keep)| **keep)
                        .map(|(stamp, _)| stamp.clone())
                        .collect()
                };
                self.selection =
                    Selection { rows: keep.into(), extent, stamps: stamps.map(of_the_kept) };
            }
        }
        Ok(())
    }
}

/// An insertion at the very end of a record would outlast it.
fn lies_in_a_dropped_record(batch: &Batch, keep: &[bool], edited: Span) -> bool {
    let spans = &batch.records.spans;
    let begun = spans.partition_point(|record| record.start() <= edited.start());
    begun.checked_sub(1).is_some_and(|last| !keep[last] && edited.end() <= spans[last].end())
}
