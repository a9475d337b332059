//! The files of a game that stores their names, as Warcraft III does. Each `:` in a name is shown as a folder.

use super::{Content, parse_key};
use crate::assets::archive::is_safe_name;
use crate::assets::{DirEntry, text};

/// The files, sorted by their names in lower case.
#[derive(Default)]
pub struct NamedRoot(Vec<File>);

struct File {
    name: String,
    content: Content,
}

/// Returns whether a root table is text, with lines of `path|content key|locale|install path`.
pub fn is_text(table: &[u8]) -> bool {
    table.iter().take_while(|byte| !byte.is_ascii_control()).any(|&byte| byte == b'|')
}

pub fn parse_text(table: &[u8]) -> impl Iterator<Item = (String, Content)> {
    table.split(|byte| b"\r\n".contains(byte)).filter_map(|line| {
        let line = text::legacy_name(line);
        let (name, fields) = line.split_once('|')?;
        Some((name.to_owned(), Content::Whole(parse_key(fields)?)))
    })
}

impl NamedRoot {
    /// Indexes some files. Those of other locales than the installed one are left out, so that they hide nothing.
    pub fn new(files: impl Iterator<Item = (String, Content)>, is_downloaded: impl Fn(&Content) -> bool) -> Self {
        let to_file =
            |(name, content): (String, Content)| File { name: name.to_lowercase().replace([':', '\\'], "/"), content };
        let is_localised = |name: &str| name.contains("/_locales/") || name.contains("-war3local.mpq/");
        let is_kept =
            |file: &File| is_safe_name(&file.name) && (!is_localised(&file.name) || is_downloaded(&file.content));
        let mut files = Vec::from_iter(files.map(to_file).filter(is_kept));
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files.dedup_by(|later, earlier| later.name == earlier.name);
        Self(files)
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|file| 2 * size_of::<File>() + file.name.len()).sum()
    }

    pub fn find(&self, name: &str) -> Option<&Content> {
        let name = name.to_lowercase();
        self.first_from(&name).filter(|file| file.name == name).map(|file| &file.content)
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|file| file.name.clone())
    }

    /// Lists a folder, without visiting the files of its subfolders.
    pub fn entries_of(&self, folder: &str) -> Vec<DirEntry> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{}/", folder.to_lowercase()) };
        let mut entries = Vec::new();
        let mut from = prefix.clone();
        while let Some(rest) = self.first_from(&from).and_then(|file| file.name.strip_prefix(&prefix)) {
            let subfolder = rest.split_once('/').map(|(subfolder, _)| subfolder);
            entries.push(DirEntry { name: subfolder.unwrap_or(rest).into(), is_dir: subfolder.is_some() });
            // `0` is the character after `/`.
            from = subfolder.map_or_else(|| format!("{prefix}{rest}\0"), |subfolder| format!("{prefix}{subfolder}0"));
        }
        entries
    }

    /// Returns the first file whose name is not before this one.
    fn first_from(&self, name: &str) -> Option<&File> {
        self.0.get(self.0.partition_point(|file| *file.name < *name))
    }
}
