//! The one owner of threads and order.
//!
//! Each worker cuts a chunk, decodes, checks and renders it, and waits for its turn to hand it on.
//! So there are never more chunks than workers, and their order is the file's. Small files are not
//! worth sharing out: a worker takes a few whole ones.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::turnstile::{Turnstile, on_workers};
use crate::check::{Batch, Checker, Checks, Decoded, SourceFile, Target, look_at_images};
use crate::decode::lines;
use crate::format;
use crate::model::{
    Chunk, Cutter, Decoder, Domain, Error, ErrorKind, Place, Records, Result, lock,
};
use crate::report::{Detail, Report, Tally, WorstThreshold};
use crate::source::{Contents, Entry, Input, PhotoFolder, is_stdin, list_files};
use crate::value::{Against, Request};

/// The bytes of whole files that a worker may hold until its turn.
const GROUP_BYTES: u64 = 4 << 20;

/// What a run is to do.
pub struct Job {
    pub request: Request,
    pub checker: Checker,
    pub photos: Option<PhotoFolder>,
    pub detail: Detail,
    pub threads: usize,
    pub allows_empty: bool,
}

/// Makes a piece of output of a batch, on any worker. Pieces are reused. An error ends the file.
pub type Render<'a, P> = dyn Fn(&Batch, &mut P, &mut Spill<P>) -> Result<()> + Sync + 'a;

/// For output that is far larger than its batch: hands on what the piece has so far, of about this
/// many bytes. The piece must then be emptied.
pub type Spill<'a, P> = dyn FnMut(&mut P, usize) -> Result<()> + 'a;

/// Takes the pieces in order. An error ends the run.
pub type Writer<'a, P> = dyn FnMut(Event<P>) -> Result<()> + Send + 'a;

