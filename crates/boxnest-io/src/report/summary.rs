//! What a run found: counts, the worst records and hints.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::finding::Finding;
use super::hints::hints;
use super::images::Images;
use super::tally::{Counts, INVALID_KEPT, Spread, Tally, WorstThreshold};
use crate::check::{Checker, SourceFile};
use crate::model::{Error, ErrorKind, Message};
use crate::source::{Entry, Purpose, extension};
use crate::value::count_of;

/// Its serialised form is for merging the shares of a scan, and leaves the records out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub counts: Counts,
    #[serde(skip)]
    pub spread: Spread,
    /// The first of the invalid records.
    #[serde(skip)]
    pub invalid: Vec<Finding>,
    pub hints: Vec<Message>,
    /// Files that were read, in whole or in part.
    pub files: u64,
    /// Files in folders that hold no boxes, such as images.
    pub passed_over: u64,
    /// Those of them that had to be opened to tell.
    pub passed_over_names: Vec<String>,
    /// One for each file that could not be read to its end.
    pub failures: Vec<Error>,
    pub y_down: bool,
    /// By their greatest overshoot, from the worst.
    #[serde(skip)]
    worst: Vec<(f64, Finding)>,
    worst_wanted: usize,
    evidence: Evidence,
    /// The images of the file being read.
    #[serde(skip)]
    images: Images,
    /// The folders and extensions of the files that were read.
    kinds_read: BTreeSet<(PathBuf, String)>,
    unrecognised: Vec<(Entry, Error)>,
}

fn kind(path: &Path) -> (PathBuf, String) {
    (path.parent().unwrap_or(path).into(), extension(path))
}

impl Report {
    pub fn new(passed_over: u64, worst_wanted: usize) -> Self {
        Self { passed_over, worst_wanted, ..Self::default() }
    }

    /// The records that stick out furthest, from the worst.
    pub fn worst(&self) -> impl ExactSizeIterator<Item = &Finding> {
        self.worst.iter().map(|(_, finding)| finding)
    }

    /// Whether any record got a verdict.
    pub fn has_verdicts(&self) -> bool {
        self.counts.contained + self.counts.outside > 0
    }

    /// Whether something was checked, and nothing is outside, invalid or unreadable.
    pub fn passes(&self) -> bool {
        let counts = &self.counts;
        counts.contained > 0 && counts.outside + counts.invalid == 0 && self.failures.is_empty()
    }

    /// The counts in a sentence.
    pub fn headline(&self) -> String {
        let Counts { total, contained, outside, invalid, empty, .. } = self.counts;
        let mut text = format!("{} of {}", count_of(contained, ""), count_of(total, "record"));
        if self.files > 1 {
            text += &format!(" in {}", count_of(self.files, "file"));
        }
        text += if contained == 1 || total == 1 { " lies inside" } else { " lie inside" };
        let others = [(outside, "outside"), (invalid, "invalid"), (empty, "empty")];
        for (nth, (count, outcome)) in others.into_iter().filter(|other| other.0 > 0).enumerate() {
            text +=
                &format!("{} {} {outcome}", if nth == 0 { ";" } else { "," }, count_of(count, ""));
        }
        if !self.failures.is_empty() {
            text +=
                &format!("; {} could not be read", count_of(self.failures.len() as u64, "file"));
        }
        text + "."
    }

    pub fn add(&mut self, tally: Tally, threshold: &WorstThreshold) {
        self.counts.add(&tally.counts);
        self.spread.add(tally.spread);
        self.evidence.add(tally.evidence);
        self.images.add(tally.images);
        let room = self.worst_wanted.max(INVALID_KEPT) - self.invalid.len();
        self.invalid.extend(tally.invalid.into_iter().take(room));
        self.worst.extend(tally.worst);
        if self.worst.len() / 2 > self.worst_wanted {
            self.rank_worst();
            self.worst.last().inspect(|(least, _)| threshold.raise(*least));
        }
    }

    /// Adds the unfinished report on the files that follow.
    pub fn merge(&mut self, later: Self) {
        self.counts.add(&later.counts);
        self.evidence.add(later.evidence);
        self.files += later.files;
        self.passed_over += later.passed_over;
        self.failures.extend(later.failures);
        self.kinds_read.extend(later.kinds_read);
        self.unrecognised.extend(later.unrecognised);
    }

    /// The sort is stable, so of equal overshoots the earlier record wins on any number of threads.
    fn rank_worst(&mut self) {
        self.worst.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.worst.truncate(self.worst_wanted);
    }

    pub fn end_file(&mut self, entry: &Entry, source: &SourceFile, checker: &Checker) {
        self.files += 1;
        self.y_down = source.y_down;
        self.evidence.end_file(&mut self.images, source, checker);
        if entry.is_in_folder() {
            self.kinds_read.insert(kind(&entry.path));
        }
    }

    pub fn pass_over(&mut self, entry: &Entry, why: Error) {
        self.passed_over += 1;
        if self.passed_over_names.len() < 3 {
            self.passed_over_names.push(entry.path.display().to_string());
        }
        if why.kind == ErrorKind::Unrecognised {
            self.unrecognised.push((entry.clone(), why));
        }
    }

    /// Returns the faults that show only at the end: a file without boxes is one if it lies among
    /// label files of its kind, or if there are no others.
    pub fn finish(&mut self, checker: &Checker) -> Vec<Error> {
        self.rank_worst();
        self.hints = hints(&self.evidence, &self.counts, checker);
        let is_fault = |file: &Entry| {
            self.files == 0
                || self.kinds_read.contains(&kind(&file.path))
                || file.purpose == Purpose::Labels
        };
        let unrecognised = std::mem::take(&mut self.unrecognised).into_iter();
        let faults: Vec<_> = unrecognised.filter(|(file, _)| is_fault(file)).map(|f| f.1).collect();
        if !faults.is_empty() {
            self.passed_over -= faults.len() as u64;
            self.passed_over_names.clear();
        }
        faults
    }
}
