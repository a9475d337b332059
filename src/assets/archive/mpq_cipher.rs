//! The hash and the cipher of MPQ archives. All arithmetic wraps.

#[derive(Clone, Copy)]
pub enum HashKind {
    Slot,
    First,
    Second,
    Key,
}

const CIPHER_ROW: usize = 0x400;
const SEED: u32 = 0xEEEE_EEEE;

static TABLE: [u32; 1280] = {
    let mut table = [0; 1280];
    let mut state = 0x0010_0001u32;
    let mut i = 0;
    while i < 1280 {
        let high = (125 * state + 3) % 0x2A_AAAB;
        state = (125 * high + 3) % 0x2A_AAAB;
        table[i / 5 + 256 * (i % 5)] = high << 16 | state & 0xffff;
        i += 1;
    }
    table
};

/// Blind to letter case and to the direction of slashes.
pub fn hash(name: &[u8], kind: HashKind) -> u32 {
    let step = |(a, b): (u32, u32), &byte: &u8| {
        let byte = if byte == b'/' { b'\\' } else { byte.to_ascii_uppercase() };
        let a = TABLE[256 * kind as usize + usize::from(byte)] ^ a.wrapping_add(b);
        (a, b.wrapping_mul(33).wrapping_add(a).wrapping_add(u32::from(byte) + 3))
    };
    name.iter().fold((0x7FED_7FED, SEED), step).0
}

/// Bytes after the last whole word stay as they are.
pub fn decrypt(bytes: &mut [u8], mut key: u32) {
    let mut state = SEED;
    for word in bytes.as_chunks_mut().0 {
        state = state.wrapping_add(TABLE[CIPHER_ROW + usize::from(key as u8)]);
        let plain = u32::from_le_bytes(*word) ^ key.wrapping_add(state);
        key = (!key << 21).wrapping_add(0x1111_1111) | key >> 11;
        state = state.wrapping_mul(33).wrapping_add(plain).wrapping_add(3);
        *word = plain.to_le_bytes();
    }
}

/// The key of a table of offsets that is known to start with `first` and then rise by at most `step`.
/// Only the key's low byte enters the first word in any other way than by addition.
pub fn recover_key(table: &[u8], first: u32, step: u32) -> Option<u32> {
    let start: [u8; 8] = *table.first_chunk()?;
    let sum = (u32::from_le_bytes(*start.first_chunk()?) ^ first).wrapping_sub(SEED);
    (0..256).map(|low| sum.wrapping_sub(TABLE[CIPHER_ROW + low])).find(|&key| {
        let mut plain = start;
        decrypt(&mut plain, key);
        let words = u64::from_le_bytes(plain);
        words as u32 == first && ((words >> 32) as u32).wrapping_sub(first) <= step
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_have_their_published_keys() {
        assert_eq!(
            [hash(b"(hash table)", HashKind::Key), hash(b"(BLOCK table)", HashKind::Key)],
            [0xC3AF_3770, 0xEC83_B3A3]
        );
    }
}
