//! Finds the image of a label among the files of a folder. A label's path only ever chooses among
//! those, so it cannot lead anywhere else.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::folder::{IMAGE_EXTENSIONS, Purpose, list_files, lower_case_name};
use super::photo::read_header;
use crate::model::{InFile, Photo, Result, Watch};

/// An image, or else a sentence that names it and says why it cannot be had.
pub type Lookup = Result<Arc<Photo>, Arc<str>>;

pub struct PhotoFolder {
    root: PathBuf,
    exif: bool,
    /// Each is read once, when a label first asks for it.
    files: Vec<(PathBuf, OnceLock<Lookup>)>,
    /// The places in `files` of the images that have each [`key`].
    places: FxHashMap<String, Vec<usize>>,
}

/// A name in lower case, less an image's extension, and that. Zeros that pad a number go.
fn key(name: &str) -> (String, bool) {
    let name = name.to_lowercase();
    let stem = name
        .rsplit_once('.')
        .filter(|(_, ending)| IMAGE_EXTENSIONS.contains(ending))
        .map(|(stem, _)| stem);
    (stem.unwrap_or(&name).trim_start_matches('0').into(), stem.is_some())
}

pub fn is_image(path: &Path) -> bool {
    key(&lower_case_name(path)).1
}

/// Where trainers look for the images of a folder of labels: its last `labels` becomes `images`.
fn trainers_folder(labels: &Path) -> Option<PathBuf> {
    let named = labels.ancestors().find(|folder| folder.ends_with("labels"))?;
    Some(named.with_file_name("images").join(labels.strip_prefix(named).ok()?))
}

impl PhotoFolder {
    pub fn new(root: &Path, exif: bool, watch: &Watch) -> Result<Self> {
        let root = root.canonicalize().in_file(root)?;
        let contents = list_files(std::slice::from_ref(&root), &Default::default(), watch, |_| {
            Purpose::MayHoldBoxes
        })?;
        let mut places = FxHashMap::<_, Vec<_>>::default();
        for (place, file) in contents.files.iter().enumerate() {
            places
                .entry(key(&file.path.file_name().unwrap_or_default().to_string_lossy()).0)
                .or_default()
                .push(place);
        }
        let files = contents.files.into_iter().map(|file| (file.path, OnceLock::new())).collect();
        Ok(Self { root, exif, files, places })
    }

    /// `given` is the image as the file of labels names it; with none, it has that file's own name.
    pub fn find(&self, given: Option<&str>, labels: &Path) -> Lookup {
        let own = labels.file_stem().unwrap_or_default().to_string_lossy();
        let given = given.unwrap_or(&own).replace('\\', "/");
        let name = given.rsplit('/').next().unwrap_or_default();
        let mut candidates = self.named(name);
        if candidates.len() > 1 {
            self.narrow(&mut candidates, Path::new(&given), labels);
        }
        match candidates[..] {
            [] => Err(format!(
                "the image {name} is not under {}; add it, or name the folder that has it",
                self.root.display()
            )
            .into()),
            [only] => {
                let (path, photo) = &self.files[only];
                let unreadable = |why| {
                    format!("the image {} cannot be read ({why}); get a whole copy", path.display())
                        .into()
                };
                photo
                    .get_or_init(|| read_header(path, self.exif).map(Arc::new).map_err(unreadable))
                    .clone()
            }
            [first, second, ..] => Err(format!(
                "the image {name} could be {} or {}; name a folder that has only one",
                self.files[first].0.display(),
                self.files[second].0.display()
            )
            .into()),
        }
    }

    /// The files of this name; or else, if it has no extension, the images with that stem or number.
    fn named(&self, name: &str) -> Vec<usize> {
        let (key, has_extension) = key(name);
        let lower = name.to_ascii_lowercase();
        let file_name = |place: usize| lower_case_name(&self.files[place].0);
        let is_image = |place: usize| !has_extension && is_image(&self.files[place].0);
        let tests: [&dyn Fn(usize) -> bool; 3] = [
            &|place| file_name(place) == lower,
            &|place| {
                is_image(place)
                    && file_name(place).rsplit_once('.').is_some_and(|(stem, _)| stem == lower)
            },
            &|place| is_image(place) && name.parse::<u64>().is_ok() && !name.starts_with('0'),
        ];
        let alike = self.places.get(&key).map_or(&[][..], Vec::as_slice);
        let mut found = tests
            .iter()
            .map(|test| Vec::from_iter(alike.iter().copied().filter(|&place| test(place))));
        found.find(|places| !places.is_empty()).unwrap_or_default()
    }

    /// Keeps the candidates that the first rule to fit any gives.
    fn narrow(&self, candidates: &mut Vec<usize>, given: &Path, labels: &Path) {
        let Ok(here) = labels.canonicalize().map(|file| file.with_file_name("")) else { return };
        let here: PathBuf = here.components().collect();
        let folders: PathBuf = given
            .parent()
            .into_iter()
            .flat_map(Path::components)
            .filter(|part| matches!(part, Component::Normal(_)))
            .collect();
        let from_labels = here.join(given.with_file_name("")).canonicalize().ok();
        let from_root = Some(self.root.join(&folders)).filter(|_| given.extension().is_some());
        let folder_of = |place: usize| self.files[place].0.parent().unwrap_or(&self.root);
        let is_in = |folder: &PathBuf| candidates.iter().any(|&place| folder_of(place) == folder);
        if let Some(folder) =
            [from_labels, from_root, trainers_folder(&here)].into_iter().flatten().find(is_in)
        {
            return candidates.retain(|&place| folder_of(place) == folder);
        }
        // A data set that has moved still ends in the same folders, such as train and val.
        let way = if folders.as_os_str().is_empty() { &here } else { &folders };
        let shared = |place: usize| {
            folder_of(place).iter().rev().zip(way.iter().rev()).take_while(|(a, b)| a == b).count()
        };
        let most = candidates.iter().map(|&place| shared(place)).max();
        candidates.retain(|&place| Some(shared(place)) == most);
    }
}
