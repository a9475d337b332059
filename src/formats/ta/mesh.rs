//! Turns the primitives of a piece into triangles, in the piece's own space. This is done once, for all poses.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::faces::{ClassifiedFace, FaceClassifier, Fill};
use super::object::{Object, Piece, Primitive};
use super::palette::LazyPalette;
use super::rules::*;
use super::settings::Profile;
use crate::common::placeholder;
use crate::common::polygon::{area_normal, fan, triangulate_concave};
use crate::common::rule_log::RuleLog;
use crate::scene::{Mesh, Provenance, QuadMap, QuadWarp, Rgba, WHITE};

/// Under Spring, faces are smoothed together if the cosine between their normals is above this.
const MIN_SMOOTHING_COSINE: f32 = 0.45;
/// A vertex normal counts as smoothed if its cosine with the face's normal is below this.
const FLAT_COSINE: f32 = 0.999;
/// A quad that is bent less than this is a parallelogram, for which two triangles give the same picture with less work.
const MIN_QUAD_BEND: f32 = 1.0 / 1024.0;

/// A piece that is ready to be posed and lit. No two faces share a vertex.
#[derive(Debug)]
pub struct PieceMesh {
    pub mesh: Mesh,
    pub colours: Arc<[Rgba]>,
    pub uvs: Arc<[Vec2]>,
    pub quad_warps: Arc<[QuadWarp]>,
    /// Every primitive, in draw order. The mesh's vertices are in the same order.
    pub faces: Vec<Face>,
    /// The triangles in draw order, split wherever they need a separate draw.
    pub runs: Vec<FaceRun>,
    /// The vertices of the faces that are drawn and have an area.
    pub visible_points: Vec<Vec3>,
}

impl PieceMesh {
    pub fn is_visible(&self) -> bool {
        !self.visible_points.is_empty()
    }
}

/// A primitive and what fills it.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// An index into [`Piece::primitives`].
    pub primitive: usize,
    pub fill: Fill,
}

/// Consecutive faces that are drawn in the same way, or left out for the same reason.
#[derive(Debug)]
pub struct FaceRun {
    pub triangles: Range<usize>,
    pub is_drawn: bool,
    /// An index into [`Object::texture_names`].
    pub texture: Option<usize>,
    /// Whether the faces need their quad warps.
    pub is_warped: bool,
    pub provenance: Arc<Provenance>,
}

impl FaceRun {
    fn can_merge_with(&self, next: &Self) -> bool {
        self.is_drawn == next.is_drawn
            && self.texture == next.texture
            && self.is_warped == next.is_warped
            && self.provenance == next.provenance
    }
}

/// Builds the meshes of one model.
pub struct MeshBuilder<'a> {
    pub object: &'a Object,
    pub classifier: &'a FaceClassifier<'a>,
    pub palette: &'a LazyPalette<'a>,
}

impl MeshBuilder<'_> {
    pub fn build(&self, piece_index: usize) -> PieceMesh {
        let piece = &self.object.pieces[piece_index];
        let classified = self.classifier.classify(piece, piece_index == 0);
        let outlines: Vec<Vec<Vec3>> = piece.primitives.iter().map(|primitive| piece.outline(primitive)).collect();
        let face_normals: Vec<Vec3> = outlines.iter().map(|outline| area_normal(outline).normalize_or_zero()).collect();
        let is_smooth =
            self.classifier.profile == Profile::Spring && self.classifier.switches.is_on(&SPRING_SMOOTH_LIGHT);
        let adjacent_normals = is_smooth.then(|| adjacent_normals(piece, &classified, &face_normals));

        let mut buffers = Buffers::default();
        for index in self.classifier.draw_order(piece) {
            let primitive = &piece.primitives[index];
            let outline = &outlines[index];
            let face_normal = face_normals[index];
            let ClassifiedFace { fill, mut log } = classified[index].clone();
            let is_drawn = fill != Fill::None;
            let first_vertex = buffers.positions.len();
            let first_triangle = buffers.triangles.len();

            let quad_map = self.map_texture(fill, outline, &mut log);
            buffers.add_vertices(outline, self.colour(fill), &quad_map);
            buffers.normals.extend(primitive.vertex_indices.iter().map(|&vertex| match &adjacent_normals {
                Some(adjacent) => smooth_normal(face_normal, &adjacent[usize::from(vertex)]),
                None => face_normal,
            }));
            let triangles = self.triangulate(fill, outline, &mut log);
            buffers.add_triangles(&triangles, first_vertex, index, quad_map.warp);
            buffers.faces.push(Face { primitive: index, fill });

            if is_drawn {
                let is_smoothed = face_normal != Vec3::ZERO
                    && buffers.normals[first_vertex..].iter().any(|normal| normal.dot(face_normal) < FLAT_COSINE);
                log.record_if(&SPRING_SMOOTH_LIGHT, is_smoothed);
                if triangles.iter().any(|triangle| area_normal(&triangle.map(|vertex| outline[vertex])) != Vec3::ZERO) {
                    buffers.visible_points.extend(outline);
                }
            }
            buffers.add_run(FaceRun {
                triangles: first_triangle..buffers.triangles.len(),
                is_drawn,
                texture: if let Fill::Texture(texture) = fill { Some(texture) } else { None },
                is_warped: quad_map.warp != QuadWarp::default(),
                provenance: Arc::new(self.provenance(piece, primitive, fill, log)),
            });
        }
        buffers.into_mesh()
    }

    fn colour(&self, fill: Fill) -> Rgba {
        match fill {
            Fill::Colour(index) => self.palette.get().palette.colour(index),
            Fill::FirstTexel(texture) => match &self.classifier.textures[texture] {
                Some(texture) => texture.frames[0].texture.base().row(0)[0],
                None => placeholder::GREY,
            },
            Fill::Placeholder => placeholder::GREY,
            Fill::Texture(_) | Fill::None => WHITE,
        }
    }

    fn map_texture(&self, fill: Fill, outline: &[Vec3], log: &mut RuleLog<'_>) -> QuadMap {
        let mut map = QuadMap::TRIANGLES;
        if !matches!(fill, Fill::Texture(_)) {
            return map;
        }
        if self.classifier.profile != Profile::Spring
            && let Ok(quad) = outline.try_into()
            && let Some(bilinear) = QuadMap::new(quad)
            && log.apply_if(&WHOLE_QUAD, bilinear.warp.bend.abs().max_element() > MIN_QUAD_BEND)
        {
            map = bilinear;
        }
        if !log.apply(&TEXTURE_CORNERS) {
            map.warp.origin.y = 1.0 - map.warp.origin.y;
        }
        map
    }

    /// Returns triangles as indices into the outline.
    fn triangulate(&self, fill: Fill, outline: &[Vec3], log: &mut RuleLog<'_>) -> Vec<[usize; 3]> {
        if fill != Fill::None
            && self.classifier.profile != Profile::Spring
            && let Some(triangles) = triangulate_concave(outline)
            && log.apply(&OUTLINE_FILL)
        {
            return triangles;
        }
        fan(outline.len()).collect()
    }

    fn provenance(&self, piece: &Piece, primitive: &Primitive, fill: Fill, mut log: RuleLog<'_>) -> Provenance {
        let material = match primitive.texture {
            Some(texture) => format!("texture {}", self.object.texture_names[texture]),
            None if fill == Fill::None && !primitive.is_coloured() => "no texture or colour".to_owned(),
            None => format!("colour {}", primitive.colour_index()),
        };
        if let Fill::Texture(texture) | Fill::FirstTexel(texture) = fill
            && let Some(texture) = &self.classifier.textures[texture]
        {
            log.record_all(&texture.rules);
        }
        log.record_if(&ROOT_SIBLINGS_IGNORE_OFFSETS, fill != Fill::None && piece.is_under_root_sibling);
        let is_two_sided = self.classifier.profile == Profile::Spring && log.is_on(&SPRING_TWO_SIDED);
        log.into_provenance(piece.label(), material, Some(if is_two_sided { &SPRING_TWO_SIDED } else { &FRONT_FACES }))
    }
}

