//! What a run found: counts, the worst records and hints.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::abilities::Abilities;
use super::counts::{Counts, Spread};
use super::field_search::FieldSearch;
use super::finding::Finding;
use super::hints::{Evidence, Run};
use super::images::{Images, Swapped};
use super::overview::Overview;
use super::photos::Photos;
use super::read_as::{ReadAs, add_reading};
use super::remarks::Remarks;
use super::systems::Systems;
use super::tally::{INVALID_KEPT, MOST_KINDS, Tally};
use super::worst::{Worst, WorstThreshold};
use crate::check::{Checker, SourceFile};
use crate::model::{Crs, Doubt, Error, ErrorKind, FileInfo, Remark, Unchecked, message};
use crate::source::{Archives, Entry, PassedOver, Purpose, extension};
use crate::value::Request;
use rustc_hash::FxHashMap;

/// The further readings of one file that are named.
const MOST_READINGS: usize = 8;

/// What a whole run comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Passed,
    SomeOutside,
    /// A record is invalid, or a file could not be read. This goes before anything that is outside.
    SomeUnchecked,
    /// Nothing is outside, but there is a doubt.
    InDoubt,
    NothingChecked,
}

/// Its serialised form is for merging the tasks of a split scan, and leaves the records out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub counts: Counts,
    #[serde(skip)]
    pub spread: Spread,
    #[serde(skip)]
    pub overview: Overview,
    /// The first of the invalid records.
    #[serde(skip)]
    pub invalid: Vec<Finding>,
    /// The first reasons why records are invalid, each with the first that has it and their number.
    #[serde(skip)]
    pub causes: Vec<(Finding, u64)>,
    pub read_as: Vec<ReadAs>,
    pub abilities: Abilities,
    /// This is set if images were read.
    pub photos: Option<Photos>,
    /// Keeps the images that were unpacked, for a page that shows them.
    #[serde(skip)]
    pub archives: Option<Arc<Archives>>,
    pub remarks: Remarks,
    /// Whether the rows of some file have lists of boxes.
    pub has_listed_rows: bool,
    systems: Systems,
    /// Whether an index let some records go unread.
    has_skipped: bool,
    /// Files that were read, in whole or in part.
    pub files: u64,
    /// Files in folders that hold no boxes, such as images.
    pub passed_over: PassedOver,
    /// The first of those that could have held some, and had to be opened to tell.
    pub(super) passed_over_names: Vec<String>,
    /// One for each file that could not be read to its end.
    pub failures: Vec<Error>,
    /// Whether each record was checked in an outer of its own.
    pub has_own_outers: bool,
    /// What the numbers of the files measure, in words.
    pub units: BTreeSet<String>,
    pub y_down: bool,
    /// Whether y runs down in some files and up in others.
    pub(super) has_both_directions: bool,
    #[serde(skip)]
    worst: Worst,
    worst_wanted: usize,
    evidence: Evidence,
    swapped: Swapped,
    fields: FieldSearch,
    /// The kinds of the records that `--only` left out.
    other_kinds: BTreeSet<String>,
    allows_empty: bool,
    /// What is left unchecked in the file that is being read.
    #[serde(skip)]
    unchecked: BTreeSet<Unchecked>,
    /// The further ways in which the records of that file are read.
    #[serde(skip)]
    other_readings: BTreeSet<String>,
    /// The images of the file being read.
    #[serde(skip)]
    images: Images,
    /// The folders and extensions of the files that were read.
    kinds_read: BTreeSet<(String, String)>,
    unrecognised: Vec<(Entry, Error)>,
}

fn kind(path: &Path) -> (String, String) {
    (path.parent().unwrap_or(path).to_string_lossy().into(), extension(path))
}

impl Report {
    pub fn new(passed_over: PassedOver, worst_wanted: usize) -> Self {
        Self { passed_over, worst_wanted, ..Self::default() }
    }

    /// Up to `count` of the records that stick out furthest.
    pub fn worst(&self, count: usize) -> impl Iterator<Item = &Finding> {
        self.worst.top(count)
    }

