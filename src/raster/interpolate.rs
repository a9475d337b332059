//! Interpolates vertex attributes to the pixels of a batch.
//!
//! Every attribute is read straight from the draw's vertex lists, and interpolated with the perspective-correct
//! barycentric weights of the original triangle. So clipping and setup never touch an attribute.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u16x16, u32x8};
use fearless_simd_macros::simd;

use super::batch::{BATCH_BLOCKS, BlockRef, Fragments, Interpolants};
use super::lanes::{Colours, Lanes, duplicate_halves, round, saturate, set_bits};
use crate::scene::{Rgba, Tint};

/// The weights of the second and third vertex at each pixel of a batch.
pub type Barycentrics = [[Lanes<f32>; 2]; BATCH_BLOCKS];

/// An attribute of one triangle: its value at the first vertex, and how the other two differ from that.
#[derive(Clone, Copy, Default)]
pub struct Deltas<T> {
    first: T,
    to_second: T,
    to_third: T,
}

impl Deltas<f32> {
    #[inline(always)]
    pub fn new(first: f32, second: f32, third: f32) -> Self {
        Self { first, to_second: second - first, to_third: third - first }
    }
}

/// A colour with 16 bits per channel, in the order of [`Colours`]: red and blue, then green and alpha.
type WideColour = [u32; 2];

/// The first colour is scaled by 256, and has the half that rounds the sum. The differences wrap around.
pub type ColourDeltas = Deltas<WideColour>;

impl ColourDeltas {
    #[inline(always)]
    pub fn of_colours(colours: [&Rgba; 3]) -> Self {
        const LOW_BYTES: u32 = 0x00ff_00ff;
        // Setting these bits keeps a subtraction in one channel from borrowing from the next.
        const HIGH_BITS: u32 = 0x8000_8000;
        let [first, second, third] =
            colours.map(|&colour| [0, 8].map(|shift| u32::from_le_bytes(colour) >> shift & LOW_BYTES));
        let difference = |other: WideColour| [0, 1].map(|i| ((other[i] | HIGH_BITS) - first[i]) ^ HIGH_BITS);
        Self {
            first: first.map(|pair| pair << 8 | 0x0080_0080),
            to_second: difference(second),
            to_third: difference(third),
        }
    }
}

/// A batch of blocks, with the barycentric weights of their pixels.
#[derive(Clone, Copy)]
pub struct Blocks<'a> {
    pub block_refs: &'a [BlockRef],
    pub interpolants: &'a Interpolants,
    weights: &'a Barycentrics,
    /// The bit mask of the slots that the blocks belong to.
    slots: u64,
}

impl<'a> Blocks<'a> {
    #[inline(always)]
    pub fn new(fragments: &'a Fragments, interpolants: &'a Interpolants, weights: &'a Barycentrics) -> Self {
        let block_refs = fragments.block_refs();
        let slots = block_refs.iter().fold(0, |slots, block_ref| slots | 1 << block_ref.slot());
        Self { block_refs, interpolants, weights, slots }
    }

    /// Calls `visit` for each triangle that has a block, with its slot and the values of an attribute at its vertices.
    #[inline(always)]
    pub fn for_each_triangle<T>(&self, values: &[T], mut visit: impl FnMut(usize, [&T; 3])) {
        for slot in set_bits(self.slots) {
            visit(slot, fetch(values, &self.interpolants.vertices[slot]));
        }
    }

    #[inline(always)]
    pub fn iter<S: Simd>(&self, simd: S) -> impl Iterator<Item = Block<'_, S>> {
        self.block_refs.iter().zip(self.weights).map(move |(block_ref, weights)| Block {
            simd,
            slot: block_ref.slot(),
            vertices: &self.interpolants.vertices[block_ref.slot()],
            weights,
        })
    }
}

#[inline(always)]
fn fetch<'v, T>(values: &'v [T], [a, b, c]: &[u32; 3]) -> [&'v T; 3] {
    [&values[*a as usize], &values[*b as usize], &values[*c as usize]]
}

/// One block of a batch, over which vertex attributes can be interpolated.
pub struct Block<'a, S> {
    simd: S,
    pub slot: usize,
    vertices: &'a [u32; 3],
    weights: &'a [Lanes<f32>; 2],
}

