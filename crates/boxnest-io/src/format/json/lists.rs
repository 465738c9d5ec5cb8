//! Steers the walker to the records of a JSON document.

use super::finder::{Finder, Items, whole};
use super::keys::Reach;
use super::survey::Survey;
use crate::decode::geometry::points;
use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::decode::json::walker::{Course, Lists, Stop};
use crate::format::choices::list_without_counts;
use crate::model::{Error, Key, Result, limits, message, shell_word};
use crate::value::Request;

/// The names of lists of boxes that are remembered.
const MOST_NAMES: usize = 200;

/// How records lie in their document. It is the tag of their list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Items,
    /// They are the points of one shape, which would be another shape without some of them.
    Points,
    /// It is one of an object's members, which are all records, or it is a whole document.
    Member,
    /// It is a part of something else, which would be incomplete without it.
    Field,
}

impl Setting {
    pub fn of_tag(tag: usize) -> Self {
        [Self::Items, Self::Points, Self::Member, Self::Field][tag]
    }

    /// Whether a list with this tag stands for one value that is a record by itself.
    pub fn is_lone(self) -> bool {
        matches!(self, Self::Member | Self::Field)
    }

    fn course(self) -> Course {
        if self.is_lone() { Course::Record(self as usize) } else { Course::Records(self as usize) }
    }

    /// The setting of the items of a list. `is_owned` says that the list belongs to one of many things.
    pub fn of_list(list: Cursor, path: &[Key], is_owned: bool) -> Self {
        let is_outline =
            |name: &str| ["vertices", "polygon", "poly", "quad", "corners"].contains(&name);
        let is_one_shape = is_owned
            || path.iter().any(|step| matches!(step, Key::Item(_)))
            || matches!(path.last(), Some(Key::Name(name)) if is_outline(name));
        if is_one_shape && points::is_list(whole(list), 2) { Self::Points } else { Self::Items }
    }
}

fn refuse(survey: &Survey) -> Stop {
    Stop::Refused(list_without_counts(survey.refusal()))
}

fn first_in(list: &Cursor) -> u8 {
    let mut inside = list.clone();
    inside.eat(b'[');
    inside.peek()
}

/// The records that keys lead to.
pub struct Keyed {
    finder: Finder,
    keys: Vec<String>,
    is_found: Vec<bool>,
    /// What the head of the file has, for the error if a key leads nowhere.
    pub known: Vec<String>,
    pub needs_owners: bool,
    /// Whether the keys are the user's own. If not, boxes anywhere else are an error.
    pub are_given: bool,
    /// Whether a `*` at the end of a key has met an object with a box, so that its fellows must have one.
    has_members: bool,
    has_left_boxes: bool,
}

impl Keyed {
    pub fn new(keys: &[String], request: &Request) -> Self {
        Self {
            finder: Finder::new(request),
            keys: keys.into(),
            is_found: vec![false; keys.len()],
            known: Vec::new(),
            needs_owners: false,
            are_given: true,
            has_members: false,
            has_left_boxes: false,
        }
    }

    /// Leads to the list of rows at the end of this way.
    pub fn of_rows(way: &[Key], request: &Request) -> Self {
        let key = if way.is_empty() { super::keys::DOCUMENT.to_owned() } else { Key::spell(way) };
        Self { are_given: !request.read.key.is_empty(), ..Self::new(&[key], request) }
    }

