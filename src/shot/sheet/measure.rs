//! How far a sprite reaches, found without drawing it.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use fearless_simd_macros::simd;
use glam::{Mat4, Vec3};

use super::Pass;
use super::stage::Stage;
use crate::common::simd::{level, split_axes};
use crate::scene::{AlphaWrite, Bounds, DrawList, Pose, Result};

/// From the pivot, in view space, in the units that a sheet's models share.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// The subject and its shadow.
    pub body: Option<Bounds>,
    /// What is blended, such as glows and particles, which need not be part of the subject.
    pub effects: Option<Bounds>,
    /// The body without any particles that it has taken in.
    pub figure: Option<Bounds>,
    /// All that is drawn, such as a backdrop that the cell makes no room for.
    pub whole: Option<Bounds>,
    /// A sum that tells different geometry apart.
    pub shape: u64,
}

pub fn union(a: Option<Bounds>, b: Option<Bounds>) -> Option<Bounds> {
    a.into_iter().chain(b).reduce(Bounds::union)
}

/// With no points, it is the same from every side.
fn shape(points: &[Vec3], yaw: f32) -> u64 {
    let sum = bytemuck::cast_slice(points).iter().fold(0, |sum: u32, &bits| sum.wrapping_add(bits));
    if points.is_empty() { 0 } else { u64::from(yaw.to_bits()) << 32 | u64::from(sum) }
}

fn around(points: &[Vec3], matrix: Mat4) -> Option<Bounds> {
    let (groups, rest) = points.as_chunks();
    let first = *points.first()?;
    let last = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(first));
    Some(dispatch!(level(), simd => around_groups(simd, groups, &last, &matrix)))
}

#[simd]
fn around_groups<S: Simd>(simd: S, groups: &[[Vec3; 8]], last: &[Vec3; 8], matrix: &Mat4) -> Bounds {
    let mut min = [f32x8::splat(simd, f32::MAX); 3];
    let mut max = [f32x8::splat(simd, f32::MIN); 3];
    let rows = [matrix.row(0), matrix.row(1), matrix.row(2)];
    for group in groups.iter().chain([last]) {
        let [x, y, z] = split_axes(simd, group);
        for (axis, row) in rows.iter().enumerate() {
            let along = x * row.x + y * row.y + z * row.z + row.w;
            // Comparing and choosing treats NaN and the sign of zero alike on every CPU.
            (min[axis], max[axis]) =
                (along.simd_lt(min[axis]).select(along, min[axis]), along.simd_gt(max[axis]).select(along, max[axis]));
        }
    }
    let [min, max] = [(min, -1.0), (max, 1.0)].map(|(lanes, sign): (_, f32)| {
        Vec3::from(lanes.map(|own| {
            own.to_array().into_iter().fold(own[0], |best, next| if next * sign > best * sign { next } else { best })
        }))
    });
    Bounds { min, max }
}

pub fn reach(stage: &Stage<'_>, pose: &dyn Pose, yaw: f32) -> Result<Reach> {
    let matrix = Mat4::from_mat3(stage.rotation(yaw) / stage.subject.unit) * Mat4::from_translation(-stage.pivot);
    let points = stage.subject.framed(pose, yaw);
    if let Some(painter) = pose.native_renderer().filter(|_| stage.is_painted)
        && let Some(Bounds { min, max }) = around(&points, matrix)
    {
        let extent = painter.rect(yaw);
        let flip = Vec3::new(1.0, -1.0, 1.0);
        let body =
            Bounds::around([extent.min.as_vec2().extend(min.z) * flip, extent.max.as_vec2().extend(max.z) * flip]);
        return Ok(Reach { body, effects: None, figure: body, whole: body, shape: shape(&points, yaw) });
    }
    let flattened =
        (stage.has(&Pass::Shadow) && pose.native_renderer().is_none()).then(|| matrix * stage.flattening(yaw));
    let with_shadow = |points: &[Vec3]| union(around(points, matrix), flattened.and_then(|flat| around(points, flat)));
    let list = pose.has_effects().then(|| pose.draw(&stage.wide_view(yaw), &stage.look(yaw))).transpose()?;
    let drawn = list.map(|list| drawn_points(stage, &list)).unwrap_or_default();
    let body = with_shadow(&points);
    Ok(Reach {
        body,
        effects: around(&drawn.blended, matrix),
        figure: pose.mesh_framing_points().map_or(body, |figure| with_shadow(&figure)),
        whole: [&drawn.solid, &drawn.blended].into_iter().map(|points| with_shadow(points)).fold(body, union),
        shape: [&*points, &drawn.solid, &drawn.blended]
            .map(|own| shape(own, yaw))
            .into_iter()
            .fold(0, u64::wrapping_add),
    })
}

#[derive(Default)]
struct Drawn {
    solid: Vec<Vec3>,
    blended: Vec<Vec3>,
}

fn drawn_points(stage: &Stage<'_>, list: &DrawList) -> Drawn {
    let mut drawn = Drawn::default();
    for draw in list.draws.iter().filter(|draw| stage.has(&Pass::Glow) || !stage.leaves_out(draw)) {
        let points = if draw.state.alpha_write == AlphaWrite::Opaque { &mut drawn.solid } else { &mut drawn.blended };
        let Some(shape) = list.meshes.get(draw.mesh) else { continue };
        let corners = shape.triangles.get(draw.triangles.clone()).unwrap_or_default().as_flattened().iter();
        let own = corners.filter_map(|&corner| shape.positions.get(corner as usize));
        points
            .extend(own.map(|&point| shape.world_from_mesh.transform_point3(point)).filter(|point| point.is_finite()));
    }
    drawn
}
