//! One camera that circles a model, fitted so that every frame stays in view.

use glam::{Mat3, Mat4, Vec3};

use super::camera::{self, Angles};
use super::fit::CameraFit;
use super::framing::CameraSource;
use super::{FrameCamera, Renderer, game_view};
use crate::scene::{Bounds, CameraMotion, IRect, Pose, Result, Size, View};

/// The shot's camera, which can be turned about a pivot.
#[derive(Clone, Copy)]
pub struct Orbit<'r> {
    renderer: &'r Renderer,
    /// The camera before any turning.
    start: FrameCamera,
    pivot: Vec3,
}

/// The space that the model fills in some frames. [`Orbit::measure`] gives one frame's, and [`Orbit::fit`] takes the
/// union of all.
pub struct OrbitExtent {
    fit: CameraFit,
    /// The pixels that the game's own renderer covers, if it draws the frames.
    native_rect: Option<IRect>,
}

impl OrbitExtent {
    pub fn merge(&mut self, other: &Self) {
        self.fit.merge(&other.fit);
        self.native_rect = self.native_rect.into_iter().chain(other.native_rect).reduce(IRect::union);
    }
}

impl<'r> Orbit<'r> {
    /// Starts from the shot's camera for a pose. Returns `None` if there is nothing to aim at.
    pub fn new(renderer: &'r Renderer, pose: &dyn Pose) -> Result<Option<Self>> {
        let Some(start) = FrameCamera::for_pose(renderer, pose, Angles::of(&renderer.shot))? else { return Ok(None) };
        let pivot = renderer.shot.target.or_else(|| match start.source {
            CameraSource::Model(camera) if camera.motion == CameraMotion::Orbit => Some(camera.target),
            CameraSource::Model(camera) => Some(camera.eye),
            _ => Bounds::around(pose.framing_points().iter().copied()).map(Bounds::centre),
        });
        Ok(pivot.map(|pivot| Self { renderer, start, pivot }))
    }

    pub fn size(&self) -> Size {
        self.start.size
    }

    /// Returns the extent into which each frame's is merged, or `None` if the camera is fixed and needs no fitting.
    pub fn initial_extent(&self) -> Option<OrbitExtent> {
        let fit = CameraFit::new(&self.renderer.shot, self.pivot);
        match self.start.source {
            CameraSource::Fitted => Some(OrbitExtent { fit, native_rect: None }),
            CameraSource::Native(rect) => Some(OrbitExtent { fit, native_rect: Some(rect) }),
            CameraSource::Exact | CameraSource::Model(_) => None,
        }
    }

    /// Returns the extent of a pose when the camera has turned by `degrees`.
    pub fn measure(&self, pose: &dyn Pose, degrees: f32) -> Result<OrbitExtent> {
        let yaw = self.start.yaw + degrees;
        let mut fit = CameraFit::new(&self.renderer.shot, self.pivot);
        if let CameraSource::Native(_) = self.start.source {
            return Ok(OrbitExtent { fit, native_rect: Some(game_view::native_rect(pose, yaw)?) });
        }
        let rotation = self.view_rotation() * self.model_rotation(degrees);
        fit.include(rotation, &self.renderer.framing_points(pose, rotation, yaw, None));
        Ok(OrbitExtent { fit, native_rect: None })
    }

    /// Moves the camera back, or enlarges a native picture, until `extent` is in view.
    pub fn fit(&mut self, extent: &OrbitExtent) -> Result<()> {
        if let Some(rect) = extent.native_rect {
            self.start = game_view::native_camera(self.renderer, rect, self.start.yaw)?;
        } else if let Some(view) = extent.fit.view(&self.renderer.shot, self.view_rotation()) {
            self.start = FrameCamera { view, ..self.start }.with_margin(&self.renderer.shot);
        }
        Ok(())
    }

    /// Returns the camera for a pose after turning by `degrees`.
    pub fn camera(&self, pose: &dyn Pose, degrees: f32) -> Result<FrameCamera> {
        let start = self.start;
        let yaw = start.yaw + degrees;
        match start.source {
            CameraSource::Model(camera) if camera.motion == CameraMotion::Animated => {
                Ok(FrameCamera::for_pose(self.renderer, pose, Angles::of(&self.renderer.shot))?.unwrap_or(start))
            }
            _ if degrees == 0.0 => Ok(start),
            CameraSource::Native(rect) => game_view::native_camera(self.renderer, rect, yaw),
            _ => {
                let about_pivot = Mat4::from_translation(self.pivot)
                    * Mat4::from_mat3(self.model_rotation(degrees))
                    * Mat4::from_translation(-self.pivot);
                let view = View { view_from_world: start.view.view_from_world * about_pivot, ..start.view };
                Ok(FrameCamera { view, yaw, ..start })
            }
        }
    }

    fn view_rotation(&self) -> Mat3 {
        game_view::view_rotation(self.renderer, Angles::of(&self.renderer.shot))
    }

    fn model_rotation(&self, degrees: f32) -> Mat3 {
        camera::model_rotation(self.renderer.axes(), degrees)
    }
}
