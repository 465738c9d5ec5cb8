//! The outers of a file.

use boxnest::Aabb;

use super::decoded::{Decoded, plain_key};
use super::groups::{Group, Groups};
use crate::model::{Bounds, Crs, Error, NO_BOX, Result, UNEXPLAINED, failed_bits, union};
use crate::value::{KeyFields, ManyOuters, Options};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The outers as their file has them, without the tolerance.
#[derive(Default)]
pub struct OuterList {
    pub boxes: Vec<Bounds>,
    pub ids: Vec<String>,
    pub crs: Option<Crs>,
    /// The fields of `--outer-carry`: the name that each has in results, and its value for each outer.
    pub carried: Vec<(String, Vec<String>)>,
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

impl OuterList {
    /// The carried fields of an outer, each after its name. Those of no outer are blank.
    pub fn carried_by(&self, outer: Option<usize>) -> impl Iterator<Item = (String, String)> {
        let value = move |values: &[String]| outer.map(|it| values[it].clone()).unwrap_or_default();
        self.carried.iter().map(move |(name, values)| (name.clone(), value(values)))
    }
}

/// How records are matched to outers.
#[derive(Clone)]
pub struct Keying {
    /// For each field of the key, whether it is the name of a file, whose folders and extension do
    /// not count. They are the last of the wanted fields.
    are_file_names: Vec<bool>,
}

/// Stands between the fields of a key. No text has this character.
const BETWEEN_FIELDS: &str = "\u{1f}";

impl Keying {
    /// `None` if there is no `--on`.
    pub fn of(many: &ManyOuters) -> Option<Self> {
        let is_file_name = |fields: KeyFields| fields.inner == "file" || fields.outer == "file";
        let are_file_names: Vec<_> = many.key_fields().map(is_file_name).collect();
        (!are_file_names.is_empty()).then_some(Self { are_file_names })
    }

    /// What a record is joined on. If any field is blank, it has no key.
    #[inline]
    pub fn key<'a>(&self, decoded: &'a Decoded, index: usize) -> Option<Cow<'a, str>> {
        let first = decoded.records.fields.wanted.len().checked_sub(self.are_file_names.len())?;
        let field =
            |(nth, &is_file_name): (usize, &bool)| decoded.key(index, first + nth, is_file_name);
        let mut fields = self.are_file_names.iter().enumerate().map(field);
        if fields.len() == 1 {
            return fields.next()?;
        }
        Some(fields.collect::<Option<Vec<_>>>()?.join(BETWEEN_FIELDS).into())
    }

    /// The same for a key that is typed, with commas between its fields.
    fn typed_key(&self, text: &str) -> String {
        let fields = text.splitn(self.are_file_names.len(), ',').zip(&self.are_file_names);
        let fields: Vec<_> = fields.map(|(field, &is_file)| plain_key(field, is_file)).collect();
        fields.join(BETWEEN_FIELDS)
    }

    pub fn for_people(key: &str) -> String {
        key.replace(BETWEEN_FIELDS, ", ")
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
        let groups =
            Groups::new(
                &widened,
                |outer| if keying.is_some() { list.groups[outer] } else { Some(0) },
            );
        Ok(Self {
            groups: groups.map_err(|error| Error::new(error.to_string()))?,
            extent: widened.iter().copied().reduce(union),
            list,
            widened,
            keying,
            is_union: options.many.union,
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
        let envelope = group.envelope_of_touching(inner).unwrap_or(self.widened[chosen]);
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
        let Some(keying) = &self.keying else { return Some(0) };
        self.list.keys.get(&*keying.typed_key(key?)).copied()
    }

    /// The number of the group that a record is checked in.
    #[inline]
    pub fn group_of(&self, decoded: &Decoded, index: usize) -> Option<u32> {
        let Some(keying) = &self.keying else { return Some(0) };
        self.list.keys.get(&*keying.key(decoded, index)?).copied()
    }
}
