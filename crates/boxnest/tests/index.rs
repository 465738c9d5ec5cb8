//! The index equals a plain scan.
#![cfg(feature = "std")]

use std::num::NonZeroUsize;

use boxnest::batch::Columns;
use boxnest::{Aabb, Index};
use fastrand::Rng;

type Shape = fn(&mut Rng) -> [f64; 4];

fn sized(x: f64, y: f64, width: f64, height: f64) -> [f64; 4] {
    [x, y, x + width, y + height]
}

fn any_magnitude(rng: &mut Rng) -> [f64; 4] {
    let ends = [5e-324, 1.7e308, f64::MAX, 0.0];
    let [a, b, c, d] = [(); 4].map(|()| {
        let magnitude = *ends.get(rng.usize(..12)).unwrap_or(&10_f64.powi(rng.i32(-320..308)));
        if rng.bool() { magnitude } else { -magnitude }
    });
    [a.min(c), b.min(d), a.max(c), b.max(d)]
}

const SHAPES: [(&str, Shape); 9] = [
    ("uniform", |r| sized(r.f64() * 40.0, r.f64() * 40.0, r.f64() * 2.0, r.f64() * 2.0)),
    ("lattice", |r| {
        let [x, y, width, height] = [30, 30, 4, 4].map(|most| f64::from(r.u8(..most)));
        sized(x, y, width, height)
    }),
    ("clustered", |r| {
        let scale = 10_f64.powi(r.i32(-6..2));
        sized(r.f64() * scale, r.f64() * scale, r.f64() * scale / 9.0, r.f64() * scale / 9.0)
    }),
    ("identical", |_| [1.0, 1.0, 20.0, 20.0]),
    ("nested", |r| [r.f64() * 30.0].map(|size| [-size, -size, size, size])[0]),
    ("thin", |r| match r.f64() * 40.0 {
        at if r.bool() => sized(0.0, at, 40.0, 0.05),
        at => sized(at, 0.0, 0.05, 40.0),
    }),
    ("points", |r| sized(f64::from(r.u8(..30)), f64::from(r.u8(..30)), 0.0, 0.0)),
    ("extremes", any_magnitude),
    (
        "outliers",
        |r| if r.u8(..50) == 0 { any_magnitude(r) } else { sized(r.f64(), 3.0, 0.01, 0.0) },
    ),
];

/// Boxes of other shapes, and outers with each bound as it is or one float away.
fn inners(rng: &mut Rng, outers: &[Aabb]) -> Vec<[f64; 4]> {
    let inner = |_| match outers.get(rng.usize(..=outers.len() * 2)) {
        Some(outer) => outer.to_array().map(|b| [b, b, b.next_up(), b.next_down()][rng.usize(..4)]),
        None if rng.u8(..50) == 0 => [f64::NAN, 0.0, 1.0, 1.0],
        None => SHAPES[rng.usize(..SHAPES.len())].1(rng),
    };
    (0..400).map(inner).collect()
}

#[test]
fn every_query_equals_a_plain_scan() {
    let mut rng = Rng::with_seed(1);
    for (name, shape) in SHAPES {
        for count in [0, 1, 7, 40, 1500] {
            let outers: Vec<Aabb> =
                (0..count).map(|_| shape(&mut rng).try_into().unwrap()).collect();
            let index = Index::new(outers.clone()).unwrap();
            let inners = inners(&mut rng, &outers);
            let mut pairs = Vec::new();
            let mut invalid = Vec::new();
            for (nth, &bounds) in inners.iter().enumerate() {
                let Ok(inner) = Aabb::try_from(bounds) else {
                    invalid.push(nth);
                    continue;
                };
                let want: Vec<_> = (0..count).filter(|&i| outers[i].contains(&inner)).collect();
                assert_eq!(index.containing(&inner), want, "{count} {name}: {inner}");
                assert_eq!(index.first_containing(&inner), want.first().copied());
                assert_eq!(index.any_contains(&inner), !want.is_empty());
                pairs.extend(want.into_iter().map(|outer| (outer, nth)));
            }
            let joined = index.join(&inners);
            assert!(joined.iter().eq(pairs.iter().copied()), "{count} {name}");
            assert_eq!(joined.len(), pairs.len());
            assert_eq!(joined.invalid().collect::<Vec<_>>(), invalid);
        }
    }
}

#[test]
fn threads_and_layout_do_not_change_the_pairs() {
    let mut rng = Rng::with_seed(2);
    let index = Index::new((0..500).map(|_| SHAPES[1].1(&mut rng).try_into().unwrap())).unwrap();
    let mut inners: Vec<_> = (0..50_000).map(|_| SHAPES[6].1(&mut rng)).collect();
    inners[40_000][0] = f64::INFINITY;
    let want = index.join(&inners);
    assert_eq!(want.invalid().collect::<Vec<_>>(), [40_000]);
    assert!(want.iter().last().unwrap().1 > 49_900);

    let [a, b, c, d] =
        [0, 1, 2, 3].map(|i| inners.iter().map(|inner| inner[i]).collect::<Vec<_>>());
    for threads in [2, 3, 64].map(|threads| NonZeroUsize::new(threads).unwrap()) {
        assert_eq!(index.join_on_threads(Columns::new(&a, &b, &c, &d).unwrap(), threads), want);
    }
}

#[test]
fn the_nearest_miss_is_that_of_a_plain_scan() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random_box = |size: u8| {
        let [x, y, w, h] = [100, 100, size, size].map(|most| f64::from(rng.u8(..most)));
        [x, y, x + w, y + h]
    };
    for count in (0..40).chain([500]) {
        let outers: Vec<_> = (0..count).map(|_| random_box(12)).collect();
        let tree = boxnest::internal::Tree::new(outers.iter().copied());
        for inner in [40; 50].map(&mut random_box) {
            let total = |&i: &u32| {
                let o = outers[i as usize];
                let by = [o[0] - inner[0], o[1] - inner[1], inner[2] - o[2], inner[3] - o[3]];
                by.iter().map(|by| by.max(0.0) as u32).sum::<u32>()
            };
            assert_eq!(tree.nearest_miss(inner), (0..count).min_by_key(total));
        }
    }
}

#[test]
fn valid_boxes_serve_as_rows_do() {
    let mut rng = Rng::with_seed(3);
    let rows: Vec<_> = (0..300).map(|_| SHAPES[1].1(&mut rng)).collect();
    let boxes: Vec<Aabb> = rows.iter().map(|&row| row.try_into().unwrap()).collect();
    let index = Index::new(boxes.clone()).unwrap();
    let outer = Aabb::new(5.0, 5.0, 20.0, 20.0).unwrap();
    assert_eq!(index.join(&boxes), index.join(&rows));
    assert_eq!(boxnest::batch::count(&outer, &boxes[..]), boxnest::batch::count(&outer, &rows));
    assert_eq!(index.join(&[boxes[0]]), index.join(&rows[..1]));
    assert!(index.join(&[]).is_empty());
}
