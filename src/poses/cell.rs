//! Draws one cell: a pose, and a faint trail of those before and after it.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::scene::{Bounds, Frame, Pose, Result, Rgba, TRANSPARENT, rgba, unit_rgb};
use crate::shot::camera::Angles;
use crate::shot::{ChosenShot, FrameCamera, Moment, Renderer, Stats, Still, Timings, game_view, timed};

/// The share of a cell's colour that all the other poses have together.
const TRAIL_WEIGHT: f32 = 0.3;

pub struct Cell {
    pub frame: Frame,
    /// What was chosen for the main pose, or `None` if there was nothing to aim at.
    pub shot: Option<ChosenShot>,
    pub stats: Stats,
    pub timings: Timings,
}

impl Cell {
    /// Renders some poses. The main one is in their middle, at `moment`.
    pub fn render(renderer: &Renderer, poses: &[Box<dyn Pose + '_>], moment: Moment) -> Result<Self> {
        let size = renderer.shot.size_or_default();
        let mut cell =
            Self { frame: Frame::transparent(size), shot: None, stats: Stats::default(), timings: Timings::default() };
        let main = poses.len() / 2;
        let Some(camera) = timed(&mut cell.timings.pose, || camera(renderer, poses, main))? else { return Ok(cell) };
        let light = renderer.light(&camera.view);
        cell.shot = Some(ChosenShot::of_frame(renderer, &camera, light, moment));

        let draw = |pose: &dyn Pose| {
            let mut timings = Timings::default();
            let still = Still::draw(renderer, pose, camera, false, &mut timings)?;
            Ok(Drawn { stats: Stats::of_frame(renderer, &still), frame: still.frame, timings })
        };
        let trail_weight = if poses.len() > 1 { TRAIL_WEIGHT } else { 0.0 };
        let mut sums = vec![Vec4::ZERO; size.pixels()];
        for (index, drawn) in
            poses.par_iter().map(|pose| draw(&**pose)).collect::<Result<Vec<_>>>()?.into_iter().enumerate()
        {
            let weight = if index == main { 1.0 - trail_weight } else { trail_weight / (poses.len() - 1) as f32 };
            for (sum, &pixel) in sums.iter_mut().zip(&drawn.frame.colour) {
                *sum += unit_rgb(pixel).extend(1.0) * (weight * f32::from(pixel[3]) / 255.0);
            }
            cell.timings += drawn.timings;
            cell.stats.merge(drawn.stats);
        }
        cell.frame.colour = sums.into_iter().map(unpremultiplied).collect();
        Ok(cell)
    }
}

/// One pose of a cell, and what it cost.
struct Drawn {
    frame: Frame,
    stats: Stats,
    timings: Timings,
}

fn unpremultiplied(colour: Vec4) -> Rgba {
    Some(rgba(colour.truncate() / colour.w, colour.w)).filter(|pixel| pixel[3] > 0).unwrap_or(TRANSPARENT)
}

/// Returns the shot's camera or, if that is a fitted one, a camera that shows all the poses.
///
/// It is fitted to a box that is snapped to a coarse grid. A camera that followed the poses exactly would hide a change
/// that moves or scales the whole model.
fn camera(renderer: &Renderer, poses: &[Box<dyn Pose + '_>], main: usize) -> Result<Option<FrameCamera>> {
    const GRID_STEPS: f32 = 16.0;
    /// The logarithm of the ratio between one grid and the next. No scale that a person would type is a power of that.
    const LOG_RATIO: f32 = 0.6;
    let angles = Angles::of(&renderer.shot);
    let Some(main_pose) = poses.get(main) else { return Ok(None) };
    if let Some(camera) = FrameCamera::for_pose(renderer, &**main_pose, angles)?.filter(|camera| !camera.is_fitted()) {
        return Ok(Some(camera));
    }
    let rotation = game_view::view_rotation(renderer, angles);
    let bounds_of = |pose: &dyn Pose| {
        Bounds::around(game_view::framing_points(pose, angles.yaw).iter().map(|&point| rotation * point))
    };
    let Some(bounds) = poses.iter().filter_map(|pose| bounds_of(&**pose)).reduce(Bounds::union) else {
        return Ok(None);
    };
    let side = (bounds.max - bounds.min).truncate().max_element().max(bounds.diagonal() / GRID_STEPS);
    let step = Vec3::splat(libm::expf((libm::logf(side.max(1e-6)) / LOG_RATIO).ceil() * LOG_RATIO) / GRID_STEPS);
    let snapped = Bounds { min: (bounds.min / step).floor() * step, max: (bounds.max / step).ceil() * step };
    let world_from_view = rotation.inverse();
    FrameCamera::for_points(renderer, &snapped.corners().map(|corner| world_from_view * corner), angles)
}
