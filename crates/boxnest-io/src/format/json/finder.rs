//! Tells whether one JSON value holds a box.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fields::{Fields, Object};
use crate::decode::geometry::points;
use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::decode::table::names;
use crate::decode::table::place::BoxColumns;
use crate::decode::table::plan::Plan;
use crate::decode::table::rivals::place_shown_by;
use crate::model::{Key, Span};
use crate::value::{Against, Request};

/// The shapes of object that are remembered.
const MOST_SHAPES: usize = 1000;
/// The numbers in a list that may be a box, perhaps with heights or a score.
const BOX_NUMBERS: std::ops::RangeInclusive<usize> = 4..=8;
/// The items that show whether a list mixes text and boxes.
const SAMPLED_ITEMS: usize = 100;

/// A value that holds a box.
#[derive(Clone, Default)]
pub struct Holder {
    /// Whether it has the box that the run is after. If not, the user's `--columns` leave it out.
    pub is_wanted: bool,
    /// Whether nothing but the count of its numbers says that it is a box.
    pub is_guess: bool,
    /// Whether its box is no more than a list of points.
    pub is_outline: bool,
    /// Whether the objects in it are records of their own, and no fields of this one.
    pub is_shallow: bool,
    /// The values in it that its record accounts for. The box's own come first.
    pub taken: Vec<Span>,
}

/// What the items of a list are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Items {
    NoBoxes,
    Boxes,
    /// There is at least as much text as there are boxes, so the list is one record's fields.
    Mixed,
}

/// The plan for an object's names, and whether that is by the user's own options.
type Shape = Option<(Arc<Plan>, bool)>;

pub struct Finder {
    request: Request,
    fields: Fields,
    shapes: FxHashMap<Vec<u8>, Shape>,
}

impl Finder {
    pub fn new(request: &Request) -> Self {
        let mut request = request.with(|read| read.id = None);
        // An object that lacks an outer still has its box.
        if request.read.outer_columns.is_none() {
            request.against = Against::Given;
        }
        Self { request, fields: Fields::default(), shapes: FxHashMap::default() }
    }

    /// `path` is the way to the value. With `splits`, an object that has several boxes in objects of
    /// their own is not taken for one record.
    pub fn holder(&mut self, mut json: Cursor, path: &[Key], splits: bool) -> Step<Option<Holder>> {
        let name = if let Some(Key::Name(name)) = path.last() { Some(&name[..]) } else { None };
        match (json.peek(), name) {
            (b'[' | b'{', Some(name)) if is_known_to_be_none(name) => Ok(None),
            (b'[', Some(_)) => self.member_list(json, path),
            (b'[', None) => {
                Ok(self.is_bare_box(json)?.then(|| Holder { is_wanted: true, ..Holder::default() }))
            }
            (b'{', _) => self.object(json, path, splits),
            _ => Ok(None),
        }
    }

    /// Whether an item of a list is a box with no names: its numbers, or its points.
    fn is_bare_box(&mut self, mut json: Cursor) -> Step<bool> {
        self.fields.read(&mut json)?;
        let span = self.fields.values[0];
        let mut count = 0;
        let is_flat = Cursor::new(json.text, span.start()).elements(|json| {
            count += 1;
            json.value()?.0.number().map(drop).ok_or(Syntax::Stopped)
        });
        Ok(points::is_list(span.of(json.text), 2)
            || (is_flat.is_ok() && BOX_NUMBERS.contains(&count)))
    }

    /// A member that is four numbers or a list of points, under a name that does not say so.
    fn member_list(&mut self, mut json: Cursor, path: &[Key]) -> Step<Option<Holder>> {
        let mut inside = json.clone();
        inside.eat(b'[');
        let is_in_item = path.iter().any(|step| matches!(step, Key::Item(_)));
        // Points with names are records of their own, unless they belong to one item of a list.
        let may_be_one_shape = match inside.peek() {
            b'{' => is_in_item,
            b'[' => self.items(json.clone())? == Items::NoBoxes,
            _ => true,
        };
        if !may_be_one_shape {
            return Ok(None);
        }
        let start = json.at;
        // A list that is too long to be seen whole is no box.
        let is_shape = json.skip_unchecked().is_ok()
            && place_shown_by(&json.text[start..json.at], 0).is_some();
        let is_wanted = !self.request.read.names_the_box();
        Ok(is_shape.then(|| Holder { is_wanted, is_guess: true, ..Holder::default() }))
    }

    fn object(&mut self, json: Cursor, path: &[Key], splits: bool) -> Step<Option<Holder>> {
        match self.fields.read(&mut json.clone()) {
            // A large document is judged by as much as can be seen of it.
            Err(Syntax::Ended) if path.is_empty() => {}
            read => read?,
        }
        let Some(mut shape) = self.shape() else {
            // It is a record all the same, which will be invalid.
            let is_record = names::has_unreadable_box(&self.fields.names());
            return Ok(is_record.then(|| Holder { is_wanted: true, ..Holder::default() }));
        };
        let is_member = matches!(path.last(), Some(Key::Name(_)));
        let is_shallow = (splits || is_member) && self.has_records_within(&shape.0, is_member);
        if is_shallow {
            let _as_far_as_it_goes = self.fields.read_shallow(&mut json.clone());
            let Some(own) = self.shape() else { return Ok(None) };
            shape = own;
        }
        let (plan, is_wanted) = shape;
        let taken = taken_by(&plan, &self.fields.values, json.text);
        // Members such as `offset` and `scale` have an x and a y, and are no places.
        let is_vector = is_member && plan.inner.is_point() && !self.request.read.names_the_box();
        if is_vector
            || self.is_list_under_a_box_name(&plan, Cursor::new(json.text, taken[0].start()), path)
        {
            return Ok(None);
        }
        Ok(Some(Holder {
            is_wanted,
            is_guess: false,
            is_outline: plan.is_outline,
            is_shallow,
            taken,
        }))
    }

