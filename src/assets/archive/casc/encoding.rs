//! The encoding table, which gives the encoded keys of each content key. It is searched as it is stored.

use std::ops::Range;

use super::{ContentKey, EncodedKey};
use crate::assets::reader::Reader;
use crate::scene::{Error, Result};

const HEADER_BYTES: usize = 22;
const KEY_BYTES: usize = 16;
/// Each page has its first key and its MD5 in the page table.
const PAGE_RECORD_BYTES: usize = 32;
/// The count of encoded keys, and the file's size.
const ENTRY_HEADER_BYTES: usize = 6;

#[derive(Default)]
pub struct Encoding {
    table: Vec<u8>,
    page_table: Range<usize>,
    page_len: usize,
}

/// What the table has for one file.
pub struct Entry<'a> {
    pub content_key: &'a [u8],
    encoded_keys: &'a [u8],
}

impl Entry<'_> {
    pub fn keys(&self) -> impl Iterator<Item = EncodedKey> {
        self.encoded_keys.chunks_exact(KEY_BYTES).filter_map(|key| key.first_chunk().copied())
    }
}

impl Encoding {
    /// Reads the table as far as its pages by content key go, which is about half. `read` gives at least so many bytes.
    pub fn read(read: impl Fn(usize) -> Result<Vec<u8>>) -> Result<Self> {
        let head = read(HEADER_BYTES)?;
        let mut header = Reader::new(&head);
        if header.array()? != [b'E', b'N', 1, KEY_BYTES as u8, KEY_BYTES as u8] {
            return Err(Error::malformed("it is damaged, or of an unknown version"));
        }
        let page_len = 1024 * usize::from(u16::from_be_bytes(header.array()?));
        let pages = header.at(9).u32_be()? as usize;
        let start = HEADER_BYTES + header.at(18).u32_be()? as usize;
        let len = pages.saturating_mul(PAGE_RECORD_BYTES + page_len).saturating_add(start);
        let table = if head.len() >= len { head } else { read(len)? };
        Reader::new(&table).skip(len)?;
        Ok(Self { table, page_table: start..start + pages * PAGE_RECORD_BYTES, page_len })
    }

    pub fn bytes(&self) -> usize {
        self.table.len()
    }

    pub fn find(&self, key: &ContentKey) -> Option<Entry<'_>> {
        let records = self.table[self.page_table.clone()].as_chunks::<PAGE_RECORD_BYTES>().0;
        let page = records.partition_point(|record| record[..KEY_BYTES] <= key[..]).checked_sub(1)?;
        self.entries_of_page(page).find(|entry| entry.content_key == key)
    }

    /// Returns the entries of a page, in the order of their content keys.
    pub fn entries_of_page(&self, page: usize) -> impl Iterator<Item = Entry<'_>> {
        let start = self.page_table.end + page * self.page_len;
        let mut reader = Reader::new(self.table.get(start..start + self.page_len).unwrap_or_default());
        std::iter::from_fn(move || {
            let count = usize::from(reader.bytes(ENTRY_HEADER_BYTES).ok()?[0]);
            let entry = Entry {
                content_key: reader.bytes(KEY_BYTES).ok()?,
                encoded_keys: reader.bytes(count * KEY_BYTES).ok()?,
            };
            (count > 0).then_some(entry)
        })
    }
}
