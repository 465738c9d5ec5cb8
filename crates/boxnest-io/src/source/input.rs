//! A file or standard input, unpacked and as UTF-8, seen through a window that moves along it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::folder::lower_case_name;
use super::pipe::{Deadline, Pipe, standard_input};
use super::temporary::TemporaryFolder;
use crate::model::{Chunk, Content, Error, ErrorKind, Result, Watch, limits, message};
use encoding_rs::Encoding;
use std::borrow::Cow;

/// The size that chunks aim for: many records, yet within a core's cache.
pub const CHUNK_BYTES: usize = if cfg!(fuzzing) { 192 } else { 256 << 10 };

pub const BOM: &[u8] = b"\xef\xbb\xbf";

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(BOM).unwrap_or(text)
}

/// Text in the encoding that it came in, if that is not UTF-8.
pub fn encode_again<'a>(
    text: &'a [u8],
    encoding: Option<&'static Encoding>,
) -> Result<Cow<'a, [u8]>> {
    let Some(encoding) = encoding else { return Ok(text.into()) };
    match encoding.encode(&String::from_utf8_lossy(text)) {
        (bytes, _, false) => Ok(bytes.into_owned().into()),
        _ => Err(Error::new(message!(
            "the input is not all {}, so it cannot be written back; give the right `--encoding`",
            encoding.name()
        ))),
    }
}

pub struct Input {
    pub path: PathBuf,
    /// What has been read and not yet given away.
    pub window: Vec<u8>,
    /// Whether the window reaches the end of the input.
    pub ended: bool,
    /// What was put back, and comes before the reader.
    unread: VecDeque<u8>,
    reader: Box<dyn Read + Send>,
    /// The size on disk. Pipes have none.
    size: Option<u64>,
    is_packed: bool,
    /// When to stop waiting for more from a pipe. A file has no deadline.
    deadline: Option<Deadline>,
    /// The bytes that have come from the file or the pipe.
    taken: Arc<AtomicU64>,
    /// What the text came in, where that is not UTF-8.
    pub encoding: Option<&'static Encoding>,
}

/// A file that can be opened any number of times. If it is a temporary copy, it goes with this.
pub struct Stored {
    pub path: PathBuf,
    #[cfg_attr(not(feature = "binary"), allow(dead_code, reason = "it is kept for its drop"))]
    copy: Option<TemporaryFolder>,
}

impl Input {
    /// Opens `path` and reads its head, as bytes.
    pub fn open(path: &Path, watch: &Arc<Watch>) -> Result<Self> {
        Self::open_live(path, watch, |_| false)
    }

