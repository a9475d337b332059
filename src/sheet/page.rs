//! Assembles the picture of one pass of a page, one shelf (a row of packed sprites) at a time.

use std::collections::BTreeMap;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use fearless_simd_macros::simd;

use super::pack::{Packing, Page};
use super::sprite::Sprite;
use crate::common::simd::level;
use crate::scene::{Frame, Result, Rgba, Size, TRANSPARENT, memory};

/// The distance in pixels that a sprite's colour bleeds into the transparent pixels around it.
const BLEED: usize = 2;

/// Produces a page's rows from the top down, so that a large page need never be in memory as a whole.
pub struct PageRows<'s> {
    pub size: Size,
    /// The sprites that remain, by the top and then the left of their tiles.
    shelves: BTreeMap<usize, BTreeMap<usize, &'s Sprite>>,
    rows_done: usize,
    pass: usize,
    bleed: bool,
    tile: Tile,
}

impl<'s> PageRows<'s> {
    /// Starts a page. With `bleed`, transparent pixels near a sprite take its colour, so filtering gives no dark fringe.
    pub fn new(page: &Page, sprites: &'s [Sprite], pass: usize, packing: &Packing, bleed: bool) -> Result<Self> {
        let tile = Tile { extrusion: packing.extrusion, gap: packing.padding() / 2, ..Tile::default() };
        let mut shelves: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (&sprite, [x, y]) in &page.positions {
            shelves.entry(y - tile.border()).or_default().insert(x - tile.border(), &sprites[sprite]);
        }
        let size = Size::new(page.size[0], page.size[1])?;
        memory::check(size_of::<Rgba>() * size.pixels(), format_args!("a page of {size}"))?;
        Ok(Self { size, shelves, rows_done: 0, pass, bleed, tile })
    }

    /// Appends the rows of the next shelf to `pixels`. Returns `false` if no shelf was left.
    pub fn append_next_shelf(&mut self, pixels: &mut Vec<Rgba>) -> bool {
        let Some((top, shelf)) = self.shelves.pop_first() else { return false };
        let width = self.size.width();
        let bottom = self.shelves.keys().next().copied().unwrap_or(self.size.height());
        let start = pixels.len() + (top - self.rows_done) * width;
        pixels.resize(start + (bottom - top) * width, TRANSPARENT);
        self.rows_done = bottom;
        for (left, sprite) in shelf {
            self.tile.fill(sprite, self.pass);
            if self.bleed {
                self.tile.bleed();
            }
            for (page_row, tile_row) in pixels[start..].chunks_mut(width).zip(self.tile.rows()) {
                page_row[left..][..tile_row.len()].copy_from_slice(tile_row);
            }
        }
        true
    }

    pub fn into_frame(mut self) -> Frame {
        let mut pixels = Vec::with_capacity(self.size.pixels());
        while self.append_next_shelf(&mut pixels) {}
        Frame::from_colour(self.size, pixels)
    }
}

/// One sprite with its border: first its extruded edge, then a transparent gap.
#[derive(Default)]
struct Tile {
    extrusion: usize,
    gap: usize,
    width: usize,
    height: usize,
    /// The pixels, with [`BLEED`] transparent rows above and below, and padding for a last SIMD vector.
    pixels: Vec<u32>,
    scratch: Vec<u32>,
}

impl Tile {
    fn border(&self) -> usize {
        self.extrusion + self.gap
    }

    fn rows(&self) -> impl Iterator<Item = &[Rgba]> {
        bytemuck::cast_slice(&self.pixels).chunks(self.width).skip(BLEED).take(self.height)
    }

    fn fill(&mut self, sprite: &Sprite, pass: usize) {
        let [width, height] = sprite.size();
        let extrusion = self.extrusion;
        let border = self.border();
        self.width = width + 2 * border;
        self.height = height + 2 * border;
        self.pixels.clear();
        self.pixels.resize(self.width * (self.height + 2 * BLEED) + 8, 0);
        let rows = bytemuck::cast_slice_mut::<_, Rgba>(&mut self.pixels).chunks_mut(self.width);
        for (y, row) in rows.skip(BLEED + self.gap).take(height + 2 * extrusion).enumerate() {
            let source_y = y.saturating_sub(extrusion).min(height - 1);
            let source = &sprite.passes[pass][source_y * width..][..width];
            row[self.gap..border].fill(source[0]);
            row[border..][..width].copy_from_slice(source);
            row[border + width..][..extrusion].fill(source[width - 1]);
        }
    }

    /// Bleeds horizontally and then vertically. Bleeding past the end of a row is harmless, thanks to the border.
    fn bleed(&mut self) {
        let start = BLEED * self.width;
        let end = (BLEED + self.height) * self.width;
        let len = (end - start).next_multiple_of(8);
        let pixels = &mut self.pixels;
        let scratch = &mut self.scratch;
        scratch.resize(pixels.len(), 0);
        dispatch!(level(), simd => dilate(simd, &pixels[start - BLEED..], 1, &mut scratch[start..][..len]));
        scratch[..start].fill(0);
        scratch[end..].fill(0);
        dispatch!(level(), simd => dilate(simd, scratch, self.width, &mut pixels[start..][..len]));
    }
}

/// Gives each all-zero pixel the colour, but not the alpha, of its nearest non-zero neighbour along `stride`.
///
/// `source` starts [`BLEED`] strides before the pixel that corresponds to the start of `target`.
#[simd]
fn dilate<S: Simd>(simd: S, source: &[u32], stride: usize, target: &mut [u32]) {
    const RGB_MASK: u32 = u32::from_ne_bytes([255, 255, 255, 0]);
    let len = target.len();
    let shifted = |strides: usize| source[strides * stride..][..len].as_chunks::<8>().0;
    let centre = shifted(BLEED);
    let neighbours = [BLEED + 1, BLEED - 1, BLEED + 2, BLEED - 2].map(shifted);
    for (i, out) in target.as_chunks_mut().0.iter_mut().enumerate() {
        let mut pixels = u32x8::load_array(simd, centre[i]);
        for neighbour in neighbours {
            let colours = u32x8::load_array(simd, neighbour[i]) & RGB_MASK;
            pixels = pixels.simd_eq(0).select(colours, pixels);
        }
        *out = pixels.to_array();
    }
}
