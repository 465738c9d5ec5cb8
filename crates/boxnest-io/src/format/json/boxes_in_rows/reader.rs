//! Follows a key from a row to its boxes, and makes a record of each.

use std::sync::Arc;

use boxnest::Role;

use super::Reading;
use super::items::{Itemised, ListItem};
use super::plans::{Learnt, MOST_KNOWN, Surroundings, find_plan};
use super::sample::Sample;
use super::shape::{Level, Shape};
use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::table::beside::{Bearing, Lengths};
use crate::decode::table::enclosing::Item;
use crate::decode::table::rows::{Wanted, key_of};
use crate::format::json::fields::{Fields, Object};
use crate::format::json::finder::{Finder, taken_by};
use crate::format::json::keys::{EVERYWHERE, Reach, rest_after};
use crate::format::json::setting::Setting;
use crate::format::json::survey::Survey;
use crate::format::json::walk::{Around, Verdict, Walk};
use crate::model::{
    Choice, Code, Domain, Error, Escape, Key, ListedRow, Problem, Record, Records, Result, Span,
    Unchecked, limits, lock,
};

pub struct RowReader<'a> {
    reading: &'a Reading,
    text: &'a [u8],
    /// How the strings are spelt in the file.
    pub escape: Escape,
    records: &'a mut Records,
    wanted: Wanted,
    /// If this is set, the reader adds to it, and makes no records.
    sample: Option<Sample>,
    learnt: Learnt,
    finder: Finder,
    /// Where the current row starts.
    row_start: usize,
    unsure_list: Option<Arc<str>>,
    /// The place of the plan for the last box of the current list, if that was a bare one.
    last_bare: Option<usize>,
    /// An image with no name is known by its list of boxes. This is the last such list, and its key.
    keyed_list: (Span, u64),
    // These keep their memory from one list to the next.
    itemised: Itemised,
    items: Vec<ListItem>,
    beside: Vec<usize>,
    own: Fields,
    values: Vec<Span>,
}

impl Drop for RowReader<'_> {
    fn drop(&mut self) {
        // What a sample has worked out rests on a reading that was not yet complete.
        if self.reading.usual.is_some() {
            lock(&self.reading.learnt).push(std::mem::take(&mut self.learnt));
        }
    }
}

