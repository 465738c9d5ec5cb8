//! The walk from a row to its boxes.

use std::rc::Rc;
use std::sync::Arc;

use boxnest::Role;

use super::Reading;
use super::items::{ListItem, split};
use super::sample::Sample;
use super::shape::Shape;
use crate::decode::geometry::points;
use crate::decode::json::cursor::Cursor;
use crate::decode::table::beside::{Bearing, Lengths};
use crate::decode::table::enclosing::Item;
use crate::decode::table::names;
use crate::decode::table::plan::Plan;
use crate::decode::table::rows::{Wanted, key_of};
use crate::format::json::fields::{Fields, Object};
use crate::format::json::finder::{Finder, Items, taken_by};
use crate::format::json::keys::{EVERYWHERE, rest_after};
use crate::format::json::lists::Setting;
use crate::format::json::survey::Survey;
use crate::model::{
    Choice, Code, Domain, Error, Key, ListedRow, Problem, Record, Records, Result, Span, Unchecked,
    limits,
};

/// The shapes of object, and the plans, that are remembered.
const MOST_KNOWN: usize = 100;

/// An object on the way to the boxes.
struct Level<'a> {
    fields: &'a Fields,
    shape: Rc<Shape>,
    /// The object around it.
    outer: Option<&'a Level<'a>>,
}

impl Level<'_> {
    /// This level and those around it, the nearest first.
    fn outward(&self) -> impl Iterator<Item = &Level<'_>> {
        std::iter::successors(Some(self), |level| level.outer)
    }
}

/// The plan for the boxes that have these names, these lists beside them and these levels around them.
struct Known {
    names: Vec<u8>,
    beside: Vec<usize>,
    levels: Vec<Rc<Shape>>,
    plan: Result<Plan>,
}

pub struct Walk<'a> {
    reading: &'a Reading,
    text: &'a [u8],
    records: &'a mut Records,
    /// If this is set, the walk adds to it, and makes no records.
    sample: Option<Sample>,
    shapes: Vec<Rc<Shape>>,
    plans: Vec<Known>,
    finder: Finder,
    /// Where the current row starts.
    row_start: usize,
    unsure_list: Option<Arc<str>>,
    /// The place of the plan for the last box of the current list, if that was a bare one.
    last_bare: Option<usize>,
    // These keep their memory from one list to the next.
    items: Vec<ListItem>,
    beside: Vec<usize>,
    own: Fields,
    values: Vec<Span>,
}

impl<'a> Walk<'a> {
    pub fn new(reading: &'a Reading, text: &'a [u8], records: &'a mut Records) -> Self {
        Self {
            reading,
            text,
            records,
            sample: None,
            shapes: Vec::new(),
            plans: Vec::new(),
            finder: Finder::new(&reading.request),
            row_start: 0,
            unsure_list: None,
            last_bare: None,
            items: Vec::new(),
            beside: Vec::new(),
            own: Fields::new(&reading.request),
            values: Vec::new(),
        }
    }

    /// `None` if the key ends at something other than a list of boxes.
    pub(super) fn sample(mut self, rows: &[Fields]) -> Option<Sample> {
        let lengths = Lengths::new(self.reading.request.read.beside.as_ref());
        self.sample = Some(Sample::new(lengths));
        for fields in rows {
            self.object(fields, &self.reading.key, None).ok()?;
        }
        self.sample.filter(|sample| !sample.is_unfit)
    }

    /// Adds the boxes of a row that is written at `place`. `span` is what goes if the row does.
    pub fn row(&mut self, fields: &Fields, place: Span, span: Span) -> Result<()> {
        let first = self.records.len();
        self.row_start = place.start();
        let walked = self.object(fields, &self.reading.key, None);
        let unsure_list = self.unsure_list.take();
        self.records.common.rows.push(ListedRow {
            span,
            records: first..self.records.len(),
            unsure_list,
        });
        walked
    }

    /// Adds a row that cannot be read, as one invalid record.
    pub fn broken_row(&mut self, span: Span, problems: Vec<Problem>) {
        let index = self.records.push(Record::new(span, Err(problems)));
        self.records
            .common
            .rows
            .push(ListedRow { records: index..index + 1, ..ListedRow::default() });
    }

