//! How much of the sky and of the key light reaches each pixel.
//!
//! Each pixel takes a few samples, in one of 16 patterns. A blur over 4x4 pixels, which stops at the edges of surfaces,
//! then gives every pixel the samples of all 16.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::g_buffer::{GBuffer, Surface};
use super::shadow_map::ShadowMap;
use crate::common::simd;

const PATTERN_SIDE: i32 = 4;
const PATTERNS: usize = (PATTERN_SIDE * PATTERN_SIDE) as usize;
const AMBIENT_SAMPLES: usize = 10;
const SHADOW_SAMPLES: usize = 6;

/// The share of two kinds of light that is blocked.
#[derive(Clone, Copy, Default)]
pub struct Occlusion {
    pub ambient: f32,
    pub key: f32,
}

/// Computes the occlusion of each surface. `picture_side` is the size in pixels that the radii are fractions of.
pub fn compute(g_buffer: &GBuffer, shadow_map: Option<&ShadowMap>, picture_side: f32) -> Vec<Occlusion> {
    const AMBIENT_RADIUS: f32 = 0.1;
    let radius = AMBIENT_RADIUS * picture_side;
    // Squaring the distance puts most samples near the pixel, where creases are.
    let to_pixels =
        |point: Vec2| (point.normalize_or_zero() * (1.0 + radius * point.length_squared())).round().as_ivec2();
    let ambient_patterns = disc_patterns::<AMBIENT_SAMPLES>().map(|pattern| pattern.map(to_pixels));
    let shadow_patterns = disc_patterns::<SHADOW_SAMPLES>();
    let level = simd::level();
    let sample = |surface: &Surface| {
        let pixel = surface.pixel;
        let pattern = (pixel.y % PATTERN_SIDE * PATTERN_SIDE + pixel.x % PATTERN_SIDE) as usize;
        let blocked =
            dispatch!(level, simd => sky_blocked(simd, g_buffer, surface, &ambient_patterns[pattern], radius));
        Occlusion {
            ambient: blocked / AMBIENT_SAMPLES as f32,
            key: shadow_map.map_or(0.0, |map| map.occlusion(surface, &shadow_patterns[pattern])),
        }
    };
    let noisy: Vec<_> = g_buffer.surfaces.par_iter().map(sample).collect();
    g_buffer.surfaces.par_iter().map(|surface| denoise(g_buffer, &noisy, surface)).collect()
}

/// Divides a golden-angle spiral in the unit disc among the patterns, so that each covers the disc evenly.
fn disc_patterns<const N: usize>() -> [[Vec2; N]; PATTERNS] {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    /// The order of a Bayer matrix, in which neighbouring pixels differ most.
    const ORDER: [usize; PATTERNS] = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];
    std::array::from_fn(|pattern| {
        let rotation = TAU * pattern as f32 / PATTERNS as f32;
        let start = (ORDER[pattern] as f32 + 0.5) / PATTERNS as f32;
        std::array::from_fn(|index| {
            Vec2::from_angle(rotation + GOLDEN_ANGLE * index as f32) * ((index as f32 + start) / N as f32).sqrt()
        })
    })
}

/// Sums how much of the sky each neighbour hides: the sine of its elevation, fading to 0 at `radius` pixels' distance.
#[inline(always)]
fn sky_blocked<S: Simd>(
    simd: S,
    g_buffer: &GBuffer,
    surface: &Surface,
    steps: &[IVec2; AMBIENT_SAMPLES],
    radius: f32,
) -> f32 {
    /// The sine below which a neighbour is taken for the next facet of a curve.
    const BIAS: f32 = 0.15;
    // Each neighbour has a lane. A lane without one keeps the surface's own position, and so hides nothing.
    let own = surface.position.to_array();
    let mut positions = own.map(|coordinate| [coordinate; 16]);
    for (lane, &step) in steps.iter().enumerate() {
        if let Some(index) = g_buffer.index_at(surface.pixel + step) {
            let Vec3 { x, y, z } = g_buffer.surfaces[index].position;
            [positions[0][lane], positions[1][lane], positions[2][lane]] = [x, y, z];
        }
    }
    let x = (f32x16::load_array(simd, positions[0]) - own[0]) / surface.pixel_size;
    let y = (f32x16::load_array(simd, positions[1]) - own[1]) / surface.pixel_size;
    let z = (f32x16::load_array(simd, positions[2]) - own[2]) / surface.pixel_size;
    let Surface { face_normal, normal, .. } = *surface;
    let distance_squared = (x * x + y * y + z * z).max_precise(1.0);
    let over_face = x * face_normal.x + y * face_normal.y + z * face_normal.z;
    let height = over_face.min_precise(x * normal.x + y * normal.y + z * normal.z);
    let falloff = f32x16::splat(simd, 1.0) - distance_squared / (4.0 * radius * radius);
    let blocked = (height / distance_squared.sqrt() - BIAS).max_precise(0.0) * falloff.max_precise(0.0);
    blocked.as_slice()[..AMBIENT_SAMPLES].iter().sum()
}

/// Averages the occlusion of the nearby pixels that lie in the same plane.
fn denoise(g_buffer: &GBuffer, noisy: &[Occlusion], surface: &Surface) -> Occlusion {
    const MAX_PIXELS_OFF_PLANE: f32 = 2.0;
    let mut sum = Occlusion::default();
    let mut count = 0.0;
    for step in 0..PATTERNS as i32 {
        let other = surface.pixel + IVec2::new(step % PATTERN_SIDE, step / PATTERN_SIDE) - PATTERN_SIDE / 2;
        let Some(index) = g_buffer.index_at(other) else { continue };
        let off_plane = (g_buffer.surfaces[index].position - surface.position).dot(surface.face_normal);
        if off_plane.abs() <= MAX_PIXELS_OFF_PLANE * surface.pixel_size.abs() {
            sum.ambient += noisy[index].ambient;
            sum.key += noisy[index].key;
            count += 1.0;
        }
    }
    Occlusion { ambient: sum.ambient / count, key: sum.key / count }
}
