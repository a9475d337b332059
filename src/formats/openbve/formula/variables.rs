//! The names of the variables that formulas can read.

/// The variables about time, the camera and the part itself.
const GENERAL: &str = "\
    value delta currentState pi time hour minute second cameraDistance cameraXDistance cameraYDistance \
    cameraZDistance billboardX billboardY";
/// The variables about the train and the route that take no index.
const TRAIN_AND_ROUTE: &str = "\
    cameraMode carNumber ambientTemperature section playerDistance playerTrackDistance leftDoorButton \
    rightDoorButton pilotLamp reverserNotch powerNotch powerNotches brakeNotch brakeNotches brakeNotchLinear \
    brakeNotchesLinear locoBrakeNotch locoBrakeNotches emergencyBrake hasAirBrake holdBrake hasHoldBrake constSpeed \
    hasConstSpeed hasPlugin playerTrain passAlarm stationAdjustAlarm dsd sanders frontCoupler rearCoupler klaxon \
    primaryKlaxon secondaryKlaxon musicKlaxon cars length destination cameraCar headlights timetable panel2Timetable \
    routeLimit sectionLimit distanceNextStation distanceLastStation stopsNextStation nextStation nextStationStop \
    terminalStation wheelRadius wiperPosition wiperState sandLevel sandShots overheadVolts overheadAmps \
    overheadHeight overheadAC thirdRailVolts thirdRailAmps thirdRailHeight thirdRailAC fourthRailVolts \
    fourthRailAmps fourthRailHeight fourthRailAC";
/// The variables that may take the index of a car.
const PER_CAR: &str = "\
    distance trackDistance speed speedometer acceleration accelerationMotor odometer doors leftDoors rightDoors \
    leftDoorsTarget rightDoorsTarget mainReservoir equalizingReservoir brakePipe brakeCylinder straightAirPipe \
    curveRadius frontAxleCurveRadius rearAxleCurveRadius curveCant pitch wheelSlip amps engineRunning engineRpm \
    fuelLevel pantographState";
/// The variables that must have an index.
const INDEXED: &str =
    "pluginState distanceStation stopsStation brightness enginePower cylinderCocksState rainDrop snowFlake";
/// Other names that OpenBVE accepts, each with the usual name.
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

/// Whether a variable is written with an index, as in `speed[2]`.
#[derive(Clone, Copy, Debug)]
enum Indexing {
    Never,
    Optional,
    Required,
}

/// A variable of the formula language.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// The name as OpenBVE's documentation spells it.
    pub name: &'static str,
    indexing: Indexing,
}

impl Variable {
    pub fn all() -> impl Iterator<Item = Self> {
        let group = |names: &'static str, indexing| names.split(' ').map(move |name| Self { name, indexing });
        group(GENERAL, Indexing::Never)
            .chain(group(PER_CAR, Indexing::Optional))
            .chain(group(INDEXED, Indexing::Required))
            .chain(group(TRAIN_AND_ROUTE, Indexing::Never))
    }

    /// Looks up a variable by its name or an alias, in any letter case.
    pub fn by_name(name: &str) -> Option<Self> {
        let name = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |(_, name)| name);
        Self::all().find(|variable| variable.name.eq_ignore_ascii_case(name))
    }

    pub fn accepts_index_count(self, count: usize) -> bool {
        match self.indexing {
            Indexing::Never => count == 0,
            Indexing::Optional => count <= 1,
            Indexing::Required => count == 1,
        }
    }

    /// Returns whether the value depends on earlier updates.
    pub fn is_stateful(self) -> bool {
        matches!(self.name, "value" | "delta" | "currentState")
    }

    /// Returns whether the value comes from outside the object, and is not a constant.
    pub fn is_external(self) -> bool {
        !self.is_stateful() && self.name != "pi"
    }
}
