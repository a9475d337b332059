//! The node hierarchy, and the transform of each node at a given time.
//!
//! Billboards depend on the `camera`, which is a matrix of the [camera's axes](crate::common::billboard::camera_axes).

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Quat, Vec3};
use libm::atan2f;

use super::document::{Document, Node, NodeFlags};
use super::rules::{BILLBOARDS, DONT_INHERIT};
use super::track::Clock;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{RuleSwitches, limits};

/// The axes of a camera in front of the model, for use before the real camera is known.
pub const FRONT_CAMERA: Mat3 = Mat3::IDENTITY;

/// The validated node hierarchy. Every list is indexed like the document's nodes.
#[derive(Debug)]
pub struct Skeleton {
    pub parents: Vec<Option<usize>>,
    pub pivots: Vec<Vec3>,
    /// The billboard and inheritance flags of each node, without those whose rule is off.
    flags: Vec<NodeFlags>,
    /// The nodes, ordered so that each parent comes before its children.
    order: Vec<usize>,
    by_object_id: BTreeMap<u32, usize>,
}

/// The transform of a node in model space.
#[derive(Clone, Copy, Debug)]
pub struct NodeTransform {
    /// The skinning matrix. It is the identity at rest, because MDX has no bind matrices.
    pub matrix: Mat4,
    pub rotation: Quat,
    pub scale: Vec3,
    /// The displacement that the translation tracks of the node and its ancestors add up to.
    translation: Vec3,
}

impl NodeTransform {
    const REST: Self =
        Self { matrix: Mat4::IDENTITY, rotation: Quat::IDENTITY, scale: Vec3::ONE, translation: Vec3::ZERO };
}

impl Skeleton {
    /// Links the nodes. A node whose parent is missing, or that closes a cycle, becomes a root.
    pub fn new(document: &Document, switches: &RuleSwitches, warnings: &mut ParseWarnings) -> Self {
        let nodes = &document.nodes;
        // Inserting in reverse makes the first of two nodes with the same id win.
        let by_object_id: BTreeMap<_, _> =
            nodes.iter().enumerate().rev().map(|(i, node)| (node.object_id, i)).collect();
        let mut parents = Vec::with_capacity(nodes.len());
        for node in nodes {
            let parent = node.parent_id.and_then(|id| by_object_id.get(&id).copied());
            if parent.is_none() && node.parent_id.is_some() {
                warnings.add("a node's parent does not exist, so it became a root", node.offset);
            }
            parents.push(parent);
        }
        let order = sort_parents_first(nodes, &mut parents, warnings);

        let mut enabled_flags = NodeFlags::empty();
        enabled_flags.set(NodeFlags::ANY_BILLBOARD, switches.is_on(&BILLBOARDS));
        enabled_flags.set(NodeFlags::ANY_DONT_INHERIT, switches.is_on(&DONT_INHERIT));
        let pivot = |node: &Node| document.pivots.get(node.object_id as usize).copied().unwrap_or_default();
        Self {
            parents,
            pivots: nodes.iter().map(pivot).collect(),
            flags: nodes.iter().map(|node| node.flags & enabled_flags).collect(),
            order,
            by_object_id,
        }
    }

    /// Returns the index of the node with this object id.
    pub fn find_node(&self, object_id: u32) -> Option<usize> {
        self.by_object_id.get(&object_id).copied()
    }

    /// Returns the node and then each of its ancestors.
    pub fn path_to_root(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }

    /// Returns whether the node or an ancestor is a billboard.
    pub fn is_billboarded(&self, node: usize) -> bool {
        self.path_to_root(node).any(|node| self.flags[node].intersects(NodeFlags::ANY_BILLBOARD))
    }

    /// Returns whether the node or an ancestor ignores part of its parent's transform.
    pub fn has_dont_inherit(&self, node: usize) -> bool {
        self.path_to_root(node).any(|node| self.flags[node].intersects(NodeFlags::ANY_DONT_INHERIT))
    }

    /// Returns the transform of every node.
    pub fn pose_all(&self, nodes: &[Node], clock: &Clock<'_>, camera: &Mat3) -> Vec<NodeTransform> {
        let mut transforms = vec![NodeTransform::REST; nodes.len()];
        for &node in &self.order {
            let parent = self.parents[node].map_or(&NodeTransform::REST, |parent| &transforms[parent]);
            transforms[node] = self.pose_child(nodes, node, parent, clock, camera);
        }
        transforms
    }

