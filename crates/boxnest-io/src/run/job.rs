//! What a run is to do, and the ways to start it.

use std::path::PathBuf;

use super::collector::{Collector, Receiver};
use super::driver::Driver;
use super::steps::Steps;
pub use super::steps::{Render, Spill};
use crate::check::Checker;
use crate::format;
use crate::model::{Error, Result};
use crate::report::{Depth, Report, WorstThreshold};
use crate::source::{Contents, PhotoFolder, list_files};
use crate::value::Request;

pub struct Job {
    pub request: Request,
    pub checker: Checker,
    pub photos: Option<PhotoFolder>,
    pub depth: Depth,
    pub threads: usize,
    pub allows_empty: bool,
}

impl Job {
    /// Lists the files, reads them, and finishes the report.
    pub fn run<P: Default + Send>(
        &self,
        paths: &[PathBuf],
        render: &Render<P>,
        receiver: &mut dyn Receiver<P>,
    ) -> Result<Report> {
        let mut report = self.read(self.list(paths)?, render, receiver)?;
        for error in self.finish(&mut report) {
            receiver.fail(&error)?;
            report.failures.push(error);
        }
        Ok(report)
    }

    pub fn list(&self, paths: &[PathBuf]) -> Result<Contents> {
        let Request { read, watch, .. } = &self.request;
        let wanted_format = read.format.as_deref();
        list_files(paths, read, watch, |entry| format::purpose(entry, wanted_format))
    }

    /// Reads the files. The report that this returns has yet to be finished.
    pub fn read<P: Default + Send>(
        &self,
        contents: Contents,
        render: &Render<P>,
        receiver: &mut dyn Receiver<P>,
    ) -> Result<Report> {
        let mut report = Report::new(contents.passed_over, self.depth.worst);
        report.photos = self.photos.as_ref().map(|_| Default::default());
        let threshold = WorstThreshold::default();
        let mut collector = Collector::new(receiver, report, &threshold, &self.request.watch);
        for error in contents.errors {
            collector.fail(error)?;
        }
        let steps = Steps {
            request: &self.request,
            checker: &self.checker,
            photos: self.photos.as_ref(),
            depth: self.depth,
            threshold: &threshold,
            render,
        };
        let driver = Driver { steps, threads: self.threads };
        let collector = driver.read_files(&contents.files, collector);
        collector.finish(&contents.companions)
    }

    /// Adds the hints to a report, and returns the faults that show only once all files are read.
    pub fn finish(&self, report: &mut Report) -> Vec<Error> {
        // Outers are asked for fields that they need not have.
        let needed = if self.request.needs.outers { &[][..] } else { &self.request.fields };
        let faults = report.finish(&self.checker, needed, self.allows_empty);
        let formats: Vec<_> = report.read_as.iter().map(|reading| &reading.format[..]).collect();
        report.hints.extend(format::options_without_effect(&self.request.read, &formats));
        faults
    }
}
