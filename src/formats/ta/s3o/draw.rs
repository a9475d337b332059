//! Lists the draws of the posed pieces, with the engine's default shading.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::file::Piece;
use super::model::{S3oModel, S3oPose};
use super::rules::{FRONT_FACES, PIXEL_LIGHT, REPEATED_TEXTURES, RIGHT_HANDED, ROOT_OFFSET};
use crate::common::lighting::{Reflectance, light_vertices};
use crate::common::rule_log::RuleLog;
use crate::scene::{
    AlphaTest, Combiner, Cull, DebugLine, Draw, DrawList, DrawOptions, Filter, Highlight, Light, Mesh, PassFlags,
    Provenance, Reflective, RenderState, Shading, TextureStage, Tint, View, WHITE, Wrap,
};

/// The least alpha that is above one half.
const MIN_DRAWN_ALPHA: u8 = 128;
/// The light that leaves a colour as it is.
const NO_SHADING: Light = Light { direction: Vec3::Y, ambient: Vec3::ONE, diffuse: Vec3::ZERO };

/// Builds the draw list of a pose. Its meshes are the pieces, in file order.
pub fn draw_list(pose: &S3oPose<'_>, view: &View, options: &DrawOptions) -> DrawList {
    let model = pose.model;
    let alpha_test = if model.material.has_cut_outs { AlphaTest::at_least(MIN_DRAWN_ALPHA) } else { AlphaTest::ALWAYS };
    let state = RenderState { cull: cull_mode(model), alpha_test, ..RenderState::default() };
    let mut list = DrawList::default();
    for (piece, &world_from_mesh) in pose.pieces.world_from_piece.iter().enumerate() {
        let mesh = &model.meshes[piece].mesh;
        list.add_mesh(Mesh { world_from_mesh, ..mesh.clone() });
        let is_hidden = pose.pieces.is_hidden[piece];
        if mesh.triangles.is_empty() || is_hidden && !options.explain {
            continue;
        }
        let draw = Draw {
            mesh: piece,
            triangles: 0..mesh.triangles.len(),
            state,
            shading: shading(model, piece, &world_from_mesh, view, options),
            pass_flags: PassFlags { team: true, ..PassFlags::default() },
            provenance: if options.needs_provenance() { Arc::new(provenance(pose, piece)) } else { Arc::default() },
        };
        if is_hidden { list.dropped.push(draw) } else { list.draws.push(draw) }
    }
    if options.explain {
        let parents = model.file.pieces.iter().map(|piece| piece.parent);
        list.debug_lines = DebugLine::skeleton(parents, &pose.pieces.world_from_piece);
    }
    list
}

/// Returns what `explain` and `--hide` call a piece.
pub fn label(piece: &Piece) -> String {
    format!("piece {}", piece.name)
}

fn cull_mode(model: &S3oModel) -> Cull {
    if !model.switches.is_on(&FRONT_FACES) {
        Cull::None
    } else if model.switches.is_on(&RIGHT_HANDED) {
        Cull::Clockwise
    } else {
        Cull::CounterClockwise
    }
}

fn shading(model: &S3oModel, piece: usize, world_from_piece: &Mat4, view: &View, options: &DrawOptions) -> Shading {
    let mesh = &model.meshes[piece];
    let material = &model.material;
    let stages = material.textures.iter().zip(&mesh.uvs).map(|(texture, uvs)| TextureStage {
        texture: Arc::clone(&texture.image),
        uvs: Arc::clone(uvs),
        quad_warps: None,
        filter: options.filter.unwrap_or(Filter::Trilinear),
        wrap: [if model.switches.is_on(&REPEATED_TEXTURES) { Wrap::Repeat } else { Wrap::Clamp }; 2],
    });

    // Pieces are only translated and rotated, so the transpose takes a direction into their space.
    let in_piece = |direction| world_from_piece.transpose().transform_vector3(direction);
    let mut light = options.light.map_or(NO_SHADING, |light| Light { direction: in_piece(light.direction), ..light });
    let highlight = (options.light.is_some() && options.specular != Vec3::ZERO).then(|| {
        let to_eye = in_piece(view.eye() - world_from_piece.w_axis.truncate()).normalize_or_zero();
        Highlight { halfway: (to_eye + light.direction).normalize_or_zero(), colour: options.specular }
    });
    let mut tint = Tint::default();
    if let Some(normals) = mesh.mesh.normals.as_ref().filter(|_| !model.switches.is_on(&PIXEL_LIGHT)) {
        let reflectance = Reflectance { colours: &vec![WHITE; normals.len()], emissive: Vec3::ZERO };
        tint = Tint::PerVertex(light_vertices(normals, &light, &reflectance));
        light = NO_SHADING;
    }
    let environment = if options.light.is_some() { material.environment } else { Vec3::ONE };
    let combiner = Combiner::Reflective(Box::new(Reflective { light, team: material.team, environment, highlight }));
    Shading { stages: stages.collect(), combiner, tint, ..Shading::default() }
}

fn provenance(pose: &S3oPose<'_>, piece: usize) -> Provenance {
    let model = pose.model;
    let stored = &model.file.pieces[piece];
    let mut log = RuleLog::new(&model.switches);
    if !pose.pieces.is_hidden[piece] {
        log.record_all(&model.meshes[piece].rules);
        log.record_all(&model.material.rules);
        log.record(&PIXEL_LIGHT);
        log.record_if(&ROOT_OFFSET, model.file.pieces[0].offset != Vec3::ZERO);
    }
    model.animator.log_rules(&pose.pieces, piece, stored.parent, &mut log);
    log.into_provenance(label(stored), format!("texture {}", model.file.texture_names[0]), Some(&FRONT_FACES))
}
