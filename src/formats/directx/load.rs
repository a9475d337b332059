//! Loads a .x file with its textures and clips.

use std::path::Path;

use glam::Vec3;

use super::animation::{XClip, bind_clips};
use super::document::{Document, ObjectIndex};
use super::hierarchy::Hierarchy;
use super::material::Materials;
use super::mesh::{MeshBuilder, XMesh};
use super::model::XModel;
use super::parse::{Container, ParsedFile, parse, parse_container};
use super::pose::XPose;
use super::settings::{Profile, XSettings};
use super::{rules, textures, tint, upright};
use crate::assets::{Asset, Prefetch};
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::LoadContext;
use crate::scene::{Axes, Error, Handedness, Model, Result, RuleSwitches, WarningKind, Warnings, limits};

/// Loads a .x model from its bytes.
pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    let settings = XSettings::new(&context.settings);
    let switches = match settings.profile {
        Profile::D3d9 => context.rules.clone().also_without(rules::GUESSES),
        Profile::Auto | Profile::OpenBve => context.rules.clone(),
    };

    let container = Container::open(file, context.deadline(), &context.warnings)?;
    let prefetch = Prefetch::new(&context.assets, |assets| match settings.texture {
        Some(_) => Vec::new(),
        None => textures::likely_files(assets, &container),
    });
    prefetch.during(|| build(container, &settings, switches, context))
}

fn build(
    container: Container<'_>,
    settings: &XSettings,
    switches: RuleSwitches,
    context: &mut LoadContext,
) -> Result<Box<dyn Model>> {
    let ParsedFile { container, document, mut warnings } = parse_container(container, context.deadline())?;
    let frame_index = ObjectIndex::new(document.frames.iter().map(|frame| &frame.id));
    let hierarchy = Hierarchy::new(&document, &frame_index, &switches, &mut warnings)?;
    let materials = Materials::load(&document, settings.texture.as_deref(), &switches, context)?;
    let mut builder = MeshBuilder {
        materials: &materials,
        material_index: &ObjectIndex::new(document.materials.iter().map(|material| &material.id)),
        frame_index: &frame_index,
        hierarchy: &hierarchy,
        switches: &switches,
        warnings: &mut warnings,
    };
    context.assets.check_room_for_vertices(document.meshes.iter().map(|mesh| mesh.positions.len()).sum())?;
    let meshes: Vec<XMesh> = document.meshes.iter().map(|mesh| builder.build(mesh)).collect();

    let triangle_count = check_limits(&hierarchy, &meshes, context)?;
    if triangle_count > 0 {
        warn_of_unbound_keys(&document, &frame_index, &mut warnings);
    } else if let Some(error) = warnings.first_error(|offset| container.location(offset)) {
        return Err(error.context("no face could be read"));
    } else {
        let has_clips = !document.animation_sets.is_empty();
        let advice = if has_clips { ", only clips: apply them to a model with --set x.clips=FILE" } else { "" };
        context.warnings.add(WarningKind::Empty, format!("the file holds no geometry{advice}"));
    }
    warnings.report(|offset| container.location(offset), &context.warnings);
    if settings.profile == Profile::Auto {
        tint::warn_of_leftover_colour(&meshes, &context.warnings);
    }

    let bind = |document: &Document| bind_clips(document, &frame_index, settings.ticks_per_second, &switches);
    let mut clips = bind(&document);
    // Clips from another file follow the model's own, and the default clip is one of them.
    let mut first_default_candidate = 0;
    if let Some(path) = &settings.clips {
        let external = bind(&read_clip_file(path, context)?);
        if external.iter().all(|clip| clip.keys.is_empty()) {
            return Err(Error::invalid_option(format!("{} has no clip for any frame of this model", path.display())));
        }
        first_default_candidate = clips.len();
        clips.extend(external);
    }

    let handedness = if switches.is_on(&rules::LEFT_HANDED) { Handedness::Left } else { Handedness::Right };
    let mut model = XModel {
        hierarchy,
        meshes,
        idle_clip: idle_clip(&clips, first_default_candidate),
        clips,
        switches,
        axes: Axes { handedness, up: Vec3::Y, front: Vec3::NEG_Z },
        has_known_front: false,
        textures: materials.textures,
        encoding: container.encoding,
    };
    if model.switches.is_on(&rules::UPRIGHT) {
        let pose = XPose::new(&model, model.idle_clip, 0.0);
        let guess = upright::guess_axes(&model.hierarchy.nodes, &pose.world_from_node);
        model.axes = model.axes.with_overrides(guess.up, guess.front);
        model.has_known_front = guess.front.is_some();
    }
    Ok(Box::new(model))
}

/// Checks the totals over all mesh instances against the limits, and returns the number of triangles.
fn check_limits(hierarchy: &Hierarchy, meshes: &[XMesh], context: &LoadContext) -> Result<usize> {
    const WORK_PER_BONE: usize = 16;
    let total = |count: fn(&XMesh) -> usize| -> usize {
        hierarchy.instances.iter().map(|instance| count(&meshes[instance.mesh])).sum()
    };
    let vertices = limits::VERTICES.check(total(|mesh| mesh.positions.len().max(mesh.stored_vertex_count)))?;
    context.assets.check_room_for_vertices(vertices)?;
    let bones = total(|mesh| mesh.skin.as_ref().map_or(0, |skin| skin.bones.len()));
    context.assets.charge(limits::LOAD_WORK, WORK_PER_BONE * bones)?;
    limits::DRAWS.check(total(|mesh| mesh.subsets.len()))?;
    limits::TRIANGLES.check(total(|mesh| mesh.triangles.len()))
}

fn warn_of_unbound_keys(document: &Document, frames: &ObjectIndex<'_>, warnings: &mut ParseWarnings) {
    for animation in document.animation_sets.iter().flat_map(|set| &set.animations) {
        if frames.find(&animation.frame).is_none() {
            warnings.add("keys name a frame that the file lacks, and were left out", animation.frame.offset);
        }
    }
}

/// Parses the file of `x.clips`. Its warnings are prefixed with its path.
fn read_clip_file(path: &Path, context: &LoadContext) -> Result<Document> {
    let bytes = context.assets.decoded(&Asset::from_path(path), Ok::<Vec<u8>, _>)?;
    let file_warnings = Warnings::default();
    let parsed = parse(&bytes, context.deadline(), &file_warnings).map_err(|error| error.in_file(path))?;
    parsed.warnings.report(|offset| parsed.container.location(offset), &file_warnings);
    context.warnings.add_from(path, &file_warnings);
    Ok(parsed.document)
}

/// Chooses the default among the clips from `first` on that move a frame: by name, or else the first with a length.
fn idle_clip(clips: &[XClip], first: usize) -> Option<usize> {
    const IDLE_WORDS: [&str; 3] = ["idle", "stand", "loiter"];
    let candidates = || (first..clips.len()).filter(|&index| !clips[index].keys.is_empty());
    let has_idle_name = |&index: &usize| {
        let name = clips[index].clip.name.to_lowercase();
        IDLE_WORDS.iter().any(|word| name.contains(word))
    };
    candidates()
        .find(has_idle_name)
        .or_else(|| candidates().find(|&index| clips[index].clip.seconds > 0.0))
        .or_else(|| candidates().next())
}
