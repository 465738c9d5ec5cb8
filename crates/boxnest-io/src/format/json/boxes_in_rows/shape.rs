//! What the names of an object on the way to the boxes say of it. Rows mostly have the same names, so
//! this is worked out once for each set of them.

use std::sync::Arc;

use super::Reading;
use crate::decode::table::beside::Bearing;
use crate::decode::table::enclosing::columns_of_boxes;
use crate::decode::table::names;
use crate::decode::table::plan::Plan;
use crate::format::json::fields::Fields;
use crate::format::json::keys::rest_after;
use crate::model::Key;
use crate::value::{Against, Request};

/// An object on the way to the boxes.
pub struct Level<'a> {
    pub fields: &'a Fields,
    pub shape: Arc<Shape>,
    /// The object around it.
    pub outer: Option<&'a Level<'a>>,
}

impl Level<'_> {
    /// This level and those around it, the nearest first.
    pub fn outward(&self) -> impl Iterator<Item = &Level<'_>> {
        std::iter::successors(Some(self), |level| level.outer)
    }
}

pub struct Shape {
    raw_names: Vec<u8>,
    /// What is left of the key at such an object.
    rest: String,
    pub columns: Vec<Column>,
    /// The names by which the boxes within see its fields. Those that lead to the boxes are blank.
    pub visible: Vec<String>,
    /// Whether its fields hold a box of its own.
    pub has_own_box: bool,
    /// Whether the key ends at an object within it, and so at no list.
    pub ends_at_object: bool,
}

pub struct Column {
    pub name: Arc<str>,
    /// The way from the object to the field.
    pub way: Vec<Key>,
    /// What is left of the key here, if it leads this way.
    pub rest: Option<String>,
    /// How it bears on a list of boxes, if it is a list itself.
    pub bearing: Bearing,
    /// Whether its name says that it holds no other boxes, or it is the object's own box.
    pub is_accounted_for: bool,
}

impl Shape {
    pub fn is_of(&self, fields: &Fields, rest: &str) -> bool {
        self.raw_names == fields.names && self.rest == rest
    }

    pub fn of(fields: &Fields, rest: &str, reading: &Reading) -> Self {
        let names = fields.names();
        let ways: Vec<_> = (0..names.len()).map(|column| fields.way_to(column)).collect();
        let rests: Vec<_> = ways.iter().map(|way| rest_after(rest, way)).collect();
        let visible: Vec<_> = names
            .iter()
            .zip(&rests)
            .map(|(name, rest)| if rest.is_some() { String::new() } else { name.clone() })
            .collect();
        let own_boxes = columns_of_boxes(&visible);
        let column = |(nth, way): (usize, Vec<Key>)| {
            let name = &names[nth];
            let is_own_box = own_boxes.contains(&nth);
            let is_of_the_image = names::words(name).concat() == "imagebbox";
            Column {
                name: name.as_str().into(),
                way,
                rest: rests[nth].map(String::from),
                bearing: if is_own_box { Bearing::Apart } else { reading.lengths.bearing(name) },
                is_accounted_for: is_of_the_image || names::part_in(name).is_some(),
            }
        };
        let request = Request { against: Against::Given, ..Request::default() };
        let own_plan = Plan::new(visible.clone(), &request).ok();
        Self {
            raw_names: fields.names.clone(),
            rest: rest.to_owned(),
            columns: ways.iter().cloned().enumerate().map(column).collect(),
            has_own_box: own_plan.is_some_and(|plan| !plan.inner.is_point() && !is_an_outer(&plan)),
            ends_at_object: ways
                .iter()
                .any(|way| (1..way.len()).any(|len| rest_after(rest, &way[..len]) == Some(""))),
            visible,
        }
    }
}

fn is_an_outer(plan: &Plan) -> bool {
    let words = names::words(&plan.names[plan.inner.columns()[0]]);
    words.first().is_some_and(|word| names::OUTER_FAMILIES.contains(&word.as_str()))
}
