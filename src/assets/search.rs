//! One job's view of the files: its root first, then each of `--assets`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::journal::{Index, Question, Scope};
use super::{Asset, FileTree, Store, casc_storage, check_searchable, image, root};
use crate::scene::limits::{self, Limit};
use crate::scene::{Error, Result, Rgba, Texture};

#[derive(Clone)]
pub struct Assets {
    model: PathBuf,
    /// The root, the others, and the archives of each.
    all: FileTree,
    root_was_given: bool,
    /// Neither given, nor marked by a game's folder.
    root_is_guessed: bool,
    home: String,
    used: Arc<Mutex<Used>>,
}

/// The files that a job has come upon.
#[derive(Clone, Debug, Default)]
pub struct Used {
    pub found: BTreeSet<PathBuf>,
    pub read: BTreeSet<PathBuf>,
    textures: BTreeSet<PathBuf>,
    /// By what each limit counts.
    spent: BTreeMap<&'static str, usize>,
    is_short_of_memory: bool,
}

impl Assets {
    /// Until [`Assets::find_root`] is called, the root is `root` or else the model's own folder.
    pub fn new(store: &Arc<Store>, model: &Path, root: Option<&Path>, extra: &[PathBuf]) -> Result<Self> {
        let given = root.into_iter().chain(extra.iter().map(PathBuf::as_path));
        given.filter(|path| !FileTree::new(store, path).is_in_archive()).try_for_each(check_searchable)?;
        let home = root.and_then(|root| root::home_within(root, model));
        // A root that lies elsewhere does not hide what is beside the model.
        let beside = home.is_none().then(|| root::above(model));
        let paths = root.map(Path::to_owned).into_iter().chain(beside).chain(extra.iter().cloned()).collect();
        Ok(Self {
            model: model.to_owned(),
            root_was_given: root.is_some(),
            root_is_guessed: root.is_none(),
            home: home.unwrap_or_default(),
            ..Self::over(FileTree::over(store, Scope { paths, has_archives: true }))
        })
    }

    /// For no model.
    pub(super) fn over(all: FileTree) -> Self {
        Self {
            model: PathBuf::new(),
            all,
            root_was_given: true,
            root_is_guessed: false,
            home: String::new(),
            used: Arc::default(),
        }
    }

    fn move_root(&mut self, root: PathBuf, home: String) {
        if root != self.all.path() {
            let paths = [root].into_iter().chain(self.all.scope.paths.iter().skip(1).cloned()).collect();
            self.all = FileTree::over(self.store(), Scope { paths, has_archives: true });
        }
        self.home = home;
    }

    /// Settles on the parent of the nearest folder above the model that has one of the `markers` as
    /// its name; or else on the nearest folder in which `found_in` counts `enough` of its files, or
    /// the most. That is given the folder and the model's [home](Assets::model_dir) in it. An archive
    /// of an installed game stands for the whole game.
    pub fn find_root(&mut self, markers: &[&str], enough: usize, found_in: impl Fn(&FileTree, &str) -> usize) {
        if !self.root_was_given {
            let marker = (!markers.is_empty()).then(|| root::marked(self.store(), &self.model, markers)).flatten();
            let count = |folder: &Path, home: &str| found_in(&FileTree::new(self.store(), folder), home);
            let (root, home) = root::find(&self.model, marker, enough, count);
            self.root_is_guessed = marker.is_none();
            self.move_root(self.store().game_of(&root).unwrap_or(root), home);
        }
    }

    /// The model's own folder, as a path in its root.
    pub fn model_dir(&self) -> &str {
        &self.home
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.all.store
    }

    pub fn model(&self) -> &Path {
        &self.model
    }

