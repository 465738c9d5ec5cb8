//! Hidden folders that go when they are dropped, and also when a signal ends the run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::model::{InFile, Result, lock};
use tempfile::TempDir;

/// The paths of all live [`TemporaryFolder`]s.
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

/// Runs `work` to its end before a signal's handler may discard anything.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _unfinished = lock(&UNFINISHED);
    work()
}

/// The system's folder for temporary files. WASI knows of none, so its host names one.
pub fn system_folder() -> PathBuf {
    let named = || std::env::var_os("TMPDIR").unwrap_or("/tmp".into()).into();
    if cfg!(target_os = "wasi") { named() } else { std::env::temp_dir() }
}

#[derive(Debug)]
pub struct TemporaryFolder(TempDir);

impl TemporaryFolder {
    pub fn within(parent: &Path) -> Result<Self> {
        let mut unfinished = lock(&UNFINISHED);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(".boxnest-").tempdir_in(parent)?;
        unfinished.push(folder.path().into());
        Ok(Self(folder))
    }

    /// In the system's folder for such files.
    pub fn new() -> Result<Self> {
        let parent = system_folder();
        Self::within(&parent).in_file(&parent)
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        lock(&UNFINISHED).retain(|folder| folder != self.0.path());
    }
}
