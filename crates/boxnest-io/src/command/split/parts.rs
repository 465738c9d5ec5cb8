//! A folder of parts with one schema is one input.

use std::sync::Arc;

use crate::check::SourceFile;
use crate::model::{Error, Result, Rewriting, message};

#[derive(Default)]
pub struct Parts {
    first: Option<Arc<SourceFile>>,
    current: Option<Arc<SourceFile>>,
    /// The first part that has records. The outputs are written in its manner.
    model: Option<Arc<SourceFile>>,
    header: Option<Vec<u8>>,
}

/// Whether a file is one of a folder, and each of its records is whole lines.
pub fn is_lines_of_a_part(source: &SourceFile) -> bool {
    source.relative.is_some() && source.info.is_lines && source.info.beside.is_none()
}

/// What must be the same in two files, for their records to go into one. `None` if they never can.
fn schema(source: &SourceFile) -> Option<String> {
    let info = &source.info;
    match &info.rewriting {
        Rewriting::Binary(rewriter) => rewriter.as_ref()?.schema(),
        Rewriting::Text(_) => {
            is_lines_of_a_part(source).then(|| format!("{} {:?}", info.format, info.encoding))
        }
    }
}

impl Parts {
    pub fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        self.current = Some(source.clone());
        let first = self.first.get_or_insert_with(|| source.clone());
        if Arc::ptr_eq(first, source)
            || schema(source).is_some_and(|own| Some(own) == schema(first))
        {
            return Ok(());
        }
        Err(self.refusal())
    }

    fn refusal(&self) -> Error {
        let [first, current] =
            [&self.first, &self.current].map(|it| it.as_ref().map_or("", |it| &it.name));
        Error::new(message!(
            "{} and {} cannot go into one file. A folder is split only if it has parts with one \
             schema, of Parquet, CSV or JSON Lines; split each file on its own, or give `--exclude GLOB`",
            first,
            current
        ))
    }

    pub fn note_records(&mut self) {
        if self.model.is_none() {
            self.model.clone_from(&self.current);
        }
    }

    pub fn model(&self) -> Option<&Arc<SourceFile>> {
        self.model.as_ref()
    }

    /// Whether text that is in no record goes into the outputs. Of many parts, only one header does.
    pub fn takes_common_text(&mut self, text: &[u8], is_header: bool) -> Result<bool> {
        if !self.current.as_deref().is_some_and(is_lines_of_a_part) {
            return Ok(true);
        }
        match &self.header {
            _ if !is_header => Ok(false),
            None if self.model.is_none() => {
                self.header = Some(text.into());
                Ok(true)
            }
            Some(header) if header == text => Ok(false),
            _ => Err(self.refusal()),
        }
    }
}
