//! What each format that can be sliced says of its images, and how it writes their windows.

use std::path::{Path, PathBuf};

use crate::model::Result;
use crate::sink::{Keeping, Label, Moved, Tree, Window};
use crate::source::is_picture;

/// One file of labels.
pub trait Layout: Sync {
    fn images(&self) -> Vec<LabelledImage<'_>>;

    /// Takes the windows of the nth of those images, whose own file would be at `place`.
    fn write(&self, nth: usize, place: &Path, windows: &[Filled], output: &Sliced) -> Result<()>;

    /// Is called once all windows have been given.
    fn finish(&self, _tree: &Tree) -> Result<()> {
        Ok(())
    }
}

/// The data set that is being written.
pub struct Sliced<'a> {
    pub tree: &'a Tree,
    pub keeping: Keeping,
}

/// An image, as its file of labels has it.
#[derive(Default)]
pub struct LabelledImage<'a> {
    /// With no name, it has that of the file.
    pub name: Option<String>,
    pub size: Option<[f64; 2]>,
    pub labels: Vec<&'a Label>,
    /// Where the format wants the image in the new folder. By default it keeps its own place.
    pub place: Option<PathBuf>,
}

/// A window, and the labels that it keeps.
pub struct Filled<'a> {
    pub window: Window,
    pub labels: Vec<(&'a Label, Moved)>,
}

/// The name of a window's image, given that of the whole one.
pub fn name_of_window(image: &str, window: &Window) -> String {
    match image.rsplit_once('.').filter(|(_, ending)| is_picture(&ending.to_lowercase())) {
        Some((stem, ending)) => format!("{stem}{}.{ending}", window.suffix()),
        None => format!("{image}{}", window.suffix()),
    }
}

/// The place of a window's file, given that of the whole image's.
pub fn place_of_window(file: &Path, window: &Window) -> PathBuf {
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(window.suffix());
    if let Some(ending) = file.extension() {
        name.push(".");
        name.push(ending);
    }
    file.with_file_name(name)
}
