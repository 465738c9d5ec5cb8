//! The places in a JSON file that have boxes, and the keys that would read them.

use super::finder::Finder;
use super::keys::{DOCUMENT, EVERYWHERE};
use super::walk::{Around, Found, Walk};
use crate::decode::json::cursor::Cursor;
use crate::model::{Choice, Error, ErrorKind, Key, message};

/// A survey stops after this many places, or this many boxes.
const MOST_PLACES: usize = 200;
const MOST_BOXES: usize = 200_000;

/// In a place's path, this stands for any member or item.
const ANY: Key = Key::Item(0);

#[derive(Clone, Copy, PartialEq, Eq)]
enum PlaceKind {
    /// The path leads to a list of records.
    List,
    /// It leads to a member of an object, or to a whole document, that is a record.
    Member,
    /// It leads to one position in a list of other things.
    Position,
}

#[derive(Clone, PartialEq)]
struct Place {
    path: Vec<Key>,
    kind: PlaceKind,
    /// Whether it lies within the records of another place.
    is_nested: bool,
    /// Whether nothing but the count of its numbers says that it is a box.
    is_guess: bool,
}

#[derive(Default)]
pub struct Survey {
    places: Vec<Place>,
    /// Whether some box has names or a list of its own, and is not just four numbers.
    is_certain: bool,
    boxes: usize,
    /// Whether the one box so far is no more than a list of points.
    is_only_an_outline: bool,
    /// Whether there are boxes that the user's `--columns` leave out.
    pub has_other_boxes: bool,
    pub has_several_documents: bool,
}

impl Survey {
    /// Surveys the documents at the head of a file, as far as they can be seen.
    pub fn of_head(head: &[u8], finder: &mut Finder) -> Self {
        let mut json = Cursor::at_start(head);
        let mut after_first = json.clone();
        let has_several_documents =
            after_first.skip_unchecked().is_ok() && !after_first.is_at_end();
        let mut survey = Self { has_several_documents, ..Self::default() };
        let visit = &mut |found: Found| survey.add(&found);
        let mut walk = Walk::new(finder, &[], &[]);
        let around = Around::nothing(!has_several_documents);
        while !json.is_at_end() && walk.value(&mut json, around, visit).is_ok() {
            json.eat(b',');
        }
        if !has_several_documents {
            survey.take_points_for_records(head);
        }
        survey
    }

    /// Surveys one value. `path` is the way to it.
    pub fn of_value(mut json: Cursor, path: &[Key], finder: &mut Finder) -> Self {
        let mut survey = Self::default();
        let visit = &mut |found: Found| survey.add(&found);
        let mut walk = Walk::new(finder, &[], path);
        let _as_far_as_it_goes = walk.value(&mut json, Around::nothing(false), visit);
        survey
    }

    /// A lone `{"points": [{"x": …}, …]}` is a list of places, and not the outline of one.
    fn take_points_for_records(&mut self, head: &[u8]) {
        let Ok([Some(mut points)]) = Cursor::at_start(head).fields(["points"]) else { return };
        if self.is_only_an_outline && points.eat(b'[') && points.peek() == b'{' {
            let path = vec![Key::named(b"points")];
            self.places =
                vec![Place { path, kind: PlaceKind::List, is_nested: false, is_guess: false }];
        }
    }

    /// Returns whether there is room for more.
    pub fn add(&mut self, found: &Found) -> bool {
        self.has_other_boxes |= !found.holder.is_wanted;
        if !found.holder.is_wanted {
            return true;
        }
        let any_item = |step: &Key| if let Key::Item(_) = step { ANY } else { step.clone() };
        let mut path: Vec<_> = found.path.iter().map(any_item).collect();
        let kind = match found.path.last() {
            Some(Key::Item(nth)) if found.is_mixed_in => {
                path.pop();
                path.push(Key::Name(nth.to_string()));
                PlaceKind::Position
            }
            Some(Key::Item(_)) => {
                path.pop();
                PlaceKind::List
            }
            _ => PlaceKind::Member,
        };
        let place =
            Place { path, kind, is_nested: found.is_nested, is_guess: found.holder.is_guess };
        if !self.places.contains(&place) {
            self.places.push(place);
        }
        self.is_only_an_outline = self.boxes == 0 && found.holder.is_outline;
        self.is_certain |= !found.holder.is_guess;
        self.boxes += 1;
        self.places.len() < MOST_PLACES && self.boxes < MOST_BOXES
    }

