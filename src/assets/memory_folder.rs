//! Files in memory that appear as one more folder on the disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{DirEntry, DiskFs, FileSystem, MemoryFs, Metadata, ReadSeek, memory_fs};

const MOUNT_PREFIX: &str = "/<memory-";
const MOUNT_SUFFIX: &str = ">";

/// The disk, with a [`MemoryFs`] mounted at a path such as `/<memory-1>`.
///
/// No two have the same mount point, so they can share a cache with each other and with the disk.
#[derive(Clone)]
pub struct MemoryFolder {
    mount_point: PathBuf,
    files: Arc<MemoryFs>,
}

impl MemoryFolder {
    pub fn new(files: MemoryFs) -> Self {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        Self { mount_point: format!("{MOUNT_PREFIX}{number}{MOUNT_SUFFIX}").into(), files: Arc::new(files) }
    }

    pub fn is_mount_point(path: &Path) -> bool {
        let number = path.to_str().and_then(|path| path.strip_prefix(MOUNT_PREFIX)?.strip_suffix(MOUNT_SUFFIX));
        number.is_some_and(|number| number.parse::<u64>().is_ok())
    }

    pub fn mount_point(&self) -> &Path {
        &self.mount_point
    }

    /// Returns the path of a name in the folder.
    pub fn path_of(&self, name: &Path) -> PathBuf {
        self.mount_point.components().chain(memory_fs::key(name).components()).collect()
    }

    /// Returns the path of a relative name, if the folder has such a file or folder.
    pub fn find(&self, name: &Path) -> Option<PathBuf> {
        (name.is_relative() && !name.starts_with("..") && self.files.metadata(name).is_ok()).then(|| self.path_of(name))
    }

    /// Returns the name of a path in the folder, or `None` for a path on the disk.
    pub fn name_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(&self.mount_point).ok()
    }
}

impl FileSystem for MemoryFolder {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.name_of(path).map_or_else(|| DiskFs.metadata(path), |name| self.files.metadata(name))
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        self.name_of(path).map_or_else(|| DiskFs.read_dir(path), |name| self.files.read_dir(name))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>> {
        self.name_of(path).map_or_else(|| DiskFs.open(path), |name| self.files.open(name))
    }

    fn current_dir(&self) -> PathBuf {
        DiskFs.current_dir()
    }
}