impl<S: Simd> Block<'_, S> {
    /// Returns the values of a vertex attribute at the triangle's three vertices.
    #[inline(always)]
    pub fn fetch<'v, T>(&self, values: &'v [T]) -> [&'v T; 3] {
        fetch(values, self.vertices)
    }

    /// Interpolates a value, given at the three vertices, to the block's pixels.
    #[inline(always)]
    pub fn interpolate(&self, first: f32, second: f32, third: f32) -> f32x8<S> {
        self.evaluate(&Deltas::new(first, second, third))
    }

    #[inline(always)]
    pub fn evaluate(&self, deltas: &Deltas<f32>) -> f32x8<S> {
        let [second, third] = self.weights;
        second.load(self.simd) * deltas.to_second + third.load(self.simd) * deltas.to_third + deltas.first
    }

    /// Interpolates a per-vertex factor in `0..=1`, and returns it in all four channels.
    #[inline(always)]
    pub fn factor(&self, values: &[f32]) -> Colours<S> {
        let [a, b, c] = self.fetch(values);
        Colours::grey(duplicate_halves(round(saturate(self.interpolate(*a, *b, *c)) * 255.0)))
    }

    /// Interpolates a per-vertex colour.
    #[inline(always)]
    pub fn colour(&self, values: &[Rgba]) -> Colours<S> {
        let [a, b, c] = self.fetch(values);
        if (a == b) & (a == c) {
            return Colours::splat(self.simd, *a);
        }
        self.evaluate_colour(&Deltas::of_colours([a, b, c]))
    }

    /// The centre of a partly covered pixel may lie outside the triangle, so the weights are clamped to keep the colour
    /// from overshooting.
    #[inline(always)]
    pub fn evaluate_colour(&self, deltas: &ColourDeltas) -> Colours<S> {
        let second = in_256ths(self.weights[0].load(self.simd));
        let remaining = u16x16::splat(self.simd, 256) - second;
        let third = in_256ths(self.weights[1].load(self.simd)).min(remaining);
        let sum = self.splat(&deltas.first)
            + self.splat(&deltas.to_second).weighted(second)
            + self.splat(&deltas.to_third).weighted(third);
        Colours { red_blue: sum.red_blue >> 8, green_alpha: sum.green_alpha >> 8 }
    }

    #[inline(always)]
    fn splat(&self, [red_blue, green_alpha]: &WideColour) -> Colours<S> {
        Colours {
            red_blue: u32x8::splat(self.simd, *red_blue).bitcast(),
            green_alpha: u32x8::splat(self.simd, *green_alpha).bitcast(),
        }
    }

    #[inline(always)]
    pub fn tint(&self, tint: &Tint) -> Colours<S> {
        match tint {
            Tint::Flat(colour) => Colours::splat(self.simd, *colour),
            Tint::PerVertex(colours) => self.colour(colours),
        }
    }
}

/// Clamps a weight to `0..=1`, rounds it to 256ths, and returns it in both halves of each lane.
#[inline(always)]
fn in_256ths<S: Simd>(weight: f32x8<S>) -> u16x16<S> {
    // At 2^15 a float has eight bits of fraction left.
    duplicate_halves((saturate(weight) + 32_768.0).to_bits() & 0xffff)
}

/// Computes the perspective-correct weights of the second and third vertex at each pixel.
#[simd]
pub fn compute_barycentrics<S: Simd>(
    simd: S,
    interpolants: &Interpolants,
    block_refs: &[BlockRef],
    out: &mut Barycentrics,
) {
    for (block_ref, [second, third]) in block_refs.iter().zip(out) {
        let slot = block_ref.slot();
        let (x, y) = block_ref.pixels();
        let x = x.float.load(simd);
        let y = y.float.load(simd);
        let w = f32x8::splat(simd, 1.0) / interpolants.inv_w.at(slot, x, y).max(interpolants.min_inv_w[slot]);
        second.store(interpolants.weights[0].at(slot, x, y) * w);
        third.store(interpolants.weights[1].at(slot, x, y) * w);
    }
}
