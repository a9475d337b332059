//! Lists the blocks that each triangle may touch, testing eight of a column at a time.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u32x8};
use fearless_simd_macros::simd;

use super::batch::{Edges, Equations, Site, TRIANGLES};
use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, COLUMNS, ROWS};
use super::lanes::COUNTING;

/// Scanning pauses once this many blocks are listed.
const ENOUGH: usize = 512;

pub struct Candidates {
    count: usize,
    /// With room for one more triangle that fills the tile, and for a last whole vector.
    sites: [u32; ENOUGH + ROWS * COLUMNS + 8],
}

impl Default for Candidates {
    fn default() -> Self {
        Self { count: 0, sites: [0; _] }
    }
}

impl Candidates {
    pub fn sites(&self) -> &[u32] {
        &self.sites[..self.count]
    }
}

/// The blocks of a tile that were touched: first and last column, first and last row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockRange(pub [usize; 4]);

impl BlockRange {
    pub const NONE: Self = Self([COLUMNS, 0, ROWS, 0]);

    #[inline(always)]
    pub fn include(&mut self, equations: &Equations, count: usize) {
        let [left, right, top, bottom] = equations.extent.each_ref().map(|sides| sides[..count].iter().copied());
        let Self([l, r, t, b]) = *self;
        *self = Self([
            left.fold(l as i32, i32::min) as usize,
            right.fold(r as i32, i32::max) as usize,
            top.fold(t as i32, i32::min) as usize,
            bottom.fold(b as i32, i32::max) as usize,
        ]);
    }

    /// Each block's row and column.
    pub fn blocks(self) -> impl Iterator<Item = (usize, usize)> {
        let Self([left, right, top, bottom]) = self;
        (top..bottom + 1).flat_map(move |row| (left..right + 1).map(move |column| (row, column)))
    }
}

/// Scans triangles from the start of `slots` until enough is listed, and returns the next slot.
#[simd]
pub fn scan<S: Simd>(simd: S, equations: &Equations, slots: std::ops::Range<usize>, out: &mut Candidates) -> usize {
    let counting = COUNTING.load(simd);
    let down = counting.cast_unsigned() * Site::ROW_STEP;
    let mut slot = slots.start;
    let mut count = 0;
    while slot < slots.end.min(TRIANGLES) && count < ENOUGH {
        let [left, right, top, bottom] = [0, 1, 2, 3].map(|side| equations.extent[side][slot]);
        let mut row = top;
        while row <= bottom {
            let rows = counting + row;
            let in_box = rows.simd_le(bottom);
            let x = left * BLOCK_WIDTH as i32;
            let y = rows * BLOCK_HEIGHT as i32;
            let [e0, e1, e2] = &equations.edges;
            let mut walks = [Walk::new(e0, slot, x, y), Walk::new(e1, slot, x, y), Walk::new(e2, slot, x, y)];
            let first_site = Site::new(slot, row as usize, 0).0;
            for column in left..right + 1 {
                let touched = in_box & walks[0].step() & walks[1].step() & walks[2].step();
                // A triangle is convex, so the touched blocks follow one another.
                let touched = touched.to_bitmask() as u32;
                let first = first_site + touched.trailing_zeros() * Site::ROW_STEP + column as u32;
                (down + u32x8::splat(simd, first)).store_slice(&mut out.sites[count..count + 8]);
                count += touched.count_ones() as usize;
            }
            row += 8;
        }
        slot += 1;
    }
    out.count = count;
    slot
}

/// One edge function on its way from column to column.
struct Walk<S: Simd> {
    value: i32x8<S>,
    per_column: i32x8<S>,
    threshold: i32x8<S>,
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    fn new(edges: &Edges, slot: usize, x: i32, y: i32x8<S>) -> Self {
        let a = i32x8::splat(y.simd, edges.a[slot]);
        Self {
            value: a * x + y * edges.b[slot],
            per_column: a * BLOCK_WIDTH as i32,
            threshold: i32x8::splat(y.simd, edges.block_threshold[slot]),
        }
    }

    #[inline(always)]
    fn step(&mut self) -> fearless_simd::mask32x8<S> {
        let inside = self.value.simd_gt(self.threshold);
        self.value += self.per_column;
        inside
    }
}
