//! The paths of the files that later versions of the game name by number.

use crate::assets::text;
use crate::scene::{Error, Result};

/// It has millions of lines, so they stay where they are.
pub struct Listfile {
    text: Vec<u8>,
    /// Each id, and where its path starts. Sorted.
    starts: Vec<(u32, u32)>,
}

impl Listfile {
    pub fn parse(file: Vec<u8>) -> Result<Self> {
        let text = text::without_mark(&file).into_owned();
        let mut offset = 0;
        let mut starts = Vec::new();
        for line in text.split_inclusive(|byte| b"\r\n".contains(byte)) {
            if let Some(length) = line.iter().position(|byte| b";,".contains(byte)) {
                let id = std::str::from_utf8(&line[..length]).ok().and_then(|id| id.trim().parse::<u32>().ok());
                starts.extend(id.map(|id| (id, (offset + length + 1) as u32)));
            }
            offset += line.len();
        }
        if starts.is_empty() {
            return Err(Error::malformed("not a listfile: expected lines of `id;path`"));
        }
        starts.sort_unstable();
        Ok(Self { text, starts })
    }

    pub fn path(&self, id: u32) -> Option<String> {
        let found = self.starts.binary_search_by_key(&id, |&(own, _)| own).ok()?;
        let line = self.text[self.starts[found].1 as usize..].split(|byte| b"\r\n".contains(byte)).next()?;
        Some(text::legacy_name(line.trim_ascii()))
    }
}
