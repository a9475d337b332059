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

use super::files::LISTFILE;
use crate::assets::has_extension;
use crate::formats::{Claim, Format, Sample, Setting, SettingKind};

pub const FORMAT: Format = Format {
    name: "wmo",
    title: "World of Warcraft WMO",
    extensions: &["wmo"],
    claim,
    load: model::load,
    rules: rules::ALL,
    settings: &[&PROFILE, &PORTALS, &GROUPS, &DOODADS, &LIQUIDS, &FOG, &NIGHT_GLOW, &LISTFILE],
};

fn claim(Sample { path, head, .. }: Sample<'_>) -> Claim {
    match chunks::second_tag(head).as_ref() {
        Some(b"MOHD" | b"MOMO") => Claim::Content,
        Some(b"MOGP") => Claim::Part,
        _ => Claim::Name.when(has_extension(path, &["wmo"])),
    }
}

const PROFILE: Setting = Setting {
    key: "wow.profile",
    kind: SettingKind::Choice(&["auto", "classic", "wrath", "modern"]),
    help: "Whose lighting a building gets. `auto` goes by its chunks and its baked colours",
};
const PORTALS: Setting =
    Setting { key: "wow.portals", kind: SettingKind::Choice(&["on", "off"]), help: "With `off`, every group is drawn" };
const GROUPS: Setting = Setting {
    key: "wow.groups",
    kind: SettingKind::Text("N,N-M,!N", |text| selection::Selection::parse(text).is_some()),
    help: "The groups to show, or with ! to hide",
};
const DOODADS: Setting = Setting {
    key: "wow.doodads",
    kind: SettingKind::Text("0|SET|none", |text| !text.is_empty()),
    help: "A set of doodads, by number or name, to show with set 0",
};
const LIQUIDS: Setting =
    Setting { key: "wow.liquids", kind: SettingKind::Choice(&["on", "off"]), help: "Whether water and lava are drawn" };
const FOG: Setting = Setting {
    key: "wow.fog",
    kind: SettingKind::Choice(&["off", "on"]),
    help: "A building's own fog, for a camera indoors",
};
const NIGHT_GLOW: Setting = Setting {
    key: "wow.night-glow",
    kind: SettingKind::Choice(&["off", "on"]),
    help: "Lights the windows, as at night",
};
