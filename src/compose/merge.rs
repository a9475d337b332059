//! Combines the draw lists of several models.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Mat4;

use crate::scene::{Bounds, Cull, Draw, DrawList, Provenance, View};

/// Moves a list into another model's space, and puts a model's name before those of its parts.
///
/// `is_mirrored` tells whether the matrix mirrors more than the change of handedness does.
pub fn place(list: &mut DrawList, world_from_model: Mat4, is_mirrored: bool, name: &str) {
    for mesh in &mut list.meshes {
        mesh.world_from_mesh = world_from_model * mesh.world_from_mesh;
    }
    for line in &mut list.debug_lines {
        line.from = world_from_model.transform_point3(line.from);
        line.to = world_from_model.transform_point3(line.to);
    }
    for draw in list.draws.iter_mut().chain(&mut list.dropped) {
        let part = format!("{name}/{}", draw.provenance.part);
        draw.provenance = Arc::new(Provenance { part, ..Provenance::clone(&draw.provenance) });
        draw.state.cull = match draw.state.cull {
            Cull::Clockwise if is_mirrored => Cull::CounterClockwise,
            Cull::CounterClockwise if is_mirrored => Cull::Clockwise,
            cull => cull,
        };
    }
}

/// A draw that follows the last opaque one of its model.
struct BlendedDraw {
    /// The depth of its centre, which grows towards the camera.
    view_z: f32,
    draw: Draw,
}

/// Draws the opaque parts of every list, and then the blended ones from far to near.
///
/// The draws of one list keep their order, since that is one of their format's rules.
pub fn merge(lists: Vec<DrawList>, view: &View) -> DrawList {
    let mut merged = DrawList::default();
    let mut queues = Vec::new();
    for mut list in lists {
        let first_mesh = merged.meshes.len();
        merged.meshes.append(&mut list.meshes);
        for draw in list.draws.iter_mut().chain(&mut list.shadows).chain(&mut list.dropped) {
            draw.mesh += first_mesh;
        }
        let opaque_count = list.draws.iter().rposition(|draw| draw.state.is_opaque()).map_or(0, |last| last + 1);
        let blended = list.draws.drain(opaque_count..);
        queues
            .push(VecDeque::from_iter(blended.map(|draw| BlendedDraw { view_z: view_z(&merged, &draw, view), draw })));
        merged.draws.append(&mut list.draws);
        merged.shadows.append(&mut list.shadows);
        merged.dropped.append(&mut list.dropped);
        merged.debug_lines.append(&mut list.debug_lines);
        merged.groups = merged.groups.or(list.groups);
    }
    while let Some(farthest) = pop_farthest(&mut queues) {
        merged.draws.push(farthest.draw);
    }
    merged
}

fn pop_farthest(queues: &mut Vec<VecDeque<BlendedDraw>>) -> Option<BlendedDraw> {
    queues.retain(|queue| !queue.is_empty());
    queues.iter_mut().min_by(|a, b| a[0].view_z.total_cmp(&b[0].view_z))?.pop_front()
}

fn view_z(list: &DrawList, draw: &Draw, view: &View) -> f32 {
    let centre = Bounds::around(list.points_of(draw, draw.triangles.clone())).map(Bounds::centre);
    view.view_from_world.transform_point3(centre.unwrap_or_default()).z
}
