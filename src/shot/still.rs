//! One picture of a subject.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use glam::Vec3;

use super::camera::{self, Bearing};
use super::fit::{self, Fit};
use super::game;
use super::options::{Lens, NamedView};
use super::overlay::{self, Overlay, Strokes};
use super::renderer::Renderer;
use crate::raster::{self, Aovs, Target};
use crate::scene::{
    Bounds, Camera, DrawList, DrawOptions, Fragment, Frame, IRect, Pose, Result, Size, View, Viewpoint, WarningKind,
};

/// A frame, and what it was made from.
pub struct Still {
    pub frame: Frame,
    pub list: DrawList,
    pub view: View,
    pub target: Target,
    /// What `--overlay` wants drawn over the frame.
    pub strokes: Vec<Strokes>,
    /// If a format painted the frame itself, the fragments that it recorded, by pixel.
    pub(super) painted: Option<Vec<crate::scene::PixelFragment>>,
}

impl Still {
    /// Every fragment at one pixel, in draw order, whatever became of it.
    pub fn trace(&self, [x, y]: [usize; 2]) -> Result<Vec<Fragment>> {
        let Some(painted) = &self.painted else { return raster::trace(&self.list, &self.view, &self.target, [x, y]) };
        let wanted = y * self.frame.size.width() + x;
        Ok(painted.iter().filter(|own| own.pixel == wanted).map(|own| own.fragment).collect())
    }

    /// Where the model's origin is, in pixels from the top left corner, to a sixteenth.
    pub fn origin(&self) -> Option<[f32; 2]> {
        let clip = self.view.clip_from_world().w_axis;
        let size = self.frame.size;
        let across = |share: f32, side: usize| ((share / clip.w + 1.0) * 8.0 * side as f32).round() / 16.0;
        (clip.w > 0.0).then(|| [across(clip.x, size.width()), across(-clip.y, size.height())])
    }
}

/// Where a pose goes in the picture.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub view: View,
    /// How far the camera is round from the front.
    pub yaw: f32,
    /// For a picture that the format paints itself.
    pub extent: Option<IRect>,
    /// The model's own camera, if the view is that.
    pub own: Option<Camera>,
}

/// Where a job's time went, summed over its threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    pub load: Duration,
    pub pose: Duration,
    pub raster: Duration,
    pub encode: Duration,
}

impl std::ops::AddAssign for Timings {
    fn add_assign(&mut self, other: Self) {
        self.load += other.load;
        self.pose += other.pose;
        self.raster += other.raster;
        self.encode += other.encode;
    }
}

impl Timings {
    /// Runs `work`, and adds the time that it took to `total`.
    pub fn measure<R>(total: &mut Duration, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = work();
        *total += start.elapsed();
        result
    }
}

impl Renderer {
    /// `None`, with a warning, if the model has nothing to draw. With `explain`, the frame records
    /// its faces and the list keeps what the rules dropped.
    pub fn still(&self, explain: bool, timings: &mut Timings) -> Result<Option<Still>> {
        let pose = Timings::measure(&mut timings.pose, || self.pose());
        let still = pose
            .and_then(|pose| self.frame_pose(&*pose, explain, timings))
            .map_err(|error| error.in_file(&self.path))?;
        if still.is_none() {
            self.warn_of_emptiness();
        }
        Ok(still)
    }

    pub(super) fn warn_of_emptiness(&self) {
        // The format may have said so already, and why.
        if !self.warnings.has(WarningKind::Empty) {
            self.warnings.add(WarningKind::Empty, "the model has nothing to draw");
        }
    }

    pub(super) fn warn_of_lacking_view(&self, name: &str, instead: &str) {
        self.warnings.add(WarningKind::Fallback, format!("the model has no {name} view, so {instead} was used"));
    }

    pub(super) fn target(&self, size: Size) -> Target {
        Target {
            background: self.shot.background,
            deadline: self.assets.store().deadline,
            ..Target::new(size, self.shot.samples)
        }
    }

