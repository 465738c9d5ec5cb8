//! Finds the columns that the user names.

use crate::model::{Error, Result, excerpt, message};
use crate::value::Request;

/// For each of the run's fields that is among these columns, gives its place among the fields and
/// its column.
pub fn wanted_columns(names: &[String], request: &Request) -> Vec<(usize, usize)> {
    let fields = request.fields.iter().enumerate();
    fields.filter_map(|(nth, field)| Some((nth, position(names, field)?))).collect()
}

/// The column with this name, in any case, or else with this number.
pub fn position(names: &[String], given: &str) -> Option<usize> {
    let given = given.trim();
    let first = |is_it: &dyn Fn(&String) -> bool| names.iter().position(is_it);
    let is_last_part = |name: &String| name.strip_suffix(given).is_some_and(|it| it.ends_with('.'));
    let by_number = || given.parse::<usize>().ok()?.checked_sub(1);
    first(&|name| name == given)
        .or_else(|| first(&|name| name.to_lowercase() == given.to_lowercase()))
        .or_else(|| first(&is_last_part))
        // A record in a list knows its fields without the list's name before them.
        .or_else(|| {
            first(&|name| given.strip_suffix(&name[..]).is_some_and(|it| it.ends_with('.')))
        })
        .or_else(|| by_number().filter(|&column| column < names.len()))
}

/// The column that `flag` names.
pub fn find(names: &[String], given: &str, flag: &str) -> Result<usize> {
    position(names, given).ok_or_else(|| {
        let given = given.trim();
        let mut why =
            message!("`{}` names \"{}\", which is not among {}", flag, given, listed(names));
        if names.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            why.append(message!(". The names are not UTF-8: give the file's `--encoding`"));
        }
        Error::unrecognised(why)
    })
}

/// The first few names, for a message.
pub fn listed(names: &[String]) -> String {
    let first: Vec<_> = names.iter().take(12).map(|name| excerpt(name.as_bytes())).collect();
    format!("the columns {}{}", first.join(", "), if names.len() > 12 { ", …" } else { "" })
}
