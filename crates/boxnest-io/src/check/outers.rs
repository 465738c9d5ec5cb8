//! The outers of a file.

use boxnest::Aabb;

use super::decoded::{Decoded, plain_key};
use super::groups::{Group, Groups};
use crate::model::{Bounds, Crs, Error, Result, UNEXPLAINED, failed_bits, union};
use crate::value::{KeyFields, Options};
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
    /// Whether a record is contained if the outers together cover it.
    pub is_union: bool,
    /// Whether results list all outers that contain a record.
    pub lists_all: bool,
}

/// How much to find out about a record among many outers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// The first outer that contains it.
    First,
    /// The first outer that contains it, or else the one to explain its miss by.
    FirstOrNearest,
}

/// Where a record lies among many outers.
pub struct Placement {
    /// Its failed edges.
    pub bits: u8,
    /// The outer that it is explained against.
    pub chosen: Option<usize>,
    pub is_disjoint: bool,
}

impl Outers {
    pub fn new(list: OuterList, keying: Option<Keying>, options: &Options) -> Result<Self> {
        let tolerance = options.rule.tolerance.unwrap_or_default();
        let widened: Vec<_> = list.boxes.iter().map(|&outer| tolerance.widen(outer)).collect();
        let groups = Groups::new(&widened, |outer| keying.map_or(Some(0), |_| list.groups[outer]));
        Ok(Self {
            groups: groups.map_err(|error| Error::new(error.to_string()))?,
            extent: widened.iter().copied().reduce(union),
            list,
            widened,
            keying,
            is_union: options.outer.union,
            lists_all: options.outer.all_outers,
        })
    }

    #[inline]
    pub fn place(&self, group: Group, inner: &Aabb, search: Search) -> Placement {
        match group.first_containing(inner) {
            Some(first) => Placement { bits: 0, chosen: Some(first), is_disjoint: false },
            None => self.place_miss(group, inner, search),
        }
    }

    fn place_miss(&self, group: Group, inner: &Aabb, search: Search) -> Placement {
        let is_covered = || self.is_union && group.covers(inner, usize::MAX) == Some(true);
        if search == Search::First {
            let is_disjoint = !group.intersects(inner);
            let bits = if !is_disjoint && is_covered() { 0 } else { UNEXPLAINED };
            return Placement { bits, chosen: None, is_disjoint };
        }
        let best = group.best_touching(inner);
        let chosen = best.or_else(|| group.nearest_miss(inner));
        let bits = match chosen {
            Some(_) if best.is_some() && is_covered() => 0,
            Some(chosen) => failed_bits(self.widened[chosen], inner.to_array()),
            None => UNEXPLAINED,
        };
        Placement { bits, chosen, is_disjoint: best.is_none() }
    }

    /// The number of the group that has this key.
    pub fn group_of_key(&self, key: Option<&str>) -> Option<u32> {
        let Some(Keying { is_file_name }) = self.keying else { return Some(0) };
        self.list.keys.get(plain_key(key?, is_file_name)).copied()
    }

    /// The number of the group that a record is checked in.
    #[inline]
    pub fn group_of(&self, decoded: &Decoded, index: usize) -> Option<u32> {
        let Some(Keying { is_file_name }) = self.keying else { return Some(0) };
        self.list.keys.get(&*decoded.key(index, is_file_name)?).copied()
    }
}
