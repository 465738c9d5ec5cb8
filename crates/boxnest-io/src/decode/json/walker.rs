//! Cuts JSON documents at the ends of their records, without holding a whole list.

use super::cursor::{Cursor, Step, Syntax};
use crate::model::{
    Chunk, Content, Cutter, Error, Key, List, Note, Result, Span, WholeObject, limits,
};
use crate::source::{CHUNK_BYTES, Input};

/// An object with more lists than this is a map of names to lists, and none runs beside another.
const MOST_MEMBERS: usize = 1000;

/// What a walker does with a value.
pub enum Course {
    /// The value is a record itself, with the format's tag for it.
    Record(usize),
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
    fn choose(&mut self, path: &[Key], value: Cursor) -> Result<Course, Stop>;

    /// The ways to the numbers that count a document's records, and to the lists that give their extent.
    fn summaries(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a list as long as one of records, in the same object, may run side by side with it.
    fn has_twins(&self) -> bool {
        false
    }

    /// Whether the walk has passed boxes that the user's options leave out.
    fn has_left_boxes(&self) -> bool {
        false
    }

    fn end_document(&mut self) -> Result<()> {
        Ok(())
    }

    fn end_file(&mut self) -> Result<()> {
        Ok(())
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
            if self.walk.lists.as_ref().is_some_and(|lists| lists.has_left_boxes()) {
                chunk.notes.push(Note::LeftBoxes);
            }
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
        if let Some(&Open { tag: Some(tag), serial, len, .. }) = opens.next() {
            let first = chunk.items.len();
            let owner = opens.next().and_then(|owner| owner.whole);
            chunk.lists.push(List {
                items: first..first,
                tag,
                path: self.path.clone(),
                first: len,
                owner,
                enclosing: self.whole_objects(),
                serial,
            });
        }
    }

    fn whole_objects(&self) -> Vec<WholeObject> {
        let objects = self.stack.iter().enumerate().filter(|(_, open)| open.is_object);
        let whole =
            |(depth, open): (usize, &Open)| Some(WholeObject { depth, start: open.whole?.start() });
        objects.filter_map(whole).collect()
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
                (_, b'{' | b'[') => self.value(json, start, can_wait, chunk),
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
            let stepped = self.value(json, start, can_wait, chunk);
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
            chunk.notes.extend((!lists.summaries().is_empty()).then_some(Note::End(end)));
            return lists.end_document();
        } else if !open.is_object && lists.has_twins() {
            self.note_member(open.len, open.tag.map(|_| open.serial));
        }
        self.path.pop();
        Ok(())
    }

    fn is_at_summary(&self) -> bool {
        let ways = self.lists.as_ref().map_or(&[][..], |lists| lists.summaries());
        !ways.is_empty() && ways.contains(&&Key::spell(&self.path)[..])
    }

    /// Notes the list at the end of the way, in the object around it.
    fn note_member(&mut self, len: usize, serial: Option<u64>) {
        if let (Some(Key::Name(name)), Some(object)) = (self.path.last(), self.stack.last_mut())
            && object.members.len() < MOST_MEMBERS
        {
            object.members.push(Member { name: name.clone(), len, serial });
        }
    }

    /// Takes a value that is a record by itself, as a list of one.
    fn lone_record(
        &mut self,
        json: &mut Cursor,
        start: usize,
        tag: usize,
        chunk: &mut Chunk,
    ) -> Step<()> {
        if self.stack.is_empty() {
            json.skip_unchecked()?;
            // A document that is dropped takes its line break along.
            let rest = &json.text[json.at..];
            json.at += [&b"\n"[..], b"\r\n"]
                .iter()
                .find(|end| rest.starts_with(end))
                .map_or(0, |end| end.len());
        } else {
            whole_value(json)?;
        }
        self.entered += 1;
        let items = chunk.items.len()..chunk.items.len() + 1;
        chunk.lists.push(List {
            items,
            tag,
            path: self.path.clone(),
            enclosing: self.whole_objects(),
            serial: self.entered,
            ..List::default()
        });
        chunk.items.push((start..json.at).into());
        Ok(())
    }

    /// Steps over a value that is in no list of records, or into it. `start` is where the step began,
    /// before any comma and name.
    fn value(
        &mut self,
        json: &mut Cursor,
        start: usize,
        can_wait: bool,
        chunk: &mut Chunk,
    ) -> Result<(), Stop> {
        let (Some(lists), opener @ (b'{' | b'[')) = (&mut self.lists, json.peek()) else {
            let start = json.at;
            whole_value(json)?;
            if json.text[start].is_ascii_digit() && self.is_at_summary() {
                chunk.notes.push(Note::Summary((start..json.at).into()));
            }
            return Ok(());
        };
        if self.stack.len() >= limits::DEPTH {
            return Err(Syntax::TooDeep(json.at).into());
        }
        let course = lists.choose(&self.path, json.clone())?;
        if let Course::Record(tag) = course {
            return Ok(self.lone_record(json, start, tag, chunk)?);
        }
        let mut ahead = json.clone();
        let tag = if let Course::Records(tag) = course { Some(tag) } else { None };
        let fits = tag.is_none() && ahead.skip_unchecked().is_ok();
        match course {
            Course::Skip if fits => {
                let mut items = json.clone();
                let mut len = 0;
                whole_value(json)?;
                if lists.has_twins()
                    && items.elements(|item| item.skip_unchecked().map(|()| len += 1)).is_ok()
                {
                    self.note_member(len, None);
                }
                // It takes in its name, since it may have to go.
                if opener == b'[' && self.is_at_summary() {
                    chunk.notes.push(Note::Summary((start..json.at).into()));
                }
                return Ok(());
            }
            // It may fit at the start of the next chunk.
            Course::Skip | Course::Enter if !fits && can_wait => return Err(Syntax::Ended.into()),
            Course::EnterWhole if !fits => return Err(Syntax::Ended.into()),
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
