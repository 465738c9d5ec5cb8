//! Cuts JSON documents at the ends of their records, without holding a whole list.

use std::fmt::Write;

use super::cursor::{Cursor, Step, Syntax};
use crate::model::{Chunk, Content, Cutter, Error, List, Note, Result, Span, limits, message};
use crate::source::{CHUNK_BYTES, Input};

/// An object with more lists than this is a map of names to lists, and none runs beside another.
const MOST_MEMBERS: usize = 1000;

/// One step on the way from a document to a value in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Name(String),
    Item(usize),
}

impl Key {
    pub fn named(name: &[u8]) -> Self {
        Self::Name(String::from_utf8_lossy(name).into())
    }

    /// A way as `--key` takes it.
    pub fn spell(path: &[Self]) -> String {
        let mut text = String::new();
        for (nth, key) in path.iter().enumerate() {
            let name = if let Self::Name(name) = key { name } else { "*" };
            let _ = write!(text, "{}{name}", if nth == 0 { "" } else { "." });
        }
        text
    }
}

pub enum Choice {
    /// A list of records, with the format's tag for it.
    Records(usize),
    /// The value may hold lists of records, so the walker goes into it.
    Enter,
    /// The walker goes into this object too, and must not split it between chunks.
    EnterWhole,
    /// It holds none. If it is too large to step over, its parts are asked about all the same.
    Skip,
}

/// Why a walk goes no further.
pub enum Stop {
    Syntax(Syntax),
    Refused(Error),
}

impl From<Syntax> for Stop {
    fn from(syntax: Syntax) -> Self {
        Self::Syntax(syntax)
    }
}

/// Says where a format's records lie.
pub trait Lists: Send {
    /// For an object or an array, of which the cursor may see only the start. It may be asked twice.
    fn choose(&mut self, path: &[Key], value: Cursor) -> Result<Choice, Stop>;

    /// The ways to the numbers that count a document's records.
    fn counts(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a list as long as one of records, in the same object, may run side by side with it.
    fn has_twins(&self) -> bool {
        false
    }

    fn end_document(&mut self) -> Result<()> {
        Ok(())
    }

    fn end_file(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A file's array, or the arrays of its object that have these names. A tag is a name's place.
pub struct Named {
    names: &'static [&'static str],
    counts: &'static [&'static str],
    has_list: bool,
}

impl Named {
    pub fn new(names: &'static [&'static str]) -> Self {
        Self { names, counts: &[], has_list: false }
    }

    pub fn counted_by(self, counts: &'static [&'static str]) -> Self {
        Self { counts, ..self }
    }
}

impl Lists for Named {
    fn choose(&mut self, path: &[Key], mut value: Cursor) -> Result<Choice, Stop> {
        let tag = match (path, value.peek()) {
            ([], b'{') => return Ok(Choice::Enter),
            ([], _) => Some(0),
            ([Key::Name(name)], b'{')
                if self.counts.iter().any(|way| way.split('.').next() == Some(name)) =>
            {
                return Ok(Choice::Enter);
            }
            ([Key::Name(name)], b'[') => self.names.iter().position(|known| known == name),
            _ => None,
        };
        self.has_list |= tag.is_some();
        Ok(tag.map_or(Choice::Skip, Choice::Records))
    }

    fn counts(&self) -> &'static [&'static str] {
        self.counts
    }

    fn end_document(&mut self) -> Result<()> {
        let why = || message!("this object has no \"{}\" list; check `--format`", self.names[0]);
        if std::mem::take(&mut self.has_list) { Ok(()) } else { Err(Error::unrecognised(why())) }
    }
}

/// An object or an array that the walk is in.
struct Open {
    is_object: bool,
    /// The members or items so far.
    len: usize,
    /// The format's tag, if this is a list of records.
    tag: Option<usize>,
    /// Where it lies, if all of it is in the chunk.
    whole: Option<Span>,
    serial: u64,
    /// For an object, the lists in it.
    members: Vec<Member>,
}

