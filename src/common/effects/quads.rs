//! The geometry of particles and ribbons: coloured quads that are rebuilt for each view.

use glam::{Mat3, Vec2, Vec3, Vec4};

use crate::common::polygon::weighted_area;
use crate::scene::{Rgba, rgba};

/// A rectangle of texture coordinates.
#[derive(Clone, Copy, Debug)]
pub struct UvRect {
    pub min: Vec2,
    pub max: Vec2,
}

/// The division of a texture into a grid of equal cells. A count of 0 means 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Atlas {
    pub rows: u32,
    pub columns: u32,
}

impl Atlas {
    /// The atlas whose only cell is the whole texture.
    pub const WHOLE: Self = Self { rows: 1, columns: 1 };

    /// Returns a cell, counted along the rows from the top left. An index past the end gives the last cell.
    pub fn cell(self, index: u32) -> UvRect {
        const MAX_SIDE: u32 = 1 << 12;
        let rows = self.rows.clamp(1, MAX_SIDE);
        let columns = self.columns.clamp(1, MAX_SIDE);
        let index = index.min(rows * columns - 1);
        let size = Vec2::new(columns as f32, rows as f32).recip();
        let min = Vec2::new((index % columns) as f32, (index / columns) as f32) * size;
        UvRect { min, max: min + size }
    }
}

/// What the head and the tail of a particle have in common.
#[derive(Clone, Copy, Debug)]
pub struct Sprite {
    pub position: Vec3,
    /// Half the side of the head, and half the width of the tail.
    pub half_size: f32,
    pub colour: Vec4,
}

/// The quads of one emitter, in world space.
#[derive(Default)]
pub struct Quads {
    pub positions: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colours: Vec<Rgba>,
    pub triangles: Vec<[u32; 3]>,
}

impl Quads {
    pub fn count(&self) -> usize {
        self.positions.len() / 4
    }

    /// Adds a quad around a particle, which reaches its half size times `right` and `up` each way.
    pub fn add_head(&mut self, sprite: Sprite, right: Vec3, up: Vec3, uvs: UvRect) {
        let corners = [up - right, up + right, right - up, -right - up];
        self.add(corners.map(|corner| sprite.position + corner * sprite.half_size), uvs, [sprite.colour; 4]);
    }

    /// Adds a quad that trails behind a particle, as far as it travels in `seconds`, and turns its face to the camera.
    pub fn add_tail(&mut self, sprite: Sprite, velocity: Vec3, seconds: f32, camera: &Mat3, uvs: UvRect) {
        let Sprite { position, half_size, colour } = sprite;
        if let Some(sideways) = camera.x_axis.cross(velocity).try_normalize() {
            let side = sideways * half_size;
            let end = position - velocity * seconds;
            self.add([position + side, end + side, end - side, position - side], uvs, [colour; 4]);
        }
    }

    /// Adds a quad whose corners show the top left, top right, bottom right and bottom left of a rectangle.
    ///
    /// A quad that is absurdly far away, or not finite, is left out.
    pub(super) fn add(&mut self, corners: [Vec3; 4], UvRect { min, max }: UvRect, colours: [Vec4; 4]) {
        let is_in_range = |corner: &Vec3| corner.abs().cmplt(Vec3::splat(1e15)).all();
        if corners.iter().all(is_in_range) && min.is_finite() && max.is_finite() {
            let first = self.positions.len() as u32;
            self.positions.extend(corners);
            self.uvs.extend([min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]);
            self.colours.extend(colours.map(|colour| rgba(colour.truncate(), colour.w)));
            self.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
    }

    /// Returns the corners of the quads whose alpha is at least an eighth of the greatest.
    pub fn framing_points(&self) -> impl Iterator<Item = Vec3> {
        let max_alpha = self.colours.iter().map(|colour| colour[3]).max().unwrap_or(0);
        let min_alpha = (max_alpha / 8).max(1);
        let vertices = self.positions.iter().zip(&self.colours);
        vertices.filter(move |(_, colour)| colour[3] >= min_alpha).map(|(&position, _)| position)
    }

    /// Returns the [area](weighted_area) of the quads, weighted by their alpha.
    pub fn visible_area(&self) -> f32 {
        weighted_area(&self.positions, &self.triangles, |vertex| f32::from(self.colours[vertex][3]) / 255.0)
    }
}
