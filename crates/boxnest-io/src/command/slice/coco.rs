//! COCO has one file for all windows. Its images and annotations are numbered anew.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::gather::LabelFile;
use super::layout::{Filled, LabelledImage, Layout, Sliced, name_of_window};
use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::decode::json::editor::LIST_MARKS;
use crate::format::plain_coco_id;
use crate::model::{Error, InFile, Result, Span, lock};
use crate::sink::{Label, Tree, rewritten};

const NEW_IN_IMAGES: [&str; 6] = ["id", "file_name", "width", "height", "window", "source_id"];
const NEW_IN_ANNOTATIONS: [&str; 3] = ["id", "image_id", "source_id"];

pub struct Coco<'a> {
    file: &'a LabelFile,
    /// What each new `file_name` starts with.
    folder: PathBuf,
    /// Where the two lists are among the file's surroundings.
    images: Span,
    annotations: Span,
    entries: Vec<Span>,
    /// The windows so far, by the place of their image among the entries.
    windows: Mutex<BTreeMap<usize, Vec<Written>>>,
}

/// The members of a window's entry, and those of each of its annotations, but for the new ids.
struct Written {
    image: Vec<u8>,
    annotations: Vec<Vec<u8>>,
}

impl<'a> Coco<'a> {
    /// If the file `has_neighbours`, its images get a folder of their own, so that splits stay apart.
    pub fn new(file: &'a LabelFile, has_neighbours: bool) -> Result<Self> {
        let text = &file.surroundings[..];
        let lists = Cursor::at_start(text).fields(["images", "annotations"]);
        let Ok([Some(mut images), Some(mut annotations)]) = lists else {
            return Err(Error::new(
                "has no list of images, so it is no data set; name one that has",
            ));
        };
        let span_of = |json: &mut Cursor| json.skip().map(|value| Span::within(text, value));
        let syntax = |why: Syntax| why.into_error(text.len());
        let mut entries = Vec::new();
        images
            .clone()
            .elements(|json| span_of(json).map(|span| entries.push(span)))
            .map_err(syntax)?;
        let own_name = file.place().file_stem().map(PathBuf::from);
        Ok(Self {
            file,
            folder: own_name.filter(|_| has_neighbours).unwrap_or_default(),
            images: span_of(&mut images).map_err(syntax)?,
            annotations: span_of(&mut annotations).map_err(syntax)?,
            entries,
            windows: Mutex::default(),
        })
    }

    fn images_folder(&self) -> PathBuf {
        self.file.place().with_file_name("images")
    }

    fn read_entry(&self, entry: Span) -> Option<(&[u8], LabelledImage<'_>)> {
        let mut json = Cursor::new(&self.file.surroundings, entry.start());
        let [id, name, width, height] = json.fields(["id", "file_name", "width", "height"]).ok()?;
        let id = plain_coco_id(id?.skip().ok()?);
        let name = name.and_then(|mut it| it.text().ok()?.read(it.text).map(String::from));
        let name = name.unwrap_or_else(|| String::from_utf8_lossy(id).into());
        let length = |json: Option<Cursor>| json?.value().ok()?.0.number();
        let size = length(width).zip(length(height)).map(Into::into);
        // A name must not lead out of the new folder.
        let is_name = |part: &&str| !["", ".", ".."].contains(part) && !part.contains([':', '\0']);
        let within: PathBuf = name.split(['/', '\\']).filter(is_name).collect();
        let within = if within.as_os_str().is_empty() { "_".into() } else { within };
        let place = self.images_folder().join(&self.folder).join(within);
        Some((id, LabelledImage { name: Some(name), size, labels: Vec::new(), place: Some(place) }))
    }

