//! Camera mathematics: orientations, projections and the default light.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::options::{Projection, Shot, View as NamedView};
use crate::scene::{Axes, Camera, CameraMotion, Error, Light, Result, View, unit_rgb};

const DEFAULT_FOV: f32 = 30.0;
/// The pitch at which the three axes are foreshortened equally.
const ISOMETRIC_PITCH: f32 = 35.264_39;
/// The pitch at which a square on the ground appears twice as wide as it is high.
pub const DIMETRIC_PITCH: f32 = 30.0;

/// The direction from the model to the camera, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angles {
    /// The angle around the model, from its front towards its left.
    pub yaw: f32,
    /// The angle above the horizon.
    pub pitch: f32,
}

impl Angles {
    pub const THREE_QUARTER: Self = Self { yaw: 35.0, pitch: 25.0 };

    /// Returns the angles of the shot's view, overridden by its own yaw and pitch.
    pub fn of(shot: &Shot) -> Self {
        let named = match shot.view.unwrap_or(NamedView::ThreeQuarter) {
            _ if shot.view.is_none() => shot.default_angles.unwrap_or(Self::THREE_QUARTER),
            NamedView::Front => Self::level(0.0),
            NamedView::Back => Self::level(180.0),
            NamedView::Left => Self::level(90.0),
            NamedView::Right => Self::level(270.0),
            NamedView::Top => Self { yaw: 0.0, pitch: 90.0 },
            NamedView::Iso => Self { yaw: 45.0, pitch: ISOMETRIC_PITCH },
            NamedView::Dimetric => Self { yaw: 45.0, pitch: DIMETRIC_PITCH },
            NamedView::ThreeQuarter | NamedView::Game | NamedView::Portrait | NamedView::Room(_) | NamedView::Cab => {
                Self::THREE_QUARTER
            }
        };
        Self { yaw: shot.yaw.unwrap_or(named.yaw), pitch: shot.pitch.unwrap_or(named.pitch) }
    }

    /// Returns the angles of a camera on the horizon.
    pub fn level(yaw: f32) -> Self {
        Self { yaw, pitch: 0.0 }
    }

    /// Returns the rotation into view space. It also mirrors if the file is left-handed.
    pub fn view_from_world(self, axes: Axes) -> Mat3 {
        let (sin_yaw, cos_yaw) = sin_cos_degrees(self.yaw);
        let (sin_pitch, cos_pitch) = sin_cos_degrees(self.pitch);
        let model_left = -axes.right_of(axes.front, axes.up);
        let horizontal = axes.front * cos_yaw + model_left * sin_yaw;
        let right = model_left * cos_yaw - axes.front * sin_yaw;
        let up = axes.up * cos_pitch - horizontal * sin_pitch;
        let back = horizontal * cos_pitch + axes.up * sin_pitch;
        Mat3::from_cols(right, up, back).transpose()
    }
}

/// Returns the rotation of a model that is equivalent to increasing the camera's yaw by `degrees`.
pub fn model_rotation(axes: Axes, degrees: f32) -> Mat3 {
    Angles::level(0.0).view_from_world(axes).transpose() * Angles::level(degrees).view_from_world(axes)
}

/// Returns the sine and cosine. They are exact at quarter turns, so that a side view shows no sliver of edge-on faces.
fn sin_cos_degrees(degrees: f32) -> (f32, f32) {
    let (sin, cos) = libm::sincos(f64::from(degrees).rem_euclid(360.0).to_radians());
    let snap_to_zero = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value as f32 };
    (snap_to_zero(sin), snap_to_zero(cos))
}

/// Returns the shot's projection, or the default of its view.
pub fn projection(shot: &Shot) -> Projection {
    match (shot.projection, shot.view) {
        (Some(projection), _) => projection,
        (None, Some(NamedView::Iso | NamedView::Dimetric)) => Projection::FITTED_ORTHOGRAPHIC,
        (None, _) => Projection::Perspective { fov: DEFAULT_FOV },
    }
}

/// Returns the tangent of half a field of view.
pub fn tan_half_fov(degrees: f32) -> f32 {
    libm::tanf(degrees.to_radians() / 2.0)
}

/// Returns the half width and half height of the picture for a half height of 1, after the shot's zoom.
pub fn unit_half_size(shot: &Shot) -> Vec2 {
    Vec2::new(shot.size_or_default().aspect(), 1.0) / shot.zoom.unwrap_or(1.0)
}

/// The distances to the clipping planes. `far` may be infinite.
#[derive(Clone, Copy, Debug)]
pub struct DepthRange {
    pub near: f32,
    pub far: f32,
}

impl DepthRange {
    /// Replaces each plane that the shot gives, and moves the other if they would cross.
    pub fn overridden_by(self, shot: &Shot) -> Self {
        let default_near = shot.far.map_or(self.near, |far| self.near.min(far / 2.0));
        let near = shot.near.unwrap_or(default_near);
        Self { near, far: shot.far.unwrap_or(self.far.max(near + near.abs())) }
    }
}

