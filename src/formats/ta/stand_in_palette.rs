//! The palette to use when the game's cannot be found. The game's is not ours to ship.

use super::palette::MISSING_TEXTURE_INDEX;
use crate::scene::Rgba;

/// Ramps of our own choosing, in the hues that models expect at each index.
///
/// Each is its first index, and its first, middle and last colour as `0xRRGGBB`. It ends where the next one starts.
const RAMPS: [(usize, [u32; 3]); 20] = [
    (0, [0x000000, 0x606060, 0x909090]),
    (10, [0x000000, 0x000000, 0x000000]),
    (16, [0xf8e0e8, 0x783840, 0x180808]),
    (32, [0x70f8d8, 0x106838, 0x001008]),
    (48, [0xe0f0f8, 0x606048, 0x080808]),
    (64, [0xf8f8d8, 0x484828, 0x080800]),
    (80, [0xf8f8f8, 0x828282, 0x101010]),
    (96, [0xe8f0f8, 0x3850e0, 0x000830]),
    (112, [0xe0f0f8, 0x304860, 0x081020]),
    (128, [0xd8f0f8, 0x286090, 0x000818]),
    (144, [0xf8e8f8, 0x583078, 0x080010]),
    (160, [0xd0f8a0, 0x307018, 0x081000]),
    (176, [0xf8e0a0, 0x504010, 0x180800]),
    (192, [0xf8f8a0, 0xe06810, 0x501000]),
    (208, [0xffe800, 0xf03800, 0x580000]),
    (216, [0xe0c8f8, 0x704890, 0x180820]),
    (224, [0xd0d8f8, 0x1038d0, 0x000038]),
    (232, [0x78f878, 0x189010, 0x082000]),
    (240, [0x000000, 0x000000, 0x000000]),
    (246, [0xf8f8f8, 0x909090, 0xf8f8f8]),
];

/// The pure colours that every 256-colour Windows palette ends with.
const WINDOWS_COLOURS: [Rgba; 7] = [
    [255, 0, 0, 255],
    [0, 255, 0, 255],
    [255, 255, 0, 255],
    [0, 0, 255, 255],
    [255, 0, 255, 255],
    [0, 255, 255, 255],
    [255, 255, 255, 255],
];
const AMBER: Rgba = [255, 191, 0, 255];

/// Returns the 256 colours.
pub fn colours() -> [Rgba; 256] {
    let mut colours = [[0; 4]; 256];
    let ends = RAMPS.iter().skip(1).map(|&(start, _)| start).chain([256]);
    for ((start, [first, middle, last]), end) in RAMPS.into_iter().zip(ends) {
        let steps = end - start - 1;
        for (step, colour) in colours[start..end].iter_mut().enumerate() {
            *colour = if 2 * step <= steps {
                interpolate(first, middle, 2 * step, steps)
            } else {
                interpolate(middle, last, 2 * step - steps, steps)
            };
        }
    }
    colours[256 - WINDOWS_COLOURS.len()..].copy_from_slice(&WINDOWS_COLOURS);
    colours[usize::from(MISSING_TEXTURE_INDEX)] = AMBER;
    colours
}

/// Returns the colour that is `step` out of `steps` of the way between two `0xRRGGBB` colours.
fn interpolate(from: u32, to: u32, step: usize, steps: usize) -> Rgba {
    let channel = |shift: u32| {
        let from = usize::from((from >> shift) as u8);
        let to = usize::from((to >> shift) as u8);
        ((from * (steps - step) + to * step) / steps) as u8
    };
    [channel(16), channel(8), channel(0), 255]
}
