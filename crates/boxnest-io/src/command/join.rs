//! Lists which outers contain which records.

use std::path::PathBuf;

use super::fields::find_fields;
use super::job::prepare;
use crate::check::{Batch, Search};
use crate::format::has_extension;
use crate::model::{Error, InFile, Outcome, Result, message};
use crate::report::Cell;
use crate::report::{Detail, Report};
use crate::run::{Event, Spill};
use crate::sink::{Output, write_cell, write_row};
use crate::source::extension;
use crate::value::{Needs, Options};
use boxnest::Aabb;
use std::collections::BTreeMap;
use std::path::Path;

/// The lines that a worker holds before it waits for its turn, however many pairs there are.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct JoinOptions {
    pub json: bool,
    /// Whether to list the records that no outer contains, too.
    pub unmatched: bool,
}

/// For lines of CSV or of JSON. A name that promises another format is refused.
pub fn output_for_lines(
    target: Option<&Path>,
    is_json: bool,
    inputs: &[PathBuf],
) -> Result<Output> {
    let ending = target.map(extension).unwrap_or_default();
    let (own, endings) = if is_json {
        ("JSON Lines", ["jsonl", "json", "ndjson"])
    } else {
        ("CSV", ["csv", "tsv", "tab"])
    };
    let is_known = has_extension(&ending, None) || ["xlsx", "xls", "ods"].contains(&&ending[..]);
    if let Some(target) =
        target.filter(|_| is_known && ending != "txt" && !endings.contains(&&ending[..]))
    {
        let why = message!(
            "the lines would be {}, since boxnest writes CSV, or JSON Lines with `--json`; name a .{} file",
            own,
            endings[0]
        );
        return Err(Error::new(why)).in_file(target);
    }
    Output::create(target, inputs)
}

/// Writes a line for each pair. Returns the report and the number of pairs.
pub fn join(
    paths: &[PathBuf],
    options: &Options,
    how: JoinOptions,
    mut output: Output,
) -> Result<(Report, u64)> {
    let job = prepare(options, Needs::default(), Search::First, Detail::default())?;
    find_fields(&job, paths)?;
    let ids = job.checker.outers().map_or(&[][..], |outers| &outers.list.ids);
    let names_files = paths.len() > 1 || paths.iter().any(|path| path.is_dir());
    let mut lines = Lines { how, names_files, outer_fields: Vec::new() };
    lines.outer_fields = ids.iter().map(|id| lines.field(id)).collect();
    let mut header = Vec::new();
    let names = ["inner", "outer"]
        .into_iter()
        .chain(names_files.then_some("file"))
        .chain(options.read.carry.iter().map(String::as_str));
    if !how.json {
        write_row(names.map(|name| Cell::Text(name.into())), &mut header);
    }
    let mut pairs = 0;
    let report = job.run(
        paths,
        &|batch, piece, spill| lines.render(batch, piece, spill),
        &mut |event: Event<(Vec<u8>, u64)>| match event {
            Event::Piece((text, count)) => {
                pairs += *count;
                // The header waits, so that a run that fails at once prints nothing.
                output.write_composed(&std::mem::take(&mut header))?;
                output.write_composed(text)
            }
            Event::Failed(error) => Err(error.clone()),
            _ => Ok(()),
        },
    )?;
    output.write_composed(&header)?;
    output.finish()?;
    Ok((report, pairs))
}

struct Lines {
    how: JoinOptions,
    names_files: bool,
    outer_fields: Vec<Vec<u8>>,
}

impl Lines {
    fn field(&self, text: &str) -> Vec<u8> {
        let mut field = Vec::new();
        self.write_field(text, &mut field);
        field
    }

    fn write_field(&self, text: &str, line: &mut Vec<u8>) {
        if self.how.json {
            // Writing a string to memory cannot fail.
            let _ = serde_json::to_writer(line, text);
        } else {
            write_cell(text, line);
        }
    }

    fn write_carried(&self, batch: &Batch, index: usize, line: &mut Vec<u8>) {
        if self.how.json && batch.source.carried > 0 {
            line.extend_from_slice(b",\"fields\":");
            let _ = serde_json::to_writer(line, &batch.carried(index).collect::<BTreeMap<_, _>>());
            return;
        }
        for (_, value) in batch.carried(index) {
            line.push(b',');
            write_cell(&value, line);
        }
    }

    fn render(
        &self,
        batch: &Batch,
        piece: &mut (Vec<u8>, u64),
        spill: &mut Spill<(Vec<u8>, u64)>,
    ) -> Result<()> {
        let [open, between, before_file, close, nothing] = match self.how.json {
            true => ["{\"inner\":", ",\"outer\":", ",\"file\":", "}\n", "null"],
            false => ["", ",", ",", "\n", ""],
        }
        .map(str::as_bytes);
        let file = self.field(&batch.source.name);
        let file = if self.names_files { [before_file, &file].concat() } else { Vec::new() };

        let Some(outers) = batch.checker.outers() else { return Ok(()) };
        piece.0.clear();
        piece.1 = 0;
        let (mut start, mut end, mut found) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..batch.records.len() {
            let is_unmatched = match batch.outcome(index) {
                Some(Outcome::Contained) => false,
                Some(Outcome::Outside) if self.how.unmatched => true,
                _ => continue,
            };
            let Ok(inner) = Aabb::try_from(batch.records.inners[index]) else { continue };
            outers.groups.get(batch.checks.groups[index]).containing(&inner, &mut found);
            end.clone_from(&file);
            self.write_carried(batch, index, &mut end);
            end.extend_from_slice(close);
            start.clear();
            start.extend_from_slice(open);
            self.write_field(&batch.name(index), &mut start);
            start.extend_from_slice(between);
            let names = found.iter().map(|&outer| &self.outer_fields[outer as usize][..]);
            for outer in names.chain(is_unmatched.then_some(nothing)) {
                [&start[..], outer, &end].iter().for_each(|part| piece.0.extend_from_slice(part));
                piece.1 += u64::from(!is_unmatched);
                if piece.0.len() > PIECE_BYTES {
                    spill(piece, PIECE_BYTES)?;
                    piece.0.clear();
                    piece.1 = 0;
                }
            }
        }
        Ok(())
    }
}
