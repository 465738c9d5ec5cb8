//! A line of CSV or JSON for each thing that is found for a record.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::fields::find_fields;
use crate::check::Batch;
use crate::format::is_formats_extension;
use crate::model::{Error, InFile, Result, message};
use crate::report::{Finding, Report};
use crate::run::{Job, Receiver, Spill};
use crate::sink::{Footprint, Output, header_row};
use crate::source::extension;
use crate::value::{Number, write_cell};

/// How many bytes of lines a worker gathers before it hands them on.
const PIECE_BYTES: usize = 1 << 20;

/// Opens the output for lines of CSV or of JSON. A name that promises another format is refused.
pub fn output_for_lines(
    target: Option<&Path>,
    is_json: bool,
    mut footprint: Footprint,
) -> Result<Output> {
    let claim = footprint.claim(target)?;
    let Some(path) = target else { return Output::create(claim) };
    let (own_format, own_endings) = match is_json {
        true => ("JSON Lines", ["jsonl", "json", "ndjson", "txt"]),
        false => ("CSV", ["csv", "tsv", "tab", "txt"]),
    };
    let ending = extension(path);
    if is_formats_extension(&ending) && !own_endings.contains(&&*ending) {
        let why = message!(
            "the lines would be {}, since boxnest writes CSV, or JSON Lines with `--json`; name a .{} file",
            own_format,
            own_endings[0]
        );
        return Err(Error::new(why)).in_file(path);
    }
    Output::create(claim)
}

#[derive(Default)]
pub struct Piece {
    text: Vec<u8>,
    written: Written,
}

impl Piece {
    fn clear(&mut self) {
        self.text.clear();
        self.written = Written::default();
    }
}

/// How many of the records that a command notes are kept.
const NOTED_KEPT: usize = 10;

#[derive(Debug, Default)]
pub struct Written {
    /// How many of the lines name something that was found.
    pub found: u64,
    /// How many records the command has noted, and the first of those.
    pub noted: u64,
    pub first_noted: Vec<Finding>,
}

/// The layout of the lines: a record's name, what was found for it, and any further columns.
pub struct Lines {
    /// What the second column is called.
    column: &'static str,
    /// Whether `inside_share` follows it.
    has_shares: bool,
    is_json: bool,
    names_files: bool,
}

impl Lines {
    pub fn new(column: &'static str, has_shares: bool, is_json: bool, paths: &[PathBuf]) -> Self {
        let names_files = paths.len() > 1 || paths.iter().any(|path| path.is_dir());
        Self { column, has_shares, is_json, names_files }
    }

    pub fn write(
        &self,
        job: &Job,
        paths: &[PathBuf],
        output: Output,
        write_batch: impl Fn(&Batch, &mut LineWriter) -> ControlFlow<()> + Sync,
    ) -> Result<(Report, Written)> {
        find_fields(job, paths)?;
        let render = |batch: &Batch, piece: &mut Piece, spill: &mut Spill<Piece>| {
            // It stops early only if the run has ended, and the driver knows why.
            let _ = write_batch(batch, &mut LineWriter::new(self, batch, piece, spill));
            Ok(())
        };
        let mut printer = Printer { output, header: self.header(job), written: Written::default() };
        let report = job.run(paths, &render, &mut printer)?;
        if report.remarks.obstacle(false).is_none() {
            printer.write_header()?;
            printer.output.finish()?;
        }
        Ok((report, printer.written))
    }

    fn header(&self, job: &Job) -> Vec<u8> {
        if self.is_json {
            return Vec::new();
        }
        let mut names = vec!["inner", self.column];
        if self.has_shares {
            names.push("inside_share");
        }
        if self.names_files {
            names.push("file");
        }
        names.extend(job.request.read.carry.iter().map(String::as_str));
        let of_outers = job.checker.outers().into_iter().flat_map(|outers| &outers.list.carried);
        names.extend(of_outers.map(|(name, _)| &name[..]));
        header_row(names)
    }

    /// A value for the second column, quoted as it needs to be.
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

    /// Writes what stands before the value of any column but the first.
    fn begin_column(&self, name: &str, line: &mut Vec<u8>) {
        line.push(b',');
        if self.is_json {
            line.push(b'"');
            line.extend_from_slice(name.as_bytes());
            line.extend_from_slice(b"\":");
        }
    }
}

/// Writes the lines of one batch.
pub struct LineWriter<'a, 'b> {
    lines: &'a Lines,
    batch: &'a Batch<'a>,
    piece: &'a mut Piece,
    spill: &'a mut Spill<'b, Piece>,
    /// The column that names the file, if there is one.
    file: Vec<u8>,
    /// What stands before and after the second column, for the current record.
    start: Vec<u8>,
    end: Vec<u8>,
    /// Whether any fields are carried, of the records or of the outers.
    carries: bool,
}

