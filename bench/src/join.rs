//! Many outers against many inners, with the indexes built inside the timing.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use boxnest::{Aabb, Index, Pairs};
use packed_spatial_index::{Box2D, Index2DBuilder};

use crate::{Bounds, race};

fn ours(outers: &[Bounds], inners: &[Bounds], threads: usize) -> Pairs {
    let index = Index::new(outers.iter().map(|&outer| Aabb::try_from(outer).unwrap())).unwrap();
    index.join_on_threads(inners, NonZeroUsize::new(threads).unwrap())
}

/// Its pairs are left in no order, where ours are sorted.
fn peer(outers: &[Bounds], inners: &[Bounds]) -> Vec<(u32, u32)> {
    let [outer_tree, inner_tree] = [outers, inners].map(|boxes| {
        let mut builder = Index2DBuilder::new(boxes.len());
        boxes.iter().for_each(|b| builder.add(Box2D::new(b[0], b[1], b[2], b[3])));
        builder.finish().unwrap()
    });
    let mut pairs = Vec::new();
    let _: ControlFlow<()> = outer_tree.join_each(&inner_tree, |outer, inner| {
        let o = outers[outer];
        let i = inners[inner];
        if (o[0] <= i[0]) & (o[1] <= i[1]) & (i[2] <= o[2]) & (i[3] <= o[3]) {
            pairs.push((inner as u32, outer as u32));
        }
        ControlFlow::Continue(())
    });
    pairs
}

pub fn run(outers: &[Bounds], inners: &[Bounds]) {
    let mut want = peer(outers, inners);
    want.sort_unstable();
    let want = want.into_iter().map(|(inner, outer)| (outer as usize, inner as usize));
    assert!(ours(outers, inners, 1).iter().eq(want), "the answers differ");
    race(
        5,
        1,
        &mut [
            ("one thread", &mut || drop(black_box(ours(outers, inners, 1)))),
            ("two threads", &mut || drop(black_box(ours(outers, inners, 2)))),
            ("packed_spatial_index", &mut || drop(black_box(peer(outers, inners)))),
        ],
    );
}

/// One round of the peer alone, after some to warm it, to take turns with a round in Python.
pub fn run_peer(outers: &[Bounds], inners: &[Bounds], warming: usize) {
    let mut round = || drop(black_box(peer(outers, inners)));
    (0..warming).for_each(|_| round());
    race(1, 1, &mut [("packed_spatial_index", &mut round)]);
}
