//! Which lists of a JSON document hold boxes.

use rustc_hash::FxHashMap;

use super::fields::Fields;
use crate::decode::geometry::points;
use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::decode::json::walker::{Choice, Key, Lists, Stop};
use crate::decode::table::plan::{Plan, PlanError};
use crate::model::{Error, Result, limits, message};
use crate::value::Request;
use std::borrow::Cow;

/// The ways to lists that a search gathers before it stops, and the shapes of object that it remembers.
const MOST_KEYS: usize = 200;
const MOST_SHAPES: usize = 1000;
/// The numbers in a list that may be a box, perhaps with heights or a score.
const BOX_NUMBERS: std::ops::RangeInclusive<usize> = 4..=8;

pub struct Finder {
    request: Request,
    fields: Fields,
    /// Whether an object with these names holds a box.
    shapes: FxHashMap<Vec<u8>, bool>,
}

impl Finder {
    pub fn new(request: &Request) -> Self {
        let request = request.with(|read| {
            read.id = None;
            read.outer_columns = None;
        });
        Self { request, fields: Fields::default(), shapes: FxHashMap::default() }
    }

    /// Moves past a value, and says whether it would be a record with a box.
    fn is_box(&mut self, json: &mut Cursor) -> Step<bool> {
        self.fields.read(json)?;
        if self.fields.names.starts_with(b"bbox\0") && json.text[json.at - 1] != b'}' {
            let span = self.fields.values[0];
            let mut count = 0;
            let is_flat = Cursor::new(json.text, span.start()).elements(|json| {
                count += 1;
                json.value()?.0.number().map(drop).ok_or(Syntax::Ended)
            });
            return Ok(points::is_list(span.of(json.text), 2)
                || (is_flat.is_ok() && BOX_NUMBERS.contains(&count)));
        }
        if let Some(&known) = self.shapes.get(&self.fields.names) {
            return Ok(known);
        }
        let is_box =
            !matches!(Plan::new(self.fields.names(), &self.request), Err(PlanError::Other(_)));
        if self.shapes.len() < MOST_SHAPES {
            self.shapes.insert(self.fields.names.clone(), is_box);
        }
        Ok(is_box)
    }

    /// Whether any item that can be seen is a box. It is an error if not even the first can be.
    pub fn is_list_of_boxes(&mut self, mut json: Cursor) -> Step<bool> {
        let mut seen = 0;
        let mut has_box = false;
        let walked = json.elements(|json| {
            has_box = matches!(json.peek(), b'{' | b'[')
                .then(|| self.is_box(json))
                .unwrap_or_else(|| json.skip().map(|_| false))?;
            seen += 1;
            if has_box { Err(Syntax::Ended) } else { Ok(()) }
        });
        if seen == 0 { walked.map(|()| false) } else { Ok(has_box) }
    }

    /// The way to each list of boxes in a value, as far as that can be seen.
    pub fn search(&mut self, path: &[Key], mut json: Cursor) -> Vec<Vec<Key>> {
        let mut found = Vec::new();
        let _as_far_as_it_goes = self.descend(&mut json, &mut path.to_vec(), &mut found);
        found
    }

    fn descend(
        &mut self,
        json: &mut Cursor,
        path: &mut Vec<Key>,
        found: &mut Vec<Vec<Key>>,
    ) -> Step<()> {
        let opener = json.peek();
        if path.len() >= limits::DEPTH || found.len() >= MOST_KEYS {
            return Err(Syntax::Ended);
        } else if opener == b'[' && matches!(self.is_list_of_boxes(json.clone()), Ok(true)) {
            found.extend((!found.contains(path)).then(|| path.clone()));
            return json.skip_unchecked();
        }
        let mut within = |json: &mut Cursor, key: &dyn Fn() -> Key| {
            if !matches!(json.peek(), b'{' | b'[') {
                return json.skip_unchecked();
            }
            path.push(key());
            self.descend(json, path, found).map(|()| drop(path.pop()))
        };
        match opener {
            b'{' => json.members(|json, name| within(json, &|| Key::named(name))),
            b'[' => json.elements(|json| within(json, &|| Key::Item(0))),
            _ => json.skip_unchecked(),
        }
    }
}

/// The fewest keys that lead to all of these lists.
pub fn keys_to(mut ways: Vec<Vec<Key>>) -> Vec<String> {
    let are_many = ways.len() > 4;
    let mut merged: Vec<Vec<Key>> = Vec::new();
    for way in ways.drain(..) {
        let is_akin = |other: &&mut Vec<Key>| {
            other.len() == way.len() && (other.last() == way.last() || are_many && way.len() > 1)
        };
        match merged.iter_mut().find(is_akin) {
            Some(other) => other
                .iter_mut()
                .zip(way)
                .filter(|(a, b)| *a != b)
                .for_each(|(a, _)| *a = Key::Item(0)),
            None => merged.push(way),
        }
    }
    merged.iter().map(|way| Key::spell(way)).collect()
}

