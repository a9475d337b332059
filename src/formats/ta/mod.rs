//! Total Annihilation's 3DO models and units, by the rules of that game, of Kingdoms or of the Spring engine.

mod definition;
mod draw;
pub mod gaf;
mod game;
mod kingdoms;
mod load;
mod mesh;
mod model;
mod palette;
pub mod parse;
mod pose;
mod rules;
pub mod script;
mod skin;
pub mod tables;
mod tdf;
mod team;
mod textures;
mod verdict;

use super::{Claim, Format, Sample, Setting, SettingKind};
use crate::assets::has_extension;

pub const FORMAT: Format = Format {
    name: "3do",
    title: "Total Annihilation 3DO",
    extensions: &["3do", "fbi"],
    claim,
    load: load::load,
    rules: rules::ALL,
    settings: &[&PROFILE, &UNIT, &ARGUMENTS, &SEED, &PALETTE, &HEADING, &SHADE, &SHADOW, &FRINGE],
};

fn claim(sample: Sample<'_>) -> Claim {
    let by_name = Claim::Name.when(has_extension(sample.path, &["3do"]));
    Claim::Content.when(parse::recognises(sample.head, sample.length)).max(by_name).max(definition::claim(sample))
}

const PROFILE: Setting = Setting {
    key: "ta.profile",
    kind: SettingKind::Choice(&["auto", "ta", "spring", "kingdoms"]),
    help: "Whose rules draw the model. `auto` goes by the game's files",
};
const UNIT: Setting = Setting {
    key: "ta.unit",
    kind: SettingKind::Text("auto|none|NAME", |name| !name.is_empty()),
    help: "Whose FBI and script go with the model",
};
const ARGUMENTS: Setting = Setting {
    key: "ta.arguments",
    kind: SettingKind::Text("NUMBER,...", |text| arguments(text).is_some()),
    help: "What the clip's script is given, such as the heading and pitch to aim at",
};
const SEED: Setting =
    Setting { key: "ta.seed", kind: SettingKind::Whole, help: "Chooses another run of the script's random numbers" };
const PALETTE: Setting = Setting {
    key: "ta.palette",
    kind: SettingKind::File,
    help: "A .pal or 256-colour .pcx to use instead of the game's palette",
};
const HEADING: Setting = Setting {
    key: "ta.heading",
    kind: SettingKind::Text("0..65535", |text| text.parse::<u16>().is_ok()),
    help: "Where the unit faces in the game's view: 0 north, 16384 west, 32768 south (the default)",
};
const SHADE: Setting = Setting {
    key: "ta.shade",
    kind: SettingKind::Choice(&["auto", "on", "off"]),
    help: "Shading in the game's view. `auto` shades structures",
};
const SHADOW: Setting =
    Setting { key: "ta.shadow", kind: SettingKind::Choice(&["on", "off"]), help: "The shadow in the game's view" };
const FRINGE: Setting = Setting {
    key: "ta.fringe",
    kind: SettingKind::Choice(&["off", "on"]),
    help: "The reddish edge that the game's anti-aliasing gives a structure",
};

fn arguments(text: &str) -> Option<Vec<i32>> {
    text.split(',').map(|number| number.trim().parse().ok()).collect()
}

/// The engines that read this format. Content made for one has holes or extra faces in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Profile {
    Ta,
    Spring,
    Kingdoms,
}

pub const INDEXES: &[&crate::assets::journal::Index] = &[&textures::GAF_ENTRIES, &definition::UNITS];
