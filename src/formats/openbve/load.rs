//! Loads an object, or a stretch of a route, as a model.

use glam::DAffine3;

use super::loader::ObjectLoader;
use super::model::BveModel;
use super::paths::FoundFile;
use super::route;
use super::settings::BveSettings;
use super::source::before_comment;
use super::spreadsheet::keyword_text;
use super::static_object::StaticObject;
use super::world::{PartInstance, World};
use crate::assets::FileTree;
use crate::formats::LoadContext;
use crate::scene::{Error, Result, limits};

/// Loads an object or a route from its bytes, with the files that it names.
pub fn load(bytes: &[u8], context: &mut LoadContext) -> Result<BveModel> {
    let file = FoundFile::model(&context.assets);
    let is_route = file.has_extension("csv") && csv_is_route(bytes)?;
    find_root(context, is_route);

    let mut loader = ObjectLoader::new(context.clone(), BveSettings::new(&context.settings, is_route));
    let (instances, ride) = if is_route {
        let source = loader.decode_text(file, bytes);
        let (instances, ride) = route::load(&mut loader, source)?;
        (instances, Some(ride))
    } else {
        let at_origin = |part| PartInstance { part, world_from_object: DAffine3::IDENTITY, track_position: 0.0 };
        (loader.parse_object(&file, bytes)?.into_iter().map(at_origin).collect(), None)
    };
    let vertices = limits::VERTICES.check(worst_case_total(&instances, |object| object.mesh.positions.len()))?;
    context.assets.check_room_for_vertices(vertices)?;
    limits::DRAWS.check(worst_case_total(&instances, |object| object.groups.len()))?;

    loader.textures.warn_of_missing(&context.warnings);
    // The loader may have moved the asset root.
    context.assets = loader.context.assets.clone();
    let world = World { instances, ride, settings: loader.settings, eye: context.eye.map(|eye| eye.as_dvec3()) };
    Ok(BveModel::new(loader.context, loader.textures, world))
}

/// Reads a static object without merging its faces, so that tests can compare it with OpenBVE's.
#[cfg(feature = "internals")]
pub fn read_mesh(
    bytes: &[u8],
    context: &LoadContext,
) -> Result<(super::mesh::ObjectMesh, super::textures::BveTextures)> {
    let mut loader = ObjectLoader::new(context.clone(), BveSettings::new(&context.settings, false));
    let mut mesh = loader.parse_mesh(&FoundFile::model(&context.assets), bytes)?;
    mesh.generate_normals();
    Ok((mesh, loader.textures))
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
fn find_root(context: &mut LoadContext, is_route: bool) {
    let markers: &[&str] = if is_route { &["Railway"] } else { &["Railway", "Train"] };
    let has_object_folder =
        |tree: &FileTree, _: &str| usize::from(route::object_folder(|path| tree.has_folder(path)).is_some());
    context.assets.find_root(markers, usize::from(is_route), has_object_folder);
}

/// Adds up a size over all instances, taking each in its largest state.
fn worst_case_total(instances: &[PartInstance], size: fn(&StaticObject) -> usize) -> usize {
    instances.iter().filter_map(|instance| instance.part.objects().map(size).max()).sum()
}
