//! SIMD vectors for the eight pixels of a block. The lanes hold the top row, then the bottom row.

use std::num::NonZeroU64;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u16x16, u32x8};

use super::grid::{BLOCK_COLUMNS, BLOCK_HEIGHT, BLOCK_ROWS, BLOCK_WIDTH};
use crate::scene::Rgba;

const _: () = assert!(cfg!(target_endian = "little"), "colours are packed with red in the low byte");

/// Aligned storage for a vector, independent of the instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub struct Lanes<T>(pub [T; 8]);

macro_rules! load_and_store {
    ($($element:ty => $vector:ident),*) => {$(
        impl Lanes<$element> {
            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S) -> $vector<S> {
                $vector::load_array_ref(simd, &self.0)
            }

            #[inline(always)]
            pub fn store<S: Simd>(&mut self, value: $vector<S>) {
                value.store_array(&mut self.0);
            }
        }
    )*};
}
load_and_store!(f32 => f32x8, u32 => u32x8);

impl Lanes<i32> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x8<S> {
        i32x8::load_array_ref(simd, &self.0)
    }
}

pub const LANE_INDICES: Lanes<i32> = Lanes([0, 1, 2, 3, 4, 5, 6, 7]);

/// The x or y coordinate of each pixel of a block, relative to the tile's origin.
#[derive(Clone, Copy)]
pub struct PixelCoords {
    pub int: Lanes<i32>,
    pub float: Lanes<f32>,
}

pub static X_OF_COLUMN: [PixelCoords; BLOCK_COLUMNS] = coordinate_table(BLOCK_WIDTH, [0, 1, 2, 3, 0, 1, 2, 3]);
pub static Y_OF_ROW: [PixelCoords; BLOCK_ROWS] = coordinate_table(BLOCK_HEIGHT, [0, 0, 0, 0, 1, 1, 1, 1]);

const fn coordinate_table<const N: usize>(block_size: usize, offsets: [usize; 8]) -> [PixelCoords; N] {
    let mut table = [PixelCoords { int: Lanes([0; 8]), float: Lanes([0.0; 8]) }; N];
    let mut i = 0;
    while i < N * 8 {
        let value = i / 8 * block_size + offsets[i % 8];
        table[i / 8].int.0[i % 8] = value as i32;
        table[i / 8].float.0[i % 8] = value as f32;
        i += 1;
    }
    table
}

/// Splits eight pairs into a vector of their first values and a vector of their second.
#[inline(always)]
pub fn deinterleave<S: Simd, V: SimdBase<S>>(simd: S, pairs: &[[V::Element; 2]]) -> [V; 2] {
    V::from_slice(simd, pairs[..4].as_flattened()).deinterleave(V::from_slice(simd, pairs[4..8].as_flattened())).into()
}

/// Returns the positions of a mask's set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = NonZeroU64::new(mask)?.trailing_zeros() as usize;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// Clamps to `0..=1`. The value must not be NaN.
#[inline(always)]
pub fn saturate<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    value.max(0.0).min(1.0)
}

/// Returns the lanes whose bit `sample` is set.
#[inline(always)]
pub fn has_sample<S: Simd>(coverage: u32x8<S>, sample: usize) -> mask32x8<S> {
    (coverage << (31 - sample as u32)).cast_signed().simd_lt(0)
}

/// Copies the low half of each lane to its high half, so that one weight multiplies two channels.
#[inline(always)]
pub fn duplicate_halves<S: Simd>(value: u32x8<S>) -> u16x16<S> {
    (value | value << 16).bitcast()
}

/// Divides by 255 with exact rounding, for any value up to 255 * 255.
#[inline(always)]
pub fn div255<S: Simd>(value: u16x16<S>) -> u16x16<S> {
    // Written lane by lane, this compiles to one multiplication that keeps the high half.
    let mut lanes = (value + 128).to_array();
    for lane in &mut lanes {
        *lane = ((u32::from(*lane) * 257) >> 16) as u16;
    }
    u16x16::load_array(value.simd, lanes)
}

/// Eight colours with 16 bits per channel, so that products fit. Each 32-bit lane holds two channels.
#[derive(Clone, Copy)]
pub struct Colours<S: Simd> {
    pub red_blue: u16x16<S>,
    pub green_alpha: u16x16<S>,
}

impl<S: Simd> Colours<S> {
    #[inline(always)]
    pub fn unpack(packed: u32x8<S>) -> Self {
        let halves: u16x16<S> = packed.bitcast();
        Self { red_blue: halves & 0xff, green_alpha: halves >> 8 }
    }

