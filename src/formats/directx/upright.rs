//! Guesses a character's up and front axes from the names of its bones. The format stores neither.

use glam::{Mat4, Vec3};

use super::hierarchy::Node;

/// The direction from the feet to the head must be this close to an axis. An animal's head is not above its feet.
const MIN_UP_COSINE: f32 = 0.9;
/// The direction of the toes, or from right to left, must be this close to an axis.
const MIN_FRONT_COSINE: f32 = 0.8;

/// The axes that the bones show clearly.
pub struct AxesGuess {
    pub up: Option<Vec3>,
    pub front: Option<Vec3>,
}

/// Guesses up from the head and feet, and the front from the toes or else from the left and right limbs.
pub fn guess_axes(nodes: &[Node], world_from_node: &[Mat4]) -> AxesGuess {
    let skeleton = Skeleton { words: nodes.iter().map(|node| split_words(&node.name)).collect(), world_from_node };
    let head = skeleton.centroid(|word| names_body_part(word, "head"));
    let feet = skeleton.centroid(|word| names_body_part(word, "foot") || names_body_part(word, "ankle"));
    let up = head.zip(feet).and_then(|(head, feet)| nearest_axis(head - feet, MIN_UP_COSINE));

    let front_from_toes = || {
        let toes = skeleton.centroid(|word| names_body_part(word, "toe"))?;
        nearest_axis((toes - feet?).reject_from_normalized(up?), MIN_FRONT_COSINE)
    };
    let front_from_sides = || {
        let left = skeleton.centroid(|word| word.contains("left") || word == "l")?;
        let right = skeleton.centroid(|word| word.contains("right") || word == "r")?;
        let front = up.unwrap_or(Vec3::Y).cross(nearest_axis(left - right, MIN_FRONT_COSINE)?);
        (front != Vec3::ZERO).then_some(front)
    };
    AxesGuess { up, front: front_from_toes().or_else(front_from_sides) }
}

/// The names and posed positions of the nodes.
struct Skeleton<'a> {
    /// The words in each node's name.
    words: Vec<Vec<String>>,
    world_from_node: &'a [Mat4],
}

impl Skeleton<'_> {
    /// Returns the mean position of the nodes that have a matching word in their name.
    fn centroid(&self, matches: impl Fn(&str) -> bool) -> Option<Vec3> {
        let nodes = self.words.iter().zip(self.world_from_node);
        let positions: Vec<Vec3> = nodes
            .filter(|(words, _)| words.iter().any(|word| matches(word)))
            .map(|(_, matrix)| matrix.w_axis.truncate())
            .collect();
        (!positions.is_empty()).then(|| positions.iter().sum::<Vec3>() / positions.len() as f32)
    }
}

/// Splits a name into lower-case words. For example, `Bip01_LeftFoot` contains `bip`, `left` and `foot`.
fn split_words(name: &str) -> Vec<String> {
    let in_same_word = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    name.as_bytes().chunk_by(in_same_word).map(|word| String::from_utf8_lossy(word).to_lowercase()).collect()
}

/// Returns whether a word names a body part. `lfoot`, `footr` and `toes` do, but `footboard` and `footsteps` do not.
fn names_body_part(word: &str, part: &str) -> bool {
    word.ends_with(part) || word.strip_suffix(['l', 'r', 's']).is_some_and(|stem| stem.ends_with(part))
}

/// Returns the signed axis whose cosine with `direction` is above `min_cosine`.
fn nearest_axis(direction: Vec3, min_cosine: f32) -> Option<Vec3> {
    let direction = direction.try_normalize()?;
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).find(|axis| axis.dot(direction) > min_cosine)
}
