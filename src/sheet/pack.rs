//! Decides where each sprite goes.
//!
//! This is shelf packing, tallest sprite first. The frames of a sheet are so alike that it wastes little. It is also
//! fast enough to run many times, which is needed both to keep each animation on one page and to suggest a size
//! at which the sheet would fit.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::shot::option_table::Choice;

/// How the frames of a sheet are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Frames are trimmed and packed tightly, and identical ones are stored once.
    Packed,
    /// Frames keep the whole cell, with a row for each animation.
    Grid,
    /// Each frame is a file of its own, and there is no atlas.
    Frames,
}

impl Choice for Layout {
    const NOUN: &str = "layout";
    const CHOICES: &[(&str, Self)] = &[("packed", Self::Packed), ("grid", Self::Grid), ("frames", Self::Frames)];
}

/// The options that control packing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing {
    pub layout: Layout,
    /// Whether the transparent border of each packed frame is cut off.
    pub trim: bool,
    /// The space between sprites and around the page. The default depends on the layout.
    pub padding: Option<usize>,
    /// The number of pixels by which each sprite's edge is repeated outwards.
    pub extrusion: usize,
    /// The maximum width and height of a page, in pixels.
    pub page_size: usize,
    pub max_pages: usize,
    /// Whether the width and height of each page must be powers of two.
    pub power_of_two: bool,
}

impl Default for Packing {
    fn default() -> Self {
        Self {
            layout: Layout::Packed,
            trim: true,
            padding: None,
            extrusion: 0,
            page_size: 4096,
            max_pages: 8,
            power_of_two: false,
        }
    }
}

/// The size and identity of a sprite, which is all that packing needs.
#[derive(Clone, Copy, Debug)]
pub struct SpriteInfo {
    /// The width and height in pixels.
    pub size: [usize; 2],
    /// The index of the first sprite with the same pixels.
    pub first_identical: usize,
}

impl SpriteInfo {
    /// Makes one for each sprite from its size and a key that is equal for equal pixels.
    pub fn deduplicated<K: Ord>(sizes: impl Iterator<Item = [usize; 2]>, keys: impl Iterator<Item = K>) -> Vec<Self> {
        let mut first_indices = BTreeMap::new();
        let mut infos = Vec::new();
        for (index, (size, key)) in sizes.zip(keys).enumerate() {
            let first_identical = *first_indices.entry((size, key)).or_insert(index);
            infos.push(Self { size, first_identical });
        }
        infos
    }
}

/// The layout of one page.
#[derive(Clone, Debug)]
pub struct Page {
    /// The width and height in pixels.
    pub size: [usize; 2],
    /// The indices of the animations on the page.
    pub animations: Range<usize>,
    /// The top left corner of each sprite, by the sprite's index. Identical sprites share a position.
    pub positions: BTreeMap<usize, [usize; 2]>,
}

impl Packing {
    pub fn padding(&self) -> usize {
        self.padding.unwrap_or(if self.layout == Layout::Packed { 2 } else { 0 })
    }

    /// Packs the sprites into pages, or returns `None` if they do not fit.
    ///
    /// Each animation is a range of `infos`. It is never split, because PixiJS cannot play one across pages.
    /// [`Layout::Frames`] gives no pages.
    pub fn pack(&self, animations: &[Range<usize>], infos: &[SpriteInfo]) -> Option<Vec<Page>> {
        if self.layout == Layout::Frames {
            return Some(Vec::new());
        }
        let max_side = if self.power_of_two { 1 << self.page_size.ilog2() } else { self.page_size };
        let packer = Packer { packing: self, animations, infos, max_side };
        let mut pages = Vec::new();
        let mut first = 0;
        while first < animations.len() {
            let page = packer.fullest_page(first)?;
            if page.animations.is_empty() || pages.len() == self.max_pages {
                return None;
            }
            first = page.animations.end;
            pages.push(packer.most_compact(page));
        }
        Some(pages)
    }
}

