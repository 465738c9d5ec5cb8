//! Lists which outers contain which records.

use super::job::prepare;
use super::lines::Lines;
use crate::check::{Batch, Pairing, Search};
use crate::model::{Error, Result, message};
use crate::report::{Depth, Report};
use crate::sink::Output;
use crate::value::{Needs, Options};
use boxnest::Holder;
use std::ops::ControlFlow;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default)]
pub struct JoinOptions {
    pub json: bool,
    /// Whether to list the records that are in no pair, too.
    pub unmatched: bool,
    pub pairing: Pairing,
}

pub(super) fn refuse_unfit_pairing(options: &Options, pairing: Pairing) -> Result<()> {
    if options.many.union && !pairing.is_plain() {
        return Err(Error::new(message!(
            "`--min-inside` and `--best` go by each outer alone, so they cannot go with `--union`; leave one out"
        )));
    }
    Ok(())
}

/// Fills `found` with the outers that a record is paired with. Returns whether it has a verdict.
#[inline]
pub(super) fn pair(batch: &Batch, index: usize, pairing: Pairing, found: &mut Vec<Holder>) -> bool {
    found.clear();
    let Some((group, inner)) = batch.among_outers(index) else { return false };
    group.pair(&inner, pairing, found);
    let is_on_a_seam = found.is_empty() && batch.checks.bits[index] == 0;
    if is_on_a_seam {
        let needed = group.coverage(&inner).outers;
        group.pair(&inner, Pairing { min_inside: Some(0.0), best: false }, found);
        found.retain(|holder| needed.binary_search(&holder.outer).is_ok());
    }
    true
}

/// Writes a line for each pair. Returns the report and the number of pairs.
pub fn join(
    paths: &[PathBuf],
    options: &Options,
    how: JoinOptions,
    output: Output,
) -> Result<(Report, u64)> {
    refuse_unfit_pairing(options, how.pairing)?;
    let job = prepare(options, Needs::default(), Search::First, Depth::default())?;
    let outers = job
        .checker
        .outers()
        .ok_or_else(|| Error::new(message!("give the outers with `--outers FILE`")))?;
    let lines = Lines::new("outer", !how.pairing.is_plain(), how.json, paths);
    let names: Vec<_> = outers.list.ids.iter().map(|id| lines.field(id)).collect();
    let (report, written) = lines.write(&job, paths, output, |batch, writer| {
        let mut found = Vec::new();
        for index in 0..batch.records.len() {
            if !pair(batch, index, how.pairing, &mut found) {
                continue;
            }
            if found.is_empty() && !how.unmatched {
                continue;
            }
            writer.begin(index);
            for holder in &found {
                writer.carry_from(index, Some(holder.outer));
                writer.line(Some((&names[holder.outer], holder.share)))?;
            }
            if found.is_empty() {
                writer.line(None)?;
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok((report, written.found))
}
