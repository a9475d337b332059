//! Writes an MPQ archive: its members, and the encrypted hash and block tables.

use md5::{Digest, Md5};

fn crypt_table() -> Vec<u32> {
    let mut crypt_table = vec![0; 1280];
    let mut state = 0x10_0001u32;
    let mut next_u16 = || {
        state = (state * 125 + 3) % 0x2a_aaab;
        state & 0xffff
    };
    for index in (0..256).flat_map(|byte| (0..5).map(move |hash_type| 256 * hash_type + byte)) {
        crypt_table[index] = next_u16() << 16 | next_u16();
    }
    crypt_table
}

/// Hashes a name. Type 0 gives its slot, types 1 and 2 identify it, and type 3 gives an encryption key.
fn hash(name: &[u8], hash_type: usize) -> u32 {
    let crypt_table = crypt_table();
    let mut seed1 = 0x7fed_7fedu32;
    let mut seed2 = 0xeeee_eeeeu32;
    for byte in name.to_ascii_uppercase() {
        seed1 = crypt_table[256 * hash_type + usize::from(byte)] ^ seed1.wrapping_add(seed2);
        seed2 = (u32::from(byte) + 3).wrapping_add(seed1).wrapping_add(seed2.wrapping_mul(33));
    }
    seed1
}

fn encrypt(entries: &[[u32; 4]], name: &str) -> Vec<u8> {
    encrypt_words(entries.as_flattened(), hash(name.as_bytes(), 3))
}

fn encrypt_words(words: &[u32], mut key: u32) -> Vec<u8> {
    let crypt_table = crypt_table();
    let mut state = 0xeeee_eeeeu32;
    let mut bytes = Vec::new();
    for &word in words {
        state = state.wrapping_add(crypt_table[1024 + (key & 255) as usize]);
        bytes.extend((word ^ key.wrapping_add(state)).to_le_bytes());
        key = (!key << 21).wrapping_add(0x1111_1111) | key >> 11;
        state = word.wrapping_add(state.wrapping_mul(33)).wrapping_add(3);
    }
    bytes
}

/// A member with this content is marked as deleted.
pub const DELETED: &[u8] = b"deleted";

/// Returns an archive of these members. Their names can be listed only if one of them is `(listfile)`.
pub fn archive(members: &super::Files) -> Vec<u8> {
    of_members(&stored(members))
}

pub const COMPRESS: u32 = 0x200;
const ENCRYPTED: u32 = 0x1_0000;
const SECTOR_CRC: u32 = 0x400_0000;
pub const PATCH_FILE: u32 = 0x10_0000;
pub const SINGLE_UNIT: u32 = 0x100_0000;
pub const DELETE_MARKER: u32 = 0x200_0000;

/// A member as the tables have it.
pub struct Member {
    pub name: Vec<u8>,
    pub locale: u32,
    pub flags: u32,
    pub file_size: usize,
    pub data: Vec<u8>,
}

impl Member {
    pub fn stored(name: impl AsRef<[u8]>, bytes: &[u8]) -> Self {
        Self { name: name.as_ref().to_vec(), locale: 0, flags: 0, file_size: bytes.len(), data: bytes.to_vec() }
    }

    /// Returns a member of one sector, which starts with the byte of its compression method.
    pub fn compressed(name: &str, file_size: usize, sector: &[u8]) -> Self {
        let offsets = [8, 8 + sector.len() as u32].map(u32::to_le_bytes);
        Self { flags: COMPRESS, file_size, ..Self::stored(name, &[offsets.as_flattened(), sector].concat()) }
    }

    /// Returns an encrypted member of one sector, whose table has one more offset, for an empty list of checksums.
    pub fn encrypted_with_checksums(name: &str, file_size: usize, sector: &[u8]) -> Self {
        let key = hash(name.as_bytes(), 3);
        let end = 12 + sector.len() as u32;
        let (words, rest) = sector.as_chunks();
        let words = Vec::from_iter(words.iter().copied().map(u32::from_le_bytes));
        let data = [encrypt_words(&[12, end, end], key - 1), encrypt_words(&words, key), rest.to_vec()].concat();
        Self { flags: COMPRESS | ENCRYPTED | SECTOR_CRC, file_size, ..Self::stored(name, &data) }
    }

