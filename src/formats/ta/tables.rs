//! The game's lookup tables, computed from a palette for when their files are missing.

use crate::scene::{Rgba, colour_distance};

pub const SHADE_ROWS: usize = 32;
/// How much brighter each row of the shade table is than the last. Row 0 is black.
pub const SHADE_STEP: f64 = 0.06875;

/// Finds colours as the game's tools did, quirks included, so that the tables come out the same.
pub struct Matcher<'p> {
    colours: &'p [Rgba; 256],
    /// The sum of a colour's channels and its index, by that sum.
    sorted: [(u32, u8); 256],
}

fn sum([r, g, b, _]: Rgba) -> u32 {
    u32::from(r) + u32::from(g) + u32::from(b)
}

impl<'p> Matcher<'p> {
    pub fn new(colours: &'p [Rgba; 256]) -> Self {
        let mut sorted: [(u32, u8); 256] = std::array::from_fn(|index| (sum(colours[index]), index as u8));
        // This unstable sort decides between duplicate colours.
        for (i, j) in (0..256).flat_map(|i| (i + 1..256).map(move |j| (i, j))) {
            if sorted[i].0 > sorted[j].0 {
                sorted.swap(i, j);
            }
        }
        Self { colours, sorted }
    }

    pub fn nearest(&self, colour: Rgba) -> u8 {
        const WINDOW: u32 = 40;
        let first = self.sorted.partition_point(|&(own, _)| own + WINDOW < sum(colour));
        let alike = self.sorted[first..].iter().take_while(|&&(own, _)| own <= sum(colour) + WINDOW);
        let best = alike.min_by_key(|&&(_, index)| colour_distance(self.colours[usize::from(index)], colour));
        best.or(self.sorted.get(first)).unwrap_or(&self.sorted[0]).1
    }

    /// A row of 256 for each factor.
    pub fn scaled(&self, factors: impl Iterator<Item = f64>) -> Vec<u8> {
        let row = |factor: f64| {
            self.colours.map(|colour| self.nearest(colour.map(|channel| (f64::from(channel) * factor) as u8)))
        };
        factors.flat_map(row).collect()
    }

    /// SHD: by row, then index.
    pub fn shades(&self) -> Vec<u8> {
        // Added up, not multiplied: the rounding shows.
        self.scaled(std::iter::successors(Some(0.0), |factor| Some(factor + SHADE_STEP)).take(SHADE_ROWS))
    }

    /// ALP: the mean of two indices.
    pub fn blends(&self) -> Vec<u8> {
        let mut table = vec![0; 256 * 256];
        for (a, b) in (0..256).flat_map(|a| (a..256).map(move |b| (a, b))) {
            let mean = std::array::from_fn(|i| self.colours[a][i].midpoint(self.colours[b][i]));
            let index = if a == b { a as u8 } else { self.nearest(mean) };
            table[a * 256 + b] = index;
            table[b * 256 + a] = index;
        }
        table
    }
}
