//! Which of many inners lie in a box?
//!
//! The inners lie along a Hilbert curve, in a tree of sixteen children a node, so each subtree is one
//! range of them. A box is keyed as `min_x, min_y, -max_x, -max_y` in `f32`, and an outer contains an
//! inner if none of its keys is the greater. A node knows the least and the greatest of each key: if
//! the least pass, its whole range is handed over unseen. Rounding keeps the order of numbers, so only
//! a tie between keys needs the boxes themselves.

mod changes;

use core::fmt;
use core::ops::Range;

use fearless_simd::{
    Level, Simd, dispatch, f32x16, mask32x4, mask32x16, prelude::*, u32x4, u32x16,
};

use super::hilbert;
use crate::prefetch::prefetch;
use crate::{Aabb, Scalar};

const FANOUT: usize = 16;

/// The nodes of a level that are asked for together, before any is looked at. A small viewport waits
/// for memory, and not for comparisons.
const BATCH: usize = 48;

// What a search looks for. They are numbers, so that each search is compiled on its own.
const WITHIN: u8 = 0;
const STRADDLING: u8 = 1;
const INTERSECTING: u8 = 2;

/// An immutable index of inner boxes, for an outer that moves. They are numbered from 0 in the order given.
///
/// Answers equal those of a plain scan, in an order that is unspecified but the same on every run.
///
/// ```
/// use boxnest::{Aabb, InnerIndex};
///
/// let index = InnerIndex::new([Aabb::new(1.0, 1.0, 2.0, 2.0)?, Aabb::new(9.0, 1.0, 11.0, 2.0)?])?;
/// let (viewport, mut found) = (Aabb::new(0.0, 0.0, 10.0, 10.0)?, Vec::new());
/// index.within(&viewport, &mut found);
/// assert_eq!(found, [0]);
/// index.straddling(&viewport, &mut found);
/// assert_eq!(found, [1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct InnerIndex<T: Scalar = f64> {
    inners: Vec<Aabb<T>>,
    /// The numbers of the inners in the order of the Hilbert curve, padded to whole leaves.
    order: Vec<u32>,
    leaves: Vec<Keys>,
    /// The nodes, level by level, from the parents of the leaves up to the root.
    levels: Vec<Vec<Node>>,
    instructions: Level,
}

/// More inners than an [`InnerIndex`] can number: 2³² or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TooManyInners;

type Key = [f32; 4];

/// Sixteen keys in columns. Unused lanes are NaN, which fails every comparison.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Keys([[f32; FANOUT]; 4]);

/// For each child of a node, the least and the greatest keys of all inners below that child.
#[derive(Clone, Copy)]
struct Node {
    least: Keys,
    greatest: Keys,
}

#[inline(always)]
fn key<T: Scalar>(aabb: &Aabb<T>) -> Key {
    let [min_x, min_y, max_x, max_y] = aabb.to_array();
    [min_x.to_f32(), min_y.to_f32(), -max_x.to_f32(), -max_y.to_f32()]
}

impl Keys {
    fn of(keys: impl Iterator<Item = Key>) -> Self {
        let mut columns = [[f32::NAN; FANOUT]; 4];
        for (lane, key) in (0..FANOUT).zip(keys) {
            (0..4).for_each(|nth| columns[nth][lane] = key[nth]);
        }
        Self(columns)
    }

    fn least(&self) -> Key {
        self.0.map(|column| column.into_iter().fold(f32::INFINITY, hilbert::lesser))
    }

    fn greatest(&self) -> Key {
        self.0.map(|column| column.into_iter().fold(f32::NEG_INFINITY, hilbert::greater))
    }

    /// A bit for each lane whose four keys all pass the test.
    #[inline(always)]
    fn all<S: Simd>(
        &self,
        simd: S,
        key: Key,
        test: impl Fn(f32x16<S>, f32) -> mask32x16<S>,
    ) -> u32 {
        let [a, b, c, d] = &self.0;
        let a = test(f32x16::from_slice(simd, a), key[0]);
        let b = test(f32x16::from_slice(simd, b), key[1]);
        let c = test(f32x16::from_slice(simd, c), key[2]);
        let d = test(f32x16::from_slice(simd, d), key[3]);
        (a & b & c & d).to_bitmask() as u32
    }
}

macro_rules! lanes {
    ($simd:expr, $keys:expr, $test:ident, $key:expr) => {
        $keys.all(
            $simd,
            $key,
            #[inline(always)]
            |column, key| column.$test(key),
        )
    };
}

