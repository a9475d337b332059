//! CASC, the storage of World of Warcraft since 2014 and of Warcraft III since 2018. It is only read, and only locally.
//!
//! A content key is the MD5 of a file, and an encoded key names its packed form. A file is found in these steps:
//!
//! ```text
//! .build.info -> build config -> the keys of the manifests                   (build)
//! name or file id -> content key     or     name -> encoded keys             (wow_root, named_root, tvfs)
//! content key -> encoded key                                                 (encoding)
//! encoded key -> a place in data.NNN                                         (index)
//! the bytes there -> the file                                                (blte)
//! ```

pub mod blte;
pub mod build;
mod data;
pub mod encoding;
pub mod index;
pub mod lookup3;
mod named_root;
pub mod tvfs;
pub mod wow_root;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::assets::listfile::Listfile;
use crate::assets::{DirEntry, FilePrefix, FileSystem};
use crate::scene::{Error, Result, limits};
use build::{Build, Installation};
use data::Data;
use encoding::Encoding;
use named_root::NamedRoot;
use wow_root::WowRoot;

/// The MD5 of a file.
pub type ContentKey = [u8; 16];
/// The start of the MD5 that names a packed file. Local tables keep no more of it.
pub type EncodedKey = [u8; 9];

/// The user's choices that decide what an installation holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CascOptions {
    /// The game to read, if the installation holds several.
    pub product: Option<String>,
    /// The file that gives World of Warcraft's files their names.
    pub listfile: Option<PathBuf>,
}

/// The tables of one game in an installation.
pub struct Storage {
    data: Data,
    encoding: Encoding,
    root: Root,
}

enum Root {
    Wow { root: WowRoot, listfile: Option<Arc<Listfile>> },
    Named(NamedRoot),
}

/// What a root knows of a file's content.
#[derive(Clone)]
enum Content {
    Whole(ContentKey),
    Spans(Box<[tvfs::Span]>),
}

impl Storage {
    pub fn open(
        file_system: &Arc<dyn FileSystem>,
        installation: &Installation,
        product: Option<&str>,
        listfile: impl FnOnce() -> Result<Option<Arc<Listfile>>>,
    ) -> Result<Self> {
        let build = Build::read(&**file_system, installation, product)?;
        let data = Data::open(file_system, &build.data_folder)?;
        let read_table = |name: &str, key: &EncodedKey| {
            data.read(key, usize::MAX)
                .map(|table| table.bytes)
                .map_err(|error| error.context(format!("its {name} table")))
        };
        // World of Warcraft has a TVFS too, but without names.
        if let Some(key) = build.config.encoded_key("vfs-root").filter(|_| !build.is_wow()) {
            let files = tvfs::read_all(&key, &build.config.manifest_keys(), |key| read_table("TVFS", key))?;
            let files = files.into_iter().map(|file| (file.name, Content::Spans(file.spans)));
            let mut storage = Self { data, encoding: Encoding::default(), root: Root::Named(NamedRoot::default()) };
            storage.root = Root::Named(NamedRoot::new(files, |content| storage.is_downloaded(content)));
            return Ok(storage);
        }
        let lacks = |name: &str| Error::malformed(format!("its build config names no {name} table"));
        let encoding_key = build.config.encoded_key("encoding").ok_or_else(|| lacks("encoding"))?;
        let encoding = Encoding::read(|len| Ok(data.read(&encoding_key, len)?.bytes));
        let encoding = encoding.map_err(|error| error.context("its encoding table"))?;
        let mut storage = Self { data, encoding, root: Root::Named(NamedRoot::default()) };
        let root_key = build.config.content_key("root").ok_or_else(|| lacks("root"))?;
        let in_root = |error: Error| error.context("its root table");
        let table = storage.read_content(&Content::Whole(root_key), usize::MAX).map_err(in_root)?.bytes;
        storage.root = if !build.is_wow() && named_root::is_text(&table) {
            Root::Named(NamedRoot::new(named_root::parse_text(&table), |content| storage.is_downloaded(content)))
        } else {
            Root::Wow { root: WowRoot::parse(table, &build.tags).map_err(in_root)?, listfile: listfile()? }
        };
        Ok(storage)
    }

    /// Returns the memory that the tables take.
    pub fn bytes(&self) -> usize {
        let root = match &self.root {
            Root::Wow { root, .. } => root.bytes(),
            Root::Named(root) => root.bytes(),
        };
        self.data.bytes() + self.encoding.bytes() + root
    }

    /// Returns whether the game has a file, downloaded or not.
    pub fn contains(&self, name: &str) -> bool {
        self.content_of(name).is_some()
    }

    fn content_of(&self, name: &str) -> Option<Content> {
        match &self.root {
            Root::Named(root) => root.find(name).cloned(),
            Root::Wow { root, listfile } => {
                let by_listfile = || listfile.as_ref()?.id(name).filter(|&id| root.content_keys(id).next().is_some());
                self.content_with_id(root, file_id(name).or_else(by_listfile).or_else(|| root.id_of(name))?)
            }
        }
    }