    /// The first of the records that are outside since no outer has their key.
    pub fn without_outer(&self) -> impl Iterator<Item = &Finding> {
        self.worst.without_outer()
    }

    /// The one rule for whether a scan passes.
    pub fn conclusion(&self) -> Conclusion {
        let Counts { contained, outside, invalid, .. } = self.counts;
        if invalid > 0 || !self.failures.is_empty() {
            Conclusion::SomeUnchecked
        } else if outside > 0 {
            Conclusion::SomeOutside
        } else if !self.remarks.doubts.is_empty() {
            Conclusion::InDoubt
        } else if contained > 0 || self.allows_empty {
            Conclusion::Passed
        } else {
            Conclusion::NothingChecked
        }
    }

    pub fn passes(&self) -> bool {
        self.conclusion() == Conclusion::Passed
    }

    /// Each reason why files could not be read, with the first that has it and their number.
    pub fn failure_causes(&self) -> Vec<(&Error, u64)> {
        let mut causes = Vec::new();
        let mut places = FxHashMap::default();
        for failure in &self.failures {
            let place = *places.entry(&failure.message).or_insert_with(|| {
                causes.push((failure, 0));
                causes.len() - 1
            });
            causes[place].1 += 1;
        }
        causes
    }

    /// The coordinate system of the records, as their first file has it.
    pub fn crs(&self) -> Option<&Crs> {
        self.systems.first().map(|file| &file.crs)
    }

    /// A doubt that is certain already, however the rest of the input turns out.
    pub fn early_doubt(&self, checker: &Checker, request: &Request) -> Option<Remark> {
        self.systems.doubt(checker, request)
    }

    pub fn begin_file(&mut self, source: &SourceFile) {
        self.systems.begin_file(source);
        self.abilities.add_file(&source.info);
        self.has_listed_rows |= source.info.beside.is_some();
        self.has_skipped |= source.info.skipped.is_some_and(|count| count > 0);
    }

    pub fn add(&mut self, tally: Tally, threshold: &WorstThreshold) {
        self.systems.see(tally.could_be_degrees);
        self.counts.add(&tally.counts);
        self.spread.add(tally.spread);
        self.overview.add(tally.overview);
        self.evidence.add(tally.evidence);
        self.images.add(tally.images);
        if let Some(photos) = &mut self.photos {
            photos.add(tally.photos);
        }
        self.fields.add(tally.fields);
        let room = self.worst_wanted.max(INVALID_KEPT) - self.invalid.len();
        self.invalid.extend(tally.invalid.into_iter().take(room));
        for (first, count) in tally.causes {
            // Each missing image is a cause of its own, and those must leave room for the others.
            let alike =
                self.causes.iter().filter(|(it, _)| it.lacks_image() == first.lacks_image());
            match self.causes.iter().position(|(known, _)| known.errors == first.errors) {
                Some(known) => self.causes[known].1 += count,
                None if alike.count() < self.worst_wanted.clamp(INVALID_KEPT, 1000) => {
                    self.causes.push((first, count))
                }
                None => {}
            }
        }
        self.unchecked.extend(tally.unchecked.iter());
        let room = MOST_READINGS.saturating_sub(self.other_readings.len());
        self.other_readings.extend(tally.other_readings.into_iter().take(room));
        self.other_kinds.extend(
            tally.other_kinds.into_iter().take(MOST_KINDS.saturating_sub(self.other_kinds.len())),
        );
        self.worst.add(tally.worst, self.worst_wanted, threshold);
    }

    /// Adds the unfinished report on the files that follow.
    pub fn merge(&mut self, later: Self) {
        self.counts.add(&later.counts);
        self.evidence.add(later.evidence);
        self.swapped.add(later.swapped);
        self.systems.merge(later.systems);
        self.has_listed_rows |= later.has_listed_rows;
        if let Some(photos) = later.photos {
            self.photos.get_or_insert_default().add(photos);
        }
        self.fields.add(later.fields);
        self.other_kinds.extend(later.other_kinds);
        for reading in &later.read_as {
            add_reading(
                &mut self.read_as,
                reading.words(),
                reading.files,
                reading.unchecked.iter().copied(),
            );
        }
        self.files += later.files;
        self.passed_over.merge(later.passed_over);
        self.failures.extend(later.failures);
        self.kinds_read.extend(later.kinds_read);
        self.unrecognised.extend(later.unrecognised);
    }

