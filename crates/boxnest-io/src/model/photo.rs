//! An image that labels are on.

use std::path::PathBuf;
use std::sync::Arc;

use boxnest::Role;

use super::problem::{Code, Parsed, Problem};
use super::span::Text;

/// An image file whose header has been read.
#[derive(Debug)]
pub struct Photo {
    /// Its path, from the folder as the user gave it.
    pub path: PathBuf,
    /// Where it can be opened.
    pub file: PathBuf,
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
    Lost(Arc<LostImage>),
}

/// An image that is missing or unreadable.
#[derive(Debug)]
pub struct LostImage {
    /// Which image it is, in a way that tells it from its namesakes.
    pub name: String,
    /// A sentence that says why it cannot be had.
    pub why: String,
}

/// An image as a file of labels describes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct DescribedImage {
    /// With no name, it has that of the file.
    pub name: Text,
    pub folder: Text,
    pub size: Option<[f64; 2]>,
}

impl DescribedImage {
    pub fn new(name: Text, frame: &Parsed) -> Self {
        let size = frame.as_ref().ok().map(|frame| [frame[2], frame[3]]);
        Self { name, size, ..Self::default() }
    }
}

impl Sighting {
    /// Whether the image has another size than its labels declare, and is not just on its side.
    pub fn is_resized(&self) -> bool {
        let Self::Found { photo, wrong_size: Some(declared) } = self else { return false };
        *declared != [photo.size[1], photo.size[0]].map(f64::from)
    }

    /// Why the record is invalid, if this makes it so.
    pub fn problems(&self) -> Option<Vec<Problem>> {
        let Self::Lost(lost) = self else { return None };
        Some(Problem::of_record(Code::Missing, Role::Outer, "image", &lost.why))
    }
}
