//! The path of a particle, in closed form.

use glam::Vec3;

/// The position and velocity of a particle.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub position: Vec3,
    pub velocity: Vec3,
}

impl Motion {
    /// Returns the motion some seconds later, by solving `dv/dt = acceleration - drag * v`.
    pub fn after(self, seconds: f32, acceleration: Vec3, drag: f32) -> Self {
        // Below this, the formulas for drag would lose their precision, and it has no visible effect.
        const MIN_DRAG: f32 = 1e-4;
        let Self { position, velocity } = self;
        if drag < MIN_DRAG {
            let position = position + (velocity + acceleration * (seconds / 2.0)) * seconds;
            return Self { position, velocity: velocity + acceleration * seconds };
        }
        let drag = f64::from(drag);
        let seconds = f64::from(seconds);
        let decay = libm::exp(-drag * seconds);
        // These are the first and second integrals of `decay` over time.
        let coasting = (1.0 - decay) / drag;
        let falling = (seconds - coasting) / drag;
        Self {
            position: position + velocity * coasting as f32 + acceleration * falling as f32,
            velocity: velocity * decay as f32 + acceleration * coasting as f32,
        }
    }
}
