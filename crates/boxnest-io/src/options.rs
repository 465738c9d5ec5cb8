//! What the user asked for.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use encoding_rs::Encoding;

use crate::error::{Error, ErrorKind, Result};
use crate::problem::{Bounds, BoxFormat};
use crate::tolerance::Tolerance;

/// Where each record's outer comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Against {
    /// Its image, its page, or the outer in its row.
    #[default]
    Own,
    Parent,
    /// The bbox that is stored with its geometry.
    StoredBbox,
    Box(Bounds),
    /// Any of the boxes in a file.
    Any(OutersFile),
    /// Nowhere: the records are wanted for themselves, as outers.
    Nothing,
}

impl FromStr for Against {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "page" => Ok(Self::Own),
            "parent" => Ok(Self::Parent),
            "bbox" => Ok(Self::StoredBbox),
            _ => Err(format!("cannot check against \"{name}\"; use page, parent or bbox")),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OutersFile {
    pub path: PathBuf,
    pub id: Option<String>,
    pub layer: Option<String>,
    /// Whether a geometry that is no rectangle may stand as its envelope.
    pub envelopes: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub against: Against,
    pub tolerance: Tolerance,
    pub format: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub columns: Option<Vec<String>>,
    pub outer_columns: Option<Vec<String>>,
    pub box_format: Option<BoxFormat>,
    pub geometry: Option<String>,
    pub delimiter: Option<u8>,
    pub decimal_comma: bool,
    pub id: Option<String>,
    pub images: Option<PathBuf>,
    pub layer: Option<String>,
    pub only: Vec<String>,
    pub y_down: bool,
    pub threads: Option<NonZeroUsize>,
    pub watch: Arc<Watch>,
    pub needs: Needs,
}

/// Work that only some commands need. They set this themselves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// How many of the worst records to keep.
    pub(crate) worst: usize,
    pub(crate) spread: bool,
    /// Whether to find the nearest miss among many outers.
    pub(crate) explain: bool,
    pub(crate) clip: bool,
    pub(crate) pairs: bool,
    /// Whether to find out which geometries are rectangles.
    pub(crate) rectangles: bool,
    /// Whether the input is to be rewritten.
    pub(crate) rewrite: bool,
}

impl Options {
    /// `paths`, and after them the other files that a run reads.
    pub fn inputs(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let outers = if let Against::Any(file) = &self.against { Some(&file.path) } else { None };
        paths.iter().chain(outers).chain(&self.images).cloned().collect()
    }

    /// Whether records must bring their own outers.
    pub(crate) fn wants_frames(&self) -> bool {
        matches!(self.against, Against::Own | Against::Parent | Against::StoredBbox)
    }

    /// Whether records must say where their numbers are written: to clip them, or for the hint
    /// about rounding.
    pub(crate) fn wants_numbers(&self) -> bool {
        self.needs.clip || self.wants_frames()
    }

    pub(crate) fn thread_count(&self) -> usize {
        thread_count(self.threads)
    }
}

/// The threads to use: as many as asked for, within reason, or one for each processor.
pub fn thread_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, |n| n.get().min(256))
}

pub fn parse_encoding(label: &str) -> Result<&'static Encoding, String> {
    let label_as_listed = label.to_ascii_lowercase().replace("latin-", "latin");
    Encoding::for_label_no_replacement(label_as_listed.as_bytes()).ok_or_else(|| {
        format!("\"{label}\" is not an encoding; use one such as utf-8, utf-16le or windows-1252")
    })
}

pub fn parse_delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"\\t" | b"tab" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(format!("\"{text}\" is not a delimiter; give one character, or \"tab\"")),
    }
}

/// Lets another thread follow a run, and stop it.
#[derive(Debug, Default)]
pub struct Watch {
    pub bytes: AtomicU64,
    pub records: AtomicU64,
    cancelled: AtomicBool,
}

impl Watch {
    pub(crate) fn restart(&self) {
        self.bytes.store(0, Ordering::Relaxed);
        self.records.store(0, Ordering::Relaxed);
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn go_on(&self) -> Result<()> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Error::of_kind(ErrorKind::Cancelled, "interrupted")),
            false => Ok(()),
        }
    }
}
