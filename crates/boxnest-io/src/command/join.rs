//! Lists which outers contain which records.

use std::path::PathBuf;

use super::job::prepare;
use crate::check::{Batch, Search};
use crate::model::{Outcome, Result};
use crate::report::{Detail, Report};
use crate::run::Event;
use crate::sink::{Output, write_cell};
use crate::value::{Needs, Options};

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
    mut output: Output,
) -> Result<(Report, u64)> {
    let job = prepare(options, Needs::default(), Search::All, Detail::default())?;
    let ids = job.checker.outers().map_or(&[][..], |outers| &outers.list.ids);
    let names_files = paths.len() > 1 || paths.iter().any(|path| path.is_dir());
    let mut lines = Lines { how, names_files, outer_fields: Vec::new() };
    lines.outer_fields = ids.iter().map(|id| lines.field(id)).collect();
    let mut header: &[u8] = match (how.json, names_files) {
        (true, _) => b"",
        (false, true) => b"inner,outer,file\n",
        (false, false) => b"inner,outer\n",
    };
    let mut pairs = 0;
    let report = job.run(
        paths,
        &|batch, piece| lines.render(batch, piece),
        &mut |event: Event<(Vec<u8>, u64)>| match event {
            Event::Piece((text, count)) => {
                pairs += *count;
                // The header waits, so that a run that fails at once prints nothing.
                output.write(std::mem::take(&mut header))?;
                output.write_composed(text)
            }
            Event::Failed(error) => Err(error.clone()),
            _ => Ok(()),
        },
    )?;
    output.write(header)?;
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

    fn render(&self, batch: &Batch, (text, count): &mut (Vec<u8>, u64)) -> Result<()> {
        let [open, between, before_file, close, nothing] = match self.how.json {
            true => ["{\"inner\":", ",\"outer\":", ",\"file\":", "}\n", "null"],
            false => ["", ",", ",", "\n", ""],
        }
        .map(str::as_bytes);
        let file = self.field(&batch.source.name);
        let end =
            if self.names_files { [before_file, &file, close].concat() } else { close.into() };

        text.clear();
        *count = batch.checks.pairs.len() as u64;
        let mut groups = batch.checks.pairs.chunk_by(|a, b| a.0 == b.0).peekable();
        let mut start = Vec::new();
        for index in 0..batch.records.len() {
            let pairs = groups.next_if(|pairs| pairs[0].0 == index).unwrap_or_default();
            let is_unmatched = match batch.outcome(index) {
                Some(Outcome::Contained) => false,
                Some(Outcome::Outside) if self.how.unmatched => true,
                _ => continue,
            };
            start.clear();
            start.extend_from_slice(open);
            self.write_field(&batch.name(index), &mut start);
            start.extend_from_slice(between);
            let outers = pairs.iter().map(|&(_, outer)| &self.outer_fields[outer][..]);
            for outer in outers.chain(is_unmatched.then_some(nothing)) {
                [&start[..], outer, &end].iter().for_each(|part| text.extend_from_slice(part));
            }
        }
        Ok(())
    }
}
