//! Reads only the features that the file's index finds.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use flatgeobuf::packed_r_tree::PackedRTree;

use super::Head;
use crate::format::binary::{damaged, guarded};
use crate::model::{Bounds, Chunk, Cutter, Error, Result, limits};
use crate::source::CHUNK_BYTES;

/// The number of each feature in the file, and where it starts.
pub type Picks = Arc<[(u64, u64)]>;

/// `None` if the file has no index.
pub fn pick(
    path: &Path,
    head: &Head,
    [min_x, min_y, max_x, max_y]: Bounds,
) -> Result<Option<Picks>> {
    if head.index_len == 0 {
        return Ok(None);
    }
    let mut file = BufReader::with_capacity(1024, File::open(path)?);
    let header = head.header()?;
    let first = file.seek(SeekFrom::Start(head.bytes.len() as u64))? + head.index_len as u64;
    let count = header.features_count() as usize;
    let node_size = header.index_node_size();
    let found = guarded(|| {
        PackedRTree::stream_search(&mut file, count, node_size, min_x, min_y, max_x, max_y)
            .map_err(damaged)
    })?;
    let mut picks: Vec<_> = found
        .iter()
        .map(|item| (item.index as u64 + 1, first.saturating_add(item.offset as u64)))
        .collect();
    picks.sort_unstable();
    picks.dedup();
    Ok(Some(picks.into()))
}

pub struct Picked {
    file: BufReader<File>,
    at: u64,
    picks: Picks,
    next: usize,
}

impl Picked {
    pub fn new(path: &Path, picks: Picks) -> Result<Self> {
        Ok(Self { file: BufReader::new(File::open(path)?), at: 0, picks, next: 0 })
    }
}

impl Cutter for Picked {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        while chunk.text.len() < CHUNK_BYTES
            && let Some(&(number, offset)) = self.picks.get(self.next)
        {
            let start = chunk.text.len();
            let mut prefix = [0; 4];
            self.file.seek_relative(offset.wrapping_sub(self.at) as i64)?;
            self.file.read_exact(&mut prefix)?;
            let len = u32::from_le_bytes(prefix) as usize;
            if len > limits::RECORD_BYTES {
                return Err(Error::too_large());
            }
            chunk.text.extend(prefix);
            chunk.text.resize(start + 4 + len, 0);
            self.file.read_exact(&mut chunk.text[start + 4..])?;
            chunk.items.push((start..chunk.text.len()).into());
            chunk.numbers.push(number);
            self.at = offset + 4 + len as u64;
            self.next += 1;
        }
        Ok(!chunk.items.is_empty())
    }
}