    /// The model's own camera for the shot's view. One that is asked for and lacking gets a warning.
    fn own_camera(&self, pose: &dyn Pose) -> Result<Option<Camera>> {
        let (viewpoint, name) = match self.shot.view {
            None if self.shot.eye.is_none() => return pose.camera(Viewpoint::Default),
            Some(NamedView::Portrait) => (Some(Viewpoint::Portrait), "portrait"),
            Some(NamedView::Room(number)) => (Some(Viewpoint::Room(number)), "room"),
            Some(NamedView::Game) if self.model.game_projection().is_none() => (None, "game"),
            _ => return Ok(None),
        };
        let camera = viewpoint.map_or(Ok(None), |viewpoint| pose.camera(viewpoint))?;
        if camera.is_none() {
            self.warn_of_lacking_view(name, "three-quarter");
        }
        Ok(camera)
    }

    fn frame_pose(&self, pose: &dyn Pose, explain: bool, timings: &mut Timings) -> Result<Option<Still>> {
        let shot = &self.shot;
        let Some(placement) = Timings::measure(&mut timings.pose, || self.place(pose, Bearing::of(shot)))? else {
            return Ok(None);
        };
        let mut still = self.draw(pose, placement, explain, timings)?;
        let mut painted = fit::painted_area(&still.frame, shot.background);

        // A one-sided model may have its back to the default view.
        let Bearing { yaw, pitch } = Bearing::of(shot);
        let free_to_move = placement.own.is_none()
            && shot.eye.is_none()
            && shot.view.is_none()
            && shot.yaw.is_none()
            && shot.pitch.is_none();
        for (yaw, pitch) in [(yaw + 180.0, pitch), (yaw, -pitch), (yaw + 180.0, -pitch)] {
            if let (None, true) = (painted, free_to_move)
                && let Some(placement) = self.place(pose, Bearing { yaw, pitch })?
            {
                let other = self.draw(pose, placement, explain, timings)?;
                painted = fit::painted_area(&other.frame, shot.background);
                if painted.is_some() {
                    still = other;
                }
            }
        }

        let scale_is_fixed = shot.eye.is_some()
            || placement.own.is_some()
            || placement.extent.is_some()
            || shot.zoom.is_some()
            || matches!(shot.lens, Some(Lens::Orthographic(Some(_))));
        if painted.is_none() {
            self.warnings.add(WarningKind::Empty, "nothing of the model shows in this view");
        }
        // A subject of a few pixels is measured too roughly for one crop to be right.
        for _ in 0..if scale_is_fixed || shot.overlays.contains(&Overlay::Bounds) { 0 } else { 2 } {
            let Some(view) = painted.and_then(|area| fit::tightened(&still.view, area)) else { break };
            still = self.draw(pose, Placement { view, ..placement }, explain, timings)?;
            painted = fit::painted_area(&still.frame, shot.background);
        }
        Ok(Some(still))
    }

    /// Like [`Renderer::still`], but a model whose faces are all dropped is framed by those.
    pub fn still_to_explain(&self) -> Result<Option<Still>> {
        let timings = &mut Timings::default();
        if let Some(still) = self.still(true, timings)? {
            return Ok(Some(still));
        }
        let pose = self.pose()?;
        let corners = pose.bounds().map(Bounds::corners);
        let view = self.view_of(corners.as_ref().map_or(&[], |corners| corners), Bearing::of(&self.shot))?;
        let yaw = Bearing::of(&self.shot).yaw;
        view.map(|view| self.draw(&*pose, Placement { view, yaw, extent: None, own: None }, true, timings)).transpose()
    }

    pub fn size(&self) -> Size {
        self.shot.size.unwrap_or(Size::DEFAULT)
    }

