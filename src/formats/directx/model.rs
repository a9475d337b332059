//! A loaded .x model.

use serde_json::json;

use super::animation::XClip;
use super::hierarchy::{Hierarchy, MeshInstance};
use super::mesh::XMesh;
use super::parse::Encoding;
use super::pose::XPose;
use super::skin::Skin;
use crate::scene::{
    Axes, Clip, Description, FrameNumbering, Model, Part, Pose, PoseRequest, Poses, RuleSwitches, TextureInfo,
};

/// A .x file with its textures and clips.
pub struct XModel {
    pub hierarchy: Hierarchy,
    /// One mesh for each stored mesh.
    pub meshes: Vec<XMesh>,
    pub clips: Vec<XClip>,
    pub idle_clip: Option<usize>,
    /// The rules that are on under the chosen profile.
    pub switches: RuleSwitches,
    pub axes: Axes,
    /// Whether the names of the bones gave the front.
    pub has_known_front: bool,
    pub textures: Vec<TextureInfo>,
    pub encoding: Encoding,
}

impl XModel {
    /// Returns what `explain` calls the draws of a mesh instance.
    pub fn label_of(&self, instance: &MeshInstance) -> String {
        let frame = instance.node.map(|node| self.hierarchy.nodes[node].name.as_str()).filter(|name| !name.is_empty());
        match (self.meshes[instance.mesh].name.as_str(), frame) {
            ("", Some(frame)) => format!("mesh of frame {frame}"),
            ("", None) => format!("mesh {}", instance.mesh),
            (mesh, Some(frame)) if frame != mesh => format!("mesh {mesh} of frame {frame}"),
            (mesh, _) => format!("mesh {mesh}"),
        }
    }
}

impl Model for XModel {
    fn axes(&self) -> Axes {
        self.axes
    }

    fn has_known_front(&self) -> bool {
        self.has_known_front
    }

    fn clip_names(&self) -> Vec<&str> {
        self.clips.iter().map(|x_clip| x_clip.clip.name.as_str()).collect()
    }

    fn clip(&self, index: usize) -> Option<Clip> {
        self.clips.get(index).map(|x_clip| x_clip.clip.clone())
    }

    fn idle_clip(&self) -> Option<usize> {
        self.idle_clip
    }

    fn frame_numbering(&self, clip: usize) -> Option<FrameNumbering> {
        Some(FrameNumbering { first: 0.0, per_second: self.clips.get(clip)?.ticks_per_second })
    }

    fn point_names(&self) -> Vec<String> {
        self.hierarchy.nodes.iter().map(|node| node.name.clone()).collect()
    }

    fn describe(&self) -> Description {
        let mut parts = Vec::new();
        let mut triangles = 0;
        for node in &self.hierarchy.nodes {
            parts.push(Part::new(&node.name, node.parent));
        }
        for instance in &self.hierarchy.instances {
            let mesh = &self.meshes[instance.mesh];
            triangles += mesh.stored_triangle_count;
            parts.push(Part {
                vertices: mesh.stored_vertex_count,
                faces: mesh.stored_face_count,
                label: self.label_of(instance),
                vertex_bones: mesh.skin.as_ref().map(Skin::main_nodes).unwrap_or_default(),
                ..Part::new(&mesh.name, instance.node)
            });
        }

        let idle_clip = self.idle_clip.map(|index| &self.clips[index]);
        let mut details = serde_json::Map::new();
        details.insert("encoding".into(), json!(self.encoding.name()));
        details.insert("ticks_per_second".into(), json!(idle_clip.map(|clip| clip.ticks_per_second)));
        details.insert("rate_is_guessed".into(), json!(idle_clip.map(|clip| clip.rate_is_guessed)));
        Description { triangles, parts, unlisted_parts: Vec::new(), textures: self.textures.clone(), details }
    }

    fn poses(&self, PoseRequest { clip, times }: PoseRequest) -> Poses<'_> {
        Box::new(times.into_iter().map(move |time| {
            let seconds = clip.map_or(0.0, |index| self.clips[index].clip.local_time(time));
            Ok(Box::new(XPose::new(self, clip, seconds)) as Box<dyn Pose>)
        }))
    }
}
