//! Fine rasterization: finds the samples of each block that lie inside their triangle and pass the depth test.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use fearless_simd_macros::simd;

use super::batch::{BlockRef, Equations, Fragments, TileBuffer};
use super::lanes::{Lanes, has_sample};
use crate::scene::Depth;

/// Writes the sample masks of each candidate block to `out`.
#[simd]
pub fn cover<S: Simd, const N: usize>(
    simd: S,
    equations: &Equations,
    candidates: &[u32],
    mode: Depth,
    depths: &mut TileBuffer<f32, N>,
    out: &mut [Lanes<u32>],
) {
    match mode {
        Depth::TestAndWrite => cover_in_mode(simd, equations, candidates, Depth::TestAndWrite, depths, out),
        Depth::Test => cover_in_mode(simd, equations, candidates, Depth::Test, depths, out),
        Depth::Off => cover_in_mode(simd, equations, candidates, Depth::Off, depths, out),
    }
}

/// Does the work of [`cover`]. It is inlined with a constant `mode`, which removes the branches from the loop.
#[inline(always)]
fn cover_in_mode<S: Simd, const N: usize>(
    simd: S,
    equations: &Equations,
    candidates: &[u32],
    mode: Depth,
    depths: &mut TileBuffer<f32, N>,
    out: &mut [Lanes<u32>],
) {
    for (&block_ref, out) in candidates.iter().zip(out) {
        let block_ref = BlockRef(block_ref);
        let test = DepthTest::new(simd, equations, block_ref, mode);
        let depths = &mut depths[block_ref.buffer_index()];
        let mut coverage = u32x8::splat(simd, 0);
        if block_ref.is_inside() {
            for (sample, stored) in depths.iter_mut().enumerate() {
                coverage |= sample_bit(test.apply::<N>(sample, mask32x8::splat(simd, true), stored), sample);
            }
        } else {
            let slot = block_ref.slot();
            let (x, y) = block_ref.pixels();
            let x = x.int.load(simd);
            let y = y.int.load(simd);
            let [e0, e1, e2] = &equations.edges;
            let edge_values =
                [x * e0.a[slot] + y * e0.b[slot], x * e1.a[slot] + y * e1.b[slot], x * e2.a[slot] + y * e2.b[slot]];
            for (sample, stored) in depths.iter_mut().enumerate() {
                let inside = edge_values[0].simd_gt(e0.thresholds[sample][slot])
                    & edge_values[1].simd_gt(e1.thresholds[sample][slot])
                    & edge_values[2].simd_gt(e2.thresholds[sample][slot]);
                coverage |= sample_bit(test.apply::<N>(sample, inside, stored), sample);
            }
        }
        out.store(coverage);
    }
}

/// Runs the depth test after shading, for a draw whose alpha test decides which depths may be written.
#[simd]
pub fn test_depth_late<S: Simd, const N: usize>(
    simd: S,
    equations: &Equations,
    mode: Depth,
    depths: &mut TileBuffer<f32, N>,
    fragments: &mut Fragments,
) {
    for (block_ref, coverage) in fragments.block_refs.iter().zip(&mut fragments.coverage).take(fragments.count) {
        let test = DepthTest::new(simd, equations, *block_ref, mode);
        let incoming = coverage.load(simd);
        let mut passed = u32x8::splat(simd, 0);
        for (sample, stored) in depths[block_ref.buffer_index()].iter_mut().enumerate() {
            passed |= sample_bit(test.apply::<N>(sample, has_sample(incoming, sample), stored), sample);
        }
        coverage.store(passed);
    }
}

/// Returns bit `sample` in the lanes where `mask` is set.
#[inline(always)]
fn sample_bit<S: Simd>(mask: mask32x8<S>, sample: usize) -> u32x8<S> {
    mask.to_vector().cast_unsigned() & 1 << sample
}

/// The depth test for one triangle and one block. A greater depth is nearer, and the buffer is cleared to 0.
struct DepthTest<'a, S: Simd> {
    equations: &'a Equations,
    slot: usize,
    mode: Depth,
    at_centres: f32x8<S>,
}

impl<'a, S: Simd> DepthTest<'a, S> {
    #[inline(always)]
    fn new(simd: S, equations: &'a Equations, block_ref: BlockRef, mode: Depth) -> Self {
        let (x, y) = block_ref.pixels();
        Self {
            equations,
            slot: block_ref.slot(),
            mode,
            at_centres: equations.depth.at(block_ref.slot(), x.float.load(simd), y.float.load(simd)),
        }
    }

    /// Returns the `covered` lanes that pass for one sample, and writes their depths if the mode says so.
    #[inline(always)]
    fn apply<const N: usize>(&self, sample: usize, covered: mask32x8<S>, buffer: &mut Lanes<f32>) -> mask32x8<S> {
        let depth =
            if N == 1 { self.at_centres } else { self.at_centres + self.equations.depth_offsets[sample][self.slot] };
        let stored = if self.mode == Depth::Off { f32x8::splat(depth.simd, 0.0) } else { buffer.load(depth.simd) };
        let passed = covered & (depth + self.equations.depth_tolerance[self.slot]).simd_ge(stored);
        if self.mode == Depth::TestAndWrite {
            // Stored depths are never negative, so an integer `max` of their bits picks the greater on every CPU.
            let written = depth.to_bits().cast_signed() & passed.to_vector();
            buffer.store(f32x8::from_bits(written.max(stored.to_bits().cast_signed()).cast_unsigned()));
        }
        passed
    }
}
