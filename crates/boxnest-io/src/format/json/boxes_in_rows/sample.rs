//! What the first rows show of how all are read.

use crate::decode::table::beside::Lengths;
use crate::decode::table::plan::Plan;
use crate::model::{Result, Span};

const SAMPLED_RECORDS: usize = 200;

#[derive(Default)]
pub struct Sample {
    pub lengths: Lengths,
    /// The plan for the first box that has one, or else why the very first has none.
    pub plan: Option<Result<Plan>>,
    /// The values of the boxes that have that plan.
    pub records: Vec<Vec<Span>>,
    /// Whether there are boxes elsewhere too, which the user has not chosen to leave out.
    pub has_strays: bool,
    /// Whether the key has ended at something other than a list of boxes.
    pub is_unfit: bool,
    plan_place: Option<usize>,
}

impl Sample {
    pub fn new(lengths: Lengths) -> Self {
        Self { lengths, ..Self::default() }
    }

    /// Takes one box. `place` tells its plan from the others, unless there are too many for that.
    pub fn add(&mut self, place: Option<usize>, plan: &Result<Plan>, values: &[Span]) {
        if self.plan.as_ref().is_none_or(|first| first.is_err() && plan.is_ok()) {
            self.plan = Some(plan.clone());
            self.plan_place = place;
            self.records.clear();
        }
        if place.is_some() && place == self.plan_place && self.records.len() < SAMPLED_RECORDS {
            self.records.push(values.into());
        }
    }
}
