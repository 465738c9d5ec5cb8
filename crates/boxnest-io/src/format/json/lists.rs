//! Steers the cutter through a JSON document. What a value is, it leaves to the walk.

use super::finder::{Finder, Items, whole};
use super::keys::{DOCUMENT, Reach, leads_somewhere};
use super::setting::Setting;
use super::survey::Survey;
use super::walk::{Around, Verdict, Walk};
use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::decode::json::walker::{Course, Lists, Stop};
use crate::format::choices::list_without_counts;
use crate::model::{Error, Key, Result, message, shell_word};
use crate::value::Request;

/// The names of lists of boxes that are remembered.
const MOST_NAMES: usize = 200;

/// The objects that must not be split between chunks, since their fields bear on the records in them.
#[derive(Clone, Copy, Default)]
pub struct Held {
    /// Those that have a list of records, and describe its image.
    pub owners: bool,
    /// All that lie this many steps into the document, or more.
    pub from_depth: Option<usize>,
}

pub struct Steering {
    finder: Finder,
    keys: Vec<String>,
    is_found: Vec<bool>,
    /// If this is set, there are no keys.
    own_lists: Option<OwnLists>,
    /// What the head of the file has, for the error if a key leads nowhere.
    pub known: Vec<String>,
    pub held: Held,
    /// Whether the keys are the user's own. If not, boxes anywhere else are an error.
    are_given: bool,
    /// What [`Walk::has_members`] was after the last value.
    has_members: bool,
    has_left_boxes: bool,
}

/// Stands for a key to a file's array, and for one to each list of boxes in its object.
#[derive(Default)]
struct OwnLists {
    /// The names that have been lists of boxes, and so still are when they are empty or unsound.
    names: Vec<String>,
    /// Whether the current document has had one.
    has_list: bool,
    has_several_documents: bool,
}

impl OwnLists {
    fn reach(&mut self, path: &[Key], mut value: Cursor, finder: &mut Finder) -> Step<Reach> {
        let is_named = match (path, value.peek()) {
            ([], b'{') => return Ok(Reach { goes_on: true, ends_next: true, ..Reach::default() }),
            ([], _) => true,
            ([Key::Name(name)], b'[') if self.names.contains(name) => true,
            ([Key::Name(name)], b'[') if finder.items(value)? == Items::Boxes => {
                self.names.extend((self.names.len() < MOST_NAMES).then(|| name.clone()));
                true
            }
            _ => false,
        };
        self.has_list |= is_named;
        Ok(Reach { is_named, ..Reach::default() })
    }
}

impl Steering {
    pub fn by_keys(keys: &[String], request: &Request) -> Self {
        Self {
            finder: Finder::new(request),
            keys: keys.into(),
            is_found: vec![false; keys.len()],
            own_lists: None,
            known: Vec::new(),
            held: Held::default(),
            are_given: !request.read.key.is_empty(),
            has_members: false,
            has_left_boxes: false,
        }
    }

    /// Leads to a file's array, or to every list of boxes in its object.
    pub fn to_own_lists(has_several_documents: bool, request: &Request) -> Self {
        let own_lists = Some(OwnLists { has_several_documents, ..OwnLists::default() });
        Self { own_lists, ..Self::by_keys(&[], request) }
    }

    /// Leads to the list of rows at the end of this way.
    pub fn to_rows(way: &[Key], request: &Request) -> Self {
        let key = if way.is_empty() { DOCUMENT.to_owned() } else { Key::spell(way) };
        Self::by_keys(&[key], request)
    }

    /// Passes over other boxes, for a look at the first records.
    pub fn for_sample(self) -> Self {
        Self { are_given: true, ..self }
    }

    /// Asks the walk, once enough of the value can be seen.
    fn verdict(&mut self, path: &[Key], mut value: Cursor, reach: Reach) -> Step<Verdict> {
        if !reach.is_end() && !reach.goes_on {
            return Ok(Verdict::NoBox);
        }
        let is_object = value.peek() == b'{';
        if is_object && reach.is_end() {
            value.clone().skip_unchecked()?;
        }
        if !is_object && reach.is_deep && !path.is_empty() && is_short_and_cut(&value) {
            return Err(Syntax::Ended);
        }
        let mut walk = Walk::new(&mut self.finder, &self.keys, path);
        walk.has_members = self.has_members;
        let verdict = walk.decide(&value, reach, Around::nothing(true));
        self.has_members = walk.has_members;
        verdict
    }

