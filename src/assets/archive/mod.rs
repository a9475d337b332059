//! Game archives, presented as folders. Only an archive's index is kept in memory; members are read on demand.

pub mod casc;
mod hpi;
pub mod hpi_chunk;
mod hpi_directory;
pub mod mpq;
mod search_order;
pub mod spring;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{Read, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::store::{Listing, listing_of};
use super::{DirEntry, FilePrefix, FileSystem, MemoryFs, ReadSeek, has_extension, lfs};
use crate::scene::{Error, Result, limits};
pub use search_order::{LOCALES, marks_installed_game, precedence};

/// Returns whether a file starts like an archive.
pub fn has_signature(head: &[u8]) -> bool {
    mpq::has_signature(head) || hpi::has_signature(head)
}

/// Returns whether a file is named like an archive.
///
/// The name matters because protected maps corrupt their signature, and a damaged archive must still be reported.
pub fn has_archive_extension(path: &Path) -> bool {
    has_extension(path, mpq::EXTENSIONS)
        || has_extension(path, hpi::EXTENSIONS)
        || has_extension(path, spring::EXTENSIONS)
}

/// Returns whether a file is named like a Warcraft III map, which may be a member of a campaign.
pub fn is_map(path: &Path) -> bool {
    has_extension(path, mpq::MAP_EXTENSIONS)
}

/// Returns whether a folder is named like one of Warcraft III's layers.
pub fn is_layer(path: &Path) -> bool {
    has_extension(path, &["w3mod"])
}

/// An indexed MPQ, HPI or Spring archive, or the CASC storage of an installed game.
pub struct Archive {
    file_system: Arc<dyn FileSystem>,
    path: PathBuf,
    index: Index,
    /// The archive that holds this one, as a campaign holds its maps.
    outer: Option<Arc<Archive>>,
    /// The listing of each folder, by its path in upper case.
    folders: OnceLock<BTreeMap<String, Arc<Listing>>>,
}

enum Index {
    Mpq(mpq::Index),
    Hpi(hpi::Index),
    Spring(spring::Index),
    Casc(casc::Storage),
}

/// An archive's file, open for one operation. A game may have more archives than a process can keep open.
pub struct ArchiveFile<'a> {
    path: &'a Path,
    reader: RefCell<Box<dyn ReadSeek + 'a>>,
}

impl<'a> ArchiveFile<'a> {
    fn open(file_system: &'a dyn FileSystem, path: &'a Path) -> Result<Self> {
        let reader = file_system.open(path).map_err(|error| Error::io("read", path, error))?;
        Ok(Self { path, reader: RefCell::new(reader) })
    }

    /// Reads `len` bytes at `offset`, or fewer if the file ends first.
    fn bytes(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        // The length comes from the file, so it is not trusted with a large allocation.
        const MAX_RESERVED: usize = 1 << 20;
        let mut bytes = Vec::with_capacity(len.min(MAX_RESERVED));
        let mut reader = self.reader.borrow_mut();
        let failed = |error| Error::io("read", self.path, error);
        reader.seek(SeekFrom::Start(offset)).map_err(failed)?;
        reader.by_ref().take(len as u64).read_to_end(&mut bytes).map_err(failed)?;
        Ok(bytes)
    }
}

impl Archive {
    /// Reads an archive's index. Use [`Store::archive`](super::Store::archive) to share it.
    pub(super) fn open(file_system: &Arc<dyn FileSystem>, path: &Path) -> Result<Self> {
        const HEAD_BYTES: usize = 32;
        let file = ArchiveFile::open(&**file_system, path)?;
        let head = file.bytes(0, HEAD_BYTES)?;
        lfs::refuse_pointer(&head).map_err(|error| error.in_file(path))?;
        let is_hpi = hpi::has_signature(&head) || has_extension(path, hpi::EXTENSIONS) && !mpq::has_signature(&head);
        let index = if has_extension(path, spring::EXTENSIONS) {
            spring::Index::read(&**file_system, path).map(Index::Spring)
        } else if is_hpi {
            hpi::Index::read(&file).map(Index::Hpi)
        } else {
            mpq::Index::read(&file).map(Index::Mpq)
        };
        Ok(Self::new(file_system, path, index.map_err(|error| error.in_file(path))?))
    }

    /// Reads the index of a member of another archive, whose bytes stay in memory.
    pub(super) fn open_nested(outer: Arc<Self>, path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let mut files = MemoryFs::new();
        files.insert(path, bytes);
        Ok(Self { outer: Some(outer), ..Self::open(&(Arc::new(files) as _), path)? })
    }

    /// Presents a storage as the archive at its installation's folder.
    pub(super) fn of_storage(file_system: &Arc<dyn FileSystem>, folder: &Path, storage: casc::Storage) -> Self {
        Self::new(file_system, folder, Index::Casc(storage))
    }

    fn new(file_system: &Arc<dyn FileSystem>, path: &Path, index: Index) -> Self {
        let file_system = Arc::clone(file_system);
        Self { file_system, path: path.to_owned(), index, outer: None, folders: OnceLock::new() }
    }

