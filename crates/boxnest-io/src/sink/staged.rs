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

    /// Stale `sidecars` of an earlier output will go.
    pub fn pending(self, sidecars: &'static [&'static str]) -> Pending {
        Pending(vec![(self, sidecars)])
    }

    /// Makes sure that what replaces a file is on the disk before the file is gone. A new file has
    /// nothing to lose to a power cut, and is not kept waiting.
    fn sync(&self, sidecars: &[&str]) -> Result<()> {
        let paths = sidecars
            .iter()
            .map(|extension| self.path().with_extension(extension))
            .chain([self.path()]);
        for path in paths.filter(|path| self.target.is_file() && path.is_file()) {
            fs::File::options()
                .write(true)
                .open(path)
                .and_then(|file| file.sync_all())
                .in_file(&self.target)?;
        }
        Ok(())
    }

    /// Windows does not replace a file that a program holds open. That must be known before any of
    /// a Shapefile's files is replaced.
    fn refuse_if_held(&self, sidecars: &[&str]) -> Result<()> {
        let olds = sidecars.iter().map(|extension| self.target.with_extension(extension));
        for old in olds.chain([self.target.clone()]).filter(|old| cfg!(windows) && old.is_file()) {
            if fs::File::options().write(true).open(&old).is_err() {
                let why =
                    "cannot be replaced; close the program that has it open, or name another file";
                return Err(Error::new(why)).in_file(&old);
            }
        }
        Ok(())
    }

    /// Moves everything into place, the target last.
    fn rename(&self, sidecars: &[&str]) -> Result<()> {
        let path = self.path();
        for extension in sidecars {
            let new = path.with_extension(extension);
            let old = self.target.with_extension(extension);
            if new.exists() {
                fs::rename(new, &old).in_file(&old)?;
            } else if old.is_file() {
                fs::remove_file(&old).in_file(&old)?;
            }
        }
        // WASI has no permissions.
        if let (Ok(earlier), false) = (self.target.metadata(), cfg!(target_os = "wasi")) {
            fs::set_permissions(&path, earlier.permissions()).in_file(&self.target)?;
        }
        fs::rename(&path, &self.target).in_file(&self.target)
    }
}

/// Outputs that are whole, and have yet to appear. If this is dropped, they never do.
#[derive(Default)]
#[must_use]
pub struct Pending(Vec<(Staged, &'static [&'static str])>);

impl Pending {
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// The first output appears last.
    pub fn commit(self) -> Result<()> {
        for (staged, sidecars) in &self.0 {
            staged.refuse_if_held(sidecars)?;
            staged.sync(sidecars)?;
        }
        uninterrupted(|| {
            self.0.iter().rev().try_for_each(|(staged, sidecars)| staged.rename(sidecars))
        })
    }
}
