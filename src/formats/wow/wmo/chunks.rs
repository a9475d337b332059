//! The tagged chunks that both kinds of file consist of.

use glam::Vec3;

use crate::assets::reader::Reader;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Bounds, Error, Result, Rgba};

pub type Tag = [u8; 4];

/// In file order. Tags are stored reversed, and are the right way round here.
#[derive(Default)]
pub struct Chunks<'a>(Vec<(Tag, Reader<'a>)>);

/// What follows the version, which tells a root from a group.
pub fn second_tag(head: &[u8]) -> Option<Tag> {
    let mut tag: Tag = *head.strip_prefix(b"REVM\x04\0\0\0")?.get(4..)?.first_chunk()?;
    tag.reverse();
    Some(tag)
}

impl<'a> Chunks<'a> {
    pub fn of_file(file: &'a [u8], parse_warnings: &mut ParseWarnings) -> Result<Self> {
        if !file.starts_with(b"REVM") {
            return Err(Error::malformed(if file.is_empty() {
                "the file is empty"
            } else {
                "not a WMO: it does not start with MVER"
            }));
        }
        match Reader::new(file).at(8).u32()? {
            17 => Ok(Self::read(Reader::new(file), parse_warnings)),
            14 => Err(Error::malformed("WMO version 14, of the 2003 alpha, is not supported; only 17 is")),
            16 => Err(Error::malformed("WMO version 16, of the 2004 beta, is not supported; only 17 is")),
            other => {
                Err(Reader::new(file).at(8).error(format!("WMO version {other} is unknown; only 17 is supported")))
            }
        }
    }

    pub fn read(mut reader: Reader<'a>, parse_warnings: &mut ParseWarnings) -> Self {
        let mut chunks = Vec::new();
        while !reader.rest().is_empty() {
            let start = reader.offset();
            let head = reader.array::<4>().and_then(|tag| Ok((tag, reader.size()?)));
            if head.as_ref().map_or(true, |&(_, length)| length > reader.rest().len()) {
                parse_warnings.add("a chunk is cut off, and what is left of it was used", start);
            }
            let Ok((mut tag, length)) = head else { break };
            tag.reverse();
            chunks.extend(reader.section(length.min(reader.rest().len())).map(|body| (tag, body)));
        }
        Self(chunks)
    }

    pub fn all(&self, wanted: &'static Tag) -> impl Iterator<Item = Reader<'a>> {
        self.0.iter().filter(move |(tag, _)| tag == wanted).map(|&(_, body)| body)
    }

    pub fn first(&self, tag: &'static Tag) -> Option<Reader<'a>> {
        self.all(tag).next()
    }

    pub fn bytes(&self, tag: &'static Tag) -> &'a [u8] {
        self.first(tag).map(Reader::rest).unwrap_or_default()
    }

    /// As many as the chunk has room for. The counts in headers are not to be trusted.
    pub fn records<T>(
        &self,
        tag: &'static Tag,
        size: usize,
        read: impl FnMut(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        records(self.first(tag).unwrap_or_default(), size, read)
    }
}

pub fn records<'a, T>(
    body: Reader<'a>,
    size: usize,
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::with_capacity(body.rest().len() / size);
    for mut record in body.records(body.rest().len() / size, size)? {
        items.push(read(&mut record)?);
    }
    Ok(items)
}

pub fn vector(reader: &mut Reader<'_>) -> Result<Vec3> {
    reader.floats().map(Vec3::from)
}

pub fn bounds(reader: &mut Reader<'_>) -> Result<Bounds> {
    let a = vector(reader)?;
    let b = vector(reader)?;
    Ok(Bounds { min: a.min(b), max: a.max(b) })
}

pub fn colour(reader: &mut Reader<'_>) -> Result<Rgba> {
    reader.array().map(|[b, g, r, a]| [r, g, b, a])
}
