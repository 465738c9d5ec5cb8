//! The ways that records lie in a JSON file.

use boxnest::Role;
use memchr::{memchr, memrchr};

use super::cursor::{Cursor, Step, Syntax};
use super::walker::{Lists, Walker};
use crate::decode::lines::{self, CutAt};
use crate::model::{Chunk, Code, Cutter, Problem, Records, Result, Span};
use crate::source::Input;
use std::borrow::Cow;

const RECORD_SEPARATOR: u8 = 0x1e;

/// How the records lie in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Each record is on a line of its own.
    Lines,
    /// Each record follows a record separator (RFC 7464).
    Separated,
    /// One after another, over any number of lines.
    Concatenated,
    /// In lists within the file's array or object.
    Lists,
}

/// The members of the file's object, or of the first in its array, as far as `head` goes.
pub fn first_members(head: &[u8]) -> Vec<(Vec<u8>, Cursor<'_>)> {
    let mut json = Cursor::at_start(head);
    let mut members = Vec::new();
    json.eat(b'[');
    let _as_far_as_it_goes = json.members(|json, key| {
        members.push((key.to_vec(), json.clone()));
        json.skip_unchecked()
    });
    members
}

impl Layout {
    /// The layout of a file whose object, if it has a list named `list`, is not itself a record.
    pub fn of(input: &mut Input, list: Option<&str>) -> Result<Self> {
        let first_end = loop {
            let mut json = Cursor::at_start(&input.window);
            // An array of numbers is a record itself.
            let mut inside = json.clone();
            let mut has_list = inside.eat(b'[') && !matches!(inside.peek(), b'-' | b'0'..=b'9');
            let walked = match json.peek() {
                b'{' => json.members(|json, key| {
                    has_list |=
                        list.is_some_and(|list| list.as_bytes() == key) && json.peek() == b'[';
                    if has_list { Err(Syntax::Stopped) } else { json.skip_unchecked() }
                }),
                _ if has_list => Ok(()),
                _ => json.skip_unchecked(),
            };
            match walked {
                _ if has_list => return Ok(Self::Lists),
                Err(Syntax::Ended) if !input.ended && !second_line_is_a_record(&input.window) => {
                    input.grow()?
                }
                walked => break walked.ok().map(|()| json.at),
            }
        };
        let mut json = Cursor::at_start(&input.window);
        json.peek();
        let is_one_line = first_end.is_some_and(|end| {
            let line_end = lines::end(json.text, json.at);
            json.text.get(end..line_end).is_some_and(|rest| matches!(rest.trim_ascii(), b"" | b","))
        });
        Ok(if json.text[..json.at].contains(&RECORD_SEPARATOR) {
            Self::Separated
        } else if is_one_line || second_line_is_a_record(json.text) {
            Self::Lines
        } else {
            Self::Concatenated
        })
    }

    /// Cuts a file into its top values, each of them whole.
    pub fn documents(input: Input) -> Box<dyn Cutter> {
        Box::new(Walker::new(input, None))
    }

    pub fn is_lines(self) -> bool {
        matches!(self, Self::Lines | Self::Separated)
    }

    pub fn cutter(self, input: Input, lists: impl Lists + 'static) -> Box<dyn Cutter> {
        match self {
            Self::Lines => Box::new(CutAt::new(input, lines::last_boundary)),
            Self::Separated => Box::new(CutAt::new(input, last_separated_boundary)),
            Self::Concatenated => Box::new(Walker::new(input, None)),
            Self::Lists => Box::new(Walker::new(input, Some(Box::new(lists)))),
        }
    }

    /// Calls `each` with every record's span, and its value as [`read_record`] gives it.
    #[inline(always)]
    pub fn each_record<'a, T>(
        &self,
        chunk: &'a Chunk,
        mut read: impl FnMut(&mut Cursor<'a>) -> Step<T>,
        mut each: impl FnMut(Span, Result<T, Vec<Problem>>) -> Result<()>,
    ) -> Result<()> {
        for &span in self.spans(chunk).iter() {
            each(span, read_record(chunk, span, &mut read)?)?;
        }
        Ok(())
    }

