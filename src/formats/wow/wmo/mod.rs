//! WMO buildings.
//!
//! A building is a root file and one file for each group. A group is read when a view first reaches it.

pub mod baked;
mod building;
mod chunks;
mod describe;
mod doodads;
mod draw;
mod fog;
mod frustum;
pub mod graph;
pub mod group;
mod lighting;
mod liquid;
mod locate;
mod material;
mod meshes;
mod model;
pub mod portal;
pub mod profile;
mod room_camera;
pub mod root;
mod rules;
mod settings;
mod shaders;
mod visibility;

use crate::assets::has_extension;
use crate::formats::{Candidate, Confidence, Format};

pub const FORMAT: Format = Format {
    name: "wmo",
    title: "World of Warcraft WMO",
    extensions: &["wmo"],
    detect,
    load: model::load,
    rules: rules::ALL,
    settings: settings::ALL,
};

fn detect(Candidate { path, head, .. }: Candidate<'_>) -> Confidence {
    match chunks::second_tag(head).as_ref() {
        Some(b"MOHD" | b"MOMO") => Confidence::Content,
        Some(b"MOGP") => Confidence::NotAModel,
        _ => Confidence::Extension.only_if(has_extension(path, &["wmo"])),
    }
}
