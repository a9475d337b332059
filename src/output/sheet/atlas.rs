//! What every kind of atlas file tells: the names and places of a sheet's frames.

use serde_json::{Value, json};

use super::{Page, Sprite, aseprite, godot, texture_packer};
use crate::shot::{Animation, Cell, Pass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AtlasFormat {
    /// TexturePacker's JSON hash, a file for each page.
    Json,
    /// One file for all pages, as Phaser wants them.
    Multiatlas,
    Aseprite,
    Godot,
}

impl AtlasFormat {
    pub const NAMES: [(&str, Self); 4] =
        [("json", Self::Json), ("multiatlas", Self::Multiatlas), ("aseprite", Self::Aseprite), ("godot", Self::Godot)];
}

/// Of a sheet's files and frames.
pub struct Names {
    /// The first page's file name, in two parts.
    pub stem: String,
    pub extension: String,
    pub models: Vec<String>,
    /// Animations start with their model's name, as frames always do.
    pub is_combined: bool,
}

impl Names {
    /// Without an extension.
    pub fn file(&self, page: usize, pass: &Pass) -> String {
        let number = if page == 0 { String::new() } else { format!("-{page}") };
        format!("{}{number}{}", self.stem, Self::pass_ending(pass))
    }

    pub fn pass_ending(pass: &Pass) -> String {
        if *pass == Pass::Colour { String::new() } else { format!(".{}", pass.name()) }
    }

    pub fn picture(&self, page: usize, pass: &Pass) -> String {
        format!("{}.{}", self.file(page, pass), self.extension)
    }

    pub fn animation(&self, Animation { model, clip, direction, .. }: &Animation) -> String {
        if self.is_combined {
            format!("{}/{clip}_{direction}", self.models[*model])
        } else {
            format!("{clip}_{direction}")
        }
    }

    /// Within its animation.
    pub fn frame_ending(animation: &Animation, sprite: usize) -> String {
        format!("_{:03}", sprite - animation.sprites.start)
    }

    /// PixiJS keeps the frames of all sheets under one set of names.
    pub fn frame(&self, animation: &Animation, sprite: usize) -> String {
        let Animation { model, clip, direction, .. } = animation;
        format!("{}/{clip}_{direction}{}", self.models[*model], Self::frame_ending(animation, sprite))
    }
}

pub struct Atlas<'a> {
    pub names: &'a Names,
    pub cell: &'a Cell,
    pub passes: &'a [Pass],
    pub animations: &'a [Animation],
    pub sprites: &'a [Sprite],
    pub pages: &'a [Page],
}

impl Atlas<'_> {
    /// Each with its name.
    pub fn files(&self, format: AtlasFormat) -> Vec<(String, String)> {
        let stem = &self.names.stem;
        let text = |value: Value| format!("{value:#}\n");
        match format {
            AtlasFormat::Json => {
                let hash = |page| (self.hash_name(page), text(texture_packer::hash(self, page)));
                (0..self.pages.len()).map(hash).collect()
            }
            AtlasFormat::Multiatlas => {
                vec![(format!("{stem}.multiatlas.json"), text(texture_packer::multiatlas(self)))]
            }
            AtlasFormat::Aseprite => vec![(format!("{stem}.aseprite.json"), text(aseprite::json(self)))],
            AtlasFormat::Godot => {
                let resource = |pass| (format!("{}.tres", self.names.file(0, pass)), godot::sprite_frames(self, pass));
                self.passes.iter().map(resource).collect()
            }
        }
    }

    pub(super) fn hash_name(&self, page: usize) -> String {
        format!("{}.json", self.names.file(page, &Pass::Colour))
    }

    pub(super) fn animations_on(&self, page: usize) -> &[Animation] {
        &self.animations[self.pages[page].animations.clone()]
    }

    /// The fields that TexturePacker's and Aseprite's files share, and the pivot under both its names.
    pub(super) fn frame(&self, page: usize, sprite: usize) -> Value {
        let [x, y] = self.pages[page].places[&sprite];
        let kept = self.sprites[sprite].kept;
        let width = self.cell.size.width();
        let height = self.cell.size.height();
        let anchor = self.cell.anchor.as_dvec2();
        let anchor = json!({ "x": anchor.x / width as f64, "y": anchor.y / height as f64 });
        json!({
            "frame": { "x": x, "y": y, "w": kept.width, "h": kept.height },
            "rotated": false,
            "trimmed": (kept.width, kept.height) != (width, height),
            "spriteSourceSize": { "x": kept.x, "y": kept.y, "w": kept.width, "h": kept.height },
            "sourceSize": { "w": width, "h": height },
            "anchor": anchor,
            "pivot": anchor,
        })
    }

    pub(super) fn meta(&self, page: usize) -> Value {
        let [width, height] = self.pages[page].size;
        let picture = |pass| self.names.picture(page, pass);
        json!({
            "app": "polykiln",
            "version": "1",
            "image": picture(&Pass::Colour),
            "format": "RGBA8888",
            "size": { "w": width, "h": height },
            "scale": "1",
            "passes": Value::from_iter(self.passes.iter().map(|pass| (pass.name(), picture(pass)))),
            "pixelsPerUnit": short(self.cell.scale.into()),
            "depthRange": self.cell.depth,
        })
    }
}

/// To six figures, which is all that a rate or a scale means.
pub(super) fn short(number: f64) -> f64 {
    format!("{number:.5e}").parse().unwrap_or(number)
}
