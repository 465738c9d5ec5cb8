//! An image that labels are on.

use std::path::PathBuf;
use std::sync::Arc;

/// An image file whose header has been read.
#[derive(Debug)]
pub struct Photo {
    pub path: PathBuf,
    /// In pixels, as it is shown.
    pub size: [u32; 2],
    /// The EXIF orientation that it is shown in, from 1 to 8.
    pub orientation: u8,
}

/// What became of the search for a record's image.
#[derive(Clone, Debug)]
pub enum Sighting {
    /// With the size that the labels give it, if that is another.
    Found(Arc<Photo>, Option<[f64; 2]>),
    /// It is missing or unreadable, for this reason, which names it.
    Lost(Arc<str>),
}
