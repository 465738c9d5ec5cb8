//! Points the copy of a `data.yaml`, or of a list of images, into the new folder. Otherwise the trainer
//! would find the old images, and beside them the old labels.

use std::path::{Component, Path, PathBuf};

use crate::model::Result;
use crate::source::{Entry, extension};

/// The settings that name images, each by a folder, a list file, or a list of those.
const SPLITS: [&str; 4] = ["train", "val", "test", "minival"];

/// A data set on its way from one folder to another.
struct Move<'a> {
    from: PathBuf,
    to: &'a Path,
}

/// The new text of a file, if it changes.
pub fn relocate(entry: &Entry, from: &Path, to: &Path) -> Result<Option<String>> {
    let text = std::fs::read_to_string(&entry.path).unwrap_or_default();
    let here = entry.path.parent().unwrap_or(from).canonicalize()?;
    let moving = Move { from: from.canonicalize()?, to };
    let has = |name: &str| text.lines().any(|line| setting(line).is_some_and(|it| it.0 == name));
    let new = match &extension(&entry.path)[..] {
        "yaml" | "yml" if has("train") || has("names") => moving.description(&text, &here),
        "txt" => edit_lines(&text, |line| moving.listed_image(line)),
        _ => return Ok(None),
    };
    Ok((new != text).then_some(new))
}

/// Lines are edited in place, so that a file keeps its comments and its line breaks.
fn edit_lines(text: &str, mut edit: impl FnMut(&str) -> Option<String>) -> String {
    let mut new = String::new();
    for line in text.split_inclusive('\n') {
        let content = line.split(" #").next().unwrap_or(line).trim_end();
        new += edit(content).as_deref().unwrap_or(content);
        new += &line[content.len()..];
    }
    new
}

/// The name and the value of a line that begins one of a YAML file's own settings.
fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start_matches('\u{feff}').split_once(':')?;
    (!name.starts_with([' ', '\t', '-', '#'])).then(|| (name.trim_end(), value))
}

fn unquoted(value: &str) -> &Path {
    Path::new(value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'']))
}

fn quoted(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string()
}

impl Move<'_> {
    /// Where a path of the old folder lies in the new one. Images may be links that lead elsewhere, so it
    /// is enough that a folder above them is within.
    fn moved(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().find_map(|above| {
            let rest = path.strip_prefix(above).ok()?;
            let climbs = rest.components().any(|part| part == Component::ParentDir);
            let real = above.canonicalize().ok().filter(|_| !climbs)?;
            Some(
                self.to.join(real.strip_prefix(&self.from).ok()?).join(rest).components().collect(),
            )
        })
    }

    /// Trainers take a path that starts with a dot from the list's own folder, so that one stays.
    fn listed_image(&self, line: &str) -> Option<String> {
        let moved = (line.contains('/') && !line.starts_with("./"))
            .then(|| self.moved(Path::new(line)))??;
        Some(moved.to_string_lossy().into())
    }

    /// `here` is the folder of the old file.
    fn description(&self, text: &str, here: &Path) -> String {
        // A `path` from another machine leads nowhere, and the file's own folder then stands for it.
        let given = text.lines().filter_map(setting).find(|(name, _)| *name == "path");
        let given = given.and_then(|(_, value)| here.join(unquoted(value)).canonicalize().ok());
        let old_root = given.as_deref().unwrap_or(here);
        let new_root = self.moved(old_root).or_else(|| self.moved(here)).unwrap_or_default();
        let mut is_in_split = false;
        edit_lines(text, |line| {
            let (start, values) = match setting(line) {
                Some(("path", value)) => {
                    return Some(format!("{} {}", line.strip_suffix(value)?, quoted(&new_root)));
                }
                Some((name, value)) => {
                    is_in_split = SPLITS.contains(&name);
                    (line.strip_suffix(value)?, value)
                }
                None => line.split_at(line.len() - line.trim_start_matches([' ', '-']).len()),
            };
            let edit = |part: &str| {
                let value = part.trim_end_matches(['[', ',', ']']).trim();
                let new = self.split(unquoted(value), old_root, &new_root)?;
                Some(part.replacen(value, &quoted(&new), 1))
            };
            let parts = values.split_inclusive(['[', ',', ']']);
            let new_values: String = parts.map(|part| edit(part).unwrap_or(part.into())).collect();
            (is_in_split && !line.trim_start().starts_with('#'))
                .then(|| start.to_owned() + &new_values)
        })
    }

    /// The new path of a split, if the old one would not do. Ultralytics joins a split to the root, and
    /// only if that is missing does it try again without a leading `../`.
    fn split(&self, given: &Path, old_root: &Path, new_root: &Path) -> Option<PathBuf> {
        if given.as_os_str().is_empty()
            || ["null", "~"].iter().any(|nothing| given == Path::new(nothing))
        {
            return None;
        }
        let mut old = old_root.join(given);
        if let Ok(stripped) = given.strip_prefix("..")
            && !old.exists()
        {
            old = old_root.join(stripped);
        }
        // What lies beyond the data set was not filtered, and stays where it is.
        let new = self.moved(&old).or_else(|| old.canonicalize().ok())?;
        let within = new.strip_prefix(new_root).ok().filter(|_| given.is_relative());
        let new = within.map_or(new.clone(), |within| Path::new(".").join(within));
        let is_same = Path::new(".").join(given) == new;
        (!is_same).then(|| {
            new.strip_prefix(".").ok().filter(|it| *it != Path::new("")).unwrap_or(&new).into()
        })
    }
}
