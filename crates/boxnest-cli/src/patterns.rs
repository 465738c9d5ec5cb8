//! Patterns such as `*.json`, which the shells of Windows leave to the program.
//!
//! Only paths of inputs are expanded. The `*` of `--key` and of `--exclude` means something else.

use std::path::PathBuf;

use glob::{MatchOptions, glob_with};

pub fn expand(paths: &mut Vec<PathBuf>) {
    *paths = std::mem::take(paths).into_iter().flat_map(matches_of).collect();
}

/// A pattern that matches nothing stays as it is, so that the error names it.
fn matches_of(path: PathBuf) -> Vec<PathBuf> {
    let Some(pattern) = path.to_str().filter(|text| text.contains(['*', '?']) && !path.exists())
    else {
        return vec![path];
    };
    // On Windows a bracket is a letter like any other.
    let pattern = pattern.replace('[', "[[]");
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    // A folder that cannot be listed is kept too, so that it is an error and is not skipped.
    let found = glob_with(&pattern, options).into_iter().flatten();
    let found: Vec<_> = found.map(|it| it.unwrap_or_else(|error| error.path().into())).collect();
    if found.is_empty() { vec![path] } else { found }
}
