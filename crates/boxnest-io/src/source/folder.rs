//! From the paths that the user named to the files to read.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};
use serde::{Deserialize, Serialize};

use super::passed_over::PassedOver;
use crate::model::{Error, Result, Watch, message};
use crate::value::ReadOptions;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    /// How many of the path's last components lie below a folder that the user named.
    depth: usize,
    pub purpose: Purpose,
    /// This is set if the file has been unpacked from an archive.
    pub packed: Option<Packed>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Packed {
    /// What the user knows it as, such as `parcels.zip/parcels.shp`.
    pub name: PathBuf,
    /// The archive's path within the folder that the user named, unless they named the archive.
    pub found_as: Option<PathBuf>,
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
    /// It belongs to another file beside it, and is read with that.
    Sidecar,
    /// Its extension says nothing, so it is looked into if it starts like JSON or markup.
    Unknown,
    /// The user has left it out.
    Excluded,
    Other,
}

/// Whether an extension, in lower case, is that of an image that a trainer or a viewer takes.
pub fn is_picture(extension: &str) -> bool {
    const EXTENSIONS: [&str; 21] = [
        "jpg", "jpeg", "png", "webp", "tif", "tiff", "bmp", "gif", "avif", "heic", "heif", "jfif",
        "jpe", "jp2", "jpeg2000", "jxl", "mpo", "dng", "pfm", "ppm", "pgm",
    ];
    EXTENSIONS.contains(&extension)
}

impl Entry {
    pub fn new(path: PathBuf, depth: usize) -> Self {
        Self { path, depth, purpose: Purpose::default(), packed: None }
    }

    /// The path to show to the user.
    pub fn name(&self) -> &Path {
        self.packed.as_ref().map_or(&self.path, |packed| &packed.name)
    }

    pub fn is_in_folder(&self) -> bool {
        self.depth > 0
    }

    /// The names of the folders that it lies in, from the nearest, below the one that was named.
    pub fn folders(&self) -> impl Iterator<Item = &std::ffi::OsStr> {
        self.path.iter().rev().take(self.depth).skip(1)
    }

    /// What to call the file when it is passed over.
    pub fn kind(&self) -> String {
        let name = lower_case_name(&self.path);
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        match self.purpose {
            Purpose::Excluded => "excluded file".into(),
            Purpose::Sidecar => "sidecar file".into(),
            _ if name.starts_with('.') => "hidden file".into(),
            _ if is_picture(ending) => "image".into(),
            _ if ["yaml", "yml"].contains(&ending) => "YAML file".into(),
            _ if ending.is_empty() || ending.len() > 10 => "other file".into(),
            _ => format!(".{ending} file"),
        }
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
    pub passed_over: PassedOver,
    pub errors: Vec<Error>,
    /// For one archive: the number and the path of each entry that a filtered copy of it has too.
    #[serde(skip)]
    pub members: Vec<(usize, PathBuf)>,
}

pub fn list_files(
    paths: &[PathBuf],
    options: &ReadOptions,
    watch: &Watch,
    purpose: impl Fn(&Entry) -> Purpose,
) -> Result<Contents> {
    let mut contents = Contents::default();
    let patterns = patterns(&options.exclude)?;
    for path in paths {
        if !path.is_dir() {
            contents.files.push(Entry::new(path.clone(), 0));
            continue;
        }
        let first = contents.files.len();
        let exclusion = Exclusion { folder: path.clone(), patterns: patterns.clone() };
        let purpose = |entry: &Entry| {
            if exclusion.covers(&entry.path, false) { Purpose::Excluded } else { purpose(entry) }
        };
        for entry in walk(exclusion.clone(), options.gitignore) {
            watch.fail_if_cancelled()?;
            match entry {
                Ok(entry) if is_folder(&entry) => {}
                Ok(entry) => contents.add(entry, purpose),
                Err(error) => contents.add_error(error, purpose),
            }
        }
        contents.files[first..].sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }
    Ok(contents)
}

/// The patterns of `--exclude`, which start from the folder that the user named.
#[derive(Clone)]
struct Exclusion {
    folder: PathBuf,
    patterns: Gitignore,
}

impl Exclusion {
    fn covers(&self, path: &Path, is_folder: bool) -> bool {
        let below = || path.strip_prefix(&self.folder).unwrap_or(path);
        !self.patterns.is_empty() && self.patterns.matched(below(), is_folder).is_ignore()
    }
}

fn walk(exclusion: Exclusion, heeds_git: bool) -> ignore::Walk {
    let mut builder = WalkBuilder::new(&exclusion.folder);
    builder.standard_filters(false).follow_links(true);
    if heeds_git {
        builder.parents(true).git_ignore(true).git_exclude(true).git_global(true);
        // In a repository, the ignore files above its root do not count. Outside one, all do.
        let whole_path = exclusion.folder.canonicalize().unwrap_or_default();
        builder.require_git(whole_path.ancestors().any(|folder| folder.join(".git").exists()));
    }
    builder.filter_entry(move |entry| {
        !(is_folder(entry)
            && (is_hidden_name(entry.file_name()) || exclusion.covers(entry.path(), true)))
    });
    builder.build()
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

pub fn patterns(globs: &[String]) -> Result<Gitignore> {
    let refuse = |error| Error::new(message!("`--exclude`: {}", error));
    let mut builder = GitignoreBuilder::new(".");
    for glob in globs {
        builder.add_line(None, glob.strip_prefix("./").unwrap_or(glob)).map_err(refuse)?;
    }
    builder.build().map_err(refuse)
}

impl Contents {
    fn add(&mut self, found: DirEntry, purpose: impl Fn(&Entry) -> Purpose) {
        let is_file = found.file_type().is_some_and(|kind| kind.is_file());
        let depth = found.depth();
        let mut entry = Entry::new(found.into_path(), depth);
        entry.purpose = if is_file { purpose(&entry) } else { Purpose::Other };
        self.add_entry(entry);
    }

    pub(super) fn add_entry(&mut self, entry: Entry) {
        match entry.purpose {
            Purpose::MayHoldBoxes | Purpose::Labels | Purpose::Prose | Purpose::Unknown => {
                self.files.push(entry);
            }
            Purpose::Companion => {
                self.passed_over.add(entry.kind());
                self.companions.push(entry);
            }
            Purpose::Sidecar | Purpose::Excluded | Purpose::Other => {
                self.passed_over.add(entry.kind())
            }
        }
    }

    fn add_error(&mut self, mut error: ignore::Error, purpose: impl Fn(&Entry) -> Purpose) {
        let mut entry = Entry::new(PathBuf::new(), 1);
        loop {
            error = match error {
                ignore::Error::WithDepth { err, .. } => *err,
                ignore::Error::WithPath { path, err } => {
                    entry.path = path;
                    *err
                }
                _ => break,
            };
        }
        entry.purpose = purpose(&entry);
        // A link back to a folder above adds nothing, and a broken link to an image loses no label.
        let is_broken_link = entry.path.is_symlink() && !entry.path.exists();
        let holds_no_labels =
            matches!(entry.purpose, Purpose::Other | Purpose::Unknown | Purpose::Excluded);
        match error.into_io_error() {
            Some(error) if !(is_broken_link && holds_no_labels) => {
                self.errors.push(Error::from(error).within(entry.path.display()));
            }
            _ => self.passed_over.add("link".into()),
        }
    }
}

pub fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether a folder of this name is left out.
pub(super) fn is_hidden_name(name: &std::ffi::OsStr) -> bool {
    let name = lower_case_name(Path::new(name));
    name.starts_with('.') || ["__macosx", "__pycache__"].contains(&name.as_str())
}
