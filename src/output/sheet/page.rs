//! Lays one pass of some sprites on their page.

use std::collections::BTreeMap;

use super::{Packing, Page, Sprite};
use crate::scene::{Frame, Result, Rgba, Size};

/// With `bleeds`, clear pixels near a sprite take its colour, so that filtering draws no dark fringe.
pub fn picture(page: &Page, sprites: &[Sprite], layer: usize, packing: &Packing, bleeds: bool) -> Result<Frame> {
    let mut frame = Frame::clear(Size::new(page.size[0], page.size[1])?);
    let (border, mut tile, mut spare) = (packing.extrusion + packing.padding() / 2, Vec::new(), Vec::new());
    for ([x, y], sprite) in BTreeMap::from_iter(page.places.iter().map(|(&sprite, &place)| (place, &sprites[sprite]))) {
        let width = sprite.kept.width + 2 * border;
        lay_with_border(sprite, layer, packing.extrusion, border, &mut tile);
        if bleeds {
            (0..2).for_each(|_| bleed(&mut tile, width, &mut spare));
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

/// By one pixel in every direction.
fn bleed(tile: &mut [u32], width: usize, spare: &mut Vec<u32>) {
    let or =
        |own: u32, neighbour: u32| own | if own == 0 { neighbour & u32::from_ne_bytes([255, 255, 255, 0]) } else { 0 };
    let spread = |out: &mut [u32], own: &[u32], [before, after]: [&[u32]; 2]| {
        out.iter_mut()
            .zip(own)
            .zip(before.iter().zip(after))
            .for_each(|((out, &own), (&before, &after))| *out = or(or(own, after), before));
    };
    // A clear row above and below lets every row have two neighbours.
    spare.clear();
    spare.resize(tile.len() + 2 * width, 0);
    for (out, row) in spare[width..].chunks_mut(width).zip(tile.chunks(width)) {
        let last = width - 1;
        (out[0], out[last]) = (or(row[0], row[last.min(1)]), or(row[last], row[last.saturating_sub(1)]));
        spread(&mut out[1..], &row[1..], [row, &row[width.min(2)..]]);
    }
    spread(tile, &spare[width..], [spare, &spare[2 * width..]]);
}
