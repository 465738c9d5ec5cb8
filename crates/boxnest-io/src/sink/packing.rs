//! An output whose name ends in `.zip`. It is written as a folder, which is packed at the end.

use std::path::{Path, PathBuf};

use super::output::protect;
use super::staged::{Pending, Staged};
use crate::model::{Error, InFile, Result};
use crate::source::pack;

/// Where `filter` reads from.
pub struct Origin {
    /// What the user called it.
    pub name: PathBuf,
    /// The file or the folder on disk. For an archive, that is where it has been unpacked.
    pub path: PathBuf,
    pub archive: Option<OriginArchive>,
}

#[derive(Clone)]
pub struct OriginArchive {
    pub path: PathBuf,
    /// The number and the path of each entry that a filtered copy has too.
    pub members: Vec<(usize, PathBuf)>,
    /// Up to two of its files of boxes: each one's name for the user, and its place on disk.
    pub files: Vec<(PathBuf, PathBuf)>,
    /// Whether it has files that its labels need, such as a `data.yaml`.
    pub has_companions: bool,
}

pub struct Packing {
    target: PathBuf,
    staged: Staged,
    archive: Option<OriginArchive>,
}

impl Packing {
    pub fn new(origin: &Origin, target: &Path, inputs: &[PathBuf]) -> Result<Self> {
        protect(Some(target), inputs)?;
        if target.exists() && !target.is_file() {
            return Err(Error::new("exists, and is no file; name another")).in_file(target);
        }
        Ok(Self {
            target: target.into(),
            staged: Staged::new(target)?,
            archive: origin.archive.clone(),
        })
    }

    /// The folder to write, which does not exist yet.
    pub fn folder(&self) -> PathBuf {
        self.staged.path().with_file_name("content")
    }

    /// What the input's archive has beside its boxes, such as a licence or images, is copied as it is.
    pub fn close(self) -> Result<Pending> {
        let folder = self.folder();
        let mut files = Vec::new();
        for found in ignore::WalkBuilder::new(&folder)
            .standard_filters(false)
            .sort_by_file_path(Path::cmp)
            .build()
        {
            let path = found.map_err(|error| Error::new(error.to_string()))?.into_path();
            if let Some(below) = path.strip_prefix(&folder).ok().filter(|_| path.is_file()) {
                let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
                files.push((parts.join("/"), path));
            }
        }
        let members = self.archive.iter().flat_map(|archive| &archive.members);
        let others: Vec<_> = members
            .filter(|(_, path)| !folder.join(path).exists())
            .map(|(number, _)| *number)
            .collect();
        let copied = self.archive.as_ref().map(|archive| (&*archive.path, &others[..]));
        pack(&self.staged.path(), &files, copied).in_file(&self.target)?;
        Ok(self.staged.pending(&[]))
    }
}
