//! Chooses the loop that suits this processor.

use super::layout::View;
use super::portable;
use crate::scalar::Scalar;

/// Fills `bits` with the best instructions that this processor has. The lengths must agree.
pub(super) fn fastest<T: Scalar>(outers: View<T>, inners: View<T>, bits: &mut [u8]) {
    #[cfg(feature = "std")]
    at_level(crate::instructions(), outers, inners, bits);
    #[cfg(not(feature = "std"))]
    portable::fill_ahead(outers, inners, bits);
}

#[cfg(feature = "std")]
fn at_level<T: Scalar>(
    level: fearless_simd::Level,
    outers: View<T>,
    inners: View<T>,
    bits: &mut [u8],
) {
    #[cfg(target_arch = "x86_64")]
    if let (Some(avx2), None) = (level.as_avx2(), level.as_avx512())
        && let (Some(View::One(outer)), Some(wide)) =
            (outers.cast(T::as_f64), inners.cast(T::as_f64))
    {
        let done = super::avx2::fill(avx2, outer, wide, bits);
        return portable::fill(outers, inners.slice(done..bits.len()), &mut bits[done..]);
    }
    fearless_simd::dispatch!(level, _ => portable::fill_ahead(outers, inners, bits));
}

#[cfg(all(test, feature = "std"))]
mod tests {

    use super::*;

    /// The rule as the manual words it, sharing no code with the kernel.
    fn expected<T: Scalar>(outer: [T; 4], inner: [T; 4], finite: fn(T) -> bool) -> u8 {
        let valid = |b: [T; 4]| b.into_iter().all(finite) && b[0] <= b[2] && b[1] <= b[3];
        if !valid(outer) || !valid(inner) {
            return 128;
        }
        u8::from(inner[0] < outer[0])
            + 2 * u8::from(inner[2] > outer[2])
            + 4 * u8::from(inner[1] < outer[1])
            + 8 * u8::from(inner[3] > outer[3])
    }

    fn agrees_at_every_length<T: Scalar>(values: &[T], one: [T; 4], finite: fn(T) -> bool) {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random_box = || {
            let mut b = [(); 4].map(|()| values[rng.usize(..values.len())]);
            for axis in 0..2 {
                if b[axis] > b[axis + 2] && rng.u8(..8) > 0 {
                    b.swap(axis, axis + 2);
                }
            }
            b
        };
        for len in (0..=200).chain([16_501]) {
            let rows = [(); 2].map(|()| (0..len).map(|_| random_box()).collect::<Vec<_>>());
            let columns = rows
                .each_ref()
                .map(|rows| [0, 1, 2, 3].map(|i| rows.iter().map(|b| b[i]).collect::<Vec<_>>()));
            let layouts = |side: usize| {
                [View::Rows(&rows[side]), View::Columns(columns[side].each_ref().map(|c| &c[..]))]
            };
            for outers in layouts(0).into_iter().chain([View::One(one)]) {
                let outer = |i: usize| if let View::One(b) = outers { b } else { rows[0][i] };
                let want: Vec<u8> =
                    (0..len).map(|i| expected(outer(i), rows[1][i], finite)).collect();
                for inners in layouts(1) {
                    for level in crate::testing::levels().into_iter().map(Some).chain([None]) {
                        let mut bits = vec![0xff; len];
                        match level {
                            Some(level) => at_level(level, outers, inners, &mut bits),
                            None => portable::fill_ahead(outers, inners, &mut bits),
                        }
                        assert_eq!(bits, want, "{level:?} {outers:?} {inners:?}");
                    }
                }
            }
        }
    }

    macro_rules! float_case {
        ($name:ident, $t:ty) => {
            #[test]
            fn $name() {
                let mut values = vec![<$t>::NAN, -<$t>::NAN, -0.0, <$t>::MAX, <$t>::MIN];
                for value in [0.0, 1.0, -1.0, 0.5, <$t>::MAX, <$t>::MIN] {
                    values.extend([value, <$t>::next_up(value), <$t>::next_down(value)]);
                }
                agrees_at_every_length(&values, [0.0, -1.0, 1.0, 1.0], <$t>::is_finite);
            }
        };
    }
    float_case!(every_back_end_agrees_on_f64, f64);
    float_case!(every_back_end_agrees_on_f32, f32);

    #[test]
    fn every_back_end_agrees_on_integers() {
        agrees_at_every_length(&[i32::MIN, -1, 0, 1, 2, i32::MAX], [0, -1, 1, 1], |_| true);
        agrees_at_every_length(&[0, 1, 2, 1 << 63, u64::MAX], [1, 0, 1 << 63, 2], |_| true);
    }
}
