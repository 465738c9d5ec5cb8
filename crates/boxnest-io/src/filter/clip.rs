//! Cuts boxes to their outers, in the file's own convention.

use boxnest::Aabb;
use boxnest::internal::{add, add_half};

use super::Filtered;
use super::splice::Edit;
use crate::batch::Batch;
use crate::checker::{UNCOUNTED, failed_bits, is_outside};
use crate::number::{self, Number};
use crate::options::{Against, Options};
use crate::problem::{Bounds, BoxFormat};
use crate::record::{Numbers, has_area};
use crate::span::Span;

/// Keeps each outside record that has area in its outer, and returns the numbers to rewrite.
pub(super) fn clip(
    batch: &Batch,
    options: &Options,
    keep: &mut [bool],
    filtered: &mut Filtered,
) -> Vec<Edit> {
    let (records, mut edits) = (batch.records, Vec::new());
    let mut boxes = records.inners.clone();
    let mut is_gone = vec![false; keep.len()];
    let parent_of = |index: usize| records.details.get(index)?.parent.map(|parent| parent as usize);
    for (index, &bits) in batch.checks.bits.iter().enumerate() {
        let (inner, [mut outer, _]) = (boxes[index], batch.outer(index));
        let mut sticks_out = is_outside(bits);
        if options.against == Against::Parent && bits < UNCOUNTED {
            // A parent that was cut may no longer hold a child that it held.
            let mut ancestors =
                std::iter::successors(parent_of(index), |&parent| parent_of(parent));
            if let Some(parent) = ancestors.find(|&parent| !boxes[parent][0].is_nan()) {
                outer = boxes[parent];
                sticks_out = failed_bits(options.tolerance.widen(outer), inner) != 0;
            }
        }
        let is_within_dropped = parent_of(index).is_some_and(|parent| is_gone[parent]);
        if sticks_out && !is_within_dropped {
            let numbers = records.numbers.get(index).filter(|numbers| !numbers.spans[0].is_empty());
            let cut = numbers.and_then(|numbers| cut(batch, numbers, outer, inner, &mut edits));
            keep[index] = cut.is_some();
            boxes[index] = cut.unwrap_or(inner);
            let has_changed = boxes[index] != inner;
            filtered.clipped += u64::from(has_changed);
            filtered.clipped_with_masks +=
                u64::from(has_changed && numbers.is_some_and(|n| n.has_mask));
        }
        is_gone[index] = is_within_dropped || !keep[index];
    }
    edits
}

/// Returns the box that the edited numbers spell.
fn cut(
    batch: &Batch,
    numbers: &Numbers,
    outer: Bounds,
    inner: Bounds,
    edits: &mut Vec<Edit>,
) -> Option<Bounds> {
    let part = Aabb::try_from(outer).ok()?.clip(&inner.try_into().ok()?)?.to_array();
    let mut new = [None; 4];
    let mut result = inner;
    for axis in
        (0..2).filter(|&axis| part[axis] != inner[axis] || part[axis + 2] != inner[axis + 2])
    {
        let (written, spelt) = numbers.format.spell(part[axis], part[axis + 2])?;
        (result[axis], result[axis + 2]) = spelt.into();
        let keeps_min = numbers.format != BoxFormat::Cxcywh && part[axis] == inner[axis];
        let keeps_max = numbers.format == BoxFormat::Xyxy && part[axis + 2] == inner[axis + 2];
        new[axis] = (!keeps_min).then_some(written[0]);
        new[axis + 2] = (!keeps_max).then_some(written[1]);
    }
    if !has_area(&result) {
        return None;
    }
    let changes = numbers.spans.into_iter().zip(new).filter_map(|(span, new)| Some((span, new?)));
    let area =
        own_area(numbers.area.of(&batch.chunk.text), inner, result).map(|new| (numbers.area, new));
    edits.extend(changes.chain(area).map(|(span, value)| (span, print(batch, span, value))));
    Some(result)
}

impl BoxFormat {
    /// The two numbers for one axis, and the bounds that they give, which lie within `min..=max`.
    pub fn spell(self, min: f64, max: f64) -> Option<([f64; 2], [f64; 2])> {
        let size = add(max, -min);
        let step = min.abs().max(max.abs()) * f64::EPSILON;
        // Rounding can leave a derived bound one step out. A slightly smaller size brings it back.
        (0..8).find_map(|steps| {
            let smaller = size - f64::from(steps) * step;
            let [a, b] = match self {
                BoxFormat::Xyxy => [min, max],
                BoxFormat::Xywh => [min, smaller],
                BoxFormat::Cxcywh => [add_half(min, size), smaller],
            };
            let spelt = self.to_box([a, 0.0, b, 0.0]).ok()?;
            (min <= spelt.min_x() && spelt.max_x() <= max)
                .then_some(([a, b], [spelt.min_x(), spelt.max_x()]))
        })
    }
}

/// The new area, if the stored one was the box's own to its printed digits, and not a mask's.
fn own_area(stored: &[u8], before: Bounds, after: Bounds) -> Option<f64> {
    let area = |bounds: Bounds| add(bounds[2], -bounds[0]) * add(bounds[3], -bounds[1]);
    let rounding = 10_f64.powi(-number::places(stored).max(0)).max(1e-6 * area(before));
    let is_own = (number::whole(stored)? - area(before)).abs() < rounding;
    // Fifteen digits drop the noise of the product.
    (is_own && before != after).then(|| format!("{:.14e}", area(after)).parse().ok())?
}

fn print(batch: &Batch, span: Span, value: f64) -> String {
    let (text, traits) = (Number(value).to_string(), &batch.source.traits);
    if !(traits.decimal_comma && text.contains('.')) {
        return text;
    }
    let is_quoted = batch.chunk.text[..span.start()].trim_ascii_end().ends_with(b"\"");
    let quote = if traits.comma_delimited && !is_quoted { "\"" } else { "" };
    format!("{quote}{}{quote}", text.replace('.', ","))
}