struct Member {
    name: String,
    len: usize,
    /// The list's number in the file, if this is a list of records.
    serial: Option<u64>,
}

pub struct Walker {
    input: Input,
    walk: Walk,
}

struct Walk {
    /// With none, the values of the file are its records.
    lists: Option<Box<dyn Lists>>,
    stack: Vec<Open>,
    /// The way to the top of the stack.
    path: Vec<Key>,
    entered: u64,
}

impl Walker {
    pub fn new(input: Input, lists: Option<Box<dyn Lists>>) -> Self {
        Self { input, walk: Walk::new(lists) }
    }
}

/// The lists and records that can be seen in the head of a file. The chunk has no text of its own.
pub fn walk_head(head: &[u8], lists: impl Lists + 'static) -> Chunk {
    let mut walk = Walk::new(Some(Box::new(lists)));
    let mut chunk = Chunk::default();
    walk.advance(head, false, &mut chunk);
    chunk
}

impl Cutter for Walker {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        self.input.borrow_memory(chunk);
        self.input.fill(CHUNK_BYTES)?;
        loop {
            let (len, stop) = self.walk.advance(&self.input.window, true, chunk);
            let whole = self.input.window.len();
            let error = match stop {
                Stop::Refused(error) => error.at(len),
                Stop::Syntax(_) if len > 0 => {
                    self.input.give(len, Content::Records, chunk);
                    return Ok(true);
                }
                Stop::Syntax(Syntax::Ended) if !self.input.ended => {
                    self.input.grow()?;
                    continue;
                }
                _ if self.walk.stack.is_empty()
                    && Cursor::at_start(&self.input.window).is_at_end() =>
                {
                    self.walk.lists.as_mut().map(|lists| lists.end_file()).transpose()?;
                    self.input.give(whole, Content::Records, chunk);
                    return Ok(whole > 0);
                }
                Stop::Syntax(syntax) => syntax.into_error(whole),
            };
            self.input.give(whole, Content::Records, chunk);
            return Err(error);
        }
    }
}

impl Walk {
    fn new(lists: Option<Box<dyn Lists>>) -> Self {
        Self { lists, stack: Vec::new(), path: Vec::new(), entered: 0 }
    }

    /// Returns how far it got in `text`, and why no further.
    fn advance(&mut self, text: &[u8], has_next: bool, chunk: &mut Chunk) -> (usize, Stop) {
        self.stack.iter_mut().for_each(|open| open.whole = None);
        chunk.lists.clear();
        self.begin_list(chunk);
        let mut json = Cursor::at_start(text);
        let mut len = 0;
        loop {
            match self.step(&mut json, has_next && len > 0, chunk) {
                Ok(()) => len = json.at,
                Err(stop) => return (len, stop),
            }
        }
    }

    fn begin_list(&self, chunk: &mut Chunk) {
        let mut opens = self.stack.iter().rev();
        if let Some(&Open { tag: Some(tag), serial, .. }) = opens.next() {
            let first = chunk.items.len();
            let owner = opens.next().and_then(|owner| owner.whole);
            chunk.lists.push(List {
                items: first..first,
                tag,
                key: Key::spell(&self.path),
                owner,
                serial,
            });
        }
    }

    /// Takes one step, which is whole or changes nothing.
    #[inline]
    fn step(&mut self, json: &mut Cursor, can_wait: bool, chunk: &mut Chunk) -> Result<(), Stop> {
        let start = json.at;
        let depth = self.stack.len();
        let Some(open) = self.stack.last_mut() else {
            return match (&self.lists, json.peek()) {
                (None, _) => {
                    Ok(json.skip_unchecked().map(|()| chunk.items.push((start..json.at).into()))?)
                }
                (_, b'{' | b'[') => self.value(json, can_wait, chunk),
                _ => Err(json.expected("an object or an array").into()),
            };
        };
        if json.eat(if open.is_object { b'}' } else { b']' }) {
            return self.leave(json.at, chunk).map_err(Stop::Refused);
        }
        if open.len > 0 {
            json.expect(b',', if open.is_object { "a comma or }" } else { "a comma or ]" })?;
        }
        if let Some(list) = chunk.lists.last_mut().filter(|_| open.tag.is_some()) {
            whole_value(json)?;
            chunk.items.push((start..json.at).into());
            list.items.end += 1;
        } else {
            self.path.push(if open.is_object {
                Key::named(&json.key()?)
            } else {
                Key::Item(open.len)
            });
            let stepped = self.value(json, can_wait, chunk);
            self.path.truncate(self.stack.len() - 1);
            stepped?;
        }
        self.stack[depth - 1].len += 1;
        Ok(())
    }

