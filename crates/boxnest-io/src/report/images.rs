//! Facts about the images of one file, whose records may lie anywhere in it.

use crate::check::{Batch, Outer};
use crate::model::{Domain, Doubt, Remark, failed_bits, has_verdict, message, swapped};
use crate::value::{Against, count_of};
use rustc_hash::{FxHashMap, FxHashSet};

/// Past this many images in one file, memory matters more than what they would tell.
const MOST: usize = 800_000;

/// Some box of the image is out by more than 5%.
const FAR_OUT: u8 = 1;
/// Some box would not fit if the image's width and height were swapped.
const MISFITS_SWAPPED: u8 = 2;

/// The images whose width and height look swapped: a box is far out, and all fit the other way round.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Swapped {
    count: u64,
    example: Option<String>,
}

impl Swapped {
    pub fn look(batch: &Batch) -> Images {
        let mut images = Images::default();
        if batch.source.info.domain == Domain::Pixels && batch.source.against == Against::Own {
            let labels = batch.records.contexts.iter().zip(batch.records.inners.iter()).enumerate();
            for (index, (context, &inner)) in
                labels.filter(|&(index, _)| has_verdict(batch.checks.bits[index]))
            {
                // One misfit settles its image.
                if images.noted.last() == Some(&(context.image_key, MISFITS_SWAPPED)) {
                    continue;
                }
                let Outer { written: frame, widened } = batch.outer(index);
                if failed_bits(swapped(widened), inner) != 0 {
                    images.note(context.image_key, MISFITS_SWAPPED);
                } else if inner[2] > 1.05 * frame[2] || inner[3] > 1.05 * frame[3] {
                    images.note(context.image_key, FAR_OUT);
                    images
                        .names
                        .entry(context.image_key)
                        .or_insert_with(|| batch.image_name(index));
                }
            }
        }
        images
    }

    /// The keys of the images that look so, once all of their file has been looked at.
    pub fn keys(images: &Images) -> FxHashSet<u64> {
        images.flags.iter().filter(|(_, flags)| **flags == FAR_OUT).map(|(key, _)| *key).collect()
    }

    pub fn end_file(&mut self, images: &mut Images) {
        let (count, example) = images.take(FAR_OUT);
        self.add(Self { count, example });
    }

    pub fn add(&mut self, later: Self) {
        self.count += later.count;
        self.example = self.example.take().or(later.example);
    }

    /// `drops_them` says that the run has dropped the boxes which stick out of such images.
    pub fn remark(&self, drops_them: bool) -> Option<Remark> {
        let why = message!(
            "Width and height look swapped, as by EXIF rotation, for {}, such as {}: every box fits \
             the other way round. Correct the size rather than the boxes, or take it from the images with `--images DIR`.",
            count_of(self.count, "image"),
            self.example.as_ref()?
        );
        let doubt = Doubt::SwappedSizes;
        Some(if drops_them { doubt.because(why) } else { Remark::hint(doubt.code(), why) })
    }
}

/// Flags by image, which records set and never clear.
#[derive(Debug, Default)]
pub struct Images {
    /// What a batch notes: neighbours mostly share an image, so a list is enough.
    noted: Vec<(u64, u8)>,
    flags: FxHashMap<u64, u8>,
    names: FxHashMap<u64, String>,
}

impl Images {
    #[inline]
    pub fn note(&mut self, key: u64, flags: u8) {
        match self.noted.last_mut() {
            Some((last, known)) if *last == key => *known |= flags,
            _ => self.noted.push((key, flags)),
        }
    }

    pub fn add(&mut self, batch: Self) {
        if self.flags.len() <= MOST {
            batch
                .noted
                .into_iter()
                .for_each(|(key, set)| *self.flags.entry(key).or_default() |= set);
        }
        if self.names.len() < 1000 {
            self.names.extend(batch.names);
        }
    }

    /// Ends the file. Returns how many of its images have just these flags, and a name of one.
    pub fn take(&mut self, flags: u8) -> (u64, Option<String>) {
        let is_whole = self.flags.len() <= MOST;
        let count = self.flags.values().filter(|&&set| is_whole && set == flags).count();
        let named = self.names.drain().filter(|(key, _)| self.flags.get(key) == Some(&flags));
        let name = named.map(|(_, name)| name).min();
        self.flags.clear();
        (count as u64, name)
    }
}
