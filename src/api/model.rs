//! A loaded model, and everything that can be made from it.

use std::fmt;
use std::path::Path;

use super::{Loader, Picture, Turntable};
use crate::explain::compare::Tolerance;
use crate::explain::{Explanation, Query, Subject, explain};
use crate::output::drawing::with_overlays;
use crate::scene::{Deadline, Interrupt, Result, Warning};
use crate::shot::{ChosenShot, Info, Renderer, Shot, Still, Timings, describe};
use crate::turntable::TurntableOptions;

/// A model with its textures, ready to be rendered any number of times and from any number of threads.
///
/// A model remembers the shot that it was opened with, and can be rendered with any other. A clone shares the model.
///
/// Most options cost nothing to change. The model is loaded again, for that one call, if a shot differs from the first
/// in a *load option*: `root`, `assets`, `set`, `disable-rule`, `team`, whether the view is the game's or a
/// portrait, whether there is a preset or the studio look, or the `eye` of an OpenBVE model. Its textures still come from the loader's cache.
#[derive(Clone)]
pub struct Model {
    loader: Loader,
    /// The model with the shot that it was opened for.
    renderer: Renderer,
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.renderer.path()).finish()
    }
}

impl Model {
    pub(super) fn new(loader: Loader, renderer: Renderer) -> Self {
        Self { loader, renderer }
    }

    /// Loads a model from the disk with a new [`Loader`]. To open several models, share one loader instead.
    ///
    /// # Errors
    ///
    /// See [`Loader::open`].
    pub fn open(path: impl AsRef<Path>, shot: &Shot) -> Result<Self> {
        Loader::new().open(path, shot)
    }

    /// Returns the problems that have been found so far, in the model and in the shot that it was opened with.
    ///
    /// A WMO's groups, textures and doodads are read when a call first needs them. A problem in one of those files then
    /// belongs to the model, and every later result repeats it. A problem with another shot is only on its result.
    ///
    /// ```
    /// let shot = polykiln::Shot::default().clip("fly");
    /// let model = polykiln::Model::open("golden/samples/x/koi.x", &shot)?;
    /// model.render()?;
    /// assert_eq!(model.warnings()[0].kind(), "fallback");
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    pub fn warnings(&self) -> Vec<Warning> {
        self.renderer.all_warnings()
    }

    /// Lists the model's clips, parts and textures. For a WMO, the textures include those that earlier calls read.
    ///
    /// # Errors
    ///
    /// Fails if the model cannot be posed.
    pub fn info(&self) -> Result<Info> {
        describe(&self.renderer)
    }

    /// Renders the shot that the model was opened with. A large picture uses rayon's current thread pool.
    ///
    /// A model with nothing to draw gives the bare background, and a warning.
    ///
    /// # Errors
    ///
    /// Fails if the model cannot be posed, the camera cannot be placed, or the timeout passes.
    pub fn render(&self) -> Result<Picture> {
        render(&Renderer { deadline: self.deadline(), ..self.renderer.clone() })
    }

    /// Renders another shot, as [`Model::render`] does.
    ///
    /// ```
    /// use polykiln::{Model, Shot};
    ///
    /// let shot = Shot::default().size(64, 64);
    /// let model = Model::open("golden/samples/x/koi.x", &shot)?;
    /// let left = model.render_with(&shot.clone().yaw(90.0))?;
    /// let right = model.render_with(&shot.yaw(270.0))?;
    /// assert_ne!(left.rgba(), right.rgba());
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails as [`Model::render`] does, or if the shot is invalid.
    pub fn render_with(&self, shot: &Shot) -> Result<Picture> {
        render(&self.renderer_for(shot, self.deadline())?)
    }

    /// Renders an animation of the model as it turns and plays the shot's clip.
    ///
    /// # Errors
    ///
    /// Fails as [`Model::render_with`] does, if the options are invalid, or if the frames would take over 1 GiB.
    pub fn turntable(&self, shot: &Shot, options: &TurntableOptions) -> Result<Turntable> {
        let renderer = self.renderer_for(shot, self.deadline())?;
        Turntable::render(&renderer, options).map_err(|error| error.in_file(renderer.path()))
    }

    /// Reports which rules drew or dropped each face in a shot and, given a pixel's x and y, what made that pixel.
    ///
    /// ```
    /// let shot = polykiln::Shot::default();
    /// let model = polykiln::Model::open("golden/samples/x/koi.x", &shot)?;
    /// let pixel = model.explain(&shot, Some([128, 128]))?.pixel.unwrap();
    /// assert!(pixel.faces.iter().any(|face| face.status == polykiln::HitStatus::Shown));
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails as [`Model::render_with`] does, if the model has no faces, or if the pixel is outside the picture.
    pub fn explain(&self, shot: &Shot, pixel: Option<[usize; 2]>) -> Result<Explanation> {
        self.explain_query(shot, &Query { pixel, against: None })
    }

    /// Explains a shot, and also names the parts and rules under the pixels in which it differs from `reference` by
    /// more than `levels`. It then finds the [suspects](Explanation::suspects), by drawing the model without each rule.
    ///
    /// A shot without a size takes that of `reference`.
    ///
    /// # Errors
    ///
    /// Fails as [`Model::explain`] does, or if the two pictures differ in size.
    pub fn explain_against(&self, shot: &Shot, reference: &Picture, levels: u8) -> Result<Explanation> {
        let against = Some(reference.as_reference(Tolerance { levels, ..Tolerance::default() }));
        self.explain_query(shot, &Query { pixel: None, against })
    }

    /// Returns the model with another shot. It is loaded again only if that shot needs it to be.
    pub(crate) fn with_shot(&self, shot: &Shot) -> Result<Self> {
        Ok(Self::new(self.loader.clone(), self.renderer_for(shot, self.deadline())?))
    }

    /// Returns the same model, whose calls an interrupt can stop.
    pub(crate) fn with_interrupt(&self, interrupt: Interrupt) -> Self {
        Self::new(self.loader.with_interrupt(interrupt), self.renderer.clone())
    }

    pub(crate) fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    pub(crate) fn explain_query(&self, shot: &Shot, query: &Query<'_>) -> Result<Explanation> {
        let deadline = self.deadline();
        let open = |shot: &Shot| self.renderer_for(shot, deadline);
        explain(Subject { renderer: open(shot)?, shot, open: &open }, query)
    }

    /// Returns the deadline of a call that starts now.
    pub(super) fn deadline(&self) -> Deadline {
        self.loader.deadline()
    }

    pub(super) fn renderer_for(&self, shot: &Shot, deadline: Deadline) -> Result<Renderer> {
        self.loader.renderer(self.renderer.path(), Some(&self.renderer.loaded), shot, deadline)
    }
}

fn render(renderer: &Renderer) -> Result<Picture> {
    let still = Still::render(renderer, &mut Timings::default())?;
    let shot = still.as_ref().map(|still| ChosenShot::of_still(renderer, still));
    let frame = still.map_or_else(|| renderer.shot.blank_frame(), with_overlays);
    Ok(Picture::of_model(frame, renderer).with_shot(shot))
}
