//! Looks inners up in groups. Each pass over a group is short and all but branch-free, so that the
//! cache misses of many inners overlap.

use core::ops::ControlFlow;

use fearless_simd::{dispatch, f64x4, prelude::*, u32x8};

use super::grid::{Block, Cell, GUARDS, LANES, ONE_EACH};
use super::pairs::Segment;
use super::{Bounds, Index};
use crate::batch::View;
use crate::prefetch::prefetch;
use crate::rule;

const GROUP: usize = 256;
/// How many inners ahead a run is asked for, and how many cache lines of it.
const AHEAD: usize = 16;
const LINES: usize = 6;
/// An index of up to this many blocks stays in the cache, where asking for half of those lines is quicker.
const CACHED_BLOCKS: usize = 1 << 15;
/// A run of more blocks than this is one that no grid could thin out. Few of its blocks hold a hit.
const LONG_RUN: usize = 8;
/// Where more than one outer in this many holds an inner, to test them all in order is faster than to
/// gather them from the tree and sort them.
const SPARSE: usize = 64;

/// Where each inner of a group lies.
struct Located {
    numbers: [u32; GROUP],
    keys: [[u32; GROUP]; 2],
    cells: [Cell; GROUP],
}

/// Outers as they are found. Whole vectors are written, so there is slack beyond `len`.
struct Holders {
    outers: Vec<u32>,
    len: usize,
}

pub(super) fn join(index: &Index, inners: View<f64>) -> Segment {
    dispatch!(crate::instructions(), simd => join_with(simd, index, inners))
}

#[inline(always)]
fn join_with<S: Simd>(simd: S, index: &Index, inners: View<f64>) -> Segment {
    let mut segment = Segment { counts: vec![0; inners.len()], ..Segment::default() };
    let mut located =
        Located { numbers: [0; GROUP], keys: [[0; GROUP]; 2], cells: [Cell::EMPTY; GROUP] };
    let mut found = Holders { outers: Vec::new(), len: 0 };
    let mut copies = Vec::new();
    for (nth, counts) in segment.counts.chunks_mut(GROUP).enumerate() {
        let first = nth * GROUP;
        let group = inners.slice(first..first + counts.len()).rows(&mut copies);
        if !located.find(index, group) {
            for invalid in (0..group.len()).filter(|&i| !rule::is_valid(group[i])) {
                located.cells[invalid] = Cell::EMPTY;
                segment.invalid.push(first + invalid);
            }
        }
        (0..AHEAD).for_each(|i| located.prefetch_run(index, i));
        found.len = 0;
        for (i, (count, inner)) in counts.iter_mut().zip(group).enumerate().take(GROUP) {
            located.prefetch_run(index, i + AHEAD);
            prefetch(group.as_ptr().wrapping_add(i + GROUP));
            let before = found.len;
            let key = [located.keys[0][i], located.keys[1][i]];
            match located.cells[i].blocks() {
                Some(run) if run.len() > LONG_RUN => {
                    found.scan::<S, true>(simd, index, &index.blocks[run], key, inner)
                }
                Some(run) => found.scan::<S, false>(simd, index, &index.blocks[run], key, inner),
                None => found.search_tree(simd, index, *inner),
            }
            *count = (found.len - before) as u32;
        }
        if nth == 0 {
            segment.outers.reserve(found.len * inners.len().div_ceil(GROUP) * 5 / 4);
        }
        segment.outers.extend_from_slice(&found.outers[..found.len]);
    }
    segment
}

impl Located {
    /// Returns whether all of the group are valid.
    #[inline(always)]
    fn find(&mut self, index: &Index, group: &[Bounds]) -> bool {
        let root = index.grids[0];
        let extent = index.extent;
        let mut all_valid = true;
        let group = &group[..group.len().min(GROUP)];
        for (i, &inner) in group.iter().enumerate() {
            (self.numbers[i], [self.keys[0][i], self.keys[1][i]]) = root.locate(inner);
            self.numbers[i] *= u32::from(rule::contains(extent, inner));
            all_valid &= rule::is_valid(inner);
        }
        // Those in finer grids go down one level at a time, all together.
        let mut deeper = [0_u8; GROUP];
        let mut len = 0;
        for i in 0..group.len() {
            self.cells[i] = index.cells[self.numbers[i] as usize];
            deeper[len % GROUP] = i as u8;
            len += usize::from(self.cells[i].is_grid());
        }
        while len > 0 {
            for i in deeper[..len].iter().map(|&i| usize::from(i)) {
                let grid = &index.grids[self.cells[i].start as usize];
                (self.numbers[i], [self.keys[0][i], self.keys[1][i]]) = grid.locate(group[i]);
            }
            for nth in 0..std::mem::take(&mut len) {
                let i = usize::from(deeper[nth]);
                self.cells[i] = index.cells[self.numbers[i] as usize];
                deeper[len % GROUP] = i as u8;
                len += usize::from(self.cells[i].is_grid());
            }
        }
        all_valid
    }

