//! Where in its emitter's frame a particle starts, and in which direction.

use glam::{Quat, Vec3};
use libm::sincosf;

use crate::common::random::Random;

#[derive(Clone, Debug)]
pub enum Shape {
    Plane,
    /// With `emits_upwards`, particles move along +z instead of outwards.
    Sphere {
        emits_upwards: bool,
    },
    /// With `may_rest`, particles have no direction unless there is a vertical range.
    Spline {
        spline: Spline,
        may_rest: bool,
    },
}

/// The animated values that say how large a shape is, and how far its directions spread.
#[derive(Clone, Copy)]
pub struct Extent {
    /// A plane's side along x, a sphere's inner radius, or the share of a spline at which births begin.
    pub length: f32,
    /// A plane's side along y, a sphere's outer radius, or the share of a spline at which births end.
    pub width: f32,
    pub vertical_range: f32,
    pub horizontal_range: f32,
}

/// The place of a birth, and the direction of its velocity.
pub struct Start {
    pub position: Vec3,
    pub direction: Vec3,
}

impl Shape {
    pub fn start(&self, extent: Extent, random: &mut Random) -> Start {
        let Extent { length, width, vertical_range, horizontal_range } = extent;
        let vertical = random.next_signed() * vertical_range;
        let (sin_vertical, cos_vertical) = sincosf(vertical);
        let (sin_horizontal, cos_horizontal) = sincosf(random.next_signed() * horizontal_range);
        let from_length_to_width = length + (width - length) * random.next_unit();
        match self {
            Self::Plane => Start {
                position: Vec3::new(random.next_signed() * length, random.next_signed() * width, 0.0) / 2.0,
                direction: Vec3::new(sin_vertical * cos_horizontal, sin_vertical * sin_horizontal, cos_vertical),
            },
            &Self::Sphere { emits_upwards } => {
                let outwards = Vec3::new(cos_vertical * cos_horizontal, cos_vertical * sin_horizontal, sin_vertical);
                Start {
                    position: outwards * from_length_to_width,
                    direction: if emits_upwards { Vec3::Z } else { outwards },
                }
            }
            Self::Spline { spline, may_rest } => {
                let Start { position, direction: tangent } = spline.at(from_length_to_width);
                if vertical_range == 0.0 {
                    return Start { position, direction: if *may_rest { Vec3::ZERO } else { Vec3::Z } };
                }
                let direction = Quat::from_axis_angle(tangent, vertical) * Vec3::Z;
                Start { position: position + direction * (random.next_unit() * horizontal_range), direction }
            }
        }
    }
}

/// A chain of cubic Bézier curves, as a polyline.
#[derive(Clone, Debug)]
pub struct Spline {
    /// There is at least one point.
    points: Vec<Vec3>,
    /// The arc length up to each point.
    lengths: Vec<f32>,
}

impl Spline {
    /// Flattens the curves of `3 * k + 1` control points.
    pub fn new(controls: &[Vec3]) -> Self {
        const STEPS: u8 = 16;
        let mut points = vec![controls.first().copied().unwrap_or_default()];
        for curve in controls.windows(4).step_by(3) {
            points.extend((1..=STEPS).map(|step| {
                let t = f32::from(step) / f32::from(STEPS);
                let [a, b, c] = [0, 1, 2].map(|index| curve[index].lerp(curve[index + 1], t));
                a.lerp(b, t).lerp(b.lerp(c, t), t)
            }));
        }
        let mut lengths = vec![0.0];
        for (index, pair) in points.windows(2).enumerate() {
            lengths.push(lengths[index] + pair[0].distance(pair[1]));
        }
        Self { points, lengths }
    }

    /// Returns the point and the unit tangent at a share of the arc length.
    fn at(&self, share: f32) -> Start {
        let last = self.points.len() - 1;
        let length = share.clamp(0.0, 1.0) * self.lengths[last];
        let to = self.lengths.partition_point(|&reached| reached < length).max(1).min(last);
        let from = to.saturating_sub(1);
        let direction = (self.points[to] - self.points[from]).normalize_or(Vec3::X);
        Start { position: self.points[from] + direction * (length - self.lengths[from]), direction }
    }
}
