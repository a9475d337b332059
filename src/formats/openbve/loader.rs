//! Finds and reads the files that a model consists of. Each object is read only once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::BVec3;

use super::encoding::trim;
use super::mesh::{ObjectMesh, Transform};
use super::part::ObjectPart;
use super::paths::{FoundFile, find_file, name_of_absolute};
use super::read;
use super::rules::ABSOLUTE_PATHS;
use super::settings::BveSettings;
use super::source::SourceFile;
use super::static_object::StaticObject;
use super::textures::{BveTextures, TextureId};
use crate::formats::{self, LoadContext, directx};
use crate::scene::{Error, Result, Rule, WarningKind, limits};

/// The identity of a loaded object. A mirrored copy is a separate object.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CacheKey {
    path: PathBuf,
    is_mirrored: bool,
}

/// The state of loading one model.
pub struct ObjectLoader {
    /// The context, whose asset root moves to a parent folder when a path leads out of the root.
    pub context: LoadContext,
    pub settings: BveSettings,
    pub textures: BveTextures,
    /// Whether static objects are being mirrored in x, as a pole on the other side of the track is.
    pub is_mirroring: bool,
    static_objects: BTreeMap<CacheKey, Option<Arc<StaticObject>>>,
    animated_objects: BTreeMap<CacheKey, Vec<ObjectPart>>,
    /// The meshes that are changed before they are built.
    meshes: BTreeMap<PathBuf, Option<ObjectMesh>>,
    /// The files that are being read, outermost first.
    open_files: Vec<FoundFile>,
    include_count: usize,
    vertex_count: usize,
}

impl ObjectLoader {
    pub fn new(context: LoadContext, settings: BveSettings) -> Self {
        Self {
            context,
            settings,
            textures: BveTextures::default(),
            is_mirroring: false,
            static_objects: BTreeMap::new(),
            animated_objects: BTreeMap::new(),
            meshes: BTreeMap::new(),
            open_files: Vec::new(),
            include_count: 0,
            vertex_count: 0,
        }
    }

    /// Returns whether a rule applies that is one of the game's hacks.
    pub fn forgives(&self, rule: &Rule) -> bool {
        self.settings.hacks && self.context.rules.is_on(rule)
    }

    /// Finds a texture by the candidate decodings of its name. Returns `None` if there are none, or if the file is missing.
    pub fn find_texture(&mut self, folder: &str, candidate_names: &[String]) -> Option<TextureId> {
        let first_candidate = candidate_names.first()?;
        let cut_names = candidate_names.iter().filter_map(|name| name_of_absolute(name));
        let cut_names = cut_names.filter(|_| self.forgives(&ABSOLUTE_PATHS)).map(str::to_owned);
        let names = Vec::from_iter(candidate_names.iter().cloned().chain(cut_names));
        let file = find_file(&mut self.context.assets, folder, &names).map(|found| found.asset);
        // Where there were alternatives, the texture is named after the file that was found.
        let name = match &file {
            Some(file) if candidate_names.len() > 1 || first_candidate.contains("??") => file.name().into_owned(),
            _ => first_candidate.clone(),
        };
        self.textures.add(&name, file)
    }

    /// Finds a file by the candidate decodings of its name, and warns if it is missing. `noun` says what kind of file it is.
    pub fn find_file(&mut self, folder: &str, candidate_names: &[String], noun: &'static str) -> Option<FoundFile> {
        let found = find_file(&mut self.context.assets, folder, candidate_names);
        // Authors name a file such as `null.csv` that does not exist, to get an empty state or rail.
        if found.is_none()
            && let Some(name) = candidate_names.first()
            && !name.to_ascii_lowercase().starts_with("null.")
        {
            let advice = "a path is relative to the file that names it, or in a route to the Object folder";
            self.context.warnings.add_missing(WarningKind::MissingFile, noun, name, advice.to_owned());
        }
        found
    }

    pub fn decode_text(&self, file: FoundFile, bytes: &[u8]) -> SourceFile {
        SourceFile::new(file, bytes, self.settings.encoding, &self.context)
    }

    /// Reads a file that another includes, or warns that it cannot be read.
    ///
    /// Its size counts towards the limit on loading, because it may be included any number of times.
    pub fn read_included(&self, file: &FoundFile) -> Result<Option<Vec<u8>>> {
        let assets = &self.context.assets;
        let bytes = self.context.ok_or_warn(self.read_part(file));
        assets.charge(limits::LOAD_WORK, bytes.as_ref().map_or(0, Vec::len))?;
        Ok(bytes)
    }

    /// Reads a file that another names. An empty one is an error, unless its name says that it is meant to be.
    fn read_part(&self, file: &FoundFile) -> Result<Vec<u8>> {
        const EMPTY_NAMES: [&str; 6] = ["null", "empty", "blank", "none", "nothing", "dummy"];
        let bytes = self.context.assets.read(&file.asset)?;
        let name = file.asset.name().to_lowercase();
        if formats::is_blank(&bytes) && !EMPTY_NAMES.iter().any(|word| name.contains(word)) {
            return Err(formats::unrecognised(&bytes).in_file(file.asset.path()));
        }
        Ok(bytes)
    }

    /// Counts an include on a line of `source` against the limit.
    pub fn count_include(&mut self, source: &SourceFile, line: usize) -> Result<()> {
        self.include_count += 1;
        limits::INCLUDES.check(self.include_count).map_err(|error| source.locate(line, error))?;
        Ok(())
    }

    /// Returns whether a file is being read, so that including it would make a cycle.
    pub fn is_open(&self, file: &FoundFile) -> bool {
        self.open_files.iter().any(|open| open.is_same_file(file))
    }

