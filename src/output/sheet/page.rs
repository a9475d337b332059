//! Lays one pass of some sprites on their page.

use std::collections::BTreeMap;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use fearless_simd_macros::simd;

use super::{Packing, Page, Sprite};
use crate::common::simd::level;
use crate::scene::{Frame, Result, Rgba, Size};

/// With `bleeds`, clear pixels near a sprite take its colour, so that filtering draws no dark fringe.
pub fn picture(page: &Page, sprites: &[Sprite], layer: usize, packing: &Packing, bleeds: bool) -> Result<Frame> {
    let mut frame = Frame::clear(Size::new(page.size[0], page.size[1])?);
    let (border, mut tile, mut spare) = (packing.extrusion + packing.padding() / 2, Vec::new(), Vec::new());
    for ([x, y], sprite) in BTreeMap::from_iter(page.places.iter().map(|(&sprite, &place)| (place, &sprites[sprite]))) {
        let width = sprite.kept.width + 2 * border;
        lay_with_border(sprite, layer, packing.extrusion, border, &mut tile);
        if bleeds {
            [1, width]
                .into_iter()
                .for_each(|step| dispatch!(level(), simd => bleed(simd, &mut tile, step, &mut spare)));
        }
        for (row, pixels) in frame.colour.chunks_mut(page.size[0]).skip(y - border).zip(tile.chunks(width)) {
            row[x - border..][..width].copy_from_slice(bytemuck::cast_slice(pixels));
        }
    }
    Ok(frame)
}

/// The edge is repeated for `extrusion` pixels, and the rest of the border is clear.
fn lay_with_border(sprite: &Sprite, layer: usize, extrusion: usize, border: usize, tile: &mut Vec<u32>) {
    let ([width, height], clear) = (sprite.size(), border - extrusion);
    tile.clear();
    tile.resize((width + 2 * border) * (height + 2 * border), 0);
    let tile: &mut [Rgba] = bytemuck::cast_slice_mut(tile);
    for (y, row) in tile.chunks_mut(width + 2 * border).skip(clear).take(height + 2 * extrusion).enumerate() {
        let own = &sprite.layers[layer][y.saturating_sub(extrusion).min(height - 1) * width..][..width];
        row[clear..border].fill(own[0]);
        row[border..][..width].copy_from_slice(own);
        row[border + width..][..extrusion].fill(own[width - 1]);
    }
}

/// By two steps to either side. A step along a row may run into the next, which the border makes harmless.
#[simd]
fn bleed<S: Simd>(simd: S, tile: &mut Vec<u32>, step: usize, spare: &mut Vec<u32>) {
    let length = tile.len();
    spare.clear();
    spare.resize(2 * step, 0);
    spare.extend_from_slice(tile);
    spare.resize(length + 4 * step + 8, 0);
    tile.resize(length.next_multiple_of(8), 0);
    for (i, out) in tile.as_chunks_mut().0.iter_mut().enumerate() {
        let mut own = u32x8::load_array(simd, *out);
        for steps in [3, 1, 4, 0] {
            let colour =
                u32x8::from_slice(simd, &spare[8 * i + steps * step..][..8]) & u32::from_ne_bytes([255, 255, 255, 0]);
            own = own.simd_eq(0).select(colour, own);
        }
        *out = own.to_array();
    }
    tile.truncate(length);
}