    fn object(&mut self, fields: &Fields, rest: &str, outer: Option<&Level>) -> Result<()> {
        if fields.values.len() > limits::COLUMNS {
            let why = format!("a record has more than the limit of {} fields", limits::COLUMNS);
            return Err(Error::new(why).at(self.row_start));
        }
        let level = Level { fields, shape: self.shape_of(fields, rest), outer };
        if level.shape.ends_at_object {
            self.give_up();
            let why = "this record has an object where those before it have a list of boxes; make it a list";
            return Err(Error::new(why).at(self.row_start));
        }
        if level.shape.has_own_box {
            self.note_other_boxes(&[], Unchecked::OtherBoxes)?;
        }
        self.beside.clear();
        for (column, &value) in level.shape.columns.iter().zip(&fields.values) {
            match column.rest.as_deref() {
                Some("") => self.boxes(value, &level)?,
                Some(rest) => self.descend(value, rest, &level)?,
                None => {}
            }
        }
        let has_boxes = level.shape.columns.iter().any(|it| it.rest.as_deref() == Some(""));
        for (nth, (column, &value)) in level.shape.columns.iter().zip(&fields.values).enumerate() {
            // A list that is only as long by chance may hold boxes of its own.
            let is_beside =
                has_boxes && self.beside.contains(&nth) && column.bearing == Bearing::Beside;
            if column.rest.is_none() && !column.is_accounted_for && !is_beside {
                self.mind_other_boxes(value, &column.way, Unchecked::OtherBoxes)?;
            }
        }
        Ok(())
    }

    fn shape_of(&mut self, fields: &Fields, rest: &str) -> Rc<Shape> {
        if let Some(known) = self.shapes.iter().find(|shape| shape.is_of(fields, rest)) {
            return known.clone();
        }
        let shape = Rc::new(Shape::of(fields, rest, self.reading));
        self.shapes.truncate(MOST_KNOWN);
        self.shapes.push(shape.clone());
        shape
    }

    /// Goes into a value that the key leads through.
    fn descend(&mut self, value: Span, rest: &str, level: &Level) -> Result<()> {
        let mut json = Cursor::new(self.text, value.start());
        let mut fields = Fields::default();
        if json.peek() == b'{' {
            fields.read(&mut json).map_err(|syntax| syntax.into_error(self.text.len()))?;
            return self.object(&fields, rest, Some(level));
        }
        let mut items = Vec::new();
        split(self.text, value, &mut items);
        for (nth, item) in items.into_iter().enumerate() {
            match rest_after(rest, &[Key::Item(nth)]) {
                // Such a key ends on each item, and not on a list.
                Some("") if item.value.of(self.text).starts_with(b"{") => self.give_up(),
                Some("") => self.boxes(item.value, level)?,
                Some(rest) => self.descend(item.value, rest, level)?,
                None => {
                    self.mind_other_boxes(item.value, &[Key::Item(nth)], Unchecked::OtherBoxes)?
                }
            }
        }
        Ok(())
    }

    fn give_up(&mut self) {
        if let Some(sample) = &mut self.sample {
            sample.is_unfit = true;
        }
    }

    /// Adds each item of a list as a record.
    fn boxes(&mut self, list: Span, level: &Level) -> Result<()> {
        let mut items = std::mem::take(&mut self.items);
        items.clear();
        split(self.text, list, &mut items);
        let count = items.len();
        if self.sample.is_some() {
            self.judge_list(list);
        } else if count == 0 && !matches!(list.of(self.text), [b'[', ..] | b"null" | b"") {
            let why = "the list of boxes is no list here; make it one, as it is in the other rows";
            self.records.push(Record::new(
                list,
                Err(Problem::of_record(Code::Missing, Role::Inner, "box", why)),
            ));
            self.unsure_list = Some(self.reading.key.as_str().into());
        }
        self.add_lists_beside(level, count, &mut items);
        let image_key = if count > 0 { key_of(list.of(self.text)) } else { 0 };
        self.last_bare = None;
        for nth in 0..count {
            // The lists follow each other in `items`, so every so many of those belong to one box.
            self.push(items.iter().skip(nth).step_by(count).copied(), level, image_key)?;
        }
        self.items = items;
        Ok(())
    }

    /// Gives up on a list that is one shape, or that mixes text and boxes.
    fn judge_list(&mut self, list: Span) {
        let mut json = Cursor::new(self.text, list.start());
        let mut inside = json.clone();
        let first = inside.eat(b'[').then(|| inside.peek());
        let name = [Key::Item(0), Key::named(self.reading.list_name().as_bytes())];
        let is_list_of_boxes = match first {
            None => json.peek() == b'n' || list.is_empty(),
            Some(b']') => true,
            Some(b'[' | b'{' | b'n') => {
                Setting::of_list(json.clone(), &name, false) == Setting::Items
                    && !matches!(self.finder.items(json), Ok(Items::Mixed))
            }
            Some(_) => false,
        };
        if !is_list_of_boxes {
            self.give_up();
        }
    }

