//! Writes the contained records in the input's own format.

mod clip;
mod destination;
mod splice;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::batch::Batch;
use crate::checker::{UNCOUNTED, is_outside};
use crate::driver::{self, Event, Render};
use crate::error::{Error, Result};
use crate::format::has_extension;
use crate::input::{extension, is_stdin};
use crate::nearest::union;
use crate::options::{Against, Needs, Options};
use crate::outers;
use crate::output::is_same_file;
use crate::record::{Domain, Mark, Selection};
use crate::report::{Images, Report};
use destination::{Destination, Share};

const LOST_A_LABEL: u8 = 1;
const KEPT_A_LABEL: u8 = 2;

#[derive(Clone, Debug, Default)]
pub struct FilterOptions {
    /// `None` is standard output.
    pub output: Option<PathBuf>,
    pub rejects: Option<PathBuf>,
    pub clip: bool,
    /// How many of the worst records the report keeps, with the spread of overshoots.
    pub worst: usize,
}

/// What became of the records.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Filtered {
    /// As they were.
    pub kept: u64,
    pub clipped: u64,
    pub dropped: u64,
    /// Of the dropped, those that went only because an element around them did.
    pub dropped_within: u64,
    /// Of the clipped, those with a mask or keypoints, which were not cut.
    pub clipped_with_masks: u64,
    pub emptied_images: u64,
    /// Of the dropped, those that were outside and could have been clipped.
    #[serde(skip)]
    pub clippable: u64,
}

impl Filtered {
    fn add(&mut self, other: &Self) {
        self.kept += other.kept;
        self.clipped += other.clipped;
        self.dropped += other.dropped;
        self.dropped_within += other.dropped_within;
        self.clipped_with_masks += other.clipped_with_masks;
        self.clippable += other.clippable;
    }
}

/// Any file that cannot be read fails the run, and no output file appears.
pub fn filter(path: &Path, options: &Options, how: &FilterOptions) -> Result<(Report, Filtered)> {
    let (clip, worst, spread) = (how.clip, how.worst, how.worst > 0);
    let needs =
        Needs { clip, worst, spread, explain: clip || spread, rewrite: true, ..Needs::default() };
    let options = Options { needs, ..options.clone() };
    let output = how.output.as_deref().unwrap_or(Path::new("-"));
    if how.rejects.as_deref().is_some_and(|rejects| is_same_file(rejects, output)) {
        return Err(Error::new("the output and --rejects are the same; name two files"));
    }
    let inputs = options.inputs(&[path.into()]);
    let targets = std::iter::once(output).chain(how.rejects.as_deref());
    let open =
        |target| Destination::new(path, Some(target).filter(|t: &&Path| !is_stdin(t)), &inputs);
    let mut destinations = targets.map(open).collect::<Result<Vec<_>>>()?;

    let (mut filtered, mut images) = (Filtered::default(), Images::default());
    let mut misnamed = None;
    let sorter = Sorter { options: &options, has_rejects: how.rejects.is_some() };
    let write = |event: Event<Sorted>| match event {
        Event::Begin(source) => {
            misnamed =
                source.relative.is_none().then(|| misnamed_output(output, source.format)).flatten();
            destinations.iter_mut().try_for_each(|to| to.begin(source))
        }
        Event::Piece(piece) => {
            filtered.add(&piece.filtered);
            images.add(std::mem::take(&mut piece.images));
            destinations
                .iter_mut()
                .zip(&mut piece.shares)
                .try_for_each(|(to, share)| to.take(share))
        }
        Event::End(source) => {
            filtered.emptied_images += images.take(LOST_A_LABEL).0;
            destinations.iter_mut().try_for_each(|to| to.end(source))
        }
        Event::Companion(file) => destinations.iter_mut().try_for_each(|to| to.copy(file)),
        Event::Failed(error) => Err(error.clone()),
    };
    let mut report =
        driver::run(&inputs[..1], &options, &outers::checker(&options)?, &sorter, write)?;
    report.hints.extend(misnamed);
    // Both are written in full before either appears.
    let closed = destinations.into_iter().map(Destination::close).collect::<Result<Vec<_>>>()?;
    closed
        .into_iter()
        .flatten()
        .rev()
        .try_for_each(|(staged, sidecars)| staged.commit(sidecars))?;
    Ok((report, filtered))
}

/// A hint, if the output's name promises another format.
fn misnamed_output(output: &Path, format: &str) -> Option<String> {
    let ending = extension(output);
    (has_extension(&ending, None) && !has_extension(&ending, Some(format))).then(|| {
        format!("The output is named .{ending}, but is {format} like the input: boxnest does not convert formats.")
    })
}

