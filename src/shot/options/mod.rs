//! The shot options: one type for every command, for plans and for the library.

mod choices;
mod compose_setters;
pub mod finish;
mod finish_setters;
mod preset;
mod setters;
pub mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use glam::Vec3;

use super::Overlay;
use super::camera::Angles;
use super::option_table::SetterError;
use crate::compose::Composition;
use crate::formats::Settings;
use crate::raster::Samples;
use crate::scene::{Axes, Error, Frame, Model, Result, Rgba, Size, TRANSPARENT, Team};
use crate::studio::{Background, Shadow};
pub use choices::{Axis, TextureFilter, View};
use finish::Finish;
pub use preset::Preset;

/// The camera, time, light and other options that a model is shown with.
///
/// The default is a lit, anti-aliased front three-quarter view that fills 256 by 256 pixels on a transparent
/// background.
///
/// Each option has a typed setter with the name of its command-line flag. The setters chain, so an invalid value is
/// reported when the shot is used. [`Shot::set`] takes a name and a value as text, and reports it at once.
///
/// ```
/// use polykiln::{Shot, View};
///
/// let typed = Shot::default().size(320, 200).view(View::Iso).clip("walk");
///
/// let mut by_name = Shot::default();
/// by_name.set("size", "320x200")?.set("view", "iso")?.set("clip", "walk")?;
/// assert_eq!(typed, by_name);
/// # Ok::<(), polykiln::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shot {
    pub(crate) size: Option<Size>,
    pub(crate) background: Option<Background>,
    pub(crate) view: Option<View>,
    pub(crate) yaw: Option<f32>,
    pub(crate) pitch: Option<f32>,
    /// The angles that a preset chose for the model, which apply if there is no view.
    pub(crate) default_angles: Option<Angles>,
    /// The time that a preset chose for the model, which applies if there is no time.
    pub(crate) default_time: Option<f64>,
    pub(crate) zoom: Option<f32>,
    pub(crate) eye: Option<Vec3>,
    pub(crate) target: Option<Vec3>,
    pub(crate) up: Option<Vec3>,
    pub(crate) near: Option<f32>,
    pub(crate) far: Option<f32>,
    pub(crate) projection: Option<Projection>,
    pub(crate) model_up: Option<Axis>,
    pub(crate) model_front: Option<Axis>,
    pub(crate) clip: Option<String>,
    pub(crate) time: Option<f64>,
    pub(crate) samples: Samples,
    pub(crate) filter: Option<TextureFilter>,
    pub(crate) unlit: bool,
    pub(crate) light: Option<Vec3>,
    pub(crate) ambient: Option<Rgba>,
    pub(crate) diffuse: Option<Rgba>,
    pub(crate) specular: Option<Rgba>,
    pub(crate) finish: Finish,
    pub(crate) composition: Composition,
    pub(crate) team: Team,
    pub(crate) root: Option<PathBuf>,
    pub(crate) assets: Vec<PathBuf>,
    pub(crate) settings: Settings,
    pub(crate) disabled_rules: BTreeSet<String>,
    pub(crate) overlays: BTreeSet<Overlay>,
    /// The height that a plan scales the model to, so that models in different units can share a camera.
    pub(crate) height: Option<f32>,
    /// The model's own name for each clip name that a plan uses.
    pub(crate) clip_aliases: BTreeMap<String, String>,
    pub(crate) setter_error: SetterError,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// A perspective projection with this vertical field of view, in degrees.
    Perspective { fov: f32 },
    /// An orthographic projection. Without a half height, in the file's units, it is fitted to the model.
    Orthographic { half_height: Option<f32> },
}

impl Projection {
    pub const FITTED_ORTHOGRAPHIC: Self = Self::Orthographic { half_height: None };

    pub fn is_orthographic(self) -> bool {
        matches!(self, Self::Orthographic { .. })
    }
}

impl Shot {
    pub(crate) fn size_or_default(&self) -> Size {
        self.size.unwrap_or(Size::DEFAULT)
    }

    /// Returns a shot with only the options that say how a picture is lit and finished, and none about its subject.
    pub(crate) fn appearance(&self) -> Self {
        Self {
            background: self.background,
            samples: self.samples,
            filter: self.filter,
            unlit: self.unlit,
            ambient: self.ambient,
            diffuse: self.diffuse,
            specular: self.specular,
            finish: self.finish.clone(),
            overlays: self.overlays.clone(),
            ..Self::default()
        }
    }

    /// Returns a model's axes, with the shot's overrides.
    pub(crate) fn axes_of(&self, model: &dyn Model) -> Axes {
        model.axes().with_overrides(self.model_up.map(Axis::vector), self.model_front.map(Axis::vector))
    }

