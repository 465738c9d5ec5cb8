//! An output that is a new folder of files, which the input has no files for.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::container::stage_folder;
use super::footprint::Claim;
use super::output::Output;
use super::portion::Portion;
use super::spool::{Spool, Turn};
use super::staged::{Pending, Staged};
use super::writer::Writer;
use crate::check::SourceFile;
use crate::model::{InFile, Result, Share};

/// The lane of a spool that has what goes to every output that has no portion of its own in a chunk.
pub const COMMON_LANE: usize = 0;

/// Any number of threads may add files to it.
pub struct Tree {
    staged: Staged,
}

impl Tree {
    pub fn open(input: &Path, claim: Claim) -> Result<Self> {
        let staged = stage_folder(input, claim)?;
        fs::create_dir(staged.path()).in_file(&staged.name)?;
        Ok(Self { staged })
    }

    pub fn spool(&self) -> Spool {
        Spool::new(self.staged.scratch())
    }

    /// What the user will call a place within it.
    pub fn name_of(&self, place: &Path) -> PathBuf {
        self.staged.name.join(place)
    }

    /// Makes the folders above a place within it, and returns the path to write to.
    pub fn make_room(&self, place: &Path) -> Result<PathBuf> {
        let path = self.staged.path().join(place);
        if let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) {
            fs::create_dir_all(folder).in_file(&self.name_of(place))?;
        }
        Ok(path)
    }

    pub fn write(&self, place: &Path, bytes: &[u8]) -> Result<()> {
        fs::write(self.make_room(place)?, bytes).in_file(&self.name_of(place))
    }

    /// Writes the portions of one lane as a file in the format of `source`. The input had `records` in all.
    pub fn write_lane(
        &self,
        place: &Path,
        source: &Arc<SourceFile>,
        (spool, lane): (&Spool, usize),
        records: u64,
    ) -> Result<()> {
        let mut writer = Writer::open(source, &self.make_room(place)?, &self.name_of(place))?;
        let mut lanes = [spool.read(lane)?, spool.read(COMMON_LANE)?];
        let mut own = lanes[0].take_next()?;
        let mut common = lanes[1].take_next()?;
        let chunk_of =
            |next: &Option<(Turn, Portion)>| next.as_ref().map_or(u64::MAX, |it| it.0.chunk);
        let mut passed = 0;
        loop {
            // An output's own portion has what is common in it already.
            if own.is_some() && chunk_of(&common) == chunk_of(&own) {
                common = lanes[1].take_next()?;
            }
            let next = match chunk_of(&own) < chunk_of(&common) {
                true => std::mem::replace(&mut own, lanes[0].take_next()?),
                false => std::mem::replace(&mut common, lanes[1].take_next()?),
            };
            // The writer must know of the records that it did not get, to tell whether it has all.
            let before = next.as_ref().map_or(records, |(turn, _)| turn.records_before);
            let share = Share { read: before - passed, ..Share::default() };
            writer.append(&mut Portion { share, ..Portion::default() })?;
            let Some((_, mut portion)) = next else { break };
            passed = before + portion.share.read;
            writer.append(&mut portion)?;
        }
        writer.finish()?.map_or(Ok(()), Output::finish)
    }

    pub fn finish(self) -> Result<Pending> {
        self.staged.pending()
    }
}
