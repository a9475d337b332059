//! Total Annihilation's 3DO models and units, drawn by the rules of that game, of Kingdoms or of the Spring engine,
//! and Spring's own S3O models.

mod animator;
mod draw;
mod faces;
pub mod gaf;
pub mod game;
mod kingdoms;
mod load;
mod mesh;
mod model;
pub mod object;
mod palette;
mod pieces;
mod pose;
mod rules;
pub mod s3o;
pub mod script;
mod settings;
mod stand_in_palette;
pub mod tables;
pub mod tdf;
mod team;
mod texture;
mod texture_files;
mod texture_loader;
pub mod unit;

pub use texture_files::GAF_ENTRIES;
pub use unit::UNITS;

use super::{Candidate, Confidence, Format};
use crate::assets::has_extension;
pub use palette::game_palette;

pub const FORMAT: Format = Format {
    name: "3do",
    title: "Total Annihilation 3DO",
    extensions: &["3do", "fbi"],
    detect,
    load: load::load,
    rules: rules::ALL,
    settings: settings::ALL,
};

fn detect(file: Candidate<'_>) -> Confidence {
    if object::has_valid_root(file.head, file.length) {
        Confidence::Content
    } else if has_extension(file.path, &["3do"]) {
        Confidence::Extension
    } else {
        unit::detect(file, unit::ModelFormat::ThreeDo)
    }
}
