//! Some roots as one tree, in which an earlier hides a later. Every search is noted in the job's journal.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Store;
use super::journal::{Question, Scope, digest};
use super::mount::{Asset, Mount};
use super::store::Stack;

#[derive(Clone)]
pub struct FileTree {
    pub(super) store: Arc<Store>,
    pub(super) scope: Scope,
    /// Each with the number of its root.
    mounts: Arc<[(usize, Mount)]>,
}

fn digest_of_list(items: impl Iterator<Item = String>) -> String {
    items.reduce(|a, b| a + "\0" + &b).map(digest).unwrap_or_default()
}

impl FileTree {
    pub fn new(store: &Arc<Store>, top: &Path) -> Self {
        Self::over(store, Scope::of(top))
    }

    pub(super) fn over(store: &Arc<Store>, scope: Scope) -> Self {
        let of_root = |(number, top): (usize, &PathBuf)| {
            let own = Mount::new(store, top);
            if scope.has_archives { own.with_its_archives() } else { vec![own] }
                .into_iter()
                .map(move |mount| (number, mount))
        };
        Self { store: Arc::clone(store), mounts: scope.paths.iter().enumerate().flat_map(of_root).collect(), scope }
    }

    /// Of its first root.
    pub fn path(&self) -> &Path {
        self.scope.paths.first().map_or(Path::new(""), PathBuf::as_path)
    }

    pub(super) fn is_in_archive(&self) -> bool {
        self.mounts.first().is_some_and(|(_, mount)| mount.is_in_archive())
    }

    /// The number of the last root that holds a file, and the file's path in its folder or archive.
    pub(super) fn place_of<'f>(&self, file: &'f Path) -> Option<(usize, &'f Path)> {
        let within =
            self.mounts.iter().filter_map(|(root, mount)| Some((*root, file.strip_prefix(mount.path()).ok()?)));
        within.max_by_key(|&(root, path)| (std::cmp::Reverse(path.components().count()), root))
    }

    fn answer_for(&self, (root, file): &(usize, Asset)) -> String {
        let path = file.path().strip_prefix(&self.scope.paths[*root]).unwrap_or(file.path());
        format!("{root}:{}", path.to_string_lossy().replace('\\', "/"))
    }

    pub fn find(&self, path: &str) -> Option<Asset> {
        let mut mounts = self.mounts.iter().take_while(|(_, mount)| !mount.deletes(path));
        let found = mounts.find_map(|(root, mount)| Some((*root, mount.find(path)?)));
        self.store.note(&self.scope, || {
            (Question::Find(path.to_owned()), found.iter().map(|own| self.answer_for(own)).collect())
        });
        found.map(|(_, file)| file)
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        let has_it = self.mounts.iter().any(|(_, mount)| mount.has_folder(folder));
        self.store
            .note(&self.scope, || (Question::HasFolder(folder.to_owned()), if has_it { "yes" } else { "" }.to_owned()));
        has_it
    }

    /// Those of a folder that have this extension: mount by mount, and within one by name in upper case.
    pub fn files(&self, folder: &str, extension: &str) -> Vec<Asset> {
        let mut seen = BTreeSet::new();
        let all = self
            .mounts
            .iter()
            .flat_map(|(root, mount)| mount.files(folder, extension).into_iter().map(|file| (*root, file)));
        let files = Vec::from_iter(all.filter(|(_, file)| seen.insert(file.name().to_uppercase())));
        let answer = || digest_of_list(files.iter().map(|own| self.answer_for(own)));
        self.store.note(&self.scope, || (Question::Files(folder.to_owned(), extension.to_owned()), answer()));
        files.into_iter().map(|(_, file)| file).collect()
    }

    /// The names of the folders in a folder, in lower case and in the same order.
    pub fn folders(&self, folder: &str) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let names = Vec::from_iter(
            self.mounts.iter().flat_map(|(_, mount)| mount.folders(folder)).filter(|name| seen.insert(name.clone())),
        );
        self.store.note(&self.scope, || (Question::Folders(folder.to_owned()), digest_of_list(names.iter().cloned())));
        names
    }

    /// Each root, with the archives at its top.
    pub(super) fn stacks(&self) -> Vec<(&Path, Arc<Stack>)> {
        let stacks = Vec::from_iter(self.scope.paths.iter().map(|top| (&**top, self.store.stack(top))));
        let state = |(_, stack): &(_, Arc<Stack>)| {
            format!("{}{} ", u8::from(!stack.is_empty()), "!".repeat(stack.iter().filter(|own| own.is_err()).count()))
        };
        self.store.note(&self.scope, || (Question::Archives, stacks.iter().map(state).collect()));
        stacks
    }
}
