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

/// The car that a part belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Car {
    pub index: i64,
    /// The number of cars in the train.
    pub count: i64,
    pub train_length: f64,
    /// How far open the doors are during the clip, unless the user sets them.
    pub doors: Sweep,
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
    pub car: Option<Car>,
    pub is_camera_in_cab: bool,
    /// The object's seed for random numbers that are drawn only once.
    pub seed: u64,
}

impl FormulaInputs<'_> {
    pub fn read(&self, variable: Variable, index: Option<f64>) -> f64 {
        let index = index.map(round_to_integer);
        if let Some(doors) = self.car.and_then(|car| self.read_doors(car, variable.name, index)) {
            return doors;
        }
        let index = index.or(self.car.map(|car| car.index));
        self.overridden(variable.name, index).unwrap_or_else(|| self.default_value(variable.name, index))
    }

    /// Returns the current value of a variable that the user has set.
    fn overridden(&self, name: &'static str, index: Option<i64>) -> Option<f64> {
        self.overrides.get(name, index).map(|sweep| self.value_of(sweep))
    }

    fn value_of(&self, Sweep { start, end }: Sweep) -> f64 {
        start + (end - start) * (self.seconds / self.clip_seconds).clamp(0.0, 1.0)
    }

    /// Reads a door variable of a train, or returns `None` for another. Without an index it is the greatest of all cars.
    ///
    /// Those that the user has not set follow the others, so that setting one moves the doors of any train.
    fn read_doors(&self, car: Car, name: &'static str, index: Option<i64>) -> Option<f64> {
        let sides: &[_] = match name {
            "doors" => &["leftDoors", "rightDoors"],
            "leftDoors" | "leftDoorsTarget" => &["leftDoors"],
            "rightDoors" | "rightDoorsTarget" => &["rightDoors"],
            _ => return None,
        };
        let of_side = |side, index| {
            let sweep = self.overrides.get(side, index).or(self.overrides.get("doors", index)).unwrap_or(car.doors);
            let opening = self.value_of(sweep);
            if name.ends_with("Target") { (opening > 0.0 && sweep.end >= sweep.start).into() } else { opening }
        };
        let of_car = |index| {
            let derived = || sides.iter().map(|&side| of_side(side, Some(index))).fold(0.0, f64::max);
            self.overridden(name, Some(index)).unwrap_or_else(derived)
        };
        Some(index.map_or_else(|| (0..car.count).map(of_car).fold(0.0, f64::max), of_car))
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
            "cameraMode" if !self.is_camera_in_cab => 1.0,
            "carNumber" => self.car.map_or(-1.0, |car| car.index as f64),
            "cars" => self.car.map_or(0.0, |car| car.count as f64),
            "length" => self.car.map_or(0.0, |car| car.train_length),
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
