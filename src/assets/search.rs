//! The files that one model can reach: those of its root first, then those of each extra asset path.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::journal::{Index, Lookup, SearchScope};
use super::path::parent_dir;
use super::root::{self, Root};
use super::tree::{FileLocation, RootArchives};
use super::{Asset, CacheValue, FileTree, Store, has_extension, image};
use crate::scene::limits::{self, Limit};
use crate::scene::{AlphaClass, Deadline, Error, Result, Texture, memory};

/// The interface through which a format finds and reads all its files. Clones share their [`Usage`].
#[derive(Clone)]
pub struct Assets {
    model: PathBuf,
    /// The root and the extra asset paths, each followed by its archives.
    tree: FileTree,
    root_source: RootSource,
    model_dir: String,
    usage: Arc<Mutex<Usage>>,
}

/// How a model's root was chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RootSource {
    /// The user gave it.
    Given,
    /// It holds a folder that is typical of the game, such as `objects3d`.
    Marked,
    Guessed,
}

/// The files and budgets that a model has used.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub found: BTreeSet<PathBuf>,
    pub read: BTreeSet<PathBuf>,
    /// The cache keys of the textures that were charged to [`limits::MODEL_TEXELS`].
    textures: BTreeSet<OsString>,
    /// The total charged to each limit, by the limit's unit.
    charged: BTreeMap<&'static str, usize>,
}

/// Returns the first of `paths` that is found. Failing that, it tries each again with each of `extensions`.
pub fn first_found(paths: &[String], extensions: &[&str], find: impl Fn(&str) -> Option<Asset>) -> Option<Asset> {
    let with_other_extension = |path: &String| {
        let stem = match path.rsplit_once('.') {
            Some((stem, extension)) if !extension.contains('/') => stem,
            _ => path,
        };
        extensions.iter().find_map(|extension| find(&format!("{stem}.{extension}")))
    };
    paths.iter().find_map(|path| find(path)).or_else(|| paths.iter().find_map(with_other_extension))
}

impl Assets {
    /// Creates the assets of a model. Until [`Assets::find_root`] is called, the root is `root` or the model's folder.
    pub fn new(store: &Arc<Store>, model: &Path, root: Option<&Path>, extra: &[PathBuf]) -> Result<Self> {
        for path in root.into_iter().chain(extra.iter().map(PathBuf::as_path)) {
            if !FileTree::new(store, path).is_in_archive() {
                store.check_searchable(path)?;
            }
        }
        let model_dir = root.and_then(|root| root::model_dir_in(store, root, model));
        let mut paths = Vec::from_iter(root.map(Path::to_owned));
        // A root that lies elsewhere does not hide the files beside the model.
        if model_dir.is_none() {
            paths.push(parent_dir(model));
        }
        paths.extend_from_slice(extra);
        Ok(Self {
            model: model.to_owned(),
            tree: FileTree::of_scope(store, SearchScope { paths, has_archives: true }),
            root_source: if root.is_some() { RootSource::Given } else { RootSource::Guessed },
            model_dir: model_dir.unwrap_or_default(),
            usage: Arc::default(),
        })
    }

    /// Returns the assets of another model in the same picture. It searches its own folder first, and shares the budgets.
    pub fn for_companion(&self, model: &Path) -> Self {
        let paths = std::iter::once(parent_dir(model)).chain(self.tree.scope.paths.iter().cloned()).collect();
        Self {
            model: model.to_owned(),
            tree: FileTree::of_scope(self.store(), SearchScope { paths, has_archives: true }),
            root_source: RootSource::Guessed,
            model_dir: String::new(),
            usage: Arc::clone(&self.usage),
        }
    }

    /// Creates assets that belong to no model, for replaying a lookup in an [`Index`].
    pub(super) fn without_model(tree: FileTree) -> Self {
        let model = PathBuf::new();
        Self { model, tree, root_source: RootSource::Given, model_dir: String::new(), usage: Arc::default() }
    }

