//! Cuts JSON documents at the ends of their records, without holding a whole list.

use super::cursor::{Cursor, Step, Syntax};
use crate::model::{Chunk, Cutter, Error, Part, Result, Span, message};
use crate::source::{CHUNK_BYTES, Input};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Values,
    BetweenDocuments,
    InObject {
        is_first: bool,
    },
    /// `tag` is `None` in a list that holds no records.
    InList {
        tag: Option<usize>,
        is_first: bool,
        in_object: bool,
    },
}

pub struct Walker {
    input: Input,
    walk: Walk,
}

struct Walk {
    names: Vec<Vec<u8>>,
    state: State,
    has_list: bool,
}

impl Walker {
    /// With no names of lists, the values of the file are its records.
    pub fn new(input: Input, names: Vec<Vec<u8>>) -> Self {
        let state = if names.is_empty() { State::Values } else { State::BetweenDocuments };
        Self { input, walk: Walk { names, state, has_list: false } }
    }
}

impl State {
    fn part(self) -> (Part, usize) {
        match self {
            Self::Values => (Part::Records, 0),
            Self::InList { tag: Some(tag), is_first, .. } => (Part::List { opens: is_first }, tag),
            _ => (Part::Scaffold, 0),
        }
    }
}

impl Cutter for Walker {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        self.input.fill(CHUNK_BYTES)?;
        loop {
            let (part, tag) = self.walk.state.part();
            let (len, stop) = self.walk.advance(&self.input.window, &mut chunk.items);
            let window_len = self.input.window.len();
            let is_between = matches!(self.walk.state, State::Values | State::BetweenDocuments);
            let is_done = || is_between && Cursor::at_start(&self.input.window).is_at_end();
            match stop {
                _ if len > 0 => self.input.give(len, part, chunk),
                Ok(()) => continue,
                Err(Syntax::Ended) if !self.input.ended => {
                    self.input.grow()?;
                    continue;
                }
                Err(_) if is_done() => self.input.give(window_len, Part::Scaffold, chunk),
                Err(syntax) => {
                    self.input.give(window_len, Part::Scaffold, chunk);
                    return Err(self.walk.explain(syntax, window_len));
                }
            }
            chunk.tag = tag;
            return Ok(!chunk.text.is_empty());
        }
    }
}

const NO_LIST: &str = "a list of records";

impl Walk {
    /// Walks `text` for as long as it is one part of the file. Returns how far, and why no further.
    fn advance(&mut self, text: &[u8], items: &mut Vec<Span>) -> (usize, Step<()>) {
        let mut json = Cursor::at_start(text);
        let is_scaffold = self.state.part().0 == Part::Scaffold;
        let mut len = 0;
        loop {
            let start = json.at;
            match self.step(&mut json) {
                Ok((next, is_record)) => {
                    self.state = next;
                    items.extend(is_record.then(|| Span::from(start..json.at)));
                    len = json.at;
                    if is_scaffold != (next.part().0 == Part::Scaffold) {
                        return (len, Ok(()));
                    }
                }
                Err(syntax) => return (len, Err(syntax)),
            }
        }
    }

    /// Takes one step, which is whole or an error. Returns the next state, and whether it passed a record.
    #[inline]
    fn step(&mut self, json: &mut Cursor) -> Step<(State, bool)> {
        let list = |tag, in_object| State::InList { tag, is_first: true, in_object };
        Ok(match self.state {
            State::Values => (json.skip_unchecked().map(|()| State::Values)?, true),
            State::BetweenDocuments if json.eat(b'[') => (list(Some(0), false), false),
            State::BetweenDocuments => {
                json.expect(b'{', "an object or an array")?;
                self.has_list = false;
                (State::InObject { is_first: true }, false)
            }
            State::InObject { .. } if json.eat(b'}') => match self.has_list {
                true => (State::BetweenDocuments, false),
                false => return Err(Syntax::Expected(NO_LIST, json.at - 1)),
            },
            State::InObject { is_first } => {
                if !is_first {
                    json.expect(b',', "a comma or }")?;
                }
                let key = json.key()?;
                let tag = self.names.iter().position(|name| *name == *key);
                let is_list = json.peek() == b'[';
                if is_list && (tag.is_some() || json.clone().skip_unchecked().is_err()) {
                    self.has_list |= tag.is_some();
                    json.at += 1;
                    (list(tag, true), false)
                } else {
                    whole_value(json)?;
                    (State::InObject { is_first: false }, false)
                }
            }
            // The bracket belongs to the scaffold, so a list of records is left before it.
            State::InList { tag, is_first, in_object } if json.clone().eat(b']') => match tag {
                Some(_) => (State::InList { tag: None, is_first, in_object }, false),
                None => {
                    json.eat(b']');
                    (
                        if in_object {
                            State::InObject { is_first: false }
                        } else {
                            State::BetweenDocuments
                        },
                        false,
                    )
                }
            },
            State::InList { tag, is_first, in_object } => {
                if !is_first {
                    json.expect(b',', "a comma or ]")?;
                }
                whole_value(json)?;
                (State::InList { tag, is_first: false, in_object }, tag.is_some())
            }
        })
    }

    fn explain(&self, syntax: Syntax, text_len: usize) -> Error {
        match (syntax, self.names.first()) {
            (Syntax::Expected(NO_LIST, at), Some(name)) => {
                let name = String::from_utf8_lossy(name);
                Error::unrecognised(message!(
                    "this object has no \"{}\" list; check `--format`",
                    name
                ))
                .at(at)
            }
            _ => syntax.into_error(text_len),
        }
    }
}

/// A number is known to be whole only once the mark after it is seen.
#[inline]
fn whole_value(json: &mut Cursor) -> Step<()> {
    json.skip_unchecked()?;
    let mut ahead = json.clone();
    if matches!(ahead.peek(), b',' | b']' | b'}') {
        Ok(())
    } else {
        Err(ahead.expected("a comma or a closing bracket"))
    }
}
