//! The images and categories of a COCO file, by id.

use std::path::Path;
use std::sync::atomic::Ordering;

use boxnest::Role;
use rustc_hash::FxHashMap;

use super::ending;
use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::named::Named;
use crate::decode::json::records::{Layout, first_members, read_record};
use crate::model::{Chunk, Code, Error, List, Parsed, Problem, Result, Text};
use crate::source::Input;
use crate::value::{Request, Value, frame_of_size};

const LISTS: &[&str] = &["annotations", "images", "categories"];

/// Values by id. Annotations come in any order, so what counts is to miss the cache seldom.
#[derive(Default)]
struct ById<T> {
    short: FxHashMap<u64, T>,
    long: FxHashMap<Box<[u8]>, T>,
}

impl<T: Copy> ById<T> {
    #[inline]
    fn packed(id: &[u8]) -> Option<u64> {
        (id.len() < 8).then(|| id.iter().fold(1, |packed, &byte| packed << 8 | u64::from(byte)))
    }

    #[inline]
    fn get(&self, id: &[u8]) -> Option<T> {
        Self::packed(id)
            .map_or_else(|| self.long.get(id), |packed| self.short.get(&packed))
            .copied()
    }

    fn insert(&mut self, id: &[u8], value: T) {
        match Self::packed(id) {
            Some(packed) => self.short.insert(packed, value),
            None => self.long.insert(id.into(), value),
        };
    }
}

/// Where an image is in [`Catalogue::images`], and its frame in [`Catalogue::frames`].
#[derive(Clone, Copy, Default)]
struct Places {
    image: u32,
    frame: u32,
}

struct Image {
    name: Box<str>,
    frame: u32,
}

#[derive(Default)]
pub struct Catalogue {
    image_places: ById<Places>,
    images: Vec<Image>,
    /// Images of one size share a frame, so that the frames stay in the cache.
    frames: Vec<Parsed>,
    frames_by_bits: FxHashMap<[u64; 4], u32>,
    category_places: ById<usize>,
    categories: Vec<Box<str>>,
    pub has_annotations: bool,
    /// Whether the file was read only up to its first annotations, and at its end.
    pub skipped_annotations: bool,
    /// The names of the first annotation's fields.
    pub first_fields: Vec<Vec<u8>>,
}

/// An image or a category, as written.
#[derive(Default)]
struct Entry {
    id: Text,
    name: Text,
    size: [Value; 2],
}

/// Data frames turn the id `7` into `7.0`, and other tools into `"7"`.
#[inline]
pub fn plain(id: &[u8]) -> &[u8] {
    match id {
        [b'"', inside @ .., b'"'] => inside,
        _ => id.strip_suffix(b".0").unwrap_or(id),
    }
}

