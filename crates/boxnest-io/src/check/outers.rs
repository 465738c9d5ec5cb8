//! The outers of a file.

use boxnest::Aabb;

use super::decoded::{Decoded, plain_key};
use super::groups::{Group, Groups, Pairing};
use crate::model::{Bounds, Crs, Error, NO_BOX, Result, UNEXPLAINED, failed_bits, union};
use crate::value::{KeyFields, Options};
use rustc_hash::FxHashMap;

/// The outers as their file has them, without the tolerance.
#[derive(Default)]
pub struct OuterList {
    pub boxes: Vec<Bounds>,
    pub ids: Vec<String>,
    pub crs: Option<Crs>,
    /// Whether some of them are no rectangles, and stand as their envelopes.
    pub has_other_shapes: bool,
    /// The number of the group that each key of `--on` stands for.
    pub keys: FxHashMap<Box<str>, u32>,
    /// The group of each outer. An outer with a blank key is in none.
    pub groups: Vec<Option<u32>>,
    /// Without `--on`: the fields in which the outers name their images or pages, each with its first
    /// two values.
    pub unused_keys: Vec<(&'static str, Vec<String>)>,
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

    /// Returns the envelope of the outers that a box touches, and gives a miss the edges that fail in that.
    pub fn measure_in_union(
        &self,
        group: Group,
        inner: &Aabb,
        placement: &mut Placement,
    ) -> Bounds {
        let Some(chosen) = placement.chosen else { return NO_BOX };
        let mut touching = Vec::new();
        group.pair(inner, Pairing { min_inside: Some(0.0), best: false }, &mut touching);
        let boxes = touching.iter().map(|holder| self.widened[holder.outer]);
        let envelope = boxes.reduce(union).unwrap_or(self.widened[chosen]);
        if placement.bits != 0 {
            // A box that has only a gap within it is outside, though no edge fails.
            placement.bits = match failed_bits(envelope, inner.to_array()) {
                0 => UNEXPLAINED,
                bits => bits,
            };
        }
        envelope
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
