//! Loads a model: parses it, checks it, and finds its textures.

use std::sync::{Arc, OnceLock};

use super::document::{Document, Material, NodeKind, Sequence};
use super::mesh::GeosetMesh;
use super::model::MdxModel;
use super::skeleton::Skeleton;
use super::textures::Textures;
use super::track::Track;
use super::{MdxSettings, effects, mdl, mdx, portrait, rules};
use crate::assets::text;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::LoadContext;
use crate::scene::{Clip, Deadline, Location, Model, Result, WarningKind, Warnings, limits, memory};

/// The newest version whose layout is fully known.
const NEWEST_KNOWN_VERSION: u32 = 1200;

/// Parses an MDX or an MDL file. If the deadline passes, the document may be incomplete.
pub fn parse(file: &[u8], deadline: Deadline, warnings: &mut ParseWarnings) -> Document {
    if file.starts_with(mdx::SIGNATURE) { mdx::parse(file, warnings) } else { mdl::parse(file, deadline, warnings) }
}

/// Loads a model or, for the portrait view, the file that the game shows in its place.
pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    let is_portrait = portrait::is_portrait_file(&context.assets);
    let sibling = if context.portrait_view && !is_portrait { portrait::find_beside(&context.assets) } else { None };
    let Some(sibling) = sibling else {
        return Ok(Box::new(load_file(file, is_portrait, &Arc::clone(&context.warnings), context)?));
    };
    let damage = Warnings::default();
    let model = load_file(&context.assets.read(&sibling)?, true, &damage, context);
    context.warnings.add_from(sibling.path(), &damage);
    let model = model.map_err(|error| error.in_file(sibling.path()))?;
    Ok(Box::new(MdxModel { portrait_file: Some(sibling.path().to_owned()), ..model }))
}

/// Loads one file. The warnings that name a place in it go to `damage`.
fn load_file(file: &[u8], is_portrait: bool, damage: &Warnings, context: &mut LoadContext) -> Result<MdxModel> {
    let file = text::without_mark(file);
    if !file.starts_with(mdx::SIGNATURE) {
        memory::check(mdl::memory_to_parse(&file), "the file's blocks")?;
    }
    let mut warnings = ParseWarnings::default();
    let document = parse(&file, context.deadline(), &mut warnings);
    context.deadline().check()?;
    context.assets.check_room_for_vertices(check_limits(&document)?)?;

    let settings = MdxSettings::new(&context.settings);
    let mut switches = context.rules.clone();
    if !settings.emitters {
        switches = switches.also_without(&[&rules::PARTICLES, &rules::RIBBONS]);
    }
    let skeleton = Skeleton::new(&document, &switches, &mut warnings);
    let meshes: Vec<_> =
        (0..document.geosets.len()).map(|index| GeosetMesh::new(index, &document, &skeleton, &mut warnings)).collect();
    warn_of_broken_references(&document, &mut warnings);

    let is_binary = file.starts_with(mdx::SIGNATURE);
    let locate = |offset| if is_binary { Location::Byte(offset) } else { Location::Line(text::line_at(&file, offset)) };
    let is_empty = effects::emitter_count(&document) == 0 && meshes.iter().all(|mesh| mesh.triangles.is_empty());
    if is_empty && let Some(error) = warnings.first_error(locate) {
        return Err(error.context("nothing to draw could be read"));
    }
    warnings.report(locate, damage);
    if document.version > NEWEST_KNOWN_VERSION {
        let version = document.version;
        let message = format!("version {version} is newer than {NEWEST_KNOWN_VERSION}, the last that is known in full");
        context.warnings.add(WarningKind::Fallback, message);
    }

    Ok(MdxModel {
        is_portrait: is_portrait && !document.cameras.is_empty(),
        portrait_file: None,
        textures: Textures::load(&document, context)?,
        clips: document.sequences.iter().map(to_clip).collect(),
        best_times: vec![OnceLock::new(); document.sequences.len()],
        warnings: Arc::clone(&context.warnings),
        document,
        skeleton,
        meshes,
        switches,
        settings,
    })
}

fn to_clip(sequence: &Sequence) -> Clip {
    Clip { name: sequence.name.clone(), seconds: sequence.interval.length() / 1000.0, looping: sequence.looping }
}

/// Checks the size of the model, and returns its number of vertices.
///
/// A geoset counts once for each layer, since it is drawn that often.
fn check_limits(document: &Document) -> Result<usize> {
    limits::LAYERS.check(document.materials.iter().map(|material| material.layers.len()).max().unwrap_or(0))?;
    let mut parts = document.nodes.len() + document.bitmaps.len();
    let mut vertices = 0;
    let mut triangles = 0;
    for geoset in &document.geosets {
        let layers = document.materials.get(geoset.material).map_or(1, |material| material.layers.len());
        parts += layers;
        vertices += geoset.positions.len() * layers;
        triangles += geoset.indices.len() / 3 * layers;
    }
    limits::PARTS.check(parts)?;
    limits::VERTICES.check(vertices)?;
    limits::TRIANGLES.check(triangles)?;
    Ok(vertices)
}

/// Warns of indices that are out of range, at the geoset or node that each one affects.
fn warn_of_broken_references(document: &Document, warnings: &mut ParseWarnings) {
    const BAD_TEXTURE_ID: &str = "a texture id is out of range, so a placeholder was used";
    let has_bad_texture_id = |material: &Material| {
        let diffuse_ids = material.layers.iter().flat_map(|layer| &layer.texture_ids[0]);
        diffuse_ids.flat_map(Track::values).any(|id| id as usize >= document.bitmaps.len())
    };
    let is_material_broken: Vec<bool> = document.materials.iter().map(has_bad_texture_id).collect();
    for geoset in &document.geosets {
        if is_material_broken.get(geoset.material) == Some(&true) {
            warnings.add(BAD_TEXTURE_ID, geoset.offset);
        }
    }

    let has_bad_global_sequence =
        |track: &Track| track.global_sequence.is_some_and(|id| id >= document.global_sequences.len());
    for node in &document.nodes {
        match &node.kind {
            NodeKind::ParticleEmitter2(emitter)
                if emitter.replaceable_id == 0 && emitter.texture_id >= document.bitmaps.len() =>
            {
                warnings.add(BAD_TEXTURE_ID, node.offset);
            }
            NodeKind::RibbonEmitter(ribbon) if ribbon.material >= document.materials.len() => {
                warnings.add("a ribbon names a material that the model lacks, and was left out", node.offset);
            }
            _ => {}
        }
        if node.transform.tracks().into_iter().chain([&node.visibility]).any(has_bad_global_sequence) {
            warnings.add("a track names a global sequence that the model lacks, and follows the clip", node.offset);
        }
    }
}
