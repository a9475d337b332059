//! How much of the sky and of the key light reaches each pixel.
//!
//! Each pixel takes a few samples, in one of 16 patterns. A blur over 4x4 pixels, which stops at the edges of surfaces,
//! then gives every pixel the samples of all 16.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use fearless_simd_macros::simd;
use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::g_buffer::{GBuffer, Surface};
use super::shadow_map::ShadowMap;
use crate::common::simd::{level, split_axes};

const PATTERN_SIDE: i32 = 4;
const PATTERNS: usize = (PATTERN_SIDE * PATTERN_SIDE) as usize;
const AMBIENT_SAMPLES: usize = 10;
const SHADOW_SAMPLES: usize = 6;
const LANES: usize = 8;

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
    let mut noisy = vec![Occlusion::default(); g_buffer.surfaces.len()];
    noisy.par_chunks_mut(LANES).zip(g_buffer.surfaces.par_chunks(LANES)).for_each(|(noisy, surfaces)| {
        let ambient = dispatch!(level(), simd => sample_ambient(simd, g_buffer, surfaces, &ambient_patterns, radius));
        for ((noisy, surface), ambient) in noisy.iter_mut().zip(surfaces).zip(ambient) {
            let key = shadow_map.map_or(0.0, |map| map.occlusion(surface, &shadow_patterns[pattern_of(surface)]));
            *noisy = Occlusion { ambient, key };
        }
    });
    g_buffer.surfaces.par_iter().map(|surface| denoise(g_buffer, &noisy, surface)).collect()
}

#[inline(always)]
fn pattern_of(surface: &Surface) -> usize {
    let cell = surface.pixel & (PATTERN_SIDE - 1);
    (cell.y * PATTERN_SIDE + cell.x) as usize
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

/// Returns the share of the sky that is hidden from each of up to eight surfaces.
///
/// A neighbour hides the sine of its elevation, fading to 0 at twice `radius` pixels' distance.
#[simd]
fn sample_ambient<S: Simd>(
    simd: S,
    g_buffer: &GBuffer,
    surfaces: &[Surface],
    patterns: &[[IVec2; AMBIENT_SAMPLES]; PATTERNS],
    radius: f32,
) -> [f32; LANES] {
    /// The sine below which a neighbour is taken for the next facet of a curve.
    const BIAS: f32 = 0.15;
    let surfaces: [&Surface; LANES] = std::array::from_fn(|lane| &surfaces[lane.min(surfaces.len() - 1)]);
    let mut neighbours = [[[0.0; LANES]; 3]; AMBIENT_SAMPLES];
    for (lane, surface) in surfaces.into_iter().enumerate() {
        for ([x, y, z], &offset) in neighbours.iter_mut().zip(&patterns[pattern_of(surface)]) {
            // A surface hides nothing from itself, so it stands in for the background.
            [x[lane], y[lane], z[lane]] = g_buffer.surface_or(surface.pixel + offset, surface).position.to_array();
        }
    }

    let position = split_axes(simd, &surfaces.map(|surface| surface.position));
    let normal = split_axes(simd, &surfaces.map(|surface| surface.normal));
    let face_normal = split_axes(simd, &surfaces.map(|surface| surface.face_normal));
    let pixel_size = f32x8::load_array(simd, surfaces.map(|surface| surface.pixel_size));
    let mut blocked = f32x8::splat(simd, 0.0);
    for [x, y, z] in neighbours {
        let offset = [
            (f32x8::load_array(simd, x) - position[0]) / pixel_size,
            (f32x8::load_array(simd, y) - position[1]) / pixel_size,
            (f32x8::load_array(simd, z) - position[2]) / pixel_size,
        ];
        let distance_squared = dot(offset, offset).max_precise(1.0);
        let elevation = dot(offset, face_normal).min_precise(dot(offset, normal)) / distance_squared.sqrt();
        let falloff = f32x8::splat(simd, 1.0) - distance_squared / (4.0 * radius * radius);
        blocked += (elevation - BIAS).max_precise(0.0) * falloff.max_precise(0.0);
    }
    (blocked / AMBIENT_SAMPLES as f32).to_array()
}

#[inline(always)]
fn dot<S: Simd>(a: [f32x8<S>; 3], b: [f32x8<S>; 3]) -> f32x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Averages the occlusion of the nearby pixels that lie in the same plane.
fn denoise(g_buffer: &GBuffer, noisy: &[Occlusion], surface: &Surface) -> Occlusion {
    const MAX_PIXELS_OFF_PLANE: f32 = 2.0;
    let mut sum = Occlusion::default();
    let mut count = 0.0;
    for row in g_buffer.square(surface.pixel - PATTERN_SIDE / 2, PATTERN_SIDE) {
        for (other, occlusion) in g_buffer.surfaces[row.clone()].iter().zip(&noisy[row]) {
            let off_plane = (other.position - surface.position).dot(surface.face_normal);
            if off_plane.abs() <= MAX_PIXELS_OFF_PLANE * surface.pixel_size.abs() {
                sum.ambient += occlusion.ambient;
                sum.key += occlusion.key;
                count += 1.0;
            }
        }
    }
    Occlusion { ambient: sum.ambient / count, key: sum.key / count }
}
