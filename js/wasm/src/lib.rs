//! What `js/src/module.ts` calls. Boxes come in through one list of numbers, and answers go out through
//! another list or as JSON, so no pointer is ever read here. The only `unsafe` here is that of naming an export.
#![cfg(all(target_family = "wasm", target_os = "unknown"))]

mod host;
mod json;
mod state;

use boxnest::batch::{self, INVALID};
use boxnest::internal::{add, unchecked_verdict};
use boxnest::{Aabb, Index, InnerIndex, Role};

use state::{Held, State, with};

/// What a call returns in place of a count when it has met an invalid box. The JSON then has the errors.
const REFUSED: i32 = -1;

/// Makes room for so many boxes, and returns where their numbers go. Null if there is no memory for them.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(boxes: usize) -> *mut f64 {
    with(|state| state.reserve(boxes).map_or(std::ptr::null_mut(), <[f64]>::as_mut_ptr))
}

/// Where the positions are that the last search found.
#[unsafe(no_mangle)]
pub extern "C" fn found() -> *const u32 {
    with(|state| state.found.as_ptr())
}

/// Where the bytes of the last answer are: its JSON, or its verdicts.
#[unsafe(no_mangle)]
pub extern "C" fn bytes() -> *const u8 {
    with(|state| state.bytes.as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn bytes_len() -> usize {
    with(|state| state.bytes.len())
}

fn answer(work: impl FnOnce(&mut State) -> Option<usize>) -> i32 {
    with(work).map_or(REFUSED, |count| count as i32)
}

/// Checks the second box in the first.
#[unsafe(no_mangle)]
pub extern "C" fn check(y_down: bool) -> i32 {
    answer(|state| {
        let [outer, inner] = state.pair()?;
        json::verdict(outer.check(&inner), y_down, &mut state.bytes);
        Some(0)
    })
}

/// Checks all later boxes in the first, with a byte for each. `first_row` is the number of the first of those.
#[unsafe(no_mangle)]
pub extern "C" fn contains(first_row: usize) -> i32 {
    answer(|state| {
        let outer = state.valid(0, Role::Outer, None)?;
        let inners = &state.boxes[1..];
        state.bytes.resize(inners.len(), 0);
        batch::failed_edges(&outer, inners, &mut state.bytes).ok()?;
        if let Some(nth) = state.bytes.iter().position(|&bits| bits == INVALID) {
            state.valid(1 + nth, Role::Inner, Some(first_row + nth))?;
        }
        state.bytes.iter_mut().for_each(|bits| *bits = u8::from(*bits == 0));
        Some(0)
    })
}

/// Returns the number that the index goes by, as does the next.
#[unsafe(no_mangle)]
pub extern "C" fn new_inner_index() -> i32 {
    answer(|state| {
        let inners = state.take_all(Role::Inner)?;
        let extent = inners.iter().copied().reduce(|a, b| a.union(&b));
        Some(state.hold(Held::Inners(InnerIndex::new(inners).ok()?, extent)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn new_index() -> i32 {
    answer(|state| {
        let outers = state.take_all(Role::Outer)?;
        Some(state.hold(Held::Outers(Index::new(outers).ok()?)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn release(index: usize) {
    with(|state| state.release(index));
}

/// Each of these searches takes a viewport as the first box, and returns how many it found.
fn search(index: usize, search: impl FnOnce(&InnerIndex, &Aabb, &mut Vec<u32>) -> usize) -> i32 {
    answer(|state| {
        let outer = state.valid(0, Role::Outer, None)?;
        let Held::Inners(index, _) = state.held.get(index)?.as_ref()? else { return None };
        Some(search(index, &outer, &mut state.found))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn within(index: usize) -> i32 {
    search(index, |index, outer, found| {
        index.within(outer, found);
        found.len()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn straddling(index: usize) -> i32 {
    search(index, |index, outer, found| {
        index.straddling(outer, found);
        found.len()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn count_within(index: usize) -> i32 {
    search(index, |index, outer, _| index.count_within(outer))
}

/// Finds what the first box holds and the second, if there is one, does not. A `wrap` of 0 is none.
#[unsafe(no_mangle)]
pub extern "C" fn newly_within(index: usize, wrap: f64) -> i32 {
    answer(|state| {
        let now = state.valid(0, Role::Outer, None)?;
        let before = state.boxes.get(1).and_then(|&bounds| Aabb::try_from(bounds).ok());
        let Held::Inners(index, extent) = state.held.get(index)?.as_ref()? else { return None };
        let copies = |viewport: Option<Aabb>| {
            viewport
                .zip(*extent)
                .map_or_else(Vec::new, |(viewport, extent)| copies(viewport, extent, wrap))
        };
        index.newly_within(&copies(before), &copies(Some(now)), &mut state.found);
        Some(state.found.len())
    })
}

/// The viewport, and the same in those copies of the world that are nearest to the inners.
fn copies(viewport: Aabb, extent: Aabb, wrap: f64) -> Vec<Aabb> {
    let mut copies = vec![viewport];
    if wrap > 0.0 {
        let middle = |aabb: Aabb| aabb.min_x().midpoint(aabb.max_x());
        let nearest = ((middle(extent) - middle(viewport)) / wrap).round();
        let shifts =
            [nearest - 1.0, nearest, nearest + 1.0].into_iter().filter(|&worlds| worlds != 0.0);
        let [min_x, min_y, max_x, max_y] = viewport.to_array();
        copies.extend(shifts.filter_map(|worlds| {
            Aabb::new(add(min_x, worlds * wrap), min_y, add(max_x, worlds * wrap), max_y).ok()
        }));
    }
    copies.retain(|copy| copy.intersects(&extent));
    copies
}

/// Finds the outers that contain the first box. If there are none, the JSON has the nearest and its verdict.
#[unsafe(no_mangle)]
pub extern "C" fn locate(index: usize) -> i32 {
    answer(|state| {
        let inner = state.valid(0, Role::Inner, None)?;
        let Held::Outers(index) = state.held.get(index)?.as_ref()? else { return None };
        let location = index.locate(&inner);
        state.found.clear();
        state.found.extend(location.outers.iter().map(|&outer| outer as u32));
        let verdict = |nearest: usize| {
            (nearest, unchecked_verdict(index.outers()[nearest].to_array(), inner.to_array()))
        };
        json::nearest(location.nearest.map(verdict), &mut state.bytes);
        Some(state.found.len())
    })
}
