//! The rows that make one chunk: a row group, or a part of a large one whose rows have lists of boxes.
//!
//! Such a group may have millions of boxes. In parts it takes less memory, and threads share it more evenly.

use std::ops::Range;

use parquet::file::metadata::{PageIndexPolicy, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::page_index::offset_index::PageLocation;

use super::picked::Picks;
use super::shared::SharedFile;

const LEAST_ROWS: usize = 8192;
/// Each part may unpack again the pages that it shares with another, so a group has at most this many.
const MOST_PARTS: usize = 16;

pub struct Stretch {
    pub group: usize,
    /// The rows of the group that are read, in order.
    pub runs: Vec<Range<usize>>,
}

pub fn whole_groups(picks: Picks) -> Vec<Stretch> {
    let groups = picks.into_iter().enumerate().filter(|(_, runs)| !runs.is_empty());
    groups.map(|(group, runs)| Stretch { group, runs }).collect()
}

/// Adds the file's offset index, which says at which row each page starts, if a group is large enough to
/// be cut. An index that cannot be read is only a lost short cut.
pub fn with_page_places(metadata: ParquetMetaData, file: &SharedFile) -> ParquetMetaData {
    if metadata.row_groups().iter().all(|group| group.num_rows() < 2 * LEAST_ROWS as i64) {
        return metadata;
    }
    let reader = ParquetMetaDataReader::new_with_metadata(metadata.clone());
    let mut reader = reader.with_offset_index_policy(PageIndexPolicy::Optional);
    reader.read_page_indexes(file).and_then(|()| reader.finish()).unwrap_or(metadata)
}

pub fn page_places(
    metadata: &ParquetMetaData,
    group: usize,
    column: usize,
) -> Option<&Vec<PageLocation>> {
    metadata.page_index()?.page_locations(group, column)
}

/// Cuts a whole group where pages of the column of boxes start. With no offset index it stays whole.
pub fn cut_at_pages(whole: Stretch, metadata: &ParquetMetaData, boxes: usize) -> Vec<Stretch> {
    let group = whole.group;
    let (Some(pages), [all]) = (page_places(metadata, group, boxes), &whole.runs[..]) else {
        return vec![whole];
    };
    let least = LEAST_ROWS.max(all.end / MOST_PARTS);
    let mut runs = Vec::new();
    let mut start = 0;
    for page_start in pages.iter().filter_map(|page| usize::try_from(page.first_row_index).ok()) {
        if page_start >= start + least && page_start < all.end {
            runs.push(start..page_start);
            start = page_start;
        }
    }
    runs.push(start..all.end);
    runs.into_iter().map(|run| Stretch { group, runs: vec![run] }).collect()
}
