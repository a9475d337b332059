//! The choice of instruction set, made once at run time. Every level gives the same bytes.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};
use glam::Vec3;

/// The best level of this CPU, or the portable one under `POLYKILN_SIMD=scalar`.
pub fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(|| match std::env::var_os("POLYKILN_SIMD") {
        Some(choice) if choice.eq_ignore_ascii_case("scalar") => Level::fallback(),
        _ => Level::new(),
    })
}

/// The x, y and z of eight points.
#[inline(always)]
pub fn split_axes<S: Simd>(simd: S, points: &[Vec3; 8]) -> [f32x8<S>; 3] {
    let [a, b, c, d, e, f, g, h] = points;
    [
        f32x8::load_array(simd, [a.x, b.x, c.x, d.x, e.x, f.x, g.x, h.x]),
        f32x8::load_array(simd, [a.y, b.y, c.y, d.y, e.y, f.y, g.y, h.y]),
        f32x8::load_array(simd, [a.z, b.z, c.z, d.z, e.z, f.z, g.z, h.z]),
    ]
}

/// Every level that this CPU can run, for tests that compare them.
#[cfg(test)]
pub fn all_levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lesser =
        [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lesser = [None];
    [Level::fallback(), best].into_iter().chain(lesser.into_iter().flatten()).collect()
}
