//! One model before a sheet's camera and light, which stay while it turns about its pivot.

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::{Cell, Pass, Sampling, facing};
use crate::scene::{Bounds, Draw, DrawOptions, Light, PoseRequest, Result, View};
use crate::shot::Renderer;
use crate::shot::camera::{self, Bearing};
use crate::shot::options::NamedView;

pub struct Stage<'s> {
    pub subject: &'s Renderer,
    pub sampling: &'s Sampling,
    pub yaws: Vec<f32>,
    /// The format paints the game's own pixels.
    pub is_painted: bool,
    pub has_hard_edges: bool,
    /// At rest it is more than glows and particles.
    pub is_figure: bool,
    pub pivot: Vec3,
    /// A point of the plane that shadows fall on.
    ground: Vec3,
    /// How far the camera stands from the pivot, which is well clear of the model.
    distance: f32,
}

impl<'s> Stage<'s> {
    pub fn new(subject: &'s Renderer, sampling: &'s Sampling, is_painted: bool, has_hard_edges: bool) -> Result<Self> {
        if subject.shot.view == Some(NamedView::Game) && subject.model.game_projection().is_none() {
            subject.warn_of_lacking_view("game", "2:1");
        }
        let request = PoseRequest { clip: subject.model.idle_clip(), times: vec![0.0] };
        let idle = subject.model.poses(request).next().transpose()?;
        let is_figure =
            idle.as_ref().is_some_and(|pose| pose.mesh_framing_points().is_none_or(|points| !points.is_empty()));
        let bounds = idle.and_then(|pose| Bounds::around(pose.framing_points().iter().copied()).or(pose.bounds()));
        let bounds = bounds.unwrap_or(Bounds { min: Vec3::ZERO, max: Vec3::ONE });
        let up = subject.axes().up;
        let height = (bounds.max - bounds.min).dot(up).abs();
        let feet = bounds.centre() - up * height / 2.0;
        // Some models have their origin at the waist. Others only sink a little into the ground.
        let ground = if sampling.stands_on_feet || feet.dot(up) < -height / 4.0 { feet } else { Vec3::ZERO };
        let pivot = if sampling.stands_on_feet && !is_painted { feet } else { Vec3::ZERO };
        let distance = (16.0 * (bounds.centre().distance(pivot) + bounds.diagonal() / 2.0)).max(1e-6);
        let yaws = facing::yaws(sampling, Bearing::of(&subject.shot).yaw);
        Ok(Self { subject, sampling, yaws, is_painted, has_hard_edges, is_figure, pivot, ground, distance })
    }

    pub fn has(&self, pass: &Pass) -> bool {
        self.sampling.passes.contains(pass)
    }

    /// With hard edges, a hero's aura would be a solid disc.
    pub fn leaves_out(&self, draw: &Draw) -> bool {
        draw.pass_flags.glow && (self.has(&Pass::Glow) || self.has_hard_edges && draw.pass_flags.team)
    }

    pub fn rotation(&self, yaw: f32) -> Mat3 {
        self.subject.orientation(Bearing { yaw, ..Bearing::of(&self.subject.shot) })
    }

    /// It shows `half` to either side of `centre`, which counts from the pivot in the model's units.
    fn view_of(&self, yaw: f32, centre: Vec2, half: Vec2) -> View {
        let turned = Mat4::from_mat3(self.rotation(yaw)) * Mat4::from_translation(-self.pivot);
        View {
            view_from_world: Mat4::from_translation(-centre.extend(self.distance)) * turned,
            clip_from_view: camera::orthographic(half, 0.0, 2.0 * self.distance),
        }
    }

    /// For when the cell is not yet known.
    pub fn wide_view(&self, yaw: f32) -> View {
        self.view_of(yaw, Vec2::ZERO, Vec2::splat(self.distance))
    }

    pub fn view(&self, yaw: f32, cell: &Cell) -> View {
        let half = Vec2::new(cell.size.width() as f32, cell.size.height() as f32) / 2.0;
        let centre = (half - cell.anchor.as_vec2()) * Vec2::new(1.0, -1.0);
        self.view_of(yaw, centre / self.scale(cell), half / self.scale(cell))
    }

    /// Pixels to one of the model's own units.
    fn scale(&self, cell: &Cell) -> f32 {
        cell.scale / self.subject.unit
    }

    /// How many pixels nearer than the pivot a recorded depth is.
    pub fn nearness(&self, depth: f32, cell: &Cell) -> f32 {
        (2.0 * depth - 1.0) * self.distance * self.scale(cell)
    }

    /// The light is where it would be for a model that faces the viewer.
    fn lamp(&self, yaw: f32) -> Light {
        let lamp = camera::lamp(&self.subject.shot, &self.wide_view(0.0), self.subject.model.light());
        Light { direction: camera::turn(self.subject.axes(), yaw).transpose() * lamp.direction, ..lamp }
    }

    pub fn look(&self, yaw: f32) -> DrawOptions {
        DrawOptions {
            light: (!self.subject.shot.unlit).then(|| self.lamp(yaw)),
            filter: self.subject.shot.filter,

            is_fitted: true,
            ..DrawOptions::default()
        }
    }

    /// Lays points on the ground, along the light. One that is low counts as higher, to keep shadows short.
    pub fn flattening(&self, yaw: f32) -> Mat4 {
        const LEAST_RISE: f32 = 0.4;
        let up = self.subject.axes().up;
        let towards = self.lamp(yaw).direction;
        let slope = up + towards.reject_from_normalized(up) / towards.dot(up).max(LEAST_RISE);
        let flat = Mat3::IDENTITY - Mat3::from_cols(slope * up.x, slope * up.y, slope * up.z);
        Mat4::from_translation(self.ground) * Mat4::from_mat3(flat) * Mat4::from_translation(-self.ground)
    }

    /// It sees the model's shadow. Its depth is the height, so that what is underground is clipped away.
    pub fn shadow_view(&self, yaw: f32, cell: &Cell) -> View {
        let up = self.subject.axes().up;
        let mut rows = (self.view(yaw, cell).clip_from_world() * self.flattening(yaw)).transpose();
        rows.z_axis = up.extend(-self.ground.dot(up)) / self.distance;
        View { view_from_world: Mat4::IDENTITY, clip_from_view: rows.transpose() }
    }
}
