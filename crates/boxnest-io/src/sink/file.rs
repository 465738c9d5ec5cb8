//! An output that is one file, or a stream.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::footprint::Claim;
use super::output::{Output, is_named_gzip, refuse_folder};
use super::portion::Portion;
use super::staged::{Pending, Staged};
use super::writer::Writer;
use crate::check::SourceFile;
use crate::format;
use crate::model::{Error, InFile, Result};
use crate::source::TemporaryFolder;

pub struct FileSink {
    /// `None` is standard output.
    name: Option<PathBuf>,
    stage: Stage,
    writer: Option<Writer>,
}

/// Where the bytes go until the file is whole.
enum Stage {
    /// A file on disk, which a format can write by its path.
    File(Staged),
    /// A pipe, a device or gzip. Text takes the stream away until it has ended.
    Stream(Option<Output>),
    /// A binary format needs a file, of which the stream gets a copy at the end.
    Detour(TemporaryFolder, Output),
}

const DETOUR: &str = "output";

impl FileSink {
    pub fn open(claim: Claim) -> Result<Self> {
        let name = claim.name.clone();
        name.as_deref().map_or(Ok(()), refuse_folder)?;
        let stage = if name.as_deref().is_some_and(is_plain_file) {
            Stage::File(Staged::new(claim)?)
        } else {
            Stage::Stream(Some(Output::create(claim)?))
        };
        Ok(Self { name, stage, writer: None })
    }

    pub fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        let name = self.name.as_deref().unwrap_or("standard output".as_ref());
        let format = source.info.format;
        if self.name.is_some() {
            format::refuse_unfit_name(format, &source.path, name).in_file(name)?;
        }
        let writer = match &mut self.stage {
            Stage::File(staged) => Writer::open(source, &staged.path(), name)?,
            Stage::Stream(stream) if !source.info.is_binary() => {
                Writer::of_text(source, stream.take().ok_or_else(is_taken)?)
            }
            Stage::Stream(stream) => {
                let stream = stream.take().ok_or_else(is_taken)?;
                if stream.is_terminal() || format::needs_sidecars(format) {
                    return Err(Error::new("this format needs an output file; name one with -o"));
                }
                let folder = TemporaryFolder::new()?;
                let writer = Writer::open(source, &folder.join(DETOUR), name)?;
                self.stage = Stage::Detour(folder, stream);
                writer
            }
            Stage::Detour(..) => return Err(is_taken()),
        };
        self.writer = Some(writer);
        Ok(())
    }

    pub fn append(&mut self, portion: &mut Portion) -> Result<()> {
        self.writer.as_mut().map_or(Ok(()), |writer| writer.append(portion))
    }

    pub fn end(&mut self) -> Result<()> {
        let text = self.writer.take().map(Writer::finish).transpose()?.flatten();
        match (&mut self.stage, text) {
            (Stage::Stream(stream), text) => *stream = text,
            (Stage::Detour(folder, stream), _) => {
                stream.copy_from(File::open(folder.join(DETOUR))?)?
            }
            (Stage::File(_), text) => text.map_or(Ok(()), Output::finish)?,
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Pending> {
        match self.stage {
            Stage::File(staged) => staged.pending(),
            Stage::Stream(Some(stream)) | Stage::Detour(_, stream) => stream.close(),
            Stage::Stream(None) => Err(is_taken()),
        }
    }
}

fn is_taken() -> Error {
    Error::new("one output cannot take several files; name a new folder with -o")
}

/// Whether a format can write to this path itself: it is no device or pipe, and is not to be packed.
fn is_plain_file(target: &Path) -> bool {
    (target.is_file() || !target.exists()) && !is_named_gzip(target)
}