    /// Of the variants of a file, an installation has only those of its own locale, so one that is there is preferred.
    fn content_with_id(&self, root: &WowRoot, id: u32) -> Option<Content> {
        let mut variants = root.content_keys(id).map(Content::Whole).peekable();
        let first = variants.peek().cloned();
        variants.find(|content| self.is_downloaded(content)).or(first)
    }

    fn is_downloaded(&self, content: &Content) -> bool {
        match content {
            Content::Whole(key) => {
                self.encoding.find(key).is_some_and(|entry| entry.keys().any(|key| self.data.has(&key)))
            }
            Content::Spans(spans) => spans.iter().all(|span| self.data.has(&span.key)),
        }
    }

    /// Returns a text that changes with a file's content, without reading the file. It is `None` unless the file is there.
    pub fn fingerprint(&self, name: &str) -> Option<String> {
        let hex = |key: &[u8]| String::from_iter(key.iter().map(|byte| format!("{byte:02x}")));
        Some(match self.content_of(name).filter(|content| self.is_downloaded(content))? {
            Content::Whole(key) => hex(&key),
            Content::Spans(spans) => spans.iter().map(|span| hex(&span.key)).collect(),
        })
    }

    /// Reads the first `len` bytes of a file, and possibly more.
    pub fn read_prefix(&self, name: &str, len: usize) -> Result<FilePrefix> {
        let content = self.content_of(name).ok_or_else(|| {
            let needs_listfile = matches!(self.root, Root::Wow { listfile: None, .. }) && file_id(name).is_none();
            let advice =
                if needs_listfile { ", or the game has no name for it: give --set wow.listfile=FILE" } else { "" };
            Error::not_found(format!("this file is not in this game{advice}"))
        })?;
        self.read_content(&content, len)
    }

    fn read_content(&self, content: &Content, len: usize) -> Result<FilePrefix> {
        match content {
            Content::Whole(key) => {
                let entry = self.encoding.find(key).ok_or_else(data::not_downloaded)?;
                let key = entry.keys().find(|key| self.data.has(key)).ok_or_else(data::not_downloaded)?;
                self.data.read(&key, len)
            }
            Content::Spans(spans) => {
                let file_len = limits::FILE_BYTES.check(spans.iter().map(|span| span.len as usize).sum())?;
                let mut bytes = Vec::new();
                for span in spans {
                    if bytes.len() >= len {
                        break;
                    }
                    let mut part = self.data.read(&span.key, len - bytes.len())?.bytes;
                    part.truncate(span.len as usize);
                    bytes.append(&mut part);
                }
                Ok(FilePrefix { bytes, file_len })
            }
        }
    }

    /// Returns whether the game has no names of its own for its files.
    pub fn needs_listfile(&self) -> bool {
        matches!(self.root, Root::Wow { .. })
    }

    /// Returns the names of the downloaded files that `is_wanted` accepts. A file that no listfile names has its id.
    pub fn names(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let is_there = |name: &String| {
            is_wanted(name) && self.content_of(name).is_some_and(|content| self.is_downloaded(&content))
        };
        match &self.root {
            Root::Named(root) => root.names().filter(is_there).collect(),
            Root::Wow { root, listfile } => {
                let is_listed = |id: &u32| listfile.as_ref().is_some_and(|listfile| listfile.may_name(*id));
                let unlisted = root.ids().into_iter().filter(|id| !is_listed(id)).map(|id| id.to_string());
                listfile.iter().flat_map(|listfile| listfile.paths()).chain(unlisted).filter(is_there).collect()
            }
        }
    }

    /// Returns the entries of a folder. Of World of Warcraft's folders, only the files are known, from the listfile.
    pub fn entries_of(&self, folder: &str) -> Vec<DirEntry> {
        match &self.root {
            Root::Named(root) => root.entries_of(folder),
            Root::Wow { listfile, .. } => {
                let paths =
                    listfile.iter().flat_map(|listfile| listfile.paths_in(folder)).filter(|path| self.contains(path));
                paths
                    .filter_map(|path| Some(DirEntry { name: Path::new(&path).file_name()?.into(), is_dir: false }))
                    .collect()
            }
        }
    }
}

/// Returns the file id that a name such as `125942` or `125942.m2` stands for.
pub fn file_id(name: &str) -> Option<u32> {
    let stem = name.split('.').next().filter(|stem| stem.bytes().all(|byte| byte.is_ascii_digit()))?;
    stem.parse().ok().filter(|_| !name.contains('/'))
}

/// Parses the first bytes of a key from hex digits.
fn parse_key<const N: usize>(hex: &str) -> Option<[u8; N]> {
    let byte = |index: usize| u8::from_str_radix(hex.get(2 * index..2 * index + 2)?, 16).ok();
    (0..N).map(byte).collect::<Option<Vec<_>>>()?.try_into().ok()
}
