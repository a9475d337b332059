//! The values of the variables. No train is simulated, so most are 0 unless the user sets them.

use glam::DVec3;

use super::overrides::{Sweep, VariableOverrides};
use super::variables::Variable;
use crate::formats::openbve::number::round_to_integer;

/// The train that carries a route's camera, relative to one object.
#[derive(Clone, Copy, Debug, Default)]
pub struct Train {
    /// The speed in metres per second.
    pub speed: f64,
    /// The distance along the track from the train to the object.
    pub track_distance: f64,
}

/// Everything that a formula can read in one update.
#[derive(Clone, Copy, Debug)]
pub struct FormulaInputs<'a> {
    pub overrides: &'a VariableOverrides,
    /// The time since the start of the clip. It is negative during the warm-up.
    pub seconds: f64,
    pub clip_seconds: f64,
    /// The time of day at the start of the clip, in seconds since midnight.
    pub clock: f64,
    /// The seconds since the last update.
    pub delta: f64,
    /// The formula's result in the last update, which it reads as `value`.
    pub last_result: f64,
    /// The index of the part's state, or -1 while it is hidden.
    pub current_state: f64,
    /// The camera's position minus the object's.
    pub camera_offset: DVec3,
    pub train: Option<Train>,
    /// The object's seed for random numbers that are drawn only once.
    pub seed: u64,
}

impl FormulaInputs<'_> {
    pub fn read(&self, variable: Variable, index: Option<f64>) -> f64 {
        let index = index.map(round_to_integer);
        self.overridden(variable.name, index).unwrap_or_else(|| self.default_value(variable.name, index))
    }

    /// Returns the current value of a variable that the user has set.
    fn overridden(&self, name: &'static str, index: Option<i64>) -> Option<f64> {
        let Sweep { start, end } = self.overrides.get(name, index)?;
        Some(start + (end - start) * (self.seconds / self.clip_seconds).clamp(0.0, 1.0))
    }

    fn default_value(&self, name: &str, index: Option<i64>) -> f64 {
        const ROOM_TEMPERATURE_KELVIN: f64 = 293.15;
        let camera = self.camera_offset;
        let train = self.train.unwrap_or_default();
        let time = || self.overridden("time", None).unwrap_or(self.clock + self.seconds);
        let speed = || self.overridden("speed", index).unwrap_or(train.speed);
        match name {
            "value" => self.last_result,
            "delta" => self.delta,
            "currentState" => self.current_state,
            "pi" => std::f64::consts::PI,
            "time" => time(),
            "hour" => (time() / 3600.0).floor(),
            "minute" => (time() / 60.0).rem_euclid(60.0).floor(),
            "second" => time().rem_euclid(60.0).floor(),
            "cameraDistance" => camera.length(),
            "cameraXDistance" => camera.x,
            "cameraYDistance" => camera.y,
            "cameraZDistance" => camera.z,
            "billboardX" => libm::atan2(camera.y, -camera.z),
            "billboardY" => libm::atan2(-camera.z, camera.x),
            // The mode is 0 inside the cab, and 1 outside.
            "cameraMode" if self.train.is_none() => 1.0,
            "carNumber" => -1.0,
            "ambientTemperature" => ROOM_TEMPERATURE_KELVIN,
            "speed" | "speedometer" => speed(),
            "odometer" => {
                // A swept speed changes linearly, so its mean is halfway between its first and current values.
                let initial_speed = self.overrides.get("speed", index).map_or(speed(), |sweep| sweep.start);
                self.seconds * (speed() + initial_speed) / 2.0
            }
            "distance" | "playerDistance" if self.train.is_some() => camera.length(),
            "trackDistance" | "playerTrackDistance" => train.track_distance,
            _ => 0.0,
        }
    }
}
