//! A sink for each kind of container. It is begun for a file of the input, appended to, and ended.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::archive::{ArchiveSink, Origin};
use super::file::FileSink;
use super::folder::FolderSink;
use super::footprint::{Claim, names_a_folder};
use super::portion::Portion;
use super::staged::{Pending, Staged};
use crate::check::SourceFile;
use crate::format::is_formats_extension;
use crate::model::{Error, InFile, Result};
use crate::source::{Entry, extension, is_named_zip};

pub enum Sink {
    /// One file of text or of a binary format, or a stream.
    File(FileSink),
    Folder(FolderSink, Staged),
    Archive(ArchiveSink),
}

impl Sink {
    pub fn open(origin: &Origin, claim: Claim) -> Result<Self> {
        let target = claim.name.as_deref();
        let wraps_a_file = target.is_some_and(|it| extension(it) == "kmz") && origin.is_kml();
        if wraps_a_file || target.is_some_and(is_named_zip) {
            return ArchiveSink::open(origin, claim).map(Self::Archive);
        }
        if !becomes_a_folder(origin, target)? {
            return FileSink::open(claim).map(Self::File);
        }
        let staged = stage_folder(&origin.name, claim)?;
        let folder = FolderSink::open(staged.path(), &staged.name)?;
        Ok(Self::Folder(folder, staged))
    }

    fn folder(&mut self) -> Option<&mut FolderSink> {
        match self {
            Self::File(_) => None,
            Self::Folder(folder, _) => Some(folder),
            Self::Archive(archive) => Some(&mut archive.folder),
        }
    }

    pub fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        match self {
            Self::File(file) => file.begin(source),
            Self::Folder(folder, _) => {
                folder.begin(source, source.relative.as_deref().unwrap_or(&source.path))
            }
            Self::Archive(archive) => archive.begin(source),
        }
    }

    pub fn append(&mut self, portion: &mut Portion) -> Result<()> {
        match self {
            Self::File(file) => file.append(portion),
            Self::Folder(folder, _) => folder.append(portion),
            Self::Archive(archive) => archive.folder.append(portion),
        }
    }

    pub fn end(&mut self) -> Result<()> {
        match self {
            Self::File(file) => file.end(),
            Self::Folder(folder, _) => folder.end(),
            Self::Archive(archive) => archive.folder.end(),
        }
    }

    /// Copies a file that the data set in the folder `root` needs. A lone file needs none.
    pub fn copy(
        &mut self,
        file: &Entry,
        root: &Path,
        given: Option<&'static Encoding>,
    ) -> Result<()> {
        self.folder().map_or(Ok(()), |folder| folder.copy(file, root, given))
    }

    /// `image` is an absolute path, and `place` one within the new folder.
    pub fn link(&mut self, image: &Path, place: &Path) -> Result<()> {
        self.folder().map_or(Ok(()), |folder| folder.link(image, place))
    }

    /// Writes the last bytes. What is returned has yet to be moved into place.
    pub fn finish(self) -> Result<Pending> {
        match self {
            Self::File(file) => file.finish(),
            Self::Folder(_, staged) => staged.pending(),
            Self::Archive(archive) => archive.finish(),
        }
    }
}

/// An archive with one file of boxes stands for that file.
fn becomes_a_folder(origin: &Origin, target: Option<&Path>) -> Result<bool> {
    let Some(archive) = origin.archive.as_ref().filter(|_| origin.path.is_dir()) else {
        return Ok(origin.path.is_dir());
    };
    let names_a_file = target.is_none_or(|target| is_formats_extension(&extension(target)));
    match &archive.files[..] {
        _ if target.is_some_and(names_a_folder) => Ok(true),
        [_] => Ok(archive.has_companions && !names_a_file),
        [first, _, ..] if names_a_file => {
            let why = format!(
                "has several files of boxes; name a new folder or a .zip with -o, or filter one file, such as {}",
                first.display()
            );
            Err(Error::new(why)).in_file(&origin.name)
        }
        _ => Ok(true),
    }
}

/// `input` is the folder that needs a folder for its output.
pub(super) fn stage_folder(input: &Path, claim: Claim) -> Result<Staged> {
    let Some(target) = &claim.name else {
        let why = "is a folder; name a new one for the output with -o";
        return Err(Error::new(why)).in_file(input);
    };
    // A trailing slash would hide a file of that name.
    if target.components().as_path().symlink_metadata().is_ok() {
        return Err(Error::new("exists already; name a new folder")).in_file(target);
    }
    if is_formats_extension(&extension(target)) && !names_a_folder(target) {
        let why = "is named as a file, but the output is a folder, and boxnest does not convert \
                   or merge files; name a folder";
        return Err(Error::new(why)).in_file(target);
    }
    Staged::new(Claim { sidecars: Vec::new(), ..claim })
}
