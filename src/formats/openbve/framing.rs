//! What a fitted camera should keep in view, and from where. Object Viewer frames nothing.

use glam::{DVec3, Vec3};

use super::groups::Group;
use super::world::Shown;
use crate::scene::Bounds;

/// A part has travelled far when it is this many times its own size away.
const FAR: f64 = 3.0;

struct Piece<'a> {
    shown: &'a Shown<'a>,
    group: &'a Group,
    bounds: Bounds,
}

fn pieces<'a>(shown: &'a [Shown<'a>]) -> Vec<Piece<'a>> {
    let of_part = |shown: &'a Shown<'a>| {
        let groups = shown.mesh().into_iter().flat_map(|mesh| &mesh.groups);
        let matrix = shown.world_from_mesh();
        let placed = move |group: &'a Group| {
            Some(Piece {
                shown,
                group,
                bounds: Bounds::around(group.bounds.corners().map(|corner| matrix.transform_point3(corner)))?,
            })
        };
        groups.filter(|group| !group.triangles.is_empty()).filter_map(placed)
    };
    shown.iter().flat_map(of_part).collect()
}

fn size<'a>(pieces: impl IntoIterator<Item = &'a Piece<'a>>) -> f32 {
    pieces.into_iter().map(|piece| piece.bounds).reduce(Bounds::union).map_or(0.0, Bounds::diagonal)
}

fn own_size(shown: &Shown<'_>) -> f64 {
    shown
        .mesh()
        .and_then(|mesh| mesh.groups.iter().map(|group| group.bounds).reduce(Bounds::union))
        .map_or(0.0, |bounds| bounds.diagonal().into())
}

/// Unless that would leave nothing.
fn drop_those(pieces: &mut Vec<Piece<'_>>, is_unwanted: impl Fn(&Piece<'_>) -> bool) {
    if !pieces.iter().all(&is_unwanted) {
        pieces.retain(|piece| !is_unwanted(piece));
    }
}

/// What is framed.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    All,
    /// All but glows, far travellers, and flat things that dwarf the rest.
    Object,
    /// A route, without the landscape that reaches to the horizon and what flies over it.
    Lineside,
}

pub fn subject(shown: &[Shown<'_>], choice: Choice) -> Vec<Vec3> {
    const LINESIDE_METRES: f64 = 150.0;
    let mut pieces = pieces(shown);
    if choice == Choice::Lineside {
        drop_those(&mut pieces, |piece| {
            let apart = piece.shown.attitude.translation + piece.shown.instance.part.position;
            own_size(piece.shown).max(apart.length()) > LINESIDE_METRES
        });
    } else if choice == Choice::Object {
        drop_those(&mut pieces, |piece| {
            piece.group.material.is_additive
                || piece.group.material.glow.is_some()
                || piece.group.material.colour[3] == 0
        });
        let still = f64::from(size(pieces.iter().filter(|piece| piece.shown.attitude.translation == DVec3::ZERO)));
        drop_those(&mut pieces, |piece| {
            piece.shown.attitude.translation.length() > FAR * own_size(piece.shown).max(still)
        });

        // A shadow is translucent, or like a road it is a part of its own.
        let is_ground = |piece: &Piece<'_>| {
            let sides = piece.bounds.max - piece.bounds.min;
            let is_apart = shown.len() > 1;
            sides.y < 0.02 * sides.length() && (is_apart || piece.group.material.colour[3] < 255)
        };
        let standing = size(pieces.iter().filter(|piece| !is_ground(piece)));
        drop_those(&mut pieces, |piece| is_ground(piece) && piece.bounds.diagonal() > 1.5 * standing);
    }
    let corners = |piece: &Piece<'_>| {
        let matrix = piece.shown.world_from_mesh();
        let positions = piece.shown.mesh().map(|mesh| &mesh.shape.positions[piece.group.vertices.clone()]);
        Vec::from_iter(positions.into_iter().flatten().map(|&point| matrix.transform_point3(point)))
    };
    pieces.iter().flat_map(corners).collect()
}

/// The part to keep still, if the whole object travels far between these two moments.
pub fn leader(start: &[Shown<'_>], end: &[Shown<'_>]) -> Option<usize> {
    let showing = || (0..start.len()).filter(|&part| start[part].mesh().is_some());
    let travels = |part: usize| {
        start[part].attitude.translation.distance(end[part].attitude.translation) > FAR * own_size(&start[part])
    };
    showing().next().filter(|_| showing().all(travels))
}

/// The usual front, unless far more shows from another side.
pub fn front(shown: &[Shown<'_>]) -> Vec3 {
    const FAR_MORE: f32 = 2.5;
    let fronts = [Vec3::NEG_Z, Vec3::Z, Vec3::NEG_X, Vec3::X];
    // As the three-quarter view has them, but lower: floors and shadows show from all, and must not drown out walls.
    let eyes = fronts.map(|front| front * 0.74 + front.cross(Vec3::Y) * 0.52 + Vec3::Y * 0.08);
    let mut seen = [0.0; 4];
    for Piece { shown, group, .. } in pieces(shown) {
        let (Some(mesh), matrix) = (shown.mesh(), shown.world_from_mesh()) else { continue };
        for triangle in &mesh.shape.triangles[group.triangles.clone()] {
            let [a, b, c] = triangle.map(|corner| mesh.shape.positions[corner as usize]);
            let normal = matrix.transform_vector3(b - a).cross(matrix.transform_vector3(c - a));
            for (area, eye) in seen.iter_mut().zip(eyes) {
                *area += if group.is_two_sided { normal.dot(eye).abs() } else { normal.dot(eye).max(0.0) };
            }
        }
    }
    let best = (0..4).rev().max_by(|&a, &b| seen[a].total_cmp(&seen[b])).unwrap_or(0);
    fronts[if seen[best] > FAR_MORE * seen[0] { best } else { 0 }]
}
