//! Searches an index of inners, on a map that may repeat from west to east.

use boxnest::internal::add;
use boxnest::{Aabb, InnerIndex};

/// The most copies of the world that a viewport and the inners may span together.
const MOST_WORLDS: f64 = 1024.0;

/// The viewport in each copy of the world in which it meets the `extent` of the inners. A `wrap` of 0
/// is none. `None` if there are too many.
pub fn copies(viewport: [f64; 4], extent: Option<Aabb>, wrap: f64) -> Option<Vec<Aabb>> {
    let (Ok(valid), Some(extent)) = (Aabb::try_from(viewport), extent) else {
        return Some(Vec::new());
    };
    if wrap == 0.0 {
        return Some(vec![valid]);
    }
    let [min_x, min_y, max_x, max_y] = viewport;
    let first = ((extent.min_x() - max_x) / wrap).floor();
    let count = ((extent.max_x() - min_x) / wrap).ceil() - first;
    let copy = |nth: u32| {
        let shift = (first + f64::from(nth)) * wrap;
        Aabb::new(add(min_x, shift), min_y, add(max_x, shift), max_y).ok()
    };
    let meeting = (0..=count as u32).filter_map(copy).filter(|copy| copy.intersects(&extent));
    (count <= MOST_WORLDS).then(|| meeting.collect())
}

pub fn within(index: &InnerIndex, copies: &[Aabb], found: &mut Vec<u32>) {
    match copies {
        [only] => index.within(only, found),
        _ => index.newly_within(&[], copies, found),
    }
}

pub fn intersecting(index: &InnerIndex, copies: &[Aabb], found: &mut Vec<u32>) {
    match copies {
        [only] => index.intersecting(only, found),
        _ => in_any(index, copies, InnerIndex::intersecting, found),
    }
}

pub fn straddling(index: &InnerIndex, copies: &[Aabb], found: &mut Vec<u32>) {
    in_any(index, copies, InnerIndex::straddling, found);
    found
        .retain(|&inner| !copies.iter().any(|copy| copy.contains(&index.inners()[inner as usize])));
}

/// An inner that meets several copies is found for the first of them.
fn in_any(
    index: &InnerIndex,
    copies: &[Aabb],
    search: fn(&InnerIndex, &Aabb, &mut Vec<u32>),
    found: &mut Vec<u32>,
) {
    found.clear();
    let mut in_one = Vec::new();
    for (nth, copy) in copies.iter().enumerate() {
        search(index, copy, &mut in_one);
        let is_new = |inner: &&u32| {
            !copies[..nth]
                .iter()
                .any(|earlier| earlier.intersects(&index.inners()[**inner as usize]))
        };
        found.extend(in_one.iter().filter(is_new));
    }
}
