//! One folder or archive as a case-blind tree. Names are matched against listings and never handed to the
//! operating system, so no path in a model can reach outside.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Store;
use super::archive::Archive;
use super::store::Listing;

/// A file that was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Asset(PathBuf);

impl Asset {
    /// A file that the user named, which may lie anywhere.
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

#[derive(Clone)]
pub struct Mount {
    store: Arc<Store>,
    top: PathBuf,
    /// The archive that the top is or lies in, and the top as a folder in it.
    archive: Option<(Arc<Archive>, String)>,
}

/// The names along a path, or `None` if it climbs above its start.
pub fn path_components(path: &str) -> Option<Vec<&str>> {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            name => steps.push(name),
        }
    }
    Some(steps)
}

impl Mount {
    pub fn new(store: &Arc<Store>, top: &Path) -> Self {
        let archive = store.once(top, || Ok((store.archive_around(top).and_then(Result::ok), 0)));
        Self { store: Arc::clone(store), top: top.to_owned(), archive: archive.ok().and_then(Arc::unwrap_or_clone) }
    }

    pub fn is_in_archive(&self) -> bool {
        self.archive.is_some()
    }

    /// This mount, and then the archives at its top as its game stacks them.
    pub fn with_its_archives(self) -> Vec<Self> {
        let stack = self.store.stack(&self.top);
        let mount = |archive: &Arc<Archive>| Self {
            store: Arc::clone(&self.store),
            top: archive.path().to_owned(),
            archive: Some((Arc::clone(archive), String::new())),
        };
        std::iter::once(self.clone()).chain(stack.iter().flatten().map(mount)).collect()
    }

    fn listing(&self, place: &Path) -> Arc<Listing> {
        let Some((archive, _)) = &self.archive else { return self.store.listing(place) };
        let inside = place.strip_prefix(archive.path()).unwrap_or(place).to_string_lossy().replace('\\', "/");
        archive.listing(&inside).unwrap_or_default()
    }

    pub fn path(&self) -> &Path {
        &self.top
    }

    /// Everything that the steps match, with the exact spelling first. All but the last are folders.
    fn walk(&self, steps: &[&str], to_folder: bool) -> Vec<PathBuf> {
        // Links can make a folder its own child under two spellings, which would double at each step.
        const MOST_SPELLINGS: usize = 8;
        let mut places = vec![self.top.clone()];
        for (i, step) in steps.iter().enumerate() {
            let key = step.to_uppercase();
            let wants_folder = to_folder || i + 1 < steps.len();
            let mut next = Vec::new();
            for place in &places {
                let listing = self.listing(place);
                let matches = listing.get(&key).into_iter().flatten().filter(|entry| entry.is_folder == wants_folder);
                next.extend(matches.map(|entry| place.join(&entry.name)));
            }
            next.sort_by_key(|path| path.file_name().is_none_or(|name| name != *step));
            next.truncate(MOST_SPELLINGS);
            places = next;
        }
        places
    }

    fn folders_at(&self, folder: &str) -> Vec<PathBuf> {
        path_components(folder).map(|steps| self.walk(&steps, true)).unwrap_or_default()
    }

    pub fn find(&self, path: &str) -> Option<Asset> {
        let steps = path_components(path).filter(|steps| !steps.is_empty())?;
        let Some((archive, folder)) = &self.archive else {
            return self.walk(&steps, false).into_iter().next().map(Asset);
        };
        let name = format!("{folder}/{}", steps.join("/"));
        let spelt = archive.spelling(name.trim_start_matches('/')).filter(|name| !name.contains(':'))?;
        Some(Asset(archive.path().join(spelt)))
    }

    pub fn deletes(&self, path: &str) -> bool {
        self.archive
            .as_ref()
            .zip(path_components(path))
            .is_some_and(|((archive, _), steps)| archive.deletes(&steps.join("/")))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        !self.folders_at(folder).is_empty()
    }

    /// By name in upper case.
    pub fn files(&self, folder: &str, extension: &str) -> Vec<Asset> {
        let ending = format!(".{}", extension.to_uppercase());
        let mut files = Vec::new();
        for place in self.folders_at(folder) {
            let listing = self.listing(&place);
            let entries = listing.iter().filter(|(key, _)| key.ends_with(&ending)).flat_map(|(_, entries)| entries);
            files.extend(entries.filter(|entry| !entry.is_folder).map(|entry| Asset(place.join(&entry.name))));
        }
        files
    }

    /// Their names, in lower case.
    pub fn folders(&self, folder: &str) -> Vec<String> {
        let mut names = Vec::new();
        for place in self.folders_at(folder) {
            let listing = self.listing(&place);
            let folders = listing.iter().filter(|(_, entries)| entries.iter().any(|entry| entry.is_folder));
            names.extend(folders.map(|(key, _)| key.to_lowercase()));
        }
        names
    }
}
