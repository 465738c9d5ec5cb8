//! Refuses to drop what the rest of a document depends on: a field of something else, a point of one
//! shape, or an item of a list that has a twin. A twin is another list of the same length beside it,
//! such as the words that go with the boxes.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::setting::Setting;
use crate::decode::json::editor::LIST_MARKS;
use crate::model::{Chunk, Editor, Error, Key, List, ListMarks, Note, Result, excerpt, message};

pub struct Guard {
    long_lists: Mutex<LongLists>,
    when_emptied: &'static str,
}

impl Guard {
    pub fn new(when_emptied: &'static str) -> Self {
        Self { long_lists: Mutex::default(), when_emptied }
    }
}

/// What is known of the lists whose objects span several chunks, by their serials. Chunks come in
/// any order, so either fact may be the first to be known.
#[derive(Default)]
struct LongLists {
    shrunk: FxHashSet<u64>,
    twins: FxHashMap<u64, String>,
}

impl Editor for Guard {
    fn when_emptied(&self) -> &'static str {
        self.when_emptied
    }

    fn list_marks(&self) -> Option<ListMarks> {
        Some(LIST_MARKS)
    }

    fn refuse_dropping(&self, chunk: &Chunk, keep: &[bool]) -> Result<()> {
        let shrinks =
            |list: &List| keep.get(list.items.clone()).is_some_and(|it| it.contains(&false));
        chunk.lists.iter().filter(|list| shrinks(list)).try_for_each(refuse_cutting_out)?;
        let whole_here = chunk.lists.iter().filter(|list| list.owner.is_some());
        let whole_here: FxHashMap<_, _> =
            whole_here.map(|list| (list.serial, shrinks(list))).collect();
        let mut long = self.long_lists.lock().unwrap_or_else(PoisonError::into_inner);
        let long_here = chunk.lists.iter().filter(|list| list.owner.is_none());
        long.shrunk.extend(long_here.filter(|list| shrinks(list)).map(|list| list.serial));
        for note in &chunk.notes {
            let Note::Twin(serial, name) = note else { continue };
            match whole_here.get(serial) {
                Some(true) => return Err(would_pair_wrongly(name)),
                Some(false) => {}
                None => drop(long.twins.insert(*serial, name.clone())),
            }
        }
        match long.twins.iter().find(|(serial, _)| long.shrunk.contains(serial)) {
            Some((_, name)) => Err(would_pair_wrongly(name)),
            None => Ok(()),
        }
    }
}

fn refuse_cutting_out(list: &List) -> Result<()> {
    let way = || excerpt(Key::spell(&list.path).as_bytes());
    match Setting::of_tag(list.tag) {
        Setting::Items | Setting::Member => Ok(()),
        Setting::Points => Err(Error::new(message!(
            "{} is the points of one shape, and dropping some would make it another; end `--key` \
             on the records that have such points, and name the field with `--columns`",
            way()
        ))),
        Setting::Field => Err(Error::new(message!(
            "{} is a part of something else, which dropping it would leave incomplete; end `--key` \
             on a list of records, or on `*` for an object's members, and name the field with \
             `--columns`",
            way()
        ))),
    }
}

fn would_pair_wrongly(twin: &str) -> Error {
    Error::new(message!(
        "the list {} is as long as the boxes beside it, so dropping a box would pair the rest \
         wrongly; cut the boxes with `--clip`, or put each box in one object with what belongs to it",
        excerpt(twin.as_bytes())
    ))
}
