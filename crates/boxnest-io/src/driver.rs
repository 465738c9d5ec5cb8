//! The one owner of threads and order.
//!
//! Each worker cuts a chunk, decodes, checks and renders it, and waits for its turn to hand it on.
//! So there are never more chunks than workers, and their order is the file's. Small files are not
//! worth sharing out: a worker takes a few whole ones.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::batch::{Batch, Place, Source};
use crate::checker::{Checker, Checks};
use crate::error::{Error, ErrorKind, Result};
use crate::folder::{self, Contents, Entry};
use crate::format;
use crate::input::{Input, is_stdin};
use crate::options::Options;
use crate::record::{Chunk, Cutter, Decoder, Domain, Records};
use crate::report::{Floor, Report, Tally};
use crate::syntax::lines;
use crate::turnstile::{Turnstile, lock, on_workers};

/// The bytes of whole files that a worker may hold until its turn.
const GROUP_BYTES: u64 = 4 << 20;

/// What a command makes of checked records.
pub(crate) trait Render: Sync {
    /// What a batch becomes. Pieces are reused.
    type Piece: Default + Send;

    /// Runs on every worker. An error ends the file.
    fn render(&self, batch: &Batch, piece: &mut Self::Piece) -> Result<()>;
}

/// Takes the pieces in order. An error ends the run.
pub(crate) type Writer<'a, P> = dyn FnMut(Event<P>) -> Result<()> + Send + 'a;

