//! Bob Jenkins' hash `lookup3`, which CASC uses for names and checksums. All arithmetic wraps.

/// Returns the two results of `hashlittle2` with seeds of zero: c, and then b.
pub fn hashlittle2(bytes: &[u8]) -> [u32; 2] {
    hashlittle2_from([0; 2], bytes)
}

/// Does the same as [`hashlittle2`] with seeds, which may be an earlier result.
pub fn hashlittle2_from([c, b]: [u32; 2], bytes: &[u8]) -> [u32; 2] {
    const BLOCK_BYTES: usize = 12;
    let start = 0xdead_beef_u32.wrapping_add(bytes.len() as u32).wrapping_add(c);
    let mut state = [start, start, start.wrapping_add(b)];
    let mut blocks = bytes.chunks(BLOCK_BYTES).peekable();
    while let Some(block) = blocks.next() {
        let mut padded = [0; BLOCK_BYTES];
        padded[..block.len()].copy_from_slice(block);
        for (word, &bytes) in state.iter_mut().zip(padded.as_chunks().0) {
            *word = word.wrapping_add(u32::from_le_bytes(bytes));
        }
        if blocks.peek().is_some() { mix(&mut state) } else { finish(&mut state) }
    }
    [state[2], state[1]]
}

fn mix(state: &mut [u32; 3]) {
    for (round, rotation) in [4, 6, 8, 16, 19, 4].into_iter().enumerate() {
        let [x, y, z] = [0, 1, 2].map(|offset| (round + offset) % 3);
        state[x] = state[x].wrapping_sub(state[z]) ^ state[z].rotate_left(rotation);
        state[z] = state[z].wrapping_add(state[y]);
    }
}

fn finish(state: &mut [u32; 3]) {
    for (round, rotation) in [14, 11, 25, 16, 4, 14, 24].into_iter().enumerate() {
        let [x, y] = [2, 1].map(|offset| (round + offset) % 3);
        state[x] = (state[x] ^ state[y]).wrapping_sub(state[y].rotate_left(rotation));
    }
}
