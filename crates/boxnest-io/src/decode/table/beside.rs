//! Which of a row's lists have an item for each box, so that they must lose it with the box.

use std::collections::BTreeMap;

use super::columns::{find, position};
use crate::model::Result;

/// How a list bears on the boxes beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearing {
    Beside,
    Apart,
    /// It is as long as the boxes, and nothing shows whether that is chance.
    Unsure,
}

/// What the first rows show of the lengths of their lists.
#[derive(Clone, Default)]
pub struct Lengths {
    /// The lists that the user has named with `--beside`.
    given: Option<Vec<String>>,
    /// By the list's name: `None` once it has had another length than the boxes. Else that of its
    /// first row, and whether a later one has differed.
    seen: BTreeMap<String, Option<(usize, bool)>>,
}

impl Lengths {
    pub fn new(given: Option<&Vec<String>>) -> Self {
        let is_a_list = |name: &&String| !name.trim().eq_ignore_ascii_case("none");
        let given = given.map(|names| names.iter().filter(is_a_list).cloned().collect());
        Self { given, seen: BTreeMap::new() }
    }

    pub fn note(&mut self, name: &str, len: usize, boxes: usize) {
        let seen = self.seen.entry(name.to_owned()).or_insert(Some((len, false)));
        *seen =
            seen.filter(|_| len == boxes).map(|(first, varies)| (first, varies || len != first));
    }

    /// Fails if `--beside` names a list that no row has had.
    pub fn refuse_unknown(&self) -> Result<()> {
        let names: Vec<_> = self.seen.keys().cloned().collect();
        self.given.iter().flatten().try_for_each(|given| find(&names, given, "--beside").map(drop))
    }

    pub fn bearing(&self, name: &str) -> Bearing {
        if let Some(given) = &self.given {
            let is_named = |given: &String| {
                position(&[name.to_owned()], given).is_some()
                    || name.starts_with(&format!("{given}."))
            };
            return if given.iter().any(is_named) { Bearing::Beside } else { Bearing::Apart };
        }
        match self.seen.get(name) {
            Some(None) => Bearing::Apart,
            Some(Some((_, true))) => Bearing::Beside,
            Some(Some((_, false))) | None => Bearing::Unsure,
        }
    }

    pub fn names_beside(&self) -> Vec<String> {
        self.seen.keys().filter(|name| self.bearing(name) == Bearing::Beside).cloned().collect()
    }
}
