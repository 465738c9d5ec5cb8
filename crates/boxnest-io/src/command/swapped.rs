//! Finds the records that must not be clipped, since their image's width and height look swapped.
//!
//! That can be told only from all the records of an image, which may lie anywhere in its file. So
//! the input is read once before it is filtered.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Batch, SourceFile};
use crate::model::{Domain, Result, failed_bits, swapped};
use crate::report::{Images, Swapped};
use crate::run::{Job, Receiver, Spill};
use crate::source::can_be_read_again;
use crate::value::{Against, Request};

pub enum SwappedFrames {
    /// Nothing is clipped to a declared size, or the user vouches for the sizes.
    NotInDoubt,
    /// For each file that has such images, their keys.
    Known(FxHashMap<PathBuf, FxHashSet<u64>>),
    /// A pipe cannot be read twice, so each batch is judged by its own records.
    ByBatch,
}

impl SwappedFrames {
    /// The first pass over the input.
    pub fn find(job: &Job, path: &Path) -> Result<Self> {
        let Request { needs, read, against, reads_images, .. } = &job.request;
        if !needs.clip || *against != Against::Own || *reads_images || read.no_exif {
            return Ok(Self::NotInDoubt);
        }
        if !can_be_read_again(path) {
            return Ok(Self::ByBatch);
        }
        let mut pass = FirstPass::default();
        job.read(job.list(&[path.into()])?, &look, &mut pass)?;
        job.request.watch.restart();
        Ok(Self::Known(pass.found))
    }

    /// The indexes of the batch's records that stick out of such an image, in order.
    pub fn records(&self, batch: &Batch) -> Vec<usize> {
        match self {
            Self::NotInDoubt => Vec::new(),
            Self::Known(files) => match files.get(&batch.source.path) {
                Some(keys) => outside_of(keys, batch),
                None => Vec::new(),
            },
            Self::ByBatch => {
                let mut images = Images::default();
                images.add(Swapped::look(batch));
                outside_of(&Swapped::keys(&images), batch)
            }
        }
    }
}

/// The records that stick out of one of these images, and would fit it the other way round.
fn outside_of(keys: &FxHashSet<u64>, batch: &Batch) -> Vec<usize> {
    let records = batch.records;
    let is_on_one = |&index: &usize| keys.contains(&records.contexts.of(index).image_key);
    let fits_swapped = |&index: &usize| {
        failed_bits(swapped(batch.outer(index).widened), records.inners[index]) == 0
    };
    batch.outside().filter(is_on_one).filter(fits_swapped).collect()
}

fn look(batch: &Batch, piece: &mut Images, _: &mut Spill<Images>) -> Result<()> {
    *piece = Swapped::look(batch);
    Ok(())
}

#[derive(Default)]
struct FirstPass {
    /// Whether the only file has turned out to have no sizes in pixels.
    is_pointless: bool,
    /// The images of the file that is being read.
    images: Images,
    found: FxHashMap<PathBuf, FxHashSet<u64>>,
}

impl Receiver<Images> for FirstPass {
    fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        self.is_pointless = source.relative.is_none() && source.info.domain != Domain::Pixels;
        self.images = Images::default();
        Ok(())
    }

    fn take(&mut self, piece: &mut Images) -> Result<()> {
        self.images.add(std::mem::take(piece));
        Ok(())
    }

    fn end(&mut self, source: &SourceFile) -> Result<()> {
        let keys = Swapped::keys(&self.images);
        if !keys.is_empty() {
            self.found.insert(source.path.clone(), keys);
        }
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.is_pointless
    }
}
