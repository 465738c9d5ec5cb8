//! A JSON record as a row of a table.

use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::{points, wkt};
use crate::decode::json::cursor::{Cursor, Step, unquoted};
use crate::decode::table::place::BoxColumns;
use crate::decode::table::rivals::place_shown_by;
use crate::decode::table::row::Row;
use crate::decode::table::rows::key_of;
use crate::format::geojson::geometry::read_text;
use crate::model::{Bounds, Escape, Key, Records, Result, Span, Text, limits};
use crate::value::{Request, Value, number, values_in};

/// The levels of objects within a record whose members count as its own fields.
const LEVELS: usize = 2;

/// An object around records that has more fields than this is a map of names to things. The members of
/// further things are no fields of it.
const MOST_OF_ENCLOSING: usize = 200;

/// Stands between an object's name and its member's. Unlike a dot, it is in no name itself.
const WITHIN: u8 = 1;

/// A record's values, with those of its nested objects as `parent.name`.
#[derive(Clone, Default)]
pub struct Fields {
    /// The names of the fields, one after another, each followed by a zero byte.
    pub names: Vec<u8>,
    pub values: Vec<Span>,
    /// Whether a record that is a list has each item as a field, since the user names them by number.
    by_position: bool,
}

impl Fields {
    pub fn new(request: &Request) -> Self {
        let is_numbered = |columns: &Vec<String>| {
            columns.len() > 1 && columns.iter().all(|column| column.trim().parse::<usize>().is_ok())
        };
        let by_position = request.read.columns.as_ref().is_some_and(is_numbered);
        Self { by_position, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.names.clear();
        self.values.clear();
    }

    pub fn push(&mut self, name: &[u8], value: Span) {
        self.names.extend(plain(name));
        self.names.push(0);
        self.values.push(value);
    }

    /// Makes a bare list the one field. Its name is the same each time, and so mostly is there already.
    #[inline]
    pub fn set_bare(&mut self, value: Span) {
        match &mut self.values[..] {
            [only] if self.names == b"bbox\0" => *only = value,
            _ => {
                self.clear();
                self.push(b"bbox", value);
            }
        }
    }

    /// Whether what was read is a bare list, which is the box itself.
    pub fn is_bare(&self, json: &Cursor) -> bool {
        self.values.len() == 1
            && !self.by_position
            && json.text.get(json.at.wrapping_sub(1)) != Some(&b'}')
    }

    pub fn read(&mut self, json: &mut Cursor) -> Step<()> {
        self.read_levels(json, LEVELS)
    }

    /// As [`Self::read`], but `pass` moves past the value of each field of an object.
    #[inline]
    pub fn read_with(&mut self, json: &mut Cursor, pass: &mut impl Pass) -> Step<()> {
        if json.peek() != b'{' {
            return self.read(json);
        }
        self.clear();
        self.read_object(json, b"", LEVELS, pass)
    }

    /// Reads only the record's own members, for one whose objects are records themselves.
    pub fn read_shallow(&mut self, json: &mut Cursor) -> Step<()> {
        self.read_levels(json, 0)
    }

    fn read_levels(&mut self, json: &mut Cursor, levels: usize) -> Step<()> {
        self.names.clear();
        self.values.clear();
        if json.peek() == b'{' {
            self.read_object(json, b"", levels, &mut skip)
        } else if self.by_position && json.peek() == b'[' {
            let mut numbers = 1..;
            json.elements(|json| {
                let name = format!("item {}", numbers.next().unwrap_or_default());
                self.read_value(json, b"", name.as_bytes())
            })
        } else if is_corners_and_text(json.clone()) {
            let mut names = [&b"bbox"[..], b"text"].into_iter();
            json.elements(|json| self.read_value(json, b"", names.next().unwrap_or(b"more")))
        } else {
            self.read_value(json, b"", b"bbox")
        }
    }

    /// What the object around a list says of its image, which holds for each record in the list.
    pub fn of_image(owner: &mut Cursor) -> Self {
        let mut fields = Self::default();
        let _as_far_as_it_goes = owner.members(|json, key| match json.peek() {
            b'{' if key == b"image" => fields.read_object(json, b"image\x01", 1, &mut skip),
            b'"' if key == b"image" || key.eq_ignore_ascii_case(b"imagefilename") => {
                fields.read_value(json, b"", key)
            }
            _ => json.skip_unchecked(),
        });
        fields
    }

    /// The fields of an object that encloses records. Its lists of things are left out, and unread.
    pub fn of_enclosing(object: &mut Cursor) -> Self {
        let mut fields = Self::default();
        let _as_far_as_it_goes = object.members(|json, key| {
            if json.peek() != b'{' || fields.values.len() >= MOST_OF_ENCLOSING {
                return fields.read_if_flat(json, b"", key);
            }
            let prefix = prefix_within(b"", key);
            json.members(|json, key| fields.read_if_flat(json, &prefix, key))
        });
        fields
    }

    fn read_if_flat(&mut self, json: &mut Cursor, prefix: &[u8], name: &[u8]) -> Step<()> {
        let mut inside = json.clone();
        let has_things = inside.eat(b'[') && b"[{".contains(&inside.peek());
        if has_things || json.peek() == b'{' {
            return json.skip_unchecked();
        }
        self.read_value(json, prefix, name)
    }

    pub fn extend(&mut self, more: &Self) {
        self.names.extend(&more.names);
        self.values.extend(&more.values);
    }

    fn read_object(
        &mut self,
        json: &mut Cursor,
        prefix: &[u8],
        levels: usize,
        pass: &mut impl Pass,
    ) -> Step<()> {
        json.members(|json, key| {
            let is_nested = json.peek() == b'{' && levels > 0;
            if is_nested && !key.starts_with(b"geom") && key.len() < 200 {
                return self.read_object(json, &prefix_within(prefix, key), levels - 1, pass);
            }
            let start = json.at;
            pass(json)?;
            self.add(prefix, key, (start..json.at).into());
            Ok(())
        })
    }

    fn read_value(&mut self, json: &mut Cursor, prefix: &[u8], name: &[u8]) -> Step<()> {
        let value = json.text()?.span;
        self.add(prefix, name, value);
        Ok(())
    }

    #[inline]
    fn add(&mut self, prefix: &[u8], name: &[u8], value: Span) {
        if self.values.len() <= limits::COLUMNS {
            self.names.extend(prefix);
            self.push(name, value);
        }
    }

    fn raw_names(&self) -> impl Iterator<Item = &[u8]> {
        self.names.split(|&byte| byte == 0).take(self.values.len())
    }

    pub fn names(&self) -> Vec<String> {
        let spell = |name| String::from_utf8_lossy(name).replace(char::from(WITHIN), ".");
        self.raw_names().map(spell).collect()
    }

    /// The names on the way from the record to a field.
    pub fn way_to(&self, column: usize) -> Vec<Key> {
        let name = self.raw_names().nth(column).unwrap_or_default();
        name.split(|&byte| byte == WITHIN).map(Key::named).collect()
    }

    /// How many objects within the record a field lies in.
    pub fn depth(&self, column: usize) -> usize {
        let name = self.raw_names().nth(column).unwrap_or_default();
        name.iter().filter(|&&byte| byte == WITHIN).count()
    }

    pub fn row<'a>(&'a self, text: &'a [u8]) -> Object<'a> {
        Object::new(text, &self.values)
    }
}

/// Moves past a value, and checks its syntax.
pub trait Pass: FnMut(&mut Cursor) -> Step<()> {}

impl<F: FnMut(&mut Cursor) -> Step<()>> Pass for F {}

#[inline]
fn skip(json: &mut Cursor) -> Step<()> {
    json.skip().map(drop)
}

/// What the names of an object's members start with.
fn prefix_within(prefix: &[u8], name: &[u8]) -> Vec<u8> {
    prefix.iter().copied().chain(plain(name)).chain([WITHIN]).collect()
}

/// A name without the bytes that have a meaning among [`Fields::names`].
fn plain(name: &[u8]) -> impl Iterator<Item = u8> {
    name.iter().map(|&byte| byte.max(WITHIN + 1))
}

/// Whether an array is `[corners, "text", …]` or `[corners, ["text", …]]`, as OCR engines give them.
fn is_corners_and_text(mut json: Cursor) -> bool {
    let has_corners = json.eat(b'[')
        && json.peek() == b'['
        && json.skip().is_ok_and(|first| points::is_list(first, 3));
    has_corners
        && json.eat(b',')
        && (json.peek() == b'"' || (json.eat(b'[') && json.peek() == b'"'))
}

pub struct Object<'a> {
    pub text: &'a [u8],
    pub values: &'a [Span],
    /// How its strings are spelt in the file.
    pub escape: Escape,
}

