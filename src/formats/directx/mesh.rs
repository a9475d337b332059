//! Turns a stored mesh into indexed triangles, grouped by material, once for all poses.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::document::{self, Index, MaterialLink};
use super::hierarchy::Hierarchy;
use super::material::{Finish, Finishes};
use super::rules::*;
use crate::common::parse_warnings::ParseWarnings;
use crate::common::polygon::fan;
use crate::common::skinning::Influences;
use crate::scene::{Rgba, Rule, RuleSwitches, limits, rgba};

/// A vertex for each different use of a position, normal and material by a sound face.
#[derive(Debug, Default)]
pub struct XMesh {
    pub name: String,
    pub positions: Vec<Vec3>,
    /// Zero if the file has none.
    pub normals: Vec<Vec3>,
    /// If normals must be generated: each vertex's position index, by which they are smoothed.
    pub smoothed_by: Option<Vec<u32>>,
    pub coordinates: Arc<[Vec2]>,
    pub colours: Arc<[Rgba]>,
    pub triangles: Arc<[[u32; 3]]>,
    pub faces: Arc<[u32]>,
    pub groups: Vec<Group>,
    pub skin: Option<Skin>,
    pub stored_vertices: usize,
    pub stored_faces: usize,
    pub stored_triangles: usize,
}

/// The faces of one material.
#[derive(Debug)]
pub struct Group {
    pub triangles: Range<usize>,
    pub vertices: Range<usize>,
    pub finish: Finish,
    pub translucent: bool,
}

#[derive(Debug)]
pub struct Skin {
    /// A node, and the way from the mesh's space into it. The bone after the last is the mesh's own frame.
    pub bones: Vec<(usize, Mat4)>,
    pub influences: Influences,
}

pub struct Builder<'a> {
    pub finishes: &'a Finishes,
    pub materials: &'a Index<'a>,
    pub frames: &'a Index<'a>,
    pub hierarchy: &'a Hierarchy,
    pub switches: &'a RuleSwitches,
    pub parse_warnings: &'a mut ParseWarnings,
}

/// The attributes that a mesh is drawn with, and the rules that chose them.
struct Sources<'a> {
    normals: &'a [Vec3],
    /// For each corner, its index in `normals`.
    normal_corners: &'a [u32],
    coordinates: &'a [Vec2],
    colours: &'a [Vec4],
    ignore_alpha: bool,
    rules: Vec<&'static Rule>,
}

/// Gives each pair of a position and a normal one vertex within a group.
struct Welder {
    /// For each position, its latest vertex.
    latest: Vec<u32>,
    /// For each vertex: its position, its normal, and the position's vertex before it.
    vertices: Vec<[u32; 3]>,
}

impl Welder {
    fn vertex(&mut self, position: u32, normal: u32, group_start: usize) -> u32 {
        // The tip of a fan can have any number of normals. Missing a match only costs a vertex.
        const LOOK_BACK: usize = 16;
        let known = |index: &u32| (group_start..self.vertices.len()).contains(&(*index as usize));
        let first = Some(self.latest[position as usize]).filter(known);
        let mut chain =
            std::iter::successors(first, |&index| Some(self.vertices[index as usize][2]).filter(known)).take(LOOK_BACK);
        chain.find(|&index| self.vertices[index as usize][1] == normal).unwrap_or_else(|| {
            let index = self.vertices.len() as u32;
            self.vertices.push([position, normal, std::mem::replace(&mut self.latest[position as usize], index)]);
            index
        })
    }
}

