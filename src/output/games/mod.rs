//! The picture formats that the games load.

pub mod blp;
pub mod bmp;
pub mod dds;
pub mod gaf;
mod palette;
pub mod pcx;
pub mod tga;

fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
