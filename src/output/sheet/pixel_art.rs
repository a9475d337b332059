//! Hard edges, outlines and palettes.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Sprite;
use crate::output::quantise::{Quantiser, is_opaque};
use crate::scene::{Frame, Indexed, Result, Rgba, SHADOW, colour_distance};
use crate::shot::{Cell, Pass};

const CLEAR: Rgba = [0; 4];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PixelArt {
    pub is_dithered: bool,
    pub outline: Option<Rgba>,
}

impl PixelArt {
    /// Before trimming. Light, normals and depth keep their values.
    pub fn harden(&self, frame: &mut Frame, pass: &Pass, has_own_shadow: bool) {
        let hard = |pixel: Rgba| match pass {
            Pass::Shadow if pixel[3] >= SHADOW[3] / 2 => SHADOW,
            Pass::Shadow => CLEAR,
            Pass::Normal | Pass::Depth | Pass::Glow | Pass::GlowInTeam(..) => pixel,
            _ if has_own_shadow && pixel == SHADOW => pixel,
            _ if is_opaque(&pixel) => [pixel[0], pixel[1], pixel[2], 255],
            _ => CLEAR,
        };
        frame.colour.iter_mut().for_each(|pixel| *pixel = hard(*pixel));
        let Some(ink) = self.outline.filter(|_| pass.shows_colour()) else { return };
        let width = frame.size.width();
        let solid = Vec::from_iter(frame.colour.iter().map(|pixel| pixel[3] == 255));
        for (i, pixel) in frame.colour.iter_mut().enumerate().filter(|&(i, _)| !solid[i]) {
            let beside = [
                (i % width > 0).then(|| i - 1),
                (i % width + 1 < width).then_some(i + 1),
                i.checked_sub(width),
                Some(i + width),
            ];
            if beside.into_iter().flatten().any(|other| solid.get(other) == Some(&true)) {
                *pixel = ink;
            }
        }
    }
}

/// A palette with an index for clear pixels, and one for shadows if they are wanted.
pub struct Swatches(Vec<Rgba>);

impl Swatches {
    /// Colours keep their indices. The others go after them, or else replace repeated colours, or else the last ones.
    pub fn given(mut colours: Vec<Rgba>, has_shadow: bool) -> Self {
        for reserved in [CLEAR].into_iter().chain(has_shadow.then_some(SHADOW)) {
            let opaque = || (0..colours.len()).rev().filter(|&i| colours[i][3] == 255);
            let spare = opaque().find(|&i| colours[..i].contains(&colours[i])).or(opaque().next());
            match spare.filter(|_| colours.len() == 256) {
                Some(index) => colours[index] = reserved,
                None => colours.push(reserved),
            }
        }
        Self(colours)
    }

    /// One palette that suits these layers of all the sprites.
    pub fn chosen(sprites: &[Sprite], layers: &[usize], has_shadow: bool) -> Result<Self> {
        let pixels = sprites.iter().flat_map(|sprite| layers.iter().flat_map(|&layer| &sprite.layers[layer]));
        let mut colours = Quantiser::new(&Vec::from_iter(pixels.copied().filter(|pixel| pixel[3] == 255)))?.palette;
        colours.retain(|colour| colour[3] == 255);
        colours.dedup();
        Ok(Self::given(colours, has_shadow))
    }

    pub fn of_shadows() -> Self {
        Self(vec![CLEAR, SHADOW])
    }

    fn nearest(&self, wanted: Rgba) -> Rgba {
        let opaque = self.0.iter().copied().filter(|colour| colour[3] == 255);
        opaque.min_by_key(|&colour| colour_distance(colour, wanted)).unwrap_or(wanted)
    }

    /// The nearest colour, another on the far side, and how many sixteenths of that make the best mixture.
    fn mixture(&self, wanted: Rgba) -> (Rgba, Rgba, i32) {
        let near = self.nearest(wanted);
        let span = |from: Rgba, to: Rgba| glam::IVec3::from([0, 1, 2].map(|i| i32::from(to[i]) - i32::from(from[i])));
        let error = span(near, wanted);
        let mixed = |&other: &Rgba| {
            let step = span(near, other);
            let share = ((32 * error.dot(step) / step.length_squared().max(1) + 1) / 2).clamp(0, 8);
            // Two colours that are far apart make a noisy mixture, however good its mean.
            ((16 * error - step * share).length_squared() + step.length_squared() * share / 2, other, share)
        };
        let best = self.0.iter().filter(|colour| colour[3] == 255).map(mixed).min_by_key(|&(cost, ..)| cost);
        best.map_or((near, near, 0), |(_, other, share)| (near, other, share))
    }

    /// Gives some layers only these colours. The dither is ordered and fixed to the pivot, so that it does not crawl.
    pub fn apply(&self, sprites: &mut [Sprite], layers: &[usize], style: &PixelArt, cell: &Cell) {
        const BAYER: [[i32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
        let mixture = |colour: Rgba| match style.is_dithered && style.outline != Some(colour) {
            true => self.mixture(colour),
            false => (self.nearest(colour), colour, 0),
        };
        sprites.par_iter_mut().for_each_init(HashMap::new, |known, Sprite { kept, layers: own }| {
            for &layer in layers {
                for (i, pixel) in own[layer].iter_mut().enumerate().filter(|(_, pixel)| pixel[3] == 255) {
                    let (near, other, share) = *known.entry(*pixel).or_insert_with(|| mixture(*pixel));
                    let place = glam::IVec2::new((kept.x + i % kept.width) as i32, (kept.y + i / kept.width) as i32);
                    let [x, y] = (place - cell.anchor).to_array().map(|along| along.rem_euclid(4) as usize);
                    *pixel = if BAYER[y][x] < share { other } else { near };
                }
            }
        });
    }

    /// For a frame that has only these colours.
    pub fn index(&self, frame: &mut Frame) {
        let numbers: HashMap<Rgba, u8> =
            self.0.iter().enumerate().rev().map(|(i, &colour)| (colour, i as u8)).collect();
        let mut indices = Vec::with_capacity(frame.colour.len());
        for run in frame.colour.chunk_by(|a, b| a == b) {
            indices.resize(indices.len() + run.len(), numbers.get(&run[0]).copied().unwrap_or(0));
        }
        frame.indexed = Some(Indexed { palette: self.0.clone(), indices });
    }
}
