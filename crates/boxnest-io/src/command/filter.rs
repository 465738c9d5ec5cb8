//! Writes the contained records in the input's own format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fields::find_fields;
use super::job::prepare;
use super::links::{ImageLink, images_to_link};
use super::swapped::SwappedFrames;
use crate::check::{Batch, Search, SourceFile};
use crate::format::{self, has_extension};
use crate::model::{Error, InFile, Message, Result, Rewriting, message, shell_word};
use crate::report::{Depth, Images, Report};
use crate::run::{Job, Receiver, Spill};
use crate::sink::{
    Destination, Filtered, LOST_A_LABEL, Origin, OriginArchive, Pending, Sorted, Sorter,
    is_same_file,
};
use crate::source::{ArchivePath, Entry, extension};
use crate::value::{FilterOptions, Needs, Options};

/// Any file that cannot be read fails the run. No output file appears until it is committed.
pub fn filter(
    path: &Path,
    options: &Options,
    how: &FilterOptions,
    depth: Depth,
) -> Result<(Report, Filtered, Pending)> {
    how.validate(options)?;
    let paths = [PathBuf::from(path)];
    let job = prepare_filter(options, how, depth)?;
    let origin = origin_of(path, &job)?;
    let mut writer = Writer::new(&origin, how, &options.inputs(&paths))?;
    find_fields(&job, &paths)?;
    let links = if how.link_images { images_to_link(path, options)? } else { Vec::new() };
    let swapped = SwappedFrames::find(&job, path)?;

    let sorter = Sorter { how };
    let sort = |batch: &Batch, piece: &mut Sorted, _: &mut Spill<_>| {
        sorter.sort(batch, &swapped.records(batch), piece)
    };
    let mut report = job.run(&paths, &sort, &mut writer)?;
    writer.link(&links)?;
    if report.files == 0 {
        let why = message!("the folder has no files of boxes; check the path, or give `--format`");
        return Err(Error::new(why)).in_file(path);
    }
    report.hints.extend(writer.hints(&job));
    let (filtered, pending) = writer.close()?;
    Ok((report, filtered, pending))
}

fn prepare_filter(options: &Options, how: &FilterOptions, depth: Depth) -> Result<Job> {
    let needs =
        Needs { clip: how.clip, grow: how.grow, mark: how.mark, rewrite: true, ..Needs::default() };
    let needs_nearest = how.clip || how.mark || how.min_inside.is_some() || depth.spread;
    let search = if needs_nearest { Search::FirstOrNearest } else { Search::First };
    let mut job = prepare(options, needs, search, depth)?;
    if how.trust_index {
        job.request.window = job.checker.extent();
    }
    Ok(job)
}

/// An archive is unpacked here, to see whether it has one file of boxes or several.
fn origin_of(path: &Path, job: &Job) -> Result<Origin> {
    let Some(packed) = ArchivePath::of(path) else {
        return Ok(Origin { name: path.into(), path: path.into(), archive: None });
    };
    let mut contents = job.unpack(job.list(&[path.into()])?)?;
    if let Some(error) = contents.errors.into_iter().next() {
        return Err(error);
    }
    contents.files.retain(|file| file.is_in_folder());
    let with_boxes =
        contents.files.iter().filter(|file| format::may_have_boxes(file, &job.request));
    let is_whole = packed.within == Path::new("");
    let archive = OriginArchive {
        path: packed.archive.into(),
        members: if is_whole { contents.members } else { Vec::new() },
        files: with_boxes.take(2).map(|file| (file.name().into(), file.path.clone())).collect(),
        has_companions: !contents.companions.is_empty(),
    };
    let on_disk = job.archives.root(packed.archive)?.join(packed.within).components().collect();
    Ok(Origin { name: path.into(), path: on_disk, archive: Some(archive) })
}

