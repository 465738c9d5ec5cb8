//! Output that appears whole or not at all, and never over the input.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use same_file::Handle;

use super::staged::{Pending, Staged, resolved};
use crate::model::{Error, InFile, Result};
use crate::source::is_stdin;

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let both_are_files = a.is_file() && b.is_file();
    resolved(a) == resolved(b) || (both_are_files && same_file::is_same_file(a, b).unwrap_or(false))
}

/// Refuses a target that is one of `inputs`. `None` is standard output, and `-` standard input.
pub fn protect(target: Option<&Path>, inputs: &[PathBuf]) -> Result<()> {
    // What is not yet a file, or is a pipe, has nothing to lose.
    let place = target.filter(|target| target.is_file()).map(resolved);
    // Handles also tell of links and of streams, but WASI has none.
    let written = regular_file(target, Handle::stdout);
    if place.is_none() && written.is_none() {
        return Ok(());
    }
    for input in inputs {
        let path = if is_stdin(input) { None } else { Some(input.as_path()) };
        let lies_in_input =
            place.as_ref().zip(path).is_some_and(|(place, path)| place.starts_with(resolved(path)));
        let is_input = written.is_some() && written == regular_file(path, Handle::stdin);
        if lies_in_input || is_input {
            let why = "the output would overwrite input; name another file";
            return Err(Error::new(why)).in_file(input);
        }
    }
    Ok(())
}

/// The file at `path`, or else behind a standard stream, if that is a regular file.
fn regular_file(path: Option<&Path>, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = match path {
        // Opening a named pipe would wait for its other end.
        Some(path) if !path.is_file() => return None,
        Some(path) => Handle::from_path(path).ok()?,
        None => standard().ok()?,
    };
    handle.as_file().metadata().ok()?.is_file().then_some(handle)
}

enum Stream {
    Standard(io::Stdout),
    Plain(File),
    Packed(Box<GzEncoder<File>>),
}

/// A stream of bytes to a file or to standard output.
pub struct Output {
    stream: Stream,
    name: PathBuf,
    staged: Option<Staged>,
}

impl Output {
    /// `None` and `-` are standard output. A name that ends in `.gz` is packed.
    pub fn create(target: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let target = target.filter(|target| !is_stdin(target));
        protect(target, inputs)?;
        let Some(target) = target else {
            let stream = Stream::Standard(io::stdout());
            return Ok(Self { stream, name: "standard output".into(), staged: None });
        };
        if target.is_dir() {
            return Err(Error::new("is a folder; name a file")).in_file(target);
        }
        // A device or a pipe is written to, not replaced.
        if target.exists() && !target.is_file() {
            return Self::direct(target, target);
        }
        let staged = Staged::new(target)?;
        Ok(Self::direct(&staged.path(), target)?.with(staged))
    }

    /// Writes straight to `path`, and calls it `name` in errors.
    pub fn direct(path: &Path, name: &Path) -> Result<Self> {
        let file = File::create(path).in_file(name)?;
        let stream = match name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
        {
            true => Stream::Packed(Box::new(GzEncoder::new(file, flate2::Compression::new(3)))),
            false => Stream::Plain(file),
        };
        Ok(Self { stream, name: name.into(), staged: None })
    }

    fn with(self, staged: Staged) -> Self {
        Self { staged: Some(staged), ..self }
    }

    pub fn is_terminal(&self) -> bool {
        matches!(&self.stream, Stream::Standard(stdout) if stdout.is_terminal())
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.stream {
            Stream::Standard(stream) => stream,
            Stream::Plain(stream) => stream,
            Stream::Packed(stream) => stream,
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer().write_all(bytes).in_file(&self.name)
    }

    /// Writes lines with users' text in them. On a terminal, its control characters are escaped.
    pub fn write_composed(&mut self, lines: &[u8]) -> Result<()> {
        if !self.is_terminal() {
            return self.write(lines);
        }
        let lines = String::from_utf8_lossy(lines);
        self.write(lines.split('\n').map(printable).collect::<Vec<_>>().join("\n").as_bytes())
    }

    pub fn copy_from(&mut self, mut from: impl io::Read) -> Result<()> {
        io::copy(&mut from, self.writer()).map(drop).in_file(&self.name)
    }

    /// Writes the last bytes. What is returned has yet to be moved into place.
    pub fn close(mut self) -> Result<Pending> {
        match self.stream {
            Stream::Packed(stream) => stream.finish().map(drop),
            _ => self.writer().flush(),
        }
        .in_file(&self.name)?;
        Ok(self.staged.map(|staged| staged.pending(&[])).unwrap_or_default())
    }

    pub fn finish(self) -> Result<()> {
        self.close()?.commit()
    }
}

/// `text` with the characters that could drive a terminal, or reorder a line, as JSON escapes.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}
