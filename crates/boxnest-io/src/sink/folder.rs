//! An output that is a new folder, with a file for each file of the input.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use encoding_rs::Encoding;

use super::footprint::resolved;
use super::output::Output;
use super::portion::Portion;
use super::writer::Writer;
use crate::check::SourceFile;
use crate::format;
use crate::model::{InFile, Result, message};
use crate::source::Entry;

pub struct FolderSink {
    /// Where the folder is for now.
    pub path: PathBuf,
    /// What the user calls it.
    name: PathBuf,
    writer: Option<Writer>,
}

impl FolderSink {
    pub fn open(path: PathBuf, name: &Path) -> Result<Self> {
        fs::create_dir(&path).in_file(name)?;
        Ok(Self { path, name: name.into(), writer: None })
    }

    /// Makes the folders above a place within this one, and returns its path.
    pub fn make_room(&self, place: &Path) -> Result<PathBuf> {
        let path = self.path.join(place);
        if let Some(folder) = path.parent().filter(|_| place.components().count() > 1) {
            fs::create_dir_all(folder).in_file(&self.name.join(place))?;
        }
        Ok(path)
    }

    pub fn begin(&mut self, source: &Arc<SourceFile>, place: &Path) -> Result<()> {
        let fits = format::refuse_unfit_name(source.info.format, &source.path, place);
        fits.map_err(|mut error| {
            error.message.append(message!(
                " for it alone, and leave it out of the folder with `--exclude GLOB`"
            ));
            error.within(&source.name)
        })?;
        let path = self.make_room(place)?;
        self.writer = Some(Writer::open(source, &path, &self.name.join(place))?);
        Ok(())
    }

    pub fn append(&mut self, portion: &mut Portion) -> Result<()> {
        self.writer.as_mut().map_or(Ok(()), |writer| writer.append(portion))
    }

    pub fn end(&mut self) -> Result<()> {
        let text = self.writer.take().map(Writer::finish).transpose()?.flatten();
        text.map_or(Ok(()), Output::finish)
    }

    /// Copies a file that the data set in the folder `root` needs.
    pub fn copy(&self, file: &Entry, root: &Path, given: Option<&'static Encoding>) -> Result<()> {
        let Some(place) = file.relative() else { return Ok(()) };
        let path = self.make_room(&place)?;
        let copied = match format::portable_copy(&file.path, root, given).in_file(file.name())? {
            Some(text) => fs::write(path, text),
            None => fs::copy(&file.path, path).map(drop),
        };
        copied.in_file(file.name())
    }

    /// `image` is an absolute path, and `place` one within this folder.
    pub fn link(&self, image: &Path, place: &Path) -> Result<()> {
        let path = self.make_room(place)?;
        link(image, &path, &resolved(&self.name).join(place)).in_file(&self.name.join(place))
    }
}

/// Makes a link at `path`, which will be moved to `final_path`. It is relative, so that the old and the
/// new folder can be moved or mounted together.
#[cfg(unix)]
fn link(image: &Path, path: &Path, final_path: &Path) -> io::Result<()> {
    let way = final_path.parent().and_then(|folder| pathdiff::diff_paths(image, folder));
    std::os::unix::fs::symlink(way.as_deref().unwrap_or(image), path)
}

/// Windows lets only some users make symbolic links.
#[cfg(not(unix))]
fn link(image: &Path, path: &Path, _final_path: &Path) -> io::Result<()> {
    fs::hard_link(image, path)
}