impl Builder<'_> {
    pub fn mesh(&mut self, stored: &document::Mesh) -> XMesh {
        self.note_bad_indices(stored);
        let sources = self.sources(stored);
        let mut welder = Welder { latest: vec![u32::MAX; stored.positions.len()], vertices: Vec::new() };
        let mut triangles = Vec::new();
        let mut face_numbers = Vec::new();
        let mut colours = Vec::new();
        let mut groups = Vec::new();
        let faces = self.faces_by_material(stored);
        for faces in faces.chunk_by(|a, b| a.0 == b.0) {
            let first_triangle = triangles.len();
            let first_vertex = welder.vertices.len();
            for (_, number, corners) in faces {
                let mut vertex = |corner: usize| {
                    let corner = corners.start + corner;
                    welder.vertex(
                        stored.faces.corners[corner],
                        sources.normal_corners.get(corner).copied().unwrap_or(0),
                        first_vertex,
                    )
                };
                fan(corners.len()).for_each(|[a, b, c]| triangles.push([vertex(a), vertex(b), vertex(c)]));
                face_numbers.resize(triangles.len(), *number as u32);
            }
            let mut finish = self.finish(stored, faces[0].0);
            finish.rules.extend(&sources.rules);
            if faces[0].0.is_some() && faces.last().is_some_and(|face| face.1 >= stored.face_materials.len()) {
                finish.rules.push(&SHORT_MATERIAL_LIST);
            }
            colours
                .extend(welder.vertices[first_vertex..].iter().map(|vertex| self.colour(&sources, &finish, vertex[0])));
            let translucent = self.switches.is_on(&ALPHA_PASSES)
                && (finish.has_holes || colours[first_vertex..].iter().any(|colour| colour[3] < 255));
            finish.rules.extend(translucent.then_some(&ALPHA_PASSES));
            groups.push(Group {
                triangles: first_triangle..triangles.len(),
                vertices: first_vertex..welder.vertices.len(),
                finish,
                translucent,
            });
        }

        let position_indices: Vec<u32> = welder.vertices.iter().map(|vertex| vertex[0]).collect();
        let coordinates = |&index: &u32| {
            sources
                .coordinates
                .get(index as usize)
                .map_or(Vec2::ZERO, |uv| uv.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)))
        };
        XMesh {
            name: stored.label.name.clone(),
            positions: position_indices.iter().map(|&index| stored.positions[index as usize]).collect(),
            normals: welder
                .vertices
                .iter()
                .map(|vertex| sources.normals.get(vertex[1] as usize).copied().unwrap_or_default())
                .collect(),
            coordinates: position_indices.iter().map(coordinates).collect(),
            colours: colours.into(),
            triangles: triangles.into(),
            faces: face_numbers.into(),
            groups,
            skin: self.skin(stored, &position_indices),
            smoothed_by: sources.normals.is_empty().then_some(position_indices),
            stored_vertices: stored.positions.len(),
            stored_faces: stored.faces.ends.len(),
            stored_triangles: stored.faces.ranges().map(|corners| corners.len().saturating_sub(2)).sum(),
        }
    }

    fn note_bad_indices(&mut self, stored: &document::Mesh) {
        let beyond = |indices: &[u32], count: usize| count > 0 && indices.iter().any(|&index| index as usize >= count);
        let at = stored.label.offset;
        if beyond(&stored.normal_faces.corners, stored.attributes.normals.len()) {
            self.parse_warnings.add("a face names a normal that its mesh lacks", at);
        }
        if beyond(&stored.face_materials, stored.materials.len()) {
            self.parse_warnings.add("a face names a material that its mesh lacks, and took the last one", at);
        }
        for bone in &stored.bones {
            if bone.weights.iter().any(|&(vertex, _)| vertex as usize >= stored.positions.len()) {
                self.parse_warnings
                    .add("a skin weight names a vertex that its mesh lacks, and was left out", bone.frame.offset);
            }
        }
    }

    fn sources<'m>(&self, stored: &'m document::Mesh) -> Sources<'m> {
        let own = &stored.attributes;
        let extra = &stored.extra;
        let mut rules = Vec::new();
        let may_borrow = self.switches.is_on(&VERTEX_DATA);
        let own_faces_fit = stored.normal_faces.ends == stored.faces.ends
            && stored.normal_faces.corners.iter().all(|&index| (index as usize) < own.normals.len());
        let (normals, normal_corners, borrows_normals) = match () {
            // Some exporters fill the list with zeros.
            () if own.normals.iter().all(|normal| *normal == Vec3::ZERO) => (
                if may_borrow { &extra.normals[..] } else { &[] },
                &stored.faces.corners,
                may_borrow && !extra.normals.is_empty(),
            ),
            () if own_faces_fit => (&own.normals[..], &stored.normal_faces.corners, false),
            () if own.normals.len() == stored.positions.len() => (&own.normals[..], &stored.faces.corners, false),
            () => (&[][..], &stored.faces.corners, false),
        };
        let borrows_coordinates = may_borrow && own.coordinates.is_empty() && !extra.coordinates.is_empty();
        let borrows_colours = may_borrow && own.colours.is_empty() && !extra.colours.is_empty();
        rules.extend((borrows_normals || borrows_coordinates || borrows_colours).then_some(&VERTEX_DATA));

        let mut colours = if borrows_colours { &extra.colours[..] } else { &own.colours };
        let all = |test: fn(&Vec4) -> bool| !colours.is_empty() && colours.iter().all(test);
        let is_filler = all(|colour| *colour == Vec4::ZERO);
        let ignore_alpha = all(|colour| colour.w <= 0.0) && self.switches.is_on(&ZERO_ALPHA);
        if is_filler && self.switches.is_on(&FILLER_COLOURS) {
            colours = &[];
            rules.push(&FILLER_COLOURS);
        } else if !colours.is_empty() {
            rules.extend(self.switches.get(&VERTEX_COLOURS).into_iter().chain(ignore_alpha.then_some(&ZERO_ALPHA)));
        }
        let coordinates = if borrows_coordinates { &extra.coordinates } else { &own.coordinates };
        Sources { normals, normal_corners, coordinates, colours, ignore_alpha, rules }
    }

    /// Each sound face's place in the material list, its number and its corners.
    fn faces_by_material(&mut self, stored: &document::Mesh) -> Vec<(Option<usize>, usize, Range<usize>)> {
        let rest =
            self.switches.is_on(&SHORT_MATERIAL_LIST).then(|| stored.face_materials.last().copied().unwrap_or(0));
        let mut faces = Vec::with_capacity(stored.faces.ends.len());
        for (number, corners) in stored.faces.ranges().enumerate() {
            if corners.len() < 3 {
                self.parse_warnings.add("a face with fewer than three corners was left out", stored.label.offset);
            } else if stored.faces.corners[corners.clone()]
                .iter()
                .any(|&index| index as usize >= stored.positions.len())
            {
                self.parse_warnings
                    .add("a face names a vertex that its mesh lacks, and was left out", stored.label.offset);
            } else {
                let wanted = stored.face_materials.get(number).copied().or(rest);
                let material =
                    wanted.zip(stored.materials.len().checked_sub(1)).map(|(wanted, last)| last.min(wanted as usize));
                faces.push((material, number, corners));
            }
        }
        faces.sort_by_key(|face| face.0);
        faces
    }

    fn finish(&mut self, stored: &document::Mesh, material: Option<usize>) -> Finish {
        let number = material.and_then(|material| match &stored.materials[material] {
            MaterialLink::Inline(number) => Some(*number),
            MaterialLink::Reference(label) => self.materials.find(label).or_else(|| {
                self.parse_warnings.add("a mesh refers to a material that the file lacks", label.offset);
                None
            }),
        });
        number.map_or(&self.finishes.without_material, |number| &self.finishes.of_materials[number]).clone()
    }

    fn colour(&self, sources: &Sources<'_>, finish: &Finish, position: u32) -> Rgba {
        let own = sources
            .colours
            .get(position as usize)
            .map(|&colour| if sources.ignore_alpha { colour.with_w(1.0) } else { colour });
        let colour = match own {
            Some(own) if self.switches.is_on(&VERTEX_COLOURS) => own,
            Some(own) => own * finish.colour,
            None => finish.colour,
        };
        rgba(colour.truncate(), colour.w)
    }

    fn skin(&mut self, stored: &document::Mesh, position_indices: &[u32]) -> Option<Skin> {
        // Exporters round their weights, and the games use them as they are.
        const FAR_FROM_ONE: f32 = 0.05;
        let mut bones = Vec::new();
        let mut weights = Vec::new();
        for bone in &stored.bones {
            match self.frames.find(&bone.frame).and_then(|frame| self.hierarchy.first_node[frame]) {
                Some(node) => {
                    weights
                        .extend(bone.weights.iter().map(|&(position, weight)| (position, bones.len() as u32, weight)));
                    bones.push((node, bone.bone_from_mesh));
                }
                None if bone.weights.is_empty() => {}
                None => self
                    .parse_warnings
                    .add("skin weights name a frame that the file lacks, and were left out", bone.frame.offset),
            }
        }
        if bones.is_empty() {
            return None;
        }
        weights.sort_by_key(|weight| weight.0);
        let mut influences = Influences::default();
        let mut starts = vec![weights.len(); stored.positions.len()];
        for (at, weight) in weights.iter().enumerate().rev() {
            starts.get_mut(weight.0 as usize).into_iter().for_each(|start| *start = at);
        }
        for &position in position_indices {
            let own = &weights[starts[position as usize]..];
            let own =
                own.iter().take_while(|weight| weight.0 == position).take(bones.len().min(limits::INFLUENCES.max));
            match own.clone().map(|weight| weight.2).sum::<f32>() {
                sum if sum < 1e-6 => influences.push([(bones.len() as u32, 1.0)]),
                sum => {
                    let scale = if (sum - 1.0).abs() > FAR_FROM_ONE { 1.0 / sum } else { 1.0 };
                    influences.push(own.map(|&(_, bone, weight)| (bone, weight * scale)));
                }
            }
        }
        Some(Skin { bones, influences })
    }
}
