//! Which vector instructions are used.

use fearless_simd::Level;

/// The best that the processor has. So that benchmarks can stand for an older one, the environment
/// variable `BOXNEST_INSTRUCTIONS` may name `avx2` or `sse4.2` as the most.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn instructions() -> Level {
    use fearless_simd::Simd;

    static CHOSEN: std::sync::LazyLock<Level> = std::sync::LazyLock::new(|| {
        let best = Level::new();
        let pinned = match std::env::var("BOXNEST_INSTRUCTIONS").as_deref() {
            Ok("avx2") => best.as_avx2().map(Simd::level),
            Ok("sse4.2") => best.as_sse4_2().map(Simd::level),
            _ => None,
        };
        pinned.unwrap_or(best)
    });
    *CHOSEN
}

/// The best that the processor has.
#[cfg(not(target_arch = "x86_64"))]
#[inline]
pub fn instructions() -> Level {
    Level::new()
}
