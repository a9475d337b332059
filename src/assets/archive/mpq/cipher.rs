//! The string hash and the cipher of MPQ archives. All arithmetic wraps.

/// The purpose of a hash. Each uses a different 256-entry row of the crypt table.
#[derive(Clone, Copy)]
pub enum HashType {
    /// The index in the hash table at which the search for a name starts.
    TableOffset,
    /// The first of the two hashes that identify a name.
    NameA,
    /// The second of the two hashes that identify a name.
    NameB,
    /// The encryption key of a file or a table.
    FileKey,
}

const CRYPT_TABLE_LEN: usize = 0x500;
/// The start of the crypt table's last row, which the cipher uses.
const CIPHER_ROW: usize = 0x400;
const INITIAL_SEED1: u32 = 0x7FED_7FED;
const INITIAL_SEED2: u32 = 0xEEEE_EEEE;

/// Five rows of 256 pseudo-random words, filled column by column from a linear congruential generator.
static CRYPT_TABLE: [u32; CRYPT_TABLE_LEN] = {
    let mut table = [0; CRYPT_TABLE_LEN];
    let mut seed = 0x0010_0001u32;
    let mut i = 0;
    while i < CRYPT_TABLE_LEN {
        let high = (125 * seed + 3) % 0x2A_AAAB;
        seed = (125 * high + 3) % 0x2A_AAAB;
        table[i / 5 + 256 * (i % 5)] = high << 16 | seed & 0xffff;
        i += 1;
    }
    table
};

/// Hashes a name, ignoring letter case.
pub fn hash_string(name: &[u8], hash_type: HashType) -> u32 {
    let mut seed1 = INITIAL_SEED1;
    let mut seed2 = INITIAL_SEED2;
    for &byte in name {
        let byte = byte.to_ascii_uppercase();
        seed1 = CRYPT_TABLE[256 * hash_type as usize + usize::from(byte)] ^ seed1.wrapping_add(seed2);
        seed2 = seed2.wrapping_mul(33).wrapping_add(seed1).wrapping_add(u32::from(byte) + 3);
    }
    seed1
}

/// Decrypts 32-bit words in place. Any bytes after the last whole word are not encrypted.
pub fn decrypt(bytes: &mut [u8], mut key: u32) {
    let mut seed = INITIAL_SEED2;
    for word in bytes.as_chunks_mut().0 {
        seed = seed.wrapping_add(CRYPT_TABLE[CIPHER_ROW + usize::from(key as u8)]);
        let plain = u32::from_le_bytes(*word) ^ key.wrapping_add(seed);
        key = (!key << 21).wrapping_add(0x1111_1111) | key >> 11;
        seed = seed.wrapping_mul(33).wrapping_add(plain).wrapping_add(3);
        *word = plain.to_le_bytes();
    }
}

/// Finds the key of encrypted data, given its first word and a test of its second.
///
/// The first word is encrypted with the sum of the key and a table entry that the key's low byte selects. That leaves
/// 256 candidates, and the right one also decrypts the second word to a plausible value.
pub fn recover_key(data: &[u8], first_word: u32, is_plausible: impl Fn(u32) -> bool) -> Option<u32> {
    let encrypted: [u8; 8] = *data.first_chunk()?;
    let key_plus_entry = (u32::from_le_bytes(*encrypted.first_chunk()?) ^ first_word).wrapping_sub(INITIAL_SEED2);
    let mut candidates = CRYPT_TABLE[CIPHER_ROW..].iter().map(|&entry| key_plus_entry.wrapping_sub(entry));
    candidates.find(|&key| {
        let mut decrypted = encrypted;
        decrypt(&mut decrypted, key);
        let words = u64::from_le_bytes(decrypted);
        words as u32 == first_word && is_plausible((words >> 32) as u32)
    })
}
