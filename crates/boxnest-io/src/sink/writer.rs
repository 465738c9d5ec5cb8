//! One new file in the format of an input, which takes the portions of that input in order.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::output::Output;
use super::portion::Portion;
use super::text_file::TextFile;
use crate::check::SourceFile;
use crate::model::{Appender, Error, InFile, Result, Rewriting, Share};

pub enum Writer {
    Text(Box<TextFile>),
    Binary { appender: Box<dyn Appender>, share: Share, name: PathBuf },
}

impl Writer {
    /// Writes to `path`, and calls it `name` in errors.
    pub fn open(source: &Arc<SourceFile>, path: &Path, name: &Path) -> Result<Self> {
        match &source.info.rewriting {
            Rewriting::Text(_) => Ok(Self::of_text(source, Output::direct(path, name)?)),
            Rewriting::Binary(Some(rewriter)) => {
                let appender = rewriter.open(path).in_file(name)?;
                Ok(Self::Binary { appender, share: Share::default(), name: name.into() })
            }
            Rewriting::Binary(None) => Err(Error::new("cannot be written").within(&source.name)),
        }
    }

    pub fn of_text(source: &SourceFile, output: Output) -> Self {
        Self::Text(Box::new(TextFile::new(&source.info, output)))
    }

    pub fn append(&mut self, portion: &mut Portion) -> Result<()> {
        match self {
            Self::Text(text) => text.append(portion),
            Self::Binary { appender, share, name } => {
                share.add(portion.share);
                if portion.bytes.is_empty() {
                    return Ok(());
                }
                appender.append(std::mem::take(&mut portion.bytes)).in_file(name)
            }
        }
    }

    /// Text gives its stream back, which has yet to be closed.
    pub fn finish(self) -> Result<Option<Output>> {
        match self {
            Self::Text(text) => text.finish().map(Some),
            Self::Binary { appender, share, name } => {
                appender.finish(&share).in_file(&name).map(|()| None)
            }
        }
    }
}
