//! M2 models: creatures, items, and the doodads of buildings.

mod appearance;
mod array;
mod attachment;
mod bones;
mod camera;
mod chunks;
mod clip_names;
mod companion;
mod defaults;
mod describe;
pub mod document;
mod draw;
mod effects;
mod framing;
mod loaded;
mod material;
mod model;
mod playback;
mod pose;
mod rig;
mod rules;
mod shaders;
mod skeleton;
mod skin_profile;
mod track;

pub use appearance::SKIN_CANDIDATES;
pub(super) use draw::{BatchQueue, Placement};
pub(super) use effects::Instance;
pub(super) use loaded::LoadedM2;
pub(super) use playback::Playback;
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
    settings: &[&REPLACEABLE_TEXTURES, &model::DISPLAY, &effects::EMITTERS, &effects::SEED],
};

/// The first version of The Burning Crusade, which packs bone rotations and has longer bones and sections.
const BURNING_CRUSADE: u32 = 260;
/// The version of Wrath of the Lich King. From it on, sequences have separate timelines and skin files exist.
const WRATH: u32 = 264;
/// The first version of Cataclysm, which animates a camera's field of view.
const CATACLYSM: u32 = 265;
/// The version from which every particle emitter has room for three textures.
const LONG_EMITTERS: u32 = 272;
/// The last version, which is that of every `.skel` file.
const LEGION: u32 = 274;
