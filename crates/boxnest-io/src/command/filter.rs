//! Writes the contained records in the input's own format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fields::find_fields;
use super::job::prepare;
use super::links::{ImageLink, images_to_link};
use super::origin::origin_of;
use super::swapped::SwappedFrames;
use crate::check::{Batch, Search, SourceFile};
use crate::model::{Doubt, Error, InFile, Remark, Result, message, shell_word, swapped};
use crate::report::{Depth, Images, Report};
use crate::run::{Job, Receiver, Spill};
use crate::sink::{
    Filtered, Footprint, LOST_A_LABEL, Pending, Portion, Sink, Sorted, Sorter, portion_out,
    stamps_of,
};
use crate::source::{Entry, can_be_read_again};
use crate::value::{FilterOptions, Needs, Options};

/// Any file that cannot be read fails the run. No output file appears until it is committed, and if
/// a doubt stands in the way there is none to commit.
pub fn filter(
    path: &Path,
    options: &Options,
    how: &FilterOptions,
    depth: Depth,
    footprint: Footprint,
) -> Result<(Report, Filtered, Pending)> {
    how.validate(options)?;
    let mut footprint = footprint.overwriting(how.overwrite);
    let mut claims = vec![footprint.claim(how.output.as_deref())?];
    if let Some(rejects) = &how.rejects {
        claims.push(footprint.claim(Some(rejects))?);
    }
    let paths = [PathBuf::from(path)];
    let mut job = prepare_filter(options, how, depth)?;
    let origin = origin_of(path, &job)?;
    let sinks = claims.into_iter().map(|claim| Sink::open(&origin, claim));
    let mut writer = Writer::new(&origin.path, options, sinks.collect::<Result<_>>()?);
    find_fields(&job, &paths)?;
    let links = if how.link_images { images_to_link(path, options)? } else { Vec::new() };
    let on_their_sides = SwappedFrames::find(&job, path)?;

    let sorter = Sorter { how, spares_resized: !options.run.allow.contains(&Doubt::ResizedImages) };
    let sort = |batch: &Batch, piece: &mut Piece, _: &mut Spill<_>| {
        let mut portions = std::mem::take(&mut piece.portions);
        let routes = sorter.sort(batch, &on_their_sides.records(batch), &mut piece.sorted)?;
        let stamps = how.mark.then(|| stamps_of(batch));
        portion_out(batch, routes, stamps.as_deref(), &mut portions)?;
        piece.portions = portions;
        Ok(())
    };
    let mut report = job.run(&paths, &sort, &mut writer)?;
    if writer.filtered.skipped > 0 && report.counts.contained + report.counts.straddling == 0 {
        look_for_swapped_axes(&mut job, &paths, &mut report)?;
    }
    if report.remarks.obstacle(true).is_some() {
        return Ok((report, Filtered::default(), Pending::default()));
    }
    writer.link(&links)?;
    if report.files == 0 {
        let why = message!("the folder has no files of boxes; check the path, or give `--format`");
        return Err(Error::new(why)).in_file(path);
    }
    for remark in writer.filtered.left_undone().chain(writer.hints(&job, how)) {
        report.remarks.add(remark, &job.allow);
    }
    let (filtered, pending) = writer.close()?;
    Ok((report, filtered, pending))
}

/// An index that places every record apart from the outer has left no evidence to go by. If it has
/// some in the outer with its axes swapped, the whole input is read for that doubt.
fn look_for_swapped_axes(job: &mut Job, paths: &[PathBuf], report: &mut Report) -> Result<()> {
    struct Nothing;
    impl Receiver<()> for Nothing {
        fn take(&mut self, (): &mut ()) -> Result<()> {
            Ok(())
        }
    }
    if !report.remarks.doubts.is_empty() || !paths.iter().all(|path| can_be_read_again(path)) {
        return Ok(());
    }
    job.request.window = job.request.window.map(swapped);
    let mut found = job.run(paths, &|_, _, _| Ok(()), &mut Nothing)?.remarks;
    let is_it = |remark: &Remark| remark.is(Doubt::SwappedAxes);
    if found.doubts.iter().chain(&found.allowed).any(is_it) {
        job.request.window = None;
        found = job.run(paths, &|_, _, _| Ok(()), &mut Nothing)?.remarks;
        report.remarks.doubts.extend(found.doubts.into_iter().filter(is_it));
        report.remarks.allowed.extend(found.allowed.into_iter().filter(is_it));
    }
    Ok(())
}

