//! Guesses up and front from a figure's bones. The format stores neither.

use glam::{Mat4, Vec3};

use super::hierarchy::Node;

/// A direction counts when its cosine with an axis is above this. A beast's head is not over its feet.
const PLAINLY_UP: f32 = 0.9;
const PLAINLY_FORWARD: f32 = 0.8;

/// The up axis if the head and feet show it, and the front if the toes or the left and right limbs do.
pub fn guess(nodes: &[Node], world_from_node: &[Mat4]) -> (Option<Vec3>, Option<Vec3>) {
    let names: Vec<Vec<String>> = nodes.iter().map(|node| words(&node.name)).collect();
    let middle = |is_named: &dyn Fn(&str) -> bool| {
        let places: Vec<Vec3> = names
            .iter()
            .zip(world_from_node)
            .filter(|(words, _)| words.iter().any(|word| is_named(word)))
            .map(|(_, matrix)| matrix.w_axis.truncate())
            .collect();
        (!places.is_empty()).then(|| places.iter().sum::<Vec3>() / places.len() as f32)
    };
    let feet = middle(&|word| means(word, "foot") || means(word, "ankle"));
    let side = |side: &str| middle(&|word| word.contains(side) || word == &side[..1]);

    let guessed_up =
        middle(&|word| means(word, "head")).zip(feet).and_then(|(head, feet)| axis_along(head - feet, PLAINLY_UP));
    let up = guessed_up.unwrap_or(Vec3::Y);
    let by_toes = || {
        axis_along((middle(&|word| means(word, "toe"))? - feet?).reject_from_normalized(guessed_up?), PLAINLY_FORWARD)
    };
    let by_sides = || {
        axis_along(side("left")? - side("right")?, PLAINLY_FORWARD)
            .map(|left| up.cross(left))
            .filter(|front| *front != Vec3::ZERO)
    };
    (guessed_up, by_toes().or_else(by_sides))
}

/// `Bip01_LeftFoot` is `bip`, `left` and `foot`.
fn words(name: &str) -> Vec<String> {
    let letters = name.as_bytes().chunk_by(|a, b| {
        a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    letters.map(|word| String::from_utf8_lossy(word).to_lowercase()).collect()
}

/// `lfoot`, `footr` and `toes` are parts of a body. `footboard` and `footsteps` are not.
fn means(word: &str, part: &str) -> bool {
    word.ends_with(part) || word.strip_suffix(['l', 'r', 's']).is_some_and(|word| word.ends_with(part))
}

fn axis_along(direction: Vec3, least_cosine: f32) -> Option<Vec3> {
    let direction = direction.try_normalize()?;
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).find(|axis| axis.dot(direction) > least_cosine)
}
