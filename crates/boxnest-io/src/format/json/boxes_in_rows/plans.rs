//! The plans for the boxes of rows. There is one for each set of names that a box sees.

use std::sync::Arc;

use super::Reading;
use super::shape::{Level, Shape};
use crate::decode::geometry::points;
use crate::decode::table::enclosing::Item;
use crate::decode::table::names;
use crate::decode::table::plan::Plan;
use crate::format::json::fields::Fields;
use crate::model::{Records, Result};

/// The shapes of object, and the plans, that are remembered.
pub const MOST_KNOWN: usize = 100;

/// The shapes of object and the plans that one reader has met.
#[derive(Default)]
pub struct Learnt {
    pub shapes: Vec<Arc<Shape>>,
    pub plans: Vec<Known>,
}

/// A box, and all whose names it sees.
pub struct Surroundings<'a> {
    pub item: Item,
    /// Its item of its list, as written.
    pub written: &'a [u8],
    pub own: &'a Fields,
    /// The columns of its level that run beside it.
    pub beside: &'a [usize],
    pub level: &'a Level<'a>,
}

/// The plan for the boxes that have these names, these lists beside them and these levels around them.
pub struct Known {
    names: Vec<u8>,
    beside: Vec<usize>,
    levels: Vec<Arc<Shape>>,
    pub plan: Result<Plan>,
    /// Whether the boxes of a list can be added with [`Plan::push_fellow`].
    pub has_fellows: bool,
}

impl Known {
    fn is_for(&self, it: &Surroundings) -> bool {
        let shapes = it.level.outward().map(|level| Arc::as_ptr(&level.shape));
        self.names == it.own.names
            && self.beside == it.beside
            && shapes.eq(self.levels.iter().map(Arc::as_ptr))
    }
}

/// The place of a box's plan among the `known`, to which it is added if it is new.
pub fn find_plan(
    known: &mut Vec<Known>,
    it: &Surroundings,
    reading: &Reading,
    records: &mut Records,
) -> usize {
    if let Some(place) = known.iter().position(|known| known.is_for(it)) {
        return place;
    }
    let plan = make_plan(it, reading);
    if let (Ok(plan), Some(usual)) = (&plan, &reading.usual) {
        let words = plan.describe();
        records.common.other_readings.extend((words != usual.describe()).then_some(words));
    }
    let own_columns = it.own.values.len() + it.beside.len();
    known.truncate(MOST_KNOWN);
    known.push(Known {
        names: it.own.names.clone(),
        beside: it.beside.into(),
        levels: it.level.outward().map(|level| level.shape.clone()).collect(),
        has_fellows: plan.as_ref().is_ok_and(|plan| plan.has_fellows(own_columns)),
        plan,
    });
    known.len() - 1
}

fn make_plan(it: &Surroundings, reading: &Reading) -> Result<Plan> {
    let list = reading.list_name();
    let mut own = it.own.names();
    let mut request = reading.request.clone();
    if it.item == Item::Bare {
        own[0] = list.to_owned();
        // Two points are the corners of a box only where a name says so. Else they are a line.
        if !names::is_box_name(list)
            && points::is_list(it.written, 2)
            && !request.read.names_the_box()
        {
            request.read.geometry = Some("1".into());
        }
    }
    let columns = &it.level.shape.columns;
    let short_name = |nth: &usize| columns[*nth].name.rsplit('.').next().map(String::from);
    own.extend(it.beside.iter().filter_map(short_name));
    let levels: Vec<_> = it.level.outward().map(|level| level.shape.visible.clone()).collect();
    let plan = Plan::enclosed(own.clone(), it.item, &levels, &request);
    if reading.usual.is_none() {
        return plan;
    }
    // A record that lacks the id which others have is still checked.
    let without_id =
        |_| Plan::enclosed(own, it.item, &levels, &request.with(|read| read.id = None));
    let mut plan = plan.or_else(without_id)?;
    plan.follow_conventions(reading.habits, list, &request);
    Ok(plan)
}
