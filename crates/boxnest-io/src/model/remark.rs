//! A cause, from where it is found to where it is printed. Each front end words it in its own terms.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::choice::Choice;
use super::message::{Message, Spelling, message};

/// How much a remark weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// A file, or the run, cannot go on.
    Error,
    /// The verdicts seem to answer another question than the user's, so the run must not pass.
    Doubt,
    /// The output is sound, but something in it was left undone.
    Warning,
    /// The verdicts are right, and this may explain them.
    Hint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub level: Level,
    pub code: Cow<'static, str>,
    /// The file, or the place in it, with a colon after it. It may be empty.
    pub(super) place: String,
    pub message: Message,
    /// The ways forward, each as the options to add.
    pub choices: Vec<Choice>,
}

/// The evidence that a run's verdicts answer another question than the user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    TwoSystems,
    SwappedAxes,
    BoxOrder,
    Units,
    ResizedImages,
    SwappedSizes,
    MixedImages,
    NoKeyMatches,
}

impl Doubt {
    pub const ALL: [(Self, &'static str); 8] = [
        (Self::TwoSystems, "two-systems"),
        (Self::SwappedAxes, "swapped-axes"),
        (Self::BoxOrder, "box-order"),
        (Self::Units, "units"),
        (Self::ResizedImages, "resized-images"),
        (Self::SwappedSizes, "swapped-sizes"),
        (Self::MixedImages, "mixed-images"),
        (Self::NoKeyMatches, "no-key-matches"),
    ];

    pub fn code(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn because(self, message: Message) -> Remark {
        Remark::new(Level::Doubt, self.code(), message)
    }
}

impl FromStr for Doubt {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = text.trim().to_ascii_lowercase().replace('_', "-");
        let known = Self::ALL.iter().find(|(_, code)| *code == plain);
        known.map(|(doubt, _)| *doubt).ok_or_else(|| {
            let codes = Self::ALL.map(|(_, code)| code).join(", ");
            format!("\"{text}\" is not the code of a doubt; those are {codes}")
        })
    }
}

impl Remark {
    pub fn new(level: Level, code: &'static str, message: Message) -> Self {
        Self { level, code: code.into(), place: String::new(), message, choices: Vec::new() }
    }

    pub fn hint(code: &'static str, message: Message) -> Self {
        Self::new(Level::Hint, code, message)
    }

    pub fn with_choice(mut self, option: &str, value: impl Into<String>) -> Self {
        self.choices.push(Choice::of(option, value));
        self
    }

    pub fn is(&self, doubt: Doubt) -> bool {
        self.level == Level::Doubt && self.code == doubt.code()
    }

    /// Makes the advice about a file of outers, which has its own forms of these options.
    pub fn for_outers(&mut self, has_twin: &dyn Fn(&str) -> bool) {
        self.message.for_outers(has_twin);
        self.choices.iter_mut().for_each(|choice| choice.for_outers(has_twin));
    }

    /// The place, the message and the choices, line by line. A line break in users' text starts no line.
    pub fn lines(&self, spelling: Spelling) -> Vec<String> {
        let mut lines = vec![format!("{}{}", self.place, self.message.spell(spelling))];
        // This has a line of its own, since a message may end with a command that is to be copied.
        if self.level == Level::Doubt {
            let way_out = message!("  To go on all the same, give `--allow {}`.", self.code);
            lines.push(way_out.spell(spelling));
        }
        // The message of a doubt or a hint names its choices itself.
        if self.level != Level::Error || self.choices.is_empty() {
            return lines;
        }
        lines[0].push(':');
        let flags: Vec<_> = self.choices.iter().map(|it| it.flags().spell(spelling)).collect();
        let widest = flags.iter().map(|it| it.chars().count()).max().unwrap_or(0).min(60);
        for (flags, choice) in flags.iter().zip(&self.choices) {
            lines.push(format!(" {flags:widest$}   {}", choice.about).trim_end().to_owned());
        }
        lines
    }

    pub fn spell(&self, spelling: Spelling) -> String {
        self.lines(spelling).join("\n")
    }

    /// The form that users' programs get.
    pub fn as_json(&self, spelling: Spelling) -> serde_json::Value {
        let choice =
            |it: &Choice| serde_json::json!({"arguments": it.arguments(), "about": it.about});
        serde_json::json!({
            "code": self.code,
            "message": format!("{}{}", self.place, self.message.spell(spelling)),
            "level": self.level,
            "options": self.message.options(),
            "choices": Vec::from_iter(self.choices.iter().map(choice)),
        })
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(Spelling::Flags))
    }
}