    pub fn model_stem(&self) -> std::borrow::Cow<'_, str> {
        self.model.file_stem().unwrap_or_default().to_string_lossy()
    }

    /// By itself, without its archives.
    pub fn root(&self) -> FileTree {
        FileTree::new(self.store(), self.all.path())
    }

    /// Why some archives of the roots could not be searched.
    pub fn damaged_archives(&self) -> Vec<Error> {
        let stacks = self.all.stacks();
        let damaged = stacks.iter().flat_map(|(_, stack)| stack.iter().filter_map(|one| one.as_ref().err().cloned()));
        damaged.chain(stacks.iter().skip(1).filter_map(|(top, _)| casc_storage(top))).collect()
    }

    /// The roots, for a message that says where something was looked for.
    pub fn describe_roots(&self) -> String {
        let shown =
            |path: &Path| if path == Path::new(".") { "this folder".to_owned() } else { path.display().to_string() };
        let places = self
            .all
            .stacks()
            .into_iter()
            .map(|(top, stack)| shown(top) + if stack.is_empty() { "" } else { " and its archives" });
        places.collect::<Vec<_>>().join(", ")
    }

    /// The root that a file was found in, and its path in that or in one of its archives.
    pub fn locate<'f>(&self, file: &'f Path) -> Option<(&Path, &'f Path)> {
        self.all.place_of(file).map(|(root, path)| (&*self.all.scope.paths[root], path))
    }

    pub fn find(&self, path: &str) -> Option<Asset> {
        self.all.find(path).inspect(|file| _ = self.used().found.insert(file.path().to_owned()))
    }

    /// By a path from the model's own folder. If that climbs out of a root that was only guessed, to a file
    /// that exists, the root moves up to hold it.
    pub fn find_relative(&mut self, path: &str) -> Option<Asset> {
        let climbs = path.split('/').take_while(|&step| step == "..").count();
        if self.root_is_guessed && climbs <= root::REACH && climbs > self.home.split_terminator('/').count() {
            let (root, home) = root::upwards(&self.model).nth(climbs)?;
            if FileTree::new(self.store(), &root).find(&format!("{home}/{path}")).is_some() {
                self.move_root(root, home);
            }
        }
        self.find(&format!("{}/{path}", self.home))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.all.has_folder(folder)
    }

    pub fn files(&self, folder: &str, extension: &str) -> Vec<Asset> {
        self.all.files(folder, extension)
    }

    pub fn folders(&self, folder: &str) -> Vec<String> {
        self.all.folders(folder)
    }

    /// The file as a `T`. Jobs share the result, so `decode` must depend on nothing but the bytes.
    pub fn decoded<T: Send + Sync + 'static>(&self, file: &Asset, decode: fn(Vec<u8>) -> Result<T>) -> Result<Arc<T>> {
        self.mark_read(file);
        self.store().decoded(file.path(), decode)
    }

    /// Adds to the job's sum of something. It fails past the limit, or past the deadline.
    pub fn charge(&self, limit: Limit, amount: usize) -> Result<()> {
        self.store().deadline.check()?;
        let mut used = self.used();
        let sum = used.spent.entry(limit.unit).or_default();
        *sum = sum.saturating_add(amount);
        limit.check(*sum).map(drop)
    }

    pub fn texture(&self, file: &Asset) -> Result<Arc<Texture>> {
        self.counted(file.path(), || self.decoded(file, |bytes| image::decode(&bytes)))
            .map_err(|error| error.in_file(file.path()))
    }

    fn counted(&self, key: &Path, get: impl FnOnce() -> Result<Arc<Texture>>) -> Result<Arc<Texture>> {
        if self.used().textures.contains(key) {
            return get();
        }
        let texture =
            self.charge(limits::MODEL_TEXELS, 0).and_then(|()| self.make_sure_of_room()).and_then(|()| get())?;
        let is_new = self.used().textures.insert(key.to_owned());
        self.charge(limits::MODEL_TEXELS, usize::from(is_new) * texture.base().width() * texture.base().height())
            .map(|()| texture)
    }

    /// Running out of memory aborts the process. So once a model's textures are large, we first ask whether one more would fit.
    fn make_sure_of_room(&self) -> Result<()> {
        const LARGE: usize = 1 << 25;
        let texels = self.used().spent.get(limits::MODEL_TEXELS.unit).copied().unwrap_or(0);
        let mip_levels = texels / 3;
        let mut room = Vec::<Rgba>::new();
        if texels > LARGE && room.try_reserve_exact(limits::TEXTURE_TEXELS.max + mip_levels).is_err() {
            self.used().is_short_of_memory = true;
        }
        std::hint::black_box(room);
        self.check_memory()
    }

    /// A picture must not depend on the machine, so one that lacks textures for want of memory is not made.
    pub fn check_memory(&self) -> Result<()> {
        if self.used().is_short_of_memory {
            Err(Error::malformed("there is not enough memory for the model's textures"))
        } else {
            Ok(())
        }
    }

    /// What `make` makes of a file that the job has read. Jobs share it, so `recipe` must name all else that it depends on.
    pub fn derived_texture(
        &self,
        file: &Asset,
        recipe: &str,
        make: impl FnOnce() -> Result<Texture>,
    ) -> Result<Arc<Texture>> {
        let key = [file.path().as_os_str(), recipe.as_ref()].join("\0".as_ref());
        let weighed = || make().map(|texture| (texture.bytes(), texture)).map(|(bytes, texture)| (texture, bytes));
        self.counted(key.as_ref(), || self.store().once(&key, weighed))
    }

    /// For a file that only this job is likely to want.
    pub fn read(&self, file: &Asset) -> Result<Vec<u8>> {
        self.read_prefix(file, usize::MAX)
    }

    pub fn read_prefix(&self, file: &Asset, most: usize) -> Result<Vec<u8>> {
        self.mark_read(file);
        self.store().read_start(file.path(), most)
    }

    /// The same files, for searching an [`Index`]. What is done with them is not held against the job, which must instead
    /// [depend on](Assets::depend_on) the entries that it wants.
    pub fn untracked(&self) -> Self {
        let mut all = self.all.clone();
        all.store = Arc::new(self.store().until(Default::default()));
        Self { all, used: Arc::default(), ..self.clone() }
    }

    pub fn depend_on(&self, index: &Index, key: &str) {
        let work_out = || Ok(((index.answer)(&self.untracked(), key), 0));
        let answer =
            || self.store().once(self.key(&[index.name, key]), work_out).map(Arc::unwrap_or_clone).unwrap_or_default();
        self.store().note(&self.all.scope, || (Question::Index(index.name.to_owned(), key.to_owned()), answer()));
    }

    /// What `gather` finds in the roots, off the record. Jobs with the same roots share it, so it must depend on nothing else.
    /// It also tells its size in bytes.
    pub fn shared<T: Send + Sync + 'static>(&self, gather: fn(&Self) -> (T, usize)) -> Result<Arc<T>> {
        self.store().once(self.key(&[]), || Ok(gather(&self.untracked())))
    }

    fn key(&self, words: &[&str]) -> std::ffi::OsString {
        let roots = self.all.scope.paths.iter().map(|path| path.as_os_str());
        Vec::from_iter(roots.chain(words.iter().map(AsRef::as_ref))).join("\0".as_ref())
    }

    pub fn mark_read(&self, file: &Asset) {
        self.used().read.insert(file.path().to_owned());
    }

    pub fn used(&self) -> MutexGuard<'_, Used> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, file).unwrap();
        }
        folder
    }

    fn assets(top: &Path, model: &str, extra: &[&str]) -> Assets {
        let extra: Vec<_> = extra.iter().map(|name| top.join(name)).collect();
        let mut assets = Assets::new(&Arc::default(), &top.join(model), None, &extra).unwrap();
        assets.find_root(&["objects3d"], 1, |tree, _| tree.find("marker").is_some().into());
        assets
    }

    #[test]
    fn paths_ignore_case_and_slashes_but_never_leave_the_root() {
        let top = folder_with(&["game/Objects3D/a.3do", "game/Textures/Wall.BMP", "secret.bmp"]);
        let assets = assets(top.path(), "game/Objects3D/a.3do", &[]);
        let wall = Some(top.path().join("game/Textures/Wall.BMP"));
        for path in ["textures\\wall.bmp", "./TEXTURES//WALL.bmp", "nowhere/../textures/wall.bmp", "/textures/wall.bmp"]
        {
            assert_eq!(assets.find(path).map(|file| file.path().to_owned()), wall, "{path}");
        }
        assert!(assets.find("../secret.bmp").is_none());
        assert!(assets.find(top.path().join("secret.bmp").to_str().unwrap()).is_none());
    }

    #[test]
    fn the_root_is_the_game_or_else_where_the_files_are_or_else_the_models_folder() {
        let top = folder_with(&["a/objects3d/x/m", "b/marker", "b/1/2/m", "b/1/2/3/4/5/6/m"]);
        let root = |model| assets(top.path(), model, &[]).root().path().strip_prefix(top.path()).unwrap().to_owned();
        assert_eq!(root("a/objects3d/x/m"), Path::new("a"));
        assert_eq!(root("b/1/2/m"), Path::new("b"));
        assert_eq!(root("b/1/2/3/4/5/6/m"), Path::new("b/1/2/3/4/5/6"));
    }

    #[test]
    fn an_earlier_root_hides_a_name_in_a_later_one() {
        let top = folder_with(&["mod/m", "mod/t/b.gaf", "mod/t/_.gaf", "mod/t/c.txt", "base/T/A.GAF", "base/T/B.GAF"]);
        let files = assets(top.path(), "mod/m", &["base"]).files("t", "gaf");
        assert_eq!(files.iter().map(Asset::name).collect::<Vec<_>>(), ["b.gaf", "_.gaf", "A.GAF"]);
    }
}