fn prepare_filter(options: &Options, how: &FilterOptions, depth: Depth) -> Result<Job> {
    let needs = Needs {
        clip: how.clip,
        grow: how.grow,
        mark: how.mark,
        only_marks: how.mark
            && how.keeps_every_position()
            && how.min_size.is_none()
            && how.rejects.is_none(),
        rewrite: true,
        pixels: how.min_size.is_some_and(|size| size.is_in_pixels),
        min_size: how.min_size,
        ..Needs::default()
    };
    let needs_nearest = how.clip || how.mark || how.min_inside.is_some() || depth.spread;
    let search = if needs_nearest { Search::FirstOrNearest } else { Search::First };
    let mut job = prepare(options, needs, search, depth)?;
    if how.trust_index {
        job.request.window = job.checker.extent();
    }
    let ids = job.checker.outers().into_iter().flat_map(|outers| &outers.list.ids);
    job.request.needs.longest_outer_id = ids.map(String::len).max().unwrap_or(0);
    Ok(job)
}

#[derive(Default)]
struct Piece {
    sorted: Sorted,
    portions: Vec<Portion>,
}

/// Takes the sorted batches to the output and the rejects.
struct Writer<'a> {
    input: &'a Path,
    /// That of `--encoding`, which the files beside the labels are in too.
    encoding: Option<&'static encoding_rs::Encoding>,
    /// The output, and then the rejects if they are wanted.
    sinks: Vec<Sink>,
    filtered: Filtered,
    /// The images of the file that is being written.
    images: Images,
    first_without_index: Option<Arc<str>>,
}

impl<'a> Writer<'a> {
    fn new(input: &'a Path, options: &Options, sinks: Vec<Sink>) -> Self {
        Self {
            input,
            encoding: options.read.encoding,
            sinks,
            filtered: Filtered::default(),
            images: Images::default(),
            first_without_index: None,
        }
    }

    fn link(&mut self, links: &[ImageLink]) -> Result<()> {
        for ImageLink { image, place } in links {
            self.sinks.iter_mut().try_for_each(|sink| sink.link(image, place))?;
        }
        self.filtered.linked_images = links.len() as u64;
        Ok(())
    }

    fn hints(&self, job: &Job, how: &FilterOptions) -> Vec<Remark> {
        let mut hints = Vec::new();
        if let Some(file) = self.first_without_index.as_ref().filter(|_| how.trust_index) {
            let why = message!(
                "{} has no index for `--trust-index` to use, so all of it was read.",
                file
            );
            hints.push(Remark::hint("no-index", why));
        }
        if let Some(kind) = &self.filtered.lost_kind
            && !job.checker.is_own()
            && job.request.read.only.is_empty()
        {
            let why = message!(
                "Elements that straddle the outer took all that is in them along. To judge only \
                 the smallest, give `--only {}`.",
                kind
            );
            hints.push(Remark::hint("lost-children", why).with_choice("only", kind));
        }
        let is_plain = !(how.clip || how.grow || how.mark || how.names_positions());
        let is_union = job.checker.outers().is_some_and(|outers| outers.is_union);
        if self.filtered.clippable > 0 && is_plain && !is_union {
            let why = message!(
                "`--clip` cuts the boxes that stick out to their frame, in place of dropping them."
            );
            hints.push(Remark::hint("clippable", why).with_choice("clip", ""));
        }
        hints
    }

    fn close(self) -> Result<(Filtered, Pending)> {
        let mut pending = Pending::default();
        for sink in self.sinks {
            pending = pending.and(sink.finish()?);
        }
        Ok((self.filtered, pending))
    }
}

impl Receiver<Piece> for Writer<'_> {
    fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        if let Some(archive) = source.packed.as_ref().and_then(|packed| packed.found_as.as_ref()) {
            let why = message!(
                "is in an archive, which cannot be rewritten within a folder; filter that on its own, and leave it out here with `--exclude {}`",
                shell_word(&archive.to_string_lossy())
            );
            return Err(Error::new(why).within(&source.name));
        }
        match source.info.skipped {
            Some(skipped) => self.filtered.skipped += skipped,
            None => _ = self.first_without_index.get_or_insert_with(|| source.name.clone()),
        }
        self.sinks.iter_mut().try_for_each(|sink| sink.begin(source))
    }

    fn take(&mut self, piece: &mut Piece) -> Result<()> {
        self.filtered.add(&piece.sorted.filtered);
        self.images.add(std::mem::take(&mut piece.sorted.images));
        piece.portions.iter_mut().try_for_each(|portion| self.sinks[portion.output].append(portion))
    }

    fn end(&mut self, _: &SourceFile) -> Result<()> {
        let (emptied, _) = self.images.take(LOST_A_LABEL);
        self.filtered.emptied_images += emptied;
        self.sinks.iter_mut().try_for_each(Sink::end)
    }

    fn fail(&mut self, error: &Error) -> Result<()> {
        Err(error.clone())
    }

    fn companion(&mut self, file: &Entry) -> Result<()> {
        self.sinks.iter_mut().try_for_each(|sink| sink.copy(file, self.input, self.encoding))
    }
}
