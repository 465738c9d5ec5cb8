//! The files beside the labels: `data.yaml`, names of classes, and lists of images.

use crate::model::Result;
use crate::source::{Entry, Purpose, extension, lower_case_name};
use std::path::Path;
use std::path::PathBuf;

pub fn purpose(entry: &Entry) -> Option<Purpose> {
    let name = lower_case_name(&entry.path);
    let is_companion = ["classes.txt", "predefined_classes.txt", "_darknet.labels"]
        .contains(&&name[..])
        || [".yaml", ".yml", ".names"].iter().any(|ending| name.ends_with(ending));
    let is_label = entry.path.parent().is_some_and(|folder| folder.ends_with("labels"));
    if is_companion { Some(Purpose::Companion) } else { is_label.then_some(Purpose::Labels) }
}

/// A description or a list of images, with the paths that lead into `from` leading into `to`.
pub fn relocate(entry: &Entry, from: &Path, to: &Path) -> Result<Option<String>> {
    let ending = extension(&entry.path);
    let text = std::fs::read_to_string(&entry.path).unwrap_or_default();
    let here = entry.path.parent().unwrap_or(from).canonicalize()?;
    let from = from.canonicalize()?;
    // Images may be links that lead elsewhere, so it is enough that a folder above them is within.
    let moved = |path: &Path| {
        let (folder, rest) = path.ancestors().find_map(|above| {
            Some((
                above.canonicalize().ok()?.strip_prefix(&from).ok()?.to_owned(),
                path.strip_prefix(above).ok()?,
            ))
        })?;
        Some(
            to.join(folder)
                .join(rest)
                .components()
                .collect::<PathBuf>()
                .to_string_lossy()
                .into_owned(),
        )
    };
    let describes_data = ["yaml", "yml"].contains(&&ending[..])
        && text.lines().any(|line| line.starts_with("train:") || line.starts_with("names:"));
    let new_line = |line: &str| {
        let (content, end) = line.split_at(line.trim_end().len());
        // Trainers take a path that starts with a dot from the list's own folder.
        let is_listed = ending == "txt" && content.contains('/') && !content.starts_with('.');
        let new = if describes_data {
            relocate_setting(content, &here, &moved)
        } else {
            is_listed.then(|| moved(Path::new(content)))?
        };
        Some(new? + end)
    };
    let new: String = text
        .split_inclusive('\n')
        .map(|line| new_line(line).unwrap_or_else(|| line.into()))
        .collect();
    Ok((new != text).then_some(new))
}

/// One line of YAML, which is edited in place so that the file keeps its comments.
fn relocate_setting(
    line: &str,
    here: &Path,
    moved: &dyn Fn(&Path) -> Option<String>,
) -> Option<String> {
    let quote = |path: String| serde_json::Value::from(path).to_string();
    let bare = |value: &str| PathBuf::from(value.trim().trim_matches(['"', '\'']));
    let line = line.split(" #").next()?;
    if let Some(old) = line.trim_start_matches('\u{feff}').strip_prefix("path:") {
        let root = here.join(bare(old)).canonicalize().ok().and_then(|old| moved(&old));
        return Some(format!("path: {}", quote(root.or_else(|| moved(here))?)));
    }
    let (key, values) = line.split_at(line.find(": ").or_else(|| line.find("- "))? + 2);
    let new_values = values.split_inclusive(['[', ',', ']']).map(|part| {
        let value = part.trim_end_matches(['[', ',', ']']);
        let new = Some(bare(value)).filter(|path| path.is_absolute()).and_then(|path| moved(&path));
        new.map_or(part.to_owned(), |path| quote(path) + &part[value.len()..])
    });
    Some(key.to_owned() + &new_values.collect::<String>()).filter(|new| new != line)
}

/// Trainers find a label's image by putting `images` for `labels` in its path.
pub fn folder_for_images(data_set: &Path) -> Option<&'static Path> {
    data_set.join("labels").is_dir().then_some(Path::new("images"))
}
