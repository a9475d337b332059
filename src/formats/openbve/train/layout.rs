//! The sizes, axles and objects of a train's cars. Lengths are in metres, and +z is the front.

use glam::DVec3;

use crate::formats::openbve::paths::FoundFile;
use crate::scene::limits;

pub const DEFAULT_LENGTH: f64 = 20.0;
const DEFAULT_GAP: f64 = 0.3;

/// Where a vehicle's axles are, from its middle.
#[derive(Clone, Copy, Debug)]
pub struct Axles {
    pub rear: f64,
    pub front: f64,
}

/// A car's body, a bogie or a coupler.
#[derive(Clone)]
pub struct Vehicle {
    pub object: Option<FoundFile>,
    pub axles: Axles,
    pub is_reversed: bool,
}

impl Vehicle {
    fn new(half_wheelbase: f64) -> Self {
        Self { object: None, axles: Axles { rear: -half_wheelbase, front: half_wheelbase }, is_reversed: false }
    }

    /// Sets the axles, unless the rear one is not behind the front one.
    pub fn set_axles(&mut self, axles: Axles) {
        if axles.rear < axles.front {
            self.axles = axles;
        }
    }

    /// Returns the axles as they lie in the train.
    pub fn facing_axles(&self) -> Axles {
        if self.is_reversed { Axles { rear: -self.axles.front, front: -self.axles.rear } } else { self.axles }
    }
}

#[derive(Clone)]
pub struct Car {
    pub body: Vehicle,
    pub length: f64,
    /// The front bogie and the rear one.
    pub bogies: [Vehicle; 2],
    /// The coupler behind the car.
    pub coupler: Vehicle,
    /// The distance to the next car.
    pub gap: f64,
}

impl Car {
    pub fn new(length: f64) -> Self {
        let small = Vehicle::new(1.0);
        Self {
            body: Vehicle::new(0.4 * length),
            length,
            bogies: [small.clone(), small.clone()],
            coupler: small,
            gap: DEFAULT_GAP,
        }
    }

    /// Sets the gap from the least and the greatest distance that the coupler allows.
    pub fn set_gap(&mut self, [least, greatest]: [f64; 2]) {
        self.gap = least.midpoint(greatest).max(0.0);
    }

    pub fn set_length(&mut self, length: Option<f64>) {
        self.length = length.filter(|&length| length > 0.0).unwrap_or(self.length);
    }
}

pub struct Layout {
    /// There is at least one car.
    pub cars: Vec<Car>,
    /// Whether an entry for a later car adds cars, because there is no `train.dat` to fix their number.
    pub is_open_ended: bool,
    pub width: f64,
    pub height: f64,
    pub driver_car: usize,
    /// The driver's eye, in the space of that car.
    pub eye: DVec3,
    /// The cab that `train.xml` names.
    pub interior: Option<FoundFile>,
}

impl Layout {
    /// Returns a train of one default car, to which others can be added.
    pub fn open_ended() -> Self {
        Self {
            cars: vec![Car::new(DEFAULT_LENGTH)],
            is_open_ended: true,
            width: 2.6,
            height: 3.6,
            driver_car: 0,
            eye: DVec3::new(0.0, 2.7, DEFAULT_LENGTH / 2.0),
            interior: None,
        }
    }

    /// Returns a car, or `None` if the train does not have that many.
    pub fn car(&mut self, index: usize) -> Option<&mut Car> {
        if self.is_open_ended && (self.cars.len()..limits::CARS.max).contains(&index) {
            self.cars.resize(index + 1, Car::new(DEFAULT_LENGTH));
        }
        self.cars.get_mut(index)
    }

    /// Returns where the middle of each car is, from the train's front.
    pub fn car_centres(&self, has_gaps: bool) -> Vec<f64> {
        let centre = |front: &mut f64, car: &Car| {
            let centre = *front - car.length / 2.0;
            *front -= car.length + if has_gaps { car.gap } else { 0.0 };
            Some(centre)
        };
        self.cars.iter().scan(0.0, centre).collect()
    }
}

/// Parses the value of `Reversed`.
pub fn is_true(text: &str) -> bool {
    text == "1" || text.eq_ignore_ascii_case("true")
}
