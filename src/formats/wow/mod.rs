//! World of Warcraft's buildings and models. A building places models as its doodads.

mod blend;
mod files;
mod haze;
mod listfile;
pub mod m2;
pub mod wmo;

use glam::Vec3;

use crate::scene::{Axes, Handedness};

const AXES: Axes = Axes { handedness: Handedness::Right, up: Vec3::Z, front: Vec3::X };
