//! A rotation that swings towards its target like a spring.

#[derive(Clone, Copy, Debug)]
pub struct Damping {
    pub frequency: f64,
    pub ratio: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Swing {
    from: f64,
    to: f64,
    shown: f64,
    slope: f64,
    clock: f64,
}

impl Damping {
    /// The share of the way that is left after `t` seconds, and its rate of change.
    fn curve(self, slope: f64, t: f64) -> (f64, f64) {
        let w = self.frequency;
        let z = self.ratio;
        let q = w * (1.0 - z * z).abs().sqrt();
        let k = slope + z * w;
        let fade = libm::exp(-z * w * t);
        if z == 1.0 {
            (fade * (1.0 + k * t), fade * (slope - w * k * t))
        } else if z < 1.0 {
            let (sin, cos) = libm::sincos(q * t);
            (fade * (cos + k / q * sin), fade * (slope * cos - (q + z * w * k / q) * sin))
        } else {
            let sinh = libm::sinh(q * t);
            let cosh = libm::cosh(q * t);
            (fade * (cosh + k / q * sinh), fade * (slope * cosh + (q - z * w * k / q) * sinh))
        }
    }
}

impl Swing {
    pub fn resting_at(angle: f64) -> Self {
        Self { from: angle, to: angle, shown: angle, ..Self::default() }
    }

    /// Returns the angle to show. The target is looked at only once in each period.
    pub fn update(&mut self, damping: Damping, target: f64, delta: f64) -> f64 {
        let period = 1.0 / damping.frequency;
        if self.clock > period {
            let rate = damping.curve(self.slope, self.clock).1;
            let span = self.to - self.from;
            let slope = if target == self.shown { rate } else { rate * span / (target - self.shown) };
            *self = Self { from: self.shown, to: target, slope, clock: self.clock % period, ..*self };
        }
        self.shown = self.to + (self.from - self.to) * damping.curve(self.slope, self.clock).0;
        self.clock += delta.clamp(0.0, 1.0);
        if !self.shown.is_finite() {
            *self = Self::resting_at(target);
        }
        self.shown
    }
}
