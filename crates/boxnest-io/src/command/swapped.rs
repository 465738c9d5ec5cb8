//! Finds the records that must not be clipped, since their image's width and height look swapped.

use rustc_hash::FxHashSet;
use std::path::PathBuf;
use std::sync::Mutex;

use crate::check::Batch;
use crate::model::{Domain, Result, failed_bits, is_outside, lock, swapped};
use crate::report::{Images, Swapped};
use crate::run::{Event, Job, Spill};
use crate::value::{Against, Request};

pub struct SwappedFrames<'a> {
    job: &'a Job,
    /// For the last file that was asked about: the keys of its images that look swapped.
    known: Mutex<(PathBuf, FxHashSet<u64>)>,
}

impl<'a> SwappedFrames<'a> {
    /// `None` if the frames are not in doubt.
    pub fn new(job: &'a Job) -> Option<Self> {
        let Request { needs, read, against, reads_images, .. } = &job.request;
        (needs.clip && *against == Against::Own && !reads_images && !read.no_exif)
            .then(|| Self { job, known: Mutex::default() })
    }

    /// An image's records may lie anywhere in its file, which is read ahead at the first sign. A pipe
    /// cannot be, and is judged by the batch alone.
    pub fn records(&self, batch: &Batch) -> Result<Vec<usize>> {
        let records = batch.records;
        let path = &batch.source.path;
        let fits_swapped = |&index: &usize| {
            is_outside(batch.checks.bits[index])
                && failed_bits(swapped(batch.outer(index)[1]), records.inners[index]) == 0
        };
        let mut suspects = Vec::from_iter((0..records.details.len()).filter(fits_swapped));
        if batch.source.info.domain != Domain::Pixels || suspects.is_empty() {
            return Ok(Vec::new());
        }
        let mut keep_among = |keys: &FxHashSet<u64>| {
            suspects.retain(|&index| keys.contains(&records.details[index].image_key))
        };
        let mut images = Images::default();
        if (batch.place.bytes == 0 && batch.chunk.is_last) || !path.is_file() {
            images.add(Swapped::look(batch));
            keep_among(&Swapped::keys(&images));
            return Ok(suspects);
        }
        let mut known = lock(&self.known);
        if known.0 != *path {
            let look = |batch: &Batch, piece: &mut Images, _: &mut Spill<_>| {
                *piece = Swapped::look(batch);
                Ok(())
            };
            self.job.read(self.job.list(std::slice::from_ref(path))?, &look, &mut |event| {
                if let Event::Piece(piece) = event {
                    images.add(std::mem::take(piece));
                }
                Ok(())
            })?;
            *known = (path.clone(), Swapped::keys(&images));
        }
        keep_among(&known.1);
        Ok(suspects)
    }
}
