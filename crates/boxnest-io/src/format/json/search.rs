//! Walks a JSON value, and finds everything in it that holds a box.

use super::finder::{Finder, Holder, Items};
use super::keys::Reach;
use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::decode::table::names;
use crate::model::{Key, Span, limits};

/// Something that holds a box, or that a key says should.
pub struct Found<'a> {
    pub path: &'a [Key],
    /// Where its value starts.
    pub at: usize,
    pub holder: Holder,
    /// Whether it lies within something else that was found.
    pub is_nested: bool,
    /// Whether one of the keys leads to it.
    pub is_keyed: bool,
    /// Whether it is one of a list that mixes text and boxes, so that only its position tells it.
    pub is_mixed_in: bool,
}

/// What surrounds a value.
#[derive(Clone, Copy, Default)]
struct Around<'t> {
    /// The values that the nearest record around it accounts for.
    taken: &'t [Span],
    is_nested: bool,
    /// Whether it is an item of a list that a key points at.
    is_listed: bool,
    is_mixed_in: bool,
}

pub struct Search<'a> {
    pub finder: &'a mut Finder,
    pub keys: &'a [String],
    /// The way to the value that the search is at.
    pub path: Vec<Key>,
    /// Takes each find, and returns whether the search goes on.
    pub visit: &'a mut dyn FnMut(Found) -> bool,
}

/// Each method moves past its value. An error means only that the search ends there.
impl Search<'_> {
    /// Searches a value and all within it. `splits` is as for [`Finder::holder`].
    pub fn whole(&mut self, json: &mut Cursor, splits: bool) -> Step<()> {
        self.value(json, Around::default(), splits)
    }

    /// Searches within a record that has been read already.
    pub fn within_record(&mut self, json: &mut Cursor, taken: &[Span]) -> Step<()> {
        self.within(json, Around { taken, is_nested: true, ..Around::default() }, Reach::default())
    }

    fn value(&mut self, json: &mut Cursor, around: Around, splits: bool) -> Step<()> {
        let opener = json.peek();
        let at = json.at;
        let is_taken = |at: usize| around.taken.iter().any(|span| span.start() == at);
        if !(b"[{".contains(&opener) || around.is_listed) || is_taken(at) {
            return json.skip_unchecked();
        }
        if self.path.len() >= limits::DEPTH {
            return Err(Syntax::TooDeep(at));
        }
        let reach = Reach::of(self.keys, &self.path);
        if around.is_nested && !reach.is_pointed_at() && self.is_table_of_numbers(json) {
            return json.skip_unchecked();
        }
        let splits = splits || (reach.is_deep && !around.is_listed);
        let holder = match self.finder.holder(json.clone(), &self.path, splits) {
            // What is too large to be seen whole may still have boxes within.
            Err(Syntax::Ended) => None,
            holder => holder?,
        };
        // An object that is a field of the record around it is no second record.
        let holder =
            holder.filter(|it| !it.taken.first().is_some_and(|span| is_taken(span.start())));
        let must_be_record = around.is_listed || (reach.is_named && opener == b'{');
        let Some(holder) = holder.or_else(|| must_be_record.then(Holder::default)) else {
            return self.within(json, around, reach);
        };
        let is_keyed = must_be_record || (reach.is_end() && holder.is_wanted);
        let mut taken = holder.taken.clone();
        taken.extend(around.taken);
        let Around { is_nested, is_mixed_in, .. } = around;
        if !(self.visit)(Found { path: &self.path, at, holder, is_nested, is_keyed, is_mixed_in }) {
            return Err(Syntax::Stopped);
        }
        if opener == b'{' { self.within_record(json, &taken) } else { json.skip_unchecked() }
    }

    fn within(&mut self, json: &mut Cursor, around: Around, reach: Reach) -> Step<()> {
        let mut around = Around { is_listed: false, is_mixed_in: false, ..around };
        if json.peek() == b'{' {
            return json.members(|json, name| self.step(json, || Key::named(name), around));
        }
        around.is_listed = reach.is_pointed_at();
        around.is_mixed_in = matches!(self.finder.items(json.clone()), Ok(Items::Mixed));
        let mut positions = 0..;
        json.elements(|json| {
            let nth = positions.next().unwrap_or_default();
            self.step(json, || Key::Item(nth), around)
        })
    }

    fn step(&mut self, json: &mut Cursor, key: impl Fn() -> Key, around: Around) -> Step<()> {
        if !(b"[{".contains(&json.peek()) || around.is_listed) {
            return json.skip_unchecked();
        }
        self.path.push(key());
        let searched = self.value(json, around, false);
        self.path.pop();
        searched
    }

    /// Whether the value is rows of numbers whose name says that they are no boxes, such as a matrix.
    fn is_table_of_numbers(&self, json: &Cursor) -> bool {
        let mut inside = json.clone();
        let is_excused =
            matches!(self.path.last(), Some(Key::Name(name)) if names::is_no_inner(name));
        is_excused && inside.eat(b'[') && inside.peek() == b'['
    }
}
