//! Listfiles, which give the paths of the files that World of Warcraft names by FileDataID.

use std::sync::OnceLock;

use super::archive::is_safe_name;
use super::text;
use crate::scene::{Error, Result};

/// An index of `id;path` lines. A listfile has millions, so the paths are not copied out of its text.
pub struct Listfile {
    text: Vec<u8>,
    /// The entries, sorted by id. Those of lines that have only a path have the id 0.
    entries: Vec<Entry>,
    /// For each entry, the hash of its folder in the top half and its index in the bottom, sorted.
    by_folder: OnceLock<Vec<u64>>,
    /// The same for the hash of its whole path.
    by_path: OnceLock<Vec<u64>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    id: u32,
    /// The position of the path in the text.
    start: u32,
    end: u32,
}

impl Listfile {
    pub fn parse(file: Vec<u8>) -> Result<Self> {
        let has_mark = text::without_mark(&file).len() != file.len();
        let text = if has_mark { text::without_mark(&file).into_owned() } else { file };
        let mut entries = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\r', b'\n', &text).chain([text.len()]) {
            entries.extend(parse_line(&text[start..end], start));
            start = end + 1;
        }
        if entries.is_empty() {
            return Err(Error::unsupported("not a listfile: expected lines of `id;path`"));
        }
        entries.sort();
        Ok(Self { text, entries, by_folder: OnceLock::new(), by_path: OnceLock::new() })
    }

    /// Returns the path of the file with this id.
    pub fn path(&self, id: u32) -> Option<String> {
        let index = self.entries.binary_search_by_key(&id, |entry| entry.id).ok()?;
        Some(text::legacy_name(self.stored_path(&self.entries[index])))
    }

    /// Returns whether it has a path for an id. A listfile of paths alone may have one for any.
    pub fn may_name(&self, id: u32) -> bool {
        self.entries.last().is_some_and(|last| last.id == 0)
            || self.entries.binary_search_by_key(&id, |entry| entry.id).is_ok()
    }

    /// Returns the id of a path with forward slashes, in any letter case.
    pub fn id(&self, path: &str) -> Option<u32> {
        let mut candidates = self.with_hash(&self.by_path, |stored| stored, path);
        candidates.find(|entry| entry.id != 0 && self.tidy_path(entry).eq_ignore_ascii_case(path)).map(|entry| entry.id)
    }

    /// Returns every path, in lower case and with forward slashes.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|entry| self.tidy_path(entry)).filter(|path| is_safe_name(path))
    }

    /// Returns the paths of the files in one folder.
    pub fn paths_in(&self, folder: &str) -> impl Iterator<Item = String> {
        let paths = self.with_hash(&self.by_folder, folder_of, folder).map(|entry| self.tidy_path(entry));
        paths.filter(|path| is_safe_name(path) && folder_of(path.as_bytes()).eq_ignore_ascii_case(folder.as_bytes()))
    }

    /// Returns the entries of which `part` gives the hash that `wanted` has. The index is made on its first use.
    fn with_hash<'a>(
        &'a self,
        index: &'a OnceLock<Vec<u64>>,
        part: fn(&[u8]) -> &[u8],
        wanted: &str,
    ) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let index = index.get_or_init(|| {
            let keys =
                self.entries.iter().zip(0..).map(|(entry, index)| hash(part(self.stored_path(entry))) << 32 | index);
            let mut keys = Vec::from_iter(keys);
            keys.sort_unstable();
            keys
        });
        let wanted = hash(wanted.as_bytes());
        let from_first = &index[index.partition_point(|key| key >> 32 < wanted)..];
        from_first.iter().take_while(move |&key| key >> 32 == wanted).map(|&key| &self.entries[key as u32 as usize])
    }

    fn stored_path(&self, entry: &Entry) -> &[u8] {
        self.text[entry.start as usize..entry.end as usize].trim_ascii()
    }

    fn tidy_path(&self, entry: &Entry) -> String {
        text::legacy_name(self.stored_path(entry)).replace('\\', "/").to_ascii_lowercase()
    }
}

/// Parses `id;path`, or a path alone as old listfiles have. A spreadsheet may have put a comma or a tab, and quotes.
fn parse_line(line: &[u8], offset: usize) -> Option<Entry> {
    let is_padding = |byte: &&u8| b" \"".contains(byte);
    let separator = line.iter().take(16).position(|byte| b";,\t".contains(byte));
    let id = separator.and_then(|end| std::str::from_utf8(&line[..end]).ok()?.trim_matches([' ', '"']).parse().ok());
    let start = match id.and(separator) {
        Some(separator) => separator + 1,
        None if separator.is_none() && line.iter().any(|byte| b"/\\".contains(byte)) && line.contains(&b'.') => 0,
        None => return None,
    };
    let start = start + line[start..].iter().take_while(is_padding).count();
    let end = line.len() - line[start..].iter().rev().take_while(is_padding).count();
    Some(Entry { id: id.unwrap_or(0), start: (offset + start) as u32, end: (offset + end) as u32 })
}

fn folder_of(path: &[u8]) -> &[u8] {
    &path[..memchr::memrchr2(b'/', b'\\', path).unwrap_or(0)]
}

/// Hashes a path to 32 bits, eight bytes at a time. Letter case and the direction of slashes do not count.
fn hash(path: &[u8]) -> u64 {
    let add = |hash: u64, word| (hash.rotate_left(23) ^ fold_word(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, rest) = path.as_chunks();
    let padded = || std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
    let last = path.last_chunk().copied().unwrap_or_else(padded);
    add(words.iter().copied().fold(0, add), last) >> 32
}

/// Turns the backslashes of eight bytes into slashes, and sets each byte's bit for lower case.
fn fold_word(word: [u8; 8]) -> u64 {
    u64::from_le_bytes(word.map(|byte| if byte == b'\\' { b'/' } else { byte | 0x20 }))
}
