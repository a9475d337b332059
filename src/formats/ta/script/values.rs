//! The values that a script can `get` and `set`. They describe a unit that is finished, undamaged and on level ground.

use std::f64::consts::TAU;

use super::FULL_TURN;
use super::vm::Engine;

pub const ACTIVATION: i32 = 1;
const STANDING_MOVE_ORDERS: i32 = 2;
const STANDING_FIRE_ORDERS: i32 = 3;
const HEALTH: i32 = 4;
const IN_BUILD_STANCE: i32 = 5;
const BUSY: i32 = 6;
const XZ_ATAN: i32 = 12;
const XZ_HYPOT: i32 = 13;
const ATAN: i32 = 14;
const HYPOT: i32 = 15;
const BUILD_PERCENT_LEFT: i32 = 17;
const YARD_OPEN: i32 = 18;
const BUGGER_OFF: i32 = 19;
const ARMORED: i32 = 20;

// These ids are Spring's.
const CURRENT_SPEED: i32 = 29;
const MAX_SPEED: i32 = 75;
const MIN: i32 = 131;
const MAX: i32 = 132;
const ABS: i32 = 133;

/// The ids that read back whatever was last set.
const STORED_IDS: [i32; 8] =
    [ACTIVATION, STANDING_MOVE_ORDERS, STANDING_FIRE_ORDERS, IN_BUILD_STANCE, BUSY, YARD_OPEN, BUGGER_OFF, ARMORED];
/// One unit per tick, in 16.16 fixed point. It must not be 0, because Spring's scripts divide by it.
const WALKING_SPEED: i32 = 1 << 16;

/// The state of the unit as its script sees it.
#[derive(Clone, Debug, Default)]
pub struct UnitValues {
    pub is_moving: bool,
    /// The value of each of [`STORED_IDS`].
    stored: [i32; STORED_IDS.len()],
}

fn stored_index(id: i32) -> Option<usize> {
    STORED_IDS.iter().position(|&stored| stored == id)
}

impl UnitValues {
    pub fn set(&mut self, id: i32, value: i32) {
        if let Some(index) = stored_index(id) {
            self.stored[index] = value;
        }
    }

    /// Returns a value, given the first two arguments of the `get`. An unknown id gives 0.
    pub fn get(&self, id: i32, a: i32, b: i32, engine: Engine) -> i32 {
        let atan = |x: i32, z: i32| (libm::atan2(x.into(), z.into()) / TAU * f64::from(FULL_TURN)) as i32;
        let hypot = |x: i32, z: i32| libm::hypot(x.into(), z.into()) as i32;
        // The XZ ids take both coordinates in one argument, packed as `(x << 16) + z`.
        let packed_x = a.wrapping_add(0x8000) >> 16;
        let packed_z = i32::from(a as i16);
        match id {
            HEALTH => 100,
            BUILD_PERCENT_LEFT => 0,
            XZ_ATAN => atan(packed_x, packed_z),
            XZ_HYPOT => hypot(packed_x << 16, packed_z << 16),
            ATAN => atan(a, b),
            HYPOT => hypot(a, b),
            CURRENT_SPEED if engine == Engine::Spring && self.is_moving => WALKING_SPEED,
            MAX_SPEED if engine == Engine::Spring => WALKING_SPEED,
            MIN => a.min(b),
            MAX => a.max(b),
            ABS => a.wrapping_abs(),
            _ => stored_index(id).map_or(0, |index| self.stored[index]),
        }
    }
}
