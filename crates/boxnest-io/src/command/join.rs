//! Lists which outers contain which records.

use super::job::prepare;
use super::lines::Lines;
use crate::check::Search;
use crate::model::{Error, Outcome, Result, message};
use crate::report::{Depth, Report};
use crate::sink::Output;
use crate::value::{Needs, Options};
use boxnest::Aabb;
use std::ops::ControlFlow;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default)]
pub struct JoinOptions {
    pub json: bool,
    /// Whether to list the records that no outer contains, too.
    pub unmatched: bool,
}

/// Writes a line for each pair. Returns the report and the number of pairs.
pub fn join(
    paths: &[PathBuf],
    options: &Options,
    how: JoinOptions,
    output: Output,
) -> Result<(Report, u64)> {
    let job = prepare(options, Needs::default(), Search::First, Depth::default())?;
    let outers = job
        .checker
        .outers()
        .ok_or_else(|| Error::new(message!("give the outers with `--outers FILE`")))?;
    let lines = Lines::new("outer", how.json, paths);
    let names: Vec<_> = outers.list.ids.iter().map(|id| lines.field(id)).collect();
    lines.write(&job, paths, output, |batch, writer| {
        let mut found = Vec::new();
        for (index, &bounds) in batch.records.inners.iter().enumerate() {
            match (batch.outcome(index), Aabb::try_from(bounds)) {
                (Some(Outcome::Contained), Ok(inner)) => {
                    outers.groups.get(batch.checks.groups[index]).containing(&inner, &mut found);
                    writer.begin(index);
                    for &outer in &found {
                        writer.line(Some(&names[outer as usize]))?;
                    }
                }
                (Some(Outcome::Outside), _) if how.unmatched => {
                    writer.begin(index);
                    writer.line(None)?;
                }
                _ => {}
            }
        }
        ControlFlow::Continue(())
    })
}
