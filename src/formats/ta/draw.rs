//! Lights the placed pieces and lists their draws.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::mesh::{Mesh, Run};
use super::model::Unit;
use super::pose::Stance;
use super::rules;
use crate::common::lighting::{Reflectance, light_vertices};
use crate::scene::{
    AlphaClass, AlphaTest, Cull, Draw, DrawList, Filter, Guide, Layer, Light, Look, Marks, RenderState, Shading, Shape,
    Tint, Wrap,
};

pub fn draw(stance: &Stance<'_>, look: &Look) -> DrawList {
    let unit = stance.unit;
    let mut list = DrawList::default();
    let mut pieces: Vec<_> = unit.meshes.iter().zip(&stance.world_from_piece).collect();
    if unit.last_piece_first {
        pieces.reverse();
    }
    for (mesh, &world_from_shape) in pieces {
        let shape = list.add_shape(Shape { world_from_shape, ..mesh.shape.clone() });
        let tint = tint(mesh, &world_from_shape, look.light);
        for run in mesh.runs.iter().filter(|run| run.drawn || look.explain) {
            let draws = if run.drawn { &mut list.draws } else { &mut list.dropped };
            draws.push(draw_of(unit, mesh, run, shape, &tint, look));
        }
    }
    if look.explain {
        list.guides = Guide::skeleton(unit.object.pieces.iter().map(|piece| piece.parent), &stance.world_from_piece);
    }
    list
}

fn tint(mesh: &Mesh, world_from_piece: &Mat4, light: Option<Light>) -> Tint {
    let (Some(light), Some(normals)) = (light, &mesh.shape.normals) else {
        return Tint::PerVertex(Arc::clone(&mesh.colours));
    };
    // Pieces only move and turn, so the transpose takes the light into their space.
    let towards = world_from_piece.transpose().transform_vector3(light.towards);
    Tint::PerVertex(light_vertices(
        normals,
        &Light { towards, ..light },
        &Reflectance { colours: &mesh.colours, emissive: Vec3::ZERO },
    ))
}

fn draw_of(unit: &Unit, mesh: &Mesh, run: &Run, shape: usize, tint: &Tint, look: &Look) -> Draw {
    let skin = run.skin.and_then(|number| unit.skins[number].as_ref());
    let layer = skin.map(|skin| Layer {
        texture: Arc::clone(&skin.texture),
        coordinates: Arc::clone(&mesh.coordinates),
        quads: run.warped.then(|| Arc::clone(&mesh.warps)),
        filter: look.filter.unwrap_or(Filter::Trilinear),
        wrap: [Wrap::Clamp; 2],
    });
    let cull = match (unit.switches.on(&rules::FRONT_FACES), unit.switches.on(&rules::LEFT_HANDED)) {
        (false, _) => Cull::None,
        (true, true) => Cull::CounterClockwise,
        (true, false) => Cull::Clockwise,
    };
    let has_holes = skin.is_some_and(|skin| skin.texture.alpha() != AlphaClass::Opaque);
    let alpha_test = if has_holes { AlphaTest::at_least(128) } else { AlphaTest::ALWAYS };
    Draw {
        shape,
        triangles: run.triangles.clone(),
        state: RenderState { cull, alpha_test, ..RenderState::default() },
        shading: Shading { layers: layer.into_iter().collect(), tint: tint.clone(), ..Shading::default() },
        marks: Marks { team: skin.is_some_and(|skin| skin.is_team), glow: false },
        source: Arc::clone(&run.source),
    }
}
