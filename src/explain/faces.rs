//! Sorts every face of a model by whether it was drawn, culled or dropped, and by which rules.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Mat3, Vec4Swizzles};
use serde::Serialize;

use super::rule_ids;
use crate::scene::{Cull, Draw};
use crate::shot::Still;

/// The faces of one part of a model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PartFaces {
    /// The part, in the format's own terms, such as `piece turret`.
    pub part: String,
    /// Its faces, grouped by status and rules.
    pub groups: Vec<FaceGroup>,
}

/// The faces of a part that have the same status because of the same rules.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FaceGroup {
    /// What happened to the faces.
    #[serde(rename = "fate")]
    pub status: FaceStatus,
    /// The ids of the rules responsible.
    pub rules: Vec<&'static str>,
    /// The number of faces.
    pub count: usize,
    /// The index of each face within the part.
    pub faces: Vec<u32>,
}

/// What happened to a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FaceStatus {
    /// It was sent to the rasterizer and not culled. Other faces may hide it.
    Drawn,
    /// It faces away from the camera, and would be drawn from the other side.
    #[serde(rename = "turned-away")]
    Culled,
    /// A rule left it out, or it is damaged.
    Dropped,
}

/// The identity of a part. Parts can share a name, so the mesh's index tells them apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PartKey<'a> {
    name: &'a str,
    mesh: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GroupKey {
    status: FaceStatus,
    rules: Vec<&'static str>,
}

#[derive(Default)]
struct Groups<'a>(BTreeMap<PartKey<'a>, BTreeMap<GroupKey, BTreeSet<u32>>>);

impl<'a> Groups<'a> {
    fn add(&mut self, draw: &'a Draw, status: FaceStatus, face: u32) {
        let rules = match status {
            FaceStatus::Culled => draw.provenance.cull_rule.iter().map(|rule| rule.id).collect(),
            FaceStatus::Drawn | FaceStatus::Dropped => rule_ids(&draw.provenance),
        };
        let part = self.0.entry(PartKey { name: &draw.provenance.part, mesh: draw.mesh }).or_default();
        part.entry(GroupKey { status, rules }).or_default().insert(face);
    }
}

pub fn classify(still: &Still) -> Vec<PartFaces> {
    let list = &still.list;
    let mut groups = Groups::default();
    for draw in &list.dropped {
        for triangle in draw.triangles.clone() {
            groups.add(draw, FaceStatus::Dropped, list.meshes[draw.mesh].face_of(triangle));
        }
    }
    for draw in &list.draws {
        // A polygon is drawn if any of its triangles is.
        let mut is_drawn = BTreeMap::new();
        for triangle in draw.triangles.clone() {
            let face = list.meshes[draw.mesh].face_of(triangle);
            *is_drawn.entry(face).or_insert(false) |= survives_culling(still, draw, triangle);
        }
        for (face, is_drawn) in is_drawn {
            groups.add(draw, if is_drawn { FaceStatus::Drawn } else { FaceStatus::Culled }, face);
        }
    }

    let to_group = |(GroupKey { status, rules }, faces): (GroupKey, BTreeSet<u32>)| FaceGroup {
        status,
        rules,
        count: faces.len(),
        faces: faces.into_iter().collect(),
    };
    let parts = groups.0.into_iter();
    parts
        .map(|(part, groups)| PartFaces {
            part: part.name.to_owned(),
            groups: groups.into_iter().map(to_group).collect(),
        })
        .collect()
}

fn survives_culling(still: &Still, draw: &Draw, triangle: usize) -> bool {
    let mesh = &still.list.meshes[draw.mesh];
    let clip_from_mesh = still.camera.view.clip_from_world() * mesh.world_from_mesh;
    let to_clip = |vertex: u32| (clip_from_mesh * mesh.positions[vertex as usize].extend(1.0)).xyw();
    let [a, b, c] = mesh.triangles[triangle].map(to_clip);
    // This is positive for counter-clockwise winding, even when a vertex is behind the camera.
    let winding = Mat3::from_cols(a, b - a, c - a).determinant();
    match draw.state.cull {
        Cull::None => true,
        Cull::Clockwise => winding > 0.0,
        Cull::CounterClockwise => winding < 0.0,
    }
}
