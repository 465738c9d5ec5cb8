//! A stream of output, which appears whole or not at all if it goes to a file.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;

use super::footprint::{Claim, names_a_folder};
use super::staged::{Pending, Staged};
use crate::model::{Error, InFile, Result};

enum Stream {
    Standard(io::Stdout),
    Plain(File),
    /// For a file that is written in many small pieces, and that nobody reads meanwhile.
    Buffered(io::BufWriter<File>),
    Packed(Box<GzEncoder<File>>),
}

/// A stream of bytes to a file or to standard output.
pub struct Output {
    stream: Stream,
    name: PathBuf,
    staged: Option<Staged>,
}

impl Output {
    /// A name that ends in `.gz` is packed.
    pub fn create(claim: Claim) -> Result<Self> {
        let Some(target) = claim.name.clone() else {
            let stream = Stream::Standard(io::stdout());
            return Ok(Self { stream, name: "standard output".into(), staged: None });
        };
        refuse_folder(&target)?;
        // A device or a pipe is written to, not replaced.
        if target.exists() && !target.is_file() {
            return Self::direct(&target, &target);
        }
        let staged = Staged::new(claim)?;
        let output = Self::direct(&staged.path(), &target)?;
        Ok(Self { staged: Some(staged), ..output })
    }

    /// Writes straight to `path`, and calls it `name` in errors.
    pub(super) fn direct(path: &Path, name: &Path) -> Result<Self> {
        let file = File::create(path).in_file(name)?;
        let stream = match is_named_gzip(name) {
            true => Stream::Packed(Box::new(GzEncoder::new(file, flate2::Compression::new(3)))),
            false if path.is_file() => {
                Stream::Buffered(io::BufWriter::with_capacity(1 << 16, file))
            }
            false => Stream::Plain(file),
        };
        Ok(Self { stream, name: name.into(), staged: None })
    }

    pub fn is_terminal(&self) -> bool {
        matches!(&self.stream, Stream::Standard(stdout) if stdout.is_terminal())
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.stream {
            Stream::Standard(stream) => stream,
            Stream::Plain(stream) => stream,
            Stream::Buffered(stream) => stream,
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
        self.staged.map_or_else(|| Ok(Pending::default()), Staged::pending)
    }

    pub fn finish(self) -> Result<()> {
        self.close()?.commit()
    }
}

pub(super) fn is_named_gzip(name: &Path) -> bool {
    name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
}

pub(super) fn refuse_folder(target: &Path) -> Result<()> {
    if target.is_dir() || names_a_folder(target) {
        return Err(Error::new("is a folder; name a file")).in_file(target);
    }
    Ok(())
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
