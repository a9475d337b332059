//! The camera, time and light that were chosen for a picture, as numbers that any engine can use.

use glam::{Mat3, Vec2, Vec3, Vec4Swizzles};
use serde::{Deserialize, Serialize};

use super::camera::Angles;
use super::framing::CameraSource;
use super::options::View as NamedView;
use super::options::table::{CLIP, EYE, FAR, FOV, MARGIN, NEAR, ORTHO, PITCH, TARGET, TIME, UP, VIEW, YAW, ZOOM};
use super::{FrameCamera, OptionValues, Renderer, Shot, Still, game_view};
use crate::scene::{Handedness, Light, View};

/// A job's `shot` in a report. Everything is in the coordinates of the model's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChosenShot {
    #[serde(flatten)]
    camera: CameraNumbers,
    handedness: Handedness,
    /// The rows of the matrix from the file's coordinates to clip space, if the camera's numbers only approximate it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    matrix: Option<[[f32; 4]; 4]>,
    /// The clip's name, or `None` for the rest pose.
    clip: Option<String>,
    time: f64,
    /// The direction towards the light, or `None` if lighting is off.
    light: Option<[f32; 3]>,
    ambient: [f32; 3],
    diffuse: [f32; 3],
    /// The flags that give the same picture, each as one word.
    pub args: Vec<String>,
    /// Whether the camera's numbers, given as flags, would give the same picture.
    #[serde(skip)]
    can_fix_camera: bool,
    #[serde(skip)]
    pub controls: CameraControls,
}

/// What an interactive front end must know to move a camera on from where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CameraControls {
    /// The values of `yaw` and `pitch` that give the camera, unless it is an exact one.
    yaw: f32,
    pitch: f32,
    is_fitted: bool,
    /// Whether it is in a room or on a route, where `yaw` and `pitch` turn it on the spot.
    is_inside: bool,
}

impl CameraControls {
    fn of(shot: &Shot, camera: &FrameCamera) -> Self {
        let is_inside = camera.is_inside_model();
        let Angles { yaw, pitch } = if is_inside {
            Angles { yaw: shot.yaw.unwrap_or(0.0), pitch: shot.pitch.unwrap_or(0.0) }
        } else {
            Angles { yaw: camera.yaw, ..Angles::of(shot) }
        };
        Self { yaw, pitch, is_fitted: camera.is_fitted(), is_inside }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct CameraNumbers {
    eye: [f32; 3],
    target: [f32; 3],
    up: [f32; 3],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fov: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ortho: Option<f32>,
    near: f32,
    /// It is `None` if the far plane is at infinity.
    far: Option<f32>,
}

/// A time in a clip.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// The clip's index, or `None` for the rest pose.
    pub clip: Option<usize>,
    pub time: f64,
}

impl ChosenShot {
    /// Describes one frame. Its `args` are left for [`ChosenShot::set_args`].
    pub fn of_frame(renderer: &Renderer, camera: &FrameCamera, light: Light, moment: Moment) -> Self {
        let view = &camera.view;
        let is_approximate = game_view::is_active(renderer) || lens_shift(view) != Vec2::ZERO;
        Self {
            camera: CameraNumbers::of(camera),
            handedness: renderer.axes().handedness,
            matrix: is_approximate.then(|| view.clip_from_world().transpose().to_cols_array_2d()),
            clip: moment.clip.and_then(|clip| renderer.model().clip_names().get(clip).map(|&name| name.to_owned())),
            time: moment.time,
            light: (!renderer.shot.unlit).then(|| numbers(light.direction)),
            ambient: light.ambient.into(),
            diffuse: light.diffuse.into(),
            args: Vec::new(),
            can_fix_camera: false,
            controls: CameraControls::of(&renderer.shot, camera),
        }
    }

    /// Describes a still picture of the renderer's shot.
    pub fn of_still(renderer: &Renderer, still: &Still) -> Self {
        let moment = Moment { clip: renderer.clip(), time: renderer.time() };
        let chosen = Self::of_frame(renderer, &still.camera, renderer.light(&still.camera.view), moment);
        let shot = &renderer.shot;
        let can_fix_camera = match still.camera.source {
            // The shot has those flags already, unless a plan's `height` has scaled them.
            CameraSource::Exact => shot.height.is_some(),
            // Some formats draw other things for a camera with a place of its own: a building culls through portals.
            CameraSource::Fitted => !renderer.model().depends_on_eye() && still.list.groups.is_none(),
            CameraSource::Model(_) => matches!(shot.view, Some(NamedView::Room(_))) && renderer.studio.is_none(),
            CameraSource::Native(_) => false,
        };
        // These decide more than the camera: which file is loaded, or which clip is shown.
        let is_only_camera = shot.view != Some(NamedView::Portrait) && shot.finish.preset.is_none();
        Self { can_fix_camera: can_fix_camera && is_only_camera && chosen.matrix.is_none(), ..chosen }
    }

