//! The choice of instruction set, made once at run time. Every level gives the same bytes.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};
use glam::Vec3;

/// Returns the best instruction set of this CPU, or the portable one if `POLYKILN_SIMD=scalar` is set.
pub fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(|| match std::env::var_os("POLYKILN_SIMD") {
        Some(choice) if choice.eq_ignore_ascii_case("scalar") => Level::fallback(),
        _ => Level::new(),
    })
}

/// Transposes eight points into one vector each of x, y and z.
#[inline(always)]
pub fn split_axes<S: Simd>(simd: S, points: &[Vec3; 8]) -> [f32x8<S>; 3] {
    let [a, b, c, d, e, f, g, h] = points;
    [
        f32x8::load_array(simd, [a.x, b.x, c.x, d.x, e.x, f.x, g.x, h.x]),
        f32x8::load_array(simd, [a.y, b.y, c.y, d.y, e.y, f.y, g.y, h.y]),
        f32x8::load_array(simd, [a.z, b.z, c.z, d.z, e.z, f.z, g.z, h.z]),
    ]
}