/// The inputs of one run of packing.
struct Packer<'a> {
    packing: &'a Packing,
    animations: &'a [Range<usize>],
    infos: &'a [SpriteInfo],
    /// The page size, rounded down to a power of two if that is required.
    max_side: usize,
}

impl Packer<'_> {
    /// Lays out as many animations from `first` on as fit on a page of full width.
    fn fullest_page(&self, first: usize) -> Option<Page> {
        let page_up_to = |end: usize| self.lay_out(first..end, self.max_side);
        if let Some(page) = page_up_to(self.animations.len()) {
            return Some(page);
        }
        // They do not all fit, so a binary search finds how many do.
        let ends: Vec<_> = (first + 1..self.animations.len()).collect();
        let fitting_count = ends.partition_point(|&end| page_up_to(end).is_some());
        page_up_to(first + fitting_count)
    }

    /// Tries the same animations at other widths, and returns the smallest page, preferring a square one.
    fn most_compact(&self, widest: Page) -> Page {
        let square_side = (widest.size[0] * widest.size[1]).isqrt();
        let widths: Vec<usize> = match self.packing.layout {
            Layout::Packed if self.packing.power_of_two => (0..self.max_side.ilog2()).map(|power| 1 << power).collect(),
            // These are a little narrower and a little wider than a square of the same area.
            Layout::Packed => (12..20).map(|sixteenths| (square_side * sixteenths / 16).min(self.max_side)).collect(),
            Layout::Grid | Layout::Frames => Vec::new(),
        };
        // The cost is the area, plus a penalty for being far from square.
        let cost = |&Page { size: [width, height], .. }: &Page| width * height + width.abs_diff(height).pow(2) / 16;
        let mut best = widest;
        for width in widths {
            if let Some(page) = self.lay_out(best.animations.clone(), width)
                && cost(&page) < cost(&best)
            {
                best = page;
            }
        }
        best
    }

    /// Returns the sprite whose pixels are stored for this one. A grid stores every sprite.
    fn stored_sprite(&self, sprite: usize) -> usize {
        if self.packing.layout == Layout::Grid { sprite } else { self.infos[sprite].first_identical }
    }

    /// Returns the sprites to store, in groups that each start on a new shelf.
    fn shelf_groups(&self, animations: &[Range<usize>]) -> Vec<Vec<usize>> {
        if self.packing.layout == Layout::Grid {
            return animations.iter().map(|sprites| sprites.clone().collect()).collect();
        }
        let mut sprites: Vec<_> =
            animations.iter().cloned().flatten().map(|sprite| self.stored_sprite(sprite)).collect();
        sprites.sort_by_key(|&sprite| (Reverse(self.infos[sprite].size[1]), sprite));
        sprites.dedup();
        vec![sprites]
    }

    /// Lays some animations out on shelves no wider than `max_width`. Returns `None` if they do not fit on a page.
    fn lay_out(&self, range: Range<usize>, max_width: usize) -> Option<Page> {
        let animations = &self.animations[range.clone()];
        let padding = self.packing.padding();
        let extrusion = self.packing.extrusion;
        let mut stored_at = BTreeMap::new();
        let mut right = 1;
        let mut bottom = padding;
        for group in self.shelf_groups(animations) {
            let mut x = padding;
            let mut y = bottom;
            for sprite in group {
                let [width, height] = self.infos[sprite].size.map(|side| side + 2 * extrusion + padding);
                if x + width > max_width {
                    x = padding;
                    y = bottom;
                }
                stored_at.insert(sprite, [x + extrusion, y + extrusion]);
                x += width;
                right = right.max(x);
                bottom = bottom.max(y + height);
                if right > max_width || bottom > self.max_side {
                    return None;
                }
            }
        }
        let size = [right, bottom].map(|side| if self.packing.power_of_two { side.next_power_of_two() } else { side });
        let sprites = animations.iter().cloned().flatten();
        let positions = sprites.map(|sprite| (sprite, stored_at[&self.stored_sprite(sprite)])).collect();
        Some(Page { size, animations: range, positions })
    }
}