    /// Whether `**` takes in a list of boxes. That is cut at its items, which the decoder then walks.
    fn is_deep_list(&mut self, mut value: Cursor, reach: Reach) -> Step<bool> {
        let is_list = reach.is_deep && !reach.is_pointed_at() && value.peek() == b'[';
        Ok(is_list && self.finder.items(value)? == Items::Boxes)
    }

    /// Notes the keys that end at these records, or within them.
    fn note_found(&mut self, path: &[Key], value: &Cursor) {
        for (key, is_found) in self.keys.iter().zip(&mut self.is_found) {
            // Records that cannot be seen yet get the benefit of the doubt.
            *is_found = *is_found
                || leads_somewhere(key, &mut value.clone(), &mut path.to_vec()).unwrap_or(true);
        }
    }

    /// Boxes in a value that no key reads are left out only by the user's own choice.
    fn mind_left_boxes(&mut self, path: &[Key], value: Cursor) -> Result<(), Stop> {
        if self.has_left_boxes && self.are_given {
            return Ok(());
        }
        let survey = Survey::of_value(value, path, &mut self.finder);
        self.has_left_boxes |= !survey.is_empty() || survey.has_other_boxes;
        if self.are_given || survey.is_empty() { Ok(()) } else { Err(refuse(&survey)) }
    }

    fn enter(&self, path: &[Key], mut value: Cursor, reach: Reach) -> Course {
        let is_held = (self.held.owners && reach.ends_next)
            || self.held.from_depth.is_some_and(|depth| path.len() >= depth);
        if is_held && value.peek() == b'{' { Course::EnterWhole } else { Course::Enter }
    }
}

fn refuse(survey: &Survey) -> Stop {
    Stop::Refused(list_without_counts(survey.refusal()))
}

/// Whether a list may be one box whose end has yet to be read.
fn is_short_and_cut(list: &Cursor) -> bool {
    list.text.len() - list.at < 4096 && whole(list.clone()).is_empty()
}

impl Lists for Steering {
    fn has_twins(&self) -> bool {
        true
    }

    fn has_left_boxes(&self) -> bool {
        self.has_left_boxes
    }

    fn choose(&mut self, path: &[Key], value: Cursor) -> Result<Course, Stop> {
        let reach = match &mut self.own_lists {
            Some(own_lists) => own_lists.reach(path, value.clone(), &mut self.finder)?,
            None => Reach::of(&self.keys, path),
        };
        let is_owned = self.own_lists.as_ref().is_some_and(|it| it.has_several_documents);
        let setting = match self.verdict(path, value.clone(), reach)? {
            Verdict::Record(_) => Setting::of_lone(path, reach.is_starred),
            Verdict::Records => Setting::of_list(value.clone(), path, is_owned),
            Verdict::Mixed => return Err(refuse(&Survey::of_value(value, path, &mut self.finder))),
            _ if self.is_deep_list(value.clone(), reach)? => {
                Setting::of_list(value.clone(), path, is_owned)
            }
            _ if !reach.goes_on => {
                self.mind_left_boxes(path, value)?;
                return Ok(Course::Skip);
            }
            Verdict::Unread(holder) => {
                if holder.is_wanted {
                    self.mind_left_boxes(path, value.clone())?;
                }
                self.has_left_boxes = true;
                return Ok(self.enter(path, value, reach));
            }
            Verdict::NoBox => return Ok(self.enter(path, value, reach)),
        };
        self.note_found(path, &value);
        Ok(setting.course())
    }

    fn end_document(&mut self) -> Result<()> {
        let why = "this object has no list of boxes, unlike those before it; split the file here";
        let is_sound = self.own_lists.as_mut().is_none_or(|it| std::mem::take(&mut it.has_list));
        if is_sound { Ok(()) } else { Err(Error::new(why)) }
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
