//! Loads an object, a train, or a stretch of a route, as a model.

use std::path::Path;

use glam::DAffine3;

use super::loader::ObjectLoader;
use super::model::BveModel;
use super::paths::FoundFile;
use super::route::{self, Route};
use super::settings::{BveSettings, ModelKind};
use super::source::before_comment;
use super::spreadsheet::keyword_text;
use super::static_object::StaticObject;
use super::train::{self, LoadedTrain};
use super::world::{PartInstance, World};
use crate::assets::FileTree;
use crate::formats::LoadContext;
use crate::scene::{Error, Result, limits};

/// Loads an object, a train or a route from its bytes, with the files that it names.
pub fn load(bytes: &[u8], context: &mut LoadContext) -> Result<BveModel> {
    let file = FoundFile::model(&context.assets);
    let kind = kind_of(&file, bytes)?;
    find_root(context, kind);

    let mut loader = ObjectLoader::new(context.clone(), BveSettings::new(&context.settings, kind));
    let loaded_train = match (kind, loader.settings.train.clone()) {
        (ModelKind::Train, _) => Some(train::load(&mut loader, false)?),
        (ModelKind::Route, Some(path)) => Some(load_train_for_route(&mut loader, &path)?),
        _ => None,
    };
    let (train, train_instances) = loaded_train.map(|LoadedTrain { train, instances }| (train, instances)).unzip();
    let mut instances = Vec::new();
    let mut ride = None;
    if kind == ModelKind::Route {
        let source = loader.decode_text(file, bytes);
        let route: Route = route::load(&mut loader, source, train.as_ref().map_or(0.0, |train| train.length))?;
        instances = route.instances;
        ride = Some(route.ride);
    } else if kind == ModelKind::Object {
        let parts = loader.parse_object(&file, bytes)?;
        instances.extend(parts.into_iter().map(|part| PartInstance::new(part, DAffine3::IDENTITY)));
    }
    instances.extend(train_instances.into_iter().flatten());
    let vertices = limits::VERTICES.check(worst_case_total(&instances, |object| object.mesh.positions.len()))?;
    context.assets.check_room_for_vertices(vertices)?;
    limits::DRAWS.check(worst_case_total(&instances, |object| object.groups.len()))?;

    loader.textures.warn_of_missing(&context.warnings);
    // The loader may have moved the asset root.
    context.assets = loader.context.assets.clone();
    let eye = context.eye.map(|eye| eye.as_dvec3());
    let world = World { instances, ride, train, settings: loader.settings, switches: context.rules.clone(), eye };
    Ok(BveModel::new(loader.context, loader.textures, world))
}

/// Loads the train that `bve.train` names, by its folder or one of its files. It has a root of its own.
fn load_train_for_route(loader: &mut ObjectLoader, path: &Path) -> Result<LoadedTrain> {
    let file = if train::is_train_file(path) { path.to_owned() } else { path.join(train::FILE_NAMES[0]) };
    let train_assets = loader.context.assets.for_companion(&file);
    let route_assets = std::mem::replace(&mut loader.context.assets, train_assets);
    find_root(&mut loader.context, ModelKind::Train);
    let loaded = train::load(loader, true);
    loader.context.assets = route_assets;
    loaded
}

/// Reads a static object without merging its faces, so that tests can compare it with OpenBVE's.
#[cfg(feature = "internals")]
pub fn read_mesh(
    bytes: &[u8],
    context: &LoadContext,
) -> Result<(super::mesh::ObjectMesh, super::textures::BveTextures)> {
    let mut loader = ObjectLoader::new(context.clone(), BveSettings::new(&context.settings, ModelKind::Object));
    let mut mesh = loader.parse_mesh(&FoundFile::model(&context.assets), bytes)?;
    mesh.generate_normals();
    Ok((mesh, loader.textures))
}

fn kind_of(file: &FoundFile, bytes: &[u8]) -> Result<ModelKind> {
    if super::is_bve5(bytes) {
        Err(Error::unsupported(
            "this is a BVE5 map or scenario, which polykiln does not read; it reads CSV and RW routes",
        ))
    } else if train::is_train_file(file.asset.path()) {
        Ok(ModelKind::Train)
    } else if file.has_extension("rw") || file.has_extension("csv") && csv_is_route(bytes)? {
        Ok(ModelKind::Route)
    } else {
        Ok(ModelKind::Object)
    }
}

/// Returns whether a CSV file is a route and not an object. Fails if it is neither.
fn csv_is_route(bytes: &[u8]) -> Result<bool> {
    const OBJECT_KEYWORDS: [&str; 4] = ["meshbuilder", "vertex", "cube", "cylinder"];
    let text = keyword_text(bytes);
    if route::is_route_or_fragment(&text) {
        return Ok(true);
    }
    let is_blank = text.lines().all(|line| before_comment(line).trim().is_empty());
    if is_blank || OBJECT_KEYWORDS.iter().any(|keyword| text.contains(keyword)) {
        return Ok(false);
    }
    Err(Error::unsupported(
        "this CSV is not an OpenBVE object or route: it has neither CreateMeshBuilder nor With Track",
    ))
}

/// Sets the asset root to the parent of `Railway` or `Train`. A route also accepts a folder with an `Object` folder.
fn find_root(context: &mut LoadContext, kind: ModelKind) {
    let is_route = kind == ModelKind::Route;
    let markers: &[&str] = if is_route { &["Railway"] } else { &["Railway", "Train"] };
    let has_object_folder =
        |tree: &FileTree, _: &str| usize::from(route::object_folder(|path| tree.has_folder(path)).is_some());
    context.assets.find_root(markers, usize::from(is_route), has_object_folder);
}

/// Adds up a size over all instances, taking each in its largest state.
fn worst_case_total(instances: &[PartInstance], size: fn(&StaticObject) -> usize) -> usize {
    instances.iter().filter_map(|instance| instance.part.objects().map(size).max()).sum()
}