    /// Ends the object or array that closes before `end`.
    fn leave(&mut self, end: usize, chunk: &mut Chunk) -> Result<()> {
        let (Some(open), Some(lists)) = (self.stack.pop(), &mut self.lists) else { return Ok(()) };
        for (len, serial) in
            open.members.iter().filter_map(|member| Some((member.len, member.serial?)))
        {
            let twin = open.members.iter().find(|other| other.serial.is_none() && other.len == len);
            chunk.notes.extend(twin.map(|twin| Note::Twin(serial, twin.name.clone())));
        }
        if self.stack.is_empty() {
            chunk.notes.extend((!lists.counts().is_empty()).then_some(Note::End(end)));
            return lists.end_document();
        } else if !open.is_object && lists.has_twins() {
            self.note_member(open.len, open.tag.map(|_| open.serial));
        }
        self.path.pop();
        Ok(())
    }

    /// Notes the list at the end of the way, in the object around it.
    fn note_member(&mut self, len: usize, serial: Option<u64>) {
        if let (Some(Key::Name(name)), Some(object)) = (self.path.last(), self.stack.last_mut())
            && object.members.len() < MOST_MEMBERS
        {
            object.members.push(Member { name: name.clone(), len, serial });
        }
    }

    /// Steps over a value that is no record, or into it.
    fn value(&mut self, json: &mut Cursor, can_wait: bool, chunk: &mut Chunk) -> Result<(), Stop> {
        let (Some(lists), opener @ (b'{' | b'[')) = (&mut self.lists, json.peek()) else {
            let start = json.at;
            whole_value(json)?;
            let counts = self.lists.as_ref().map_or(&[][..], |lists| lists.counts());
            if !counts.is_empty()
                && json.text[start].is_ascii_digit()
                && counts.contains(&&Key::spell(&self.path)[..])
            {
                chunk.notes.push(Note::Count((start..json.at).into()));
            }
            return Ok(());
        };
        if self.stack.len() >= limits::DEPTH {
            return Err(Syntax::TooDeep(json.at).into());
        }
        let choice = lists.choose(&self.path, json.clone())?;
        let mut ahead = json.clone();
        let tag = if let Choice::Records(tag) = choice { Some(tag) } else { None };
        let fits = tag.is_none() && ahead.skip_unchecked().is_ok();
        match choice {
            Choice::Skip if fits => {
                let mut items = json.clone();
                let mut len = 0;
                whole_value(json)?;
                if lists.has_twins()
                    && items.elements(|item| item.skip_unchecked().map(|()| len += 1)).is_ok()
                {
                    self.note_member(len, None);
                }
                return Ok(());
            }
            // It may fit at the start of the next chunk.
            Choice::Skip | Choice::Enter if !fits && can_wait => return Err(Syntax::Ended.into()),
            Choice::EnterWhole if !fits => return Err(Syntax::Ended.into()),
            _ => {}
        }
        let is_object = opener == b'{';
        let whole = fits.then(|| Span::from(json.at..ahead.at));
        self.entered += 1;
        self.stack.push(Open {
            is_object,
            len: 0,
            tag,
            whole,
            serial: self.entered,
            members: Vec::new(),
        });
        self.begin_list(chunk);
        json.at += 1;
        Ok(())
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
