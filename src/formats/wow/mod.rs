//! World of Warcraft: WMO buildings and M2 models. A building places M2 models as its doodads.

mod blend;
mod body;
pub(super) mod files;
mod fog;
mod formula;
pub mod m2;
mod manifest;
mod tables;
mod textures;
pub mod wmo;

use glam::Vec3;

use crate::scene::{Axes, Handedness};

const AXES: Axes = Axes { handedness: Handedness::Right, up: Vec3::Z, front: Vec3::X };
