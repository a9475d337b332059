//! The draw list: everything that the rasterizer needs, and where each piece of it came from.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::{Combiner, Error, RenderState, Result, Rule, Shading, Tint};

/// One pose as seen from one view.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    pub shapes: Vec<Shape>,
    /// In the order that the format prescribes, which the rasterizer keeps.
    pub draws: Vec<Draw>,
    /// Shadows on the ground. Where any of them falls, what lies behind the model is half as bright.
    pub shadows: Vec<Draw>,
    /// The faces that a rule left out, if [`Look::explain`](super::Look) asked for them. Never drawn.
    pub dropped: Vec<Draw>,
    /// Lines for overlays, if [`Look::explain`](super::Look) asked for them.
    pub guides: Vec<Guide>,
    /// For a model that is loaded in groups as they come into view.
    pub groups: Option<Groups>,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Groups {
    #[serde(rename = "groups_visible")]
    pub visible: BTreeSet<usize>,
    /// So far, for this or any other view.
    #[serde(rename = "groups_loaded")]
    pub loaded: usize,
}

/// Geometry that draws share. Its vertices are projected once, however many draws use them.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub world_from_shape: Mat4,
    pub positions: Arc<[Vec3]>,
    /// Per vertex, in the shape's space.
    pub normals: Option<Arc<[Vec3]>>,
    pub triangles: Arc<[[u32; 3]]>,
    /// Per triangle: the number that its polygon has in its part. `None` if they count alike.
    pub faces: Option<Arc<[u32]>>,
}

impl Shape {
    pub fn face_of(&self, triangle: usize) -> u32 {
        self.faces.as_ref().and_then(|faces| faces.get(triangle).copied()).unwrap_or(triangle as u32)
    }
}

/// Some triangles of a shape, drawn in one way.
#[derive(Clone, Debug, Default)]
pub struct Draw {
    pub shape: usize,
    pub triangles: Range<usize>,
    pub state: RenderState,
    pub shading: Shading,
    pub marks: Marks,
    pub source: Arc<Source>,
}

/// What a draw means to the passes of a sprite sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// Its look depends on the team.
    pub team: bool,
    /// It is light, not matter.
    pub glow: bool,
}

/// Why a draw looks as it does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// In the format's own words, such as `piece turret`.
    pub part: String,
    /// Likewise, such as `texture ArmV3b` or `colour 12`.
    pub material: String,
    /// The rules that shaped the draw or, for a dropped one, that left it out.
    pub rules: Vec<&'static Rule>,
    /// The rule behind the draw's culling.
    pub cull_rule: Option<&'static Rule>,
}

/// A line in world space that shows a model's structure.
#[derive(Clone, Copy, Debug)]
pub struct Guide {
    pub kind: GuideKind,
    pub from: Vec3,
    pub to: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuideKind {
    /// From a parent's origin to its child's.
    Bone,
    /// A point that other models hang on.
    Attachment,
    /// An edge of a shape that clicks and missiles hit.
    Collision,
    /// An edge of an opening between two rooms.
    Portal,
    /// An edge of the rectangle of the screen through which a room is seen.
    Window,
}

impl Guide {
    /// A bone to each joint from its parent. A root's has no length.
    pub fn skeleton(parents: impl Iterator<Item = Option<usize>>, world_from_joint: &[Mat4]) -> Vec<Self> {
        let origin = |joint: usize| world_from_joint[joint].w_axis.truncate();
        let bone = |(joint, parent): (usize, Option<usize>)| Self {
            kind: GuideKind::Bone,
            from: origin(parent.unwrap_or(joint)),
            to: origin(joint),
        };
        parents.enumerate().map(bone).collect()
    }
}

impl DrawList {
    /// Adds a shape and returns the number that draws know it by.
    pub fn add_shape(&mut self, shape: Shape) -> usize {
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    pub fn triangle_count(&self) -> usize {
        self.draws.iter().map(|draw| draw.triangles.len()).sum()
    }

    /// Checks that every list of attributes covers its shape. A failure is a fault in a format.
    pub fn validate(&self) -> Result<()> {
        match self.draws.iter().find(|draw| !self.shapes.get(draw.shape).is_some_and(|shape| draw.fits(shape))) {
            Some(draw) => {
                Err(Error::new(format!("internal error: a draw of {} does not fit its shape", draw.source.part)))
            }
            None => Ok(()),
        }
    }
}

impl Draw {
    fn fits(&self, shape: &Shape) -> bool {
        let per_vertex = |count: usize| count >= shape.positions.len();
        let shading = &self.shading;
        let layers_fit = shading.layers.iter().all(|layer| {
            per_vertex(layer.coordinates.len())
                && layer.quads.as_ref().is_none_or(|quads| quads.len() >= self.triangles.end)
        });
        let combiner_fits = match &shading.combiner {
            Combiner::Formula(formula) => formula.weights.as_ref().is_none_or(|weights| per_vertex(weights.len())),
            Combiner::Surface(surface) => per_vertex(surface.tangents.len()) && shape.normals.is_some(),
            _ => true,
        };
        shape.triangles.get(self.triangles.clone()).is_some()
            && shading.layers.len() <= 4
            && layers_fit
            && combiner_fits
            && !matches!(&shading.tint, Tint::PerVertex(colours) if !per_vertex(colours.len()))
            && shading.added.as_ref().is_none_or(|colours| per_vertex(colours.len()))
            && shading.fog.as_ref().is_none_or(|fog| per_vertex(fog.clearness.len()))
            && shape.normals.as_ref().is_none_or(|normals| per_vertex(normals.len()))
    }
}
