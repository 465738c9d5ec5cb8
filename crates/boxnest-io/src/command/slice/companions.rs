//! Copies the other files of a data set. A list of images must name their windows now.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use super::layout::name_of_window;
use crate::format;
use crate::model::{InFile, Result};
use crate::sink::{Tree, Window};
use crate::source::{Entry, decode, extension, is_image};

/// The images that were sliced, by their stems: the place of each, and its windows.
#[derive(Default)]
pub struct Replacements(FxHashMap<String, Vec<(PathBuf, Vec<Window>)>>);

fn stem_of(path: &Path) -> String {
    let name = if is_image(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().into()
}

impl Replacements {
    pub fn add(&mut self, place: &Path, windows: Vec<Window>) {
        self.0.entry(stem_of(place)).or_default().push((place.into(), windows));
    }

    /// Lets the stem of a file of labels stand for its image, if the two differ.
    pub fn add_alias(&mut self, labels: &Path, image: &Path, windows: &[Window]) {
        if extension(labels) == "xml" && labels.file_stem() != image.file_stem() {
            self.add(&labels.with_extension(""), windows.into());
        }
    }

    /// Of the images with that stem, it is the one whose folders end most alike.
    fn windows_of(&self, listed: &str) -> &[Window] {
        let listed = PathBuf::from(listed.replace('\\', "/"));
        let likeness = |place: &Path| {
            let pairs = place.iter().rev().zip(listed.iter().rev()).skip(1);
            pairs.take_while(|(own, theirs)| own == theirs).count()
        };
        let namesakes = self.0.get(&stem_of(&listed)).into_iter().flatten();
        namesakes.rev().max_by_key(|(place, _)| likeness(place)).map_or(&[], |(_, windows)| windows)
    }

    /// A line is an image's path, or in `ImageSets` its stem and perhaps a flag.
    fn in_list(&self, list: &str, has_stems: bool) -> String {
        let mut new = String::new();
        for line in list.lines().map(str::trim) {
            let is_path = is_image(line.as_ref());
            if !is_path && !has_stems {
                new += &format!("{line}\n");
                continue;
            }
            let end =
                line.find(char::is_whitespace).filter(|_| !is_path && !self.0.contains_key(line));
            let (image, rest) = line.split_at(end.unwrap_or(line.len()));
            for window in self.windows_of(image) {
                new += &format!("{}{rest}\n", name_of_window(image, window));
            }
        }
        new
    }

    /// `root` is the folder of the data set.
    pub fn copy(
        &self,
        file: &Entry,
        root: &Path,
        given: Option<&'static Encoding>,
        tree: &Tree,
    ) -> Result<()> {
        let Some(place) = file.relative() else { return Ok(()) };
        let portable = format::portable_copy(&file.path, root, given).in_file(file.name())?;
        let mut bytes =
            portable.map_or_else(|| std::fs::read(&file.path), Ok).in_file(file.name())?;
        let has_stems = file.folders().any(|name| name.eq_ignore_ascii_case("ImageSets"));
        let (text, encoding, _) = decode(&bytes, given);
        let has_paths = || text.lines().any(|line| is_image(line.trim().as_ref()));
        if extension(&place) == "txt" && (has_stems || has_paths()) {
            bytes = encoding.encode(&self.in_list(&text, has_stems)).0.into();
        }
        tree.write(&place, &bytes)
    }
}
