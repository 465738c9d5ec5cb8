//! From the user's options to a job.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use boxnest::Role;

use super::outers::load_outers;
use crate::check::{CheckedIn, Checker, Search};
use crate::format::is_formats_extension;
use crate::model::{Error, InFile, Problem, Remark, Result, Watch, message, shell_word};
use crate::report::Depth;
use crate::run::Job;
use crate::source::{
    ArchivePath, Archives, Entry, PhotoFolder, Purpose, Wanted, extension, is_image, patterns,
};
use crate::value::{
    Against, Needs, Options, ReadOptions, Request, is_tile, parse_box, thread_count,
};

pub fn prepare(options: &Options, needs: Needs, search: Search, depth: Depth) -> Result<Job> {
    options.validate()?;
    let tolerance = options.rule.tolerance.unwrap_or_default();
    let (target, doubts) = target(options, search)?;
    let checker = Checker { target, tolerance };
    let archives = Arc::<Archives>::default();
    let photos = photo_folder(options, &archives)?;
    let against =
        if checker.is_own() { options.outer.against.unwrap_or_default() } else { Against::Given };
    let mut fields = options.read.carry.clone();
    fields.extend(options.many.key_fields().map(|fields| fields.inner.to_owned()));
    let own_outer = options.many.read.options.columns.clone().filter(|_| checker.is_own());
    let unused_keys = checker.outers().map_or(&[][..], |outers| &outers.list.unused_keys);
    fields.extend(unused_keys.iter().map(|(key, _)| (*key).to_owned()));
    let meets_tiles = options.outer.outer.as_deref().is_some_and(is_tile);
    let needs = Needs {
        pixels: needs.pixels || tolerance.is_in_pixels(),
        pixel_tolerance: tolerance.is_in_pixels(),
        ..needs
    };
    let request = Request {
        optional_fields: unused_keys.len(),
        read: ReadOptions { outer_columns: own_outer, ..options.read.clone() },
        against,
        fields: fields.into(),
        reads_images: photos.is_some(),
        tiles: meets_tiles.then(|| options.rule.tile_system()),
        y_down: options.rule.y_down,
        needs,
        watch: options.watch.clone(),
        ..Request::default()
    };
    let threads = thread_count(options.run.threads);
    Ok(Job {
        request,
        checker,
        photos,
        depth,
        threads,
        allows_empty: options.run.allow_empty,
        allow: options.run.allow.clone(),
        doubts,
        stops_at_doubt: true,
        archives,
    })
}

/// Also returns the doubts that a file of outers raises.
fn target(options: &Options, search: Search) -> Result<(CheckedIn, Vec<Remark>)> {
    let tolerance = options.rule.tolerance.unwrap_or_default();
    if let Some(text) = &options.outer.outer {
        let outer = parse_box(Role::Outer, text, options.rule.mercator)
            .map_err(|problems| no_typed_box(text, &problems).within("--outer"))?;
        return Ok((CheckedIn::One { outer, widened: tolerance.widen(outer) }, Vec::new()));
    }
    let Some(path) = &options.many.outers else { return Ok((CheckedIn::Own, Vec::new())) };
    let (outers, doubts) = load_outers(path, options)?;
    Ok((CheckedIn::Any(Box::new(outers), search), doubts))
}

fn no_typed_box(text: &str, problems: &[Problem]) -> Error {
    let ending = extension(text.as_ref());
    if ["tif", "tiff"].contains(&&*ending) {
        return Error::new(message!(
            "{} is an image, and not a box; write its footprint with gdaltindex footprint.gpkg {}, \
             and give `--outers footprint.gpkg`",
            text,
            shell_word(text)
        ));
    }
    if Path::new(text).exists() || is_formats_extension(&ending) {
        return Error::new(message!(
            "{} is a file, and not a box; give `--outers {}`",
            text,
            shell_word(text)
        ));
    }
    Error::new(Problem::join(problems))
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
