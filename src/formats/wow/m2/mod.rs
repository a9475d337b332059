//! M2 models: creatures, items, and the doodads of buildings.

mod array;
mod attachment;
mod camera;
mod clip_names;
pub mod document;
mod draw;
mod loaded;
mod material;
mod model;
mod pose;
mod replaceable;
mod rules;
mod skin_profile;
mod track;

pub(super) use draw::{BatchQueue, Placement};
pub(super) use loaded::LoadedM2;
pub(super) use pose::M2Pose;

use super::textures::REPLACEABLE_TEXTURES;
use crate::formats::{Confidence, Format};

pub const FORMAT: Format = Format {
    name: "m2",
    title: "World of Warcraft M2",
    extensions: &["m2"],
    detect: |file| Confidence::Content.only_if(file.head.starts_with(b"MD20") || file.head.starts_with(b"MD21")),
    load: model::load,
    rules: rules::ALL,
    settings: &[&REPLACEABLE_TEXTURES],
};

/// The first version of The Burning Crusade, which packs bone rotations and has longer bones and sections.
const BURNING_CRUSADE: u32 = 260;
/// The version of Wrath of the Lich King. From it on, sequences have separate timelines and skin files exist.
const WRATH: u32 = 264;
/// The first version of Cataclysm, which animates a camera's field of view.
const CATACLYSM: u32 = 265;
