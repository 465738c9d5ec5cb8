//! Where the kept records, or the rejects, go: a stream, a binary file or a new folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::output::{Output, is_same_file, protect};
use super::recount::Recount;
use super::splice::{Pause, leading_comma};
use super::staged::{Pending, Staged, resolved};
use crate::check::{Batch, SourceFile};
use crate::model::{Error, InFile, Result, Rewriter, Selection, union};
use crate::source::{Entry, TemporaryFolder, encode_again};
use encoding_rs::Encoding;

/// What one batch gives to one destination.
#[derive(Default)]
pub struct Share {
    pub text: Vec<u8>,
    pub pauses: Vec<(usize, Pause)>,
    pub selection: Selection,
    pub records: usize,
    /// The records of the batch, wherever they go.
    of: usize,
}

impl Share {
    pub fn reset(&mut self, batch: &Batch) {
        self.text.clear();
        self.selection = Selection::default();
        self.records = 0;
        self.of = batch.records.len();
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
    recount: Recount,
    has_lists: bool,
    /// Whether the last thing written opens a list.
    is_in_empty_list: bool,
    read: usize,
    written: usize,
}

impl Destination {
    pub fn new(input: &Path, target: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let mut staged = None;
        let mut stream = None;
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
        let input = input.into();
        let target = target.map(PathBuf::from);
        Ok(Self { input, target, staged, stream, sidecars: &[], file: Progress::default() })
    }

    /// Where a file of the folder is written, and what it will be called.
    fn place_in_folder(&self, relative: Option<&Path>) -> Result<Option<(PathBuf, PathBuf)>> {
        let (Some(relative), Some(staged), Some(target)) = (relative, &self.staged, &self.target)
        else {
            return Ok(None);
        };
        let path = staged.path().join(relative);
        let name = target.join(relative);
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
        let written = file.written;
        file.read = file.read + share.of;
        file.written = written + share.records;
        file.selection.rows.append(&mut share.selection.rows);
        file.selection.extent =
            file.selection.extent.into_iter().chain(share.selection.extent).reduce(union);
        if file.has_lists {
            if let Some(comma) = leading_comma(&share.text).filter(|_| file.is_in_empty_list) {
                share.text.remove(comma);
                share.pauses.iter_mut().for_each(|(at, _)| *at -= usize::from(*at > comma));
            }
            let last = share.text.trim_ascii_end().last();
            file.is_in_empty_list = last.map_or(file.is_in_empty_list, |&last| last == b'[');
        }
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let mut start = 0;
        for (end, pause) in share.pauses.drain(..) {
            file.recount.write(&encode_again(&share.text[start..end], file.encoding)?, stream)?;
            start = end;
            match pause {
                Pause::Count => file.recount.leave_room(),
                Pause::End(more) => file.recount.end_document(written + more, stream)?,
            }
        }
        file.recount.write(&encode_again(&share.text[start..], file.encoding)?, stream)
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
                stream.copy_from(fs::File::open(folder.join("output"))?)
            }
            _ => Err(Error::new("this format needs an output file; name one with -o")),
        }
    }

    /// Copies a file that the data set needs. `relocate` gives its text anew, if it names the old folder.
    pub fn copy(
        &mut self,
        file: &Entry,
        relocate: impl Fn(&Path) -> Result<Option<String>>,
    ) -> Result<()> {
        let (Some((path, _)), Some(folder)) =
            (self.place_in_folder(file.relative().as_deref())?, &self.target)
        else {
            return Ok(());
        };
        match relocate(&resolved(folder)).in_file(&file.path)? {
            Some(text) => fs::write(path, text),
            None => fs::copy(&file.path, path).map(drop),
        }
        .in_file(&file.path)
    }

    /// `image` is an absolute path, and `place` one within the new folder.
    pub fn link(&self, image: &Path, place: &Path) -> Result<()> {
        // Windows lets only some users make symbolic links.
        #[cfg(windows)]
        use fs::hard_link as link;
        #[cfg(unix)]
        use std::os::unix::fs::symlink as link;
        self.place_in_folder(Some(place))?
            .map_or(Ok(()), |(path, name)| link(image, path).in_file(&name))
    }

    /// Writes the last bytes.
    pub fn close(self) -> Result<Pending> {
        let streamed = self.stream.map(Output::close).transpose()?.unwrap_or_default();
        Ok(streamed
            .and(self.staged.map(|staged| staged.pending(self.sidecars)).unwrap_or_default()))
    }
}
