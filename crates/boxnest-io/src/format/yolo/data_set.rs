//! The files beside the labels: `data.yaml`, names of classes, and lists of images.

use std::path::Path;

use crate::source::{Entry, Purpose, lower_case_name};

pub fn purpose(entry: &Entry) -> Option<Purpose> {
    let name = lower_case_name(&entry.path);
    let is_companion = ["classes.txt", "predefined_classes.txt", "_darknet.labels"]
        .contains(&&name[..])
        || [".yaml", ".yml", ".names"].iter().any(|ending| name.ends_with(ending));
    let is_label = entry.path.parent().is_some_and(|folder| folder.ends_with("labels"));
    if is_companion { Some(Purpose::Companion) } else { is_label.then_some(Purpose::Labels) }
}

/// Where the images go within a new folder of these labels. Trainers find a label's image by putting
/// `images` for `labels` in its path, and otherwise look beside it.
pub fn folder_for_images(data_set: &Path) -> &'static Path {
    Path::new(if data_set.join("labels").is_dir() { "images" } else { "" })
}
