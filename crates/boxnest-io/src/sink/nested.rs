//! What keeping or dropping an element means for the elements around it and within it.

use super::filtered::Filtered;
use super::splice::broken_links;
use crate::check::Batch;
use crate::model::Records;

/// An element can be written only within those around it, so this keeps them too.
pub fn keep_parents(records: &Records, keep: &mut [bool]) {
    for index in (0..records.contexts.len()).rev() {
        if let Some(parent) = records.parent(index) {
            keep[parent] |= keep[index];
        }
    }
}

/// Drops what lies within dropped elements, and what may not stand without them.
pub fn drop_dependents(batch: &Batch, keep: &mut [bool], filtered: &mut Filtered) {
    let records = batch.records;
    for link in broken_links(&records.common.links, keep) {
        if let Some(index) = link.record.map(|index| index as usize)
            && keep[index]
        {
            keep[index] = false;
            filtered.dropped_within += 1;
        }
    }
    let mut lost_kind = None;
    for index in 0..records.contexts.len() {
        if keep[index] && records.parent(index).is_some_and(|parent| !keep[parent]) {
            keep[index] = false;
            filtered.dropped_within += 1;
            lost_kind = Some(records.contexts[index].kind);
        }
    }
    filtered.lost_kind = lost_kind.and_then(|kind| batch.read(kind)).map(String::from);
    filtered.stale_texts = count_stale_texts(records, keep);
}

/// Counts the kept elements whose own text still includes that of a dropped element within them.
fn count_stale_texts(records: &Records, keep: &[bool]) -> u64 {
    let mut has_lost_text = vec![false; records.contexts.len()];
    let mut count = 0;
    for (index, context) in records.contexts.iter().enumerate().rev() {
        let has_text = !context.label.span.is_empty();
        count += u64::from(keep[index] && has_text && has_lost_text[index]);
        if let Some(parent) = records.parent(index) {
            has_lost_text[parent] |= has_lost_text[index] || (has_text && !keep[index]);
        }
    }
    count
}
