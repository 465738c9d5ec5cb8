//! What a run asks of the reader of a file.

use super::options::{Against, ReadOptions};
use crate::model::{Bounds, Watch};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub read: ReadOptions,
    pub against: Against,
    pub y_down: bool,
    /// The fields to carry, and after them any to join on.
    pub fields: Arc<[String]>,
    /// What the file's own index places apart from this need not be read.
    pub window: Option<Bounds>,
    pub needs: Needs,
    pub watch: Arc<Watch>,
}

/// Work that only some commands need of a reader.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub clip: bool,
    pub grow: bool,
    /// Whether the records are wanted as outers.
    pub outers: bool,
    /// Whether to find out which geometries are rectangles.
    pub rectangles: bool,
    /// Whether the input is to be rewritten.
    pub rewrite: bool,
}

impl Request {
    /// The same, with some other options.
    pub fn with(&self, change: impl FnOnce(&mut ReadOptions)) -> Self {
        let mut request = self.clone();
        change(&mut request.read);
        request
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
