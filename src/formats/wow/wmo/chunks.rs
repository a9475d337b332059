//! The tagged chunks that root files and group files consist of.

use glam::Vec3;

use crate::assets::reader::Reader;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Bounds, Error, ErrorKind, Result, Rgba};

/// The name of a chunk, in reading order. Files store it reversed.
pub type Tag = [u8; 4];

/// The tag and the contents of each chunk, in file order.
pub struct Chunks<'a>(Vec<(Tag, Reader<'a>)>);

/// Returns the tag of the chunk after `MVER`, which tells a root file from a group file.
pub fn second_tag(head: &[u8]) -> Option<Tag> {
    let mut tag: Tag = *head.strip_prefix(b"REVM\x04\0\0\0")?.get(4..)?.first_chunk()?;
    tag.reverse();
    Some(tag)
}

impl<'a> Chunks<'a> {
    /// Checks a file's version, and splits it into chunks.
    pub fn from_file(file: &'a [u8], warnings: &mut ParseWarnings) -> Result<Self> {
        if file.is_empty() {
            return Err(Error::malformed("the file is empty"));
        }
        if !file.starts_with(b"REVM") {
            return Err(Error::unsupported("not a WMO: it does not start with MVER"));
        }
        let version_field = Reader::new(file).at(8);
        match version_field.clone().u32()? {
            17 => Ok(Self::read(Reader::new(file), warnings)),
            14 => Err(Error::unsupported("WMO version 14, of the 2003 alpha, is not supported; only 17 is")),
            16 => Err(Error::unsupported("WMO version 16, of the 2004 beta, is not supported; only 17 is")),
            other => {
                let error = version_field.error(format!("WMO version {other} is unknown; only 17 is supported"));
                Err(error.with_kind(ErrorKind::Unsupported))
            }
        }
    }

    /// Splits the rest of `reader` into chunks. If the last is cut off, what remains of it is kept.
    pub fn read(mut reader: Reader<'a>, warnings: &mut ParseWarnings) -> Self {
        const CUT_OFF: &str = "a chunk is cut off, and what is left of it was used";
        let mut chunks = Vec::new();
        while !reader.rest().is_empty() {
            let start = reader.offset();
            let Ok((tag, length)) = read_chunk_header(&mut reader) else {
                warnings.add(CUT_OFF, start);
                break;
            };
            if length > reader.rest().len() {
                warnings.add(CUT_OFF, start);
            }
            if let Ok(body) = reader.section(length.min(reader.rest().len())) {
                chunks.push((tag, body));
            }
        }
        Self(chunks)
    }

    /// Returns the contents of each chunk with this tag.
    pub fn all(&self, wanted: &'static Tag) -> impl Iterator<Item = Reader<'a>> {
        self.0.iter().filter(move |(tag, _)| tag == wanted).map(|&(_, body)| body)
    }

    /// Returns the contents of the first chunk with this tag.
    pub fn first(&self, tag: &'static Tag) -> Option<Reader<'a>> {
        self.all(tag).next()
    }

    pub fn has(&self, tag: &'static Tag) -> bool {
        self.first(tag).is_some()
    }

    /// Returns the bytes of the first chunk with this tag, or none.
    pub fn bytes(&self, tag: &'static Tag) -> &'a [u8] {
        self.first(tag).map(Reader::rest).unwrap_or_default()
    }

    /// Reads the [records](read_records) of the first chunk with this tag, or none.
    pub fn records<T>(
        &self,
        tag: &'static Tag,
        record_size: usize,
        read: impl FnMut(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        read_records(self.first(tag).unwrap_or_default(), record_size, read)
    }
}

/// Reads the tag and the length of a chunk.
fn read_chunk_header(reader: &mut Reader<'_>) -> Result<(Tag, usize)> {
    let mut tag: Tag = reader.array()?;
    tag.reverse();
    Ok((tag, reader.u32_as_usize()?))
}

/// Reads as many records as fit in a chunk. The counts in the files' headers are often wrong, so they are not used.
pub fn read_records<'a, T>(
    body: Reader<'a>,
    record_size: usize,
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let count = body.rest().len() / record_size;
    let mut items = Vec::with_capacity(count);
    for mut record in body.records(count, record_size)? {
        items.push(read(&mut record)?);
    }
    Ok(items)
}

pub fn read_vec3(reader: &mut Reader<'_>) -> Result<Vec3> {
    reader.floats().map(Vec3::from)
}

/// Reads a box from two opposite corners, in either order.
pub fn read_bounds(reader: &mut Reader<'_>) -> Result<Bounds> {
    let a = read_vec3(reader)?;
    let b = read_vec3(reader)?;
    Ok(Bounds { min: a.min(b), max: a.max(b) })
}

/// Reads a colour that is stored as BGRA.
pub fn read_colour(reader: &mut Reader<'_>) -> Result<Rgba> {
    reader.array().map(|[b, g, r, a]| [r, g, b, a])
}
