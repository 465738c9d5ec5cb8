//! Faults in one record. A fault that ends a file is an `Error`.

use std::fmt;

use super::bounds::Bounds;
use super::message::{Message, Spelling};
use boxnest::Role;
use serde::Serialize;
use serde::ser::{SerializeStruct, Serializer};

/// A valid box, or why there is none.
pub type Parsed = Result<Bounds, Vec<Problem>>;

/// A record's box; `None` if it is empty.
pub type Inner = Result<Option<Bounds>, Vec<Problem>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Missing,
    NotANumber,
    NotFinite,
    Inverted,
}

/// What a problem is about, where a report treats that apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The record as a whole, so that the text is a sentence of its own.
    Record,
    /// One of its boxes, whose role goes before the text.
    Box,
    /// A box whose west is east of its east, as if it wrapped around the globe.
    Antimeridian,
    /// A box whose corners are inverted, but whose last two numbers would do as a size. Only a box
    /// that was taken for corners because nothing said otherwise has this cause.
    MayBeSize,
}

/// One reason why a pair of boxes gets no verdict.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub code: Code,
    pub role: Role,
    pub field: &'static str,
    pub cause: Cause,
    pub text: Message,
}

impl Problem {
    /// The only problem of a record.
    pub fn of_record(
        code: Code,
        role: Role,
        field: &'static str,
        text: impl Into<Message>,
    ) -> Vec<Self> {
        vec![Self { code, role, field, cause: Cause::Record, text: text.into() }]
    }

    /// The only problem of a box.
    pub fn of_box(
        code: Code,
        role: Role,
        field: &'static str,
        text: impl Into<Message>,
    ) -> Vec<Self> {
        vec![Self { code, role, field, cause: Cause::Box, text: text.into() }]
    }

    /// The problem of a record that has no stored bbox to be checked in.
    pub fn no_stored_bbox() -> Vec<Self> {
        Self::of_record(Code::Missing, Role::Outer, "bbox", "the record stores no bbox; add one")
    }

    /// The problem of a drawn shape that has no list of points.
    pub fn no_points() -> Vec<Self> {
        Self::of_record(Code::Missing, Role::Inner, "points", "the shape has no points; add them")
    }

    /// The problem of something of an unknown kind, in a place where a file has its shapes.
    pub fn unknown_kind(kind: &[u8]) -> Vec<Self> {
        let why = format!(
            "{} is no kind of shape that boxnest knows, so it was not checked; export it as a \
             polygon, or take it out",
            excerpt(kind)
        );
        Self::of_record(Code::Missing, Role::Inner, "record", why)
    }

    /// Puts the options in its text into words, for a front end that does not spell them as flags.
    pub fn respell(&mut self, spelling: Spelling) {
        self.text = self.text.spell(spelling).into();
    }

    /// Several problems as one line.
    pub fn join(problems: &[Self]) -> String {
        problems.iter().map(Self::to_string).collect::<Vec<_>>().join(". ")
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause {
            Cause::Record => self.text.fmt(f),
            _ => write!(f, "{} {}", self.role, self.text),
        }
    }
}

impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut problem = serializer.serialize_struct("Problem", 4)?;
        problem.serialize_field("code", &self.code)?;
        problem.serialize_field("box", &self.role)?;
        problem.serialize_field("field", self.field)?;
        problem.serialize_field("message", &self.to_string())?;
        problem.end()
    }
}

/// The start of some input, quoted for a message.
pub fn excerpt(text: &[u8]) -> String {
    let more = if text.len() > 40 { "…" } else { "" };
    format!("\"{}{more}\"", String::from_utf8_lossy(&text[..text.len().min(40)]))
}
