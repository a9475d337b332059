//! Projects the debug lines of overlays to pixels.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::Still;
use super::option_table::Choice;
use crate::scene::{Bounds, DebugLineKind, Rgba};

const WIREFRAME_GREEN: Rgba = [0, 255, 128, 220];
const BOUNDS_YELLOW: Rgba = [255, 200, 0, 255];
const AXIS_COLOURS: [Rgba; 3] = [[255, 40, 40, 255], [0, 200, 0, 255], [40, 110, 255, 255]];
const BONE_MAGENTA: Rgba = [255, 0, 220, 255];
const ATTACHMENT_BLUE: Rgba = [0, 220, 255, 255];
const COLLISION_ORANGE: Rgba = [255, 120, 0, 255];
const PORTAL_CYAN: Rgba = [0, 255, 255, 255];
const SCISSOR_YELLOW: Rgba = [255, 255, 0, 255];

/// A kind of debug line to draw over a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Overlay {
    /// The visible edges of the file's polygons.
    Wireframe,
    /// The bounding box.
    Bounds,
    /// The file's x, y and z axes, in red, green and blue.
    Axes,
    /// The bones and joints.
    Skeleton,
    /// The attachment points.
    Attachments,
    /// The collision shapes.
    Collision,
    /// A building's portals, and the screen rectangles through which its groups are seen.
    Portals,
}

impl Choice for Overlay {
    const NOUN: &str = "overlay";
    const CHOICES: &[(&str, Self)] = &[
        ("wireframe", Self::Wireframe),
        ("bounds", Self::Bounds),
        ("axes", Self::Axes),
        ("skeleton", Self::Skeleton),
        ("attachments", Self::Attachments),
        ("collision", Self::Collision),
        ("portals", Self::Portals),
    ];
}

/// Line segments of one colour and width, in pixels. A segment of no length is a dot.
#[derive(Clone, Debug)]
pub struct Strokes {
    pub colour: Rgba,
    pub width: f32,
    pub lines: Vec<[Vec2; 2]>,
}

/// Returns the lines of some overlays. `still` must have face ids and depth.
pub fn strokes(overlays: &BTreeSet<Overlay>, still: &Still, bounds: Option<Bounds>) -> Vec<Strokes> {
    let projector = Projector { still, clip_from_world: still.camera.view.clip_from_world() };
    let debug_lines = |kind: DebugLineKind| -> Vec<_> {
        still.list.debug_lines.iter().filter(|line| line.kind == kind).map(|line| [line.from, line.to]).collect()
    };
    let mut strokes = Vec::new();
    for overlay in overlays {
        let mut add = |colour: Rgba, width: f32, lines: &[[Vec3; 2]]| {
            let projected = lines.iter().filter_map(|&line| projector.project(line));
            strokes.push(Strokes { colour, width, lines: projected.map(|line| line.map(Vec3::truncate)).collect() });
        };
        match overlay {
            Overlay::Wireframe => {
                strokes.push(Strokes { colour: WIREFRAME_GREEN, width: 1.0, lines: projector.visible_edges() });
            }
            Overlay::Bounds => add(BOUNDS_YELLOW, 1.0, &bounds.map(Bounds::edges).unwrap_or_default()),
            Overlay::Axes => {
                let length = bounds.map_or(1.0, |bounds| bounds.diagonal() * 0.4);
                for (axis, colour) in Vec3::AXES.into_iter().zip(AXIS_COLOURS) {
                    add(colour, 2.0, &[[Vec3::ZERO, axis * length]]);
                }
            }
            Overlay::Skeleton => {
                let bones = debug_lines(DebugLineKind::Bone);
                let joints: Vec<_> = bones.iter().map(|&[_, joint]| [joint; 2]).collect();
                add(BONE_MAGENTA, 1.5, &bones);
                add(BONE_MAGENTA, 4.5, &joints);
            }
            Overlay::Attachments => add(ATTACHMENT_BLUE, 6.0, &debug_lines(DebugLineKind::Attachment)),
            Overlay::Collision => add(COLLISION_ORANGE, 1.0, &debug_lines(DebugLineKind::Collision)),
            Overlay::Portals => {
                add(PORTAL_CYAN, 2.0, &debug_lines(DebugLineKind::Portal));
                add(SCISSOR_YELLOW, 1.0, &debug_lines(DebugLineKind::Scissor));
            }
        }
    }
    strokes
}

/// A polygon of a draw list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Polygon {
    mesh: usize,
    face: u32,
}

/// An edge of a mesh, with the smaller vertex index first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    mesh: usize,
    vertices: [u32; 2],
}

struct Projector<'a> {
    still: &'a Still,
    clip_from_world: Mat4,
}

