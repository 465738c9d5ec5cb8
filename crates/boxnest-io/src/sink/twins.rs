//! Refuses to shrink a list that has another running beside it, such as boxes and their words.

use crate::check::Batch;
use crate::model::{Error, Note, Result, excerpt, message};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Twins {
    /// The lists that lost records, and whose objects may end in a later batch.
    shrunk: FxHashSet<u64>,
    /// The lists that have a twin, each with its name.
    found: Vec<(u64, String)>,
}

impl Twins {
    pub fn of(batch: &Batch, keep: &[bool]) -> Result<Self> {
        let lists =
            batch.chunk.lists.iter().filter(|list| {
                keep.get(list.items.clone()).is_some_and(|keep| keep.contains(&false))
            });
        let twins = batch.chunk.notes.iter().filter_map(|note| match note {
            Note::Twin(serial, name) => Some((*serial, name.clone())),
            _ => None,
        });
        let all = Self {
            shrunk: lists.clone().map(|list| list.serial).collect(),
            found: twins.collect(),
        };
        all.refuse()?;
        Ok(Self {
            shrunk: lists.filter(|list| list.owner.is_none()).map(|list| list.serial).collect(),
            ..all
        })
    }

    pub fn add(&mut self, later: Self) -> Result<()> {
        self.shrunk.extend(later.shrunk);
        self.found = later.found;
        self.refuse()
    }

    fn refuse(&self) -> Result<()> {
        let Some((_, name)) = self.found.iter().find(|(list, _)| self.shrunk.contains(list)) else {
            return Ok(());
        };
        Err(Error::new(message!(
            "the list {} is as long as the boxes beside it, so dropping a box would pair the rest \
             wrongly; cut the boxes with `--clip`, or put each box in one object with what belongs to it",
            excerpt(name.as_bytes())
        )))
    }
}
