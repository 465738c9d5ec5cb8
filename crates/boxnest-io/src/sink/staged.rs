//! Files that are out of sight until they are whole, and go if the run does not end well.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Error, InFile, Result};
use crate::source::{TemporaryFolder, uninterrupted};

/// `path` with links and `..` resolved, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    let parent =
        path.parent().map(|parent| if parent == Path::new("") { Path::new(".") } else { parent });
    let beside = || Some(parent?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(beside).unwrap_or_else(|| path.into())
}

/// A hidden folder beside the target, whose contents are moved into place at the end.
pub struct Staged {
    folder: TemporaryFolder,
    target: PathBuf,
}

impl Staged {
    pub fn new(target: &Path) -> Result<Self> {
        let place = resolved(target);
        let parent = place.parent().filter(|parent| parent.is_dir());
        let parent = parent.ok_or_else(|| Error::new("its folder does not exist; create it first"));
        let folder = parent.and_then(TemporaryFolder::within).in_file(target)?;
        Ok(Self { folder, target: place })
    }

    /// Where to write what will become the target.
    pub fn path(&self) -> PathBuf {
        self.folder.join(self.target.file_name().unwrap_or_default())
    }

    /// Moves everything into place, the target last. Stale `sidecars` of an earlier output go.
    pub fn commit(self, sidecars: &[&str]) -> Result<()> {
        uninterrupted(|| self.rename(sidecars))
    }

    fn rename(&self, sidecars: &[&str]) -> Result<()> {
        let path = self.path();
        for extension in sidecars {
            let (new, old) =
                (path.with_extension(extension), self.target.with_extension(extension));
            if new.exists() {
                fs::rename(new, &old).in_file(&old)?;
            } else if old.is_file() {
                fs::remove_file(&old).in_file(&old)?;
            }
        }
        if let Ok(earlier) = self.target.metadata() {
            fs::set_permissions(&path, earlier.permissions()).in_file(&self.target)?;
        }
        fs::rename(&path, &self.target).in_file(&self.target)
    }
}