    /// Finds the lists that have an item for each of `count` boxes, and adds their items to `items`.
    fn add_lists_beside(&mut self, level: &Level, count: usize, items: &mut Vec<ListItem>) {
        self.beside.clear();
        for (nth, (column, &value)) in
            level.shape.columns.iter().zip(&level.fields.values).enumerate()
        {
            if column.rest.is_some()
                || column.bearing == Bearing::Apart
                || !value.of(self.text).starts_with(b"[")
            {
                continue;
            }
            let before = items.len();
            split(self.text, value, items);
            let len = items.len() - before;
            if let Some(sample) = &mut self.sample {
                sample.lengths.note(&column.name, len, count);
            }
            if (len == count) != (column.bearing == Bearing::Beside) && len > 0 {
                self.unsure_list.get_or_insert_with(|| column.name.clone());
            }
            if len == count {
                self.beside.push(nth);
            } else {
                items.truncate(before);
            }
        }
    }

    /// Adds a record from its box's item, and then its item of each list beside that.
    fn push(
        &mut self,
        mut items: impl Iterator<Item = ListItem> + Clone,
        level: &Level,
        image_key: u64,
    ) -> Result<()> {
        let Some(own) = items.next() else { return Ok(()) };
        let mut json = Cursor::new(self.text, own.value.start());
        let is_numbers = matches!(own.value.of(self.text), [b'[', b'-' | b'0'..=b'9', ..]);
        let item = if is_numbers && self.reading.request.read.columns.is_none() {
            self.own.set_bare(own.value);
            Item::Bare
        } else {
            self.own.read(&mut json).map_err(|syntax| syntax.into_error(self.text.len()))?;
            if self.own.is_bare(&json) { Item::Bare } else { Item::Named }
        };
        let known = match self.last_bare.filter(|_| item == Item::Bare) {
            // Only the box and the items beside it differ from those of the record before.
            Some(known) => {
                self.values[0] = self.own.values[0];
                let beside = self.values[1..].iter_mut().zip(items.clone());
                beside.for_each(|(value, item)| *value = item.value);
                known
            }
            None => {
                self.values.clear();
                self.values.extend(&self.own.values);
                self.values.extend(items.clone().map(|item| item.value));
                level.outward().for_each(|level| self.values.extend(&level.fields.values));
                self.plan_for(item, own.value, level)
            }
        };
        self.last_bare = (item == Item::Bare).then_some(known);

        if let Some(sample) = &mut self.sample {
            sample.add(
                (known < MOST_KNOWN).then_some(known),
                &self.plans[known].plan,
                &self.values,
            );
        } else {
            let index = self.records.len() as u32;
            self.add_record(known, own.whole, image_key)?;
            if self.reading.request.needs.rewrite {
                self.records.common.beside.extend(items.map(|item| (index, item.whole)));
            }
        }
        if item == Item::Named { self.mind_boxes_within(known) } else { Ok(()) }
    }

    fn add_record(&mut self, known: usize, span: Span, image_key: u64) -> Result<()> {
        let plan = match &self.plans[known].plan {
            Ok(plan) => plan,
            Err(why) => {
                let problems =
                    Problem::of_record(Code::Missing, Role::Inner, "box", why.message.clone());
                self.records.push(Record::new(span, Err(problems)));
                return Ok(());
            }
        };
        let row = Object { text: self.text, values: &self.values };
        plan.push(&row, span, None, Wanted::of(&self.reading.request), self.records)?;
        if plan.image.is_none() && plan.domain != Domain::Plane {
            self.records.set_image_key(image_key);
        }
        Ok(())
    }

    /// The place among those known of the plan for the box that was last read.
    fn plan_for(&mut self, item: Item, value: Span, level: &Level) -> usize {
        let has_these_levels = |known: &Known| {
            let mut levels = level.outward();
            known
                .levels
                .iter()
                .all(|shape| levels.next().is_some_and(|it| Rc::ptr_eq(shape, &it.shape)))
                && levels.next().is_none()
        };
        let is_it = |known: &Known| {
            known.names == self.own.names && known.beside == self.beside && has_these_levels(known)
        };
        if let Some(known) = self.plans.iter().position(is_it) {
            return known;
        }
        let plan = self.make_plan(item, value, level);
        let levels = level.outward().map(|level| level.shape.clone()).collect();
        self.plans.truncate(MOST_KNOWN);
        self.plans.push(Known {
            names: self.own.names.clone(),
            beside: self.beside.clone(),
            levels,
            plan,
        });
        self.plans.len() - 1
    }

