//! Computes the colour of each pixel of a batch.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batch::{Fragments, Interpolants, PerBlock, PerTriangle, default_array};
use super::combine;
use super::interpolate::{Barycentrics, Blocks, ColourDeltas, compute_barycentrics};
use super::lanes::{Colours, Lanes};
use super::sample::{Sampler, SamplerScratch};
use crate::scene::{AlphaTest, Combiner, Mesh, Rgba, Shading, Tint, WHITE};

/// The buffers of the shading stage.
pub struct Shader {
    weights: Barycentrics,
    tints: TriangleTints,
    pub sampler_scratch: SamplerScratch,
    /// The sampled texels of each texture stage.
    texels: [PerBlock<u32>; Shading::MAX_STAGES],
    pub colours: PerBlock<u32>,
}

/// The vertex colours of the triangles of a batch.
struct TriangleTints {
    /// The colour of the first vertex.
    first: PerTriangle<Rgba>,
    deltas: PerTriangle<ColourDeltas>,
}

impl TriangleTints {
    /// Fetches the colours of the triangles that have blocks, and returns whether each has only one.
    #[inline(always)]
    fn fetch(&mut self, blocks: &Blocks<'_>, colours: &[Rgba]) -> bool {
        let mut are_flat = true;
        blocks.for_each_triangle(colours, |slot, [a, b, c]| {
            are_flat &= (a == b) & (a == c);
            self.first[slot] = *a;
            self.deltas[slot] = ColourDeltas::of_colours([a, b, c]);
        });
        are_flat
    }
}

impl Default for Shader {
    fn default() -> Self {
        Self {
            weights: default_array(),
            tints: TriangleTints { first: default_array(), deltas: default_array() },
            sampler_scratch: SamplerScratch::default(),
            texels: [default_array(); Shading::MAX_STAGES],
            colours: default_array(),
        }
    }
}

impl Shader {
    /// Returns the blocks that [`Shader::shade`] last shaded.
    pub fn blocks<'a>(&'a self, interpolants: &'a Interpolants, fragments: &'a Fragments) -> Blocks<'a> {
        Blocks::new(fragments, interpolants, &self.weights)
    }

    /// Shades a batch of fragments into [`Shader::colours`].
    #[inline(always)]
    pub fn shade<S: Simd>(
        &mut self,
        simd: S,
        mesh: &Mesh,
        shading: &Shading,
        samplers: &[Sampler<'_>],
        interpolants: &Interpolants,
        fragments: &Fragments,
    ) {
        compute_barycentrics(simd, interpolants, fragments.block_refs(), &mut self.weights);
        let blocks = Blocks::new(fragments, interpolants, &self.weights);
        // The first stage is sampled last, which leaves its UVs in the scratch buffer for a trace to read.
        for (sampler, texels) in samplers.iter().zip(&mut self.texels).rev() {
            sampler.sample(simd, &blocks, &mut self.sampler_scratch, texels);
        }
        let is_single =
            matches!(shading.combiner, Combiner::Single) && shading.additive.is_none() && shading.fog.is_none();
        if is_single {
            let texels = (!samplers.is_empty()).then_some(&self.texels[0]);
            shade_single(simd, &blocks, shading, texels, &mut self.tints, &mut self.colours);
        } else {
            for missing in &mut self.texels[samplers.len()..] {
                missing[..blocks.block_refs.len()].fill(Lanes([u32::MAX; 8]));
            }
            combine::combine(simd, &blocks, mesh, shading, &self.texels, &mut self.colours);
        }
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
    tints: &mut TriangleTints,
    out: &mut PerBlock<u32>,
) {
    if shading.modulate_2x {
        shade_single_in_mode(simd, blocks, &shading.tint, true, texels, tints, out);
    } else {
        shade_single_in_mode(simd, blocks, &shading.tint, false, texels, tints, out);
    }
}

/// Does the work of [`shade_single`]. It is inlined with a constant `modulate_2x`.
#[inline(always)]
fn shade_single_in_mode<S: Simd>(
    simd: S,
    blocks: &Blocks<'_>,
    tint: &Tint,
    modulate_2x: bool,
    texels: Option<&PerBlock<u32>>,
    tints: &mut TriangleTints,
    out: &mut PerBlock<u32>,
) {
    match (texels, tint) {
        (Some(texels), Tint::PerVertex(colours)) => {
            let pixels = blocks.iter(simd).zip(texels).zip(out);
            if tints.fetch(blocks, colours) {
                for ((block, texel), out) in pixels {
                    let tint = Colours::splat(simd, tints.first[block.slot]);
                    out.store(apply_tint(Colours::unpack(texel.load(simd)), tint, modulate_2x).pack());
                }
            } else {
                for ((block, texel), out) in pixels {
                    let tint = block.evaluate_colour(&tints.deltas[block.slot]);
                    out.store(apply_tint(Colours::unpack(texel.load(simd)), tint, modulate_2x).pack());
                }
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
