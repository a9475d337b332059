//! Lays one pass of some sprites on their page.

use std::collections::BTreeMap;

use super::{Packing, Page, Sprite};
use crate::scene::{Frame, Result, Rgba, Size};

/// With `bleeds`, clear pixels near a sprite take its colour, so that filtering draws no dark fringe.
pub fn picture(page: &Page, sprites: &[Sprite], layer: usize, packing: &Packing, bleeds: bool) -> Result<Frame> {
    let mut frame = Frame::clear(Size::new(page.size[0], page.size[1])?);
    let border = packing.extrusion + packing.padding() / 2;
    for ([x, y], sprite) in BTreeMap::from_iter(page.places.iter().map(|(&sprite, &place)| (place, &sprites[sprite]))) {
        let width = sprite.kept.width + 2 * border;
        let mut tile = bordered(sprite, layer, packing.extrusion, border);
        if bleeds {
            (0..2).for_each(|_| bleed(&mut tile, width));
        }
        for (row, pixels) in frame.colour.chunks_mut(page.size[0]).skip(y - border).zip(tile.chunks(width)) {
            row[x - border..][..width].copy_from_slice(pixels);
        }
    }
    Ok(frame)
}

/// The edge is repeated for `extrusion` pixels, and the rest of the border is clear.
fn bordered(sprite: &Sprite, layer: usize, extrusion: usize, border: usize) -> Vec<Rgba> {
    let ([width, height], clear) = (sprite.size(), border - extrusion);
    let mut tile = vec![[0; 4]; (width + 2 * border) * (height + 2 * border)];
    for (y, row) in tile.chunks_mut(width + 2 * border).skip(clear).take(height + 2 * extrusion).enumerate() {
        let own = &sprite.layers[layer][y.saturating_sub(extrusion).min(height - 1) * width..][..width];
        row[clear..border].fill(own[0]);
        row[border..][..width].copy_from_slice(own);
        row[border + width..][..extrusion].fill(own[width - 1]);
    }
    tile
}

/// By one pixel in every direction.
fn bleed(tile: &mut [Rgba], width: usize) {
    let take_from = |pixels: &mut [Rgba], neighbours: &[Rgba]| {
        for (pixel, neighbour) in pixels.iter_mut().zip(neighbours) {
            let (own, other) = (u32::from_le_bytes(*pixel), u32::from_le_bytes(*neighbour));
            *pixel = if own == 0 { other & 0x00ff_ffff } else { own }.to_le_bytes();
        }
    };
    let before = tile.to_vec();
    for (row, before) in tile.chunks_mut(width).zip(before.chunks(width)) {
        take_from(row, &before[1..]);
        take_from(&mut row[1..], before);
    }
    let before = tile.to_vec();
    take_from(tile, &before[width..]);
    take_from(&mut tile[width..], &before);
}
