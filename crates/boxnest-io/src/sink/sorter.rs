//! Sorts the records of a batch into those that are kept and those that are not.

use super::clip::{Clipped, clip};
use super::destination::Share;
use super::splice::{Edit, splice};
use crate::check::Batch;
use crate::model::{Domain, Error, Mark, Result, Selection, UNCOUNTED, is_outside, message, union};
use crate::report::{Finding, Images};
use crate::value::{Against, FilterOptions};
use serde::Serialize;

pub const LOST_A_LABEL: u8 = 1;

const KEPT_A_LABEL: u8 = 2;

/// What became of the records.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Filtered {
    /// As they were.
    pub kept: u64,
    pub clipped: u64,
    pub dropped: u64,
    /// Of the dropped, those that went only because an element around them did.
    pub dropped_within: u64,
    /// Of the clipped, those with a mask or keypoints, which were not cut.
    pub clipped_with_masks: u64,
    pub emptied_images: u64,
    /// Of the dropped, those that were outside and could have been clipped.
    #[serde(skip)]
    pub clippable: u64,
}

impl Filtered {
    pub fn add(&mut self, other: &Self) {
        self.kept += other.kept;
        self.clipped += other.clipped;
        self.dropped += other.dropped;
        self.dropped_within += other.dropped_within;
        self.clipped_with_masks += other.clipped_with_masks;
        self.clippable += other.clippable;
    }
}

pub struct Sorter<'a> {
    pub how: &'a FilterOptions,
    pub against: Against,
}

#[derive(Default)]
pub struct Sorted {
    /// For the output, and for the rejects.
    pub shares: [Share; 2],
    pub filtered: Filtered,
    pub images: Images,
}

impl Sorter<'_> {
    pub fn sort(&self, batch: &Batch, piece: &mut Sorted) -> Result<()> {
        piece.shares.iter_mut().for_each(|share| share.reset(batch));
        piece.filtered = Filtered::default();
        self.refuse_faults_of_the_file(batch)?;
        let mut keep: Vec<bool> =
            batch.checks.bits.iter().map(|bits| bits & !UNCOUNTED == 0).collect();
        let clipped =
            if self.how.clip { clip(batch, self.against, &mut keep) } else { Clipped::default() };
        (piece.filtered.clipped, piece.filtered.clipped_with_masks) =
            (clipped.count, clipped.with_masks);
        count(batch, &mut keep, piece);

        let [kept, rejected] = &mut piece.shares;
        fill(kept, batch, &keep, clipped.edits);
        if self.how.rejects.is_some() {
            // The rejects need the elements around them too.
            let mut reject: Vec<bool> = keep.iter().map(|keep| !keep).collect();
            for (index, details) in batch.records.details.iter().enumerate().rev() {
                if let Some(parent) = details.parent {
                    reject[parent as usize] |= reject[index];
                }
            }
            fill(rejected, batch, &reject, Vec::new());
        }
        Ok(())
    }

    fn refuse_faults_of_the_file(&self, batch: &Batch) -> Result<()> {
        let info = &batch.source.info;
        if self.how.clip && (!info.has_boxes || info.rewriter.is_some()) {
            return Err(Error::new(message!(
                "`--clip` rewrites boxes in text, and cannot cut what this {} file holds; leave \
                 it out to drop the records that are outside",
                info.format
            )));
        }
        let mut bad_frames = batch.records.marked(Mark::BadFrame);
        let Some(index) = bad_frames.find(|&index| batch.checks.bits[index] != UNCOUNTED) else {
            return Ok(());
        };
        let finding = Finding::of(batch, index);
        let frame = finding
            .image
            .or(finding.outer_id)
            .map(|name| format!(" of {name}"))
            .unwrap_or_default();
        let fault = format!(
            "the size{frame} is missing or has no area. The frame is at fault and not its boxes, so none are dropped: correct the size"
        );
        let why = if self.against == Against::Own {
            let parent = if info.domain == Domain::Page {
                message!(" or `--against parent`")
            } else {
                "".into()
            };
            let mut why = message!("{}, or give `--outer`", fault);
            why.append(parent);
            why
        } else {
            fault.into()
        };
        Err(Error::new(why).at(batch.records.spans[index].start()))
    }
}

/// Drops what lies within dropped elements, and counts.
fn count(batch: &Batch, keep: &mut [bool], Sorted { filtered, images, .. }: &mut Sorted) {
    let (bits, info) = (&batch.checks.bits, &batch.source.info);
    let on_images = matches!(info.domain, Domain::Pixels | Domain::Normalised);
    let mut uncounted_kept = 0;
    for (index, details) in batch.records.details.iter().enumerate() {
        if keep[index] && details.parent.is_some_and(|parent| !keep[parent as usize]) {
            keep[index] = false;
            filtered.dropped_within += 1;
        }
        uncounted_kept += u64::from(keep[index] && bits[index] == UNCOUNTED);
        if on_images {
            images.note(details.image_key, if keep[index] { KEPT_A_LABEL } else { LOST_A_LABEL });
        }
    }
    let kept = keep.iter().filter(|&&keep| keep).count() as u64;
    filtered.dropped = keep.len() as u64 - kept;
    filtered.kept = kept - uncounted_kept - filtered.clipped;
    if info.has_boxes && info.domain != Domain::Plane {
        filtered.clippable = bits.iter().filter(|&&bits| is_outside(bits)).count() as u64;
    }
}

fn fill(share: &mut Share, batch: &Batch, keep: &[bool], edits: Vec<Edit>) {
    share.records = keep.iter().filter(|&&keep| keep).count();
    if batch.source.info.rewriter.is_none() {
        return splice(batch, keep, edits, &mut share.text);
    }
    let kept =
        batch.records.inners.iter().zip(keep).filter(|(inner, keep)| **keep && !inner[0].is_nan());
    share.selection =
        Selection { rows: keep.into(), extent: kept.map(|(inner, _)| *inner).reduce(union) };
}
