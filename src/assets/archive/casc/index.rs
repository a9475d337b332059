//! The `.idx` files, which say where in the `data.NNN` files each encoded key's bytes are.

use std::collections::BTreeMap;

use super::EncodedKey;
use super::lookup3::hashlittle2;
use crate::assets::reader::Reader;
use crate::scene::{Error, Result};

const ENTRIES_OFFSET: usize = 40;
const ENTRY_BYTES: usize = 18;
const JOURNAL_PAGE_BYTES: usize = 512;
const JOURNAL_RECORD_BYTES: usize = 24;
const OFFSET_BITS: u32 = 30;

/// A key, a place of five bytes and a size.
type Entry = [u8; ENTRY_BYTES];

/// A stretch of one of the `data.NNN` files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub file_number: u32,
    pub offset: u64,
    pub len: usize,
}

/// One `.idx` file, which has the keys of one of the 16 buckets.
pub struct Bucket {
    /// The entries, sorted by key.
    entries: Vec<u8>,
    /// The changes since they were sorted. `None` removes a key.
    journal: BTreeMap<EncodedKey, Option<Place>>,
}

impl Bucket {
    /// Returns the number of the bucket that a key belongs in.
    pub fn number_for(key: &EncodedKey) -> u8 {
        let folded = key.iter().fold(0, |sum, byte| sum ^ byte);
        (folded ^ folded >> 4) & 15
    }

    pub fn parse(mut file: Vec<u8>) -> Result<Self> {
        let header = Reader::new(&file);
        let version = header.at(8).u16()?;
        if version != 7 || header.at(12).array()? != [4, 5, size_of::<EncodedKey>() as u8, OFFSET_BITS as u8] {
            return Err(Error::unsupported(format!("this index has version {version}, or fields of unknown sizes")));
        }
        let entries_len = header.at(32).u32_as_usize()? / ENTRY_BYTES * ENTRY_BYTES;
        header.at(ENTRIES_OFFSET).skip(entries_len)?;
        let end = ENTRIES_OFFSET + entries_len;
        let journal = read_journal(file.get(end.next_multiple_of(JOURNAL_PAGE_BYTES)..).unwrap_or_default());
        file.truncate(end);
        file.drain(..ENTRIES_OFFSET);
        let entries: &mut [Entry] = file.as_chunks_mut().0;
        if !entries.is_sorted_by_key(key_of) {
            entries.sort_by_key(key_of);
        }
        Ok(Self { entries: file, journal })
    }

    pub fn find(&self, key: &EncodedKey) -> Option<Place> {
        self.journal.get(key).copied().unwrap_or_else(|| {
            let entries: &[Entry] = self.entries.as_chunks().0;
            let entry = entries.get(entries.partition_point(|entry| key_of(entry) < *key))?;
            (key_of(entry) == *key).then(|| place_of(entry))
        })
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() + self.journal.len() * 2 * JOURNAL_RECORD_BYTES
    }
}

fn key_of(entry: &Entry) -> EncodedKey {
    std::array::from_fn(|index| entry[index])
}

fn place_of(&[.., a, b, c, d, e, size0, size1, size2, size3]: &Entry) -> Place {
    let place = u64::from_be_bytes([0, 0, 0, a, b, c, d, e]);
    Place {
        file_number: (place >> OFFSET_BITS) as u32,
        offset: place % (1 << OFFSET_BITS),
        len: u32::from_le_bytes([size0, size1, size2, size3]) as usize,
    }
}

/// Applies the records whose guard is right, in order. Each is a guard, an entry, and a status that is 0 if it adds.
fn read_journal(pages: &[u8]) -> BTreeMap<EncodedKey, Option<Place>> {
    let mut journal = BTreeMap::new();
    for page in pages.chunks(JOURNAL_PAGE_BYTES) {
        let records = page.as_chunks::<JOURNAL_RECORD_BYTES>().0.iter();
        for &[a, b, c, d, entry @ .., status, _] in records.take_while(|record| record[..4] != [0; 4]) {
            let [sum, _] = hashlittle2(&[&entry[..], &[status]].concat());
            if u32::from_le_bytes([a, b, c, d]) == sum | 1 << 31 {
                journal.insert(key_of(&entry), (status == 0).then(|| place_of(&entry)));
            }
        }
    }
    journal
}
