//! Turns and measures one model of a line-up.

use glam::{Mat4, Vec2, Vec3};

use crate::scene::{Bounds, Result};
use crate::shot::Renderer;
use crate::shot::camera::Angles;

/// A model that stands at the origin of a line-up's space, in which x is to the right and y is up.
pub struct Figure<'r> {
    pub renderer: &'r Renderer,
    pub label: String,
    pub upright_from_model: Mat4,
    pub height: f32,
    pub diagonal: f32,
    /// The corners of the rectangle that it and its shadow cover on the screen, with y up.
    pub screen_min: Vec2,
    pub screen_max: Vec2,
}

impl<'r> Figure<'r> {
    /// Measures the shot's pose, for a camera with this up vector. Returns `None` if there is nothing to draw.
    pub fn new(renderer: &'r Renderer, screen_up: Vec3) -> Result<Option<Self>> {
        const MAX_LABEL_CHARACTERS: usize = 32;
        /// How far a shadow reaches to the right under either default light, for each unit of height.
        const SHADOW_REACH: f32 = 0.4;
        let pose = renderer.pose()?;
        let rotation = Angles::level(Angles::of(&renderer.shot).yaw).view_from_world(renderer.axes());
        let turn = rotation / renderer.model_units_per_shot_unit;
        let Some(bounds) = Bounds::around(pose.framing_points().iter().map(|&point| turn * point)) else {
            return Ok(None);
        };
        let upright_from_model = Mat4::from_mat3_translation(turn, -bounds.centre().with_y(bounds.min.y));

        let shadow_reach = if renderer.shadow_studio().is_some() { SHADOW_REACH } else { 0.0 };
        let on_screen = |&point: &Vec3| {
            let point = upright_from_model.transform_point3(point);
            let shadow = Vec3::new(point.x + shadow_reach * point.y, 0.0, point.z);
            [point, shadow].map(|point| Vec3::new(point.x, point.dot(screen_up), 0.0))
        };
        Ok(Bounds::around(pose.framing_points().iter().flat_map(on_screen)).map(|screen| Self {
            renderer,
            label: renderer.loaded.unit_name().chars().take(MAX_LABEL_CHARACTERS).collect(),
            upright_from_model,
            height: bounds.max.y - bounds.min.y,
            diagonal: bounds.diagonal(),
            screen_min: screen.min.truncate(),
            screen_max: screen.max.truncate(),
        }))
    }

    /// Returns the longer side of its rectangle on the screen.
    pub fn span(&self) -> f32 {
        (self.screen_max - self.screen_min).max_element()
    }
}
