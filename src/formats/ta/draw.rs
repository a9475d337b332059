//! Lights the placed pieces and lists their draws.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::game;
use super::mesh::{PieceMesh, Run};
use super::model::Unit;
use super::pose::Stance;
use super::{Profile, rules};
use crate::common::lighting::{Reflectance, light_vertices};
use crate::scene::{
    AlphaClass, AlphaTest, Cull, DebugLine, Draw, DrawList, DrawOptions, Filter, GameCamera, Light, Mesh, PassFlags,
    Provenance, RenderState, Rule, Shading, TextureStage, Tint, Wrap,
};

/// The first shapes are the pieces, in the file's order.
pub fn draw(stance: &Stance<'_>, camera: Option<GameCamera>, look: &DrawOptions) -> DrawList {
    let unit = stance.unit;
    let game = camera.and_then(|camera| game::Scene::new(stance, camera.yaw));
    let placed = |(mesh, &world_from_mesh): (&PieceMesh, _)| Mesh { world_from_mesh, ..mesh.shape.clone() };
    let mut list = DrawList {
        meshes: unit.meshes.iter().zip(&stance.world_from_piece).map(placed).collect(),
        ..DrawList::default()
    };
    for &piece in unit.order.iter().filter(|&&piece| look.explain || !stance.hidden[piece]) {
        let mesh = &unit.meshes[piece];
        let shading = match &game {
            Some(game) => game.shading(piece, look.light.is_some()),
            None => Shading { tint: tint(mesh, &stance.world_from_piece[piece], look.light), ..Shading::default() },
        };
        for run in mesh.runs.iter().filter(|run| run.drawn || look.explain) {
            let mut draw = draw_of(stance, piece, run, &shading, look);
            if look.explain && run.drawn {
                draw.provenance = Arc::new(explained(
                    stance,
                    piece,
                    run,
                    game.as_ref(),
                    camera.is_some_and(|camera| camera.is_native),
                ));
            }
            (if run.drawn && !stance.hidden[piece] { &mut list.draws } else { &mut list.dropped }).push(draw);
        }
    }
    if let Some(game) = &game {
        game.add_ground(&mut list);
    }
    if look.explain {
        list.debug_lines =
            DebugLine::skeleton(unit.object.pieces.iter().map(|piece| piece.parent), &stance.world_from_piece);
    }
    list
}

/// A run's source, with the rules that depend on the pose and the view.
fn explained(
    stance: &Stance<'_>,
    piece: usize,
    run: &Run,
    game: Option<&game::Scene<'_>>,
    is_native: bool,
) -> Provenance {
    let unit = stance.unit;
    let joint = &stance.joints[piece];
    if stance.hidden[piece] {
        return Provenance { rules: vec![&rules::CREATE_SCRIPT], ..(*run.source).clone() };
    }
    let is_moved = (joint.position(), joint.angles()) != ([0; 3], [0; 3]);
    let skin = run.skin.and_then(|number| unit.skins[number].as_ref());
    let applied: [(bool, &'static Rule); 7] = [
        (is_moved, &rules::SCRIPT_AXES),
        (is_moved && unit.binding.joints[piece] != Some(piece), &rules::PIECE_NAMES),
        (is_moved && unit.definition.as_ref().is_some_and(|unit| unit.flags.is_switched_on), &rules::SWITCHED_ON),
        (unit.object.pieces[piece].parent.is_some_and(|parent| stance.hidden[parent]), &rules::HIDE_ONE_PIECE),
        (joint.uncached, &rules::UNCACHED_PIECES),
        (skin.is_some_and(|skin| skin.ticks() > 1), &rules::ANIMATED_TEXTURES),
        (unit.profile == Profile::Kingdoms, &rules::KINGDOMS_PALETTE),
    ];
    let mut source = (*run.source).clone();
    let applied = applied.into_iter().filter_map(|(applies, rule)| applies.then_some(rule));
    source.rules.extend(
        applied
            .chain(game.into_iter().flat_map(|game| game.rules(piece, is_native)))
            .filter(|rule| unit.switches.is_on(rule)),
    );
    source
}

fn tint(mesh: &PieceMesh, world_from_piece: &Mat4, light: Option<Light>) -> Tint {
    let (Some(light), Some(normals)) = (light, &mesh.shape.normals) else {
        return Tint::PerVertex(Arc::clone(&mesh.colours));
    };
    // Pieces only move and turn, so the transpose takes the light into their space.
    let towards = world_from_piece.transpose().transform_vector3(light.direction);
    Tint::PerVertex(light_vertices(
        normals,
        &Light { direction: towards, ..light },
        &Reflectance { colours: &mesh.colours, emissive: Vec3::ZERO },
    ))
}

pub fn cull(unit: &Unit) -> Cull {
    match (unit.switches.is_on(&rules::FRONT_FACES), unit.switches.is_on(&rules::LEFT_HANDED)) {
        (false, _) => Cull::None,
        (true, true) => Cull::CounterClockwise,
        (true, false) => Cull::Clockwise,
    }
}

fn draw_of(stance: &Stance<'_>, piece: usize, run: &Run, shading: &Shading, look: &DrawOptions) -> Draw {
    let unit = stance.unit;
    let mesh = &stance.unit.meshes[piece];
    let skin = run.skin.and_then(|number| unit.skins[number].as_ref());
    let layer = skin.map(|skin| TextureStage {
        texture: Arc::clone(&stance.frame_of(piece, skin).texture),
        uvs: Arc::clone(&mesh.coordinates),
        quad_warps: run.warped.then(|| Arc::clone(&mesh.warps)),
        filter: look.filter.unwrap_or(Filter::Trilinear),
        wrap: [Wrap::Clamp; 2],
    });
    let has_holes = layer.as_ref().is_some_and(|layer| layer.texture.alpha() != AlphaClass::Opaque);
    let alpha_test = if has_holes { AlphaTest::at_least(128) } else { AlphaTest::ALWAYS };
    Draw {
        mesh: piece,
        triangles: run.triangles.clone(),
        state: RenderState { cull: cull(unit), alpha_test, ..RenderState::default() },
        shading: Shading { stages: layer.into_iter().collect(), ..shading.clone() },
        pass_flags: PassFlags { team: skin.is_some_and(|skin| skin.is_team), glow: false },
        provenance: Arc::clone(&run.source),
    }
}
