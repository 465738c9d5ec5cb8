//! Shares files and their chunks out among threads.
//!
//! Each worker takes a group of files and reads them one after another. Small files are read at once,
//! and their results are held until the group's turn. For a large file the worker first waits for its
//! turn. The other workers are then waiting for theirs, so it has all processors for the file's chunks.
//!
//! A thread holds one chunk at a time, so memory does not grow with the input.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::collector::{Collector, Notice};
use super::outlet::{Outlet, Queue};
use super::steps::{Scratch, Steps};
use super::turnstile::{Turnstile, on_workers};
use crate::check::SourceFile;
use crate::model::{Cutter, Error, Place, lock};
use crate::report::Tally;
use crate::source::Entry;

/// A group has at most this many files. It has fewer if a worker would get fewer groups than this.
const GROUP_FILES: usize = 64;

pub struct Driver<'a, P> {
    pub steps: Steps<'a, P>,
    pub threads: usize,
}

/// What the threads that read one file share.
struct OpenFile<'f, 'q, 'c, P> {
    source: &'f SourceFile,
    feed: Mutex<Feed>,
    /// Where the next chunk begins. That is known only once all earlier chunks are decoded.
    place: Turnstile<Place>,
    exit: Turnstile<Exit<'f, 'q, 'c, P>>,
}

/// Gives out the chunks of a file, each with a ticket that says its place in the order.
struct Feed {
    cutter: Box<dyn Cutter>,
    /// `None` once there is nothing more to cut.
    next_ticket: Option<usize>,
}

/// Where the chunks of a file leave, in order.
struct Exit<'f, 'q, 'c, P> {
    outlet: &'f mut Outlet<'q, 'c, P>,
    /// The error that ended the file, if one has.
    error: Option<Error>,
    has_run_ended: bool,
}

impl<P: Default + Send> Driver<'_, P> {
    pub fn read_files<'c>(&self, files: &[Entry], collector: Collector<'c, P>) -> Collector<'c, P> {
        let threads = self.threads.min(files.len()).max(1);
        let group_len = (files.len() / (threads * GROUP_FILES)).clamp(1, GROUP_FILES);
        let groups: Vec<_> = files.chunks(group_len).collect();
        let next_ticket = AtomicUsize::new(0);
        let queue = Queue::new(collector);
        let work = |scratch: &mut Scratch<P>| loop {
            let ticket = next_ticket.fetch_add(1, Ordering::Relaxed);
            let Some(group) = groups.get(ticket) else { return };
            if self.read_group(group, Outlet::new(&queue, ticket), scratch).is_break() {
                return;
            }
        };
        on_workers(threads, &mut Scratch::default(), work, || queue.close());
        queue.into_inner()
    }

    /// This and the next two functions return whether the run goes on.
    fn read_group<'q>(
        &self,
        files: &'q [Entry],
        mut outlet: Outlet<'q, '_, P>,
        scratch: &mut Scratch<P>,
    ) -> ControlFlow<()> {
        for entry in files {
            self.read_file(entry, &mut outlet, scratch)?;
        }
        outlet.close()
    }

    fn read_file<'q>(
        &self,
        entry: &'q Entry,
        outlet: &mut Outlet<'q, '_, P>,
        scratch: &mut Scratch<P>,
    ) -> ControlFlow<()> {
        // What the user named may be a pipe, which must not be read before its time.
        let may_be_pipe = !entry.is_in_folder() && !entry.path.is_file();
        if may_be_pipe {
            outlet.wait_for_turn()?;
        }
        let input = match self.steps.read_head(entry) {
            Ok(input) => input,
            Err(error) => return outlet.notice(Notice::Unopened(entry, error)),
        };
        outlet.make_room(input.text_size())?;
        if outlet.is_first() && !input.ended {
            outlet.wait_for_turn()?;
        }
        let threads = if outlet.has_turn() && !input.ended { self.threads } else { 1 };
        let (source, cutter) = match self.steps.open(entry, input) {
            Ok(opened) => opened,
            Err(error) => return outlet.notice(Notice::Unopened(entry, error)),
        };
        let source = Arc::new(source);
        outlet.notice(Notice::Begun(source.clone()))?;
        let error = self.read_chunks(&source, cutter, threads, outlet, scratch)?;
        outlet.notice(Notice::Ended(entry, source, error))
    }

    /// If the run goes on, this also returns any error that ended the file.
    fn read_chunks(
        &self,
        source: &SourceFile,
        cutter: Box<dyn Cutter>,
        threads: usize,
        outlet: &mut Outlet<P>,
        scratch: &mut Scratch<P>,
    ) -> ControlFlow<(), Option<Error>> {
        let file = OpenFile {
            source,
            feed: Mutex::new(Feed { cutter, next_ticket: Some(0) }),
            place: Turnstile::new(Place::default()),
            exit: Turnstile::new(Exit { outlet, error: None, has_run_ended: false }),
        };
        let work = |scratch: &mut Scratch<P>| while self.read_chunk(&file, scratch).is_some() {};
        on_workers(threads, scratch, work, || file.close());
        let exit = file.exit.into_inner();
        if exit.has_run_ended { Break(()) } else { Continue(exit.error) }
    }

    /// Takes one chunk all the way. Returns `None` when this thread has no more to do for the file.
    fn read_chunk(&self, file: &OpenFile<P>, scratch: &mut Scratch<P>) -> Option<()> {
        let ticket = self.cut(&mut lock(&file.feed), scratch)?;
        let size = self.steps.decode(file.source, scratch);
        let place = file.place.pass(ticket, |place| place.advance(size))?;
        let mut spill = |piece: &mut P, bytes: usize| {
            file.exit.visit(ticket, |exit| exit.spill(piece, bytes)).unwrap_or(Break(()))
        };
        let tally = self.steps.check_and_render(file.source, place, scratch, &mut spill);
        let flow = file.exit.pass(ticket, |exit| exit.take(tally, scratch))?;
        if flow.is_break() {
            file.close();
        }
        flow.continue_value()
    }

    /// Cuts the next chunk into `scratch`, and returns its ticket.
    fn cut(&self, feed: &mut Feed, scratch: &mut Scratch<P>) -> Option<usize> {
        let ticket = feed.next_ticket.take()?;
        if !self.steps.cut(&mut *feed.cutter, scratch) {
            return None;
        }
        if scratch.error.is_none() {
            feed.next_ticket = Some(ticket + 1);
        }
        Some(ticket)
    }
}

impl<P> OpenFile<'_, '_, '_, P> {
    /// Sends away the threads that wait with later chunks.
    fn close(&self) {
        self.place.close();
        self.exit.close();
    }
}

/// Both methods return whether the file goes on.
impl<P: Default> Exit<'_, '_, '_, P> {
    fn spill(&mut self, piece: &mut P, bytes: usize) -> ControlFlow<()> {
        self.flow()?;
        self.has_run_ended = self.outlet.make_room(Some(bytes as u64)).is_break()
            || self.outlet.piece(None, piece).is_break();
        self.flow()
    }

    fn take(&mut self, tally: Tally, scratch: &mut Scratch<P>) -> ControlFlow<()> {
        self.flow()?;
        self.has_run_ended = self.outlet.piece(Some(tally), &mut scratch.piece).is_break();
        self.error = scratch.error.take();
        self.flow()
    }

    fn flow(&self) -> ControlFlow<()> {
        if self.has_run_ended || self.error.is_some() { Break(()) } else { Continue(()) }
    }
}