    /// Runs `read` with the file marked as open, and adds the file's path to any error.
    fn with_open_file<T>(&mut self, file: &FoundFile, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.open_files.push(file.clone());
        let result = limits::NESTING.check(self.open_files.len()).and_then(|_| read(self));
        self.open_files.pop();
        result.map_err(|error| error.in_file(file.asset.path()))
    }

    fn cache_key(&self, file: &FoundFile) -> CacheKey {
        CacheKey { path: file.asset.path().to_owned(), is_mirrored: self.is_mirroring }
    }

    /// Returns the parts of a static or animated object. One that cannot be read is a warning, and has no parts.
    pub fn load_object(&mut self, file: &FoundFile) -> Result<Vec<ObjectPart>> {
        if !file.is_animated() {
            return Ok(self.load_static_object(file)?.map(ObjectPart::from_static).into_iter().collect());
        }
        let key = self.cache_key(file);
        if let Some(parts) = self.animated_objects.get(&key) {
            self.context.assets.charge(limits::LOAD_WORK, parts.iter().map(ObjectPart::load_cost).sum())?;
            return Ok(parts.clone());
        }
        let parts = match self.read_included(file)? {
            Some(bytes) => self.parse_object(file, &bytes)?,
            None => Vec::new(),
        };
        self.animated_objects.insert(key, parts.clone());
        Ok(parts)
    }

    /// Returns the parts of a static or animated object whose bytes have been read.
    pub fn parse_object(&mut self, file: &FoundFile, bytes: &[u8]) -> Result<Vec<ObjectPart>> {
        if file.is_animated() {
            let source = self.decode_text(file.clone(), bytes);
            return self.with_open_file(file, |loader| read::animated::read(loader, &source));
        }
        let mesh = self.parse_mesh(file, bytes)?;
        Ok(vec![ObjectPart::from_static(self.build_static_object(file, mesh)?)])
    }

    /// Returns a static object, or warns that it cannot be read.
    pub fn load_static_object(&mut self, file: &FoundFile) -> Result<Option<Arc<StaticObject>>> {
        let key = self.cache_key(file);
        if let Some(object) = self.static_objects.get(&key) {
            return Ok(object.clone());
        }
        let object = self.read_mesh(file).map(|mesh| self.build_static_object(file, mesh)).transpose()?;
        self.static_objects.insert(key, object.clone());
        Ok(object)
    }

    /// Returns a copy of a static object's mesh, for the caller to change and build.
    pub fn load_mesh(&mut self, file: &FoundFile) -> Option<ObjectMesh> {
        if let Some(mesh) = self.meshes.get(file.asset.path()) {
            return mesh.clone();
        }
        let mesh = self.read_mesh(file);
        self.meshes.insert(file.asset.path().to_owned(), mesh.clone());
        mesh
    }

    /// Reads the mesh of a static object, or warns that it cannot be read.
    fn read_mesh(&mut self, file: &FoundFile) -> Option<ObjectMesh> {
        let mesh = self.read_part(file).and_then(|bytes| self.parse_mesh(file, &bytes));
        self.context.ok_or_warn(mesh)
    }

    pub fn build_static_object(&mut self, file: &FoundFile, mut mesh: ObjectMesh) -> Result<Arc<StaticObject>> {
        self.vertex_count = limits::VERTICES.check(self.vertex_count + mesh.face_vertex_count())?;
        self.context.assets.check_room_for_vertices(mesh.face_vertex_count())?;
        self.context.assets.charge(limits::LOAD_WORK, mesh.vertices.len())?;
        mesh.generate_normals();
        if self.is_mirroring {
            let x_axis = BVec3::new(true, false, false);
            mesh.transform(Transform::Mirror { positions: x_axis, normals: x_axis });
        }
        Ok(Arc::new(StaticObject::new(file.asset.clone(), &mesh)))
    }

    /// Parses a static object of any type. Missing normals are not yet generated.
    pub fn parse_mesh(&mut self, file: &FoundFile, bytes: &[u8]) -> Result<ObjectMesh> {
        self.with_open_file(file, |loader| {
            if directx::parse::has_signature(bytes) {
                return read::x::read(loader, file, bytes);
            }
            if bytes.starts_with(b"BB3D") {
                let message = "this is a Blitz3D model, which only shares its extension with OpenBVE's";
                return Err(Error::unsupported(message));
            }
            let source = loader.decode_text(file.clone(), bytes);
            if file.has_extension("x") {
                loader.follow_x_redirect(&source)
            } else if file.has_extension("obj") {
                read::obj::read(loader, &source)
            } else if file.has_extension("b3d") || file.has_extension("csv") {
                read::b3d::read(loader, &source)
            } else {
                Err(Error::unsupported("not a kind of object that polykiln reads: expected .b3d, .csv, .x or .obj"))
            }
        })
    }

    /// Reads a .x file that has no header. OpenBVE allows it to hold just the path of another.
    fn follow_x_redirect(&mut self, source: &SourceFile) -> Result<ObjectMesh> {
        let name = trim(&source.text);
        if name.len() <= limits::NAME_BYTES.max
            && let Some(target) =
                find_file(&mut self.context.assets, &source.file.folder, &source.candidate_names(name))
            && !self.is_open(&target)
        {
            let bytes = self.context.assets.read(&target.asset)?;
            return self.parse_mesh(&target, &bytes);
        }
        Err(Error::unsupported("not a DirectX .x file: it does not start with `xof `"))
    }
}

/// Returns the warning for a file that includes itself, directly or through others.
pub fn include_cycle_message(name: &str) -> String {
    format!("the includes form a cycle: `{name}` is being read already, and was left out")
}
