//! Turns a piece's primitives into triangles and draws, once, in the piece's own space.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::Profile;
use super::palette::Palette;
use super::parse::{Object, Piece, Primitive};
use super::rules::*;
use super::skin::Skin;
use super::verdict::{Judge, Paint, Verdict, to_units};
use crate::common::polygon::{area_normal, fan, triangulate_concave};
use crate::scene::{Mesh, Provenance, QuadMap, QuadWarp, Rgba, Rule, WHITE};

pub const PLACEHOLDER: Rgba = [150, 150, 150, 255];
/// Faces are smoothed together when the cosine between them is above this.
const SHALLOW: f32 = 0.5;

/// A piece, ready to be placed and lit. Every face has vertices of its own.
#[derive(Debug)]
pub struct PieceMesh {
    pub shape: Mesh,
    pub colours: Arc<[Rgba]>,
    pub coordinates: Arc<[Vec2]>,
    pub warps: Arc<[QuadWarp]>,
    /// Each primitive's number and paint, in draw order.
    pub faces: Vec<(usize, Paint)>,
    /// In draw order.
    pub runs: Vec<Run>,
    /// The corners of the drawn faces that have any area.
    pub visible: Vec<Vec3>,
}

/// Neighbouring faces that are drawn, or dropped, alike.
#[derive(Debug)]
pub struct Run {
    pub triangles: Range<usize>,
    pub drawn: bool,
    pub skin: Option<usize>,
    pub warped: bool,
    pub source: Arc<Provenance>,
}

pub struct Builder<'a> {
    pub object: &'a Object,
    pub judge: &'a Judge<'a>,
    pub palette: &'a dyn Fn() -> Arc<Palette>,
}

#[derive(Default)]
struct Lists {
    positions: Vec<Vec3>,
    paints: Vec<(usize, Paint)>,
    normals: Vec<Vec3>,
    colours: Vec<Rgba>,
    coordinates: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
    faces: Vec<u32>,
    warps: Vec<QuadWarp>,
    runs: Vec<Run>,
    visible: Vec<Vec3>,
}

