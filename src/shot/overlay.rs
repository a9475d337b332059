//! The lines of `--overlay`, in pixels.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::still::Still;
use crate::scene::{Bounds, DebugLineKind, Rgba};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlay {
    Wireframe,
    Bounds,
    Axes,
    Skeleton,
    Attachments,
    Collision,
    Portals,
}

impl Overlay {
    pub const NAMES: [(&str, Self); 7] = [
        ("wireframe", Self::Wireframe),
        ("bounds", Self::Bounds),
        ("axes", Self::Axes),
        ("skeleton", Self::Skeleton),
        ("attachments", Self::Attachments),
        ("collision", Self::Collision),
        ("portals", Self::Portals),
    ];
}

/// Lines of one colour and width. One of no length is a dot.
#[derive(Clone, Debug)]
pub struct Strokes {
    pub colour: Rgba,
    pub width: f32,
    pub lines: Vec<[Vec2; 2]>,
}

/// `still` must have recorded faces and depth.
pub fn strokes(overlays: &BTreeSet<Overlay>, still: &Still, bounds: Option<Bounds>) -> Vec<Strokes> {
    let screen = Screen { still, clip_from_world: still.view.clip_from_world() };
    let pen = |colour, width, lines: &[[Vec3; 2]]| Strokes {
        colour,
        width,
        lines: lines.iter().filter_map(|&line| screen.line(line)).map(|line| line.map(Vec3::truncate)).collect(),
    };
    let guides = |kind| -> Vec<_> {
        still.list.debug_lines.iter().filter(|guide| guide.kind == kind).map(|guide| [guide.from, guide.to]).collect()
    };
    let mut strokes = Vec::new();
    for overlay in overlays {
        match overlay {
            Overlay::Wireframe => {
                strokes.push(Strokes { colour: [0, 255, 128, 220], width: 1.0, lines: screen.visible_edges() })
            }
            Overlay::Bounds => strokes.extend(bounds.map(|bounds| pen([255, 200, 0, 255], 1.0, &bounds.edges()))),
            Overlay::Axes => {
                let length = bounds.map_or(1.0, |bounds| bounds.diagonal() * 0.4);
                let colours = [[255, 40, 40, 255], [0, 200, 0, 255], [40, 110, 255, 255]];
                strokes.extend(
                    Vec3::AXES
                        .into_iter()
                        .zip(colours)
                        .map(|(axis, colour)| pen(colour, 2.0, &[[Vec3::ZERO, axis * length]])),
                );
            }
            Overlay::Skeleton => {
                let bones = guides(DebugLineKind::Bone);
                strokes.push(pen([255, 0, 220, 255], 1.5, &bones));
                strokes.push(pen(
                    [255, 0, 220, 255],
                    4.5,
                    &bones.iter().map(|&[_, joint]| [joint; 2]).collect::<Vec<_>>(),
                ));
            }
            Overlay::Portals => strokes.extend([
                pen([0, 255, 255, 255], 2.0, &guides(DebugLineKind::Portal)),
                pen([255, 255, 0, 255], 1.0, &guides(DebugLineKind::Scissor)),
            ]),
            Overlay::Attachments => strokes.push(pen([0, 220, 255, 255], 6.0, &guides(DebugLineKind::Attachment))),
            Overlay::Collision => strokes.push(pen([255, 120, 0, 255], 1.0, &guides(DebugLineKind::Collision))),
        }
    }
    strokes
}

struct Screen<'a> {
    still: &'a Still,
    clip_from_world: Mat4,
}

