//! The state that a script gives to a piece, including the moves and turns that are under way.

use super::{FULL_TURN, TICKS_PER_SECOND};

/// The state of one piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PieceState {
    pub translations: [AxisTranslation; 3],
    pub rotations: [AxisRotation; 3],
    /// This is `None` until the script shows or hides the piece.
    pub is_shown: Option<bool>,
    pub dont_cache: bool,
    pub dont_shade: bool,
}

impl PieceState {
    pub fn position(&self) -> [i32; 3] {
        self.translations.map(|translation| translation.position)
    }

    pub fn angles(&self) -> [i32; 3] {
        self.rotations.map(|rotation| rotation.angle)
    }

    /// Returns whether the script has hidden the piece.
    pub fn is_hidden(&self) -> bool {
        self.is_shown == Some(false)
    }

    /// Advances by one tick.
    pub fn advance(&mut self) {
        for translation in &mut self.translations {
            translation.advance();
        }
        for rotation in &mut self.rotations {
            rotation.advance();
        }
    }

    /// Returns whether a change is under way that will end. A steady spin does not count.
    pub fn is_settling(&self) -> bool {
        self.translations.iter().any(AxisTranslation::is_moving) || self.rotations.iter().any(AxisRotation::is_settling)
    }
}

/// Returns whether a value that changes by a non-zero `step` has reached or passed its target.
fn has_reached(value: i32, target: i32, step: i32) -> bool {
    if step > 0 { value >= target } else { value <= target }
}

/// The movement of a piece along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AxisTranslation {
    /// The offset from the rest pose, in 16.16 fixed point.
    pub position: i32,
    target: i32,
    /// The signed distance per tick.
    velocity: i32,
}

impl AxisTranslation {
    /// Jumps to a position, and stops.
    pub fn set(&mut self, position: i32) {
        *self = Self { position, target: position, velocity: 0 };
    }

    /// Starts to move, at a speed per second.
    pub fn move_to(&mut self, target: i32, speed: i32) {
        let per_tick = speed / TICKS_PER_SECOND;
        self.target = target;
        self.velocity = if target < self.position { -per_tick } else { per_tick };
    }

    pub fn is_moving(&self) -> bool {
        self.velocity != 0
    }

    fn advance(&mut self) {
        if self.is_moving() {
            self.position = self.position.saturating_add(self.velocity);
            if has_reached(self.position, self.target, self.velocity) {
                self.set(self.target);
            }
        }
    }
}

/// The rotation of a piece about one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AxisRotation {
    /// The angle, in `0..FULL_TURN`.
    pub angle: i32,
    /// The angle at which a turn ends. A spin has none.
    target: Option<i32>,
    /// The signed angle per tick.
    velocity: i32,
    /// The velocity that a spin accelerates towards.
    target_velocity: i32,
    /// The change of velocity per tick.
    acceleration: i32,
}

fn wrap_angle(angle: i32) -> i32 {
    angle & (FULL_TURN - 1)
}

impl AxisRotation {
    /// Jumps to an angle, and stops.
    pub fn set(&mut self, angle: i32) {
        *self = Self { angle: wrap_angle(angle), ..Self::default() };
    }

    /// Starts to turn the shorter way round, at a speed per second.
    pub fn turn_to(&mut self, target: i32, speed: i32) {
        let target = wrap_angle(target);
        let per_tick = speed / TICKS_PER_SECOND;
        let difference = target - self.angle;
        let crosses_zero = difference.abs() > FULL_TURN / 2;
        let direction = if crosses_zero { -difference.signum() } else { difference.signum() };
        *self = Self { angle: self.angle, target: Some(target), velocity: direction * per_tick, ..Self::default() };
    }

    /// Starts to spin, at a speed per second. Without acceleration, it has that speed at once.
    pub fn spin(&mut self, speed: i32, acceleration: i32) {
        self.target = None;
        self.target_velocity = speed / TICKS_PER_SECOND;
        self.acceleration = acceleration / TICKS_PER_SECOND;
        if self.acceleration == 0 {
            self.velocity = self.target_velocity;
        }
    }

    pub fn is_moving(&self) -> bool {
        self.velocity != 0
    }

    pub fn is_spinning(&self) -> bool {
        self.target.is_none() && self.is_moving()
    }

    fn is_settling(&self) -> bool {
        self.is_moving() && !self.is_spinning() || self.acceleration != 0
    }

    /// Advances by one tick.
    pub fn advance(&mut self) {
        if self.acceleration != 0 {
            self.velocity = self.velocity.saturating_add(self.acceleration);
            if has_reached(self.velocity, self.target_velocity, self.acceleration) {
                self.velocity = self.target_velocity;
                self.acceleration = 0;
            }
        }
        if !self.is_moving() {
            return;
        }
        let remaining = |target: i32| wrap_angle((target - self.angle) * self.velocity.signum());
        match self.target {
            Some(target) if remaining(target) <= self.velocity.saturating_abs() => self.set(target),
            _ => self.angle = wrap_angle(self.angle.wrapping_add(self.velocity)),
        }
    }
}