impl Builder<'_> {
    pub fn mesh(&self, piece: &Piece, verdicts: &[Verdict]) -> PieceMesh {
        let outlines: Vec<Vec<Vec3>> = piece.primitives.iter().map(|primitive| outline(piece, primitive)).collect();
        let normals: Vec<Vec3> = outlines.iter().map(|outline| area_normal(outline).normalize_or_zero()).collect();
        let smooth = self.judge.profile == Profile::Spring && self.judge.switches.is_on(&SPRING_SMOOTH_LIGHT);
        let meeting = if smooth { normals_by_vertex(piece, verdicts, &normals) } else { Vec::new() };

        let mut lists = Lists::default();
        for index in self.judge.order(piece) {
            let primitive = &piece.primitives[index];
            let outline = &outlines[index];
            let normal = normals[index];
            let Verdict { paint, mut rules } = verdicts[index].clone();
            let first_vertex = lists.positions.len();
            let first_triangle = lists.triangles.len();

            lists.positions.extend(outline);
            lists.paints.push((index, paint));
            lists.colours.resize(lists.positions.len(), self.colour(paint));
            lists.normals.extend(primitive.corners.iter().map(|&corner| match meeting.get(usize::from(corner)) {
                Some(others) => {
                    others.iter().filter(|other| other.dot(normal) > SHALLOW).sum::<Vec3>().normalize_or(normal)
                }
                None => normal,
            }));
            let warp = self.map_texture(paint, outline, &mut lists.coordinates, &mut rules);
            let triangles = self.triangulate(paint, outline, &mut rules);
            lists
                .triangles
                .extend(triangles.iter().map(|corners| corners.map(|corner| (first_vertex + corner) as u32)));
            if triangles.is_empty() {
                // A face without area keeps an empty triangle, so that `explain` can count it.
                lists.triangles.push([0; 3]);
            }
            lists.faces.resize(lists.triangles.len(), index as u32);
            lists.warps.resize(lists.triangles.len(), warp);

            let drawn = paint != Paint::Nothing;
            if drawn && lists.normals[first_vertex..].iter().any(|own| own.dot(normal) < 0.999 && normal != Vec3::ZERO)
            {
                rules.push(&SPRING_SMOOTH_LIGHT);
            }
            if drawn
                && triangles.iter().any(|corners| area_normal(&corners.map(|corner| outline[corner])) != Vec3::ZERO)
            {
                lists.visible.extend(outline);
            }
            let source = Arc::new(self.source(piece, primitive, paint, rules));
            let skin = if let Paint::Texture(number) = paint { Some(number) } else { None };
            let warped = warp != QuadWarp::default();
            lists.add_run(Run { triangles: first_triangle..lists.triangles.len(), drawn, skin, warped, source });
        }
        lists.finish()
    }

    fn skin(&self, number: usize) -> Option<&Skin> {
        self.judge.skins[number].as_ref()
    }

    fn colour(&self, paint: Paint) -> Rgba {
        match paint {
            Paint::Colour(index) => (self.palette)().colour(index),
            Paint::FirstTexel(number) => {
                self.skin(number).map_or(PLACEHOLDER, |skin| skin.frames[0].texture.base().row(0)[0])
            }
            Paint::Placeholder => PLACEHOLDER,
            Paint::Texture(_) | Paint::Nothing => WHITE,
        }
    }

    /// Appends each corner's texture coordinates.
    fn map_texture(
        &self,
        paint: Paint,
        outline: &[Vec3],
        out: &mut Vec<Vec2>,
        rules: &mut Vec<&'static Rule>,
    ) -> QuadWarp {
        let switches = self.judge.switches;
        let mut map = QuadMap::TRIANGLES;
        if let Paint::Texture(_) = paint {
            if let (Ok(corners), Profile::Ta | Profile::Kingdoms, true) =
                (outline.try_into(), self.judge.profile, switches.is_on(&WHOLE_QUAD))
            {
                // On a parallelogram, two triangles give the same picture for less work.
                let whole = QuadMap::new(corners).filter(|whole| whole.warp.bend.abs().max_element() > 1.0 / 1024.0);
                rules.extend(whole.map(|_| &WHOLE_QUAD));
                map = whole.unwrap_or(map);
            }
            match switches.get(&TEXTURE_CORNERS) {
                Some(rule) => rules.push(rule),
                None => map.warp.origin.y = 1.0 - map.warp.origin.y,
            }
        }
        out.extend(map.uvs.iter().cycle().take(outline.len()));
        map.warp
    }

    fn triangulate(&self, paint: Paint, outline: &[Vec3], rules: &mut Vec<&'static Rule>) -> Vec<[usize; 3]> {
        let applies = paint != Paint::Nothing
            && self.judge.profile != Profile::Spring
            && self.judge.switches.is_on(&OUTLINE_FILL);
        let concave = applies.then(|| triangulate_concave(outline)).flatten().inspect(|_| rules.push(&OUTLINE_FILL));
        concave.unwrap_or_else(|| fan(outline.len()).collect())
    }

    fn source(&self, piece: &Piece, primitive: &Primitive, paint: Paint, mut rules: Vec<&'static Rule>) -> Provenance {
        let material = match (primitive.texture, paint) {
            (Some(number), _) => format!("texture {}", self.object.texture_names[number]),
            (None, Paint::Nothing) if primitive.flags & 1 == 0 => "no texture or colour".to_owned(),
            (None, _) => format!("colour {}", primitive.colour_word as u8),
        };
        if let Paint::Texture(number) | Paint::FirstTexel(number) = paint {
            rules.extend(self.skin(number).into_iter().flat_map(|skin| &skin.rules));
        }
        if paint != Paint::Nothing && piece.beside_root {
            rules.extend(self.judge.switches.get(&ROOT_SIBLINGS));
        }
        Provenance {
            part: format!("piece {}", piece.name),
            material,
            rules,
            cull_rule: self.judge.switches.get(&FRONT_FACES),
        }
    }
}

impl Lists {
    fn add_run(&mut self, run: Run) {
        match self.runs.last_mut() {
            Some(last)
                if (last.drawn, last.skin, last.warped, &last.source)
                    == (run.drawn, run.skin, run.warped, &run.source) =>
            {
                last.triangles.end = run.triangles.end;
            }
            _ => self.runs.push(run),
        }
    }

    fn finish(self) -> PieceMesh {
        let shape = Mesh {
            positions: self.positions.into(),
            normals: Some(self.normals.into()),
            triangles: self.triangles.into(),
            faces: Some(self.faces.into()),
            ..Mesh::default()
        };
        let colours = self.colours.into();
        let coordinates = self.coordinates.into();
        let warps = self.warps.into();
        PieceMesh { shape, colours, coordinates, warps, faces: self.paints, runs: self.runs, visible: self.visible }
    }
}

fn outline(piece: &Piece, primitive: &Primitive) -> Vec<Vec3> {
    primitive.corners.iter().map(|&corner| to_units(piece.vertices[usize::from(corner)])).collect()
}

/// The normals of the drawn faces that meet at each vertex.
fn normals_by_vertex(piece: &Piece, verdicts: &[Verdict], normals: &[Vec3]) -> Vec<Vec<Vec3>> {
    // Smoothing is quadratic in this, and no real vertex joins as many faces.
    const MOST_FACES: usize = 64;
    let mut meeting = vec![Vec::new(); piece.vertices.len()];
    for ((primitive, verdict), &normal) in piece.primitives.iter().zip(verdicts).zip(normals) {
        for &corner in primitive.corners.iter().filter(|_| verdict.paint != Paint::Nothing) {
            let faces: &mut Vec<Vec3> = &mut meeting[usize::from(corner)];
            if faces.len() < MOST_FACES && !faces.contains(&normal) {
                faces.push(normal);
            }
        }
    }
    meeting
}
