//! The fields that a run wants of each record, to carry along or to join on.

use super::span::Text;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The names that are kept for the error that lists them.
const MOST_NAMES: usize = 60;

#[derive(Debug, Default)]
pub struct Fields {
    pub wanted: Arc<[String]>,
    /// Record by record, one for each that is wanted. It may end early.
    values: Vec<Option<Text>>,
    /// The names that the chunk's records have.
    pub names: BTreeSet<String>,
}

impl Fields {
    pub fn truncate(&mut self, records: usize) {
        self.values.truncate(records * self.wanted.len());
    }

    /// Says that a record has a field. The first of a name counts.
    pub fn offer(&mut self, record: usize, name: &[u8], value: Text) {
        for nth in 0..self.wanted.len() {
            if self.wanted[nth].as_bytes().eq_ignore_ascii_case(name) {
                self.set(record, nth, value);
            }
        }
        if let Ok(name) = str::from_utf8(name)
            && record < 100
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
