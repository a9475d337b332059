//! Lays one pass of some sprites on their page, a shelf at a time.

use std::collections::BTreeMap;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use fearless_simd_macros::simd;

use super::{Packing, Page, Sprite};
use crate::common::simd::level;
use crate::scene::{Frame, Result, Rgba, Size};

/// A page's picture from the top down, so that a large one need never be whole in memory.
pub struct Strips<'s> {
    pub size: Size,
    /// The sprites still to be laid, by the top and then the left of their borders.
    shelves: BTreeMap<usize, BTreeMap<usize, &'s Sprite>>,
    rows_done: usize,
    layer: usize,
    bleeds: bool,
    tile: Tile,
}

impl<'s> Strips<'s> {
    /// With `bleeds`, clear pixels near a sprite take its colour, so that filtering draws no dark fringe.
    pub fn new(page: &Page, sprites: &'s [Sprite], layer: usize, packing: &Packing, bleeds: bool) -> Result<Self> {
        let tile = Tile { extrusion: packing.extrusion, gap: packing.padding() / 2, ..Tile::default() };
        let mut shelves: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (&sprite, [x, y]) in &page.places {
            shelves.entry(y - tile.border()).or_default().insert(x - tile.border(), &sprites[sprite]);
        }
        Ok(Self { size: Size::new(page.size[0], page.size[1])?, shelves, rows_done: 0, layer, bleeds, tile })
    }

    /// Adds the rows down to the next shelf's top. False if there are no more.
    pub fn add_next(&mut self, pixels: &mut Vec<Rgba>) -> bool {
        let Some((top, shelf)) = self.shelves.pop_first() else { return false };
        let width = self.size.width();
        let end = self.shelves.keys().next().copied().unwrap_or(self.size.height());
        let start = pixels.len() + (top - self.rows_done) * width;
        pixels.resize(start + (end - top) * width, [0; 4]);
        self.rows_done = end;
        for (left, sprite) in shelf {
            self.tile.lay(sprite, self.layer);
            if self.bleeds {
                self.tile.bleed();
            }
            for (row, own) in pixels[start..].chunks_mut(width).zip(self.tile.rows()) {
                row[left..][..own.len()].copy_from_slice(own);
            }
        }
        true
    }

    pub fn whole(mut self) -> Frame {
        let mut pixels = Vec::with_capacity(self.size.pixels());
        while self.add_next(&mut pixels) {}
        Frame::from_colour(self.size, pixels)
    }
}

/// How many pixels colour is bled.
const REACH: usize = 2;

/// One sprite in its border: first its edge repeated, then a clear gap.
#[derive(Default)]
struct Tile {
    extrusion: usize,
    gap: usize,
    width: usize,
    height: usize,
    /// With [`REACH`] clear rows before and after, and room for a last group of eight.
    pixels: Vec<u32>,
    spare: Vec<u32>,
}

impl Tile {
    fn border(&self) -> usize {
        self.extrusion + self.gap
    }

    fn rows(&self) -> impl Iterator<Item = &[Rgba]> {
        bytemuck::cast_slice(&self.pixels).chunks(self.width).skip(REACH).take(self.height)
    }

    fn lay(&mut self, sprite: &Sprite, layer: usize) {
        let [width, height] = sprite.size();
        let extrusion = self.extrusion;
        let border = self.border();
        self.width = width + 2 * border;
        self.height = height + 2 * border;
        self.pixels.clear();
        self.pixels.resize(self.width * (self.height + 2 * REACH) + 8, 0);
        let rows = bytemuck::cast_slice_mut::<_, Rgba>(&mut self.pixels).chunks_mut(self.width);
        for (y, row) in rows.skip(REACH + self.gap).take(height + 2 * extrusion).enumerate() {
            let own = &sprite.layers[layer][y.saturating_sub(extrusion).min(height - 1) * width..][..width];
            row[self.gap..border].fill(own[0]);
            row[border..][..width].copy_from_slice(own);
            row[border + width..][..extrusion].fill(own[width - 1]);
        }
    }

    /// Along the rows and then down the columns. A step along a row may run into the next, which the border makes harmless.
    fn bleed(&mut self) {
        let start = REACH * self.width;
        let end = (REACH + self.height) * self.width;
        let pixels = &mut self.pixels;
        let spare = &mut self.spare;
        let rounded = (end - start).next_multiple_of(8);
        spare.resize(pixels.len(), 0);
        dispatch!(level(), simd => spread(simd, &pixels[start - REACH..], 1, &mut spare[start..][..rounded]));
        spare[..start].fill(0);
        spare[end..].fill(0);
        dispatch!(level(), simd => spread(simd, spare, self.width, &mut pixels[start..][..rounded]));
    }
}

/// A clear pixel takes the colour of the nearest that is not. `from` starts [`REACH`] steps before `to`.
#[simd]
fn spread<S: Simd>(simd: S, from: &[u32], step: usize, to: &mut [u32]) {
    let length = to.len();
    let shifted = |steps: usize| from[steps * step..][..length].as_chunks::<8>().0;
    let middle = shifted(REACH);
    let neighbours = [REACH + 1, REACH - 1, REACH + 2, REACH - 2].map(shifted);
    for (i, out) in to.as_chunks_mut().0.iter_mut().enumerate() {
        let mut own = u32x8::load_array(simd, middle[i]);
        for neighbour in neighbours {
            let colour = u32x8::load_array(simd, neighbour[i]) & u32::from_ne_bytes([255, 255, 255, 0]);
            own = own.simd_eq(0).select(colour, own);
        }
        *out = own.to_array();
    }
}
