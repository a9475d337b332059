//! Loads a model with its textures.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use serde_json::json;

use super::document::{Document, Role};
use super::mesh::GeosetMesh;
use super::pose::{Playing, Stance};
use super::skeleton::Skeleton;
use super::textures::Skins;
use super::{DENSITY, EMITTERS, SEED, mdl, mdx, moment, rules};
use crate::assets::text;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::LoadContext;
use crate::scene::{
    Axes, Clip, Description, Handedness, Location, Model, Part, Pose, PoseRequest, Poses, Result, RuleSwitches,
    WarningKind, Warnings, limits,
};

const NEWEST_KNOWN: u32 = 1200;

pub struct Figure {
    pub document: Document,
    pub skeleton: Skeleton,
    /// One for each geoset.
    pub meshes: Vec<GeosetMesh>,
    pub skins: Skins,
    pub switches: RuleSwitches,
    pub seed: u64,
    pub density: f64,
    pub warnings: Arc<Warnings>,
    pub clips: Vec<Clip>,
    /// For each clip. Finding one may pose the whole clip, so it is done once.
    showing_times: Vec<OnceLock<Option<f64>>>,
}

impl Figure {
    /// `None` if nothing ever shows in the clip.
    pub fn showing_time_of(&self, clip: usize) -> Option<f64> {
        *self.showing_times[clip].get_or_init(|| moment::default_time(self, clip))
    }
}

pub fn parse(file: &[u8], parse_warnings: &mut ParseWarnings) -> Document {
    if file.starts_with(mdx::SIGNATURE) { mdx::parse(file, parse_warnings) } else { mdl::parse(file, parse_warnings) }
}

pub fn load(file: &[u8], context: &mut LoadContext) -> Result<Box<dyn Model>> {
    let file = text::without_mark(file);
    let mut parse_warnings = ParseWarnings::default();
    let is_binary = file.starts_with(mdx::SIGNATURE);
    let place = |offset| if is_binary { Location::Byte(offset) } else { Location::Line(text::line_at(&file, offset)) };
    let document = parse(&file, &mut parse_warnings);
    let layers = |material: usize| document.materials.get(material).map_or(1, |material| material.layers.len());
    limits::LAYERS.check((0..document.materials.len()).map(layers).max().unwrap_or(0))?;
    limits::PARTS.check(
        document.nodes.len()
            + document.bitmaps.len()
            + document.geosets.iter().map(|geoset| layers(geoset.material)).sum::<usize>(),
    )?;
    limits::VERTICES
        .check(document.geosets.iter().map(|geoset| geoset.positions.len() * layers(geoset.material)).sum())?;
    limits::TRIANGLES
        .check(document.geosets.iter().map(|geoset| geoset.indices.len() / 3 * layers(geoset.material)).sum())?;

    let effects: &[_] = if context.settings.get(&EMITTERS) { &[] } else { &[&rules::PARTICLES, &rules::RIBBONS] };
    let switches = context.rules.clone().also_without(effects);
    let skeleton = Skeleton::new(&document, &switches, &mut parse_warnings);
    let meshes: Vec<GeosetMesh> = (0..document.geosets.len())
        .map(|number| GeosetMesh::new(number, &document, &skeleton, &mut parse_warnings))
        .collect();
    note_loose_ends(&document, &mut parse_warnings);
    let has_effects = document.nodes.iter().any(|node| matches!(node.role, Role::Emitter(_) | Role::Ribbon(_)));
    if let Some(error) = parse_warnings
        .first_error(place)
        .filter(|_| !has_effects && meshes.iter().all(|mesh| mesh.triangles.is_empty()))
    {
        return Err(error.context("nothing to draw could be read"));
    }
    parse_warnings.report(place, &context.warnings);
    if document.version > NEWEST_KNOWN {
        let message =
            format!("version {} is newer than {NEWEST_KNOWN}, the last that is known in full", document.version);
        context.warnings.add(WarningKind::Fallback, message);
    }

    let clip = |sequence: &super::document::Sequence| Clip {
        name: sequence.name.clone(),
        seconds: (sequence.window[1] - sequence.window[0]).max(0.0) / 1000.0,
        looping: sequence.looping,
    };
    let clips = document.sequences.iter().map(clip).collect();
    let skins = Skins::load(&document, context)?;
    let seed = context.settings.get(&SEED).unwrap_or(0);
    Ok(Box::new(Figure {
        showing_times: vec![OnceLock::new(); document.sequences.len()],
        document,
        skeleton,
        meshes,
        skins,
        switches,
        seed,
        warnings: Arc::clone(&context.warnings),
        density: context.settings.get(&DENSITY).unwrap_or(1.0),
        clips,
    }))
}

