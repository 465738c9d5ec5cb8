//! One outer against many inners.

use std::hint::black_box;

use boxnest::{Aabb, batch};
use parry2d_f64::bounding_volume::{Aabb as Parry, BoundingVolume};
use parry2d_f64::math::Vector;

use crate::{Bounds, race};

const OUTER: Bounds = [150.0, 150.0, 865.0, 865.0];

pub fn run(rows: &[Bounds]) {
    let to_parry = |b: &Bounds| Parry::new(Vector::new(b[0], b[1]), Vector::new(b[2], b[3]));
    let outer = Aabb::try_from(OUTER).unwrap();
    let parry_outer = to_parry(&OUTER);
    let parry_rows: Vec<_> = rows.iter().map(to_parry).collect();
    let [a, b, c, d] = [0, 1, 2, 3].map(|i| rows.iter().map(|row| row[i]).collect::<Vec<_>>());
    let columns = batch::Columns::new(&a, &b, &c, &d).unwrap();
    let mut by_row = vec![1; rows.len()];
    let mut by_column = vec![1; rows.len()];
    let mut mask = vec![true; rows.len()];

    let mut read = || {
        black_box(
            black_box(rows).as_flattened().iter().fold(0, |all, bound| all ^ bound.to_bits()),
        );
    };
    let mut parry = || {
        let outer = black_box(parry_outer);
        mask.iter_mut().zip(&parry_rows).for_each(|(mask, inner)| *mask = outer.contains(inner));
    };
    race(
        21,
        10_000_000_usize.div_ceil(rows.len()),
        &mut [
            ("rows", &mut || batch::failed_edges(black_box(&outer), rows, &mut by_row).unwrap()),
            ("columns", &mut || {
                batch::failed_edges(black_box(&outer), columns, &mut by_column).unwrap()
            }),
            ("plain read", &mut read),
            ("parry2d-f64", &mut parry),
        ],
    );
    assert!(
        by_row == by_column && by_row.iter().map(|&bits| bits == 0).eq(mask),
        "the answers differ"
    );
}
