//! Diffuse lighting of vertices, eight at a time.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8};
use fearless_simd_macros::simd;
use glam::Vec3;

use crate::scene::{Light, Rgba, WHITE};

/// How a surface answers light: `emissive + colour * light`, clamped.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reflectance<'a> {
    /// Per vertex, or empty for white. Alpha passes through unlit.
    pub colours: &'a [Rgba],
    pub emissive: Vec3,
}

/// The colour of each vertex. The normals are finite unit vectors in the light's space.
pub fn light_vertices(normals: &[Vec3], light: &Light, surface: &Reflectance<'_>) -> Arc<[Rgba]> {
    let mut colours: Arc<[Rgba]> = std::iter::repeat_n([0; 4], normals.len()).collect();
    light_vertices_into(normals, light, surface, Arc::make_mut(&mut colours));
    colours
}

/// Like [`light_vertices`], into a list as long as `normals`.
pub fn light_vertices_into(normals: &[Vec3], light: &Light, surface: &Reflectance<'_>, out: &mut [Rgba]) {
    dispatch!(super::simd::level(), simd => light_all(simd, normals, light, surface, out));
}

#[simd]
fn light_all<S: Simd>(simd: S, normals: &[Vec3], light: &Light, surface: &Reflectance<'_>, out: &mut [Rgba]) {
    let (groups, rest) = normals.as_chunks();
    let (out_groups, out_rest) = out.as_chunks_mut();
    let (own_groups, own_rest) = surface.colours.as_chunks();
    let flat = [WHITE; 8];
    for (i, (group, out)) in groups.iter().zip(out_groups).enumerate() {
        *out = light_eight(simd, group, own_groups.get(i).unwrap_or(&flat), light, surface.emissive);
    }
    let mut normals = [Vec3::ZERO; 8];
    let mut colours = flat;
    normals[..rest.len()].copy_from_slice(rest);
    colours[..own_rest.len()].copy_from_slice(own_rest);
    out_rest.copy_from_slice(&light_eight(simd, &normals, &colours, light, surface.emissive)[..rest.len()]);
}

#[inline(always)]
fn light_eight<S: Simd>(simd: S, normals: &[Vec3; 8], colours: &[Rgba; 8], light: &Light, emissive: Vec3) -> [Rgba; 8] {
    let [x, y, z] = super::simd::split_axes(simd, normals);
    let facing = (x * light.direction.x + y * light.direction.y + z * light.direction.z).max(0.0);
    let colours = i32x8::load_array(simd, bytemuck::cast(*colours));
    let mut packed = colours & 255 << 24;
    for channel in 0..3 {
        let shift = 8 * channel as u32;
        let own: f32x8<S> = (colours >> shift & 255).to_float();
        let level =
            own * (facing * light.diffuse[channel] + light.ambient[channel]) + (emissive[channel] * 255.0 + 0.5);
        packed |= level.min(255.0).to_int::<i32x8<S>>().max(0) << shift;
    }
    bytemuck::cast(packed.to_array())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_is_ambient_plus_clamped_lambert() {
        let light = Light { direction: Vec3::Z, ambient: Vec3::splat(0.2), diffuse: Vec3::new(0.5, 1.0, 0.0) };
        let surface = Reflectance { colours: &[[255, 255, 255, 102]; 9], emissive: Vec3::new(0.0, 0.0, 0.2) };
        let normals = [Vec3::NEG_Z, Vec3::new(0.6, 0.0, 0.8), Vec3::X].repeat(3);
        let colours = light_vertices(&normals, &light, &surface);
        assert_eq!(*colours, [[51, 51, 102, 102], [153, 255, 102, 102], [51, 51, 102, 102]].repeat(3));
    }

    #[test]
    fn each_vertex_may_have_its_own_colour() {
        let light = Light { direction: Vec3::Z, ambient: Vec3::splat(0.5), diffuse: Vec3::ZERO };
        let own: Vec<_> = (0..11).map(|i| [20 * i, 0, 0, i]).collect();
        let colours = light_vertices(&[Vec3::Z; 11], &light, &Reflectance { colours: &own, emissive: Vec3::ZERO });
        assert_eq!(*colours, *(0..11).map(|i| [10 * i, 0, 0, i]).collect::<Vec<_>>());
    }
}
