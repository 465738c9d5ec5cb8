//! From Python's keywords to options. Each of the command's flags is a keyword, so both are parsed
//! from the same declarations.

use std::collections::BTreeMap;
use std::error::Error;

use clap::{Arg, ArgAction, Args, Command, FromArgMatches};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::value_error;

pub type Keywords = BTreeMap<String, Given>;

/// The value of a keyword. Python has turned numbers and paths into text.
#[derive(FromPyObject)]
pub enum Given {
    Switch(bool),
    Text(String),
    List(Vec<String>),
}

pub fn options(keywords: Keywords) -> PyResult<boxnest_io::Options> {
    let mut options: boxnest_io::Options = parse(keywords)?;
    options.ignores_pointless = true;
    boxnest_io::refuse_unknown_formats(&options).map_err(value_error)?;
    Ok(options)
}

pub fn parse<T: Args + FromArgMatches>(keywords: Keywords) -> PyResult<T> {
    let command = T::augment_args(Command::new("").no_binary_name(true));
    let mut words = Vec::new();
    for (name, given) in keywords {
        let find = |name: &str| command.get_arguments().find(|arg| keyword_of(arg) == name);
        let Some(arg) = find(&name) else { return Err(unexpected(&name, &command)) };
        let takes_values = arg.get_action().takes_values();
        let values = match given {
            Given::Switch(is_on) if !takes_values => {
                // A switch that is on by default has another that turns it off.
                let switch = if is_on { Some(arg) } else { find(&format!("no_{name}")) };
                words.extend(switch.map(flag_of));
                continue;
            }
            Given::Text(text) if takes_values => match arg.get_value_delimiter() {
                Some(comma) => text.split(comma).map(String::from).collect(),
                None => vec![text],
            },
            Given::List(items) if takes_values => items,
            _ => return Err(PyTypeError::new_err(format!("{name} has a value of the wrong type"))),
        };
        if values.len() > 1 && !matches!(arg.get_action(), ArgAction::Append) {
            return Err(value_error(format!("{name} takes one value, and not several")));
        }
        words.extend(values.iter().map(|value| format!("{}={value}", flag_of(arg))));
    }
    // An item of a list may have a comma in it.
    let command = command.mut_args(|arg| arg.value_delimiter(None));
    let parsed = command.try_get_matches_from(words).and_then(|it| T::from_arg_matches(&it));
    // The cause is the parser's own sentence, without the usage of a command line around it.
    parsed
        .map_err(|error| value_error(error.source().map_or(error.to_string(), ToString::to_string)))
}

fn flag_of(arg: &Arg) -> String {
    format!("--{}", arg.get_long().unwrap_or_default())
}

fn keyword_of(arg: &Arg) -> String {
    arg.get_long().unwrap_or_default().replace('-', "_")
}

fn unexpected(name: &str, command: &Command) -> PyErr {
    let known: Vec<_> = command.get_arguments().map(keyword_of).collect();
    PyTypeError::new_err(format!("unexpected keyword '{name}'; expected {}", known.join(", ")))
}
