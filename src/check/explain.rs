//! What became of each face of a model, and what made one pixel.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Mat3, Vec4Swizzles};
use serde::Serialize;

use super::compare::compare;
use super::reel::Reel;
use super::why::{Why, describe, removed_faces, rule_ids, why};
use crate::farm::plan::Tolerance;
use crate::raster;
use crate::scene::{Blend, Cull, Draw, DrawList, Error, Fragment, FragmentResult, Result, Rgba, Warning};
use crate::shot::{Renderer, Shot, Still};

#[derive(Debug, Default)]
pub struct Question {
    pub pixel: Option<[usize; 2]>,
    /// A picture to compare ours with.
    pub against: Option<PathBuf>,
    pub tolerance: Tolerance,
}

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub input: String,
    pub size: [usize; 2],
    pub parts: Vec<PartFaces>,
    pub pixel: Option<PixelStory>,
    pub against: Option<Why>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct PartFaces {
    pub part: String,
    pub groups: Vec<FaceGroup>,
}

/// The faces of a part that met one fate by the same rules.
#[derive(Debug, Serialize)]
pub struct FaceGroup {
    pub fate: FaceFate,
    pub rules: Vec<&'static str>,
    pub count: usize,
    /// By their numbers in the part, from 0.
    pub faces: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaceFate {
    Drawn,
    /// It would be drawn from its other side.
    TurnedAway,
    Dropped,
}

#[derive(Debug, Serialize)]
pub struct PixelStory {
    pub x: usize,
    pub y: usize,
    pub colour: Rgba,
    /// Every face at the pixel, nearest first.
    pub faces: Vec<Visit>,
}

#[derive(Debug, Serialize)]
pub struct Visit {
    /// `shown`, `hidden`, `cut` by the alpha test, or `removed` by a rule.
    pub fate: &'static str,
    pub part: String,
    pub face: u32,
    pub material: String,
    pub rules: Vec<&'static str>,
    pub texel: Option<Texel>,
    /// Lit, but not yet blended.
    pub colour: Option<Rgba>,
    #[serde(skip)]
    depth: f32,
}

#[derive(Debug, Serialize)]
pub struct Texel {
    pub x: usize,
    pub y: usize,
    /// As stored, before filtering.
    pub colour: Rgba,
}

impl Visit {
    pub fn describe(&self) -> String {
        describe(&format!("{}, face {}", self.part, self.face), &self.material, &self.rules, self.fate == "removed")
    }
}

pub fn explain(path: &Path, shot: &Shot, question: &Question) -> Result<Explanation> {
    let theirs = question.against.as_deref().map(|path| Reel::read(path).map(|reel| (path, reel))).transpose()?;
    let mut subject = Renderer::open(path, shot, &Arc::default(), &Arc::default())?;
    if !subject.is_painted() {
        subject.shot.size = shot.size.or(theirs.as_ref().map(|(_, reel)| reel.size()));
    }
    let still = subject
        .still_to_explain()?
        .ok_or_else(|| Error::invalid_option("the model has no faces to explain").in_file(path))?;
    let size = still.frame.size;
    let against = theirs.map(|(path, reel)| {
        if reel.size() != size {
            return Err(
                Error::invalid_option(format!("the picture is {}, but the shot is {size}", reel.size())).in_file(path)
            );
        }
        why(&still, &compare(&reel.frames[0], &still.frame, &question.tolerance).levels)
    });
    Ok(Explanation {
        input: path.display().to_string(),
        size: [size.width(), size.height()],
        parts: census(&still),
        pixel: question.pixel.map(|pixel| story(&still, pixel)).transpose()?,
        against: against.transpose()?,
        warnings: subject.warnings.to_vec(),
    })
}

fn census(still: &Still) -> Vec<PartFaces> {
    let list = &still.list;
    let mut parts = BTreeMap::<_, BTreeMap<_, BTreeSet<u32>>>::new();
    let mut note = |draw: &Draw, fate, rules, face| {
        _ = parts
            .entry((draw.provenance.part.clone(), draw.mesh))
            .or_default()
            .entry((fate, rules))
            .or_default()
            .insert(face)
    };
    for draw in &list.dropped {
        draw.triangles
            .clone()
            .for_each(|i| note(draw, FaceFate::Dropped, rule_ids(&draw.provenance), list.meshes[draw.mesh].face_of(i)));
    }
    for draw in &list.draws {
        let mut shows = BTreeMap::new();
        for triangle in draw.triangles.clone() {
            *shows.entry(list.meshes[draw.mesh].face_of(triangle)).or_insert(false) |=
                faces_the_camera(still, draw, triangle);
        }
        for (face, shows) in shows {
            let (fate, rules) = if shows {
                (FaceFate::Drawn, rule_ids(&draw.provenance))
            } else {
                (FaceFate::TurnedAway, draw.provenance.cull_rule.iter().map(|rule| rule.id).collect())
            };
            note(draw, fate, rules, face);
        }
    }
    let group = |((fate, rules), faces): (_, BTreeSet<u32>)| FaceGroup {
        fate,
        rules,
        count: faces.len(),
        faces: faces.into_iter().collect(),
    };
    parts
        .into_iter()
        .map(|((part, _), groups)| PartFaces { part, groups: groups.into_iter().map(group).collect() })
        .collect()
}

fn faces_the_camera(still: &Still, draw: &Draw, triangle: usize) -> bool {
    let shape = &still.list.meshes[draw.mesh];
    let clip_from_shape = still.view.clip_from_world() * shape.world_from_mesh;
    let [a, b, c] =
        shape.triangles[triangle].map(|index| (clip_from_shape * shape.positions[index as usize].extend(1.0)).xyw());
    // Positive for counter-clockwise corners, even when one is behind the camera.
    let winding = Mat3::from_cols(a, b - a, c - a).determinant();
    match draw.state.cull {
        Cull::None => true,
        Cull::Clockwise => winding > 0.0,
        Cull::CounterClockwise => winding < 0.0,
    }
}

fn story(still: &Still, [x, y]: [usize; 2]) -> Result<PixelStory> {
    let size = still.frame.size;
    if x >= size.width() || y >= size.height() {
        return Err(Error::invalid_option(format!(
            "pixel {x},{y} is outside the picture, which is {size} and counts from 0,0 at its top left"
        )));
    }
    let mut faces = Vec::new();
    let mut overwritten = 0;
    for fragment in still.trace([x, y])?.iter().rev() {
        let fate = match fragment.result {
            FragmentResult::FailedAlphaTest => "cut",
            FragmentResult::Drawn if fragment.written & !overwritten != 0 => "shown",
            _ => "hidden",
        };
        if still.list.draws[fragment.face.draw as usize].state.blend == Blend::REPLACE {
            overwritten |= fragment.written;
        }
        faces.push(visit(&still.list, fragment, fate));
    }
    let removed = removed_faces(&still.list);
    let fragments = raster::trace(&removed, &still.view, &still.target, [x, y])?;
    faces.extend(fragments.iter().map(|fragment| Visit { colour: None, ..visit(&removed, fragment, "removed") }));

    // The triangles of one polygon may share the pixel.
    faces.sort_by_key(|visit| visit.fate != "shown");
    let mut seen = BTreeSet::new();
    faces.retain(|visit| seen.insert((visit.part.clone(), visit.face, visit.material.clone())));
    faces.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    Ok(PixelStory { x, y, colour: still.frame.colour[y * size.width() + x], faces })
}

fn visit(list: &DrawList, fragment: &Fragment, fate: &'static str) -> Visit {
    let draw = &list.draws[fragment.face.draw as usize];
    let texel = draw.shading.stages.first().zip(fragment.uv).map(|(layer, coordinates)| {
        let [x, y] = layer.texel_at(coordinates);
        Texel { x, y, colour: layer.texture.base().row(y)[x] }
    });
    Visit {
        fate,
        part: draw.provenance.part.clone(),
        face: list.meshes[draw.mesh].face_of(fragment.face.triangle as usize),
        material: draw.provenance.material.clone(),
        rules: rule_ids(&draw.provenance),
        texel,
        colour: Some(fragment.colour),
        depth: fragment.depth,
    }
}
