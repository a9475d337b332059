//! Uncompressed TGA, bottom row first, which every game reads.

use crate::output::mark;
use crate::scene::Frame;

const TRUE_COLOUR: u8 = 2;

pub fn encode(frame: &Frame) -> Vec<u8> {
    let channels = if frame.is_opaque() { 3 } else { 4 };
    let alpha_bits = 8 * (channels as u8 - 3);
    let mut file = vec![mark::NAME.len() as u8, 0, TRUE_COLOUR, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    file.extend([frame.size.width(), frame.size.height()].into_iter().flat_map(|side| (side as u16).to_le_bytes()));
    file.extend([8 * channels as u8, alpha_bits]);
    file.extend(mark::NAME);
    for &[r, g, b, alpha] in frame.colour.chunks_exact(frame.size.width()).rev().flatten() {
        file.extend(&[b, g, r, alpha][..channels]);
    }
    file
}
