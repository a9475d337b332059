//! Reads objects of every kind, each once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{BVec3, DVec3};

use super::animated;
use super::groups::Prepared;
use super::mesh::{ObjectMesh, Transform};
use super::part::Part;
use super::read;
use super::source::{self, Found, Source, trimmed};
use super::textures::Pictures;
use crate::assets::has_extension;
use crate::formats::{LoadContext, directx};
use crate::scene::{Error, Result, WarningKind, limits};

pub struct Library {
    /// Its root may move up as paths lead there.
    pub context: LoadContext,
    pub pictures: Pictures,
    pub keys_black: bool,
    /// Static objects are read mirrored in x, as a pole on the other side of the track is.
    pub mirrors: bool,
    statics: BTreeMap<(PathBuf, bool), Option<Arc<Prepared>>>,
    animated: BTreeMap<(PathBuf, bool), Vec<Part>>,
    /// The files that are being read, outermost first.
    open: Vec<Found>,
    includes: usize,
    vertices: usize,
}

impl Library {
    pub fn new(context: LoadContext, keys_black: bool) -> Self {
        Self {
            context,
            pictures: Pictures::default(),
            keys_black,
            mirrors: false,
            statics: BTreeMap::new(),
            animated: BTreeMap::new(),
            open: Vec::new(),
            includes: 0,
            vertices: 0,
        }
    }

    /// `None` without spellings, or if it is missing.
    pub fn picture(&mut self, folder: &str, spellings: &[String]) -> Option<usize> {
        let file = source::find(&mut self.context, folder, spellings).map(|found| found.asset);
        // Of `a ?? b`, or of several encodings, the name that counts is the file's.
        let name = file
            .as_ref()
            .filter(|_| spellings.len() > 1 || spellings[0].contains("??"))
            .map(|file| file.name().into_owned());
        self.pictures.add(name.as_ref().or(spellings.first())?, file)
    }

    /// With a warning if it is missing.
    pub fn find(&mut self, folder: &str, spellings: &[String], noun: &'static str) -> Option<Found> {
        let found = source::find(&mut self.context, folder, spellings);
        // Authors name a file that is not there to get an empty state or rail.
        let is_meant = |name: &&String| !name.to_ascii_lowercase().starts_with("null.");
        if let (None, Some(name)) = (&found, spellings.first().filter(is_meant)) {
            self.context.warnings.add_missing(
                WarningKind::MissingFile,
                noun,
                name,
                "a path counts from the file that names it, or in a route from the Object folder".to_owned(),
            );
        }
        found
    }

    /// A text file that a line of another names.
    pub fn text(&mut self, from: &Source, line: usize, name: &str, noun: &'static str) -> Result<Option<Source>> {
        self.count_include(from, line)?;
        let Some(file) = self.find(&from.file.folder, &from.spellings(name), noun) else { return Ok(None) };
        Ok(self.included(&file)?.map(|bytes| Source::new(file, &bytes, &self.context)))
    }

    /// A file that counts towards the work of loading, since it may be named again and again.
    pub fn included(&self, file: &Found) -> Result<Option<Vec<u8>>> {
        let assets = &self.context.assets;
        let bytes = self.context.ok_or_warn(self.context.assets.read(&file.asset));
        assets.charge(limits::LOAD_WORK, bytes.as_ref().map_or(0, Vec::len)).map(|()| bytes)
    }

    pub fn count_include(&mut self, from: &Source, line: usize) -> Result<()> {
        self.includes =
            limits::INCLUDES.check(self.includes + 1).map_err(|error| from.error(line, error.to_string()))?;
        Ok(())
    }

    pub fn is_open(&self, file: &Found) -> bool {
        self.open.iter().any(|open| open.is(file))
    }

    /// Runs `work` with the file marked as being read.
    pub fn within<T>(&mut self, file: &Found, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::NESTING.check(self.open.len() + 1).map_err(|error| error.in_file(file.asset.path()))?;
        self.open.push(file.clone());
        let result = work(self);
        self.open.pop();
        result.map_err(|error| error.in_file(file.asset.path()))
    }

