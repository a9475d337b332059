//! The part of a [`Store`] that opens archives, finds the one that a path leads into, and reads its members.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::casc::Storage;
use super::archive::casc::build::Installation;
use super::archive::mpq::patch::Patch;
use super::archive::{self, Archive};
use super::journal::{Lookup, SearchScope, yes_or_empty};
use super::listfile::Listfile;
use super::mount::Mount;
use super::path::{ancestors, parent_dir};
use super::{CacheValue, FilePrefix, Metadata, Store};
use crate::scene::{Deadline, Error, Result};

/// The archives that go with a folder, in the order in which its game searches them.
pub type ArchiveStack = Vec<Result<Arc<Archive>>>;

/// A folder or a member inside an archive.
#[derive(Clone)]
pub struct ArchivePath {
    pub archive: Arc<Archive>,
    /// The path within the archive, with forward slashes. It is empty for the archive's root.
    pub inner: String,
}

impl Store {
    /// Returns whether a folder is a game that keeps its files in CASC storage.
    pub fn is_installation(&self, folder: &Path) -> bool {
        Installation::at(self.file_system(), folder).is_some()
    }

    /// Returns the file or the installation that a path leads into, as if into a folder. It opens nothing.
    pub fn container_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let mut existing =
            ancestors(path).skip_while(|ancestor| self.file_system().metadata(ancestor).is_err()).peekable();
        let nearest = *existing.peek()?;
        match self.file_system().metadata(nearest).ok()? {
            Metadata::File { .. } => Some(nearest),
            Metadata::Directory if nearest == path => None,
            Metadata::Directory => existing.find(|folder| self.is_installation(folder)),
        }
    }

    /// Opens the innermost archive that the path of a folder leads into.
    pub(super) fn enclosing_archive(&self, path: &Path) -> Result<Option<ArchivePath>> {
        self.container_of(path).map(|container| self.descend(container, path, path)).transpose()
    }

    /// Opens the archive that the path of a file leads into. A map is then a member of its campaign.
    pub(super) fn member_at(&self, path: &Path) -> Result<Option<ArchivePath>> {
        let folder = path.parent().unwrap_or(path);
        self.container_of(path).map(|container| self.descend(container, folder, path)).transpose()
    }

    /// Opens a container, or the map in it that `folder` leads into, and returns `path` within that.
    fn descend(&self, container: &Path, folder: &Path, path: &Path) -> Result<ArchivePath> {
        let below = |top: &Path, path: &Path| {
            Vec::from_iter(path.strip_prefix(top).unwrap_or(path).iter().map(|name| name.to_string_lossy())).join("/")
        };
        let outer = self.archive(container)?;
        let is_nested = |map: &&Path| archive::is_map(map) && outer.stored_name(&below(container, map)).is_some();
        let Some(map) = folder.ancestors().take_while(|&ancestor| ancestor != container).filter(is_nested).last()
        else {
            return Ok(ArchivePath { inner: below(container, path), archive: outer });
        };
        let load = || {
            let bytes =
                self.read_member(&outer, &below(container, map), usize::MAX).map_err(|error| error.in_file(map))?.bytes;
            let file_len = bytes.len();
            let archive = Archive::open_nested(Arc::clone(&outer), map, bytes)?;
            Ok(CacheValue { bytes: file_len + archive.index_bytes(), value: archive })
        };
        Ok(ArchivePath { archive: self.cache().get_or_load(map, load)?, inner: below(map, path) })
    }

    /// Returns an archive or an installation's storage, reading its index only the first time.
    pub fn archive(&self, path: &Path) -> Result<Arc<Archive>> {
        if archive::is_map(path) && self.container_of(path).is_some_and(|container| container != path) {
            let nested = self.enclosing_archive(path)?.filter(|found| found.inner.is_empty());
            return Ok(nested.ok_or_else(|| Error::not_found("the archive has no such map").in_file(path))?.archive);
        }
        self.cache().get_or_load(path, || {
            let archive = match Installation::at(self.file_system(), path) {
                Some(installation) => self.open_storage(path, &installation).map_err(|error| error.in_file(path))?,
                None => Archive::open(self.shared_file_system(), path)?,
            };
            Ok(CacheValue { bytes: archive.index_bytes(), value: archive })
        })
    }

    fn open_storage(&self, folder: &Path, installation: &Installation) -> Result<Archive> {
        let options = self.casc_options();
        // The storage is for all jobs, so the deadline of the first must not cut it short.
        let untimed = self.with_deadline(Deadline::default());
        let listfile = || options.listfile.as_ref().map(|file| untimed.decoded(file, Listfile::parse)).transpose();
        let storage = Storage::open(self.shared_file_system(), installation, options.product.as_deref(), listfile)?;
        Ok(Archive::of_storage(self.shared_file_system(), folder, storage))
    }

    /// Reads the first `len` bytes of a member, and possibly more. A patch is applied to what it overrides.
    pub fn read_member(&self, archive: &Archive, name: &str, len: usize) -> Result<FilePrefix> {
        if !archive.is_patch(name) {
            return archive.read_prefix(name, len);
        }
        let siblings = self.archives_in(&parent_dir(archive.path()));
        let oldest_first = siblings.iter().flatten().rev();
        let overridden = oldest_first.take_while(|sibling| sibling.path().file_name() != archive.path().file_name());
        let read_version = |archive: &Archive, earlier: &[Vec<u8>]| {
            let stored = archive.read_prefix(name, usize::MAX)?.bytes;
            if archive.is_patch(name) { Patch::parse(&stored)?.apply(earlier) } else { Ok(stored) }
        };
        let mut versions = Vec::new();
        for sibling in overridden.filter(|sibling| sibling.stored_name(name).is_some()) {
            // A later patch may skip over a version, so one that cannot be made is not yet a failure.
            versions.extend(self.note_shortage(read_version(sibling, &versions)).ok());
        }
        let bytes = read_version(archive, &versions)?;
        Ok(FilePrefix { file_len: bytes.len(), bytes })
    }

    /// Returns the key by which an installation knows the content of one of its files, without reading the file.
    pub fn content_key(&self, path: &Path) -> Option<String> {
        let installation = self.container_of(path).filter(|container| self.file_system().is_dir(container))?;
        let ArchivePath { archive, inner } = self.descend(installation, path.parent()?, path).ok()?;
        archive.storage()?.fingerprint(&inner)
    }

    /// Returns the archives that a game in this folder would mount. For a map in a campaign, that is the campaign.
    pub(super) fn archive_stack(&self, folder: &Path) -> Arc<ArchiveStack> {
        let load = || {
            let mut stack = self.archives_in(folder);
            stack.extend(self.locale_archives_in(folder));
            // World of Warcraft keeps its archives in a subfolder.
            for data in self.listing(folder).get("DATA").into_iter().flatten() {
                let data = folder.join(&data.name);
                stack.extend(self.archives_in(&data).into_iter().chain(self.locale_archives_in(&data)));
            }
            if self.is_installation(folder) {
                stack.push(self.archive(folder));
            } else if archive::is_map(folder) {
                stack.extend(self.archive(folder).ok().and_then(|map| map.outer().cloned()).map(Ok));
            }
            Ok(CacheValue::small(stack))
        };
        self.cache().get_or_load(folder, load).unwrap_or_default()
    }

    fn archives_in(&self, folder: &Path) -> ArchiveStack {
        let listing = self.listing(folder);
        let by_precedence: BTreeMap<_, _> =
            listing.iter().filter_map(|(name, entries)| Some((archive::precedence(name)?, entries))).collect();
        let files = by_precedence.into_values().flatten().filter(|entry| !entry.is_dir);
        files.map(|entry| self.archive(&folder.join(&entry.name))).collect()
    }

    /// Returns the archives of World of Warcraft's first locale in a folder, such as `enUS`. They hold its tables.
    fn locale_archives_in(&self, data: &Path) -> ArchiveStack {
        let listing = self.listing(data);
        let named_like_locales = listing.iter().filter(|(name, _)| archive::LOCALES.contains(&name.as_str()));
        let folders = named_like_locales.flat_map(|(_, entries)| entries).map(|entry| data.join(&entry.name));
        folders.map(|folder| self.archives_in(&folder)).find(|stack| !stack.is_empty()).unwrap_or_default()
    }

    /// Returns the folder of the installed game that mounts an archive, if there is one.
    pub(super) fn game_of(&self, archive: &Path) -> Option<PathBuf> {
        archive::precedence(&archive.file_name()?.to_string_lossy().to_uppercase())?;
        let folder = parent_dir(archive);
        let is_in_game = self.file_system().is_file(archive)
            && self.listing(&folder).keys().any(|name| archive::marks_installed_game(name));
        self.record(&SearchScope::of(archive), || Lookup::Game, || yes_or_empty(is_in_game));
        is_in_game.then_some(folder)
    }

    /// Returns whether an installed game would take this member of one of its archives from somewhere else.
    pub fn is_overridden(self: &Arc<Self>, archive: &Path, member: &str) -> bool {
        let Some(game) = self.game_of(archive) else { return false };
        let mounts = Mount::new(self, &game).with_archives();
        let winner = mounts.iter().find(|mount| mount.deletes(member) || mount.find(member).is_some());
        winner.is_some_and(|mount| !mount.is_in_archive() || mount.path().file_name() != archive.file_name())
    }
}
