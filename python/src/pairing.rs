//! Joins that go by shares, by keys or of boxes with themselves, and what several outers cover.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use boxnest::Aabb;
use boxnest_io::{
    Bounds, BoxFormat, Group, NO_BOX, Pairing, Tolerance, Watch, WidenedIndex, parse_share,
    thread_count,
};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::boxes::Arrays;
use crate::positions::{Joined, empty};
use crate::value_error;
use crate::waiting::interruptible;

/// The inners that a thread takes at a time.
const BLOCK: usize = 4096;

/// `min_inside`, `best` and `threads`.
pub type How = (Option<String>, bool, Option<NonZeroUsize>);

fn pairing((min_inside, best, _): &How) -> PyResult<Pairing> {
    let min_inside = min_inside.as_deref().map(parse_share).transpose().map_err(value_error)?;
    Ok(Pairing { min_inside, best: *best })
}

/// Does the `work` for each block on some thread, and gives the results in order.
fn on_threads<T: Send>(
    py: Python,
    blocks: &[Range<usize>],
    threads: Option<NonZeroUsize>,
    work: impl Fn(Range<usize>) -> T + Sync,
) -> PyResult<Vec<T>> {
    let watch = Watch::default();
    let next = AtomicUsize::new(0);
    let work_on = || {
        let taken = std::iter::from_fn(|| blocks.get(next.fetch_add(1, Ordering::Relaxed)));
        let wanted = taken.take_while(|_| watch.fail_if_cancelled().is_ok());
        wanted.map(|block| (block.start, work(block.clone()))).collect::<Vec<_>>()
    };
    let mut done = interruptible(py, &watch, blocks.len() > 1, || {
        let count = if blocks.len() > 1 { thread_count(threads).min(blocks.len()) } else { 1 };
        std::thread::scope(|scope| {
            // A thread that the system refuses leaves its share to the others.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work_on).ok();
            let others: Vec<_> = (1..count).filter_map(spawn).collect();
            let mut done = work_on();
            for thread in others {
                done.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            done
        })
    })?;
    done.sort_unstable_by_key(|(start, _)| *start);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

fn blocks_of(len: usize) -> Vec<Range<usize>> {
    (0..len).step_by(BLOCK).map(|start| start..len.min(start + BLOCK)).collect()
}

/// The pairs of one block.
#[derive(Default)]
struct Found {
    /// The inner and the outer of each.
    pairs: Vec<(usize, usize)>,
    first_invalid: Option<usize>,
}

fn as_arrays(py: Python<'_>, blocks: Vec<Found>) -> PyResult<Joined<'_>> {
    let len = blocks.iter().map(|block| block.pairs.len()).sum();
    let [outers, inners] = [empty(py, len)?, empty(py, len)?];
    let mut writable = [outers.readwrite(), inners.readwrite()];
    let [outer_numbers, inner_numbers] = &mut writable;
    let mut places = outer_numbers.as_slice_mut()?.iter_mut().zip(inner_numbers.as_slice_mut()?);
    for block in &blocks {
        for (&(inner, outer), (outer_place, inner_place)) in block.pairs.iter().zip(&mut places) {
            *outer_place = outer as i64;
            *inner_place = inner as i64;
        }
    }
    Ok((outers, inners, blocks.iter().filter_map(|block| block.first_invalid).min()))
}

pub fn join<'py, 'g>(
    py: Python<'py>,
    inners: &Arrays,
    box_format: &str,
    how: &How,
    group_of: impl Fn(usize) -> Group<'g> + Sync,
) -> PyResult<Joined<'py>> {
    let inners = inners.slices()?;
    let format = box_format.parse().map_err(value_error)?;
    let pairing = pairing(how)?;
    let blocks = on_threads(py, &blocks_of(inners.len()), how.2, |block| {
        let mut found = Found::default();
        let mut holders = Vec::new();
        for (row, &inner) in block.clone().zip(inners.rows(block, format, &mut Vec::new())) {
            let Ok(inner) = Aabb::try_from(inner) else {
                found.first_invalid.get_or_insert(row);
                continue;
            };
            group_of(row).pair(&inner, pairing, &mut holders);
            found.pairs.extend(holders.iter().map(|holder| (row, holder.outer)));
        }
        found
    })?;
    as_arrays(py, blocks)
}

/// As [`join`], and quicker, where all inners have the same group.
pub fn join_in_one_group<'py>(
    py: Python<'py>,
    inners: &Arrays,
    box_format: &str,
    how: &How,
    group: Group,
) -> PyResult<Joined<'py>> {
    let pairing = pairing(how)?;
    if pairing.best {
        return join(py, inners, box_format, how, |_| group);
    }
    let inners = inners.slices()?;
    let format = box_format.parse().map_err(value_error)?;
    let blocks = on_threads(py, &blocks_of(inners.len()), how.2, |block| {
        let first = block.start;
        let mut copies = Vec::new();
        let rows = inners.rows(block, format, &mut copies);
        let invalid = rows.iter().position(|&inner| Aabb::try_from(inner).is_err());
        let mut pairs = Vec::new();
        group.each_holding(rows, pairing.least_share(), |nth, outer| {
            pairs.push((first + nth, outer))
        });
        Found { pairs, first_invalid: invalid.map(|nth| first + nth) }
    })?;
    as_arrays(py, blocks)
}

