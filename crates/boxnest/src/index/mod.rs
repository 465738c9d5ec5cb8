//! Which of many outers contain a box?
//!
//! An outer that contains a box contains its min corner, so one point look-up is enough and no
//! outer is found twice. The look-up is in a grid, with finer grids in crowded cells. Where no grid
//! would help within a budget of memory, a cell defers to a tree.

mod build;
mod coverage;
mod grid;
mod hilbert;
mod inners;
mod join;
mod pairs;
mod rank;
mod search;
mod tree;

use core::fmt;
use core::num::NonZeroUsize;
use core::ops::ControlFlow;
use std::sync::OnceLock;

use crate::aabb::Aabb;
use crate::batch::Boxes;
use crate::rule;
pub use coverage::Coverage;
use grid::{Block, Cell, Grid, Key};
pub use inners::{InnerIndex, TooManyInners};
pub use pairs::Pairs;
pub use search::{Among, Holder, Location};
pub use tree::Tree;

type Bounds = [f64; 4];

/// An immutable index of outer boxes, which are numbered from 0 in the order given.
///
/// Every answer equals that of a plain scan. Memory is linear in the outers, whatever their shapes.
///
/// ```
/// use boxnest::{Aabb, Index};
///
/// let sheets = Index::new([Aabb::new(0.0, 0.0, 10.0, 10.0)?, Aabb::new(5.0, 0.0, 15.0, 10.0)?])?;
/// assert_eq!(sheets.containing(&Aabb::new(6.0, 1.0, 9.0, 2.0)?), [0, 1]);
///
/// let zones = [[11.0, 1.0, 12.0, 2.0], [4.0, 1.0, 11.0, 2.0], [1.0, 1.0, 2.0, 2.0]];
/// assert_eq!(sheets.join(&zones).iter().collect::<Vec<_>>(), [(1, 0), (0, 2)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Index {
    outers: Vec<Aabb>,
    /// The box around all outers. Border cells stretch to infinity, so this spares a join from
    /// looking up the inners that lie beyond it.
    extent: Bounds,
    /// The first grid covers the whole plane, and each other one covers a crowded cell.
    grids: Vec<Grid>,
    /// The cells of all grids. The first cell is empty, and in no grid.
    cells: Vec<Cell>,
    /// The keys of all cells' outers. The first block is empty.
    blocks: Vec<Block>,
    /// It is built when a cell first defers to it, or a search first needs it.
    tree: OnceLock<Tree>,
}

/// More outers than an [`Index`] can number: 2³² or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TooManyOuters;

impl Index {
    /// Indexes these outers.
    ///
    /// # Errors
    ///
    /// If there are 2³² or more.
    pub fn new(outers: impl IntoIterator<Item = Aabb>) -> Result<Self, TooManyOuters> {
        let outers: Vec<_> = outers.into_iter().collect();
        let count = u32::try_from(outers.len()).map_err(|_| TooManyOuters)?;
        Ok(build::build(outers, count))
    }

    /// The outers, in the order given.
    pub fn outers(&self) -> &[Aabb] {
        &self.outers
    }

    /// The numbers of the outers that contain `inner`, from the least.
    pub fn containing(&self, inner: &Aabb) -> Vec<usize> {
        let mut found = Vec::new();
        self.containing_into(inner, &mut found);
        found.into_iter().map(|outer| outer as usize).collect()
    }

    /// As [`Index::containing`]. It clears and fills `found`, and allocates nothing once that is large enough.
    pub fn containing_into(&self, inner: &Aabb, found: &mut Vec<u32>) {
        found.clear();
        let _ = self.visit(inner.to_array(), |outer| {
            found.push(outer);
            ControlFlow::Continue(())
        });
        found.sort_unstable();
    }

    /// The least number of an outer that contains `inner`.
    pub fn first_containing(&self, inner: &Aabb) -> Option<usize> {
        let inner = inner.to_array();
        let first = match self.leaf(inner) {
            Some((blocks, key)) => {
                self.visit_blocks(blocks, key, inner, ControlFlow::Break).break_value()
            }
            None => self.tree().first(inner),
        };
        first.map(|outer| outer as usize)
    }

    /// Whether some outer contains `inner`.
    pub fn any_contains(&self, inner: &Aabb) -> bool {
        self.visit(inner.to_array(), |_| ControlFlow::Break(())).is_break()
    }

    /// Every outer that contains each of `inners`. An invalid inner is in no pair, and is listed by
    /// [`Pairs::invalid`].
    pub fn join(&self, inners: impl Boxes<f64>) -> Pairs {
        self.join_on_threads(inners, NonZeroUsize::MIN)
    }

    /// As [`Index::join`], with the same result, on up to this many threads.
    pub fn join_on_threads(&self, inners: impl Boxes<f64>, threads: NonZeroUsize) -> Pairs {
        pairs::gather(inners.view(), threads.get(), |inners| join::join(self, inners))
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::new(self.outers.iter().map(|outer| outer.to_array())))
    }

    #[inline]
    fn visit(
        &self,
        inner: Bounds,
        mut each: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match self.leaf(inner) {
            Some((blocks, key)) => self.visit_blocks(blocks, key, inner, each),
            None => self.tree().visit(inner, &mut each),
        }
    }

    /// Calls `each` with those outers of a cell that contain `inner`, in order.
    #[inline(always)]
    fn visit_blocks<B>(
        &self,
        blocks: &[Block],
        key: Key,
        inner: Bounds,
        mut each: impl FnMut(u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for block in blocks {
            for outer in block.candidates(key) {
                if self.holds(outer, inner) {
                    each(outer)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// The blocks of the cell of `inner` and its key in that, unless the cell defers to the tree.
    #[inline(always)]
    fn leaf(&self, inner: Bounds) -> Option<(&[Block], Key)> {
        let mut grid = 0;
        let (cell, key) = loop {
            let (cell, key) = self.grids[grid].locate(inner);
            match self.cells[cell as usize] {
                cell if cell.is_grid() => grid = cell.start as usize,
                cell => break (cell, key),
            }
        };
        Some((&self.blocks[cell.blocks()?], key))
    }

    #[inline]
    fn holds(&self, outer: u32, inner: Bounds) -> bool {
        rule::contains(self.outers[outer as usize].to_array(), inner)
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").field("outers", &self.outers.len()).finish_non_exhaustive()
    }
}

impl fmt::Display for TooManyOuters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an index holds at most {} outers", u32::MAX)
    }
}

impl core::error::Error for TooManyOuters {}
