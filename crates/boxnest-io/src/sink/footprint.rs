//! Every file that a run reads, makes, replaces or removes. An output can be opened only with a
//! [`Claim`] from here, so a run in which those files meet is refused before any work.

use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::format::{self, Sidecar};
use crate::model::{Error, InFile, Result};
use crate::source::{is_image, is_stdin};
use crate::value::Options;

pub struct Footprint {
    /// The files and the folders that are read, with their sidecars. `-` is standard input.
    read: Vec<PathBuf>,
    /// A folder of which only the images are read.
    images: Option<PathBuf>,
    /// The files that outputs have claimed. `-` is standard output.
    written: Vec<PathBuf>,
    /// Whether an output may replace a file that has layers or entries which it lacks.
    overwrites: bool,
}

/// The right to write one output.
pub struct Claim {
    /// What the user called it. `None` is standard output.
    pub(super) name: Option<PathBuf>,
    /// The files beside it that it may make, replace or remove.
    pub(super) sidecars: Vec<Sidecar>,
    pub(super) overwrites: bool,
}

impl Footprint {
    /// Of a run that reads `paths`, and the files that its options name.
    pub fn of(paths: &[PathBuf], options: &Options) -> Self {
        let images = options.read.images.clone().filter(|images| images.is_dir());
        let image_list = options.read.images.iter().filter(|_| images.is_none());
        let mut read = Vec::new();
        for path in paths.iter().chain(&options.many.outers).chain(image_list) {
            // A path within an archive stands for the archive.
            let file = path.ancestors().find(|above| above.is_file()).unwrap_or(path);
            read.push(file.into());
            read.extend(format::files_read_with(file));
        }
        Self { read, images, written: Vec::new(), overwrites: false }
    }

    pub fn overwriting(self, overwrites: bool) -> Self {
        Self { overwrites, ..self }
    }

    /// `None` and `-` are standard output.
    pub fn claim(&mut self, target: Option<&Path>) -> Result<Claim> {
        if let Some(file) = target.filter(|target| target.is_file()) {
            self.refuse_within_folders(file)?;
        }
        self.claim_anywhere(target)
    }

    /// For a file that is known to be no input even if it lies in a folder that is read.
    pub fn claim_anywhere(&mut self, target: Option<&Path>) -> Result<Claim> {
        let name = target.filter(|target| !is_stdin(target)).map(PathBuf::from);
        let main = name.clone().unwrap_or("-".into());
        let sidecars = format::sidecars(&resolved(&main));
        let mut files = vec![main];
        files.extend(sidecars.iter().map(|sidecar| sidecar.path.clone()));
        for file in &files {
            self.refuse_input(file)?;
            self.refuse_other_output(file)?;
        }
        self.written.append(&mut files);
        Ok(Claim { name, sidecars, overwrites: self.overwrites })
    }

    fn refuse_within_folders(&self, file: &Path) -> Result<()> {
        let place = resolved(file);
        let images = self.images.iter().filter(|_| is_image(file));
        let mut folders = self.read.iter().filter(|input| input.is_dir()).chain(images);
        match folders.find(|folder| place.starts_with(resolved(folder))) {
            Some(folder) => Err(would_overwrite_input()).in_file(folder),
            None => Ok(()),
        }
    }

    fn refuse_input(&self, file: &Path) -> Result<()> {
        // Handles also tell of hard links and of streams, but WASI has none.
        let handle = regular_file(file, Handle::stdout);
        // What is not yet a file, or is a pipe, has nothing to lose.
        if handle.is_none() && !file.is_file() {
            return Ok(());
        }
        let is_it = |input: &&PathBuf| {
            let has_its_name = !is_stdin(input) && resolved(input) == resolved(file);
            has_its_name || (handle.is_some() && handle == regular_file(input, Handle::stdin))
        };
        match self.read.iter().find(is_it) {
            Some(input) => Err(would_overwrite_input()).in_file(input),
            None => Ok(()),
        }
    }

    fn refuse_other_output(&self, file: &Path) -> Result<()> {
        let handle = regular_file(file, Handle::stdout);
        let is_it = |other: &PathBuf| {
            is_same_name(other, file)
                || (handle.is_some() && handle == regular_file(other, Handle::stdout))
        };
        if !self.written.iter().any(is_it) {
            return Ok(());
        }
        let name = if is_stdin(file) { "standard output".as_ref() } else { file };
        Err(Error::new("two outputs would be the same file; give each its own name")).in_file(name)
    }
}

fn would_overwrite_input() -> Error {
    Error::new("the output would overwrite input; name another file")
}

fn is_same_name(a: &Path, b: &Path) -> bool {
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    let key = |path: &Path| {
        let place = resolved(path);
        if ignores_case { place.to_string_lossy().to_lowercase().into() } else { place }
    };
    key(a) == key(b)
}

/// The file at `path`, or for `-` the one behind a standard stream, if that is a regular file.
fn regular_file(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = match path {
        _ if is_stdin(path) => standard().ok()?,
        _ if path.is_file() => Handle::from_path(path).ok()?,
        // Opening a named pipe would wait for its other end.
        _ => return None,
    };
    handle.as_file().metadata().ok()?.is_file().then_some(handle)
}

/// `path` with links and `..` resolved, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    let parent =
        path.parent().map(|parent| if parent == Path::new("") { Path::new(".") } else { parent });
    let beside = || Some(parent?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(beside).unwrap_or_else(|| path.into())
}

/// Whether a name ends in a slash, which `Path` itself ignores.
pub(super) fn names_a_folder(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.strip_suffix('.').unwrap_or(&name).ends_with(std::path::is_separator)
}
