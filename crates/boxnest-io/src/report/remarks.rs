//! The doubts and hints of a run.

use serde::{Deserialize, Serialize};

use crate::model::{Doubt, Level, Remark, Spelling};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Remarks {
    pub doubts: Vec<Remark>,
    /// The doubts that were found, and that the user allows.
    pub allowed: Vec<Remark>,
    pub warnings: Vec<Remark>,
    pub hints: Vec<Remark>,
}

impl Remarks {
    /// Of several doubts with one code, the first stands for all.
    pub fn add(&mut self, remark: Remark, allow: &[Doubt]) {
        let mut found = self.doubts.iter().chain(&self.allowed);
        match remark.level {
            Level::Hint => self.hints.push(remark),
            Level::Warning | Level::Error => self.warnings.push(remark),
            Level::Doubt if found.any(|known| known.code == remark.code) => {}
            Level::Doubt if allow.iter().any(|doubt| remark.is(*doubt)) => {
                self.allowed.push(remark)
            }
            Level::Doubt => self.doubts.push(with_way_out(remark)),
        }
    }

    /// The doubt for which a command must write no output. Where images were resized, `filter`
    /// leaves their labels as they are, and so can go on.
    pub fn obstacle(&self, spares_resized: bool) -> Option<&Remark> {
        self.doubts.iter().find(|doubt| !(spares_resized && doubt.is(Doubt::ResizedImages)))
    }
}

/// Adds to a doubt how to go on despite it.
pub fn with_way_out(doubt: Remark) -> Remark {
    let code = doubt.code.to_string();
    doubt.with_choice("allow", code)
}

impl Remarks {
    /// The fields that a summary has for them.
    pub fn as_json(&self, spelling: Spelling) -> serde_json::Value {
        let list = |all: &[Remark]| Vec::from_iter(all.iter().map(|it| it.as_json(spelling)));
        serde_json::json!({
            "doubts": list(&self.doubts),
            "allowed": Vec::from_iter(self.allowed.iter().map(|doubt| &doubt.code)),
            "warnings": list(&self.warnings),
            "hints": list(&self.hints),
        })
    }
}
