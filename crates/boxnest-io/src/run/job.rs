//! What a run is to do, and the ways to start it.

use std::path::PathBuf;
use std::sync::Arc;

use super::collector::{Collector, Receiver};
use super::driver::Driver;
use super::steps::Steps;
pub use super::steps::{Render, Spill};
use crate::check::Checker;
use crate::format;
use crate::model::{Doubt, Error, Remark, Result};
use crate::report::{Depth, Report, WorstThreshold};
use crate::source::{
    ArchivePath, Archives, Contents, Entry, PhotoFolder, Wanted, is_named_zip, list_files, patterns,
};
use crate::value::Request;

pub struct Job {
    pub request: Request,
    pub checker: Checker,
    pub photos: Option<PhotoFolder>,
    pub depth: Depth,
    pub threads: usize,
    pub allows_empty: bool,
    pub allow: Vec<Doubt>,
    /// The doubts that the file of outers has raised by itself.
    pub doubts: Vec<Remark>,
    /// Whether the run ends as soon as a doubt is certain, so that it writes nothing to a pipe.
    pub stops_at_doubt: bool,
    pub archives: Arc<Archives>,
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

    /// Puts the files of each archive in its place. This is no part of listing, since that may be done
    /// in another process than reading.
    pub fn unpack(&self, mut contents: Contents) -> Result<Contents> {
        let Request { read, watch, .. } = &self.request;
        let excluded = &patterns(&read.exclude)?;
        let purpose = &|entry: &Entry| format::purpose(entry, read.format.as_deref());
        for entry in std::mem::take(&mut contents.files) {
            let may_be_archive = !entry.is_in_folder() || is_named_zip(&entry.path);
            let Some(path) = may_be_archive.then(|| ArchivePath::of(&entry.path)).flatten() else {
                contents.files.push(entry);
                continue;
            };
            match self.archives.list(
                &path,
                entry.relative().as_deref(),
                &Wanted { excluded, purpose, watch },
            ) {
                Ok(within) => {
                    contents.files.extend(within.files);
                    contents.errors.extend(within.errors);
                    contents.passed_over.merge(within.passed_over);
                    if !entry.is_in_folder() {
                        contents.companions.extend(within.companions);
                        contents.members = within.members;
                    }
                }
                Err(error) => contents.errors.push(error),
            }
        }
        Ok(contents)
    }

    /// Reads the files. The report that this returns has yet to be finished.
    pub fn read<P: Default + Send>(
        &self,
        contents: Contents,
        render: &Render<P>,
        receiver: &mut dyn Receiver<P>,
    ) -> Result<Report> {
        let contents = self.unpack(contents)?;
        let mut report = Report::new(contents.passed_over, self.depth.worst);
        report.photos = self.photos.as_ref().map(|_| Default::default());
        report.archives = self.photos.as_ref().map(|_| self.archives.clone());
        let threshold = WorstThreshold::default();
        let must_stop = |report: &Report| self.must_stop(report);
        let mut collector =
            Collector::new(receiver, report, &threshold, &self.request.watch, &must_stop);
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

    fn must_stop(&self, report: &Report) -> bool {
        let is_in_doubt = || {
            !self.doubts.is_empty() || report.early_doubt(&self.checker, &self.request).is_some()
        };
        self.stops_at_doubt && !self.allow.contains(&Doubt::TwoSystems) && is_in_doubt()
    }

    /// Adds the remarks to a report, and returns the faults that show only once all files are read.
    pub fn finish(&self, report: &mut Report) -> Vec<Error> {
        let faults = report.finish(&self.checker, &self.request, &self.allow, self.allows_empty);
        let formats: Vec<_> = report.read_as.iter().map(|reading| &reading.format[..]).collect();
        let in_vain =
            format::options_without_effect(&self.request.read, &formats, report.has_listed_rows);
        for remark in self.doubts.iter().cloned().chain(in_vain) {
            report.remarks.add(remark, &self.allow);
        }
        // A run that was stopped has not seen all that it would have.
        if self.must_stop(report) { Vec::new() } else { faults }
    }
}
