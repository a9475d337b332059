//! Where rail 0 runs.

use glam::{DMat3, DVec3};

use super::blocks::Blocks;
use crate::formats::openbve::rules::TRACK_CHORDS;
use crate::scene::RuleSwitches;

/// The axes after a yaw to the right, a pitch up and a roll to the right, each about the axes so far.
pub fn frame([yaw, pitch, roll]: [f64; 3]) -> DMat3 {
    DMat3::from_rotation_y(yaw) * DMat3::from_rotation_x(-pitch) * DMat3::from_rotation_z(-roll)
}

/// The start of a block.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    pub point: DVec3,
    /// What its objects are aimed along: the chord.
    pub heading: f64,
    pub gradient: f64,
    tangent: f64,
    radius: f64,
}

impl Station {
    /// So far along the rail: the point, and the heading there.
    fn advanced(&self, metres: f64) -> (DVec3, f64) {
        let level = metres / (1.0 + self.gradient * self.gradient).sqrt();
        let half_turn = if self.radius == 0.0 { 0.0 } else { level / (2.0 * self.radius) };
        let chord = if self.radius == 0.0 { level } else { 2.0 * self.radius * libm::sin(half_turn) };
        (
            self.point + frame([self.tangent + half_turn, 0.0, 0.0]).z_axis * chord + DVec3::Y * level * self.gradient,
            self.tangent + 2.0 * half_turn,
        )
    }
}

pub struct Track {
    /// From the first block that is used. At least one.
    pub stations: Vec<Station>,
    first: usize,
    block_length: f64,
}

impl Track {
    pub fn new(blocks: &Blocks, block_length: f64, switches: &RuleSwitches) -> Self {
        let mut point = DVec3::ZERO;
        let mut tangent = 0.0;
        let mut stations = Vec::new();
        for block in &blocks.all[blocks.first..] {
            tangent += libm::atan(block.turn);
            let radius = if block.radius.abs() < 1e-6 { 0.0 } else { block.radius };
            let station = Station { point, heading: tangent, gradient: block.gradient, tangent, radius };
            (point, tangent) = station.advanced(block_length);
            stations.push(if switches.is_on(&TRACK_CHORDS) {
                Station { heading: station.tangent.midpoint(tangent), ..station }
            } else {
                station
            });
        }
        Self { stations, first: blocks.first, block_length }
    }

    /// On the curve itself, with the direction of travel.
    pub fn point_at(&self, position: f64) -> (DVec3, DVec3) {
        let number = ((position / self.block_length) as usize).saturating_sub(self.first).min(self.stations.len() - 1);
        let station = &self.stations[number];
        let (point, heading) = station.advanced(position - (self.first + number) as f64 * self.block_length);
        (point, frame([heading, libm::atan(station.gradient), 0.0]).z_axis)
    }
}