/// For each inner: 1 if its group covers it, 0 if not, and 128 if it is invalid.
pub fn covered<'py, 'g>(
    py: Python<'py>,
    inners: &Arrays,
    box_format: &str,
    group_of: impl Fn(usize) -> Group<'g> + Sync,
) -> PyResult<Bound<'py, PyArray1<u8>>> {
    let inners = inners.slices()?;
    let format = box_format.parse().map_err(value_error)?;
    let judge = |(row, &inner): (usize, &Bounds)| {
        let Ok(inner) = Aabb::try_from(inner) else { return boxnest::batch::INVALID };
        let group = group_of(row);
        u8::from(
            group.first_containing(&inner).is_some()
                || group.covers(&inner, usize::MAX) == Some(true),
        )
    };
    let blocks = on_threads(py, &blocks_of(inners.len()), None, |block| {
        block
            .clone()
            .zip(inners.rows(block, format, &mut Vec::new()))
            .map(judge)
            .collect::<Vec<_>>()
    })?;
    Ok(PyArray1::from_vec(py, blocks.concat()))
}

/// Pairs each box with the others that have its key. The keys are in order.
#[pyfunction]
pub fn nested<'py>(
    py: Python<'py>,
    boxes: Arrays,
    box_format: &str,
    tolerance: &str,
    keys: PyReadonlyArray1<i64>,
    how: How,
) -> PyResult<Joined<'py>> {
    let boxes = boxes.slices()?;
    let format: BoxFormat = box_format.parse().map_err(value_error)?;
    let tolerance: Tolerance = tolerance.parse().map_err(value_error)?;
    let pairing = pairing(&how)?;
    let keys = keys.as_slice()?;
    let keys = keys.get(..boxes.len()).ok_or_else(|| value_error("expected a key for each box"))?;
    let blocks = on_threads(py, &blocks_of_whole_groups(keys), how.2, |block| {
        let mut found = Found::default();
        let mut copies = Vec::new();
        let rows = boxes.rows(block.clone(), format, &mut copies);
        let widen = |&bounds: &Bounds| {
            if Aabb::try_from(bounds).is_ok() { tolerance.widen(bounds) } else { NO_BOX }
        };
        let widened: Vec<_> =
            if tolerance.is_zero() { Vec::new() } else { rows.iter().map(widen).collect() };
        let outers = if tolerance.is_zero() { rows } else { &widened };
        let mut start = 0;
        for same_key in keys[block.clone()].chunk_by(|a, b| a == b) {
            let own = start..start + same_key.len();
            pair_among_themselves(
                &outers[own.clone()],
                &rows[own],
                block.start + start,
                pairing,
                &mut found,
            )?;
            start += same_key.len();
        }
        Ok(found)
    })?;
    let blocks: Result<_, boxnest::TooManyOuters> = blocks.into_iter().collect();
    as_arrays(py, blocks.map_err(value_error)?)
}

fn blocks_of_whole_groups(keys: &[i64]) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut start = 0;
    while start < keys.len() {
        let least_end = keys.len().min(start + BLOCK);
        let end = least_end
            + keys[least_end..].iter().take_while(|&&key| key == keys[least_end - 1]).count();
        blocks.push(start..end);
        start = end;
    }
    blocks
}

/// `first` is the position of the first of these boxes among all.
fn pair_among_themselves(
    outers: &[Bounds],
    inners: &[Bounds],
    first: usize,
    pairing: Pairing,
    found: &mut Found,
) -> Result<(), boxnest::TooManyOuters> {
    let index = WidenedIndex::if_many(outers)?;
    let group = Group::of(outers, index.as_ref());
    let mut holders = Vec::new();
    for (nth, &inner) in inners.iter().enumerate() {
        let Ok(inner) = Aabb::try_from(inner) else {
            found.first_invalid.get_or_insert(first + nth);
            continue;
        };
        group.pair_with_others(&inner, nth, pairing, &mut holders);
        found.pairs.extend(holders.iter().map(|holder| (first + nth, first + holder.outer)));
    }
    Ok(())
}
