//! The blocks that wait to be shaded, and the removal of those that are hidden.
//!
//! An opaque fragment replaces whatever is under it. So consecutive opaque draws are rasterized first, and then shaded
//! last to first, without the samples that a later triangle has taken. The picture is the same, and has no overdraw.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batch::{BlockRef, Equations, Fragments, Interpolants, STRIDE, TileBuffer};
use super::grid::BLOCK_ROWS;
use super::lanes::Lanes;
use super::scan::{BlockRange, MAX_CANDIDATES};
use super::{cover, scan};
use crate::scene::Depth;

/// A queue that has reached either limit is shaded before the next batch, so that it usually stays in the L2 cache.
const MAX_BLOCKS: usize = 4096;
const MAX_BATCHES: usize = 32;

/// Blocks with their sample masks, in draw order.
pub struct BlockQueue {
    len: usize,
    /// Packed [`BlockRef`]s.
    block_refs: Vec<u32>,
    coverage: Vec<Lanes<u32>>,
    /// The samples of each block of the tile that [`BlockQueue::pop_visible`] has handed out.
    taken: Box<[Lanes<u32>; BLOCK_ROWS * STRIDE]>,
}

impl Default for BlockQueue {
    fn default() -> Self {
        Self { len: 0, block_refs: Vec::new(), coverage: Vec::new(), taken: Box::new([Lanes::default(); _]) }
    }
}

impl BlockQueue {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.len >= MAX_BLOCKS
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Rasterizes some triangles from the front of `slots`, and appends their blocks.
    #[inline(always)]
    pub fn rasterize<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        equations: &Equations,
        slots: &mut Range<usize>,
        mode: Depth,
        depths: &mut TileBuffer<f32, N>,
    ) {
        if self.block_refs.len() < self.len + MAX_CANDIDATES {
            self.block_refs.resize(self.len + MAX_CANDIDATES, 0);
            self.coverage.resize(self.len + MAX_CANDIDATES, Lanes::default());
        }
        let candidates = &mut self.block_refs[self.len..];
        let count = scan::scan::<S, N>(simd, equations, slots, candidates);
        cover::cover(simd, equations, &candidates[..count], mode, depths, &mut self.coverage[self.len..]);
        self.len += count;
    }

    /// Moves blocks from the front of `range` to `out`.
    #[simd]
    pub fn take_covered<S: Simd>(&self, simd: S, range: &mut Range<usize>, out: &mut Fragments) {
        let blocks = self.block_refs[range.clone()].iter().zip(&self.coverage[range.clone()]);
        let mut blocks = blocks.map(|(&block_ref, coverage)| (BlockRef(block_ref), coverage.load(simd)));
        out.fill(&mut blocks);
        range.start = range.end - blocks.len();
    }

    /// Removes blocks from the end, back to the index `first` at most. Their samples that are not yet taken go to `out`.
    #[simd]
    pub fn pop_visible<S: Simd>(&mut self, simd: S, first: usize, out: &mut Fragments) {
        let blocks = self.block_refs[first..self.len].iter().zip(&self.coverage[first..self.len]);
        let mut blocks = blocks.rev().map(|(&block_ref, coverage)| {
            let taken = &mut self.taken[BlockRef(block_ref).buffer_index()];
            let visible = coverage.load(simd) & !taken.load(simd);
            taken.store(taken.load(simd) | visible);
            (BlockRef(block_ref), visible)
        });
        out.fill(&mut blocks);
        self.len = first + blocks.len();
    }

    /// Forgets which samples of these blocks were taken.
    pub fn reset_taken(&mut self, blocks: BlockRange) {
        for row in blocks.top..blocks.bottom + 1 {
            self.taken[row * STRIDE..][blocks.left..blocks.right + 1].fill(Lanes::default());
        }
    }
}

/// The batches of triangles whose blocks are in a [`BlockQueue`].
#[derive(Default)]
pub struct BatchQueue {
    len: usize,
    batches: Vec<Batch>,
}

#[derive(Clone, Copy, Default)]
pub struct Batch {
    pub draw_index: usize,
    /// The index of its first block in the queue.
    pub first_block: usize,
    pub interpolants: Interpolants,
}

impl BatchQueue {
    pub fn is_full(&self) -> bool {
        self.len == MAX_BATCHES
    }

    /// Appends a batch, and returns its interpolants to be filled in.
    pub fn push(&mut self, draw_index: usize, first_block: usize) -> &mut Interpolants {
        if self.len == self.batches.len() {
            self.batches.push(Batch::default());
        }
        let batch = &mut self.batches[self.len];
        self.len += 1;
        batch.draw_index = draw_index;
        batch.first_block = first_block;
        &mut batch.interpolants
    }

    pub fn as_slice(&self) -> &[Batch] {
        &self.batches[..self.len]
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }
}
