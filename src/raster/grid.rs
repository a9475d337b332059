//! The sizes of subpixels, samples, blocks and tiles.
//!
//! All are constants. If one depended on the CPU or the thread count, so would the picture.

pub const SUBPIXEL_BITS: u32 = 8;
pub const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;

/// The guard band: vertices further than this many pixels from the picture's centre are clipped.
///
/// It keeps any difference of snapped coordinates under 2^23, which lets triangle setup work in 32 bits.
pub const GUARD_PIXELS: f32 = 16000.0;

/// The width and height of a tile, in pixels.
pub const TILE_SIZE: usize = 64;
pub const BLOCK_WIDTH: usize = 4;
pub const BLOCK_HEIGHT: usize = 2;
/// The number of blocks across a tile.
pub const BLOCK_COLUMNS: usize = TILE_SIZE / BLOCK_WIDTH;
/// The number of blocks down a tile.
pub const BLOCK_ROWS: usize = TILE_SIZE / BLOCK_HEIGHT;

pub const MAX_SAMPLES: usize = 16;

/// An inclusive bounding box, in pixels, blocks or tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct BoundingBox<T> {
    pub left: T,
    pub right: T,
    pub top: T,
    pub bottom: T,
}

/// The number of MSAA samples per pixel. Coverage and depth are computed per sample, and colour per pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Samples {
    One = 1,
    #[default]
    Four = 4,
    Sixteen = 16,
}

/// Returns the standard sample positions of Direct3D and Vulkan, in sixteenths of a pixel from its top left.
pub const fn sample_pattern(samples: usize) -> &'static [[i32; 2]] {
    match samples {
        1 => &[[8, 8]],
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        #[rustfmt::skip]
        _ => &[
            [9, 9], [7, 5], [5, 10], [12, 7], [3, 6], [10, 13], [13, 11], [11, 3],
            [6, 14], [8, 1], [4, 2], [2, 12], [0, 8], [15, 4], [14, 15], [1, 0],
        ],
    }
}

/// The regular grid on whose lines all the samples of a pattern lie. It is the same in x and in y.
#[derive(Clone, Copy, Debug)]
pub struct SampleGrid {
    /// The distance from a pixel's edge to its first line, in subpixels.
    pub first_sample_offset: i32,
    /// The base-2 logarithm of the number of lines per pixel.
    pub log2_density: u32,
}

impl SampleGrid {
    /// Returns the grid for this many samples per pixel.
    pub const fn new(samples: usize) -> Self {
        let first_sample_offset = if samples == MAX_SAMPLES { 0 } else { SUBPIXELS / 2 / samples as i32 };
        Self { first_sample_offset, log2_density: samples.trailing_zeros() }
    }
}
