//! Unpacks `DeclData` and `FVFData`: extra vertex attributes, interleaved in an array of DWORDs.

use glam::{Vec4, Vec4Swizzles};

use crate::formats::directx::document::Attributes;

// The values of D3DDECLTYPE.
const FLOAT1: u32 = 0;
const FLOAT2: u32 = 1;
const FLOAT3: u32 = 2;
const FLOAT4: u32 = 3;
const D3DCOLOR: u32 = 4;
const UBYTE4: u32 = 5;
const SHORT2: u32 = 6;
const SHORT4: u32 = 7;
const UBYTE4N: u32 = 8;
const SHORT2N: u32 = 9;
const SHORT4N: u32 = 10;
const USHORT2N: u32 = 11;
const USHORT4N: u32 = 12;
const UDEC3: u32 = 13;
const DEC3N: u32 = 14;

/// The size in DWORDs of each D3DDECLTYPE. The last two are FLOAT16_2 and FLOAT16_4.
const TYPE_DWORDS: [usize; 17] = [1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2];

// The values of D3DDECLUSAGE.
const USAGE_NORMAL: u32 = 3;
const USAGE_PSIZE: u32 = 4;
const USAGE_TEXCOORD: u32 = 5;
const USAGE_COLOR: u32 = 10;

bitflags::bitflags! {
    /// The D3DFVF flags that add an element before the texture coordinates.
    ///
    /// The position flag is left out, because files often set it although they store no position.
    #[derive(Clone, Copy)]
    struct FvfFlags: u32 {
        const NORMAL = 0x10;
        const PSIZE = 0x20;
        const DIFFUSE = 0x40;
        const SPECULAR = 0x80;
    }
}

/// A `VertexElement`: the declaration of one attribute.
#[derive(Clone, Copy, Debug)]
pub struct VertexElement {
    pub decl_type: u32,
    pub usage: u32,
    /// The number of the attribute among those with the same usage.
    pub usage_index: u32,
}

/// Fills the empty lists of `attributes` from the data of a `DeclData`.
pub fn unpack_decl_data(elements: &[VertexElement], data: &[u32], vertex_count: usize, attributes: &mut Attributes) {
    let stride = data.len().checked_div(vertex_count).unwrap_or(0);
    let mut start = 0;
    for element in elements {
        let Some(size) = TYPE_DWORDS.get(element.decl_type as usize) else { return };
        let end = start + size;
        if end > stride {
            return;
        }
        let values = data.chunks_exact(stride).map(|vertex| unpack(element.decl_type, &vertex[start..end]));
        match (element.usage, element.usage_index) {
            (USAGE_NORMAL, 0) if attributes.normals.is_empty() => attributes.normals = values.map(Vec4::xyz).collect(),
            (USAGE_TEXCOORD, 0) if attributes.uvs.is_empty() => attributes.uvs = values.map(Vec4::xy).collect(),
            (USAGE_COLOR, 0) if attributes.colours.is_empty() => attributes.colours = values.collect(),
            _ => {}
        }
        start = end;
    }
}

/// Fills the empty lists of `attributes` from the data of an `FVFData` with this flexible vertex format.
pub fn unpack_fvf_data(fvf: u32, data: &[u32], vertex_count: usize, attributes: &mut Attributes) {
    let element = |decl_type, usage, usage_index| VertexElement { decl_type, usage, usage_index };
    let optional_elements = [
        (FvfFlags::NORMAL, element(FLOAT3, USAGE_NORMAL, 0)),
        (FvfFlags::PSIZE, element(FLOAT1, USAGE_PSIZE, 0)),
        (FvfFlags::DIFFUSE, element(D3DCOLOR, USAGE_COLOR, 0)),
        (FvfFlags::SPECULAR, element(D3DCOLOR, USAGE_COLOR, 1)),
    ];
    let flags = FvfFlags::from_bits_truncate(fvf);
    let mut elements = Vec::new();
    for (flag, element) in optional_elements {
        if flags.contains(flag) {
            elements.push(element);
        }
    }
    let texcoord_count = (fvf >> 8) & 0xf;
    if texcoord_count > 0 {
        let first_texcoord_format = (fvf >> 16) & 3;
        let decl_type = [FLOAT2, FLOAT3, FLOAT4, FLOAT1][first_texcoord_format as usize];
        elements.push(element(decl_type, USAGE_TEXCOORD, 0));
    }
    unpack_decl_data(&elements, data, vertex_count, attributes);
}

/// Expands one element to four floats. A value that is not finite becomes zero.
fn unpack(decl_type: u32, dwords: &[u32]) -> Vec4 {
    let dword = |index: usize| dwords.get(index).copied().unwrap_or(0);
    let float = |index: usize, default: f32| dwords.get(index).map_or(default, |&bits| f32::from_bits(bits));
    let bytes = Vec4::from(dword(0).to_le_bytes().map(f32::from));
    let shorts = [dword(0), dword(0) >> 16, dword(1), dword(1) >> 16].map(|bits| bits as u16);
    let signed_shorts = Vec4::from(shorts.map(|bits| f32::from(bits as i16)));
    // Each 10-bit field is moved to the top of a word, so that a shift back down can extend its sign.
    let ten_bit_fields = [dword(0) << 22, dword(0) << 12, dword(0) << 2, 0];
    let value = match decl_type {
        FLOAT1..=FLOAT4 => Vec4::new(float(0, 0.0), float(1, 0.0), float(2, 0.0), float(3, 1.0)),
        D3DCOLOR => bytes.zyxw() / 255.0,
        UBYTE4 => bytes,
        SHORT2 | SHORT4 => signed_shorts,
        UBYTE4N => bytes / 255.0,
        SHORT2N | SHORT4N => signed_shorts / 32767.0,
        USHORT2N | USHORT4N => Vec4::from(shorts.map(f32::from)) / 65535.0,
        UDEC3 => Vec4::from(ten_bit_fields.map(|field| (field >> 22) as f32)),
        DEC3N => Vec4::from(ten_bit_fields.map(|field| (field as i32 >> 22) as f32)) / 511.0,
        _ => Vec4::from(shorts.map(half_to_f32)),
    };
    if value.is_finite() { value } else { Vec4::ZERO }
}

fn half_to_f32(bits: u16) -> f32 {
    // Once its fields are shifted into place, a half differs from a float only by the bias of its exponent.
    const BIAS_CORRECTION: f32 = f32::from_bits(239 << 23);
    let magnitude = f32::from_bits(u32::from(bits & 0x7fff) << 13) * BIAS_CORRECTION;
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}
