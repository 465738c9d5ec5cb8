//! Gives a filtered data set links to its images.

use std::path::{Path, PathBuf};

use crate::format;
use crate::model::{Error, InFile, Result, message};
use crate::sink::resolved;
use crate::source::{Entry, Purpose, is_image, list_files};
use crate::value::{Options, ReadOptions};

pub struct ImageLink {
    /// The image's absolute path.
    pub image: PathBuf,
    /// The link's path within the new folder.
    pub place: PathBuf,
}

/// Images within the data set keep their places. Those of another folder go where its format wants them.
pub fn images_to_link(input: &Path, options: &Options) -> Result<Vec<ImageLink>> {
    let is_apart =
        |images: &&Path| images.is_dir() && !resolved(images).starts_with(resolved(input));
    let (root, below) = match options.read.images.as_deref().filter(is_apart) {
        Some(images) => (images, format::folder_for_images(input)),
        None => (input, Path::new("")),
    };
    let root = root.canonicalize().in_file(input)?;
    let purpose =
        |entry: &Entry| if is_image(&entry.path) { Purpose::MayHoldBoxes } else { Purpose::Other };
    let files = list_files(
        &[root],
        &ReadOptions { gitignore: false, ..options.read.clone() },
        &options.watch,
        purpose,
    )?
    .files;
    let link =
        |file: Entry| Some(ImageLink { place: below.join(file.relative()?), image: file.path });
    let links: Vec<_> = files.into_iter().filter_map(link).collect();
    if !input.is_dir() || links.is_empty() {
        let why = message!(
            "`--link-images` needs a folder of labels that has the images, or `--images DIR` with it"
        );
        return Err(Error::new(why)).in_file(input);
    }
    Ok(links)
}
