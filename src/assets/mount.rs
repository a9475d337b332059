//! One folder or archive as a case-insensitive tree.
//!
//! Names from a model are matched against listings and never passed to the file system, so they cannot reach outside.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Archive;
use super::members::ArchivePath;
use super::store::Listing;
use super::{CacheValue, Store, path_components};

/// A file that was found. Its path may lead into an archive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Asset(PathBuf);

impl Asset {
    /// Wraps a path that the user gave, which may lie outside the roots.
    pub fn from_path(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn name(&self) -> Cow<'_, str> {
        self.0.file_name().unwrap_or_default().to_string_lossy()
    }

    pub fn stem(&self) -> Cow<'_, str> {
        self.0.file_stem().unwrap_or_default().to_string_lossy()
    }
}

/// A folder, an archive, or a folder inside an archive.
#[derive(Clone)]
pub struct Mount {
    store: Arc<Store>,
    path: PathBuf,
    in_archive: Option<ArchivePath>,
}

impl Mount {
    pub fn new(store: &Arc<Store>, path: &Path) -> Self {
        let load = || Ok(CacheValue::small(store.enclosing_archive(path).ok().flatten()));
        let in_archive = store.cache().get_or_load(path, load).ok().and_then(Arc::unwrap_or_clone);
        Self { store: Arc::clone(store), path: path.to_owned(), in_archive }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_archive(&self) -> bool {
        self.in_archive.is_some()
    }

    /// Returns this mount, followed by the archives at its top in the order in which its game searches them.
    pub fn with_archives(self) -> Vec<Self> {
        let stack = self.store.archive_stack(&self.path);
        let mount = |archive: &Arc<Archive>| Self {
            store: Arc::clone(&self.store),
            path: archive.path().to_owned(),
            in_archive: Some(ArchivePath { archive: Arc::clone(archive), inner: String::new() }),
        };
        std::iter::once(self.clone()).chain(stack.iter().flatten().map(mount)).collect()
    }

    fn listing(&self, folder: &Path) -> Arc<Listing> {
        let Some(ArchivePath { archive, .. }) = &self.in_archive else { return self.store.listing(folder) };
        let inner = folder.strip_prefix(archive.path()).unwrap_or(folder).to_string_lossy().replace('\\', "/");
        archive.listing(&inner).unwrap_or_default()
    }

    /// Returns every file, or every folder, whose path matches the components. An exact match comes first.
    fn resolve(&self, components: &[&str], wants_folder: bool) -> Vec<PathBuf> {
        // A link can make a folder its own child under two spellings, which would double the matches at each level.
        const MAX_MATCHES: usize = 8;
        let mut matches = vec![self.path.clone()];
        for (i, component) in components.iter().enumerate() {
            let key = component.to_uppercase();
            let wants_folder = wants_folder || i + 1 < components.len();
            let mut children = Vec::new();
            for folder in &matches {
                let listing = self.listing(folder);
                let entries = listing.get(&key).into_iter().flatten().filter(|entry| entry.is_dir == wants_folder);
                children.extend(entries.map(|entry| folder.join(&entry.name)));
            }
            children.sort_by_key(|path| path.file_name().is_none_or(|name| name != *component));
            children.truncate(MAX_MATCHES);
            matches = children;
        }
        matches
    }

    fn matching_folders(&self, folder: &str) -> Vec<PathBuf> {
        let Some(components) = path_components(folder) else { return Vec::new() };
        if self.in_archive.as_ref().is_some_and(|found| found.archive.storage().is_some()) {
            // A storage knows the files of a folder, but may not know its subfolders.
            let folder = self.path.join(components.join("/"));
            return Vec::from_iter((!self.listing(&folder).is_empty()).then_some(folder));
        }
        self.resolve(&components, true)
    }

    pub fn find(&self, path: &str) -> Option<Asset> {
        let components = path_components(path).filter(|components| !components.is_empty())?;
        let Some(ArchivePath { archive, inner }) = &self.in_archive else {
            return self.resolve(&components, false).into_iter().next().map(Asset);
        };
        let name = format!("{inner}/{}", components.join("/"));
        let stored_name = archive.stored_name(name.trim_start_matches('/')).filter(|name| !name.contains(':'))?;
        Some(Asset(archive.path().join(&*stored_name)))
    }

    /// Returns whether this is a patch archive that marks the file as deleted.
    pub fn deletes(&self, path: &str) -> bool {
        let Some(ArchivePath { archive, .. }) = &self.in_archive else { return false };
        path_components(path).is_some_and(|components| archive.deletes(&components.join("/")))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        !self.matching_folders(folder).is_empty()
    }

    /// Returns the files of a folder that have this extension, sorted by name in upper case.
    pub fn files(&self, folder: &str, extension: &str) -> Vec<Asset> {
        let suffix = format!(".{}", extension.to_uppercase());
        let mut files = Vec::new();
        for folder in self.matching_folders(folder) {
            let listing = self.listing(&folder);
            let entries = listing.iter().filter(|(key, _)| key.ends_with(&suffix)).flat_map(|(_, entries)| entries);
            files.extend(entries.filter(|entry| !entry.is_dir).map(|entry| Asset(folder.join(&entry.name))));
        }
        files
    }

    /// Returns the names of a folder's subfolders, in lower case.
    pub fn folders(&self, folder: &str) -> Vec<String> {
        let mut names = Vec::new();
        for folder in self.matching_folders(folder) {
            let listing = self.listing(&folder);
            let subfolders = listing.iter().filter(|(_, entries)| entries.iter().any(|entry| entry.is_dir));
            names.extend(subfolders.map(|(key, _)| key.to_lowercase()));
        }
        names
    }
}