struct Sorter<'a> {
    options: &'a Options,
    has_rejects: bool,
}

#[derive(Default)]
struct Sorted {
    /// For the output, and for the rejects.
    shares: [Share; 2],
    filtered: Filtered,
    images: Images,
}

impl Render for Sorter<'_> {
    type Piece = Sorted;

    fn render(&self, batch: &Batch, piece: &mut Sorted) -> Result<()> {
        piece.shares.iter_mut().for_each(|share| share.reset(batch));
        piece.filtered = Filtered::default();
        self.refuse_faults_of_the_file(batch)?;
        let mut keep: Vec<bool> =
            batch.checks.bits.iter().map(|bits| bits & !UNCOUNTED == 0).collect();
        let edits = match self.options.needs.clip {
            true => clip::clip(batch, self.options, &mut keep, &mut piece.filtered),
            false => Vec::new(),
        };
        count(batch, &mut keep, piece);

        let [kept, rejected] = &mut piece.shares;
        fill(kept, batch, &keep, edits);
        if self.has_rejects {
            // The rejects need the elements around them too.
            let mut reject: Vec<bool> = keep.iter().map(|keep| !keep).collect();
            for (index, details) in batch.records.details.iter().enumerate().rev() {
                if let Some(parent) = details.parent {
                    reject[parent as usize] |= reject[index];
                }
            }
            fill(rejected, batch, &reject, Vec::new());
        }
        Ok(())
    }
}

impl Sorter<'_> {
    fn refuse_faults_of_the_file(&self, batch: &Batch) -> Result<()> {
        let traits = &batch.source.traits;
        if self.options.needs.clip && (!traits.has_boxes || traits.rewriter.is_some()) {
            let format = batch.source.format;
            return Err(Error::new(format!(
                "--clip rewrites boxes in text, and cannot cut what this {format} file holds; leave \
                 it out to drop the records that are outside"
            )));
        }
        let mut bad_frames = batch.records.marked(Mark::BadFrame);
        let Some(index) = bad_frames.find(|&index| batch.checks.bits[index] != UNCOUNTED) else {
            return Ok(());
        };
        let finding = batch.finding(index);
        let frame = finding
            .image
            .or(finding.outer_id)
            .map(|name| format!(" of {name}"))
            .unwrap_or_default();
        let other = if self.options.against == Against::Own { ", or give --outer" } else { "" };
        Err(Error::new(format!(
            "the size{frame} is missing or has no area. The frame is at fault and not its boxes, so \
             none are dropped: correct the size{other}"
        ))
        .at(batch.records.spans[index].start()))
    }
}

/// Drops what lies within dropped elements, and counts.
fn count(batch: &Batch, keep: &mut [bool], Sorted { filtered, images, .. }: &mut Sorted) {
    let (bits, traits) = (&batch.checks.bits, &batch.source.traits);
    let on_images = matches!(traits.domain, Domain::Pixels | Domain::Normalised);
    let mut uncounted_kept = 0;
    for (index, details) in batch.records.details.iter().enumerate() {
        if keep[index] && details.parent.is_some_and(|parent| !keep[parent as usize]) {
            keep[index] = false;
            filtered.dropped_within += 1;
        }
        uncounted_kept += u64::from(keep[index] && bits[index] == UNCOUNTED);
        if on_images {
            images.note(details.image_key, if keep[index] { KEPT_A_LABEL } else { LOST_A_LABEL });
        }
    }
    let kept = keep.iter().filter(|&&keep| keep).count() as u64;
    filtered.dropped = keep.len() as u64 - kept;
    filtered.kept = kept - uncounted_kept - filtered.clipped;
    if traits.has_boxes && traits.domain != Domain::Plane {
        filtered.clippable = bits.iter().filter(|&&bits| is_outside(bits)).count() as u64;
    }
}

fn fill(share: &mut Share, batch: &Batch, keep: &[bool], edits: Vec<splice::Edit>) {
    share.records = keep.iter().filter(|&&keep| keep).count();
    if batch.source.traits.rewriter.is_none() {
        return splice::splice(batch, keep, edits, &mut share.text);
    }
    let kept =
        batch.records.inners.iter().zip(keep).filter(|(inner, keep)| **keep && !inner[0].is_nan());
    share.selection =
        Selection { rows: keep.into(), extent: kept.map(|(inner, _)| *inner).reduce(union) };
}
