//! Derived bounds against exact fractions.

use boxnest::internal::{add, add_half, percent_of};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;

fn whole(number: i64) -> BigRational {
    BigInt::from(number).into()
}

/// A random decimal of 1 to 15 digits, as an `f64` and as a fraction.
fn typed(rng: &mut fastrand::Rng, exponents: std::ops::Range<i32>) -> (f64, BigRational) {
    let limit = 10_i64.pow(rng.u32(1..=15));
    let digits = rng.i64(1 - limit..limit);
    let exponent = rng.i32(exponents);
    (format!("{digits}e{exponent}").parse().unwrap(), whole(digits) * whole(10).pow(exponent))
}

#[test]
fn typed_operands_are_combined_exactly_and_rounded_once() {
    let mut rng = fastrand::Rng::with_seed(4);
    for (exponents, rounds) in [(-8..1, 4000), (-30..20, 4000), (-300..290, 300)] {
        for _ in 0..rounds {
            let (a, exact_a) = typed(&mut rng, exponents.clone());
            let (b, exact_b) = typed(&mut rng, exponents.clone());
            assert_eq!(Some(add(a, b)), (&exact_a + &exact_b).to_f64(), "{a:e} + {b:e}");
            assert_eq!(Some(add_half(a, b)), (&exact_a + &exact_b / whole(2)).to_f64());
            assert_eq!(Some(percent_of(a, b)), (exact_a * exact_b / whole(100)).to_f64());
        }
    }
}

#[test]
fn a_tiny_operand_breaks_a_tie() {
    // 1e23 lies exactly between two floats.
    assert_eq!(add(1e23, 1e-300), 1e23_f64.next_up());
    assert_eq!(add(1e23, -1e-300), 1e23);
}

#[test]
fn other_operands_get_plain_arithmetic() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..20_000 {
        let a = (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-12..20));
        let b = typed(&mut rng, -6..1).0;
        if format!("{a:.14e}").parse() != Ok(a) {
            assert_eq!((add(a, b), add(b, a), add_half(b, a)), (a + b, a + b, b + a / 2.0));
        }
    }
    assert!(add(f64::NAN, 1.0).is_nan() && add(1.0, f64::NAN).is_nan());
    assert_eq!(add(1.7e308, 1.7e308), f64::INFINITY);
    assert_eq!(add(5e-324, 5e-324), 1e-323);
}
