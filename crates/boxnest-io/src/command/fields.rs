//! Makes sure, before anything is written, that the input has the fields of `--carry` and `--on`.

use crate::check::Batch;
use crate::model::{Error, Result};
use crate::report::FieldSearch;
use crate::run::{Event, Job, Spill};
use std::path::PathBuf;

/// Records need not all have the same fields, so this reads on until it has seen each. That is
/// mostly one chunk. A pipe cannot be read twice, and is looked at as the run goes.
pub fn find_fields(job: &Job, paths: &[PathBuf]) -> Result<()> {
    if job.request.fields.is_empty() || !paths.iter().all(|path| path.is_file() || path.is_dir()) {
        return Ok(());
    }
    let mut all = FieldSearch::default();
    let look = |batch: &Batch, piece: &mut FieldSearch, _: &mut Spill<_>| {
        *piece = FieldSearch::of(batch);
        Ok(())
    };
    let _stopped_early = job.read(job.list(paths)?, &look, &mut |event| {
        if let Event::Piece(piece) = event {
            all.add(std::mem::take(piece));
        }
        if all.found.len() == job.request.fields.len() {
            Err(Error::new("all are found"))
        } else {
            Ok(())
        }
    });
    job.request.watch.restart();
    all.refuse_missing(&job.request.fields)
}
