//! Counts the bytes that come from a file, for the progress bar and for the limit on unpacking.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::{Watch, limits};

#[derive(Clone)]
pub struct Counter {
    /// What the file had when it was opened.
    pub size: u64,
    pub taken: Arc<AtomicU64>,
    pub watch: Arc<Watch>,
}

impl Counter {
    pub fn note(&self, len: usize, has_ended: bool) -> io::Result<()> {
        let taken = self.taken.fetch_add(len as u64, Ordering::Relaxed) + len as u64;
        self.watch.bytes.fetch_add(len as u64, Ordering::Relaxed);
        if has_ended && taken < self.size {
            return Err(io::Error::other(
                "the file shrank while it was read; run again when it is whole",
            ));
        }
        Ok(())
    }
}

pub struct Counted {
    pub source: Box<dyn Read + Send>,
    pub counter: Counter,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        self.counter.note(len, len == 0 && !buffer.is_empty())?;
        Ok(len)
    }
}

/// Writes all that is read to a file as well.
pub struct Copied {
    pub reader: Box<dyn Read + Send>,
    pub copy: File,
    pub len: u64,
    pub taken: Arc<AtomicU64>,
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