    /// `None` if the value is neither a record nor a list of them.
    fn setting(
        &mut self,
        path: &[Key],
        mut value: Cursor,
        reach: Reach,
    ) -> Result<Option<Setting>, Stop> {
        let is_in_object = matches!(path.last(), Some(Key::Name(_)));
        let is_member = path.is_empty() || (reach.is_starred && is_in_object);
        let lone = if is_member { Setting::Member } else { Setting::Field };
        if value.peek() == b'{' {
            return Ok(self.is_record(path, value, reach)?.then_some(lone));
        }
        let first = first_in(&value);
        let items = Reach::of(&self.keys, &[path, &[Key::Item(usize::MAX)]].concat());
        if reach.is_pointed_at() || (items.is_starred && first == b'{') {
            if first == b'-' || first.is_ascii_digit() {
                let is_box = reach.is_named || self.finder.holder(value, &[], false)?.is_some();
                return Ok(is_box.then_some(lone));
            }
            if !path.is_empty() && self.finder.items(value.clone())? == Items::Mixed {
                return Err(refuse(&Survey::of_value(value, path, &mut self.finder)));
            }
            return Ok(Some(Setting::of_list(value, path, false)));
        }
        if !reach.is_deep {
            return Ok(None);
        }
        if !path.is_empty() && is_short_and_cut(&value) {
            return Err(Syntax::Ended.into());
        }
        let holder = self.finder.holder(value.clone(), path, true);
        if holder.is_ok_and(|holder| holder.is_some_and(|it| it.is_wanted)) {
            return Ok(Some(lone));
        }
        let is_list = self.finder.items(value.clone())? == Items::Boxes;
        Ok(is_list.then(|| Setting::of_list(value, path, false)))
    }

    fn is_record(&mut self, path: &[Key], object: Cursor, reach: Reach) -> Step<bool> {
        if !reach.is_end() {
            return Ok(false);
        }
        // Whether an object has a box shows only once all of it is seen.
        object.clone().skip_unchecked()?;
        if !reach.is_pointed_at() {
            return Ok(self.finder.holder(object, path, true)?.is_some_and(|it| it.is_wanted));
        }
        let has_box = self.finder.holder(object.clone(), &[Key::Item(0)], false)?.is_some();
        self.has_members |= has_box;
        let is_empty = object.clone().members(|_, _| Err(Syntax::Stopped)).is_ok();
        let must_have_box = !is_empty && (reach.is_named || self.has_members);
        Ok(has_box || must_have_box)
    }

    /// Notes the keys that end at these records, or within them.
    fn note_found(&mut self, path: &[Key], value: &Cursor) {
        for (key, is_found) in self.keys.iter().zip(&mut self.is_found) {
            // Records that cannot be seen yet get the benefit of the doubt.
            *is_found = *is_found
                || leads_somewhere(key, &mut value.clone(), &mut path.to_vec()).unwrap_or(true);
        }
    }

    /// Looks for boxes in what no key reads. With `is_entered`, only the value's own box counts.
    fn mind_left_boxes(
        &mut self,
        path: &[Key],
        value: Cursor,
        is_entered: bool,
    ) -> Result<(), Stop> {
        if self.has_left_boxes {
            return Ok(());
        }
        if is_entered && !matches!(self.finder.holder(value.clone(), path, true), Ok(Some(_))) {
            return Ok(());
        }
        let survey = Survey::of_value(value, path, &mut self.finder);
        self.has_left_boxes = !survey.is_empty() || survey.has_other_boxes;
        if self.are_given || survey.is_empty() { Ok(()) } else { Err(refuse(&survey)) }
    }
}

/// Whether a list may be one box whose end has yet to be read.
fn is_short_and_cut(list: &Cursor) -> bool {
    list.text.len() - list.at < 4096 && whole(list.clone()).is_empty()
}

/// Whether a key ends at this value or at one within it.
fn leads_somewhere(key: &String, json: &mut Cursor, path: &mut Vec<Key>) -> Step<bool> {
    let reach = Reach::of(std::slice::from_ref(key), path);
    let opener = json.peek();
    if reach.is_end() || !reach.goes_on || !b"[{".contains(&opener) || path.len() >= limits::DEPTH {
        return if reach.is_end() { Ok(true) } else { json.skip_unchecked().map(|()| false) };
    }
    let mut is_found = false;
    let mut step = |json: &mut Cursor, step: Key| {
        path.push(step);
        is_found = leads_somewhere(key, json, path)?;
        path.pop();
        if is_found { Err(Syntax::Stopped) } else { Ok(()) }
    };
    let mut positions = 0..;
    let walked = match opener {
        b'{' => json.members(|json, name| step(json, Key::named(name))),
        _ => json.elements(|json| step(json, Key::Item(positions.next().unwrap_or_default()))),
    };
    if is_found { Ok(true) } else { walked.map(|()| false) }
}

