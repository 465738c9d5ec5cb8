//! An output that is a zip. It is written as a folder, which is packed at the end.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::FolderSink;
use super::footprint::Claim;
use super::output::refuse_folder;
use super::staged::{Pending, Staged};
use crate::check::SourceFile;
use crate::format;
use crate::model::{Error, InFile, Result};
use crate::source::{Packing, extension, is_stdin, pack};

/// Where a command that rewrites its input reads from.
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
    /// The names of up to two of its files of boxes.
    pub files: Vec<PathBuf>,
    /// Whether it has files that its labels need, such as a `data.yaml`.
    pub has_companions: bool,
}

impl Origin {
    /// Whether it is one file, and not packed as a KMZ already.
    pub(super) fn is_kml(&self) -> bool {
        !self.path.is_dir() && extension(&self.path) != "kmz"
    }
}

pub struct ArchiveSink {
    pub folder: FolderSink,
    staged: Staged,
    original: Option<OriginArchive>,
    /// The sidecars of the files that are written anew. The old ones are not copied.
    rewritten: HashSet<String>,
}

impl ArchiveSink {
    pub fn open(origin: &Origin, claim: Claim) -> Result<Self> {
        let staged = Staged::new(claim)?;
        refuse_folder(&staged.name)?;
        if staged.target.exists() && !staged.target.is_file() {
            return Err(Error::new("exists, and is no file; name another")).in_file(&staged.name);
        }
        let folder = FolderSink::open(staged.scratch(), &staged.name)?;
        Ok(Self { folder, staged, original: origin.archive.clone(), rewritten: HashSet::new() })
    }

    pub fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        let name = &self.staged.name;
        let own = source.relative.as_deref().or(source.path.file_name().map(Path::new));
        let own = own.filter(|_| !is_stdin(&source.path));
        let place = format::name_in_archive(source.info.format, own, name).in_file(name)?;
        let sidecars = format::sidecars(&place).into_iter().filter(|it| !it.is_users_own);
        self.rewritten.extend(sidecars.map(|sidecar| key(&sidecar.path)));
        self.folder.begin(source, &place)
    }

    /// What the input's archive has beside its boxes, such as a licence or images, is copied as it is.
    pub fn finish(self) -> Result<Pending> {
        let mut new = files_in(&self.folder.path)?;
        let mut entries = Vec::new();
        for (number, place) in self.original.iter().flat_map(|archive| &archive.members) {
            match new.remove(place) {
                Some(file) => entries.push(Packing::Replaced { number: *number, file }),
                None if self.rewritten.contains(&key(place)) => {}
                None => entries.push(Packing::Copied { number: *number }),
            }
        }
        for (place, file) in new {
            let parts: Vec<_> = place.iter().map(|part| part.to_string_lossy()).collect();
            entries.push(Packing::New { name: parts.join("/"), file });
        }
        let original = self.original.as_ref().map(|archive| &*archive.path);
        pack(&self.staged.path(), original, &entries).in_file(&self.staged.name)?;
        self.staged.pending()
    }
}

/// Sidecars are found in any letter case.
fn key(place: &Path) -> String {
    place.to_string_lossy().to_lowercase()
}

/// The path of each file in a folder, by its place within that.
fn files_in(folder: &Path) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let mut files = BTreeMap::new();
    for found in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        let path = found.map_err(|error| Error::new(error.to_string()))?.into_path();
        if let Some(place) = path.strip_prefix(folder).ok().filter(|_| path.is_file()) {
            files.insert(place.into(), path.clone());
        }
    }
    Ok(files)
}
