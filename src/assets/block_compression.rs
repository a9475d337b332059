//! The block-compressed texture formats (BCn, also called DXTn) that DDS and BLP files share.

use crate::scene::Rgba;

/// A format that stores texels in blocks of 4x4.
#[derive(Clone, Copy)]
pub struct BlockFormat {
    block_bytes: usize,
    /// Decodes one block to RGBA bytes. The last argument is the distance between output rows, in bytes.
    decode_block: fn(&[u8], &mut [u8], usize),
}

impl BlockFormat {
    /// DXT1.
    pub const BC1: Self = Self { block_bytes: 8, decode_block: bcdec_rs::bc1 };
    /// DXT2 and DXT3.
    pub const BC2: Self = Self { block_bytes: 16, decode_block: bcdec_rs::bc2 };
    /// DXT4 and DXT5.
    pub const BC3: Self = Self { block_bytes: 16, decode_block: bcdec_rs::bc3 };
    /// ATI2, decoded as a normal map.
    pub const BC5: Self = Self { block_bytes: 16, decode_block: decode_bc5_normals };
    pub const BC7: Self = Self { block_bytes: 16, decode_block: bcdec_rs::bc7 };

    /// Returns the number of bytes in which an image of this size is stored.
    pub fn image_bytes(self, width: usize, height: usize) -> usize {
        width.div_ceil(4) * height.div_ceil(4) * self.block_bytes
    }

    /// Decodes an image into rows that start `stride` texels apart.
    pub fn decode(self, data: &[u8], width: usize, texels: &mut [Rgba], stride: usize) {
        let block_rows = data.chunks_exact(width.div_ceil(4) * self.block_bytes);
        for (rows, blocks) in texels.chunks_mut(4 * stride).zip(block_rows) {
            for (x, block) in (0..).step_by(4).zip(blocks.chunks_exact(self.block_bytes)) {
                if x + 4 <= width && rows.len() == 4 * stride {
                    (self.decode_block)(block, rows[x..].as_flattened_mut(), 4 * stride);
                    continue;
                }
                // The block overhangs the right or bottom edge, so only a part of it is kept.
                let mut decoded = [[0; 4]; 16];
                (self.decode_block)(block, decoded.as_flattened_mut(), 16);
                let columns = (width - x).min(4);
                for (row, decoded_row) in rows.chunks_exact_mut(stride).zip(decoded.chunks(4)) {
                    row[x..][..columns].copy_from_slice(&decoded_row[..columns]);
                }
            }
        }
    }
}

/// Decodes a block that holds the x and y of unit normals, and reconstructs z in the blue channel.
fn decode_bc5_normals(block: &[u8], out: &mut [u8], pitch: usize) {
    let mut pairs = [[0; 2]; 16];
    bcdec_rs::bc5(block, pairs.as_flattened_mut(), 8, false);
    for (i, [red, green]) in pairs.into_iter().enumerate() {
        let x = f32::from(red) / 127.5 - 1.0;
        let y = f32::from(green) / 127.5 - 1.0;
        let z = (1.0 - x * x - y * y).max(0.0).sqrt();
        let blue = (z * 127.5 + 128.0) as u8;
        out[i / 4 * pitch + i % 4 * 4..][..4].copy_from_slice(&[red, green, blue, 255]);
    }
}
