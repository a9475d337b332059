//! The 16-byte header of a file, and the MSZIP compression that may follow it.

use std::borrow::Cow;

use zlib_rs::{Inflate, InflateFlush, Status};

use crate::assets::reader::Reader;
use crate::assets::text::{self, without_mark};
use crate::scene::{Deadline, Error, ErrorKind, Location, Result, WarningKind, Warnings, limits, memory};

pub const HEADER_BYTES: usize = 16;
const SIGNATURE: &[u8] = b"xof ";
const ENCODING_OFFSET: usize = 8;
const FLOAT_SIZE_OFFSET: usize = 12;
/// The two bytes that start the data of an MSZIP block.
const BLOCK_SIGNATURE: &[u8] = b"CK";
const WINDOW_BITS: u8 = 15;

/// How the body of a file is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Text,
    Binary,
    CompressedText,
    CompressedBinary,
}

impl Encoding {
    const ALL: [Self; 4] = [Self::Text, Self::Binary, Self::CompressedText, Self::CompressedBinary];

    /// Returns the name that the header uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Binary => "bin",
            Self::CompressedText => "tzip",
            Self::CompressedBinary => "bzip",
        }
    }

    fn is_binary(self) -> bool {
        matches!(self, Self::Binary | Self::CompressedBinary)
    }

    fn is_compressed(self) -> bool {
        matches!(self, Self::CompressedText | Self::CompressedBinary)
    }
}

/// A file whose header has been read and whose body has been decompressed.
pub struct Container<'a> {
    /// The header, followed by the uncompressed body.
    pub bytes: Cow<'a, [u8]>,
    pub encoding: Encoding,
    /// The size of a float in a binary file, or `None` for a text file.
    pub float_bytes: Option<usize>,
}

/// Returns whether bytes start like a .x file, after any byte order mark.
pub fn has_signature(head: &[u8]) -> bool {
    without_mark(&head[..head.len().min(HEADER_BYTES)]).starts_with(SIGNATURE)
}

impl<'a> Container<'a> {
    pub fn open(file: &'a [u8], deadline: Deadline, warnings: &Warnings) -> Result<Self> {
        let file = without_mark(file);
        let reader = Reader::new(&file);
        let unsupported = |offset, message: String| reader.at(offset).error(message).with_kind(ErrorKind::Unsupported);
        let header = reader.at(0).bytes(HEADER_BYTES).map_err(|error| error.context("the header"))?;
        if !header.starts_with(SIGNATURE) {
            return Err(unsupported(0, "not a DirectX .x file: it does not start with `xof `".to_owned()));
        }

        let name = header[ENCODING_OFFSET..FLOAT_SIZE_OFFSET].trim_ascii().to_ascii_lowercase();
        let Some(encoding) = Encoding::ALL.into_iter().find(|encoding| encoding.name().as_bytes() == name) else {
            let message = format!("unknown encoding `{}`: expected txt, bin, tzip or bzip", name.escape_ascii());
            return Err(unsupported(ENCODING_OFFSET, message));
        };
        let float_bytes = match &header[FLOAT_SIZE_OFFSET..] {
            _ if !encoding.is_binary() => None,
            b"0032" => Some(4),
            b"0064" => Some(8),
            bits => {
                let message = format!("floats of `{}` bits: expected 0032 or 0064", bits.escape_ascii());
                return Err(unsupported(FLOAT_SIZE_OFFSET, message));
            }
        };
        let bytes = if encoding.is_compressed() { decompress_mszip(&file, deadline, warnings)?.into() } else { file };
        Ok(Self { bytes, encoding, float_bytes })
    }

    /// Converts an offset to a byte or line for a message. For a compressed file, it refers to the uncompressed data.
    pub fn location(&self, offset: usize) -> Location {
        if self.encoding.is_binary() {
            Location::Byte(offset)
        } else {
            Location::Line(text::line_at(&self.bytes, offset))
        }
    }
}

/// Returns the header and the uncompressed body. If a block is damaged, the blocks before it are kept.
///
/// Each block is a separate deflate stream whose matches may reach into earlier blocks, so all go into one buffer.
fn decompress_mszip(file: &[u8], deadline: Deadline, warnings: &Warnings) -> Result<Vec<u8>> {
    let mut blocks = Reader::new(file).at(HEADER_BYTES);
    let stated_size = blocks.u32_as_usize()?;
    let max_size =
        limits::FILE_BYTES.check(max_uncompressed_size(blocks)).map_err(|error| error.context("unpacked"))?;
    let _reservation = memory::reserve(max_size, "the unpacked file")?;
    let mut output = Vec::with_capacity(HEADER_BYTES + max_size);
    output.extend_from_slice(&file[..HEADER_BYTES]);
    let mut inflater = Inflate::new(false, WINDOW_BITS);
    while blocks.rest().len() > 1 {
        deadline.check()?;
        let block_start = output.len();
        if let Err(error) = decompress_block(&mut blocks, &mut inflater, &mut output) {
            if block_start == HEADER_BYTES {
                return Err(error);
            }
            warnings.add(WarningKind::Damaged, format!("{error}; the blocks before it were used"));
            output.truncate(block_start);
            return Ok(output);
        }
    }
    let size = output.len();
    if size < stated_size {
        let error = blocks.error(format!("the file is cut short: it unpacks to {size} of {stated_size} bytes"));
        if size == HEADER_BYTES {
            return Err(error);
        }
        warnings.add(WarningKind::Damaged, error.to_string());
    }
    Ok(output)
}

/// Adds up the uncompressed sizes in the headers of the blocks, as far as the first damaged one.
fn max_uncompressed_size(mut blocks: Reader<'_>) -> usize {
    std::iter::from_fn(|| Block::read(&mut blocks).ok()).map(|block| block.uncompressed_size).sum()
}

fn decompress_block(blocks: &mut Reader<'_>, inflater: &mut Inflate, output: &mut Vec<u8>) -> Result<()> {
    let position = *blocks;
    let block = Block::read(blocks)?;
    let start = output.len();
    output.resize(start + block.uncompressed_size, 0);
    let (earlier, unpacked) = output.split_at_mut(start);
    inflater.reset(false);
    let status = inflater
        .set_dictionary(&earlier[start.saturating_sub(1 << WINDOW_BITS)..])
        .and_then(|_| inflater.decompress(block.deflate_stream, unpacked, InflateFlush::Finish));
    if status != Ok(Status::StreamEnd) {
        return Err(position.error("a compressed block is damaged"));
    }
    output.truncate(start + inflater.total_out() as usize);
    Ok(())
}

/// One block of MSZIP data.
struct Block<'a> {
    uncompressed_size: usize,
    deflate_stream: &'a [u8],
}

impl<'a> Block<'a> {
    fn read(blocks: &mut Reader<'a>) -> Result<Self> {
        let position = *blocks;
        let cut_short = |error: Error| error.context("a compressed block is cut short");
        let uncompressed_size = blocks.u16().map_err(cut_short)?.into();
        let compressed_size = blocks.u16().map_err(cut_short)?.into();
        let data = blocks.bytes(compressed_size).map_err(cut_short)?;
        let deflate_stream = data
            .strip_prefix(BLOCK_SIGNATURE)
            .ok_or_else(|| position.error("a compressed block lacks its `CK` mark"))?;
        Ok(Self { uncompressed_size, deflate_stream })
    }
}
