//! DeclData and FVFData: further vertex attributes, interleaved as raw 32-bit words.

use glam::{Vec4, Vec4Swizzles};

use super::document::Attributes;

const FLOAT2: u32 = 1;
const FLOAT3: u32 = 2;
const COLOUR: u32 = 4;

const NORMAL_USAGE: u32 = 3;
const COORDINATE_USAGE: u32 = 5;
const COLOUR_USAGE: u32 = 10;

/// The words that each type of element takes.
const WORDS: [usize; 17] = [1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2];

/// Each element is its type, method, usage and usage index.
pub fn declared(elements: &[[u32; 4]], words: &[u32], vertices: usize, out: &mut Attributes) {
    let Some(stride) = words.len().checked_div(vertices).filter(|&stride| stride > 0) else { return };
    let mut offset = 0;
    for &[kind, _, usage, usage_index] in elements {
        let Some(end) = WORDS.get(kind as usize).map(|size| offset + size).filter(|&end| end <= stride) else { return };
        let values = || words.chunks_exact(stride).map(|vertex| unpack(kind, &vertex[offset..end]));
        match (usage, usage_index) {
            (NORMAL_USAGE, 0) if out.normals.is_empty() => out.normals = values().map(Vec4::xyz).collect(),
            (COORDINATE_USAGE, 0) if out.coordinates.is_empty() => out.coordinates = values().map(Vec4::xy).collect(),
            (COLOUR_USAGE, 0) if out.colours.is_empty() => out.colours = values().collect(),
            _ => {}
        }
        offset = end;
    }
}

/// The bit for a position is often set although none is stored, so it is not looked at.
pub fn flexible(format: u32, words: &[u32], vertices: usize, out: &mut Attributes) {
    const OTHER_USAGE: u32 = u32::MAX;
    let fixed = [
        (0x10, FLOAT3, NORMAL_USAGE),
        (0x20, 0, OTHER_USAGE),
        (0x40, COLOUR, COLOUR_USAGE),
        (0x80, COLOUR, OTHER_USAGE),
    ];
    let mut elements: Vec<_> =
        fixed.into_iter().filter(|(bit, ..)| format & bit != 0).map(|(_, kind, usage)| [kind, 0, usage, 0]).collect();
    if format >> 8 & 15 > 0 {
        elements.push([[FLOAT2, FLOAT3, 3, 0][format as usize >> 16 & 3], 0, COORDINATE_USAGE, 0]);
    }
    declared(&elements, words, vertices, out);
}

fn unpack(kind: u32, words: &[u32]) -> Vec4 {
    let word = |i: usize| words.get(i).copied().unwrap_or(0);
    let bytes = Vec4::from(word(0).to_le_bytes().map(f32::from));
    let shorts = [word(0), word(0) >> 16, word(1), word(1) >> 16].map(|half| half as u16);
    let signed = Vec4::from(shorts.map(|short| f32::from(short as i16)));
    let tens = [22, 12, 2, 32].map(|shift| word(0).checked_shl(shift).unwrap_or(0));
    let value = match kind {
        0..=3 => Vec4::from(
            [0, 1, 2, 3].map(|i| words.get(i).map_or(if i == 3 { 1.0 } else { 0.0 }, |&bits| f32::from_bits(bits))),
        ),
        COLOUR => bytes.zyxw() / 255.0,
        5 => bytes,
        6 | 7 => signed,
        8 => bytes / 255.0,
        9 | 10 => signed / 32767.0,
        11 | 12 => Vec4::from(shorts.map(f32::from)) / 65535.0,
        13 => Vec4::from(tens.map(|ten| (ten >> 22) as f32)),
        14 => Vec4::from(tens.map(|ten| (ten as i32 >> 22) as f32)) / 511.0,
        _ => Vec4::from(shorts.map(half_float)),
    };
    if value.is_finite() { value } else { Vec4::ZERO }
}

fn half_float(bits: u16) -> f32 {
    // With its fields moved into place, a half differs from a float only by its exponent's bias.
    let magnitude = f32::from_bits(u32::from(bits & 0x7fff) << 13) * f32::from_bits(239 << 23);
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3};

    use super::*;

    #[test]
    fn declared_elements_are_found_past_others_and_unpacked() {
        let mut out = Attributes::default();
        let elements = [[2, 0, 6, 0], [14, 0, 3, 0], [15, 0, 5, 0], [4, 0, 10, 0]];
        declared(&elements, &[9, 9, 9, 511 | 513 << 20, 0xc000_3800, 0x33ff_0000], 1, &mut out);
        assert_eq!((out.normals[0], out.coordinates[0]), (Vec3::new(1.0, 0.0, -1.0), Vec2::new(0.5, -2.0)));
        assert_eq!(out.colours, [Vec4::new(1.0, 0.0, 0.0, 0.2)]);
    }

    #[test]
    fn a_flexible_format_ignores_its_position_bit() {
        let mut out = Attributes::default();
        flexible(0x1_0112, &[0.0, 1.0, 0.0, 0.25, 0.5, 9.0].map(f32::to_bits).repeat(2), 2, &mut out);
        assert_eq!((out.normals, out.coordinates), (vec![Vec3::Y; 2], vec![Vec2::new(0.25, 0.5); 2]));
    }
}
