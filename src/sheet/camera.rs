//! The camera and light of a sheet. Both stay fixed on screen while the model turns about its pivot.

use std::borrow::Cow;

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::cell::Cell;
use super::{Pass, Pivot, SheetOptions, facing};
use crate::scene::{Bounds, Draw, DrawOptions, Light, Pose, Result, Size, View};
use crate::shot::camera::{self, Angles, DepthRange};
use crate::shot::options::View as NamedView;
use crate::shot::{ChosenShot, FrameCamera, Moment, PreparedFrame, Renderer, game_view};

/// The orthographic camera for one model of a sheet.
pub struct SpriteCamera<'a> {
    pub renderer: &'a Renderer,
    pub options: &'a SheetOptions,
    /// The camera's yaw for each direction.
    pub yaws: Vec<f32>,
    /// The sheet is in the game's view at the game's own size, so its scale and pivot are fixed.
    pub is_native_size: bool,
    /// The idle pose has a mesh, and is not only glows and particles.
    pub has_idle_mesh: bool,
    pub pivot: Vec3,
    /// A point on the plane that shadows fall on.
    ground: Vec3,
    /// The distance from the camera to the pivot, which is far outside the model.
    distance: f32,
}

impl<'a> SpriteCamera<'a> {
    pub fn new(renderer: &'a Renderer, options: &'a SheetOptions, is_native_size: bool) -> Result<Self> {
        if renderer.shot.view == Some(NamedView::Game) && !game_view::is_active(renderer) {
            renderer.warn_missing_view("game", "2:1");
        }
        let idle = renderer.idle_pose()?;
        let has_idle_mesh = idle.mesh_framing_points().is_none_or(|points| !points.is_empty());
        let bounds = Bounds::around(idle.framing_points().iter().copied()).or_else(|| idle.bounds());
        let bounds = bounds.unwrap_or(Bounds { min: Vec3::ZERO, max: Vec3::ONE });

        let up = renderer.axes().up;
        let height = (bounds.max - bounds.min).dot(up).abs();
        let feet = bounds.centre() - up * height / 2.0;
        let pivots_on_feet = options.pivot == Pivot::Feet;
        // Some models have their origin at the waist. Others only sink a little into the ground.
        let is_origin_above_ground = feet.dot(up) < -height / 4.0;
        let ground = if pivots_on_feet || is_origin_above_ground { feet } else { Vec3::ZERO };
        let pivot = if pivots_on_feet && !is_native_size { feet } else { Vec3::ZERO };
        let distance = (16.0 * (bounds.centre().distance(pivot) + bounds.diagonal() / 2.0)).max(1e-6);
        let yaws = facing::yaws(options, Angles::of(&renderer.shot).yaw);
        Ok(Self { renderer, options, yaws, is_native_size, has_idle_mesh, pivot, ground, distance })
    }

    /// Returns whether a draw belongs in the colour pass.
    ///
    /// Glows move to the glow pass if there is one. Pixel art also drops a team-coloured glow, which its one-bit
    /// alpha would turn into a solid disc.
    pub fn is_in_colour_pass(&self, draw: &Draw) -> bool {
        let is_team_coloured_pixel_art = self.options.pixel_art.is_some() && draw.pass_flags.team;
        !(draw.pass_flags.glow && (self.options.has_pass(Pass::Glow) || is_team_coloured_pixel_art))
    }

    /// Returns the rotation into view space for a direction.
    pub fn rotation(&self, yaw: f32) -> Mat3 {
        game_view::view_rotation(self.renderer, Angles { yaw, ..Angles::of(&self.renderer.shot) })
    }

    /// Returns a view of `half_size` around `centre`. Both are in the model's units, and `centre` is from the pivot.
    fn view(&self, yaw: f32, centre: Vec2, half_size: Vec2) -> View {
        let about_pivot = Mat4::from_mat3(self.rotation(yaw)) * Mat4::from_translation(-self.pivot);
        View {
            view_from_world: Mat4::from_translation(-centre.extend(self.distance)) * about_pivot,
            clip_from_view: camera::orthographic(half_size, DepthRange { near: 0.0, far: 2.0 * self.distance }),
        }
    }

    /// Returns a view that is sure to hold the whole model, for use before the cell is known.
    fn wide_view(&self, yaw: f32) -> View {
        self.view(yaw, Vec2::ZERO, Vec2::splat(self.distance))
    }

