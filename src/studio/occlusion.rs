//! How much of the sky and of the key light reaches each pixel.
//!
//! Each pixel takes a few samples, in one of 16 patterns. A blur over 4x4 pixels, which stops at the edges of surfaces,
//! then gives every pixel the samples of all 16.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::g_buffer::{GBuffer, Surface};
use super::shadow_map::ShadowMap;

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
    let sample = |surface: &Surface| {
        let pixel = surface.pixel;
        let pattern = (pixel.y % PATTERN_SIDE * PATTERN_SIDE + pixel.x % PATTERN_SIDE) as usize;
        let neighbours = ambient_patterns[pattern].iter().filter_map(|&offset| g_buffer.index_at(pixel + offset));
        let blocked: f32 = neighbours.map(|index| blocked_by(surface, &g_buffer.surfaces[index], radius)).sum();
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

/// Returns how much of the sky a neighbour hides: the sine of its elevation, fading to 0 at `radius` pixels' distance.
#[inline]
fn blocked_by(surface: &Surface, neighbour: &Surface, radius: f32) -> f32 {
    /// The sine below which a neighbour is taken for the next facet of a curve.
    const BIAS: f32 = 0.15;
    let offset = (neighbour.position - surface.position) / surface.pixel_size;
    let distance_squared = offset.length_squared().max(1.0);
    let elevation = offset.dot(surface.face_normal).min(offset.dot(surface.normal)) / distance_squared.sqrt();
    let falloff = 1.0 - distance_squared / (4.0 * radius * radius);
    (elevation - BIAS).max(0.0) * falloff.max(0.0)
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