    fn set_root(&mut self, root: Root) {
        if root.path != self.tree.path() {
            let paths = [root.path].into_iter().chain(self.tree.scope.paths.iter().skip(1).cloned()).collect();
            self.tree = FileTree::of_scope(self.store(), SearchScope { paths, has_archives: true });
        }
        self.model_dir = root.model_dir;
    }

    /// Chooses the root, unless the user gave one.
    ///
    /// If a folder above the model is named like one of `markers`, the root is that folder's parent. Otherwise it is
    /// the nearest folder in which `count_found` finds `enough` of the model's files, or the one where it finds most.
    /// `count_found` gets a candidate and the [model's folder](Assets::model_dir) in it. If the chosen root is an
    /// archive of an installed game, the game's folder becomes the root.
    pub fn find_root(&mut self, markers: &[&str], enough: usize, count_found: impl Fn(&FileTree, &str) -> usize) {
        if self.root_source == RootSource::Given {
            return;
        }
        let store = self.store();
        if let Some(root) = root::enclosing_game(store, &self.model) {
            self.root_source = RootSource::Marked;
            return self.set_root(root);
        }
        let marker_levels_up =
            if markers.is_empty() { None } else { root::marker_levels_up(store, &self.model, markers) };
        let marked = marker_levels_up.and_then(|levels_up| root::candidates(store, &self.model).nth(levels_up + 1));
        let score = |root: &Root| count_found(&FileTree::new(store, &root.path), &root.model_dir);
        let mut root = marked.unwrap_or_else(|| root::best_candidate(store, &self.model, enough, score));
        if let Some(game) = store.game_of(&root.path) {
            root.path = game;
        }
        self.root_source = if marker_levels_up.is_some() { RootSource::Marked } else { RootSource::Guessed };
        self.set_root(root);
    }

    /// Returns whether a folder above the model is named like one of `markers`.
    pub fn is_below(&self, markers: &[&str]) -> bool {
        root::marker_levels_up(self.store(), &self.model, markers).is_some()
    }

    /// Returns whether the model's own folder has one of these names.
    pub fn is_in(&self, names: &[&str]) -> bool {
        root::marker_levels_up(self.store(), &self.model, names) == Some(0)
    }

    /// Returns the model's folder, relative to its root.
    pub fn model_dir(&self) -> &str {
        &self.model_dir
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.tree.store
    }

    /// Returns the model's path.
    pub fn model(&self) -> &Path {
        &self.model
    }

