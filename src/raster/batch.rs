//! The data that the stages of the back end pass to each other.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::grid::{BLOCK_COLUMNS, BLOCK_ROWS, BoundingBox, MAX_SAMPLES};
use super::lanes::{Lanes, PixelCoords, X_OF_COLUMN, Y_OF_ROW};

/// The number of triangles that are set up together. A triangle's index in its batch is called its slot.
pub const BATCH_TRIANGLES: usize = 64;
/// The number of blocks that are shaded together. It is small enough for all stages to share the L1 cache.
pub const BATCH_BLOCKS: usize = 128;
/// The number of blocks from which topping up a batch costs more than it saves.
const WELL_FILLED: usize = BATCH_BLOCKS * 3 / 4;

/// The row stride of a tile's buffers, in blocks. The padding keeps a column of blocks from competing for one cache
/// set.
pub const STRIDE: usize = BLOCK_COLUMNS + 1;

/// One value for each triangle of a batch.
pub type PerTriangle<T> = [T; BATCH_TRIANGLES];
/// One vector for each block of a batch.
pub type PerBlock<T> = [Lanes<T>; BATCH_BLOCKS];
/// The values of a tile with `N` samples per pixel, indexed by block and then by sample.
pub type TileBuffer<T, const N: usize> = [[Lanes<T>; N]; BLOCK_ROWS * STRIDE];

/// A block of the tile and the slot of a triangle that touches it, packed as `slot << 16 | row << 8 | column`.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockRef(pub u32);

impl BlockRef {
    /// The amount to add to move down one row.
    pub const ROW_STEP: u32 = 1 << 8;
    /// The bit that marks a block as trivially accepted: all of its samples are known to be inside the triangle.
    pub const INSIDE: u32 = 1 << 31;

    #[inline(always)]
    pub fn new(slot: usize, row: usize, column: usize) -> Self {
        Self((slot << 16 | row << 8 | column) as u32)
    }

    // Each `%` below also proves the index to be in range, which lets the compiler drop the bounds checks.
    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.0 >> 16) as usize % BATCH_TRIANGLES
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0 >> 8) as usize % BLOCK_ROWS
    }

    #[inline(always)]
    pub fn column(self) -> usize {
        self.0 as usize % BLOCK_COLUMNS
    }

    #[inline(always)]
    pub fn is_inside(self) -> bool {
        self.0 & Self::INSIDE != 0
    }

    /// Returns the block's index in a [`TileBuffer`].
    #[inline(always)]
    pub fn buffer_index(self) -> usize {
        self.row() * STRIDE + self.column()
    }

    /// Returns the x and y coordinates of the block's pixels.
    #[inline(always)]
    pub fn pixels(self) -> (&'static PixelCoords, &'static PixelCoords) {
        (&X_OF_COLUMN[self.column()], &Y_OF_ROW[self.row()])
    }
}

/// A plane equation for each triangle: a value that is linear in screen space.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Planes {
    /// The value at the centre of the tile's first pixel.
    pub origin: PerTriangle<f32>,
    pub ddx: PerTriangle<f32>,
    pub ddy: PerTriangle<f32>,
}

impl Planes {
    const ZERO: Self = Self { origin: [0.0; _], ddx: [0.0; _], ddy: [0.0; _] };

    /// Evaluates the plane of the triangle in `slot` at eight pixels.
    #[inline(always)]
    pub fn at<S: Simd>(&self, slot: usize, x: f32x8<S>, y: f32x8<S>) -> f32x8<S> {
        x * self.ddx[slot] + y * self.ddy[slot] + self.origin[slot]
    }
}

/// One edge function for each triangle. A sample of pixel `(x, y)` is inside if `a * x + b * y` exceeds its threshold.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Edges {
    pub a: PerTriangle<i32>,
    pub b: PerTriangle<i32>,
    /// A conservative threshold for a block's first pixel, which passes if any sample of the block may be inside.
    pub block_threshold: PerTriangle<i32>,
    pub thresholds: [PerTriangle<i32>; MAX_SAMPLES],
}

/// The equations that decide which samples of a tile a batch of triangles covers.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Equations {
    pub edges: [Edges; 3],
    /// The bounding box of each triangle, in blocks.
    pub bounds: BoundingBox<PerTriangle<i32>>,
    pub depth: Planes,
    /// How far behind the stored depth a sample may lie and still count as coplanar with it.
    pub depth_tolerance: PerTriangle<f32>,
    /// The change in depth from a pixel's centre to each sample.
    pub depth_offsets: [PerTriangle<f32>; MAX_SAMPLES],
}

/// What it takes to interpolate the vertex attributes of a batch of triangles in one tile.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Interpolants {
    /// The plane of `1 / w`.
    pub inv_w: Planes,
    /// A lower bound that keeps `1 / w` positive at pixel centres outside the triangle.
    pub min_inv_w: PerTriangle<f32>,
    /// The barycentric weights of the second and third vertex, divided by w.
    pub weights: [Planes; 2],
    /// The index of each triangle in its mesh.
    pub triangle: PerTriangle<u32>,
    /// The vertex indices of each triangle.
    pub vertices: PerTriangle<[u32; 3]>,
}

impl Default for Equations {
    fn default() -> Self {
        let ints = [0; BATCH_TRIANGLES];
        let floats = [0.0; BATCH_TRIANGLES];
        Self {
            edges: [Edges { a: ints, b: ints, block_threshold: ints, thresholds: [ints; MAX_SAMPLES] }; 3],
            bounds: BoundingBox { left: ints, right: ints, top: ints, bottom: ints },
            depth: Planes::ZERO,
            depth_tolerance: floats,
            depth_offsets: [floats; MAX_SAMPLES],
        }
    }
}

impl Default for Interpolants {
    fn default() -> Self {
        Self {
            inv_w: Planes::ZERO,
            min_inv_w: [0.0; BATCH_TRIANGLES],
            weights: [Planes::ZERO; 2],
            triangle: [0; BATCH_TRIANGLES],
            vertices: [[0; 3]; BATCH_TRIANGLES],
        }
    }
}

/// A batch of blocks that have at least one covered sample.
pub struct Fragments {
    pub count: usize,
    pub block_refs: [BlockRef; BATCH_BLOCKS],
    /// The sample mask of each pixel. A bit is cleared when its sample fails a test.
    pub coverage: PerBlock<u32>,
}

impl Default for Fragments {
    fn default() -> Self {
        Self { count: 0, block_refs: default_array(), coverage: default_array() }
    }
}

impl Fragments {
    #[inline(always)]
    pub fn block_refs(&self) -> &[BlockRef] {
        &self.block_refs[..self.count.min(BATCH_BLOCKS)]
    }

    /// Replaces the batch with the next of `blocks`, leaving out those that cover no sample.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, mut blocks: impl ExactSizeIterator<Item = (BlockRef, u32x8<S>)>) {
        let mut count = 0;
        while count < WELL_FILLED && blocks.len() > 0 {
            // Every block is stored, and the next one overwrites it if it is empty. A branch would be mispredicted.
            for (block_ref, coverage) in blocks.by_ref().take(BATCH_BLOCKS - count) {
                self.block_refs[count % BATCH_BLOCKS] = block_ref;
                self.coverage[count % BATCH_BLOCKS].store(coverage);
                count += usize::from(!coverage.simd_eq(0).all_true());
            }
        }
        self.count = count;
    }
}

/// Returns an array of default values. The standard library implements `Default` only for up to 32 elements.
pub fn default_array<T: Copy + Default, const N: usize>() -> [T; N] {
    [T::default(); N]
}
