//! How the input was understood, so that a user can see a wrong guess.

use std::collections::BTreeSet;
use std::fmt;

use crate::model::Unchecked;
use crate::value::count_of;
use serde::{Deserialize, Serialize};

/// One reading, and the files that had it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadAs {
    pub format: String,
    pub files: u64,
    pub inner: String,
    pub outer: String,
    pub unchecked: BTreeSet<Unchecked>,
}

/// The different readings that a report keeps apart. The last stands for all others.
const MOST: usize = 100;

/// Counts `files` more that were read so.
pub fn add_reading(
    all: &mut Vec<ReadAs>,
    words: [&str; 3],
    files: u64,
    unchecked: impl IntoIterator<Item = Unchecked>,
) {
    let words = if all.len() < MOST || all.iter().any(|known| known.words() == words) {
        words
    } else {
        [words[0], "other columns", words[2]]
    };
    let known = all.iter().position(|known| known.words() == words).unwrap_or_else(|| {
        let [format, inner, outer] = words.map(String::from);
        all.push(ReadAs { format, files: 0, inner, outer, unchecked: BTreeSet::new() });
        all.len() - 1
    });
    all[known].files += files;
    all[known].unchecked.extend(unchecked);
}

impl ReadAs {
    pub fn words(&self) -> [&str; 3] {
        [&self.format, &self.inner, &self.outer]
    }
}

impl fmt::Display for ReadAs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = if self.files > 1 { count_of(self.files, "file") + " " } else { String::new() };
        write!(
            f,
            "Read {files}as {}, taking {}. Checked against {}.",
            self.format, self.inner, self.outer
        )?;
        let names: Vec<_> = self.unchecked.iter().map(|what| what.name()).collect();
        if names.is_empty() { Ok(()) } else { write!(f, " Not checked: {}.", names.join(", ")) }
    }
}
