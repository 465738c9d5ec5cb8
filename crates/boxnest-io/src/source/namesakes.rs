//! Whether the folders that a label names speak against an image of the right name.

use std::path::{Component, Path};

/// Folders that say what kind of file they hold, and nothing about which files.
const PLAIN: [&str; 15] = [
    "images",
    "image",
    "imgs",
    "img",
    "jpegimages",
    "photos",
    "pics",
    "pictures",
    "frames",
    "data",
    "labels",
    "label",
    "annotations",
    "obj_train_data",
    "default",
];

/// The names of a data set's splits, each in all its spellings.
const SPLITS: [&[&str]; 3] =
    [&["train", "training"], &["val", "valid", "validation"], &["test", "testing"]];

/// The names of a path's folders that tell files apart, in lower case, from the innermost.
fn telling(folder: &Path) -> impl Iterator<Item = String> {
    let names = folder.components().rev().filter(|part| matches!(part, Component::Normal(_)));
    let names = names.map(|name| name.as_os_str().to_string_lossy().to_lowercase());
    names.filter(|name| !PLAIN.contains(&name.as_str()))
}

/// A year may follow the name, as in `train2017`.
fn split_of(name: &str) -> Option<usize> {
    let name = name.trim_end_matches(|c: char| !c.is_alphabetic());
    SPLITS.iter().position(|spellings| spellings.contains(&name))
}

/// Where a label says that its image is.
pub struct Claim {
    folder: String,
    /// Whether the label means this folder, and does not merely lie in it.
    is_meant: bool,
}

impl Claim {
    /// From the folders of the path in a label. One that starts at a root, a drive or a server, or that
    /// climbs, is from another machine and claims nothing.
    pub fn of_path(folders: &Path) -> Option<Self> {
        let text = folders.to_string_lossy();
        if text.starts_with(['/', '~']) || text.starts_with("..") || text.contains(':') {
            return None;
        }
        Some(Self { folder: telling(folders).next()?, is_meant: true })
    }

    /// From the folder of a label that names no image. The folders below `labels` mirror those of the images.
    pub fn of_place(folder: &Path) -> Option<Self> {
        let is_mirror = !folder.ends_with("labels")
            && folder.ancestors().take(4).any(|it| it.ends_with("labels"));
        Some(Self { folder: telling(folder).next()?, is_meant: is_mirror })
    }

    /// `folder` is where an image of that name lies, and `root` the folder that was searched.
    pub fn contradicts(&self, folder: &Path, root: &Path) -> bool {
        let below_root = telling(folder.strip_prefix(root).unwrap_or(folder)).count();
        let names: Vec<_> = telling(folder).take(below_root + 1).collect();
        let split = split_of(&self.folder);
        let agrees =
            |name: &String| *name == self.folder || (split.is_some() && split_of(name) == split);
        if names.iter().any(agrees) {
            return false;
        }
        let is_in_other_split =
            split.is_some() && names.first().is_some_and(|name| split_of(name).is_some());
        is_in_other_split || (self.is_meant && below_root > 0)
    }
}
