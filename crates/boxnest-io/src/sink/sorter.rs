//! Sorts the records of a batch into those that are kept and those that are not.

use boxnest::batch::INVALID;
use boxnest::internal::{add, is_enough};

use super::clip::{Clipped, clip};
use super::filtered::Filtered;
use super::grow::grow;
use super::nested::{drop_dependents, keep_parents};
use super::portion::Route;
use crate::check::Batch;
use crate::model::{
    Bounds, Changes, Domain, EMPTY, Error, Figure, FigureKind, Offer, Position, Result, Rewriting,
    Sighting, Special, UNCOUNTED, excerpt, failed_bits, has_verdict, message,
};
use crate::report::{Finding, Images};
use crate::value::{Against, FilterOptions, Keep};

// The numbers of the outputs.
const KEPT: usize = 0;
const REJECTED: usize = 1;

// What filtering did to an image, as flags of `Images`.
pub const LOST_A_LABEL: u8 = 1;
const KEPT_A_LABEL: u8 = 2;

pub struct Sorter<'a> {
    pub how: &'a FilterOptions,
    /// Whether the labels of an image that has another size than they declare stay as they are.
    pub spares_resized: bool,
}

/// What sorting a batch adds to the counts.
#[derive(Default)]
pub struct Sorted {
    pub filtered: Filtered,
    pub images: Images,
}

