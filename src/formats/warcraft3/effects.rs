//! What particles and ribbons have in common: both are quads made afresh for each view.

use glam::{Vec2, Vec3, Vec4};

use super::document::Role;
use super::pose::Stance;
use super::rules::{PARTICLES, RIBBONS};
use super::skeleton::Facing;
use super::{particles, ribbons};
use crate::scene::{Rgba, limits, rgba};

/// A geoset of no more triangles is a card: a glow, a shadow or an aura.
pub const CARD_TRIANGLES: usize = 8;

/// The quads of one emitter.
#[derive(Default)]
pub struct Cards {
    pub node: usize,
    pub positions: Vec<Vec3>,
    pub coordinates: Vec<Vec2>,
    pub colours: Vec<Rgba>,
    pub triangles: Vec<[u32; 3]>,
}

impl Cards {
    /// The corners show the top left, top right, bottom right and bottom left of `area`.
    pub fn add(&mut self, corners: [Vec3; 4], [min, max]: [Vec2; 2], colour: Vec4) {
        if corners.iter().all(|corner| corner.abs().cmplt(Vec3::splat(1e15)).all())
            && min.is_finite()
            && max.is_finite()
        {
            let first = self.positions.len() as u32;
            self.positions.extend(corners);
            self.coordinates.extend([min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]);
            self.colours.extend([rgba(colour.truncate(), colour.w); 4]);
            self.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
    }

    /// The corners of the quads that have not faded far below the strongest.
    pub fn noticeable_points(&self) -> impl Iterator<Item = Vec3> {
        let least = (self.colours.iter().map(|colour| colour[3]).max().unwrap_or(0) / 8).max(1);
        self.positions
            .iter()
            .zip(&self.colours)
            .filter(move |(_, colour)| colour[3] >= least)
            .map(|(&position, _)| position)
    }

    pub fn amount(&self) -> f32 {
        area(&self.positions, &self.triangles, |vertex| f32::from(self.colours[vertex][3]) / 255.0)
    }
}

pub fn area(positions: &[Vec3], triangles: &[[u32; 3]], weight: impl Fn(usize) -> f32) -> f32 {
    let own = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        ((b - a).cross(c - a).length() * weight(triangle[0] as usize)).min(1e20)
    };
    triangles.iter().map(own).sum()
}

/// A cell of an atlas, counted along the rows from the top left.
pub fn cell_area(atlas: [u32; 2], cell: u32) -> [Vec2; 2] {
    let [rows, columns] = atlas.map(|count| count.clamp(1, 1 << 12));
    let cell = cell.min(rows * columns - 1);
    let size = Vec2::new(columns as f32, rows as f32).recip();
    let corner = Vec2::new((cell % columns) as f32, (cell / columns) as f32) * size;
    [corner, corner + size]
}

/// Particles first, then ribbons. They share one budget evenly.
pub fn all(stance: &Stance<'_>, facing: Facing) -> Vec<Cards> {
    let figure = stance.playing.figure;
    let roles = || figure.document.nodes.iter().map(|node| &node.role).enumerate();
    let emitters =
        roles().filter_map(|(node, role)| if let Role::Emitter(own) = role { Some((node, own)) } else { None });
    let strips = roles().filter_map(|(node, role)| if let Role::Ribbon(own) = role { Some((node, own)) } else { None });
    let share = limits::PARTICLES.max / (emitters.clone().count() + strips.clone().count()).max(4);
    let emitters = emitters
        .filter(|_| figure.switches.is_on(&PARTICLES))
        .map(|(node, own)| particles::cards(stance, node, own, facing, share));
    let strips = strips
        .filter(|_| figure.switches.is_on(&RIBBONS))
        .map(|(node, own)| ribbons::cards(stance, node, own, facing, share));
    emitters.chain(strips).filter(|cards| !cards.triangles.is_empty()).collect()
}
