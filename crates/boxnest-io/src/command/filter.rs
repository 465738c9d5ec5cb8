//! Writes the contained records in the input's own format.

use std::path::Path;

use super::job::prepare;
use crate::check::Search;
use crate::format::{self, has_extension};
use crate::model::{Error, InFile, Message, Result, message};
use crate::report::{Detail, Images, Report};
use crate::run::Event;
use crate::sink::{
    Destination, Filtered, LOST_A_LABEL, Pending, Sorted, Sorter, Twins, is_same_file,
};
use crate::source::{extension, is_stdin};
use crate::value::{FilterOptions, Needs, Options};

/// Any file that cannot be read fails the run. No output file appears until it is committed.
pub fn filter(
    path: &Path,
    options: &Options,
    how: &FilterOptions,
    detail: Detail,
) -> Result<(Report, Filtered, Pending)> {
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

    let needs = Needs { clip: how.clip, rewrite: true, ..Needs::default() };
    let search = if how.clip || detail.spread { Search::FirstOrNearest } else { Search::First };
    let job = prepare(options, needs, search, detail)?;

    let (mut filtered, mut images) = (Filtered::default(), Images::default());
    let (mut misnamed, mut twins) = (None, Twins::default());
    let sorter = Sorter { how, against: job.request.against };
    let mut write = |event: Event<Sorted>| match event {
        Event::Begin(source) => {
            twins = Twins::default();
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
    let mut report =
        job.run(&inputs[..1], &|batch, piece, _| sorter.sort(batch, piece), &mut write)?;
    if report.files == 0 {
        let why = message!("the folder has no files of boxes; check the path, or give `--format`");
        return Err(Error::new(why)).in_file(path);
    }
    report.hints.extend(misnamed.map(Message::from));
    let pending = destinations
        .into_iter()
        .try_fold(Pending::default(), |all, to| to.close().map(|one| all.and(one)))?;
    Ok((report, filtered, pending))
}

/// A hint, if the output's name promises another format.
fn misnamed_output(output: &Path, format: &str) -> Option<String> {
    let ending = extension(output);
    (has_extension(&ending, None) && !has_extension(&ending, Some(format))).then(|| {
        format!("The output is named .{ending}, but is {format} like the input: boxnest does not convert formats.")
    })
}
