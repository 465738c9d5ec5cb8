//! The lists of a format whose records lie under fixed names.

use super::cursor::Cursor;
use super::records::first_members;
use super::walker::{Course, Lists, Stop};
use crate::model::{Error, Key, Result, excerpt, message};

/// A file's array, or the arrays of its object that have these names. A tag is a name's place.
pub struct Named {
    names: &'static [&'static str],
    summaries: &'static [&'static str],
    /// The members by which a record is known. Any other list whose items have one is an error.
    signs: &'static [&'static str],
    /// The lists that are known to hold no records, whatever members their items have.
    others: &'static [&'static str],
    /// A list that is an error once records have been seen.
    too_late: Option<&'static str>,
    /// Whether the current document has had a list of records, and whether any has.
    has_list: bool,
    has_had_list: bool,
}

impl Named {
    pub fn new(names: &'static [&'static str]) -> Self {
        Self {
            names,
            summaries: &[],
            signs: &[],
            others: &[],
            too_late: None,
            has_list: false,
            has_had_list: false,
        }
    }

    pub fn summed_up_by(self, summaries: &'static [&'static str]) -> Self {
        Self { summaries, ..self }
    }

    pub fn known_by(self, signs: &'static [&'static str], others: &'static [&'static str]) -> Self {
        Self { signs, others, ..self }
    }

    /// For a format that has taken the first list of this name for the only one.
    pub fn never_followed_by(self, too_late: Option<&'static str>) -> Self {
        Self { too_late, ..self }
    }

    /// Whether a member of the file's object, which is not read, holds records all the same.
    fn is_stray(&self, name: &str, value: &Cursor) -> bool {
        let is_sign = |key: &[u8]| self.signs.iter().any(|sign| sign.as_bytes() == key);
        let members = || first_members(&value.text[value.at..]);
        !self.others.contains(&name) && members().iter().any(|(key, _)| is_sign(key))
    }
}

impl Lists for Named {
    fn choose(&mut self, path: &[Key], mut value: Cursor) -> Result<Course, Stop> {
        let tag = match (path, value.peek()) {
            ([], b'{') => return Ok(Course::Enter),
            ([], _) => Some(0),
            ([Key::Name(name)], b'{')
                if self.summaries.iter().any(|way| way.split('.').next() == Some(name)) =>
            {
                return Ok(Course::Enter);
            }
            ([Key::Name(name)], b'[') => self.names.iter().position(|known| known == name),
            _ => None,
        };
        if let ([Key::Name(name)], None) = (path, tag)
            && self.is_stray(name, &value)
        {
            return Err(Stop::Refused(Error::new(message!(
                "{} holds shapes too, which this format has no place for; move them into \"{}\", \
                 or read the file as plain JSON with `--key`",
                excerpt(name.as_bytes()),
                self.names[0],
            ))));
        }
        if let [Key::Name(name)] = path
            && self.has_had_list
            && self.too_late == Some(name)
        {
            return Err(Stop::Refused(Error::new(message!(
                "has a second list of {}; put them all in one list, or split the file here",
                name
            ))));
        }
        self.has_list |= tag.is_some();
        self.has_had_list |= tag.is_some();
        Ok(tag.map_or(Course::Skip, Course::Records))
    }

    fn summaries(&self) -> &'static [&'static str] {
        self.summaries
    }

    fn end_document(&mut self) -> Result<()> {
        let why = || message!("this object has no \"{}\" list; check `--format`", self.names[0]);
        if std::mem::take(&mut self.has_list) { Ok(()) } else { Err(Error::unrecognised(why())) }
    }
}
