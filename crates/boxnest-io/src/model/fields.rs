//! The fields that a run wants of each record, to carry along or to join on.

use super::span::Text;
use std::collections::BTreeSet;
use std::sync::Arc;

/// How many names are kept for the error that lists them, and how many records they are taken from.
const MOST_NAMES: usize = 60;
const SAMPLED_RECORDS: usize = 100;

#[derive(Debug, Default)]
pub struct Fields {
    pub wanted: Arc<[String]>,
    /// Each record in turn has a place here for each wanted field. The last records may have none.
    values: Vec<Option<Text>>,
    /// The names that the chunk's records have.
    pub names: BTreeSet<String>,
}

impl Fields {
    pub fn truncate(&mut self, records: usize) {
        self.values.truncate(records * self.wanted.len());
    }

    /// Whether the run wants any, so that it is worth offering them.
    pub fn are_wanted(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// Says that a record has a field. If it has two of one name, the first counts.
    pub fn offer(&mut self, record: usize, name: &[u8], value: Text) {
        for nth in 0..self.wanted.len() {
            if self.wanted[nth].as_bytes().eq_ignore_ascii_case(name) {
                self.set(record, nth, value);
            }
        }
        if let Ok(name) = str::from_utf8(name)
            && record < SAMPLED_RECORDS
            && self.names.len() < MOST_NAMES
            && !self.names.contains(name)
        {
            self.names.insert(name.into());
        }
    }

    /// Gives a record the `nth` of the wanted fields.
    pub fn set(&mut self, record: usize, nth: usize, value: Text) {
        let len = self.values.len().max((record + 1) * self.wanted.len());
        self.values.resize(len, None);
        self.values[record * self.wanted.len() + nth].get_or_insert(value);
    }

    pub fn get(&self, record: usize, nth: usize) -> Option<Text> {
        *self.values.get(record * self.wanted.len() + nth)?
    }
}
