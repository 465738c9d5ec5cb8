//! The positions of the bodies that have left their outer. A tenth of them have.

use std::hint::black_box;

use boxnest::Aabb;
use boxnest::batch::{self, Select};

use crate::race;

type Row = [f32; 4];

const BODIES: usize = 50_000;
const LEVEL: Row = [0.0, 0.0, 1000.0, 1000.0];

/// What an engine has by hand. It validates nothing, and its list is always long enough.
fn by_hand<'a>(pairs: impl Iterator<Item = (&'a Row, &'a Row)>, found: &mut [u32]) -> usize {
    let mut len = 0;
    for (position, (outer, inner)) in pairs.enumerate() {
        let holds = (outer[0] <= inner[0])
            & (outer[1] <= inner[1])
            & (inner[2] <= outer[2])
            & (inner[3] <= outer[3]);
        found[len] = position as u32;
        len += usize::from(!holds);
    }
    len
}

pub fn run() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut body = |_| {
        let [x, y] = [(); 2].map(|()| 10.0 + 900.0 * random.f32());
        let moved = if random.u8(..10) == 0 { 2000.0 } else { 0.0 };
        ([x - 4.0, y - 4.0, x + 20.0, y + 28.0], [x + moved, y, x + moved + 16.0, y + 24.0])
    };
    let (fat, tight): (Vec<Row>, Vec<Row>) = (0..BODIES).map(&mut body).unzip();
    let level = Aabb::try_from(LEVEL).unwrap();
    let [mut in_one, mut in_pairs] = [Vec::new(), Vec::new()];
    let [mut loop_one, mut loop_pairs] = [vec![0; BODIES], vec![0; BODIES]];
    let [mut one_len, mut pairs_len] = [0, 0];
    race(
        21,
        200,
        &mut [
            ("one outer", &mut || {
                _ = batch::select(black_box(&level), &tight, Select::Outside, &mut in_one)
            }),
            ("pairs", &mut || {
                _ = batch::select(black_box(&fat), &tight, Select::Outside, &mut in_pairs)
            }),
            ("loop, one outer", &mut || {
                let outer = black_box(LEVEL);
                one_len = by_hand(tight.iter().map(|inner| (&outer, inner)), &mut loop_one);
            }),
            ("loop, pairs", &mut || {
                pairs_len = by_hand(black_box(&fat).iter().zip(&tight), &mut loop_pairs)
            }),
        ],
    );
    assert!(
        in_one == loop_one[..one_len] && in_pairs == loop_pairs[..pairs_len],
        "the answers differ"
    );
}
