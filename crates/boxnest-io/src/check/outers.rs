//! The outers of a file.

use super::decoded::Decoded;
use super::groups::Groups;
use crate::model::{Bounds, Crs, Error, Result, union};
use crate::value::{KeyFields, Tolerance};
use rustc_hash::FxHashMap;

/// The outers as their file has them, without the tolerance.
#[derive(Default)]
pub struct OuterList {
    pub boxes: Vec<Bounds>,
    pub ids: Vec<String>,
    pub crs: Option<Crs>,
    /// The number of the group that each key of `--on` stands for.
    pub keys: FxHashMap<Box<str>, u32>,
    /// The group of each outer. An outer with a blank key is in none.
    pub groups: Vec<Option<u32>>,
    /// Without `--on`: a field that the user may have meant to give it, since the outers differ in it.
    pub unused_key: Option<&'static str>,
}

/// How records are matched to outers.
#[derive(Clone, Copy)]
pub struct Keying {
    /// Whether the keys are names of files, whose folders and extensions do not count.
    pub is_file_name: bool,
}

impl Keying {
    pub fn new(fields: KeyFields) -> Self {
        Self { is_file_name: fields.inner == "file" || fields.outer == "file" }
    }
}

pub struct Outers {
    pub list: OuterList,
    pub widened: Vec<Bounds>,
    pub extent: Option<Bounds>,
    pub groups: Groups,
    pub keying: Option<Keying>,
}

impl Outers {
    pub fn new(list: OuterList, keying: Option<Keying>, tolerance: Tolerance) -> Result<Self> {
        let widened: Vec<_> = list.boxes.iter().map(|&outer| tolerance.widen(outer)).collect();
        let groups = Groups::new(&widened, |outer| keying.map_or(Some(0), |_| list.groups[outer]));
        let groups = groups.map_err(|error| Error::new(error.to_string()))?;
        Ok(Self { list, extent: widened.iter().copied().reduce(union), widened, groups, keying })
    }

    /// The number of the group that a record is checked in.
    #[inline]
    pub fn group_of(&self, decoded: &Decoded, index: usize) -> Option<u32> {
        let Some(Keying { is_file_name }) = self.keying else { return Some(0) };
        self.list.keys.get(&*decoded.key(index, is_file_name)?).copied()
    }
}
