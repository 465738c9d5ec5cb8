//! The one interface of a format: how its files are cut, decoded and written again.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::bounds::Bounds;
use super::chunk::Chunk;
use super::crs::Crs;
use super::error::Result;
use super::records::Records;
use super::rewriting::Rewriting;
use super::unchecked::UncheckedSet;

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

    /// The name of an image that records give by its id, as written. Names are looked up only for the
    /// few records that are printed.
    fn image_name(&self, _id: &[u8]) -> Option<&str> {
        None
    }

    /// The same, for a label that records give by its id.
    fn label_name(&self, _id: &[u8]) -> Option<&str> {
        None
    }

    /// The name of a class that the file's labels give by number.
    fn class_name(&self, _label: &str) -> Option<&str> {
        None
    }

    /// The size that a record's text gives its image, where that size is not the record's frame.
    fn image_size(&self, _record: &[u8]) -> Option<[f64; 2]> {
        None
    }

    /// The number that the user knows a line of the text by, where the text was made from something else.
    fn line_number(&self, line: u64) -> u64 {
        line
    }

    /// Whether people keep such files in spreadsheets, and so may end them with a row of totals.
    fn is_spreadsheet(&self) -> bool {
        false
    }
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

/// Something that a run can ask for, and that only some files can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    /// Each record has an outer of its own.
    OwnOuters,
    /// Records have kinds and lie within each other, for `--against parent` and `--only`.
    Nesting,
    /// Each record stores a box around its geometry or its parts, for `--against bbox`.
    StoredBboxes,
    /// The records lie on image files, for `--images DIR`.
    Images,
    /// The records are boxes or figures as written, and not envelopes, so `--clip` can cut them.
    Clipping,
    /// The records can take further fields, for `--mark`.
    Marking,
}

/// What holds for a whole file.
#[derive(Default)]
pub struct FileInfo {
    /// Its name in `--format`.
    pub format: &'static str,
    /// Says for people what the records' boxes are taken from.
    pub inner: Cow<'static, str>,
    /// Says for people what the records are checked in.
    pub outer: Cow<'static, str>,
    pub domain: Domain,
    /// The unit of its numbers, for people, if it declares one.
    pub unit: Option<&'static str>,
    /// Whether its own names say that the lesser y is the top. On images and pages it always is.
    pub y_down: bool,
    /// Whether its boxes have an image, a class or a score beside them, whatever their domain.
    pub has_labels: bool,
    /// What it holds that no verdict covers, as far as that is known before its records are read.
    pub unchecked: UncheckedSet,
    pub offers: Vec<Offer>,
    pub crs: Option<Crs>,
    /// The names of its columns, if all records have the same.
    pub columns: Vec<String>,
    /// If its rows have lists of boxes, the names of the other lists that lose an item with each box.
    pub beside: Option<Vec<String>>,
    /// How many records its index lets go unread, if that was asked for and it has an index.
    pub skipped: Option<u64>,
    /// Whether each record is whole once its lines are, so that a stream can be answered as it comes.
    pub is_lines: bool,
    /// The encoding that `filter` writes its text back in, if that is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// Whether a copy of it starts with a byte order mark.
    pub has_bom: bool,
    pub rewriting: Rewriting,
}

impl FileInfo {
    /// For labels in pixels, each on an image whose size the file gives.
    pub fn of_labels(inner: impl Into<Cow<'static, str>>) -> Self {
        Self {
            inner: inner.into(),
            outer: "its image".into(),
            domain: Domain::Pixels,
            offers: vec![Offer::OwnOuters, Offer::Images, Offer::Clipping],
            ..Self::default()
        }
    }

    pub fn offers(&self, offer: Offer) -> bool {
        self.offers.contains(&offer)
    }

    /// What its numbers measure, for people.
    pub fn units(&self) -> Cow<'static, str> {
        if let Some(unit) = self.unit {
            return unit.into();
        }
        match (self.domain, &self.crs) {
            (Domain::Pixels, _) => "pixels".into(),
            (Domain::Normalised, _) => "fractions of each image, from 0 to 1".into(),
            (Domain::Percent, _) => "percent of each image".into(),
            (Domain::Page, _) => "those of each page, mostly pixels".into(),
            (Domain::Plane, Some(crs)) if crs.is_geographic() => {
                format!("degrees, in {crs}").into()
            }
            (Domain::Plane, Some(crs)) => format!("those of {crs}").into(),
            (Domain::Plane, None) => "the file's own, which it does not name".into(),
        }
    }

    pub fn is_binary(&self) -> bool {
        matches!(self.rewriting, Rewriting::Binary(_))
    }

    pub fn has_lines(&self) -> bool {
        match &self.rewriting {
            Rewriting::Text(_) => true,
            Rewriting::Binary(rewriter) => rewriter.as_ref().is_some_and(|it| it.has_lines()),
        }
    }
}
