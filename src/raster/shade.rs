//! Computes the colour of each pixel of a batch.
//!
//! Every attribute is read straight from the draw's vertex lists, and interpolated with the perspective-correct
//! barycentric weights of the original triangle. So clipping and setup never touch an attribute.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u16x16};
use fearless_simd_macros::simd;

use super::batch::{BATCH_BLOCKS, BlockRef, Equations, Fragments, PerBlock, default_array};
use super::combine;
use super::lanes::{Colours, Lanes, duplicate_halves, round, saturate};
use super::sample::{Sampler, SamplerScratch};
use crate::scene::{AlphaTest, Combiner, Mesh, Rgba, Shading, Tint, WHITE};

/// A batch of blocks, with the barycentric weights of their pixels.
#[derive(Clone, Copy)]
pub struct Blocks<'a> {
    pub block_refs: &'a [BlockRef],
    pub equations: &'a Equations,
    weights: &'a [[Lanes<f32>; 2]; BATCH_BLOCKS],
}

impl Blocks<'_> {
    #[inline(always)]
    pub fn iter<S: Simd>(&self, simd: S) -> impl Iterator<Item = Block<'_, S>> {
        self.block_refs.iter().zip(self.weights).map(move |(block_ref, weights)| Block {
            simd,
            slot: block_ref.slot(),
            vertices: &self.equations.vertices[block_ref.slot()],
            weights,
        })
    }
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
        let [a, b, c] = self.vertices;
        [&values[*a as usize], &values[*b as usize], &values[*c as usize]]
    }

    /// Interpolates a value, given at the three vertices, to the block's pixels.
    #[inline(always)]
    pub fn interpolate(&self, first: f32, second: f32, third: f32) -> f32x8<S> {
        let first = f32x8::splat(self.simd, first);
        let second = f32x8::splat(self.simd, second) - first;
        let third = f32x8::splat(self.simd, third) - first;
        self.weights[0].load(self.simd) * second + self.weights[1].load(self.simd) * third + first
    }

    /// Interpolates a per-vertex factor in `0..=1`, and returns it in all four channels.
    #[inline(always)]
    pub fn factor(&self, values: &[f32]) -> Colours<S> {
        let [a, b, c] = self.fetch(values);
        Colours::grey(duplicate_halves(round(saturate(self.interpolate(*a, *b, *c)) * 255.0)))
    }

    /// Interpolates a per-vertex colour.
    ///
    /// The centre of a partly covered pixel may lie outside the triangle, so the weights are clamped to keep the colour
    /// from overshooting.
    #[inline(always)]
    pub fn colour(&self, values: &[Rgba]) -> Colours<S> {
        let [a, b, c] = self.fetch(values);
        if (a == b) & (a == c) {
            return Colours::splat(self.simd, *a);
        }
        let second = duplicate_halves(round(saturate(self.weights[0].load(self.simd)) * 256.0));
        let remaining = u16x16::splat(self.simd, 256) - second;
        let third = duplicate_halves(round(saturate(self.weights[1].load(self.simd)) * 256.0)).min(remaining);
        let sum = Colours::splat(self.simd, *a).weighted(remaining - third)
            + Colours::splat(self.simd, *b).weighted(second)
            + Colours::splat(self.simd, *c).weighted(third);
        sum.rounding_shift(8)
    }

    #[inline(always)]
    pub fn tint(&self, tint: &Tint) -> Colours<S> {
        match tint {
            Tint::Flat(colour) => Colours::splat(self.simd, *colour),
            Tint::PerVertex(colours) => self.colour(colours),
        }
    }
}

/// The buffers of the shading stage.
pub struct Shader {
    weights: [[Lanes<f32>; 2]; BATCH_BLOCKS],
    pub sampler_scratch: SamplerScratch,
    /// The sampled texels of each texture stage.
    texels: [PerBlock<u32>; Shading::MAX_STAGES],
    pub colours: PerBlock<u32>,
}

impl Default for Shader {
    fn default() -> Self {
        Self {
            weights: default_array(),
            sampler_scratch: SamplerScratch::default(),
            texels: [default_array(); Shading::MAX_STAGES],
            colours: default_array(),
        }
    }
}

