//! DirectX .x files, as Direct3D 9 and its sample programs draw them.

mod animation;
mod binary;
mod container;
pub mod document;
mod draw;
pub mod hierarchy;
mod material;
mod mesh;
mod model;
mod parse;
mod parse_animation;
mod parse_mesh;
mod pose;
mod rules;
mod text;
mod textures;
mod tokens;
mod track;
mod upright;
mod vertex_data;

pub use container::recognises;
pub use parse::{Parsed, parse};

use std::path::PathBuf;

use super::{Confidence, Format, LoadContext, Setting};
use crate::scene::{Rule, RuleSwitches};

pub const FORMAT: Format = Format {
    name: "x",
    title: "DirectX .x",
    extensions: &["x"],
    // Linker scripts and lexer sources end in `.x` too.
    detect: |file| Confidence::Content.only_if(recognises(file.head, file.length)),
    load: model::load,
    rules: rules::ALL,
    settings: &[&PROFILE, &TICKS_PER_SECOND, &TEXTURE, &CLIPS],
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Auto,
    D3d9,
    OpenBve,
}

pub const PROFILE: Setting<Profile> = Setting::choice(
    "x.profile",
    &[("auto", Profile::Auto), ("d3d9", Profile::D3d9), ("openbve", Profile::OpenBve)],
    "`d3d9` draws everything opaque and makes no guesses, as Direct3D does by default. `openbve` is as that program draws it",
);
const TICKS_PER_SECOND: Setting<Option<f64>> =
    Setting::positive_number("x.ticks-per-second", "The speed of the clips, whatever the file says");
const TEXTURE: Setting<Option<PathBuf>> = Setting::file("x.texture", "An image to use for every material, untinted");
const CLIPS: Setting<Option<PathBuf>> =
    Setting::file("x.clips", "Another .x file, whose clips are applied to the frames of the same names");

/// The rules that apply under the chosen profile.
fn switches(context: &LoadContext) -> RuleSwitches {
    let guesses: &[&Rule] = if context.settings.get(&PROFILE) == Profile::D3d9 { rules::GUESSES } else { &[] };
    context.rules.clone().also_without(guesses)
}
