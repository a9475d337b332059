//! A loaded model.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use serde_json::json;

use super::document::{Document, NodeKind};
use super::mesh::GeosetMesh;
use super::pose::{MdxPose, Playback};
use super::skeleton::Skeleton;
use super::textures::Textures;
use super::{MdxSettings, defaults};
use crate::scene::{
    Axes, Clip, Description, Handedness, Identity, Model, Part, Pose, PoseRequest, Poses, RuleSwitches, Warnings,
};

/// A model that was loaded from an MDX or MDL file.
pub struct MdxModel {
    pub document: Document,
    pub skeleton: Skeleton,
    /// One mesh for each geoset.
    pub meshes: Vec<GeosetMesh>,
    pub textures: Textures,
    /// Whether it is a portrait file that has a camera.
    pub is_portrait: bool,
    /// The portrait file that was loaded in place of the one that was opened.
    pub portrait_file: Option<PathBuf>,
    pub switches: RuleSwitches,
    pub(super) settings: MdxSettings,
    pub warnings: Arc<Warnings>,
    /// One clip for each sequence.
    pub clips: Vec<Clip>,
    /// The cached [`MdxModel::best_time`] of each clip. Finding one may take many poses.
    pub best_times: Vec<OnceLock<Option<f64>>>,
}

impl MdxModel {
    /// Returns the time in seconds that shows a clip best, or `None` if nothing is ever visible in it.
    pub fn best_time(&self, clip: usize) -> Option<f64> {
        *self.best_times[clip].get_or_init(|| defaults::best_time(self, clip))
    }
}

impl Model for MdxModel {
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
        defaults::idle_clip(self)
    }

    fn portrait_clip(&self) -> Option<usize> {
        defaults::find_sequence(&self.document, "portrait").or_else(|| self.idle_clip())
    }

    fn is_high_definition(&self) -> bool {
        self.document.materials.iter().flat_map(|material| &material.layers).any(|layer| layer.is_hd)
    }

    fn identity(&self) -> Identity {
        Identity { source: self.portrait_file.clone(), ..Identity::default() }
    }

    fn is_portrait(&self) -> bool {
        self.is_portrait
    }

    fn default_time(&self, clip: Option<usize>) -> f64 {
        clip.and_then(|clip| self.best_time(clip)).unwrap_or(0.0)
    }

    fn describe(&self) -> Description {
        let document = &self.document;
        let mut parts = Vec::new();
        for (node, &parent) in document.nodes.iter().zip(&self.skeleton.parents) {
            parts.push(Part { name: node.name.clone(), parent, vertices: 0, faces: 0 });
        }
        for (index, geoset) in document.geosets.iter().enumerate() {
            let name = format!("geoset {index}");
            parts.push(Part { name, parent: None, vertices: geoset.positions.len(), faces: geoset.indices.len() / 3 });
        }
        let count_nodes =
            |is_kind: fn(&NodeKind) -> bool| document.nodes.iter().filter(|node| is_kind(&node.kind)).count();
        let details = [
            ("name", json!(document.name)),
            ("version", json!(document.version)),
            ("cameras", json!(document.cameras.len())),
            ("emitters", json!(count_nodes(|kind| matches!(kind, NodeKind::ParticleEmitter2(_))))),
            ("ribbons", json!(count_nodes(|kind| matches!(kind, NodeKind::RibbonEmitter(_))))),
            ("lights", json!(count_nodes(|kind| matches!(kind, NodeKind::Light(_))))),
        ];
        Description {
            triangles: parts.iter().map(|part| part.faces).sum(),
            parts,
            textures: self.textures.infos(),
            details: details.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
        }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        let playback = Playback::new(self, clip);
        Box::new(times.into_iter().map(move |time| Ok(Box::new(MdxPose::new(playback.clone(), time)) as Box<dyn Pose>)))
    }
}
