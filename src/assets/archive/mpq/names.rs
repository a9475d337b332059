//! Converts between the names that polykiln uses and the bytes that an MPQ archive hashes.

use crate::assets::text::{CODE_PAGES, candidate_names, legacy_name};

/// The size of the version and the count that start an import list.
const IMPORT_LIST_HEADER_BYTES: usize = 8;
const IMPORT_FOLDERS: [&[u8]; 3] = [b"war3mapImported\\", b"war3campImported\\", b""];
/// Up to this many slashes in a map's name are tried in every mixture of the two kinds.
const MAX_MIXED_SLASHES: usize = 4;

/// Returns the bytes that a name with forward slashes may be stored as, the usual ones first.
///
/// An editor stores a name in its machine's code page, and with whichever slashes the author typed.
pub fn spellings(name: &str, may_mix_slashes: bool) -> Vec<Vec<u8>> {
    let mut encoded = vec![name.as_bytes().to_vec()];
    if !name.is_ascii() {
        let legacy = CODE_PAGES.iter().map(|(_, encoding)| encoding.encode(name));
        encoded.extend(legacy.filter(|&(_, _, is_lossy)| !is_lossy).map(|(bytes, ..)| bytes.into_owned()));
    }
    // In each pattern, a set bit stands for a forward slash.
    let patterns = match name.matches('/').count() {
        slashes if slashes == 0 || may_mix_slashes && slashes <= MAX_MIXED_SLASHES => Vec::from_iter(0..1 << slashes),
        _ => vec![0, u64::MAX],
    };
    patterns.into_iter().flat_map(|pattern| encoded.iter().map(move |bytes| with_slashes(bytes, pattern))).collect()
}

fn with_slashes(name: &[u8], mut pattern: u64) -> Vec<u8> {
    let mut spelling = name.to_vec();
    // No code page has a forward slash as the second byte of a character.
    for slash in spelling.iter_mut().filter(|byte| **byte == b'/') {
        *slash = if pattern & 1 == 1 { b'/' } else { b'\\' };
        pattern = pattern.rotate_right(1);
    }
    spelling
}

/// Returns the names that a stored one may stand for, the likeliest first.
pub fn readings(stored_name: &[u8]) -> impl Iterator<Item = String> {
    let others = std::iter::once_with(|| candidate_names(stored_name)).flatten();
    std::iter::once(legacy_name(stored_name)).chain(others).map(|name| name.replace('\\', "/"))
}

/// Returns the stored names that a `(listfile)` and the import lists of a map or a campaign suggest.
pub fn listed<'a>(listfile: &'a [u8], import_lists: &'a [Vec<u8>]) -> impl Iterator<Item = Vec<u8>> {
    let lines = listfile.strip_prefix(b"\xef\xbb\xbf").unwrap_or(listfile).split(|byte| b"\r\n;".contains(byte));
    // An import is a flag byte and a NUL-terminated name. The flag may itself be 0, so both readings are tried, each
    // with and without the editor's default folder.
    let lists = import_lists.iter().map(|list| list.get(IMPORT_LIST_HEADER_BYTES..).unwrap_or_default());
    let entries = lists.flat_map(|list| list.split(|&byte| byte == 0));
    let imported = entries
        .flat_map(|entry| [entry, entry.get(1..).unwrap_or_default()])
        .filter(|name| !name.is_empty())
        .flat_map(|name| IMPORT_FOLDERS.map(|folder| [folder, name].concat()));
    // A list may have the other kind of slash than the name that was hashed.
    let names = lines.filter(|line| !line.is_empty()).map(<[u8]>::to_vec).chain(imported);
    names.flat_map(|name| {
        let with_backslashes = name.contains(&b'/').then(|| with_slashes(&name, 0));
        std::iter::once(name).chain(with_backslashes)
    })
}
