//! Lights the posed pieces and lists their draws.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::game::GamePose;
use super::mesh::{FaceRun, PieceMesh};
use super::model::TaModel;
use super::pose::TaPose;
use super::rules::*;
use super::settings::Profile;
use crate::common::lighting::{Reflectance, light_vertices};
use crate::common::rule_log::RuleLog;
use crate::scene::{
    AlphaClass, AlphaTest, Cull, DebugLine, Draw, DrawList, DrawOptions, Filter, Light, Mesh, PassFlags, Provenance,
    RenderState, Shading, TextureStage, Tint, Wrap,
};

/// A texel with less alpha than this is a hole.
pub const MIN_OPAQUE_ALPHA: u8 = 128;

/// Builds the draw list of a pose, with the game's shading and shadow if `game` is given.
///
/// The first meshes of the list are the pieces, in file order.
pub fn draw_list(pose: &TaPose<'_>, game: Option<&GamePose<'_>>, options: &DrawOptions) -> DrawList {
    let model = pose.model;
    let mut list = DrawList::default();
    for (piece_mesh, &world_from_mesh) in model.meshes.iter().zip(&pose.pieces.world_from_piece) {
        list.add_mesh(Mesh { world_from_mesh, ..piece_mesh.mesh.clone() });
    }

    for &piece in &model.draw_order {
        let is_hidden = pose.pieces.is_hidden[piece];
        if is_hidden && !options.explain {
            continue;
        }
        let mesh = &model.meshes[piece];
        let shading = match game {
            Some(game) => game.shading(piece, options.light.is_some()),
            None => Shading {
                tint: lit_colours(mesh, &pose.pieces.world_from_piece[piece], options.light),
                ..Shading::default()
            },
        };
        for run in mesh.runs.iter().filter(|run| run.is_drawn || options.explain) {
            let mut draw = draw_run(pose, piece, run, &shading, options);
            if options.explain && run.is_drawn {
                draw.provenance = Arc::new(posed_provenance(pose, game, piece, run));
            }
            if run.is_drawn && !is_hidden {
                list.draws.push(draw);
            } else {
                list.dropped.push(draw);
            }
        }
    }

    if let Some(game) = game {
        game.add_shadow_and_ground(&mut list);
    }
    if options.explain {
        let parents = model.object.pieces.iter().map(|piece| piece.parent);
        list.debug_lines = DebugLine::skeleton(parents, &pose.pieces.world_from_piece);
    }
    list
}

/// Returns a run's provenance, with the rules added that depend on the pose and the view.
fn posed_provenance(pose: &TaPose<'_>, game: Option<&GamePose<'_>>, piece: usize, run: &FaceRun) -> Provenance {
    let model = pose.model;
    let mut log = RuleLog::new(&model.switches);
    let is_hidden = pose.pieces.is_hidden[piece];
    if !is_hidden {
        log.record_all(&run.provenance.rules);
    }
    model.animator.log_rules(&pose.pieces, piece, model.object.pieces[piece].parent, &mut log);
    if !is_hidden {
        log.record_if(&UNCACHED_PIECES, pose.pieces.states[piece].dont_cache);
        log.record_if(&ANIMATED_TEXTURES, model.texture_of(run).is_some_and(|texture| texture.loop_ticks() > 1));
        log.record_if(&KINGDOMS_PALETTE, model.profile == Profile::Kingdoms);
        if let Some(game) = game {
            game.log_rules(piece, &mut log);
        }
    }
    Provenance { rules: log.into_rules(), ..Provenance::clone(&run.provenance) }
}

fn lit_colours(mesh: &PieceMesh, world_from_piece: &Mat4, light: Option<Light>) -> Tint {
    let (Some(light), Some(normals)) = (light, &mesh.mesh.normals) else {
        return Tint::PerVertex(Arc::clone(&mesh.colours));
    };
    // Pieces are only translated and rotated, so the transpose takes the light into their space.
    let direction = world_from_piece.transpose().transform_vector3(light.direction);
    let reflectance = Reflectance { colours: &mesh.colours, emissive: Vec3::ZERO };
    Tint::PerVertex(light_vertices(normals, &Light { direction, ..light }, &reflectance))
}

/// Returns the winding that is culled, which depends on the handedness.
pub fn cull_mode(model: &TaModel) -> Cull {
    let is_two_sided = model.profile == Profile::Spring && model.switches.is_on(&SPRING_TWO_SIDED);
    if is_two_sided || !model.switches.is_on(&FRONT_FACES) {
        Cull::None
    } else if model.switches.is_on(&LEFT_HANDED) {
        Cull::CounterClockwise
    } else {
        Cull::Clockwise
    }
}

fn draw_run(pose: &TaPose<'_>, piece: usize, run: &FaceRun, shading: &Shading, options: &DrawOptions) -> Draw {
    let model = pose.model;
    let mesh = &model.meshes[piece];
    let texture = model.texture_of(run);
    let stage = texture.map(|texture| TextureStage {
        texture: Arc::clone(&pose.texture_frame(piece, texture).texture),
        uvs: Arc::clone(&mesh.uvs),
        quad_warps: run.is_warped.then(|| Arc::clone(&mesh.quad_warps)),
        filter: options.filter.unwrap_or(Filter::Trilinear),
        wrap: [Wrap::Clamp; 2],
    });
    let has_holes = stage.as_ref().is_some_and(|stage| stage.texture.alpha() != AlphaClass::Opaque);
    let alpha_test = if has_holes { AlphaTest::at_least(MIN_OPAQUE_ALPHA) } else { AlphaTest::ALWAYS };
    Draw {
        mesh: piece,
        triangles: run.triangles.clone(),
        state: RenderState { cull: cull_mode(model), alpha_test, ..RenderState::default() },
        shading: Shading { stages: stage.into_iter().collect(), ..shading.clone() },
        pass_flags: PassFlags { team: texture.is_some_and(|texture| texture.is_team_coloured), ..PassFlags::default() },
        provenance: Arc::clone(&run.provenance),
    }
}
