//! Diffuse lighting of vertices, eight at a time.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8};
use fearless_simd_macros::simd;
use glam::Vec3;

use crate::scene::{Light, Rgba, WHITE};

/// A Lambertian surface, whose lit colour is `emissive + colour * light`, clamped.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reflectance<'a> {
    /// One colour per vertex, or none for white. Alpha is not lit.
    pub colours: &'a [Rgba],
    pub emissive: Vec3,
}

/// Returns the lit colour of each vertex. The normals are finite unit vectors in the light's space.
pub fn light_vertices(normals: &[Vec3], light: &Light, surface: &Reflectance<'_>) -> Arc<[Rgba]> {
    let mut colours: Arc<[Rgba]> = std::iter::repeat_n([0; 4], normals.len()).collect();
    light_vertices_into(normals, light, surface, Arc::make_mut(&mut colours));
    colours
}

/// Does the same as [`light_vertices`], into a list that is as long as `normals`.
pub fn light_vertices_into(normals: &[Vec3], light: &Light, surface: &Reflectance<'_>, out: &mut [Rgba]) {
    dispatch!(super::simd::level(), simd => light_all(simd, normals, light, surface, out));
}

#[simd]
fn light_all<S: Simd>(simd: S, normals: &[Vec3], light: &Light, surface: &Reflectance<'_>, out: &mut [Rgba]) {
    let (groups, rest) = normals.as_chunks();
    let (out_groups, out_rest) = out.as_chunks_mut();
    let (colour_groups, colour_rest) = surface.colours.as_chunks();
    let white = [WHITE; 8];
    for (i, (group, out)) in groups.iter().zip(out_groups).enumerate() {
        *out = light_eight(simd, group, colour_groups.get(i).unwrap_or(&white), light, surface.emissive);
    }
    // The last, partial group is padded to eight.
    let mut normals = [Vec3::ZERO; 8];
    let mut colours = white;
    normals[..rest.len()].copy_from_slice(rest);
    colours[..colour_rest.len()].copy_from_slice(colour_rest);
    out_rest.copy_from_slice(&light_eight(simd, &normals, &colours, light, surface.emissive)[..rest.len()]);
}

#[inline(always)]
fn light_eight<S: Simd>(simd: S, normals: &[Vec3; 8], colours: &[Rgba; 8], light: &Light, emissive: Vec3) -> [Rgba; 8] {
    let [x, y, z] = super::simd::split_axes(simd, normals);
    let n_dot_l = (x * light.direction.x + y * light.direction.y + z * light.direction.z).max(0.0);
    let colours = i32x8::load_array(simd, bytemuck::cast(*colours));
    let mut packed = colours & 255 << 24;
    for channel in 0..3 {
        let shift = 8 * channel as u32;
        let colour: f32x8<S> = (colours >> shift & 255).to_float();
        let lit =
            colour * (n_dot_l * light.diffuse[channel] + light.ambient[channel]) + (emissive[channel] * 255.0 + 0.5);
        packed |= lit.min(255.0).to_int::<i32x8<S>>().max(0) << shift;
    }
    bytemuck::cast(packed.to_array())
}