    pub fn end_file(&mut self, entry: &Entry, source: &SourceFile) {
        self.has_both_directions |= self.files > 0 && self.y_down != source.y_down;
        self.files += 1;
        self.systems.end_file();
        let units = source.info.units();
        if !self.units.contains(&*units) {
            self.units.insert(units.into());
        }
        self.y_down = source.y_down;
        self.swapped.end_file(&mut self.images);
        let FileInfo { format, inner, outer, unchecked, .. } = &source.info;
        self.unchecked.extend(unchecked.iter());
        let mut inner = inner.clone();
        for other in std::mem::take(&mut self.other_readings) {
            *inner.to_mut() += &format!("; or {other}");
        }
        add_reading(
            &mut self.read_as,
            [format, &inner, outer],
            1,
            std::mem::take(&mut self.unchecked),
        );
        if entry.is_in_folder() {
            self.kinds_read.insert(kind(entry.name()));
        }
    }

    pub fn pass_over(&mut self, entry: &Entry, why: Error) {
        self.passed_over.add(entry.kind());
        if self.passed_over_names.len() < 3 && entry.purpose != Purpose::Unknown {
            self.passed_over_names.push(entry.name().display().to_string());
        }
        if why.kind == ErrorKind::Unrecognised {
            self.unrecognised.push((entry.clone(), why));
        }
    }

    fn find_remarks(&self, checker: &Checker, request: &Request) -> Vec<Remark> {
        let Self { counts, files, systems, has_skipped, .. } = self;
        let run =
            Run { counts, files: *files, checker, request, systems, has_skipped: *has_skipped };
        let mut remarks = self.evidence.remarks(&run);
        let needs = request.needs;
        let drops_labels = needs.rewrite && !(needs.clip || needs.mark || request.read.no_exif);
        match &self.photos {
            Some(photos) => remarks.extend(photos.remarks()),
            None => remarks.extend(self.swapped.remark(drops_labels)),
        }
        remarks
    }

    /// Returns the faults that show only at the end: a file without boxes is one if it lies among
    /// label files of its kind, or if there are no others.
    pub fn finish(
        &mut self,
        checker: &Checker,
        request: &Request,
        allow: &[Doubt],
        allows_empty: bool,
    ) -> Vec<Error> {
        self.worst.finish(self.worst_wanted);
        self.has_own_outers = checker.is_own();
        self.allows_empty = allows_empty;
        for remark in self.find_remarks(checker, request) {
            self.remarks.add(remark, allow);
        }
        if checker.outers().is_some_and(|outers| outers.list.has_other_shapes) {
            self.read_as.iter_mut().for_each(|it| _ = it.unchecked.insert(Unchecked::OuterShapes));
        }
        // Outers are asked for fields that they need not have.
        let fields = if request.needs.outers { &[][..] } else { request.required_fields() };
        let is_fault = |file: &Entry| {
            self.files == 0
                || self.kinds_read.contains(&kind(file.name()))
                || file.purpose == Purpose::Labels
        };
        let mut unrecognised = std::mem::take(&mut self.unrecognised);
        unrecognised.retain(|(file, _)| is_fault(file));
        let mut faults = Vec::new();
        for (file, error) in unrecognised {
            self.passed_over.remove(&file.kind());
            self.passed_over_names.clear();
            faults.push(error);
        }
        faults.extend(self.fields.refuse_missing(fields).err());
        if self.counts.total == 0 && !self.other_kinds.is_empty() && !allows_empty {
            let kinds = Vec::from_iter(std::mem::take(&mut self.other_kinds)).join(", ");
            faults.push(Error::new(message!(
                "`--only` names no kind that the input has, so nothing was checked; it has {}",
                kinds
            )));
        }
        faults
    }
}
