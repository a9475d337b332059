//! Lights the posed meshes and lists their draws: opaque ones in file order, then blended ones from far to near.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::hierarchy::MeshInstance;
use super::highlights::highlights;
use super::mesh::{Subset, XMesh};
use super::model::XModel;
use super::pose::{PosedMesh, XPose};
use super::rules::*;
use crate::common::lighting::{Reflectance, light_vertices_into};
use crate::common::rule_log::RuleLog;
use crate::scene::{
    AlphaTest, AlphaWrite, Blend, Combiner, Cull, DebugLine, Depth, Draw, DrawList, DrawOptions, Filter, Light, Mesh,
    PassFlags, Provenance, RenderState, Rgba, RuleSwitches, Shading, Texture, TextureStage, Tint, View, Wrap,
};

/// Fragments with at least this alpha are drawn opaque and write depth, so that foliage needs no exact order.
const MIN_OPAQUE_ALPHA: u8 = 248;
/// Fragments with less alpha than this are discarded.
const MIN_VISIBLE_ALPHA: u8 = 3;

/// A draw of the second pass.
struct BlendedDraw {
    /// The sort key, which grows towards the camera.
    view_z: f32,
    draw: Draw,
}

/// Builds the draw list of a pose. A translucent subset is drawn twice: its opaque fragments, and then the rest.
pub fn draw_list(pose: &XPose<'_>, view: &View, options: &DrawOptions) -> DrawList {
    let model = pose.model;
    let mut list = DrawList::default();
    let mut blended = Vec::new();
    for (instance, posed) in model.hierarchy.instances.iter().zip(pose.meshes()) {
        let mesh = &model.meshes[instance.mesh];
        let (sorted_mesh, subset_view_z) = depth_sorted_mesh(mesh, posed, view);
        let mesh_index = list.add_mesh(sorted_mesh);
        let tint = lit_colours(mesh, posed, options);
        let highlights = highlights(mesh, posed, view, options);
        let has_sphere_map = mesh.subsets.iter().any(|subset| subset.material.sphere_map.is_some());
        let sphere_uvs = has_sphere_map.then(|| sphere_map_uvs(posed, view));

        for (subset, view_z) in mesh.subsets.iter().zip(subset_view_z) {
            let mut draw = Draw {
                mesh: mesh_index,
                triangles: subset.triangles.clone(),
                state: RenderState { cull: cull_mode(&model.switches, posed), ..RenderState::default() },
                shading: Shading {
                    tint: tint.clone(),
                    additive: highlights.clone(),
                    ..texture_stages(mesh, subset, sphere_uvs.as_ref(), options)
                },
                pass_flags: PassFlags { emissive: subset.material.is_lamp(), ..PassFlags::default() },
                provenance: Arc::new(provenance(model, instance, posed, subset)),
            };
            if !subset.is_translucent {
                list.draws.push(draw);
                continue;
            }
            blended.push(BlendedDraw { view_z, draw: Draw { state: blended_state(draw.state), ..draw.clone() } });
            if mesh.colours[subset.vertices.clone()].iter().any(|&[.., alpha]| alpha >= MIN_OPAQUE_ALPHA) {
                draw.state.alpha_test = AlphaTest::at_least(MIN_OPAQUE_ALPHA);
                list.draws.push(draw);
            }
        }
    }
    blended.sort_by(|a, b| a.view_z.total_cmp(&b.view_z));
    list.draws.extend(blended.into_iter().map(|blended| blended.draw));
    if options.explain {
        let parents = model.hierarchy.nodes.iter().map(|node| node.parent);
        list.debug_lines = DebugLine::skeleton(parents, &pose.world_from_node);
    }
    list
}

/// Returns the state that blends the fragments which the opaque pass left out.
fn blended_state(opaque: RenderState) -> RenderState {
    RenderState {
        depth: Depth::Test,
        alpha_test: AlphaTest { min: MIN_VISIBLE_ALPHA, max: MIN_OPAQUE_ALPHA - 1 },
        blend: Blend::OVER,
        alpha_write: AlphaWrite::Over,
        ..opaque
    }
}

