//! Opens models, sharing archives and textures between them.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Model;
use crate::assets::{DiskFs, FileSystem, MemoryFolder, SharedCache, Store};
use crate::scene::{Deadline, Interrupt, Result, Warnings, limits};
use crate::shot::{LoadOptions, LoadedModel, Renderer, Shot};

/// Opens models from a file system.
///
/// All models of one loader share its cache, so an archive is indexed once and a texture is decoded once. A clone is
/// cheap, shares the cache too, and can be sent to another thread. Files are assumed not to change: to see a change,
/// make a new loader.
///
/// ```
/// use polykiln::{Loader, MemoryFs, Shot};
///
/// let mut files = MemoryFs::new();
/// files.insert("objects/cube.b3d", "[MeshBuilder]\nCube 1");
/// let loader = Loader::new().file_system(files).cache_bytes(64 << 20);
///
/// let model = loader.open("objects/cube.b3d", &Shot::default())?;
/// assert_eq!(model.info()?.triangles, 12);
/// # Ok::<(), polykiln::Error>(())
/// ```
#[derive(Clone)]
pub struct Loader {
    file_system: Arc<dyn FileSystem>,
    cache: Arc<SharedCache>,
    assets: Arc<Vec<PathBuf>>,
    timeout: Option<Duration>,
    interrupt: Option<Interrupt>,
}

impl Default for Loader {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("assets", &self.assets).field("timeout", &self.timeout).finish_non_exhaustive()
    }
}

impl Loader {
    /// Creates a loader that reads from the disk, with a cache of 512 MiB and no timeout.
    pub fn new() -> Self {
        let cache = Arc::new(SharedCache::new(limits::DEFAULT_CACHE_BYTES));
        Self { file_system: Arc::new(DiskFs), cache, assets: Arc::default(), timeout: None, interrupt: None }
    }

    /// Reads every file from `file_system`, including those that options name. The loader gets a new, empty cache.
    #[must_use]
    pub fn file_system(self, file_system: impl FileSystem + 'static) -> Self {
        let cache = Arc::new(SharedCache::new(self.cache.capacity()));
        Self { file_system: Arc::new(file_system), cache, ..self }
    }

    /// Adds a folder or archive to search for every model's files, after those that the shot names.
    #[must_use]
    pub fn assets(mut self, path: impl AsRef<Path>) -> Self {
        Arc::make_mut(&mut self.assets).push(path.as_ref().to_owned());
        self
    }

    /// Gives the loader a new, empty cache of this size. Files that an open model uses stay in memory regardless.
    #[must_use]
    pub fn cache_bytes(self, bytes: usize) -> Self {
        Self { cache: Arc::new(SharedCache::new(bytes)), ..self }
    }

    /// Makes each call that loads or renders fail with [`ErrorKind::Timeout`](crate::ErrorKind) if it takes longer.
    ///
    /// Every call gets the full time, and a model stays usable after a timeout. The time is checked between frames,
    /// between batches of triangles, between files, and while text is parsed. Three things run to their end first:
    /// decoding one texture or binary file, computing one pose, and reading the files that a WMO needs for a shot.
    /// [`Model::info`] has no timeout.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Loads a model of any supported format, and the files that it names. The path may lead into an archive.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, is not a model, or is too damaged to use, or if the shot is invalid. A missing
    /// texture is only a [warning](Model::warnings).
    pub fn open(&self, path: impl AsRef<Path>, shot: &Shot) -> Result<Model> {
        Ok(Model::new(self.clone(), self.renderer(path.as_ref(), None, shot, self.deadline())?))
    }

    /// Returns a loader with the same cache, whose calls an interrupt can stop.
    pub(crate) fn with_interrupt(&self, interrupt: Interrupt) -> Self {
        Self { interrupt: Some(interrupt), ..self.clone() }
    }

    /// Returns a loader of the disk that also has a folder in memory. It shares this one's cache.
    pub(crate) fn with_memory_folder(&self, folder: MemoryFolder) -> Self {
        Self { file_system: Arc::new(folder), ..self.clone() }
    }

