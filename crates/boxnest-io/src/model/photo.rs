//! An image that labels are on.

use std::path::PathBuf;
use std::sync::Arc;

use boxnest::Role;

use super::problem::{Code, Problem};

/// An image file whose header has been read.
#[derive(Debug)]
pub struct Photo {
    pub path: PathBuf,
    /// The width and height in pixels, once the image has been turned as it is shown.
    pub size: [u32; 2],
    /// The EXIF orientation that it is shown in, from 1 to 8.
    pub orientation: u8,
}

/// What became of the search for a record's image.
#[derive(Clone, Debug)]
pub enum Sighting {
    Found {
        photo: Arc<Photo>,
        /// The size that the labels give the image, if that is not its real one.
        wrong_size: Option<[f64; 2]>,
    },
    /// The image is missing or unreadable. The sentence says why, and names it.
    Lost(Arc<str>),
}

impl Sighting {
    /// Why the record is invalid, if this makes it so.
    pub fn problems(&self) -> Option<Vec<Problem>> {
        let Self::Lost(why) = self else { return None };
        Some(Problem::of_record(Code::Missing, Role::Outer, "image", why))
    }
}
