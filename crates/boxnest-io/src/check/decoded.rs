//! A chunk once it is decoded, and what its records are called.

use crate::format::has_extension;
use crate::model::{Chunk, Decoder, FileInfo, Photo, Place, Records, Sighting, Text};
use crate::source::{Packed, is_picture};
use crate::value::Against;
use std::borrow::Cow;

use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The file that a batch comes from.
pub struct SourceFile {
    pub name: Arc<str>,
    pub path: PathBuf,
    pub packed: Option<Packed>,
    /// Its path below the folder that it was found in, where it is to be written again.
    pub relative: Option<PathBuf>,
    pub info: FileInfo,
    pub decoder: Box<dyn Decoder>,
    pub y_down: bool,
    pub against: Against,
    /// How many of the wanted fields go into the results.
    pub carried: usize,
}

impl SourceFile {
    /// The path by which GDAL's programs would open it.
    pub fn path_for_gdal(&self) -> String {
        let prefix = match &self.packed {
            Some(_) => "/vsizip/",
            None if self.name.starts_with('-') => "./",
            None => "",
        };
        format!("{prefix}{}", self.name)
    }

    pub(super) fn image_name<'a>(
        &'a self,
        records: &'a Records,
        chunk: &'a Chunk,
        index: usize,
    ) -> Option<Cow<'a, str>> {
        let image = records.contexts.of(index).image;
        let name = self.decoder.image_name(records.bytes(image, &chunk.text));
        name.map(Cow::from).or_else(|| records.read(image, chunk))
    }
}

#[derive(Clone, Copy)]
pub struct Decoded<'a> {
    pub source: &'a SourceFile,
    pub chunk: &'a Chunk,
    pub records: &'a Records,
    pub place: Place,
}

