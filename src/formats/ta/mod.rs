//! Total Annihilation's 3DO models, by the rules of that game or of the Spring engine.

mod draw;
pub mod gaf;
mod mesh;
mod model;
mod palette;
pub mod parse;
mod pose;
mod rules;
mod team;
mod textures;
mod verdict;

use super::{Format, Setting, SettingKind};

pub const FORMAT: Format = Format {
    name: "3do",
    title: "Total Annihilation 3DO",
    extensions: &["3do"],
    trusts_extension: true,
    recognises: parse::recognises,
    load: model::load,
    rules: rules::ALL,
    settings: &[&PROFILE, &PALETTE],
};

const PROFILE: Setting = Setting {
    key: "ta.profile",
    kind: SettingKind::Choice(&["auto", "ta", "spring"]),
    help: "Whose rules draw the model. `auto` is `spring` when the textures are in unittextures/tatex",
};

const PALETTE: Setting = Setting {
    key: "ta.palette",
    kind: SettingKind::File,
    help: "A .pal or 256-colour .pcx to use instead of the game's palette",
};

/// The two engines that read this format. Content made for one has holes or extra faces in the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Profile {
    Ta,
    Spring,
}
