//! Where the camera stands and how it projects.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::options::{Lens, NamedView, Shot};
use crate::scene::{Axes, Camera, CameraMotion, Error, Light, Result, View, unit_rgb};

const DEFAULT_FIELD_OF_VIEW: f32 = 30.0;
/// The pitch at which the three axes are foreshortened alike.
const ISOMETRIC_PITCH: f32 = 35.264_39;

/// The pitch at which a square on the ground is twice as wide as it is high.
pub const DIMETRIC_PITCH: f32 = 30.0;

/// A direction to look from, in degrees round from the model's front and above its horizon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bearing {
    pub yaw: f32,
    pub pitch: f32,
}

impl Bearing {
    pub fn of(shot: &Shot) -> Self {
        let (yaw, pitch) = match shot.view {
            Some(NamedView::Front) => (0.0, 0.0),
            Some(NamedView::Back) => (180.0, 0.0),
            Some(NamedView::Left) => (90.0, 0.0),
            Some(NamedView::Right) => (270.0, 0.0),
            Some(NamedView::Top) => (0.0, 90.0),
            Some(NamedView::Iso) => (45.0, ISOMETRIC_PITCH),
            Some(NamedView::Dimetric) => (45.0, DIMETRIC_PITCH),
            Some(NamedView::ThreeQuarter | NamedView::Game | NamedView::Portrait | NamedView::Room(_)) | None => {
                (35.0, 25.0)
            }
        };
        Self { yaw: shot.yaw.unwrap_or(yaw), pitch: shot.pitch.unwrap_or(pitch) }
    }

    /// The rotation into view space, which also mirrors if the file is left-handed.
    pub fn view_from_world(self, axes: Axes) -> Mat3 {
        let (sin_yaw, cos_yaw) = sin_cos_degrees(self.yaw);
        let (sin_pitch, cos_pitch) = sin_cos_degrees(self.pitch);
        let models_left = -axes.right_of(axes.front, axes.up);
        let level = axes.front * cos_yaw + models_left * sin_yaw;
        let right = models_left * cos_yaw - axes.front * sin_yaw;
        let up = axes.up * cos_pitch - level * sin_pitch;
        let back = level * cos_pitch + axes.up * sin_pitch;
        Mat3::from_cols(right, up, back).transpose()
    }
}

/// Turns a model to its own right, so that the camera comes round by its left.
pub fn turn(axes: Axes, degrees: f32) -> Mat3 {
    let rotation = |yaw: f32| Bearing { yaw, pitch: 0.0 }.view_from_world(axes);
    rotation(0.0).transpose() * rotation(degrees)
}

/// Exact at quarter turns, so that a side view shows no sliver of the faces that are edge on.
fn sin_cos_degrees(degrees: f32) -> (f32, f32) {
    let (sin, cos) = libm::sincos(f64::from(degrees).rem_euclid(360.0).to_radians());
    let tidy = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value as f32 };
    (tidy(sin), tidy(cos))
}

pub fn lens(shot: &Shot) -> Lens {
    let iso = matches!(shot.view, Some(NamedView::Iso | NamedView::Dimetric));
    shot.lens.unwrap_or(if iso { Lens::Orthographic(None) } else { Lens::Perspective(DEFAULT_FIELD_OF_VIEW) })
}

/// The tangent of half a field of view.
pub fn half_tangent(degrees: f32) -> f32 {
    libm::tanf(degrees.to_radians() / 2.0)
}

/// `half` is the half width and height of the picture at distance 1. `far` may be infinite.
pub fn perspective(half: Vec2, near: f32, far: f32) -> Mat4 {
    let slope = near / (far - near);
    Mat4::from_cols(
        Vec4::X / half.x,
        Vec4::Y / half.y,
        Vec4::new(0.0, 0.0, slope, -1.0),
        Vec4::Z * (near + near * slope),
    )
}

pub fn orthographic(half: Vec2, near: f32, far: f32) -> Mat4 {
    Mat4::from_cols(
        Vec4::X / half.x,
        Vec4::Y / half.y,
        Vec4::Z / (far - near),
        Vec4::new(0.0, 0.0, far / (far - near), 1.0),
    )
}

