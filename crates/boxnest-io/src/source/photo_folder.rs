//! Finds the image of a label among the files of a folder. A label's path only ever chooses among
//! those, so it cannot lead anywhere else.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::folder::{Purpose, is_picture, list_files, lower_case_name};
use super::namesakes::Claim;
use super::photo::read_header;
use crate::model::{InFile, LostImage, Photo, Result, Watch};

pub type Lookup = Result<Arc<Photo>, Arc<LostImage>>;

pub struct PhotoFolder {
    /// The folder as the user gave it, and with its links resolved.
    given_root: PathBuf,
    root: PathBuf,
    exif: bool,
    /// Each is read once, when a label first asks for it.
    files: Vec<(PathBuf, OnceLock<Lookup>)>,
    /// The files that have each [`key`].
    namesakes: FxHashMap<String, Namesakes>,
}

/// Files are given by their places in the list of all.
#[derive(Default)]
struct Namesakes {
    all: Vec<usize>,
    /// The files whose folder ends in each run of names. It is made only if they have to be told apart.
    by_ending: OnceLock<FxHashMap<PathBuf, Vec<usize>>>,
}

/// A name in lower case, less an image's extension, and whether it had one. Zeros that pad a number go.
fn key(name: &str) -> (String, bool) {
    let name = name.to_lowercase();
    let stem = name.rsplit_once('.').filter(|(_, ending)| is_picture(ending)).map(|(stem, _)| stem);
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

/// A path, and then the same less its first folder, and so on.
fn endings(path: &Path) -> impl Iterator<Item = &Path> {
    let mut parts = path.components();
    std::iter::from_fn(move || {
        let ending = parts.as_path();
        parts.next().map(|_| ending)
    })
}

impl PhotoFolder {
    /// `folder` is where the images are, which is not the `given_root` if that is in an archive.
    pub fn new(given_root: &Path, folder: &Path, exif: bool, watch: &Watch) -> Result<Self> {
        let root = folder.canonicalize().in_file(given_root)?;
        let roots = std::slice::from_ref(&root);
        let contents = list_files(roots, &Default::default(), watch, |_| Purpose::MayHoldBoxes)?;
        let mut namesakes = FxHashMap::<_, Namesakes>::default();
        for (place, file) in contents.files.iter().enumerate() {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            namesakes.entry(key(&name).0).or_default().all.push(place);
        }
        let files = contents.files.into_iter().map(|file| (file.path, OnceLock::new())).collect();
        Ok(Self { given_root: given_root.into(), root, exif, files, namesakes })
    }

    /// `given` is the image as the file of labels names it; with none, it has that file's own name.
    /// That file is at `labels`, and the user knows it as `labels_name`.
    pub fn find(&self, given: Option<&str>, labels: &Path, labels_name: &str) -> Lookup {
        let own = labels.file_stem().unwrap_or_default().to_string_lossy();
        let path = given.unwrap_or(&own).replace('\\', "/");
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let folders =
            Path::new(if folders.is_empty() && path.starts_with('/') { "/" } else { folders });
        let lost = |why: String| {
            let name = match given {
                Some(_) => format!("{path}, named in {labels_name}"),
                None => format!("the image of {labels_name}"),
            };
            Err(Arc::new(LostImage { name, why }))
        };
        let mut candidates = self.candidates(name, folders, labels);
        let claim = match given {
            Some(_) => Claim::of_path(folders),
            None => labels.parent().and_then(Claim::of_place),
        };
        let namesake = candidates.first().copied();
        let contradicts = |place| {
            claim.as_ref().is_some_and(|it| it.contradicts(self.folder_of(place), &self.root))
        };
        candidates.retain(|&place| !contradicts(place));
        let root = self.given_root.display();
        match (&candidates[..], namesake) {
            (&[only], _) => self.read(only),
            ([], None) => lost(format!(
                "the image {path} is not under {root}; add it, or name the folder that has it"
            )),
            ([], Some(other)) => lost(format!(
                "the image {path} is not under {root}, and {} is in another folder than its label says; add it",
                self.shown(other).display()
            )),
            (&[first, second, ..], _) => lost(format!(
                "the image {path} could be {} or {}; name a folder that has only one",
                self.shown(first).display(),
                self.shown(second).display()
            )),
        }
    }

    /// The path of every image, whether a label is on it or not, and a function that looks it up.
    pub fn all(&self) -> impl Iterator<Item = (&Path, impl Fn() -> Lookup)> {
        let images = self.files.iter().enumerate().filter(|(_, (path, _))| is_image(path));
        images.map(move |(place, (path, _))| (path.as_path(), move || self.read(place)))
    }

    /// The path of one of the images, from this folder.
    pub fn relative<'a>(&self, photo: &'a Photo) -> &'a Path {
        photo.file.strip_prefix(&self.root).unwrap_or(&photo.file)
    }

    fn folder_of(&self, place: usize) -> &Path {
        self.files[place].0.parent().unwrap_or(&self.root)
    }

    /// A file's path, from the folder as the user gave it.
    fn shown(&self, place: usize) -> PathBuf {
        let path = &self.files[place].0;
        self.given_root.join(path.strip_prefix(&self.root).unwrap_or(path))
    }

    fn read(&self, place: usize) -> Lookup {
        let read = || {
            let path = self.shown(place);
            let photo = read_header(&self.files[place].0, self.exif);
            photo.map(|photo| Arc::new(Photo { path: path.clone(), ..photo })).map_err(|why| {
                let name = format!("{}, which cannot be read", path.display());
                let why = format!(
                    "the image {} cannot be read ({why}); get a whole copy",
                    path.display()
                );
                Arc::new(LostImage { name, why })
            })
        };
        self.files[place].1.get_or_init(read).clone()
    }

    /// The files of this name that lie nearest to where the label says. Only the first few are given.
    fn candidates(&self, name: &str, folders: &Path, labels: &Path) -> Vec<usize> {
        let Some(namesakes) = self.namesakes.get(&key(name).0) else { return Vec::new() };
        let anywhere = self.named(name, &namesakes.all);
        if anywhere.len() < 2 {
            return anywhere;
        }
        let by_ending = namesakes.by_ending.get_or_init(|| self.index_by_ending(&namesakes.all));
        let named_in = |folder: &Path| {
            Some(self.named(name, by_ending.get(folder)?)).filter(|it| !it.is_empty())
        };
        let here = labels
            .canonicalize()
            .unwrap_or_default()
            .parent()
            .map(PathBuf::from)
            .unwrap_or_default();
        let is_name = |part: &Component| matches!(part, Component::Normal(_));
        let names: PathBuf = folders.components().filter(is_name).collect();
        let from_labels = here.join(folders).canonicalize().ok();
        let from_root = key(name).1.then(|| self.root.join(&names));
        let exact = [from_labels, from_root, trainers_folder(&here)];
        // A data set that has moved still ends in the same folders, such as train and val.
        let way = if names.as_os_str().is_empty() { &here } else { &names };
        let mut folders = exact.iter().flatten().map(PathBuf::as_path).chain(endings(way));
        folders.find_map(named_in).unwrap_or(anywhere)
    }

    fn index_by_ending(&self, places: &[usize]) -> FxHashMap<PathBuf, Vec<usize>> {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for &place in places {
            for ending in endings(self.folder_of(place)) {
                index.entry(ending.into()).or_default().push(place);
            }
        }
        index
    }

    /// The first few among these files that have this name. A name with no extension stands for the
    /// images with that stem, or else with that number.
    fn named(&self, name: &str, places: &[usize]) -> Vec<usize> {
        const FEW: usize = 4;
        let lower = name.to_ascii_lowercase();
        let file_name = |place: usize| lower_case_name(&self.files[place].0);
        let first = |is_it: &dyn Fn(usize) -> bool| {
            let found: Vec<_> =
                places.iter().copied().filter(|&place| is_it(place)).take(FEW).collect();
            Some(found).filter(|found| !found.is_empty())
        };
        let by_name = || first(&|place| file_name(place) == lower);
        if key(name).1 {
            return by_name().unwrap_or_default();
        }
        let is_image = |place: usize| is_image(&self.files[place].0);
        let has_stem =
            |place| file_name(place).rsplit_once('.').is_some_and(|(stem, _)| stem == lower);
        let is_number = name.parse::<u64>().is_ok() && !name.starts_with('0');
        let by_stem = first(&|place| is_image(place) && has_stem(place));
        let by_number = || first(&is_image).filter(|_| is_number);
        by_stem.or_else(by_name).or_else(by_number).unwrap_or_default()
    }
}