    /// Asks for the first blocks of an inner's run.
    #[inline(always)]
    fn prefetch_run(&self, index: &Index, inner: usize) {
        let cell = self.cells[inner % GROUP];
        let start = index.blocks.as_ptr().wrapping_add(cell.start as usize).cast::<u8>();
        let last = (cell.len as usize * size_of::<Block>()).saturating_sub(1);
        let ask_for = |line: usize| prefetch(start.wrapping_add(last.min(64 * line)));
        (0..LINES / 2).for_each(ask_for);
        if cell.len as usize > LONG_RUN {
            (LINES / 2..=last / 64).for_each(ask_for);
        } else if index.blocks.len() > CACHED_BLOCKS {
            (LINES / 2..LINES).for_each(ask_for);
        }
    }
}

impl Holders {
    #[inline(always)]
    fn scan<S: Simd, const IS_LONG: bool>(
        &mut self,
        simd: S,
        index: &Index,
        run: &[Block],
        key: [u32; 2],
        inner: &Bounds,
    ) {
        let mins = u32x8::splat(simd, key[0] | GUARDS);
        let maxes = u32x8::splat(simd, key[1] | GUARDS);
        let start = self.len;
        let mut has_ties = false;
        if self.outers.len() < start + run.len() * LANES {
            self.outers.resize(2 * (start + run.len() * LANES), 0);
        }
        for block in run {
            let low = mins - u32x8::from_slice(simd, &block.keys[0]);
            let high = maxes - u32x8::from_slice(simd, &block.keys[1]);
            let may_hold = (low & high & GUARDS).simd_eq(GUARDS);
            if IS_LONG && !may_hold.any_true() {
                continue;
            }
            let surely_holds = ((low - ONE_EACH) & (high - ONE_EACH) & GUARDS).simd_eq(GUARDS);
            let lanes = may_hold.to_bitmask();
            has_ties |= lanes != surely_holds.to_bitmask();
            let outers = u32x8::from_slice(simd, &block.outers).compress(may_hold);
            outers.store_slice(&mut self.outers[self.len..self.len + LANES]);
            self.len += lanes.count_ones() as usize;
        }
        if has_ties {
            self.len = start + confirm(index, &mut self.outers[start..self.len], *inner);
        }
    }

    #[inline(always)]
    fn search_tree<S: Simd>(&mut self, simd: S, index: &Index, inner: Bounds) {
        if self.outers.len() <= self.len + index.outers.len() {
            self.outers.resize(2 * self.len + index.outers.len() + 1, 0);
        }
        let found = &mut self.outers[self.len..];
        self.len += gather(index, inner, found).unwrap_or_else(
            #[inline(always)]
            || test_all(simd, index, inner, found),
        );
    }
}

/// Fills `found` from the tree and counts them, unless they are many.
#[inline(never)]
fn gather(index: &Index, inner: Bounds, found: &mut [u32]) -> Option<usize> {
    let most = index.outers.len() / SPARSE;
    let mut len = 0;
    let search = index.tree().visit(inner, &mut |outer| {
        found[len] = outer;
        len += 1;
        if len > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    search.continue_value()?;
    found[..len].sort_unstable();
    Some(len)
}

#[inline(always)]
fn test_all<S: Simd>(simd: S, index: &Index, inner: Bounds, found: &mut [u32]) -> usize {
    // With the maxes negated, no bound of an outer that holds the inner is the greater.
    let signs = f64x4::simd_from(simd, [1.0, 1.0, -1.0, -1.0]);
    let inner = f64x4::simd_from(simd, inner) * signs;
    let mut len = 0;
    for (outer, number) in index.outers.iter().zip(0..) {
        found[len] = number;
        len += usize::from(
            (f64x4::simd_from(simd, outer.to_array()) * signs).simd_le(inner).all_true(),
        );
    }
    len
}

/// Moves the candidates that do contain `inner` to the front, and counts them.
#[inline(never)]
fn confirm(index: &Index, candidates: &mut [u32], inner: Bounds) -> usize {
    let mut len = 0;
    for nth in 0..candidates.len() {
        candidates[len] = candidates[nth];
        len += usize::from(index.holds(candidates[nth], inner));
    }
    len
}