    /// `None` if there is nothing to aim at.
    pub(super) fn place(&self, pose: &dyn Pose, bearing: Bearing) -> Result<Option<Placement>> {
        let yaw = bearing.yaw;
        if let Some(painter) = pose.native_renderer().filter(|_| self.is_painted()) {
            return Ok((!pose.framing_points().is_empty()).then(|| self.painted_placement(painter.rect(yaw), yaw)));
        }
        if let Some(own) = self.own_camera(pose)? {
            let view = camera::stored(&self.shot, self.axes(), own, self.size().aspect())?;
            return Ok(Some(Placement { view, yaw, extent: None, own: Some(own) }));
        }
        Ok(self.view(pose, bearing)?.map(|view| Placement { view, yaw, extent: None, own: None }))
    }

    /// The exact camera, or one fitted to the pose.
    fn view(&self, pose: &dyn Pose, bearing: Bearing) -> Result<Option<View>> {
        if self.shot.eye.is_some() && self.shot.target.is_some() {
            // Asking for the subject would make a format load what this camera may never see.
            return self.view_of(&[], bearing);
        }
        match self.shot.overlays.contains(&Overlay::Bounds).then(|| pose.bounds()).flatten() {
            Some(bounds) => self.view_of(&bounds.corners(), bearing),
            None => self.view_of(&self.framed(pose, bearing.yaw), bearing),
        }
    }

    /// The points to keep in view: the subject, and in the game's view its shadow.
    pub(super) fn framed<'p>(&self, pose: &'p dyn Pose, yaw: f32) -> Cow<'p, [Vec3]> {
        match pose.native_renderer() {
            Some(painter) => [pose.framing_points(), &painter.shadow_points(yaw)].concat().into(),
            None => pose.framing_points().into(),
        }
    }

    fn view_of(&self, subject: &[Vec3], bearing: Bearing) -> Result<Option<View>> {
        let shot = &self.shot;
        let aspect = self.size().aspect();
        let centre = || Bounds::around(subject.iter().copied()).map(Bounds::centre);
        if let Some(eye) = shot.eye {
            return shot
                .target
                .or_else(centre)
                .map(|target| camera::exact(shot, self.axes(), eye, target, aspect))
                .transpose();
        }
        Ok(centre().and_then(|pivot| {
            let mut fit = Fit::new(shot, aspect, pivot);
            let rotation = self.orientation(bearing);
            fit.include(rotation, subject);
            fit.view(shot, rotation)
        }))
    }

    pub fn draw(&self, pose: &dyn Pose, placement: Placement, explain: bool, timings: &mut Timings) -> Result<Still> {
        let shot = &self.shot;
        let view = placement.view;
        let (explain, record_dropped) = (explain || !shot.overlays.is_empty(), explain);

        let light = (!shot.unlit).then(|| camera::lamp(shot, &view, self.model.light()));
        let is_fitted = shot.eye.is_none() && placement.own.is_none();
        let look = DrawOptions { light, filter: shot.filter, is_fitted, explain, record_dropped };
        let list = Timings::measure(&mut timings.pose, || {
            game::draw_list(
                pose,
                &view,
                crate::scene::GameCamera { yaw: placement.yaw, is_native: placement.extent.is_some() },
                &look,
            )
        })?;
        self.assets.check_memory()?;
        let mut still = if let Some(extent) = placement.extent {
            self.paint(pose, (extent, view, placement.yaw), list, &look, timings)?
        } else {
            let aovs = Aovs { faces: explain, depth: explain, ..Aovs::default() };
            let target = Target { aovs, ..self.target(self.size()) };
            let frame = Timings::measure(&mut timings.raster, || game::render_with_shadows(&list, &view, &target))?;
            Still { frame, list, view, target, strokes: Vec::new(), painted: None }
        };
        if !shot.overlays.is_empty() {
            still.strokes = overlay::strokes(&shot.overlays, &still, pose.bounds());
        }
        Ok(still)
    }
}
