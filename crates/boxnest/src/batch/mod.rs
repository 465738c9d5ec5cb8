//! Many boxes at once, as raw numbers that need not be valid.
//!
//! The inners are rows (`&[[T; 4]]`, `&[[[T; 2]; 2]]` or `&[Aabb<T>]`) or [`Columns`].
//! The outer is one [`Aabb`](crate::Aabb), or as
//! many rows or columns as there are inners. Every box is validated on the way, and a pair with an
//! invalid box is marked apart from both verdicts. Nothing is allocated.
//!
//! With the `std` feature, the widest vector instructions that the processor has (AVX-512, AVX2,
//! NEON) are chosen at run time.
//!
//! ```
//! use boxnest::{Aabb, Edge, batch};
//!
//! let view = Aabb::new(0.0, 0.0, 10.0, 10.0)?;
//! let sprites = [[1.0, 1.0, 2.0, 2.0], [9.0, 1.0, 11.0, 2.0], [f64::NAN, 0.0, 1.0, 1.0]];
//!
//! let mut bits = [0; 3];
//! batch::failed_edges(&view, &sprites, &mut bits)?;
//! assert_eq!(bits, [0, Edge::MaxX.bit(), batch::INVALID]);
//!
//! let mut mask = [None; 3];
//! batch::contains(&view, &sprites, &mut mask)?;
//! assert_eq!(mask, [Some(true), Some(false), None]);
//!
//! let counts = batch::count(&view, &sprites)?;
//! assert_eq!((counts.contained, counts.outside, counts.invalid), (1, 1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod avx2;
#[cfg(feature = "std")]
mod finds;
mod kernel;
mod layout;
mod portable;
#[cfg(feature = "std")]
mod select;
#[cfg(feature = "std")]
mod select_f32;

pub use layout::{Boxes, Columns, LengthMismatch, Outers};
#[cfg(feature = "std")]
pub use {finds::Select, select::select};

use crate::rule;
use crate::scalar::Scalar;
use crate::verdict::unchecked_verdict;
pub(crate) use layout::View;

/// What [`failed_edges`] writes, with no other bit, where either box is invalid.
pub const INVALID: u8 = 128;

/// Boxes whose bits are worked out at a time, on the stack, for a mask or a count.
const BLOCK: usize = 1024;

/// How many pairs had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Counts {
    /// Valid pairs whose four edges hold.
    pub contained: usize,
    /// Valid pairs with an edge that fails.
    pub outside: usize,
    /// Pairs with an invalid box.
    pub invalid: usize,
}

/// Writes the [`Edge::bit`](crate::Edge::bit)s of the edges that fail: 0 means contained, and
/// [`INVALID`] that there is no verdict.
///
/// # Errors
///
/// If `bits`, or a list of outers, is not as long as `inners`.
pub fn failed_edges<T: Scalar>(
    outers: impl Outers<T>,
    inners: impl Boxes<T>,
    bits: &mut [u8],
) -> Result<(), LengthMismatch> {
    let (outers, inners) = views(&outers, &inners)?;
    LengthMismatch::check(inners.len(), bits.len())?;
    kernel::fastest(outers, inners, bits);
    Ok(())
}

/// Writes whether each inner is contained, or `None` where a box is invalid.
///
/// # Errors
///
/// If `mask`, or a list of outers, is not as long as `inners`.
pub fn contains<T: Scalar>(
    outers: impl Outers<T>,
    inners: impl Boxes<T>,
    mask: &mut [Option<bool>],
) -> Result<(), LengthMismatch> {
    let (outers, inners) = views(&outers, &inners)?;
    LengthMismatch::check(inners.len(), mask.len())?;
    in_blocks(outers, inners, |start, bits| {
        for (verdict, &bits) in mask[start..].iter_mut().zip(bits) {
            *verdict = (bits != INVALID).then_some(bits == 0);
        }
    });
    Ok(())
}

/// Writes whether each inner is not contained, yet shares a point with its outer; or `None` where a
/// box is invalid.
///
/// # Errors
///
/// If `mask`, or a list of outers, is not as long as `inners`.
pub fn straddles<T: Scalar>(
    outers: impl Outers<T>,
    inners: impl Boxes<T>,
    mask: &mut [Option<bool>],
) -> Result<(), LengthMismatch> {
    judge(outers, inners, mask, false, |outer, inner| !rule::are_apart(outer, inner))
}

/// Writes each [`Verdict::inside_share`](crate::Verdict::inside_share), or `None` where a box is invalid.
///
/// # Errors
///
/// If `shares`, or a list of outers, is not as long as `inners`.
pub fn inside_share<T: Scalar>(
    outers: impl Outers<T>,
    inners: impl Boxes<T>,
    shares: &mut [Option<f64>],
) -> Result<(), LengthMismatch> {
    judge(outers, inners, shares, 1.0, |outer, inner| {
        unchecked_verdict(outer, inner).inside_share()
    })
}

/// For results that take a second look at the pairs that are outside.
fn judge<T: Scalar, R: Copy>(
    outers: impl Outers<T>,
    inners: impl Boxes<T>,
    results: &mut [Option<R>],
    contained: R,
    outside: impl Fn([T; 4], [T; 4]) -> R,
) -> Result<(), LengthMismatch> {
    let (outers, inners) = views(&outers, &inners)?;
    LengthMismatch::check(inners.len(), results.len())?;
    in_blocks(outers, inners, |start, bits| {
        for (nth, &bits) in (start..).zip(bits) {
            results[nth] = (bits != INVALID).then(|| {
                if bits == 0 { contained } else { outside(outers.get(nth), inners.get(nth)) }
            });
        }
    });
    Ok(())
}

/// Counts the pairs that are contained, outside and invalid.
///
/// # Errors
///
/// If a list of outers is not as long as `inners`.
pub fn count<T: Scalar>(
    outers: impl Outers<T>,
    inners: impl Boxes<T>,
) -> Result<Counts, LengthMismatch> {
    let (outers, inners) = views(&outers, &inners)?;
    let mut contained = 0;
    let mut invalid = 0;
    in_blocks(outers, inners, |_, bits| {
        let tally = |wanted| bits.iter().map(|&bits| u16::from(bits == wanted)).sum::<u16>();
        contained += usize::from(tally(0));
        invalid += usize::from(tally(INVALID));
    });
    Ok(Counts { contained, outside: inners.len() - contained - invalid, invalid })
}

fn views<'a, T: Scalar>(
    outers: &'a impl Outers<T>,
    inners: &'a impl Boxes<T>,
) -> Result<(View<'a, T>, View<'a, T>), LengthMismatch> {
    let outers = outers.view();
    let inners = inners.view();
    if !matches!(outers, View::One(_)) {
        LengthMismatch::check(inners.len(), outers.len())?;
    }
    Ok((outers, inners))
}

fn in_blocks<T: Scalar>(outers: View<T>, inners: View<T>, mut each: impl FnMut(usize, &[u8])) {
    let mut block = [0; BLOCK];
    for start in (0..inners.len()).step_by(BLOCK) {
        let end = inners.len().min(start + BLOCK);
        let bits = &mut block[..end - start];
        kernel::fastest(outers.slice(start..end), inners.slice(start..end), bits);
        each(start, bits);
    }
}
