//! From the paths that the user named to the files to read.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::model::{Error, Result, Watch, message};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    /// How many of the path's last components lie below a folder that the user named.
    depth: usize,
    pub purpose: Purpose,
}

/// What a file in a folder is for, as far as its path tells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    #[default]
    MayHoldBoxes,
    /// It lies where only labels do.
    Labels,
    /// It has the name of a README or the like, but is judged by what it holds.
    Prose,
    /// It holds no boxes, but a filtered data set needs it.
    Companion,
    Other,
}

pub const IMAGE_EXTENSIONS: [&str; 8] = ["jpg", "jpeg", "png", "webp", "tif", "tiff", "bmp", "gif"];

impl Entry {
    fn new(path: PathBuf, depth: usize) -> Self {
        Self { path, depth, purpose: Purpose::default() }
    }

    pub fn is_in_folder(&self) -> bool {
        self.depth > 0
    }

    /// The names of the folders that it lies in, from the nearest, below the one that was named.
    pub fn folders(&self) -> impl Iterator<Item = &std::ffi::OsStr> {
        self.path.iter().rev().take(self.depth).skip(1)
    }

    pub fn relative(&self) -> Option<PathBuf> {
        let above = self.path.components().count().saturating_sub(self.depth);
        self.is_in_folder().then(|| self.path.components().skip(above).collect())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    pub files: Vec<Entry>,
    pub companions: Vec<Entry>,
    pub passed_over: u64,
    pub errors: Vec<Error>,
}

pub fn list_files(
    paths: &[PathBuf],
    exclude: &[String],
    watch: &Watch,
    purpose: impl Fn(&Entry) -> Purpose,
) -> Result<Contents> {
    let mut contents = Contents::default();
    let excluded = patterns(exclude)?;
    for path in paths {
        if !path.is_dir() {
            contents.files.push(Entry::new(path.clone(), 0));
            continue;
        }
        let first = contents.files.len();
        let is_excluded = |found: &Path, is_folder| {
            !exclude.is_empty()
                && excluded
                    .matched(found.strip_prefix(path).unwrap_or(found), is_folder)
                    .is_ignore()
        };
        let purpose = |entry: &Entry| {
            if is_excluded(&entry.path, false) { Purpose::Other } else { purpose(entry) }
        };
        let is_entered = |entry: &DirEntry| {
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || !(is_hidden_folder(entry) || is_excluded(entry.path(), true))
        };
        for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_entered) {
            watch.fail_if_cancelled()?;
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => contents.add(entry, purpose),
                Err(error) => contents.add_error(error, purpose),
            }
        }
        contents.files[first..].sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }
    Ok(contents)
}

fn patterns(globs: &[String]) -> Result<Gitignore> {
    let refuse = |error| Error::new(message!("`--exclude`: {}", error));
    let mut builder = GitignoreBuilder::new(".");
    for glob in globs {
        builder.add_line(None, glob.strip_prefix("./").unwrap_or(glob)).map_err(refuse)?;
    }
    builder.build().map_err(refuse)
}

impl Contents {
    fn add(&mut self, found: DirEntry, purpose: impl Fn(&Entry) -> Purpose) {
        let is_file = found.file_type().is_file();
        let depth = found.depth();
        let mut entry = Entry::new(found.into_path(), depth);
        entry.purpose = if is_file { purpose(&entry) } else { Purpose::Other };
        match entry.purpose {
            Purpose::MayHoldBoxes | Purpose::Labels | Purpose::Prose => {
                return self.files.push(entry);
            }
            Purpose::Companion => self.companions.push(entry),
            Purpose::Other => {}
        }
        self.passed_over += 1;
    }

    fn add_error(&mut self, error: walkdir::Error, purpose: impl Fn(&Entry) -> Purpose) {
        let entry = Entry::new(error.path().unwrap_or(Path::new("")).into(), 1);
        // A link back to a folder above adds nothing, and a broken link to an image loses no label.
        let is_broken_link = entry.path.is_symlink() && !entry.path.exists();
        let is_harmless = is_broken_link && purpose(&entry) == Purpose::Other;
        match error.into_io_error() {
            Some(error) if !is_harmless => {
                self.errors.push(Error::from(error).within(entry.path.display()));
            }
            _ => self.passed_over += 1,
        }
    }
}

pub fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn is_hidden_folder(entry: &DirEntry) -> bool {
    let name = lower_case_name(entry.path());
    name.starts_with('.') || ["__macosx", "__pycache__"].contains(&name.as_str())
}
