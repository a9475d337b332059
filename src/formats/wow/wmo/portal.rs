//! Portals: the convex polygons through which one group can see another.

use glam::{Vec3, Vec4};

use super::chunks::{Chunks, read_vec3};
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::Result;

#[derive(Debug)]
pub struct Portal {
    pub vertices: Vec<Vec3>,
    /// The normal and offset of its plane, so that `plane.dot((p, 1))` is 0 for a point `p` on it.
    pub plane: Vec4,
}

/// A portal as seen from one of its two groups, which is called the owner.
#[derive(Clone, Copy, Debug)]
pub struct PortalRef {
    /// The index of the portal.
    pub portal: usize,
    /// The index of the group on the far side.
    pub neighbour: usize,
    /// 1 if the owner is on the positive side of the portal's plane, and otherwise -1.
    pub side: f32,
}

impl Portal {
    /// Returns the signed distance of a point from the plane.
    pub fn plane_distance(&self, point: Vec3) -> f32 {
        self.plane.dot(point.extend(1.0))
    }

    /// Returns the two ends of each edge.
    pub fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.vertices.iter().copied().zip(self.vertices.iter().copied().cycle().skip(1))
    }

    /// Returns the distance from a point to the nearest edge.
    pub fn edge_distance(&self, point: Vec3) -> f32 {
        let distance = |(from, to): (Vec3, Vec3)| {
            let t = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
            point.distance(from.lerp(to, t.clamp(0.0, 1.0)))
        };
        self.edges().map(distance).fold(f32::MAX, f32::min)
    }

    /// Returns whether the projection of a point onto the plane lies inside the polygon, which may wind either way.
    pub fn contains_projection(&self, point: Vec3) -> bool {
        let normal = self.plane.truncate();
        let sides = || self.edges().map(|(from, to)| (to - from).cross(point - from).dot(normal));
        self.vertices.len() >= 3
            && normal != Vec3::ZERO
            && (sides().all(|side| side >= 0.0) || sides().all(|side| side <= 0.0))
    }
}

/// Reads the `MOPV` and `MOPT` chunks of a root file.
pub(super) fn read_portals(chunks: &Chunks<'_>, warnings: &mut ParseWarnings) -> Result<Vec<Portal>> {
    const MAX_VERTICES: usize = 64;
    let all_vertices = chunks.records(b"MOPV", 12, read_vec3)?;
    chunks.records(b"MOPT", 20, |reader| {
        let offset = reader.offset();
        let first = usize::from(reader.u16()?);
        let count = usize::from(reader.u16()?).min(MAX_VERTICES);
        let vertices = all_vertices.get(first..first + count);
        if vertices.is_none() {
            warnings.add("a portal names vertices that the file lacks, and was ignored", offset);
        }
        Ok(Portal { vertices: vertices.unwrap_or_default().to_vec(), plane: reader.floats()?.into() })
    })
}

/// Reads the `MOPR` chunk of a root file. An entry is `None` if its portal or its group does not exist.
pub(super) fn read_portal_refs(
    chunks: &Chunks<'_>,
    group_count: usize,
    portal_count: usize,
    warnings: &mut ParseWarnings,
) -> Result<Vec<Option<PortalRef>>> {
    const NO_GROUP: usize = 0xffff;
    chunks.records(b"MOPR", 8, |reader| {
        let offset = reader.offset();
        let portal = usize::from(reader.u16()?);
        let neighbour = usize::from(reader.u16()?);
        let side = if reader.i16()? < 0 { -1.0 } else { 1.0 };
        let is_valid = portal < portal_count && neighbour < group_count;
        if !is_valid && neighbour != NO_GROUP {
            warnings.add("a portal reference names a portal or group that the file lacks, and was ignored", offset);
        }
        Ok(is_valid.then_some(PortalRef { portal, neighbour, side }))
    })
}
