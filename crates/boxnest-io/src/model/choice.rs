//! A way to read a file that has several, as the options that would choose it.

use super::bounds::BoxFormat;
use super::message::{Message, message};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub keys: Vec<String>,
    pub columns: Vec<String>,
    pub geometry: Option<String>,
    pub box_format: Option<BoxFormat>,
}

impl Choice {
    pub fn of_key(key: impl Into<String>) -> Self {
        Self { keys: vec![key.into()], ..Self::default() }
    }

    pub fn of_columns(columns: impl IntoIterator<Item: ToString>) -> Self {
        let columns = columns.into_iter().map(|column| column.to_string()).collect();
        Self { columns, ..Self::default() }
    }

    /// The options as the user would type them, each after a space.
    pub fn flags(&self) -> Message {
        let mut flags = Message::from("");
        for key in &self.keys {
            flags.append(message!(" `--key {}`", shell_word(key)));
        }
        if !self.columns.is_empty() {
            flags.append(message!(" `--columns {}`", shell_word(&self.columns.join(","))));
        }
        if let Some(geometry) = &self.geometry {
            flags.append(message!(" `--geometry {}`", shell_word(geometry)));
        }
        if let Some(format) = self.box_format {
            flags.append(message!(" `--box-format {}`", format.name()));
        }
        flags
    }
}

/// Quotes text from a user's file, so that it stays one word when it is pasted into a shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.,-/:".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