/// The growing lists of a [`PieceMesh`].
#[derive(Default)]
struct Buffers {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colours: Vec<Rgba>,
    uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
    triangle_faces: Vec<u32>,
    quad_warps: Vec<QuadWarp>,
    faces: Vec<Face>,
    runs: Vec<FaceRun>,
    visible_points: Vec<Vec3>,
}

impl Buffers {
    fn add_vertices(&mut self, outline: &[Vec3], colour: Rgba, quad_map: &QuadMap) {
        self.positions.extend(outline);
        self.colours.resize(self.positions.len(), colour);
        self.uvs.extend(quad_map.uvs.iter().cycle().take(outline.len()));
    }

    fn add_triangles(&mut self, triangles: &[[usize; 3]], first_vertex: usize, primitive: usize, warp: QuadWarp) {
        self.triangles.extend(triangles.iter().map(|triangle| triangle.map(|vertex| (first_vertex + vertex) as u32)));
        if triangles.is_empty() {
            // A point or a line gets a degenerate triangle, so that `explain` can count it.
            self.triangles.push([0; 3]);
        }
        self.triangle_faces.resize(self.triangles.len(), primitive as u32);
        self.quad_warps.resize(self.triangles.len(), warp);
    }

    fn add_run(&mut self, run: FaceRun) {
        match self.runs.last_mut() {
            Some(last) if last.can_merge_with(&run) => last.triangles.end = run.triangles.end,
            _ => self.runs.push(run),
        }
    }

    fn into_mesh(self) -> PieceMesh {
        PieceMesh {
            mesh: Mesh {
                positions: self.positions.into(),
                normals: Some(self.normals.into()),
                triangles: self.triangles.into(),
                faces: Some(self.triangle_faces.into()),
                ..Mesh::default()
            },
            colours: self.colours.into(),
            uvs: self.uvs.into(),
            quad_warps: self.quad_warps.into(),
            faces: self.faces,
            runs: self.runs,
            visible_points: self.visible_points,
        }
    }
}

/// Returns, for each vertex, the distinct normals of the drawn faces that use it.
fn adjacent_normals(piece: &Piece, classified: &[ClassifiedFace<'_>], face_normals: &[Vec3]) -> Vec<Vec<Vec3>> {
    // Smoothing is quadratic in this. No real vertex belongs to as many faces.
    const MAX_NORMALS: usize = 64;
    let mut adjacent: Vec<Vec<Vec3>> = vec![Vec::new(); piece.vertices.len()];
    for ((primitive, face), normal) in piece.primitives.iter().zip(classified).zip(face_normals) {
        if face.fill == Fill::None {
            continue;
        }
        for &vertex in &primitive.vertex_indices {
            let normals = &mut adjacent[usize::from(vertex)];
            if normals.len() < MAX_NORMALS && !normals.contains(normal) {
                normals.push(*normal);
            }
        }
    }
    adjacent
}

/// Averages those of the adjacent normals that make a shallow angle with the face's.
fn smooth_normal(face_normal: Vec3, adjacent: &[Vec3]) -> Vec3 {
    let similar = adjacent.iter().filter(|normal| normal.dot(face_normal) > MIN_SMOOTHING_COSINE);
    similar.sum::<Vec3>().normalize_or(face_normal)
}
