//! Asks for memory before it is needed, without waiting for it.

/// `place` need not point at anything.
#[inline(always)]
pub fn prefetch<T>(place: *const T) {
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        fearless_simd::kernel!(
            #[inline(always)]
            fn ask(_sse2: Sse2, place: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(place);
            }
        );
        if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
            ask(sse2, place.cast());
        }
    }
    let _ = place;
}

/// For a walk along a slice: asks for as many bytes as `here` has, one page further on.
#[inline(always)]
pub(crate) fn prefetch_ahead<T>(here: &T) {
    let ahead = core::ptr::from_ref(here).cast::<u8>().wrapping_add(4096);
    (0..size_of::<T>() / 64).for_each(|line| prefetch(ahead.wrapping_add(64 * line)));
}
