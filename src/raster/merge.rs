//! The output merger: blends shaded blocks into the tile's samples, which hold premultiplied colour.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use fearless_simd_macros::simd;

use super::batch::{Fragments, PerBlock, TileBuffer};
use super::lanes::{Colours, Lanes, has_sample};
use crate::scene::{AlphaWrite, Blend, BlendFactor, RenderState};

const OPAQUE_ALPHA: u32 = 0xff00_0000;

/// Blends a batch into `samples`. The three most common blend states have specialised code.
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
            for ((block_ref, coverage), colour) in fragments.block_refs().iter().zip(&fragments.coverage).zip(colours) {
                write_covered(
                    &mut samples[block_ref.buffer_index()],
                    coverage.load(simd),
                    colour.load(simd) | OPAQUE_ALPHA,
                );
            }
        }
        (Blend::OVER, AlphaWrite::Over) => blend_all(simd, Over, fragments, colours, samples),
        (Blend::ADD, AlphaWrite::Keep) => blend_all(simd, Add, fragments, colours, samples),
        _ => blend_all(simd, *state, fragments, colours, samples),
    }
}

/// Writes `value` to the covered samples of a block.
#[inline(always)]
pub fn write_covered<S: Simd>(samples: &mut [Lanes<u32>], coverage: u32x8<S>, value: u32x8<S>) {
    for (sample, destination) in samples.iter_mut().enumerate() {
        destination.store(has_sample(coverage, sample).select(value, destination.load(value.simd)));
    }
}

#[inline(always)]
fn blend_all<S: Simd, const N: usize>(
    simd: S,
    equation: impl BlendEquation,
    fragments: &Fragments,
    colours: &PerBlock<u32>,
    samples: &mut TileBuffer<u32, N>,
) {
    for ((block_ref, coverage), colour) in fragments.block_refs().iter().zip(&fragments.coverage).zip(colours) {
        let samples = &mut samples[block_ref.buffer_index()];
        let coverage = coverage.load(simd);
        // The alpha test may have discarded the whole block.
        if N > 1 && coverage.simd_eq(0).all_true() {
            continue;
        }
        let source = Colours::unpack(colour.load(simd));
        let first = samples[0].load(simd);
        let mut differences = u32x8::splat(simd, 0);
        for other in &samples[1..] {
            differences |= other.load(simd) ^ first;
        }
        // Away from edges all samples of a pixel are equal, so one blend serves them all.
        if N == 1 || differences.simd_eq(0).all_true() {
            write_covered(samples, coverage, equation.blend(source, Colours::unpack(first)));
        } else {
            for (sample, destination) in samples.iter_mut().enumerate() {
                let old = destination.load(simd);
                destination
                    .store(has_sample(coverage, sample).select(equation.blend(source, Colours::unpack(old)), old));
            }
        }
    }
}

/// A formula that combines a fragment's colour with the stored one.
trait BlendEquation: Copy {
    fn blend<S: Simd>(self, source: Colours<S>, destination: Colours<S>) -> u32x8<S>;
}

/// The fast path for [`Blend::OVER`] with [`AlphaWrite::Over`].
#[derive(Clone, Copy)]
struct Over;

impl BlendEquation for Over {
    #[inline(always)]
    fn blend<S: Simd>(self, source: Colours<S>, destination: Colours<S>) -> u32x8<S> {
        let opaque =
            Colours { green_alpha: (source.green_alpha.bitcast::<u32x8<S>>() | 0x00ff_0000).bitcast(), ..source };
        destination.mix(opaque, source.splat_alpha()).pack()
    }
}

/// The fast path for [`Blend::ADD`] with [`AlphaWrite::Keep`].
#[derive(Clone, Copy)]
struct Add;

impl BlendEquation for Add {
    #[inline(always)]
    fn blend<S: Simd>(self, source: Colours<S>, destination: Colours<S>) -> u32x8<S> {
        (destination + source.modulate(source.splat_alpha())).clamped().with_alpha_of(destination).pack()
    }
}

impl BlendEquation for RenderState {
    #[inline(always)]
    fn blend<S: Simd>(self, source: Colours<S>, destination: Colours<S>) -> u32x8<S> {
        let source_term = source.widening_mul(factor_value(self.blend.source, source, destination));
        let destination_term = destination.widening_mul(factor_value(self.blend.destination, source, destination));
        let max = 255 * 255;
        let sum = Colours {
            red_blue: source_term.red_blue.saturating_add(destination_term.red_blue).min(max),
            green_alpha: source_term.green_alpha.saturating_add(destination_term.green_alpha).min(max),
        };
        let alpha = match self.alpha_write {
            AlphaWrite::Opaque => factor_value(BlendFactor::One, source, destination),
            AlphaWrite::Over => destination.mix(factor_value(BlendFactor::One, source, destination), source),
            AlphaWrite::Keep => destination,
        };
        sum.div255().with_alpha_of(alpha).pack()
    }
}

#[inline(always)]
fn factor_value<S: Simd>(factor: BlendFactor, source: Colours<S>, destination: Colours<S>) -> Colours<S> {
    let simd = source.red_blue.simd;
    match factor {
        BlendFactor::Zero => Colours::splat(simd, [0; 4]),
        BlendFactor::One => Colours::splat(simd, [255; 4]),
        BlendFactor::SourceColour => source,
        BlendFactor::OneMinusSourceColour => source.one_minus(),
        BlendFactor::SourceAlpha => source.splat_alpha(),
        BlendFactor::OneMinusSourceAlpha => source.splat_alpha().one_minus(),
        BlendFactor::DestinationColour => destination,
        BlendFactor::OneMinusDestinationColour => destination.one_minus(),
        BlendFactor::DestinationAlpha => destination.splat_alpha(),
        BlendFactor::OneMinusDestinationAlpha => destination.splat_alpha().one_minus(),
        BlendFactor::SourceAlphaSaturate => source.splat_alpha().min(destination.splat_alpha().one_minus()),
    }
}
