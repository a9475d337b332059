//! Where each sprite goes.
//!
//! Sprites are laid on shelves, tallest first. The frames of a sheet are so alike that this wastes little, and it is
//! quick enough to ask again and again whether some of them fit, which keeping clips whole and advising a size both do.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Packed,
    /// Whole cells, with a row for each animation.
    Grid,
    /// A file for each cell.
    Frames,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing {
    pub layout: Layout,
    pub is_trimmed: bool,
    /// Between sprites, and round the page.
    pub padding: Option<usize>,
    pub extrusion: usize,
    pub page_side: usize,
    pub most_pages: usize,
    pub is_power_of_two: bool,
}

impl Default for Packing {
    fn default() -> Self {
        Self {
            layout: Layout::Packed,
            is_trimmed: true,
            padding: None,
            extrusion: 0,
            page_side: 4096,
            most_pages: 8,
            is_power_of_two: false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub size: [usize; 2],
    /// The first sprite that has the same pixels.
    pub original: usize,
}

impl Item {
    /// From sizes, and keys that are equal for the same pixels.
    pub fn all<K: Ord>(sprites: impl Iterator<Item = ([usize; 2], K)>) -> Vec<Self> {
        let mut seen = BTreeMap::new();
        sprites
            .enumerate()
            .map(|(i, (size, key))| Self { size, original: *seen.entry((size, key)).or_insert(i) })
            .collect()
    }
}

#[derive(Debug)]
pub struct Page {
    pub size: [usize; 2],
    pub animations: Range<usize>,
    /// The top left corner of each of its sprites. Identical ones share theirs.
    pub places: BTreeMap<usize, [usize; 2]>,
}

impl Packing {
    pub fn trims(&self) -> bool {
        self.is_trimmed && self.layout == Layout::Packed
    }

    pub fn padding(&self) -> usize {
        self.padding.unwrap_or(if self.layout == Layout::Packed { 2 } else { 0 })
    }

    fn side(&self) -> usize {
        if self.is_power_of_two { 1 << self.page_side.ilog2() } else { self.page_side }
    }

    /// `None` if they do not fit. An animation is never split, since PixiJS cannot play one across pages.
    pub fn pages(&self, animations: &[Range<usize>], items: &[Item]) -> Option<Vec<Page>> {
        let mut pages = Vec::new();
        let mut first = 0;
        while first < animations.len() {
            let fitted = |end: usize| self.laid(first..end, animations, items, self.side());
            let all = fitted(animations.len());
            let ends = Vec::from_iter(first + 1..animations.len());
            let widest = all.or_else(|| fitted(first + ends.partition_point(|&end| fitted(end).is_some())))?;
            if widest.animations.is_empty() || pages.len() == self.most_pages {
                return None;
            }
            first = widest.animations.end;
            pages.push(self.narrowed(widest, animations, items));
        }
        Some(pages)
    }

    /// The same sprites on the page that is nearest to a small square.
    fn narrowed(&self, widest: Page, animations: &[Range<usize>], items: &[Item]) -> Page {
        let square = (widest.size[0] * widest.size[1]).isqrt();
        let widths: Vec<usize> = match self.layout {
            Layout::Packed if self.is_power_of_two => (0..self.side().ilog2()).map(|power| 1 << power).collect(),
            Layout::Packed => (12..20).map(|step| (square * step / 16).min(self.side())).collect(),
            _ => Vec::new(),
        };
        let range = widest.animations.clone();
        let others = widths.into_iter().filter_map(|width| self.laid(range.clone(), animations, items, width));
        let cost = |page: &Page| page.size[0] * page.size[1] + page.size[0].abs_diff(page.size[1]).pow(2) / 16;
        others.fold(widest, |best, page| if cost(&page) < cost(&best) { page } else { best })
    }

    fn laid(&self, range: Range<usize>, animations: &[Range<usize>], items: &[Item], width: usize) -> Option<Page> {
        let own = &animations[range.clone()];
        let is_grid = self.layout == Layout::Grid;
        let stored = |sprite: usize| if is_grid { sprite } else { items[sprite].original };
        // Each run starts a shelf.
        let runs: Vec<Vec<usize>> = if is_grid {
            own.iter().map(|sprites| sprites.clone().collect()).collect()
        } else {
            let mut all = Vec::from_iter(own.iter().cloned().flatten().map(stored));
            all.sort_by_key(|&sprite| (std::cmp::Reverse(items[sprite].size[1]), sprite));
            all.dedup();
            vec![all]
        };
        let padding = self.padding();
        let mut corners = BTreeMap::new();
        let mut right = 1;
        let mut bottom = padding;
        for run in runs {
            let mut x = padding;
            let mut y = bottom;
            for sprite in run {
                let [across, down] = items[sprite].size.map(|side| side + 2 * self.extrusion + padding);
                if x + across > width {
                    x = padding;
                    y = bottom;
                }
                corners.insert(sprite, [x + self.extrusion, y + self.extrusion]);
                (x, right, bottom) = (x + across, right.max(x + across), bottom.max(y + down));
                if right > width || bottom > self.side() {
                    return None;
                }
            }
        }
        let size = [right, bottom].map(|side| if self.is_power_of_two { side.next_power_of_two() } else { side });
        let places = own.iter().cloned().flatten().map(|sprite| (sprite, corners[&stored(sprite)])).collect();
        Some(Page { size, animations: range, places })
    }
}