    /// Returns a loader of the same files that has read none of them yet.
    pub(crate) fn with_empty_cache(&self) -> Self {
        self.clone().cache_bytes(self.cache.capacity())
    }

    /// Returns the folders and archives that are searched for every model.
    pub(crate) fn search_paths(&self) -> &[PathBuf] {
        &self.assets
    }

    /// Returns the deadline of a call that starts now.
    pub(super) fn deadline(&self) -> Deadline {
        Deadline::after(self.timeout).or_interrupt(self.interrupt)
    }

    /// Returns a renderer for a shot. It uses `loaded` if that matches the shot, and otherwise loads the model.
    pub(super) fn renderer(
        &self,
        path: &Path,
        loaded: Option<&Arc<LoadedModel>>,
        shot: &Shot,
        deadline: Deadline,
    ) -> Result<Renderer> {
        shot.validate().map_err(|error| error.in_file(path))?;
        let options = LoadOptions::of(&self.with_assets(shot));
        let loaded = match loaded {
            Some(loaded) if loaded.matches(&options) => Arc::clone(loaded),
            _ => Arc::new(LoadedModel::open_to_keep(path, options, self.store().with_deadline(deadline))?),
        };
        Renderer::new(loaded, shot, Arc::default(), deadline)
    }

    fn with_assets<'s>(&self, shot: &'s Shot) -> Cow<'s, Shot> {
        let mut shot = Cow::Borrowed(shot);
        if !self.assets.is_empty() {
            shot.to_mut().assets.extend_from_slice(&self.assets);
        }
        shot
    }

    /// Returns direct access to the loader's files and cache, without a deadline.
    pub(crate) fn store(&self) -> Store {
        Store::new(Arc::clone(&self.file_system), Arc::clone(&self.cache))
    }

    /// Returns the [store](Loader::store) as the models of a shot see it.
    pub(crate) fn store_for(&self, shot: &Shot) -> Store {
        shot.view_of(&self.store())
    }
}

/// One job's use of a [`Loader`]. Its models last only as long as the job.
pub struct Session {
    loader: Loader,
    store: Arc<Store>,
}

impl Session {
    /// Starts a job whose loading and rendering share one timeout.
    pub fn new(loader: &Loader) -> Self {
        Self { loader: loader.clone(), store: Arc::new(loader.store().with_deadline(loader.deadline())) }
    }

    /// Lets loading start this many threads.
    pub fn with_spare_threads(self, count: usize) -> Self {
        Self { store: Arc::new(self.store.with_spare_threads(count)), ..self }
    }

    /// Returns a session with the same deadline that records every file lookup in its store's journal.
    pub fn with_journal(&self) -> Self {
        Self { loader: self.loader.clone(), store: Arc::new(self.store.with_journal()) }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn timeout(&self) -> Option<Duration> {
        self.loader.timeout
    }

    /// Loads a model for one shot. The caller owns `warnings`, and so keeps them even if loading fails.
    pub fn open(&self, path: &Path, shot: &Shot, warnings: &Arc<Warnings>) -> Result<Renderer> {
        Renderer::open(path, &self.loader.with_assets(shot), &self.store, warnings)
    }

    /// Returns a renderer for another shot of a model. If none of its `loads` matches the shot, it adds one that does.
    pub fn reopen(&self, loads: &mut Vec<Arc<LoadedModel>>, shot: &Shot, warnings: &Arc<Warnings>) -> Result<Renderer> {
        let shot = self.loader.with_assets(shot);
        let options = LoadOptions::of(&shot);
        if let Some(loaded) = loads.iter().find(|loaded| loaded.matches(&options)) {
            return Renderer::new(Arc::clone(loaded), &shot, Arc::clone(warnings), self.store.deadline());
        }
        let renderer = Renderer::open(&loads[0].path, &shot, &self.store, warnings)?;
        loads.push(Arc::clone(&renderer.loaded));
        Ok(renderer)
    }
}
