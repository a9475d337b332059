//! Writes a plain MPQ archive: stored members, and the two enciphered tables.

fn table() -> Vec<u32> {
    let mut table = vec![0; 1280];
    let mut state = 0x10_0001u32;
    let mut half = || {
        state = (state * 125 + 3) % 0x2a_aaab;
        state & 0xffff
    };
    for at in (0..256).flat_map(|byte| (0..5).map(move |row| 256 * row + byte)) {
        table[at] = half() << 16 | half();
    }
    table
}

fn hash(name: &str, row: usize) -> u32 {
    let table = table();
    let mut a = 0x7fed_7fedu32;
    let mut b = 0xeeee_eeeeu32;
    for byte in name.to_uppercase().replace('/', "\\").bytes() {
        a = table[256 * row + usize::from(byte)] ^ a.wrapping_add(b);
        b = (u32::from(byte) + 3).wrapping_add(a).wrapping_add(b.wrapping_mul(33));
    }
    a
}

fn enciphered(rows: &[[u32; 4]], name: &str) -> Vec<u8> {
    let table = table();
    let mut key = hash(name, 3);
    let mut state = 0xeeee_eeeeu32;
    let mut bytes = Vec::new();
    for &word in rows.as_flattened() {
        state = state.wrapping_add(table[1024 + (key & 255) as usize]);
        bytes.extend((word ^ key.wrapping_add(state)).to_le_bytes());
        key = (!key << 21).wrapping_add(0x1111_1111) | key >> 11;
        state = word.wrapping_add(state.wrapping_mul(33)).wrapping_add(3);
    }
    bytes
}

/// A member with this content is marked as deleted.
pub const DELETED: &[u8] = b"deleted";

/// It lists its names only if `(listfile)` is among the members.
pub fn archive(members: &super::Files) -> Vec<u8> {
    with_slots(members, vec![[u32::MAX; 4]; 32])
}

/// Every slot was once in use, so a search for a missing name tries them all.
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
    let slots_at = 32 + data.len();
    let blocks_at = 32 + data.len() + 16 * count;
    let header = [32, blocks_at + 16 * blocks.len(), 3 << 16, slots_at, blocks_at, count, blocks.len()];
    let header = header.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect();
    [b"MPQ\x1a".to_vec(), header, data, enciphered(&slots, "(hash table)"), enciphered(&blocks, "(block table)")]
        .concat()
}
