//! A pose at a heading, in the engine's space and its 16.16 arithmetic.

use std::f64::consts::TAU;

use glam::{DVec3, IVec2};

use super::style::{SHADOW_SHIFT, Shadow, Style};
use crate::formats::ta::parse::{Point, Primitive};
use crate::formats::ta::pose::Stance;
use crate::formats::ta::rules;
use crate::formats::ta::script::FULL_TURN;
use crate::formats::ta::tables::SHADE_ROWS;
use crate::scene::{IRect, Rule, limits};

/// The row of the shade table that leaves colours as they are.
const NEUTRAL_ROW: i32 = 15;
/// Not a unit vector.
const LIGHT: DVec3 = DVec3::new(-0.8, 1.0, 0.25);

pub struct Scene<'s> {
    pub stance: &'s Stance<'s>,
    pub style: &'s Style,
    pub yaw: f32,
    /// For each piece. Hidden ones have none.
    pub vertices: Vec<Vec<Point>>,
}

/// A turn of two coordinates: which they are, and its sine and cosine.
type Turn = ([usize; 2], (f64, f64));

/// The turns of a piece, and then its shift.
struct Step(Vec<Turn>, Point);

impl Step {
    fn apply(&self, mut point: Point) -> Point {
        for &([a, b], (sin, cos)) in &self.0 {
            let first = f64::from(point[a]);
            let second = f64::from(point[b]);
            point[a] = (first * cos - second * sin).round_ties_even() as i32;
            point[b] = (first * sin + second * cos).round_ties_even() as i32;
        }
        std::array::from_fn(|axis| point[axis].wrapping_add(self.1[axis]))
    }
}

impl<'s> Scene<'s> {
    pub fn new(stance: &'s Stance<'s>, yaw: f32) -> Option<Self> {
        let style = stance.unit.game.as_ref()?;
        let pieces = &stance.unit.object.pieces;
        let to_engine =
            |[x, y, z]: Point| [if style.is_mirrored() { x } else { x.wrapping_neg() }, y, z.wrapping_neg()];
        let step = |index: usize| {
            let joint = &stance.joints[index];
            let offset = to_engine(pieces[index].offset);
            let [x, y, z] = joint.angles();
            let y = if pieces[index].parent.is_none() { (y + style.heading_at(yaw)) % FULL_TURN } else { y };
            let turns = [([0, 1], z), ([1, 2], x), ([0, 2], y)].into_iter().filter(|&(_, angle)| angle != 0);
            let turns = turns.map(|(pair, angle)| (pair, libm::sincos(f64::from(angle) * TAU / f64::from(FULL_TURN))));
            Step(turns.collect(), std::array::from_fn(|axis| offset[axis].wrapping_add(joint.position()[axis])))
        };
        let steps: Vec<Step> = (0..pieces.len()).map(step).collect();
        let placed = |index: usize| {
            // Emitters and anchors start hidden.
            let is_shown =
                !stance.hidden[index] && (pieces[index].vertices.len() >= 3 || stance.joints[index].shown.is_some());
            let mut points =
                Vec::from_iter(pieces[index].vertices.iter().filter(|_| is_shown).map(|&point| to_engine(point)));
            let first = Some(index).filter(|_| !points.is_empty() && !stance.unit.is_unplaced(index));
            for link in std::iter::successors(first, |&link| pieces[link].parent).take(limits::NESTING.max) {
                points.iter_mut().for_each(|point| *point = steps[link].apply(*point));
            }
            points
        };
        Some(Self { stance, style, yaw, vertices: (0..pieces.len()).map(placed).collect() })
    }

    /// The column and row of a point from the origin, at `scale` times the game's size.
    pub fn pixel(&self, point: Point, scale: i32) -> IVec2 {
        let [east, up, south] = whole_units(point).map(|value| value * scale);
        let [ground, height] = self.style.row_scale;
        IVec2::new(east, (south as f32 * ground).floor() as i32 - (up as f32 * height).floor() as i32)
    }

    /// Likewise, for its place in a sheared shadow.
    pub fn shadow_pixel(point: Point) -> IVec2 {
        let [east, up, south] = whole_units(point);
        IVec2::new(east + (up >> 2) + SHADOW_SHIFT, south - (up >> 2))
    }

