//! The fields of the objects around a record.

use std::rc::Rc;

use super::fields::Fields;
use crate::decode::json::cursor::Cursor;
use crate::decode::table::enclosing::Item;
use crate::decode::table::plan::Plan;
use crate::model::{List, Result, Span};
use crate::value::Request;

/// Neighbours mostly lie in the same objects, so each object is read once for all of them.
#[derive(Clone, Default)]
pub struct Enclosing {
    /// Where each object starts, and its fields. The outermost is first.
    levels: Vec<(usize, Fields)>,
    /// The names of all those fields, to tell one set of them from another.
    pub names: Rc<[u8]>,
}

/// Where the objects around a list start, from this depth in the document on. With no depth there are none.
pub fn objects_around(list: &List, from_depth: Option<usize>) -> Vec<usize> {
    let is_held = |depth: usize| from_depth.is_some_and(|least| depth >= least);
    list.enclosing.iter().filter(|it| is_held(it.depth)).map(|it| it.start).collect()
}

impl Enclosing {
    /// Becomes the objects that start at these places, the outermost first.
    pub fn move_to(&mut self, text: &[u8], starts: &[usize]) {
        let pairs = self.levels.iter().zip(starts);
        let same = pairs.take_while(|((known, _), start)| known == *start).count();
        if same == starts.len() && same == self.levels.len() {
            return;
        }
        self.levels.truncate(same);
        for &start in &starts[same..] {
            self.levels.push((start, Fields::of_enclosing(&mut Cursor::new(text, start))));
        }
        let names: Vec<_> = self.levels.iter().map(|(_, fields)| &fields.names[..]).collect();
        self.names = names.join(&b"\0\0"[..]).into();
    }

    fn outward(&self) -> impl Iterator<Item = &Fields> {
        self.levels.iter().rev().map(|(_, fields)| fields)
    }

    /// The values that follow a record's own in its row.
    pub fn values(&self) -> impl Iterator<Item = Span> {
        self.outward().flat_map(|fields| fields.values.iter().copied())
    }

    /// The plan for a record that has these fields, and lies in these objects.
    pub fn plan(&self, own: &Fields, request: &Request) -> Result<Plan> {
        if self.levels.is_empty() {
            return Plan::new(own.names(), request);
        }
        let levels: Vec<_> = self.outward().map(Fields::names).collect();
        Plan::enclosed(own.names(), Item::Named, &levels, request)
    }

    /// Where the furthest object starts of which the run needs a field, for a record like this one.
    pub fn furthest_needed(&self, own: &Fields, request: &Request) -> Option<usize> {
        let plan = self.plan(own, request).ok()?;
        let carried = plan.fields.iter().map(|&(_, column)| column);
        let last = plan.box_columns().chain(plan.id).chain(plan.image).chain(carried).max()?;
        let mut left = last.checked_sub(own.values.len())?;
        for (start, fields) in self.levels.iter().rev() {
            match left.checked_sub(fields.values.len()) {
                Some(beyond) => left = beyond,
                None => return Some(*start),
            }
        }
        None
    }
}
