//! How far a sprite reaches, found without drawing it.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use fearless_simd_macros::simd;
use glam::{Mat4, Vec3};

use super::Pass;
use super::stage::Stage;
use crate::common::simd::{level, split_axes};
use crate::scene::{Bounds, Coverage, Draw, DrawList, Pose, Result};

/// From the pivot, in view space, in the units that a sheet's models share.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// The subject and its shadow.
    pub body: Option<Bounds>,
    /// What is blended, such as glows and particles, which need not be part of the subject.
    pub effects: Option<Bounds>,
}

fn around(points: &[Vec3], matrix: Mat4) -> Option<Bounds> {
    let ((groups, rest), first) = (points.as_chunks(), *points.first()?);
    let last = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(first));
    Some(dispatch!(level(), simd => around_groups(simd, groups, &last, &matrix)))
}

#[simd]
fn around_groups<S: Simd>(simd: S, groups: &[[Vec3; 8]], last: &[Vec3; 8], matrix: &Mat4) -> Bounds {
    let (mut min, mut max) = ([f32x8::splat(simd, f32::MAX); 3], [f32x8::splat(simd, f32::MIN); 3]);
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
    let mut body = around(&points, matrix);
    if let (Some(painter), Some(Bounds { min, max })) = (pose.painter().filter(|_| stage.is_painted), body) {
        let (extent, flip) = (painter.extent(yaw), Vec3::new(1.0, -1.0, 1.0));
        let corners = [extent.min.as_vec2().extend(min.z) * flip, extent.max.as_vec2().extend(max.z) * flip];
        return Ok(Reach { body: Bounds::around(corners), effects: None });
    }
    if stage.has(&Pass::Shadow) && pose.painter().is_none() {
        body = body.into_iter().chain(around(&points, matrix * stage.flattening(yaw))).reduce(Bounds::union);
    }
    let list = pose.has_effects().then(|| pose.draw(&stage.wide_view(yaw), &stage.look(yaw))).transpose()?;
    Ok(Reach { body, effects: list.and_then(|list| around(&blended_points(stage, &list), matrix)) })
}

fn blended_points(stage: &Stage<'_>, list: &DrawList) -> Vec<Vec3> {
    let mut points = Vec::new();
    let is_drawn = |draw: &&Draw| stage.has(&Pass::Glow) || !stage.leaves_out(draw);
    for draw in list.draws.iter().filter(|draw| draw.state.coverage != Coverage::Solid).filter(is_drawn) {
        let Some(shape) = list.shapes.get(draw.shape) else { continue };
        let corners = shape.triangles.get(draw.triangles.clone()).unwrap_or_default().as_flattened().iter();
        let own = corners.filter_map(|&corner| shape.positions.get(corner as usize));
        points
            .extend(own.map(|&point| shape.world_from_shape.transform_point3(point)).filter(|point| point.is_finite()));
    }
    points
}
