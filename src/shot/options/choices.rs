//! The named values of shot options.

use glam::Vec3;

use crate::raster::Samples;
use crate::scene::Filter;
use crate::shot::option_table::Choice;

/// A named camera position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// From the front, a little to the model's left and above it.
    ThreeQuarter,
    /// From the front.
    Front,
    /// From behind.
    Back,
    /// From the model's left.
    Left,
    /// From the model's right.
    Right,
    /// From straight above.
    Top,
    /// An isometric projection.
    Iso,
    /// The 2:1 dimetric projection of many 2D games.
    Dimetric,
    /// The fixed view of the model's game. Only Total Annihilation has one.
    Game,
    /// The portrait camera that the model stores.
    Portrait,
    /// From inside the group of a building that has this index.
    Room(usize),
    /// From the driver's seat of an OpenBVE train or route.
    Cab,
}

impl Choice for View {
    const NOUN: &str = "view";
    const CHOICES: &[(&str, Self)] = &[
        ("three-quarter", Self::ThreeQuarter),
        ("front", Self::Front),
        ("back", Self::Back),
        ("left", Self::Left),
        ("right", Self::Right),
        ("top", Self::Top),
        ("iso", Self::Iso),
        ("2:1", Self::Dimetric),
        ("game", Self::Game),
        ("portrait", Self::Portrait),
        ("cab", Self::Cab),
    ];
}

/// A direction along one of a file's coordinate axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The +x direction.
    PosX,
    /// The -x direction.
    NegX,
    /// The +y direction.
    PosY,
    /// The -y direction.
    NegY,
    /// The +z direction.
    PosZ,
    /// The -z direction.
    NegZ,
}

impl Axis {
    pub(crate) fn vector(self) -> Vec3 {
        match self {
            Self::PosX => Vec3::X,
            Self::NegX => Vec3::NEG_X,
            Self::PosY => Vec3::Y,
            Self::NegY => Vec3::NEG_Y,
            Self::PosZ => Vec3::Z,
            Self::NegZ => Vec3::NEG_Z,
        }
    }
}

impl Choice for Axis {
    const NOUN: &str = "axis";
    const CHOICES: &[(&str, Self)] = &[
        ("+x", Self::PosX),
        ("-x", Self::NegX),
        ("+y", Self::PosY),
        ("-y", Self::NegY),
        ("+z", Self::PosZ),
        ("-z", Self::NegZ),
    ];
}

/// How textures are sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureFilter {
    /// The nearest texel.
    Nearest,
    /// Bilinear filtering of the full-size texture.
    Bilinear,
    /// Bilinear filtering, blended between two mip levels.
    Trilinear,
}

impl TextureFilter {
    pub(crate) fn to_sampler_filter(self) -> Filter {
        match self {
            Self::Nearest => Filter::Nearest,
            Self::Bilinear => Filter::Bilinear,
            Self::Trilinear => Filter::Trilinear,
        }
    }
}

impl Choice for TextureFilter {
    const NOUN: &str = "filter";
    const CHOICES: &[(&str, Self)] =
        &[("nearest", Self::Nearest), ("bilinear", Self::Bilinear), ("trilinear", Self::Trilinear)];
}

impl Choice for Samples {
    const NOUN: &str = "sample count";
    const CHOICES: &[(&str, Self)] = &[("1", Self::One), ("4", Self::Four), ("16", Self::Sixteen)];
}
