//! What the stages of the back end hand to each other.

use super::grid::{COLUMNS, MAX_SAMPLES, ROWS};
use super::lanes::{Coordinates, Eight, X_OF_COLUMN, Y_OF_ROW};

/// Triangles that are set up together.
pub const TRIANGLES: usize = 64;
/// Blocks that are shaded together: few enough for all stages to share the first-level cache.
pub const BLOCKS: usize = 64;

/// Blocks from one row of a tile's buffers to the next. The odd one out keeps a column of blocks
/// from competing for one set of the cache.
pub const STRIDE: usize = COLUMNS + 1;

/// One value for each triangle of a batch.
pub type PerTriangle<T> = [T; TRIANGLES];
/// One vector for each block of a batch.
pub type PerBlock<T> = [Eight<T>; BLOCKS];
/// A tile's values, by block and then by sample.
pub type TileBuffer<T, const N: usize> = [[Eight<T>; N]; ROWS * STRIDE];

/// A block of the tile, and the triangle of the batch that touches it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site(pub u32);

impl Site {
    pub const ROW_STEP: u32 = 1 << 8;

    #[inline(always)]
    pub fn new(slot: usize, row: usize, column: usize) -> Self {
        Self((slot << 16 | row << 8 | column) as u32)
    }

    // The remainders change nothing, but they let the compiler drop the bounds checks.
    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.0 >> 16) as usize % TRIANGLES
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0 >> 8) as usize % ROWS
    }

    #[inline(always)]
    pub fn column(self) -> usize {
        self.0 as usize % COLUMNS
    }

    /// Its index in a [`TileBuffer`].
    #[inline(always)]
    pub fn block(self) -> usize {
        self.row() * STRIDE + self.column()
    }

    #[inline(always)]
    pub fn pixels(self) -> (&'static Coordinates, &'static Coordinates) {
        (&X_OF_COLUMN[self.column()], &Y_OF_ROW[self.row()])
    }
}

/// A value that is linear on screen, over the pixel centres of a tile.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Planes {
    pub origin: PerTriangle<f32>,
    pub per_x: PerTriangle<f32>,
    pub per_y: PerTriangle<f32>,
}

/// A sample of pixel `(x, y)` is inside when `a * x + b * y` exceeds its threshold.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Edges {
    pub a: PerTriangle<i32>,
    pub b: PerTriangle<i32>,
    /// The same test on a block's first pixel passes if any sample of the block may be inside.
    pub block_threshold: PerTriangle<i32>,
    pub thresholds: [PerTriangle<i32>; MAX_SAMPLES],
}

/// The equations of a batch of triangles in one tile.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Equations {
    pub edges: [Edges; 3],
    /// The box of blocks: first and last column, first and last row.
    pub extent: [PerTriangle<i32>; 4],
    pub depth: Planes,
    /// How far behind the stored depth a sample may lie and still count as coplanar with it.
    pub depth_slack: PerTriangle<f32>,
    /// From a pixel's centre to each sample.
    pub depth_offsets: [PerTriangle<f32>; MAX_SAMPLES],
    /// `1 / w`.
    pub reciprocal: Planes,
    /// Keeps `1 / w` positive at pixel centres outside the triangle.
    pub least_reciprocal: PerTriangle<f32>,
    /// The weights of the second and third vertex, over w.
    pub weights: [Planes; 2],
    /// Counted in the draw's shape.
    pub triangle: PerTriangle<u32>,
    pub vertices: PerTriangle<[u32; 3]>,
}

impl Default for Equations {
    fn default() -> Self {
        let whole = [0; TRIANGLES];
        let float = [0.0; TRIANGLES];
        let planes = Planes { origin: float, per_x: float, per_y: float };
        Self {
            edges: [Edges { a: whole, b: whole, block_threshold: whole, thresholds: [whole; MAX_SAMPLES] }; 3],
            extent: [whole; 4],
            depth: planes,
            depth_slack: float,
            depth_offsets: [float; MAX_SAMPLES],
            reciprocal: planes,
            least_reciprocal: float,
            weights: [planes; 2],
            triangle: [0; TRIANGLES],
            vertices: [[0; 3]; TRIANGLES],
        }
    }
}

/// Blocks in which something is covered, in draw order.
pub struct Fragments {
    pub count: usize,
    pub sites: [Site; BLOCKS],
    /// For each pixel, a bit for each sample that is still alive.
    pub coverage: PerBlock<u32>,
}

impl Default for Fragments {
    fn default() -> Self {
        Self { count: 0, sites: blank(), coverage: blank() }
    }
}

/// What `Default` gives for short arrays.
pub fn blank<T: Copy + Default, const N: usize>() -> [T; N] {
    [T::default(); N]
}

impl Fragments {
    #[inline(always)]
    pub fn sites(&self) -> &[Site] {
        &self.sites[..self.count.min(BLOCKS)]
    }
}