    fn make_plan(&mut self, item: Item, value: Span, level: &Level) -> Result<Plan> {
        let Reading { request, habits, usual, .. } = self.reading;
        let list = self.reading.list_name();
        let mut own = self.own.names();
        let mut request = request.clone();
        if item == Item::Bare {
            own[0] = list.to_owned();
            // Two points are the corners of a box only where a name says so. Else they are a line.
            if !names::is_box_name(list)
                && points::is_list(value.of(self.text), 2)
                && !request.read.names_the_box()
            {
                request.read.geometry = Some("1".into());
            }
        }
        let short_name =
            |nth: &usize| level.shape.columns[*nth].name.rsplit('.').next().map(String::from);
        own.extend(self.beside.iter().filter_map(short_name));
        let levels: Vec<_> = level.outward().map(|level| level.shape.visible.clone()).collect();
        let plan = Plan::enclosed(own.clone(), item, &levels, &request);
        // A record that lacks the id which others have is still checked.
        let without_id =
            || Plan::enclosed(own, item, &levels, &request.with(|read| read.id = None));
        let Some(usual) = usual else { return plan };
        let mut plan = plan.or_else(|_| without_id())?;
        plan.follow_conventions(*habits, list, &request);
        let words = plan.describe();
        self.records.common.other_readings.extend((words != usual.describe()).then_some(words));
        Ok(plan)
    }

    /// Looks into the fields of the box that was last read, but for those that its plan accounts for.
    fn mind_boxes_within(&mut self, known: usize) -> Result<()> {
        let is_nested = |value: &Span| match value.of(self.text) {
            [b'[', inside @ ..] => memchr::memchr2(b'[', b'{', inside).is_some(),
            other => other.starts_with(b"{"),
        };
        let (Ok(plan), true) = (&self.plans[known].plan, self.own.values.iter().any(is_nested))
        else {
            return Ok(());
        };
        let taken = taken_by(plan, &self.values, self.text);
        for column in 0..self.own.values.len() {
            let value = self.own.values[column];
            if is_nested(&value) && !taken.contains(&value) {
                let list = self.reading.key.split('.').map(|name| Key::named(name.as_bytes()));
                let way: Vec<_> =
                    list.chain([Key::Item(0)]).chain(self.own.way_to(column)).collect();
                self.mind_other_boxes(value, &way, Unchecked::Nested)?;
            }
        }
        Ok(())
    }

    /// Boxes in a value that the key does not read are left out only by the user's own choice.
    fn mind_other_boxes(&mut self, value: Span, way: &[Key], what: Unchecked) -> Result<()> {
        let is_noted = self.records.common.unchecked.iter().any(|noted| noted == what);
        if is_noted || !matches!(value.of(self.text), [b'[' | b'{', ..]) {
            return Ok(());
        }
        let survey = Survey::of_value(Cursor::new(self.text, value.start()), way, &mut self.finder);
        if survey.is_empty() && !survey.has_other_boxes {
            return Ok(());
        }
        let keys: Vec<_> =
            survey.keys().iter().map(|key| format!("{}{key}", self.reading.prefix)).collect();
        self.note_other_boxes(&keys, what)
    }

    fn note_other_boxes(&mut self, keys: &[String], what: Unchecked) -> Result<()> {
        let Reading { request, key, prefix, .. } = self.reading;
        if !request.read.key.is_empty() || request.read.names_the_box() {
            self.records.common.unchecked.insert(what);
            if what == Unchecked::Nested && self.records.common.nested_key.is_none() {
                self.records.common.nested_key = keys.first().cloned();
            }
            return Ok(());
        }
        if let Some(sample) = &mut self.sample {
            sample.has_strays = true;
            return Ok(());
        }
        let why = "this record holds further boxes, unlike those before it; say which to read";
        let keys = [format!("{prefix}{key}"), EVERYWHERE.to_owned()];
        let choices = keys.into_iter().map(|key| Choice::of("key", key)).collect();
        Err(Error::new(why).with_choices(choices).at(self.row_start))
    }
}
