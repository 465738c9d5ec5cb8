//! Decodes the records of plain JSON, and accounts for the boxes within them.

use std::rc::Rc;

use boxnest::Role;

use super::enclosing::{Enclosing, objects_around};
use super::fields::Fields;
use super::finder::{Finder, taken_by, whole};
use super::keys::{EVERYWHERE, Reach};
use super::setting::Setting;
use super::survey::Survey;
use super::walk::{Around, Found, Visit, Walk};
use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::records::{Layout, read_record};
use crate::decode::table::conventions::Habits;
use crate::decode::table::plan::Plan;
use crate::decode::table::rows::Wanted;
use crate::format::choices::list_without_counts;
use crate::model::{
    Choice, Chunk, Code, Decoder, Error, Key, List, Note, Problem, Record, Records, Result, Span,
    Special, Text, Unchecked, limits, message,
};
use crate::value::Request;

/// The shapes of record whose plans are remembered.
const MOST_PLANS: usize = 100;

pub struct Objects {
    pub layout: Layout,
    pub request: Request,
    pub habits: Habits,
    /// How the file's first records are read, in words. Any other way is reported beside it.
    pub usual_reading: String,
    /// The depth in the document from which on records see the fields of the objects around them.
    pub held_from: Option<usize>,
    /// Whether each record is checked in the one around it.
    pub is_against_parents: bool,
}

/// The plan for the records that have these names, and those around them, in a list of this name.
struct Known {
    names: Vec<u8>,
    names_around: Rc<[u8]>,
    list: String,
    plan: Result<Plan>,
}

/// The state of decoding one chunk.
struct Decoding<'a> {
    objects: &'a Objects,
    text: &'a [u8],
    records: &'a mut Records,
    plans: Vec<Known>,
    finder: Finder,
    /// Where the objects around the current list start.
    around_list: Vec<usize>,
    enclosing: Enclosing,
    /// Whether boxes that are not read have been found within a record, so that none need be sought.
    has_noted_nested: bool,
}

/// A record whose place is known, and that has yet to be read.
#[derive(Clone)]
struct Pending {
    span: Span,
    /// Where its value starts.
    at: usize,
    /// Where the objects start that lie around it, within the item of the current list.
    enclosing: Vec<usize>,
    /// Its name, if it is a member of an object.
    name: Option<String>,
    is_shallow: bool,
    /// Whether it is an item of a list, and so can be dropped.
    is_item: bool,
}

pub fn image_of(list: &List, text: &[u8]) -> Fields {
    let of_owner = |owner: Span| Fields::of_image(&mut Cursor::new(text, owner.start()));
    list.owner.map(of_owner).unwrap_or_default()
}

pub fn list_name(list: &List) -> &str {
    last_name(&list.path).unwrap_or_default()
}

fn last_name(path: &[Key]) -> Option<&str> {
    if let Some(Key::Name(name)) = path.last() { Some(name) } else { None }
}

/// Moves from the start of a record's span to its value, past any comma and name.
pub fn skip_to_value(json: &mut Cursor, list: &List) -> Step<()> {
    json.eat(b',');
    if Setting::of_tag(list.tag).is_lone() && last_name(&list.path).is_some() {
        json.key()?;
    }
    json.peek();
    Ok(())
}

pub fn note_left_boxes(chunk: &Chunk, records: &mut Records) {
    if chunk.notes.iter().any(|note| matches!(note, Note::LeftBoxes)) {
        records.common.unchecked.insert(Unchecked::OtherBoxes);
    }
}

impl Decoder for Objects {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        note_left_boxes(chunk, records);
        let spans = self.layout.spans(chunk);
        // Each value of the file is a record by itself, unless there are lists.
        let top =
            [List { items: 0..spans.len(), tag: Setting::Member as usize, ..List::default() }];
        let lists = if self.layout == Layout::Lists { &chunk.lists[..] } else { &top };
        let mut decoding = Decoding {
            objects: self,
            text: &chunk.text,
            records,
            plans: Vec::new(),
            finder: Finder::new(&self.request),
            around_list: Vec::new(),
            enclosing: Enclosing::default(),
            has_noted_nested: false,
        };
        lists.iter().try_for_each(|list| decoding.list(chunk, list, &spans[list.items.clone()]))
    }
}

