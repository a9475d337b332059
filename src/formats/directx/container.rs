//! The 16-byte header, and the MSZIP compression that may follow it.

use std::borrow::Cow;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};

use crate::assets::reader::Reader;
use crate::assets::text::{self, without_mark};
use crate::scene::{Error, Location, Result, WarningKind, Warnings, limits};

pub const HEADER_BYTES: usize = 16;
const SIGNATURE: &[u8] = b"xof ";

/// A file with its body unpacked, and its header still in front.
pub struct Container<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// The bytes of a float, or `None` for text.
    pub binary: Option<usize>,
    /// Such as `txt`.
    pub encoding: String,
}

pub fn recognises(head: &[u8], _: usize) -> bool {
    without_mark(&head[..head.len().min(HEADER_BYTES)]).starts_with(SIGNATURE)
}

impl<'a> Container<'a> {
    pub fn open(file: &'a [u8], warnings: &Warnings) -> Result<Self> {
        let file = without_mark(file);
        let reader = Reader::new(&file);
        let header = reader.at(0).bytes(HEADER_BYTES).map_err(|error| error.context("the header"))?;
        if !header.starts_with(SIGNATURE) {
            return Err(reader.error("not a DirectX .x file: it does not start with `xof `"));
        }
        let encoding = header[8..12].trim_ascii().to_ascii_lowercase().escape_ascii().to_string();
        let binary = match (&*encoding, &header[12..]) {
            ("txt" | "tzip", _) => None,
            ("bin" | "bzip", b"0032") => Some(4),
            ("bin" | "bzip", b"0064") => Some(8),
            ("bin" | "bzip", other) => {
                return Err(reader
                    .at(12)
                    .error(format!("floats of `{}` bits: expected 0032 or 0064", other.escape_ascii())));
            }
            _ => {
                return Err(reader
                    .at(8)
                    .error(format!("unknown encoding `{encoding}`: expected txt, bin, tzip or bzip")));
            }
        };
        let bytes = if encoding.ends_with("zip") { unpack(&file, warnings)?.into() } else { file };
        Ok(Self { bytes, binary, encoding })
    }

    /// In a compressed file, both kinds count in what it unpacks to.
    pub fn place(&self, offset: usize) -> Location {
        if self.binary.is_some() { Location::Byte(offset) } else { Location::Line(text::line_at(&self.bytes, offset)) }
    }
}

/// Each block is a deflate stream of its own whose matches may reach into the blocks before, so all
/// go into one buffer. What precedes a damaged block is kept.
fn unpack(file: &[u8], warnings: &Warnings) -> Result<Vec<u8>> {
    let mut blocks = Reader::new(file).at(HEADER_BYTES);
    let mut out = file[..HEADER_BYTES].to_vec();
    let stated = blocks.size()?;
    limits::FILE_BYTES.check(promised_bytes(blocks)).map_err(|error| error.context("unpacked"))?;
    let mut inflater = Box::<DecompressorOxide>::default();
    while blocks.rest().len() > 1 {
        let start = out.len();
        if let Err(error) = unpack_block(&mut blocks, &mut inflater, &mut out) {
            if start == HEADER_BYTES {
                return Err(error);
            }
            warnings.add(WarningKind::Damaged, format!("{error}; the blocks before it were used"));
            out.truncate(start);
            return Ok(out);
        }
    }
    if out.len() < stated {
        let error = blocks.error(format!("the file is cut short: it unpacks to {} of {stated} bytes", out.len()));
        if out.len() == HEADER_BYTES {
            return Err(error);
        }
        warnings.add(WarningKind::Damaged, error.to_string());
    }
    Ok(out)
}

/// The most that the blocks can unpack to, by their own headers.
fn promised_bytes(mut blocks: Reader<'_>) -> usize {
    let next = || {
        let unpacked = blocks.u16().ok()?;
        let packed = blocks.u16().ok()?;
        blocks.bytes(packed.into()).ok().filter(|stream| stream.starts_with(b"CK")).map(|_| usize::from(unpacked))
    };
    std::iter::from_fn(next).sum()
}

fn unpack_block(blocks: &mut Reader<'_>, inflater: &mut DecompressorOxide, out: &mut Vec<u8>) -> Result<()> {
    let block = *blocks;
    let start = out.len();
    let cut_short = |error: Error| error.context("a compressed block is cut short");
    let unpacked = usize::from(blocks.u16().map_err(cut_short)?);
    let packed = usize::from(blocks.u16().map_err(cut_short)?);
    let stream = blocks
        .bytes(packed)
        .map_err(cut_short)?
        .strip_prefix(b"CK")
        .ok_or_else(|| block.error("a compressed block lacks its `CK` mark"))?;
    out.resize(start + unpacked, 0);
    inflater.init();
    match decompress(inflater, stream, out, start, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF) {
        (TINFLStatus::Done, _, written) => {
            out.truncate(start + written);
            Ok(())
        }
        _ => Err(block.error("a compressed block is damaged")),
    }
}