impl Projector<'_> {
    /// Clips a line to the view, and returns its ends as pixel positions with depth.
    fn project(&self, line: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let [from, to] = line.map(|point| self.clip_from_world * point.extend(1.0));
        let mut start = 0f32;
        let mut end = 1f32;
        for plane in [Vec4::W - Vec4::Z, Vec4::W - Vec4::X, Vec4::W + Vec4::X, Vec4::W - Vec4::Y, Vec4::W + Vec4::Y] {
            let from_distance = plane.dot(from);
            let to_distance = plane.dot(to);
            let crossing = from_distance / (from_distance - to_distance);
            if from_distance < 0.0 && to_distance < 0.0 {
                return None;
            } else if from_distance < 0.0 {
                start = start.max(crossing);
            } else if to_distance < 0.0 {
                end = end.min(crossing);
            }
        }
        let half_size = self.still.frame.size.as_vec2() / 2.0;
        let ends = [start, end].map(|t| {
            let point = from.lerp(to, t);
            let ndc = (point.xy() / point.w * Vec2::new(1.0, -1.0)).clamp(Vec2::NEG_ONE, Vec2::ONE);
            (ndc * half_size + half_size).extend(point.z / point.w)
        });
        (start <= end && ends.iter().all(|end| end.is_finite())).then_some(ends)
    }

    /// Returns the outlines of the file's polygons, where nothing hides them.
    fn visible_edges(&self) -> Vec<[Vec2; 2]> {
        let mut segments = Vec::new();
        for edge in self.outlines_of_drawn_polygons() {
            let mesh = &self.still.list.meshes[edge.mesh];
            let ends =
                edge.vertices.map(|vertex| mesh.world_from_mesh.transform_point3(mesh.positions[vertex as usize]));
            if let Some(line) = self.project(ends) {
                self.add_visible_segments(line, &mut segments);
            }
        }
        segments
    }

    /// Returns the outer edges of each polygon that covers a pixel.
    fn outlines_of_drawn_polygons(&self) -> BTreeSet<Edge> {
        let list = &self.still.list;
        let mut drawn = BTreeSet::new();
        for id in self.still.frame.faces.iter().flatten() {
            let mesh = list.draws[id.draw as usize].mesh;
            drawn.insert(Polygon { mesh, face: list.meshes[mesh].face_of(id.triangle as usize) });
        }
        // An edge that two triangles of one polygon share is a diagonal, so only edges that are used once count.
        let mut uses = BTreeMap::new();
        for (index, mesh) in list.meshes.iter().enumerate() {
            for (triangle, &[a, b, c]) in mesh.triangles.iter().enumerate() {
                let polygon = Polygon { mesh: index, face: mesh.face_of(triangle) };
                if !drawn.contains(&polygon) {
                    continue;
                }
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    let edge = Edge { mesh: index, vertices: [from.min(to), from.max(to)] };
                    *uses.entry((edge, polygon)).or_insert(0) += 1;
                }
            }
        }
        uses.into_iter().filter(|&(_, count)| count == 1).map(|((edge, _), _)| edge).collect()
    }

    /// Walks along a line a pixel at a time, and adds each run that passes the depth test.
    fn add_visible_segments(&self, [from, to]: [Vec3; 2], segments: &mut Vec<[Vec2; 2]>) {
        let steps = from.truncate().distance(to.truncate()).ceil().max(1.0);
        let point_at = |step: f32| from.lerp(to, step / steps);
        let mut was_visible = false;
        for step in (0..steps as usize).map(|step| step as f32) {
            let is_visible = self.is_visible(point_at(step + 0.5));
            if is_visible {
                let end = point_at(step + 1.0).truncate();
                match segments.last_mut() {
                    Some(segment) if was_visible => segment[1] = end,
                    _ => segments.push([point_at(step).truncate(), end]),
                }
            }
            was_visible = is_visible;
        }
    }

    /// Tests a point against the depth of the 3x3 pixels around it.
    ///
    /// Depth is known only at samples, so the point is hidden only if all nine are nearer. The spread of their depths is
    /// added to the depth bias, which keeps the line at the bottom of a crease visible.
    fn is_visible(&self, point: Vec3) -> bool {
        let frame = &self.still.frame;
        let mut furthest = f32::MAX;
        let mut nearest = 0f32;
        for dy in [-1.0, 0.0, 1.0] {
            for dx in [-1.0, 0.0, 1.0] {
                let x = ((point.x + dx) as usize).min(frame.size.width() - 1);
                let y = ((point.y + dy) as usize).min(frame.size.height() - 1);
                let depth = frame.depth[y * frame.size.width() + x];
                furthest = furthest.min(depth);
                nearest = nearest.max(depth);
            }
        }
        point.z + (nearest - furthest) + point.z.abs() * 1e-5 >= furthest
    }
}
