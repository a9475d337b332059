//! One picture of a subject.

use std::time::{Duration, Instant};

use glam::Vec3;

use super::camera::{self, Bearing};
use super::fit::{self, Fit};
use super::options::{Lens, NamedView};
use super::overlay::{self, Overlay, Strokes};
use super::subject::Subject;
use crate::raster::{self, Records, Target};
use crate::scene::{Bounds, Camera, DrawList, Frame, Look, Pose, Result, Size, View, WarningKind};

/// A frame, and what it was made from.
pub struct Still {
    pub frame: Frame,
    pub list: DrawList,
    pub view: View,
    pub target: Target,
    /// What `--overlay` wants drawn over the frame.
    pub strokes: Vec<Strokes>,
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

impl Subject {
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

    /// The model's own camera, if the shot asks for it.
    pub(super) fn own_camera(&self, pose: &dyn Pose) -> Option<Camera> {
        pose.portrait().filter(|_| self.shot.view == Some(NamedView::Portrait))
    }

    pub(super) fn warn_of_absent_view(&self, pose: &dyn Pose) {
        if let (Some(view @ (NamedView::Game | NamedView::Portrait)), None) = (self.shot.view, self.own_camera(pose)) {
            let name = if view == NamedView::Game { "game" } else { "portrait" };
            self.warnings
                .add(WarningKind::Fallback, format!("the model has no {name} view, so three-quarter was used"));
        }
    }

    fn frame_pose(&self, pose: &dyn Pose, explain: bool, timings: &mut Timings) -> Result<Option<Still>> {
        let shot = &self.shot;
        self.warn_of_absent_view(pose);
        let Some(view) = Timings::measure(&mut timings.pose, || self.view(pose, Bearing::of(shot)))? else {
            return Ok(None);
        };
        let mut still = self.draw(pose, view, explain, timings)?;
        let mut painted = fit::painted_area(&still.frame, shot.background);

        // A one-sided model may have its back to the default view.
        let Bearing { yaw, pitch } = Bearing::of(shot);
        let free_to_move = shot.eye.is_none() && shot.view.is_none() && shot.yaw.is_none() && shot.pitch.is_none();
        for (yaw, pitch) in [(yaw + 180.0, pitch), (yaw, -pitch), (yaw + 180.0, -pitch)] {
            if let (None, true) = (painted, free_to_move)
                && let Some(view) = self.view(pose, Bearing { yaw, pitch })?
            {
                still = self.draw(pose, view, explain, timings)?;
                painted = fit::painted_area(&still.frame, shot.background);
            }
        }

        let scale_is_fixed = shot.eye.is_some()
            || self.own_camera(pose).is_some()
            || shot.zoom.is_some()
            || matches!(shot.lens, Some(Lens::Orthographic(Some(_))));
        match painted {
            None => self.warnings.add(WarningKind::Empty, "nothing of the model shows in this view"),
            Some(area) if !scale_is_fixed && !shot.overlays.contains(&Overlay::Bounds) => {
                if let Some(view) = fit::tightened(&still.view, area) {
                    still = self.draw(pose, view, explain, timings)?;
                }
            }
            Some(_) => {}
        }
        Ok(Some(still))
    }

    /// Like [`Subject::still`], but a model whose faces are all dropped is framed by those.
    pub fn still_to_explain(&self) -> Result<Option<Still>> {
        let timings = &mut Timings::default();
        if let Some(still) = self.still(true, timings)? {
            return Ok(Some(still));
        }
        let pose = self.pose()?;
        let corners = pose.bounds().map(Bounds::corners);
        let view = self.view_of(corners.as_ref().map_or(&[], |corners| corners), Bearing::of(&self.shot))?;
        view.map(|view| self.draw(&*pose, view, true, timings)).transpose()
    }

    pub fn size(&self) -> Size {
        self.shot.size.unwrap_or(Size::DEFAULT)
    }

    /// The exact camera, or one fitted to the pose. `None` if there is nothing to aim at.
    pub(super) fn view(&self, pose: &dyn Pose, bearing: Bearing) -> Result<Option<View>> {
        if let Some(own) = self.own_camera(pose) {
            return camera::stored(&self.shot, self.axes(), own, self.size().aspect()).map(Some);
        }
        if self.shot.eye.is_some() && self.shot.target.is_some() {
            // Asking for the subject would make a format load what this camera may never see.
            return self.view_of(&[], bearing);
        }
        match self.shot.overlays.contains(&Overlay::Bounds).then(|| pose.bounds()).flatten() {
            Some(bounds) => self.view_of(&bounds.corners(), bearing),
            None => self.view_of(pose.subject(), bearing),
        }
    }

    fn view_of(&self, subject: &[Vec3], bearing: Bearing) -> Result<Option<View>> {
        let (shot, aspect) = (&self.shot, self.size().aspect());
        let centre = || Bounds::around(subject.iter().copied()).map(Bounds::centre);
        if let Some(eye) = shot.eye {
            return shot
                .target
                .or_else(centre)
                .map(|target| camera::exact(shot, self.axes(), eye, target, aspect))
                .transpose();
        }
        Ok(centre().and_then(|pivot| {
            let (mut fit, rotation) = (Fit::new(shot, aspect, pivot), bearing.view_from_world(self.axes()));
            fit.include(rotation, subject);
            fit.view(shot, rotation)
        }))
    }

    pub fn draw(&self, pose: &dyn Pose, view: View, explain: bool, timings: &mut Timings) -> Result<Still> {
        let shot = &self.shot;
        let explain = explain || !shot.overlays.is_empty();
        let look = Look { light: camera::light(shot, &view), filter: shot.filter, explain };
        let list = Timings::measure(&mut timings.pose, || pose.draw(&view, &look))?;
        let records = Records { faces: explain, depth: explain, ..Records::default() };
        let target = Target { background: shot.background, records, ..Target::new(self.size(), shot.samples) };
        let frame = Timings::measure(&mut timings.raster, || raster::render(&list, &view, &target))?;
        let mut still = Still { frame, list, view, target, strokes: Vec::new() };
        if !shot.overlays.is_empty() {
            still.strokes = overlay::strokes(&shot.overlays, &still, pose.bounds());
        }
        Ok(still)
    }
}
