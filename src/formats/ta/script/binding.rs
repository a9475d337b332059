//! Matches a script's piece names to a model's pieces.

use std::collections::{BTreeMap, BTreeSet};

use super::joint::Joint;

pub struct Binding {
    /// For each of the model's pieces, its number in the script.
    pub joints: Vec<Option<usize>>,
    /// The model's pieces as the game holds them afterwards, which decides the order of drawing.
    pub order: Vec<usize>,
}

impl Binding {
    /// Each name in turn takes the first free piece that has it, and swaps that into its own place.
    pub fn by_name(script: &[String], model: &[&str]) -> Self {
        let names: Vec<String> = model.iter().map(|name| name.to_ascii_lowercase()).collect();
        let mut free_places = BTreeMap::<&str, BTreeSet<usize>>::new();
        names.iter().enumerate().for_each(|(place, name)| _ = free_places.entry(name).or_default().insert(place));
        let mut binding = Self::by_number(0, model.len());
        for (joint, name) in script.iter().enumerate() {
            let Some(free) = free_places.get_mut(&*name.to_ascii_lowercase()) else { continue };
            let Some(&place) = free.range(joint..).next().or(free.first()) else { continue };
            free.remove(&place);
            binding.joints[binding.order[place]] = Some(joint);
            if place > joint {
                binding.order.swap(joint, place);
                let displaced = free_places.entry(&names[binding.order[place]]).or_default();
                if displaced.remove(&joint) {
                    displaced.insert(place);
                }
            }
        }
        binding
    }

    pub fn by_number(script: usize, model: usize) -> Self {
        Self {
            joints: (0..model).map(|piece| (piece < script).then_some(piece)).collect(),
            order: (0..model).collect(),
        }
    }

    /// One for each of the model's pieces.
    pub fn apply(&self, joints: &[Joint]) -> Vec<Joint> {
        self.joints.iter().map(|joint| joint.map_or_else(Joint::default, |joint| joints[joint])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_without_a_piece_moves_nothing_and_twins_are_taken_in_turn() {
        let script = ["gun", "absent", "GUN", "turret"].map(String::from);
        let binding = Binding::by_name(&script, &["base", "turret", "gun", "gun"]);
        assert_eq!(binding.joints, [None, Some(3), Some(0), Some(2)]);
        assert_eq!(binding.order, [2, 1, 3, 0]);
    }
}
