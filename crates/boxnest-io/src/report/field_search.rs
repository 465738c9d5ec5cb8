//! Which of the wanted fields the input has.

use std::collections::BTreeSet;

use crate::check::Batch;
use crate::model::{Error, Records, Result, excerpt, message};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FieldSearch {
    /// The places among the wanted fields of those that some record has.
    pub found: BTreeSet<usize>,
    /// Some of the names that the records do have, for the error if a wanted one is missing.
    names: BTreeSet<String>,
    has_records: bool,
}

impl FieldSearch {
    pub fn of(batch: &Batch) -> Self {
        let Records { fields, inners, .. } = batch.records;
        let is_found =
            |&nth: &usize| (0..inners.len()).any(|index| batch.field(index, nth).is_some());
        let (found, mut names): (BTreeSet<_>, _) =
            ((0..fields.wanted.len()).filter(is_found).collect(), BTreeSet::new());
        if found.len() < fields.wanted.len() {
            names.extend(fields.names.iter().chain(&batch.source.info.columns).cloned());
        }
        Self { found, names, has_records: !inners.is_empty() }
    }

    pub fn add(&mut self, later: Self) {
        self.found.extend(later.found);
        self.names.extend(later.names.into_iter().take(40_usize.saturating_sub(self.names.len())));
        self.has_records |= later.has_records;
    }

    pub fn refuse_missing(&self, wanted: &[String]) -> Result<()> {
        let Some(missing) =
            (0..wanted.len()).find(|nth| self.has_records && !self.found.contains(nth))
        else {
            return Ok(());
        };
        let names: Vec<_> = self.names.iter().map(|name| excerpt(name.as_bytes())).collect();
        let mut why = message!(
            "no record has the field {} of `--carry` or `--on`; those that there are: {}",
            excerpt(wanted[missing].as_bytes()),
            if names.is_empty() { "none".into() } else { names.join(", ") }
        );
        if wanted[missing] == "image" {
            why.append(message!(
                ". Labels that do not name their image need `--images DIR`, or `--on file=image`"
            ));
        }
        Err(Error::new(why))
    }
}
