//! Lights the posed meshes and lists their draws: opaque ones in file order, then the others from far to near.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::hierarchy::Placement;
use super::mesh::{Group, XMesh};
use super::model::Scene;
use super::pose::{Placed, Stance};
use super::rules::*;
use crate::common::lighting::{Reflectance, light_vertices_into};
use crate::scene::{
    AlphaTest, AlphaWrite, Blend, Combiner, Cull, DebugLine, Depth, Draw, DrawList, DrawOptions, Filter, Mesh,
    Provenance, RenderState, Rgba, Shading, Texture, TextureStage, Tint, View, Wrap,
};

/// Texels at least this opaque hide what is behind them, so that foliage needs no perfect order.
const SOLID_FROM: u8 = 248;
const VISIBLE_FROM: u8 = 3;

pub fn draw(stance: &Stance<'_>, view: &View, look: &DrawOptions) -> DrawList {
    let scene = stance.scene;
    let mut list = DrawList::default();
    let mut blended = Vec::new();
    for (placement, placed) in scene.hierarchy.placements.iter().zip(stance.placed()) {
        let mesh = &scene.meshes[placement.mesh];
        let (shape, nearness) = sorted_shape(mesh, placed, view);
        let shape = list.add_mesh(shape);
        let tint = tint(mesh, placed, look);
        let sphere_coordinates =
            mesh.groups.iter().any(|group| group.finish.sphere.is_some()).then(|| sphere_coordinates(placed, view));
        for (group, nearness) in mesh.groups.iter().zip(nearness) {
            let mut draw = Draw {
                mesh: shape,
                triangles: group.triangles.clone(),
                state: RenderState { cull: cull(scene, placed), ..RenderState::default() },
                shading: Shading { tint: tint.clone(), ..texturing(mesh, group, sphere_coordinates.as_ref(), look) },
                provenance: Arc::new(source(scene, placement, placed, group)),
                ..Draw::default()
            };
            if group.translucent {
                let alpha_test = AlphaTest { min: VISIBLE_FROM, max: SOLID_FROM - 1 };
                let state = RenderState {
                    depth: Depth::Test,
                    alpha_test,
                    blend: Blend::OVER,
                    alpha_write: AlphaWrite::Over,
                    ..draw.state
                };
                blended.push((nearness, Draw { state, ..draw.clone() }));
                draw.state.alpha_test = AlphaTest::at_least(SOLID_FROM);
            }
            if !group.translucent || mesh.colours[group.vertices.clone()].iter().any(|colour| colour[3] >= SOLID_FROM) {
                list.draws.push(draw);
            }
        }
    }
    blended.sort_by(|a, b| a.0.total_cmp(&b.0));
    list.draws.extend(blended.into_iter().map(|(_, draw)| draw));
    if look.explain {
        list.debug_lines =
            DebugLine::skeleton(scene.hierarchy.nodes.iter().map(|node| node.parent), &stance.world_from_node);
    }
    list
}