impl Sorter<'_> {
    /// Gives the route of the kept records, and that of the rejects if they are wanted. The records
    /// that are `on_their_sides` stick out of an image whose width and height look swapped.
    pub fn sort(
        &self,
        batch: &Batch,
        on_their_sides: &[usize],
        piece: &mut Sorted,
    ) -> Result<Vec<Route>> {
        piece.filtered = Filtered::default();
        let spared = &self.spare(batch, on_their_sides, &mut piece.filtered)[..];
        if !self.how.keeps_every_position() {
            refuse_bad_frames(batch)?;
        }

        let mut keep = self.choose(batch);
        let empty = batch.records.with_special(Special::Empty).filter(|_| self.keeps_empty(batch));
        for index in spared.iter().copied().chain(empty) {
            keep[index] = true;
        }
        // A label is not at fault for a photo that is missing.
        for (index, sighting) in batch.records.sightings.iter() {
            if matches!(sighting, Sighting::Lost(_)) {
                keep[*index] = true;
                piece.filtered.without_image += 1;
            }
        }
        let clipped = self.how.clip.then(|| self.clip(batch, spared, &mut keep));
        let boxes = clipped.as_ref().map_or(&batch.records.inners[..], |clipped| &clipped.boxes);
        piece.filtered.too_small = self.drop_too_small(batch, boxes, spared, &mut keep);
        if batch.source.info.offers(Offer::Nesting) {
            if !self.how.keeps(Position::Contained) {
                keep_parents(batch.records, &mut keep);
            }
            drop_dependents(batch, &mut keep, &mut piece.filtered);
        }
        let mut edits = Vec::new();
        if let Some(clipped) = clipped {
            count_clipped(batch, &clipped.boxes, &keep, &mut piece.filtered);
            edits = clipped.edits;
        } else if self.how.grow {
            edits = grow(batch, &keep, &mut piece.filtered);
        }
        count(batch, &keep, piece);
        refuse_unsure_lists(batch, &keep)?;
        if piece.filtered.dropped > 0 {
            piece.filtered.shortened.extend(batch.source.info.beside.iter().flatten().cloned());
        }
        if let Rewriting::Text(editor) = &batch.source.info.rewriting {
            editor.refuse_dropping(batch.chunk, &keep)?;
        }

        let rejected = self.how.rejects.is_some().then(|| {
            let mut reject: Vec<bool> = keep.iter().map(|keep| !keep).collect();
            keep_parents(batch.records, &mut reject);
            Route {
                output: REJECTED,
                records: reject,
                changes: Changes { drops_empty_rows: true, edits: Vec::new() },
            }
        });
        let kept = Route {
            output: KEPT,
            records: keep,
            changes: Changes { edits, drops_empty_rows: false },
        };
        Ok([kept].into_iter().chain(rejected).collect())
    }

    /// The indexes of the records that must stay as they are, in order.
    fn spare(
        &self,
        batch: &Batch,
        on_their_sides: &[usize],
        filtered: &mut Filtered,
    ) -> Vec<usize> {
        let records = batch.records;
        let mut spared = on_their_sides.to_vec();
        let resized =
            records.sightings.iter().filter(|(_, it)| self.spares_resized && it.is_resized());
        spared.extend(resized.map(|(index, _)| *index));
        filtered.on_their_sides = on_their_sides.len() as u64;
        filtered.on_resized = (spared.len() - on_their_sides.len()) as u64;
        for (index, parts) in records.parts.iter() {
            let sticks_out = |figure: &Figure| matches!(figure.kind, FigureKind::Fixed(bounds) if failed_bits(batch.outer(*index).widened, bounds) != 0);
            if batch.position(*index) == Some(Position::Straddling)
                && parts.figures.iter().any(sticks_out)
            {
                spared.push(*index);
                filtered.with_fixed_shapes += 1;
            }
        }
        spared.sort_unstable();
        spared.dedup();
        filtered.unclipped = spared.len() as u64;
        spared
    }

    /// A repair has no quarrel with a record that has no box. A crop has no place for one.
    fn keeps_empty(&self, batch: &Batch) -> bool {
        let is_repair = self.how.clip || batch.checker.is_own();
        let are_needed = match &batch.source.info.rewriting {
            Rewriting::Text(editor) => editor.needs_empty_records(),
            Rewriting::Binary(_) => false,
        };
        self.how.keep.contains(&Keep::Empty)
            || (is_repair && self.how.keep.is_empty())
            || are_needed
    }

    /// Which records to keep, going by their positions alone.
    fn choose(&self, batch: &Batch) -> Vec<bool> {
        let bits = &batch.checks.bits;
        if self.how.keeps_every_position() {
            return vec![true; bits.len()];
        }
        if !self.how.names_positions() && self.how.min_inside.is_none() {
            // This is the usual case, in a form that is vectorised.
            return bits.iter().map(|&bits| (bits == 0) | (bits == UNCOUNTED)).collect();
        }
        let is_kept = |index: usize| match batch.position(index) {
            Some(Position::Straddling) => {
                self.has_enough_inside(batch, index).unwrap_or(self.how.keeps(Position::Straddling))
            }
            Some(position) => self.how.keeps(position),
            None => bits[index] == UNCOUNTED,
        };
        (0..bits.len()).map(is_kept).collect()
    }

    /// Returns how many it dropped.
    fn drop_too_small(
        &self,
        batch: &Batch,
        boxes: &[Bounds],
        spared: &[usize],
        keep: &mut [bool],
    ) -> u64 {
        let Some(size) = self.how.min_size else { return 0 };
        let mut count = 0;
        for (index, &[min_x, min_y, max_x, max_y]) in boxes.iter().enumerate() {
            let is_candidate = keep[index]
                && has_verdict(batch.checks.bits[index])
                && spared.binary_search(&index).is_err();
            let [across, down] =
                if size.is_in_pixels { batch.pixels_in_unit(index) } else { [1.0; 2] };
            let least = (add(max_x, -min_x) * across).min(add(max_y, -min_y) * down);
            if is_candidate && least <= size.amount {
                keep[index] = false;
                count += 1;
            }
        }
        count
    }

    /// Clipping also decides which straddlers are kept.
    fn clip(&self, batch: &Batch, spared: &[usize], keep: &mut [bool]) -> Clipped {
        let may_cut = |index| match batch.position(index) {
            _ if spared.binary_search(&index).is_ok() => false,
            Some(Position::Straddling) => self.has_enough_inside(batch, index).unwrap_or(true),
            // A contained child must be cut if its parent was.
            Some(Position::Contained) => true,
            Some(Position::Disjoint) | None => false,
        };
        clip(batch, may_cut, keep)
    }

    /// Whether a straddler has the share inside that `--min-inside` asks for. `None` without that option.
    fn has_enough_inside(&self, batch: &Batch, index: usize) -> Option<bool> {
        let least = self.how.min_inside?;
        Some(is_enough(batch.inside_share(index), least))
    }
}

