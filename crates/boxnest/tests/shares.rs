//! Shares, the best outer and coverage equal a plain search in whole numbers.
#![cfg(feature = "std")]

use std::cmp::Reverse;

use boxnest::internal::Among;
use boxnest::{Aabb, Index};
use fastrand::Rng;

/// A box on a lattice. Small numbers give many ties, shared edges, lines and points.
type Whole = [i64; 4];

/// The float that each line of the lattice stands for. Each keeps the ratios of lengths.
const SCALES: [fn(i64) -> f64; 5] = [
    |n| n as f64,
    |n| (n + 5300) as f64 / 100.0,
    |n| f64::from_bits(1.2345678901234567_f64.to_bits() + 64 * n as u64) * 2_f64.powi(-600),
    |n| (n - 12) as f64 * 2_f64.powi(1019),
    |n| f64::from_bits(n as u64),
];

fn random_box(rng: &mut Rng, room: i64, size: i64) -> Whole {
    let [x, y] = [(); 2].map(|()| rng.i64(0..room));
    [x, y, x + rng.i64(0..=size), y + rng.i64(0..=size)]
}

/// The share as a fraction, if they have a point in common.
fn share(outer: Whole, inner: Whole) -> Option<(i64, i64)> {
    let along = |i: usize| {
        let common = outer[i + 2].min(inner[i + 2]) - outer[i].max(inner[i]);
        (common >= 0).then_some(if inner[i] == inner[i + 2] {
            (1, 1)
        } else {
            (common, inner[i + 2] - inner[i])
        })
    };
    let (x, y) = along(0).zip(along(1))?;
    Some((x.0 * y.0, x.1 * y.1))
}

/// The unit squares of a box, or its unit lines, or its one point.
fn cells(inner: Whole) -> Vec<Whole> {
    let steps = |i: usize| {
        (inner[i]..inner[i + 2].max(inner[i] + 1)).map(move |n| (n, (n + 1).min(inner[i + 2])))
    };
    steps(0).flat_map(|x| steps(1).map(move |y| [x.0, y.0, x.1, y.1])).collect()
}

/// Calls `check` with many sets of outers and a box, in whole numbers and as floats.
fn for_many(
    scales: &[fn(i64) -> f64],
    check: impl Fn(&[Whole], Whole, &dyn Fn(Whole) -> Aabb, Among),
) {
    let mut rng = Rng::with_seed(1);
    for (count, size) in [(0, 3), (1, 9), (3, 9), (12, 8), (40, 5), (300, 3), (300, 9)] {
        for scale in scales {
            let float = |whole: Whole| Aabb::try_from(whole.map(scale)).unwrap();
            let outers: Vec<_> = (0..count).map(|_| random_box(&mut rng, 14, size)).collect();
            let index = Index::new(outers.iter().copied().map(float)).unwrap();
            let few: Vec<_> = index.outers().iter().map(|outer| outer.to_array()).collect();
            for _ in 0..60 {
                let inner = random_box(&mut rng, 16, 8);
                check(&outers, inner, &float, Among::Indexed(&index));
                check(&outers, inner, &float, Among::Few(&few));
            }
        }
    }
}

#[test]
fn holders_and_the_best_of_them_are_those_of_exact_arithmetic() {
    // Logarithms order the areas that no float holds, so exact ties are asked only of the first two scales.
    for_many(&SCALES[..2], |outers, inner, float, among| {
        for percent in [0, 25, 50, 52, 60, 80, 100] {
            let has_enough = |&outer: &usize| {
                share(outers[outer], inner).is_some_and(|(part, all)| 100 * part >= percent * all)
            };
            let want: Vec<_> = (0..outers.len()).filter(has_enough).collect();
            let least = percent as f64 / 100.0;
            let mut found = Vec::new();
            among.holding(&float(inner), least, &mut found);
            assert_eq!(
                Vec::from_iter(found.iter().map(|it| it.outer)),
                want,
                "{inner:?} {percent}"
            );
            for holder in &found {
                let (part, all) = share(outers[holder.outer], inner).unwrap();
                assert!((holder.share - part as f64 / all as f64).abs() < 1e-15);
            }
            let area = |[min_x, min_y, max_x, max_y]: Whole| (max_x - min_x) * (max_y - min_y);
            let best = want
                .into_iter()
                .min_by_key(|&outer| (Reverse(share(outers[outer], inner)), area(outers[outer])));
            assert_eq!(
                among.best(&float(inner), least, &mut found).map(|it| it.outer),
                best,
                "{inner:?} {percent}"
            );
        }
    });
}

#[test]
fn the_best_outer_has_the_greatest_share_at_any_magnitude() {
    for_many(&SCALES[2..], |outers, inner, float, among| {
        let best = among.best(&float(inner), 0.0, &mut Vec::new());
        let greatest = outers.iter().filter_map(|&outer| share(outer, inner)).max();
        assert_eq!(best.and_then(|best| share(outers[best.outer], inner)), greatest, "{inner:?}");
    });
}

#[test]
fn coverage_is_that_of_each_cell_in_turn() {
    for_many(&SCALES, |outers, inner, float, among| {
        let all = cells(inner);
        let is_bare =
            |&&cell: &&Whole| outers.iter().all(|&outer| share(outer, cell) != Some((1, 1)));
        let bare: Vec<_> = all.iter().filter(is_bare).map(|&cell| float(cell)).collect();
        let coverage = among.coverage(&float(inner));
        assert_eq!(
            coverage.uncovered,
            bare.iter().copied().reduce(|a, b| a.union(&b)),
            "{inner:?}"
        );
        assert_eq!(among.covers(&float(inner), usize::MAX), Some(bare.is_empty()), "{inner:?}");
        assert_eq!(coverage.share == 1.0, bare.is_empty());
        assert!(
            (1.0 - coverage.share - bare.len() as f64 / all.len() as f64).abs()
                < 0.02 / all.len() as f64
        );
    });
}

#[test]
fn a_gap_of_one_step_is_a_gap() {
    let sheet = |min_x: f64, max_x| Aabb::new(min_x, 0.0, max_x, 10.0).unwrap();
    let zone = Aabb::new(8.0, 1.0, 16.0, 3.0).unwrap();
    assert!(Index::new([sheet(0.0, 10.0), sheet(10.0, 20.0)]).unwrap().covers(&zone));
    let apart = Index::new([sheet(0.0, 10.0), sheet(10_f64.next_up(), 20.0)]).unwrap();
    let coverage = apart.coverage(&zone);
    assert_eq!(coverage.uncovered.unwrap().to_array(), [10.0, 1.0, 10_f64.next_up(), 3.0]);
    assert!(!apart.covers(&zone) && coverage.share < 1.0);
}

#[test]
fn a_miss_is_explained_by_an_outer_that_it_is_in() {
    let outers = [[0.0, 0.0, 10.0, 10.0], [11.0, -20.0, 40.0, 40.0]];
    let index = Index::new(outers.map(|outer| Aabb::try_from(outer).unwrap())).unwrap();
    let nearest = |inner: [f64; 4]| index.locate(&inner.try_into().unwrap()).nearest;
    assert_eq!(nearest([8.0, 5.0, 10.5, 20.0]), Some(0));
    assert_eq!(nearest([8.0, 15.0, 10.5, 20.0]), Some(1));
    assert_eq!(nearest([1.0, 1.0, 2.0, 2.0]), None);
}
