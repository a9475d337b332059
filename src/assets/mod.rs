//! The files that a model uses: found without regard to letter case or slash direction, never
//! outside its roots, decoded once for all jobs, and every lookup recorded.

pub mod archive;
mod blp;
mod dds;
pub mod image;
pub mod palette;
mod root;
mod store;
pub mod text;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::scene::{Error, Result, Texture};
pub use store::{Store, read_file};
pub use tree::{Asset, Tree};

/// One job's view of the files: its root first, then each of `--assets`.
#[derive(Clone)]
pub struct Assets {
    store: Arc<Store>,
    model: PathBuf,
    root: Tree,
    root_was_given: bool,
    /// Neither given, nor marked by a game's folder.
    root_is_guessed: bool,
    home: String,
    extra: Vec<Tree>,
    /// Each of those, followed by the archives at its top.
    mounted: Vec<Tree>,
    lookups: Arc<Mutex<Lookups>>,
}

/// What a job depended on.
#[derive(Clone, Debug, Default)]
pub struct Lookups {
    pub read: BTreeSet<PathBuf>,
    /// Paths, as the format gave them, that no root has.
    pub missed: BTreeSet<String>,
    /// Folders whose contents were asked for.
    pub listed: BTreeSet<String>,
    /// What went into each [index](Assets::index) that it used.
    pub indexes: Vec<Arc<Lookups>>,
}

pub fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|own| known.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The first of `paths` that is found, or else the first that is with one of `extensions` for its own.
pub fn first_found(paths: &[String], extensions: &[&str], find: impl Fn(&str) -> Option<Asset>) -> Option<Asset> {
    paths.iter().find_map(|path| find(path)).or_else(|| {
        let stems = paths.iter().map(|path| {
            path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(&**path, |(stem, _)| stem)
        });
        stems
            .flat_map(|stem| extensions.iter().map(move |extension| format!("{stem}.{extension}")))
            .find_map(|path| find(&path))
    })
}

/// Whether an installed game would take this member of one of its archives from elsewhere.
pub fn is_overridden(store: &Arc<Store>, archive: &Path, member: &str) -> bool {
    let Some(game) = store.game_of(archive) else { return false };
    let winner = Tree::new(store, &game)
        .with_its_archives()
        .into_iter()
        .find(|tree| tree.deletes(member) || tree.find(member).is_some());
    winner.is_some_and(|tree| !tree.is_in_archive() || tree.path().file_name() != archive.file_name())
}

/// What to tell someone who points at a game that keeps its files in CASC storage, or at a folder in one.
pub fn casc_storage(folder: &Path) -> Option<Error> {
    let is_installation = |place: &Path| place.join(".build.info").is_file();
    let advice = "this game keeps its files in CASC storage, which polykiln does not read: extract them first, \
                  with a tool such as wow.export or CASCExplorer";
    (is_installation(folder) || is_installation(&root::above(folder))).then(|| Error::new(advice).in_file(folder))
}

/// Whether a path can serve as a root.
pub fn check_searchable(path: &Path) -> Result<()> {
    match std::fs::metadata(path) {
        Ok(found) if found.is_dir() => Ok(()),
        Ok(found) if found.is_file() && archive::is_named_like_one(path) => archive::Archive::open(path).map(drop),
        Ok(found) if found.is_file() && archive::Archive::open(path).is_ok() => Ok(()),
        Ok(_) => Err(Error::new(format!(
            "cannot search {} for assets: it is not a folder or a sound archive",
            path.display()
        ))),
        Err(_) => Err(Error::new(format!("cannot search {} for assets: there is no such folder", path.display()))),
    }
}

impl Assets {
    /// Until [`Assets::find_root`] is called, the root is `root` or else the model's own folder.
    pub fn new(store: &Arc<Store>, model: &Path, root: Option<&Path>, extra: &[PathBuf]) -> Result<Self> {
        let mount = |path: &Path| {
            let tree = Tree::new(store, path);
            if tree.is_in_archive() { Ok(tree) } else { check_searchable(path).map(|()| tree) }
        };
        let (own_folder, home) = (root::above(model), root.and_then(|root| root::home_within(root, model)));
        // A root that lies elsewhere does not hide what is beside the model.
        let beside = (root.is_some() && home.is_none()).then(|| Ok(Tree::new(store, &own_folder)));
        let extra: Vec<Tree> = beside.into_iter().chain(extra.iter().map(|path| mount(path))).collect::<Result<_>>()?;
        let mut assets = Self {
            store: Arc::clone(store),
            model: model.to_owned(),
            root: root.map_or_else(|| Ok(Tree::new(store, &own_folder)), mount)?,
            root_was_given: root.is_some(),
            root_is_guessed: root.is_none(),
            home: home.unwrap_or_default(),
            extra,
            mounted: Vec::new(),
            lookups: Arc::default(),
        };
        assets.mount();
        Ok(assets)
    }

    fn mount(&mut self) {
        self.mounted = self.tops().cloned().flat_map(Tree::with_its_archives).collect();
    }