impl Shader {
    /// Returns the blocks that [`Shader::shade`] last shaded.
    pub fn blocks<'a>(&'a self, equations: &'a Equations, fragments: &'a Fragments) -> Blocks<'a> {
        Blocks { block_refs: fragments.block_refs(), equations, weights: &self.weights }
    }

    /// Shades a batch of fragments into [`Shader::colours`].
    #[inline(always)]
    pub fn shade<S: Simd>(
        &mut self,
        simd: S,
        mesh: &Mesh,
        shading: &Shading,
        samplers: &[Sampler<'_>],
        equations: &Equations,
        fragments: &Fragments,
    ) {
        compute_barycentrics(simd, equations, fragments.block_refs(), &mut self.weights);
        let blocks = Blocks { block_refs: fragments.block_refs(), equations, weights: &self.weights };
        // The first stage is sampled last, which leaves its UVs in the scratch buffer for a trace to read.
        for (sampler, texels) in samplers.iter().zip(&mut self.texels).rev() {
            sampler.sample(simd, &blocks, &mut self.sampler_scratch, texels);
        }
        let is_single =
            matches!(shading.combiner, Combiner::Single) && shading.additive.is_none() && shading.fog.is_none();
        if is_single {
            let texels = (!samplers.is_empty()).then_some(&self.texels[0]);
            shade_single(simd, &blocks, shading, texels, &mut self.colours);
        } else {
            for missing in &mut self.texels[samplers.len()..] {
                missing[..blocks.block_refs.len()].fill(Lanes([u32::MAX; 8]));
            }
            combine::combine(simd, &blocks, mesh, shading, &self.texels, &mut self.colours);
        }
    }
}

/// Computes the perspective-correct weights of the second and third vertex at each pixel.
#[simd]
fn compute_barycentrics<S: Simd>(
    simd: S,
    equations: &Equations,
    block_refs: &[BlockRef],
    out: &mut [[Lanes<f32>; 2]; BATCH_BLOCKS],
) {
    for (block_ref, [second, third]) in block_refs.iter().zip(out) {
        let slot = block_ref.slot();
        let (x, y) = block_ref.pixels();
        let x = x.float.load(simd);
        let y = y.float.load(simd);
        let w = f32x8::splat(simd, 1.0) / equations.inv_w.at(slot, x, y).max(equations.min_inv_w[slot]);
        second.store(equations.weights[0].at(slot, x, y) * w);
        third.store(equations.weights[1].at(slot, x, y) * w);
    }
}

/// Multiplies a texel by a tint, and doubles its red, green and blue if `modulate_2x` is set.
#[inline(always)]
pub fn apply_tint<S: Simd>(texel: Colours<S>, tint: Colours<S>, modulate_2x: bool) -> Colours<S> {
    let product = texel.modulate(tint);
    if modulate_2x { (product + product).clamped().with_alpha_of(product) } else { product }
}

/// Shades the common case: at most one texture, multiplied by the tint.
#[simd]
fn shade_single<S: Simd>(
    simd: S,
    blocks: &Blocks<'_>,
    shading: &Shading,
    texels: Option<&PerBlock<u32>>,
    out: &mut PerBlock<u32>,
) {
    let modulate_2x = shading.modulate_2x;
    match (texels, &shading.tint) {
        (Some(texels), Tint::PerVertex(colours)) => {
            for ((block, texel), out) in blocks.iter(simd).zip(texels).zip(out) {
                out.store(apply_tint(Colours::unpack(texel.load(simd)), block.colour(colours), modulate_2x).pack());
            }
        }
        (Some(texels), Tint::Flat(colour)) => {
            let tint = Colours::splat(simd, *colour);
            for (texel, out) in texels.iter().zip(out).take(blocks.block_refs.len()) {
                out.store(apply_tint(Colours::unpack(texel.load(simd)), tint, modulate_2x).pack());
            }
        }
        (None, tint) => {
            for (block, out) in blocks.iter(simd).zip(out) {
                out.store(apply_tint(Colours::splat(simd, WHITE), block.tint(tint), modulate_2x).pack());
            }
        }
    }
}

/// Clears the coverage of the pixels that fail the alpha test.
#[simd]
pub fn test_alpha<S: Simd>(simd: S, test: AlphaTest, colours: &PerBlock<u32>, fragments: &mut Fragments) {
    for (coverage, colour) in fragments.coverage.iter_mut().zip(colours).take(fragments.count) {
        let alpha = (colour.load(simd) >> 24).cast_signed();
        let passed = alpha.simd_ge(i32::from(test.min)) & alpha.simd_le(i32::from(test.max));
        coverage.store(coverage.load(simd) & passed.to_vector().cast_unsigned());
    }
}
