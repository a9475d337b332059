//! Matches the piece names of a script to the pieces of a model.

use std::collections::{BTreeMap, BTreeSet};

use super::piece::PieceState;

/// The correspondence between a model's pieces and a script's.
pub struct PieceBinding {
    /// For each of the model's pieces, its index in the script.
    pub script_indices: Vec<Option<usize>>,
    /// The model's pieces in the order in which the game holds them after binding. This decides the draw order.
    pub piece_order: Vec<usize>,
}

impl PieceBinding {
    /// Binds as the game does.
    ///
    /// Each name of the script takes the first unbound piece with that name, in any letter case.
    ///
    /// If that piece lies in a later slot than the name, it is swapped into the name's slot.
    pub fn by_name(script_names: &[String], model_names: &[&str]) -> Self {
        let model_names: Vec<String> = model_names.iter().map(|name| name.to_ascii_lowercase()).collect();
        // For each name, the slots of `piece_order` that hold an unbound piece with that name.
        let mut unbound_slots = BTreeMap::<&str, BTreeSet<usize>>::new();
        for (slot, name) in model_names.iter().enumerate() {
            unbound_slots.entry(name).or_default().insert(slot);
        }

        let mut binding = Self::by_index(0, model_names.len());
        for (script_index, name) in script_names.iter().enumerate() {
            let Some(slots) = unbound_slots.get_mut(name.to_ascii_lowercase().as_str()) else { continue };
            let Some(&slot) = slots.range(script_index..).next().or(slots.first()) else { continue };
            slots.remove(&slot);
            binding.script_indices[binding.piece_order[slot]] = Some(script_index);
            if slot > script_index {
                binding.piece_order.swap(script_index, slot);
                let displaced_slots = unbound_slots.entry(&model_names[binding.piece_order[slot]]).or_default();
                if displaced_slots.remove(&script_index) {
                    displaced_slots.insert(slot);
                }
            }
        }
        binding
    }

    /// Binds each piece of the model to the script's piece with the same index.
    pub fn by_index(script_count: usize, model_count: usize) -> Self {
        Self {
            script_indices: (0..model_count).map(|piece| (piece < script_count).then_some(piece)).collect(),
            piece_order: (0..model_count).collect(),
        }
    }

    /// Returns the state of each of the model's pieces, given the states of the script's.
    pub fn model_states(&self, script_states: &[PieceState]) -> Vec<PieceState> {
        self.script_indices.iter().map(|index| index.map(|index| script_states[index]).unwrap_or_default()).collect()
    }
}