pub(crate) enum Event<'a, P> {
    Begin(&'a Source),
    Piece(&'a mut P),
    End(&'a Source),
    /// A file could not be read, or not to its end.
    Failed(&'a Error),
    /// A file that is not read, but belongs with those that are.
    Companion(&'a Entry),
}

enum Stop {
    File(Error),
    Run(Error),
}

struct Driver<'a, S> {
    options: &'a Options,
    checker: &'a Checker,
    renderer: &'a S,
    floor: Floor,
}

/// The ordered end of a run.
struct Tail<'a, S: Render> {
    write: &'a mut Writer<'a, S::Piece>,
    report: Report,
}

struct OpenFile {
    source: Source,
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
    Whole(Box<Source>, Vec<Done<P>>, Result<()>),
    Unopened(Error),
    TooLarge,
}

pub(crate) fn run<S: Render>(
    paths: &[PathBuf],
    options: &Options,
    checker: &Checker,
    renderer: &S,
    mut write: impl FnMut(Event<S::Piece>) -> Result<()> + Send,
) -> Result<Report> {
    let mut report = read(folder::list(paths, options)?, options, checker, renderer, &mut write)?;
    for error in report.finish(paths, options, checker) {
        write(Event::Failed(&error))?;
        report.failures.push(error);
    }
    Ok(report)
}

/// As [`run`], but the report has yet to be finished.
pub(crate) fn read<S: Render>(
    contents: Contents,
    options: &Options,
    checker: &Checker,
    renderer: &S,
    mut write: impl FnMut(Event<S::Piece>) -> Result<()> + Send,
) -> Result<Report> {
    let driver = Driver { options, checker, renderer, floor: Floor::default() };
    let mut tail =
        Tail { write: &mut write, report: Report::new(contents.passed_over, options.needs.worst) };
    for error in contents.errors {
        driver.fail(&mut tail, error)?;
    }
    driver.read_files(&contents.files, &mut tail)?;
    contents.companions.iter().try_for_each(|file| (tail.write)(Event::Companion(file)))?;
    Ok(tail.report)
}

impl<S: Render> Driver<'_, S> {
    fn read_files(&self, files: &[Entry], tail: &mut Tail<S>) -> Result<()> {
        if let [only] = files {
            return self.read_shared(only, tail);
        }
        let threads = self.options.thread_count().min(files.len());
        let groups: Vec<_> =
            files.chunks((files.len() / (threads.max(1) * 64)).clamp(1, 64)).collect();
        let (next, tail) = (AtomicUsize::new(0), Turnstile::new(tail));
        let work = || {
            let mut scratch = Scratch::default();
            loop {
                let ticket = next.fetch_add(1, Ordering::Relaxed);
                let Some(&group) = groups.get(ticket) else { return Ok(()) };
                let mut room = GROUP_BYTES;
                let prepare = |entry| (entry, self.prepare(entry, &mut room, &mut scratch));
                let mut files = group.iter().map(prepare).collect::<Vec<_>>().into_iter();
                let hand_on = |tail: &mut &mut Tail<S>| {
                    files.try_for_each(|(entry, prepared)| self.hand_on(entry, prepared, tail))
                };
                let Some(result) = tail.pass(ticket, hand_on) else { return Ok(()) };
                result?;
            }
        };
        on_workers(threads, work, || tail.close())
    }

    fn prepare(&self, entry: &Entry, room: &mut u64, scratch: &mut Scratch) -> Prepared<S::Piece> {
        // A pipe cannot be opened twice, so the kind of a file that the user named is asked first.
        if *room == 0 || (!entry.is_in_folder() && !entry.path.is_file()) {
            return Prepared::TooLarge;
        }
        let opened = match self
            .options
            .watch
            .go_on()
            .and_then(|()| Input::open(&entry.path, self.options))
        {
            Ok(input) => match input.text_size().and_then(|size| room.checked_sub(size)) {
                Some(left) => {
                    *room = left;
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
        let (mut pieces, mut place) = (Vec::new(), Place::default());
        let result = loop {
            let Some(cut) = self.cut(&mut **lock(&file.cutter), &mut scratch.chunk) else {
                break Ok(());
            };
            let mut done = Done::default();
            let result =
                self.work(&file, cut, scratch, &mut done, |size| Some(place.advance(size)));
            pieces.push(done);
            if result.is_err() || scratch.chunk.is_last {
                break result;
            }
        };
        Prepared::Whole(Box::new(file.source), pieces, result)
    }

    fn hand_on(
        &self,
        entry: &Entry,
        prepared: Prepared<S::Piece>,
        tail: &mut Tail<S>,
    ) -> Result<()> {
        match prepared {
            Prepared::TooLarge => self.read_shared(entry, tail),
            Prepared::Unopened(error) => self.fail_to_open(entry, error, tail),
            Prepared::Whole(source, mut pieces, result) => {
                (tail.write)(Event::Begin(&source))?;
                pieces.iter_mut().try_for_each(|done| self.take(done, tail))?;
                self.end(entry, &source, result, tail)
            }
        }
    }

    /// Reads one file on all threads.
    fn read_shared(&self, entry: &Entry, tail: &mut Tail<S>) -> Result<()> {
        let file = match Input::open(&entry.path, self.options).and_then(|i| self.open(entry, i)) {
            Ok(file) => file,
            Err(error) => return self.fail_to_open(entry, error, tail),
        };
        (tail.write)(Event::Begin(&file.source))?;
        let next_ticket = Mutex::new(Some(0));
        let (places, ordered) =
            (Turnstile::new(Place::default()), Turnstile::new((&mut *tail, true)));
        let work = || {
            let (mut scratch, mut done) = (Scratch::default(), Done::default());
            loop {
                let mut next = lock(&next_ticket);
                let Some(ticket) = next.take() else { return Ok(()) };
                let Some(cut) = self.cut(&mut **lock(&file.cutter), &mut scratch.chunk) else {
                    return Ok(());
                };
                *next = cut.is_ok().then_some(ticket + 1);
                drop(next);
                let locate = |size| places.pass(ticket, |place| place.advance(size));
                let result = self.work(&file, cut, &mut scratch, &mut done, locate);
                let handed_on = ordered.pass(ticket, |(tail, is_sound)| {
                    let take = || self.take(&mut done, tail).map_err(Stop::Run);
                    let result = is_sound.then(take)?.and(result.map_err(Stop::File));
                    *is_sound = result.is_ok();
                    Some(result)
                });
                let Some(result) = handed_on.flatten() else { return Ok(()) };
                result?;
            }
        };
        let threads = if file.is_one_chunk { 1 } else { self.options.thread_count() };
        let result = on_workers(threads, work, || (places.close(), ordered.close()).1);
        match result {
            Err(Stop::Run(error)) => Err(error),
            Err(Stop::File(error)) => self.end(entry, &file.source, Err(error), tail),
            Ok(()) => self.end(entry, &file.source, Ok(()), tail),
        }
    }

    fn open(&self, entry: &Entry, input: Input) -> Result<OpenFile> {
        let is_one_chunk = input.ended;
        let (format, reader) = format::open(input, self.options)?;
        let declared = self.options.encoding.or(reader.traits.encoding);
        let source = Source {
            name: entry.path.to_string_lossy().into(),
            relative: entry.relative(),
            format,
            encoding: declared.filter(|e| e.is_ascii_compatible()).unwrap_or(encoding_rs::UTF_8),
            y_down: self.options.y_down || reader.traits.domain != Domain::Plane,
            traits: reader.traits,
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
        let cut = self.options.watch.go_on().and_then(|()| cutter.cut(chunk));
        cut.map(|is_filled| is_filled.then_some(())).transpose()
    }

    /// Takes the chunk in `scratch` as far as `done`. `locate` trades its size for its place.
    fn work(
        &self,
        file: &OpenFile,
        cut: Result<()>,
        Scratch { chunk, records, checks }: &mut Scratch,
        (tally, piece): &mut Done<S::Piece>,
        locate: impl FnOnce(Place) -> Option<Place>,
    ) -> Result<()> {
        let source = &file.source;
        records.clear();
        let decoded = cut.and_then(|()| file.decoder.decode(chunk, records));
        self.checker.check(records, checks);
        let has_lines = !source.traits.is_binary && !chunk.is_last;
        let lines = if has_lines { lines::count(&chunk.text, 0..chunk.text.len()) } else { 0 };
        let size = Place { records: records.len() as u64, lines, bytes: chunk.text.len() as u64 };
        let place = locate(size).unwrap_or_default();
        self.options.watch.records.fetch_add(size.records, Ordering::Relaxed);

        let checker = self.checker;
        let batch =
            Batch { source, chunk, records, checks, checker, place, counted: Default::default() };
        *tally = Tally::of(&batch, self.options, &self.floor);
        let rendered = self.renderer.render(&batch, piece);
        decoded.and(rendered).map_err(|error| {
            match error.offset.filter(|_| !source.traits.is_binary) {
                Some(offset) => {
                    let (line, byte) = (batch.line_at(offset), place.bytes + offset as u64);
                    error.within(format_args!("{}:{line} (byte {byte})", source.name))
                }
                None => error.within(&source.name),
            }
        })
    }

    fn take(&self, (tally, piece): &mut Done<S::Piece>, tail: &mut Tail<S>) -> Result<()> {
        tail.report.add(std::mem::take(tally), &self.floor);
        (tail.write)(Event::Piece(piece))
    }

    fn end(
        &self,
        entry: &Entry,
        source: &Source,
        result: Result<()>,
        tail: &mut Tail<S>,
    ) -> Result<()> {
        tail.report.end_file(entry, source, self.checker);
        match result {
            Ok(()) => (tail.write)(Event::End(source)),
            Err(error) => self.fail(tail, error),
        }
    }

    fn fail_to_open(&self, entry: &Entry, error: Error, tail: &mut Tail<S>) -> Result<()> {
        let name =
            if is_stdin(&entry.path) { "standard input".as_ref() } else { entry.path.as_path() };
        let error = error.within(name.display());
        match error.kind {
            ErrorKind::NotLabels | ErrorKind::Unrecognised if entry.is_in_folder() => {
                tail.report.pass_over(entry, error);
                Ok(())
            }
            _ => self.fail(tail, error),
        }
    }

    fn fail(&self, tail: &mut Tail<S>, error: Error) -> Result<()> {
        self.options.watch.go_on()?;
        (tail.write)(Event::Failed(&error))?;
        tail.report.failures.push(error);
        Ok(())
    }
}