    /// The same, but the head of a slow pipe ends as soon as it `is_enough`.
    pub fn open_live(
        path: &Path,
        watch: &Arc<Watch>,
        is_enough: impl Fn(&[u8]) -> bool,
    ) -> Result<Self> {
        let file = if is_stdin(path) { standard_input()? } else { File::open(path)? };
        let size = if is_stdin(path) {
            None
        } else {
            Some(file.metadata()?).filter(|it| it.is_file()).map(|it| it.len())
        };
        let deadline = size.is_none().then(Deadline::default);
        let source: Box<dyn Read + Send> = match deadline.clone() {
            Some(deadline) => Box::new(Pipe { file, deadline }),
            None => Box::new(file),
        };
        let taken = Arc::<AtomicU64>::default();
        // The buffer is zeroed, which is much of the cost of a small file.
        let buffer = size.filter(|&size| size > 0).map_or(8192, |size| size.min(8191) as usize + 1);
        let mut source = BufReader::with_capacity(
            buffer,
            Counted { source, size: size.unwrap_or(0), taken: taken.clone(), watch: watch.clone() },
        );
        let is_packed = source.fill_buf()?.starts_with(b"\x1f\x8b");
        let reader: Box<dyn Read + Send> =
            if is_packed { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
        let window = Vec::with_capacity(size.map_or(0, |size| (size as usize).min(CHUNK_BYTES)));
        let deadline = deadline.filter(|_| !is_packed);
        let mut input = Self {
            reader,
            size,
            is_packed,
            taken,
            deadline,
            ended: false,
            ..Self::of(path, window)
        };
        loop {
            let seen = input.window.len();
            if input.fill_for_a_while()? || (input.window.len() > seen && is_enough(&input.window))
            {
                return Ok(input);
            }
            watch.fail_if_cancelled()?;
        }
    }

    /// An input that is all in memory.
    pub fn of(path: &Path, window: Vec<u8>) -> Self {
        let (unread, taken) = Default::default();
        Self {
            path: path.into(),
            window,
            ended: true,
            unread,
            reader: Box::new(io::empty()),
            size: None,
            is_packed: false,
            taken,
            deadline: None,
            encoding: None,
        }
    }

    /// From here on the window holds UTF-8. A byte order mark overrules what is `declared`.
    pub fn into_text(mut self, declared: Option<&'static Encoding>) -> Result<Self> {
        let marked = Encoding::for_bom(&self.window).map(|(encoding, _)| encoding);
        self.encoding = marked.or(declared).filter(|&encoding| encoding != encoding_rs::UTF_8);
        if self.encoding.is_some() {
            let is_live = !self.ended && self.window.len() < CHUNK_BYTES;
            let bytes = io::Cursor::new(std::mem::take(&mut self.window)).chain(self.reader);
            let text = DecodeReaderBytesBuilder::new().encoding(self.encoding).build(bytes);
            self.reader = Box::new(text);
            self.ended = false;
            while !(self.fill_for_a_while()? || is_live) {}
        }
        Ok(self)
    }

    /// The file's extension in lower case, looking past `.gz`.
    pub fn extension(&self) -> String {
        extension(&self.path)
    }

    /// About how long the text is, if that is known.
    pub fn text_size(&self) -> Option<u64> {
        if self.ended {
            Some(self.window.len() as u64)
        } else {
            self.size.filter(|_| !self.is_packed)
        }
    }

    /// Reads until the window holds `len` bytes, or the input ends.
    pub fn fill(&mut self, len: usize) -> Result<()> {
        if !self.ended && self.window.len() < len {
            let wanted = len - self.window.len();
            let got = (&mut self.unread)
                .chain(&mut self.reader)
                .take(wanted as u64)
                .read_to_end(&mut self.window)?;
            self.ended = got < wanted;
        }
        Ok(())
    }

    /// Fills the window for a chunk, and returns whether that is done. A pipe is not waited for long.
    fn fill_for_a_while(&mut self) -> Result<bool> {
        let Some(deadline) = self.deadline.clone() else {
            return self.fill(CHUNK_BYTES).map(|()| true);
        };
        match deadline.during(|| self.fill(CHUNK_BYTES)) {
            Err(error) if error.kind == ErrorKind::Io(io::ErrorKind::TimedOut) => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Doubles the window, for a record that does not end in it.
    pub fn grow(&mut self) -> Result<()> {
        if self.window.len() > limits::RECORD_BYTES {
            return Err(Error::too_large());
        }
        let len = (self.window.len() * 2).clamp(CHUNK_BYTES, limits::RECORD_BYTES + 1);
        self.window.reserve_exact(len - self.window.len());
        self.fill(len)
    }

    /// Moves the window into an empty chunk's memory, which is in the cache of the core that will read it.
    pub fn borrow_memory(&mut self, chunk: &mut Chunk) {
        if self.window.len() < CHUNK_BYTES / 2 {
            chunk.text.append(&mut self.window);
            std::mem::swap(&mut self.window, &mut chunk.text);
        }
    }

    /// Moves the first `len` bytes of the window into an empty chunk.
    pub fn give(&mut self, len: usize, content: Content, chunk: &mut Chunk) {
        let rest = self.window.len() - len;
        if rest <= len {
            chunk.text.extend_from_slice(&self.window[len..]);
            self.window.truncate(len);
            std::mem::swap(&mut self.window, &mut chunk.text);
        } else {
            chunk.text.extend(self.window.drain(..len));
        }
        chunk.content = content;
        chunk.is_last = self.ended && rest == 0;
    }

    /// Takes back all but the first `len` bytes of the chunk that was last given.
    pub fn take_back(&mut self, len: usize, chunk: &mut Chunk) {
        let back = chunk.text.len() - len + self.window.len();
        self.unread.extend(&chunk.text[len..]);
        self.unread.extend(&self.window);
        self.unread.rotate_right(back);
        self.window.clear();
        chunk.text.truncate(len);
        self.ended &= back == 0;
        chunk.is_last &= back == 0;
    }

    /// Gives a chunk that ends where `last_boundary` says the window's last whole record does.
    pub fn cut(
        &mut self,
        chunk: &mut Chunk,
        last_boundary: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<bool> {
        self.borrow_memory(chunk);
        let len = loop {
            let is_full = self.fill_for_a_while()?;
            if self.ended {
                break self.window.len();
            }
            match last_boundary(&self.window) {
                Some(len) if len > 0 => break len,
                _ if is_full => self.grow()?,
                _ => {}
            }
        };
        self.give(len, Content::Records, chunk);
        Ok(len > 0)
    }

    /// Keeps the input as far as it gets read, to read it again. Nothing may be given before.
    pub fn keep(&mut self) -> Result<Stored> {
        if self.size.is_some() && !self.is_packed && self.encoding.is_none() {
            return Ok(Stored { path: self.path.clone(), copy: None });
        }
        let folder = TemporaryFolder::new()?;
        let path = folder.join("input");
        let mut copy = File::create(&path)?;
        copy.write_all(&self.window)?;
        let reader = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(Copied { reader, copy, len: 0, taken: self.taken.clone() });
        Ok(Stored { path, copy: Some(folder) })
    }

    /// The whole input as a file, for formats that seek.
    #[cfg(feature = "binary")]
    pub fn store(mut self) -> Result<Stored> {
        let stored = self.keep()?;
        if stored.copy.is_some() {
            io::copy(&mut BufReader::with_capacity(CHUNK_BYTES, self.reader), &mut io::sink())?;
        }
        Ok(stored)
    }
}

pub fn extension(path: &Path) -> String {
    let name = lower_case_name(path);
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

struct Counted {
    source: Box<dyn Read + Send>,
    /// What the file had when it was opened.
    size: u64,
    taken: Arc<AtomicU64>,
    watch: Arc<Watch>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        let taken = self.taken.fetch_add(len as u64, Ordering::Relaxed);
        if len == 0 && taken < self.size && !buffer.is_empty() {
            return Err(io::Error::other(
                "the file shrank while it was read; run again when it is whole",
            ));
        }
        self.watch.bytes.fetch_add(len as u64, Ordering::Relaxed);
        Ok(len)
    }
}

struct Copied {
    reader: Box<dyn Read + Send>,
    copy: File,
    len: u64,
    taken: Arc<AtomicU64>,
}

impl Read for Copied {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        let (least, ratio) = limits::UNPACKED;
        self.len += len as u64;
        if self.len > least.max(ratio * self.taken.load(Ordering::Relaxed)) {
            return Err(io::Error::other(format!(
                "it unpacks to more than the limit of {ratio} times its size; if that is right, unpack it first"
            )));
        }
        self.copy.write_all(&buffer[..len]).map(|()| len)
    }
}
