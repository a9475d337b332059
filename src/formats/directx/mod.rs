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

use super::{Claim, Context, Format, Setting, SettingKind};
use crate::scene::{Rule, RuleSwitches};

pub const FORMAT: Format = Format {
    name: "x",
    title: "DirectX .x",
    extensions: &["x"],
    // Linker scripts and lexer sources end in `.x` too.
    claim: |sample| Claim::Content.when(recognises(sample.head, sample.length)),
    load: model::load,
    rules: rules::ALL,
    settings: &[&PROFILE, &TICKS_PER_SECOND, &TEXTURE, &CLIPS],
};

pub const PROFILE: Setting = Setting {
    key: "x.profile",
    kind: SettingKind::Choice(&["auto", "d3d9", "openbve"]),
    help: "`d3d9` draws everything opaque and makes no guesses, as Direct3D does by default. `openbve` is as that program draws it",
};
const TICKS_PER_SECOND: Setting = Setting {
    key: "x.ticks-per-second",
    kind: SettingKind::Positive,
    help: "The speed of the clips, whatever the file says",
};
const TEXTURE: Setting =
    Setting { key: "x.texture", kind: SettingKind::File, help: "An image to use for every material, untinted" };
const CLIPS: Setting = Setting {
    key: "x.clips",
    kind: SettingKind::File,
    help: "Another .x file, whose clips are applied to the frames of the same names",
};

/// The rules that apply under the chosen profile.
fn switches(context: &Context) -> RuleSwitches {
    let guesses: &[&Rule] = if context.settings.get(&PROFILE) == Some("d3d9") { rules::GUESSES } else { &[] };
    context.rules.clone().also_without(guesses)
}
