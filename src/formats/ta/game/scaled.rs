//! The game's light, shadow and ground, for the rasterizer to draw at any size.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};

use super::scene::Scene;
use super::style::{SHADOW_SHIFT, Shadow, Style};
use crate::formats::ta::pose::Stance;
use crate::formats::ta::tables::SHADE_STEP;
use crate::formats::ta::{draw, rules};
use crate::scene::{
    AlphaWrite, Blend, BlendFactor, Bounds, Draw, DrawList, Mesh, Pose, Provenance, RenderState, Rgba, Shading, Tint,
};

/// From a point of the unit to its shadow.
fn casting(style: &Style, yaw: f32) -> Option<Mat4> {
    let map_from_world = style.map_from_world(yaw);
    let shift = Vec3::X * SHADOW_SHIFT as f32;
    let shear = match style.shadow? {
        Shadow::Outline => Mat3::IDENTITY,
        Shadow::Sheared => Mat3::from_cols(Vec3::X, Vec3::new(0.25, 0.0, -0.25), Vec3::Z),
    };
    Some(
        Mat4::from_mat3(map_from_world.transpose())
            * Mat4::from_translation(shift)
            * Mat4::from_mat3(shear * map_from_world),
    )
}

pub fn shadow_corners(stance: &Stance<'_>, yaw: f32) -> Vec<Vec3> {
    let Some(casting) = stance.unit.game.as_ref().and_then(|style| casting(style, yaw)) else { return Vec::new() };
    stance.framing_points().iter().map(|&point| casting.transform_point3(point)).collect()
}

impl Scene<'_> {
    /// The brightness of the shade table, without its steps.
    pub fn shading(&self, piece: usize, is_lit: bool) -> Shading {
        let mesh = &self.stance.unit.meshes[piece];
        let own = &self.stance.unit.object.pieces[piece];
        if !is_lit || !self.is_shaded(piece) {
            return Shading { tint: Tint::PerVertex(Arc::clone(&mesh.colours)), ..Shading::default() };
        }
        let row_of = &self.shade_rows(piece);
        let primitives = mesh.faces.iter().map(|&(number, _)| &own.primitives[number]);
        let rows =
            primitives.flat_map(|primitive| primitive.corners.iter().map(move |&corner| row_of(primitive, corner)));
        let lit = |(&[r, g, b, alpha], row): (&Rgba, i32)| {
            let [r, g, b] =
                [r, g, b].map(|channel| (f64::from(channel) * f64::from(row) * SHADE_STEP / 2.0 + 0.5) as u8);
            [r, g, b, alpha]
        };
        Shading {
            tint: Tint::PerVertex(mesh.colours.iter().zip(rows).map(lit).collect()),
            modulate_2x: true,
            ..Shading::default()
        }
    }

    /// Adds the shadow, and for a digger the ground that hides what is buried.
    pub fn add_ground(&self, list: &mut DrawList) {
        let unit = self.stance.unit;
        if let Some(casting) = casting(self.style, self.yaw) {
            let is_sheared = self.style.shadow == Some(Shadow::Sheared);
            for piece in (0..unit.meshes.len())
                .filter(|&piece| !self.stance.hidden[piece] && (!is_sheared || self.stance.is_cached(piece)))
            {
                let own = &list.meshes[piece];
                let shape = list.add_mesh(Mesh { world_from_mesh: casting * own.world_from_mesh, ..own.clone() });
                let is_plate = |source: &Provenance| source.rules.contains(&&rules::SELECTION_HIDDEN);
                let runs =
                    unit.meshes[piece].runs.iter().filter(|run| run.drawn || is_sheared && !is_plate(&run.source));
                let state = RenderState { cull: draw::cull(unit), ..RenderState::default() };
                list.shadows.extend(runs.map(|run| Draw {
                    mesh: shape,
                    triangles: run.triangles.clone(),
                    state,
                    ..Draw::default()
                }));
            }
        }
        if let Some(bounds) = Bounds::around(self.stance.framing_points().iter().copied()).filter(|_| self.style.digs) {
            let reach = bounds.min.abs().max(bounds.max.abs()).length() * 1.5 + SHADOW_SHIFT as f32;
            let positions =
                [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, z)| Vec3::new(x * reach, 0.5, z * reach));
            let shape = list.add_mesh(Mesh {
                positions: positions.into(),
                triangles: [[0, 1, 2], [0, 2, 3]].into(),
                ..Mesh::default()
            });
            let unseen = Blend { source: BlendFactor::Zero, destination: BlendFactor::One };
            let source = Provenance {
                part: "the ground".into(),
                material: "unseen".into(),
                rules: vec![&rules::DIGGER],
                cull_rule: None,
            };
            let state = RenderState { blend: unseen, alpha_write: AlphaWrite::Keep, ..RenderState::default() };
            let ground = Draw { mesh: shape, triangles: 0..2, state, provenance: Arc::new(source), ..Draw::default() };
            list.shadows.insert(0, ground.clone());
            list.draws.insert(0, ground);
        }
    }
}
