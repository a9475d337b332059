//! The chunks in which Legion wraps an M2, and of which `.skel` and later `.anim` files consist.

use crate::assets::reader::Reader;
use crate::formats::wow::files::FileName;

/// The bytes of a file that consists of chunks. Offsets inside a chunk count from its contents.
#[derive(Clone, Copy)]
pub struct Chunks<'a>(pub &'a [u8]);

impl<'a> Chunks<'a> {
    /// Returns the contents of the first chunk with this tag. If it is cut off, what remains of it is returned.
    pub fn find(self, tag: &[u8; 4]) -> Option<&'a [u8]> {
        let mut reader = Reader::new(self.0);
        loop {
            let found = reader.array::<4>().ok()?;
            let length = reader.u32_as_usize().ok()?;
            let contents = reader.bytes(length.min(reader.rest().len())).ok()?;
            if found == *tag {
                return Some(contents);
            }
        }
    }

    /// Returns the entries of a chunk that is a list of file ids.
    pub fn file_ids(self, tag: &[u8; 4]) -> impl Iterator<Item = Option<FileName>> + use<'a> {
        let words = self.find(tag).unwrap_or_default().as_chunks().0;
        words.iter().map(|&id| FileName::from_id(u32::from_le_bytes(id)))
    }
}
