//! Several roots merged into one tree, in which an earlier root hides a later one. Every lookup is recorded.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::Store;
use super::journal::{Lookup, SearchScope, digest, yes_or_empty};
use super::members::ArchiveStack;
use super::mount::{Asset, Mount};

/// A case-insensitive view of one or more folders and archives.
#[derive(Clone)]
pub struct FileTree {
    pub(super) store: Arc<Store>,
    pub(super) scope: SearchScope,
    mounts: Arc<[RootMount]>,
}

/// A mount, and the index of the root that it belongs to.
struct RootMount {
    root: usize,
    mount: Mount,
}

/// A root and the archives at its top.
pub(super) struct RootArchives<'a> {
    pub root: &'a Path,
    pub archives: Arc<ArchiveStack>,
}

/// Where in a tree a file lies.
pub struct FileLocation<'a> {
    /// The root that holds the file.
    pub root: &'a Path,
    /// The file's path within that root, or within one of the root's archives.
    pub relative: &'a Path,
}

/// Returns what the journal records for a list: its digest, or an empty string for an empty list.
fn list_answer(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { digest(items.join("\0")) }
}

impl FileTree {
    /// Creates a tree of one folder or archive, without the archives that it contains.
    pub fn new(store: &Arc<Store>, root: &Path) -> Self {
        Self::of_scope(store, SearchScope::of(root))
    }

    pub(super) fn of_scope(store: &Arc<Store>, scope: SearchScope) -> Self {
        let mut mounts = Vec::new();
        for (root, path) in scope.paths.iter().enumerate() {
            let top = Mount::new(store, path);
            let of_root = if scope.has_archives { top.with_archives() } else { vec![top] };
            mounts.extend(of_root.into_iter().map(|mount| RootMount { root, mount }));
        }
        Self { store: Arc::clone(store), scope, mounts: mounts.into() }
    }

    /// Returns the path of the first root.
    pub fn path(&self) -> &Path {
        self.scope.first_path()
    }

    pub(super) fn is_in_archive(&self) -> bool {
        self.mounts.first().is_some_and(|first| first.mount.is_in_archive())
    }

    /// Returns where a file lies. Of several roots that hold it, the innermost wins, and then the last.
    pub(super) fn locate<'a>(&'a self, file: &'a Path) -> Option<FileLocation<'a>> {
        let holders = self.mounts.iter().filter_map(|RootMount { root, mount }| {
            Some(FileLocation { root: &self.scope.paths[*root], relative: file.strip_prefix(mount.path()).ok()? })
        });
        holders.max_by_key(|location| Reverse(location.relative.components().count()))
    }

    /// Returns what the journal records for a file: the index of its root, and its path from there.
    fn file_answer(&self, root: usize, file: &Asset) -> String {
        let path = file.path().strip_prefix(&self.scope.paths[root]).unwrap_or(file.path());
        format!("{root}:{}", path.to_string_lossy().replace('\\', "/"))
    }

    pub fn find(&self, path: &str) -> Option<Asset> {
        let mut searched = self.mounts.iter().take_while(|entry| !entry.mount.deletes(path));
        let found = searched.find_map(|RootMount { root, mount }| Some((*root, mount.find(path)?)));
        let answer = || found.as_ref().map(|(root, file)| self.file_answer(*root, file)).unwrap_or_default();
        self.store.record(&self.scope, || Lookup::Find(path.to_owned()), answer);
        found.map(|(_, file)| file)
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        let exists = self.mounts.iter().any(|entry| entry.mount.has_folder(folder));
        self.store.record(&self.scope, || Lookup::HasFolder(folder.to_owned()), || yes_or_empty(exists));
        exists
    }

    /// Returns the files of a folder that have this extension: mount by mount, and within each by name in upper case.
    pub fn files(&self, folder: &str, extension: &str) -> Vec<Asset> {
        let mut seen = BTreeSet::new();
        let mut files = Vec::new();
        let mut roots = Vec::new();
        for RootMount { root, mount } in self.mounts.iter() {
            for file in mount.files(folder, extension) {
                if seen.insert(file.name().to_uppercase()) {
                    files.push(file);
                    roots.push(*root);
                }
            }
        }
        let answers = roots.iter().zip(&files).map(|(&root, file)| self.file_answer(root, file));
        let lookup = || Lookup::Files(folder.to_owned(), extension.to_owned());
        self.store.record(&self.scope, lookup, || list_answer(&Vec::from_iter(answers)));
        files
    }

    /// Returns the names of a folder's subfolders in lower case, in the same order as [`FileTree::files`].
    pub fn folders(&self, folder: &str) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let mut names: Vec<_> = self.mounts.iter().flat_map(|entry| entry.mount.folders(folder)).collect();
        names.retain(|name| seen.insert(name.clone()));
        self.store.record(&self.scope, || Lookup::Folders(folder.to_owned()), || list_answer(&names));
        names
    }

    pub(super) fn root_archives(&self) -> Vec<RootArchives<'_>> {
        let roots = self.scope.paths.iter();
        let all: Vec<_> = roots.map(|root| RootArchives { root, archives: self.store.archive_stack(root) }).collect();
        let summarise = |RootArchives { archives, .. }: &RootArchives<'_>| {
            let damaged = archives.iter().filter(|archive| archive.is_err()).count();
            format!("{}{} ", u8::from(!archives.is_empty()), "!".repeat(damaged))
        };
        self.store.record(&self.scope, || Lookup::Archives, || all.iter().map(summarise).collect());
        all
    }
}
