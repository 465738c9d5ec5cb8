//! Files that are out of sight until they are whole, and go if the run does not end well.

use std::fs;
use std::path::{Path, PathBuf};

use super::footprint::{Claim, resolved};
use crate::format::{self, Sidecar};
use crate::model::{Error, InFile, Result, excerpt, message};
use crate::source::{TemporaryFolder, uninterrupted};

/// How many of the layers or entries that would be lost an error names.
const MOST_NAMED: usize = 5;

/// A hidden folder beside the target, whose contents are moved into place at the end.
pub struct Staged {
    folder: TemporaryFolder,
    /// The target as the user named it, and with its links resolved.
    pub name: PathBuf,
    pub target: PathBuf,
    sidecars: Vec<Sidecar>,
    overwrites: bool,
}

impl Staged {
    pub fn new(claim: Claim) -> Result<Self> {
        let Claim { name, sidecars, overwrites } = claim;
        let name = name.ok_or_else(|| Error::new("name the output with -o"))?;
        let target = resolved(&name);
        let parent = target.parent().filter(|parent| parent.is_dir());
        let parent = parent.ok_or_else(|| Error::new("its folder does not exist; create it first"));
        let folder = parent.and_then(TemporaryFolder::within).in_file(&name)?;
        Ok(Self { folder, name, target, sidecars, overwrites })
    }

    /// Where to write what will become the target.
    pub fn path(&self) -> PathBuf {
        self.stand_in(&self.target)
    }

    fn stand_in(&self, file: &Path) -> PathBuf {
        self.folder.join(file.file_name().unwrap_or_default())
    }

    /// A place for something that is no part of the output, on the same disk.
    pub fn scratch(&self) -> PathBuf {
        let mut path = self.path().into_os_string();
        path.push("~");
        path.into()
    }

    pub fn pending(self) -> Result<Pending> {
        if !self.overwrites {
            self.refuse_losing_contents().in_file(&self.name)?;
        }
        Ok(Pending(vec![self]))
    }

    fn refuse_losing_contents(&self) -> Result<()> {
        let mut lost = format::contents(&self.target);
        if lost.is_empty() {
            return Ok(());
        }
        for kept in format::contents(&self.path()) {
            lost.remove(&kept);
        }
        if lost.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = lost.iter().take(MOST_NAMED).map(|it| excerpt(it.as_bytes())).collect();
        Err(Error::new(message!(
            "replacing it would lose {}{}; name another file, or give `--overwrite`",
            names.join(", "),
            if lost.len() > MOST_NAMED { " and more" } else { "" }
        )))
    }

    /// The files that are there now, and that this output is going to replace or remove.
    fn old_files(&self) -> impl Iterator<Item = &Path> {
        let sidecars = self.sidecars.iter().filter(|sidecar| !sidecar.is_users_own);
        let all = sidecars.map(|sidecar| &*sidecar.path).chain([&*self.target]);
        all.filter(|path| path.is_file())
    }

    /// Makes sure that what replaces a file is on the disk before the file is gone. A new file has
    /// nothing to lose to a power cut, and is not kept waiting.
    fn sync(&self) -> Result<()> {
        for new in self.old_files().map(|old| self.stand_in(old)).filter(|new| new.is_file()) {
            let file = fs::File::options().write(true).open(new);
            file.and_then(|file| file.sync_all()).in_file(&self.name)?;
        }
        Ok(())
    }

    /// Windows does not replace a file that a program holds open. That must be known before any of
    /// a Shapefile's files is replaced.
    fn refuse_if_held(&self) -> Result<()> {
        for old in self.old_files().filter(|_| cfg!(windows)) {
            if fs::File::options().write(true).open(old).is_err() {
                let why =
                    "cannot be replaced; close the program that has it open, or name another file";
                return Err(Error::new(why)).in_file(old);
            }
        }
        Ok(())
    }

    /// Moves everything into place, the target last.
    fn rename(&self) -> Result<()> {
        // These would describe the earlier output, and so misdescribe this one.
        for stale in self.old_files().filter(|old| !self.stand_in(old).exists()) {
            fs::remove_file(stale).in_file(stale)?;
        }
        for Sidecar { path, is_users_own } in &self.sidecars {
            let new = self.stand_in(path);
            if new.exists() && !(*is_users_own && path.exists()) {
                fs::rename(new, path).in_file(path)?;
            }
        }
        // WASI has no permissions.
        if let (Ok(earlier), false) = (self.target.metadata(), cfg!(target_os = "wasi")) {
            fs::set_permissions(self.path(), earlier.permissions()).in_file(&self.name)?;
        }
        fs::rename(self.path(), &self.target).in_file(&self.name)
    }
}

/// Outputs that are whole, and have yet to appear. If this is dropped, they never do.
#[derive(Default)]
#[must_use]
pub struct Pending(Vec<Staged>);

impl Pending {
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// The first output appears last.
    pub fn commit(self) -> Result<()> {
        for staged in &self.0 {
            staged.refuse_if_held()?;
            staged.sync()?;
        }
        uninterrupted(|| self.0.iter().rev().try_for_each(Staged::rename))
    }
}
