//! Chooses where to stand in a room, and where to look.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::building::Building;
use super::group::Group;
use super::locate;
use super::root::group_flag;
use crate::scene::{Bounds, Camera, CameraMotion, Error, Result};

const EYE_HEIGHT: f32 = 1.8;
const PLACES: usize = 48;
const RAYS: usize = 32;

/// How far one can see in each direction.
type Panorama = [f32; RAYS];

pub fn camera(building: &Building, index: usize) -> Result<Camera> {
    let count = building.root.groups.len();
    if index >= count {
        return Err(Error::malformed(format!("there is no group {index}: the building has {count}, counted from 0")));
    }
    let group = building
        .group(index)
        .ok_or_else(|| Error::malformed(format!("the file of group {index} is missing or cannot be read")))?;
    let bounds = Bounds::around(group.positions.iter().copied()).unwrap_or(group.header.bounds);
    let mut places: Vec<_> = over_floors(group).into_iter().map(|eye| (eye, panorama(group, bounds, eye))).collect();
    // Room to turn round counts most, and then how much there is to see.
    let score =
        |rays: &Panorama| rays.iter().copied().fold(f32::MAX, f32::min) + rays.iter().sum::<f32>() / (2 * RAYS) as f32;
    places.sort_by(|a, b| score(&b.1).total_cmp(&score(&a.1)));
    // The top of a ceiling looks like a floor, but has nothing over it.
    let is_roofed = |eye: Vec3| {
        (0..group.triangles.len())
            .any(|triangle| locate::drop_to(group.corners(triangle).map(|corner| -corner), -eye).is_some())
    };
    let is_exterior = building.is(index, group_flag::EXTERIOR);
    let is_indoors =
        |eye: Vec3| (is_exterior || locate::groups_at(building, eye).first() == Some(&index)) && is_roofed(eye);
    let lowest = || places.iter().min_by(|a, b| a.0.z.total_cmp(&b.0.z));
    let best = places.iter().find(|&&(eye, _)| is_indoors(eye)).or_else(lowest);
    let (eye, rays) = best.copied().unwrap_or_else(|| (bounds.centre(), panorama(group, bounds, bounds.centre())));
    let openness =
        |ray: usize| (0..5).map(|i| rays[(ray + RAYS + i - 2) % RAYS] * [1.0, 2.0, 3.0, 2.0, 1.0][i]).sum::<f32>();
    let ahead = (0..RAYS).rev().max_by(|&a, &b| openness(a).total_cmp(&openness(b))).unwrap_or(0);
    let target = eye + direction(ahead).extend(0.0) * 10.0;
    Ok(Camera {
        eye,
        target,
        up: Vec3::Z,
        field_of_view: 60.0,
        near: 0.1,
        far: f32::INFINITY,
        motion: CameraMotion::Pan,
    })
}

fn direction(ray: usize) -> Vec2 {
    Vec2::from_angle(TAU * ray as f32 / RAYS as f32)
}

/// At eye height, spread evenly over the area of the faces that one could stand on.
fn over_floors(group: &Group) -> Vec<Vec3> {
    let area = |[a, b, c]: [Vec3; 3]| {
        Some((b - a).cross(c - a)).filter(|normal| normal.z > 0.7 * normal.length()).map_or(0.0, |normal| normal.z)
    };
    let floors = || (0..group.triangles.len()).map(|triangle| group.corners(triangle));
    let share = floors().map(area).sum::<f32>() / PLACES as f32;
    let mut passed = 0.0;
    let mut places = Vec::new();
    for [a, b, c] in floors() {
        passed += area([a, b, c]);
        while places.len() < PLACES && passed > (places.len() as f32 + 0.5) * share {
            // A low-discrepancy sequence, folded into the triangle.
            let spot = (Vec2::new(0.754_877_7, 0.569_840_3) * (places.len() + 1) as f32).fract();
            let spot = if spot.element_sum() > 1.0 { 1.0 - spot } else { spot };
            places.push(a + (b - a) * spot.x + (c - a) * spot.y + Vec3::Z * EYE_HEIGHT);
        }
    }
    places
}

/// To the walls at the eye's height, or through a door to the edge of the group's box.
fn panorama(group: &Group, bounds: Bounds, eye: Vec3) -> Panorama {
    let directions: [Vec2; RAYS] = std::array::from_fn(direction);
    let mut rays = directions.map(|ray| {
        let side = Vec2::select(ray.cmpgt(Vec2::ZERO), bounds.max.truncate(), bounds.min.truncate());
        ((side - eye.truncate()).abs() / ray.abs().max(Vec2::splat(1e-6))).min_element()
    });
    for [a, b, c] in (0..group.triangles.len()).map(|triangle| group.corners(triangle).map(|corner| corner - eye)) {
        let crossing = |(from, to): (Vec3, Vec3)| {
            ((from.z > 0.0) != (to.z > 0.0)).then(|| from.lerp(to, from.z / (from.z - to.z)).truncate())
        };
        let mut ends = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing);
        let Some((from, to)) = ends.next().zip(ends.next()) else { continue };
        for (ray, distance) in directions.iter().zip(&mut rays) {
            let own = from.perp_dot(to) / ray.perp_dot(to - from);
            let is_between = ray.perp_dot(from) * ray.perp_dot(to) <= 0.0;
            if is_between && own >= 0.0 {
                *distance = own.min(*distance);
            }
        }
    }
    rays
}