    /// Whether the box that a plan has found among an object's fields is better taken for that of an
    /// object within it.
    fn has_records_within(&self, plan: &Plan, is_member: bool) -> bool {
        let column = plan.inner.columns()[0];
        let depth = self.fields.depth(column);
        if let Some(given) = self.request.read.columns.iter().flatten().next() {
            let starts_so = plan.names[column].to_lowercase().starts_with(&given.to_lowercase());
            return depth > 0 && !starts_so;
        }
        let is_apart = |rival: &BoxColumns| {
            rival.is_box() && depth + self.fields.depth(rival.columns()[0]) > 0
        };
        (is_member && depth > 1) || plan.rivals.named.iter().any(is_apart)
    }

    /// Whether the field that the plan takes for the box is a whole list of them, as `"bbox": [[…], […]]` is.
    fn is_list_under_a_box_name(&mut self, plan: &Plan, value: Cursor, path: &[Key]) -> bool {
        let mut inside = value.clone();
        let is_nested = inside.eat(b'[') && inside.peek() == b'[';
        // An empty list shows no box. It is mostly that of an image with nothing on it.
        if inside.peek() == b']' {
            return true;
        }
        let starts_with_a_box = is_nested && inside.clone().values().is_ok_and(|it| it.len() >= 4);
        let may_be_list = match plan.inner {
            BoxColumns::Packed(..) => {
                starts_with_a_box
                    || path.is_empty()
                    || value.clone().values().is_ok_and(|numbers| numbers.len() != 4)
            }
            _ => plan.is_outline && path.is_empty(),
        };
        let has_objects = inside.peek() == b'{' && !points::is_list(whole(value.clone()), 2);
        ((is_nested && may_be_list) || has_objects) && matches!(self.items(value), Ok(Items::Boxes))
    }

    /// The plan for the fields that were last read.
    fn shape(&mut self) -> Shape {
        if let Some(known) = self.shapes.get(&self.fields.names) {
            return known.clone();
        }
        let plan = |request: &Request| Plan::new(self.fields.names(), request).ok().map(Arc::new);
        let without_outer = || plan(&self.request.with(|read| read.outer_columns = None));
        let by_any_names = || {
            plan(&self.request.with(|read| {
                read.columns = None;
                read.geometry = None;
                read.outer_columns = None;
            }))
        };
        let wanted = plan(&self.request).or_else(without_outer).map(|plan| (plan, true));
        let shape = wanted.or_else(|| Some((by_any_names()?, false)));
        if self.shapes.len() < MOST_SHAPES {
            self.shapes.insert(self.fields.names.clone(), shape.clone());
        }
        shape
    }

    /// Judges a list by the items that can be seen. It is an error if not even the first can be.
    pub fn items(&mut self, mut json: Cursor) -> Step<Items> {
        let mut seen = 0;
        let mut boxes = 0;
        let mut texts = 0;
        let walked = json.elements(|json| {
            if json.peek() == b'"' {
                texts += 1;
            } else if boxes <= texts {
                let holder = self.holder(json.clone(), &[Key::Item(seen)], false)?;
                boxes += usize::from(holder.is_some_and(|holder| holder.is_wanted));
            }
            json.skip_unchecked()?;
            seen += 1;
            if boxes > 0 && seen >= SAMPLED_ITEMS { Err(Syntax::Stopped) } else { Ok(()) }
        });
        match boxes {
            0 if seen == 0 => walked.map(|()| Items::NoBoxes),
            0 => Ok(Items::NoBoxes),
            _ if boxes <= texts => Ok(Items::Mixed),
            _ => Ok(Items::Boxes),
        }
    }
}

fn is_known_to_be_none(name: &str) -> bool {
    names::is_no_inner(name) || names::part_in(name).is_some()
}

/// The text of a value, or none if it cannot be seen whole.
pub fn whole<'a>(mut json: Cursor<'a>) -> &'a [u8] {
    json.peek();
    let start = json.at;
    if json.skip_unchecked().is_ok() { &json.text[start..json.at] } else { &[] }
}

/// The values of a record that its plan reads, compares with its box, or reports as unchecked.
pub fn taken_by(plan: &Plan, values: &[Span], text: &[u8]) -> Vec<Span> {
    let row = Object::new(text, values);
    let rivals = plan.rivals.in_row(&row).filter(|rival| !is_list_of_boxes(rival, values, text));
    let mut columns: Vec<_> = plan.box_columns().collect();
    rivals.for_each(|rival| columns.extend(rival.columns()));
    columns.extend(&plan.rivals.known);
    columns.into_iter().map(|column| values[column]).collect()
}

/// A field that is named as a box may hold a list of them, which no comparison accounts for.
fn is_list_of_boxes(rival: &BoxColumns, values: &[Span], text: &[u8]) -> bool {
    let (BoxColumns::Packed(column, _) | BoxColumns::Geometry(column)) = *rival else {
        return false;
    };
    let value = values[column].of(text);
    matches!(value, [b'[' | b'{', ..]) && place_shown_by(value, column).is_none()
}
