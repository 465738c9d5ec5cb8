//! Outers in groups, of which a record is checked in one. Without keys, all are in one group.

use std::sync::OnceLock;

use crate::model::Bounds;
use boxnest::internal::{Tree, are_apart};
use boxnest::{Aabb, Index, TooManyOuters};

/// A group this small is searched from end to end.
const FEW: usize = 24;

pub struct Groups {
    /// Group by group: each outer with the tolerance, and its number among all.
    members: Vec<(Bounds, u32)>,
    /// Where each group starts in `members`. A last entry marks the end of the last group.
    starts: Vec<u32>,
    indexes: Vec<Option<Box<Indexed>>>,
}

struct Indexed {
    index: WidenedIndex,
    /// Built for the first record that no outer contains.
    tree: OnceLock<Tree>,
}

#[derive(Clone, Copy, Default)]
pub struct Group<'a> {
    members: &'a [(Bounds, u32)],
    indexed: Option<&'a Indexed>,
}

impl Groups {
    /// Groups are numbered from 0, with few gaps. An outer may be in none.
    pub fn new(
        widened: &[Bounds],
        group_of: impl Fn(usize) -> Option<u32>,
    ) -> Result<Self, TooManyOuters> {
        let mut order: Vec<(u32, u32)> =
            (0..widened.len()).filter_map(|outer| Some((group_of(outer)?, outer as u32))).collect();
        order.sort_unstable();
        let members: Vec<_> =
            order.iter().map(|&(_, outer)| (widened[outer as usize], outer)).collect();
        let mut starts = Vec::new();
        let mut indexes = Vec::new();
        let mut start = 0;
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            // A number that no outer has is an empty group, which starts where the next does.
            let number = group[0].0 as usize;
            starts.resize(number + 1, start as u32);
            indexes.resize_with(number + 1, || None);
            if group.len() > FEW {
                let own = members[start..start + group.len()].iter().map(|member| member.0);
                let index = WidenedIndex::new(own)?;
                indexes[number] = Some(Box::new(Indexed { index, tree: OnceLock::new() }));
            }
            start += group.len();
        }
        starts.push(start as u32);
        Ok(Self { members, starts, indexes })
    }

    /// A group that does not exist has no outers.
    #[inline]
    pub fn get(&self, group: Option<u32>) -> Group<'_> {
        let Some(group) =
            group.map(|group| group as usize).filter(|&group| group < self.indexes.len())
        else {
            return Group::default();
        };
        let members = &self.members[self.starts[group] as usize..self.starts[group + 1] as usize];
        Group {
            members,
            indexed: if members.len() > FEW { self.indexes[group].as_deref() } else { None },
        }
    }
}

impl<'a> Group<'a> {
    fn holders(self, inner: &Aabb) -> impl Iterator<Item = u32> {
        self.members
            .iter()
            .filter(|member| boxnest::internal::failed_bits(member.0, inner.to_array()) == 0)
            .map(|member| member.1)
    }

    fn tree(self) -> Option<&'a Tree> {
        Some(
            self.indexed?
                .tree
                .get_or_init(|| Tree::new(self.members.iter().map(|member| member.0))),
        )
    }

    #[inline]
    pub fn first_containing(self, inner: &Aabb) -> Option<u32> {
        match self.indexed {
            Some(indexed) => indexed.index.first_containing(inner).map(|nth| self.members[nth].1),
            None => self.holders(inner).next(),
        }
    }

    /// Fills `found` with the outers that contain a box, in order.
    pub fn containing(self, inner: &Aabb, found: &mut Vec<u32>) {
        let Some(Indexed { index, .. }) = self.indexed else {
            found.clear();
            return found.extend(self.holders(inner));
        };
        index.index.containing_into(inner, found);
        found.iter_mut().for_each(|outer| *outer = self.members[index.number(*outer as usize)].1);
    }

    pub fn intersects(self, inner: Bounds) -> bool {
        let is_near = |member: &(Bounds, u32)| {
            Aabb::try_from(member.0).is_ok() && !are_apart(member.0, inner)
        };
        self.tree().map_or_else(|| self.members.iter().any(is_near), |tree| tree.intersects(inner))
    }

    /// The first of the outers that `inner` overshoots least.
    pub fn nearest_miss(self, inner: Bounds) -> Option<u32> {
        let outers = self.members.iter().map(|member| member.0);
        let nth = self.tree().map_or_else(
            || Tree::nearest_miss_among(outers, inner),
            |tree| tree.nearest_miss(inner),
        );
        Some(self.members[nth? as usize].1)
    }
}

/// An index of outers after the tolerance, which leaves nothing of some if it is negative.
pub struct WidenedIndex {
    pub index: Index,
    /// The number of each box in `index` among all outers. Empty where none is left out.
    numbers: Vec<usize>,
}

impl WidenedIndex {
    pub fn new(widened: impl ExactSizeIterator<Item = Bounds>) -> Result<Self, TooManyOuters> {
        let count = widened.len();
        let left = widened
            .enumerate()
            .filter_map(|(number, outer)| Some((number, Aabb::try_from(outer).ok()?)));
        let (numbers, boxes): (Vec<_>, Vec<_>) = left.unzip();
        Ok(Self {
            numbers: if boxes.len() == count { Vec::new() } else { numbers },
            index: Index::new(boxes)?,
        })
    }

    /// The outer that a box of `index` stands for.
    #[inline]
    pub fn number(&self, indexed: usize) -> usize {
        self.numbers.get(indexed).copied().unwrap_or(indexed)
    }

    /// As [`Self::number`] for many. Mostly no outer is left out, and the loop is then vectorised.
    pub fn write_numbers(&self, indexed: &[u32], numbers: &mut [i64]) {
        let pairs = numbers.iter_mut().zip(indexed);
        if self.numbers.is_empty() {
            pairs.for_each(|(number, &indexed)| *number = indexed.into());
        } else {
            pairs.for_each(|(number, &indexed)| *number = self.number(indexed as usize) as i64);
        }
    }

    pub fn first_containing(&self, inner: &Aabb) -> Option<usize> {
        self.index.first_containing(inner).map(|indexed| self.number(indexed))
    }
}
