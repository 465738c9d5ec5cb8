//! Outers in groups, of which a record is checked in one. Without keys, all are in one group.

use boxnest::internal::{Among, Tree};
use boxnest::{Aabb, Coverage, Holder, Index, TooManyOuters};

use crate::model::Bounds;

/// A group this small is searched from end to end.
const FEW: usize = 64;

pub struct Groups {
    /// Group by group: each outer with the tolerance, and its number among all.
    boxes: Vec<Bounds>,
    numbers: Vec<u32>,
    /// Where each group starts in those. A last entry marks the end of the last group.
    starts: Vec<u32>,
    indexes: Vec<Option<Box<WidenedIndex>>>,
}

/// The searches of the core crate, with each outer under its number among all.
#[derive(Clone, Copy, Default)]
pub struct Group<'a> {
    boxes: &'a [Bounds],
    /// Empty if the group has all outers, in order.
    numbers: &'a [u32],
    indexed: Option<&'a WidenedIndex>,
}

/// Which outers a record is paired with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pairing {
    /// The share of it that an outer must hold, if that need not be all.
    pub min_inside: Option<f64>,
    /// Whether only the best of those counts.
    pub best: bool,
}

impl Pairing {
    /// Whether the pairs are just those in which one box contains the other.
    pub fn is_plain(self) -> bool {
        self.min_inside.is_none() && !self.best
    }

    pub fn least_share(self) -> f64 {
        self.min_inside.unwrap_or(1.0)
    }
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
        let numbers: Vec<_> = order.iter().map(|&(_, outer)| outer).collect();
        let boxes: Vec<_> = numbers.iter().map(|&outer| widened[outer as usize]).collect();
        let mut starts = Vec::new();
        let mut indexes = Vec::new();
        let mut start = 0;
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            // A number that no outer has is an empty group, which starts where the next does.
            let number = group[0].0 as usize;
            starts.resize(number + 1, start as u32);
            indexes.resize_with(number + 1, || None);
            indexes[number] =
                WidenedIndex::if_many(&boxes[start..start + group.len()])?.map(Box::new);
            start += group.len();
        }
        starts.push(start as u32);
        Ok(Self { boxes, numbers, starts, indexes })
    }

    /// A group that does not exist has no outers.
    #[inline]
    pub fn get(&self, group: Option<u32>) -> Group<'_> {
        let Some(group) =
            group.map(|group| group as usize).filter(|&group| group < self.indexes.len())
        else {
            return Group::default();
        };
        let members = self.starts[group] as usize..self.starts[group + 1] as usize;
        let indexed = if members.len() > FEW { self.indexes[group].as_deref() } else { None };
        Group { boxes: &self.boxes[members.clone()], numbers: &self.numbers[members], indexed }
    }
}

impl<'a> Group<'a> {
    /// All of these outers. The index, if there is one, is of the same.
    pub fn of(boxes: &'a [Bounds], indexed: Option<&'a WidenedIndex>) -> Self {
        Self { boxes, numbers: &[], indexed }
    }

