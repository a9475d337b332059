//! DDS with the plain header, which is all that Spring and Warcraft III read. The top row comes first.

use texpresso::{Format, Params};

use super::little_endian;
use crate::common::resample::mip_chain;
use crate::output::mark;
use crate::scene::Frame;

const HEADER_BYTES: u32 = 124;
const PIXEL_FORMAT_BYTES: u32 = 32;
/// `DDSD_CAPS`, `HEIGHT`, `WIDTH`, `PIXELFORMAT`, `MIPMAPCOUNT` and `LINEARSIZE`.
const HEADER_FLAGS: u32 = 0x000a_1007;
const DDPF_FOURCC: u32 = 0x4;
/// `DDSCAPS_COMPLEX`, `TEXTURE` and `MIPMAP`.
const CAPS: u32 = 0x0040_1008;

pub fn encode(frame: &Frame) -> Vec<u8> {
    let (format, four_cc) = if frame.is_opaque() { (Format::Bc1, b"DXT1") } else { (Format::Bc3, b"DXT5") };
    let levels = mip_chain(frame);
    let width = frame.size.width();
    let height = frame.size.height();
    let linear_size = format.compressed_size(width, height) as u32;
    let mut file = [
        b"DDS ".to_vec(),
        little_endian(&[HEADER_BYTES, HEADER_FLAGS, height as u32, width as u32, linear_size, 0, levels.len() as u32]),
        little_endian(&[0; 11]),
        little_endian(&[PIXEL_FORMAT_BYTES, DDPF_FOURCC, u32::from_le_bytes(*four_cc), 0, 0, 0, 0, 0]),
        little_endian(&[CAPS, 0, 0, 0, 0]),
    ]
    .concat();
    mark::DDS.write(&mut file);
    for Frame { size, colour, .. } in &levels {
        let start = file.len();
        file.resize(start + format.compressed_size(size.width(), size.height()), 0);
        let params = Params { weigh_colour_by_alpha: true, ..Params::default() };
        format.compress(colour.as_flattened(), size.width(), size.height(), params, &mut file[start..]);
    }
    file
}
