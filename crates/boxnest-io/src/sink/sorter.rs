//! Sorts the records of a batch into those that are kept and those that are not.

use super::clip::{Clipped, clip};
use super::destination::Share;
use super::splice::{Edit, broken_links, splice};
use super::twins::Twins;
use crate::check::Batch;
use crate::model::{
    Details, Domain, Error, Mark, Records, Result, Selection, UNCOUNTED, is_outside, message, union,
};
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
    /// Of the dropped, those that went only because another element did.
    pub dropped_within: u64,
    /// Of the clipped, those with a mask or keypoints, which were not cut.
    pub clipped_with_masks: u64,
    pub emptied_images: u64,
    /// Kept elements whose own text still has that of a dropped one.
    pub stale_texts: u64,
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
        self.stale_texts += other.stale_texts;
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
    pub twins: Twins,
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
        if batch.source.info.domain == Domain::Page {
            drop_dependents(batch.records, &mut keep, &mut piece.filtered);
        }
        count(batch, &keep, piece);
        piece.twins = Twins::of(batch, &keep)?;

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

/// Drops what lies within dropped elements, and what may not stand without them.
fn drop_dependents(
    Records { details, links, .. }: &Records,
    keep: &mut [bool],
    filtered: &mut Filtered,
) {
    let linked = broken_links(links, keep).filter_map(|link| link.record);
    linked.for_each(|record| {
        filtered.dropped_within += u64::from(std::mem::take(&mut keep[record as usize]))
    });
    for (index, details) in details.iter().enumerate() {
        if details.parent.is_some_and(|parent| !keep[parent as usize]) {
            filtered.dropped_within += u64::from(std::mem::take(&mut keep[index]));
        }
    }
    filtered.stale_texts = count_stale_texts(details, keep);
}

fn count_stale_texts(details: &[Details], keep: &[bool]) -> u64 {
    let (mut has_lost, mut count) = (vec![false; details.len()], 0);
    for (index, Details { label, parent, .. }) in details.iter().enumerate().rev() {
        let has_text = !label.span.is_empty();
        count += u64::from(keep[index] && has_text && has_lost[index]);
        if let Some(parent) = parent {
            has_lost[*parent as usize] |= has_lost[index] || (has_text && !keep[index]);
        }
    }
    count
}

fn count(batch: &Batch, keep: &[bool], Sorted { filtered, images, .. }: &mut Sorted) {
    let (bits, info) = (&batch.checks.bits, &batch.source.info);
    let on_images = matches!(info.domain, Domain::Pixels | Domain::Normalised);
    let mut uncounted_kept = 0;
    for (index, details) in batch.records.details.iter().enumerate() {
        uncounted_kept += u64::from(keep[index] && bits[index] == UNCOUNTED);
        if on_images {
            images.note(details.image_key, if keep[index] { KEPT_A_LABEL } else { LOST_A_LABEL });
        }
    }
    let kept = keep.iter().filter(|&&keep| keep).count() as u64;
    filtered.dropped = keep.len() as u64 - kept;
    filtered.kept = (kept - uncounted_kept).saturating_sub(filtered.clipped);
    if info.has_boxes && info.domain != Domain::Plane {
        filtered.clippable = bits.iter().filter(|&&bits| is_outside(bits)).count() as u64;
    }
}

fn fill(share: &mut Share, batch: &Batch, keep: &[bool], edits: Vec<Edit>) {
    share.records = keep.iter().filter(|&&keep| keep).count();
    if batch.source.info.rewriter.is_none() {
        share.pauses = splice(batch, keep, edits, &mut share.text);
        return;
    }
    let kept =
        batch.records.inners.iter().zip(keep).filter(|(inner, keep)| **keep && !inner[0].is_nan());
    share.selection =
        Selection { rows: keep.into(), extent: kept.map(|(inner, _)| *inner).reduce(union) };
}
