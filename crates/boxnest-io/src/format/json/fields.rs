//! A JSON record as a row of a table.

use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::{points, wkt};
use crate::decode::json::cursor::{Cursor, Step, unquoted};
use crate::decode::table::rows::{Row, key_of};
use crate::format::geojson::geometry::read_text;
use crate::model::{Escape, Records, Result, Span, Text, limits};
use crate::value::{Value, number, values_in};

/// A record's values, with those of its nested objects as `parent.name`.
#[derive(Clone, Default)]
pub struct Fields {
    /// The names of the fields, one after another, each followed by a zero byte.
    pub names: Vec<u8>,
    pub values: Vec<Span>,
}

impl Fields {
    pub fn read(&mut self, json: &mut Cursor) -> Step<()> {
        self.names.clear();
        self.values.clear();
        if json.peek() == b'{' {
            self.read_object(json, b"", 0)
        } else if is_corners_and_text(json.clone()) {
            let mut names = [&b"bbox"[..], b"text"].into_iter();
            json.elements(|json| self.read_value(json, &[names.next().unwrap_or(b"more")]))
        } else {
            self.read_value(json, &[b"bbox"])
        }
    }

    /// What the object around a list says of its image, which holds for each record in the list.
    pub fn of_image(owner: &mut Cursor) -> Self {
        let mut fields = Self::default();
        let _as_far_as_it_goes = owner.members(|json, key| match json.peek() {
            b'{' if key == b"image" => fields.read_object(json, b"image.", 1),
            b'"' if key == b"image" || key.eq_ignore_ascii_case(b"imagefilename") => {
                fields.read_value(json, &[key])
            }
            _ => json.skip_unchecked(),
        });
        fields
    }

    pub fn extend(&mut self, more: &Self) {
        self.names.extend(&more.names);
        self.values.extend(&more.values);
    }

    fn read_object(&mut self, json: &mut Cursor, prefix: &[u8], depth: usize) -> Step<()> {
        json.members(|json, key| {
            let is_nested =
                json.peek() == b'{' && depth < 2 && !key.starts_with(b"geom") && key.len() < 200;
            match is_nested {
                true => self.read_object(json, &[prefix, key, b"."].concat(), depth + 1),
                false => self.read_value(json, &[prefix, key]),
            }
        })
    }

    fn read_value(&mut self, json: &mut Cursor, name: &[&[u8]]) -> Step<()> {
        let value = json.text()?.span;
        if self.values.len() <= limits::COLUMNS {
            name.iter().for_each(|part| self.names.extend(part.iter().map(|&byte| byte.max(1))));
            self.names.push(0);
            self.values.push(value);
        }
        Ok(())
    }

    pub fn names(&self) -> Vec<String> {
        let names = self.names.split(|&byte| byte == 0).take(self.values.len());
        names.map(|name| String::from_utf8_lossy(name).into()).collect()
    }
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
}

impl Object<'_> {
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

    fn has_points(&self, column: usize) -> bool {
        points::is_list(unquoted(self.values[column].of(self.text)), 3)
    }

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()> {
        match self.values[column].of(self.text) {
            list @ [b'[', ..] => {
                points::read(list, shape);
                Ok(())
            }
            [b'"', wkt @ .., b'"'] => Ok(wkt::read(wkt, shape)?),
            _ => read_text(&mut self.at(column), shape),
        }
    }

    fn text(&self, column: usize, _: &mut Records) -> Text {
        Text::new(self.values[column], Escape::Json)
    }

    fn key(&self, column: usize) -> u64 {
        key_of(self.values[column].of(self.text))
    }
}
