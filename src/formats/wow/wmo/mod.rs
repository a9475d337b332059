//! WMO buildings: a root file, and a file for each group, which is read when a view first reaches it.

mod building;
mod chunks;
mod describe;
mod doodads;
mod draw;
mod fog;
mod frustum;
pub mod graph;
pub mod group;
pub mod light;
mod liquid;
mod locate;
mod material;
mod model;
mod room;
pub mod root;
mod rules;
mod selection;
mod viewpoint;
mod walk;

use self::light::Profile;
use self::selection::Selection;
use super::files::LISTFILE;
use crate::assets::has_extension;
use crate::formats::{Candidate, Confidence, Format, Setting};

pub const FORMAT: Format = Format {
    name: "wmo",
    title: "World of Warcraft WMO",
    extensions: &["wmo"],
    detect,
    load: model::load,
    rules: rules::ALL,
    settings: &[&PROFILE, &PORTALS, &GROUPS, &DOODADS, &LIQUIDS, &FOG, &NIGHT_GLOW, &LISTFILE],
};

fn detect(Candidate { path, head, .. }: Candidate<'_>) -> Confidence {
    match chunks::second_tag(head).as_ref() {
        Some(b"MOHD" | b"MOMO") => Confidence::Content,
        Some(b"MOGP") => Confidence::NotAModel,
        _ => Confidence::Extension.only_if(has_extension(path, &["wmo"])),
    }
}

const PROFILE: Setting<Option<Profile>> = Setting::choice(
    "wow.profile",
    &[
        ("auto", None),
        ("classic", Some(Profile::Classic)),
        ("wrath", Some(Profile::Wrath)),
        ("modern", Some(Profile::Modern)),
    ],
    "Whose lighting a building gets. `auto` goes by its chunks and its baked colours",
);
const PORTALS: Setting<bool> = Setting::on_by_default("wow.portals", "With `off`, every group is drawn");
const GROUPS: Setting<Option<Selection>> =
    Setting::custom("wow.groups", "N,N-M,!N", Selection::parse, "The groups to show, or with ! to hide");
const DOODADS: Setting<Option<String>> = Setting::custom(
    "wow.doodads",
    "0|SET|none",
    |text| (!text.is_empty()).then(|| text.to_owned()),
    "A set of doodads, by number or name, to show with set 0",
);
const LIQUIDS: Setting<bool> = Setting::on_by_default("wow.liquids", "Whether water and lava are drawn");
const FOG: Setting<bool> = Setting::off_by_default("wow.fog", "A building's own fog, for a camera indoors");
const NIGHT_GLOW: Setting<bool> = Setting::off_by_default("wow.night-glow", "Lights the windows, as at night");
