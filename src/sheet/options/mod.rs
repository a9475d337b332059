//! The options of a sprite sheet, and what they do to a shot.

mod setters;
mod table;

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::pack::Packing;
use super::pass::SheetPass;
use super::pixel_art::PixelArt;
use super::{AtlasFormat, Pass};
use crate::raster::Samples;
use crate::scene::{Error, Result};
use crate::shot::Shot;
use crate::shot::camera::DIMETRIC_PITCH;
use crate::shot::option_table::{Choice, SetterError};
use crate::shot::options::{Projection, View};
use crate::studio::Shadow;

/// The directions, passes, packing and style of a sprite sheet.
///
/// The default is eight directions at ten frames per second, trimmed and packed, with a JSON atlas. The clips and the
/// frame size come from the [`Shot`]. As there, an invalid value given to a typed setter is reported when the options
/// are used.
#[derive(Clone, Debug, PartialEq)]
pub struct SheetOptions {
    pub(super) directions: usize,
    /// The first direction, in degrees clockwise from facing the viewer. The default is the shot's yaw.
    pub(super) first_facing: Option<f32>,
    pub(super) turn: Turn,
    pub(super) frames: Option<usize>,
    pub(super) fps: Option<f64>,
    pub(super) pixels_per_unit: Option<f32>,
    pub(super) pivot: Pivot,
    /// The pivot's position in the cell.
    pub(super) anchor: Option<[usize; 2]>,
    pub(super) combine: bool,
    /// The passes besides the colour pass.
    pub(super) extra_passes: Vec<SheetPass>,
    pub(super) flip_green: bool,
    pub(super) packing: Packing,
    pub(super) atlases: BTreeSet<AtlasFormat>,
    pub(super) pixel_art: Option<PixelArt>,
    pub(super) palette: Option<PaletteSource>,
    pub(super) setter_error: SetterError,
}

impl Default for SheetOptions {
    fn default() -> Self {
        Self {
            directions: 8,
            first_facing: None,
            turn: Turn::Clockwise,
            frames: None,
            fps: None,
            pixels_per_unit: None,
            pivot: Pivot::Origin,
            anchor: None,
            combine: false,
            extra_passes: Vec::new(),
            flip_green: false,
            packing: Packing::default(),
            atlases: [AtlasFormat::Json].into(),
            pixel_art: None,
            palette: None,
            setter_error: SetterError::default(),
        }
    }
}

/// The order of a sheet's directions, seen from above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// South, west, north, east.
    Clockwise,
    /// South, east, north, west.
    Anticlockwise,
}

impl Choice for Turn {
    const NOUN: &str = "direction";
    const CHOICES: &[(&str, Self)] = &[
        ("clockwise", Self::Clockwise),
        ("anticlockwise", Self::Anticlockwise),
        ("counterclockwise", Self::Anticlockwise),
    ];
}

/// The point that a sprite turns about and is placed by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pivot {
    /// The origin of the model's coordinates.
    Origin,
    /// The bottom centre of the idle pose's bounding box.
    Feet,
}

impl Choice for Pivot {
    const NOUN: &str = "pivot";
    const CHOICES: &[(&str, Self)] = &[("origin", Self::Origin), ("feet", Self::Feet)];
}

/// Where the palette of pixel art comes from.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum PaletteSource {
    Game,
    File(PathBuf),
}

impl SheetOptions {
    /// Returns whether a pass other than colour was asked for.
    pub(super) fn has_pass(&self, pass: Pass) -> bool {
        self.extra_passes.contains(&pass.into())
    }

    pub(super) fn fps_or_default(&self) -> f64 {
        self.fps.unwrap_or(10.0)
    }

    /// Returns the shot with a sheet's defaults. It fails if the frames could not share one scale and pivot.
    pub(crate) fn adapt_shot(&self, shot: &Shot) -> Result<Shot> {
        self.setter_error.check()?;
        if let Some(feature) = unsupported_feature(shot) {
            return Err(Error::invalid_option(format!("a sheet cannot have {feature}")));
        }
        let mut shot = shot.clone();
        if self.pixel_art.is_some() {
            shot.samples = Samples::One;
            // An outline needs the model's alpha, so the background is added afterwards.
            shot.background = None;
            // The studio look would otherwise imply both of these, which need more than one bit of alpha.
            shot.finish.shadow.get_or_insert(Shadow::None);
            shot.finish.supersample.get_or_insert(1);
        }
        if matches!(shot.view, None | Some(View::Game)) {
            shot.yaw.get_or_insert(0.0);
            shot.pitch.get_or_insert(DIMETRIC_PITCH);
        }
        Ok(shot)
    }
}

fn unsupported_feature(shot: &Shot) -> Option<&'static str> {
    if shot.eye.is_some() {
        Some("an exact camera: give it a `view`, or a `pitch`")
    } else if matches!(shot.projection, Some(Projection::Perspective { .. })) {
        Some("perspective: leave out `fov`")
    } else if matches!(shot.view, Some(View::Portrait | View::Room(_) | View::Cab)) {
        Some("a model's own camera")
    } else if !shot.overlays.is_empty() {
        Some("overlays")
    } else if shot.finish.preset.is_some() {
        Some("a preset")
    } else if shot.has_scenery() {
        Some("a gradient, a backdrop, a ground or a border, since a game draws sprites over its own scenery")
    } else {
        None
    }
}
