//! The draw list: everything that the rasterizer needs, and where each piece of it came from.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::{AlphaWrite, Combiner, Cull, Error, FaceId, Fog, FogFactors, RenderState, Result, Rule, Shading, Tint};

/// The draws of one pose, as seen from one view.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    pub meshes: Vec<Mesh>,
    /// The draws in the order that the format prescribes, which the rasterizer keeps.
    pub draws: Vec<Draw>,
    /// Shadows on the ground. They halve the brightness of the background, however many overlap.
    pub shadows: Vec<Draw>,
    /// The faces that a rule left out, if [`DrawOptions::explain`](super::DrawOptions) is set. They are never drawn.
    pub dropped: Vec<Draw>,
    /// Lines for overlays, if [`DrawOptions::explain`](super::DrawOptions) is set.
    pub debug_lines: Vec<DebugLine>,
    /// Visibility counts, for a model whose groups are loaded as they come into view.
    pub groups: Option<GroupStats>,
}

/// Which groups of a building are visible, and how many are loaded.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct GroupStats {
    #[serde(rename = "groups_visible")]
    pub visible: BTreeSet<usize>,
    /// The number of groups loaded so far, for this or any other view.
    #[serde(rename = "groups_loaded")]
    pub loaded: usize,
}

/// Geometry that draws share. Its vertices are projected once, however many draws use them.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub world_from_mesh: Mat4,
    pub positions: Arc<[Vec3]>,
    /// One normal per vertex, in mesh space.
    pub normals: Option<Arc<[Vec3]>>,
    pub triangles: Arc<[[u32; 3]]>,
    /// For each triangle, the index of the polygon that it came from. `None` means that each is its own polygon.
    pub faces: Option<Arc<[u32]>>,
}

impl Mesh {
    /// Returns the index of the polygon that a triangle came from.
    pub fn face_of(&self, triangle: usize) -> u32 {
        self.faces.as_ref().and_then(|faces| faces.get(triangle).copied()).unwrap_or(triangle as u32)
    }
}

/// A range of a mesh's triangles, drawn with one state and one shading.
#[derive(Clone, Debug, Default)]
pub struct Draw {
    /// An index into [`DrawList::meshes`].
    pub mesh: usize,
    pub triangles: Range<usize>,
    pub state: RenderState,
    pub shading: Shading,
    pub pass_flags: PassFlags,
    pub provenance: Arc<Provenance>,
}

/// The flags that sort a draw into the passes of a sprite sheet or of the studio.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassFlags {
    /// The draw's colour depends on the team.
    pub team: bool,
    /// The draw is emitted light, not a surface.
    pub glow: bool,
    /// The draw gives its own light, as a lamp or a particle does, so no other light shades it.
    pub emissive: bool,
}

/// The part, material and rules that produced a draw.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// The part, in the format's own terms, such as `piece turret`.
    pub part: String,
    /// The material, in the format's own terms, such as `texture ArmV3b` or `colour 12`.
    pub material: String,
    /// The rules that affected the draw or, for a dropped draw, that left it out.
    pub rules: Vec<&'static Rule>,
    /// The rule that chose the draw's culling.
    pub cull_rule: Option<&'static Rule>,
}

/// A line in world space that shows a model's structure in an overlay.
#[derive(Clone, Copy, Debug)]
pub struct DebugLine {
    pub kind: DebugLineKind,
    pub from: Vec3,
    pub to: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugLineKind {
    /// A line from a parent joint's origin to its child's.
    Bone,
    /// An attachment point, as a line of no length.
    Attachment,
    /// An edge of a collision shape.
    Collision,
    /// An edge of a portal between two groups.
    Portal,
    /// An edge of the screen rectangle through which a group is visible.
    Scissor,
}

impl DebugLine {
    /// Returns a bone from each joint's parent to the joint. The bone of a root has no length.
    pub fn skeleton(parents: impl Iterator<Item = Option<usize>>, world_from_joint: &[Mat4]) -> Vec<Self> {
        let origin = |joint: usize| world_from_joint[joint].w_axis.truncate();
        let bone = |(joint, parent): (usize, Option<usize>)| Self {
            kind: DebugLineKind::Bone,
            from: origin(parent.unwrap_or(joint)),
            to: origin(joint),
        };
        parents.enumerate().map(bone).collect()
    }
}

impl DrawList {
    /// Adds a mesh and returns its index.
    pub fn add_mesh(&mut self, mesh: Mesh) -> usize {
        self.meshes.push(mesh);
        self.meshes.len() - 1
    }

