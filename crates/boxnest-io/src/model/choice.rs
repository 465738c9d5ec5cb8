//! A way forward from an error or a doubt, as the options that would take it.

use serde::{Deserialize, Serialize};

use super::message::Message;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The name of each option, without its dashes, and its value. That of a switch is empty.
    pub options: Vec<(String, String)>,
    /// What it would give, for people. It is empty if that has not been tried.
    pub about: String,
}

impl Choice {
    pub fn of(option: &str, value: impl Into<String>) -> Self {
        Self::default().and(option, value)
    }

    pub fn and(mut self, option: &str, value: impl Into<String>) -> Self {
        self.options.push((option.to_owned(), value.into()));
        self
    }

    pub fn values_of(&self, option: &str) -> impl Iterator<Item = &String> {
        self.options.iter().filter(move |(name, _)| name == option).map(|(_, value)| value)
    }

    pub fn for_outers(&mut self, has_twin: &dyn Fn(&str) -> bool) {
        for (name, _) in self.options.iter_mut().filter(|(name, _)| has_twin(name)) {
            name.insert_str(0, "outer-");
        }
    }

    /// The options as the user would type them, each after a space.
    pub fn flags(&self) -> Message {
        let mut flags = Message::from("");
        for (name, value) in &self.options {
            let value = if value.is_empty() { String::new() } else { shell_word(value) };
            flags.append(" ".into());
            flags.append(Message::of_flag(name, value));
        }
        flags
    }

    /// The words to add to a command line.
    pub fn arguments(&self) -> Vec<String> {
        let words = |(name, value): &(String, String)| [format!("--{name}"), value.clone()];
        self.options.iter().flat_map(words).filter(|word| !word.is_empty()).collect()
    }
}

/// Quotes text from a user's file, so that it stays one word when it is pasted into a shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.,-/:=".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
