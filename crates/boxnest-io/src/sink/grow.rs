//! Enlarges outers to hold their inners, rewriting only the numbers that change.

use super::filtered::Filtered;
use super::subject::Subject;
use crate::check::Batch;
use crate::model::{
    Bounds, Corner, Edit, failed_bits, has_verdict, is_box, rounded_outward, union,
};
use crate::value::Against;

/// Enlarges each outer of a batch to hold the inners that are kept, and returns the edits that write that down.
pub fn grow(batch: &Batch, keep: &[bool], filtered: &mut Filtered) -> Vec<Edit> {
    let mut grower = Grower { batch, keep, filtered, edits: Vec::new() };
    if batch.source.against == Against::Parent {
        grower.grow_parents();
    } else {
        grower.grow_stored_bboxes();
    }
    let Grower { filtered, edits, .. } = grower;
    filtered.not_grown = filtered.not_rectangles + filtered.off_page;
    edits
}

struct Grower<'a> {
    batch: &'a Batch<'a>,
    keep: &'a [bool],
    filtered: &'a mut Filtered,
    edits: Vec<Edit>,
}

impl Grower<'_> {
    fn grow_stored_bboxes(&mut self) {
        let batch = self.batch;
        for index in batch.outside().filter(|&index| self.keep[index]) {
            let stored = *batch.records.frames.of(index);
            self.enlarge(index, stored, union(stored, batch.records.inners[index]));
        }
    }

    fn grow_parents(&mut self) {
        let batch = self.batch;
        let records = batch.records;
        let holds = |outer: Bounds, inner: Bounds| {
            failed_bits(batch.checker.tolerance.widen(outer), inner) == 0
        };
        // The box that each record must have to hold its children.
        let mut needed = records.inners.to_vec();
        // What is within an element comes after it, so this goes from the innermost outward.
        for index in
            (0..records.len()).rev().filter(|&index| self.keep[index] && records.has_box(index))
        {
            let old = records.inners[index];
            let new = self.enlarge(index, old, needed[index]);
            if new == old && !has_verdict(batch.checks.bits[index]) {
                continue;
            }
            let page = *records.frames.of(index);
            match records.outer_record(index) {
                Some(parent) if !holds(records.inners[parent], new) => {
                    needed[parent] = union(needed[parent], new);
                }
                None if is_box(page) && !holds(page, new) => self.filtered.off_page += 1,
                _ => {}
            }
        }
    }

    /// Makes a box of the record cover `wanted`, and returns what it has become.
    fn enlarge(&mut self, index: usize, old: Bounds, mut wanted: Bounds) -> Bounds {
        if wanted == old {
            return old;
        }
        let records = self.batch.records;
        let written = records.written.of(index);
        let own = (0..4).map(|bound| Corner { bound, span: written.spans[bound] });
        let all = own.chain(records.corners.all_of(index).copied());
        let numbers: Vec<_> = all.filter(|number| !number.span.is_empty()).collect();
        if numbers.is_empty() {
            self.filtered.not_rectangles += 1;
            return old;
        }
        if written.is_whole && old.iter().all(|bound| bound.fract() == 0.0) {
            wanted = rounded_outward(wanted);
        }
        let (changes, new) = written.format.rewrite(old, wanted);
        for Corner { bound, span } in numbers {
            if let Some(value) = changes[bound] {
                self.edits.push((span, Subject::of(self.batch, index).spell(span, value)));
            }
        }
        self.filtered.grown += 1;
        new
    }
}