impl Lists for Keyed {
    fn has_twins(&self) -> bool {
        true
    }

    fn has_left_boxes(&self) -> bool {
        self.has_left_boxes
    }

    fn choose(&mut self, path: &[Key], mut value: Cursor) -> Result<Course, Stop> {
        let reach = Reach::of(&self.keys, path);
        if let Some(setting) = self.setting(path, value.clone(), reach)? {
            self.note_found(path, &value);
            return Ok(setting.course());
        }
        self.mind_left_boxes(path, value.clone(), reach.goes_on)?;
        Ok(match reach {
            Reach { goes_on: false, .. } => Course::Skip,
            Reach { ends_next: true, .. } if self.needs_owners && value.peek() == b'{' => {
                Course::EnterWhole
            }
            _ => Course::Enter,
        })
    }

    fn end_file(&mut self) -> Result<()> {
        let Some(lost) = self.is_found.iter().position(|is_found| !is_found) else { return Ok(()) };
        let known = if self.known.is_empty() { "none".to_owned() } else { self.known.join(", ") };
        Err(Error::new(message!(
            "`--key {}` leads to no list, and to no object with a box; those with boxes are: {}",
            shell_word(&self.keys[lost]),
            known
        )))
    }
}

/// A file's array, or every list of boxes in its object. Boxes anywhere else are an error.
pub struct EveryList {
    finder: Finder,
    /// The names that have been lists of boxes, and so still are when they are empty or unsound.
    names: Vec<String>,
    has_list: bool,
    has_left_boxes: bool,
    pub needs_owners: bool,
    pub has_several_documents: bool,
}

impl EveryList {
    pub fn new(request: &Request) -> Self {
        Self {
            finder: Finder::new(request),
            names: Vec::new(),
            has_list: false,
            has_left_boxes: false,
            needs_owners: false,
            has_several_documents: false,
        }
    }

    fn is_list_of_records(&mut self, path: &[Key], mut value: Cursor) -> Step<bool> {
        let ([Key::Name(name)], b'[') = (path, value.peek()) else { return Ok(path.is_empty()) };
        if self.names.contains(name) {
            return Ok(true);
        }
        let has_boxes = self.finder.items(value)? == Items::Boxes;
        if has_boxes && self.names.len() < MOST_NAMES {
            self.names.push(name.clone());
        }
        Ok(has_boxes)
    }
}

impl Lists for EveryList {
    fn has_twins(&self) -> bool {
        true
    }

    fn has_left_boxes(&self) -> bool {
        self.has_left_boxes
    }

    fn choose(&mut self, path: &[Key], mut value: Cursor) -> Result<Course, Stop> {
        if path.is_empty() && value.peek() == b'{' {
            return Ok(if self.needs_owners { Course::EnterWhole } else { Course::Enter });
        }
        if self.is_list_of_records(path, value.clone())? {
            self.has_list = true;
            return Ok(Setting::of_list(value, path, self.has_several_documents).course());
        }
        let survey = Survey::of_value(value, path, &mut self.finder);
        self.has_left_boxes |= survey.has_other_boxes;
        if survey.is_empty() { Ok(Course::Skip) } else { Err(refuse(&survey)) }
    }

    fn end_document(&mut self) -> Result<()> {
        let why = "this object has no list of boxes, unlike those before it; split the file here";
        if std::mem::take(&mut self.has_list) { Ok(()) } else { Err(Error::new(why)) }
    }
}
