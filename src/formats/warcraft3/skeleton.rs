//! The tree of nodes, and where each stands at a moment.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Quat, Vec3};
use libm::atan2f;

use super::document::node_flag::*;
use super::document::{Document, Node};
use super::rules::{BILLBOARDS, DONT_INHERIT};
use super::track::Clock;
use crate::common::billboard::camera_axes;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{RuleSwitches, View, limits};

const FACING: u32 = BILLBOARDED | LOCK_X | LOCK_Y | LOCK_Z;
const INDEPENDENT: u32 = OWN_TRANSLATION | OWN_ROTATION | OWN_SCALE;

/// Every list is indexed like the document's nodes.
#[derive(Debug)]
pub struct Skeleton {
    pub parents: Vec<Option<usize>>,
    pub pivots: Vec<Vec3>,
    /// Each node's flags, less those whose rule is off.
    flags: Vec<u32>,
    /// Parents before their children.
    order: Vec<usize>,
    by_object_id: BTreeMap<u32, usize>,
}

/// The camera's axes as a billboard wants them: back, right and up.
#[derive(Clone, Copy, Debug)]
pub struct Facing(pub Mat3);

impl Facing {
    /// From straight ahead, for when there is no camera yet.
    pub const FRONT: Self = Self(Mat3::IDENTITY);

    pub fn of(view: &View) -> Self {
        Self(camera_axes(&view.view_from_world))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// At rest it is the identity: there is no bind matrix.
    pub matrix: Mat4,
    pub rotation: Quat,
    pub scale: Vec3,
    /// How far the translation tracks have moved it.
    moved: Vec3,
}

const AT_REST: Placed =
    Placed { matrix: Mat4::IDENTITY, rotation: Quat::IDENTITY, scale: Vec3::ONE, moved: Vec3::ZERO };

impl Skeleton {
    /// A node whose parent is missing, or is part of a cycle, becomes a root.
    pub fn new(document: &Document, switches: &RuleSwitches, parse_warnings: &mut ParseWarnings) -> Self {
        let nodes = &document.nodes;
        let by_object_id: BTreeMap<_, _> =
            nodes.iter().enumerate().rev().map(|(i, node)| (node.object_id, i)).collect();
        let mut parent_of = |node: &Node| {
            let parent = by_object_id.get(&node.parent_id?).copied();
            parent.or_else(|| {
                parse_warnings.add("a node's parent does not exist, so it became a root", node.offset);
                None
            })
        };
        let mut parents: Vec<Option<usize>> = nodes.iter().map(&mut parent_of).collect();
        let mut order = Vec::new();
        let mut reached_from = vec![usize::MAX; nodes.len()];
        let mut depths = vec![0; nodes.len()];
        for start in 0..nodes.len() {
            let mut chain = Vec::new();
            let mut next = Some(start);
            while let Some(node) = next.filter(|&node| reached_from[node] == usize::MAX) {
                reached_from[node] = start;
                chain.push(node);
                next = parents[node];
            }
            for (i, &node) in chain.iter().rev().enumerate() {
                depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
                if i == 0 && next.is_some_and(|parent| reached_from[parent] == start)
                    || depths[node] > limits::NESTING.max
                {
                    parse_warnings.add("nodes form a cycle or an endless chain, which was cut", nodes[node].offset);
                    parents[node] = None;
                    depths[node] = 0;
                }
                order.push(node);
            }
        }
        let obeyed = [(&BILLBOARDS, FACING), (&DONT_INHERIT, INDEPENDENT)]
            .iter()
            .filter(|(rule, _)| switches.is_on(rule))
            .fold(0, |all, (_, bits)| all | bits);
        Self {
            parents,
            pivots: nodes
                .iter()
                .map(|node| document.pivots.get(node.object_id as usize).copied().unwrap_or_default())
                .collect(),
            flags: nodes.iter().map(|node| node.flags & obeyed).collect(),
            order,
            by_object_id,
        }
    }

    pub fn node_with(&self, object_id: u32) -> Option<usize> {
        self.by_object_id.get(&object_id).copied()
    }

    /// The node, its parent, and so on.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }

    pub fn faces_the_camera(&self, node: usize) -> bool {
        self.lineage(node).any(|node| self.flags[node] & FACING != 0)
    }

    pub fn is_independent(&self, node: usize) -> bool {
        self.lineage(node).any(|node| self.flags[node] & INDEPENDENT != 0)
    }

    pub fn place_all(&self, nodes: &[Node], clock: &Clock<'_>, facing: Facing) -> Vec<Placed> {
        let mut placed = vec![AT_REST; nodes.len()];
        for &node in &self.order {
            placed[node] =
                self.place(nodes, node, self.parents[node].map_or(&AT_REST, |parent| &placed[parent]), clock, facing);
        }
        placed
    }

    pub fn place_one(&self, nodes: &[Node], node: usize, clock: &Clock<'_>, facing: Facing) -> Placed {
        let parent = self.parents[node].map_or(AT_REST, |parent| self.place_one(nodes, parent, clock, facing));
        self.place(nodes, node, &parent, clock, facing)
    }

    fn place(&self, nodes: &[Node], node: usize, parent: &Placed, clock: &Clock<'_>, Facing(camera): Facing) -> Placed {
        let own = &nodes[node].transform;
        let flags = self.flags[node];
        let pivot = self.pivots[node];
        let translation = own.translation.keyed(clock).unwrap_or_default();
        let mut rotation = own.rotation.rotation(clock);
        let mut scale = own.scale.keyed(clock).unwrap_or(Vec3::ONE);
        if flags & OWN_SCALE != 0 {
            scale /= Vec3::select(parent.scale.cmpeq(Vec3::ZERO), Vec3::ONE, parent.scale);
        }
        if flags & BILLBOARDED != 0 {
            rotation = parent.rotation.conjugate() * Quat::from_mat3(&camera) * rotation;
        } else if flags & OWN_ROTATION != 0 {
            rotation = parent.rotation.conjugate() * rotation;
        }
        if flags & FACING != 0 && flags & BILLBOARDED == 0 {
            let back = (parent.rotation * rotation).conjugate() * camera.x_axis;
            rotation *= if flags & LOCK_X != 0 {
                scale.z = -scale.z;
                Quat::from_rotation_x(atan2f(back.z, back.y))
            } else if flags & LOCK_Y != 0 {
                Quat::from_rotation_y(atan2f(-back.z, back.x))
            } else {
                Quat::from_rotation_z(atan2f(back.y, back.x))
            };
        }
        let mut matrix = parent.matrix
            * Mat4::from_scale_rotation_translation(scale, rotation, pivot + translation)
            * Mat4::from_translation(-pivot);
        let mut moved = parent.moved + parent.matrix.transform_vector3(translation);
        if flags & OWN_TRANSLATION != 0 {
            matrix.w_axis -= parent.moved.extend(0.0);
            moved -= parent.moved;
        }
        Placed { matrix, rotation: parent.rotation * rotation, scale: parent.scale * scale, moved }
    }
}
