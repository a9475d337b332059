//! Computes the game's lookup tables from a palette, for when their files are missing.

use crate::scene::{Rgba, colour_distance};

/// The number of brightness levels in the SHD table.
pub const SHADE_ROWS: usize = 32;
/// The ALP table has a row for each palette index.
pub const BLEND_ROWS: usize = 256;
/// The brightness that each row of the SHD table adds. Row 0 is black.
pub const SHADE_STEP: f64 = 0.06875;

/// Finds the nearest palette index as the game's tools did, quirks included, so that the tables come out the same.
pub struct ColourMatcher<'p> {
    colours: &'p [Rgba; 256],
    by_brightness: [Candidate; 256],
}

/// A palette index and the sum of its colour's channels.
#[derive(Clone, Copy)]
struct Candidate {
    brightness: u32,
    index: u8,
}

fn brightness([r, g, b, _]: Rgba) -> u32 {
    u32::from(r) + u32::from(g) + u32::from(b)
}

impl<'p> ColourMatcher<'p> {
    pub fn new(colours: &'p [Rgba; 256]) -> Self {
        let mut by_brightness: [Candidate; 256] =
            std::array::from_fn(|index| Candidate { brightness: brightness(colours[index]), index: index as u8 });
        // This exact sort must be used: it is not stable, and its order decides between duplicate colours.
        for i in 0..256 {
            for j in i + 1..256 {
                if by_brightness[i].brightness > by_brightness[j].brightness {
                    by_brightness.swap(i, j);
                }
            }
        }
        Self { colours, by_brightness }
    }

    /// Returns the index of the nearest colour among those of similar brightness.
    pub fn nearest(&self, colour: Rgba) -> u8 {
        const MAX_BRIGHTNESS_DIFFERENCE: u32 = 40;
        let target = brightness(colour);
        let first = self.by_brightness.partition_point(|other| other.brightness + MAX_BRIGHTNESS_DIFFERENCE < target);
        let candidates = &self.by_brightness[first..];
        let similar = candidates.iter().take_while(|other| other.brightness <= target + MAX_BRIGHTNESS_DIFFERENCE);
        let nearest = similar.min_by_key(|other| colour_distance(self.colours[usize::from(other.index)], colour));
        nearest.or(candidates.first()).unwrap_or(&self.by_brightness[0]).index
    }

    /// Returns a table with a row for each factor, which maps each index to its colour scaled by that factor.
    pub fn scaled_table(&self, factors: impl Iterator<Item = f64>) -> Vec<u8> {
        let row = |factor: f64| {
            self.colours.map(|colour| self.nearest(colour.map(|channel| (f64::from(channel) * factor) as u8)))
        };
        factors.flat_map(row).collect()
    }

    /// Returns the SHD table, which has a row for each brightness level.
    pub fn shade_table(&self) -> Vec<u8> {
        // The factors are accumulated and not multiplied out, because the different rounding changes the table.
        self.scaled_table(std::iter::successors(Some(0.0), |factor| Some(factor + SHADE_STEP)).take(SHADE_ROWS))
    }

    /// Returns the ALP table, which maps each pair of indices to their mean colour.
    pub fn blend_table(&self) -> Vec<u8> {
        let mut table = vec![0; BLEND_ROWS * 256];
        for a in 0..256 {
            table[a * 256 + a] = a as u8;
            for b in a + 1..256 {
                let mean = self.nearest(std::array::from_fn(|i| self.colours[a][i].midpoint(self.colours[b][i])));
                table[a * 256 + b] = mean;
                table[b * 256 + a] = mean;
            }
        }
        table
    }
}
