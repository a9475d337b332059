//! A loaded model paired with a shot.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};

use super::camera::{self, Angles};
use super::options::View;
use super::still_builder::StillBuilder;
use super::studio_setup;
use super::{Composed, LoadOptions, LoadedModel, Shot, Timings, game_view, preset_camera};
use crate::assets::{Assets, Store};
use crate::compose::clip_lookup;
use crate::scene::{
    self, Axes, Bounds, Deadline, Error, Light, Model, Pose, PoseRequest, Result, Warning, WarningKind, Warnings,
};
use crate::studio::{Look, Studio, key_light};

/// A loaded model and the shot to render it with. Every product starts from one.
#[derive(Clone)]
pub struct Renderer {
    pub loaded: Arc<LoadedModel>,
    pub composed: Composed,
    /// The shot, with its lengths converted to the model's units.
    pub shot: Shot,
    /// The model's own height divided by the `height` that a plan gives it, or 1 if the plan gives none.
    ///
    /// Multiplying a length of the shot, as the user wrote it, by this converts it to the model's units.
    pub model_units_per_shot_unit: f32,
    /// The warnings that concern this shot, as opposed to the model itself.
    pub warnings: Arc<Warnings>,
    pub deadline: Deadline,
    /// What is added round the model, if the shot asks for anything.
    pub studio: Option<Arc<Studio>>,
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
        if let Some(preset) = shot.finish.preset {
            preset.apply(&mut shot, &*loaded.model)?;
        }
        let composed = Composed::new(&loaded, &shot, &warnings)?;
        let mut renderer =
            Self { loaded, composed, shot, model_units_per_shot_unit: 1.0, warnings, deadline, studio: None };
        if let Some(preset) = renderer.shot.finish.preset {
            preset_camera::choose(&mut renderer, preset)?;
        } else if renderer.model().is_portrait() && !renderer.shot.places_camera() {
            renderer.shot.view = Some(View::Portrait);
        }
        // Scaling the model to the shot's height is the same as scaling the shot's lengths to the model.
        if let Some(height) = renderer.shot.height
            && let Some(model_height) = renderer.idle_height()?
        {
            renderer.model_units_per_shot_unit = model_height / height;
            renderer.shot.scale_lengths(renderer.model_units_per_shot_unit);
        }
        renderer.studio = studio_setup::build(&renderer)?.map(Arc::new);
        Ok(renderer)
    }

    /// Returns a renderer for a model that was composed of this one and others. The shot must place the camera.
    pub fn for_model(&self, model: Arc<dyn Model>, shot: &Shot) -> Result<Self> {
        let mut shot = shot.clone();
        if let Some(preset) = shot.finish.preset {
            preset.apply(&mut shot, &*model)?;
        }
        let mut renderer =
            Self { composed: Composed::plain(model), shot, model_units_per_shot_unit: 1.0, ..self.clone() };
        renderer.studio = studio_setup::build(&renderer)?.map(Arc::new);
        Ok(renderer)
    }

    /// Returns the light for a view.
    pub fn light(&self, view: &scene::View) -> Light {
        let default = match self.shot.finish.look() {
            Look::Game => self.model().light(),
            Look::Studio => Some(key_light(view, self.axes().up)),
        };
        camera::light(&self.shot, view, default)
    }

    /// Returns the points that a fitted camera with this rotation must keep in view: the pose's, and its shadow's.
    ///
    /// `light` replaces the shot's light.
    pub fn framing_points<'p>(
        &self,
        pose: &'p dyn Pose,
        rotation: Mat3,
        yaw: f32,
        light: Option<Light>,
    ) -> Cow<'p, [Vec3]> {
        let mut points = game_view::framing_points(pose, yaw);
        if let Some(studio) = self.shadow_studio() {
            let view = scene::View { view_from_world: Mat4::from_mat3(rotation), clip_from_view: Mat4::IDENTITY };
            let to_light = light.unwrap_or_else(|| self.light(&view)).direction;
            points.to_mut().extend(studio.shadow_outline(&pose.body_points(), &view, to_light));
        }
        points
    }

    /// Returns the studio, if it casts a shadow on the ground that a fitted camera must keep in view.
    pub fn shadow_studio(&self) -> Option<&Studio> {
        let may_cut_shadow = self.shot.is_unit_picture() || !self.shot.composition.focus.is_empty();
        self.studio.as_deref().filter(|studio| studio.has_shadow() && !may_cut_shadow)
    }

    /// Returns the height of the idle pose, or `None` if the pose is empty or flat.
    fn idle_height(&self) -> Result<Option<f32>> {
        let bounds = Bounds::around(self.idle_pose()?.framing_points().iter().copied());
        let height = bounds.map(|bounds| (bounds.max - bounds.min).dot(self.axes().up).abs());
        Ok(height.filter(|&height| height > 0.0))
    }

    pub fn model(&self) -> &dyn Model {
        &*self.composed.model
    }

    pub fn path(&self) -> &Path {
        &self.loaded.path
    }

    pub fn assets(&self) -> &Assets {
        &self.loaded.assets
    }

    /// Returns the model's axes, with the shot's overrides.
    pub fn axes(&self) -> Axes {
        self.shot.axes_of(self.model())
    }

    /// Returns the index of the shot's clip, or `None` for the rest pose. An unknown name gives a warning.
    pub fn clip(&self) -> Option<usize> {
        let model = self.model();
        let Some(name) = &self.shot.clip else {
            return if self.shot.view == Some(View::Portrait) { model.portrait_clip() } else { model.idle_clip() };
        };
        if let Some(selection) = self.composed.find_clip(&self.shot, name) {
            return selection.index();
        }
        self.warnings.add(WarningKind::Fallback, clip_lookup::describe_miss(model, self.shot.resolve_clip_alias(name)));
        model.idle_clip()
    }

    /// Returns the pose at the shot's clip and time.
    pub fn pose(&self) -> Result<Box<dyn Pose + '_>> {
        self.pose_at(self.clip(), self.time())
    }

    /// Returns the shot's time, or the model's default for its clip.
    pub fn time(&self) -> f64 {
        self.shot.time.or(self.shot.default_time).unwrap_or_else(|| self.model().default_time(self.clip()))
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
