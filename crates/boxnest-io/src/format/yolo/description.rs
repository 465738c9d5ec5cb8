//! What `data.yaml` or `classes.txt` says of the labels near it.

use serde_norway::Value as Yaml;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::source::{decode, extension};
use crate::value::{Request, number};

const NAMES: [&str; 6] =
    ["data.yaml", "dataset.yaml", "data.yml", "classes.txt", "obj.names", "_darknet.labels"];

/// No description is this large.
const MOST_BYTES: u64 = 8 << 20;

#[derive(Clone, Default)]
pub struct Description {
    pub class_names: Option<Arc<BTreeMap<String, String>>>,
    /// How many keypoints a pose has, and how many numbers each.
    pub keypoints: Option<[usize; 2]>,
    /// How many classes are declared.
    pub classes: Option<u64>,
}

impl Description {
    /// What in a line would stop the trainer, if the labels are those of a data set that declares its classes.
    #[inline]
    pub fn fault_for_trainer(
        &self,
        line: &[u8],
        words: &[&[u8]],
        has_confidence: bool,
    ) -> Option<&'static str> {
        let classes = self.classes?;
        let class =
            number::whole(words.first()?).filter(|class| class.fract() == 0.0 && *class >= 0.0);
        match class {
            _ if memchr::memchr2(b',', b';', line).is_some() => {
                Some("commas, where it wants decimal points and spaces")
            }
            None => Some("a class that is no whole number"),
            Some(class) if class >= classes as f64 => {
                Some("a class that the data set does not declare")
            }
            _ if has_confidence => Some("a confidence or another number after its shape"),
            _ => None,
        }
    }
}

/// The folders above one of labels that may describe it: as far up as the folder above `train/labels`.
fn folders_above(folder: &Path) -> impl Iterator<Item = &Path> {
    let below_labels = folder.iter().rev().take(3).position(|name| name == "labels");
    folder.ancestors().skip(1).take(below_labels.map_or(1, |depth| depth + 2))
}

/// The files that may describe a file of labels, or a folder of them.
pub fn descriptions_of(path: &Path) -> Vec<PathBuf> {
    let Ok(path) = path.canonicalize() else { return Vec::new() };
    let folder = match path.parent() {
        _ if path.is_dir() => &path,
        Some(folder) if extension(&path) == "txt" => folder,
        _ => return Vec::new(),
    };
    let mut files = Vec::from(NAMES.map(|name| folder.join(name)));
    for above in folders_above(folder) {
        files.extend(NAMES.map(|name| above.join(name)));
        files.extend(only_yaml_in(above));
    }
    files.retain(|file| file.is_file());
    files
}

/// The nearest that declares classes or keypoints.
pub fn find(folder: &Path, request: &Request) -> Description {
    let Ok(folder) = Path::new(".").join(folder).canonicalize() else {
        return Description::default();
    };
    let mut above = folders_above(&folder);
    // Thousands of folders of labels may share the folders above them, so each of those is listed once.
    let in_shared = |shared: &Path| {
        let by_any_name = || read(&only_yaml_in(shared)?, request);
        request.folders.get(shared, || by_name(shared, request).or_else(by_any_name))
    };
    // The labels' own folder may be too large to list.
    by_name(&folder, request).or_else(|| above.find_map(in_shared)).unwrap_or_default()
}

fn by_name(folder: &Path, request: &Request) -> Option<Description> {
    NAMES.iter().find_map(|name| read(&folder.join(name), request))
}

/// A YAML file of any name describes the labels, if it is the only one in its folder.
fn only_yaml_in(folder: &Path) -> Option<PathBuf> {
    let paths = folder.read_dir().ok()?.flatten().map(|file| file.path());
    match &paths.filter(|path| is_yaml(path)).collect::<Vec<_>>()[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}

fn is_yaml(path: &Path) -> bool {
    ["yaml", "yml"].contains(&&extension(path)[..])
}

fn read(path: &Path, request: &Request) -> Option<Description> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MOST_BYTES)?;
    let bytes = std::fs::read(path).ok()?;
    let (text, ..) = decode(&bytes, request.read.encoding);
    if !is_yaml(path) {
        let names = text
            .lines()
            .enumerate()
            .map(|(class, name)| (class.to_string(), name.trim().to_owned()));
        return Some(Description {
            class_names: Some(Arc::new(names.filter(|(_, name)| !name.is_empty()).collect())),
            keypoints: None,
            classes: Some(text.trim_end().lines().count() as u64),
        });
    }
    let yaml: Yaml = serde_norway::from_str(&text).ok()?;
    let plain = |value: &Yaml| {
        value.as_str().map(String::from).or_else(|| Some(value.as_i64()?.to_string()))
    };
    let names: Option<BTreeMap<_, _>> = match &yaml["names"] {
        Yaml::Sequence(names) => {
            let named = |(class, name): (usize, &Yaml)| {
                (class.to_string(), plain(name).unwrap_or_default())
            };
            Some(names.iter().enumerate().map(named).collect())
        }
        Yaml::Mapping(names) => {
            Some(names.iter().filter_map(|(class, name)| plain(class).zip(plain(name))).collect())
        }
        _ => None,
    };
    let classes = names.as_ref().map(|names| names.len() as u64).or(yaml["nc"].as_u64());
    let keypoints = serde_norway::from_value(yaml["kpt_shape"].clone())
        .ok()
        .filter(|[_, stride]: &[usize; 2]| (2..=3).contains(stride));
    let description = Description { class_names: names.map(Arc::new), keypoints, classes };
    (classes.is_some() || keypoints.is_some()).then_some(description)
}
