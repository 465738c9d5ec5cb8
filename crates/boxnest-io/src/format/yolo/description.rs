//! What `data.yaml` or `classes.txt` says of the labels near it.

use serde_norway::Value as Yaml;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use crate::source::extension;

const NAMES: [&str; 6] =
    ["data.yaml", "dataset.yaml", "data.yml", "classes.txt", "obj.names", "_darknet.labels"];

/// No description is this large.
const MOST_BYTES: u64 = 8 << 20;

#[derive(Clone, Default)]
pub struct Description {
    pub class_names: Option<Arc<BTreeMap<String, String>>>,
    /// How many keypoints a pose has, and how many numbers each.
    pub keypoints: Option<[usize; 2]>,
}

/// The nearest that names classes. It may lie as far up as the folder above `train/labels`.
pub fn find(folder: &Path) -> Description {
    let Ok(folder) = Path::new(".").join(folder).canonicalize() else {
        return Description::default();
    };
    let below_labels = folder.iter().rev().take(3).position(|name| name == "labels");
    let in_folder = |(height, folder): (usize, &Path)| {
        // The labels' own folder may be too large to list.
        let listed =
            (height > 0).then(|| folder.read_dir().ok()).flatten().into_iter().flatten().flatten();
        let others: BTreeSet<_> =
            listed.map(|file| file.path()).filter(|path| is_yaml(path)).collect();
        let only = others.first().filter(|_| others.len() == 1).cloned();
        NAMES.iter().map(|name| folder.join(name)).chain(only).find_map(|path| read(&path))
    };
    folder
        .ancestors()
        .take(below_labels.map_or(2, |depth| depth + 3))
        .enumerate()
        .find_map(in_folder)
        .unwrap_or_default()
}

fn is_yaml(path: &Path) -> bool {
    ["yaml", "yml"].contains(&&extension(path)[..])
}

fn read(path: &Path) -> Option<Description> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MOST_BYTES)?;
    let bytes = std::fs::read(path).ok()?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if !is_yaml(path) {
        let names = text
            .lines()
            .enumerate()
            .map(|(class, name)| (class.to_string(), name.trim().to_owned()));
        return Some(Description {
            class_names: Some(Arc::new(names.filter(|(_, name)| !name.is_empty()).collect())),
            keypoints: None,
        });
    }
    let yaml: Yaml = serde_norway::from_str(&text).ok()?;
    let plain = |value: &Yaml| {
        value.as_str().map(String::from).or_else(|| Some(value.as_i64()?.to_string()))
    };
    let names = match &yaml["names"] {
        Yaml::Sequence(names) => names
            .iter()
            .enumerate()
            .filter_map(|(class, name)| Some((class.to_string(), plain(name)?)))
            .collect(),
        names => names
            .as_mapping()?
            .iter()
            .filter_map(|(class, name)| plain(class).zip(plain(name)))
            .collect(),
    };
    let keypoints = serde_norway::from_value(yaml["kpt_shape"].clone())
        .ok()
        .filter(|[_, stride]: &[usize; 2]| (2..=3).contains(stride));
    Some(Description { class_names: Some(Arc::new(names)), keypoints })
}
