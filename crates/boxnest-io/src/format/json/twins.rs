//! Refuses to shrink a list that has a twin: another of the same length beside it, such as the
//! words that go with its boxes.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::decode::json::editor::LIST_MARKS;
use crate::model::{Chunk, Editor, Error, List, ListMarks, Note, Result, excerpt, message};

#[derive(Default)]
pub struct TwinGuard(Mutex<LongLists>);

/// What is known of the lists whose objects span several chunks, by their serials. Chunks come in
/// any order, so either fact may be the first to be known.
#[derive(Default)]
struct LongLists {
    shrunk: FxHashSet<u64>,
    twins: FxHashMap<u64, String>,
}

impl Editor for TwinGuard {
    fn list_marks(&self) -> Option<ListMarks> {
        Some(LIST_MARKS)
    }

    fn refuse_dropping(&self, chunk: &Chunk, keep: &[bool]) -> Result<()> {
        let shrinks =
            |list: &List| keep.get(list.items.clone()).is_some_and(|it| it.contains(&false));
        let whole_here = chunk.lists.iter().filter(|list| list.owner.is_some());
        let whole_here: FxHashMap<_, _> =
            whole_here.map(|list| (list.serial, shrinks(list))).collect();
        let mut long = self.0.lock().unwrap_or_else(PoisonError::into_inner);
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

fn would_pair_wrongly(twin: &str) -> Error {
    Error::new(message!(
        "the list {} is as long as the boxes beside it, so dropping a box would pair the rest \
         wrongly; cut the boxes with `--clip`, or put each box in one object with what belongs to it",
        excerpt(twin.as_bytes())
    ))
}
