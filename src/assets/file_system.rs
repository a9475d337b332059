//! The interface through which every model, texture and archive is read, and its implementation for the disk.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use super::lfs;
use super::path::normalise;
use crate::scene::{Error, Result, limits, memory};

/// A read-only tree of files that models are loaded from.
///
/// An implementation only has to serve paths as they are spelt. polykiln itself matches the names inside a model
/// without regard to letter case, and looks into archives. It assumes that files do not change while a
/// [`Loader`](crate::Loader) uses them.
///
/// A path may be relative, and may contain `.` and `..`.
pub trait FileSystem: Send + Sync {
    /// Returns what is at `path`.
    ///
    /// # Errors
    ///
    /// Fails with [`io::ErrorKind::NotFound`] if nothing is there.
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// Lists a directory, in any order.
    ///
    /// # Errors
    ///
    /// Fails if `path` is not a readable directory.
    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>>;

    /// Opens a file. An archive is opened again for each member that is read, so this should be cheap.
    ///
    /// # Errors
    ///
    /// Fails if `path` is not a readable file.
    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>>;

    /// Returns the directory that relative paths start from. The default is the root.
    fn current_dir(&self) -> PathBuf {
        PathBuf::from("/")
    }
}

/// An open file of a [`FileSystem`]. Every type with [`Read`] and [`Seek`] is one.
pub trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

/// What a [`FileSystem`] has at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metadata {
    /// A regular file.
    File {
        /// The length in bytes.
        len: u64,
    },
    /// A directory.
    Directory,
}

/// An entry of a directory in a [`FileSystem`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DirEntry {
    /// The name, without the directory's path.
    pub name: OsString,
    /// Whether the entry is a directory.
    pub is_dir: bool,
}

/// The operating system's file system. It follows symbolic links.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskFs;

impl FileSystem for DiskFs {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let metadata = std::fs::metadata(path)?;
        if metadata.is_dir() {
            Ok(Metadata::Directory)
        } else if metadata.is_file() {
            Ok(Metadata::File { len: metadata.len() })
        } else {
            // Opening a named pipe would block for ever.
            Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"))
        }
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let describe = |entry: std::fs::DirEntry| DirEntry {
            is_dir: entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir()),
            name: entry.file_name(),
        };
        Ok(std::fs::read_dir(path)?.flatten().map(describe).collect())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>> {
        Ok(Box::new(std::fs::File::open(path)?))
    }

    fn current_dir(&self) -> PathBuf {
        std::env::current_dir().unwrap_or_default()
    }
}

impl dyn FileSystem {
    pub(crate) fn is_file(&self, path: &Path) -> bool {
        matches!(self.metadata(path), Ok(Metadata::File { .. }))
    }

    pub(crate) fn is_dir(&self, path: &Path) -> bool {
        matches!(self.metadata(path), Ok(Metadata::Directory))
    }

    /// Returns an absolute path without `.` or `..`. Links are not followed.
    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        if path.is_absolute() { normalise(path) } else { normalise(&self.current_dir().join(path)) }
    }

    /// Reads at most `max_len` bytes from the start of a file. It fails past the file size limit, or on an LFS pointer.
    pub(crate) fn read_prefix(&self, path: &Path, max_len: usize) -> Result<FilePrefix> {
        let failed = |error| Error::io("read", path, error);
        let Metadata::File { len } = self.metadata(path).map_err(failed)? else {
            return Err(failed(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder, and not a file")));
        };
        let file_len = usize::try_from(len).unwrap_or(usize::MAX);
        let prefix_len = limits::FILE_BYTES.check(file_len.min(max_len)).map_err(|error| error.in_file(path))?;
        let _reservation = memory::reserve(prefix_len, "the file").map_err(|error| error.in_file(path))?;
        let mut bytes = Vec::with_capacity(prefix_len);
        self.open(path).and_then(|file| file.take(prefix_len as u64).read_to_end(&mut bytes)).map_err(failed)?;
        lfs::refuse_pointer(&bytes).map_err(|error| error.in_file(path))?;
        Ok(FilePrefix { bytes, file_len })
    }
}

/// The first bytes of a file or of an archive member.
#[derive(Default)]
pub struct FilePrefix {
    pub bytes: Vec<u8>,
    /// The length of the whole file.
    pub file_len: usize,
}

/// Reads a whole regular file from the disk, within the file size limit.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    <dyn FileSystem>::read_prefix(&DiskFs, path, usize::MAX).map(|prefix| prefix.bytes)
}