/// Each is told at the geoset or node that it spoils.
fn note_loose_ends(document: &Document, parse_warnings: &mut ParseWarnings) {
    const NO_TEXTURE: &str = "a texture id is beyond the model's textures, and a stand-in was used";
    let lacks_texture = |material: usize| {
        let layers = document.materials.get(material).into_iter().flat_map(|material| &material.layers);
        layers
            .flat_map(|layer| &layer.textures[0])
            .flat_map(|id| id.values())
            .any(|id| id as usize >= document.bitmaps.len())
    };
    let lacking: Vec<bool> = (0..document.materials.len()).map(lacks_texture).collect();
    for geoset in document.geosets.iter().filter(|geoset| lacking.get(geoset.material) == Some(&true)) {
        parse_warnings.add(NO_TEXTURE, geoset.offset);
    }
    for node in &document.nodes {
        match &node.role {
            Role::Emitter(own) if own.replaceable == 0 && own.bitmap >= document.bitmaps.len() => {
                parse_warnings.add(NO_TEXTURE, node.offset)
            }
            Role::Ribbon(own) if own.material >= document.materials.len() => {
                parse_warnings.add("a ribbon names a material that the model lacks, and was left out", node.offset)
            }
            _ => {}
        }
        let tracks = [&node.transform.translation, &node.transform.rotation, &node.transform.scale, &node.visibility];
        if tracks.iter().any(|track| track.global_sequence.is_some_and(|id| id >= document.global_sequences.len())) {
            parse_warnings
                .add("a track names a global sequence that the model lacks, and follows the clip", node.offset);
        }
    }
}

impl Model for Figure {
    fn axes(&self) -> Axes {
        Axes { handedness: Handedness::Right, up: Vec3::Z, front: Vec3::X }
    }

    fn clip_names(&self) -> Vec<&str> {
        self.clips.iter().map(|clip| &*clip.name).collect()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        self.clips.get(index).cloned()
    }

    fn idle_clip(&self) -> Option<usize> {
        moment::idle_clip(self)
    }

    fn portrait_clip(&self) -> Option<usize> {
        moment::plainest_named(&self.document, "portrait").or_else(|| self.idle_clip())
    }

    fn default_time(&self, clip: Option<usize>) -> f64 {
        clip.and_then(|clip| self.showing_time_of(clip)).unwrap_or(0.0)
    }

    fn describe(&self) -> Description {
        let document = &self.document;
        let nodes = document.nodes.iter().zip(&self.skeleton.parents);
        let nodes = nodes.map(|(node, &parent)| Part { name: node.name.clone(), parent, vertices: 0, faces: 0 });
        let geosets = document.geosets.iter().enumerate().map(|(i, geoset)| Part {
            name: format!("geoset {i}"),
            parent: None,
            vertices: geoset.positions.len(),
            faces: geoset.indices.len() / 3,
        });
        let count =
            |is_counted: fn(&Role) -> bool| json!(document.nodes.iter().filter(|node| is_counted(&node.role)).count());
        let details = [
            ("name", json!(document.name)),
            ("version", json!(document.version)),
            ("cameras", json!(document.cameras.len())),
            ("emitters", count(|role| matches!(role, Role::Emitter(_)))),
            ("ribbons", count(|role| matches!(role, Role::Ribbon(_)))),
            ("lights", count(|role| matches!(role, Role::Light(_)))),
        ];
        Description {
            triangles: document.geosets.iter().map(|geoset| geoset.indices.len() / 3).sum(),
            parts: nodes.chain(geosets).collect(),
            textures: self.skins.uses.clone(),
            details: details.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
        }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        let playing = Playing::new(self, clip);
        Box::new(times.into_iter().map(move |time| Ok(Box::new(Stance::new(playing.clone(), time)) as Box<dyn Pose>)))
    }
}
