//! Writes the tables of a game in CASC storage: its root, its encoding table and its TVFS manifests.

use std::collections::BTreeMap;

use polykiln::internals::assets::archive::casc::lookup3::hashlittle2;

use super::casc::{Key, Packed, hex, md5};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RootForm {
    // World of Warcraft's.
    Old,
    Split,
    Version1,
    Version2,
    // Warcraft III's.
    Tvfs,
    Text,
}

#[derive(Clone)]
pub struct Listed {
    pub name: String,
    pub id: u32,
    pub packed: Packed,
}

fn le(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn be(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u32).to_be_bytes()).collect()
}

/// Returns a root table. In World of Warcraft's, a low-violence block and a German one come first, and hold `decoy`.
pub fn root(form: RootForm, has_name_hashes: bool, files: &[Listed], decoy: Key) -> Vec<u8> {
    const MAX_DECOYS: usize = 100;
    let decoys = &files[..files.len().min(MAX_DECOYS)];
    let count = (files.len() + 2 * decoys.len()) as u32;
    let named = if has_name_hashes { count } else { 0 };
    let mut table = match form {
        RootForm::Tvfs | RootForm::Text => {
            let line = |file: &Listed| format!("{}|{}|enUS|\r\n", file.name, hex(&file.packed.content_key));
            return String::from_iter(files.iter().map(line)).into();
        }
        RootForm::Old => Vec::new(),
        RootForm::Split => [b"TSFM".to_vec(), le(&[count, named])].concat(),
        RootForm::Version1 => [b"TSFM".to_vec(), le(&[24, 1, count, named, 0])].concat(),
        RootForm::Version2 => [b"TSFM".to_vec(), le(&[24, 2, count, named, 0])].concat(),
    };
    let mut add_block = |files: &[Listed], flags: u32, locales: u32, key: Option<Key>| {
        let flags = flags | u32::from(!has_name_hashes) << 28;
        let count = files.len() as u32;
        let is_version_2 = form == RootForm::Version2;
        table.extend(if is_version_2 {
            [le(&[count, locales, flags, 0]), vec![0]].concat()
        } else {
            le(&[count, flags, locales])
        });
        let next_ids = [0].into_iter().chain(files.iter().map(|file| file.id + 1));
        table.extend(files.iter().zip(next_ids).flat_map(|(file, next)| (file.id - next).to_le_bytes()));
        let keys = files.iter().map(|file| key.unwrap_or(file.packed.content_key));
        let hashes = files.iter().filter(|_| has_name_hashes).map(|file| {
            let [c, b] = hashlittle2(file.name.to_uppercase().replace('/', "\\").as_bytes());
            le(&[b, c])
        });
        if form == RootForm::Old {
            table.extend(keys.zip(hashes).flat_map(|(key, hash)| key.into_iter().chain(hash)));
        } else {
            table.extend(keys.flatten().chain(hashes.flatten()));
        }
    };
    add_block(decoys, 0x80, 0x2, Some(decoy));
    add_block(decoys, 0, 0x20, Some(decoy));
    for block in files.chunks(4000) {
        add_block(block, 0, 0x2, None);
    }
    table
}

/// Returns an encoding table, with its pages by content key and then those by encoded key.
pub fn encoding(mut files: Vec<Packed>) -> Vec<u8> {
    let page_kib = if files.len() > 1000 { 4 } else { 1 };
    let mut pages_by = |key: fn(&Packed) -> Key, entry: fn(&Packed) -> Vec<u8>| {
        files.sort_by_key(key);
        files.dedup_by_key(|file| key(file));
        let mut records = Vec::new();
        let mut pages = Vec::new();
        for of_page in files.chunks(1024 * page_kib / entry(&files[0]).len()) {
            let mut page = Vec::from_iter(of_page.iter().flat_map(entry));
            page.resize(1024 * page_kib, 0);
            records.extend([key(&of_page[0]), md5(&page)].concat());
            pages.extend(page);
        }
        [records, pages].concat()
    };
    let by_content = pages_by(
        |file| file.content_key,
        |file| [&[1, 0][..], &file.len.to_be_bytes(), &file.content_key, &file.encoded_key].concat(),
    );
    let by_encoded = pages_by(
        |file| file.encoded_key,
        |file| [&file.encoded_key[..], &[0; 5], &file.packed_len.to_be_bytes()].concat(),
    );
    let counts = be(&[&by_content, &by_encoded].map(|pages| pages.len() / (32 + 1024 * page_kib)));
    let head = [b'E', b'N', 1, 16, 16, 0, page_kib as u8, 0, page_kib as u8];
    [&head[..], &counts, &[0, 0, 0, 0, 2], b"z\0", &by_content, &by_encoded].concat()
}

/// Returns a download manifest with one entry. polykiln does not read it, but CascLib does.
pub fn download(file: &Packed) -> Vec<u8> {
    [&b"DL\x01\x10\0\0\0\0\x01\0\0"[..], &file.encoded_key, &[0], &file.packed_len.to_be_bytes(), &[0]].concat()
}

/// Stores a manifest for each name before a `:`, and then the one that mounts those.
pub fn nested_tvfs(files: &[Listed], store: &mut dyn FnMut(&[u8]) -> Packed) -> Packed {
    let mut own = Vec::new();
    let mut mounted = BTreeMap::<&str, Vec<Listed>>::new();
    for file in files {
        match file.name.split_once(':') {
            Some((mount, name)) => {
                mounted.entry(mount).or_default().push(Listed { name: name.to_owned(), ..file.clone() })
            }
            None => own.push(file.clone()),
        }
    }
    for (name, files) in mounted {
        own.push(Listed { name: name.to_owned(), id: 0, packed: nested_tvfs(&files, store) });
    }
    store(&tvfs(&own))
}

fn tvfs(files: &[Listed]) -> Vec<u8> {
    const HEADER_BYTES: usize = 38;
    let container = |file: &Listed| [&file.packed.encoded_key[..9], &file.packed.packed_len.to_be_bytes()].concat();
    let containers = Vec::from_iter(files.iter().flat_map(container));
    let offset_bytes = if containers.len() > 255 { 2 } else { 1 };
    let mut paths = Vec::new();
    let mut spans = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let node =
            |name: &str, end: &[u8], value: usize| [&[name.len() as u8], name.as_bytes(), end, &be(&[value])].concat();
        let branch =
            |inner: Vec<u8>, folder: &str| [node(folder, &[0, 0xff], 1 << 31 | (4 + inner.len())), inner].concat();
        let mut names = file.name.rsplit('/');
        let leaf = node(names.next().unwrap(), &[0xff], spans.len());
        paths.extend(names.fold(leaf, branch));
        spans.extend([&[1][..], &be(&[0, file.packed.len as usize]), &be(&[13 * index])[4 - offset_bytes..]].concat());
    }
    let spans_offset = HEADER_BYTES + paths.len();
    let fields =
        be(&[0, HEADER_BYTES, paths.len(), spans_offset, spans.len(), spans_offset + spans.len(), containers.len()]);
    [b"TVFS\x01\x26\x09\x09".to_vec(), fields, vec![0, 8], paths, spans, containers].concat()
}
