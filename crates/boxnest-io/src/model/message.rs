//! Text for people that may name options, which each front end spells in its own way.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message(Vec<Phrase>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Phrase {
    Text(String),
    Flag { name: String, value: String },
}

/// The options that messages advise and that take no value, which Python gives as `True`.
const SWITCHES: [&str; 2] = ["outer-envelopes", "rotated-envelopes"];

/// How a front end spells an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// As the command line does: `--box-format xywh`.
    Flags,
    /// As Python does: `box_format=xywh`.
    Keywords,
}

/// A [`Message`] from a template, with `{}` for each value and backticks around each option:
/// "give `--layer {}`". Values are never searched, so users' text stays as it is.
macro_rules! message {
    ($template:literal $(, $value:expr)* $(,)?) => {
        $crate::model::Message::from_template($template, &[$(&$value),*])
    };
}
pub(crate) use message;

impl Message {
    pub fn from_template(template: &str, values: &[&dyn Display]) -> Self {
        let mut values = values.iter();
        let mut phrases = Vec::new();
        for (nth, piece) in template.split('`').enumerate() {
            let text = fill_in(piece, &mut values);
            let is_in_backticks = nth % 2 == 1;
            phrases.push(match text.strip_prefix("--") {
                Some(flag) if is_in_backticks => {
                    let (name, value) = flag.split_once(' ').unwrap_or((flag, ""));
                    Phrase::Flag { name: name.into(), value: value.into() }
                }
                _ => Phrase::Text(text),
            });
        }
        Self(phrases)
    }

    pub fn of_flag(name: &str, value: String) -> Self {
        Self(vec![Phrase::Flag { name: name.into(), value }])
    }

    /// Makes the advice about a file of outers, which has its own forms of some options.
    pub fn for_outers(&mut self, has_twin: &dyn Fn(&str) -> bool) {
        for phrase in &mut self.0 {
            if let Phrase::Flag { name, .. } = phrase
                && has_twin(name)
            {
                name.insert_str(0, "outer-");
            }
        }
    }

    pub fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// The options that it names, as flags.
    pub fn options(&self) -> Vec<String> {
        let mut options = Vec::new();
        for phrase in &self.0 {
            if let Phrase::Flag { name, .. } = phrase
                && !options.contains(&format!("--{name}"))
            {
                options.push(format!("--{name}"));
            }
        }
        options
    }

    pub fn spell(&self, spelling: Spelling) -> String {
        let spell = |phrase: &Phrase| match (phrase, spelling) {
            (Phrase::Text(text), _) => text.clone(),
            (Phrase::Flag { name, value }, Spelling::Flags) => {
                format!("--{name} {value}").trim_end().into()
            }
            (Phrase::Flag { name, value }, Spelling::Keywords) => match name.strip_prefix("no-") {
                Some("parts") => "parts=False".into(),
                _ if SWITCHES.contains(&&name[..]) => format!("{}=True", name.replace('-', "_")),
                _ => format!("{}={value}", name.replace('-', "_")),
            },
        };
        self.0.iter().map(spell).collect()
    }
}

/// Puts the next of the values in place of each `{}`.
fn fill_in(template: &str, values: &mut std::slice::Iter<&dyn Display>) -> String {
    let mut pieces = template.split("{}");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text.extend(values.next().map(ToString::to_string));
        text += piece;
    }
    text
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self(vec![Phrase::Text(text.into())])
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(Spelling::Flags))
    }
}
