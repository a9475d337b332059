//! An M2 together with its skin profile, skeletons and textures.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec2;

use super::WRATH;
use super::appearance::Appearance;
use super::camera::CameraRecord;
use super::companion::Companion;
use super::document::{Document, TextureDefinition, Vertex};
use super::rig::Rig;
use super::rules::SCENE_CAMERA;
use super::shaders;
use super::skin_profile::{Batch, SkinProfile};
use crate::common::skinning::{Influences, SkinnedVertices};
use crate::formats::wow::files::{GameFiles, ModelLocation};
use crate::formats::wow::textures::GameTexture;
use crate::scene::{Result, RuleSwitches, WarningKind, limits};

/// An M2 that is ready to pose, either as a model or as a doodad.
///
/// Its per-vertex lists are indexed like the vertices of the skin profile.
pub struct LoadedM2 {
    pub files: Arc<GameFiles>,
    pub location: ModelLocation,
    pub document: Arc<Document>,
    pub profile: Arc<SkinProfile>,
    pub rig: Rig,
    pub appearance: Appearance,
    /// One texture for each of the document's.
    pub textures: Vec<GameTexture>,
    pub rest_vertices: SkinnedVertices,
    pub uv_sets: [Arc<[Vec2]>; 2],
    /// The bone weights. The index after the last bone stands for no bone.
    pub influences: Influences,
}

impl LoadedM2 {
    /// Reads the other files of a parsed model, and looks for its textures. `display` is the one that the user chose.
    pub fn new(
        files: &Arc<GameFiles>,
        document: Arc<Document>,
        location: ModelLocation,
        display: Option<u32>,
    ) -> Result<Self> {
        limits::M2_TEXTURES.check(document.textures.len())?;
        for error in &document.damage {
            files.context.warnings.add(WarningKind::Damaged, format!("{} has {error}", location.stem));
        }
        let profile = read_skin_profile(files, &document, &location)?;
        let rig = Rig::new(files, &document, &location);
        let appearance = Appearance::choose(files, &document, &profile, &location, display);
        let vertices = || profile.vertices.iter().map(|&index| &document.vertices[usize::from(index)]);
        let mut influences = Influences::default();
        for vertex in vertices() {
            add_influences(vertex, rig.bones().len(), &mut influences);
        }
        let find_texture = |texture: &TextureDefinition| match &texture.name {
            Some(name) if !texture.is_replaceable() => files.find_texture(name, &location),
            _ => appearance.texture(texture.texture_type),
        };
        Ok(Self {
            files: Arc::clone(files),
            textures: document.textures.iter().map(find_texture).collect(),
            rest_vertices: SkinnedVertices {
                positions: vertices().map(|vertex| vertex.position).collect(),
                normals: vertices().map(|vertex| vertex.normal).collect(),
            },
            uv_sets: std::array::from_fn(|set| vertices().map(|vertex| vertex.uvs[set]).collect()),
            influences,
            location,
            document,
            profile,
            rig,
            appearance,
        })
    }

    pub fn switches(&self) -> &RuleSwitches {
        &self.files.context.rules
    }

    pub fn idle_clip(&self) -> Option<usize> {
        self.rig.idle_clip(self.switches())
    }

    /// Returns the portrait camera, or the camera of a scene.
    pub fn camera(&self) -> Option<CameraRecord> {
        self.document.portrait_camera.filter(|camera| !camera.is_for_scene || self.switches().is_on(&SCENE_CAMERA))
    }

    /// Returns the index of the texture in a stage of a batch, or `None` if that is out of range.
    pub fn texture_index(&self, batch: &Batch, stage: usize) -> Option<usize> {
        let index = usize::from(*self.document.lookups.textures.get(batch.texture_lookup + stage)?);
        (index < self.textures.len()).then_some(index)
    }

    /// Returns the textures that emitters and the batches of shown geosets use.
    pub fn used_textures(&self) -> impl Iterator<Item = &GameTexture> {
        let mut used = BTreeSet::from_iter(self.emitter_textures());
        for (batch, section) in self.profile.draws() {
            if self.appearance.geosets.hidden_by(section.id).is_none() {
                let stages = 0..shaders::texture_count(&self.document, batch);
                used.extend(stages.filter_map(|stage| self.texture_index(batch, stage)));
            }
        }
        used.into_iter().filter_map(|index| self.textures.get(index))
    }

    /// Returns an estimate of the work of drawing the model once, measured in triangles.
    pub fn draw_cost(&self) -> usize {
        let triangles: usize = self.profile.draws().map(|(_, section)| 1 + section.triangles.len()).sum();
        // Each batch may compute its own UVs and colours for all the vertices.
        let vertex_work = self.profile.vertices.len() * self.profile.batches.len().max(8) / 24;
        triangles.max(vertex_work)
    }
}

/// Adds the normalised weights of a vertex, ignoring bones that do not exist.
fn add_influences(vertex: &Vertex, bone_count: usize, influences: &mut Influences) {
    let pairs = vertex.bone_indices.into_iter().zip(vertex.bone_weights);
    let valid = pairs.filter(|&(bone, weight)| weight > 0 && usize::from(bone) < bone_count);
    let total: f32 = valid.clone().map(|(_, weight)| f32::from(weight)).sum();
    if total == 0.0 {
        influences.push([(bone_count as u32, 1.0)]);
    } else {
        influences.push(valid.map(|(bone, weight)| (bone.into(), f32::from(weight) / total)));
    }
}

/// Returns the most detailed skin profile. If its file is missing, the result is empty.
fn read_skin_profile(files: &GameFiles, document: &Document, location: &ModelLocation) -> Result<Arc<SkinProfile>> {
    if document.version < WRATH || document.vertices.is_empty() {
        return Ok(Arc::clone(&document.embedded_skin));
    }
    let file_id = document.skin_file_id.as_ref();
    let companion = Companion { suffix: "00", extension: "skin", file_id, noun: "skin file" };
    let Some(found) = companion.find(files, location) else { return Ok(Arc::default()) };
    let profile = files.context.assets.decoded(&found.file, SkinProfile::parse_file)?;
    profile.check_fits(document.vertices.len()).map_err(|error| error.in_file(found.file.path()))?;
    Ok(profile)
}
