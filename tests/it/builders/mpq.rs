//! Writes a simple MPQ archive: uncompressed members, and the encrypted hash and block tables.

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
fn hash(name: &str, hash_type: usize) -> u32 {
    let crypt_table = crypt_table();
    let mut seed1 = 0x7fed_7fedu32;
    let mut seed2 = 0xeeee_eeeeu32;
    for byte in name.to_uppercase().replace('/', "\\").bytes() {
        seed1 = crypt_table[256 * hash_type + usize::from(byte)] ^ seed1.wrapping_add(seed2);
        seed2 = (u32::from(byte) + 3).wrapping_add(seed1).wrapping_add(seed2.wrapping_mul(33));
    }
    seed1
}

fn encrypt(entries: &[[u32; 4]], name: &str) -> Vec<u8> {
    let crypt_table = crypt_table();
    let mut key = hash(name, 3);
    let mut state = 0xeeee_eeeeu32;
    let mut bytes = Vec::new();
    for &word in entries.as_flattened() {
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
    with_slots(members, vec![[u32::MAX; 4]; (2 * members.len()).next_power_of_two().max(32)])
}

/// Returns an archive whose free slots are all marked as deleted, so that a search for a missing name tries them all.
pub fn with_a_full_table(members: &super::Files, slots: usize) -> Vec<u8> {
    with_slots(members, vec![[u32::MAX - 1; 4]; slots])
}

fn with_slots(members: &super::Files, mut slots: Vec<[u32; 4]>) -> Vec<u8> {
    let count = slots.len();
    let mut blocks = Vec::new();
    let mut data = Vec::new();
    for (name, bytes) in members {
        let free =
            (hash(name, 0) as usize..).map(|slot| slot % count).find(|&slot| slots[slot][3] >= u32::MAX - 1).unwrap();
        slots[free] = [hash(name, 1), hash(name, 2), 0, blocks.len() as u32];
        blocks.push(
            [32 + data.len(), bytes.len(), bytes.len(), 1 << 31 | usize::from(bytes == DELETED) << 25]
                .map(|word| word as u32),
        );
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