/// The near and far plane: those that were asked for, and defaults that do not cross them.
pub fn depth_range(shot: &Shot, near: f32, far: f32) -> (f32, f32) {
    let near = shot.near.unwrap_or(shot.far.map_or(near, |far| near.min(far / 2.0)));
    (near, shot.far.unwrap_or(far.max(near + near.abs())))
}

pub fn exact(shot: &Shot, axes: Axes, eye: Vec3, target: Vec3, aspect: f32) -> Result<View> {
    let forward = (target - eye)
        .try_normalize()
        .ok_or_else(|| Error::invalid_option("the eye is at the point that it should look at"))?;
    // Looking straight down, the model's front is at the bottom of the picture, as in `--view top`.
    let ups = [shot.up.unwrap_or(axes.up), axes.front * forward.dot(axes.up).signum()];
    let right = ups
        .into_iter()
        .find_map(|up| axes.right_of(forward, up).try_normalize())
        .unwrap_or(forward.any_orthonormal_vector());
    let rotation = Mat3::from_cols(right, axes.right_of(right, forward), -forward).transpose();

    let distance = eye.distance(target);
    let shape = Vec2::new(aspect, 1.0) / shot.zoom.unwrap_or(1.0);
    let clip_from_view = match lens(shot) {
        Lens::Perspective(degrees) => {
            let (near, far) = depth_range(shot, distance / 1024.0, f32::INFINITY);
            perspective(shape * half_tangent(degrees), near, far)
        }
        Lens::Orthographic(half_height) => {
            let half_height = half_height.unwrap_or(distance * half_tangent(DEFAULT_FIELD_OF_VIEW));
            let (near, far) = depth_range(shot, 0.0, 64.0 * distance.max(half_height));
            orthographic(shape * half_height, near, far)
        }
    };
    Ok(View { view_from_world: Mat4::from_mat3(rotation) * Mat4::from_translation(-eye), clip_from_view })
}

/// A model's own camera, for whatever the shot leaves open.
pub fn stored(shot: &Shot, axes: Axes, own: Camera, aspect: f32) -> Result<View> {
    let (near, far) = depth_range(shot, own.near, own.far);
    let up = shot.up.or(Some(own.up));
    let lens = shot.lens.or(Some(Lens::Perspective(own.field_of_view)));
    // An orthographic lens cannot see for ever, and has a default of its own.
    let shot = Shot { up, lens, near: Some(near), far: Some(far).filter(|far| far.is_finite()), ..shot.clone() };
    let mut target = own.target;
    if own.motion != CameraMotion::Orbit {
        // Someone who stands there looks to the left, and down, by the shot's angles.
        let ahead = Axes { front: (own.eye - own.target).normalize_or(axes.front), up: own.up, ..axes };
        let bearing = Bearing { yaw: shot.yaw.unwrap_or(0.0), pitch: shot.pitch.unwrap_or(0.0).clamp(-89.9, 89.9) };
        target = own.eye - bearing.view_from_world(ahead).row(2) * own.eye.distance(own.target);
    }
    exact(&shot, axes, shot.eye.unwrap_or(own.eye), shot.target.unwrap_or(target), aspect)
}

/// By default the light is above the camera and a little to its left, which gives the three faces
/// of a box three different shades.
pub fn lamp(shot: &Shot, view: &View, own: Option<Light>) -> Light {
    const IN_VIEW_SPACE: Vec3 = Vec3::new(-0.22, 0.52, 0.82);
    let usual = own.unwrap_or_else(|| Light {
        direction: view.world_from_view().transform_vector3(IN_VIEW_SPACE).normalize_or(Vec3::Y),
        ambient: Vec3::splat(0.5),
        diffuse: Vec3::splat(0.62),
    });
    Light {
        direction: shot.light.unwrap_or(usual.direction),
        ambient: shot.ambient.map_or(usual.ambient, unit_rgb),
        diffuse: shot.diffuse.map_or(usual.diffuse, unit_rgb),
    }
}
