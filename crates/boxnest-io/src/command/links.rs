//! Gives a filtered data set links to its images.

use crate::model::{Error, InFile, Result, message};
use crate::sink::resolved;
use crate::source::{Entry, Purpose, is_image, list_files};
use crate::value::Options;
use std::path::{Path, PathBuf};

/// Each image, and its place in the new folder. Those of the data set keep theirs. Those of another
/// folder go where trainers look: under `images` if the labels are under `labels`, and else beside them.
pub fn images_to_link(input: &Path, options: &Options) -> Result<Vec<(PathBuf, PathBuf)>> {
    let apart = options
        .read
        .images
        .as_deref()
        .filter(|images| images.is_dir() && !resolved(images).starts_with(resolved(input)));
    let below =
        Path::new(if apart.is_some() && input.join("labels").is_dir() { "images" } else { "" });
    let purpose =
        |entry: &Entry| if is_image(&entry.path) { Purpose::MayHoldBoxes } else { Purpose::Other };
    let root = apart.unwrap_or(input).canonicalize().in_file(input)?;
    let files = list_files(&[root], &options.read.exclude, &options.watch, purpose)?.files;
    let links: Vec<_> = files
        .into_iter()
        .filter_map(|file| Some((below.join(file.relative()?), file.path)))
        .map(|(place, image)| (image, place))
        .collect();
    if !input.is_dir() || links.is_empty() {
        let why = message!(
            "`--link-images` needs a folder of labels that has the images, or `--images DIR` with it"
        );
        return Err(Error::new(why)).in_file(input);
    }
    Ok(links)
}
