//! Makes the copy of a `data.yaml`, or of a list of images, lead into the data set that it lies in,
//! wherever that is put. Otherwise the trainer would find the old images, and beside them the old labels.

use std::path::{Component, Path, PathBuf};

use encoding_rs::Encoding;

use crate::model::{Error, Result, message};
use crate::source::{BOM, decode, extension};

/// The settings that name images, each by a folder, a list file, or a list of those.
const SPLITS: [&str; 5] = ["train", "val", "validation", "test", "minival"];

/// The folder of a data set, and the folder within it of the file that is being copied. Both have
/// their links resolved.
struct DataSet {
    root: PathBuf,
    here: PathBuf,
}

/// The new bytes of a file of the data set in the folder `root`, if they change.
pub fn portable_copy(
    file: &Path,
    root: &Path,
    given: Option<&'static Encoding>,
) -> Result<Option<Vec<u8>>> {
    let bytes = std::fs::read(file)?;
    let (text, encoding, has_other_bytes) = decode(&bytes, given);
    let here = file.parent().unwrap_or(root).canonicalize()?;
    let set = DataSet { root: root.canonicalize()?, here };
    let has = |name: &str| text.lines().any(|line| setting(line).is_some_and(|it| it.0 == name));
    let new = match &extension(file)[..] {
        "yaml" | "yml" if has("train") || has("names") => set.description(&text),
        "txt" => edit_lines(&text, |line| set.listed_image(line)),
        _ => return Ok(None),
    };
    if new == text {
        return Ok(None);
    }
    if has_other_bytes {
        return Err(Error::new(message!(
            "is not all {}, and its copy needs other paths; give `--encoding NAME`",
            encoding.name()
        )));
    }
    let bom = if bytes.starts_with(BOM) { BOM } else { b"" };
    Ok(Some([bom, &encoding.encode(&new).0].concat()))
}

/// Lines are edited in place, so that a file keeps its comments and its line breaks.
fn edit_lines(text: &str, mut edit: impl FnMut(&str) -> Option<String>) -> String {
    let mut new = String::new();
    for line in text.split_inclusive('\n') {
        let content = line.split(" #").next().unwrap_or(line).trim_end();
        new += edit(content).as_deref().unwrap_or(content);
        new += &line[content.len()..];
    }
    new
}

/// The name and the value of a line that begins one of a YAML file's own settings.
fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(':')?;
    (!name.starts_with([' ', '\t', '-', '#'])).then(|| (name.trim_end(), value))
}

/// A path as YAML has it. It may have been written on Windows.
fn path_in(value: &str) -> PathBuf {
    let value = value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'']);
    value.replace('\\', "/").into()
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether a path starts at a root or a drive, on any system.
fn is_absolute(path: &Path) -> bool {
    path.has_root() || matches!(path.to_string_lossy().as_bytes(), [_, b':', b'/', ..])
}

/// The same place without `.` and `..`, whether it exists or not.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// Whether images or their labels are there. The images need not have been unpacked, or given at all.
fn is_present(images: &Path) -> bool {
    let named = images.ancestors().find(|folder| folder.ends_with("images"));
    let labels = named.and_then(|named| {
        Some(named.with_file_name("labels").join(images.strip_prefix(named).ok()?))
    });
    let labels = labels.unwrap_or(images.into());
    images.exists() || labels.is_dir() || labels.with_extension("txt").is_file()
}

impl DataSet {
    /// The path, if it is one of the data set. Images may be links that lead elsewhere, so it is
    /// enough that a folder above them is within.
    fn within(&self, path: &Path) -> Option<PathBuf> {
        let path = tidied(path);
        path.ancestors().find_map(|above| {
            let real = above.canonicalize().ok().filter(|real| real.starts_with(&self.root))?;
            Some(real.join(path.strip_prefix(above).ok()?).components().collect())
        })
    }

