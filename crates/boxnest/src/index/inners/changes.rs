//! The inners that one view holds and another does not. A subtree that both hold whole is never entered,
//! so the time goes by the views' edges and by what has changed.

use fearless_simd::{Simd, dispatch, prelude::*};

use super::{FANOUT, InnerIndex, Key, Matches, key, ones};
use crate::{Aabb, Scalar};

impl<T: Scalar> InnerIndex<T> {
    /// Clears `found`, and fills it with the inners that some outer of `now` contains, and none of `before`.
    pub fn newly_within(&self, before: &[Aabb<T>], now: &[Aabb<T>], found: &mut Vec<u32>) {
        found.clear();
        for (nth, &outer) in now.iter().enumerate().filter(|_| !self.inners.is_empty()) {
            // An inner that several of the new outers contain is found for the first of them.
            let others =
                before.iter().chain(&now[..nth]).map(|&other| (other, key(&other))).collect();
            let search = Difference { index: self, outer: (outer, key(&outer)), others };
            dispatch!(self.instructions, simd => search.node(simd, self.levels.len() - 1, 0, found));
        }
    }
}

struct Difference<'a, T: Scalar> {
    index: &'a InnerIndex<T>,
    outer: (Aabb<T>, Key),
    others: Vec<(Aabb<T>, Key)>,
}

impl<T: Scalar> Difference<'_, T> {
    #[inline(never)]
    fn node<S: Simd>(&self, simd: S, level: usize, number: usize, found: &mut Vec<u32>) {
        let node = &self.index.levels[level][number];
        let holds_all = |near| node.least.all(simd, near, |keys, near| keys.simd_gt(near));
        let may_hold_some = |near| node.greatest.all(simd, near, |keys, near| keys.simd_ge(near));
        let mut possible = may_hold_some(self.outer.1);
        let mut whole = holds_all(self.outer.1);
        for &(_, near) in &self.others {
            possible &= !holds_all(near);
            whole &= !may_hold_some(near);
        }
        for lane in ones(possible) {
            let child = number * FANOUT + lane;
            match level.checked_sub(1) {
                _ if whole >> lane & 1 == 1 => {
                    found.take_all(&self.index.order[self.index.range(level, child..child + 1)])
                }
                Some(below) => self.node(simd, below, child, found),
                None => {
                    let in_others = self
                        .others
                        .iter()
                        .fold(0, |lanes, other| lanes | self.held(simd, child, other));
                    let lanes = self.held(simd, child, &self.outer) & !in_others;
                    found.take_some(simd, &self.index.order.as_chunks().0[child], lanes);
                }
            }
        }
    }

    /// A bit for each inner of a leaf that this outer contains.
    #[inline(always)]
    fn held<S: Simd>(&self, simd: S, leaf: usize, (outer, near): &(Aabb<T>, Key)) -> u32 {
        let keys = &self.index.leaves[leaf];
        let sure = keys.all(simd, *near, |keys, near| keys.simd_gt(near));
        let ties = keys.all(simd, *near, |keys, near| keys.simd_ge(near)) & !sure;
        let holds = |&lane: &usize| {
            outer.contains(&self.index.inners[self.index.order[leaf * FANOUT + lane] as usize])
        };
        ones(ties).filter(holds).fold(sure, |lanes, lane| lanes | 1 << lane)
    }
}