    pub fn model_stem(&self) -> Cow<'_, str> {
        self.model.file_stem().unwrap_or_default().to_string_lossy()
    }

    /// Returns the root alone, without its archives or the extra asset paths.
    pub fn root(&self) -> FileTree {
        FileTree::new(self.store(), self.tree.path())
    }

    /// Returns an error for each archive or installation that could not be searched.
    pub fn damaged_archives(&self) -> Vec<Error> {
        let roots = self.tree.root_archives();
        roots.iter().flat_map(|root| root.archives.iter()).filter_map(|archive| archive.clone().err()).collect()
    }

    /// Returns whether the storage of an installed game is searched.
    pub fn has_installation(&self) -> bool {
        let roots = self.tree.root_archives();
        roots.iter().flat_map(|root| root.archives.iter().flatten()).any(|archive| archive.storage().is_some())
    }

    /// Returns how many roots are searched before the one that holds a file.
    pub fn rank(&self, file: &Asset) -> Option<usize> {
        let root = self.locate(file.path())?.root;
        self.tree.scope.paths.iter().position(|path| path == root)
    }

    /// Lists the roots, for a message that says where something was looked for.
    pub fn describe_roots(&self) -> String {
        let describe = |RootArchives { root, archives }: RootArchives<'_>| {
            let name = if root == Path::new(".") { "this folder".to_owned() } else { root.display().to_string() };
            if archives.is_empty() { name } else { format!("{name} and its archives") }
        };
        Vec::from_iter(self.tree.root_archives().into_iter().map(describe)).join(", ")
    }

    /// Returns the root that holds a file, and the file's path in it.
    pub fn locate<'a>(&'a self, file: &'a Path) -> Option<FileLocation<'a>> {
        self.tree.locate(file)
    }

    /// Finds a file by its path from a root.
    pub fn find(&self, path: &str) -> Option<Asset> {
        let file = self.tree.find(path)?;
        self.usage().found.insert(file.path().to_owned());
        Some(file)
    }

    /// Finds a file by its path from the model's folder.
    ///
    /// If the path climbs out of a guessed root to a file that exists, the root moves up to include that file.
    pub fn find_relative(&mut self, path: &str) -> Option<Asset> {
        let levels_up = path.split('/').take_while(|&component| component == "..").count();
        let leaves_root = levels_up > self.model_dir.split_terminator('/').count();
        if self.root_source == RootSource::Guessed && leaves_root && levels_up <= root::MAX_LEVELS_UP {
            let root = root::candidates(self.store(), &self.model).nth(levels_up)?;
            if FileTree::new(self.store(), &root.path).find(&format!("{}/{path}", root.model_dir)).is_some() {
                self.set_root(root);
            }
        }
        self.find(&format!("{}/{path}", self.model_dir))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.tree.has_folder(folder)
    }

    /// Returns the files of a folder that have this extension. See [`FileTree::files`].
    pub fn files(&self, folder: &str, extension: &str) -> Vec<Asset> {
        self.tree.files(folder, extension)
    }

    /// Returns the names of a folder's subfolders, in lower case.
    pub fn folders(&self, folder: &str) -> Vec<String> {
        self.tree.folders(folder)
    }

    /// Reads a file without caching it. Use it for a file that only this model is likely to need.
    pub fn read(&self, file: &Asset) -> Result<Vec<u8>> {
        self.read_prefix(file, usize::MAX)
    }

    /// Reads the first `len` bytes of a file, and possibly more.
    pub fn read_prefix(&self, file: &Asset, len: usize) -> Result<Vec<u8>> {
        self.mark_read(file);
        self.store().read_prefix(file.path(), len)
    }

    /// Reads and decodes a file. Jobs share the result, so `decode` must depend on nothing but the bytes.
    pub fn decoded<T: Send + Sync + 'static>(&self, file: &Asset, decode: fn(Vec<u8>) -> Result<T>) -> Result<Arc<T>> {
        self.mark_read(file);
        self.store().decoded(file.path(), decode)
    }

    /// Decodes an image file as a texture, and charges it to the model's texel limit.
    pub fn texture(&self, file: &Asset) -> Result<Arc<Texture>> {
        let load = || self.decoded(file, |bytes| image::decode(&bytes));
        self.charge_texture(file.path().as_os_str(), load).map_err(|error| error.in_file(file.path()))
    }

    /// Does the same as [`Assets::texture`], but never takes an alpha of 0 for padding.
    pub fn texture_with_stored_alpha(&self, file: &Asset) -> Result<Arc<Texture>> {
        let texture = self.texture(file)?;
        if !has_extension(file.path(), &["tga"]) || texture.alpha() != AlphaClass::Opaque {
            return Ok(texture);
        }
        self.derived_texture(file, "stored alpha", || image::decode_with(&self.read(file)?, image::ZeroAlpha::Kept))
    }

    /// Decodes a picture that the user gave. Unlike a game's texture, it is turned as its Exif data says.
    pub fn upright_picture(&self, file: &Asset) -> Result<Arc<Texture>> {
        let texture = self.texture(file)?;
        let Some(orientation) = image::orientation(&self.read(file)?) else { return Ok(texture) };
        self.derived_texture(file, "upright", || image::turned(&texture, orientation))
    }

    /// Returns a texture that `derive` computes from a file that the model has read.
    ///
    /// Jobs share the result, so `variant` must identify everything else that it depends on.
    pub fn derived_texture(
        &self,
        file: &Asset,
        variant: &str,
        derive: impl FnOnce() -> Result<Texture>,
    ) -> Result<Arc<Texture>> {
        let key = [file.path().as_os_str(), variant.as_ref()].join("\0".as_ref());
        let load = || derive().map(|texture| CacheValue { bytes: texture.bytes(), value: texture });
        self.charge_texture(&key, || self.store().cache().get_or_load(&key, load))
    }

    /// Adds `amount` to the model's total for a limit. It fails past the limit, or past the deadline.
    pub fn charge(&self, limit: Limit, amount: usize) -> Result<()> {
        self.store().deadline().check()?;
        let mut usage = self.usage();
        let total = usage.charged.entry(limit.unit).or_default();
        *total = total.saturating_add(amount);
        limit.check(*total).map(drop)
    }

    /// Loads a texture, and charges its texels the first time that the model uses it.
    fn charge_texture(&self, key: &OsStr, load: impl FnOnce() -> Result<Arc<Texture>>) -> Result<Arc<Texture>> {
        if self.usage().textures.contains(key) {
            return load();
        }
        // A model that is already over the limit decodes nothing more.
        self.charge(limits::MODEL_TEXELS, 0)?;
        self.check_memory()?;
        let texture = self.store().note_shortage(load())?;
        let is_new = self.usage().textures.insert(key.to_owned());
        let texels = if is_new { texture.base().width() * texture.base().height() } else { 0 };
        self.charge(limits::MODEL_TEXELS, texels)?;
        Ok(texture)
    }

    /// Checks that there is memory to load, pose and draw this many more vertices.
    pub fn check_room_for_vertices(&self, count: usize) -> Result<()> {
        const BYTES_PER_VERTEX: usize = 128;
        self.store().note_shortage(memory::check(count.saturating_mul(BYTES_PER_VERTEX), "the model's vertices"))
    }

    /// See [`Store::check_memory`].
    pub fn check_memory(&self) -> Result<()> {
        self.store().check_memory()
    }

    /// Returns a copy for building an [`Index`]. It searches the same roots, but has no deadline, and its lookups are
    /// neither dependencies of the job nor files that the model used.
    ///
    /// The job must instead [depend on](Assets::depend_on) the entries that it uses.
    pub fn untracked(&self) -> Self {
        self.untracked_until(Deadline::default())
    }

    pub(super) fn untracked_until(&self, deadline: Deadline) -> Self {
        let mut tree = self.tree.clone();
        tree.store = Arc::new(self.store().with_deadline(deadline));
        Self { tree, usage: Arc::default(), ..self.clone() }
    }

    /// Records that the job depends on one entry of an index.
    pub fn depend_on(&self, index: &Index, key: &str) {
        let load = || Ok(CacheValue::small((index.fingerprint)(&self.untracked(), key)));
        let answer = || {
            let cached = self.store().cache().get_or_load(self.cache_key(&[index.name, key]), load);
            cached.map(Arc::unwrap_or_clone).unwrap_or_default()
        };
        self.store().record(&self.tree.scope, || Lookup::Index(index.name.to_owned(), key.to_owned()), answer);
    }

    /// Returns a table that `build` makes from the [untracked](Assets::untracked) files.
    ///
    /// Jobs with the same roots share the result, so it must depend on nothing else.
    pub fn shared<T: Send + Sync + 'static>(&self, build: fn(&Self) -> CacheValue<T>) -> Result<Arc<T>> {
        let load = || {
            let untracked = self.untracked();
            let table = build(&untracked);
            untracked.check_memory().map(|()| table)
        };
        self.store().note_shortage(self.store().cache().get_or_load(self.cache_key(&[]), load))
    }

    /// Does the same as [`Assets::shared`] for a table of one folder.
    pub fn shared_for_folder<T: Send + Sync + 'static>(
        &self,
        folder: &str,
        build: fn(&Self, &str) -> CacheValue<T>,
    ) -> Result<Arc<T>> {
        self.store().cache().get_or_load(self.cache_key(&[folder]), || Ok(build(&self.untracked(), folder)))
    }

    /// Returns a cache key that is unique to these roots and `names`.
    fn cache_key(&self, names: &[&str]) -> OsString {
        let roots = self.tree.scope.paths.iter().map(|path| path.as_os_str());
        Vec::from_iter(roots.chain(names.iter().map(AsRef::as_ref))).join("\0".as_ref())
    }

    /// Lists a file among those that the model has read. Use it for a file that was reached through an [`Index`].
    pub fn mark_read(&self, file: &Asset) {
        self.usage().read.insert(file.path().to_owned());
    }

    pub fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
