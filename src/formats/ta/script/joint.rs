//! What a script has done to one piece, and the motion that it has set going.

use super::{FULL_TURN, TICKS_PER_SECOND};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Joint {
    pub slides: [Slide; 3],
    pub hinges: [Hinge; 3],
    /// `None` until the script shows or hides it.
    pub shown: Option<bool>,
    pub uncached: bool,
    pub unshaded: bool,
}

impl Joint {
    pub fn position(&self) -> [i32; 3] {
        self.slides.map(|slide| slide.position)
    }

    pub fn angles(&self) -> [i32; 3] {
        self.hinges.map(|hinge| hinge.angle)
    }

    pub fn advance(&mut self) {
        self.slides.iter_mut().for_each(Slide::advance);
        self.hinges.iter_mut().for_each(Hinge::advance);
    }

    /// Whether something that will end is under way. A steady spin is not.
    pub fn is_settling(&self) -> bool {
        self.slides.iter().any(Slide::is_moving)
            || self.hinges.iter().any(|hinge| hinge.is_moving() && !hinge.is_spinning() || hinge.acceleration != 0)
    }
}

/// Movement along one axis, in 16.16 units from the rest pose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slide {
    pub position: i32,
    target: i32,
    step: i32,
}

impl Slide {
    pub fn set(&mut self, position: i32) {
        *self = Self { position, target: position, step: 0 };
    }

    pub fn head_for(&mut self, target: i32, speed: i32) {
        let step = speed / TICKS_PER_SECOND;
        (self.target, self.step) = (target, if target < self.position { -step } else { step });
    }

    pub fn is_moving(&self) -> bool {
        self.step != 0
    }

    fn advance(&mut self) {
        if self.step != 0 {
            self.position = self.position.saturating_add(self.step);
            if if self.step > 0 { self.position >= self.target } else { self.position <= self.target } {
                self.set(self.target);
            }
        }
    }
}

/// Rotation about one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hinge {
    /// In `0..FULL_TURN`.
    pub angle: i32,
    /// `None` while it spins.
    target: Option<i32>,
    step: i32,
    wanted_step: i32,
    acceleration: i32,
}

fn wrapped(angle: i32) -> i32 {
    angle & (FULL_TURN - 1)
}

impl Hinge {
    pub fn set(&mut self, angle: i32) {
        *self = Self { angle: wrapped(angle), ..Self::default() };
    }

    /// The short way round.
    pub fn head_for(&mut self, target: i32, speed: i32) {
        let target = wrapped(target);
        let step = speed / TICKS_PER_SECOND;
        let ahead = target - self.angle;
        let step = match ahead {
            0 => 0,
            _ if (ahead.abs() > FULL_TURN / 2) != (ahead < 0) => -step,
            _ => step,
        };
        *self = Self { angle: self.angle, target: Some(target), step, ..Self::default() };
    }

    pub fn spin(&mut self, speed: i32, acceleration: i32) {
        self.target = None;
        self.wanted_step = speed / TICKS_PER_SECOND;
        self.acceleration = acceleration / TICKS_PER_SECOND;
        if self.acceleration == 0 {
            self.step = self.wanted_step;
        }
    }

    pub fn is_moving(&self) -> bool {
        self.step != 0
    }

    pub fn is_spinning(&self) -> bool {
        self.target.is_none() && self.step != 0
    }

    fn advance(&mut self) {
        if self.acceleration != 0 {
            self.step = self.step.saturating_add(self.acceleration);
            if if self.acceleration > 0 { self.step >= self.wanted_step } else { self.step <= self.wanted_step } {
                self.step = self.wanted_step;
                self.acceleration = 0;
            }
        }
        match self.target {
            _ if self.step == 0 => {}
            Some(target) if wrapped((target - self.angle) * self.step.signum()) <= self.step.saturating_abs() => {
                self.set(target)
            }
            _ => self.angle = wrapped(self.angle.wrapping_add(self.step)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn angles(mut hinge: Hinge) -> [i32; 4] {
        std::array::from_fn(|_| {
            hinge.advance();
            hinge.angle
        })
    }

    #[test]
    fn a_turn_takes_the_short_way_and_lands_on_its_target() {
        let mut hinge = Hinge { angle: 100, ..Hinge::default() };
        hinge.head_for(-150, 30 * 100);
        assert_eq!(angles(hinge), [0, 65436, 65386, 65386]);
    }

    #[test]
    fn a_spin_gathers_speed() {
        let mut hinge = Hinge::default();
        hinge.spin(30 * 25, 30 * 10);
        assert_eq!(angles(hinge), [10, 30, 55, 80]);
    }
}
