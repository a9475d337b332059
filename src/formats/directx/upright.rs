//! Guesses up and front from a figure's bones. The format stores neither.

use glam::{Mat4, Vec3};

use super::hierarchy::Node;

/// A direction counts when its cosine with an axis is above this. A beast's head is not over its feet.
const PLAINLY_UP: f32 = 0.9;
const PLAINLY_FORWARD: f32 = 0.8;

/// The up axis and, if the toes show it, the front.
pub fn guess(nodes: &[Node], world_from_node: &[Mat4]) -> Option<(Vec3, Option<Vec3>)> {
    let names: Vec<String> = nodes.iter().map(|node| node.name.to_lowercase()).collect();
    let middle = |words: &[&str]| {
        let named = names
            .iter()
            .zip(world_from_node)
            .filter(|(name, _)| words.iter().any(|word| name.contains(word)) && !name.contains("footstep"));
        let places: Vec<Vec3> = named.map(|(_, matrix)| matrix.w_axis.truncate()).collect();
        (!places.is_empty()).then(|| places.iter().sum::<Vec3>() / places.len() as f32)
    };
    let feet = middle(&["foot", "ankle"])?;
    let up = axis_along(middle(&["head"])? - feet, PLAINLY_UP)?;
    Some((up, middle(&["toe"]).and_then(|toes| axis_along((toes - feet).reject_from_normalized(up), PLAINLY_FORWARD))))
}

fn axis_along(direction: Vec3, least_cosine: f32) -> Option<Vec3> {
    let direction = direction.try_normalize()?;
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).find(|axis| axis.dot(direction) > least_cosine)
}
