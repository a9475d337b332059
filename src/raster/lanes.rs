//! The eight pixels of a block, as vectors: the top row, then the bottom one.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u16x16, u32x8};

use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, COLUMNS, ROWS};
use crate::scene::Rgba;

const _: () = assert!(cfg!(target_endian = "little"), "colours are packed with red in the low byte");

/// A vector at rest, free of any instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub struct Eight<T>(pub [T; 8]);

macro_rules! load_and_store {
    ($($element:ty => $vector:ident),*) => {$(
        impl Eight<$element> {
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

impl Eight<i32> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x8<S> {
        i32x8::load_array_ref(simd, &self.0)
    }
}

pub const COUNTING: Eight<i32> = Eight([0, 1, 2, 3, 4, 5, 6, 7]);

/// One coordinate of each pixel of a block, counted from the tile's corner.
#[derive(Clone, Copy)]
pub struct Coordinates {
    pub whole: Eight<i32>,
    pub float: Eight<f32>,
}

pub static X_OF_COLUMN: [Coordinates; COLUMNS] = coordinates(BLOCK_WIDTH, [0, 1, 2, 3, 0, 1, 2, 3]);
pub static Y_OF_ROW: [Coordinates; ROWS] = coordinates(BLOCK_HEIGHT, [0, 0, 0, 0, 1, 1, 1, 1]);

const fn coordinates<const N: usize>(step: usize, within: [usize; 8]) -> [Coordinates; N] {
    let mut table = [Coordinates { whole: Eight([0; 8]), float: Eight([0.0; 8]) }; N];
    let mut i = 0;
    while i < N * 8 {
        let value = i / 8 * step + within[i % 8];
        table[i / 8].whole.0[i % 8] = value as i32;
        table[i / 8].float.0[i % 8] = value as f32;
        i += 1;
    }
    table
}

/// Limits to `0..=1`. The value must not be NaN.
#[inline(always)]
pub fn saturate<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    value.max(0.0).min(1.0)
}

/// The lanes whose bit `sample` is set.
#[inline(always)]
pub fn has_sample<S: Simd>(coverage: u32x8<S>, sample: usize) -> mask32x8<S> {
    (coverage << (31 - sample as u32)).cast_signed().simd_lt(0)
}

/// Copies each lane's low half to its high half, to weigh two channels at once.
#[inline(always)]
pub fn twice<S: Simd>(value: u32x8<S>) -> u16x16<S> {
    (value | value << 16).bitcast()
}

/// Divides by 255 and rounds, exactly, for anything up to 255 * 255.
#[inline(always)]
pub fn div255<S: Simd>(value: u16x16<S>) -> u16x16<S> {
    // Written lane by lane, this compiles to one multiplication that keeps the high half.
    let mut lanes = (value + 128).to_array();
    for lane in &mut lanes {
        *lane = ((u32::from(*lane) * 257) >> 16) as u16;
    }
    u16x16::load_array(value.simd, lanes)
}

/// Eight colours with 16 bits of room a channel, two channels to a 32-bit lane.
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

    /// Every channel must be at most 255.
    #[inline(always)]
    pub fn pack(self) -> u32x8<S> {
        (self.red_blue | self.green_alpha << 8).bitcast()
    }

    #[inline(always)]
    pub fn grey(value: u16x16<S>) -> Self {
        Self { red_blue: value, green_alpha: value }
    }

    #[inline(always)]
    pub fn alpha(self) -> u32x8<S> {
        self.green_alpha.bitcast::<u32x8<S>>() >> 16
    }

    /// Alpha in every channel.
    #[inline(always)]
    pub fn alphas(self) -> Self {
        Self::grey(twice(self.alpha()))
    }

    #[inline(always)]
    pub fn with_alpha_of(self, other: Self) -> Self {
        let own: u32x8<S> = self.green_alpha.bitcast();
        let theirs: u32x8<S> = other.green_alpha.bitcast();
        Self { red_blue: self.red_blue, green_alpha: (own & 0xffff | theirs & 0xffff_0000).bitcast() }
    }

    /// The product of each pair of channels, not scaled back.
    #[inline(always)]
    pub fn wide_product(self, other: Self) -> Self {
        Self { red_blue: self.red_blue * other.red_blue, green_alpha: self.green_alpha * other.green_alpha }
    }

    #[inline(always)]
    pub fn weighted(self, weight: u16x16<S>) -> Self {
        self.wide_product(Self::grey(weight))
    }

    /// Scales back a sum whose weights add up to `1 << bits`, rounding.
    #[inline(always)]
    pub fn shrink(self, bits: u32) -> Self {
        let half = (1u16 << bits) >> 1;
        Self { red_blue: (self.red_blue + half) >> bits, green_alpha: (self.green_alpha + half) >> bits }
    }

    #[inline(always)]
    pub fn div255(self) -> Self {
        Self { red_blue: div255(self.red_blue), green_alpha: div255(self.green_alpha) }
    }

    /// The product, with 255 standing for 1.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        self.wide_product(other).div255()
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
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

    /// `self` where `share` is 0, and `other` where it is 255.
    #[inline(always)]
    pub fn mix(self, other: Self, share: Self) -> Self {
        (self.wide_product(share.inverse()) + other.wide_product(share)).div255()
    }

    /// Red, green, blue and alpha, on the scale that they have.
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

/// Rounds a small value that is not negative.
#[inline(always)]
pub fn round<S: Simd>(value: f32x8<S>) -> u32x8<S> {
    // At 2^23 a float has no fraction left, so its low bits are the rounded value.
    (value + 8_388_608.0).to_bits() & 0xffff
}
