//! Where the kept records, or the rejects, go: a stream, a binary file or a new folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::output::{Output, is_same_file, protect};
use super::splice::leading_comma;
use super::staged::Staged;
use crate::check::{Batch, SourceFile};
use crate::model::{Error, InFile, Result, Rewriter, Selection, union};
use crate::source::{Entry, TemporaryFolder};
use encoding_rs::Encoding;

/// What one batch gives to one destination.
#[derive(Default)]
pub struct Share {
    pub text: Vec<u8>,
    pub selection: Selection,
    pub records: usize,
    /// The records of the batch, wherever they go.
    of: usize,
}

impl Share {
    pub fn reset(&mut self, batch: &Batch) {
        self.text.clear();
        self.selection = Selection::default();
        (self.records, self.of) = (0, batch.records.len());
    }
}

pub struct Destination {
    input: PathBuf,
    /// `None` is standard output.
    target: Option<PathBuf>,
    /// A folder, or a binary file.
    staged: Option<Staged>,
    stream: Option<Output>,
    sidecars: &'static [&'static str],
    file: Progress,
}

/// How far the file at hand has come.
#[derive(Default)]
struct Progress {
    selection: Selection,
    encoding: Option<&'static Encoding>,
    has_lists: bool,
    /// Whether the last thing written opens a list.
    is_in_empty_list: bool,
    read: usize,
    written: usize,
}

impl Destination {
    pub fn new(input: &Path, target: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let (mut staged, mut stream) = (None, None);
        if input.is_dir() {
            let no_target = || Error::new("is a folder; name a new one for the output with -o");
            let target = target.ok_or_else(no_target).in_file(input)?;
            if target.symlink_metadata().is_ok() {
                return Err(Error::new("exists already; name a new folder")).in_file(target);
            }
            let folder = staged.insert(Staged::new(target)?).path();
            fs::create_dir(folder).in_file(target)?;
        } else {
            stream = Some(Output::create(target, inputs)?);
        }
        let (input, target) = (input.into(), target.map(PathBuf::from));
        Ok(Self { input, target, staged, stream, sidecars: &[], file: Progress::default() })
    }

    /// Where a file of the folder is written, and what it will be called.
    fn place_in_folder(&self, relative: Option<&Path>) -> Result<Option<(PathBuf, PathBuf)>> {
        let (Some(relative), Some(staged), Some(target)) = (relative, &self.staged, &self.target)
        else {
            return Ok(None);
        };
        let (path, name) = (staged.path().join(relative), target.join(relative));
        if let Some(folder) = path.parent().filter(|_| relative.components().count() > 1) {
            fs::create_dir_all(folder).in_file(&name)?;
        }
        Ok(Some((path, name)))
    }

    pub fn begin(&mut self, source: &SourceFile) -> Result<()> {
        self.file = Progress {
            encoding: source.info.encoding,
            has_lists: source.info.has_lists,
            ..Progress::default()
        };
        if source.info.rewriter.is_none()
            && let Some((path, name)) = self.place_in_folder(source.relative.as_deref())?
        {
            self.stream = Some(Output::direct(&path, &name)?);
        }
        Ok(())
    }

    pub fn take(&mut self, share: &mut Share) -> Result<()> {
        let file = &mut self.file;
        (file.read, file.written) = (file.read + share.of, file.written + share.records);
        file.selection.rows.append(&mut share.selection.rows);
        file.selection.extent =
            file.selection.extent.into_iter().chain(share.selection.extent).reduce(union);
        if file.has_lists {
            if let Some(comma) = leading_comma(&share.text).filter(|_| file.is_in_empty_list) {
                share.text.remove(comma);
            }
            let last = share.text.trim_ascii_end().last();
            file.is_in_empty_list = last.map_or(file.is_in_empty_list, |&last| last == b'[');
        }
        self.stream.as_mut().map_or(Ok(()), |stream| stream.write_as(&share.text, file.encoding))
    }

    pub fn end(&mut self, source: &SourceFile) -> Result<()> {
        if let Some(rewriter) = &source.info.rewriter {
            return match self.place_in_folder(source.relative.as_deref())? {
                Some((path, name)) => rewriter.write(&self.file.selection, &path).in_file(&name),
                None => self.rewrite(rewriter.as_ref()),
            };
        }
        if let (Some(stream), 1, 0) = (&mut self.stream, self.file.read, self.file.written) {
            stream.write(source.info.when_emptied.as_bytes())?;
        }
        self.stream.take_if(|_| source.relative.is_some()).map_or(Ok(()), Output::finish)
    }

    fn rewrite(&mut self, rewriter: &dyn Rewriter) -> Result<()> {
        self.sidecars = rewriter.sidecars();
        let is_plain_file = |target: &&Path| {
            (target.is_file() || !target.exists())
                && target.extension().is_none_or(|end| end != "gz")
        };
        if let Some(target) = self.target.as_deref().filter(is_plain_file) {
            let sidecars =
                |path: &Path| self.sidecars.iter().map(|end| path.with_extension(end)).collect();
            let (read, written): (Vec<_>, Vec<_>) = (sidecars(&self.input), sidecars(target));
            if written.iter().any(|sidecar| is_same_file(sidecar, target)) {
                return Err(Error::new("is the name of a sidecar file; name the main one"))
                    .in_file(target);
            }
            written.iter().try_for_each(|sidecar| protect(Some(sidecar), &read))?;
            self.stream = None;
            let path = self.staged.insert(Staged::new(target)?).path();
            return rewriter.write(&self.file.selection, &path).in_file(target);
        }
        match &mut self.stream {
            Some(stream) if !stream.is_terminal() && !rewriter.needs_sidecars() => {
                let folder = TemporaryFolder::new()?;
                rewriter.write(&self.file.selection, &folder.join("output"))?;
                stream.copy_from(&folder.join("output"))
            }
            _ => Err(Error::new("this format needs an output file; name one with -o")),
        }
    }

    pub fn copy(&mut self, file: &Entry) -> Result<()> {
        let place = self.place_in_folder(file.relative().as_deref())?;
        place.map_or(Ok(()), |(path, _)| fs::copy(&file.path, path).map(drop).in_file(&file.path))
    }

    /// Writes the last bytes, and returns what has yet to be moved into place.
    pub fn close(self) -> Result<Option<(Staged, &'static [&'static str])>> {
        let staged = self.stream.map(Output::close).transpose()?.flatten().or(self.staged);
        Ok(staged.map(|staged| (staged, self.sidecars)))
    }
}
