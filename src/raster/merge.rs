//! Blends shaded blocks into the tile's samples, which hold premultiplied colour.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use fearless_simd_macros::simd;

use super::batch::{Fragments, PerBlock, TileBuffer};
use super::lanes::{Colours, Eight, has_sample};
use crate::scene::{AlphaWrite, Blend, BlendFactor, RenderState};

const OPAQUE: u32 = 0xff00_0000;

#[simd]
pub fn merge<S: Simd, const N: usize>(
    simd: S,
    state: &RenderState,
    fragments: &Fragments,
    colours: &PerBlock<u32>,
    samples: &mut TileBuffer<u32, N>,
) {
    match (state.blend, state.alpha_write) {
        (Blend::REPLACE, AlphaWrite::Opaque) => {
            for ((site, coverage), colour) in fragments.sites().iter().zip(&fragments.coverage).zip(colours) {
                replace(&mut samples[site.block()], coverage.load(simd), colour.load(simd) | OPAQUE);
            }
        }
        (Blend::OVER, AlphaWrite::Over) => blend_all(simd, Over, fragments, colours, samples),
        (Blend::ADD, AlphaWrite::Keep) => blend_all(simd, Add, fragments, colours, samples),
        _ => blend_all(simd, *state, fragments, colours, samples),
    }
}

/// Writes `value` to the covered samples of a block.
#[inline(always)]
pub fn replace<S: Simd>(samples: &mut [Eight<u32>], coverage: u32x8<S>, value: u32x8<S>) {
    for (sample, stored) in samples.iter_mut().enumerate() {
        stored.store(has_sample(coverage, sample).select(value, stored.load(value.simd)));
    }
}

#[inline(always)]
fn blend_all<S: Simd, const N: usize>(
    simd: S,
    equation: impl Equation,
    fragments: &Fragments,
    colours: &PerBlock<u32>,
    samples: &mut TileBuffer<u32, N>,
) {
    for ((site, coverage), colour) in fragments.sites().iter().zip(&fragments.coverage).zip(colours) {
        let samples = &mut samples[site.block()];
        let coverage = coverage.load(simd);
        let source = Colours::unpack(colour.load(simd));
        let first = samples[0].load(simd);
        let mut differences = u32x8::splat(simd, 0);
        for other in &samples[1..] {
            differences |= other.load(simd) ^ first;
        }
        // Away from edges all samples of a pixel are alike, and one blend serves them all.
        if N == 1 || differences.simd_eq(0).all_true() {
            replace(samples, coverage, equation.blend(source, Colours::unpack(first)));
        } else {
            for (sample, stored) in samples.iter_mut().enumerate() {
                let old = stored.load(simd);
                stored.store(has_sample(coverage, sample).select(equation.blend(source, Colours::unpack(old)), old));
            }
        }
    }
}

trait Equation: Copy {
    fn blend<S: Simd>(self, source: Colours<S>, stored: Colours<S>) -> u32x8<S>;
}

#[derive(Clone, Copy)]
struct Over;

impl Equation for Over {
    #[inline(always)]
    fn blend<S: Simd>(self, source: Colours<S>, stored: Colours<S>) -> u32x8<S> {
        let opaque =
            Colours { green_alpha: (source.green_alpha.bitcast::<u32x8<S>>() | 0x00ff_0000).bitcast(), ..source };
        stored.mix(opaque, source.alphas()).pack()
    }
}

#[derive(Clone, Copy)]
struct Add;

impl Equation for Add {
    #[inline(always)]
    fn blend<S: Simd>(self, source: Colours<S>, stored: Colours<S>) -> u32x8<S> {
        (stored + source.times(source.alphas())).clamped().with_alpha_of(stored).pack()
    }
}

impl Equation for RenderState {
    #[inline(always)]
    fn blend<S: Simd>(self, source: Colours<S>, stored: Colours<S>) -> u32x8<S> {
        let kept = source.wide_product(factor(self.blend.source, source, stored));
        let left = stored.wide_product(factor(self.blend.destination, source, stored));
        let most = 255 * 255;
        let sum = Colours {
            red_blue: kept.red_blue.saturating_add(left.red_blue).min(most),
            green_alpha: kept.green_alpha.saturating_add(left.green_alpha).min(most),
        };
        let alpha = match self.alpha_write {
            AlphaWrite::Opaque => factor(BlendFactor::One, source, stored),
            AlphaWrite::Over => stored.mix(factor(BlendFactor::One, source, stored), source),
            AlphaWrite::Keep => stored,
        };
        sum.div255().with_alpha_of(alpha).pack()
    }
}

#[inline(always)]
fn factor<S: Simd>(factor: BlendFactor, source: Colours<S>, stored: Colours<S>) -> Colours<S> {
    let simd = source.red_blue.simd;
    match factor {
        BlendFactor::Zero => Colours::splat(simd, [0; 4]),
        BlendFactor::One => Colours::splat(simd, [255; 4]),
        BlendFactor::SourceColour => source,
        BlendFactor::OneMinusSourceColour => source.inverse(),
        BlendFactor::SourceAlpha => source.alphas(),
        BlendFactor::OneMinusSourceAlpha => source.alphas().inverse(),
        BlendFactor::DestinationColour => stored,
        BlendFactor::OneMinusDestinationColour => stored.inverse(),
        BlendFactor::DestinationAlpha => stored.alphas(),
        BlendFactor::OneMinusDestinationAlpha => stored.alphas().inverse(),
        BlendFactor::SourceAlphaSaturate => source.alphas().min(stored.alphas().inverse()),
    }
}
