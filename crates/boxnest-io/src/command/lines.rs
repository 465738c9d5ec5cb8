//! A line of CSV or JSON for each thing that is found for a record.

use super::fields::find_fields;
use crate::check::Batch;
use crate::format::has_extension;
use crate::model::{Error, InFile, Result, message};
use crate::report::{Cell, Report};
use crate::run::{Event, Job, Spill};
use crate::sink::{Output, write_cell, write_row};
use crate::source::extension;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The lines that a worker holds before it waits for its turn, however many there are.
const PIECE_BYTES: usize = 1 << 20;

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

/// Text, and how many of its lines name something.
pub type Piece = (Vec<u8>, u64);

pub struct Lines {
    /// What the second column is called.
    column: &'static str,
    is_json: bool,
    names_files: bool,
}

/// Writes the lines of one batch.
pub struct LineWriter<'a, 'b> {
    lines: &'a Lines,
    batch: &'a Batch<'a>,
    piece: &'a mut Piece,
    spill: &'a mut Spill<'b, Piece>,
    file: Vec<u8>,
    /// What stands before and after the second column, for the record at hand.
    start: Vec<u8>,
    end: Vec<u8>,
}

impl Lines {
    pub fn new(column: &'static str, is_json: bool, paths: &[PathBuf]) -> Self {
        Self {
            column,
            is_json,
            names_files: paths.len() > 1 || paths.iter().any(|path| path.is_dir()),
        }
    }

    /// Returns the report, and how many lines name something.
    pub fn write(
        &self,
        job: &Job,
        paths: &[PathBuf],
        mut output: Output,
        render: impl Fn(&Batch, &mut LineWriter) -> Result<()> + Sync,
    ) -> Result<(Report, u64)> {
        find_fields(job, paths)?;
        let mut header = Vec::new();
        let mut total = 0;
        let names = ["inner", self.column].into_iter().chain(self.names_files.then_some("file"));
        if !self.is_json {
            write_row(
                names
                    .chain(job.request.read.carry.iter().map(String::as_str))
                    .map(|name| Cell::Text(name.into())),
                &mut header,
            );
        }
        let render = |batch: &Batch, piece: &mut Piece, spill: &mut Spill<Piece>| {
            let mut file = Vec::new();
            if self.names_files {
                file.extend_from_slice(if self.is_json { b",\"file\":" } else { b"," });
                self.write_field(&batch.source.name, &mut file);
            }
            piece.0.clear();
            piece.1 = 0;
            render(
                batch,
                &mut LineWriter {
                    lines: self,
                    batch,
                    piece,
                    spill,
                    file,
                    start: Vec::new(),
                    end: Vec::new(),
                },
            )
        };
        let report = job.run(paths, &render, &mut |event| match event {
            Event::Piece((text, count)) => {
                total += *count;
                // The header waits, so that a run that fails at once prints nothing.
                output.write_composed(&std::mem::take(&mut header))?;
                output.write_composed(text)
            }
            Event::Failed(error) => Err(error.clone()),
            _ => Ok(()),
        })?;
        output.write_composed(&header)?;
        output.finish()?;
        Ok((report, total))
    }

    pub fn field(&self, text: &str) -> Vec<u8> {
        let mut field = Vec::new();
        self.write_field(text, &mut field);
        field
    }

    fn write_field(&self, text: &str, line: &mut Vec<u8>) {
        if self.is_json {
            // Writing a string to memory cannot fail.
            let _ = serde_json::to_writer(line, text);
        } else {
            write_cell(text, line);
        }
    }
}

impl LineWriter<'_, '_> {
    /// The lines that follow are this record's.
    pub fn begin(&mut self, index: usize) {
        let Self { lines, batch, start, end, .. } = self;
        start.clear();
        end.clone_from(&self.file);
        if lines.is_json {
            start.extend_from_slice(b"{\"inner\":");
            lines.write_field(&batch.name(index), start);
            start.extend([",\"", lines.column, "\":"].iter().flat_map(|part| part.bytes()));
            if batch.source.carried > 0 {
                end.extend_from_slice(b",\"fields\":");
                let _ = serde_json::to_writer(
                    &mut *end,
                    &batch.carried(index).collect::<BTreeMap<_, _>>(),
                );
            }
            end.push(b'}');
        } else {
            write_cell(&batch.name(index), start);
            start.push(b',');
            for (_, value) in batch.carried(index) {
                end.push(b',');
                write_cell(&value, end);
            }
        }
        end.push(b'\n');
    }

    /// `found` is a [`Lines::field`].
    pub fn line(&mut self, found: Option<&[u8]>) -> Result<()> {
        let (text, count) = &mut *self.piece;
        let nothing: &[u8] = if self.lines.is_json { b"null" } else { b"" };
        [&self.start[..], found.unwrap_or(nothing), &self.end]
            .iter()
            .for_each(|part| text.extend_from_slice(part));
        *count += u64::from(found.is_some());
        if text.len() > PIECE_BYTES {
            (self.spill)(self.piece, PIECE_BYTES)?;
            self.piece.0.clear();
            self.piece.1 = 0;
        }
        Ok(())
    }
}
