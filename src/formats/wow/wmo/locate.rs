//! Finds the group that a point is in, by casting a ray down. The groups' boxes overlap far too much to decide it.

use glam::Vec3;

use super::building::Building;
use super::group::{BspNode, Group, GroupFlags};
use super::rules::CAMERA_GROUP;

/// The length of the client's ray, in yards.
const RAY_LENGTH: f32 = 1760.0;
const TOLERANCE: f32 = 0.01;

/// Returns the group that the eye is in, or none if it is outside.
///
/// If the eye is above a portal, as in a stairwell, the interior group below that portal comes second.
pub fn groups_at(building: &Building, eye: Vec3) -> Vec<usize> {
    let infos = &building.root.groups;
    let is_candidate = |&group: &usize| {
        let min = infos[group].bounds.min - TOLERANCE;
        let max = infos[group].bounds.max + TOLERANCE;
        let ray_hits_box = eye.cmpge(min).all() && eye.truncate().cmple(max.truncate()).all();
        ray_hits_box && !building.has_any_flag(group, GroupFlags::NEVER_HOLDS_CAMERA | GroupFlags::ANTIPORTAL)
    };
    let mut candidates = building.group_indices().filter(is_candidate);
    let groups = if building.is_on(&CAMERA_GROUP) {
        cast_down(building, candidates.collect(), eye)
    } else {
        Vec::from_iter(candidates.find(|&group| eye.z <= infos[group].bounds.max.z))
    };
    groups.into_iter().take_while(|&group| !building.is_exterior(group)).collect()
}

/// Returns the group of the first triangle below the eye, or both groups of a portal that is at least as near.
fn cast_down(building: &Building, mut candidates: Vec<usize>, eye: Vec3) -> Vec<usize> {
    let top_of = |group: usize| building.root.groups[group].bounds.max.z;
    // Starting with the highest group saves reading the floors below the one that is hit.
    candidates.sort_by(|&a, &b| top_of(b).total_cmp(&top_of(a)));
    let mut nearest = RAY_LENGTH;
    let mut hit = Vec::new();
    for index in candidates {
        let is_in_range = eye.z - top_of(index) <= nearest + TOLERANCE;
        if !is_in_range {
            continue;
        }
        let Some(group) = building.group(index) else { continue };
        if let Some(distance) = floor_distance(group, eye)
            && distance < nearest
        {
            nearest = distance;
            hit = vec![index];
        }
        for portal_ref in building.root.portal_refs(&group.header) {
            let portal = &building.root.portals[portal_ref.portal];
            let distance = portal.plane_distance(eye) / portal.plane.z;
            if (0.0..=nearest).contains(&distance) && portal.contains_projection(eye - Vec3::Z * distance) {
                let is_on_owners_side = portal.plane_distance(eye) * portal_ref.side >= 0.0;
                nearest = distance;
                hit = if is_on_owners_side {
                    vec![index, portal_ref.neighbour]
                } else {
                    vec![portal_ref.neighbour, index]
                };
            }
        }
    }
    hit
}

/// Returns the distance straight down to the nearest triangle of a group, whichever way that faces.
fn floor_distance(group: &Group, eye: Vec3) -> Option<f32> {
    let distance = |points| distance_down(points, eye);
    match bsp_triangles_below(group, eye) {
        Some(triangles) => {
            let valid = triangles.into_iter().map(usize::from).filter(|&triangle| triangle < group.triangles.len());
            valid.filter_map(|triangle| distance(group.triangle_points(triangle))).reduce(f32::min)
        }
        None => group.all_triangle_points().filter_map(distance).reduce(f32::min),
    }
}

/// Returns the triangles in the BSP leaves below the eye.
///
/// Returns `None` if the tree is missing or damaged, or if the group has more triangles than 16 bits can index.
fn bsp_triangles_below(group: &Group, eye: Vec3) -> Option<Vec<u16>> {
    const Z_AXIS: usize = 2;
    if group.triangles.len() > 1 << 16 {
        return None;
    }
    let mut stack = vec![0];
    let mut triangles = Vec::new();
    let mut is_visited = vec![false; group.bsp_nodes.len()];
    while let Some(node) = stack.pop() {
        if *is_visited.get(node)? || triangles.len() > group.bsp_triangles.len() {
            return None;
        }
        is_visited[node] = true;
        match &group.bsp_nodes[node] {
            BspNode::Leaf(range) => triangles.extend(group.bsp_triangles.get(range.clone())?),
            &BspNode::Split { axis, position, low, high } => {
                if axis == Z_AXIS || eye[axis] <= position + TOLERANCE {
                    stack.extend(low);
                }
                if eye[axis] >= position - TOLERANCE {
                    stack.extend(high);
                }
            }
        }
    }
    Some(triangles)
}

/// Returns the distance from the eye straight down to a triangle, or `None` if the ray misses it.
pub fn distance_down([a, b, c]: [Vec3; 3], eye: Vec3) -> Option<f32> {
    // Triangles are widened slightly, so that a ray through a shared edge cannot slip between them.
    const OVERLAP: f32 = 1e-5;
    let ab = b - a;
    let ac = c - a;
    let offset = (eye - a).truncate();
    let area = ab.truncate().perp_dot(ac.truncate());
    let u = offset.perp_dot(ac.truncate()) / area;
    let v = ab.truncate().perp_dot(offset) / area;
    let distance = eye.z - (a.z + ab.z * u + ac.z * v);
    (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && distance >= 0.0).then_some(distance)
}
