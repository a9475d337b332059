//! Parses `AnimationSet` objects and their keys.

use glam::{Mat4, Quat, Vec3};

use super::parser::{Item, Parser};
use super::tokens::Lexer;
use crate::formats::directx::document::{Animation, AnimationKeys, AnimationSet, ObjectId};
use crate::formats::directx::track::Key;
use crate::scene::Result;

const ROTATION_KEY: u32 = 0;
const SCALE_KEY: u32 = 1;
const POSITION_KEY: u32 = 2;
/// The type of matrix keys in Microsoft's reference.
const DOCUMENTED_MATRIX_KEY: u32 = 3;
/// The type of matrix keys in Microsoft's files.
const MATRIX_KEY: u32 = 4;

impl<'a, L: Lexer<'a>> Parser<L> {
    pub fn animation_set(&mut self, id: ObjectId) -> Result<()> {
        let mut set = AnimationSet { name: id.name, ticks_per_second: self.ticks_per_second, animations: Vec::new() };
        self.for_each_child(|parser, template| {
            if template != "animation" {
                parser.skip_object()?;
            } else if let Some(animation) = parser.animation()? {
                set.animations.push(animation);
            }
            Ok(())
        })?;
        self.document.animation_sets.push(set);
        Ok(())
    }

    /// Parses an `Animation`, or returns `None` if it names no frame.
    ///
    /// The frame may come before or after the keys, either as a reference or as a `Frame` object.
    fn animation(&mut self) -> Result<Option<Animation>> {
        let mut frame = None;
        let mut keys = AnimationKeys::default();
        while let Some(item) = self.next_item()? {
            match item {
                Item::Object { template, .. } if template == "animationkey" => {
                    self.leaf_object(|parser| parser.animation_key(&mut keys))?;
                }
                Item::Object { template, id } => {
                    self.skip_object()?;
                    if template == "frame" {
                        frame.get_or_insert(id);
                    }
                }
                Item::Reference(id) => frame = Some(id),
            }
        }
        keys.sort();
        Ok(frame.map(|frame| Animation { frame, keys }))
    }

    fn animation_key(&mut self, keys: &mut AnimationKeys) {
        match self.dword() {
            Some(ROTATION_KEY) => keys.rotation.append(&self.timed_keys(|[w, x, y, z]| Quat::from_xyzw(x, y, z, w))),
            Some(SCALE_KEY) => keys.scale.append(&self.timed_keys(Vec3::from_array)),
            Some(POSITION_KEY) => keys.translation.append(&self.timed_keys(Vec3::from_array)),
            Some(DOCUMENTED_MATRIX_KEY | MATRIX_KEY) => {
                keys.matrix.append(&self.timed_keys(|floats| Mat4::from_cols_array(&floats)));
            }
            _ => self.warn("keys of an unknown type were left out"),
        }
    }

    /// Reads an array of `TimedFloatKeys`. Each states how many numbers it has, and the first `N` are its value.
    fn timed_keys<T, const N: usize>(&mut self, from_floats: impl Fn([f32; N]) -> T) -> Vec<Key<T>> {
        let keys = self.counted_array(|parser| {
            let tick = parser.lexer.number()?;
            let count = parser.dword()? as usize;
            let mut floats = [0.0; N];
            for index in 0..count {
                let number = parser.lexer.number()? as f32;
                if let Some(slot) = floats.get_mut(index) {
                    *slot = number;
                }
            }
            let key = (count >= N).then(|| Key { tick, value: from_floats(floats) });
            Some(key)
        });
        if keys.iter().any(Option::is_none) {
            self.warn("a key with too few numbers was left out");
        }
        keys.into_iter().flatten().collect()
    }
}
