//! The files of a folder that hold no boxes, counted by their kind.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::value::count_of;

/// The kinds that are named. The rest are counted together.
const NAMED_KINDS: usize = 6;

/// Each kind is a noun, such as "image".
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PassedOver(BTreeMap<String, u64>);

impl PassedOver {
    pub fn add(&mut self, kind: String) {
        *self.0.entry(kind).or_default() += 1;
    }

    /// Takes back a file that has turned out to be a fault.
    pub fn remove(&mut self, kind: &str) {
        if let Some(count) = self.0.get_mut(kind) {
            *count = count.saturating_sub(1);
        }
    }

    pub fn merge(&mut self, more: Self) {
        for (kind, count) in more.0 {
            *self.0.entry(kind).or_default() += count;
        }
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }
}

/// The most frequent kind comes first: "256 images, 1 YAML file".
impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut kinds: Vec<_> = self.0.iter().filter(|(_, count)| **count > 0).collect();
        kinds.sort_by_key(|(_, count)| Reverse(**count));
        let rest: u64 = kinds.iter().skip(NAMED_KINDS).map(|(_, count)| **count).sum();
        let named = kinds.iter().take(NAMED_KINDS).map(|(kind, count)| count_of(**count, kind));
        let others = (rest > 0).then(|| format!("{} of other kinds", count_of(rest, "")));
        f.write_str(&named.chain(others).collect::<Vec<_>>().join(", "))
    }
}