impl<'a, 'b> LineWriter<'a, 'b> {
    fn new(
        lines: &'a Lines,
        batch: &'a Batch<'a>,
        piece: &'a mut Piece,
        spill: &'a mut Spill<'b, Piece>,
    ) -> Self {
        piece.clear();
        let mut file = Vec::new();
        if lines.names_files {
            lines.begin_column("file", &mut file);
            lines.write_field(&batch.source.name, &mut file);
        }
        let of_outers = batch.checker.outers().map_or(0, |outers| outers.list.carried.len());
        let carries = batch.source.carried + of_outers > 0;
        Self { lines, batch, piece, spill, file, start: Vec::new(), end: Vec::new(), carries }
    }

    /// Says that the lines which follow are this record's.
    pub fn begin(&mut self, index: usize) {
        let Self { lines, batch, start, .. } = self;
        start.clear();
        if lines.is_json {
            start.extend_from_slice(b"{\"inner\":");
        }
        match batch.plain_id(index) {
            Some(id) if lines.is_json => {
                [b"\"", id, b"\""].iter().for_each(|it| start.extend_from_slice(it))
            }
            Some(id) => start.extend_from_slice(id),
            None => lines.write_field(&batch.name(index), start),
        }
        lines.begin_column(lines.column, start);

        // Without carried fields, the end is the same for all records.
        if self.end.is_empty() || self.carries {
            self.write_end(index, None);
        }
    }

    /// Says that the next line is about this outer, so that it gets the outer's carried fields.
    pub fn carry_from(&mut self, index: usize, outer: Option<usize>) {
        if self.carries {
            self.write_end(index, outer);
        }
    }

    fn write_end(&mut self, index: usize, outer: Option<usize>) {
        let Self { lines, batch, end, .. } = self;
        let own = batch.carried(index).map(|(name, value)| (Cow::from(name), value));
        let of_outer = batch.checker.outers().into_iter().flat_map(|it| it.list.carried_by(outer));
        let carried = own.chain(of_outer.map(|(name, value)| (name.into(), value.into())));
        end.clone_from(&self.file);
        if lines.is_json {
            let fields: BTreeMap<_, _> = carried.collect();
            if !fields.is_empty() {
                lines.begin_column("fields", end);
                let _ = serde_json::to_writer(&mut *end, &fields);
            }
            end.push(b'}');
        } else {
            for (_, value) in carried {
                end.push(b',');
                write_cell(&value, end);
            }
        }
        end.push(b'\n');
    }

    /// Counts a record that the command has something to say about.
    pub fn note(&mut self, index: usize) {
        let written = &mut self.piece.written;
        written.noted += 1;
        if written.first_noted.len() < NOTED_KEPT {
            written.first_noted.push(Finding::of(self.batch, index));
        }
    }

    /// Writes a line, and returns whether the run goes on. What is `found` is a name from [`Lines::field`],
    /// with its share of the record.
    pub fn line(&mut self, found: Option<(&[u8], f64)>) -> ControlFlow<()> {
        let nothing: &[u8] = if self.lines.is_json { b"null" } else { b"" };
        let text = &mut self.piece.text;
        text.extend_from_slice(&self.start);
        text.extend_from_slice(found.map_or(nothing, |(name, _)| name));
        if self.lines.has_shares {
            self.lines.begin_column("inside_share", text);
            match found {
                // Writing a number to memory cannot fail.
                Some((_, share)) => drop(write!(text, "{}", Number(share))),
                None => text.extend_from_slice(nothing),
            }
        }
        text.extend_from_slice(&self.end);
        self.piece.written.found += u64::from(found.is_some());
        if self.piece.text.len() > PIECE_BYTES {
            (self.spill)(self.piece, PIECE_BYTES)?;
            self.piece.clear();
        }
        ControlFlow::Continue(())
    }
}

struct Printer {
    output: Output,
    /// The header waits for the first piece, so that a run that fails at once prints nothing.
    header: Vec<u8>,
    written: Written,
}

impl Printer {
    fn write_header(&mut self) -> Result<()> {
        self.output.write_composed(&std::mem::take(&mut self.header))
    }
}

impl Receiver<Piece> for Printer {
    fn take(&mut self, piece: &mut Piece) -> Result<()> {
        self.written.found += piece.written.found;
        self.written.noted += piece.written.noted;
        self.written.first_noted.append(&mut piece.written.first_noted);
        self.written.first_noted.truncate(NOTED_KEPT);
        self.write_header()?;
        self.output.write_composed(&piece.text)
    }

    fn fail(&mut self, error: &Error) -> Result<()> {
        Err(error.clone())
    }
}
