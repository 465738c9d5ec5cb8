//! Where the kept records, or the rejects, go: a stream, a binary file, a new folder or a zip.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::output::{Output, is_same_file, protect};
use super::packing::{Origin, Packing};
use super::portion::Portion;
use super::staged::{Pending, Staged, resolved};
use super::text_file::TextFile;
use crate::check::SourceFile;
use crate::format::has_extension;
use crate::model::{Error, InFile, Result, Rewriter, Rewriting, Selection, message, union_of_any};
use crate::source::{Entry, TemporaryFolder, extension, is_named_zip, is_stdin};

pub struct Destination {
    input: PathBuf,
    /// `None` is standard output.
    target: Option<PathBuf>,
    is_folder: bool,
    /// This is set if the target is only the contents of a zip.
    packing: Option<Packing>,
    /// While a text that is to be packed goes to a temporary folder: that, and the stream that waits for it.
    waiting: Option<(TemporaryFolder, Output)>,
    /// The new folder or the binary file, until it is whole.
    staged: Option<Staged>,
    /// Where text is going at the moment.
    stream: Option<Output>,
    sidecars: &'static [&'static str],
    /// How far the current file has come, if it is text.
    text: TextFile,
    /// The rows of the current file so far, if it is binary.
    selection: Selection,
}

/// A file in the new folder.
struct NewFile {
    /// Where it is written for now.
    path: PathBuf,
    /// What it will be called once the folder is in place.
    name: PathBuf,
}

impl Destination {
    /// A target of `-` is standard output. It must be none of `inputs`.
    pub fn new(origin: &Origin, target: &Path, inputs: &[PathBuf]) -> Result<Self> {
        if !is_named_zip(target) {
            return Self::unpacked(&origin.name, what_to_write(origin, target)?, target, inputs);
        }
        let packing = Packing::new(origin, target, inputs)?;
        let mut within = packing.folder();
        if !origin.path.is_dir() {
            fs::create_dir(&within).in_file(target)?;
            within.push(
                origin
                    .path
                    .file_name()
                    .filter(|_| !is_stdin(&origin.path))
                    .unwrap_or("records".as_ref()),
            );
        }
        Ok(Self {
            packing: Some(packing),
            ..Self::unpacked(&origin.name, &origin.path, &within, inputs)?
        })
    }

    fn unpacked(name: &Path, input: &Path, target: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let target = if is_stdin(target) { None } else { Some(target) };
        let is_folder = input.is_dir();
        Ok(Self {
            input: input.into(),
            target: target.map(PathBuf::from),
            is_folder,
            packing: None,
            waiting: None,
            staged: is_folder.then(|| stage_folder(name, target)).transpose()?,
            stream: (!is_folder).then(|| Output::create(target, inputs)).transpose()?,
            sidecars: &[],
            text: TextFile::default(),
            selection: Selection::default(),
        })
    }

    /// Makes room for a file of the new folder. Returns `None` if the input is no folder.
    fn new_file(&self, relative: Option<&Path>) -> Result<Option<NewFile>> {
        let relative = relative.filter(|_| self.is_folder);
        let (Some(relative), Some(staged), Some(target)) = (relative, &self.staged, &self.target)
        else {
            return Ok(None);
        };
        let file = NewFile { path: staged.path().join(relative), name: target.join(relative) };
        if let Some(folder) = file.path.parent().filter(|_| relative.components().count() > 1) {
            fs::create_dir_all(folder).in_file(&file.name)?;
        }
        Ok(Some(file))
    }

    pub fn begin(&mut self, source: &SourceFile, is_marked: bool) -> Result<()> {
        self.selection = Selection { stamps: is_marked.then(Vec::new), ..Selection::default() };
        self.text = TextFile::default();
        let Rewriting::Text(editor) = &source.info.rewriting else { return Ok(()) };
        self.text = TextFile::new(&**editor, source.info.encoding);
        let ending = self.extension_for(source);
        if let Some(only) =
            editor.only_extension().filter(|&only| self.target.is_some() && ending != only)
        {
            let mut why = message!(
                "boxnest cannot write this format, and writes its records as {}; name a .{} file",
                only.to_uppercase(),
                only
            );
            if self.is_folder {
                why.append(message!(
                    " for it alone, and leave it out of the folder with `--exclude GLOB`"
                ));
            }
            return Err(Error::new(why).within(&source.name));
        }
        if let Some(file) = self.new_file(source.relative.as_deref())? {
            self.stream = Some(Output::direct(&file.path, &file.name)?);
        }
        if let Some(stream) = self.stream.take_if(|_| editor.packer(&ending).is_some()) {
            if stream.is_terminal() {
                return Err(needs_a_file());
            }
            let folder = TemporaryFolder::new()?;
            self.stream = Some(Output::direct(&folder.join("text"), &folder.join("text"))?);
            self.waiting = Some((folder, stream));
        }
        Ok(())
    }

    /// The extension of the file that this source is written to.
    fn extension_for(&self, source: &SourceFile) -> String {
        let name = if self.is_folder { Some(&source.path) } else { self.target.as_ref() };
        name.map(|name| extension(name)).unwrap_or_default()
    }

    pub fn take(&mut self, portion: &mut Portion) -> Result<()> {
        self.selection.rows.append(&mut portion.selection.rows);
        if let Some((all, more)) =
            self.selection.stamps.as_mut().zip(portion.selection.stamps.as_mut())
        {
            all.append(more);
        }
        self.selection.extent = union_of_any(self.selection.extent, portion.selection.extent);
        match &mut self.stream {
            Some(stream) => self.text.write(portion, stream),
            None => Ok(()),
        }
    }