impl Screen<'_> {
    /// The part of a line that is in the picture, as pixels and depth.
    fn line(&self, line: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let [from, to] = line.map(|point| self.clip_from_world * point.extend(1.0));
        let mut start = 0f32;
        let mut end = 1f32;
        for plane in [Vec4::W - Vec4::Z, Vec4::W - Vec4::X, Vec4::W + Vec4::X, Vec4::W - Vec4::Y, Vec4::W + Vec4::Y] {
            match (plane.dot(from), plane.dot(to)) {
                (a, b) if a < 0.0 && b < 0.0 => return None,
                (a, b) if a < 0.0 => start = start.max(a / (a - b)),
                (a, b) if b < 0.0 => end = end.min(a / (a - b)),
                _ => {}
            }
        }
        let size = self.still.frame.size;
        let half = Vec2::new(size.width() as f32, size.height() as f32) / 2.0;
        let ends = [start, end].map(|share| {
            let point = from.lerp(to, share);
            ((point.xy() / point.w * Vec2::new(1.0, -1.0)).clamp(Vec2::NEG_ONE, Vec2::ONE) * half + half)
                .extend(point.z / point.w)
        });
        (start <= end && ends.iter().all(|end| end.is_finite())).then_some(ends)
    }

    /// The outlines of the file's own polygons, where nothing hides them.
    fn visible_edges(&self) -> Vec<[Vec2; 2]> {
        let list = &self.still.list;
        let seen: BTreeSet<_> = self
            .still
            .frame
            .faces
            .iter()
            .flatten()
            .map(|face| (list.draws[face.draw as usize].mesh, face.triangle))
            .collect();
        let seen: BTreeSet<_> =
            seen.into_iter().map(|(shape, triangle)| (shape, list.meshes[shape].face_of(triangle as usize))).collect();
        // An edge that two triangles of one polygon share is a diagonal.
        let mut uses = BTreeMap::new();
        for (number, shape) in list.meshes.iter().enumerate() {
            for (triangle, &[a, b, c]) in shape.triangles.iter().enumerate() {
                let face = shape.face_of(triangle);
                for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|_| seen.contains(&(number, face))) {
                    *uses.entry((number, from.min(to), from.max(to), face)).or_insert(0) += 1;
                }
            }
        }
        let edges: BTreeSet<_> = uses
            .into_iter()
            .filter(|&(_, count)| count == 1)
            .map(|((shape, from, to, _), _)| (shape, [from, to]))
            .collect();
        let mut lines = Vec::new();
        for (shape, ends) in edges {
            let shape = &list.meshes[shape];
            if let Some(line) =
                self.line(ends.map(|end| shape.world_from_mesh.transform_point3(shape.positions[end as usize])))
            {
                self.add_unhidden(line, &mut lines);
            }
        }
        lines
    }

    fn add_unhidden(&self, [from, to]: [Vec3; 2], out: &mut Vec<[Vec2; 2]>) {
        let steps = from.truncate().distance(to.truncate()).ceil().max(1.0);
        let at = |step: f32| from.lerp(to, step / steps);
        let mut continues = false;
        for step in (0..steps as usize).map(|step| step as f32) {
            let shows = self.shows(at(step + 0.5));
            match out.last_mut() {
                Some(run) if shows && continues => run[1] = at(step + 1.0).truncate(),
                _ if shows => out.push([at(step).truncate(), at(step + 1.0).truncate()]),
                _ => {}
            }
            continues = shows;
        }
    }

    /// Depth is known only at samples, so a point shows unless all the pixels around it are nearer.
    /// Their spread is allowed on top, for the floor of a crease.
    fn shows(&self, point: Vec3) -> bool {
        let frame = &self.still.frame;
        let depth = |dx: f32, dy: f32| {
            let x = ((point.x + dx) as usize).min(frame.size.width() - 1);
            let y = ((point.y + dy) as usize).min(frame.size.height() - 1);
            frame.depth[y * frame.size.width() + x]
        };
        let around = (0..9u8).map(|i| depth(f32::from(i % 3) - 1.0, f32::from(i / 3) - 1.0));
        let (furthest, nearest) =
            around.fold((f32::MAX, 0f32), |(least, most), depth| (least.min(depth), most.max(depth)));
        point.z + (nearest - furthest) + point.z.abs() * 1e-5 >= furthest
    }
}
