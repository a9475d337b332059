//! The `x.*` settings.

use std::path::PathBuf;

use crate::formats::{AnySetting, Setting, Settings};

pub const ALL: &[&dyn AnySetting] = &[&PROFILE, &TICKS_PER_SECOND, &TEXTURE, &CLIPS];

pub const PROFILE: Setting<Profile> = Setting::choice(
    "x.profile",
    &[("auto", Profile::Auto), ("d3d9", Profile::D3d9), ("openbve", Profile::OpenBve)],
    "Which program to imitate. `auto` is Direct3D 9 with guesses at what the author meant, such as which materials \
     are transparent and which way is up. `d3d9` uses Direct3D's default state without those guesses, so everything \
     is opaque. `openbve` draws the file as OpenBVE does",
);
const TICKS_PER_SECOND: Setting<Option<f64>> =
    Setting::positive_number("x.ticks-per-second", "Animation speed, overriding the file's AnimTicksPerSecond")
        .for_one_model();
const TEXTURE: Setting<Option<PathBuf>> =
    Setting::file("x.texture", "An image to use as the texture of every material, without the material's colour")
        .for_one_model();
const CLIPS: Setting<Option<PathBuf>> = Setting::file(
    "x.clips",
    "Another .x file to take clips from. Their tracks are matched by name to this model's Frame nodes",
)
.for_one_model();

/// The program whose drawing is imitated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Direct3D 9, with guesses at what the author intended.
    Auto,
    /// Direct3D 9 in its default state.
    D3d9,
    OpenBve,
}

/// The values of the settings for one model.
pub struct XSettings {
    pub profile: Profile,
    pub ticks_per_second: Option<f64>,
    pub texture: Option<PathBuf>,
    pub clips: Option<PathBuf>,
}

impl XSettings {
    pub fn new(settings: &Settings) -> Self {
        Self {
            profile: settings.get(&PROFILE),
            ticks_per_second: settings.get(&TICKS_PER_SECOND),
            texture: settings.get(&TEXTURE),
            clips: settings.get(&CLIPS),
        }
    }
}
