//! Enlarges outers to hold their inners, rewriting only the numbers that change.

use super::clip::print;
use super::filtered::Filtered;
use super::splice::Edit;
use crate::check::Batch;
use crate::model::{Bounds, UNCOUNTED, failed_bits, is_outside, union};
use crate::value::Against;

/// Returns the numbers to rewrite.
pub fn grow(batch: &Batch, against: Against, filtered: &mut Filtered) -> Vec<Edit> {
    let records = batch.records;
    let bits = &batch.checks.bits;
    // For each record: the box that may grow, as it is written and as it becomes.
    let old = if against == Against::Parent { &records.inners } else { &records.frames };
    let (mut new, mut edits) = (old.clone(), Vec::new());
    let holds = |outer: Bounds, inner: Bounds| {
        failed_bits(batch.checker.tolerance.widen(outer), inner) == 0
    };
    // What is within an element comes after it, so this goes from the innermost outward.
    for index in (0..records.len()).rev() {
        if against != Against::Parent && is_outside(bits[index]) {
            new[index] = union(old[index], records.inners[index]);
        }
        if new[index] != old[index] && !old[index][0].is_nan() {
            let grown = rewrite(batch, index, old[index], new[index], &mut edits);
            *(if grown.is_some() { &mut filtered.grown } else { &mut filtered.not_rectangles }) +=
                1;
            new[index] = grown.unwrap_or(old[index]);
        }
        if against == Against::Parent
            && !old[index][0].is_nan()
            && (bits[index] < UNCOUNTED || new[index] != old[index])
        {
            let inner = new[index];
            let frame = records.frames[index];
            match records.outer_record(index) {
                Some(parent) if !holds(old[parent], inner) => {
                    new[parent] = union(new[parent], inner)
                }
                None if !frame[0].is_nan() => filtered.off_page += u64::from(!holds(frame, inner)),
                _ => {}
            }
        }
    }
    filtered.not_grown = filtered.not_rectangles + filtered.off_page;
    edits
}

/// Returns the box that the edited numbers give, unless it is written in no way that can grow.
fn rewrite(
    batch: &Batch,
    index: usize,
    old: Bounds,
    mut new: Bounds,
    edits: &mut Vec<Edit>,
) -> Option<Bounds> {
    let written = batch.records.written.get(index)?;
    let corners = &batch.records.corners;
    if written.is_whole && old.iter().all(|bound| bound.fract() == 0.0) {
        new = [new[0].floor(), new[1].floor(), new[2].ceil(), new[3].ceil()];
    }
    let corners = corners[corners.partition_point(|corner| corner.0 < index)..]
        .iter()
        .take_while(|corner| corner.0 == index);
    let spans = written.spans.into_iter().enumerate().filter(|(_, span)| !span.is_empty());
    let mut places = spans.chain(corners.map(|&(_, bound, span)| (bound, span))).peekable();
    places.peek()?;
    let (changes, result) = written.format.rewrite(old, new);
    edits.extend(places.filter_map(|(nth, span)| Some((span, print(batch, span, changes[nth]?)))));
    Some(result)
}
