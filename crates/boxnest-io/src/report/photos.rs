//! Which images were read, and which are not the size that their labels say.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::model::{Doubt, Records, Remark, Sighting, message};
use crate::value::{Number, count_of};

/// An image's labels may lie anywhere in the input, so each is counted by the hash of its path.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Photos {
    read: FxHashSet<u64>,
    missing: BTreeSet<String>,
    /// The images of another size than declared, by their paths.
    wrong: BTreeMap<String, Sizes>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Sizes {
    declared: [f64; 2],
    actual: [u32; 2],
}

impl Sizes {
    /// Whether the labels have the image on its side, which is no resizing.
    fn is_turned(self) -> bool {
        self.declared == [self.actual[1], self.actual[0]].map(f64::from)
    }

    fn describe(self, image: &str) -> String {
        let [width, height] = self.actual;
        let [declared_width, declared_height] = self.declared.map(Number);
        format!("{image} is {width}×{height}, not {declared_width}×{declared_height}")
    }
}

/// What a summary says of the images.
#[derive(Serialize)]
pub struct PhotoSummary<'a> {
    images: PhotoCounts,
    wrong_sizes: Vec<WrongSize<'a>>,
    missing_images: &'a BTreeSet<String>,
}

#[derive(Serialize)]
struct PhotoCounts {
    read: usize,
    missing: usize,
    wrong_size: usize,
}

#[derive(Serialize)]
struct WrongSize<'a> {
    image: &'a str,
    declared: [Number; 2],
    actual: [u32; 2],
}

impl Photos {
    pub fn of(records: &Records) -> Self {
        let mut photos = Self::default();
        let of_records = records.sightings.iter().map(|(_, sighting)| sighting);
        for sighting in of_records.chain(&records.common.sightings) {
            match sighting {
                Sighting::Lost(lost) => _ = photos.missing.insert(lost.name.clone()),
                Sighting::Found { photo, wrong_size } => {
                    photos.read.insert(FxBuildHasher.hash_one(photo.path.as_os_str()));
                    if let Some(declared) = *wrong_size {
                        let sizes = Sizes { declared, actual: photo.size };
                        photos.wrong.insert(photo.path.display().to_string(), sizes);
                    }
                }
            }
        }
        photos
    }

    /// Each image that is missing or unreadable, in words.
    pub fn missing(&self) -> impl ExactSizeIterator<Item = &String> {
        self.missing.iter()
    }

    /// Each image of another size than declared, in words.
    pub fn of_other_sizes(&self) -> impl ExactSizeIterator<Item = String> {
        self.wrong.iter().map(|(image, sizes)| sizes.describe(image))
    }

    pub fn add(&mut self, later: Self) {
        self.read.extend(later.read);
        self.missing.extend(later.missing);
        self.wrong.extend(later.wrong);
    }

    fn wrong_sizes(&self) -> impl Iterator<Item = WrongSize<'_>> {
        self.wrong.iter().map(|(image, &Sizes { declared, actual })| WrongSize {
            image,
            declared: declared.map(Number),
            actual,
        })
    }

    pub fn summary(&self) -> PhotoSummary<'_> {
        let images = PhotoCounts {
            read: self.read.len(),
            missing: self.missing.len(),
            wrong_size: self.wrong.len(),
        };
        PhotoSummary {
            images,
            wrong_sizes: self.wrong_sizes().collect(),
            missing_images: &self.missing,
        }
    }

    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = Vec::new();
        if let Some((count, names)) = self.some_of_wrong_size(false) {
            remarks.push(Doubt::ResizedImages.because(message!(
                "The labels give a wrong size for {}: {}. Labels of a resized image must be scaled, not clipped.",
                count,
                names
            )));
        }
        if let Some((count, names)) = self.some_of_wrong_size(true) {
            let why = message!(
                "The labels have width and height the other way round for {}: {}. One side has turned \
                 the photo by its EXIF tag, and the other has not. With `--no-exif`, boxnest does not turn it.",
                count,
                names
            );
            remarks.push(Remark::hint("turned-images", why));
        }
        remarks
    }

    /// How many images are turned, or else resized, and the first few of them.
    fn some_of_wrong_size(&self, are_turned: bool) -> Option<(String, String)> {
        const NAMED: usize = 5;
        let all: Vec<_> =
            self.wrong.iter().filter(|(_, sizes)| sizes.is_turned() == are_turned).collect();
        let mut names: Vec<_> =
            all.iter().take(NAMED).map(|(image, sizes)| sizes.describe(image)).collect();
        names.extend((all.len() > NAMED).then(|| "the JSON summary names all".to_owned()));
        (!all.is_empty()).then(|| (count_of(all.len() as u64, "image"), names.join("; ")))
    }
}

impl fmt::Display for Photos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [read, missing, wrong] = [self.read.len(), self.missing.len(), self.wrong.len()]
            .map(|count| count_of(count as u64, ""));
        write!(
            f,
            "Images: {read} read, {missing} missing or unreadable, {wrong} of another size than declared."
        )
    }
}
