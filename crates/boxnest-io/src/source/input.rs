//! A file or standard input, unpacked and as UTF-8, seen through a window that moves along it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::counting::{Copied, Counted, Counter};
use super::folder::lower_case_name;
use super::pipe::{Patience, Pipe, Waiting, standard_input};
use super::temporary::TemporaryFolder;
use crate::model::{Chunk, Content, Error, ErrorKind, Result, Watch, limits};
use encoding_rs::Encoding;

/// The size that chunks aim for: many records, yet within a core's cache.
pub const CHUNK_BYTES: usize = if cfg!(fuzzing) { 192 } else { 256 << 10 };

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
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
    /// This is set for a pipe, which is not always waited for.
    patience: Option<Patience>,
    /// This is set while the reader is a bare file, whose bytes `fill` must count. The standard library
    /// reads a bare file into fresh memory, but zeroes that memory first for any reader of ours.
    counter: Option<Counter>,
    /// The bytes that have come from the file or the pipe.
    taken: Arc<AtomicU64>,
    /// What the text came in, where that is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// Whether the text began with the byte order mark of UTF-8, which is no longer in the window.
    pub had_bom: bool,
}

/// A file that can be opened any number of times. If it is a temporary copy, it goes with this.
pub struct Stored {
    pub path: PathBuf,
    copy: Option<TemporaryFolder>,
}

impl Stored {
    /// The path of the input itself, unless this is a copy, which has only what has been read so far.
    pub fn original(&self) -> Option<&Path> {
        self.copy.is_none().then_some(&self.path)
    }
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
        let patience = size.is_none().then(Patience::default);
        let reader: Box<dyn Read + Send> = match patience.clone() {
            Some(patience) => Box::new(Pipe { file, patience }),
            None => Box::new(file),
        };
        // The byte to spare lets one read show that a small file has ended.
        let window = Vec::with_capacity(
            size.map_or(0, |size| (size as usize).saturating_add(1).min(CHUNK_BYTES)),
        );
        let mut input = Self { reader, size, patience, ended: false, ..Self::of(path, window) };
        input.counter = Some(Counter {
            size: size.unwrap_or(0),
            taken: input.taken.clone(),
            watch: watch.clone(),
        });
        input.fill(if size.is_some() { CHUNK_BYTES } else { GZIP_MAGIC.len() })?;
        if input.window.starts_with(GZIP_MAGIC) {
            let packed = BufReader::new(input.take_all());
            input.reader = Box::new(MultiGzDecoder::new(packed));
            input.is_packed = true;
            input.patience = None;
        }
        let mut seen = 0;
        loop {
            let is_full = input.fill_waiting(Waiting::a_short_while())?;
            if is_full || (input.window.len() > seen && is_enough(&input.window)) {
                return Ok(input);
            }
            seen = input.window.len();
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
            patience: None,
            counter: None,
            encoding: None,
            had_bom: false,
        }
    }

    /// The same, for a text that may be long, and so is given out a chunk at a time.
    #[cfg(feature = "xlsx")]
    pub fn in_memory(text: Vec<u8>) -> Result<Self> {
        let reader = Box::new(io::Cursor::new(text));
        let mut input = Self { reader, ended: false, ..Self::of(Path::new(""), Vec::new()) };
        input.fill(CHUNK_BYTES).map(|()| input)
    }

    /// Takes the reader, to wrap another around it.
    fn take_reader(&mut self) -> Box<dyn Read + Send> {
        let source = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        match self.counter.take() {
            Some(counter) => Box::new(Counted { source, counter }),
            None => source,
        }
    }

    /// Takes the window and all that follows it, to decode them.
    fn take_all(&mut self) -> impl Read + use<> {
        self.ended = false;
        io::Cursor::new(std::mem::take(&mut self.window)).chain(self.take_reader())
    }

    /// From here on the window holds UTF-8, with no byte order mark. Such a mark overrules what is `declared`.
    pub fn into_text(mut self, declared: Option<&'static Encoding>) -> Result<Self> {
        let (marked, mark_len) = Encoding::for_bom(&self.window).unzip();
        self.window.drain(..mark_len.unwrap_or(0));
        self.had_bom = marked == Some(encoding_rs::UTF_8);
        self.encoding = marked.or(declared).filter(|&encoding| encoding != encoding_rs::UTF_8);
        if self.encoding.is_some() {
            let is_live = !self.ended && self.window.len() + mark_len.unwrap_or(0) < CHUNK_BYTES;
            let text =
                DecodeReaderBytesBuilder::new().encoding(self.encoding).build(self.take_all());
            self.reader = Box::new(text);
            while !(self.fill_waiting(Waiting::a_short_while())? || is_live) {}
        }
        Ok(self)
    }

    /// What the text is written back in, if that is not UTF-8. UTF-16 is written back as UTF-8.
    pub fn encoding_to_write(&self) -> Option<&'static Encoding> {
        self.encoding.filter(|&encoding| encoding.output_encoding() == encoding)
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
        if self.ended || self.window.len() >= len {
            return Ok(());
        }
        let counted_before = self.window.len() + self.unread.len();
        let wanted = (len - self.window.len()) as u64;
        let read =
            (&mut self.unread).chain(&mut self.reader).take(wanted).read_to_end(&mut self.window);
        self.ended = read.is_ok() && self.window.len() < len;
        if let Some(counter) = &self.counter {
            counter.note(self.window.len() + self.unread.len() - counted_before, self.ended)?;
        }
        Ok(read.map(drop)?)
    }

    /// Fills the window for a chunk, and returns whether that is done. Only a pipe heeds `waiting`.
    fn fill_waiting(&mut self, waiting: Waiting) -> Result<bool> {
        let Some(patience) = self.patience.clone() else {
            return self.fill(CHUNK_BYTES).map(|()| true);
        };
        match patience.during(waiting, || self.fill(CHUNK_BYTES)) {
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
        // Whole records may be in the window already, and then nothing is waited for.
        let mut waiting = if self.window.is_empty() { Waiting::Once } else { Waiting::Never };
        let len = loop {
            let is_full = self.fill_waiting(waiting)?;
            waiting = Waiting::Once;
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
        let reader = self.take_reader();
        self.reader = Box::new(Copied { reader, copy, len: 0, taken: self.taken.clone() });
        Ok(Stored { path, copy: Some(folder) })
    }

    /// The whole input as a file, for formats that seek.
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
