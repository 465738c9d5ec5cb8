//! Many outers.

use boxnest::internal::Tree;
use boxnest::{Aabb, Index, TooManyOuters};

use crate::model::{Bounds, Crs, Error, Result};
use crate::value::Tolerance;

/// The boxes of a file of outers, as written.
#[derive(Default)]
pub struct OuterList {
    pub boxes: Vec<Bounds>,
    pub ids: Vec<String>,
    pub crs: Option<Crs>,
}

pub struct Outers {
    pub list: OuterList,
    pub widened: Vec<Bounds>,
    pub index: WidenedIndex,
    pub tree: Tree,
}

impl Outers {
    pub fn new(list: OuterList, tolerance: Tolerance) -> Result<Self> {
        let widened: Vec<_> = list.boxes.iter().map(|&outer| tolerance.widen(outer)).collect();
        let index = WidenedIndex::new(widened.iter().copied());
        let index = index.map_err(|error| Error::new(error.to_string()))?;
        Ok(Self { list, tree: Tree::new(widened.iter().copied()), widened, index })
    }

    /// Fills `found` with the outers that contain a valid box, in order.
    pub fn containing(&self, inner: Bounds, found: &mut Vec<u32>) {
        Aabb::try_from(inner)
            .iter()
            .for_each(|inner| self.index.index.containing_into(inner, found));
        found.iter_mut().for_each(|outer| *outer = self.index.number(*outer as usize) as u32);
    }

    pub fn nearest_miss(&self, inner: Bounds) -> Option<usize> {
        self.tree.nearest_miss(inner).map(|outer| outer as usize)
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

    /// The same for many, which mostly needs no look-up and is then vectorised.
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
