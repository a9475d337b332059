//! The shot options: one type for every command, for plan files and for the library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use glam::Vec3;

use super::overlay::Overlay;
use super::table::{self, Takes};
use crate::formats::Settings;
use crate::raster::Samples;
use crate::scene::{Error, Filter, Result, Rgba, Size, Team};

/// How a model is to be shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shot {
    pub(crate) size: Option<Size>,
    /// All zeros for transparent.
    pub(crate) background: Rgba,
    pub(crate) view: Option<NamedView>,
    pub(crate) yaw: Option<f32>,
    pub(crate) pitch: Option<f32>,
    pub(crate) zoom: Option<f32>,
    pub(crate) eye: Option<Vec3>,
    pub(crate) target: Option<Vec3>,
    pub(crate) up: Option<Vec3>,
    pub(crate) near: Option<f32>,
    pub(crate) far: Option<f32>,
    pub(crate) lens: Option<Lens>,
    pub(crate) model_up: Option<Vec3>,
    pub(crate) model_front: Option<Vec3>,
    pub(crate) clip: Option<String>,
    pub(crate) time: Option<f64>,
    pub(crate) samples: Samples,
    pub(crate) filter: Option<Filter>,
    pub(crate) unlit: bool,
    pub(crate) light: Option<Vec3>,
    pub(crate) ambient: Option<Rgba>,
    pub(crate) diffuse: Option<Rgba>,
    pub(crate) team: Team,
    pub(crate) root: Option<PathBuf>,
    pub(crate) assets: Vec<PathBuf>,
    pub(crate) settings: Settings,
    pub(crate) disabled_rules: BTreeSet<String>,
    pub(crate) overlays: BTreeSet<Overlay>,
    /// The model counts as this tall, so that models in different units can share a camera.
    pub(crate) height: Option<f32>,
    /// The model's own name for each clip name that a plan uses.
    pub(crate) clip_names: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NamedView {
    ThreeQuarter,
    Front,
    Back,
    Left,
    Right,
    Top,
    Iso,
    Dimetric,
    Game,
    Portrait,
    Room(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lens {
    /// The vertical field of view, in degrees.
    Perspective(f32),
    /// Half the picture's height in the file's units, or `None` to fit.
    Orthographic(Option<f32>),
}

impl Shot {
    /// Sets the option `name` as `--name=value` would. A flag takes `true` or `false`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        match table::option_named(name)?.takes {
            Takes::Flag(apply) => apply(self, super::parse::flag(value)?),
            Takes::Text(apply) | Takes::Texts(apply) | Takes::OptionalText(apply) => apply(self, value)?,
            Takes::Path(apply) | Takes::Paths(apply) => apply(self, value.into()),
        }
        Ok(self)
    }

    /// With each of its paths put through `change`.
    pub(crate) fn with_paths(&self, change: &dyn Fn(&std::path::Path) -> PathBuf) -> Self {
        Self {
            root: self.root.as_deref().map(change),
            assets: self.assets.iter().map(|path| change(path)).collect(),
            settings: self.settings.map_paths(change),
            ..self.clone()
        }
    }

    pub(crate) fn scale_lengths(&mut self, factor: f32) {
        [&mut self.eye, &mut self.target].into_iter().flatten().for_each(|point| *point *= factor);
        [&mut self.near, &mut self.far].into_iter().flatten().for_each(|length| *length *= factor);
        if let Some(Lens::Orthographic(Some(half_height))) = &mut self.lens {
            *half_height *= factor;
        }
    }

    /// Checks what no single option can: that they agree with each other.
    pub fn validate(&self) -> Result<()> {
        let parallel = |a: Vec3, b: Vec3| a.normalize_or_zero().cross(b.normalize_or_zero()).length() < 1e-6;
        let gaze = self.eye.zip(self.target).map(|(eye, target)| target - eye);
        let fault = if self.eye.is_some() && (self.yaw.is_some() || self.pitch.is_some() || self.view.is_some()) {
            "`eye` places the camera exactly, so `view`, `yaw` and `pitch` cannot go with it"
        } else if self.eye.is_none() && (self.target.is_some() || self.up.is_some()) {
            "`target` and `up` need `eye`"
        } else if gaze == Some(Vec3::ZERO) {
            "`eye` and `target` are the same point"
        } else if gaze.zip(self.up).is_some_and(|(gaze, up)| parallel(gaze, up)) {
            "`up` lies along the line from `eye` to `target`"
        } else if self.near.zip(self.far).is_some_and(|(near, far)| near >= far) {
            "`near` must be less than `far`"
        } else if self.near.is_some_and(|near| near <= 0.0) && !matches!(self.lens, Some(Lens::Orthographic(_))) {
            "`near` must be above 0, except with `ortho`"
        } else if self.model_up.zip(self.model_front).is_some_and(|(up, front)| parallel(up, front)) {
            "`model-up` and `model-front` are the same axis"
        } else {
            return Ok(());
        };
        Err(Error::invalid_option(fault))
    }
}
