//! Decides what a fitted camera keeps in view, and from which side. These are our own rules: Object Viewer has none.

use glam::{DVec3, Mat4, Vec3};

use super::static_object::{FaceGroup, StaticObject};
use super::world::PosedPart;
use crate::scene::Bounds;

/// A part has travelled far once it has moved this many times its own size.
const FAR_TRAVEL_RATIO: f64 = 3.0;

/// What a fitted camera keeps in view.
#[derive(Clone, Copy)]
pub enum Framing {
    Everything,
    /// Everything except glows, parts that are far from the rest, and flat shapes that are much larger than the rest.
    Object,
    /// Everything except landscape that reaches to the horizon, and things that fly far from the track.
    Route,
    /// The train without its glows, and nothing of the route that it stands on.
    Train,
}

/// A visible face group of a posed part.
struct PosedGroup<'a> {
    part: &'a PosedPart<'a>,
    object: &'a StaticObject,
    group: &'a FaceGroup,
    world_from_mesh: Mat4,
    /// The bounds in world space.
    bounds: Bounds,
}

fn posed_groups<'a>(parts: &'a [PosedPart<'a>]) -> Vec<PosedGroup<'a>> {
    let mut groups = Vec::new();
    for part in parts {
        let Some(object) = part.object() else { continue };
        let world_from_mesh = part.world_from_mesh();
        for group in object.groups.iter().filter(|group| !group.triangles.is_empty()) {
            let corners = group.bounds.corners().map(|corner| world_from_mesh.transform_point3(corner));
            if let Some(bounds) = Bounds::around(corners) {
                groups.push(PosedGroup { part, object, group, world_from_mesh, bounds });
            }
        }
    }
    groups
}

/// Returns the diagonal of the box around all the given boxes.
fn union_diagonal(boxes: impl Iterator<Item = Bounds>) -> f32 {
    boxes.reduce(Bounds::union).map_or(0.0, Bounds::diagonal)
}

/// Returns the diagonal of a part's current mesh, before any transform.
fn part_size(part: &PosedPart<'_>) -> f64 {
    let groups = part.object().into_iter().flat_map(|object| &object.groups);
    union_diagonal(groups.map(|group| group.bounds)).into()
}

/// Removes the matching groups, unless that would remove all of them.
fn exclude(groups: &mut Vec<PosedGroup<'_>>, matches: impl Fn(&PosedGroup<'_>) -> bool) {
    if !groups.iter().all(&matches) {
        groups.retain(|group| !matches(group));
    }
}

/// Returns the vertices that a fitted camera must keep in view.
pub fn framing_points(parts: &[PosedPart<'_>], framing: Framing) -> Vec<Vec3> {
    let mut groups = posed_groups(parts);
    match framing {
        Framing::Everything => {}
        Framing::Route => exclude_landscape(&mut groups),
        Framing::Train => {
            exclude(&mut groups, |posed| posed.part.instance.on_train.is_none());
            exclude(&mut groups, is_no_surface);
            exclude_parked(&mut groups);
        }
        Framing::Object => {
            exclude(&mut groups, is_no_surface);
            exclude_far_travellers(&mut groups);
            exclude_parked(&mut groups);
            exclude_wide_ground(&mut groups, parts.len());
        }
    }
    let mut points = Vec::new();
    for PosedGroup { object, group, world_from_mesh, .. } in groups {
        let positions = &object.mesh.positions[group.vertices.clone()];
        points.extend(positions.iter().map(|&position| world_from_mesh.transform_point3(position)));
    }
    points
}

fn is_no_surface(posed: &PosedGroup<'_>) -> bool {
    posed.group.material.is_light_effect() || posed.group.material.colour[3] == 0
}

fn exclude_landscape(groups: &mut Vec<PosedGroup<'_>>) {
    const MAX_LINESIDE_METRES: f64 = 150.0;
    exclude(groups, |PosedGroup { part, .. }| {
        let offset = part.pose.translation + part.instance.part.position;
        part_size(part).max(offset.length()) > MAX_LINESIDE_METRES
    });
}

fn exclude_far_travellers(groups: &mut Vec<PosedGroup<'_>>) {
    let stationary = groups.iter().filter(|posed| posed.part.pose.translation == DVec3::ZERO);
    let stationary_size = f64::from(union_diagonal(stationary.map(|posed| posed.bounds)));
    exclude(groups, |PosedGroup { part, .. }| {
        part.pose.translation.length() > FAR_TRAVEL_RATIO * part_size(part).max(stationary_size)
    });
}

/// Removes the small things that an author has moved far away to hide them, such as signs that are not in use.
fn exclude_parked(groups: &mut Vec<PosedGroup<'_>>) {
    const MAX_RELATIVE_SIZE: f32 = 0.5;
    let mut boxes: Vec<_> = groups.iter().map(|posed| posed.bounds).collect();
    let Some(largest) = boxes.iter().copied().max_by(|a, b| a.diagonal().total_cmp(&b.diagonal())) else { return };
    let gap = |a: Bounds, b: Bounds| (a.min - b.max).max(b.min - a.max).max(Vec3::ZERO).length();
    let is_far = |body: Bounds, other: Bounds| gap(body, other) > FAR_TRAVEL_RATIO as f32 * body.diagonal();
    boxes.sort_by(|&a, &b| gap(largest, a).total_cmp(&gap(largest, b)));
    let body = boxes.into_iter().fold(largest, |body, next| if is_far(body, next) { body } else { body.union(next) });
    exclude(groups, |posed| {
        is_far(body, posed.bounds) && posed.bounds.diagonal() < MAX_RELATIVE_SIZE * body.diagonal()
    });
}

/// Removes shadows and roads that are much larger than what stands on them.
fn exclude_wide_ground(groups: &mut Vec<PosedGroup<'_>>, part_count: usize) {
    const MAX_RELATIVE_HEIGHT: f32 = 0.02;
    const MIN_RELATIVE_SIZE: f32 = 1.5;
    // Ground is flat, and is either translucent like a shadow or a separate part like a road.
    let is_ground = |posed: &PosedGroup<'_>| {
        let size = posed.bounds.max - posed.bounds.min;
        size.y < MAX_RELATIVE_HEIGHT * size.length() && (part_count > 1 || posed.group.material.has_colour_alpha())
    };
    let upright_size = union_diagonal(groups.iter().filter(|posed| !is_ground(posed)).map(|posed| posed.bounds));
    exclude(groups, |posed| is_ground(posed) && posed.bounds.diagonal() > MIN_RELATIVE_SIZE * upright_size);
}