    pub fn spans(self, chunk: &Chunk) -> Cow<'_, [Span]> {
        match self {
            Self::Lines => lines::each(&chunk.text).map(Span::from).collect(),
            Self::Separated => separated(&chunk.text).collect(),
            _ => Cow::from(&chunk.items),
        }
    }
}

/// Reads one record with `read`. Broken syntax is a problem of that record alone, unless the file is
/// cut short there.
#[inline(always)]
pub fn read_record<'a, T>(
    chunk: &'a Chunk,
    span: Span,
    mut read: impl FnMut(&mut Cursor<'a>) -> Step<T>,
) -> Result<Result<T, Vec<Problem>>> {
    let text = &chunk.text[..];
    // The cursor sees past the record, as the fast paths want, unless that takes it too far.
    let mut visible = text;
    let value = loop {
        let mut json = Cursor::new(visible, span.start());
        json.eat(b',');
        let value = read(&mut json).and_then(|value| match text.get(json.at..span.end()) {
            Some(rest) if rest.is_empty() || matches!(rest.trim_ascii(), b"" | b",") => Ok(value),
            _ => Err(Syntax::Expected("the end of the record", json.at)),
        });
        if value.is_ok() || visible.len() == span.end() {
            break value;
        }
        visible = &text[..span.end()];
    };
    let is_unfinished = || chunk.is_last && span.end() == text.len() && !text.ends_with(b"\n");
    let why = match value {
        Ok(value) => Ok(value),
        Err(Syntax::Expected(what, at)) => {
            Err(format!("expected {what} at its byte {}", at - span.start() + 1))
        }
        Err(Syntax::Ended) if !is_unfinished() => Err("it ends too early".to_owned()),
        Err(fatal) => return Err(fatal.into_error(text.len())),
    };
    Ok(why.map_err(not_json))
}

#[cold]
fn not_json(why: String) -> Vec<Problem> {
    Problem::of_record(
        Code::NotANumber,
        Role::Inner,
        "record",
        format!("the record is not JSON: {why}; correct it"),
    )
}

/// Tells JSON Lines whose first line is broken from one value over many lines.
pub fn second_line_is_a_record(text: &[u8]) -> bool {
    let mut lines = lines::each(text).map(|line| text[line].trim_ascii_end());
    let first_is_open =
        lines.next().is_some_and(|line| line.ends_with(b"[") || line.ends_with(b":"));
    !first_is_open
        && lines.next().is_some_and(|line| line.starts_with(b"{") && line.ends_with(b"}"))
}

/// The last record need not wait for the next separator, if it is whole and ends its line.
fn last_separated_boundary(text: &[u8]) -> Option<usize> {
    let last = memrchr(RECORD_SEPARATOR, text)?;
    let mut json = Cursor::new(text, last);
    Some(if text.ends_with(b"\n") && json.skip_unchecked().is_ok() && json.is_at_end() {
        text.len()
    } else {
        last
    })
}

fn separated(text: &[u8]) -> impl Iterator<Item = Span> {
    let mut at = 0;
    let records = std::iter::from_fn(move || {
        let end =
            memchr(RECORD_SEPARATOR, text.get(at + 1..)?).map_or(text.len(), |len| at + 1 + len);
        Some(Span::from(std::mem::replace(&mut at, end)..end))
    });
    records.filter(|span| !Cursor::new(span.of(text), 0).is_at_end())
}

/// Offers the fields of a record: the members of the object at `span`, and then those of the first
/// few objects in it.
pub fn offer_members(text: &[u8], span: Span, record: usize, records: &mut Records) {
    if !records.fields.are_wanted() {
        return;
    }
    let mut object = Cursor::new(text, span.start());
    object.eat(b',');
    for inner in offer_own_members(object, record, records).into_iter().take(7) {
        offer_own_members(inner, record, records);
    }
}

/// Returns the members that are objects themselves.
fn offer_own_members<'a>(
    mut object: Cursor<'a>,
    record: usize,
    records: &mut Records,
) -> Vec<Cursor<'a>> {
    let mut objects = Vec::new();
    let _as_far_as_it_goes = object.members(|json, name| {
        if json.peek() == b'{' {
            objects.push(json.clone());
        }
        records.fields.offer(record, name, json.text()?);
        Ok(())
    });
    objects
}
