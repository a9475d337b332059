//! A file system in memory.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::path::normalise;
use super::{DirEntry, FileSystem, Metadata, ReadSeek};

/// A [`FileSystem`] of files held in memory. Its directories are implied by the paths of its files.
///
/// Paths start from its root, with or without a leading slash, and may use either kind of slash. A clone shares the
/// contents of the files.
#[derive(Clone, Default)]
pub struct MemoryFs {
    files: BTreeMap<PathBuf, Arc<Vec<u8>>>,
}

impl MemoryFs {
    /// Creates an empty file system.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, replacing any file with the same path.
    pub fn insert(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) {
        self.files.insert(key(path.as_ref()), Arc::new(contents.into()));
    }

    /// Returns the paths of all files below a directory, relative to it and in order.
    fn files_below<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = &'a Path> {
        let later = self.files.range::<Path, _>((Bound::Excluded(directory), Bound::Unbounded));
        later.map_while(move |(path, _)| path.strip_prefix(directory).ok())
    }
}

/// Returns the one spelling under which a path is stored.
pub(super) fn key(path: &Path) -> PathBuf {
    let path = normalise(Path::new(&path.to_string_lossy().replace('\\', "/")));
    path.components().filter(|component| matches!(component, Component::Normal(_))).collect()
}

fn not_found() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "No such file or directory")
}

impl FileSystem for MemoryFs {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let path = key(path);
        if let Some(contents) = self.files.get(&path) {
            Ok(Metadata::File { len: contents.len() as u64 })
        } else if path.as_os_str().is_empty() || self.files_below(&path).next().is_some() {
            Ok(Metadata::Directory)
        } else {
            Err(not_found())
        }
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        if self.metadata(path)? != Metadata::Directory {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let child_towards = |file: &Path| {
            let mut names = file.iter();
            Some(DirEntry { name: names.next()?.to_owned(), is_dir: names.next().is_some() })
        };
        let mut entries: Vec<_> = self.files_below(&key(path)).filter_map(child_towards).collect();
        entries.dedup();
        Ok(entries)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>> {
        let contents = self.files.get(&key(path)).ok_or_else(not_found)?;
        Ok(Box::new(io::Cursor::new(contents.as_slice())))
    }
}

impl<P: AsRef<Path>, C: Into<Vec<u8>>> FromIterator<(P, C)> for MemoryFs {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        let mut file_system = Self::new();
        for (path, contents) in files {
            file_system.insert(path, contents);
        }
        file_system
    }
}

impl fmt::Debug for MemoryFs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryFs").field("files", &self.files.keys()).finish()
    }
}
