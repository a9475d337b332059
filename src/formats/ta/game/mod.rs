//! The game's own view: an oblique picture of palette indices, made with integer arithmetic.
//!
//! A [`GamePose`] is a pose at one heading. `paint` renders it at the game's own size, and `scaled` gives the
//! rasterizer the same shading and shadow for any other size. Code outside this format reaches both only through
//! [`NativeRenderer`].

pub mod fill;
mod fragments;
mod image;
mod paint;
mod pose;
mod scaled;
mod shading;
mod style;

use glam::{IVec2, Vec3};

pub(super) use self::pose::GamePose;
pub(super) use self::style::GameStyle;
use super::draw;
use super::pose::TaPose;
use crate::scene::{
    DrawList, DrawOptions, Error, GameCamera, IRect, NativeFrame, NativeRenderer, NativeTarget, Result, View,
};

impl NativeRenderer for TaPose<'_> {
    fn rect(&self, yaw: f32) -> IRect {
        let game = GamePose::new(self, GameCamera { yaw, is_native: true });
        game.map_or(IRect { min: IVec2::ZERO, max: IVec2::ONE }, |game| game.rect())
    }

    fn shadow_points(&self, yaw: f32) -> Vec<Vec3> {
        scaled::shadow_points(self, yaw)
    }

    fn draw_list(&self, camera: GameCamera, _: &View, options: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw_list(self, GamePose::new(self, camera).as_ref(), options))
    }

    fn render(&self, target: &NativeTarget<'_>, options: &DrawOptions) -> Result<NativeFrame> {
        let game = GamePose::new(self, GameCamera { yaw: target.yaw, is_native: true });
        paint::render(&game.ok_or_else(|| Error::internal("the game's view was not loaded"))?, target, options)
    }
}
