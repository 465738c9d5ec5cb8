//! Cuts boxes to their outers, in the file's own convention.

use boxnest::internal::{add, clamp};

use super::figures::cut_parts;
use super::subject::Subject;
use crate::check::Batch;
use crate::model::{
    Bounds, Edit, NO_BOX, Parts, WrittenBox, failed_bits, has_area, has_verdict, is_outside,
    rounded_inward, union_of_any,
};
use crate::report::rounded;
use crate::value::{Against, number};

pub struct Clipped {
    pub edits: Vec<Edit>,
    /// Each record's box after the cut.
    pub boxes: Vec<Bounds>,
}

/// Cuts each record that sticks out and that `may_cut` allows. It is kept if it has area in its outer.
pub fn clip(batch: &Batch, may_cut: impl Fn(usize) -> bool, keep: &mut [bool]) -> Clipped {
    let records = batch.records;
    let mut edits = Vec::new();
    let mut boxes = records.inners.to_vec();
    let mut is_gone = vec![false; keep.len()];
    for index in 0..records.len() {
        let is_within_dropped = records.parent(index).is_some_and(|parent| is_gone[parent]);
        if let Some(outer) = outer_that_it_leaves(batch, index, &boxes)
            && !is_within_dropped
            && may_cut(index)
        {
            let frame = batch.tolerance(index).clip_target(outer);
            let left = cut_record(&Subject::of(batch, index), frame, &mut edits);
            keep[index] = left.is_some();
            boxes[index] = left.unwrap_or(boxes[index]);
        }
        is_gone[index] = is_within_dropped || !keep[index];
    }
    Clipped { edits, boxes }
}

/// The record's outer, if it sticks out of that. `boxes` has the earlier records as they were cut.
fn outer_that_it_leaves(batch: &Batch, index: usize, boxes: &[Bounds]) -> Option<Bounds> {
    let bits = batch.checks.bits[index];
    // A parent that was cut may no longer hold a child that it held.
    if batch.source.against == Against::Parent
        && has_verdict(bits)
        && let Some(parent) = batch.records.outer_record(index)
    {
        let widened = batch.checker.tolerance.widen(boxes[parent]);
        return (failed_bits(widened, boxes[index]) != 0).then_some(boxes[parent]);
    }
    is_outside(bits).then(|| batch.outer(index).written)
}

/// Returns the box around all that is left of the record.
pub fn cut_record(subject: &Subject, frame: Bounds, edits: &mut Vec<Edit>) -> Option<Bounds> {
    match subject.parts {
        Some(parts) => cut_with_parts(subject, parts, frame, edits),
        None if subject.written.spans[0].is_empty() => None,
        None => cut_box(subject, subject.written, frame, subject.inner, edits),
    }
}

fn cut_with_parts(
    subject: &Subject,
    parts: &Parts,
    mut frame: Bounds,
    edits: &mut Vec<Edit>,
) -> Option<Bounds> {
    let mut written = *subject.written;
    let mut left = cut_parts(subject, parts, frame)?;
    if let Some(polygons) = left.polygons {
        // The stored area is that of the polygons, so the box must leave it alone.
        let stored = std::mem::take(&mut written.area);
        if !stored.is_empty() {
            left.edits.push((stored, subject.spell(stored, without_noise(polygons.area))));
        }
        // A box that was drawn around the polygons is made to fit what is left of them.
        if parts.own.is_some_and(|own| is_drawn_around(own, polygons.before)) {
            frame = polygons.after;
        }
    }
    let own = match parts.own {
        Some(own) => Some(cut_box(subject, &written, frame, own, edits)?),
        None => None,
    };
    edits.append(&mut left.edits);
    union_of_any(own, left.extent)
}

/// Whether a box is this envelope, to within a pixel or a hundredth of its size.
pub fn is_drawn_around(own: Bounds, envelope: Bounds) -> bool {
    (0..4).all(|bound| {
        let axis = bound % 2;
        let slack = f64::max(1.0, (own[axis + 2] - own[axis]) / 100.0);
        (own[bound] - envelope[bound]).abs() <= slack
    })
}

/// Returns the box that the edited numbers spell, or `None` if that would have no area.
fn cut_box(
    subject: &Subject,
    written: &WrittenBox,
    mut outer: Bounds,
    inner: Bounds,
    edits: &mut Vec<Edit>,
) -> Option<Bounds> {
    if written.is_whole && inner.iter().all(|bound| bound.fract() == 0.0) {
        outer = rounded_inward(outer);
    }
    let as_written = if subject.is_moved { NO_BOX } else { inner };
    let (mut changes, mut result) = written.format.rewrite(as_written, clamp(outer, inner));
    if let Some([down, up]) = written.storage.rounding() {
        let numbers = written.format.numbers_within(result, down, up);
        result = written.format.to_box(numbers).ok()?.to_array();
        changes = numbers.map(Some);
    }
    let is_only_moved = subject.is_moved && failed_bits(outer, inner) == 0;
    if !(is_only_moved || has_area(&result) && has_area(&outer)) {
        return None;
    }
    let area = match subject.stored_area {
        _ if is_only_moved => None,
        // A stored number may be an `f32`, of whose digits only six count.
        Some(area) => own_area(rounded(area).to_string().as_bytes(), inner, result),
        None => own_area(written.area.of(subject.text), inner, result),
    };
    for (span, change) in written.spans.into_iter().zip(changes).chain([(written.area, area)]) {
        if let Some(value) = change {
            edits.push((span, subject.spell(span, value)));
        }
    }
    Some(result)
}

/// The new area, if the stored one was the box's own to its printed digits, and not a mask's.
fn own_area(stored: &[u8], before: Bounds, after: Bounds) -> Option<f64> {
    let area = |bounds: Bounds| add(bounds[2], -bounds[0]) * add(bounds[3], -bounds[1]);
    let rounding = 10_f64.powi(-number::places(stored).max(0)).max(1e-5 * area(before));
    let is_own = (number::whole(stored)? - area(before)).abs() < rounding;
    (is_own && before != after).then(|| without_noise(area(after)))
}

/// Fifteen digits drop the noise of a product.
fn without_noise(area: f64) -> f64 {
    format!("{area:.14e}").parse().unwrap_or(area)
}
