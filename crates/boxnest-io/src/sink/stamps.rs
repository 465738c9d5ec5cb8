//! The stamp of each record of a batch.

use boxnest::internal::unchecked_verdict;

use crate::check::Batch;
use crate::model::{Outcome, Position, Stamp, is_box};

pub fn stamps_of(batch: &Batch) -> Vec<Stamp> {
    (0..batch.records.len()).map(|index| stamp_of(batch, index)).collect()
}

fn stamp_of(batch: &Batch, index: usize) -> Stamp {
    let outcome = match batch.position(index) {
        Some(Position::Contained) => "contained",
        Some(Position::Straddling) => "straddling",
        Some(Position::Disjoint) => "disjoint",
        None => {
            return Stamp {
                outcome: batch.outcome(index).unwrap_or(Outcome::Empty).name(),
                ..Stamp::default()
            };
        }
    };
    let bits = batch.checks.bits[index];
    let outer = batch.outer_id(index).map(Box::from);
    let widened = batch.outer(index).widened;
    if bits == 0 {
        return Stamp { outcome, failed: Some(0), out_by: Some(0.0), share: Some(1.0), outer };
    } else if !is_box(widened) {
        return Stamp { outcome, share: Some(0.0), ..Stamp::default() };
    }
    let verdict = unchecked_verdict(widened, batch.records.inners[index]);
    // An overshoot that overflows is not known, and then neither is the greatest.
    let out_by = verdict
        .failed()
        .try_fold(0.0, |greatest: f64, edge| Some(greatest.max(-verdict.margin(edge)?)));
    Stamp { outcome, failed: Some(bits), out_by, share: Some(batch.inside_share(index)), outer }
}
