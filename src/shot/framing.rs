//! Chooses the camera for one frame: the model's own, the shot's exact one, or one fitted to the pose.

use glam::{Mat3, Mat4, Vec3};

use super::camera::{self, Angles};
use super::fit::{self, CameraFit};
use super::options::View as NamedView;
use super::{Overlay, Renderer, Shot, game_view};
use crate::scene::{Bounds, Camera, CameraMotion, IRect, Pose, Result, Size, View, Viewpoint};

/// The camera and picture size of one frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameCamera {
    pub view: View,
    pub size: Size,
    /// The camera's angle around the model, in degrees.
    pub yaw: f32,
    /// The point that it was aimed at, before it was centred or cropped.
    pub(super) aim: Vec3,
    pub(super) source: CameraSource,
}

/// Where a frame's camera came from.
#[derive(Clone, Copy, Debug)]
pub(super) enum CameraSource {
    /// It was fitted around the model.
    Fitted,
    /// The shot gave its position.
    Exact,
    /// The model stores or computes it.
    Model(Camera),
    /// It is the game's view at the game's own size, covering these pixels around the model's origin.
    Native(IRect),
}

impl FrameCamera {
    /// Wraps a view that was fitted around the model.
    pub fn fitted(view: View, size: Size, yaw: f32) -> Self {
        Self { view, size, yaw, aim: Vec3::ZERO, source: CameraSource::Fitted }
    }

    /// Chooses the shot's camera for a pose. Returns `None` if there is nothing to aim at.
    pub fn for_pose(renderer: &Renderer, pose: &dyn Pose, angles: Angles) -> Result<Option<Self>> {
        let shot = &renderer.shot;
        if game_view::is_native_size(renderer) {
            return game_view::native_camera_for(renderer, pose, angles.yaw);
        }
        if let Some(camera) = model_camera(renderer, pose)? {
            let view = camera::from_model_camera(shot, renderer.axes(), camera)?;
            let source = CameraSource::Model(camera);
            return Ok(Some(Self { view, size: shot.size_or_default(), yaw: angles.yaw, aim: camera.target, source }));
        }
        if shot.eye.is_some() && shot.target.is_some() {
            // Asking for the framing points would make a format load parts that this camera may never see.
            return Self::for_points(renderer, &[], angles);
        }
        if shot.overlays.contains(&Overlay::Bounds)
            && let Some(bounds) = pose.bounds()
        {
            return Self::for_points(renderer, &bounds.corners(), angles);
        }
        if shot.eye.is_some() {
            return Self::for_points(renderer, &game_view::framing_points(pose, angles.yaw), angles);
        }
        let rotation = game_view::view_rotation(renderer, angles);
        Self::for_points(renderer, &renderer.framing_points(pose, rotation, angles.yaw, None), angles)
    }

    /// Aims the shot's exact camera at some points, or else fits a camera to them.
    pub fn for_points(renderer: &Renderer, points: &[Vec3], angles: Angles) -> Result<Option<Self>> {
        let shot = &renderer.shot;
        let size = shot.size_or_default();
        let centre = Bounds::around(points.iter().copied()).map(Bounds::centre);
        let Some(target) = shot.target.or(centre) else { return Ok(None) };
        if let Some(eye) = shot.eye {
            let view = camera::look_at(shot, renderer.axes(), eye, target)?;
            return Ok(Some(Self { view, size, yaw: angles.yaw, aim: target, source: CameraSource::Exact }));
        }
        let rotation = game_view::view_rotation(renderer, angles);
        let mut fit = CameraFit::new(shot, target);
        fit.include(rotation, points);
        Ok(fit.view(shot, rotation).map(|view| Self { aim: target, ..Self::fitted(view, size, angles.yaw) }))
    }

    /// Returns the cameras that show a model mirrored: this one and, if it was fitted, one that is fitted anew.
    pub fn mirrored(self, renderer: &Renderer, pose: &dyn Pose, mirror: Mat4) -> Vec<Self> {
        let view_from_world = self.view.view_from_world * mirror;
        let mut views = vec![View { view_from_world, ..self.view }];
        if self.is_fitted() {
            let rotation = Mat3::from_mat4(view_from_world);
            let mut fit = CameraFit::new(&renderer.shot, self.aim);
            fit.include(rotation, pose.framing_points());
            views.extend(fit.view(&renderer.shot, rotation));
        }
        views.into_iter().map(|view| Self { view, ..self }).collect()
    }

    pub fn is_fitted(&self) -> bool {
        matches!(self.source, CameraSource::Fitted)
    }

    /// Returns the camera with the shot's margin, if it was fitted.
    pub(super) fn with_margin(self, shot: &Shot) -> Self {
        match (self.source, shot.finish.margin) {
            (CameraSource::Fitted, Some(margin)) if shot.fixed_half_height().is_none() => {
                Self { view: fit::with_margin(&self.view, margin), ..self }
            }
            _ => self,
        }
    }

    /// Returns whether the camera is in a room or on a route.
    pub(super) fn is_inside_model(&self) -> bool {
        matches!(self.source, CameraSource::Model(camera) if camera.motion != CameraMotion::Orbit)
    }

    /// Returns whether the camera was placed to see the whole model from outside.
    pub(super) fn surrounds_model(&self) -> bool {
        matches!(self.source, CameraSource::Fitted | CameraSource::Native(_))
    }
}

/// Returns the model's own camera for the shot's view. A view that the model lacks gives a warning.
fn model_camera(renderer: &Renderer, pose: &dyn Pose) -> Result<Option<Camera>> {
    let or_warn = |name: &str, camera: Option<Camera>| {
        if camera.is_none() {
            renderer.warn_missing_view(name, "three-quarter");
        }
        camera
    };
    Ok(match renderer.shot.view {
        None if renderer.shot.eye.is_none() => pose.camera(Viewpoint::Default)?,
        Some(NamedView::Portrait) => or_warn("portrait", pose.camera(Viewpoint::Portrait)?),
        Some(NamedView::Room(group)) => or_warn("room", pose.camera(Viewpoint::Room(group))?),
        Some(NamedView::Cab) => or_warn("cab", pose.camera(Viewpoint::Cab)?),
        Some(NamedView::Game) if !game_view::is_active(renderer) => or_warn("game", None),
        _ => None,
    })
}
