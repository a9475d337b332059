//! Applies the light of a pre-pass to shaded blocks.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batch::{BlockRef, PerBlock};
use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH};
use super::lanes::{Colours, Lanes};
use crate::scene::{ScreenLight, WHITE};

/// Lights the colours of some blocks of the tile whose top left pixel is `origin`.
#[simd]
pub fn relight<S: Simd>(
    simd: S,
    screen_light: &ScreenLight,
    origin: [usize; 2],
    block_refs: &[BlockRef],
    colours: &mut PerBlock<u32>,
) {
    let exposure = Colours::splat(simd, [screen_light.exposure; 4]);
    let white = Colours::splat(simd, WHITE);
    for (block_ref, out) in block_refs.iter().zip(colours) {
        let left = origin[0] + block_ref.column() * BLOCK_WIDTH;
        let top = origin[1] + block_ref.row() * BLOCK_HEIGHT;
        let light_at = |lane| u32::from_le_bytes(screen_light.at(left + lane % BLOCK_WIDTH, top + lane / BLOCK_WIDTH));
        let light = Colours::unpack(Lanes(std::array::from_fn(light_at)).load(simd));
        let colour = Colours::unpack(out.load(simd));
        let exposed = (colour + colour.modulate(colour.one_minus()).modulate(exposure)).clamped();
        out.store(exposed.modulate(light).mix(white, light.splat_alpha()).with_alpha_of(colour).pack());
    }
}