impl<'a> RowReader<'a> {
    pub fn new(reading: &'a Reading, text: &'a [u8], records: &'a mut Records) -> Self {
        Self {
            reading,
            text,
            escape: Escape::Json,
            records,
            wanted: Wanted::of(&reading.request),
            sample: None,
            learnt: lock(&reading.learnt).pop().unwrap_or_default(),
            finder: Finder::new(&reading.request),
            row_start: 0,
            unsure_list: None,
            last_bare: None,
            keyed_list: Default::default(),
            itemised: Itemised::default(),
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
        self.sample.take().filter(|sample| !sample.is_unfit)
    }

    /// Reads the fields of the next row, and remembers the items of its lists.
    pub fn read_fields(&mut self, json: &mut Cursor, fields: &mut Fields) -> Step<()> {
        self.itemised.clear();
        fields.read_with(json, &mut |json: &mut Cursor| self.itemised.pass(json))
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

    fn shape_of(&mut self, fields: &Fields, rest: &str) -> Arc<Shape> {
        if let Some(known) = self.learnt.shapes.iter().find(|shape| shape.is_of(fields, rest)) {
            return known.clone();
        }
        let shape = Arc::new(Shape::of(fields, rest, self.reading));
        self.learnt.shapes.truncate(MOST_KNOWN);
        self.learnt.shapes.push(shape.clone());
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
        self.itemised.split(self.text, value, &mut items);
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
        self.itemised.split(self.text, list, &mut items);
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
        self.last_bare = None;
        for nth in 0..count {
            // The lists follow each other in `items`, so every so many of those belong to one box.
            let of_box = items[nth..].iter().step_by(count).copied();
            if self.push_fellow(of_box.clone()).is_none() {
                self.push(of_box, level, list)?;
            }
        }
        self.items = items;
        Ok(())
    }

    /// Gives up on a list that is one shape, or that mixes text and boxes.
    fn judge_list(&mut self, list: Span) {
        let mut json = Cursor::new(self.text, list.start());
        let mut inside = json.clone();
        let path = [Key::Item(0), Key::named(self.reading.list_name().as_bytes())];
        let is_list_of_boxes = if inside.eat(b'[') {
            let reach = Reach { is_named: true, ..Reach::default() };
            let mut walk = Walk::new(&mut self.finder, &[], &path);
            matches!(walk.decide(&json, reach, Around::nothing(false)), Ok(Verdict::Records))
                && b"[{n]".contains(&inside.peek())
                && Setting::of_list(json, &path, false) == Setting::Items
        } else {
            json.peek() == b'n' || list.is_empty()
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
            self.itemised.split(self.text, value, items);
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

    /// The quick way of [`Self::push`], for four numbers that follow another such box in their list.
    #[inline]
    fn push_fellow(&mut self, mut items: impl Iterator<Item = ListItem> + Clone) -> Option<()> {
        let known = &self.learnt.plans[self.last_bare?];
        let plan = known.plan.as_ref().ok().filter(|_| known.has_fellows)?;
        let own = items.clone().next()?;
        let four = self.itemised.four_numbers(own)?;
        for (value, item) in self.values.iter_mut().zip(items.clone()) {
            *value = item.value;
        }
        let row = Object { text: self.text, values: &self.values, escape: self.escape };
        let index = plan.push_fellow(&row, four, own.whole, self.wanted, self.records)?;
        if self.reading.request.needs.rewrite {
            items.next();
            items.for_each(|item| self.records.common.beside.push((index as u32, item.whole)));
        }
        Some(())
    }

    /// Adds a record from its box's item, and then its item of each list beside that.
    fn push(
        &mut self,
        mut items: impl Iterator<Item = ListItem> + Clone,
        level: &Level,
        list: Span,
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
                let surroundings = Surroundings {
                    item,
                    written: own.value.of(self.text),
                    own: &self.own,
                    beside: &self.beside,
                    level,
                };
                find_plan(&mut self.learnt.plans, &surroundings, self.reading, self.records)
            }
        };
        self.last_bare = (item == Item::Bare).then_some(known);

        if let Some(sample) = &mut self.sample {
            sample.add(
                (known < MOST_KNOWN).then_some(known),
                &self.learnt.plans[known].plan,
                &self.values,
            );
        } else {
            let index = self.records.len() as u32;
            self.add_record(known, own.whole, list)?;
            if self.reading.request.needs.rewrite {
                self.records.common.beside.extend(items.map(|item| (index, item.whole)));
            }
        }
        if item == Item::Named { self.mind_boxes_within(known) } else { Ok(()) }
    }

    fn add_record(&mut self, known: usize, span: Span, list: Span) -> Result<()> {
        let plan = match &self.learnt.plans[known].plan {
            Ok(plan) => plan,
            Err(why) => {
                let problems =
                    Problem::of_record(Code::Missing, Role::Inner, "box", why.message.clone());
                self.records.push(Record::new(span, Err(problems)));
                return Ok(());
            }
        };
        let row = Object { text: self.text, values: &self.values, escape: self.escape };
        plan.push(&row, span, None, self.wanted, self.records)?;
        if plan.image.is_none() && plan.domain != Domain::Plane {
            if self.keyed_list.0 != list {
                self.keyed_list = (list, key_of(list.of(self.text)));
            }
            self.records.set_image_key(self.keyed_list.1);
        }
        Ok(())
    }

    /// Looks into the fields of the box that was last read, but for those that its plan accounts for.
    fn mind_boxes_within(&mut self, known: usize) -> Result<()> {
        let is_nested = |value: &Span| match value.of(self.text) {
            [b'[', inside @ ..] => memchr::memchr2(b'[', b'{', inside).is_some(),
            other => other.starts_with(b"{"),
        };
        let (Ok(plan), true) =
            (&self.learnt.plans[known].plan, self.own.values.iter().any(is_nested))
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
