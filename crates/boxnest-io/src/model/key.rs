//! The way from a JSON document to a value in it.

use std::fmt::Write;

/// One step on the way from a document to a value in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Name(String),
    Item(usize),
}

impl Key {
    pub fn named(name: &[u8]) -> Self {
        Self::Name(String::from_utf8_lossy(name).into())
    }

    /// A way as `--key` takes it.
    pub fn spell(path: &[Self]) -> String {
        let mut text = String::new();
        for (nth, key) in path.iter().enumerate() {
            let name = if let Self::Name(name) = key { name } else { "*" };
            let _ = write!(text, "{}{name}", if nth == 0 { "" } else { "." });
        }
        text
    }
}
