//! DirectX .x files, as Direct3D 9 and its sample programs draw them.

mod animation;
mod attributes;
pub mod document;
mod draw;
pub mod hierarchy;
mod highlights;
mod load;
mod material;
mod mesh;
mod model;
pub mod parse;
mod pose;
mod rules;
mod settings;
mod skin;
mod textures;
mod tint;
pub mod track;
mod upright;

pub(super) use settings::{PROFILE, Profile};

use super::{Confidence, Format};

pub const FORMAT: Format = Format {
    name: "x",
    title: "DirectX .x",
    extensions: &["x"],
    // The extension alone is not enough: linker scripts and lexer sources also end in `.x`.
    detect: |file| Confidence::Content.only_if(parse::has_signature(file.head)),
    load: load::load,
    rules: rules::ALL,
    settings: settings::ALL,
};
