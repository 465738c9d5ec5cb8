//! The searches for a box that need not lie wholly in any one outer.

use core::ops::ControlFlow::{self, Break, Continue};

use fearless_simd::{Level, dispatch, f64x2, prelude::*};

use super::coverage::{Coverage, sweep};
use super::rank::Rank;
use super::tree::Tree;
use super::{Bounds, Index};
use crate::aabb::Aabb;
use crate::rule;
use crate::verdict::unchecked_verdict;

/// An outer with more than half of a box holds its centre. The hundredth allows for rounding.
const HOLDS_THE_CENTRE: f64 = 0.51;

/// Up to this many outers at one place are each looked at. For more, the tree finds those that matter.
const CROWD: usize = 32;

/// The pieces into which a box is broken, before all outers that touch it are swept instead.
const MOST_PIECES: usize = 256;

/// If no outer holds this share of a box, it would break into too many pieces.
const LEAST_PIECE: f64 = 1.0 / 16.0;

/// An outer that holds some of a box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Holder {
    /// The outer's number.
    pub outer: usize,
    /// How much of the box it holds, as [`Verdict::inside_share`](crate::Verdict::inside_share) gives it.
    pub share: f64,
}

/// Where a box lies among the outers: the result of [`Index::locate`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The outers that contain it, from the least.
    pub outers: Vec<usize>,
    /// If none does, the outer to explain that by. It is the [best](Index::best) of those that share a point
    /// with the box, or else the first of those that the box overshoots least.
    pub nearest: Option<usize>,
}

/// The centre of a box, as a box with no size.
#[inline]
fn centre([min_x, min_y, max_x, max_y]: Bounds) -> Bounds {
    let x = min_x.midpoint(max_x);
    let y = min_y.midpoint(max_y);
    [x, y, x, y]
}

