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

/// Kingdoms has this id too.
const CURRENT_SPEED: i32 = 29;

// These ids are Spring's.
const MAX_ID: i32 = 70;
const MY_ID: i32 = 71;
const MAX_SPEED: i32 = 75;
const POW: i32 = 80;
const MIN: i32 = 131;
const MAX: i32 = 132;
const ABS: i32 = 133;
const GAME_FRAME: i32 = 134;
const KSIN: i32 = 135;
const KCOS: i32 = 136;
const KTAN: i32 = 137;
const SQRT: i32 = 138;

/// The ids that read back whatever was last set.
const STORED_IDS: [i32; 8] =
    [ACTIVATION, STANDING_MOVE_ORDERS, STANDING_FIRE_ORDERS, IN_BUILD_STANCE, BUSY, YARD_OPEN, BUGGER_OFF, ARMORED];
/// One unit per tick, in 16.16 fixed point. It must not be 0, because Spring's scripts divide by it.
const WALKING_SPEED: i32 = 1 << 16;
/// The scripts of Kingdoms take a unit to be moving if its speed is above 5.
const KINGDOMS_WALKING_SPEED: i32 = 100;

/// The state of the unit as its script sees it.
#[derive(Clone, Debug, Default)]
pub struct UnitValues {
    pub is_moving: bool,
    /// The ticks since the unit was made.
    pub tick: i32,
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
            CURRENT_SPEED if engine == Engine::Kingdoms && self.is_moving => KINGDOMS_WALKING_SPEED,
            MIN => a.min(b),
            MAX => a.max(b),
            ABS => a.wrapping_abs(),
            _ => match stored_index(id) {
                Some(index) => self.stored[index],
                None if engine == Engine::Spring => self.get_spring_value(id, a, b),
                None => 0,
            },
        }
    }

    fn get_spring_value(&self, id: i32, a: i32, b: i32) -> i32 {
        const FIXED_ONE: f64 = 65536.0;
        let times_1024 =
            |function: fn(f64) -> f64| (1024.0 * function(f64::from(a) * TAU / f64::from(FULL_TURN))) as i32;
        match id {
            CURRENT_SPEED if self.is_moving => WALKING_SPEED,
            MAX_SPEED => WALKING_SPEED,
            // The unit is the only one in the game.
            MAX_ID | MY_ID => 1,
            POW => (libm::pow(f64::from(a) / FIXED_ONE, f64::from(b) / FIXED_ONE) * FIXED_ONE) as i32,
            GAME_FRAME => self.tick,
            KSIN => times_1024(libm::sin),
            KCOS => times_1024(libm::cos),
            KTAN => times_1024(libm::tan),
            SQRT => a.checked_isqrt().unwrap_or(0),
            _ => 0,
        }
    }
}