    #[inline]
    fn among(self) -> Among<'a> {
        self.indexed.map_or(Among::Few(self.boxes), |indexed| Among::Indexed(&indexed.index))
    }

    /// The number among all of an outer that a search has found.
    #[inline]
    fn number(self, found: usize) -> usize {
        self.number_of_member(self.indexed.map_or(found, |indexed| indexed.number(found)))
    }

    #[inline]
    fn number_of_member(self, nth: usize) -> usize {
        self.numbers.get(nth).map_or(nth, |&number| number as usize)
    }

    #[inline]
    pub fn first_containing(self, inner: &Aabb) -> Option<usize> {
        self.among().first_containing(inner).map(|found| self.number(found))
    }

    /// Fills `found` with the outers that a box is paired with, in order.
    #[inline]
    pub fn pair(self, inner: &Aabb, pairing: Pairing, found: &mut Vec<Holder>) {
        if pairing.best {
            let best = self.among().best(inner, pairing.least_share(), found);
            found.clear();
            found.extend(best);
        } else {
            self.among().holding(inner, pairing.least_share(), found);
        }
        found.iter_mut().for_each(|holder| holder.outer = self.number(holder.outer));
    }

    /// Calls `each` with the place of a box and an outer that holds the `least` share of it, in order.
    pub fn each_holding(self, inners: &[Bounds], least: f64, mut each: impl FnMut(usize, usize)) {
        self.among().each_holding(inners, least, |nth, found| each(nth, self.number(found)));
    }

    /// As [`Self::pair`], for a box that is the outer `own` too, and is not to be paired with itself.
    #[inline]
    pub fn pair_with_others(
        self,
        inner: &Aabb,
        own: usize,
        pairing: Pairing,
        found: &mut Vec<Holder>,
    ) {
        self.among().holding(inner, pairing.least_share(), found);
        found.retain(|holder| self.number(holder.outer) != own);
        if pairing.best {
            self.among().keep_best(inner, found);
        }
        found.iter_mut().for_each(|holder| holder.outer = self.number(holder.outer));
    }

    pub fn containing(self, inner: &Aabb) -> Vec<usize> {
        let mut found = Vec::new();
        self.pair(inner, Pairing::default(), &mut found);
        found.iter().map(|holder| holder.outer).collect()
    }

    pub fn intersects(self, inner: &Aabb) -> bool {
        self.among().intersects(inner)
    }

    /// The best of the outers that share a point with a box.
    pub fn best_touching(self, inner: &Aabb) -> Option<usize> {
        self.among().best(inner, 0.0, &mut Vec::new()).map(|best| self.number(best.outer))
    }

    /// The first of the outers that a box overshoots least.
    pub fn nearest_miss(self, inner: &Aabb) -> Option<usize> {
        match self.indexed.and_then(|indexed| indexed.with_emptied.as_ref()) {
            Some(all) => {
                all.nearest_miss(inner.to_array()).map(|nth| self.number_of_member(nth as usize))
            }
            None => self.among().nearest_miss(inner).map(|found| self.number(found)),
        }
    }

    /// Whether the outers together cover a box. `None` if it would take more than `most` of them to tell.
    pub fn covers(self, inner: &Aabb, most: usize) -> Option<bool> {
        self.among().covers(inner, most)
    }

    pub fn envelope_of_touching(self, inner: &Aabb) -> Option<Bounds> {
        self.among().envelope_of_touching(inner)
    }

    pub fn coverage(self, inner: &Aabb) -> Coverage {
        let mut coverage = self.among().coverage(inner);
        coverage.outers.iter_mut().for_each(|outer| *outer = self.number(*outer));
        coverage
    }
}

/// An index of outers after the tolerance, which leaves nothing of some if it is negative.
pub struct WidenedIndex {
    pub index: Index,
    /// The number of each box in `index` among all outers. Empty where none is left out.
    numbers: Vec<usize>,
    /// All outers, where some are left out of the index. One of those may still be the nearest miss.
    with_emptied: Option<Tree>,
}

impl WidenedIndex {
    pub fn new(widened: &[Bounds]) -> Result<Self, TooManyOuters> {
        let left = widened
            .iter()
            .enumerate()
            .filter_map(|(number, &outer)| Some((number, Aabb::try_from(outer).ok()?)));
        let (numbers, boxes): (Vec<_>, Vec<_>) = left.unzip();
        let has_all = boxes.len() == widened.len();
        Ok(Self {
            numbers: if has_all { Vec::new() } else { numbers },
            index: Index::new(boxes)?,
            with_emptied: (!has_all).then(|| Tree::new(widened.iter().copied())),
        })
    }

    /// `None` if the outers are too few to want an index.
    pub fn if_many(widened: &[Bounds]) -> Result<Option<Self>, TooManyOuters> {
        (widened.len() > FEW).then(|| Self::new(widened)).transpose()
    }

    pub fn group(&self) -> Group<'_> {
        Group::of(&[], Some(self))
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
}
