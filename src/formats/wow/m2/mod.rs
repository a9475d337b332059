//! M2 models: creatures, items and the doodads of buildings.

mod clip_names;
pub mod document;
mod draw;
mod figure;
mod model;
mod pose;
mod rules;
mod skins;
mod stages;
pub mod track;
pub mod view;

pub(super) use draw::{Sorter, Surroundings};
pub(super) use figure::Figure;
pub(super) use pose::Stance;

use std::path::PathBuf;

use crate::formats::{Confidence, Format, SettingFamily};

pub const FORMAT: Format = Format {
    name: "m2",
    title: "World of Warcraft M2",
    extensions: &["m2"],
    detect: |file| Confidence::Content.only_if(file.head.starts_with(b"MD20") || file.head.starts_with(b"MD21")),
    load: model::load,
    rules: rules::ALL,
    settings: &[&TEXTURE],
};

const TEXTURE: SettingFamily<(String, PathBuf)> = SettingFamily::files(
    "wow.texture.TYPE",
    "A skin that the game takes from its tables: type 1 is a character's, 2 an item's, 11 to 13 a creature's",
);
