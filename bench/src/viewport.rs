//! An outer that moves over many inners.

use std::hint::black_box;

use boxnest::{Aabb, InnerIndex};
use packed_spatial_index::{Box2D, Index2DBuilder, SearchWorkspace};

use crate::{Bounds, race};

/// Times are for all the viewports together.
pub fn run(inners: &[Bounds], viewports: &[Bounds]) {
    let build =
        || InnerIndex::new(inners.iter().map(|&inner| Aabb::try_from(inner).unwrap())).unwrap();
    let build_peer = || {
        let mut builder = Index2DBuilder::new(inners.len());
        inners.iter().for_each(|b| builder.add(Box2D::new(b[0], b[1], b[2], b[3])));
        builder.finish_simd().unwrap()
    };
    let index = build();
    let tree = build_peer();
    let mut workspace = SearchWorkspace::new();
    let ours =
        |viewport: Bounds, found: &mut Vec<u32>| index.within(&viewport.try_into().unwrap(), found);
    let mut peer = |v: Bounds, found: &mut Vec<u32>| {
        found.clear();
        for &hit in tree.search_with(Box2D::new(v[0], v[1], v[2], v[3]), &mut workspace) {
            let i = inners[hit];
            if (v[0] <= i[0]) & (v[1] <= i[1]) & (i[2] <= v[2]) & (i[3] <= v[3]) {
                found.push(hit as u32);
            }
        }
    };
    let mut found = Vec::new();
    let mut want = Vec::new();
    for &viewport in viewports.iter().take(20) {
        ours(viewport, &mut found);
        peer(viewport, &mut want);
        found.sort_unstable();
        want.sort_unstable();
        assert!(found == want, "the answers differ");
    }
    race(
        5,
        1,
        &mut [
            ("build", &mut || drop(black_box(build()))),
            ("peer's build", &mut || drop(black_box(build_peer()))),
        ],
    );
    race(
        7,
        1,
        &mut [
            ("search", &mut || {
                viewports.iter().for_each(|&viewport| ours(viewport, black_box(&mut found)))
            }),
            ("peer's search", &mut || {
                viewports.iter().for_each(|&viewport| peer(viewport, black_box(&mut want)))
            }),
        ],
    );
}