    /// Returns the colour of a flat background, or all zeros if the background is transparent or a gradient.
    pub(crate) fn flat_background(&self) -> Rgba {
        match self.background {
            Some(Background::Flat(colour)) => colour,
            _ => TRANSPARENT,
        }
    }

    /// Returns the picture of a model that has nothing to draw.
    pub(crate) fn blank_frame(&self) -> Frame {
        let size = self.size_or_default();
        Frame::from_colour(size, vec![self.flat_background(); size.pixels()])
    }

    /// Returns whether a gradient, a picture or a ground is behind the model, or a border over it.
    pub(crate) fn has_scenery(&self) -> bool {
        let finish = &self.finish;
        matches!(self.background, Some(Background::Gradient { .. }))
            || finish.backdrop.is_some()
            || finish.has_ground()
            || finish.has_border()
    }

    /// Returns whether the model's own draws are not all that the picture takes.
    pub(crate) fn needs_studio(&self) -> bool {
        self.finish.needs_geometry() || self.has_scenery()
    }

    /// Returns whether the model's portrait camera is to be used, if it has one, although no view names it.
    pub(crate) fn prefers_portrait(&self) -> bool {
        self.finish.preset.is_some_and(Preset::prefers_portrait) && !self.places_camera()
    }

    /// Returns the shot for a file with one-bit alpha, which cannot hold the shadow that the studio look implies.
    pub(crate) fn for_one_bit_alpha(&self) -> Self {
        let mut shot = self.clone();
        let is_clear = match self.background {
            Some(background) => background == Background::TRANSPARENT,
            None => self.finish.preset.is_none(),
        };
        if is_clear && self.finish.backdrop.is_none() {
            shot.finish.shadow.get_or_insert(Shadow::None);
        }
        shot
    }

    pub(crate) fn is_unit_picture(&self) -> bool {
        self.finish.preset.is_some_and(Preset::is_unit_picture)
    }

    /// Returns the half height of an orthographic projection, if the shot fixes one.
    pub(crate) fn fixed_half_height(&self) -> Option<f32> {
        match self.projection {
            Some(Projection::Orthographic { half_height }) => half_height,
            _ => None,
        }
    }

    /// Returns whether the shot gives the camera's direction as a view or as angles.
    pub(crate) fn has_direction(&self) -> bool {
        self.view.is_some() || self.yaw.is_some() || self.pitch.is_some()
    }

    /// Returns whether the shot says anything about where the camera is, or how it projects.
    pub(crate) fn places_camera(&self) -> bool {
        self.has_direction() || self.eye.is_some() || self.target.is_some() || self.projection.is_some()
    }

    /// Returns the model's own name for a clip that the shot names.
    pub(crate) fn resolve_clip_alias<'a>(&'a self, name: &'a str) -> &'a str {
        self.clip_aliases.get(name).map_or(name, String::as_str)
    }

    /// Multiplies every position and distance by `factor`.
    pub(crate) fn scale_lengths(&mut self, factor: f32) {
        self.eye = self.eye.map(|eye| eye * factor);
        self.target = self.target.map(|target| target * factor);
        self.near = self.near.map(|near| near * factor);
        self.far = self.far.map(|far| far * factor);
        if let Some(Projection::Orthographic { half_height: Some(half_height) }) = &mut self.projection {
            *half_height *= factor;
        }
    }

    /// Checks that the typed setters got valid values, and that the options agree with each other.
    pub(crate) fn validate(&self) -> Result<()> {
        self.setter_error.check()?;
        let are_parallel = |a: Vec3, b: Vec3| a.normalize_or_zero().cross(b.normalize_or_zero()).length() < 1e-6;
        let forward = self.eye.zip(self.target).map(|(eye, target)| target - eye);
        let model_axes = self.model_up.zip(self.model_front);
        let conflict = if self.eye.is_some() && self.has_direction() {
            "`eye` places the camera exactly, so `view`, `yaw` and `pitch` cannot go with it"
        } else if self.eye.is_none() && (self.target.is_some() || self.up.is_some()) {
            "`target` and `up` need `eye`"
        } else if forward == Some(Vec3::ZERO) {
            "`eye` and `target` are the same point"
        } else if forward.zip(self.up).is_some_and(|(forward, up)| are_parallel(forward, up)) {
            "`up` lies along the line from `eye` to `target`"
        } else if self.near.zip(self.far).is_some_and(|(near, far)| near >= far) {
            "`near` must be less than `far`"
        } else if self.near.is_some_and(|near| near <= 0.0) && !self.projection.is_some_and(Projection::is_orthographic)
        {
            "`near` must be above 0, except with `ortho`"
        } else if model_axes.is_some_and(|(up, front)| are_parallel(up.vector(), front.vector())) {
            "`model-up` and `model-front` are the same axis"
        } else {
            return Ok(());
        };
        Err(Error::invalid_option(conflict))
    }
}