    /// Makes the flags from the options that were given. `clip` is the shot's clip in the model's own terms.
    pub fn set_args(&mut self, given: &OptionValues, clip: Option<&str>) {
        let mut kept = given.without(&[&CLIP.info]);
        let mut added = Vec::from_iter(clip.map(|clip| format!("--{}={clip}", CLIP.info.name)));
        if self.can_fix_camera {
            let replaced = [&VIEW, &YAW, &PITCH, &ZOOM, &MARGIN, &EYE, &TARGET, &UP, &FOV, &ORTHO, &NEAR, &FAR, &TIME];
            kept = kept.without(&replaced.map(|option| &option.info));
            added.push(format!("--{}={}", TIME.info.name, self.time));
            added.extend(self.camera.flags());
        }
        self.args = [kept.flags(), added].concat();
    }

    /// Returns whether two shots have the same camera.
    pub fn has_camera_of(&self, other: &Self) -> bool {
        self.camera == other.camera && self.matrix == other.matrix
    }
}

impl CameraNumbers {
    fn of(camera: &FrameCamera) -> Self {
        let projection = camera.view.clip_from_view;
        let world_from_view = camera.view.world_from_view();
        let scale = Vec2::new(projection.x_axis.x, projection.y_axis.y);
        let depth_scale = projection.z_axis.z;
        let depth_offset = projection.w_axis.z;
        let is_orthographic = projection.z_axis.w == 0.0;

        // A cropped picture is off the camera's axis. The camera is moved, or else turned, to face its centre.
        let eye = world_from_view.transform_point3((-projection.w_axis.xy() / scale).extend(0.0));
        let axis = lens_shift(&camera.view).extend(-1.0);
        let forward = (Mat3::from_mat4(world_from_view) * axis).normalize_or(Vec3::NEG_Z);
        let up = world_from_view.y_axis.xyz().reject_from_normalized(forward).normalize_or(Vec3::Y);
        let distance = Some(forward.dot(camera.aim - eye)).filter(|&distance| distance > 0.0).unwrap_or(1.0);

        let fov = 2.0 * libm::atan(f64::from(1.0 / (scale.y * axis.length()))).to_degrees();
        let near =
            if is_orthographic { (depth_offset - 1.0) / depth_scale } else { depth_offset / (1.0 + depth_scale) };
        Self {
            eye: numbers(eye),
            target: numbers(eye + forward * distance),
            up: numbers(up),
            // The last digits are noise from the matrix.
            fov: (!is_orthographic).then_some(((fov * 1e5).round() / 1e5) as f32),
            ortho: is_orthographic.then_some(1.0 / scale.y),
            near: near + 0.0,
            far: (depth_scale > 0.0).then_some(depth_offset / depth_scale),
        }
    }

    fn flags(&self) -> impl Iterator<Item = String> {
        let vectors = [(&EYE, self.eye), (&TARGET, self.target), (&UP, self.up)];
        let scalars = [(&FOV, self.fov), (&ORTHO, self.ortho), (&NEAR, Some(self.near)), (&FAR, self.far)];
        let vectors = vectors.map(|(option, [x, y, z])| format!("--{}={x},{y},{z}", option.info.name));
        let scalars = scalars.map(|(option, value)| Some(format!("--{}={}", option.info.name, value?)));
        vectors.into_iter().chain(scalars.into_iter().flatten())
    }
}

/// Returns where the centre of a perspective picture lies, at a distance of 1 along the camera's axis.
fn lens_shift(View { clip_from_view, .. }: &View) -> Vec2 {
    clip_from_view.z_axis.xy() / Vec2::new(clip_from_view.x_axis.x, clip_from_view.y_axis.y)
}

/// Returns a vector's numbers, without negative zeros.
fn numbers(vector: Vec3) -> [f32; 3] {
    (vector + 0.0).into()
}