    pub fn end(&mut self, source: &SourceFile) -> Result<()> {
        if let Rewriting::Binary(Some(rewriter)) = &source.info.rewriting {
            return match self.new_file(source.relative.as_deref())? {
                Some(file) => rewriter.write(&self.selection, &file.path).in_file(&file.name),
                None => self.write_lone_binary(&**rewriter),
            };
        }
        if let Some(stream) = &mut self.stream {
            self.text.end(stream)?;
        }
        if let Rewriting::Text(editor) = &source.info.rewriting
            && let Some((folder, mut stream)) = self.waiting.take()
            && let Some(packer) = editor.packer(&self.extension_for(source))
        {
            self.stream.take().map_or(Ok(()), Output::finish)?;
            packer.pack(&folder.join("text"), &folder.join("packed"))?;
            stream.copy_from(fs::File::open(folder.join("packed"))?)?;
            self.stream = Some(stream);
        }
        self.stream.take_if(|_| self.is_folder).map_or(Ok(()), Output::finish)
    }

    fn write_lone_binary(&mut self, rewriter: &dyn Rewriter) -> Result<()> {
        self.sidecars = rewriter.sidecars();
        if let Some(target) = self.target.as_deref().filter(|target| is_plain_file(target)) {
            self.protect_sidecars(target)?;
            self.stream = None;
            let path = self.staged.insert(Staged::new(target)?).path();
            return rewriter.write(&self.selection, &path).in_file(target);
        }
        // A pipe or a packed file gets a copy of a temporary one.
        match &mut self.stream {
            Some(stream) if !stream.is_terminal() && !rewriter.needs_sidecars() => {
                let folder = TemporaryFolder::new()?;
                rewriter.write(&self.selection, &folder.join("output"))?;
                stream.copy_from(fs::File::open(folder.join("output"))?)
            }
            _ => Err(needs_a_file()),
        }
    }

    /// Refuses a target whose sidecar files would be those of the input.
    fn protect_sidecars(&self, target: &Path) -> Result<()> {
        let read: Vec<_> = self.sidecars.iter().map(|end| self.input.with_extension(end)).collect();
        for written in self.sidecars.iter().map(|end| target.with_extension(end)) {
            if is_same_file(&written, target) {
                let why = "is the name of a sidecar file; name the main one";
                return Err(Error::new(why)).in_file(target);
            }
            protect(Some(&written), &read)?;
        }
        Ok(())
    }

    /// Copies a file that the data set needs. `relocate` is given the new folder, and returns the
    /// file's new text if the old one names the old folder.
    pub fn copy(
        &mut self,
        file: &Entry,
        relocate: impl Fn(&Path) -> Result<Option<String>>,
    ) -> Result<()> {
        let (Some(new), Some(folder)) = (self.new_file(file.relative().as_deref())?, &self.target)
        else {
            return Ok(());
        };
        // Nobody knows where a zip will be unpacked, so its files keep their paths.
        let relocated = if self.packing.is_some() {
            None
        } else {
            relocate(&resolved(folder)).in_file(file.name())?
        };
        let copied = match relocated {
            Some(text) => fs::write(new.path, text),
            None => fs::copy(&file.path, new.path).map(drop),
        };
        copied.in_file(file.name())
    }

    /// `image` is an absolute path, and `place` one within the new folder.
    pub fn link(&self, image: &Path, place: &Path) -> Result<()> {
        let (Some(file), Some(target)) = (self.new_file(Some(place))?, &self.target) else {
            return Ok(());
        };
        link(image, &file.path, &resolved(target).join(place)).in_file(&file.name)
    }

    /// Writes the last bytes. What is returned has yet to be moved into place.
    pub fn close(self) -> Result<Pending> {
        let mut pending = Pending::default();
        if let Some(stream) = self.stream {
            pending = stream.close()?;
        }
        if let Some(staged) = self.staged {
            pending = pending.and(staged.pending(self.sidecars));
        }
        match self.packing {
            Some(packing) => pending.commit().and_then(|()| packing.close()),
            None => Ok(pending),
        }
    }
}

fn needs_a_file() -> Error {
    Error::new("this format needs an output file; name one with -o")
}

/// The file or folder whose likeness is to be written. An archive with one file of boxes stands for that file.
fn what_to_write<'a>(origin: &'a Origin, target: &Path) -> Result<&'a Path> {
    let Some(archive) = &origin.archive else { return Ok(&origin.path) };
    let names_a_file = is_stdin(target) || has_extension(&extension(target), None);
    match &archive.files[..] {
        [(_, only)] if names_a_file || !archive.has_companions => Ok(only),
        [(first, _), _, ..] if names_a_file => {
            let why = format!(
                "has several files of boxes; name a new folder or a .zip with -o, or filter one file, such as {}",
                first.display()
            );
            Err(Error::new(why)).in_file(&origin.name)
        }
        _ => Ok(&origin.path),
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

fn stage_folder(input: &Path, target: Option<&Path>) -> Result<Staged> {
    let Some(target) = target else {
        return Err(Error::new("is a folder; name a new one for the output with -o"))
            .in_file(input);
    };
    if target.symlink_metadata().is_ok() {
        return Err(Error::new("exists already; name a new folder")).in_file(target);
    }
    let staged = Staged::new(target)?;
    fs::create_dir(staged.path()).in_file(target)?;
    Ok(staged)
}

/// Whether a rewriter can write to this path itself: it is no device or pipe, and is not to be packed.
fn is_plain_file(target: &Path) -> bool {
    (target.is_file() || !target.exists()) && target.extension().is_none_or(|end| end != "gz")
}
