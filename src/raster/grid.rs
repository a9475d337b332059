//! Subpixels, samples, blocks and tiles. All are constants: none may follow the CPU or its threads.

pub const SUBPIXEL_BITS: u32 = 8;
pub const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;

/// Vertices further than this many pixels from the picture's centre are clipped. It keeps a
/// difference of snapped coordinates under 2^23, which is what lets `setup` work in 32 bits.
pub const GUARD_PIXELS: f32 = 16000.0;

pub const TILE: usize = 64;
pub const BLOCK_WIDTH: usize = 4;
pub const BLOCK_HEIGHT: usize = 2;
/// Blocks across a tile.
pub const COLUMNS: usize = TILE / BLOCK_WIDTH;
/// Blocks down a tile.
pub const ROWS: usize = TILE / BLOCK_HEIGHT;

pub const MAX_SAMPLES: usize = 16;

/// Samples a pixel. Coverage and depth are per sample, and colour is worked out once a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Samples {
    One = 1,
    #[default]
    Four = 4,
    Sixteen = 16,
}

/// The standard sample positions of Direct3D and Vulkan, in sixteenths of a pixel from its top left.
pub const fn pattern(samples: usize) -> &'static [[i32; 2]] {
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

/// The evenly spaced lines, the same across as down, on which all samples of a pattern lie.
#[derive(Clone, Copy, Debug)]
pub struct SampleLines {
    /// Subpixels from a pixel's edge to its first line.
    pub phase: i32,
    /// Lines a pixel, as a power of two.
    pub density: u32,
}

impl SampleLines {
    pub const fn of(samples: usize) -> Self {
        let phase = if samples == MAX_SAMPLES { 0 } else { SUBPIXELS / 2 / samples as i32 };
        Self { phase, density: samples.trailing_zeros() }
    }
}
