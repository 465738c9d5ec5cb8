//! Which images were read, and which are not the size that their labels say.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::model::{Message, Records, Sighting, message};
use crate::value::{Number, count_of};

/// An image's labels may lie anywhere in the input, so each is counted by the hash of its path.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Photos {
    read: FxHashSet<u64>,
    missing: FxHashSet<u64>,
    /// By path: the declared size, and the real one.
    wrong: BTreeMap<String, ([f64; 2], [u32; 2])>,
}

/// What a summary says of the images.
#[derive(Serialize)]
pub struct PhotoSummary<'a> {
    images: PhotoCounts,
    wrong_sizes: Vec<WrongSize<'a>>,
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
        for (_, sighting) in records.sightings.iter() {
            match sighting {
                Sighting::Lost(why) => _ = photos.missing.insert(FxBuildHasher.hash_one(why)),
                Sighting::Found { photo, wrong_size } => {
                    photos.read.insert(FxBuildHasher.hash_one(photo.path.as_os_str()));
                    if let Some(declared) = wrong_size {
                        photos
                            .wrong
                            .insert(photo.path.display().to_string(), (*declared, photo.size));
                    }
                }
            }
        }
        photos
    }

    pub fn add(&mut self, later: Self) {
        self.read.extend(later.read);
        self.missing.extend(later.missing);
        self.wrong.extend(later.wrong);
    }

    fn wrong_sizes(&self) -> impl Iterator<Item = WrongSize<'_>> {
        self.wrong.iter().map(|(image, &(declared, actual))| WrongSize {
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
        PhotoSummary { images, wrong_sizes: self.wrong_sizes().collect() }
    }

    pub fn hint(&self) -> Option<Message> {
        let name = |WrongSize { image, declared: [a, b], actual: [width, height] }| {
            format!("{image} is {width}×{height}, not {a}×{b}")
        };
        let names = self.wrong_sizes().take(5).map(name).reduce(|all, next| all + "; " + &next)?;
        Some(message!(
            "The labels give a wrong size for {}: {}{}. Labels of a resized image must be scaled, not clipped.",
            count_of(self.wrong.len() as u64, "image"),
            names,
            if self.wrong.len() > 5 { "; the JSON summary names all" } else { "" }
        ))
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
