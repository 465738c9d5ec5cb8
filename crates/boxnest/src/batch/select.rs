//! The positions of the pairs that have one outcome.

use fearless_simd::{Level, dispatch, prelude::*, u8x16};

use super::finds::{Finds, LANES, Select, sixteen_from, write_positions};
use super::layout::{Boxes, LengthMismatch, Outers, View};
use super::{BLOCK, INVALID, kernel, select_f32, views};
use crate::rule;
use crate::scalar::Scalar;

/// Clears `found`, and fills it with the positions of the wanted pairs, in order. Returns the number
/// of invalid pairs, which only [`Select::Invalid`] finds. Nothing is allocated once `found` is large enough.
///
/// ```
/// use boxnest::batch::{self, Select};
///
/// let fat = [[0.0_f32, 0.0, 4.0, 4.0], [10.0, 0.0, 14.0, 4.0]];
/// let tight = [[1.0, 1.0, 3.0, 3.0], [13.0, 1.0, 15.0, 3.0]];
/// let mut moved = Vec::new();
/// let invalid = batch::select(&fat, &tight, Select::Outside, &mut moved)?;
/// assert_eq!((moved, invalid), (vec![1], 0));
/// # Ok::<(), batch::LengthMismatch>(())
/// ```
///
/// # Errors
///
/// If a list of outers is not as long as `inners`, or if there are 2³² inners or more.
pub fn select<T: Scalar>(
    outers: impl Outers<T>,
    inners: impl Boxes<T>,
    wanted: Select,
    found: &mut Vec<u32>,
) -> Result<usize, LengthMismatch> {
    found.clear();
    let (outers, inners) = views(&outers, &inners)?;
    LengthMismatch::check(inners.len().min(u32::MAX as usize), inners.len())?;
    Ok(at_level(crate::instructions(), outers, inners, wanted, found))
}

fn at_level<T: Scalar>(
    level: Level,
    outers: View<T>,
    inners: View<T>,
    wanted: Select,
    found: &mut Vec<u32>,
) -> usize {
    let mut finds = Finds { positions: [0; BLOCK + LANES], len: 0, invalid: 0 };
    for start in (0..inners.len()).step_by(BLOCK) {
        let end = inners.len().min(start + BLOCK);
        let mut done = start;
        if let Some((outers, inners)) = outers.cast(T::as_f32).zip(inners.cast(T::as_f32)) {
            let whole_vectors = start..end - (end - start) % LANES;
            if select_f32::select(level, outers, inners, whole_vectors.clone(), wanted, &mut finds)
            {
                done = whole_vectors.end;
            }
        }
        if done < end {
            by_bits(
                level,
                outers.slice(done..end),
                inners.slice(done..end),
                done,
                wanted,
                &mut finds,
            );
        }
        found.extend_from_slice(&finds.positions[..std::mem::take(&mut finds.len)]);
    }
    finds.invalid
}

/// Serves any type and layout, by way of the failed edges. `first` is the position of the first pair.
fn by_bits<T: Scalar>(
    level: Level,
    outers: View<T>,
    inners: View<T>,
    first: usize,
    wanted: Select,
    finds: &mut Finds,
) {
    let mut block = [0; BLOCK];
    let len = inners.len();
    kernel::fastest(outers, inners, &mut block[..len]);
    finds.invalid += block[..len].iter().filter(|&&bits| bits == INVALID).count();
    // Each pair's bits become 1 if it is wanted, and else 0.
    let mut mark = |is_wanted: &dyn Fn(usize, u8) -> bool| {
        block[..len]
            .iter_mut()
            .enumerate()
            .for_each(|(nth, bits)| *bits = is_wanted(nth, *bits).into());
    };
    let is_outside = |bits: u8| (bits != 0) & (bits != INVALID);
    let is_apart = |nth: usize| rule::are_apart(outers.get(nth), inners.get(nth));
    match wanted {
        Select::Straddling => mark(&|nth, bits| is_outside(bits) && !is_apart(nth)),
        Select::Intersecting => mark(&|nth, bits| bits != INVALID && !is_apart(nth)),
        Select::Disjoint => mark(&|nth, bits| is_outside(bits) && is_apart(nth)),
        Select::Contained => block[..len].iter_mut().for_each(|bits| *bits = (*bits == 0).into()),
        Select::Outside => {
            block[..len].iter_mut().for_each(|bits| *bits = is_outside(*bits).into())
        }
        Select::Invalid => {
            block[..len].iter_mut().for_each(|bits| *bits = (*bits == INVALID).into())
        }
    }
    dispatch!(level, simd => gather(simd, &block[..len.next_multiple_of(LANES)], first, finds));
}

