//! What `js/src/module.ts` calls. Boxes come in through one list of numbers, and answers go out through
//! another list or as JSON, so no pointer is ever read here. The only `unsafe` here is that of naming an export.
#![cfg(all(target_family = "wasm", target_os = "unknown"))]

mod host;
mod json;
mod state;
mod viewports;

use boxnest::batch::{self, INVALID};
use boxnest::internal::unchecked_verdict;
use boxnest::{Aabb, Index, InnerIndex, Role};

use state::{Held, Outers, State, Tolerance, with};

/// What a call returns in place of a count when it has met an invalid box. The JSON then has the errors.
const REFUSED: i32 = -1;
/// The same if a viewport would have to be searched in too many copies of the world.
const TOO_MANY_WORLDS: usize = -2_i32 as usize;

/// An origin plus a size, as every other front end adds them.
#[unsafe(no_mangle)]
pub extern "C" fn add(origin: f64, size: f64) -> f64 {
    boxnest::internal::add(origin, size)
}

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
pub extern "C" fn check(y_down: bool, amount: f64, is_percent: bool) -> i32 {
    answer(|state| {
        let [outer, inner] = state.pair()?;
        let outer = Tolerance(amount, is_percent).widen(outer);
        json::verdict(unchecked_verdict(outer, inner.to_array()), y_down, &mut state.bytes);
        Some(0)
    })
}

/// Checks all later boxes in the first, with a byte for each. `first_row` is the number of the first of those.
#[unsafe(no_mangle)]
pub extern "C" fn contains(first_row: usize, amount: f64, is_percent: bool) -> i32 {
    answer(|state| {
        let outer = state.valid(0, Role::Outer, None)?;
        let inners = &state.boxes[1..];
        state.bytes.resize(inners.len(), 0);
        // Where nothing is left of the outer, the inners must still be valid.
        let widened = Aabb::try_from(Tolerance(amount, is_percent).widen(outer));
        batch::failed_edges(&widened.unwrap_or(outer), inners, &mut state.bytes).ok()?;
        if let Some(nth) = state.bytes.iter().position(|&bits| bits == INVALID) {
            state.valid(1 + nth, Role::Inner, Some(first_row + nth))?;
        }
        state.bytes.iter_mut().for_each(|bits| *bits = u8::from(*bits == 0 && widened.is_ok()));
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
pub extern "C" fn new_index(amount: f64, is_percent: bool) -> i32 {
    answer(|state| {
        let all = state.take_all(Role::Outer)?.into_iter().zip(0_u32..);
        let widen = |outer| Aabb::try_from(Tolerance(amount, is_percent).widen(outer)).ok();
        let (outers, positions): (Vec<_>, _) =
            all.filter_map(|(outer, position)| Some((widen(outer)?, position))).unzip();
        Some(state.hold(Held::Outers(Outers { index: Index::new(outers).ok()?, positions })))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn release(index: usize) {
    with(|state| state.release(index));
}

/// Searches with the first box as the viewport, and returns how many it found. `kind` is a position in
/// `SEARCHES` of `inners.ts`. For what is newly within, the second box, if any, is the viewport before.
#[unsafe(no_mangle)]
pub extern "C" fn search(index: usize, kind: u32, wrap: f64, amount: f64, is_percent: bool) -> i32 {
    answer(|state| {
        let now = state.valid(0, Role::Outer, None)?;
        let Held::Inners(index, extent) = state.held.get(index)?.as_ref()? else { return None };
        let copies = |viewport| {
            viewports::copies(Tolerance(amount, is_percent).widen(viewport), *extent, wrap)
        };
        let before = state.boxes.get(1).and_then(|&bounds| Aabb::try_from(bounds).ok());
        let (Some(now), Some(before)) = (copies(now), before.map_or(Some(Vec::new()), copies))
        else {
            return Some(TOO_MANY_WORLDS);
        };
        let found = &mut state.found;
        match (kind, &now[..]) {
            (3, [only]) => return Some(index.count_within(only)),
            (0 | 3, _) => viewports::within(index, &now, found),
            (1, _) => viewports::straddling(index, &now, found),
            (2, _) => viewports::intersecting(index, &now, found),
            _ => index.newly_within(&before, &now, found),
        }
        Some(found.len())
    })
}

/// Finds the outers that contain a box. It is called for each position of a vehicle, so the bounds
/// come as arguments.
#[unsafe(no_mangle)]
pub extern "C" fn containing(index: usize, min_x: f64, min_y: f64, max_x: f64, max_y: f64) -> i32 {
    answer(|state| {
        let inner = Aabb::new(min_x, min_y, max_x, max_y);
        let refuse = |&invalid: &_| json::errors(&[(Role::Inner, invalid)], None, &mut state.bytes);
        let inner = inner.inspect_err(refuse).ok()?;
        let Held::Outers(outers) = state.held.get(index)?.as_ref()? else { return None };
        outers.index.containing_into(&inner, &mut state.found);
        state.found.iter_mut().for_each(|outer| *outer = outers.positions[*outer as usize]);
        Some(state.found.len())
    })
}

/// For a first box that no outer contains, the JSON has the nearest outer and the verdict in that.
#[unsafe(no_mangle)]
pub extern "C" fn nearest(index: usize) -> i32 {
    answer(|state| {
        let inner = state.valid(0, Role::Inner, None)?;
        let Held::Outers(outers) = state.held.get(index)?.as_ref()? else { return None };
        let explain = |nearest: usize| {
            (outers.positions[nearest] as usize, outers.index.outers()[nearest].check(&inner))
        };
        json::nearest(outers.index.locate(&inner).nearest.map(explain), &mut state.bytes);
        Some(0)
    })
}