/// Takes the sorted batches to the output and the rejects.
struct Writer<'a> {
    input: &'a Path,
    output: &'a Path,
    is_marked: bool,
    /// The output, and then the rejects if they are wanted.
    destinations: Vec<Destination>,
    filtered: Filtered,
    /// The images of the file that is being written.
    images: Images,
    /// The format of the input, if that is one file.
    lone_format: Option<&'static str>,
    first_without_index: Option<Arc<str>>,
}

impl<'a> Writer<'a> {
    fn new(origin: &'a Origin, how: &'a FilterOptions, inputs: &[PathBuf]) -> Result<Self> {
        let output = how.output.as_deref().unwrap_or(Path::new("-"));
        if how.rejects.as_deref().is_some_and(|rejects| is_same_file(rejects, output)) {
            let why = message!("the output and `--rejects` are the same; name two files");
            return Err(Error::new(why));
        }
        let mut destinations = vec![Destination::new(origin, output, inputs)?];
        if let Some(rejects) = &how.rejects {
            destinations.push(Destination::new(origin, rejects, inputs)?);
        }
        Ok(Self {
            input: &origin.path,
            is_marked: how.mark,
            output,
            destinations,
            filtered: Filtered::default(),
            images: Images::default(),
            lone_format: None,
            first_without_index: None,
        })
    }

    fn link(&mut self, links: &[ImageLink]) -> Result<()> {
        for ImageLink { image, place } in links {
            self.destinations.iter().try_for_each(|to| to.link(image, place))?;
        }
        self.filtered.linked_images = links.len() as u64;
        Ok(())
    }

    fn hints(&self, job: &Job) -> Vec<Message> {
        let mut hints = Vec::new();
        let ending = extension(self.output);
        if let Some(format) = self.lone_format
            && has_extension(&ending, None)
            && !has_extension(&ending, Some(format))
        {
            hints.push(message!(
                "The output is named .{}, but is {} like the input: boxnest does not convert formats.",
                ending,
                format
            ));
        }
        if let Some(file) = &self.first_without_index
            && job.request.window.is_some()
        {
            hints.push(message!(
                "{} has no index for `--trust-index` to use, so all of it was read.",
                file
            ));
        }
        if let Some(kind) = &self.filtered.lost_kind
            && !job.checker.is_own()
            && job.request.read.only.is_empty()
        {
            hints.push(message!(
                "Elements that straddle the outer took all that is in them along. To judge only \
                 the smallest, give `--only {}`.",
                kind
            ));
        }
        hints
    }

    fn close(self) -> Result<(Filtered, Pending)> {
        let mut pending = Pending::default();
        for destination in self.destinations {
            pending = pending.and(destination.close()?);
        }
        Ok((self.filtered, pending))
    }
}

impl Receiver<Sorted> for Writer<'_> {
    fn begin(&mut self, source: &SourceFile) -> Result<()> {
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
        let is_converted = matches!(&source.info.rewriting, Rewriting::Text(editor) if editor.only_extension().is_some());
        if source.relative.is_none() && !is_converted {
            self.lone_format = Some(source.info.format);
        }
        self.destinations.iter_mut().try_for_each(|to| to.begin(source, self.is_marked))
    }

    fn take(&mut self, piece: &mut Sorted) -> Result<()> {
        self.filtered.add(&piece.filtered);
        self.images.add(std::mem::take(&mut piece.images));
        let portions = [&mut piece.kept, &mut piece.rejected];
        self.destinations.iter_mut().zip(portions).try_for_each(|(to, portion)| to.take(portion))
    }

    fn end(&mut self, source: &SourceFile) -> Result<()> {
        let (emptied, _) = self.images.take(LOST_A_LABEL);
        self.filtered.emptied_images += emptied;
        self.destinations.iter_mut().try_for_each(|to| to.end(source))
    }

    fn fail(&mut self, error: &Error) -> Result<()> {
        Err(error.clone())
    }

    fn companion(&mut self, file: &Entry) -> Result<()> {
        let relocate = |new_folder: &Path| format::relocate(file, self.input, new_folder);
        self.destinations.iter_mut().try_for_each(|to| to.copy(file, relocate))
    }
}
