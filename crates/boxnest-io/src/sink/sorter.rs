//! Sorts the records of a batch into those that are kept and those that are not.

use super::clip::clip;
use super::destination::Share;
use super::filtered::Filtered;
use super::grow::grow;
use super::splice::{Edit, broken_links, splice};
use super::twins::Twins;
use crate::check::Batch;
use crate::model::{
    Details, Domain, Error, Mark, Position, Records, Result, Selection, UNCOUNTED, is_outside,
    message, union,
};
use crate::report::{Finding, Images};
use crate::value::{Against, FilterOptions};
use boxnest::internal::unchecked_verdict;

pub const LOST_A_LABEL: u8 = 1;

const KEPT_A_LABEL: u8 = 2;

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
    /// The `spared` records, which are in order, are kept as they are.
    pub fn sort(&self, batch: &Batch, spared: &[usize], piece: &mut Sorted) -> Result<()> {
        piece.shares.iter_mut().for_each(|share| share.reset(batch));
        piece.filtered = Filtered::default();
        self.refuse_faults_of_the_file(batch)?;
        let mut keep = self.choose(batch);
        spared
            .iter()
            .copied()
            .chain(batch.records.marked(Mark::Needed))
            .for_each(|index| keep[index] = true);
        piece.filtered.unclipped = spared.len() as u64;
        let mut edits = Vec::new();
        if self.how.grow {
            edits = grow(batch, self.against, &mut piece.filtered);
        } else if self.how.clip {
            let may_cut = |index| match batch.position(index) {
                _ if spared.binary_search(&index).is_ok() => false,
                Some(Position::Straddling) => self.has_enough_inside(batch, index).unwrap_or(true),
                position => position == Some(Position::Contained),
            };
            let clipped = clip(batch, self.against, may_cut, &mut keep);
            edits = clipped.edits;
            piece.filtered.clipped = clipped.count;
            piece.filtered.clipped_with_masks = clipped.with_masks;
        }
        if batch.source.info.domain == Domain::Page {
            if !self.keeps(Position::Contained) {
                keep_parents(batch.records, &mut keep);
            }
            drop_dependents(batch, &mut keep, &mut piece.filtered);
        }
        count(batch, &keep, piece);
        piece.twins = Twins::of(batch, &keep)?;

        let [kept, rejected] = &mut piece.shares;
        fill(kept, batch, &keep, edits);
        if self.how.rejects.is_some() {
            let mut reject: Vec<bool> = keep.iter().map(|keep| !keep).collect();
            keep_parents(batch.records, &mut reject);
            fill(rejected, batch, &reject, Vec::new());
        }
        Ok(())
    }

    fn keeps(&self, position: Position) -> bool {
        self.how.keep.contains(&position)
            || (self.how.keep.is_empty() && position == Position::Contained)
    }

    /// `None` if no share is asked for.
    fn has_enough_inside(&self, batch: &Batch, index: usize) -> Option<bool> {
        let least = self.how.min_inside?;
        let outer = batch.outer(index)[1];
        // Division can leave a share a hair under the decimal that it is.
        Some(
            least < 1.0
                && unchecked_verdict(outer, batch.records.inners[index]).inside_share()
                    >= least * (1.0 - 1e-12),
        )
    }

    fn choose(&self, batch: &Batch) -> Vec<bool> {
        let bits = &batch.checks.bits;
        if self.how.keep.is_empty() && self.how.min_inside.is_none() {
            return bits.iter().map(|bits| self.how.grow | (bits & !UNCOUNTED == 0)).collect();
        }
        let is_kept = |index: usize| match batch.position(index) {
            Some(Position::Straddling) => {
                self.has_enough_inside(batch, index).unwrap_or(self.keeps(Position::Straddling))
            }
            position => position.map_or(bits[index] == UNCOUNTED, |position| self.keeps(position)),
        };
        (0..bits.len()).map(is_kept).collect()
    }

    fn refuse_faults_of_the_file(&self, batch: &Batch) -> Result<()> {
        let info = &batch.source.info;
        if self.how.clip && !info.can_clip && info.pages_are_images {
            return Err(Error::new(message!(
                "`--clip` cannot cut this {} file's polygons unless you also give `--parts`",
                info.format
            )));
        } else if self.how.clip && (!info.can_clip || info.rewriter.is_some()) {
            return Err(Error::new(message!(
                "`--clip` rewrites boxes in text, and cannot cut what this {} file holds; leave \
                 it out to drop the records that are outside",
                info.format
            )));
        }
        if self.how.grow {
            let why = || {
                message!(
                    "`--grow` rewrites numbers in text, and cannot change a {} file",
                    info.format
                )
            };
            return if info.rewriter.is_some() { Err(Error::new(why())) } else { Ok(()) };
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

/// An element can be written only within those around it.
fn keep_parents(records: &Records, keep: &mut [bool]) {
    for (index, details) in records.details.iter().enumerate().rev() {
        if let Some(parent) = details.parent {
            keep[parent as usize] |= keep[index];
        }
    }
}

/// Drops what lies within dropped elements, and what may not stand without them.
fn drop_dependents(batch: &Batch, keep: &mut [bool], filtered: &mut Filtered) {
    let Records { details, links, .. } = batch.records;
    let mut lost = None;
    let linked = broken_links(links, keep).filter_map(|link| link.record);
    linked.for_each(|record| {
        filtered.dropped_within += u64::from(std::mem::take(&mut keep[record as usize]))
    });
    for (index, details) in details.iter().enumerate() {
        if details.parent.is_some_and(|parent| !keep[parent as usize]) {
            lost = keep[index].then_some(details.kind).or(lost);
            filtered.dropped_within += u64::from(std::mem::take(&mut keep[index]));
        }
    }
    filtered.lost_kind = lost.and_then(|kind| batch.read(kind)).map(String::from);
    filtered.stale_texts = count_stale_texts(details, keep);
}

fn count_stale_texts(details: &[Details], keep: &[bool]) -> u64 {
    let mut has_lost = vec![false; details.len()];
    let mut count = 0;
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
    let bits = &batch.checks.bits;
    let info = &batch.source.info;
    let on_images = info.domain.is_on_images();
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
    if info.can_clip && info.domain != Domain::Plane {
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
