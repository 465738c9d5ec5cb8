//! The number types that a box can be made of.

use core::fmt::{Debug, Display};

use crate::decimal;

/// A coordinate type: `f64`, `f32` or any integer. This trait is sealed.
pub trait Scalar: Copy + PartialOrd + Debug + Display + Send + Sync + 'static + Sealed {
    /// The type of a distance between two bounds: `f64` for floats, `i128` for integers.
    type Margin: Copy + PartialOrd + Debug + Display + Send + Sync;

    /// `self - other`, or `None` where that overflows.
    #[doc(hidden)]
    fn minus(self, other: Self) -> Option<Self::Margin>;
}

pub trait Sealed: Sized {
    /// The least and greatest finite values.
    const FINITE: (Self, Self);

    /// The length of `part` over that of `whole`, which holds it and is not zero.
    fn share(part: [Self; 2], whole: [Self; 2]) -> f64;

    /// The nearest `f32`, which may be infinite. No two values change their order.
    fn to_f32(self) -> f32;

    /// The same values, if this type is `f64`.
    #[inline(always)]
    fn as_f64(_values: &[Self]) -> Option<&[f64]> {
        None
    }

    /// The same values, if this type is `f32`.
    #[inline(always)]
    fn as_f32(_values: &[Self]) -> Option<&[f32]> {
        None
    }
}

/// False for NaN and the infinities.
#[inline(always)]
pub(crate) fn is_finite<T: Scalar>(value: T) -> bool {
    (T::FINITE.0 <= value) & (value <= T::FINITE.1)
}

fn share_of_floats(part: [f64; 2], whole: [f64; 2]) -> f64 {
    let length = |[min, max]: [f64; 2], scale: f64| decimal::add(max * scale, -min * scale);
    // Halved, no length overflows.
    let scale = if length(whole, 1.0).is_finite() { 1.0 } else { 0.5 };
    length(part, scale) / length(whole, scale)
}

macro_rules! share_of_integers {
    ($part:ident, $whole:ident) => {
        $part[0].abs_diff($part[1]) as f64 / $whole[0].abs_diff($whole[1]) as f64
    };
}

macro_rules! scalars {
    ($($t:ty $({ $more:item })?),+ => $margin:ty, |$a:ident, $b:ident| $minus:expr, $share:expr) => {$(
        impl Sealed for $t {
            const FINITE: (Self, Self) = (<$t>::MIN, <$t>::MAX);
            $($more)?

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self as f32
            }

            fn share($a: [Self; 2], $b: [Self; 2]) -> f64 {
                $share
            }
        }

        impl Scalar for $t {
            type Margin = $margin;

            fn minus(self, $b: Self) -> Option<$margin> {
                let $a = self;
                $minus
            }
        }
    )+};
}

scalars!(f64 {
    #[inline(always)]
    fn as_f64(values: &[f64]) -> Option<&[f64]> {
        Some(values)
    }
} => f64, |a, b| Some(decimal::add(a, -b)).filter(|margin| margin.is_finite()), share_of_floats(a, b));
scalars!(f32 {
    #[inline(always)]
    fn as_f32(values: &[f32]) -> Option<&[f32]> {
        Some(values)
    }
} => f64, |a, b| Some(f64::from(a) - f64::from(b)), share_of_floats(a.map(f64::from), b.map(f64::from)));
scalars!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => i128, |a, b| Some(a as i128 - b as i128), share_of_integers!(a, b));
scalars!(i128 => i128, |a, b| a.checked_sub(b), share_of_integers!(a, b));
scalars!(u128 => i128, |a, b| if a >= b {
    i128::try_from(a - b).ok()
} else {
    0_i128.checked_sub_unsigned(b - a)
}, share_of_integers!(a, b));