impl<'a> Object<'a> {
    pub fn new(text: &'a [u8], values: &'a [Span]) -> Self {
        Self { text, values, escape: Escape::Json }
    }

    fn at(&self, column: usize) -> Cursor<'_> {
        Cursor::new(self.text, self.values[column].start())
    }
}

impl Row for Object<'_> {
    fn plain_number(&self, column: usize) -> Option<f64> {
        number::prefix(self.text, self.values[column].start()).map(|(value, _)| value)
    }

    fn value(&self, column: usize) -> (Value, Span) {
        self.at(column).value().unwrap_or_default()
    }

    fn values(&self, column: usize) -> Vec<(Value, Span)> {
        let [b'"', inside @ .., b'"'] = self.values[column].of(self.text) else {
            return self.at(column).values().unwrap_or_default();
        };
        values_in(self.text, inside)
    }

    fn written(&self, column: usize) -> Option<(&[u8], Span)> {
        Some((self.text, Span::within(self.text, unquoted(self.values[column].of(self.text)))))
    }

    #[inline]
    fn four_numbers(&self, column: usize) -> Option<(Bounds, [Span; 4])> {
        self.at(column).four_numbers()
    }

    fn has_points(&self, column: usize) -> bool {
        points::is_list(unquoted(self.values[column].of(self.text)), 3)
    }

    #[inline]
    fn place_shown(&self, column: usize) -> Option<BoxColumns> {
        match self.values[column].of(self.text) {
            string @ [b'"', .., b')' | b']', b'"'] => place_shown_by(unquoted(string), column),
            nested @ [b'[' | b'{', ..] => place_shown_by(nested, column),
            _ => None,
        }
    }

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()> {
        match self.values[column].of(self.text) {
            list @ ([b'[', ..] | [b'"', b'[' | b'(', ..]) => {
                points::read(unquoted(list), shape);
                Ok(())
            }
            [b'"', wkt @ .., b'"'] => Ok(wkt::read(wkt, shape)?),
            _ => read_text(&mut self.at(column), shape),
        }
    }

    fn text(&self, column: usize, _: &mut Records) -> Text {
        Text::new(self.values[column], self.escape)
    }

    fn key(&self, column: usize) -> u64 {
        key_of(self.values[column].of(self.text))
    }
}