/// The shape, with the triangles of each translucent group from far to near, and how near each group is.
fn sorted_shape(mesh: &XMesh, placed: &Placed, view: &View) -> (Mesh, Vec<f32>) {
    let mut triangles = Arc::clone(&mesh.triangles);
    let mut faces = Arc::clone(&mesh.faces);
    let positions = &placed.vertices.positions;
    let towards_camera = view.view_from_world.row(2).truncate();
    let sort = |group: &Group| {
        if !group.translucent {
            return 0.0;
        }
        let nearness = |triangle: usize| {
            mesh.triangles[triangle].iter().map(|&index| positions[index as usize].dot(towards_camera)).sum()
        };
        let mut order: Vec<(f32, usize)> =
            group.triangles.clone().map(|triangle| (nearness(triangle), triangle)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let triangles = Arc::make_mut(&mut triangles);
        let faces = Arc::make_mut(&mut faces);
        for (slot, &(_, triangle)) in group.triangles.clone().zip(&order) {
            triangles[slot] = mesh.triangles[triangle];
            faces[slot] = mesh.faces[triangle];
        }
        order.get(order.len() / 2).map_or(0.0, |middle| middle.0)
    };
    let nearness = mesh.groups.iter().map(sort).collect();
    let normals = Some(Arc::clone(&placed.vertices.normals));
    (Mesh { positions: Arc::clone(positions), normals, triangles, faces: Some(faces), ..Mesh::default() }, nearness)
}

/// Per vertex, with the ambient material set to the diffuse one and no highlight, as most programs have it.
fn tint(mesh: &XMesh, placed: &Placed, look: &DrawOptions) -> Tint {
    let mut colours: Arc<[Rgba]> = Arc::clone(&mesh.colours);
    if let Some(light) = &look.light {
        let lit = Arc::make_mut(&mut colours);
        for Group { vertices, finish, .. } in &mesh.groups {
            let surface = Reflectance {
                colours: &mesh.colours[vertices.clone()],
                emissive: finish.emissive.clamp(Vec3::ZERO, Vec3::ONE),
            };
            light_vertices_into(
                &placed.vertices.normals[vertices.clone()],
                light,
                &surface,
                &mut lit[vertices.clone()],
            );
        }
    }
    Tint::PerVertex(colours)
}

fn sphere_coordinates(placed: &Placed, view: &View) -> Arc<[Vec2]> {
    let seen = |normal: &Vec3| view.view_from_world.transform_vector3(*normal).truncate() * Vec2::new(0.5, -0.5) + 0.5;
    placed.vertices.normals.iter().map(seen).collect()
}

fn texturing(mesh: &XMesh, group: &Group, sphere_coordinates: Option<&Arc<[Vec2]>>, look: &DrawOptions) -> Shading {
    let layer = |texture, coordinates, wrap| TextureStage {
        texture: Arc::clone(texture),
        uvs: Arc::clone(coordinates),
        quad_warps: None,
        filter: look.filter.unwrap_or(Filter::Trilinear),
        wrap: [wrap; 2],
    };
    let finish = &group.finish;
    let base = finish.texture.as_ref().map(|texture| layer(texture, &mesh.coordinates, Wrap::Repeat));
    let Some((sphere, coordinates)) = finish.sphere.as_ref().zip(sphere_coordinates) else {
        return Shading { stages: base.into_iter().collect(), ..Shading::default() };
    };
    let base = base.unwrap_or_else(|| TextureStage {
        texture: Texture::white(),
        ..layer(&sphere.texture, coordinates, Wrap::Clamp)
    });
    let combiner = if sphere.adds { Combiner::Add } else { Combiner::Multiply };
    Shading { stages: vec![base, layer(&sphere.texture, coordinates, Wrap::Clamp)], combiner, ..Shading::default() }
}

fn cull(scene: &Scene, placed: &Placed) -> Cull {
    let on = |rule| scene.switches.is_on(rule);
    let flipped = on(&LEFT_HANDED) == (placed.mirrored && !on(&MIRROR_KEEPS_WINDING));
    match (on(&FRONT_FACES), flipped) {
        (false, _) => Cull::None,
        (true, false) => Cull::CounterClockwise,
        (true, true) => Cull::Clockwise,
    }
}

fn source(scene: &Scene, placement: &Placement, placed: &Placed, group: &Group) -> Provenance {
    let frame = placement.node.map(|node| &*scene.hierarchy.nodes[node].name).filter(|name| !name.is_empty());
    let part = match (&*scene.meshes[placement.mesh].name, frame) {
        ("", Some(frame)) => format!("mesh of frame {frame}"),
        ("", None) => format!("mesh {}", placement.mesh),
        (mesh, Some(frame)) if frame != mesh => format!("mesh {mesh} of frame {frame}"),
        (mesh, _) => format!("mesh {mesh}"),
    };
    let mut rules = [&group.finish.rules[..], &placed.rules].concat();
    rules.sort_by_key(|rule| rule.id);
    rules.dedup();
    Provenance { part, material: group.finish.description.clone(), rules, cull_rule: scene.switches.get(&FRONT_FACES) }
}
