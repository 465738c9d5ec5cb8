//! What a worker does to a file and to each of its chunks. Nothing here knows of threads.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use crate::check::{Batch, CheckedIn, Checker, Checks, Decoded, SourceFile, look_at_images};
use crate::decode::lines;
use crate::format;
use crate::model::{Chunk, Cutter, Domain, Error, Place, Reader, Records, Result};
use crate::report::{Depth, Tally, WorstThreshold};
use crate::source::{BOM, Entry, Input, PhotoFolder};
use crate::value::{Against, Request};

/// Makes a piece of output from a batch, on any worker. An error ends the file.
pub type Render<'a, P> = dyn Fn(&Batch, &mut P, &mut Spill<P>) -> Result<()> + Sync + 'a;

/// Lets a renderer whose output is far larger than its batch hand on what its piece has so far. It
/// gives the piece's size in bytes, must then empty the piece, and is told whether the run goes on.
pub type Spill<'a, P> = dyn FnMut(&mut P, usize) -> ControlFlow<()> + 'a;

/// The memory that one worker uses again for each chunk.
#[derive(Default)]
pub struct Scratch<P> {
    pub chunk: Chunk,
    pub piece: P,
    records: Records,
    checks: Checks,
    /// The error that ends the file within this chunk. The records before it still count.
    pub error: Option<Error>,
}

pub struct Steps<'a, P> {
    pub request: &'a Request,
    pub checker: &'a Checker,
    pub photos: Option<&'a PhotoFolder>,
    pub depth: Depth,
    pub threshold: &'a WorstThreshold,
    pub render: &'a Render<'a, P>,
}

impl<P> Steps<'_, P> {
    /// Reads the head of a file. From a slow pipe, that is as little as shows what it holds.
    pub fn read_head(&self, entry: &Entry) -> Result<Input> {
        self.request.watch.fail_if_cancelled()?;
        let is_enough = |head: &[u8]| format::starts_lines(entry, head, self.request);
        Input::open_live(&entry.path, &self.request.watch, is_enough)
    }

    /// Finds the file's format, and opens it as that.
    pub fn open(&self, entry: &Entry, input: Input) -> Result<(SourceFile, Box<dyn Cutter>)> {
        let request = self.request;
        let Reader { cutter, decoder, mut info } = format::open(entry, input, request)?;
        if let Some(outer) = self.name_of_chosen_outer() {
            info.outer = outer.into();
        }
        let source = SourceFile {
            name: entry.name().to_string_lossy().into(),
            packed: entry.packed.clone(),
            path: entry.path.clone(),
            relative: if request.needs.rewrite { entry.relative() } else { None },
            against: request.against,
            y_down: request.y_down || info.y_down || info.domain != Domain::Plane,
            carried: request.read.carry.len(),
            info,
            decoder,
        };
        Ok((source, cutter))
    }

    /// `None` if the user chose no outer, so that the format's own words stand.
    fn name_of_chosen_outer(&self) -> Option<&'static str> {
        match (&self.checker.target, self.request.against) {
            (CheckedIn::One { .. }, _) => Some("--outer"),
            (CheckedIn::Any(..), _) => Some("--outers"),
            (CheckedIn::Own, Against::Parent) => Some("its parent"),
            (CheckedIn::Own, Against::StoredBbox) => Some("its stored bbox"),
            (CheckedIn::Own, Against::Own | Against::Given) => None,
        }
    }

    /// Cuts the next chunk. Returns false if the file has ended well, with no more to cut.
    pub fn cut(&self, cutter: &mut dyn Cutter, scratch: &mut Scratch<P>) -> bool {
        scratch.chunk.clear();
        let cut =
            self.request.watch.fail_if_cancelled().and_then(|()| cutter.cut(&mut scratch.chunk));
        let has_ended = matches!(cut, Ok(false));
        scratch.error = cut.err();
        !has_ended
    }

    /// Finds the chunk's records, and returns how many records, lines, bytes and pages it has.
    pub fn decode(&self, source: &SourceFile, scratch: &mut Scratch<P>) -> Place {
        let Scratch { chunk, records, error, .. } = scratch;
        records.fields.wanted.clone_from(&self.request.fields);
        records.clear();
        if error.is_none() {
            *error = source.decoder.decode(chunk, records).err();
        }
        if let Some(folder) = self.photos {
            look_at_images(folder, source, chunk, records);
        }
        self.request.watch.records.fetch_add(records.len() as u64, Ordering::Relaxed);
        // Lines are counted only so that later chunks can number theirs.
        let needs_lines = source.info.has_lines() && !chunk.is_last;
        Place {
            records: records.len() as u64,
            lines: if needs_lines { lines::count(&chunk.text, 0..chunk.text.len()) } else { 0 },
            bytes: chunk.text.len() as u64,
            pages: records.common.pages.into(),
            rows: records.common.rows.len() as u64,
            ends_document: chunk.is_last,
        }
    }

    /// Checks the records, and renders them into the piece. `place` is where the chunk begins.
    pub fn check_and_render(
        &self,
        source: &SourceFile,
        place: Place,
        scratch: &mut Scratch<P>,
        spill: &mut Spill<P>,
    ) -> Tally {
        let Scratch { chunk, piece, records, checks, error } = scratch;
        let decoded = Decoded { source, chunk, records, place };
        let checked = self.checker.check(&decoded, checks);
        let batch = Batch::new(decoded, checks, self.checker);
        let tally = Tally::of(&batch, self.depth, self.threshold);
        let rendered = (self.render)(&batch, piece, spill);
        let first_error = error.take().or(checked.err()).or(rendered.err());
        *error = first_error.map(|error| with_file_and_line(error, &batch));
        tally
    }
}

fn with_file_and_line(error: Error, batch: &Batch) -> Error {
    let name = &batch.source.name;
    match error.offset {
        Some(offset) if batch.source.info.has_lines() => {
            let line = batch.line_at(offset);
            let bom_len = if batch.source.info.has_bom { BOM.len() } else { 0 };
            let byte = batch.place.bytes + (bom_len + offset) as u64;
            error.within(format_args!("{name}:{line} (byte {byte})"))
        }
        _ => error.within(name),
    }
}