/// Outers to search. They are numbered from 0.
#[derive(Clone, Copy, Debug)]
pub enum Among<'a> {
    /// These are too few to want an index. Any that is inverted or NaN holds nothing.
    Few(&'a [Bounds]),
    /// The outers of an index.
    Indexed(&'a Index),
}

impl Among<'_> {
    #[inline]
    fn bounds(self, outer: usize) -> Bounds {
        match self {
            Self::Few(outers) => outers[outer],
            Self::Indexed(index) => index.outers[outer].to_array(),
        }
    }

    /// Calls `each`, in no order, with the outers that share a point with `inner` and may have the `least` share.
    #[inline(always)]
    fn visit(
        self,
        inner: Bounds,
        least: f64,
        mut each: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [min_x, min_y, max_x, max_y] = inner;
        let is_narrow = least > HOLDS_THE_CENTRE;
        // What the rule says that those outers contain. With its corners swapped, any that touches it does.
        let probe = if least >= 1.0 {
            inner
        } else if is_narrow {
            centre(inner)
        } else {
            [max_x, max_y, min_x, min_y]
        };
        match self {
            Self::Few(outers) => visit_each(outers, probe, each),
            Self::Indexed(index) if is_narrow => index.visit(probe, |outer| each(outer as usize)),
            Self::Indexed(index) => index.tree().visit(probe, &mut |outer| each(outer as usize)),
        }
    }

    /// Clears `found`, and fills it as [`Index::holding`] says.
    #[inline]
    pub fn holding(self, inner: &Aabb, least: f64, found: &mut Vec<Holder>) {
        let inner = inner.to_array();
        found.clear();
        let _ = self.visit(inner, least, |outer| {
            let share = unchecked_verdict(self.bounds(outer), inner).inside_share();
            if rule::is_enough(share, least) {
                found.push(Holder { outer, share });
            }
            Continue(())
        });
        if found.len() > 1 {
            found.sort_unstable_by_key(|holder| holder.outer);
        }
    }

    /// Does [`Self::holding`] for many inners, and calls `each` with the place of the inner and the outer
    /// of every pair, in order. An invalid inner has no pairs.
    pub fn each_holding(self, inners: &[Bounds], least: f64, mut each: impl FnMut(usize, usize)) {
        if let (Self::Indexed(index), true) = (self, least > HOLDS_THE_CENTRE && least < 1.0) {
            // One join of all the centres is faster than a search for each.
            let centres: Vec<_> = inners.iter().copied().map(centre).collect();
            for (outer, nth) in index.join(&centres[..]).iter() {
                let share = || unchecked_verdict(self.bounds(outer), inners[nth]).inside_share();
                if rule::is_valid(inners[nth]) && rule::is_enough(share(), least) {
                    each(nth, outer);
                }
            }
            return;
        }
        let mut found = Vec::new();
        for (nth, &inner) in inners.iter().enumerate() {
            let Ok(inner) = Aabb::try_from(inner) else { continue };
            self.holding(&inner, least, &mut found);
            found.iter().for_each(|holder| each(nth, holder.outer));
        }
    }

    /// Calls `each` with the outers that contain `inner`, in order if they are few.
    #[inline]
    pub fn each_containing(self, inner: Bounds, mut each: impl FnMut(usize)) {
        let _ = self.visit(inner, 1.0, |outer| {
            each(outer);
            Continue(())
        });
    }

    /// Leaves only the best of these holders of `inner`.
    #[inline]
    pub fn keep_best(self, inner: &Aabb, found: &mut Vec<Holder>) {
        if found.len() > 1 {
            let best = self.best_of(found.iter().map(|holder| holder.outer), inner.to_array());
            found.retain(|holder| Some(holder.outer) == best);
        }
    }

    fn best_of(self, outers: impl Iterator<Item = usize>, inner: Bounds) -> Option<usize> {
        let ranks = outers.map(|outer| Rank::of(self.bounds(outer), outer, inner));
        let best = ranks.reduce(|best, rank| if rank.is_better_than(&best) { rank } else { best });
        best.map(|rank| rank.number)
    }

    /// As [`Index::best`]. `found` is only memory to work in.
    #[inline]
    pub fn best(self, inner: &Aabb, least: f64, found: &mut Vec<Holder>) -> Option<Holder> {
        if let Self::Indexed(index) = self
            && (least <= HOLDS_THE_CENTRE || self.is_crowded(inner.to_array(), least))
        {
            let outer = index.tree().best(inner.to_array())?;
            let share = index.outers[outer].check(inner).inside_share();
            return rule::is_enough(share, least).then_some(Holder { outer, share });
        }
        self.holding(inner, least, found);
        self.keep_best(inner, found);
        found.pop()
    }

    fn is_crowded(self, inner: Bounds, least: f64) -> bool {
        let mut count = 0;
        let search = self.visit(inner, least, |_| {
            count += 1;
            if count > CROWD { Break(()) } else { Continue(()) }
        });
        search.is_break()
    }

    /// The envelope of the outers that share a point with `inner`.
    pub fn envelope_of_touching(self, inner: &Aabb) -> Option<Bounds> {
        let mut envelope: Option<Aabb> = None;
        let mut count = 0;
        let search = self.visit(inner.to_array(), 0.0, |outer| {
            if let Ok(outer) = Aabb::try_from(self.bounds(outer)) {
                envelope = Some(envelope.map_or(outer, |so_far| so_far.union(&outer)));
            }
            count += 1;
            let has_a_tree = matches!(self, Self::Indexed(_));
            if has_a_tree && count > CROWD { Break(()) } else { Continue(()) }
        });
        match (self, search) {
            (Self::Indexed(index), Break(())) => {
                index.tree().envelope_of_touching(inner.to_array())
            }
            _ => envelope.map(Aabb::to_array),
        }
    }

    /// As [`Index::first_containing`].
    #[inline]
    pub fn first_containing(self, inner: &Aabb) -> Option<usize> {
        match self {
            Self::Few(outers) => {
                outers.iter().position(|&outer| rule::contains(outer, inner.to_array()))
            }
            Self::Indexed(index) => index.first_containing(inner),
        }
    }

    /// Whether some outer shares a point with `inner`.
    pub fn intersects(self, inner: &Aabb) -> bool {
        self.visit(inner.to_array(), 0.0, |_| Break(())).is_break()
    }

    /// The first of the outers that `inner` overshoots least, in total over its four edges.
    pub fn nearest_miss(self, inner: &Aabb) -> Option<usize> {
        let nearest = match self {
            Self::Few(outers) => Tree::nearest_miss_among(outers.iter().copied(), inner.to_array()),
            Self::Indexed(index) => index.tree().nearest_miss(inner.to_array()),
        };
        nearest.map(|outer| outer as usize)
    }

    /// Whether the outers together cover `inner`. `None` if it would take more than `most` of them to tell.
    pub fn covers(self, inner: &Aabb, most: usize) -> Option<bool> {
        let [min_x, min_y, max_x, max_y] = inner.to_array();
        let is_held = |[x, y]: [f64; 2]| self.visit([x, y, x, y], 1.0, |_| Break(())).is_break();
        if ![[min_x, min_y], [max_x, max_y], [min_x, max_y], [max_x, min_y]]
            .into_iter()
            .all(is_held)
        {
            return Some(false);
        }
        if most < usize::MAX {
            return self.covers_by_sweep(inner, most);
        }
        let by_pieces = || match self {
            Self::Indexed(index) => index.covers_piece_by_piece(inner),
            Self::Few(_) => None,
        };
        let by_few = self.covers_by_sweep(inner, CROWD);
        by_few.or_else(by_pieces).or_else(|| self.covers_by_sweep(inner, most))
    }

    fn covers_by_sweep(self, inner: &Aabb, most: usize) -> Option<bool> {
        let mut touching = Vec::new();
        let search = self.visit(inner.to_array(), 0.0, |outer| {
            touching.push(self.bounds(outer));
            if touching.len() > most { Break(()) } else { Continue(()) }
        });
        search.continue_value()?;
        Some(sweep(touching.into_iter(), inner.to_array()).1.is_none())
    }

    /// As [`Index::coverage`].
    pub fn coverage(self, inner: &Aabb) -> Coverage {
        if let Some(first) = self.first_containing(inner) {
            return Coverage { outers: vec![first], share: 1.0, uncovered: None };
        }
        let mut found = Vec::new();
        self.holding(inner, 0.0, &mut found);
        let inner = inner.to_array();
        let (share, uncovered) = sweep(found.iter().map(|holder| self.bounds(holder.outer)), inner);
        let has_a_share = |outer: usize| {
            Rank::of(self.bounds(outer), outer, inner).common.iter().all(|&it| it > 0.0)
        };
        let outers = found
            .iter()
            .map(|holder| holder.outer)
            .filter(|&outer| uncovered.is_some() || has_a_share(outer));
        Coverage {
            outers: outers.collect(),
            share,
            uncovered: uncovered.and_then(|rest| rest.try_into().ok()),
        }
    }
}