    /// For a path of another machine, or of another copy: the longest end of it that is here too.
    fn by_its_end(&self, path: &Path) -> Option<PathBuf> {
        let names: Vec<_> =
            path.components().filter(|it| matches!(it, Component::Normal(_))).collect();
        let ends = (0..names.len()).map(|first| PathBuf::from_iter(&names[first..]));
        let mut places = ends.flat_map(|end| [self.here.join(&end), self.root.join(end)]);
        places.find(|place| place.starts_with(&self.root) && is_present(place))
    }

    /// The way to a place within the data set, from the file that is being copied.
    fn way_to(&self, place: &Path) -> PathBuf {
        let mut way = PathBuf::new();
        for above in self.here.ancestors() {
            if let Ok(rest) = place.strip_prefix(above) {
                way.extend(rest);
                break;
            }
            way.push("..");
        }
        if way.as_os_str().is_empty() { ".".into() } else { way }
    }

    /// Trainers take a path that starts with a dot from the list's own folder.
    fn listed_image(&self, line: &str) -> Option<String> {
        let given = path_in(line);
        if line.starts_with("./") || given.components().count() < 2 {
            return None;
        }
        let own = self.within(&std::path::absolute(&given).ok()?).filter(|it| is_present(it));
        let place = own.or_else(|| self.by_its_end(&given))?;
        Some(format!("./{}", with_slashes(&self.way_to(&place))))
    }

    fn description(&self, text: &str) -> String {
        let base = text.lines().filter_map(setting).find(|(name, _)| *name == "path");
        let base = base.map(|(_, value)| path_in(value)).unwrap_or_default();
        let is_base = |line: &&str| setting(line).is_some_and(|(name, _)| name == "path");
        let others: String = text.split_inclusive('\n').filter(|line| !is_base(line)).collect();
        let mut is_in_split = false;
        edit_lines(&others, |line| {
            let (start, values) = match setting(line) {
                Some((name, value)) => {
                    is_in_split = SPLITS.contains(&name);
                    (line.strip_suffix(value)?, value)
                }
                None => line.split_at(line.len() - line.trim_start_matches([' ', '-']).len()),
            };
            let edit = |part: &str| {
                let value = part.trim_end_matches(['[', ',', ']']).trim();
                let given = path_in(value);
                let new = self.split(&given, &base).filter(|new| *new != given)?;
                let quoted = serde_json::Value::from(with_slashes(&new)).to_string();
                Some(part.replacen(value, &quoted, 1))
            };
            let parts = values.split_inclusive(['[', ',', ']']);
            let new_values: String = parts.map(|part| edit(part).unwrap_or(part.into())).collect();
            (is_in_split && !line.trim_start().starts_with('#'))
                .then(|| start.to_owned() + &new_values)
        })
    }

    /// The path of a split in a file that has no `path`. `base` is the one that it had.
    fn split(&self, given: &Path, base: &Path) -> Option<PathBuf> {
        if ["", "null", "~"].iter().any(|nothing| given == Path::new(nothing)) {
            return None;
        }
        // Ultralytics joins a split to the base, and if that is missing, tries it without a leading `../`.
        let stripped = given.strip_prefix("..").unwrap_or(given);
        let base_here = self.here.join(base);
        let meant = [given, stripped].map(|path| base_here.join(path));
        let meant = meant.into_iter().find(|path| is_present(&tidied(path)));
        if let Some(place) = meant.as_ref().and_then(|path| self.within(path)) {
            return Some(self.way_to(&place));
        }
        // A base that lies elsewhere is where this data set was once, so its folder stands for that.
        let below_base = match is_absolute(given) {
            true => given.strip_prefix(base).ok().filter(|_| is_absolute(base)),
            false => Some(stripped),
        };
        let moved = below_base.map(|path| tidied(&self.here.join(path)));
        let moved = moved.filter(|place| place.starts_with(&self.root));
        let has_own_base = self.within(&base_here).is_some() && base_here.exists();
        let is_beyond =
            meant.is_some() && (has_own_base || !moved.as_deref().is_some_and(is_present));
        if is_beyond {
            // That was not filtered, and stays where it is.
            return meant.map(|path| tidied(&path));
        }
        let present = moved.clone().filter(|place| is_present(place));
        present.or_else(|| self.by_its_end(given)).or(moved).map(|place| self.way_to(&place))
    }
}