impl Catalogue {
    /// Given the `path` of a file that can be read at any place, this may skip its annotations.
    pub fn read(input: Input, mut path: Option<&Path>, request: &Request) -> Result<Self> {
        let mut catalogue = Self::default();
        let mut cutter = Layout::Lists.cutter(input, Named::new(LISTS));
        let mut chunk = Chunk::default();
        let mut bytes = 0;
        loop {
            request.watch.fail_if_cancelled()?;
            bytes += chunk.text.len();
            chunk.clear();
            match cutter.cut(&mut chunk) {
                Ok(true) => chunk.lists.iter().try_for_each(|list| catalogue.add(list, &chunk))?,
                Ok(false) => break,
                // The second reading gets as far, checks what it can, and names the line.
                Err(Error { offset: Some(_), .. })
                    if catalogue.has_images() && catalogue.has_annotations =>
                {
                    break;
                }
                Err(error) => {
                    let byte = bytes + error.offset.unwrap_or(0);
                    return Err(error.within(format_args!("at byte {byte}")));
                }
            }
            let is_in_annotations =
                chunk.lists.last().is_some_and(|list| list.tag == 0 && !list.items.is_empty());
            if is_in_annotations
                && catalogue.has_images()
                && !chunk.is_last
                && path.take().is_some_and(|path| catalogue.find_categories(path, request))
            {
                catalogue.skipped_annotations = true;
                bytes += chunk.text.len();
                break;
            }
        }
        let _ = request.watch.bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |read| {
            read.checked_sub(bytes as u64)
        });
        Ok(catalogue)
    }

    /// Returns whether the categories are known, from before the annotations or from the file's end.
    fn find_categories(&mut self, path: &Path, request: &Request) -> bool {
        if !self.categories.is_empty() {
            return true;
        }
        let read = |text| Self::read(Input::of(path, text), None, request).ok();
        let ending = ending::from_categories_on(path).and_then(read);
        let Some(ending) = ending.filter(|ending| !ending.has_images()) else { return false };
        self.categories = ending.categories;
        self.category_places = ending.category_places;
        true
    }

    fn add(&mut self, list: &List, chunk: &Chunk) -> Result<()> {
        let text = &chunk.text[..];
        let items = &chunk.items[list.items.clone()];
        if list.tag == 0 {
            self.has_annotations = true;
            if let Some(first) = items.first().filter(|_| self.first_fields.is_empty()) {
                self.first_fields =
                    first_members(first.of(text)).into_iter().map(|(key, _)| key).collect();
            }
            return Ok(());
        }
        // The annotations of an entry that is broken are reported as those of an unknown image.
        items.iter().try_for_each(|&span| {
            let Ok(Entry { id, name, size }) = read_record(chunk, span, Entry::read)? else {
                return Ok(());
            };
            let id = plain(id.span.of(text));
            let name = name.read(text).unwrap_or_default().into();
            if list.tag == 2 {
                self.category_places.insert(id, self.categories.len());
                self.categories.push(name);
            } else {
                self.add_image(id, name, frame_of_size(size, ["image width", "image height"]));
            }
            Ok(())
        })
    }

    fn add_image(&mut self, id: &[u8], name: Box<str>, frame: Parsed) {
        let Some(known) = self.image_places.get(id) else {
            let frame = self.place_of_frame(frame);
            self.image_places.insert(id, Places { image: self.images.len() as u32, frame });
            self.images.push(Image { name, frame });
            return;
        };
        if self.frames[known.frame as usize] != frame {
            let why = "two images of different sizes have this id; give each its own";
            let frame = self.place_of_frame(Err(Problem::of_record(
                Code::Missing,
                Role::Outer,
                "image_id",
                why,
            )));
            self.image_places.insert(id, Places { frame, ..known });
            self.images[known.image as usize].frame = frame;
        }
    }

    fn place_of_frame(&mut self, frame: Parsed) -> u32 {
        let next = self.frames.len() as u32;
        let place = match frame {
            Ok(bounds) => *self.frames_by_bits.entry(bounds.map(f64::to_bits)).or_insert(next),
            Err(_) => next,
        };
        if place == next {
            self.frames.push(frame);
        }
        place
    }

    pub fn has_images(&self) -> bool {
        !self.images.is_empty()
    }

    #[inline]
    fn places(&self, id: &[u8]) -> Option<Places> {
        self.image_places.get(plain(id)).filter(|_| !id.is_empty())
    }

    #[inline]
    pub fn frame(&self, image_id: &[u8]) -> Option<&Parsed> {
        Some(&self.frames[self.places(image_id)?.frame as usize])
    }

    pub fn image_name(&self, id: &[u8]) -> Option<&str> {
        Some(&self.images[self.places(id)?.image as usize].name)
    }

    /// The name and the frame of each image.
    pub fn images(&self) -> impl Iterator<Item = (&str, &Parsed)> {
        self.images.iter().map(|image| (&*image.name, &self.frames[image.frame as usize]))
    }

    pub fn category(&self, id: &[u8]) -> Option<&str> {
        Some(&self.categories[self.category_places.get(plain(id))?])
    }
}

impl Entry {
    fn read(json: &mut Cursor) -> Step<Self> {
        let mut entry = Self::default();
        json.members(|json, key| {
            match key {
                b"id" => entry.id = json.text()?,
                b"file_name" | b"name" => entry.name = json.text()?,
                b"width" => entry.size[0] = json.value()?.0,
                b"height" => entry.size[1] = json.value()?.0,
                _ => json.skip_unchecked()?,
            }
            Ok(())
        })?;
        Ok(entry)
    }
}
