//! What `filter` did.

use serde::Serialize;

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
    /// Of the kept, those that stick out of an image whose width and height look swapped.
    pub unclipped: u64,
    /// Of the kept, those whose image is missing or unreadable, so that they could not be checked.
    pub without_image: u64,
    /// Of the dropped, those that are invalid, and those that have no box.
    #[serde(skip)]
    pub dropped_invalid: u64,
    #[serde(skip)]
    pub dropped_empty: u64,
    pub linked_images: u64,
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

impl Filtered {
    pub fn add(&mut self, other: &Self) {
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
        self.without_image += other.without_image;
        self.dropped_invalid += other.dropped_invalid;
        self.dropped_empty += other.dropped_empty;
        self.not_grown += other.not_grown;
        self.not_rectangles += other.not_rectangles;
        self.off_page += other.off_page;
        self.lost_kind = other.lost_kind.clone().or(self.lost_kind.take());
    }
}