impl Decoded<'_> {
    pub fn number(&self, index: usize) -> u64 {
        self.chunk.numbers.get(index).copied().unwrap_or(self.place.records + index as u64 + 1)
    }

    pub fn read(&self, text: Text) -> Option<Cow<'_, str>> {
        self.records.read(text, self.chunk)
    }

    /// The record's id, if it is only letters and digits, and so can be written anywhere as it stands.
    #[inline]
    pub fn plain_id(&self, index: usize) -> Option<&[u8]> {
        let id = self.records.bytes(self.records.ids[index], &self.chunk.text);
        (!id.is_empty() && id != b"null" && id.iter().all(u8::is_ascii_alphanumeric)).then_some(id)
    }

    /// The record's id, or else its number.
    pub fn name(&self, index: usize) -> Cow<'_, str> {
        self.read(self.records.ids[index]).unwrap_or_else(|| self.number(index).to_string().into())
    }

    /// The name of the image that the record is on, as its file gives it or else as it was found.
    pub fn image(&self, index: usize) -> Option<Cow<'_, str>> {
        let found = || Some(self.photo(index)?.path.file_name()?.to_string_lossy());
        self.source.image_name(self.records, self.chunk, index).or_else(found)
    }

    /// The name of the folder that holds the record's image, or else its file.
    fn folder(&self, index: usize) -> Option<Cow<'_, str>> {
        if let Some(photo) = self.photo(index) {
            return folder_of(&photo.path);
        }
        let within = self.read(self.records.contexts.of(index).folder).unwrap_or_default();
        let image = format!("{within}/{}", self.image(index).unwrap_or_default());
        let mut folders = image.rsplit(['/', '\\']).skip(1);
        match folders.find(|name| !["", ".", ".."].contains(name)) {
            Some(name) => Some(name.to_owned().into()),
            None => folder_of(&self.source.path),
        }
    }

    pub fn label(&self, index: usize) -> Option<Cow<'_, str>> {
        let label = self.records.contexts.of(index).label;
        let name = self.source.decoder.label_name(self.records.bytes(label, &self.chunk.text));
        name.map(Cow::from).or_else(|| self.read(label))
    }

    /// The image that the record is on, with the file's name.
    pub fn image_name(&self, index: usize) -> String {
        match self.image(index) {
            Some(image) => format!("{image} in {}", self.source.name),
            None => self.source.name.to_string(),
        }
    }

    pub fn class_name(&self, index: usize) -> Option<&str> {
        let label = self.read(self.records.contexts.of(index).label)?;
        self.source.decoder.class_name(&label)
    }

    pub fn photo(&self, index: usize) -> Option<&Arc<Photo>> {
        match self.records.sightings.of(index)? {
            Sighting::Found { photo, .. } => Some(photo),
            Sighting::Lost(_) => None,
        }
    }

    /// How many pixels make one unit of the record's box, across and down.
    pub fn pixels_in_unit(&self, index: usize) -> [f64; 2] {
        match (self.source.info.domain.whole_image(), self.photo(index)) {
            (Some(whole), Some(photo)) => {
                [0, 1].map(|axis| f64::from(photo.size[axis]) / whole[axis + 2])
            }
            _ => [1.0; 2],
        }
    }

    /// The number of the record's page, counted from 1 in the file.
    pub fn page(&self, index: usize) -> Option<u64> {
        let in_chunk = self.records.contexts.of(index).page;
        (in_chunk > 0).then(|| self.place.pages + u64::from(in_chunk))
    }

    /// The `nth` of the wanted fields. If the record has none of that name, a few names stand for
    /// what boxnest knows of it, such as its page.
    pub fn field(&self, index: usize, nth: usize) -> Option<Cow<'_, str>> {
        if let Some(text) = self.records.fields.get(index, nth) {
            return Some(self.read(text).unwrap_or_default());
        }
        let context = self.records.contexts.of(index);
        match &self.records.fields.wanted[nth][..] {
            "page" => self.page(index).map(|page| page.to_string().into()),
            "image" => self.image(index),
            "kind" => self.read(context.kind),
            "label" => self.label(index),
            "class_name" => self.class_name(index).map(Cow::from),
            "file" => Some(stem(&self.source.name).into()),
            "folder" => self.folder(index),
            _ => None,
        }
    }

    /// The fields to carry, each after its name.
    pub fn carried(&self, index: usize) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let names = self.records.fields.wanted.iter().take(self.source.carried).enumerate();
        names.map(move |(nth, name)| (&name[..], self.field(index, nth).unwrap_or_default()))
    }

    /// Where a row has a list of boxes: the row's number in the file, and the record's in the row.
    pub fn row_and_item(&self, index: usize) -> Option<[u64; 2]> {
        let rows = &self.records.common.rows;
        let nth = rows.partition_point(|row| row.records.start <= index).checked_sub(1)?;
        let item = index - rows[nth].records.start;
        Some([self.place.rows + nth as u64 + 1, item as u64 + 1])
    }

    /// The `nth` of the wanted fields, as it is compared in a key. Blank is no key.
    pub(super) fn key(&self, index: usize, nth: usize, is_file_name: bool) -> Option<Cow<'_, str>> {
        let field = self.field(index, nth)?;
        let key = match field {
            Cow::Borrowed(field) => Cow::from(plain_key(field, is_file_name)),
            Cow::Owned(field) => Cow::from(plain_key(&field, is_file_name).to_owned()),
        };
        (!key.is_empty()).then_some(key)
    }
}

/// A path such as `a.txt` or `../a.txt` does not name its folder, which is then looked up.
fn folder_of(file: &Path) -> Option<Cow<'_, str>> {
    let folder = file.parent()?;
    match folder.file_name() {
        Some(name) => Some(name.to_string_lossy()),
        None => Some(
            folder
                .join(".")
                .canonicalize()
                .ok()?
                .file_name()?
                .to_string_lossy()
                .into_owned()
                .into(),
        ),
    }
}

/// The part of a field that counts when it is compared as a key.
pub fn plain_key(field: &str, is_file_name: bool) -> &str {
    if is_file_name {
        return stem(field).trim();
    }
    // Data frames turn the key 7 into 7.0.
    let whole =
        field.strip_suffix(".0").filter(|digits| digits.bytes().all(|b| b.is_ascii_digit()));
    whole.unwrap_or(field).trim()
}

/// A file's name, less its folders and any extension that is known to be one.
fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let name = name.strip_suffix(".gz").unwrap_or(name);
    let is_known =
        |ending: String| has_extension(&ending, None) || is_picture(&ending) || ending == "pdf";
    name.rsplit_once('.')
        .filter(|(_, ending)| is_known(ending.to_ascii_lowercase()))
        .map_or(name, |(stem, _)| stem)
}
