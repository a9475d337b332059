//! The overlay lines of a pose: bones, attachment points and collision shapes.

use std::f32::consts::TAU;

use glam::{Mat4, Vec2, Vec3};

use super::document::{CollisionShape, NodeKind};
use super::model::MdxModel;
use super::skeleton::NodeTransform;
use crate::scene::{Bounds, DebugLine, DebugLineKind};

pub fn debug_lines(model: &MdxModel, transforms: &[NodeTransform]) -> Vec<DebugLine> {
    let skeleton = &model.skeleton;
    let joint = |(transform, &pivot): (&NodeTransform, &Vec3)| transform.matrix * Mat4::from_translation(pivot);
    let joints: Vec<Mat4> = transforms.iter().zip(&skeleton.pivots).map(joint).collect();
    let bones = DebugLine::skeleton(skeleton.parents.iter().copied(), &joints);

    let mut lines = Vec::new();
    for ((node, transform), bone) in model.document.nodes.iter().zip(transforms).zip(bones) {
        match &node.kind {
            NodeKind::Bone => lines.push(bone),
            NodeKind::Attachment => {
                lines.push(DebugLine { kind: DebugLineKind::Attachment, from: bone.to, to: bone.to })
            }
            NodeKind::CollisionShape(shape) => {
                for edge in wireframe(shape) {
                    let [from, to] = edge.map(|end| transform.matrix.transform_point3(end));
                    lines.push(DebugLine { kind: DebugLineKind::Collision, from, to });
                }
            }
            _ => {}
        }
    }
    lines
}

/// Returns the edges of a box, or three great circles of a sphere.
fn wireframe(shape: &CollisionShape) -> Vec<[Vec3; 2]> {
    const SEGMENTS: u8 = 24;
    match *shape {
        CollisionShape::Box([a, b]) => Bounds { min: a.min(b), max: a.max(b) }.edges(),
        CollisionShape::Sphere { centre, radius } => {
            let point = |axis: usize, step: u8| {
                let offset = Vec2::from_angle(f32::from(step) * TAU / f32::from(SEGMENTS)) * radius;
                centre + Vec3::AXES[axis] * offset.x + Vec3::AXES[(axis + 1) % 3] * offset.y
            };
            let circle = |axis| (0..SEGMENTS).map(move |step| [point(axis, step), point(axis, step + 1)]);
            (0..3).flat_map(circle).collect()
        }
    }
}