#[inline(always)]
fn gather<S: Simd>(simd: S, marks: &[u8], first: usize, finds: &mut Finds) {
    for (nth, marks) in marks.chunks_exact(LANES).enumerate() {
        let lanes = u8x16::from_slice(simd, marks).simd_eq(1).to_bitmask();
        finds.len += write_positions(
            sixteen_from(simd, first + nth * LANES),
            lanes,
            &mut finds.positions[finds.len..],
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The outcomes as the manual words them, sharing no code with the kernels.
    fn is_so(outer: [f64; 4], inner: [f64; 4], wanted: Select) -> bool {
        let valid = |b: [f64; 4]| b.iter().all(|n| n.is_finite()) && b[0] <= b[2] && b[1] <= b[3];
        let holds = (0..2).all(|i| outer[i] <= inner[i] && inner[i + 2] <= outer[i + 2]);
        let meets = (0..2).all(|i| outer[i] <= inner[i + 2] && inner[i] <= outer[i + 2]);
        match wanted {
            _ if !valid(outer) || !valid(inner) => wanted == Select::Invalid,
            Select::Contained => holds,
            Select::Outside => !holds,
            Select::Straddling => !holds && meets,
            Select::Disjoint => !meets,
            Select::Intersecting => meets,
            Select::Invalid => false,
        }
    }

    fn agrees<T: Scalar + From<f32> + Into<f64>>() {
        let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, -0.0, 9.0];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random_box = |odd_one_in: usize| {
            let [x, y, width, height] = [(); 4].map(|()| f32::from(rng.u8(..4)));
            let mut bounds = [x, y, x + width, y + height];
            if rng.usize(..odd_one_in) == 0 {
                bounds[rng.usize(..4)] = odd[rng.usize(..odd.len())];
            }
            bounds.map(T::from)
        };
        let mut found = vec![7];
        // The quick loop gives up on a block with any invalid box, so some lists have very few.
        let lengths = (0..=40).chain([2 * BLOCK + 37]);
        for (len, odd_one_in) in lengths.flat_map(|len| [(len, 5), (len, 3 * len + 1)]) {
            let rows = [(); 2].map(|()| Vec::from_iter((0..len).map(|_| random_box(odd_one_in))));
            let columns = rows
                .each_ref()
                .map(|rows| [0, 1, 2, 3].map(|i| Vec::from_iter(rows.iter().map(|b| b[i]))));
            let layouts = |side: usize| {
                [View::Rows(&rows[side]), View::Columns(columns[side].each_ref().map(|c| &c[..]))]
            };
            let one = View::One([1.0, 0.0, 4.0, 3.0].map(T::from));
            for (outers, inners) in layouts(0)
                .into_iter()
                .chain([one])
                .flat_map(|it| layouts(1).map(|inners| (it, inners)))
            {
                let those = |wanted| {
                    let is_it = |&nth: &u32| {
                        is_so(
                            outers.get(nth as usize).map(T::into),
                            inners.get(nth as usize).map(T::into),
                            wanted,
                        )
                    };
                    Vec::from_iter((0..len as u32).filter(is_it))
                };
                for wanted in [
                    Select::Contained,
                    Select::Outside,
                    Select::Straddling,
                    Select::Disjoint,
                    Select::Intersecting,
                    Select::Invalid,
                ] {
                    for level in crate::testing::levels() {
                        found.clear();
                        let invalid = at_level(level, outers, inners, wanted, &mut found);
                        assert_eq!(
                            (&found, invalid),
                            (&those(wanted), those(Select::Invalid).len()),
                            "{level:?} {wanted:?}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn every_back_end_selects_what_the_rule_does() {
        agrees::<f32>();
        agrees::<f64>();
    }

    #[test]
    fn a_list_that_is_large_enough_is_not_made_anew() {
        let corners = vec![[[1.0_f32, 1.0], [2.0, 2.0]]; 100];
        let mut found = Vec::with_capacity(100);
        let memory = found.as_ptr();
        assert_eq!(select(&corners, &corners, Select::Contained, &mut found), Ok(0));
        assert_eq!((found.len(), found.as_ptr()), (100, memory));
        assert!(select(&corners[1..], &corners, Select::Contained, &mut found).is_err());
    }
}
