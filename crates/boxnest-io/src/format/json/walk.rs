//! The walk that decides what is a record in plain JSON.
//!
//! [`Walk::decide`] says what one value is, and nothing else does. The survey and the decoder walk whole
//! values with it. The cutter, which may see only the start of a value, asks it one value at a time.

use super::finder::{Finder, Holder, Items};
use super::keys::Reach;
use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::decode::table::names;
use crate::model::{Key, Span, limits};

/// What a value is.
pub enum Verdict {
    /// A key leads to it. If it has no box, it is an invalid record.
    Record(Holder),
    /// A key points at this list, so each of its items is a record.
    Records,
    /// A key points at this list, but it mixes text and boxes, and so is the fields of one thing.
    Mixed,
    /// It holds a box that the keys or the user's `--columns` leave out.
    Unread(Holder),
    /// It has no box of its own. There may be some within it.
    NoBox,
}

/// Something that holds a box, or that a key says should.
pub struct Found<'a> {
    pub path: &'a [Key],
    /// Where its value starts.
    pub at: usize,
    /// Where each object starts that the walk has entered on the way to it, the outermost first.
    pub enclosing: &'a [usize],
    pub holder: Holder,
    /// Whether it lies within something else that was found.
    pub is_nested: bool,
    /// Whether one of the keys leads to it.
    pub is_record: bool,
    /// Whether it is one of a list that mixes text and boxes, so that only its position tells it.
    pub is_mixed_in: bool,
}

/// Takes each find, and returns whether the walk goes on.
pub type Visit<'v> = dyn FnMut(Found) -> bool + 'v;

/// What surrounds a value.
#[derive(Clone, Copy, Default)]
pub struct Around<'t> {
    /// The values that the nearest record around it accounts for.
    taken: &'t [Span],
    is_nested: bool,
    /// Whether it is an item of a list of records.
    is_listed: bool,
    is_mixed_in: bool,
    /// As for [`Finder::holder`].
    splits: bool,
}

impl<'t> Around<'t> {
    /// For a value that lies in no record. `splits` is as for [`Finder::holder`].
    pub fn nothing(splits: bool) -> Self {
        Self { splits, ..Self::default() }
    }

    fn record(taken: &'t [Span]) -> Self {
        Self { taken, is_nested: true, ..Self::default() }
    }

    fn has_taken(&self, at: usize) -> bool {
        self.taken.iter().any(|span| span.start() == at)
    }
}

pub struct Walk<'a> {
    finder: &'a mut Finder,
    keys: &'a [String],
    /// The way to the value that the walk is at.
    path: Vec<Key>,
    enclosing: Vec<usize>,
    /// Whether a `*` at the end of a key has met an object with a box, so that its fellows must have one.
    pub has_members: bool,
}

impl<'a> Walk<'a> {
    /// A walk that starts at the end of `path`.
    pub fn new(finder: &'a mut Finder, keys: &'a [String], path: &[Key]) -> Self {
        Self { finder, keys, path: path.into(), enclosing: Vec::new(), has_members: false }
    }
}

/// Deciding.
impl Walk<'_> {
    /// What the value at the end of the path is. `reach` is how the keys bear on it.
    pub fn decide(&mut self, value: &Cursor, reach: Reach, around: Around) -> Step<Verdict> {
        if around.is_listed {
            let holder = self.own_box(value, Around { splits: false, ..around })?;
            return Ok(Verdict::Record(holder.unwrap_or_default()));
        }
        let opener = value.clone().peek();
        if opener == b'{' && reach.is_pointed_at() {
            return self.decide_chosen_object(value, reach, around);
        }
        if opener == b'[' && (reach.is_pointed_at() || self.has_starred_objects(value, reach)) {
            return self.decide_chosen_list(value, reach);
        }
        let splits = around.splits || reach.is_deep;
        Ok(match self.own_box(value, Around { splits, ..around })? {
            Some(holder) if reach.is_deep && holder.is_wanted => Verdict::Record(holder),
            Some(holder) => Verdict::Unread(holder),
            None => Verdict::NoBox,
        })
    }

    fn own_box(&mut self, value: &Cursor, around: Around) -> Step<Option<Holder>> {
        match self.finder.holder(value.clone(), &self.path, around.splits) {
            Ok(holder) => Ok(holder.filter(|holder| !is_a_field(holder, around))),
            Err(too_deep @ Syntax::TooDeep(_)) => Err(too_deep),
            // What is broken, or too large to be seen whole, may still have records within.
            Err(_) => Ok(None),
        }
    }

    fn decide_chosen_object(
        &mut self,
        object: &Cursor,
        reach: Reach,
        around: Around,
    ) -> Step<Verdict> {
        let holder = self.finder.holder(object.clone(), &[Key::Item(0)], false)?;
        if let Some(holder) = holder {
            self.has_members = true;
            let is_a_field = is_a_field(&holder, around) && !reach.is_named;
            return Ok(if is_a_field { Verdict::NoBox } else { Verdict::Record(holder) });
        }
        let is_empty = first_in(object) == b'}';
        let must_have_box = !is_empty && (reach.is_named || self.has_members);
        Ok(if must_have_box { Verdict::Record(Holder::default()) } else { Verdict::NoBox })
    }

    fn decide_chosen_list(&mut self, list: &Cursor, reach: Reach) -> Step<Verdict> {
        if matches!(first_in(list), b'-' | b'0'..=b'9') {
            let is_box = reach.is_named || self.finder.holder(list.clone(), &[], false)?.is_some();
            return Ok(if is_box { Verdict::Record(Holder::default()) } else { Verdict::NoBox });
        }
        let is_mixed = !self.path.is_empty() && self.finder.items(list.clone())? == Items::Mixed;
        Ok(if is_mixed { Verdict::Mixed } else { Verdict::Records })
    }

    /// Whether this is a list of objects, and a key ends on each of them with `*`.
    fn has_starred_objects(&self, list: &Cursor, reach: Reach) -> bool {
        let any_item = || [&self.path[..], &[Key::Item(usize::MAX)]].concat();
        reach.ends_next && first_in(list) == b'{' && Reach::of(self.keys, &any_item()).is_starred
    }
}

