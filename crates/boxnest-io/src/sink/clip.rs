//! Cuts boxes to their outers, in the file's own convention.

use boxnest::internal::{add, clamp};

use super::figures::cut_parts;
use super::splice::Edit;
use crate::check::Batch;
use crate::model::{
    Bounds, Parts, Span, UNCOUNTED, WrittenBox, failed_bits, has_area, is_outside, union,
};
use crate::value::{Against, Number, number};

#[derive(Default)]
pub struct Clipped {
    pub edits: Vec<Edit>,
    pub count: u64,
    pub with_masks: u64,
}

/// Keeps each outside record that it `may_cut`, if that has area in its outer.
pub fn clip(
    batch: &Batch,
    against: Against,
    may_cut: impl Fn(usize) -> bool,
    keep: &mut [bool],
) -> Clipped {
    let records = batch.records;
    let mut clipped = Clipped::default();
    let mut boxes = records.inners.clone();
    let mut is_gone = vec![false; keep.len()];
    let parent_of = |index: usize| records.details.get(index)?.parent.map(|parent| parent as usize);
    for (index, &bits) in batch.checks.bits.iter().enumerate() {
        let inner = boxes[index];
        let [mut outer, _] = batch.outer(index);
        let mut sticks_out = is_outside(bits);
        if against == Against::Parent && bits < UNCOUNTED {
            // A parent that was cut may no longer hold a child that it held.
            if let Some(parent) = records.outer_record(index) {
                outer = boxes[parent];
                sticks_out = failed_bits(batch.checker.tolerance.widen(outer), inner) != 0;
            }
        }
        let is_within_dropped = parent_of(index).is_some_and(|parent| is_gone[parent]);
        if sticks_out && !is_within_dropped && may_cut(index) {
            let numbers = records.written.get(index).filter(|numbers| !numbers.spans[0].is_empty());
            let frame = batch.checker.tolerance.clip_target(outer);
            let cut = match records.parts_of(index) {
                Some(parts) => cut_with_parts(batch, parts, frame, &mut clipped.edits),
                None => numbers
                    .and_then(|numbers| cut(batch, numbers, frame, inner, &mut clipped.edits)),
            };
            keep[index] = cut.is_some();
            boxes[index] = cut.unwrap_or(inner);
            let has_changed = boxes[index] != inner;
            clipped.count += u64::from(has_changed);
            clipped.with_masks += u64::from(has_changed && numbers.is_some_and(|n| n.has_mask));
        }
        is_gone[index] = is_within_dropped || !keep[index];
    }
    clipped
}

/// Returns the box around all that is left.
fn cut_with_parts(
    batch: &Batch,
    parts: &Parts,
    mut frame: Bounds,
    edits: &mut Vec<Edit>,
) -> Option<Bounds> {
    let mut numbers = batch.records.written.get(parts.record).copied().unwrap_or_default();
    let mut left = cut_parts(batch, parts, frame, numbers.is_whole)?;
    if let Some((before, after, area)) = left.polygons {
        let stored = std::mem::take(&mut numbers.area);
        left.edits.extend(
            (!stored.is_empty()).then(|| (stored, print(batch, stored, without_noise(area)))),
        );
        // A box that was drawn around the polygons, to a pixel or a hundredth, still is.
        let fits = |own: Bounds| {
            (0..4)
                .all(|i| (own[i] - before[i]).abs() <= 1_f64.max((own[i | 2] - own[i & 1]) / 100.0))
        };
        frame = if parts.own.is_some_and(fits) { after } else { frame };
    }
    let own = match parts.own {
        Some(own) => Some(cut(batch, &numbers, frame, own, edits)?),
        None => None,
    };
    edits.append(&mut left.edits);
    own.into_iter().chain(left.extent).reduce(union)
}

/// Returns the box that the edited numbers spell.
fn cut(
    batch: &Batch,
    numbers: &WrittenBox,
    mut outer: Bounds,
    inner: Bounds,
    edits: &mut Vec<Edit>,
) -> Option<Bounds> {
    if numbers.is_whole && inner.iter().all(|bound| bound.fract() == 0.0) {
        outer = [outer[0].ceil(), outer[1].ceil(), outer[2].floor(), outer[3].floor()];
    }
    let (new, result) = numbers.format.rewrite(inner, clamp(outer, inner));
    if !has_area(&result) || !has_area(&outer) {
        return None;
    }
    let changes = numbers.spans.into_iter().zip(new).filter_map(|(span, new)| Some((span, new?)));
    let area =
        own_area(numbers.area.of(&batch.chunk.text), inner, result).map(|new| (numbers.area, new));
    edits.extend(changes.chain(area).map(|(span, value)| (span, print(batch, span, value))));
    Some(result)
}

/// The new area, if the stored one was the box's own to its printed digits, and not a mask's.
fn own_area(stored: &[u8], before: Bounds, after: Bounds) -> Option<f64> {
    let area = |bounds: Bounds| add(bounds[2], -bounds[0]) * add(bounds[3], -bounds[1]);
    let rounding = 10_f64.powi(-number::places(stored).max(0)).max(1e-6 * area(before));
    let is_own = (number::whole(stored)? - area(before)).abs() < rounding;
    (is_own && before != after).then(|| without_noise(area(after)))
}

/// Fifteen digits drop the noise of a product.
fn without_noise(area: f64) -> f64 {
    format!("{area:.14e}").parse().unwrap_or(area)
}

pub fn print(batch: &Batch, span: Span, value: f64) -> String {
    let text = Number(value).to_string();
    let info = &batch.source.info;
    if !(info.decimal_comma && text.contains('.')) {
        return text;
    }
    let is_quoted = batch.chunk.text[..span.start()].trim_ascii_end().ends_with(b"\"");
    let quote = if info.comma_delimited && !is_quoted { "\"" } else { "" };
    format!("{quote}{}{quote}", text.replace('.', ","))
}
