//! The photos of a page, each embedded once.

use std::collections::HashMap;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use boxnest_io::{Bounds, Photo, Pixels};
use maud::{Markup, html};

/// Each has at most this many pixels each way, and together they have this many bytes.
const SIDE: u32 = 360;
const MOST_BYTES: usize = 2_800_000;

/// The number of an embedded picture, or why there is none.
type Embedded = Result<usize, &'static str>;

#[derive(Default)]
pub struct Photos {
    numbers: HashMap<(PathBuf, [u64; 4]), Embedded>,
    /// The address of each embedded picture, which holds its bytes.
    addresses: Vec<String>,
    /// The last photo that was decoded, since its close-up comes next.
    last: Option<(PathBuf, Result<Pixels, &'static str>)>,
}

impl Photos {
    /// `region` is in whole pixels.
    pub fn embed(&mut self, photo: &Photo, region: Bounds) -> Embedded {
        let key = (photo.path.clone(), region.map(f64::to_bits));
        if let Some(&known) = self.numbers.get(&key) {
            return known;
        }
        let embedded = self.embed_anew(photo, region);
        self.numbers.insert(key, embedded);
        embedded
    }

    fn embed_anew(&mut self, photo: &Photo, region: Bounds) -> Embedded {
        if self.addresses.iter().map(String::len).sum::<usize>() >= MOST_BYTES {
            return Err("the page has no room for more");
        }
        self.last.take_if(|(path, _)| *path != photo.path);
        let (_, pixels) = self.last.get_or_insert_with(|| (photo.path.clone(), Pixels::of(photo)));
        let jpeg = pixels
            .as_ref()
            .map_err(|why| *why)?
            .jpeg(region, SIDE)
            .ok_or("none of it is in view")?;
        self.addresses.push(address_of(&jpeg));
        Ok(self.addresses.len() - 1)
    }

    pub fn definitions(&self) -> Markup {
        html! {
            @if !self.addresses.is_empty() {
                svg height="0" aria-hidden="true" {
                    defs {
                        @for (number, address) in self.addresses.iter().enumerate() {
                            image id={ "photo" (number) } width="1" height="1"
                                preserveAspectRatio="none" href=(address) {}
                        }
                    }
                }
            }
        }
    }
}

pub fn address_of(jpeg: &[u8]) -> String {
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))
}