pub(super) fn refuse_unsure_lists(batch: &Batch, keep: &[bool]) -> Result<()> {
    let mut shrunk =
        batch.records.common.rows.iter().filter(|row| keep[row.records.clone()].contains(&false));
    let Some(name) = shrunk.find_map(|row| row.unsure_list.as_ref()) else { return Ok(()) };
    let why = message!(
        "the list {} may or may not have an item for each box beside it, so dropping a box could pair \
         the rest wrongly; name the lists that do with `--beside A,B`, or give `--beside none`",
        excerpt(name.as_bytes())
    );
    Err(Error::new(why).coded("unsure-lists"))
}

/// Dropping the boxes of an image that has no size would lose sound labels.
fn refuse_bad_frames(batch: &Batch) -> Result<()> {
    let mut bad_frames = batch.records.with_special(Special::BadFrame);
    let Some(index) = bad_frames.find(|&index| batch.checks.bits[index] != UNCOUNTED) else {
        return Ok(());
    };
    let finding = Finding::of(batch, index);
    let name = finding.image.or(finding.outer_id).map(|name| format!(" of {name}"));
    let mut why = message!(
        "the size{} is missing or has no area. The frame is at fault and not its boxes, so none \
         are dropped: correct the size",
        name.unwrap_or_default()
    );
    if batch.source.against == Against::Own {
        why.append(message!(", or give `--outer`"));
        if batch.source.info.offers(Offer::Nesting) {
            why.append(message!(" or `--against parent`"));
        }
    }
    Err(Error::new(why).at(batch.records.spans[index].start()))
}

fn count_clipped(batch: &Batch, boxes: &[Bounds], keep: &[bool], filtered: &mut Filtered) {
    let records = batch.records;
    for index in (0..keep.len()).filter(|&index| keep[index] && records.has_box(index)) {
        if boxes[index] != records.inners[index] {
            filtered.clipped += 1;
            filtered.clipped_with_masks += u64::from(records.written.of(index).has_mask);
        }
    }
}

fn count(batch: &Batch, keep: &[bool], Sorted { filtered, images }: &mut Sorted) {
    let info = &batch.source.info;
    if info.domain.is_on_images() {
        for (context, &is_kept) in batch.records.contexts.iter().zip(keep) {
            images.note(context.image_key, if is_kept { KEPT_A_LABEL } else { LOST_A_LABEL });
        }
    }
    let kept = keep.iter().filter(|&&keep| keep).count() as u64;
    filtered.dropped = keep.len() as u64 - kept;
    let count_with = |wanted: u8, is_kept: bool| {
        let all = batch.checks.bits.iter().zip(keep);
        all.filter(|&(&bits, &keep)| (bits == wanted) & (keep == is_kept)).count() as u64
    };
    let mut uncounted_kept = 0;
    if !batch.records.problems.is_empty() || !batch.records.specials.is_empty() {
        filtered.dropped_invalid = count_with(INVALID, false);
        filtered.dropped_empty = count_with(EMPTY, false);
        uncounted_kept = count_with(UNCOUNTED, true);
    }
    filtered.kept = (kept - uncounted_kept).saturating_sub(filtered.clipped);
    if info.offers(Offer::Clipping) && info.domain != Domain::Plane {
        filtered.clippable =
            batch.outside().filter(|&index| !batch.checks.is_disjoint[index]).count() as u64;
    }
}