    /// Returns a bsdiff from `old` to `new`, which must be no shorter. It takes the start of `old`, and then adds bytes.
    pub fn patch(name: &str, old: &[u8], new: &[u8]) -> Self {
        let words = |words: &[usize]| Vec::from_iter(words.iter().flat_map(|&word| (word as u32).to_le_bytes()));
        let differences = old.iter().zip(new).map(|(old, new)| new.wrapping_sub(*old)).collect();
        let sizes = words(&[12, 0, old.len(), 0, new.len(), 0, old.len(), new.len() - old.len(), 0]);
        let bsdiff = [b"BSDIFF40".to_vec(), sizes, differences, new[old.len()..].to_vec()].concat();
        let mut runs = words(&[bsdiff.len()]);
        for run in bsdiff.chunks(8) {
            let is_zeros = run.iter().all(|&byte| byte == 0);
            runs.push(u8::from(!is_zeros) << 7 | (run.len() as u8 - 1));
            runs.extend(run.iter().filter(|_| !is_zeros));
        }
        let data = if runs.len() < bsdiff.len() { runs } else { bsdiff.clone() };
        let sums = [&b"MD5_"[..], &words(&[40]), &Md5::digest(old), &Md5::digest(new)].concat();
        let sizes = words(&[68 + bsdiff.len(), old.len(), new.len()]);
        let file = [&b"PTCH"[..], &sizes, &sums, b"XFRM", &words(&[12 + data.len()]), b"BSD0", &data].concat();
        let record = [words(&[28, 1 << 31, file.len()]), Md5::digest(&file).to_vec()].concat();
        Self { flags: PATCH_FILE, file_size: new.len(), ..Self::stored(name, &[record, file].concat()) }
    }
}

fn stored(members: &super::Files) -> Vec<Member> {
    let to_member = |(name, bytes): &(String, Vec<u8>)| Member {
        flags: if bytes == DELETED { DELETE_MARKER } else { 0 },
        ..Member::stored(name.replace('/', "\\"), bytes)
    };
    members.iter().map(to_member).collect()
}

pub fn of_members(members: &[Member]) -> Vec<u8> {
    with_slots(members, vec![[u32::MAX; 4]; (2 * members.len()).next_power_of_two().max(32)])
}

/// Returns an archive whose free slots are all marked as deleted, so that a search for a missing name tries them all.
pub fn with_a_full_table(members: &super::Files, slots: usize) -> Vec<u8> {
    with_slots(&stored(members), vec![[u32::MAX - 1; 4]; slots])
}

fn with_slots(members: &[Member], mut slots: Vec<[u32; 4]>) -> Vec<u8> {
    let count = slots.len();
    let mut blocks = Vec::new();
    let mut data = Vec::new();
    for Member { name, locale, flags, file_size, data: bytes } in members {
        let free =
            (hash(name, 0) as usize..).map(|slot| slot % count).find(|&slot| slots[slot][3] >= u32::MAX - 1).unwrap();
        slots[free] = [hash(name, 1), hash(name, 2), *locale, blocks.len() as u32];
        blocks.push([32 + data.len(), bytes.len(), *file_size, 1 << 31 | *flags as usize].map(|word| word as u32));
        data.extend_from_slice(bytes);
    }
    let hash_table_offset = 32 + data.len();
    let block_table_offset = 32 + data.len() + 16 * count;
    let header = [
        32,
        block_table_offset + 16 * blocks.len(),
        3 << 16,
        hash_table_offset,
        block_table_offset,
        count,
        blocks.len(),
    ];
    let header = header.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect();
    [b"MPQ\x1a".to_vec(), header, data, encrypt(&slots, "(hash table)"), encrypt(&blocks, "(block table)")].concat()
}
