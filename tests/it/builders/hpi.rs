//! Writes HPI archives. Each member's path must be `folder/name`.

use super::Files;

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Stored,
    Lz77,
    Zlib,
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

/// Appends bytes and returns their offset.
fn append(block: &mut Vec<u8>, bytes: &[u8]) -> usize {
    block.extend(bytes);
    block.len() - bytes.len()
}

/// Returns a compressed and encrypted `SQSH` chunk.
fn chunk(bytes: &[u8], packing: Packing) -> Vec<u8> {
    let mut payload = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1);
    if packing == Packing::Lz77 {
        // The stream has only literals, followed by the end marker.
        let (whole, rest) = bytes.as_chunks::<8>();
        payload = whole.iter().flat_map(|eight| [&[0][..], eight].concat()).collect();
        payload.extend([&[1 << rest.len()], rest, &[0, 0]].concat());
    }
    for (i, byte) in payload.iter_mut().enumerate() {
        *byte = (*byte ^ i as u8).wrapping_add(i as u8);
    }
    let checksum = payload.iter().map(|&byte| usize::from(byte)).sum();
    [b"SQSH\x02".to_vec(), vec![packing as u8, 1], words(&[payload.len(), bytes.len(), checksum]), payload].concat()
}

type Folders<'a> = std::collections::BTreeMap<&'a str, Vec<(&'a str, &'a [u8])>>;

fn by_folder(members: &Files) -> Folders<'_> {
    let mut folders = Folders::new();
    for (path, bytes) in members {
        let (folder, name) = path.split_once('/').unwrap();
        folders.entry(folder).or_default().push((name, bytes));
    }
    folders
}

/// Returns an archive of version 1. A `key` of 0 leaves it unencrypted.
pub fn archive(members: &Files, packing: Packing, key: u8) -> Vec<u8> {
    const DIRECTORY_END: usize = 2048;
    let mut directory = vec![0; 20];
    let mut data = Vec::new();
    let list = |directory: &mut Vec<u8>, entries: Vec<(&str, usize, u8)>| {
        let entry = |&(name, record, kind)| {
            [words(&[append(directory, format!("{name}\0").as_bytes()), record]), vec![kind]].concat()
        };
        let table: Vec<u8> = entries.iter().flat_map(entry).collect();
        let first = append(directory, &table);
        append(directory, &words(&[entries.len(), first]))
    };
    let mut folders = Vec::new();
    for (folder, files) in by_folder(members) {
        let mut entries = Vec::new();
        for (name, bytes) in files {
            let chunks: Vec<_> = bytes.chunks(1 << 16).map(|part| chunk(part, packing)).collect();
            let packed = [words(&Vec::from_iter(chunks.iter().map(Vec::len))), chunks.concat()].concat();
            let offset = DIRECTORY_END + append(&mut data, if packing == Packing::Stored { bytes } else { &packed });
            entries.push((
                name,
                append(&mut directory, &[words(&[offset, bytes.len()]), vec![packing as u8]].concat()),
                0,
            ));
        }
        folders.push((folder, list(&mut directory, entries), 1));
    }
    let root = list(&mut directory, folders);
    assert!(directory.len() <= DIRECTORY_END);
    directory.resize(DIRECTORY_END, 0);
    let scrambled = |(at, byte): (usize, u8)| if key == 0 { byte } else { byte ^ at as u8 ^ key.rotate_left(2) };
    let body = directory.into_iter().chain(data).enumerate().skip(20).map(scrambled).collect();
    [b"HAPI".to_vec(), words(&[0x1_0000, DIRECTORY_END, key.into(), root]), body].concat()
}

/// Returns an archive of Kingdoms' version 2. Its directory and every second member are compressed, but not its names.
pub fn second_version(members: &Files) -> Vec<u8> {
    let folders = by_folder(members);
    let mut names = vec![0];
    let mut data = vec![0; 32];
    let mut files = Vec::new();
    let mut directory = words(&[0, 20, folders.len(), 0, 0]);
    for (folder, members) in &folders {
        let first = 20 * (1 + folders.len()) + files.len();
        directory.extend(words(&[append(&mut names, format!("{folder}\0").as_bytes()), 0, 0, first, members.len()]));
        for (name, bytes) in members {
            let packed = (files.len() % 48 == 0).then(|| chunk(bytes, Packing::Zlib));
            let name = append(&mut names, format!("{name}\0").as_bytes());
            let offset = append(&mut data, packed.as_deref().unwrap_or(bytes));
            files.extend(words(&[name, offset, bytes.len(), packed.map_or(0, |packed| packed.len()), 0, 0]));
        }
    }
    let directory = chunk(&[directory, files].concat(), Packing::Lz77);
    let header = words(&[
        0x2_0000,
        append(&mut data, &directory),
        directory.len(),
        append(&mut data, &names),
        names.len(),
        32,
        0,
    ]);
    [b"HAPI", &header[..], &data[32..]].concat()
}