/// The rule, two bounds at a time. A choice of instructions at run time would cost more than it saves.
#[inline(always)]
fn contains(outer: Bounds, inner: Bounds) -> bool {
    dispatch!(Level::baseline(), simd => {
        let mins = f64x2::from_slice(simd, &outer[..2]).simd_le(f64x2::from_slice(simd, &inner[..2]));
        let maxes = f64x2::from_slice(simd, &inner[2..]).simd_le(f64x2::from_slice(simd, &outer[2..]));
        (mins & maxes).all_true()
    })
}

/// Tests 64 outers with no branch, and only then looks at those that passed.
#[inline]
fn visit_each(
    outers: &[Bounds],
    probe: Bounds,
    mut each: impl FnMut(usize) -> ControlFlow<()>,
) -> ControlFlow<()> {
    for (nth, some) in outers.chunks(64).enumerate() {
        let mut passed = 0_u64;
        for &outer in some.iter().rev() {
            passed = passed << 1 | u64::from(contains(outer, probe));
        }
        while passed != 0 {
            let outer = 64 * nth + passed.trailing_zeros() as usize;
            if rule::is_valid(outers[outer]) {
                each(outer)?;
            }
            passed &= passed - 1;
        }
    }
    Continue(())
}

/// Boxes that are mostly inside, or inside several outers together.
impl Index {
    /// The outers that hold at least this share of `inner`, from the least number. At 1 those are the outers
    /// that contain it, and at 0 all that share a point with it.
    ///
    /// ```
    /// use boxnest::{Aabb, Index};
    ///
    /// let sheets = Index::new([Aabb::new(0.0, 0.0, 10.0, 10.0)?, Aabb::new(10.0, 0.0, 20.0, 10.0)?])?;
    /// let zone = Aabb::new(8.0, 1.0, 16.0, 3.0)?;
    /// let shares: Vec<_> = sheets.holding(&zone, 0.0).iter().map(|it| (it.outer, it.share)).collect();
    /// assert_eq!(shares, [(0, 0.25), (1, 0.75)]);
    /// assert_eq!(sheets.best(&zone, 0.5).map(|it| it.outer), Some(1));
    /// assert_eq!(sheets.locate(&zone).nearest, Some(1));
    /// assert!(sheets.covers(&zone));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn holding(&self, inner: &Aabb, least_share: f64) -> Vec<Holder> {
        let mut found = Vec::new();
        Among::Indexed(self).holding(inner, least_share, &mut found);
        found
    }

    /// The best of [`Index::holding`]: the one with the greatest share, then the least area, then the first.
    pub fn best(&self, inner: &Aabb, least_share: f64) -> Option<Holder> {
        Among::Indexed(self).best(inner, least_share, &mut Vec::new())
    }

    /// The outers that contain `inner` or, if none does, the one to explain that by.
    pub fn locate(&self, inner: &Aabb) -> Location {
        let outers = self.containing(inner);
        let best = || self.best(inner, 0.0).map(|holder| holder.outer);
        let nearest = || best().or_else(|| Among::Indexed(self).nearest_miss(inner));
        Location { nearest: if outers.is_empty() { nearest() } else { None }, outers }
    }

    /// Whether the outers together cover `inner`. This is exact. Edges are closed, so outers that share one
    /// leave no gap between them, while a gap of one `f64` step is a gap.
    pub fn covers(&self, inner: &Aabb) -> bool {
        self.any_contains(inner) || Among::Indexed(self).covers(inner, usize::MAX) == Some(true)
    }

    /// Takes away the outer that holds the most, and goes on with the rest. Where outers overlap, a
    /// few of them settle it. `None` if they do not.
    fn covers_piece_by_piece(&self, inner: &Aabb) -> Option<bool> {
        let mut pieces = vec![inner.to_array()];
        for taken in 0..MOST_PIECES {
            let Some(mut piece) = pieces.pop() else { return Some(true) };
            let Some(best) = self.tree().best(piece) else { return Some(false) };
            if taken == 0 && self.outers[best].check(inner).inside_share() < LEAST_PIECE {
                return None;
            }
            let held = rule::clamp(self.outers[best].to_array(), piece);
            if (0..2).any(|axis| piece[axis] < piece[axis + 2] && held[axis] == held[axis + 2]) {
                return Some(false);
            }
            // Beyond each edge of what is held, a strip of the piece may be left.
            for edge in 0..4 {
                if piece[edge] != held[edge] {
                    let mut strip = piece;
                    strip[(edge + 2) % 4] = held[edge];
                    pieces.push(strip);
                    piece[edge] = held[edge];
                }
            }
        }
        None
    }

    /// As [`Index::covers`], with how much is covered and where the rest lies.
    pub fn coverage(&self, inner: &Aabb) -> Coverage {
        Among::Indexed(self).coverage(inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_searches_in_a_crowd_equal_a_plain_scan() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut verdicts = [0; 2];
        for (longest, step) in [(3, 1.0), (6, 0.1), (12, 0.5), (30, 0.1)] {
            let mut random_box = |longest: u8| {
                let [x, y] = [(); 2].map(|()| rng.u8(..20));
                let bounds = [x, y, x + rng.u8(..=longest), y + rng.u8(..=longest)];
                Aabb::try_from(bounds.map(|it| f64::from(it) * step)).unwrap()
            };
            let outers: Vec<_> = (0..400).map(|_| random_box(longest)).collect();
            let plain: Vec<_> = outers.iter().map(|outer| outer.to_array()).collect();
            let index = Index::new(outers).unwrap();
            let [plain, indexed] = [Among::Few(&plain), Among::Indexed(&index)];
            for inner in (0..300).map(|_| random_box(14)) {
                for least in [0.0, 0.6, 1.0] {
                    let [a, b] = [plain, indexed].map(|it| it.best(&inner, least, &mut Vec::new()));
                    assert_eq!(a, b, "{inner}");
                }
                assert_eq!(
                    plain.envelope_of_touching(&inner),
                    indexed.envelope_of_touching(&inner)
                );
                assert_eq!(Some(index.covers(&inner)), plain.covers(&inner, usize::MAX), "{inner}");
                if let Some(is_covered) = index.covers_piece_by_piece(&inner) {
                    assert_eq!(Some(is_covered), plain.covers(&inner, usize::MAX), "{inner}");
                    verdicts[usize::from(is_covered)] += 1;
                }
            }
        }
        assert!(verdicts.iter().all(|&count| count > 100));
    }
}
