//! Fills the tables behind one of SQLite's R-trees, many times faster than inserting into it.
//!
//! Their layout is part of SQLite's file format, and is described in its `rtree.c`.

use rusqlite::{Connection, params};

use super::{execute_for_all, quoted};
use crate::model::{Bounds, Result};

const HEADER_BYTES: usize = 4;
const CELL_BYTES: usize = 24;
const ROOT: i64 = 1;

/// A row or a node, with its `min_x, max_x, min_y, max_y`.
#[derive(Clone, Copy)]
pub struct RtreeCell(i64, [f32; 4]);

impl RtreeCell {
    /// Rounds the bounds outward to `f32`, so that the cell still covers them.
    pub fn new(key: i64, [min_x, min_y, max_x, max_y]: Bounds) -> Self {
        let down = |bound: f64| {
            if f64::from(bound as f32) > bound { (bound as f32).next_down() } else { bound as f32 }
        };
        Self(key, [down(min_x), -down(-max_x), down(min_y), -down(-max_y)])
    }

    fn around(node: i64, cells: &[Self]) -> Self {
        let join = |a: [f32; 4], b: [f32; 4]| {
            [a[0].min(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].max(b[3])]
        };
        Self(node, cells.iter().map(|cell| cell.1).reduce(join).unwrap_or_default())
    }
}

/// Puts neighbours side by side: in slices along x, and each of those along y.
fn tile(cells: &mut [RtreeCell], capacity: usize) {
    let along = |axis: usize| move |a: &RtreeCell, b: &RtreeCell| a.1[axis].total_cmp(&b.1[axis]);
    cells.sort_unstable_by(along(0));
    let slice = capacity * (cells.len().div_ceil(capacity).isqrt() + 1);
    cells.chunks_mut(slice).for_each(|slice| slice.sort_unstable_by(along(2)));
}

/// The three tables of the R-tree called `name` must be there, and empty.
pub fn fill(
    database: &Connection,
    name: &str,
    node_bytes: usize,
    mut cells: Vec<RtreeCell>,
) -> Result<()> {
    let node_bytes = node_bytes.clamp(HEADER_BYTES + 4 * CELL_BYTES, 1 << 16);
    let capacity = (node_bytes - HEADER_BYTES) / CELL_BYTES;
    let insert = |table: &str, rows: &str| {
        format!("INSERT INTO main.{} VALUES {rows}", quoted(&format!("{name}_{table}")))
    };
    let mut nodes = database.prepare(&insert("node", "(?, ?)"))?;
    let mut last_node = ROOT;
    for depth in 0_u16.. {
        let is_root = cells.len() <= capacity;
        tile(&mut cells, capacity);
        let mut parents = Vec::new();
        let mut homes = Vec::with_capacity(cells.len());
        for members in cells.chunks(capacity).chain(cells.is_empty().then_some(&[][..])) {
            last_node += 1;
            let (node, depth) = if is_root { (ROOT, depth) } else { (last_node, 0) };
            let mut data = [depth, members.len() as u16].map(u16::to_be_bytes).concat();
            for RtreeCell(key, bounds) in members {
                data.extend(key.to_be_bytes());
                data.extend(bounds.map(f32::to_be_bytes).as_flattened());
                homes.push([*key, node]);
            }
            data.resize(node_bytes, 0);
            nodes.execute(params![node, data])?;
            parents.push(RtreeCell::around(node, members));
        }
        homes.sort_unstable_by_key(|[key, _]| *key);
        let links = if depth == 0 { "rowid" } else { "parent" };
        execute_for_all(database, |rows| insert(links, rows), homes.into_iter())?;
        if is_root {
            break;
        }
        cells = parents;
    }
    Ok(())
}
