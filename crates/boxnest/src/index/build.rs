//! Lays the outers out in grids, coarse ones first, until a budget of memory is spent.

use std::collections::VecDeque;
use std::sync::OnceLock;

use super::grid::{self, Block, Cell, Grid, LANES, MOST_CELLS_ALONG};
use super::{Bounds, Index};
use crate::aabb::Aabb;

/// A cell with more outers than this tries a finer grid.
const CROWDED: usize = 8 * LANES;
/// A cell with more than this, which no finer grid helps, defers to the tree.
const LONGEST_RUN: usize = 64 * LANES;
/// The cells that an outer may lie in, on average: in one grid, and in all.
const COPIES_IN_GRID: usize = 8;
const COPIES_IN_ALL: usize = 48;
const DEEPEST: u8 = 6;

struct Builder {
    index: Index,
    /// Copies of outers that finer grids may still make.
    budget: usize,

    crowded: VecDeque<CrowdedCell>,
}

/// A crowded cell that has yet to be laid out.
struct CrowdedCell {
    grid: usize,
    place: [usize; 2],
    members: Vec<u32>,
    depth: u8,
}

/// A grid, with each member's steps in it.
struct Layout {
    grid: Grid,
    steps: Vec<[i32; 4]>,
    copies: usize,
}

pub(super) fn build(outers: Vec<Aabb>, count: u32) -> Index {
    // Cells and blocks are numbered in 32 bits.
    let budget = outers.len().saturating_mul(COPIES_IN_ALL).min(1 << 30);
    let extent = outers.iter().copied().reduce(|a, b| a.union(&b)).map_or([0.0; 4], Aabb::to_array);
    let grids = Vec::new();
    let cells = vec![Cell::EMPTY];
    let blocks = vec![Block::EMPTY];
    let index = Index { outers, extent, grids, cells, blocks, tree: OnceLock::new() };
    let mut builder = Builder { index, budget, crowded: VecDeque::new() };
    let all: Vec<u32> = (0..count).collect();
    let root = builder.lay_out(&all, [f64::MIN, f64::MIN, f64::MAX, f64::MAX]);
    builder.add_grid(root, &all, 0);
    while let Some(cell) = builder.crowded.pop_front() {
        builder.subdivide(cell);
    }
    builder.index
}

/// The least and greatest of some values, less any that lie far from the rest.
fn usual_range(mut lows: Vec<f64>, mut highs: Vec<f64>) -> [f64; 2] {
    let few = lows.len() / 16;
    let (far_lows, &mut low, _) = lows.select_nth_unstable_by(few, f64::total_cmp);
    let (far_highs, &mut high, _) = highs.select_nth_unstable_by(few, |a, b| b.total_cmp(a));
    let least = far_lows.iter().fold(low, |least, &low| least.min(low));
    let greatest = far_highs.iter().fold(high, |greatest, &high| greatest.max(high));
    [least.max(low - (high - low) / 2.0), greatest.min(high + (high - low) / 2.0)]
}

/// The columns and rows of the first and last cells that a box touches.
fn footprint(grid: &Grid, steps: [i32; 4]) -> [[usize; 2]; 2] {
    [grid.place(steps[0], steps[1]), grid.place(steps[2], steps[3])]
        .map(|at| at.map(|n| n as usize))
}

fn places([first, last]: [[usize; 2]; 2]) -> impl Iterator<Item = [usize; 2]> {
    (first[1]..last[1] + 1)
        .flat_map(move |row| (first[0]..last[0] + 1).map(move |column| [column, row]))
}

impl Builder {
    fn bounds(&self, outer: u32) -> Bounds {
        self.index.outers[outer as usize].to_array()
    }

    /// The part of `limits` that is worth dividing, and the cells to divide it into.
    fn survey(&self, members: &[u32], limits: Bounds) -> (Bounds, [f64; 2]) {
        if members.is_empty() {
            return ([0.0; 4], [1.0; 2]);
        }
        let sample = members
            .iter()
            .step_by(members.len() / (4 * members.len().isqrt()).min(512) + 1)
            .map(|&outer| self.bounds(outer));
        let [x, y] = [0, 1].map(|axis| {
            let within = |bound: f64| bound.max(limits[axis]).min(limits[axis + 2]);
            let ranges =
                sample.clone().map(|bounds| (within(bounds[axis]), within(bounds[axis + 2])));
            let (lows, highs): (Vec<_>, Vec<_>) = ranges.unzip();
            let mut sizes: Vec<_> =
                lows.iter().zip(&highs).map(|(low, high)| high / 2.0 - low / 2.0).collect();
            let [low, high] = usual_range(lows, highs);
            let middle = sizes.len() / 2;
            let size = *sizes.select_nth_unstable_by(middle, f64::total_cmp).1;
            // How many outers of the usual size fit along the axis. Where that is 0 / 0, one does.
            (low, high, ((high / 2.0 - low / 2.0) / size).max(1.0).min(members.len() as f64))
        });
        let per_outer = (members.len() as f64 / (x.2 * y.2)).sqrt().min(2.0);
        ([x.0, y.0, x.1, y.1], [x.2 * per_outer, y.2 * per_outer])
    }