    fn cell_view(&self, yaw: f32, cell: &Cell) -> View {
        let half_size = cell.size.as_vec2() / 2.0;
        let centre = (half_size - cell.anchor.as_vec2()) * Vec2::new(1.0, -1.0);
        let scale = self.pixels_per_model_unit(cell);
        self.view(yaw, centre / scale, half_size / scale)
    }

    fn pixels_per_model_unit(&self, cell: &Cell) -> f32 {
        cell.scale / self.renderer.model_units_per_shot_unit
    }

    /// Converts a value of the depth buffer to a distance in front of the pivot, in pixels.
    pub fn pixels_in_front(&self, depth: f32, cell: &Cell) -> f32 {
        (2.0 * depth - 1.0) * self.distance * self.pixels_per_model_unit(cell)
    }

    /// Returns the light for a yaw. The light is fixed relative to the camera, in the direction it has at yaw 0.
    fn light(&self, yaw: f32) -> Light {
        let light = self.renderer.light(&self.wide_view(0.0));
        Light { direction: camera::model_rotation(self.renderer.axes(), yaw).transpose() * light.direction, ..light }
    }

    /// Builds a pose's draw list for rendering into the cell.
    pub fn prepare(&self, pose: &'a dyn Pose, yaw: f32, cell: &Cell) -> Result<PreparedFrame<'a>> {
        self.prepare_with(pose, self.frame_camera(yaw, cell)?)
    }

    /// Describes the sprite of a moment in the first direction.
    pub fn chosen_shot(&self, moment: Moment, cell: &Cell) -> Result<ChosenShot> {
        let yaw = self.yaws[0];
        Ok(ChosenShot::of_frame(self.renderer, &self.frame_camera(yaw, cell)?, self.light(yaw), moment))
    }

    fn frame_camera(&self, yaw: f32, cell: &Cell) -> Result<FrameCamera> {
        let view = self.cell_view(yaw, cell);
        if self.is_native_size {
            game_view::native_camera_with_view(view, cell.rect(), yaw)
        } else {
            Ok(FrameCamera::fitted(view, cell.size, yaw))
        }
    }

    /// Builds a pose's draw list only to measure it.
    pub fn prepare_to_measure(&self, pose: &'a dyn Pose, yaw: f32) -> Result<PreparedFrame<'a>> {
        self.prepare_with(pose, FrameCamera::fitted(self.wide_view(yaw), Size::DEFAULT, yaw))
    }

    fn prepare_with(&self, pose: &'a dyn Pose, camera: FrameCamera) -> Result<PreparedFrame<'a>> {
        PreparedFrame::new(self.renderer, pose, camera, self.light(camera.yaw), DrawOptions::default())
    }

    /// Returns the points of a pose that the cell must hold, with those round its shadow in the game or the studio.
    pub fn framing_points<'p>(&self, pose: &'p dyn Pose, yaw: f32) -> Cow<'p, [Vec3]> {
        self.renderer.framing_points(pose, self.rotation(yaw), yaw, Some(self.light(yaw)))
    }

    /// Returns the projection onto the ground along the light. A low light is raised, to keep shadows short.
    pub fn shadow_projection(&self, yaw: f32) -> Mat4 {
        const MIN_ELEVATION_SINE: f32 = 0.4;
        let up = self.renderer.axes().up;
        let to_light = self.light(yaw).direction;
        // This points towards the light, and rises by one unit.
        let shadow_ray = up + to_light.reject_from_normalized(up) / to_light.dot(up).max(MIN_ELEVATION_SINE);
        let flatten = Mat3::IDENTITY - Mat3::from_cols(shadow_ray * up.x, shadow_ray * up.y, shadow_ray * up.z);
        Mat4::from_translation(self.ground) * Mat4::from_mat3(flatten) * Mat4::from_translation(-self.ground)
    }

    /// Returns a view of the model's shadow. Clip-space z is the height above the ground, so anything below is clipped.
    pub fn shadow_view(&self, yaw: f32, cell: &Cell) -> View {
        let up = self.renderer.axes().up;
        let mut rows = (self.cell_view(yaw, cell).clip_from_world() * self.shadow_projection(yaw)).transpose();
        rows.z_axis = up.extend(-self.ground.dot(up)) / self.distance;
        View { view_from_world: Mat4::IDENTITY, clip_from_view: rows.transpose() }
    }
}
