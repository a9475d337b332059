//! What the game answers when a script asks about its unit: finished, unhurt and on level ground.

use std::f64::consts::TAU;

use super::FULL_TURN;

pub const ACTIVATION: i32 = 1;
const HEALTH: i32 = 4;
const BUILD_PERCENT_LEFT: i32 = 17;
const CURRENT_SPEED: i32 = 29;
const MAX_SPEED: i32 = 75;
/// One unit a tick. Spring's scripts divide by it.
const SPEED: i32 = 1 << 16;

#[derive(Clone, Debug, Default)]
pub struct Values {
    pub is_spring: bool,
    pub is_moving: bool,
    /// The game's own ids that read back what was set.
    remembered: [i32; 21],
}

impl Values {
    pub fn set(&mut self, id: i32, value: i32) {
        if matches!(id, 1..=3 | 5 | 6 | 18..=20) {
            self.remembered[id as usize] = value;
        }
    }

    pub fn get(&self, id: i32, a: i32, b: i32) -> i32 {
        let angle = |x: i32, z: i32| (libm::atan2(x.into(), z.into()) / TAU * f64::from(FULL_TURN)) as i32;
        let length = |x: i32, z: i32| libm::hypot(x.into(), z.into()) as i32;
        let packed_x = a.wrapping_add(0x8000) >> 16;
        let packed_z = i32::from(a as i16);
        match id {
            HEALTH => 100,
            BUILD_PERCENT_LEFT => 0,
            12 => angle(packed_x, packed_z),
            13 => length(packed_x << 16, packed_z << 16),
            14 => angle(a, b),
            15 => length(a, b),
            1..=20 => self.remembered[id as usize],
            CURRENT_SPEED if self.is_spring && self.is_moving => SPEED,
            MAX_SPEED if self.is_spring => SPEED,
            131 => a.min(b),
            132 => a.max(b),
            133 => a.wrapping_abs(),
            _ => 0,
        }
    }
}