    fn open_file(&self) -> Result<ArchiveFile<'_>> {
        ArchiveFile::open(&*self.file_system, &self.path)
    }

    /// Estimates the memory that the index takes, with its names and folders.
    pub(super) fn index_bytes(&self) -> usize {
        const BYTES_PER_MEMBER: usize = 256;
        match &self.index {
            Index::Mpq(index) => index.member_count() * BYTES_PER_MEMBER,
            Index::Hpi(index) => index.member_count() * BYTES_PER_MEMBER,
            Index::Spring(index) => index.member_count() * BYTES_PER_MEMBER,
            Index::Casc(storage) => storage.bytes(),
        }
    }

    pub(super) fn outer(&self) -> Option<&Arc<Self>> {
        self.outer.as_ref()
    }

    pub fn storage(&self) -> Option<&casc::Storage> {
        if let Index::Casc(storage) = &self.index { Some(storage) } else { None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns a member's name as the archive spells it, if it has that member. An MPQ stores only hashes of names.
    ///
    /// The names of a storage are in lower case.
    pub(super) fn stored_name<'a>(&'a self, name: &'a str) -> Option<Cow<'a, str>> {
        match &self.index {
            Index::Mpq(index) => index.contains(name).then_some(name.into()),
            Index::Hpi(index) => index.stored_name(name).map(Cow::from),
            Index::Spring(index) => index.stored_name(name).map(Cow::from),
            Index::Casc(storage) => storage.contains(name).then(|| name.to_ascii_lowercase().into()),
        }
    }

    /// Returns whether this is a patch archive that marks the member as deleted.
    pub(super) fn deletes(&self, name: &str) -> bool {
        matches!(&self.index, Index::Mpq(index) if index.deletes(name))
    }

    /// Returns whether a member holds only the changes to its version in another archive.
    pub(super) fn is_patch(&self, name: &str) -> bool {
        matches!(&self.index, Index::Mpq(index) if index.is_patch(name))
    }

    /// Reads the first `len` bytes of a member as it is stored, and possibly more.
    pub fn read_prefix(&self, name: &str, len: usize) -> Result<FilePrefix> {
        let member = match &self.index {
            Index::Mpq(index) => index.read_prefix(&self.open_file()?, name, len),
            Index::Hpi(index) => index.read_prefix(&self.open_file()?, name, len),
            Index::Spring(index) => index.read_prefix(&*self.file_system, &self.path, name, len),
            Index::Casc(storage) => Some(storage.read_prefix(name, len)),
        };
        let member = member.ok_or_else(|| Error::not_found("the archive has no such member"))??;
        lfs::refuse_pointer(&member.bytes)?;
        Ok(member)
    }

    /// Returns a name for every member, with forward slashes. No name leads out of the archive.
    pub fn names(&self) -> Vec<String> {
        self.names_where(|_| true)
    }

    /// Returns some of the [names](Archive::names). A storage has millions, which are not all held at once.
    pub fn names_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let mut names = match &self.index {
            Index::Mpq(index) => self.open_file().map(|file| index.names(&file)).unwrap_or_default(),
            Index::Hpi(index) => index.names(),
            Index::Spring(index) => index.names(),
            Index::Casc(storage) => return storage.names(is_wanted),
        };
        names.retain(|name| is_wanted(name));
        names
    }

    /// Returns whether [`Archive::names`] made this name up, for a member that the archive does not list.
    pub fn is_unnamed(&self, name: &str) -> bool {
        let is_file_id = self.storage().is_some() && casc::file_id(name).is_some();
        (is_file_id || name.starts_with(mpq::UNNAMED_FOLDER)) && !name.contains('.')
    }

    pub(super) fn listing(&self, folder: &str) -> Option<Arc<Listing>> {
        if let Some(storage) = self.storage() {
            return Some(Arc::new(listing_of(storage.entries_of(folder))));
        }
        self.folders.get_or_init(|| list_folders(&self.names())).get(&folder.to_uppercase()).cloned()
    }
}

/// Returns whether a member's name is within the limits, and stays inside the archive when used as a path.
pub(super) fn is_safe_name(name: &str) -> bool {
    let is_normal = |component: &str| !matches!(component, "" | "." | "..") && !component.contains([':', '\\']);
    name.len() <= limits::NAME_BYTES.max
        && name.matches('/').count() <= limits::FOLDER_DEPTH.max
        && name.split('/').all(is_normal)
}

/// Builds the listing of every folder that the members' names imply.
fn list_folders(names: &[String]) -> BTreeMap<String, Arc<Listing>> {
    let mut folders = BTreeMap::<String, Listing>::new();
    for name in names {
        // Add the member and then each of its ancestors, until one is listed already.
        let mut path = name.as_str();
        let mut is_dir = false;
        while !path.is_empty() && (is_dir || folders.len() < limits::FOLDERS.max) {
            let (parent, child) = path.rsplit_once('/').unwrap_or(("", path));
            let entries = folders.entry(parent.to_uppercase()).or_default().entry(child.to_uppercase()).or_default();
            if entries.iter().any(|entry| entry.is_dir == is_dir) {
                break;
            }
            entries.push(DirEntry { name: child.into(), is_dir });
            path = parent;
            is_dir = true;
        }
    }
    folders.into_iter().map(|(path, listing)| (path, Arc::new(listing))).collect()
}
