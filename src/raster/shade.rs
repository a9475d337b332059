//! Gives each pixel of a batch its colour.
//!
//! Everything is interpolated from the perspective-correct weights of the whole triangle's vertices,
//! straight out of the draw's own lists. So clipping and setup never touch an attribute.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u16x16};
use fearless_simd_macros::simd;

use super::batch::{BLOCKS, Equations, Fragments, PerBlock, Site, blank};
use super::combine;
use super::lanes::{Colours, Eight, round, saturate, twice};
use super::sample::{Sampler, SamplerScratch};
use crate::scene::{AlphaTest, Combiner, Mesh, Rgba, Shading, Tint};

/// A batch of blocks, with what it takes to interpolate over them.
#[derive(Clone, Copy)]
pub struct Blocks<'a> {
    pub sites: &'a [Site],
    pub equations: &'a Equations,
    weights: &'a [[Eight<f32>; 2]; BLOCKS],
}

impl Blocks<'_> {
    #[inline(always)]
    pub fn iter<S: Simd>(&self, simd: S) -> impl Iterator<Item = Block<'_, S>> {
        self.sites.iter().zip(self.weights).map(move |(site, weights)| Block {
            simd,
            slot: site.slot(),
            vertices: &self.equations.vertices[site.slot()],
            weights,
        })
    }
}

pub struct Block<'a, S> {
    simd: S,
    pub slot: usize,
    vertices: &'a [u32; 3],
    weights: &'a [Eight<f32>; 2],
}

impl<S: Simd> Block<'_, S> {
    /// The triangle's three values out of a per-vertex list.
    #[inline(always)]
    pub fn corners<'v, T>(&self, values: &'v [T]) -> [&'v T; 3] {
        let [a, b, c] = self.vertices;
        [&values[*a as usize], &values[*b as usize], &values[*c as usize]]
    }

    #[inline(always)]
    pub fn interpolate(&self, first: f32, second: f32, third: f32) -> f32x8<S> {
        let first = f32x8::splat(self.simd, first);
        let second = f32x8::splat(self.simd, second) - first;
        let third = f32x8::splat(self.simd, third) - first;
        self.weights[0].load(self.simd) * second + self.weights[1].load(self.simd) * third + first
    }

    /// A per-vertex share in `0..=1`, as a grey.
    #[inline(always)]
    pub fn share(&self, values: &[f32]) -> Colours<S> {
        let [a, b, c] = self.corners(values);
        Colours::grey(twice(round(saturate(self.interpolate(*a, *b, *c)) * 255.0)))
    }

    /// The centre of a partly covered pixel may lie outside the triangle, so the weights are
    /// clamped: a colour never overshoots.
    #[inline(always)]
    pub fn colour(&self, values: &[Rgba]) -> Colours<S> {
        let [a, b, c] = self.corners(values);
        if (a == b) & (a == c) {
            return Colours::splat(self.simd, *a);
        }
        let second = twice(round(saturate(self.weights[0].load(self.simd)) * 256.0));
        let rest = u16x16::splat(self.simd, 256) - second;
        let third = twice(round(saturate(self.weights[1].load(self.simd)) * 256.0)).min(rest);
        let sum = Colours::splat(self.simd, *a).weighted(rest - third)
            + Colours::splat(self.simd, *b).weighted(second)
            + Colours::splat(self.simd, *c).weighted(third);
        sum.shrink(8)
    }

    #[inline(always)]
    pub fn tint(&self, tint: &Tint) -> Colours<S> {
        match tint {
            Tint::Flat(colour) => Colours::splat(self.simd, *colour),
            Tint::PerVertex(colours) => self.colour(colours),
        }
    }
}

/// The memory of the shading stages.
pub struct Shader {
    weights: [[Eight<f32>; 2]; BLOCKS],
    pub sampling: SamplerScratch,
    /// For each layer.
    texels: [PerBlock<u32>; 4],
    pub colours: PerBlock<u32>,
}

impl Default for Shader {
    fn default() -> Self {
        Self { weights: blank(), sampling: SamplerScratch::default(), texels: [blank(); 4], colours: blank() }
    }
}