    /// The finest grid that has about one cell for each member, and does not copy them too often.
    fn lay_out(&self, members: &[u32], limits: Bounds) -> Layout {
        let (region, mut wanted) = self.survey(members, limits);
        let most_copies = members.len().saturating_mul(COPIES_IN_GRID).min(self.budget);
        loop {
            let shape = wanted.map(|cells| (cells.round() as u32).clamp(1, MOST_CELLS_ALONG));
            let grid = Grid::new(region, shape, self.index.cells.len() as u32);
            let steps: Vec<_> =
                members.iter().map(|&outer| grid.steps(self.bounds(outer))).collect();
            let area = |[first, last]: [[usize; 2]; 2]| {
                (last[0] - first[0] + 1) * (last[1] - first[1] + 1)
            };
            let copies = steps
                .iter()
                .map(|&steps| area(footprint(&grid, steps)))
                .fold(0, usize::saturating_add);
            if copies <= most_copies || shape == [1, 1] {
                return Layout { grid, steps, copies };
            }
            let shrink = (most_copies as f64 / copies as f64).sqrt().min(0.8);
            wanted = wanted.map(|cells| cells * shrink);
        }
    }

    fn add_grid(&mut self, Layout { grid, steps, copies }: Layout, members: &[u32], depth: u8) {
        self.budget = self.budget.saturating_sub(copies);
        let [columns, rows] = grid.shape();
        let mut counts = vec![0_u32; columns * rows];
        for &steps in &steps {
            places(footprint(&grid, steps))
                .for_each(|[column, row]| counts[row * columns + column] += 1);
        }
        // Where each cell's next member goes: a lane among all blocks, or else a crowded cell.
        let number = self.index.grids.len();
        let mut blocks = self.index.blocks.len();
        let next = counts.iter().enumerate().map(|(at, &count)| {
            let count = count as usize;
            let start = blocks;
            if count > CROWDED {
                let place = [at % columns, at / columns];
                let members = Vec::with_capacity(count);
                self.crowded.push_back(CrowdedCell { grid: number, place, members, depth });

                self.index.cells.push(Cell::TREE);
                return self.crowded.len() - 1;
            }
            blocks += count.div_ceil(LANES);
            let run = Cell { start: start as u32, len: (blocks - start) as u32 };
            self.index.cells.push(if count == 0 { Cell::EMPTY } else { run });
            start * LANES
        });
        let mut next: Vec<usize> = next.collect();
        self.index.blocks.resize(blocks, Block::EMPTY);
        self.index.grids.push(grid);
        for (&outer, steps) in members.iter().zip(steps) {
            places(footprint(&grid, steps)).for_each(|place| {
                let at = place[1] * columns + place[0];
                if counts[at] as usize > CROWDED {
                    self.crowded[next[at]].members.push(outer);
                } else {
                    self.put(next[at], outer, steps, place);
                    next[at] += 1;
                }
            });
        }
    }

    #[inline]
    fn put(&mut self, lane: usize, outer: u32, steps: [i32; 4], place: [usize; 2]) {
        let block = &mut self.index.blocks[lane / LANES];
        let lane = lane % LANES;
        [block.keys[0][lane], block.keys[1][lane]] = grid::key(steps, place.map(|n| n as i32));
        block.outers[lane] = outer;
    }

    /// Gives a crowded cell a finer grid if that thins it out, or else a run of blocks.
    fn subdivide(&mut self, CrowdedCell { grid, place, members, depth }: CrowdedCell) {
        let grid = self.index.grids[grid];
        let cell = grid.first_cell as usize + place[1] * grid.shape()[0] + place[0];
        if depth < DEEPEST && self.budget > members.len() {
            let finer = self.lay_out(&members, grid.region(place));
            let mean = finer.copies / finer.grid.shape().iter().product::<usize>();
            if 2 * mean <= members.len() {
                self.index.cells[cell] = Cell::grid(self.index.grids.len());
                return self.add_grid(finer, &members, depth + 1);
            }
        }
        if members.len() <= LONGEST_RUN {
            let start = self.index.blocks.len();
            let len = members.len().div_ceil(LANES);
            self.index.cells[cell] = Cell { start: start as u32, len: len as u32 };
            self.index.blocks.resize(start + len, Block::EMPTY);
            for (nth, &outer) in members.iter().enumerate() {
                self.put(start * LANES + nth, outer, grid.steps(self.bounds(outer)), place);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_linear_whatever_the_shapes() {
        let shapes: [fn(f64) -> Bounds; 5] = [
            |_| [0.0, 0.0, 1.0, 1.0],
            |i| [-i, -i, i, i],
            |i| if i % 2.0 == 0.0 { [0.0, i, 2e4, i + 0.5] } else { [i, 0.0, i + 0.5, 2e4] },
            |i| [i, i, i + 500.0, i + 500.0],
            |i| [0.0, 0.0, 1.03_f64.powf(i - 1e4), 1.03_f64.powf(1e4 - i)],
        ];
        for (nth, shape) in shapes.into_iter().enumerate() {
            let index =
                Index::new((0..20_000).map(|i| shape(f64::from(i)).try_into().unwrap())).unwrap();
            let bytes = size_of_val(&index.blocks[..])
                + size_of_val(&index.cells[..])
                + size_of_val(&index.grids[..]);
            assert!(bytes < 1200 * 20_000, "shape {nth} takes {bytes} bytes");
        }
    }
}
