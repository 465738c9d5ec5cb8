//! What `filter` did.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::model::{Level, Message, Remark, message};
use crate::report::Report;
use crate::value::count_of;

/// What a run that writes files comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Done,
    /// The output is whole, but some records were invalid or could not be repaired.
    Incomplete,
    /// A doubt stood in the way, and nothing was written.
    Stopped,
}

/// What became of the records.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Filtered {
    /// The records that were kept as they were.
    pub kept: u64,
    pub clipped: u64,
    pub dropped: u64,
    /// The records that were left unread on the word of an index. They are in no other count.
    pub skipped: u64,
    /// Of the dropped, those that went only because another element did.
    pub dropped_within: u64,
    /// Of the dropped, those that went only for their size.
    pub too_small: u64,
    /// Of the clipped, those with a mask or keypoints, which were not cut.
    pub clipped_with_masks: u64,
    /// The images that had labels, and now have none.
    pub emptied_images: u64,
    /// Of the kept, those that were left as they were for one of the next three reasons.
    pub unclipped: u64,
    /// They stick out of an image whose width and height look swapped.
    #[serde(skip)]
    pub on_their_sides: u64,
    /// Their image has another size than they declare.
    #[serde(skip)]
    pub on_resized: u64,
    /// They have a shape beside their box that cannot be cut with it.
    #[serde(skip)]
    pub with_fixed_shapes: u64,
    /// Of the kept, those whose image is missing or unreadable, so that they could not be checked.
    pub without_image: u64,
    /// Of the dropped, those that are invalid, and those that have no box.
    #[serde(skip)]
    pub dropped_invalid: u64,
    #[serde(skip)]
    pub dropped_empty: u64,
    pub linked_images: u64,
    /// The lists beside the boxes that lost items with them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub shortened: BTreeSet<String>,
    /// Kept elements whose own text still has that of a dropped one.
    pub stale_texts: u64,
    /// Of the dropped, those that were outside and could have been clipped.
    #[serde(skip)]
    pub clippable: u64,
    /// The kind of a contained element that was dropped with one around it.
    #[serde(skip)]
    pub lost_kind: Option<String>,
    /// Of the kept, those whose box or stored bbox was enlarged.
    pub grown: u64,
    /// The outers that should have grown and did not. This is the sum of the next two.
    pub not_grown: u64,
    /// Parents that could not grow, since they are not rectangles.
    #[serde(skip)]
    pub not_rectangles: u64,
    /// Elements that stick out of their page, which never grows.
    #[serde(skip)]
    pub off_page: u64,
}

type Wording = fn(&str) -> Message;

impl Filtered {
    /// The one rule for how `filter` ends.
    pub fn ending(&self, report: &Report) -> Ending {
        if report.remarks.obstacle(true).is_some() {
            Ending::Stopped
        } else if report.counts.invalid + self.unclipped > 0 || !report.remarks.doubts.is_empty() {
            Ending::Incomplete
        } else {
            Ending::Done
        }
    }

    /// Names what filtering should have changed, and could not.
    pub fn left_undone(&self) -> impl Iterator<Item = Remark> + use<> {
        let rows: [(u64, &str, &str, Wording); 8] = [
            (self.on_their_sides, "box", "swapped-sizes", |count| {
                message!(
                    "{} left uncut, on images whose width and height look swapped; give `--images DIR` \
                     to use their real sizes, or `--no-exif` to cut to the declared ones",
                    count
                )
            }),
            (self.on_resized, "label", "resized-images", |count| {
                message!(
                    "{} left as they were, since their images have another size than they declare.",
                    count
                )
            }),
            (self.with_fixed_shapes, "box", "fixed-shapes", |count| {
                message!(
                    "{} left uncut, since a shape beside each cannot be cut with it; `--no-parts` cuts only the boxes.",
                    count
                )
            }),
            (self.clipped_with_masks, "clipped box", "uncut-masks", |count| {
                message!("Masks and keypoints are not cut: they are as they were for {}.", count)
            }),
            (self.without_image, "label", "missing-images", |count| {
                message!(
                    "{} left as they were, since their images are missing or unreadable.",
                    count
                )
            }),
            (self.not_rectangles, "parent", "not-grown", |count| {
                message!("{} could not grow: only rectangles can.", count)
            }),
            (self.off_page, "element", "off-page", |count| {
                message!("{} left outside the page, which never grows.", count)
            }),
            (self.stale_texts, "kept element", "stale-texts", |count| {
                message!(
                    "Texts are not edited: that of {} is stale, and still has what was dropped.",
                    count
                )
            }),
        ];
        let found = rows.into_iter().filter(|(count, ..)| *count > 0);
        found.map(|(count, noun, code, say)| {
            Remark::new(Level::Warning, code, say(&count_of(count, noun)))
        })
    }

    pub fn add(&mut self, other: &Self) {
        self.shortened.extend(other.shortened.iter().cloned());
        self.kept += other.kept;
        self.clipped += other.clipped;
        self.dropped += other.dropped;
        self.dropped_within += other.dropped_within;
        self.too_small += other.too_small;
        self.clipped_with_masks += other.clipped_with_masks;
        self.stale_texts += other.stale_texts;
        self.clippable += other.clippable;
        self.grown += other.grown;
        self.unclipped += other.unclipped;
        self.on_their_sides += other.on_their_sides;
        self.on_resized += other.on_resized;
        self.with_fixed_shapes += other.with_fixed_shapes;
        self.without_image += other.without_image;
        self.dropped_invalid += other.dropped_invalid;
        self.dropped_empty += other.dropped_empty;
        self.not_grown += other.not_grown;
        self.not_rectangles += other.not_rectangles;
        self.off_page += other.off_page;
        self.lost_kind = other.lost_kind.clone().or(self.lost_kind.take());
    }
}
