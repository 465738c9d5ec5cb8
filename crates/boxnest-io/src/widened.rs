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
