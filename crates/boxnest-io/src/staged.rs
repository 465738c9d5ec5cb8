//! Files that are out of sight until they are whole, and go if the run does not end well.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempDir;

use crate::error::{Error, InFile, Result};
use crate::turnstile::lock;

/// The folders of all live [`Staged`] outputs.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes what has been written so far, and then calls `exit`. For a signal handler's thread.
pub fn discard_unfinished_outputs(exit: impl FnOnce()) {
    // Holding the lock keeps any output from being moved into place meanwhile.
    let unfinished = lock(&UNFINISHED);
    for folder in unfinished.iter() {
        // Workers may still be adding files.
        (0..10).find(|_| fs::remove_dir_all(folder).is_ok());
    }
    exit();
}

/// `path` with links and `..` resolved, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let parent =
        path.parent().map(|parent| if parent == Path::new("") { Path::new(".") } else { parent });
    let beside = || Some(parent?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(beside).unwrap_or_else(|| path.into())
}

/// A hidden folder beside the target, whose contents are moved into place at the end.
pub(crate) struct Staged {
    folder: TempDir,
    target: PathBuf,
}

impl Staged {
    pub fn new(target: &Path) -> Result<Self> {
        let place = resolved(target);
        let parent = place.parent().filter(|parent| parent.is_dir());
        let parent = parent.ok_or_else(|| Error::new("its folder does not exist; create it first"));
        let mut unfinished = lock(&UNFINISHED);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(".boxnest-").tempdir_in(parent.in_file(target)?);
        let folder = folder.in_file(target)?;
        unfinished.push(folder.path().into());
        Ok(Self { folder, target: place })
    }

    /// Room for a file that never appears.
    pub fn scratch() -> Result<Self> {
        Self::new(&std::env::temp_dir().join("scratch"))
    }

    /// Where to write what will become the target.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join(self.target.file_name().unwrap_or_default())
    }

    /// Moves everything into place, the target last. Stale `sidecars` of an earlier output go.
    pub fn commit(self, sidecars: &[&str]) -> Result<()> {
        let _no_signal = lock(&UNFINISHED);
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

impl Drop for Staged {
    fn drop(&mut self) {
        lock(&UNFINISHED).retain(|folder| folder != self.folder.path());
    }
}