fn parents<C>(children: &[C], least: fn(&C) -> &Keys, greatest: fn(&C) -> &Keys) -> Vec<Node> {
    let parent = |children: &[C]| Node {
        least: Keys::of(children.iter().map(|child| least(child).least())),
        greatest: Keys::of(children.iter().map(|child| greatest(child).greatest())),
    };
    children.chunks(FANOUT).map(parent).collect()
}

impl<T: Scalar> InnerIndex<T> {
    /// Indexes these inners.
    ///
    /// # Errors
    ///
    /// If there are 2³² or more.
    pub fn new(inners: impl IntoIterator<Item = Aabb<T>>) -> Result<Self, TooManyInners> {
        let mut inners: Vec<_> = inners.into_iter().collect();
        inners.shrink_to_fit();
        let count = u32::try_from(inners.len()).map_err(|_| TooManyInners)?;
        let mut order = hilbert::order(count, |inner| {
            let key = key(&inners[inner as usize]);
            [key[0] / 2.0 - key[2] / 2.0, key[1] / 2.0 - key[3] / 2.0]
        });
        let leaf = |(nth, members): (usize, &[u32])| {
            for &later in order.iter().skip((nth + 2) * FANOUT).take(FANOUT) {
                prefetch(&inners[later as usize]);
            }
            Keys::of(members.iter().map(|&inner| key(&inners[inner as usize])))
        };
        let leaves: Vec<_> = order.chunks(FANOUT).enumerate().map(leaf).collect();
        order.reserve_exact(FANOUT);
        order.resize(leaves.len() * FANOUT, 0);
        let mut levels = vec![parents(&leaves, |leaf| leaf, |leaf| leaf)];
        while let Some(nodes) = levels.last().filter(|nodes| nodes.len() > 1) {
            levels.push(parents(nodes, |node| &node.least, |node| &node.greatest));
        }
        Ok(Self { inners, order, leaves, levels, instructions: crate::instructions() })
    }

    /// The inners, in the order given.
    pub fn inners(&self) -> &[Aabb<T>] {
        &self.inners
    }

    /// Clears `found`, and fills it with the numbers of the inners that `outer` contains. Nothing is
    /// allocated once it is large enough.
    pub fn within(&self, outer: &Aabb<T>, found: &mut Vec<u32>) {
        found.clear();
        self.search::<WITHIN>(outer, found);
    }

    /// Replaces `found` with the inners that `outer` does not contain but shares a point with.
    pub fn straddling(&self, outer: &Aabb<T>, found: &mut Vec<u32>) {
        found.clear();
        self.search::<STRADDLING>(outer, found);
    }

    /// Replaces `found` with the inners that share a point with `outer`: those within it and those
    /// that straddle it.
    pub fn intersecting(&self, outer: &Aabb<T>, found: &mut Vec<u32>) {
        found.clear();
        self.search::<INTERSECTING>(outer, found);
    }

    /// How many inners `outer` contains.
    pub fn count_within(&self, outer: &Aabb<T>) -> usize {
        let mut count = 0;
        self.search::<WITHIN>(outer, &mut count);
        count
    }

    /// The places along the curve that some children of a level cover.
    #[inline(always)]
    fn range(&self, level: usize, children: Range<usize>) -> Range<usize> {
        let place = |child: usize| {
            ((child as u64) << (4 * level + 4)).min(self.inners.len() as u64) as usize
        };
        place(children.start)..place(children.end)
    }

    fn search<const WANTED: u8>(&self, outer: &Aabb<T>, found: &mut impl Matches) {
        let near = key(outer);
        let search = Search::<T, WANTED> {
            index: self,
            outer,
            near,
            far: [-near[2], -near[3], -near[0], -near[1]],
        };
        if !self.inners.is_empty() {
            dispatch!(self.instructions, simd => search.nodes(simd, self.levels.len() - 1, &[0], found));
        }
    }
}

struct Search<'a, T: Scalar, const WANTED: u8> {
    index: &'a InnerIndex<T>,
    outer: &'a Aabb<T>,
    /// No key of an inner that is contained is less.
    near: Key,
    /// No key of an inner that shares a point with the outer is greater.
    far: Key,
}

/// The places of the bits that are set.
#[inline(always)]
fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

