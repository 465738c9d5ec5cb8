//! Pairs each image that the labels speak of with its file, and settles where its windows go.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::gather::LabelFile;
use super::layout::{LabelledImage, Layout};
use crate::format;
use crate::model::{Doubt, Photo};
use crate::run::Job;
use crate::sink::Label;
use crate::source::{PhotoFolder, is_image};
use crate::value::Number;

/// An image that is going to be sliced.
pub struct Scene<'a> {
    /// What the user knows it as.
    pub name: String,
    pub size: [u32; 2],
    /// Its file, if the run has images.
    pub photo: Option<Arc<Photo>>,
    /// Where that would be in the new folder. Its windows are named after this.
    pub place: PathBuf,
    /// Whether another scene has the same file and place, and writes the pixels for both.
    pub is_repeat: bool,
    pub labelling: Option<Labelling<'a>>,
}

pub struct Labelling<'a> {
    pub file: &'a LabelFile,
    pub layout: &'a dyn Layout,
    /// The image's place among those of the layout.
    pub nth: usize,
    pub labels: Vec<&'a Label>,
}

pub struct Scenes<'a> {
    job: &'a Job,
    /// The input, with its links resolved, if it is a folder.
    root: Option<PathBuf>,
    pub all: Vec<Scene<'a>>,
    /// Why each of the other images cannot be sliced.
    pub faults: Vec<String>,
    /// The valid labels on those.
    pub lost_labels: u64,
    /// How many of those have no file.
    pub missing: usize,
    /// The files that labels are on.
    labelled: FxHashSet<PathBuf>,
    /// The stems of the images that were not found, perhaps since several have that stem.
    unsure: FxHashSet<String>,
    /// What has taken each place.
    taken: FxHashMap<PathBuf, String>,
}

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl<'a> Scenes<'a> {
    pub fn new(job: &'a Job, input: &Path) -> Self {
        Self {
            job,
            root: input.canonicalize().ok().filter(|root| root.is_dir()),
            all: Vec::new(),
            faults: Vec::new(),
            lost_labels: 0,
            missing: 0,
            labelled: FxHashSet::default(),
            unsure: FxHashSet::default(),
            taken: FxHashMap::default(),
        }
    }

    /// If the run `trusts_files`, labels are taken to be on an image as it is, whatever size they declare.
    pub fn add_labelled(
        &mut self,
        file: &'a LabelFile,
        layout: &'a dyn Layout,
        trusts_files: bool,
    ) {
        for (nth, image) in layout.images().into_iter().enumerate() {
            let count = image.labels.len() as u64;
            let added = self.scene_of(file, &image, trusts_files).and_then(|scene| {
                let labelling = Labelling { file, layout, nth, labels: image.labels };
                self.add(Scene { labelling: Some(labelling), ..scene })
            });
            if let Err(why) = added {
                self.faults.push(why);
                self.lost_labels += count;
            }
        }
    }

    /// In a data set with a file of labels for each image, one that has none is a background.
    pub fn add_unlabelled(&mut self) {
        let Some(folder) = self.job.photos.as_ref().filter(|_| self.root.is_some()) else { return };
        for (path, look_up) in folder.all() {
            if self.labelled.contains(path) || self.unsure.contains(&stem_of(path)) {
                continue;
            }
            let photo = look_up().map_err(|lost| lost.why.clone());
            let added = photo.and_then(|photo| self.add(self.scene_of_photo(photo, folder)));
            self.faults.extend(added.err());
        }
    }

    fn add(&mut self, mut scene: Scene<'a>) -> Result<(), String> {
        match self.taken.insert(scene.place.clone(), scene.name.clone()) {
            Some(other) if other != scene.name && scene.photo.is_some() => {
                let why =
                    format!("{other} and {} would get the same names; rename one", scene.name);
                self.taken.insert(scene.place, other);
                return Err(why);
            }
            earlier => scene.is_repeat = earlier.is_some(),
        }
        self.all.push(scene);
        Ok(())
    }

    fn scene_of(
        &mut self,
        file: &LabelFile,
        image: &LabelledImage,
        trusts_files: bool,
    ) -> Result<Scene<'a>, String> {
        let source = &file.source;
        let declared = image.size.filter(|size| !size.contains(&0.0));
        let Some(folder) = &self.job.photos else {
            return scene_without_photo(file, image, declared);
        };
        let photo =
            folder.find(image.name.as_deref(), &source.path, &source.name).map_err(|lost| {
                self.missing += 1;
                self.unsure
                    .insert(stem_of(image.name.as_ref().map_or(&source.path, |it| it.as_ref())));
                format!("{}: {}", source.name, lost.why)
            })?;
        self.labelled.insert(photo.file.clone());
        if let Some([width, height]) = declared.filter(|size| *size != photo.size.map(f64::from))
            && !trusts_files
        {
            return Err(format!(
                "{} is {}×{}, and {} says {}×{}; scale the labels, or if they fit the image as it \
                 is, correct the size or allow {}",
                photo.path.display(),
                photo.size[0],
                photo.size[1],
                source.name,
                Number(width),
                Number(height),
                Doubt::ResizedImages.code()
            ));
        }
        let file_name = photo.file.file_name().unwrap_or_default().to_owned();
        let scene = self.scene_of_photo(photo, folder);
        let place = image.place.as_ref().map(|place| place.with_file_name(file_name));
        Ok(Scene { place: place.unwrap_or(scene.place), ..scene })
    }

    /// An image of the data set keeps its place. One of another folder goes where trainers look for it.
    fn scene_of_photo(&self, photo: Arc<Photo>, folder: &PhotoFolder) -> Scene<'a> {
        let place = match &self.root {
            Some(root) => match photo.file.strip_prefix(root) {
                Ok(place) => place.into(),
                Err(_) => format::folder_for_images(root).join(folder.relative(&photo)),
            },
            None => photo.file.file_name().unwrap_or_default().into(),
        };
        let name = photo.path.display().to_string();
        Scene {
            name,
            size: photo.size,
            photo: Some(photo),
            place,
            is_repeat: false,
            labelling: None,
        }
    }
}

fn scene_without_photo<'a>(
    file: &LabelFile,
    image: &LabelledImage,
    declared: Option<[f64; 2]>,
) -> Result<Scene<'a>, String> {
    let own_name = file.place().with_extension("");
    let name = image.name.clone().unwrap_or_else(|| own_name.display().to_string());
    let is_whole = |size: &[f64; 2]| size.iter().all(|&length| f64::from(length as u32) == length);
    let Some(size) = declared.filter(is_whole) else {
        let labels = &file.source.name;
        return Err(format!(
            "{labels} gives {name} no size in whole pixels; correct that, or name the folder of images"
        ));
    };
    let last_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let beside = || match is_image(last_name.as_ref()) {
        true => own_name.with_file_name(last_name),
        false => own_name.clone(),
    };
    let place = image.place.clone().unwrap_or_else(beside);
    let size = size.map(|length| length as u32);
    Ok(Scene { name, size, photo: None, place, is_repeat: false, labelling: None })
}