    #[inline(always)]
    pub fn splat(simd: S, colour: Rgba) -> Self {
        Self::unpack(u32x8::splat(simd, u32::from_le_bytes(colour)))
    }

    /// Packs the colours as RGBA8. Every channel must be at most 255.
    #[inline(always)]
    pub fn pack(self) -> u32x8<S> {
        (self.red_blue | self.green_alpha << 8).bitcast()
    }

    /// Uses one value for all four channels.
    #[inline(always)]
    pub fn grey(value: u16x16<S>) -> Self {
        Self { red_blue: value, green_alpha: value }
    }

    #[inline(always)]
    pub fn alpha(self) -> u32x8<S> {
        self.green_alpha.bitcast::<u32x8<S>>() >> 16
    }

    /// Copies alpha to every channel.
    #[inline(always)]
    pub fn splat_alpha(self) -> Self {
        Self::grey(duplicate_halves(self.alpha()))
    }

    #[inline(always)]
    pub fn with_alpha_of(self, other: Self) -> Self {
        let this: u32x8<S> = self.green_alpha.bitcast();
        let that: u32x8<S> = other.green_alpha.bitcast();
        Self { red_blue: self.red_blue, green_alpha: (this & 0xffff | that & 0xffff_0000).bitcast() }
    }

    /// Multiplies channel by channel, and keeps all 16 bits of each product.
    #[inline(always)]
    pub fn widening_mul(self, other: Self) -> Self {
        Self { red_blue: self.red_blue * other.red_blue, green_alpha: self.green_alpha * other.green_alpha }
    }

    /// Multiplies every channel by `weight`, and keeps all 16 bits of each product.
    #[inline(always)]
    pub fn weighted(self, weight: u16x16<S>) -> Self {
        self.widening_mul(Self::grey(weight))
    }

    /// Divides by `1 << bits` and rounds, which normalises a sum whose weights add up to that.
    #[inline(always)]
    pub fn rounding_shift(self, bits: u32) -> Self {
        let half = (1u16 << bits) >> 1;
        Self { red_blue: (self.red_blue + half) >> bits, green_alpha: (self.green_alpha + half) >> bits }
    }

    #[inline(always)]
    pub fn div255(self) -> Self {
        Self { red_blue: div255(self.red_blue), green_alpha: div255(self.green_alpha) }
    }

    /// Multiplies channel by channel, with 255 standing for 1.
    #[inline(always)]
    pub fn modulate(self, other: Self) -> Self {
        self.widening_mul(other).div255()
    }

    #[inline(always)]
    pub fn one_minus(self) -> Self {
        Self { red_blue: self.red_blue ^ 0xff, green_alpha: self.green_alpha ^ 0xff }
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self { red_blue: self.red_blue.min(other.red_blue), green_alpha: self.green_alpha.min(other.green_alpha) }
    }

    #[inline(always)]
    pub fn clamped(self) -> Self {
        Self { red_blue: self.red_blue.min(255), green_alpha: self.green_alpha.min(255) }
    }

    /// Interpolates linearly from `self`, where `t` is 0, to `other`, where it is 255.
    #[inline(always)]
    pub fn mix(self, other: Self, t: Self) -> Self {
        (self.widening_mul(t.one_minus()) + other.widening_mul(t)).div255()
    }

    /// Returns red, green, blue and alpha as floats, without rescaling them.
    #[inline(always)]
    pub fn to_floats(self) -> [f32x8<S>; 4] {
        let red_blue: i32x8<S> = self.red_blue.bitcast();
        let green_alpha: i32x8<S> = self.green_alpha.bitcast();
        [
            (red_blue & 0xffff).to_float(),
            (green_alpha & 0xffff).to_float(),
            (red_blue >> 16).to_float(),
            (green_alpha >> 16).to_float(),
        ]
    }

    /// Rounds channels that lie in `0..=255`.
    #[inline(always)]
    pub fn from_floats([red, green, blue, alpha]: [f32x8<S>; 4]) -> Self {
        Self {
            red_blue: (round(red) | round(blue) << 16).bitcast(),
            green_alpha: (round(green) | round(alpha) << 16).bitcast(),
        }
    }
}

impl<S: Simd> std::ops::Add for Colours<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { red_blue: self.red_blue + other.red_blue, green_alpha: self.green_alpha + other.green_alpha }
    }
}

/// Rounds a value in `0..=65535` to the nearest integer.
#[inline(always)]
pub fn round<S: Simd>(value: f32x8<S>) -> u32x8<S> {
    // At 2^23 a float has no fraction left, so its low bits are the rounded value.
    (value + 8_388_608.0).to_bits() & 0xffff
}
