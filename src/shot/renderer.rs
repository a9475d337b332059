//! A loaded model paired with a shot.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::camera::Angles;
use super::options::{Axis, View};
use super::still_builder::StillBuilder;
use super::{LoadOptions, LoadedModel, Shot, Timings, clips, game_view};
use crate::assets::{Assets, Store};
use crate::scene::{Axes, Bounds, Deadline, Error, Model, Pose, PoseRequest, Result, Warning, WarningKind, Warnings};

/// A loaded model and the shot to render it with. Every product starts from one.
#[derive(Clone)]
pub struct Renderer {
    pub loaded: Arc<LoadedModel>,
    /// The shot, with its lengths converted to the model's units.
    pub shot: Shot,
    /// The model's own height divided by the `height` that a plan gives it, or 1 if the plan gives none.
    ///
    /// Multiplying a length of the shot, as the user wrote it, by this converts it to the model's units.
    pub model_units_per_shot_unit: f32,
    /// The warnings that concern this shot, as opposed to the model itself.
    pub warnings: Arc<Warnings>,
    pub deadline: Deadline,
}

impl Renderer {
    /// Loads a model for one shot, under the store's deadline. Every warning goes to `warnings`.
    pub fn open(path: &Path, shot: &Shot, store: &Arc<Store>, warnings: &Arc<Warnings>) -> Result<Self> {
        shot.validate().map_err(|error| error.in_file(path))?;
        let loaded = LoadedModel::open(path, LoadOptions::of(shot), store, warnings)?;
        Self::new(Arc::new(loaded), shot, Arc::clone(warnings), store.deadline())
    }

    /// Pairs a model with a valid shot whose load options it [matches](LoadedModel::matches).
    pub fn new(loaded: Arc<LoadedModel>, shot: &Shot, warnings: Arc<Warnings>, deadline: Deadline) -> Result<Self> {
        let mut shot = game_view::adapt_shot(&*loaded.model, shot);
        if loaded.model.is_portrait() && !shot.places_camera() {
            shot.view = Some(View::Portrait);
        }
        let mut renderer = Self { loaded, shot, model_units_per_shot_unit: 1.0, warnings, deadline };
        // Scaling the model to the shot's height is the same as scaling the shot's lengths to the model.
        if let Some(height) = renderer.shot.height
            && let Some(model_height) = renderer.idle_height()?
        {
            renderer.model_units_per_shot_unit = model_height / height;
            renderer.shot.scale_lengths(renderer.model_units_per_shot_unit);
        }
        Ok(renderer)
    }

    /// Returns the height of the idle pose, or `None` if the pose is empty or flat.
    fn idle_height(&self) -> Result<Option<f32>> {
        let bounds = Bounds::around(self.idle_pose()?.framing_points().iter().copied());
        let height = bounds.map(|bounds| (bounds.max - bounds.min).dot(self.axes().up).abs());
        Ok(height.filter(|&height| height > 0.0))
    }

    pub fn model(&self) -> &dyn Model {
        &*self.loaded.model
    }

    pub fn path(&self) -> &Path {
        &self.loaded.path
    }

    pub fn assets(&self) -> &Assets {
        &self.loaded.assets
    }

    /// Returns the model's axes, with the shot's overrides.
    pub fn axes(&self) -> Axes {
        self.model()
            .axes()
            .with_overrides(self.shot.model_up.map(Axis::vector), self.shot.model_front.map(Axis::vector))
    }

    /// Returns the index of the shot's clip, or `None` for the rest pose. An unknown name gives a warning.
    pub fn clip(&self) -> Option<usize> {
        let model = self.model();
        let Some(name) = &self.shot.clip else {
            return if self.shot.view == Some(View::Portrait) { model.portrait_clip() } else { model.idle_clip() };
        };
        let name = self.shot.resolve_clip_alias(name);
        if let Some(selection) = clips::find(model, name) {
            return selection.index();
        }
        let message = format!("no clip `{name}`, so the default pose was used; {}", clips::describe_available(model));
        self.warnings.add(WarningKind::Fallback, message);
        model.idle_clip()
    }

    /// Returns the pose at the shot's clip and time.
    pub fn pose(&self) -> Result<Box<dyn Pose + '_>> {
        let clip = self.clip();
        self.pose_at(clip, self.shot.time.unwrap_or_else(|| self.model().default_time(clip)))
    }

    /// Returns the pose at the start of the idle clip.
    pub fn idle_pose(&self) -> Result<Box<dyn Pose + '_>> {
        self.pose_at(self.model().idle_clip(), 0.0)
    }

    pub fn pose_at(&self, clip: Option<usize>, time: f64) -> Result<Box<dyn Pose + '_>> {
        let pose = self.model().poses(PoseRequest { clip, times: vec![time] }).next();
        pose.unwrap_or_else(|| Err(Error::internal("the model gave no pose")))
            .map_err(|error| error.in_file(self.path()))
    }

    /// Returns the warnings of both the model and the shot, sorted.
    pub fn all_warnings(&self) -> Vec<Warning> {
        let all: BTreeSet<_> = self.loaded.warnings.to_vec().into_iter().chain(self.warnings.to_vec()).collect();
        all.into_iter().collect()
    }

    /// Warns that there is nothing to draw, unless the format has already said so and why.
    pub fn warn_empty(&self) {
        if !self.loaded.warnings.has(WarningKind::Empty) && !self.warnings.has(WarningKind::Empty) {
            self.warnings.add(WarningKind::Empty, "the model has nothing to draw");
        }
    }

    /// Warns that every frame of an animation or sheet came out blank, and names a direction that would show something.
    pub fn warn_all_frames_blank(&self) {
        let side =
            StillBuilder { renderer: self, explain: false, timings: &mut Timings::default() }.find_visible_side();
        let advice = side.map(|Angles { yaw, pitch }| format!(": try --yaw {yaw} --pitch {pitch}")).unwrap_or_default();
        self.warnings.add(WarningKind::Empty, format!("nothing of the model shows in any frame{advice}"));
    }

    pub fn warn_missing_view(&self, wanted: &str, fallback: &str) {
        self.warnings.add(WarningKind::Fallback, format!("the model has no {wanted} view, so {fallback} was used"));
    }
}
