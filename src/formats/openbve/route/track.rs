//! The geometry of rail 0, the player's track.

use glam::{DMat3, DVec3};

use super::blocks::Blocks;
use crate::formats::openbve::rules::TRACK_CHORDS;
use crate::scene::RuleSwitches;

/// A curve whose radius is smaller than this is taken to be straight.
const MIN_RADIUS: f64 = 1e-6;

/// Returns the rotation for a yaw to the right, then a pitch up, then a roll to the right, each about the rotated axes.
pub fn orientation(yaw: f64, pitch: f64, roll: f64) -> DMat3 {
    DMat3::from_rotation_y(yaw) * DMat3::from_rotation_x(-pitch) * DMat3::from_rotation_z(-roll)
}

/// The track in one block: an arc with a constant gradient.
#[derive(Clone, Copy, Debug)]
pub struct TrackSegment {
    pub start: DVec3,
    /// The yaw of the block's objects, which is that of the arc's chord.
    pub object_yaw: f64,
    pub gradient: f64,
    /// The yaw of the arc's tangent at its start.
    start_yaw: f64,
    /// The radius, or 0 for straight track.
    radius: f64,
}

/// A point on the track, and the yaw of the tangent there.
struct TrackPoint {
    position: DVec3,
    yaw: f64,
}

impl TrackSegment {
    /// Returns the point that lies `metres` along the rail from the start.
    fn point_at(&self, metres: f64) -> TrackPoint {
        let horizontal = metres / (1.0 + self.gradient * self.gradient).sqrt();
        let half_angle = if self.radius == 0.0 { 0.0 } else { horizontal / (2.0 * self.radius) };
        let chord_length = if self.radius == 0.0 { horizontal } else { 2.0 * self.radius * libm::sin(half_angle) };
        let chord_direction = orientation(self.start_yaw + half_angle, 0.0, 0.0).z_axis;
        TrackPoint {
            position: self.start + chord_direction * chord_length + DVec3::Y * horizontal * self.gradient,
            yaw: self.start_yaw + 2.0 * half_angle,
        }
    }
}

/// The whole of rail 0. It starts at the origin, in the first block that is used.
pub struct Track {
    /// One segment for each block from the first that is used. There is at least one.
    pub segments: Vec<TrackSegment>,
    first_block: usize,
    block_length: f64,
}

impl Track {
    pub fn new(blocks: &Blocks, block_length: f64, switches: &RuleSwitches) -> Self {
        let mut end = TrackPoint { position: DVec3::ZERO, yaw: 0.0 };
        let mut segments = Vec::new();
        for block in &blocks.all[blocks.first_used_index..] {
            let start_yaw = end.yaw + libm::atan(block.turn_tangent);
            let radius = if block.radius.abs() < MIN_RADIUS { 0.0 } else { block.radius };
            let mut segment = TrackSegment {
                start: end.position,
                object_yaw: start_yaw,
                gradient: block.gradient,
                start_yaw,
                radius,
            };
            end = segment.point_at(block_length);
            if switches.is_on(&TRACK_CHORDS) {
                segment.object_yaw = start_yaw.midpoint(end.yaw);
            }
            segments.push(segment);
        }
        Self { segments, first_block: blocks.first_used_index, block_length }
    }

    /// Returns the track position that is nearest to a point, to within a small part of a block.
    pub fn nearest_position(&self, point: DVec3) -> f64 {
        let distance = |index: &usize| self.segments[*index].start.distance_squared(point);
        let index = (0..self.segments.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
        let segment = &self.segments[index];
        let along = (point - segment.start).dot(orientation(segment.start_yaw, 0.0, 0.0).z_axis);
        (self.first_block + index) as f64 * self.block_length + along.clamp(-self.block_length, self.block_length)
    }

    /// Returns the point on the curve at a track position, and the direction of travel there.
    pub fn point_and_direction(&self, position: f64) -> (DVec3, DVec3) {
        let block = (position / self.block_length) as usize;
        let index = block.saturating_sub(self.first_block).min(self.segments.len() - 1);
        let segment = &self.segments[index];
        let point = segment.point_at(position - (self.first_block + index) as f64 * self.block_length);
        (point.position, orientation(point.yaw, libm::atan(segment.gradient), 0.0).z_axis)
    }
}