impl<T: Scalar, const WANTED: u8> Search<'_, T, WANTED> {
    #[inline(always)]
    fn nodes<S: Simd>(&self, simd: S, level: usize, nodes: &[u32], found: &mut impl Matches) {
        let mut batch = [0; BATCH + FANOUT];
        let mut len = 0;
        for &number in nodes {
            let node = &self.index.levels[level][number as usize];
            let first = number as usize * FANOUT;
            // All inners below these children are wanted, or if straddlers are, none.
            let inside = match WANTED {
                INTERSECTING => lanes!(simd, node.greatest, simd_lt, self.far),
                _ => lanes!(simd, node.least, simd_gt, self.near),
            };
            let possible = match WANTED {
                WITHIN => lanes!(simd, node.greatest, simd_ge, self.near),
                _ => lanes!(simd, node.least, simd_le, self.far),
            };
            for lane in ones(possible & !inside) {
                self.prefetch_child(level, first + lane);
                batch[len] = (first + lane) as u32;
                len += 1;
            }
            if WANTED != STRADDLING {
                for (start, end) in ones(inside & !(inside << 1)).zip(ones(!inside & inside << 1)) {
                    found.take_all(
                        &self.index.order[self.index.range(level, first + start..first + end)],
                    );
                }
            }
            if len >= BATCH {
                self.children(simd, level, &batch[..core::mem::take(&mut len)], found);
            }
        }
        self.children(simd, level, &batch[..len], found);
    }

    #[inline(always)]
    fn prefetch_child(&self, level: usize, child: usize) {
        let columns = |keys: &Keys| keys.0.iter().for_each(|column| prefetch(column));
        if let Some(below) = level.checked_sub(1) {
            columns(&self.index.levels[below][child].least);
            columns(&self.index.levels[below][child].greatest);
        } else {
            columns(&self.index.leaves[child]);
            prefetch(&self.index.order[child * FANOUT]);
            prefetch(&self.index.order[child * FANOUT + FANOUT - 1]);
        }
    }

    /// Recursion cannot be inlined, so the instruction set is named anew.
    #[inline(never)]
    fn children<S: Simd>(&self, simd: S, level: usize, children: &[u32], found: &mut impl Matches) {
        simd.vectorize(
            #[inline(always)]
            || match level.checked_sub(1) {
                _ if children.is_empty() => {}
                Some(below) => self.nodes(simd, below, children, found),
                None => {
                    for &leaf in children {
                        self.leaf(simd, leaf as usize, found);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn leaf<S: Simd>(&self, simd: S, leaf: usize, found: &mut impl Matches) {
        let keys = &self.index.leaves[leaf];
        let members = &self.index.order.as_chunks().0[leaf];
        let surely_inside = lanes!(simd, keys, simd_gt, self.near);
        let possibly_inside = lanes!(simd, keys, simd_ge, self.near);
        let mut sure = surely_inside;
        let mut possible = possibly_inside;
        if WANTED != WITHIN {
            sure = lanes!(simd, keys, simd_lt, self.far);
            possible = lanes!(simd, keys, simd_le, self.far);
        }
        if WANTED == STRADDLING {
            sure &= !possibly_inside;
            possible &= !surely_inside;
        }
        for tie in ones(possible & !sure) {
            let inner = &self.index.inners[members[tie] as usize];
            let is_wanted = match WANTED {
                WITHIN => self.outer.contains(inner),
                STRADDLING => self.outer.intersects(inner) & !self.outer.contains(inner),
                _ => self.outer.intersects(inner),
            };
            sure |= u32::from(is_wanted) << tie;
        }
        found.take_some(simd, members, sure);
    }
}

/// A list of numbers, or just their count.
trait Matches {
    fn take_all(&mut self, inners: &[u32]);
    fn take_some<S: Simd>(&mut self, simd: S, inners: &[u32; FANOUT], lanes: u32);
}

impl Matches for usize {
    #[inline(always)]
    fn take_all(&mut self, inners: &[u32]) {
        *self += inners.len();
    }

    #[inline(always)]
    fn take_some<S: Simd>(&mut self, _: S, _: &[u32; FANOUT], lanes: u32) {
        *self += lanes.count_ones() as usize;
    }
}

impl Matches for Vec<u32> {
    #[inline(always)]
    fn take_all(&mut self, inners: &[u32]) {
        self.extend_from_slice(inners);
    }

    #[inline(always)]
    fn take_some<S: Simd>(&mut self, simd: S, inners: &[u32; FANOUT], lanes: u32) {
        // Where a vector has only four lanes, as in WebAssembly, compressing sixteen at once is slow.
        if S::u32s::LEN == 4 {
            for (nth, four) in inners.as_chunks::<4>().0.iter().enumerate() {
                let lanes = (lanes >> (4 * nth)) & 0b1111;
                let mask = mask32x4::from_bitmask(simd, lanes.into());
                let taken = u32x4::from_slice(simd, four).compress(mask);
                append_first(self, taken.as_slice(), lanes.count_ones() as usize);
            }
        } else {
            let mask = mask32x16::from_bitmask(simd, lanes.into());
            let taken = u32x16::from_slice(simd, inners).compress(mask);
            append_first(self, taken.as_slice(), lanes.count_ones() as usize);
        }
    }
}

/// Appends the first `count` lanes of a vector.
#[inline(always)]
fn append_first(found: &mut Vec<u32>, vector: &[u32], count: usize) {
    let len = found.len();
    // A copy of a fixed length is one instruction.
    if found.capacity() - len >= vector.len() {
        found.extend_from_slice(vector);
        found.truncate(len + count);
    } else {
        found.extend_from_slice(&vector[..count]);
    }
}

impl<T: Scalar> fmt::Debug for InnerIndex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InnerIndex").field("inners", &self.inners.len()).finish_non_exhaustive()
    }
}

impl fmt::Display for TooManyInners {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an index holds at most {} inners", u32::MAX)
    }
}

impl core::error::Error for TooManyInners {}

#[cfg(test)]
mod tests {
    use super::*;

    fn equals_a_plain_scan<T: Scalar>(mut number: impl FnMut(&mut fastrand::Rng) -> T) {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random_box = || {
            let [x, y] = [(); 2].map(|()| {
                let a = number(&mut rng);
                let b = number(&mut rng);
                if rng.bool() {
                    [a, a]
                } else if a < b {
                    [a, b]
                } else {
                    [b, a]
                }
            });
            Aabb::new(x[0], y[0], x[1], y[1]).unwrap()
        };
        for count in [0, 1, 16, 17, 256, 257, 5000] {
            let inners: Vec<_> = (0..count).map(|_| random_box()).collect();
            let mut index = InnerIndex::new(inners.clone()).unwrap();
            let mut found = vec![7];
            let all = inners.iter().copied().reduce(|a, b| a.union(&b));
            let views = [(); 3].map(|()| random_box());
            for outer in (0..40).map(|_| random_box()).chain(all) {
                let plain = |is_wanted: &dyn Fn(&Aabb<T>) -> bool| {
                    Vec::from_iter((0..count).filter(|&i| is_wanted(&inners[i as usize])))
                };
                let within = plain(&|inner| outer.contains(inner));
                let straddling = plain(&|inner| outer.intersects(inner) && !outer.contains(inner));
                let is_in = |outers: &[Aabb<T>], inner| outers.iter().any(|it| it.contains(&inner));
                let new =
                    plain(&|&inner| is_in(&[outer, views[2]], inner) && !is_in(&views[..2], inner));
                let mut orders = Vec::new();
                for level in crate::testing::levels() {
                    index.instructions = level;
                    assert_eq!(index.count_within(&outer), within.len());
                    index.within(&outer, &mut found);
                    orders.push(found.clone());
                    found.sort_unstable();
                    assert_eq!(found, within, "{level:?} {outer}");
                    index.straddling(&outer, &mut found);
                    found.sort_unstable();
                    assert_eq!(found, straddling, "{level:?} {outer}");
                    index.intersecting(&outer, &mut found);
                    found.sort_unstable();
                    assert_eq!(found, plain(&|inner| outer.intersects(inner)), "{level:?} {outer}");
                    index.newly_within(&views[..2], &[outer, views[2]], &mut found);
                    found.sort_unstable();
                    assert_eq!(found, new, "{level:?} {outer}");
                }
                assert!(orders.iter().all(|order| *order == orders[0]));
            }
        }
    }

    #[test]
    fn every_back_end_equals_a_plain_scan() {
        equals_a_plain_scan(|rng| rng.f64());
        equals_a_plain_scan(|rng| f32::from(rng.i8(-5..5)));
        equals_a_plain_scan(|rng| 1e9 + f64::from(rng.u8(..)));
        equals_a_plain_scan(|rng| (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-320..309)));
        equals_a_plain_scan(|rng| [f64::MIN, -0.0, 0.0, 5e-324, f64::MAX][rng.usize(..5)]);
        equals_a_plain_scan(|rng| u64::MAX - rng.u64(..9));
    }

    #[test]
    fn it_is_small_and_can_be_shared() {
        let index =
            InnerIndex::new((0..100_000).map(|x| Aabb::new(0.0, 0.0, f64::from(x), 1.0).unwrap()))
                .unwrap();
        let nodes: usize =
            index.levels.iter().map(|nodes| nodes.capacity() * size_of::<Node>()).sum();
        assert!(
            index.inners.capacity() * 32
                + index.order.capacity() * 4
                + index.leaves.capacity() * size_of::<Keys>()
                + nodes
                < 55 * 100_000
        );
        let count = std::thread::scope(|scope| {
            scope.spawn(|| index.count_within(&index.inners()[9])).join()
        });
        assert_eq!(count.unwrap(), 10);
    }
}