    /// An object that another names. One that cannot be read is a warning, and has no parts.
    pub fn object(&mut self, file: &Found) -> Result<Vec<Part>> {
        if !is_animated(file) {
            return Ok(self.still(file)?.into_iter().map(|mesh| Part::fixed(mesh, DVec3::ZERO)).collect());
        }
        let key = (file.asset.path().to_owned(), self.mirrors);
        if let Some(known) = self.animated.get(&key) {
            let weight = known.iter().map(Part::weight).sum();
            return self.context.assets.charge(limits::LOAD_WORK, weight).map(|()| known.clone());
        }
        let parts = self.included(file)?.map_or(Ok(Vec::new()), |bytes| self.object_in(file, &bytes))?;
        self.animated.insert(key, parts.clone());
        Ok(parts)
    }

    pub fn object_in(&mut self, file: &Found, bytes: &[u8]) -> Result<Vec<Part>> {
        if is_animated(file) {
            let source = Source::new(file.clone(), bytes, &self.context);
            return self.within(file, |library| animated::read(library, &source));
        }
        let mesh = self.mesh(file, bytes)?;
        Ok(vec![Part::fixed(self.prepare(file, mesh)?, DVec3::ZERO)])
    }

    pub fn still(&mut self, file: &Found) -> Result<Option<Arc<Prepared>>> {
        let key = (file.asset.path().to_owned(), self.mirrors);
        if let Some(known) = self.statics.get(&key) {
            return Ok(known.clone());
        }
        let mesh = self.context.assets.read(&file.asset).and_then(|bytes| self.mesh(file, &bytes));
        let prepared = self.context.ok_or_warn(mesh).map(|mesh| self.prepare(file, mesh)).transpose()?;
        self.statics.insert(key, prepared.clone());
        Ok(prepared)
    }

    fn prepare(&mut self, file: &Found, mut mesh: ObjectMesh) -> Result<Arc<Prepared>> {
        self.vertices =
            limits::VERTICES.check(self.vertices + mesh.faces.iter().map(|face| face.corners.len()).sum::<usize>())?;
        mesh.fill_in_normals();
        if self.mirrors {
            let x = BVec3::new(true, false, false);
            mesh.transform(Transform::Mirror { positions: x, normals: x });
        }
        Ok(Arc::new(Prepared::new(file.asset.clone(), &mesh)))
    }

    /// Before its normals are filled in.
    pub fn mesh(&mut self, file: &Found, bytes: &[u8]) -> Result<ObjectMesh> {
        self.within(file, |library| {
            let is = |extension| has_extension(file.asset.path(), &[extension]);
            if directx::recognises(bytes, bytes.len()) {
                return read::x::read(library, file, bytes);
            }
            if bytes.starts_with(b"BB3D") {
                return Err(Error::malformed(
                    "this is a Blitz3D model, which only shares its extension with OpenBVE's",
                ));
            }
            let source = Source::new(file.clone(), bytes, &library.context);
            match () {
                () if is("x") => library.redirected(&source),
                () if is("obj") => read::obj::read(library, &source),
                () if is("b3d") || is("csv") => read::b3d::read(library, &source),
                () => {
                    Err(Error::malformed("not a kind of object that polykiln reads: expected .b3d, .csv, .x or .obj"))
                }
            }
        })
    }

    /// A .x file may hold just the path of another.
    fn redirected(&mut self, source: &Source) -> Result<ObjectMesh> {
        let name = Some(trimmed(&source.text)).filter(|name| name.len() <= limits::NAME_BYTES.max);
        let other = name.and_then(|name| source::find(&mut self.context, &source.file.folder, &source.spellings(name)));
        let other = other
            .filter(|other| !self.is_open(other))
            .ok_or_else(|| Error::malformed("not a DirectX .x file: it does not start with `xof `"))?;
        let bytes = self.context.assets.read(&other.asset)?;
        self.mesh(&other, &bytes)
    }
}

pub fn is_animated(file: &Found) -> bool {
    has_extension(file.asset.path(), &["animated"])
}
