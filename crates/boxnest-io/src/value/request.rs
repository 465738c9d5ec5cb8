//! What a run asks of the reader of a file.

use super::option_values::Size;
use super::options::Against;
use super::read_options::ReadOptions;
use crate::model::{Bounds, Crs, Watch, lock};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub read: ReadOptions,
    pub against: Against,
    pub y_down: bool,
    /// The fields to carry, and after them any to join on.
    pub fields: Arc<[String]>,
    /// How many of those, at the end, are only looked for: the input need not have them.
    pub optional_fields: usize,
    /// What the file's own index places apart from this need not be read.
    pub window: Option<Bounds>,
    /// Whether images are read for their sizes, so that labels need not give them.
    pub reads_images: bool,
    /// The system of the tiles, if the records are checked in a tile, or given one.
    pub tiles: Option<Crs>,
    pub needs: Needs,
    pub folders: Arc<FolderNotes>,
    pub watch: Arc<Watch>,
}

/// Work that only some commands need of a reader.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub clip: bool,
    pub grow: bool,
    pub mark: bool,
    /// Whether the records are only marked, so that all that describes them together stays true.
    pub only_marks: bool,
    /// The bytes in the longest id of an outer that marking may write.
    pub longest_outer_id: usize,
    /// Whether the records are wanted as outers.
    pub outers: bool,
    /// Whether to find out which geometries are rectangles.
    pub rectangles: bool,
    /// Whether a tolerance or a size is given in pixels.
    pub pixels: bool,
    pub pixel_tolerance: bool,
    pub min_size: Option<Size>,
    /// Whether the records must lie on a map or in a plane, and not on images or pages.
    pub plane: bool,
    /// Whether the records are to be cut into the windows of their images.
    pub slice: bool,
    /// Whether the input is to be rewritten.
    pub rewrite: bool,
}

/// What formats have found out about the folders that a run's files lie in.
#[derive(Debug, Default)]
pub struct FolderNotes(Mutex<HashMap<(OsString, TypeId), Arc<Note>>>);

type Note = OnceLock<Box<dyn Any + Send + Sync>>;

impl FolderNotes {
    /// Calls `find` once for each folder. That may itself ask for other notes.
    pub fn get<T: Any + Send + Sync + Clone>(&self, folder: &Path, find: impl Fn() -> T) -> T {
        let key = (folder.into(), TypeId::of::<T>());
        let note = lock(&self.0).entry(key).or_default().clone();
        note.get_or_init(|| Box::new(find())).downcast_ref().cloned().unwrap_or_else(find)
    }
}

impl Request {
    /// The same, with some other options.
    pub fn with(&self, change: impl FnOnce(&mut ReadOptions)) -> Self {
        let mut request = self.clone();
        change(&mut request.read);
        request
    }

    /// The fields that some record must have.
    pub fn required_fields(&self) -> &[String] {
        &self.fields[..self.fields.len() - self.optional_fields]
    }

    /// Whether polygons, keypoints and baselines count as part of their records. In a parent they do
    /// not by default, since a parent's own outline is only approximate.
    pub fn wants_parts(&self) -> bool {
        let is_default = self.against != Against::Parent && !self.needs.outers;
        self.read.parts || (is_default && !self.read.no_parts)
    }

    /// Whether records must bring their own outers.
    pub fn wants_frames(&self) -> bool {
        self.against != Against::Given
    }

    /// Whether records must say where their numbers are written: to clip them, or for the hint
    /// about rounding.
    pub fn wants_numbers(&self) -> bool {
        self.needs.clip || self.needs.grow || self.wants_frames()
    }
}