/// An object whose box is that of the record around it is no second record.
fn is_a_field(holder: &Holder, around: Around) -> bool {
    holder.taken.first().is_some_and(|span| around.has_taken(span.start()))
}

/// The first byte within a list or an object.
fn first_in(value: &Cursor) -> u8 {
    let mut inside = value.clone();
    inside.peek();
    inside.at += 1;
    inside.peek()
}

/// Walking. Each method moves past its value. An error means only that the walk ends there.
impl Walk<'_> {
    /// Visits a value and all within it.
    pub fn value(&mut self, json: &mut Cursor, around: Around, visit: &mut Visit) -> Step<()> {
        let opener = json.peek();
        let at = json.at;
        if !(b"[{".contains(&opener) || around.is_listed) || around.has_taken(at) {
            return json.skip_unchecked();
        }
        if self.path.len() >= limits::DEPTH {
            return Err(Syntax::TooDeep(at));
        }
        let reach = Reach::of(self.keys, &self.path);
        if around.is_nested && !reach.is_pointed_at() && self.is_table_of_numbers(json) {
            return json.skip_unchecked();
        }
        let verdict = self.decide(json, reach, around)?;
        let is_record = matches!(verdict, Verdict::Record(_));
        let is_listed = matches!(verdict, Verdict::Records | Verdict::Mixed);
        let (Verdict::Record(holder) | Verdict::Unread(holder)) = verdict else {
            return self.within(json, Around { is_listed, splits: false, ..around }, visit);
        };
        let taken = [&holder.taken[..], around.taken].concat();
        let Around { is_nested, is_mixed_in, .. } = around;
        let Self { path, enclosing, .. } = self;
        if !visit(Found { path, at, enclosing, holder, is_nested, is_record, is_mixed_in }) {
            return Err(Syntax::Stopped);
        }
        if opener == b'{' { self.within_record(json, &taken, visit) } else { json.skip_unchecked() }
    }

    /// Visits what lies within a record, but for the values that it has `taken`.
    pub fn within_record(
        &mut self,
        json: &mut Cursor,
        taken: &[Span],
        visit: &mut Visit,
    ) -> Step<()> {
        self.within(json, Around::record(taken), visit)
    }

    fn within(&mut self, json: &mut Cursor, mut around: Around, visit: &mut Visit) -> Step<()> {
        if json.peek() == b'{' {
            around.is_mixed_in = false;
            self.enclosing.push(json.at);
            let walked =
                json.members(|json, name| self.step(json, || Key::named(name), around, visit));
            self.enclosing.pop();
            return walked;
        }
        around.is_mixed_in = matches!(self.finder.items(json.clone()), Ok(Items::Mixed));
        let mut positions = 0..;
        json.elements(|json| {
            let nth = positions.next().unwrap_or_default();
            self.step(json, || Key::Item(nth), around, visit)
        })
    }

    fn step(
        &mut self,
        json: &mut Cursor,
        key: impl Fn() -> Key,
        around: Around,
        visit: &mut Visit,
    ) -> Step<()> {
        if !(b"[{".contains(&json.peek()) || around.is_listed) {
            return json.skip_unchecked();
        }
        self.path.push(key());
        let walked = self.value(json, around, visit);
        self.path.pop();
        walked
    }

    /// Whether the value is rows of numbers whose name says that they are no boxes, such as a matrix.
    fn is_table_of_numbers(&self, json: &Cursor) -> bool {
        let mut inside = json.clone();
        let is_excused =
            matches!(self.path.last(), Some(Key::Name(name)) if names::is_no_inner(name));
        is_excused && inside.eat(b'[') && inside.peek() == b'['
    }
}
