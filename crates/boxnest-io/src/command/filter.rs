//! Writes the contained records in the input's own format.

use std::path::Path;

use super::fields::find_fields;
use super::job::prepare;
use super::links::images_to_link;
use super::swapped::SwappedFrames;
use crate::check::{Batch, Search};
use crate::format::{self, has_extension};
use crate::model::{Error, InFile, Message, Position, Result, message};
use crate::report::{Detail, Images, Report};
use crate::run::{Event, Spill};
use crate::sink::{
    Destination, Filtered, LOST_A_LABEL, Pending, Sorted, Sorter, Twins, is_same_file,
};
use crate::source::{extension, is_stdin};
use crate::value::{Against, FilterOptions, Needs, Options};

/// Any file that cannot be read fails the run. No output file appears until it is committed.
pub fn filter(
    path: &Path,
    options: &Options,
    how: &FilterOptions,
    detail: Detail,
) -> Result<(Report, Filtered, Pending)> {
    refuse_contradictions(options, how)?;
    let output = how.output.as_deref().unwrap_or(Path::new("-"));
    if how.rejects.as_deref().is_some_and(|rejects| is_same_file(rejects, output)) {
        return Err(Error::new(message!(
            "the output and `--rejects` are the same; name two files"
        )));
    }
    let inputs = options.inputs(&[path.into()]);
    let targets = std::iter::once(output).chain(how.rejects.as_deref());
    let open =
        |target| Destination::new(path, Some(target).filter(|t: &&Path| !is_stdin(t)), &inputs);
    let mut destinations = targets.map(open).collect::<Result<Vec<_>>>()?;

    let needs = Needs { clip: how.clip, grow: how.grow, rewrite: true, ..Needs::default() };
    let search = if how.clip || how.min_inside.is_some() || detail.spread {
        Search::FirstOrNearest
    } else {
        Search::First
    };
    let mut job = prepare(options, needs, search, detail)?;
    job.request.window = job.checker.extent().filter(|_| how.trust_index);
    find_fields(&job, &inputs[..1])?;

    let mut filtered = Filtered::default();
    let mut images = Images::default();
    let mut misnamed = None;
    let mut unindexed = None;
    let mut twins = Twins::default();
    let links = if how.link_images { images_to_link(path, options)? } else { Vec::new() };
    let swapped = SwappedFrames::new(&job);
    let sorter = Sorter { how, against: job.request.against };
    let mut write = |event: Event<Sorted>| match event {
        Event::Begin(source) => {
            twins = Twins::default();
            filtered.skipped += source.info.skipped.unwrap_or(0);
            if how.trust_index && source.info.skipped.is_none() {
                unindexed.get_or_insert(source.name.clone());
            }
            misnamed = source
                .relative
                .is_none()
                .then(|| misnamed_output(output, source.info.format))
                .flatten();
            destinations.iter_mut().try_for_each(|to| to.begin(source))
        }
        Event::Piece(piece) => {
            twins.add(std::mem::take(&mut piece.twins)).in_file(path)?;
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
        Event::Companion(file) => destinations
            .iter_mut()
            .try_for_each(|to| to.copy(file, |new| format::relocate(file, path, new))),
        Event::Failed(error) => Err(error.clone()),
    };
    let sort = |batch: &Batch, piece: &mut Sorted, _: &mut Spill<_>| {
        let spared = swapped.as_ref().map(|swapped| swapped.records(batch)).transpose()?;
        sorter.sort(batch, &spared.unwrap_or_default(), piece)
    };
    let mut report = job.run(&inputs[..1], &sort, &mut write)?;
    for (image, place) in &links {
        destinations.iter().try_for_each(|to| to.link(image, place))?;
    }
    filtered.linked_images = links.len() as u64;
    if report.files == 0 {
        let why = message!("the folder has no files of boxes; check the path, or give `--format`");
        return Err(Error::new(why)).in_file(path);
    }
    report.hints.extend(misnamed.map(Message::from));
    report.hints.extend(unindexed.map(|file| {
        message!("{} has no index for `--trust-index` to use, so all of it was read.", file)
    }));
    if let Some(kind) = filtered
        .lost_kind
        .as_ref()
        .filter(|_| !job.checker.is_own() && options.read.only.is_empty())
    {
        report.hints.push(message!("Elements that straddle the outer took all that is in them along. To judge only the smallest, give `--only {}`.", kind));
    }
    let pending = destinations
        .into_iter()
        .try_fold(Pending::default(), |all, to| to.close().map(|one| all.and(one)))?;
    Ok((report, filtered, pending))
}

fn refuse_contradictions(options: &Options, how: &FilterOptions) -> Result<()> {
    let why = if how.trust_index
        && (how.rejects.is_some() || how.keep.contains(&Position::Disjoint))
    {
        message!(
            "`--trust-index` leaves disjoint records unread, so it cannot go with `--rejects` or `--keep disjoint`"
        )
    } else if how.trust_index && options.outer.outer.is_none() && options.outer.outers.is_none() {
        message!("`--trust-index` needs a window to look up; give `--outer BOX` or `--outers FILE`")
    } else if !how.grow {
        return Ok(());
    } else if !matches!(options.outer.against, Some(Against::Parent | Against::StoredBbox)) {
        message!(
            "`--grow` enlarges parents or stored bboxes; say which with `--against parent` or `--against bbox`"
        )
    } else if how.clip || !how.keep.is_empty() || how.min_inside.is_some() {
        message!(
            "`--grow` keeps every inner as it is, so it cannot go with `--clip`, `--keep` or `--min-inside`"
        )
    } else if options.read.parts && options.outer.against == Some(Against::Parent) {
        message!("`--grow` enlarges boxes and not their parts; leave out `--parts`")
    } else if options.rule.tolerance.unwrap_or_default().demands_room() {
        message!("`--grow` makes edges meet, and leaves no room; give no negative `--tolerance`")
    } else {
        return Ok(());
    };
    Err(Error::new(why))
}

/// A hint, if the output's name promises another format.
fn misnamed_output(output: &Path, format: &str) -> Option<String> {
    let ending = extension(output);
    (has_extension(&ending, None) && !has_extension(&ending, Some(format))).then(|| {
        format!("The output is named .{ending}, but is {format} like the input: boxnest does not convert formats.")
    })
}
