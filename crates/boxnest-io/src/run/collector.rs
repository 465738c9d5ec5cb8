//! The ordered end of a run, where the report is added up and the output is written.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::check::SourceFile;
use crate::model::{Error, ErrorKind, Result, Watch};
use crate::report::{Report, Tally, WorstThreshold};
use crate::source::{Entry, is_stdin};

/// What a command does with its files and their pieces of output, which come in the order of the
/// input. An error from any of these methods ends the run.
pub trait Receiver<P>: Send {
    fn begin(&mut self, _source: &Arc<SourceFile>) -> Result<()> {
        Ok(())
    }

    /// The piece is used again for a later chunk, with whatever is left in it.
    fn take(&mut self, piece: &mut P) -> Result<()>;

    fn end(&mut self, _source: &SourceFile) -> Result<()> {
        Ok(())
    }

    /// A file could not be read, or not to its end. By default the run goes on to the next.
    fn fail(&mut self, _error: &Error) -> Result<()> {
        Ok(())
    }

    /// A file is not read, but belongs with those that are.
    fn companion(&mut self, _file: &Entry) -> Result<()> {
        Ok(())
    }

    /// Whether the run may stop here, since the rest of the input is not needed.
    fn has_enough(&self) -> bool {
        false
    }
}

/// What a worker reports about a file, apart from its pieces.
pub enum Notice<'a> {
    Unopened(&'a Entry, Error),
    Begun(Arc<SourceFile>),
    /// The file has been read to its end, or else as far as this error.
    Ended(&'a Entry, Arc<SourceFile>, Option<Error>),
}

pub struct Collector<'a, P> {
    receiver: &'a mut dyn Receiver<P>,
    report: Report,
    threshold: &'a WorstThreshold,
    watch: &'a Watch,
    /// Says whether a doubt has made it pointless to go on.
    must_stop: &'a (dyn Fn(&Report) -> bool + Sync),
    /// The error that ended the run, if one has.
    failure: Option<Error>,
}

impl<'a, P> Collector<'a, P> {
    pub fn new(
        receiver: &'a mut dyn Receiver<P>,
        report: Report,
        threshold: &'a WorstThreshold,
        watch: &'a Watch,
        must_stop: &'a (dyn Fn(&Report) -> bool + Sync),
    ) -> Self {
        Self { receiver, report, threshold, watch, must_stop, failure: None }
    }

    /// Returns whether the run goes on.
    pub fn take_piece(&mut self, tally: Option<Tally>, piece: &mut P) -> ControlFlow<()> {
        if let Some(tally) = tally {
            if let Some(tell) = self.watch.tell_invalid.get() {
                tally.causes.iter().for_each(|(first, count)| tell(first.describe(*count)));
            }
            self.report.add(tally, self.threshold);
        }
        if (self.must_stop)(&self.report) {
            return ControlFlow::Break(());
        }
        let result = self.receiver.take(piece);
        self.go_on_after(result)
    }

    /// Returns whether the run goes on.
    pub fn take_notice(&mut self, notice: Notice) -> ControlFlow<()> {
        let result = match notice {
            Notice::Unopened(entry, error) => self.fail_to_open(entry, error),
            Notice::Begun(source) => {
                self.report.begin_file(&source);
                if (self.must_stop)(&self.report) {
                    return ControlFlow::Break(());
                }
                self.receiver.begin(&source)
            }
            Notice::Ended(entry, source, error) => {
                self.report.end_file(entry, &source);
                match error {
                    Some(error) => self.fail(error),
                    None => self.receiver.end(&source),
                }
            }
        };
        self.go_on_after(result)
    }

    fn go_on_after(&mut self, result: Result<()>) -> ControlFlow<()> {
        self.failure = result.err();
        if self.failure.is_some() || self.receiver.has_enough() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// In a folder, a file that turns out to hold no boxes is passed over.
    fn fail_to_open(&mut self, entry: &Entry, error: Error) -> Result<()> {
        let name = if is_stdin(&entry.path) { "standard input".as_ref() } else { entry.name() };
        let error = error.within(name.display());
        let kind = error.kind;
        let has_no_boxes =
            matches!(kind, ErrorKind::NotLabels | ErrorKind::Companion | ErrorKind::Unrecognised);
        if !(has_no_boxes && entry.is_in_folder()) {
            return self.fail(error);
        }
        self.report.pass_over(entry, error);
        let is_in_found_archive =
            entry.packed.as_ref().is_some_and(|packed| packed.found_as.is_some());
        if kind == ErrorKind::Companion && !is_in_found_archive {
            self.receiver.companion(entry)?;
        }
        Ok(())
    }

    /// Notes that a file could not be read. It is an error only if that ends the run.
    pub fn fail(&mut self, error: Error) -> Result<()> {
        self.watch.fail_if_cancelled()?;
        self.receiver.fail(&error)?;
        self.report.failures.push(error);
        Ok(())
    }

    pub fn finish(self, companions: &[Entry]) -> Result<Report> {
        if let Some(error) = self.failure {
            return Err(error);
        }
        for file in companions.iter().filter(|_| !(self.must_stop)(&self.report)) {
            self.receiver.companion(file)?;
        }
        Ok(self.report)
    }
}
