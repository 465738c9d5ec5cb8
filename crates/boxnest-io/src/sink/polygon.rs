//! Cuts rings and lines along a frame, one side at a time.

use crate::model::{Bounds, union};

pub type Point = [f64; 2];

pub fn envelope<'a>(points: impl IntoIterator<Item = &'a Point>) -> Option<Bounds> {
    points.into_iter().map(|&[x, y]| [x, y, x, y]).reduce(union)
}

pub fn area(ring: &[Point]) -> f64 {
    signed_area(ring).abs()
}

/// Its sign says which way round the ring runs.
fn signed_area(ring: &[Point]) -> f64 {
    let from_first = |point: &Point| [point[0] - ring[0][0], point[1] - ring[0][1]];
    let crosses = ring
        .windows(2)
        .map(|edge| [from_first(&edge[0]), from_first(&edge[1])])
        .map(|[a, b]| a[0] * b[1] - a[1] * b[0]);
    crosses.sum::<f64>() / 2.0
}

/// The stretches of a path that `is_inside` finds on the inner side of one bound of the frame. Each is
/// taken as far as that bound.
fn stretches<'a>(
    path: impl Iterator<Item = &'a Point>,
    side: usize,
    bound: f64,
    is_inside: impl Fn(&Point) -> bool,
) -> Vec<Vec<Point>> {
    let axis = side % 2;
    let other = 1 - side % 2;
    let crossing = |inside: &Point, outside: &Point| {
        let share =
            (bound / 2.0 - outside[axis] / 2.0) / (inside[axis] / 2.0 - outside[axis] / 2.0);
        let mut point = [bound; 2];
        point[other] = if inside[other] == outside[other] {
            inside[other]
        } else {
            outside[other] * (1.0 - share) + inside[other] * share
        };
        point
    };
    let mut all = Vec::<Vec<Point>>::new();
    let mut before = None;
    for point in path {
        match (before.replace(point), is_inside(point), all.last_mut()) {
            (Some(before), true, Some(stretch)) if is_inside(before) => stretch.push(*point),
            (Some(before), false, Some(stretch)) if is_inside(before) => {
                stretch.push(crossing(before, point))
            }
            (before, true, _) => all.push(
                before.map(|before| crossing(point, before)).into_iter().chain([*point]).collect(),
            ),
            _ => {}
        }
    }
    all
}

/// What is left of a line. Where it leaves the frame and comes back, it goes straight from the one place to the other.
pub fn cut_line(line: &[Point], frame: Bounds) -> Vec<Point> {
    let cut_side = |lines: Vec<Vec<Point>>, side: usize| {
        let is_inside = |point: &Point| {
            if side < 2 { point[side] >= frame[side] } else { point[side - 2] <= frame[side] }
        };
        lines.iter().flat_map(|line| stretches(line.iter(), side, frame[side], is_inside)).collect()
    };
    (0..4).fold(vec![line.into()], cut_side).concat()
}

/// The pieces that are left of a ring.
pub fn cut_ring(ring: &[Point], frame: Bounds) -> Vec<Vec<Point>> {
    (0..4).fold(vec![ring.into()], |rings, side| {
        rings.into_iter().flat_map(|ring| cut_ring_at(ring, side, frame[side])).collect()
    })
}

fn cut_ring_at(ring: Vec<Point>, side: usize, bound: f64) -> Vec<Vec<Point>> {
    let depth =
        |point: &Point| if side < 2 { point[side] - bound } else { bound - point[side - 2] };
    let Some(start) = ring.iter().position(|point| depth(point) < 0.0) else { return vec![ring] };
    let mut stretches =
        stretches(ring[start..].iter().chain(&ring[..=start]), side, bound, |point| {
            depth(point) > 0.0
        });
    // Along the bound, the ring is crossed in pairs: the nth way out is joined to the nth way in.
    let in_order = |end: fn(&[Point]) -> Point| {
        let mut order = Vec::from_iter(0..stretches.len());
        order.sort_by(|&a, &b| {
            end(&stretches[a])[1 - side % 2].total_cmp(&end(&stretches[b])[1 - side % 2])
        });
        order
    };
    let mut next = vec![0; stretches.len()];
    let mut pieces = Vec::new();
    for (out, back) in in_order(|stretch| stretch[stretch.len() - 1])
        .into_iter()
        .zip(in_order(|stretch| stretch[0]))
    {
        next[out] = back;
    }
    for mut at in 0..stretches.len() {
        let mut piece = Vec::new();
        while !stretches[at].is_empty() {
            piece.append(&mut stretches[at]);
            at = next[at];
        }
        pieces.extend((!piece.is_empty()).then_some(piece));
    }
    rejoin_holes(pieces, signed_area(&ring))
}

/// A hole hangs from its ring by a slit. Where the slit meets the bound just where the ring does, the
/// hole comes out as a piece of its own, which runs the other way round. This hangs it there again.
fn rejoin_holes(pieces: Vec<Vec<Point>>, direction: f64) -> Vec<Vec<Point>> {
    let (holes, mut rings): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|piece| signed_area(piece) * direction < 0.0);
    for hole in holes {
        let place_in = |ring: &Vec<Point>| ring.iter().position(|point| *point == hole[0]);
        match rings.iter_mut().find_map(|ring| Some((place_in(ring)?, ring))) {
            Some((place, ring)) => drop(ring.splice(place..place, hole)),
            None => rings.push(hole),
        }
    }
    rings
}

/// Several pieces as one ring, for formats that have no more: it goes out to each, and comes back the same way.
pub fn as_one_ring(pieces: &[Vec<Point>]) -> Vec<Point> {
    let [first, others @ ..] = pieces else { return Vec::new() };
    if others.is_empty() {
        return first.clone();
    }
    let out = pieces.iter().flat_map(|piece| piece.iter().chain(&piece[..1]));
    out.chain(others.iter().rev().skip(1).map(|piece| &piece[0])).copied().collect()
}

/// Shortens a rectangle along its length, as far as it can be while it still holds these points. Its
/// corners keep their order.
pub fn shortened(mut corners: [Point; 4], held: &[Point]) -> [Point; 4] {
    let from_to = |from: Point, to: Point| [to[0] - from[0], to[1] - from[1]];
    let dot = |a: Point, b: Point| a[0] * b[0] + a[1] * b[1];
    let length_to = |nth: usize| {
        let side = from_to(corners[0], corners[nth]);
        dot(side, side)
    };
    // Each is a long side, as the places of its two ends.
    let sides = if length_to(1) >= length_to(3) { [[0, 1], [3, 2]] } else { [[0, 3], [1, 2]] };
    let origin = corners[0];
    let along = from_to(origin, corners[sides[0][1]]);
    let shares = held.iter().map(|&point| dot(from_to(origin, point), along) / dot(along, along));
    let first = shares.clone().fold(1.0, f64::min).max(0.0);
    let last = shares.fold(0.0, f64::max).min(1.0);
    for [start, end] in sides {
        let from = corners[start];
        let side = from_to(from, corners[end]);
        let at = |share: f64| [from[0] + share * side[0], from[1] + share * side[1]];
        corners[start] = at(first);
        corners[end] = at(last);
    }
    corners
}
