//! The variables, and what they hold when there is no train.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::common::spelling::unknown;
use crate::formats::openbve::number::{rounded, strict};
use crate::scene::{Error, Result};

const COMPUTED: &str = "\
    value delta currentState pi time hour minute second cameraDistance cameraXDistance cameraYDistance \
    cameraZDistance billboardX billboardY";
const PLAIN: &str = "\
    cameraMode carNumber ambientTemperature section playerDistance playerTrackDistance leftDoorButton \
    rightDoorButton pilotLamp reverserNotch powerNotch powerNotches brakeNotch brakeNotches brakeNotchLinear \
    brakeNotchesLinear locoBrakeNotch locoBrakeNotches emergencyBrake hasAirBrake holdBrake hasHoldBrake constSpeed \
    hasConstSpeed hasPlugin playerTrain passAlarm stationAdjustAlarm dsd sanders frontCoupler rearCoupler klaxon \
    primaryKlaxon secondaryKlaxon musicKlaxon cars length destination cameraCar headlights timetable panel2Timetable \
    routeLimit sectionLimit distanceNextStation distanceLastStation stopsNextStation nextStation nextStationStop \
    terminalStation wheelRadius wiperPosition wiperState sandLevel sandShots overheadVolts overheadAmps \
    overheadHeight overheadAC thirdRailVolts thirdRailAmps thirdRailHeight thirdRailAC fourthRailVolts \
    fourthRailAmps fourthRailHeight fourthRailAC";
/// These may have a car's index.
const OF_A_CAR: &str = "\
    distance trackDistance speed speedometer acceleration accelerationMotor odometer doors leftDoors rightDoors \
    leftDoorsTarget rightDoorsTarget mainReservoir equalizingReservoir brakePipe brakeCylinder straightAirPipe \
    curveRadius frontAxleCurveRadius rearAxleCurveRadius curveCant pitch wheelSlip amps engineRunning engineRpm \
    fuelLevel pantographState";
const INDEXED: &str =
    "pluginState distanceStation stopsStation brightness enginePower cylinderCocksState rainDrop snowFlake";
const ALIASES: [(&str, &str); 8] = [
    ("doorbuttonl", "leftDoorButton"),
    ("doorbuttonr", "rightDoorButton"),
    ("driversupervisiondevice", "dsd"),
    ("ats", "pluginState"),
    ("horn", "klaxon"),
    ("primaryhorn", "primaryKlaxon"),
    ("secondaryhorn", "secondaryKlaxon"),
    ("musichorn", "musicKlaxon"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable {
    pub name: &'static str,
    /// The least and the most indices that it takes.
    indices: [u8; 2],
}

fn all() -> impl Iterator<Item = Variable> {
    let lists = [(COMPUTED, [0, 0]), (OF_A_CAR, [0, 1]), (INDEXED, [1, 1]), (PLAIN, [0, 0])];
    lists.into_iter().flat_map(|(names, indices)| names.split(' ').map(move |name| Variable { name, indices }))
}

impl Variable {
    pub fn named(name: &str) -> Option<Self> {
        let name = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |(_, name)| name);
        all().find(|variable| variable.name.eq_ignore_ascii_case(name))
    }

    pub fn takes(self, indices: usize) -> bool {
        (usize::from(self.indices[0])..=usize::from(self.indices[1])).contains(&indices)
    }

    pub fn has_memory(self) -> bool {
        matches!(self.name, "value" | "delta" | "currentState")
    }
}

type Key = (&'static str, Option<i64>);

/// Such as `leftDoors` or `pluginState[3]`, and `0.5` or `0..1`.
pub fn parse(name: &str, value: &str) -> Result<(Key, [f64; 2])> {
    let (name, index) = name
        .strip_suffix(']')
        .and_then(|name| name.split_once('['))
        .map_or((name, None), |(name, index)| (name, Some(index)));
    let variable =
        Variable::named(name).ok_or_else(|| unknown("variable", name, all().map(|variable| variable.name)))?;
    let index = index.map(|index| {
        index
            .trim()
            .parse()
            .ok()
            .filter(|_| variable.takes(1))
            .ok_or_else(|| Error::invalid_option(format!("{name} has no index {index}")))
    });
    let (from, to) = value.split_once("..").unwrap_or((value, value));
    let ends = strict(from)
        .zip(strict(to))
        .ok_or_else(|| Error::invalid_option(format!("{name} needs a number, or two to sweep between, as in 0..1")))?;
    Ok(((variable.name, index.transpose()?), ends.into()))
}

pub type Assignment = (Key, [f64; 2]);

/// The variables that were set, each with its value at the clip's start and end.
#[derive(Debug, Default)]
pub struct Given(BTreeMap<Key, [f64; 2]>);

impl Given {
    pub fn new(settings: impl Iterator<Item = Assignment>) -> Self {
        Self(settings.collect())
    }

    pub fn sweeps(&self) -> bool {
        self.0.values().any(|[from, to]| from != to)
    }

    fn get(&self, name: &'static str, index: Option<i64>) -> Option<[f64; 2]> {
        self.0.get(&(name, index)).or_else(|| self.0.get(&(name, None))).copied()
    }
}

/// The train that a route's camera rides on, as one object sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Train {
    pub speed: f64,
    /// Along the track, from the train to the object.
    pub ahead: f64,
}

/// All that a function can read.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    pub given: &'a Given,
    /// From the clip's start, and its length.
    pub seconds: f64,
    pub length: f64,
    /// The time of day at the clip's start.
    pub clock: f64,
    pub delta: f64,
    /// The function's last result.
    pub value: f64,
    pub state: f64,
    /// From the object.
    pub camera: DVec3,
    pub train: Option<Train>,
    pub seed: u64,
}

impl Moment<'_> {
    fn set(&self, name: &'static str, index: Option<i64>) -> Option<f64> {
        self.given.get(name, index).map(|[from, to]| from + (to - from) * (self.seconds / self.length).clamp(0.0, 1.0))
    }

    pub fn read(&self, variable: Variable, index: Option<f64>) -> f64 {
        let index = index.map(rounded);
        let camera = self.camera;
        let time = || self.set("time", None).unwrap_or(self.clock + self.seconds);
        let speed = || self.set("speed", index).unwrap_or(self.train.unwrap_or_default().speed);
        self.set(variable.name, index).unwrap_or_else(|| match variable.name {
            "value" => self.value,
            "delta" => self.delta,
            "currentState" => self.state,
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
            "cameraMode" => self.train.map_or(1.0, |_| 0.0),
            "carNumber" => -1.0,
            "ambientTemperature" => 293.15,
            "speed" | "speedometer" => speed(),
            // The mean of a swept speed, for as long as the sweep lasts.
            "odometer" => {
                self.seconds * (speed() + self.given.get("speed", index).map_or(speed(), |[first, _]| first)) / 2.0
            }
            "distance" | "playerDistance" => self.train.map_or(0.0, |_| camera.length()),
            "trackDistance" | "playerTrackDistance" => self.train.unwrap_or_default().ahead,
            _ => 0.0,
        })
    }
}
