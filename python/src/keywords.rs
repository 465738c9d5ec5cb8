//! Keywords become flags for the command's own parser, so that Python has every option.

use std::collections::BTreeMap;
use std::error::Error;

use clap::builder::Resettable::Reset;
use clap::{Args, Command, FromArgMatches};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde_json::Value;

use crate::value_error;

/// `keywords` is a JSON object. A string is read as on the command line, and a list item by item.
pub fn parse<T: Args + FromArgMatches>(keywords: &str) -> PyResult<T> {
    let given: BTreeMap<String, Value> = serde_json::from_str(keywords).map_err(value_error)?;
    // A keyword that another makes pointless is ignored, so that callers can pass both along.
    let mut command = T::augment_args(Command::new("").no_binary_name(true))
        .mut_args(|option| option.requires(Reset).conflicts_with(Reset));
    let mut flags = Vec::new();
    for (name, value) in given {
        let Some(option) = command.get_arguments().find(|option| *option.get_id() == name) else {
            let known: Vec<_> = command.get_arguments().map(|o| o.get_id().as_str()).collect();
            let why = format!("unexpected keyword '{name}'; expected {}", known.join(", "));
            return Err(PyTypeError::new_err(why));
        };
        let flag = format!("--{}", option.get_long().unwrap_or_default());
        let with =
            |value: &Value| format!("{flag}={}", value.as_str().unwrap_or(&value.to_string()));
        match (value, option.get_action().takes_values()) {
            (Value::Bool(is_set), false) => flags.extend(is_set.then_some(flag)),
            (Value::Bool(_), true) | (_, false) => {
                return Err(PyTypeError::new_err(format!("{name} has a value of the wrong type")));
            }
            (Value::Array(items), true) => {
                flags.extend(items.iter().map(with));
                command = command.mut_arg(&name, |option| option.value_delimiter(None));
            }
            (value, true) => flags.push(with(&value)),
        }
    }
    let parsed = command.try_get_matches_from(flags).and_then(|all| T::from_arg_matches(&all));
    parsed.map_err(|error| error.source().map_or_else(|| value_error(error.kind()), value_error))
}