    fn write_file(&self, file: &mut impl Write) -> io::Result<()> {
        let text = &self.file.surroundings[..];
        let windows = lock(&self.windows);
        let windows = || windows.values().flatten().zip(1_u64..);
        let mut lists = [self.images, self.annotations];
        lists.sort();
        let mut copied = 0;
        for list in lists {
            file.write_all(&text[copied..list.start()])?;
            copied = list.end();
            if list == self.images {
                let images = windows().map(|(it, _)| (String::new(), &it.image));
                write_list(file, images)?;
            } else {
                let annotations = windows().flat_map(|(it, id)| {
                    it.annotations
                        .iter()
                        .map(move |members| (format!(",\"image_id\":{id}"), members))
                });
                write_list(file, annotations)?;
            }
        }
        file.write_all(&text[copied..])?;
        file.flush()
    }
}

/// Each item gets the next id, and then the two runs of members.
fn write_list<'a>(
    file: &mut impl Write,
    items: impl Iterator<Item = (String, &'a Vec<u8>)>,
) -> io::Result<()> {
    file.write_all(b"[")?;
    for ((first, others), id) in items.zip(1_u64..) {
        write!(file, "{}\n{{\"id\":{id}{first}", if id > 1 { "," } else { "" })?;
        file.write_all(others)?;
        file.write_all(b"}")?;
    }
    file.write_all(b"\n]")
}

/// The members of an object that stay, each with a comma before it. Its id becomes its `source_id`.
fn kept_members(object: &[u8], replaced: &[&str]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(object.len() + 16);
    let mut json = Cursor::new(object, 0);
    json.eat(b',');
    json.peek();
    let mut start = json.at + 1;
    let _it_was_read_before: Step<()> = json.members(|json, key| {
        json.peek();
        let value_start = json.at;
        json.skip_unchecked()?;
        if key == b"id" {
            kept.extend(b",\"source_id\":");
            kept.extend(&object[value_start..json.at]);
        } else if !replaced.iter().any(|name| name.as_bytes() == key) {
            let member = object[start..json.at].trim_ascii_start();
            kept.push(b',');
            kept.extend(member.strip_prefix(b",").unwrap_or(member).trim_ascii_start());
        }
        start = json.at;
        Ok(())
    });
    kept
}

impl Layout for Coco<'_> {
    fn images(&self) -> Vec<LabelledImage<'_>> {
        let mut labels = FxHashMap::<_, Vec<&Label>>::default();
        for label in &self.file.labels {
            labels.entry(plain_coco_id(label.image.of(&label.text))).or_default().push(label);
        }
        let image_of = |&entry: &Span| match self.read_entry(entry) {
            Some((id, image)) => {
                LabelledImage { labels: labels.remove(id).unwrap_or_default(), ..image }
            }
            None => LabelledImage::default(),
        };
        self.entries.iter().map(image_of).collect()
    }

    fn write(&self, nth: usize, image: &Path, windows: &[Filled], _: &Sliced) -> Result<()> {
        let name = image.strip_prefix(self.images_folder()).unwrap_or(image);
        let name = name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let others = kept_members(self.entries[nth].of(&self.file.surroundings), &NEW_IN_IMAGES);
        let written = |Filled { window, labels }: &Filled| {
            let [width, height] = window.size();
            let mut image = format!(
                ",\"file_name\":{},\"width\":{width},\"height\":{height},\"window\":{}",
                Value::from(name_of_window(&name, window)),
                Value::from(&window.pixels[..])
            )
            .into_bytes();
            image.extend(&others);
            let annotations = labels.iter().map(|(label, moved)| {
                let text = rewritten(&label.text, label.span, &moved.edits, Some(LIST_MARKS));
                kept_members(&text, &NEW_IN_ANNOTATIONS)
            });
            Written { image, annotations: annotations.collect() }
        };
        let written = windows.iter().map(written).collect();
        lock(&self.windows).insert(nth, written);
        Ok(())
    }

    fn finish(&self, tree: &Tree) -> Result<()> {
        let place = self.file.place();
        let file = File::create(tree.make_room(&place)?);
        let written = file.and_then(|file| self.write_file(&mut BufWriter::new(file)));
        written.in_file(&tree.name_of(&place))
    }
}
