//! Chooses the camera for `--view room:N`: where to stand in a group, and which way to look.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::building::Building;
use super::group::Group;
use super::locate::{distance_down, groups_at};
use crate::scene::{Bounds, Camera, CameraMotion, Error, Result};

/// The height of the eye above the floor, in yards.
const EYE_HEIGHT: f32 = 1.8;
/// The number of positions that are tried.
const CANDIDATES: usize = 48;
/// The number of horizontal rays that are cast from each position.
const RAYS: usize = 32;

/// A position for the eye, and how far one can see from it.
#[derive(Clone, Copy)]
struct Vantage {
    eye: Vec3,
    /// The length of each horizontal ray.
    distances: [f32; RAYS],
}

/// Returns a camera that stands in the most open part of a group, and looks in the most open direction.
pub fn camera(building: &Building, index: usize) -> Result<Camera> {
    let count = building.root.groups.len();
    if index >= count {
        let message = format!("there is no group {index}: the building has {count}, counted from 0");
        return Err(Error::invalid_option(message));
    }
    let Some(group) = building.group(index) else {
        return Err(Error::not_found(format!("the file of group {index} is missing or cannot be read")));
    };
    let bounds = Bounds::around(group.positions.iter().copied()).unwrap_or(group.header.bounds);
    let mut candidates: Vec<_> =
        eyes_above_floors(group).into_iter().map(|eye| Vantage::new(group, bounds, eye)).collect();
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));

    let is_in_group = |eye: Vec3| building.is_exterior(index) || groups_at(building, eye).first() == Some(&index);
    let indoors = candidates.iter().find(|vantage| is_in_group(vantage.eye) && has_roof(group, vantage.eye));
    let lowest = || candidates.iter().min_by(|a, b| a.eye.z.total_cmp(&b.eye.z));
    let best = indoors.or_else(lowest).copied().unwrap_or_else(|| Vantage::new(group, bounds, bounds.centre()));
    Ok(Camera {
        eye: best.eye,
        target: best.eye + best.most_open_direction().extend(0.0) * 10.0,
        up: Vec3::Z,
        field_of_view: 60.0,
        near: 0.1,
        far: f32::INFINITY,
        motion: CameraMotion::Pan,
    })
}

/// Returns whether there is a triangle above the eye. This tells a floor from the top of a ceiling.
fn has_roof(group: &Group, eye: Vec3) -> bool {
    // Negating everything turns the ray upwards.
    group.all_triangle_points().any(|points| distance_down(points.map(|point| -point), -eye).is_some())
}

fn ray_direction(ray: usize) -> Vec2 {
    Vec2::from_angle(TAU * ray as f32 / RAYS as f32)
}

/// Returns twice the horizontal area of a triangle, or 0 if it is too steep to stand on.
fn floor_area([a, b, c]: [Vec3; 3]) -> f32 {
    const MIN_NORMAL_Z: f32 = 0.7;
    let normal = (b - a).cross(c - a);
    if normal.z > MIN_NORMAL_Z * normal.length() { normal.z } else { 0.0 }
}

/// Returns points at eye height that are spread evenly over the area of a group's floors.
fn eyes_above_floors(group: &Group) -> Vec<Vec3> {
    // The step of the R2 low-discrepancy sequence.
    const R2_STEP: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
    let area_per_eye = group.all_triangle_points().map(floor_area).sum::<f32>() / CANDIDATES as f32;
    let mut area_so_far = 0.0;
    let mut eyes = Vec::new();
    for [a, b, c] in group.all_triangle_points() {
        area_so_far += floor_area([a, b, c]);
        while eyes.len() < CANDIDATES && area_so_far > (eyes.len() as f32 + 0.5) * area_per_eye {
            let in_square = (R2_STEP * (eyes.len() + 1) as f32).fract();
            let weights = if in_square.element_sum() > 1.0 { 1.0 - in_square } else { in_square };
            eyes.push(a + (b - a) * weights.x + (c - a) * weights.y + Vec3::Z * EYE_HEIGHT);
        }
    }
    eyes
}

/// Returns the ends of the line along which a triangle crosses the plane z = 0, if it does.
fn horizontal_section([a, b, c]: [Vec3; 3]) -> Option<(Vec2, Vec2)> {
    let crossing = |(from, to): (Vec3, Vec3)| {
        ((from.z > 0.0) != (to.z > 0.0)).then(|| from.lerp(to, from.z / (from.z - to.z)).truncate())
    };
    let mut ends = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing);
    ends.next().zip(ends.next())
}

impl Vantage {
    /// Casts rays from the eye to the group's walls, or through a door to the edge of its `bounds`.
    fn new(group: &Group, bounds: Bounds, eye: Vec3) -> Self {
        let directions: [Vec2; RAYS] = std::array::from_fn(ray_direction);
        let mut distances = directions.map(|direction| {
            let far_corner = Vec2::select(direction.cmpgt(Vec2::ZERO), bounds.max.truncate(), bounds.min.truncate());
            ((far_corner - eye.truncate()).abs() / direction.abs().max(Vec2::splat(1e-6))).min_element()
        });
        for points in group.all_triangle_points() {
            let Some((from, to)) = horizontal_section(points.map(|point| point - eye)) else { continue };
            for (direction, distance) in directions.iter().zip(&mut distances) {
                let to_wall = from.perp_dot(to) / direction.perp_dot(to - from);
                let passes_between_ends = direction.perp_dot(from) * direction.perp_dot(to) <= 0.0;
                if passes_between_ends && to_wall >= 0.0 {
                    *distance = to_wall.min(*distance);
                }
            }
        }
        Self { eye, distances }
    }

    /// Rates the position: mainly by the distance to the nearest wall, and then by how far one can see on average.
    fn score(&self) -> f32 {
        let clearance = self.distances.iter().copied().fold(f32::MAX, f32::min);
        clearance + self.distances.iter().sum::<f32>() / (2 * RAYS) as f32
    }

    /// Returns the direction of the ray that, smoothed with its neighbours, is the longest. The first wins a tie.
    fn most_open_direction(&self) -> Vec2 {
        const KERNEL: [f32; 5] = [1.0, 2.0, 3.0, 2.0, 1.0];
        let smoothed = |ray: usize| -> f32 {
            let first = ray + RAYS - KERNEL.len() / 2;
            KERNEL.iter().enumerate().map(|(i, weight)| self.distances[(first + i) % RAYS] * weight).sum()
        };
        ray_direction((0..RAYS).rev().max_by(|&a, &b| smoothed(a).total_cmp(&smoothed(b))).unwrap_or(0))
    }
}
