//! Damped rotations, which follow their target like a spring.

/// The parameters of a damped harmonic oscillator.
#[derive(Clone, Copy, Debug)]
pub struct Damping {
    pub natural_frequency: f64,
    /// The damping ratio. Below 1, the angle overshoots its target.
    pub ratio: f64,
}

/// A point on the oscillator's response to a step.
struct Response {
    /// The fraction of the step that is still to be covered.
    remaining: f64,
    /// The rate of change of `remaining`.
    slope: f64,
}

impl Damping {
    /// Returns the response `t` seconds after a step.
    fn response(self, initial_slope: f64, t: f64) -> Response {
        let omega = self.natural_frequency;
        let zeta = self.ratio;
        let damped_omega = omega * (1.0 - zeta * zeta).abs().sqrt();
        let k = initial_slope + zeta * omega;
        let decay = libm::exp(-zeta * omega * t);
        if zeta == 1.0 {
            Response { remaining: decay * (1.0 + k * t), slope: decay * (initial_slope - omega * k * t) }
        } else if zeta < 1.0 {
            let (sin, cos) = libm::sincos(damped_omega * t);
            Response {
                remaining: decay * (cos + k / damped_omega * sin),
                slope: decay * (initial_slope * cos - (damped_omega + zeta * omega * k / damped_omega) * sin),
            }
        } else {
            let sinh = libm::sinh(damped_omega * t);
            let cosh = libm::cosh(damped_omega * t);
            Response {
                remaining: decay * (cosh + k / damped_omega * sinh),
                slope: decay * (initial_slope * cosh + (damped_omega - zeta * omega * k / damped_omega) * sinh),
            }
        }
    }
}

/// The state of one damped rotation: a step from `start` to `target` that is under way.
#[derive(Clone, Copy, Debug, Default)]
pub struct DampedAngle {
    start: f64,
    target: f64,
    current: f64,
    initial_slope: f64,
    /// The seconds since the step began.
    elapsed: f64,
}

impl DampedAngle {
    pub fn at_rest(angle: f64) -> Self {
        Self { start: angle, target: angle, current: angle, ..Self::default() }
    }

    /// Returns the angle to show, and advances by `delta` seconds. `target` is sampled only once in each period.
    pub fn update(&mut self, damping: Damping, target: f64, delta: f64) -> f64 {
        let period = 1.0 / damping.natural_frequency;
        if self.elapsed > period {
            // A new step begins, with its slope scaled so that the angle's velocity is continuous.
            let slope = damping.response(self.initial_slope, self.elapsed).slope;
            let old_step = self.target - self.start;
            self.initial_slope =
                if target == self.current { slope } else { slope * old_step / (target - self.current) };
            self.start = self.current;
            self.target = target;
            self.elapsed %= period;
        }
        let remaining = damping.response(self.initial_slope, self.elapsed).remaining;
        self.current = self.target + (self.start - self.target) * remaining;
        self.elapsed += delta.clamp(0.0, 1.0);
        if !self.current.is_finite() {
            *self = Self::at_rest(target);
        }
        self.current
    }
}
