//! Asks for memory before it is needed, without waiting for it.

/// `place` need not point at anything.
#[inline(always)]
pub(crate) fn prefetch<T>(place: *const T) {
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
