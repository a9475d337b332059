//! Animation sets and their keys.

use glam::{Mat4, Quat, Vec3};

use super::document::{AnimationSet, Keys, Label};
use super::parse::{Item, Parser};
use super::tokens::Tokens;
use crate::scene::Result;

impl<'a, T: Tokens<'a>> Parser<T> {
    pub fn animation_set(&mut self, label: Label) -> Result<()> {
        let mut set = AnimationSet { name: label.name, ticks_per_second: self.rate, animations: Vec::new() };
        self.each_child(|parser, kind| match kind {
            "animation" => parser.animation().map(|animation| set.animations.extend(animation)),
            _ => parser.skip(),
        })?;
        self.document.sets.push(set);
        Ok(())
    }

    /// The frame may be named before or after the keys, by a reference or by a frame of its own.
    fn animation(&mut self) -> Result<Option<(Label, Keys)>> {
        let mut frame = None;
        let mut keys = Keys::default();
        while let Some(item) = self.item()? {
            match item {
                Item::Object(kind, _) if kind == "animationkey" => self.leaf(|parser| parser.keys(&mut keys))?,
                Item::Object(kind, label) => {
                    self.skip()?;
                    frame = frame.or((kind == "frame").then_some(label));
                }
                Item::Reference(label) => frame = Some(label),
            }
        }
        keys.sort();
        Ok(frame.map(|frame| (frame, keys)))
    }

    fn keys(&mut self, keys: &mut Keys) {
        match self.index() {
            Some(0) => keys.rotation.extend(self.timed(|[w, x, y, z]| Quat::from_xyzw(x, y, z, w))),
            Some(1) => keys.scale.extend(self.timed(Vec3::from_array)),
            Some(2) => keys.translation.extend(self.timed(Vec3::from_array)),
            // Microsoft's reference says 3, and its files say 4.
            Some(3 | 4) => keys.matrix.extend(self.timed(|floats| Mat4::from_cols_array(&floats))),
            _ => self.fault("keys of an unknown type were left out"),
        }
    }

    /// Each key states its own count of numbers, of which the first `N` are its value.
    fn timed<V, const N: usize>(&mut self, value: impl Fn([f32; N]) -> V) -> Vec<(f64, V)> {
        let keys = self.list(|parser| {
            let tick = parser.tokens.number()?;
            let count = parser.index()? as usize;
            let mut floats = [0.0; N];
            for i in 0..count {
                let number = parser.tokens.number()? as f32;
                floats.get_mut(i).into_iter().for_each(|slot| *slot = number);
            }
            Some((count >= N).then(|| (tick, value(floats))))
        });
        if keys.iter().any(Option::is_none) {
            self.fault("a key with too few numbers was left out");
        }
        keys.into_iter().flatten().collect()
    }
}
