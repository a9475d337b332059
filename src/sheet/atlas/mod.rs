//! Atlas files, which tell an engine the name and position of each frame.

mod aseprite;
mod godot;
mod names;
mod texture_packer;

use serde_json::{Value, json};

use super::plan::Animation;
use super::{PackedSheet, Pass};
use crate::shot::option_table::Choice;
pub(super) use names::Names;

/// A file format that describes the frames of a sprite sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum AtlasFormat {
    /// TexturePacker's JSON hash, with a file for each page. PixiJS and Phaser read it.
    Json,
    /// Phaser's multiatlas, with one file for all pages.
    Multiatlas,
    /// Aseprite's JSON, which allows only one page.
    Aseprite,
    /// A `SpriteFrames` resource of Godot 4.
    Godot,
}

impl Choice for AtlasFormat {
    const NOUN: &str = "atlas";
    const CHOICES: &[(&str, Self)] =
        &[("json", Self::Json), ("multiatlas", Self::Multiatlas), ("aseprite", Self::Aseprite), ("godot", Self::Godot)];
}

/// The name and content of an atlas file.
pub(super) struct AtlasFile {
    pub name: String,
    pub text: String,
}

impl AtlasFile {
    fn json(name: String, value: &Value) -> Self {
        Self { name, text: format!("{value:#}\n") }
    }
}

/// A sheet and its names, ready to be described in any atlas format.
pub(super) struct Atlas<'a> {
    pub sheet: &'a PackedSheet,
    pub names: &'a Names<'a>,
}

impl Atlas<'_> {
    pub fn files(&self, format: AtlasFormat) -> Vec<AtlasFile> {
        let single_file_name = format!("{}.{}.json", self.names.stem, format.name());
        match format {
            AtlasFormat::Json => {
                let of_page = |page| AtlasFile::json(self.json_hash_name(page), &texture_packer::json_hash(self, page));
                (0..self.sheet.pages.len()).map(of_page).collect()
            }
            AtlasFormat::Multiatlas => vec![AtlasFile::json(single_file_name, &texture_packer::multiatlas(self))],
            AtlasFormat::Aseprite => vec![AtlasFile::json(single_file_name, &aseprite::json(self))],
            AtlasFormat::Godot => {
                let of_pass = |pass| AtlasFile {
                    name: format!("{}.tres", self.names.file_stem(0, pass)),
                    text: godot::sprite_frames(self, pass),
                };
                self.sheet.passes.iter().map(of_pass).collect()
            }
        }
    }

    fn json_hash_name(&self, page: usize) -> String {
        format!("{}.json", self.names.file_stem(page, &Pass::Colour.into()))
    }

    fn animations_on(&self, page: usize) -> &[Animation] {
        &self.sheet.animations[self.sheet.pages[page].animations.clone()]
    }

    /// Returns the fields of a frame that TexturePacker and Aseprite share. The pivot is both `anchor` and `pivot`.
    fn frame_json(&self, page: usize, sprite: usize) -> Value {
        let [x, y] = self.sheet.pages[page].positions[&sprite];
        let rect = self.sheet.sprites[sprite].rect;
        let width = self.sheet.cell.size.width();
        let height = self.sheet.cell.size.height();
        let anchor = self.sheet.cell.anchor.as_dvec2();
        let anchor = json!({ "x": anchor.x / width as f64, "y": anchor.y / height as f64 });
        json!({
            "frame": { "x": x, "y": y, "w": rect.width, "h": rect.height },
            "rotated": false,
            "trimmed": rect.width != width || rect.height != height,
            "spriteSourceSize": { "x": rect.x, "y": rect.y, "w": rect.width, "h": rect.height },
            "sourceSize": { "w": width, "h": height },
            "anchor": anchor,
            "pivot": anchor,
        })
    }

    /// Returns the `meta` object of a page.
    fn meta_json(&self, page: usize) -> Value {
        let [width, height] = self.sheet.pages[page].size;
        let pictures = self.sheet.passes.iter().map(|pass| (pass.name(), self.names.picture(page, pass)));
        json!({
            "app": "polykiln",
            "version": "1",
            "image": self.names.picture(page, &Pass::Colour.into()),
            "format": "RGBA8888",
            "size": { "w": width, "h": height },
            "scale": "1",
            "passes": Value::from_iter(pictures),
            "pixelsPerUnit": six_figures(self.sheet.cell.scale.into()),
            "depthRange": self.sheet.cell.depth_range,
        })
    }
}

/// Rounds a frame rate or a scale to six significant figures.
fn six_figures(number: f64) -> f64 {
    format!("{number:.5e}").parse().unwrap_or(number)
}