    /// Leaves out the boxes within records, for a user who has said which field is the box.
    pub fn forget_nested(&mut self) {
        self.places.retain(|place| !place.is_nested);
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Whether all boxes are those of the file's own values, or of the items of its array.
    pub fn is_all_on_top(&self) -> bool {
        self.places.iter().all(|place| place.path.is_empty())
    }

    /// Whether all boxes are in lists that are members of the file's object.
    pub fn is_all_in_own_lists(&self) -> bool {
        let is_own_list = |place: &Place| {
            matches!(place.path[..], [Key::Name(_)]) && place.kind == PlaceKind::List
        };
        self.places.iter().all(|place| is_own_list(place) && !place.is_nested)
    }

    /// The key of the one list that has all the boxes. Four numbers elsewhere may be a list beside it,
    /// which only the lengths of the rows can tell.
    pub fn key_of_only_list(&self) -> Option<String> {
        let places: Vec<_> = self.places.iter().filter(|place| !place.is_guess).cloned().collect();
        match &merge(&places, |a, b| a.path.last() == b.path.last() && a.path.len() > 1)[..] {
            [only] if only.kind == PlaceKind::List && !only.path.is_empty() => {
                Some(spell(&only.path))
            }
            _ => None,
        }
    }

    /// The fewest keys that lead to all the places.
    pub fn keys(&self) -> Vec<String> {
        self.merged().iter().map(|place| spell(&place.path)).collect()
    }

    /// The error for boxes that are not read unless the user says so.
    pub fn refusal(&self) -> Error {
        let places = self.merged();
        let mut choices: Vec<_> = places.iter().map(Place::choice).collect();
        let why = if places.iter().any(|place| place.kind == PlaceKind::Position) {
            message!("has a list that mixes text and boxes; say which of its items is the box")
        } else if places.len() == 1 {
            message!("has boxes that lie deeper than its own lists; say which to read")
        } else {
            message!("has boxes in {} places; choose with `--key`", places.len())
        };
        if places.len() > 1 {
            choices.push(Choice::of("key", EVERYWHERE));
        }
        let kind = if self.is_certain { ErrorKind::Input } else { ErrorKind::Unrecognised };
        Error::of_kind(kind, why).with_choices(choices)
    }

    /// Joins places that differ only in the names on the way to them, and then those that are members
    /// of one object.
    fn merged(&self) -> Vec<Place> {
        let by_last_step = merge(&self.places, |a, b| a.path.last() == b.path.last());
        let are_many = by_last_step.len() > 4;
        merge(&by_last_step, |a, b| {
            let Some((_, parent)) = a.path.split_last() else { return false };
            let are_siblings = a.kind == PlaceKind::Member && b.path.starts_with(parent);
            (are_siblings && !parent.contains(&ANY)) || (are_many && !parent.is_empty())
        })
    }
}

fn merge(places: &[Place], are_akin: impl Fn(&Place, &Place) -> bool) -> Vec<Place> {
    let mut merged: Vec<Place> = Vec::new();
    for place in places {
        let fits = |other: &&mut Place| {
            other.kind == place.kind
                && other.path.len() == place.path.len()
                && are_akin(other, place)
        };
        let Some(other) = merged.iter_mut().find(fits) else {
            merged.push(place.clone());
            continue;
        };
        for (step, own) in other.path.iter_mut().zip(&place.path) {
            if step != own {
                *step = ANY;
            }
        }
    }
    merged
}

fn spell(path: &[Key]) -> String {
    if path.is_empty() { DOCUMENT.to_owned() } else { Key::spell(path) }
}

impl Place {
    /// A member that many objects have is a field, and those objects are the records.
    fn choice(&self) -> Choice {
        match (self.kind, &self.path[..]) {
            (PlaceKind::Member, [records @ .., Key::Name(field)])
                if records.last() == Some(&ANY) =>
            {
                Choice::of("key", spell(records)).and("columns", field)
            }
            _ => Choice::of("key", spell(&self.path)),
        }
    }
}