/// Makes the camera appear to follow a travelling object, by holding one of its parts in place.
pub struct TravelCanceller {
    /// The index of the part that is held in place.
    part: usize,
    start_translation: DVec3,
}

impl TravelCanceller {
    /// Returns a canceller if every visible part travels far between the two poses.
    pub fn new(start: &[PosedPart<'_>], end: &[PosedPart<'_>]) -> Option<Self> {
        let travels_far = |(start, end): (&PosedPart<'_>, &PosedPart<'_>)| {
            start.pose.translation.distance(end.pose.translation) > FAR_TRAVEL_RATIO * part_size(start)
        };
        let part = start.iter().position(|part| part.object().is_some())?;
        let all_travel_far = start.iter().zip(end).filter(|(start, _)| start.object().is_some()).all(travels_far);
        all_travel_far.then(|| Self { part, start_translation: start[part].pose.translation })
    }

    /// Moves all parts back by the distance that the followed part has travelled.
    pub fn cancel_travel(&self, parts: &mut [PosedPart<'_>]) {
        let travelled = parts[self.part].pose.translation - self.start_translation;
        for part in parts {
            part.pose.translation -= travelled;
        }
    }
}

/// Returns -z, unless much more of the object is visible from another side.
pub fn front_axis(parts: &[PosedPart<'_>]) -> Vec3 {
    const CANDIDATES: [Vec3; 4] = [Vec3::NEG_Z, Vec3::Z, Vec3::NEG_X, Vec3::X];
    const MIN_AREA_RATIO: f32 = 2.5;
    // These directions are nearer the horizontal than the three-quarter view, so that floors and shadows, which show
    // from every side, do not outweigh walls.
    let view_directions = CANDIDATES.map(|front| front * 0.74 + front.cross(Vec3::Y) * 0.52 + Vec3::Y * 0.08);
    let mut visible_areas = [0.0; 4];
    for PosedGroup { object, group, world_from_mesh, .. } in posed_groups(parts) {
        for triangle in &object.mesh.triangles[group.triangles.clone()] {
            let [a, b, c] = triangle.map(|vertex| object.mesh.positions[vertex as usize]);
            let area_normal = world_from_mesh.transform_vector3(b - a).cross(world_from_mesh.transform_vector3(c - a));
            for (area, direction) in visible_areas.iter_mut().zip(view_directions) {
                let projected = area_normal.dot(direction);
                *area += if group.is_two_sided { projected.abs() } else { projected.max(0.0) };
            }
        }
    }
    // The search runs backwards so that the earlier candidate wins a tie.
    let best = (0..CANDIDATES.len()).rev().max_by(|&a, &b| visible_areas[a].total_cmp(&visible_areas[b])).unwrap_or(0);
    if visible_areas[best] > MIN_AREA_RATIO * visible_areas[0] { CANDIDATES[best] } else { CANDIDATES[0] }
}