    /// The pieces that cast a sheared shadow.
    pub fn casters(&self) -> impl Iterator<Item = usize> {
        (0..self.vertices.len()).filter(|&piece| self.stance.is_cached(piece) && !self.vertices[piece].is_empty())
    }

    /// Around every vertex, used or not, and the origin; and around the shadow.
    pub fn extent(&self) -> IRect {
        fn around(pixels: impl Iterator<Item = IVec2>) -> IRect {
            const MARGIN: i32 = 2;
            let (min, max) =
                pixels.fold((IVec2::ZERO, IVec2::ZERO), |(min, max), pixel| (min.min(pixel), max.max(pixel)));
            IRect { min: min - MARGIN, max: max + MARGIN }
        }
        let body = around(self.vertices.iter().flatten().map(|&point| self.pixel(point, 1)));
        match self.style.shadow {
            None => body,
            Some(Shadow::Outline) => IRect { max: body.max + IVec2::X * SHADOW_SHIFT, ..body },
            Some(Shadow::Sheared) => body.union(around(
                self.casters().flat_map(|piece| &self.vertices[piece]).map(|&point| Self::shadow_pixel(point)),
            )),
        }
    }

    pub fn is_shaded(&self, piece: usize) -> bool {
        self.style.shades.is_some() && self.stance.is_cached(piece) && !self.vertices[piece].is_empty()
    }

    /// A function from a primitive and one of its corners to a row of the shade table.
    pub fn shade_rows(&self, piece: usize) -> impl Fn(&Primitive, u16) -> i32 {
        let own = &self.stance.unit.object.pieces[piece];
        let points = &self.vertices[piece];
        let mut sums = vec![(DVec3::ZERO, 0.0); points.len()];
        for (_, primitive) in own.primitives.iter().enumerate().filter(|&(index, _)| Some(index) != own.selection()) {
            let normal = inward_normal(primitive, points);
            for &corner in &primitive.corners {
                let (sum, count) = &mut sums[usize::from(corner)];
                *sum = *sum + normal;
                *count = *count + 1.0;
            }
        }
        let is_neutral = self.stance.joints[piece].unshaded;
        let wraps = self.stance.unit.switches.is_on(&rules::SHADE_WRAP);
        move |primitive, corner| {
            let (sum, count) = sums[usize::from(corner)];
            // The mean is not normalised again. Where it is not a number, the row is 0.
            let normal = if self.style.shades_by_face { inward_normal(primitive, points) } else { sum / count };
            match (5.0 * normal.dot(LIGHT)) as i32 {
                _ if is_neutral => NEUTRAL_ROW,
                level if wraps => level & (SHADE_ROWS as i32 - 1),
                level => level.max(0),
            }
        }
    }

    /// Those of the game's view that shape a piece, if they are on.
    pub fn rules(&self, piece: usize, is_painted: bool) -> impl Iterator<Item = &'static Rule> + use<> {
        let applied = [
            (true, &rules::OBLIQUE_VIEW),
            (is_painted, if self.style.tests_height { &rules::HEIGHT_BUFFER } else { &rules::NO_HEIGHT_TEST }),
            (self.is_shaded(piece), &rules::STRUCTURE_SHADING),
            (self.is_shaded(piece), &rules::SHADE_WRAP),
            (is_painted && self.style.blends.is_some() && self.stance.is_cached(piece), &rules::STRUCTURE_SMOOTHING),
            (self.style.digs, &rules::DIGGER),
        ];
        applied.into_iter().filter_map(|(applies, rule)| applies.then_some(rule))
    }
}

/// East, up and south, rounded down.
pub fn whole_units([x, y, z]: Point) -> [i32; 3] {
    [x >> 16, y >> 16, z.wrapping_neg() >> 16]
}

fn inward_normal(primitive: &Primitive, points: &[Point]) -> DVec3 {
    match primitive.corners[..] {
        [a, b, c, ..] if a != b && b != c && a != c => {
            let [a, b, c] = [a, b, c].map(|corner| DVec3::from(points[usize::from(corner)].map(f64::from)));
            let normal = (b - a).cross(b - c);
            normal / normal.length()
        }
        _ => DVec3::Y,
    }
}
