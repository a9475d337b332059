//! Models that stand side by side, each in a pose of its own.

use std::sync::Arc;

use glam::Mat4;

use super::pose::{CompositePose, PlacedPose, Scene};
use crate::scene::{Axes, Description, Handedness, Model, Pose, PoseRequest, Poses, Result};

pub struct GroupMember {
    pub model: Arc<dyn Model>,
    /// What `explain` puts before the names of its parts.
    pub name: String,
    pub world_from_model: Mat4,
    pub handedness: Handedness,
    pub clip: Option<usize>,
    pub time: f64,
}

/// Several models as one that has no clips.
pub struct Group {
    members: Vec<GroupMember>,
    member_size: f32,
    scene: Scene,
}

impl Group {
    /// `member_size` is the diagonal of a typical member.
    pub fn new(members: Vec<GroupMember>, axes: Axes, member_size: f32) -> Self {
        Self { members, member_size, scene: Scene::new(axes, Arc::default()) }
    }

    fn pose(&self) -> Result<Box<dyn Pose + '_>> {
        let mut placed = Vec::new();
        for GroupMember { model, name, world_from_model, handedness, clip, time } in &self.members {
            for pose in model.poses(PoseRequest { clip: *clip, times: vec![*time] }) {
                placed.push(PlacedPose {
                    pose: pose?,
                    world_from_model: *world_from_model,
                    handedness: *handedness,
                    name,
                });
            }
        }
        Ok(Box::new(CompositePose::new(&self.scene, None, placed)))
    }
}

impl Model for Group {
    fn axes(&self) -> Axes {
        self.scene.axes
    }

    fn member_size(&self) -> Option<f32> {
        Some(self.member_size)
    }

    fn describe(&self) -> Description {
        let triangles = self.members.iter().map(|member| member.model.describe().triangles).sum();
        Description { triangles, ..Description::default() }
    }

    fn poses(&self, request: PoseRequest) -> Poses<'_> {
        Box::new(request.times.into_iter().map(|_| self.pose()))
    }
}
