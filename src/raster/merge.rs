//! Blends shaded blocks into the tile's samples, which hold premultiplied colour.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use fearless_simd_macros::simd;

use super::batch::{Fragments, PerBlock, TileBuffer};
use super::lanes::{Colours, Eight, has_sample};
use crate::scene::{Blend, Coverage, Factor, RenderState};

const OPAQUE: u32 = 0xff00_0000;

#[simd]
pub fn merge<S: Simd, const N: usize>(
    simd: S,
    state: &RenderState,
    fragments: &Fragments,
    colours: &PerBlock<u32>,
    samples: &mut TileBuffer<u32, N>,
) {
    match (state.blend, state.coverage) {
        (Blend::REPLACE, Coverage::Solid) => {
            for ((site, coverage), colour) in fragments.sites().iter().zip(&fragments.coverage).zip(colours) {
                replace(&mut samples[site.block()], coverage.load(simd), colour.load(simd) | OPAQUE);
            }
        }
        (Blend::OVER, Coverage::Over) => blend_all(simd, Over, fragments, colours, samples),
        (Blend::ADD, Coverage::Keep) => blend_all(simd, Add, fragments, colours, samples),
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
        let alpha = match self.coverage {
            Coverage::Solid => factor(Factor::One, source, stored),
            Coverage::Over => stored.mix(factor(Factor::One, source, stored), source),
            Coverage::Keep => stored,
        };
        sum.div255().with_alpha_of(alpha).pack()
    }
}

#[inline(always)]
fn factor<S: Simd>(factor: Factor, source: Colours<S>, stored: Colours<S>) -> Colours<S> {
    let simd = source.red_blue.simd;
    match factor {
        Factor::Zero => Colours::splat(simd, [0; 4]),
        Factor::One => Colours::splat(simd, [255; 4]),
        Factor::SourceColour => source,
        Factor::OneMinusSourceColour => source.inverse(),
        Factor::SourceAlpha => source.alphas(),
        Factor::OneMinusSourceAlpha => source.alphas().inverse(),
        Factor::DestinationColour => stored,
        Factor::OneMinusDestinationColour => stored.inverse(),
        Factor::DestinationAlpha => stored.alphas(),
        Factor::OneMinusDestinationAlpha => stored.alphas().inverse(),
        Factor::SourceAlphaSaturate => source.alphas().min(stored.alphas().inverse()),
    }
}