    /// Settles on the parent of the nearest folder above the model that has one of the `markers` as
    /// its name; or else on the nearest folder in which `found_in` counts `enough` of its files, or
    /// the most. That is given the folder and the model's [home](Assets::home) in it. An archive
    /// of an installed game stands for the whole game.
    pub fn find_root(&mut self, markers: &[&str], enough: usize, found_in: impl Fn(&Tree, &str) -> usize) {
        if !self.root_was_given {
            let (root, home) = root::find(&self.model, markers, enough, |folder, home| {
                found_in(&Tree::new(&self.store, folder), home)
            });
            self.root_is_guessed = !markers
                .iter()
                .any(|marker| home.split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(marker)));
            let root = self.store.game_of(&root).unwrap_or(root);
            (self.root, self.home) = (Tree::new(&self.store, &root), home);
            self.mount();
        }
    }

    /// The model's own folder, as a path in its root.
    pub fn home(&self) -> &str {
        &self.home
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.store
    }

    pub fn model(&self) -> &Path {
        &self.model
    }

    pub fn model_stem(&self) -> std::borrow::Cow<'_, str> {
        self.model.file_stem().unwrap_or_default().to_string_lossy()
    }

    pub fn root(&self) -> &Tree {
        &self.root
    }

    fn tops(&self) -> impl Iterator<Item = &Tree> {
        std::iter::once(&self.root).chain(&self.extra)
    }

    fn trees(&self) -> impl Iterator<Item = &Tree> {
        self.mounted.iter()
    }

    /// Why some archives of the roots could not be searched.
    pub fn damaged_archives(&self) -> Vec<Error> {
        let faults =
            |tree: &Tree| Vec::from_iter(self.store.stack(tree.path()).iter().filter_map(|one| one.clone().err()));
        self.tops().flat_map(faults).chain(self.extra.iter().filter_map(|tree| casc_storage(tree.path()))).collect()
    }

    /// The roots, for a message that says where something was looked for.
    pub fn places(&self) -> String {
        let shown =
            |path: &Path| if path == Path::new(".") { "this folder".to_owned() } else { path.display().to_string() };
        let place = |tree: &Tree| {
            let archives = if self.store.stack(tree.path()).is_empty() { "" } else { " and its archives" };
            shown(tree.path()) + archives
        };
        self.tops().map(place).collect::<Vec<_>>().join(", ")
    }

    pub fn find(&self, path: &str) -> Option<Asset> {
        let found = self.trees().take_while(|tree| !tree.deletes(path)).find_map(|tree| tree.find(path));
        if found.is_none() {
            self.note(|lookups| lookups.missed.insert(path.to_owned()));
        }
        found
    }

    /// By a path from the model's own folder. If that climbs out of a root that was only guessed, to a file
    /// that exists, the root moves up to hold it.
    pub fn find_near(&mut self, path: &str) -> Option<Asset> {
        let climbs = path.split('/').take_while(|&step| step == "..").count();
        if self.root_is_guessed && climbs <= root::REACH && climbs > self.home.split_terminator('/').count() {
            let (root, home) = root::upwards(&self.model).nth(climbs)?;
            let tree = Tree::new(&self.store, &root);
            if tree.find(&format!("{home}/{path}")).is_some() {
                (self.root, self.home) = (tree, home);
                self.mount();
            }
        }
        self.find(&format!("{}/{path}", self.home))
    }

    /// The files of a folder that have this extension: root by root, and within one by name in
    /// upper case. A name hides the same name in later roots.
    pub fn files(&self, folder: &str, extension: &str) -> Vec<Asset> {
        self.note(|lookups| lookups.listed.insert(folder.to_owned()));
        let mut seen = BTreeSet::new();
        let files = self.trees().flat_map(|tree| tree.files(folder, extension));
        files.filter(|file| seen.insert(file.name().to_uppercase())).collect()
    }

    /// The names of the folders in a folder, in lower case.
    pub fn folders(&self, folder: &str) -> Vec<String> {
        self.note(|lookups| lookups.listed.insert(folder.to_owned()));
        let mut first_root = BTreeMap::new();
        for (root, tree) in self.trees().enumerate() {
            for name in tree.folders(folder) {
                first_root.entry(name).or_insert(root);
            }
        }
        let mut names: Vec<_> = first_root.into_iter().collect();
        names.sort_by_key(|&(_, root)| root);
        names.into_iter().map(|(name, _)| name).collect()
    }

    /// The file as a `T`. Jobs share the result, so `decode` must depend on nothing but the bytes.
    pub fn decoded<T: Send + Sync + 'static>(&self, file: &Asset, decode: fn(Vec<u8>) -> Result<T>) -> Result<Arc<T>> {
        self.note(|lookups| lookups.read.insert(file.path().to_owned()));
        self.store.decoded(file.path(), decode)
    }

    /// What `build` gathers from the roots. Jobs with the same roots share it, so it must depend on nothing else.
    pub fn index<T: Send + Sync + 'static>(&self, build: fn(&Self) -> T) -> Result<Arc<T>> {
        let key = self.tops().map(|tree| tree.path().as_os_str()).collect::<Vec<_>>().join("\0".as_ref());
        let shared = self.store.once(Path::new(&key), || {
            let own = Self { lookups: Arc::default(), ..self.clone() };
            Ok((Arc::new(build(&own)), Arc::new(own.lookups())))
        })?;
        self.note(|lookups| lookups.indexes.push(Arc::clone(&shared.1)));
        Ok(Arc::clone(&shared.0))
    }

    /// For a file that only this job is likely to want.
    pub fn read(&self, file: &Asset) -> Result<Vec<u8>> {
        self.read_start(file, usize::MAX)
    }

    pub fn read_start(&self, file: &Asset, most: usize) -> Result<Vec<u8>> {
        self.note(|lookups| lookups.read.insert(file.path().to_owned()));
        self.store.read_start(file.path(), most)
    }

    pub fn texture(&self, file: &Asset) -> Result<Arc<Texture>> {
        self.decoded(file, |bytes| image::decode(&bytes))
    }

    pub fn lookups(&self) -> Lookups {
        self.note(|lookups| lookups.clone())
    }

    fn note<R>(&self, change: impl FnOnce(&mut Lookups) -> R) -> R {
        change(&mut self.lookups.lock().unwrap_or_else(PoisonError::into_inner))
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
        assert!(assets.lookups().missed.contains("../secret.bmp"));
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