/// The error for boxes that are not read unless the user asks.
pub fn lie_deeper(ways: Vec<Vec<Key>>) -> Error {
    let mut advice = message!("has boxes that lie deeper than its own lists; say which to read:");
    for key in keys_to(ways).iter().take(6) {
        let quote = if key.contains(['*', ' ']) { "'" } else { "" };
        advice.append(message!(" `--key {}{}{}`", quote, key, quote));
    }
    Error::new(advice)
}

/// What is left of a key after this way, if it starts so.
fn follow<'a>(key: &'a str, path: &[Key]) -> Option<&'a str> {
    path.iter().try_fold(key, |rest, step| {
        let name = match step {
            Key::Name(name) => Cow::from(name),
            Key::Item(nth) => nth.to_string().into(),
        };
        let after = |start: &str| {
            rest.strip_prefix(start).filter(|after| after.is_empty() || after.starts_with('.'))
        };
        after("*")
            .or_else(|| after(&name))
            .filter(|_| !rest.is_empty())
            .map(|after| after.get(1..).unwrap_or_default())
    })
}

/// The lists that the user named.
pub struct Keyed {
    keys: Vec<String>,
    is_found: Vec<bool>,
    /// What the head of the file has, for the error if a key leads nowhere.
    known: Vec<String>,
    needs_owners: bool,
}

impl Keyed {
    pub fn new(keys: Vec<String>, known: Vec<String>, needs_owners: bool) -> Self {
        Self { is_found: vec![false; keys.len()], keys, known, needs_owners }
    }
}

impl Lists for Keyed {
    fn has_twins(&self) -> bool {
        true
    }

    fn choose(&mut self, path: &[Key], mut value: Cursor) -> Result<Choice, Stop> {
        let mut choice = Choice::Skip;
        for (key, is_found) in self.keys.iter().zip(&mut self.is_found) {
            choice = match (follow(key, path), value.peek(), choice) {
                (Some(""), b'[', _) => {
                    *is_found = true;
                    Choice::Records(0)
                }
                (Some(rest), b'{', Choice::Skip) if self.needs_owners && !rest.contains('.') => {
                    Choice::EnterWhole
                }
                (Some(_), _, Choice::Skip) => Choice::Enter,
                (.., earlier) => earlier,
            };
        }
        Ok(choice)
    }

    fn end_file(&mut self) -> Result<()> {
        let Some(lost) = self.is_found.iter().position(|is_found| !is_found) else { return Ok(()) };
        let known = if self.known.is_empty() { "none".to_owned() } else { self.known.join(", ") };
        Err(Error::new(message!(
            "`--key {}` leads to no list; those with boxes are: {}",
            self.keys[lost],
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
    needs_owners: bool,
}

impl EveryList {
    pub fn new(request: &Request, needs_owners: bool) -> Self {
        Self { finder: Finder::new(request), names: Vec::new(), has_list: false, needs_owners }
    }
}

impl Lists for EveryList {
    fn has_twins(&self) -> bool {
        true
    }

    fn choose(&mut self, path: &[Key], mut value: Cursor) -> Result<Choice, Stop> {
        let deeper = match (path, value.peek()) {
            ([], b'{') => {
                return Ok(if self.needs_owners { Choice::EnterWhole } else { Choice::Enter });
            }
            ([], _) => None,
            ([Key::Name(name)], b'[') if self.names.contains(name) => None,
            ([Key::Name(name)], b'[') if self.finder.is_list_of_boxes(value.clone())? => {
                self.names.extend((self.names.len() < MOST_KEYS).then(|| name.clone()));
                None
            }
            ([list @ .., Key::Item(_)], _) if self.finder.is_box(&mut value.clone())? => {
                Some(vec![list.into()])
            }
            _ => Some(self.finder.search(path, value)),
        };
        self.has_list |= deeper.is_none();
        match deeper {
            None => Ok(Choice::Records(0)),
            Some(ways) if ways.is_empty() => Ok(Choice::Skip),
            Some(ways) => Err(Stop::Refused(lie_deeper(ways))),
        }
    }

    fn end_document(&mut self) -> Result<()> {
        let why = "this object has no list of boxes, unlike those before it; split the file here";
        if std::mem::take(&mut self.has_list) { Ok(()) } else { Err(Error::new(why)) }
    }
}