    /// Returns a list with the same meshes and only the given draws.
    pub fn with_draws(&self, draws: impl IntoIterator<Item = Draw>) -> Self {
        Self { meshes: self.meshes.clone(), draws: draws.into_iter().collect(), ..Self::default() }
    }

    /// Returns the unit normal of a face's plane in view space. It may point to either side.
    pub fn face_normal(&self, face: FaceId, view_from_world: &Mat4) -> Vec3 {
        let mesh = &self.meshes[self.draws[face.draw as usize].mesh];
        let view_from_mesh = *view_from_world * mesh.world_from_mesh;
        let to_view = |vertex: u32| view_from_mesh.transform_point3(mesh.positions[vertex as usize]);
        let [a, b, c] = mesh.triangles[face.triangle as usize].map(to_view);
        (b - a).cross(c - a).normalize_or(Vec3::Z)
    }

    /// Returns the corners of some of a draw's triangles, in world space.
    pub fn points_of(&self, draw: &Draw, triangles: Range<usize>) -> impl Iterator<Item = Vec3> {
        let mesh = &self.meshes[draw.mesh];
        let indices = mesh.triangles.get(triangles).unwrap_or_default().as_flattened();
        let positions = indices.iter().filter_map(|&index| mesh.positions.get(index as usize));
        positions.map(|&position| mesh.world_from_mesh.transform_point3(position))
    }

    pub fn triangle_count(&self) -> usize {
        self.draws.iter().map(|draw| draw.triangles.len()).sum()
    }

    /// Checks that every vertex attribute is as long as its mesh. A failure is a bug in a format.
    pub fn validate(&self) -> Result<()> {
        match self.draws.iter().find(|draw| !self.meshes.get(draw.mesh).is_some_and(|mesh| draw.fits(mesh))) {
            Some(draw) => Err(Error::internal(format!("a draw of {} does not fit its mesh", draw.provenance.part))),
            None => Ok(()),
        }
    }
}

impl Draw {
    /// Returns whether the draw is a surface, as opposed to emitted light or a tint.
    pub fn is_surface(&self) -> bool {
        !self.pass_flags.glow && self.state.alpha_write != AlphaWrite::Keep
    }

    /// Returns the same draw without culling.
    pub fn two_sided(&self) -> Self {
        Self { state: RenderState { cull: Cull::None, ..self.state }, ..self.clone() }
    }

    fn fits(&self, mesh: &Mesh) -> bool {
        let per_vertex = |count: usize| count >= mesh.positions.len();
        let shading = &self.shading;
        let stages_fit = shading.stages.iter().all(|stage| {
            per_vertex(stage.uvs.len())
                && stage.quad_warps.as_ref().is_none_or(|warps| warps.len() >= self.triangles.end)
        });
        let combiner_fits = match &shading.combiner {
            Combiner::Program(program) => program.weights.iter().all(|weights| per_vertex(weights.len())),
            Combiner::NormalMapped(material) => per_vertex(material.tangents.len()) && mesh.normals.is_some(),
            Combiner::Reflective(_) => mesh.normals.is_some(),
            _ => true,
        };
        mesh.triangles.get(self.triangles.clone()).is_some()
            && shading.stages.len() <= Shading::MAX_STAGES
            && stages_fit
            && combiner_fits
            && !matches!(&shading.tint, Tint::PerVertex(colours) if !per_vertex(colours.len()))
            && shading.additive.as_ref().is_none_or(|colours| per_vertex(colours.len()))
            && !matches!(&shading.fog, Some(Fog { factors: FogFactors::PerVertex(factors), .. }) if !per_vertex(factors.len()))
            && mesh.normals.as_ref().is_none_or(|normals| per_vertex(normals.len()))
    }
}
