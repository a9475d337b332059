//! Finds the samples of each block that lie inside their triangle and pass the depth test.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use fearless_simd_macros::simd;

use super::batch::{BLOCKS, Equations, Fragments, Site, TileBuffer};
use super::lanes::{Eight, has_sample};
use crate::scene::Depth;

/// Tests as many candidates as `out` has room for, adds those that are covered, and returns how many it has dealt with.
#[simd]
pub fn cover<S: Simd, const N: usize>(
    simd: S,
    equations: &Equations,
    candidates: &[u32],
    mode: Depth,
    depths: &mut TileBuffer<f32, N>,
    out: &mut Fragments,
) -> usize {
    match mode {
        Depth::TestAndWrite => cover_with(simd, equations, candidates, Depth::TestAndWrite, depths, out),
        Depth::Test => cover_with(simd, equations, candidates, Depth::Test, depths, out),
        Depth::Off => cover_with(simd, equations, candidates, Depth::Off, depths, out),
    }
}

#[inline(always)]
fn cover_with<S: Simd, const N: usize>(
    simd: S,
    equations: &Equations,
    candidates: &[u32],
    mode: Depth,
    depths: &mut TileBuffer<f32, N>,
    out: &mut Fragments,
) -> usize {
    let first = out.count.min(BLOCKS);
    let taken = candidates.len().min(BLOCKS - first);
    let mut covered = [false; BLOCKS];
    for ((&site, out), covered) in candidates.iter().zip(&mut out.coverage[first..]).zip(&mut covered) {
        let site = Site(site);
        let slot = site.slot();
        let (x, y) = site.pixels();
        let x = x.whole.load(simd);
        let y = y.whole.load(simd);
        let [e0, e1, e2] = &equations.edges;
        let values =
            [x * e0.a[slot] + y * e0.b[slot], x * e1.a[slot] + y * e1.b[slot], x * e2.a[slot] + y * e2.b[slot]];
        let test = DepthTest::new(simd, equations, site, mode);
        let mut coverage = u32x8::splat(simd, 0);
        for (sample, stored) in depths[site.block()].iter_mut().enumerate() {
            let inside = values[0].simd_gt(e0.thresholds[sample][slot])
                & values[1].simd_gt(e1.thresholds[sample][slot])
                & values[2].simd_gt(e2.thresholds[sample][slot]);
            coverage |= bit(test.apply::<N>(sample, inside, stored), sample);
        }
        out.store(coverage);
        *covered = !coverage.simd_eq(0).all_true();
    }
    // Closing the gaps in a loop of its own keeps each block above from waiting for the one before.
    let mut count = first;
    for (i, (&site, covered)) in candidates[..taken].iter().zip(covered).enumerate() {
        out.sites[count % BLOCKS] = Site(site);
        out.coverage[count % BLOCKS] = out.coverage[(first + i) % BLOCKS];
        count += usize::from(covered);
    }
    out.count = count;
    taken
}

/// The depth test after shading, for a draw whose alpha test decides what may be written.
#[simd]
pub fn test_depth_late<S: Simd, const N: usize>(
    simd: S,
    equations: &Equations,
    mode: Depth,
    depths: &mut TileBuffer<f32, N>,
    fragments: &mut Fragments,
) {
    for (site, coverage) in fragments.sites.iter().zip(&mut fragments.coverage).take(fragments.count) {
        let test = DepthTest::new(simd, equations, *site, mode);
        let before = coverage.load(simd);
        let mut after = u32x8::splat(simd, 0);
        for (sample, stored) in depths[site.block()].iter_mut().enumerate() {
            after |= bit(test.apply::<N>(sample, has_sample(before, sample), stored), sample);
        }
        coverage.store(after);
    }
}

#[inline(always)]
fn bit<S: Simd>(mask: mask32x8<S>, sample: usize) -> u32x8<S> {
    mask.to_vector().cast_unsigned() & 1 << sample
}

/// One triangle's depth over one block. Greater is nearer, and the buffer starts at the far plane, 0.
struct DepthTest<'a, S: Simd> {
    equations: &'a Equations,
    slot: usize,
    mode: Depth,
    at_centres: f32x8<S>,
}

impl<'a, S: Simd> DepthTest<'a, S> {
    #[inline(always)]
    fn new(simd: S, equations: &'a Equations, site: Site, mode: Depth) -> Self {
        let (x, y) = site.pixels();
        Self {
            equations,
            slot: site.slot(),
            mode,
            at_centres: equations.depth.at(site.slot(), x.float.load(simd), y.float.load(simd)),
        }
    }

    #[inline(always)]
    fn apply<const N: usize>(&self, sample: usize, alive: mask32x8<S>, buffer: &mut Eight<f32>) -> mask32x8<S> {
        let depth =
            if N == 1 { self.at_centres } else { self.at_centres + self.equations.depth_offsets[sample][self.slot] };
        let stored = if self.mode == Depth::Off { f32x8::splat(depth.simd, 0.0) } else { buffer.load(depth.simd) };
        let passed = alive & (depth + self.equations.depth_slack[self.slot]).simd_ge(stored);
        if self.mode == Depth::TestAndWrite {
            // Stored depths are never negative, so their bits order as integers, alike on every CPU.
            let written = depth.to_bits().cast_signed() & passed.to_vector();
            buffer.store(f32x8::from_bits(written.max(stored.to_bits().cast_signed()).cast_unsigned()));
        }
        passed
    }
}
