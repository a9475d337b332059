//! The incremental patches of Cataclysm and later: a new version of a file, as its differences from an old one.

use md5::{Digest, Md5};

use crate::assets::reader::Reader;
use crate::scene::{Error, Result, limits, memory};

const HEADER_BYTES: usize = 68;
const TRANSFORM_HEADER_BYTES: usize = 12;

/// A parsed `PTCH` file.
pub struct Patch<'a> {
    old_md5: [u8; 16],
    new_md5: [u8; 16],
    /// Whether `data` is a bsdiff. Otherwise it is the new file itself.
    is_difference: bool,
    data: &'a [u8],
    /// The length of `data` once its runs of zeros are expanded.
    expanded_len: usize,
}

impl<'a> Patch<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(file);
        if reader.array()? != *b"PTCH" {
            return Err(Error::malformed("this member is marked as a patch, but does not start with PTCH"));
        }
        let expanded_len = limits::FILE_BYTES.check(reader.u32_as_usize()?.saturating_sub(HEADER_BYTES))?;
        // Skip the two sizes, and the tag and size of the block of sums.
        reader.skip(16)?;
        let old_md5 = reader.array()?;
        let new_md5 = reader.array()?;
        reader.skip(4)?;
        let data_len = reader.u32_as_usize()?.saturating_sub(TRANSFORM_HEADER_BYTES);
        let is_difference = match &reader.array()? {
            b"BSD0" => true,
            b"COPY" => false,
            other => {
                return Err(Error::unsupported(format!("the kind of patch {} is not supported", other.escape_ascii())));
            }
        };
        Ok(Self { old_md5, new_md5, is_difference, data: reader.bytes(data_len)?, expanded_len })
    }

    /// Returns the new file, given the old versions that there are.
    pub fn apply(&self, versions: &[Vec<u8>]) -> Result<Vec<u8>> {
        if !self.is_difference {
            return Ok(self.data.to_vec());
        }
        let old = versions.iter().rev().find(|version| Md5::digest(version)[..] == self.old_md5).ok_or_else(|| {
            Error::not_found("this member is a patch, and no archive beside this one has the version that it changes")
        })?;
        let _reservation = memory::reserve(2 * self.expanded_len, "the patch")?;
        let new = if self.data.len() < self.expanded_len {
            apply_bsdiff(&expand_zeros(self.data, self.expanded_len), old)?
        } else {
            apply_bsdiff(self.data, old)?
        };
        if Md5::digest(&new)[..] == self.new_md5 { Ok(new) } else { Err(Error::malformed("this patch is damaged")) }
    }
}

/// Expands runs. After a length, a byte with its top bit set counts literal bytes, and any other counts zeros.
fn expand_zeros(packed: &[u8], len: usize) -> Vec<u8> {
    let mut expanded = Vec::new();
    let mut rest = packed.get(4..).unwrap_or_default();
    while let Some((&run, after)) = rest.split_first().filter(|_| expanded.len() < len) {
        let count = usize::from(run & 0x7f) + 1;
        let (literals, after) = after.split_at(if run < 0x80 { 0 } else { count.min(after.len()) });
        expanded.extend(literals);
        expanded.resize(expanded.len() + count - literals.len(), 0);
        rest = after;
    }
    expanded.resize(len, 0);
    expanded
}

/// Applies Blizzard's form of bsdiff, whose blocks are not compressed and whose controls have 32 bits.
fn apply_bsdiff(patch: &[u8], old: &[u8]) -> Result<Vec<u8>> {
    const SIGN: u32 = 1 << 31;
    let header = Reader::new(patch);
    let [controls_len, differences_len, new_len] = [8, 16, 24].map(|offset| header.at(offset).u32_as_usize());
    let mut extras = header.at(32);
    let mut controls = extras.section(controls_len?)?;
    let mut differences = extras.section(differences_len?)?;
    let new_len = new_len?;
    let mut new = Vec::new();
    let mut old_offset = 0u32;
    while new.len() < new_len {
        for &difference in differences.bytes(controls.u32_as_usize()?)? {
            new.push(difference.wrapping_add(old.get(old_offset as usize).copied().unwrap_or(0)));
            old_offset = old_offset.wrapping_add(1);
        }
        new.extend(extras.bytes(controls.u32_as_usize()?)?);
        let seek = controls.u32()?;
        old_offset = if seek < SIGN { old_offset.wrapping_add(seek) } else { old_offset.wrapping_sub(seek - SIGN) };
    }
    Ok(new)
}
