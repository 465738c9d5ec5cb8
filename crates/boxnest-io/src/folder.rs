//! From the paths that the user named to the files to read.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, Result};
use crate::format;
use crate::input::extension;
use crate::options::Options;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub path: PathBuf,
    /// How many of the path's last components lie below a folder that the user named.
    depth: usize,
}

impl Entry {
    pub fn is_in_folder(&self) -> bool {
        self.depth > 0
    }

    pub fn relative(&self) -> Option<PathBuf> {
        let above = self.path.components().count().saturating_sub(self.depth);
        self.is_in_folder().then(|| self.path.components().skip(above).collect())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub files: Vec<Entry>,
    /// Files such as `classes.txt`, which a filtered data set needs.
    pub companions: Vec<Entry>,
    pub passed_over: u64,
    pub errors: Vec<Error>,
}

pub(crate) fn list(paths: &[PathBuf], options: &Options) -> Result<Contents> {
    let mut contents = Contents::default();
    for path in paths {
        if !path.is_dir() {
            contents.files.push(Entry { path: path.clone(), depth: 0 });
            continue;
        }
        let first = contents.files.len();
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden_folder(entry)) {
            options.watch.go_on()?;
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => contents.add(entry, options),
                Err(error) => contents.add_error(error, options),
            }
        }
        contents.files[first..].sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }
    Ok(contents)
}

impl Contents {
    fn add(&mut self, entry: DirEntry, options: &Options) {
        let is_file = entry.file_type().is_file();
        let entry = Entry { depth: entry.depth(), path: entry.into_path() };
        if is_file && is_companion(&entry.path) {
            self.passed_over += 1;
            self.companions.push(entry);
        } else if is_file && may_hold_boxes(&entry, options) {
            self.files.push(entry);
        } else {
            self.passed_over += 1;
        }
    }

    fn add_error(&mut self, error: walkdir::Error, options: &Options) {
        let entry = Entry { path: error.path().unwrap_or(Path::new("")).into(), depth: 1 };
        // A link back to a folder above adds nothing, and a broken link to an image loses no label.
        let is_broken_link = entry.path.is_symlink() && !entry.path.exists();
        let is_harmless = is_broken_link && !may_hold_boxes(&entry, options);
        match error.into_io_error() {
            Some(error) if !is_harmless => {
                self.errors.push(Error::from(error).within(entry.path.display()));
            }
            _ => self.passed_over += 1,
        }
    }
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn is_hidden_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_dir() && {
        let name = lower_case_name(entry.path());
        name.starts_with('.') || ["__macosx", "__pycache__"].contains(&name.as_str())
    }
}

fn is_companion(path: &Path) -> bool {
    let name = lower_case_name(path);
    ["classes.txt", "predefined_classes.txt", "_darknet.labels"].contains(&name.as_str())
        || [".yaml", ".yml", ".names"].iter().any(|ending| name.ends_with(ending))
}

fn may_hold_boxes(entry: &Entry, options: &Options) -> bool {
    let name = lower_case_name(&entry.path);
    let is_prose = ["readme", "license.", "licence.", "requirements.", "changelog."]
        .iter()
        .any(|start| name.starts_with(start));
    let mut folders = entry.path.iter().rev().take(entry.depth).skip(1);
    !(name.starts_with('.')
        || is_prose
        || folders.any(|name| name.eq_ignore_ascii_case("ImageSets")))
        && format::has_extension(&extension(&entry.path), options.format.as_deref())
}
