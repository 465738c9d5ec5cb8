//! From the user's options to a job.

use std::path::PathBuf;
use std::sync::Arc;

use boxnest::Role;

use super::outers::load_outers;
use crate::check::{Checker, Search, Target};
use crate::model::{Error, InFile, Problem, Result, Watch};
use crate::report::Depth;
use crate::run::Job;
use crate::source::{
    ArchivePath, Archives, Entry, PhotoFolder, Purpose, Wanted, is_image, patterns,
};
use crate::value::{Against, Needs, Options, Request, is_tile, parse_box, thread_count};

pub fn prepare(options: &Options, needs: Needs, search: Search, depth: Depth) -> Result<Job> {
    options.validate()?;
    let tolerance = options.rule.tolerance.unwrap_or_default();
    let checker = Checker { target: target(options, search)?, tolerance };
    let archives = Arc::<Archives>::default();
    let photos = photo_folder(options, &archives)?;
    let against =
        if checker.is_own() { options.outer.against.unwrap_or_default() } else { Against::Given };
    let mut fields = options.read.carry.clone();
    fields.extend(options.outer.key_fields().map(|fields| fields.inner.to_owned()));
    let request = Request {
        read: options.read.clone(),
        against,
        fields: fields.into(),
        reads_images: photos.is_some(),
        meets_tiles: options.outer.outer.as_deref().is_some_and(is_tile),
        y_down: options.rule.y_down,
        needs,
        watch: options.watch.clone(),
        ..Request::default()
    };
    let threads = thread_count(options.threads);
    Ok(Job {
        request,
        checker,
        photos,
        depth,
        threads,
        allows_empty: options.allow_empty,
        archives,
    })
}

fn target(options: &Options, search: Search) -> Result<Target> {
    let tolerance = options.rule.tolerance.unwrap_or_default();
    if let Some(text) = &options.outer.outer {
        let outer = parse_box(Role::Outer, text, options.rule.mercator)
            .map_err(|problems| Error::new(Problem::join(&problems)).within("--outer"))?;
        return Ok(Target::One { outer, widened: tolerance.widen(outer) });
    }
    let Some(path) = &options.outer.outers else { return Ok(Target::Own) };
    let outers = load_outers(path, options)?;
    Ok(Target::Any(Box::new(outers), search))
}

/// `--images` may also name a file, which is then left to the format.
fn photo_folder(options: &Options, archives: &Archives) -> Result<Option<PhotoFolder>> {
    let Some(images) = &options.read.images else { return Ok(None) };
    let folder = match ArchivePath::of(images) {
        Some(path) => unpack_images(&path, archives, &options.watch)?,
        None if images.metadata().in_file(images)?.is_dir() => images.clone(),
        None => return Ok(None),
    };
    PhotoFolder::new(images, &folder, !options.read.no_exif, &options.watch).map(Some)
}

/// Returns the folder that they are in then.
fn unpack_images(path: &ArchivePath, archives: &Archives, watch: &Watch) -> Result<PathBuf> {
    let purpose =
        &|entry: &Entry| if is_image(&entry.path) { Purpose::MayHoldBoxes } else { Purpose::Other };
    let contents =
        archives.list(path, None, &Wanted { excluded: &patterns(&[])?, purpose, watch })?;
    let folder = archives.root(path.archive)?.join(path.within);
    contents.errors.into_iter().next().map_or(Ok(folder), Err)
}