impl Decoding<'_> {
    fn list(&mut self, chunk: &Chunk, list: &List, spans: &[Span]) -> Result<()> {
        let image = image_of(list, self.text);
        self.around_list = objects_around(list, self.objects.held_from);
        let keys = &self.objects.request.read.key;
        let is_lone = Setting::of_tag(list.tag).is_lone();
        let reach = Reach::of(keys, &list.path);
        let is_deep = reach.is_deep && !reach.is_pointed_at();
        let mut path = list.path.clone();
        let mut fields = Fields::new(&self.objects.request);
        for (nth, span) in spans.iter().enumerate() {
            if !is_lone {
                path.truncate(list.path.len());
                path.push(Key::Item(list.first + nth));
            }
            let read = |json: &mut Cursor| {
                skip_to_value(json, list)?;
                let at = json.at;
                fields.read(json).map(|()| at)
            };
            let at = match read_record(chunk, *span, read)? {
                Ok(at) => at,
                Err(problems) => {
                    self.records.push(Record::new(*span, Err(problems)));
                    continue;
                }
            };
            if is_deep {
                self.push_all_within(*span, at, &path, &image)?;
                continue;
            }
            fields.extend(&image);
            let name = last_name(&list.path).filter(|_| is_lone);
            let own_count = fields.values.len();
            self.enclosing.move_to(self.text, &self.around_list);
            let Some(plan) = self.push(&mut fields, *span, name, list_name(list))? else {
                continue;
            };
            let own = &fields.values[..own_count];
            if reach.goes_on || (!self.has_noted_nested && self.may_hold_boxes(own, plan)) {
                self.search_record(&fields, plan, at, &path)?;
            }
        }
        Ok(())
    }

    /// Adds a record, and returns the place of its plan among those known, if it has a box. The values
    /// of the objects around it are put after its own.
    fn push(
        &mut self,
        fields: &mut Fields,
        span: Span,
        name: Option<&str>,
        list: &str,
    ) -> Result<Option<usize>> {
        if fields.values.len() > limits::COLUMNS {
            let why = format!("a record has more than the limit of {} fields", limits::COLUMNS);
            return Err(Error::new(why).at(span.start()));
        }
        let request = &self.objects.request;
        let known = self.find_plan(fields, list);
        fields.values.extend(self.enclosing.values());
        let plan = match &self.plans[known].plan {
            Ok(plan) => plan,
            Err(why) => {
                let problems =
                    Problem::of_record(Code::Missing, Role::Inner, "box", why.message.clone());
                self.records.push(Record::new(span, Err(problems)));
                return Ok(None);
            }
        };
        let name = name.filter(|_| request.read.id.is_none());
        let name: Option<Text> = name.map(|name| self.records.store(name.as_bytes()));
        plan.push(&fields.row(self.text), span, name, Wanted::of(request), self.records)?;
        Ok(Some(known))
    }

    fn find_plan(&mut self, fields: &Fields, list: &str) -> usize {
        let enclosing = &self.enclosing;
        let is_it = |known: &Known| {
            known.names == fields.names
                && known.list == list
                && known.names_around == enclosing.names
        };
        if let Some(known) = self.plans.iter().position(is_it) {
            return known;
        }
        let Objects { request, habits, usual_reading, .. } = self.objects;
        // A record that lacks the id which others have is still checked.
        let without_id = |_| enclosing.plan(fields, &request.with(|read| read.id = None));
        let mut plan = enclosing.plan(fields, request).or_else(without_id);
        if let Ok(plan) = &mut plan {
            plan.follow_conventions(*habits, list, request);
            let reading = Some(plan.describe()).filter(|words| words != usual_reading);
            self.records.common.other_readings.extend(reading);
        }
        self.plans.truncate(MOST_PLANS);
        self.plans.push(Known {
            names: fields.names.clone(),
            names_around: enclosing.names.clone(),
            list: list.into(),
            plan,
        });
        self.plans.len() - 1
    }

    /// Whether a record has lists or objects in a field that is not its box. Most have none.
    fn may_hold_boxes(&self, values: &[Span], known: usize) -> bool {
        let Ok(plan) = &self.plans[known].plan else { return false };
        values.iter().enumerate().any(|(column, value)| match value.of(self.text) {
            [b'{', ..] => !plan.inner.columns().contains(&column),
            [b'[', inside @ ..] => {
                !plan.inner.columns().contains(&column)
                    && memchr::memchr2(b'[', b'{', inside).is_some()
            }
            _ => false,
        })
    }

    /// Reads or reports the boxes within a record that has been added.
    fn search_record(
        &mut self,
        fields: &Fields,
        known: usize,
        at: usize,
        path: &[Key],
    ) -> Result<()> {
        let Ok(plan) = &self.plans[known].plan else { return Ok(()) };
        let mut json = Cursor::new(self.text, at);
        if json.peek() != b'{' {
            return Ok(());
        }
        let taken = taken_by(plan, &fields.values, self.text);
        let (keyed, left) =
            self.walk(path, |walk, visit| walk.within_record(&mut json, &taken, visit));
        self.account_for(&left, at)?;
        if let Some(nested) = keyed.first().filter(|_| self.objects.request.needs.rewrite) {
            return Err(one_within_another(nested.at));
        }
        keyed.iter().try_for_each(|pending| self.push_pending(pending, &Fields::default()))
    }

    /// Adds a value that `**` has led to, if it has a box, and all within it that have one.
    fn push_all_within(
        &mut self,
        span: Span,
        at: usize,
        path: &[Key],
        image: &Fields,
    ) -> Result<()> {
        let mut json = Cursor::new(self.text, at);
        let (mut keyed, left) =
            self.walk(path, |walk, visit| walk.value(&mut json, Around::nothing(true), visit));
        self.account_for(&left, at)?;
        if let Some(own) = keyed.first_mut().filter(|first| first.at == at) {
            own.span = span;
        }
        if self.objects.is_against_parents && !keyed.is_empty() {
            return self.push_with_parents(&keyed, image);
        }
        if self.objects.request.needs.rewrite {
            if let Some(nested) = keyed.iter().find(|pending| pending.at != at) {
                return Err(one_within_another(nested.at));
            }
            // `filter` needs a record for each item of a list, to keep those that have no box.
            if keyed.is_empty() {
                self.records.push(Record {
                    special: Some(Special::Uncounted),
                    ..Record::new(span, Ok(None))
                });
            }
        }
        keyed.iter().try_for_each(|pending| self.push_pending(pending, image))
    }

    /// Adds records that lie within each other. Each comes before those within it.
    fn push_with_parents(&mut self, records: &[Pending], image: &Fields) -> Result<()> {
        // The records around the next one, each with the end of its text.
        let mut around: Vec<(usize, usize)> = Vec::new();
        for pending in records {
            around.retain(|(_, end)| *end > pending.at);
            let end = pending.at + whole(Cursor::new(self.text, pending.at)).len();
            let before = self.text[..pending.at].trim_ascii_end();
            let start = if before.ends_with(b",") { before.len() - 1 } else { pending.at };
            let is_placed = !pending.span.is_empty();
            if self.objects.request.needs.rewrite && !pending.is_item && !is_placed {
                return Err(one_within_another(pending.at));
            }
            let span = if is_placed { pending.span } else { (start..end).into() };
            self.push_pending(&Pending { span, ..pending.clone() }, image)?;
            self.records.nest_last(around.last().map(|(parent, _)| *parent));
            around.push((self.records.len() - 1, end));
        }
        Ok(())
    }

    /// Returns what the keys lead to, and a survey of the other boxes.
    fn walk(
        &mut self,
        path: &[Key],
        start: impl FnOnce(&mut Walk, &mut Visit) -> Step<()>,
    ) -> (Vec<Pending>, Survey) {
        let mut keyed = Vec::new();
        let mut left = Survey::default();
        let visit = &mut |found: Found| {
            if !found.is_record {
                left.add(&found);
                return true;
            }
            let Found { at, path, enclosing, holder, .. } = found;
            let name = last_name(path).map(String::from);
            keyed.push(Pending {
                span: (at..at).into(),
                at,
                enclosing: enclosing.into(),
                name,
                is_shallow: holder.is_shallow,
                is_item: matches!(path.last(), Some(Key::Item(_))),
            });
            true
        };
        let keys = &self.objects.request.read.key;
        // The record's syntax has been checked already.
        let _ = start(&mut Walk::new(&mut self.finder, keys, path), visit);
        (keyed, left)
    }

    fn push_pending(&mut self, pending: &Pending, image: &Fields) -> Result<()> {
        let mut json = Cursor::new(self.text, pending.at);
        let mut fields = Fields::default();
        let read = if pending.is_shallow {
            fields.read_shallow(&mut json)
        } else {
            fields.read(&mut json)
        };
        read.map_err(|syntax| syntax.into_error(self.text.len()))?;
        fields.extend(image);
        if self.objects.held_from.is_some() {
            self.enclosing
                .move_to(self.text, &[&self.around_list[..], &pending.enclosing].concat());
        }
        self.push(&mut fields, pending.span, pending.name.as_deref(), "").map(drop)
    }

    /// Boxes within a record are left out only by the user's own choice.
    fn account_for(&mut self, left: &Survey, at: usize) -> Result<()> {
        if left.is_empty() && !left.has_other_boxes {
            return Ok(());
        }
        let read = &self.objects.request.read;
        if read.key.is_empty() && !read.names_the_box() {
            let why = "this record holds further boxes, unlike those before it; say which to read";
            let keys = left.keys().into_iter().chain([EVERYWHERE.to_owned()]);
            let error =
                Error::new(why).with_choices(keys.map(|key| Choice::of("key", key)).collect());
            return Err(list_without_counts(error).at(at));
        }
        self.has_noted_nested = true;
        self.records.common.unchecked.insert(Unchecked::Nested);
        if self.records.common.nested_key.is_none() {
            self.records.common.nested_key = left.keys().into_iter().next();
        }
        Ok(())
    }
}

fn one_within_another(at: usize) -> Error {
    let why = message!(
        "this record lies within another, and filter cannot drop records at two levels; give a \
         `--key` for one level, and filter again for the other"
    );
    Error::new(why).at(at)
}
