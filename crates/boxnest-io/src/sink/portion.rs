//! From the routes of a batch to what each output is given. This runs on every thread.

use std::ops::Range;

use super::splice::splice;
use crate::check::Batch;
use crate::model::{
    Changes, Editor, Note, Result, Rewriter, Rewriting, Share, Span, Stamp, is_box, union,
};

/// The records of a batch that go to one output, and what changes in them.
pub struct Route {
    pub output: usize,
    /// Whether each record goes there.
    pub records: Vec<bool>,
    pub changes: Changes,
}

/// What one batch gives to one output.
#[derive(Default)]
pub struct Portion {
    pub output: usize,
    /// The text to write, or for a binary format a parcel.
    pub bytes: Vec<u8>,
    /// Each with its place in the text.
    pub pauses: Vec<(usize, Pause)>,
    pub share: Share,
}

/// A place in text where something is left to do once the batches are in order.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Pause {
    /// A summary of the document's records starts here.
    Summary { len: usize },
    /// A document ends here. `before` is what the batch has since the last such end, and `after` is
    /// what it has up to the next.
    End { before: Share, after: Share },
}

impl Portion {
    pub(super) fn remove_byte(&mut self, at: usize) {
        self.bytes.remove(at);
        for (place, _) in &mut self.pauses {
            if *place > at {
                *place -= 1;
            }
        }
    }
}

/// Fills a portion for each route, and uses the memory of the earlier ones again. `stamps` is empty
/// unless the records are marked.
pub fn portion_out(
    batch: &Batch,
    routes: Vec<Route>,
    stamps: Option<&[Stamp]>,
    portions: &mut Vec<Portion>,
) -> Result<()> {
    portions.resize_with(routes.len(), Portion::default);
    for (portion, route) in portions.iter_mut().zip(&routes) {
        portion.output = route.output;
        portion.bytes.clear();
        portion.pauses.clear();
    }
    match &batch.source.info.rewriting {
        Rewriting::Text(editor) => {
            for (route, portion) in routes.into_iter().zip(portions) {
                fill_with_text(batch, &**editor, route, stamps, portion)?;
            }
            Ok(())
        }
        Rewriting::Binary(Some(rewriter)) => {
            fill_with_parcels(batch, &**rewriter, routes, stamps.unwrap_or_default(), portions)
        }
        Rewriting::Binary(None) => Ok(()),
    }
}

fn fill_with_parcels(
    batch: &Batch,
    rewriter: &dyn Rewriter,
    mut routes: Vec<Route>,
    stamps: &[Stamp],
    portions: &mut [Portion],
) -> Result<()> {
    let indexes = |route: &Route| {
        let all = 0..route.records.len() as u32;
        all.filter(|&index| route.records[index as usize]).collect()
    };
    let lists: Vec<Vec<u32>> = routes.iter().map(indexes).collect();
    let changes: Vec<_> = routes.iter_mut().map(|it| std::mem::take(&mut it.changes)).collect();
    let parcels = rewriter.parcels(batch.chunk, batch.records, &lists, &changes, stamps)?;
    for ((portion, parcel), route) in portions.iter_mut().zip(parcels).zip(routes) {
        portion.bytes = parcel;
        portion.share = share_with_extent(batch, &route.records, 0..route.records.len());
    }
    Ok(())
}

fn fill_with_text(
    batch: &Batch,
    editor: &dyn Editor,
    route: Route,
    stamps: Option<&[Stamp]>,
    portion: &mut Portion,
) -> Result<()> {
    let Route { records: keep, changes: Changes { mut edits, drops_empty_rows }, .. } = route;
    if let Some(stamps) = stamps {
        edits = editor.stamp(batch.chunk, batch.records, stamps)?;
        edits.retain(|(edited, _)| !lies_in_a_dropped_record(batch, &keep, *edited));
    }
    let lost = batch.records.common.beside.iter().filter(|(record, _)| !keep[*record as usize]);
    edits.extend(lost.map(|(_, item)| (*item, String::new())));
    for row in batch.records.common.rows.iter().filter(|_| drops_empty_rows) {
        if !row.span.is_empty() && !keep[row.records.clone()].contains(&true) {
            edits.push((row.span, String::new()));
        }
    }
    editor.mend(batch.chunk, batch.records, &keep, &mut edits);
    let pauses = pauses_of(batch, |records| share_with_extent(batch, &keep, records));
    let places: Vec<_> = pauses.iter().map(|(place, _)| *place).collect();
    let new_places = splice(batch, &keep, edits, &places, editor.list_marks(), &mut portion.bytes);
    let found = new_places.into_iter().zip(pauses);
    portion.pauses.extend(found.filter_map(|(place, (_, pause))| Some((place?, pause))));
    portion.share = match editor.summaries() {
        Some(_) => share_with_extent(batch, &keep, 0..keep.len()),
        None => share_of(&keep),
    };
    Ok(())
}

fn share_of(keep: &[bool]) -> Share {
    let written = keep.iter().filter(|&&is_kept| is_kept).count() as u64;
    Share { read: keep.len() as u64, written, extent: None }
}

fn share_with_extent(batch: &Batch, keep: &[bool], records: Range<usize>) -> Share {
    let keep = &keep[records.clone()];
    let inners = batch.records.inners[records].iter().zip(keep);
    let kept = inners.filter(|&(&inner, &is_kept)| is_kept && is_box(inner));
    Share { extent: kept.map(|(inner, _)| *inner).reduce(union), ..share_of(keep) }
}

/// The pauses of a chunk, each with the span of the chunk that it is at. `share_of` says what the
/// output gets of some of the chunk's records.
pub(super) fn pauses_of(
    batch: &Batch,
    share_of: impl Fn(Range<usize>) -> Share,
) -> Vec<(Span, Pause)> {
    let spans = &batch.records.spans;
    let records_before = |end: usize| spans.partition_point(|record| record.end() <= end);
    let mut pauses = Vec::new();
    // The records of each document that ends in the chunk, and then those that are left.
    let mut documents = Vec::new();
    let mut first = 0;
    for note in &batch.chunk.notes {
        if let Note::End(end) = *note {
            let after = records_before(end).max(first);
            documents.push(share_of(first..after));
            first = after;
        }
    }
    if !documents.is_empty() {
        documents.push(share_of(first..spans.len()));
    }
    let mut around_ends = documents.windows(2);
    for note in &batch.chunk.notes {
        match *note {
            Note::Summary(span) => pauses.push((span, Pause::Summary { len: span.len() })),
            Note::End(end) => {
                if let Some(&[before, after]) = around_ends.next() {
                    pauses.push(((end..end).into(), Pause::End { before, after }));
                }
            }
            Note::Twin(..) | Note::LeftBoxes => {}
        }
    }
    pauses
}

/// An insertion at the very end of a record would outlast it.
fn lies_in_a_dropped_record(batch: &Batch, keep: &[bool], edited: Span) -> bool {
    let spans = &batch.records.spans;
    let begun = spans.partition_point(|record| record.start() <= edited.start());
    begun.checked_sub(1).is_some_and(|last| !keep[last] && edited.end() <= spans[last].end())
}
