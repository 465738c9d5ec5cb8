//! What the module keeps between calls.

use std::cell::RefCell;

use boxnest::internal::{percent_room, widen_within_floats};
use boxnest::{Aabb, Index, InnerIndex, Role};

use crate::json;

pub enum Held {
    /// With the box around all its inners.
    Inners(InnerIndex, Option<Aabb>),
    Outers(Outers),
}

/// An index of outers after the tolerance. One that is negative may leave nothing of some.
pub struct Outers {
    pub index: Index,
    /// The position of each outer of the index among all.
    pub positions: Vec<u32>,
}

/// An amount, or hundredths of the outer's size.
#[derive(Clone, Copy)]
pub struct Tolerance(pub f64, pub bool);

impl Tolerance {
    /// The result is inverted if nothing is left of the outer.
    pub fn widen(self, outer: Aabb) -> [f64; 4] {
        let Self(amount, is_percent) = self;
        let bounds = outer.to_array();
        if amount == 0.0 {
            return bounds;
        }
        let room = if is_percent { percent_room(bounds, amount) } else { [amount; 2] };
        widen_within_floats(bounds, room)
    }
}

#[derive(Default)]
pub struct State {
    pub boxes: Vec<[f64; 4]>,
    pub found: Vec<u32>,
    pub bytes: Vec<u8>,
    /// The indexes, by the numbers that they go by.
    pub held: Vec<Option<Held>>,
    free_numbers: Vec<usize>,
}

pub fn with<T>(work: impl FnOnce(&mut State) -> T) -> T {
    thread_local!(static STATE: RefCell<State> = RefCell::default());
    STATE.with_borrow_mut(work)
}

impl State {
    pub fn reserve(&mut self, boxes: usize) -> Option<&mut [f64]> {
        self.boxes.try_reserve_exact(boxes.saturating_sub(self.boxes.len())).ok()?;
        self.boxes.resize(boxes, [0.0; 4]);
        Some(self.boxes.as_flattened_mut())
    }

    /// If the box is invalid, this writes its errors and gives `None`, as do the next two.
    pub fn valid(&mut self, nth: usize, role: Role, row: Option<usize>) -> Option<Aabb> {
        let valid = Aabb::try_from(*self.boxes.get(nth)?);
        valid.inspect_err(|&invalid| json::errors(&[(role, invalid)], row, &mut self.bytes)).ok()
    }

    pub fn pair(&mut self) -> Option<[Aabb; 2]> {
        let boxes = self.boxes.first_chunk::<2>()?.map(Aabb::try_from);
        if let [Ok(outer), Ok(inner)] = boxes {
            return Some([outer, inner]);
        }
        let invalid = [Role::Outer, Role::Inner]
            .into_iter()
            .zip(boxes)
            .filter_map(|(role, it)| Some((role, it.err()?)));
        json::errors(&invalid.collect::<Vec<_>>(), None, &mut self.bytes);
        None
    }

    pub fn take_all(&mut self, role: Role) -> Option<Vec<Aabb>> {
        // The new list takes over the memory of the old.
        let valid = |(row, bounds)| Aabb::try_from(bounds).map_err(|invalid| (row, invalid));
        let all: Result<Vec<_>, _> =
            std::mem::take(&mut self.boxes).into_iter().enumerate().map(valid).collect();
        all.inspect_err(|&(row, invalid)| {
            json::errors(&[(role, invalid)], Some(row), &mut self.bytes)
        })
        .ok()
    }

    pub fn hold(&mut self, index: Held) -> usize {
        let number = self.free_numbers.pop().unwrap_or(self.held.len());
        self.held.resize_with(self.held.len().max(number + 1), || None);
        self.held[number] = Some(index);
        number
    }

    pub fn release(&mut self, number: usize) {
        if self.held.get_mut(number).and_then(Option::take).is_some() {
            self.free_numbers.push(number);
        }
    }
}
