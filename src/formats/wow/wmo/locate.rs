//! Finds the group that a point is in, by looking down. Boxes overlap far too much to tell.

use glam::Vec3;

use super::building::Building;
use super::group::{Group, Node};
use super::root::group_flag;
use super::rules::CAMERA_GROUP;

/// How far down the game looks, in yards.
const REACH: f32 = 1760.0;
const TOLERANCE: f32 = 0.01;

/// None if the point is outside. Over a portal, such as a stairwell, the group below comes second.
pub fn groups_at(building: &Building, eye: Vec3) -> Vec<usize> {
    let entries = &building.root.groups;
    let is_over = |&group: &usize| {
        let min = entries[group].bounds.min - TOLERANCE;
        let max = entries[group].bounds.max + TOLERANCE;
        eye.cmpge(min).all()
            && eye.truncate().cmple(max.truncate()).all()
            && !building.is(group, group_flag::NEVER_HOLDS_CAMERA | group_flag::ANTIPORTAL)
    };
    let mut below: Vec<usize> = building.all_groups().filter(is_over).collect();
    let mut nearest = REACH;
    let mut found = Vec::new();
    if building.on(&CAMERA_GROUP) {
        // The highest first, so that the floors under the one that is hit need not be read.
        below.sort_by(|&a, &b| entries[b].bounds.max.z.total_cmp(&entries[a].bounds.max.z));
        for index in below {
            let Some(group) =
                (eye.z - entries[index].bounds.max.z <= nearest + TOLERANCE).then(|| building.group(index)).flatten()
            else {
                continue;
            };
            if let Some(distance) = floor_distance(group, eye).filter(|&distance| distance < nearest) {
                nearest = distance;
                found = vec![index];
            }
            for (link, beyond) in building.root.doorways(&group.header) {
                let portal = &building.root.portals[link.portal];
                let distance = portal.distance(eye) / portal.plane.z;
                if (0.0..=nearest).contains(&distance) && portal.faces(eye - Vec3::Z * distance) {
                    nearest = distance;
                    found =
                        if portal.distance(eye) * link.side >= 0.0 { vec![index, beyond] } else { vec![beyond, index] };
                }
            }
        }
    } else {
        found.extend(below.into_iter().find(|&group| eye.z <= entries[group].bounds.max.z));
    }
    found.into_iter().take_while(|&group| !building.is(group, group_flag::EXTERIOR)).collect()
}

/// To the first triangle straight down, from either side.
pub fn floor_distance(group: &Group, eye: Vec3) -> Option<f32> {
    let nearest = |triangles: &mut dyn Iterator<Item = usize>| {
        triangles
            .filter(|&triangle| triangle < group.triangles.len())
            .filter_map(|triangle| drop_to(group.corners(triangle), eye))
            .reduce(f32::min)
    };
    match leaves_under(group, eye) {
        Some(triangles) => nearest(&mut triangles.into_iter().map(usize::from)),
        None => nearest(&mut (0..group.triangles.len())),
    }
}

/// `None` if the tree is absent, damaged or cannot number all triangles.
fn leaves_under(group: &Group, eye: Vec3) -> Option<Vec<u16>> {
    let mut waiting = vec![0];
    let mut triangles = Vec::new();
    let mut is_visited = vec![false; group.tree.len()];
    while let Some(node) = waiting.pop() {
        if std::mem::replace(is_visited.get_mut(node)?, true) || triangles.len() > group.tree_triangles.len() {
            return None;
        }
        match &group.tree[node] {
            Node::Leaf(range) => triangles.extend(group.tree_triangles.get(range.clone())?),
            &Node::Split { axis, at, children: [low, high] } => {
                waiting.extend(low.filter(|_| axis == 2 || eye[axis] <= at + TOLERANCE));
                waiting.extend(high.filter(|_| eye[axis] >= at - TOLERANCE));
            }
        }
    }
    (group.triangles.len() <= 1 << 16).then_some(triangles)
}

pub fn drop_to([a, b, c]: [Vec3; 3], eye: Vec3) -> Option<f32> {
    // An eye right over an edge must not fall between two triangles.
    const OVERLAP: f32 = 1e-5;
    let first = b - a;
    let second = c - a;
    let offset = (eye - a).truncate();
    let area = first.truncate().perp_dot(second.truncate());
    let u = offset.perp_dot(second.truncate()) / area;
    let v = first.truncate().perp_dot(offset) / area;
    let distance = eye.z - (a.z + first.z * u + second.z * v);
    (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && distance >= 0.0).then_some(distance)
}
