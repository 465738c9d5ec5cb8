//! The images and categories of a COCO file, by id.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::Ordering;

use boxnest::Role;
use boxnest::internal::prefetch;
use rustc_hash::FxHashMap;

use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::named::Named;
use crate::decode::json::records::{Layout, first_members, read_record};
use crate::model::{Chunk, Code, Error, List, Parsed, Problem, Result, Text};
use crate::source::Input;
use crate::value::{Request, Value, frame_of_size};

const LISTS: &[&str] = &["annotations", "images", "categories"];

pub struct Image<'a> {
    pub frame: &'a Parsed,
    pub name: &'a [u8],
}

/// Places in a list, by id. Annotations come in any order, so what counts is to miss the cache seldom.
#[derive(Default)]
struct Places {
    short: FxHashMap<u64, usize>,
    long: FxHashMap<Box<[u8]>, usize>,
}

impl Places {
    #[inline]
    fn packed(id: &[u8]) -> Option<u64> {
        (id.len() < 8).then(|| id.iter().fold(1, |packed, &byte| packed << 8 | u64::from(byte)))
    }

    #[inline]
    fn get(&self, id: &[u8]) -> Option<usize> {
        Self::packed(id)
            .map_or_else(|| self.long.get(id), |packed| self.short.get(&packed))
            .copied()
    }

    fn insert(&mut self, id: &[u8], place: usize) {
        match Self::packed(id) {
            Some(packed) => self.short.insert(packed, place),
            None => self.long.insert(id.into(), place),
        };
    }
}

#[derive(Default)]
pub struct Catalogue {
    image_places: Places,
    /// Each frame, and where its name is.
    images: Vec<(Parsed, Range<usize>)>,
    image_names: Vec<u8>,
    category_places: Places,
    categories: Vec<Box<[u8]>>,
    pub has_annotations: bool,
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
fn plain(id: &[u8]) -> &[u8] {
    match id {
        [b'"', inside @ .., b'"'] => inside,
        _ => id.strip_suffix(b".0").unwrap_or(id),
    }
}

impl Catalogue {
    pub fn read(input: Input, request: &Request) -> Result<Self> {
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
        }
        let _ = request.watch.bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |read| {
            read.checked_sub(bytes as u64)
        });
        Ok(catalogue)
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
            let name: Cow<[u8]> = match name.span.of(text) {
                [b'"', bare @ .., b'"'] if !bare.contains(&b'\\') => bare.into(),
                _ => name.read(text).unwrap_or_default().as_bytes().to_vec().into(),
            };
            if list.tag == 2 {
                self.category_places.insert(id, self.categories.len());
                self.categories.push(name.into());
                return Ok(());
            }
            let frame = frame_of_size(size, ["image width", "image height"]);
            let Some(known) = self.image_places.get(id) else {
                let start = self.image_names.len();
                self.image_names.extend_from_slice(&name);
                self.image_places.insert(id, self.images.len());
                self.images.push((frame, start..self.image_names.len()));
                return Ok(());
            };
            if self.images[known].0 != frame {
                let why = "two images of different sizes have this id; give each its own";
                self.images[known].0 =
                    Err(Problem::of_record(Code::Missing, Role::Outer, "image_id", why));
            }
            Ok(())
        })
    }

    pub fn has_images(&self) -> bool {
        !self.images.is_empty()
    }

    pub fn image(&self, id: &[u8]) -> Option<Image<'_>> {
        let (frame, name) =
            &self.images[self.image_places.get(plain(id)).filter(|_| !id.is_empty())?];
        let name = &self.image_names[name.clone()];
        prefetch(name.as_ptr());
        Some(Image { frame, name })
    }

    pub fn images(&self) -> impl Iterator<Item = Image<'_>> {
        self.images
            .iter()
            .map(|(frame, name)| Image { frame, name: &self.image_names[name.clone()] })
    }

    pub fn category(&self, id: &[u8]) -> Option<&[u8]> {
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
