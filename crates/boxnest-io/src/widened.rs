//! An index of outers after the tolerance, which leaves nothing of some if it is negative.

use boxnest::{Aabb, Index, TooManyOuters};

use crate::problem::Bounds;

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

    pub fn first_containing(&self, inner: &Aabb) -> Option<usize> {
        self.index.first_containing(inner).map(|indexed| self.number(indexed))
    }
}
