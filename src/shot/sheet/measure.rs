//! How far a sprite reaches, found without drawing it.

use glam::{Mat4, Vec3};

use super::Pass;
use super::stage::Stage;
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
    let (&first, rest) = points.split_first()?;
    let (first, least) = (matrix.transform_point3(first), |a: Vec3, b: Vec3| Vec3::select(a.cmplt(b), a, b));
    let (min, max) = rest
        .iter()
        .map(|&point| matrix.transform_point3(point))
        .fold((first, -first), |(min, max), point| (least(point, min), least(-point, max)));
    Some(Bounds { min, max: -max })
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
