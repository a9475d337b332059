//! Measures a sprite from its vertices, without rendering it.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use fearless_simd_macros::simd;
use glam::{Mat4, Vec3};

use super::Pass;
use super::camera::SpriteCamera;
use crate::common::simd::{level, split_axes};
use crate::scene::{AlphaWrite, Bounds, DrawList, Pose, Result};
use crate::shot::game_view;

/// The bounding boxes of one sprite: in view space, from the pivot, and in the units that a sheet's models share.
#[derive(Clone, Copy, Debug)]
pub struct SpriteBounds {
    /// The framing points and their shadow. The cell always has room for these.
    pub body: Option<Bounds>,
    /// The blended draws, such as glows and particles. The cell gives them limited room.
    pub effects: Option<Bounds>,
    /// The body without any particles that the framing points include.
    pub mesh: Option<Bounds>,
    /// Everything that is drawn, even a backdrop that the cell makes no room for.
    pub all: Option<Bounds>,
    /// A checksum that is equal for sprites with the same geometry.
    pub geometry_hash: u64,
}

impl SpriteBounds {
    pub fn measure(camera: &SpriteCamera<'_>, pose: &dyn Pose, yaw: f32) -> Result<Self> {
        let view_from_world = Mat4::from_mat3(camera.rotation(yaw) / camera.renderer.model_units_per_shot_unit)
            * Mat4::from_translation(-camera.pivot);
        let points = camera.framing_points(pose, yaw);
        if camera.is_native_size
            && let Some(Bounds { min, max }) = transformed_bounds(&points, view_from_world)
        {
            let rect = game_view::native_rect(pose, yaw)?;
            let y_up = Vec3::new(1.0, -1.0, 1.0);
            let body =
                Bounds::around([rect.min.as_vec2().extend(min.z) * y_up, rect.max.as_vec2().extend(max.z) * y_up]);
            return Ok(Self { body, effects: None, mesh: body, all: body, geometry_hash: hash(&points, yaw) });
        }

        // The framing points already include the shadow of the game or of the studio.
        let has_other_shadow = game_view::is_active(camera.renderer) || camera.renderer.shadow_studio().is_some();
        let casts_shadow = camera.options.has_pass(Pass::Shadow) && !has_other_shadow;
        let shadow_from_world = casts_shadow.then(|| view_from_world * camera.shadow_projection(yaw));
        let with_shadow = |points: &[Vec3]| {
            let shadow = shadow_from_world.and_then(|matrix| transformed_bounds(points, matrix));
            Bounds::union_of(transformed_bounds(points, view_from_world), shadow)
        };
        let drawn = if pose.has_effects() {
            DrawnPoints::new(camera, &camera.prepare_to_measure(pose, yaw)?.list)
        } else {
            DrawnPoints::default()
        };
        let body = with_shadow(&points);
        let opaque_and_body = Bounds::union_of(body, with_shadow(&drawn.opaque));
        Ok(Self {
            body,
            effects: transformed_bounds(&drawn.blended, view_from_world),
            mesh: pose.mesh_framing_points().map_or(body, |points| with_shadow(&points)),
            all: Bounds::union_of(opaque_and_body, with_shadow(&drawn.blended)),
            geometry_hash: hash(&points, yaw)
                .wrapping_add(hash(&drawn.opaque, yaw))
                .wrapping_add(hash(&drawn.blended, yaw)),
        })
    }
}

/// The world-space vertices of the draws that a sheet shows.
#[derive(Default)]
struct DrawnPoints {
    opaque: Vec<Vec3>,
    blended: Vec<Vec3>,
}

impl DrawnPoints {
    /// Collects the world positions of the vertices that the sheet's passes show.
    fn new(camera: &SpriteCamera<'_>, list: &DrawList) -> Self {
        let mut drawn = Self::default();
        for draw in &list.draws {
            let is_shown = camera.options.has_pass(Pass::Glow) || camera.is_in_colour_pass(draw);
            if !is_shown {
                continue;
            }
            let Some(mesh) = list.meshes.get(draw.mesh) else { continue };
            let indices = mesh.triangles.get(draw.triangles.clone()).unwrap_or_default().as_flattened();
            let positions = indices.iter().filter_map(|&index| mesh.positions.get(index as usize));
            let in_world = positions.map(|&position| mesh.world_from_mesh.transform_point3(position));
            let points =
                if draw.state.alpha_write == AlphaWrite::Opaque { &mut drawn.opaque } else { &mut drawn.blended };
            points.extend(in_world.filter(|point| point.is_finite()));
        }
        drawn
    }
}

/// Returns a checksum of some points and a yaw. An empty list gives 0 at every yaw.
fn hash(points: &[Vec3], yaw: f32) -> u64 {
    let sum = bytemuck::cast_slice(points).iter().fold(0, |sum: u32, &bits| sum.wrapping_add(bits));
    if points.is_empty() { 0 } else { u64::from(yaw.to_bits()) << 32 | u64::from(sum) }
}

/// Returns the bounding box of some points after a transform.
fn transformed_bounds(points: &[Vec3], matrix: Mat4) -> Option<Bounds> {
    let first = *points.first()?;
    let (groups, rest) = points.as_chunks();
    let padded_rest = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(first));
    Some(dispatch!(level(), simd => bounds_of_groups(simd, groups, &padded_rest, &matrix)))
}

#[simd]
fn bounds_of_groups<S: Simd>(simd: S, groups: &[[Vec3; 8]], last_group: &[Vec3; 8], matrix: &Mat4) -> Bounds {
    let mut min = [f32x8::splat(simd, f32::MAX); 3];
    let mut max = [f32x8::splat(simd, f32::MIN); 3];
    let rows = [matrix.row(0), matrix.row(1), matrix.row(2)];
    for group in groups.iter().chain([last_group]) {
        let [x, y, z] = split_axes(simd, group);
        for (axis, row) in rows.iter().enumerate() {
            let value = x * row.x + y * row.y + z * row.z + row.w;
            // Unlike `min` and `max`, a comparison treats NaN and the sign of zero alike on every CPU.
            min[axis] = value.simd_lt(min[axis]).select(value, min[axis]);
            max[axis] = value.simd_gt(max[axis]).select(value, max[axis]);
        }
    }
    let lowest_lane = |lanes: f32x8<S>| lanes.to_array().into_iter().fold(lanes[0], |a, b| if b < a { b } else { a });
    let highest_lane = |lanes: f32x8<S>| lanes.to_array().into_iter().fold(lanes[0], |a, b| if b > a { b } else { a });
    Bounds { min: min.map(lowest_lane).into(), max: max.map(highest_lane).into() }
}
