//! The palette of a pixel-art sheet, and ordered dithering to it.

use std::collections::HashMap;

use glam::{IVec2, IVec3};
use rayon::prelude::*;

use super::cell::Cell;
use super::pixel_art::PixelArt;
use super::sprite::Sprite;
use crate::output::quantise::Quantiser;
use crate::scene::{Frame, Indexed, Result, Rgba, SHADOW, TRANSPARENT, colour_distance};

const MAX_COLOURS: usize = 256;
/// The thresholds of 4x4 ordered dithering, in sixteenths.
const BAYER: [[i32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Opaque colours, an entry for transparency, and optionally one for shadow.
#[derive(Clone)]
pub struct Palette(Vec<Rgba>);

/// Two palette colours whose mixture approximates another colour.
#[derive(Clone, Copy)]
struct Mixture {
    nearest: Rgba,
    other: Rgba,
    /// The proportion of `other`, from 0 to 8.
    sixteenths: i32,
}

impl Mixture {
    fn pure(colour: Rgba) -> Self {
        Self { nearest: colour, other: colour, sixteenths: 0 }
    }
}

impl Palette {
    /// Makes a palette in which `colours` keep their indices.
    ///
    /// Transparency and shadow go after them. In a full palette they replace a repeated colour, or else the last one.
    pub fn new(mut colours: Vec<Rgba>, with_shadow: bool) -> Self {
        let reserved: &[Rgba] = if with_shadow { &[TRANSPARENT, SHADOW] } else { &[TRANSPARENT] };
        for &entry in reserved {
            if colours.len() < MAX_COLOURS {
                colours.push(entry);
                continue;
            }
            let opaque_from_end = || (0..colours.len()).rev().filter(|&i| colours[i][3] == 255);
            let repeated = opaque_from_end().find(|&i| colours[..i].contains(&colours[i]));
            if let Some(index) = repeated.or(opaque_from_end().next()) {
                colours[index] = entry;
            }
        }
        Self(colours)
    }

    /// Chooses one palette for these passes of all the sprites.
    pub fn choose(sprites: &[Sprite], passes: &[usize], with_shadow: bool) -> Result<Self> {
        let pixels = sprites.iter().flat_map(|sprite| passes.iter().flat_map(|&pass| &sprite.passes[pass]));
        let opaque: Vec<_> = pixels.copied().filter(|pixel| pixel[3] == 255).collect();
        let mut colours = Quantiser::new(&opaque)?.palette;
        colours.retain(|colour| colour[3] == 255);
        colours.dedup();
        Ok(Self::new(colours, with_shadow))
    }

    /// Returns the palette of the shadow pass.
    pub fn shadow_only() -> Self {
        Self(vec![TRANSPARENT, SHADOW])
    }

    fn opaque_colours(&self) -> impl Iterator<Item = Rgba> {
        self.0.iter().copied().filter(|colour| colour[3] == 255)
    }

    fn nearest(&self, wanted: Rgba) -> Rgba {
        self.opaque_colours().min_by_key(|&colour| colour_distance(colour, wanted)).unwrap_or(wanted)
    }

    /// Returns the best mixture of the nearest colour with any other.
    fn best_mixture(&self, wanted: Rgba) -> Mixture {
        let rgb = |[r, g, b, _]: Rgba| IVec3::new(r.into(), g.into(), b.into());
        let nearest = self.nearest(wanted);
        let error = rgb(wanted) - rgb(nearest);
        let mix_with = |other: Rgba| {
            let step = rgb(other) - rgb(nearest);
            let sixteenths = ((32 * error.dot(step) / step.length_squared().max(1) + 1) / 2).clamp(0, 8);
            Mixture { nearest, other, sixteenths }
        };
        let cost = |mixture: &Mixture| {
            let step = rgb(mixture.other) - rgb(nearest);
            let mean_error = (16 * error - step * mixture.sixteenths).length_squared();
            // Two colours that are far apart make a noisy pattern, however good its mean.
            mean_error + step.length_squared() * mixture.sixteenths / 2
        };
        self.opaque_colours().map(mix_with).min_by_key(cost).unwrap_or(Mixture::pure(nearest))
    }

    /// Restricts some passes of the sprites to this palette.
    ///
    /// The dither pattern is fixed to the pivot, so that it does not crawl from frame to frame.
    pub fn remap(&self, sprites: &mut [Sprite], passes: &[usize], style: &PixelArt, cell: &Cell) {
        let mixture_for = |colour: Rgba| {
            if style.dither && style.outline != Some(colour) {
                self.best_mixture(colour)
            } else {
                Mixture::pure(self.nearest(colour))
            }
        };
        sprites.par_iter_mut().for_each_init(HashMap::new, |mixtures, sprite| {
            let rect = sprite.rect;
            for &pass in passes {
                for (i, pixel) in sprite.passes[pass].iter_mut().enumerate().filter(|(_, pixel)| pixel[3] == 255) {
                    let mixture = *mixtures.entry(*pixel).or_insert_with(|| mixture_for(*pixel));
                    let position = IVec2::new((rect.x + i % rect.width) as i32, (rect.y + i / rect.width) as i32);
                    let phase = (position - cell.anchor).rem_euclid(IVec2::splat(4));
                    let threshold = BAYER[phase.y as usize][phase.x as usize];
                    *pixel = if threshold < mixture.sixteenths { mixture.other } else { mixture.nearest };
                }
            }
        });
    }

    /// Returns the indices of a frame that has only this palette's colours.
    pub fn index(&self, frame: &Frame) -> Indexed {
        // Collecting in reverse makes the first of two equal entries win.
        let index_of: HashMap<Rgba, u8> =
            self.0.iter().enumerate().rev().map(|(i, &colour)| (colour, i as u8)).collect();
        let mut indices = Vec::with_capacity(frame.colour.len());
        for run in frame.colour.chunk_by(|a, b| a == b) {
            indices.resize(indices.len() + run.len(), index_of.get(&run[0]).copied().unwrap_or(0));
        }
        Indexed { palette: self.0.clone(), indices }
    }
}
