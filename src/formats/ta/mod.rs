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

use std::path::PathBuf;

use super::{Candidate, Confidence, Format, Setting};
use crate::assets::has_extension;

pub const FORMAT: Format = Format {
    name: "3do",
    title: "Total Annihilation 3DO",
    extensions: &["3do", "fbi"],
    detect,
    load: load::load,
    rules: rules::ALL,
    settings: &[&PROFILE, &UNIT, &ARGUMENTS, &SEED, &PALETTE, &HEADING, &SHADE, &SHADOW, &FRINGE],
};

fn detect(file: Candidate<'_>) -> Confidence {
    let by_name = Confidence::Extension.only_if(has_extension(file.path, &["3do"]));
    Confidence::Content.only_if(parse::recognises(file.head, file.length)).max(by_name).max(definition::detect(file))
}

const PROFILE: Setting<Option<Profile>> = Setting::choice(
    "ta.profile",
    &[
        ("auto", None),
        ("ta", Some(Profile::Ta)),
        ("spring", Some(Profile::Spring)),
        ("kingdoms", Some(Profile::Kingdoms)),
    ],
    "Whose rules draw the model. `auto` goes by the game's files",
);
const UNIT: Setting<Option<String>> = Setting::custom(
    "ta.unit",
    "auto|none|NAME",
    |name| (!name.is_empty()).then(|| name.to_owned()),
    "Whose FBI and script go with the model",
);
const ARGUMENTS: Setting<Option<Vec<i32>>> = Setting::custom(
    "ta.arguments",
    "NUMBER,...",
    arguments,
    "What the clip's script is given, such as the heading and pitch to aim at",
);
const SEED: Setting<Option<u64>> =
    Setting::whole_number("ta.seed", "Chooses another run of the script's random numbers");
const PALETTE: Setting<Option<PathBuf>> =
    Setting::file("ta.palette", "A .pal or 256-colour .pcx to use instead of the game's palette");
const HEADING: Setting<Option<u16>> = Setting::custom(
    "ta.heading",
    "0..65535",
    |text| text.parse().ok(),
    "Where the unit faces in the game's view: 0 north, 16384 west, 32768 south (the default)",
);
const SHADE: Setting<Option<bool>> =
    Setting::auto_by_default("ta.shade", "Shading in the game's view. `auto` shades structures");
const SHADOW: Setting<bool> = Setting::on_by_default("ta.shadow", "The shadow in the game's view");
const FRINGE: Setting<bool> =
    Setting::off_by_default("ta.fringe", "The reddish edge that the game's anti-aliasing gives a structure");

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