impl Shader {
    /// Valid after [`Shader::shade`].
    pub fn blocks<'a>(&'a self, equations: &'a Equations, fragments: &'a Fragments) -> Blocks<'a> {
        Blocks { sites: fragments.sites(), equations, weights: &self.weights }
    }

    #[inline(always)]
    pub fn shade<S: Simd>(
        &mut self,
        simd: S,
        (shape, shading, samplers): (&Mesh, &Shading, &[Sampler<'_>]),
        equations: &Equations,
        fragments: &Fragments,
    ) {
        find_weights(simd, equations, fragments.sites(), &mut self.weights);
        let blocks = Blocks { sites: fragments.sites(), equations, weights: &self.weights };
        // The first layer goes last, which leaves its coordinates behind for a trace to read.
        for (sampler, texels) in samplers.iter().zip(&mut self.texels).rev() {
            sampler.sample(simd, &blocks, &mut self.sampling, texels);
        }
        let plain = matches!(shading.combiner, Combiner::Single) && shading.additive.is_none() && shading.fog.is_none();
        if plain {
            let texels = (!samplers.is_empty()).then_some(&self.texels[0]);
            apply_tint(simd, &blocks, shading, texels, &mut self.colours);
        } else {
            for missing in &mut self.texels[samplers.len()..] {
                missing[..blocks.sites.len()].fill(Eight([u32::MAX; 8]));
            }
            combine::combine(simd, &blocks, shape, shading, &self.texels, &mut self.colours);
        }
    }
}

#[simd]
fn find_weights<S: Simd>(simd: S, equations: &Equations, sites: &[Site], out: &mut [[Eight<f32>; 2]; BLOCKS]) {
    for (site, [second, third]) in sites.iter().zip(out) {
        let slot = site.slot();
        let (x, y) = site.pixels();
        let x = x.float.load(simd);
        let y = y.float.load(simd);
        let w = f32x8::splat(simd, 1.0) / equations.reciprocal.at(slot, x, y).max(equations.least_reciprocal[slot]);
        second.store(equations.weights[0].at(slot, x, y) * w);
        third.store(equations.weights[1].at(slot, x, y) * w);
    }
}

/// A texel times a tint that may be at half scale.
#[inline(always)]
pub fn tinted<S: Simd>(texel: Colours<S>, tint: Colours<S>, doubled: bool) -> Colours<S> {
    let product = texel.times(tint);
    if doubled { (product + product).clamped().with_alpha_of(product) } else { product }
}

/// The fast path: at most one texture, times the tint.
#[simd]
fn apply_tint<S: Simd>(
    simd: S,
    blocks: &Blocks<'_>,
    shading: &Shading,
    texels: Option<&PerBlock<u32>>,
    out: &mut PerBlock<u32>,
) {
    let doubled = shading.modulate_2x;
    match (texels, &shading.tint) {
        (Some(texels), Tint::PerVertex(colours)) => {
            for ((block, texel), out) in blocks.iter(simd).zip(texels).zip(out) {
                out.store(tinted(Colours::unpack(texel.load(simd)), block.colour(colours), doubled).pack());
            }
        }
        (Some(texels), Tint::Flat(colour)) => {
            let tint = Colours::splat(simd, *colour);
            for (texel, out) in texels.iter().zip(out).take(blocks.sites.len()) {
                out.store(tinted(Colours::unpack(texel.load(simd)), tint, doubled).pack());
            }
        }
        (None, tint) => {
            for (block, out) in blocks.iter(simd).zip(out) {
                out.store(tinted(Colours::splat(simd, [255; 4]), block.tint(tint), doubled).pack());
            }
        }
    }
}

#[simd]
pub fn test_alpha<S: Simd>(simd: S, test: AlphaTest, colours: &PerBlock<u32>, fragments: &mut Fragments) {
    for (coverage, colour) in fragments.coverage.iter_mut().zip(colours).take(fragments.count) {
        let alpha = (colour.load(simd) >> 24).cast_signed();
        let kept = alpha.simd_ge(i32::from(test.min)) & alpha.simd_le(i32::from(test.max));
        coverage.store(coverage.load(simd) & kept.to_vector().cast_unsigned());
    }
}
