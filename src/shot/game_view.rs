//! The fixed view of a format's own game.
//!
//! At the game's own size, the format's [`NativeRenderer`] makes the picture. At any other size the rasterizer does,
//! with the game's projection, shading and shadow. This is the only module that calls a native renderer.

use std::borrow::Cow;

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::camera::{self, Angles, DepthRange};
use super::framing::CameraSource;
use super::options::Projection;
use super::{FrameCamera, PreparedFrame, Renderer, Shot};
use crate::raster::Samples;
use crate::scene::{
    DrawList, DrawOptions, Error, GameCamera, IRect, Model, NativeFrame, NativeRenderer, NativeTarget, Pose, Result,
    Size, TRANSPARENT, View, limits,
};

/// The depth range of a native picture, in pixels from the model's origin.
const NATIVE_DEPTH: DepthRange = DepthRange { near: -1024.0, far: 1024.0 };

/// Returns whether the model is shown in its game's view. Its frames then include the game's ground shadow.
pub fn is_active(renderer: &Renderer) -> bool {
    renderer.model().game_projection().is_some()
}

/// Returns whether the shot asks for the game's view at the game's own size: one pixel per unit.
pub fn is_native_size(renderer: &Renderer) -> bool {
    let shot = &renderer.shot;
    let is_unscaled = shot.size.is_none() && shot.zoom.is_none() && shot.finish.margin.is_none();
    is_active(renderer)
        && is_unscaled
        && !shot.finish.needs_geometry()
        && !shot.composition.changes_parts()
        && shot.projection == Some(Projection::FITTED_ORTHOGRAPHIC)
}

/// Returns the shot with the fixed pitch and the orthographic projection of the game's view, if the model is in it.
pub(super) fn adapt_shot(model: &dyn Model, shot: &Shot) -> Shot {
    let mut shot = shot.clone();
    if model.game_projection().is_some() {
        shot.yaw.get_or_insert(0.0);
        shot.pitch = Some(0.0);
        shot.projection = Some(Projection::Orthographic { half_height: shot.fixed_half_height() });
    }
    shot
}

/// Returns the rotation into view space, which in the game's view may also shear.
pub fn view_rotation(renderer: &Renderer, angles: Angles) -> Mat3 {
    match renderer.model().game_projection() {
        Some(projection) => projection * camera::model_rotation(renderer.axes(), angles.yaw),
        None => angles.view_from_world(renderer.axes()),
    }
}

/// Returns the points to keep in view: the pose's own, and those of the game's shadow.
pub fn framing_points(pose: &dyn Pose, yaw: f32) -> Cow<'_, [Vec3]> {
    match pose.native_renderer() {
        Some(native) => [pose.framing_points(), &native.shadow_points(yaw)].concat().into(),
        None => pose.framing_points().into(),
    }
}

fn native_renderer(pose: &dyn Pose) -> Result<&dyn NativeRenderer> {
    pose.native_renderer().ok_or_else(|| Error::internal("the game's view has no renderer"))
}

/// Returns the pixels that the game's own picture of a pose covers, measured from the model's origin.
pub fn native_rect(pose: &dyn Pose, yaw: f32) -> Result<IRect> {
    Ok(native_renderer(pose)?.rect(yaw))
}

/// Returns the camera of the game's own picture of a pose, or `None` if the pose is empty.
pub(super) fn native_camera_for(renderer: &Renderer, pose: &dyn Pose, yaw: f32) -> Result<Option<FrameCamera>> {
    if pose.framing_points().is_empty() {
        return Ok(None);
    }
    native_camera(renderer, native_rect(pose, yaw)?, yaw).map(Some)
}

/// Returns a camera with one pixel per unit that shows exactly `rect`.
pub(super) fn native_camera(renderer: &Renderer, rect: IRect, yaw: f32) -> Result<FrameCamera> {
    let half_size = (rect.max - rect.min).as_vec2() / 2.0;
    let centre = (rect.max + rect.min).as_vec2() / 2.0;
    let to_centre = Mat4::from_translation((centre * Vec2::new(-1.0, 1.0)).extend(0.0));
    let view = View {
        view_from_world: to_centre * Mat4::from_mat3(view_rotation(renderer, Angles::level(yaw))),
        clip_from_view: camera::orthographic(half_size, NATIVE_DEPTH),
    };
    native_camera_with_view(view, rect, yaw)
}

/// Wraps a view that has one pixel per unit and shows exactly `rect`, so that the game's renderer draws it.
pub fn native_camera_with_view(view: View, rect: IRect, yaw: f32) -> Result<FrameCamera> {
    let sides = (rect.max - rect.min).as_uvec2();
    limits::GAME_PICTURE_SIDE.check(sides.max_element() as usize).map_err(|error| error.context("give a --size"))?;
    let size = Size::new(sides.x as usize, sides.y as usize)?;
    Ok(FrameCamera { view, size, yaw, aim: Vec3::ZERO, source: CameraSource::Native(rect) })
}

/// Builds a pose's draw list, with the game's shading and shadow if it is in the game's view.
pub(super) fn draw_list(pose: &dyn Pose, camera: &FrameCamera, options: &DrawOptions) -> Result<DrawList> {
    let Some(native) = pose.native_renderer() else { return pose.draw(&camera.view, options) };
    let is_native = matches!(camera.source, CameraSource::Native(_));
    native.draw_list(GameCamera { yaw: camera.yaw, is_native }, &camera.view, options)
}

/// Renders a frame with the game's own renderer. Returns `None` if the frame is one for the rasterizer.
pub(super) fn render_native(frame: &PreparedFrame<'_>) -> Result<Option<NativeFrame>> {
    let CameraSource::Native(rect) = frame.camera.source else { return Ok(None) };
    frame.renderer.deadline.check()?;
    let shot = &frame.renderer.shot;
    let target = NativeTarget {
        yaw: frame.camera.yaw,
        rect,
        background: if shot.finish.backdrop.is_some() { TRANSPARENT } else { shot.flat_background() },
        antialias: shot.samples != Samples::One,
        list: &frame.list,
        view: &frame.camera.view,
    };
    native_renderer(frame.pose)?.render(&target, &frame.options).map(Some)
}
