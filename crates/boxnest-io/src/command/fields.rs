//! Makes sure, before anything is written, that the input has the fields of `--carry` and `--on`.

use std::path::PathBuf;

use crate::check::Batch;
use crate::model::Result;
use crate::report::FieldSearch;
use crate::run::{Job, Receiver, Spill};
use crate::source::can_be_read_again;

/// Records need not all have the same fields, so this reads on until it has seen each. That is
/// mostly one chunk. A pipe cannot be read twice, and is looked at as the run goes.
pub fn find_fields(job: &Job, paths: &[PathBuf]) -> Result<()> {
    let wanted = job.request.required_fields();
    if wanted.is_empty() || !paths.iter().all(|path| can_be_read_again(path)) {
        return Ok(());
    }
    let mut seen = Seen { search: FieldSearch::default(), wanted: wanted.len() };
    job.read(job.list(paths)?, &look, &mut seen)?;
    job.request.watch.restart();
    seen.search.refuse_missing(wanted)
}

fn look(batch: &Batch, piece: &mut FieldSearch, _: &mut Spill<FieldSearch>) -> Result<()> {
    *piece = FieldSearch::of(batch);
    Ok(())
}

struct Seen {
    search: FieldSearch,
    wanted: usize,
}

impl Receiver<FieldSearch> for Seen {
    fn take(&mut self, piece: &mut FieldSearch) -> Result<()> {
        self.search.add(std::mem::take(piece));
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.search.found.range(..self.wanted).count() == self.wanted
    }
}
