//! Listfiles, which give the paths of the files that later versions of the game name by FileDataID.

use crate::assets::text;
use crate::scene::{Error, Result};

/// An index of `id;path` lines. A listfile has millions, so the paths are not copied out of its text.
pub struct Listfile {
    text: Vec<u8>,
    /// The entries, sorted by id.
    entries: Vec<Entry>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    id: u32,
    /// The position of the path in the text.
    path_offset: u32,
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

impl Listfile {
    pub fn parse(file: Vec<u8>) -> Result<Self> {
        let text = text::without_mark(&file).into_owned();
        let mut entries = Vec::new();
        let mut line_offset = 0;
        for line in text.split_inclusive(is_line_break) {
            if let Some(separator) = line.iter().position(|byte| matches!(byte, b';' | b','))
                && let Ok(id) = std::str::from_utf8(&line[..separator])
                && let Ok(id) = id.trim().parse()
            {
                entries.push(Entry { id, path_offset: (line_offset + separator + 1) as u32 });
            }
            line_offset += line.len();
        }
        if entries.is_empty() {
            return Err(Error::unsupported("not a listfile: expected lines of `id;path`"));
        }
        entries.sort_unstable();
        Ok(Self { text, entries })
    }

    /// Returns the path of the file with this id.
    pub fn path(&self, id: u32) -> Option<String> {
        let index = self.entries.binary_search_by_key(&id, |entry| entry.id).ok()?;
        let path = self.text[self.entries[index].path_offset as usize..].split(is_line_break).next()?;
        Some(text::legacy_name(path.trim_ascii()))
    }
}
