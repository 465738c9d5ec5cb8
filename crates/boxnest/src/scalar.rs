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

    /// The same values, if this type is `f64`.
    #[inline(always)]
    fn as_f64(_values: &[Self]) -> Option<&[f64]> {
        None
    }
}

/// False for NaN and the infinities.
#[inline(always)]
pub(crate) fn is_finite<T: Scalar>(value: T) -> bool {
    (T::FINITE.0 <= value) & (value <= T::FINITE.1)
}

macro_rules! scalars {
    ($($t:ty $({ $more:item })?),+ => $margin:ty, |$a:ident, $b:ident| $minus:expr) => {$(
        impl Sealed for $t {
            const FINITE: (Self, Self) = (<$t>::MIN, <$t>::MAX);
            $($more)?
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
} => f64, |a, b| Some(decimal::add(a, -b)).filter(|margin| margin.is_finite()));
scalars!(f32 => f64, |a, b| Some(f64::from(a) - f64::from(b)));
scalars!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => i128, |a, b| Some(a as i128 - b as i128));
scalars!(i128 => i128, |a, b| a.checked_sub(b));
scalars!(u128 => i128, |a, b| if a >= b {
    i128::try_from(a - b).ok()
} else {
    0_i128.checked_sub_unsigned(b - a)
});
