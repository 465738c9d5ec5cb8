//! The one interface of a format: how its files are cut, decoded and written again.

use super::bounds::Bounds;
use super::chunk::Chunk;
use super::crs::Crs;
use super::error::Result;
use super::record::Records;
use encoding_rs::Encoding;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// An open file.
pub struct Reader {
    pub cutter: Box<dyn Cutter>,
    pub decoder: Box<dyn Decoder>,
    pub info: FileInfo,
}

/// Cuts a file into chunks of whole records. It runs on one thread at a time, so it does little.
pub trait Cutter: Send {
    /// Fills an empty chunk, or returns `false` at the end. An error's offset is in the chunk.
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool>;
}

/// Finds the records in a chunk. It runs on every thread.
pub trait Decoder: Send + Sync {
    /// An error ends the file. The records that were pushed before it still count.
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()>;
}

/// What the boxes of a file are about, which decides the words and hints in its report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Domain {
    #[default]
    Plane,
    /// Labels on images, in pixels.
    Pixels,
    /// Labels on images, from 0 to 1.
    Normalised,
    /// Labels on images, from 0 to 100.
    Percent,
    Page,
}

impl Domain {
    pub fn is_on_images(self) -> bool {
        !matches!(self, Self::Plane | Self::Page)
    }

    /// The frame of any image, where that does not depend on its size.
    pub fn whole_image(self) -> Option<Bounds> {
        match self {
            Self::Normalised => Some([0.0, 0.0, 1.0, 1.0]),
            Self::Percent => Some([0.0, 0.0, 100.0, 100.0]),
            _ => None,
        }
    }
}

/// What holds for a whole file.
#[derive(Default)]
pub struct FileInfo {
    /// Its name in `--format`.
    pub format: &'static str,
    /// What the records' boxes are taken from, for people.
    pub inner: Cow<'static, str>,
    /// The same for their outers.
    pub outer: Cow<'static, str>,
    pub domain: Domain,
    /// Whether records have outers of their own.
    pub has_frames: bool,
    /// Whether records are boxes or figures as written, and not envelopes, so that they can be clipped.
    pub can_clip: bool,
    /// Whether records have parts that can be checked against their own box.
    pub has_parts: bool,
    /// Whether each page is an image file, and is measured in its pixels.
    pub pages_are_images: bool,
    /// The name of each class that labels give by number.
    pub class_names: Option<Arc<BTreeMap<String, String>>>,
    /// Whether four numbers in a cell are taken for corners only because nothing says otherwise.
    pub assumes_corners: bool,
    /// Whether commas stand between the records, as in JSON's lists.
    pub has_lists: bool,
    pub decimal_comma: bool,
    /// Whether a number with a decimal comma must be quoted.
    pub comma_delimited: bool,
    /// What `filter` writes where the file's only record is dropped, and it has no list.
    pub when_emptied: &'static str,
    pub crs: Option<Crs>,
    /// The names of its columns, if all records have the same.
    pub columns: Vec<String>,
    /// What `filter` writes its text back in, where that is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The records that its index lets go unread, if that was asked for and it has one.
    pub skipped: Option<u64>,
    /// Whether each record is whole once its lines are, whatever follows.
    pub is_lines: bool,
    pub is_binary: bool,
    /// For `filter` on a binary format. Text is spliced.
    pub rewriter: Option<Box<dyn Rewriter>>,
}

impl FileInfo {
    /// For labels in pixels, each on an image whose size the file gives.
    pub fn of_labels(inner: impl Into<Cow<'static, str>>) -> Self {
        Self {
            inner: inner.into(),
            outer: "its image".into(),
            domain: Domain::Pixels,
            has_frames: true,
            can_clip: true,
            ..Self::default()
        }
    }
}

/// Writes some of a binary file's records as a file of the same format.
pub trait Rewriter: Send + Sync {
    /// `target` is in an empty folder, which also takes any sidecar files.
    fn write(&self, selection: &Selection, target: &Path) -> Result<()>;

    /// The extensions of the files that may lie beside one of this format, and belong to it.
    fn sidecars(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether the main file is of no use without some of them.
    fn needs_sidecars(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Selection {
    /// Whether to write each record that was read.
    pub rows: Vec<bool>,
    /// The envelope of the valid boxes among them.
    pub extent: Option<Bounds>,
}