/// Returns the mesh with the triangles of each translucent subset sorted from far to near, and each subset's sort key.
fn depth_sorted_mesh(mesh: &XMesh, posed: &PosedMesh, view: &View) -> (Mesh, Vec<f32>) {
    let positions = &posed.vertices.positions;
    let towards_camera = view.view_from_world.row(2).truncate();
    let view_z = |triangle: usize| -> f32 {
        mesh.triangles[triangle].iter().map(|&vertex| positions[vertex as usize].dot(towards_camera)).sum()
    };

    let mut triangles = Arc::clone(&mesh.triangles);
    let mut faces = Arc::clone(&mesh.triangle_faces);
    let mut subset_view_z = vec![0.0; mesh.subsets.len()];
    for (subset, median_z) in mesh.subsets.iter().zip(&mut subset_view_z) {
        if !subset.is_translucent {
            continue;
        }
        let mut order: Vec<_> = subset.triangles.clone().map(|triangle| (view_z(triangle), triangle)).collect();
        order.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let triangles = Arc::make_mut(&mut triangles);
        let faces = Arc::make_mut(&mut faces);
        for (slot, &(_, triangle)) in subset.triangles.clone().zip(&order) {
            triangles[slot] = mesh.triangles[triangle];
            faces[slot] = mesh.triangle_faces[triangle];
        }
        *median_z = order.get(order.len() / 2).map_or(0.0, |&(z, _)| z);
    }

    let sorted = Mesh {
        positions: Arc::clone(positions),
        normals: Some(Arc::clone(&posed.vertices.normals)),
        triangles,
        faces: Some(faces),
        ..Mesh::default()
    };
    (sorted, subset_view_z)
}

/// Lights each vertex. As in most programs, the ambient material equals the diffuse one.
fn lit_colours(mesh: &XMesh, posed: &PosedMesh, options: &DrawOptions) -> Tint {
    let mut colours: Arc<[Rgba]> = Arc::clone(&mesh.colours);
    if let Some(light) = &options.light {
        let lit = Arc::make_mut(&mut colours);
        for Subset { vertices, material, has_vertex_colours, .. } in &mesh.subsets {
            // Direct3D clamps only the lit colour. The stored colours end at 1, so the rest goes into the light.
            let excess = if *has_vertex_colours { Vec3::ONE } else { material.colour.truncate().max(Vec3::ONE) };
            let light = Light { ambient: light.ambient * excess, diffuse: light.diffuse * excess, ..*light };
            let reflectance = Reflectance {
                colours: &mesh.colours[vertices.clone()],
                emissive: material.emissive.clamp(Vec3::ZERO, Vec3::ONE),
            };
            let normals = &posed.vertices.normals[vertices.clone()];
            light_vertices_into(normals, &light, &reflectance, &mut lit[vertices.clone()]);
        }
    }
    Tint::PerVertex(colours)
}

/// Returns the texture coordinates for a sphere map: each normal's x and y in view space, mapped to `0..=1`.
fn sphere_map_uvs(posed: &PosedMesh, view: &View) -> Arc<[Vec2]> {
    let uv = |&normal: &Vec3| view.view_from_world.transform_vector3(normal).truncate() * Vec2::new(0.5, -0.5) + 0.5;
    posed.vertices.normals.iter().map(uv).collect()
}

/// Returns an untinted shading with the subset's texture and sphere map.
fn texture_stages(mesh: &XMesh, subset: &Subset, sphere_uvs: Option<&Arc<[Vec2]>>, options: &DrawOptions) -> Shading {
    let stage = |texture: &Arc<Texture>, uvs: &Arc<[Vec2]>, wrap| TextureStage {
        texture: Arc::clone(texture),
        uvs: Arc::clone(uvs),
        quad_warps: None,
        filter: options.filter.unwrap_or(Filter::Trilinear),
        wrap: [wrap; 2],
    };
    let material = &subset.material;
    let base = material.texture.as_ref().map(|texture| stage(texture, &mesh.uvs, Wrap::Repeat));
    let (Some(sphere_map), Some(sphere_uvs)) = (&material.sphere_map, sphere_uvs) else {
        return Shading { stages: base.into_iter().collect(), ..Shading::default() };
    };
    let base = base.unwrap_or_else(|| stage(&Texture::white(), sphere_uvs, Wrap::Clamp));
    Shading {
        stages: vec![base, stage(&sphere_map.texture, sphere_uvs, Wrap::Clamp)],
        combiner: if sphere_map.is_additive { Combiner::Add } else { Combiner::Multiply },
        ..Shading::default()
    }
}

fn cull_mode(switches: &RuleSwitches, posed: &PosedMesh) -> Cull {
    if !switches.is_on(&FRONT_FACES) {
        return Cull::None;
    }
    // Right-handed axes and a mirror each reverse the winding on screen, so together they cancel.
    let is_right_handed = !switches.is_on(&LEFT_HANDED);
    let mirror_reverses = posed.is_mirrored && !switches.is_on(&MIRROR_KEEPS_WINDING);
    if is_right_handed == mirror_reverses { Cull::CounterClockwise } else { Cull::Clockwise }
}

fn provenance(model: &XModel, instance: &MeshInstance, posed: &PosedMesh, subset: &Subset) -> Provenance {
    let mut log = RuleLog::new(&model.switches);
    log.record_all(&subset.material.rules);
    log.record_all(&posed.rules);
    let mut provenance =
        log.into_provenance(model.label_of(instance), subset.material.description.clone(), Some(&FRONT_FACES));
    provenance.rules.sort_by_key(|rule| rule.id);
    provenance
}