pub enum Event<'a, P> {
    Begin(&'a SourceFile),
    Piece(&'a mut P),
    End(&'a SourceFile),
    /// A file could not be read, or not to its end.
    Failed(&'a Error),
    /// A file that is not read, but belongs with those that are.
    Companion(&'a Entry),
}

enum Stop {
    File(Error),
    Run(Error),
}

struct Driver<'a, P> {
    job: &'a Job,
    render: &'a Render<'a, P>,
    threshold: WorstThreshold,
}

/// The ordered end of a run.
struct Collector<'a, P> {
    write: &'a mut Writer<'a, P>,
    report: Report,
}

struct OpenFile {
    source: SourceFile,
    cutter: Mutex<Box<dyn Cutter>>,
    decoder: Box<dyn Decoder>,
    is_one_chunk: bool,
}

#[derive(Default)]
struct Scratch {
    chunk: Chunk,
    records: Records,
    checks: Checks,
}

type Done<P> = (Tally, P);

/// A file of a group, as its worker leaves it.
enum Prepared<P> {
    Whole(Box<SourceFile>, Vec<Done<P>>, Result<()>),
    Unopened(Error),
    TooLarge,
}

impl Job {
    pub fn list(&self, paths: &[PathBuf]) -> Result<Contents> {
        let Request { read, watch, .. } = &self.request;
        list_files(paths, &read.exclude, watch, |entry| {
            format::purpose(entry, read.format.as_deref())
        })
    }

    pub fn run<P: Default + Send>(
        &self,
        paths: &[PathBuf],
        render: &Render<P>,
        write: &mut Writer<P>,
    ) -> Result<Report> {
        let mut report = self.read(self.list(paths)?, render, write)?;
        for error in self.finish(&mut report) {
            write(Event::Failed(&error))?;
            report.failures.push(error);
        }
        Ok(report)
    }

    /// Returns the faults that show only at the end.
    pub fn finish(&self, report: &mut Report) -> Vec<Error> {
        // Outers are asked for fields that they need not have.
        let needed = if self.request.needs.outers { &[][..] } else { &self.request.fields };
        report.finish(&self.checker, needed, self.allows_empty)
    }

    /// As [`Self::run`], but the report has yet to be finished.
    pub fn read<P: Default + Send>(
        &self,
        contents: Contents,
        render: &Render<P>,
        write: &mut Writer<P>,
    ) -> Result<Report> {
        let driver = Driver { job: self, render, threshold: WorstThreshold::default() };
        let mut report = Report::new(contents.passed_over, self.detail.worst);
        report.photos = self.photos.as_ref().map(|_| Default::default());
        let mut collector = Collector { write, report };
        contents.errors.into_iter().try_for_each(|error| driver.fail(&mut collector, error))?;
        driver.read_files(&contents.files, &mut collector)?;
        contents
            .companions
            .iter()
            .try_for_each(|file| (collector.write)(Event::Companion(file)))?;
        Ok(collector.report)
    }
}

impl<P: Default + Send> Driver<'_, P> {
    fn read_files(&self, files: &[Entry], collector: &mut Collector<P>) -> Result<()> {
        if let [only] = files {
            return self.read_shared(only, collector);
        }
        let threads = self.job.threads.min(files.len());
        let groups: Vec<_> =
            files.chunks((files.len() / (threads.max(1) * 64)).clamp(1, 64)).collect();
        let next = AtomicUsize::new(0);
        let collector = Turnstile::new(collector);
        let work = || {
            let mut scratch = Scratch::default();
            loop {
                let ticket = next.fetch_add(1, Ordering::Relaxed);
                let Some(&group) = groups.get(ticket) else { return Ok(()) };
                let mut bytes_left = GROUP_BYTES;
                let prepare = |entry| (entry, self.prepare(entry, &mut bytes_left, &mut scratch));
                let mut files = group.iter().map(prepare).collect::<Vec<_>>().into_iter();
                let deliver = |collector: &mut &mut Collector<P>| {
                    files.try_for_each(|(entry, prepared)| self.deliver(entry, prepared, collector))
                };
                let Some(result) = collector.pass(ticket, deliver) else { return Ok(()) };
                result?;
            }
        };
        on_workers(threads, work, || collector.close())
    }

    fn prepare(&self, entry: &Entry, bytes_left: &mut u64, scratch: &mut Scratch) -> Prepared<P> {
        // A pipe cannot be opened twice, so the kind of a file that the user named is asked first.
        if *bytes_left == 0 || (!entry.is_in_folder() && !entry.path.is_file()) {
            return Prepared::TooLarge;
        }
        let watch = &self.job.request.watch;
        let opened = match watch.fail_if_cancelled().and_then(|()| Input::open(&entry.path, watch))
        {
            Ok(input) => match input.text_size().and_then(|size| bytes_left.checked_sub(size)) {
                Some(left) => {
                    *bytes_left = left;
                    self.open(entry, input)
                }
                None => return Prepared::TooLarge,
            },
            Err(error) => Err(error),
        };
        let file = match opened {
            Ok(file) => file,
            Err(error) => return Prepared::Unopened(error),
        };
        let mut pieces = Vec::new();
        let mut place = Place::default();
        let result = loop {
            let Some(cut) = self.cut(&mut **lock(&file.cutter), &mut scratch.chunk) else {
                break Ok(());
            };
            let mut done = Done::default();
            let mut is_too_large = false;
            // What is spilt must wait with the rest of the group.
            let spill = &mut |piece: &mut P, bytes: usize| {
                let left = bytes_left.checked_sub(bytes as u64);
                *bytes_left = left.unwrap_or(0);
                is_too_large = left.is_none();
                pieces.push((Tally::default(), std::mem::take(piece)));
                if is_too_large { Err(Error::new("is too large to hold")) } else { Ok(()) }
            };
            let result =
                self.work(&file, cut, scratch, &mut done, |size| Some(place.advance(size)), spill);
            if is_too_large {
                return Prepared::TooLarge;
            }
            pieces.push(done);
            if result.is_err() || scratch.chunk.is_last {
                break result;
            }
        };
        Prepared::Whole(Box::new(file.source), pieces, result)
    }

    fn deliver(
        &self,
        entry: &Entry,
        prepared: Prepared<P>,
        collector: &mut Collector<P>,
    ) -> Result<()> {
        match prepared {
            Prepared::TooLarge => self.read_shared(entry, collector),
            Prepared::Unopened(error) => self.fail_to_open(entry, error, collector),
            Prepared::Whole(source, mut pieces, result) => {
                (collector.write)(Event::Begin(&source))?;
                pieces.iter_mut().try_for_each(|done| self.take(done, collector))?;
                self.end(entry, &source, result, collector)
            }
        }
    }

    /// Reads one file on all threads.
    fn read_shared(&self, entry: &Entry, collector: &mut Collector<P>) -> Result<()> {
        let request = &self.job.request;
        let is_enough = |head: &[u8]| format::starts_lines(entry, head, request);
        let file = match Input::open_live(&entry.path, &request.watch, is_enough)
            .and_then(|i| self.open(entry, i))
        {
            Ok(file) => file,
            Err(error) => return self.fail_to_open(entry, error, collector),
        };
        (collector.write)(Event::Begin(&file.source))?;
        let next_ticket = Mutex::new(Some(0));
        let places = Turnstile::new(Place::default());
        let ordered = Turnstile::new((&mut *collector, true));
        let work = || {
            let mut scratch = Scratch::default();
            let mut done = Done::default();
            loop {
                let mut next = lock(&next_ticket);
                let Some(ticket) = next.take() else { return Ok(()) };
                let Some(cut) = self.cut(&mut **lock(&file.cutter), &mut scratch.chunk) else {
                    return Ok(());
                };
                *next = cut.is_ok().then_some(ticket + 1);
                drop(next);
                let locate = |size| places.pass(ticket, |place| place.advance(size));
                let mut failed_write = None;
                let spill = &mut |piece: &mut P, _| {
                    let write = |(collector, is_sound): &mut (&mut Collector<P>, bool)| {
                        is_sound.then(|| (collector.write)(Event::Piece(piece)))
                    };
                    let written = ordered.visit(ticket, write).flatten();
                    written
                        .unwrap_or_else(|| Err(Error::new("the run has ended")))
                        .inspect_err(|error| failed_write = Some(error.clone()))
                };
                let result = self.work(&file, cut, &mut scratch, &mut done, locate, spill);
                let delivered =
                    ordered.pass(ticket, |(collector, is_sound)| {
                        let take = || self.take(&mut done, collector).map_err(Stop::Run);
                        let result =
                            is_sound.then(take)?.and(result.map_err(|error| {
                                failed_write.map_or(Stop::File(error), Stop::Run)
                            }));
                        *is_sound = result.is_ok();
                        Some(result)
                    });
                let Some(result) = delivered.flatten() else { return Ok(()) };
                result?;
            }
        };
        let threads = if file.is_one_chunk { 1 } else { self.job.threads };
        let result = on_workers(threads, work, || (places.close(), ordered.close()).1);
        match result {
            Err(Stop::Run(error)) => Err(error),
            Err(Stop::File(error)) => self.end(entry, &file.source, Err(error), collector),
            Ok(()) => self.end(entry, &file.source, Ok(()), collector),
        }
    }

    fn open(&self, entry: &Entry, input: Input) -> Result<OpenFile> {
        let is_one_chunk = input.ended;
        let mut reader = format::open(entry, input, &self.job.request)?;
        match (&self.job.checker.target, self.job.request.against) {
            (Target::One { .. }, _) => reader.info.outer = "--outer".into(),
            (Target::Any(..), _) => reader.info.outer = "--outers".into(),
            (_, Against::Parent) => reader.info.outer = "its parent".into(),
            (_, Against::StoredBbox) => reader.info.outer = "its stored bbox".into(),
            _ => {}
        }
        let source = SourceFile {
            name: entry.path.to_string_lossy().into(),
            relative: self.job.request.needs.rewrite.then(|| entry.relative()).flatten(),
            path: entry.path.clone(),
            against: self.job.request.against,

            y_down: self.job.request.y_down || reader.info.domain != Domain::Plane,
            info: reader.info,
            carried: self.job.request.read.carry.len(),
        };
        Ok(OpenFile {
            source,
            cutter: Mutex::new(reader.cutter),
            decoder: reader.decoder,
            is_one_chunk,
        })
    }

    /// `None` at the end of the file.
    fn cut(&self, cutter: &mut dyn Cutter, chunk: &mut Chunk) -> Option<Result<()>> {
        chunk.clear();
        let cut = self.job.request.watch.fail_if_cancelled().and_then(|()| cutter.cut(chunk));
        cut.map(|is_filled| is_filled.then_some(())).transpose()
    }

    /// Takes the chunk in `scratch` as far as `done`. `locate` trades its size for its place.
    fn work(
        &self,
        file: &OpenFile,
        cut: Result<()>,
        Scratch { chunk, records, checks }: &mut Scratch,
        (tally, piece): &mut Done<P>,
        locate: impl FnOnce(Place) -> Option<Place>,
        spill: &mut Spill<P>,
    ) -> Result<()> {
        let source = &file.source;
        records.fields.wanted.clone_from(&self.job.request.fields);
        records.clear();
        let decoded = cut.and_then(|()| file.decoder.decode(chunk, records));
        if let Some(folder) = &self.job.photos {
            look_at_images(folder, source, chunk, records);
        }
        let has_lines = !source.info.is_binary && !chunk.is_last;
        let lines = if has_lines { lines::count(&chunk.text, 0..chunk.text.len()) } else { 0 };
        let size = Place {
            records: records.len() as u64,
            lines,
            bytes: chunk.text.len() as u64,
            pages: records.pages.into(),
        };
        let place = locate(size).unwrap_or_default();
        self.job.request.watch.records.fetch_add(size.records, Ordering::Relaxed);

        let checker = &self.job.checker;
        let whole = Decoded { source, chunk, records, place };
        checker.check(&whole, checks);
        let batch = Batch { decoded: whole, checks, checker, counted: Default::default() };
        *tally = Tally::of(&batch, self.job.detail, &self.threshold);
        let rendered = (self.render)(&batch, piece, spill);
        decoded.and(rendered).map_err(|error| {
            match error.offset.filter(|_| !source.info.is_binary) {
                Some(offset) => {
                    let line = batch.line_at(offset);
                    let byte = place.bytes + offset as u64;
                    error.within(format_args!("{}:{line} (byte {byte})", source.name))
                }
                None => error.within(&source.name),
            }
        })
    }

    fn take(&self, (tally, piece): &mut Done<P>, collector: &mut Collector<P>) -> Result<()> {
        collector.report.add(std::mem::take(tally), &self.threshold);
        (collector.write)(Event::Piece(piece))
    }

    fn end(
        &self,
        entry: &Entry,
        source: &SourceFile,
        result: Result<()>,
        collector: &mut Collector<P>,
    ) -> Result<()> {
        collector.report.end_file(entry, source);
        match result {
            Ok(()) => (collector.write)(Event::End(source)),
            Err(error) => self.fail(collector, error),
        }
    }

    fn fail_to_open(
        &self,
        entry: &Entry,
        error: Error,
        collector: &mut Collector<P>,
    ) -> Result<()> {
        let name =
            if is_stdin(&entry.path) { "standard input".as_ref() } else { entry.path.as_path() };
        let error = error.within(name.display());
        match error.kind {
            kind @ (ErrorKind::NotLabels | ErrorKind::Companion | ErrorKind::Unrecognised)
                if entry.is_in_folder() =>
            {
                collector.report.pass_over(entry, error);
                if kind == ErrorKind::Companion {
                    (collector.write)(Event::Companion(entry))
                } else {
                    Ok(())
                }
            }
            _ => self.fail(collector, error),
        }
    }

    fn fail(&self, collector: &mut Collector<P>, error: Error) -> Result<()> {
        self.job.request.watch.fail_if_cancelled()?;
        (collector.write)(Event::Failed(&error))?;
        collector.report.failures.push(error);
        Ok(())
    }
}