/// Returns a reversed-depth perspective matrix. `half_size` is half the picture's size at a distance of 1.
pub fn perspective(half_size: Vec2, DepthRange { near, far }: DepthRange) -> Mat4 {
    let depth_scale = near / (far - near);
    Mat4::from_cols(
        Vec4::X / half_size.x,
        Vec4::Y / half_size.y,
        Vec4::new(0.0, 0.0, depth_scale, -1.0),
        Vec4::Z * (near + near * depth_scale),
    )
}

/// Returns a reversed-depth orthographic matrix.
pub fn orthographic(half_size: Vec2, DepthRange { near, far }: DepthRange) -> Mat4 {
    Mat4::from_cols(
        Vec4::X / half_size.x,
        Vec4::Y / half_size.y,
        Vec4::Z / (far - near),
        Vec4::new(0.0, 0.0, far / (far - near), 1.0),
    )
}

/// Returns the view from `eye` towards `target`, with the shot's up vector and projection.
pub fn look_at(shot: &Shot, axes: Axes, eye: Vec3, target: Vec3) -> Result<View> {
    let same_point = || Error::invalid_option("the eye is at the point that it should look at");
    let forward = (target - eye).try_normalize().ok_or_else(same_point)?;
    // Looking straight down, the model's front is at the bottom of the picture, as in the top view.
    let fallback_up = axes.front * forward.dot(axes.up).signum();
    let right_for = |up: Vec3| axes.right_of(forward, up).try_normalize();
    let right = right_for(shot.up.unwrap_or(axes.up))
        .or_else(|| right_for(fallback_up))
        .unwrap_or(forward.any_orthonormal_vector());
    let rotation = Mat3::from_cols(right, axes.right_of(right, forward), -forward).transpose();

    let distance = eye.distance(target);
    let clip_from_view = match projection(shot) {
        Projection::Perspective { fov } => {
            let depth = DepthRange { near: distance / 1024.0, far: f32::INFINITY };
            perspective(unit_half_size(shot) * tan_half_fov(fov), depth.overridden_by(shot))
        }
        Projection::Orthographic { half_height } => {
            let half_height = half_height.unwrap_or(distance * tan_half_fov(DEFAULT_FOV));
            let depth = DepthRange { near: 0.0, far: 64.0 * distance.max(half_height) };
            orthographic(unit_half_size(shot) * half_height, depth.overridden_by(shot))
        }
    };
    Ok(View { view_from_world: Mat4::from_mat3(rotation) * Mat4::from_translation(-eye), clip_from_view })
}

/// Returns the view of a model's own camera. Whatever the shot sets overrides the camera's values.
pub fn from_model_camera(shot: &Shot, axes: Axes, camera: Camera) -> Result<View> {
    let depth = DepthRange { near: camera.near, far: camera.far }.overridden_by(shot);
    let merged = Shot {
        up: shot.up.or(Some(camera.up)),
        projection: shot.projection.or(Some(Projection::Perspective { fov: camera.field_of_view })),
        near: Some(depth.near),
        // An orthographic projection cannot have an infinite far plane, so it falls back on its own default.
        far: depth.far.is_finite().then_some(depth.far),
        ..shot.clone()
    };
    let mut target = camera.target;
    if camera.motion != CameraMotion::Orbit {
        // The shot's yaw and pitch turn the camera on the spot, to the left and down.
        let front = (camera.eye - camera.target).normalize_or(axes.front);
        let angles = Angles { yaw: shot.yaw.unwrap_or(0.0), pitch: shot.pitch.unwrap_or(0.0).clamp(-89.9, 89.9) };
        let back = angles.view_from_world(Axes { front, up: camera.up, ..axes }).row(2);
        target = camera.eye - back * camera.eye.distance(camera.target);
    }
    look_at(&merged, axes, shot.eye.unwrap_or(camera.eye), shot.target.unwrap_or(target))
}

/// Returns the light for a view. The shot's values override the model's light, which overrides the default.
///
/// The default is above the camera and a little to its left, which gives three faces of a box three different shades.
pub fn light(shot: &Shot, view: &View, model_light: Option<Light>) -> Light {
    const VIEW_SPACE_DIRECTION: Vec3 = Vec3::new(-0.22, 0.52, 0.82);
    let base = model_light.unwrap_or_else(|| Light {
        direction: view.world_from_view().transform_vector3(VIEW_SPACE_DIRECTION).normalize_or(Vec3::Y),
        ambient: Vec3::splat(0.5),
        diffuse: Vec3::splat(0.62),
    });
    Light {
        direction: shot.light.unwrap_or(base.direction),
        ambient: shot.ambient.map_or(base.ambient, unit_rgb),
        diffuse: shot.diffuse.map_or(base.diffuse, unit_rgb),
    }
}