    /// Returns the transform of one node, posing only it and its ancestors.
    pub fn pose_node(&self, nodes: &[Node], node: usize, clock: &Clock<'_>, camera: &Mat3) -> NodeTransform {
        let parent =
            self.parents[node].map_or(NodeTransform::REST, |parent| self.pose_node(nodes, parent, clock, camera));
        self.pose_child(nodes, node, &parent, clock, camera)
    }

    /// Returns the transform of a node, given that of its parent.
    fn pose_child(
        &self,
        nodes: &[Node],
        node: usize,
        parent: &NodeTransform,
        clock: &Clock<'_>,
        camera: &Mat3,
    ) -> NodeTransform {
        let tracks = &nodes[node].transform;
        let flags = self.flags[node];
        let pivot = self.pivots[node];
        let local_translation = tracks.translation.sample(clock).unwrap_or_default();
        let mut rotation = tracks.rotation.rotation(clock);
        let mut scale = tracks.scaling.sample(clock).unwrap_or(Vec3::ONE);

        if flags.contains(NodeFlags::DONT_INHERIT_SCALING) {
            scale /= Vec3::select(parent.scale.cmpeq(Vec3::ZERO), Vec3::ONE, parent.scale);
        }
        if flags.contains(NodeFlags::BILLBOARDED) {
            rotation = parent.rotation.conjugate() * Quat::from_mat3(camera) * rotation;
        } else if flags.contains(NodeFlags::DONT_INHERIT_ROTATION) {
            rotation = parent.rotation.conjugate() * rotation;
        }
        if flags.intersects(NodeFlags::ANY_BILLBOARD) && !flags.contains(NodeFlags::BILLBOARDED) {
            // An axis-locked billboard turns about that axis only.
            let to_camera = (parent.rotation * rotation).conjugate() * camera.x_axis;
            if flags.contains(NodeFlags::BILLBOARDED_LOCK_X) {
                rotation *= Quat::from_rotation_x(atan2f(to_camera.z, to_camera.y));
                scale.z = -scale.z;
            } else if flags.contains(NodeFlags::BILLBOARDED_LOCK_Y) {
                rotation *= Quat::from_rotation_y(atan2f(-to_camera.z, to_camera.x));
            } else {
                rotation *= Quat::from_rotation_z(atan2f(to_camera.y, to_camera.x));
            }
        }

        let mut matrix = parent.matrix
            * Mat4::from_scale_rotation_translation(scale, rotation, pivot + local_translation)
            * Mat4::from_translation(-pivot);
        let mut translation = parent.translation + parent.matrix.transform_vector3(local_translation);
        if flags.contains(NodeFlags::DONT_INHERIT_TRANSLATION) {
            matrix.w_axis -= parent.translation.extend(0.0);
            translation -= parent.translation;
        }
        NodeTransform { matrix, rotation: parent.rotation * rotation, scale: parent.scale * scale, translation }
    }
}

/// Orders the nodes so that parents come first. It cuts any link that closes a cycle or exceeds the nesting limit.
fn sort_parents_first(nodes: &[Node], parents: &mut [Option<usize>], warnings: &mut ParseWarnings) -> Vec<usize> {
    let mut order = Vec::with_capacity(nodes.len());
    let mut visited_from = vec![None; nodes.len()];
    let mut depths = vec![0; nodes.len()];
    for start in 0..nodes.len() {
        // Climb to a root or to a visited node. If this same climb visited that node, it has gone round a cycle.
        let mut chain = Vec::new();
        let mut next = Some(start);
        while let Some(node) = next
            && visited_from[node].is_none()
        {
            visited_from[node] = Some(start);
            chain.push(node);
            next = parents[node];
        }
        let is_cycle = next.is_some_and(|node| visited_from[node] == Some(start));

        for (i, &node) in chain.iter().rev().enumerate() {
            depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
            if (is_cycle && i == 0) || depths[node] > limits::NESTING.max {
                warnings.add("nodes form a cycle or are nested too deeply, so one became a root", nodes[node].offset);
                parents[node] = None;
                depths[node] = 0;
            }
            order.push(node);
        }
    }
    order
}
