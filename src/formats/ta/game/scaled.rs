//! The game's shading, shadow and ground as draws, so that the rasterizer can show the game's view at any size.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};

use super::pose::GamePose;
use super::shading::VertexShades;
use super::style::{GameStyle, SHADOW_OFFSET, ShadowKind};
use crate::common::rule_log::RuleLog;
use crate::formats::ta::pose::TaPose;
use crate::formats::ta::tables::SHADE_STEP;
use crate::formats::ta::{draw, rules};
use crate::scene::{
    AlphaWrite, Blend, BlendFactor, Bounds, Draw, DrawList, Mesh, Pose, RenderState, Rgba, Shading, Tint,
};

/// Returns the matrix that moves a point of the unit to its shadow, or `None` if there is no shadow.
fn shadow_from_world(style: &GameStyle, yaw: f32) -> Option<Mat4> {
    let shear = match style.shadow? {
        ShadowKind::Silhouette => Mat3::IDENTITY,
        ShadowKind::Sheared => Mat3::from_cols(Vec3::X, Vec3::new(0.25, 0.0, -0.25), Vec3::Z),
    };
    let map_from_world = style.map_from_world(yaw);
    let world_from_map = Mat4::from_mat3(map_from_world.transpose());
    let offset = Mat4::from_translation(Vec3::X * SHADOW_OFFSET as f32);
    Some(world_from_map * offset * Mat4::from_mat3(shear * map_from_world))
}

/// Returns the shadow of each framing point.
pub fn shadow_points(pose: &TaPose<'_>, yaw: f32) -> Vec<Vec3> {
    let Some(matrix) = pose.model.game_style.as_ref().and_then(|style| shadow_from_world(style, yaw)) else {
        return Vec::new();
    };
    pose.framing_points().iter().map(|&point| matrix.transform_point3(point)).collect()
}

impl GamePose<'_> {
    /// Returns a shading with the brightness of the SHD table, but without its rounding to palette colours.
    pub fn shading(&self, piece: usize, is_lit: bool) -> Shading {
        let model = self.pose.model;
        let mesh = &model.meshes[piece];
        if !is_lit || !self.is_shaded(piece) {
            return Shading { tint: Tint::PerVertex(Arc::clone(&mesh.colours)), ..Shading::default() };
        }
        let shades = &VertexShades::new(self, piece);
        let primitives = mesh.faces.iter().map(|face| &model.object.pieces[piece].primitives[face.primitive]);
        let rows = primitives
            .flat_map(|primitive| primitive.vertex_indices.iter().map(move |&vertex| shades.row(primitive, vertex)));
        // The upper rows brighten a colour, so the tint is halved here and doubled by `modulate_2x`.
        let shade = |(&[r, g, b, alpha], row): (&Rgba, i32)| {
            let scale = |channel: u8| (f64::from(channel) * f64::from(row) * SHADE_STEP / 2.0 + 0.5) as u8;
            [scale(r), scale(g), scale(b), alpha]
        };
        let tint = Tint::PerVertex(mesh.colours.iter().zip(rows).map(shade).collect());
        Shading { tint, modulate_2x: true, ..Shading::default() }
    }

    /// Adds the shadow and, for a digger, the ground. The list's first meshes must be the pieces.
    pub fn add_shadow_and_ground(&self, list: &mut DrawList) {
        if let Some(matrix) = shadow_from_world(self.style, self.camera.yaw) {
            self.add_shadow(list, matrix);
        }
        if self.style.is_digger
            && let Some(bounds) = Bounds::around(self.pose.framing_points().iter().copied())
        {
            self.add_ground(list, bounds);
        }
    }

    fn add_shadow(&self, list: &mut DrawList, shadow_from_world: Mat4) {
        let model = self.pose.model;
        let is_sheared = self.style.shadow == Some(ShadowKind::Sheared);
        let state = RenderState { cull: draw::cull_mode(model), ..RenderState::default() };
        for (piece, piece_mesh) in model.meshes.iter().enumerate() {
            if self.pose.pieces.is_hidden[piece] || is_sheared && !self.pose.is_cached(piece) {
                continue;
            }
            let posed = list.meshes[piece].clone();
            let mesh = list.add_mesh(Mesh { world_from_mesh: shadow_from_world * posed.world_from_mesh, ..posed });
            for run in &piece_mesh.runs {
                // Faces that are not drawn still cast a sheared shadow, except for the selection plate.
                let is_selection_plate = run.provenance.rules.contains(&&rules::SELECTION_HIDDEN);
                if run.is_drawn || is_sheared && !is_selection_plate {
                    let provenance = Arc::clone(&run.provenance);
                    list.shadows.push(Draw {
                        mesh,
                        triangles: run.triangles.clone(),
                        state,
                        provenance,
                        ..Draw::default()
                    });
                }
            }
        }
    }

    /// Adds an invisible plane that writes depth first, and so hides what is buried and its shadow.
    fn add_ground(&self, list: &mut DrawList, bounds: Bounds) {
        const HEIGHT: f32 = 0.5;
        let half_size = bounds.min.abs().max(bounds.max.abs()).length() * 1.5 + SHADOW_OFFSET as f32;
        let corner = |x: f32, z: f32| Vec3::new(x * half_size, HEIGHT, z * half_size);
        let mesh = list.add_mesh(Mesh {
            positions: [corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)].into(),
            triangles: [[0, 1, 2], [0, 2, 3]].into(),
            ..Mesh::default()
        });
        let keep_destination = Blend { source: BlendFactor::Zero, destination: BlendFactor::One };
        let state = RenderState { blend: keep_destination, alpha_write: AlphaWrite::Keep, ..RenderState::default() };
        let mut log = RuleLog::new(&self.pose.model.switches);
        log.record(&rules::DIGGER);
        let provenance = Arc::new(log.into_provenance("the ground".into(), "unseen".into(), None));
        let ground = Draw { mesh, triangles: 0..2, state, provenance, ..Draw::default() };
        list.shadows.insert(0, ground.clone());
        list.draws.insert(0, ground);
    }
}
