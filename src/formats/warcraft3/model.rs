//! A loaded model.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use serde_json::json;

use super::document::{Document, NodeKind};
use super::mesh::GeosetMesh;
use super::pose::{MdxPose, Playback};
use super::skeleton::Skeleton;
use super::team::PLAYERS;
use super::textures::Textures;
use super::{MdxSettings, defaults};
use crate::scene::{
    Axes, Clip, Description, FrameNumbering, Handedness, Identity, Model, Part, Pose, PoseRequest, Poses, RuleSwitches,
    Warnings,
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
    /// Returns the node of each point: the attachments, and then the bones and helpers.
    pub fn point_nodes(&self) -> impl Iterator<Item = usize> {
        let nodes = || self.document.nodes.iter().enumerate();
        let attachments = nodes().filter(|(_, node)| matches!(node.kind, NodeKind::Attachment));
        attachments.chain(nodes().filter(|(_, node)| matches!(node.kind, NodeKind::Bone))).map(|(index, _)| index)
    }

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

    /// Frames are milliseconds on a timeline that all the sequences share.
    fn frame_numbering(&self, clip: usize) -> Option<FrameNumbering> {
        Some(FrameNumbering { first: self.document.sequences.get(clip)?.interval.start, per_second: 1000.0 })
    }

    fn point_names(&self) -> Vec<String> {
        self.point_nodes().map(|node| self.document.nodes[node].name.clone()).collect()
    }

    fn team_names(&self) -> Vec<&'static str> {
        PLAYERS.iter().map(|&(name, _)| name).collect()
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
            parts.push(Part { label: node.effect_label().unwrap_or_default(), ..Part::new(&node.name, parent) });
        }
        for (index, geoset) in document.geosets.iter().enumerate() {
            parts.push(Part {
                vertices: geoset.positions.len(),
                faces: geoset.indices.len() / 3,
                label: format!("geoset {index}"),
                vertex_bones: self.meshes[index].main_nodes(),
                ..Part::new(format!("geoset {index}"), None)
            });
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
            unlisted_parts: Vec::new(),
            textures: self.textures.infos(),
            details: details.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
        }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        let playback = Playback::new(self, clip);
        Box::new(times.into_iter().map(move |time| Ok(Box::new(MdxPose::new(playback.clone(), time)) as Box<dyn Pose>)))
    }
}
