//! Builds the draw list of a pose, in the order of the reference viewer.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::debug_lines::debug_lines;
use super::document::{FilterMode, Layer, LayerFlags, NodeKind};
use super::effects::{self, Effect};
use super::lights::{self, ModelLight};
use super::material::MaterialBuilder;
use super::pose::{GeosetTint, MIN_ALPHA, MdxPose};
use super::rules::*;
use super::skeleton::NodeTransform;
use crate::common::billboard::camera_axes;
use crate::common::placeholder;
use crate::common::skinning::SkinnedVertices;
use crate::scene::{Draw, DrawList, DrawOptions, Mesh, Rgba, Rule, Shading, Tint, View, rgba, unit_rgb};

/// The position of a draw in the draw order. Draws with equal keys stay in file order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SortKey {
    Opaque,
    Blended { priority_plane: i32, kind: BlendedKind },
}

/// The order of blended draws within one priority plane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum BlendedKind {
    Geoset(FilterMode),
    Effect,
}

struct DrawListBuilder<'a> {
    pose: &'a MdxPose<'a>,
    view: &'a View,
    options: &'a DrawOptions,
    transforms: Vec<NodeTransform>,
    lights: Vec<ModelLight>,
    /// The list, except for its draws.
    list: DrawList,
    unsorted_draws: Vec<(SortKey, Draw)>,
}

/// The state that the layers of one visible geoset share.
struct PosedGeoset<'a> {
    index: usize,
    vertices: &'a SkinnedVertices,
    tint: GeosetTint,
    /// The light on each vertex, computed for the first layer that needs it.
    lighting: Option<Arc<[Rgba]>>,
}

pub fn draw_list(pose: &MdxPose<'_>, view: &View, options: &DrawOptions) -> DrawList {
    let camera = camera_axes(&view.view_from_world);
    let transforms = pose.node_transforms(&camera);
    let lights = lights::active_lights(pose, &transforms);
    let mut builder = DrawListBuilder {
        pose,
        view,
        options,
        transforms,
        lights,
        list: DrawList::default(),
        unsorted_draws: Vec::new(),
    };
    for geoset in 0..pose.model().meshes.len() {
        builder.add_geoset(geoset);
    }
    for effect in effects::build(pose, &camera) {
        builder.add_effect(effect);
    }
    builder.finish()
}

/// Multiplies vertex colours by a colour and an alpha.
fn modulate(colours: &[Rgba], factor: Vec3, alpha: f32) -> Tint {
    let product = |&colour: &Rgba| rgba(unit_rgb(colour) * factor, f32::from(colour[3]) / 255.0 * alpha);
    Tint::PerVertex(colours.iter().map(product).collect())
}

impl<'a> DrawListBuilder<'a> {
    fn finish(mut self) -> DrawList {
        let model = self.pose.model();
        if model.switches.is_on(&DRAW_ORDER) {
            self.unsorted_draws.sort_by_key(|&(key, _)| key);
        }
        self.list.draws = self.unsorted_draws.into_iter().map(|(_, draw)| draw).collect();
        if self.options.explain {
            self.list.debug_lines = debug_lines(model, &self.transforms);
        }
        self.list
    }

    /// Adds a mesh, and returns a draw of all its triangles.
    fn add_mesh(&mut self, mesh: Mesh) -> Draw {
        Draw { triangles: 0..mesh.triangles.len(), mesh: self.list.add_mesh(mesh), ..Draw::default() }
    }

    /// Adds the draws of a geoset. It always adds exactly one mesh, so that meshes have the indices of their geosets.
    fn add_geoset(&mut self, index: usize) {
        let pose = self.pose;
        let model = pose.model();
        let geoset = &model.document.geosets[index];
        let mesh = &model.meshes[index];
        let tint = pose.geoset_tint(index);
        let material = match model.document.materials.get(geoset.material) {
            Some(material) if tint.is_ok() || self.options.explain => material,
            _ => {
                self.list.add_mesh(Mesh::default());
                return;
            }
        };
        let billboarded = mesh.is_billboarded.then(|| mesh.skin(geoset, &self.transforms));
        let vertices = billboarded.as_ref().unwrap_or_else(|| pose.skinned(index));
        let geometry = self.add_mesh(Mesh {
            positions: Arc::clone(&vertices.positions),
            normals: Some(Arc::clone(&vertices.normals)),
            triangles: Arc::clone(&mesh.triangles),
            ..Mesh::default()
        });

        let layer_count = if model.switches.is_on(&LAYERS) { material.layers.len() } else { 1 };
        let layers = material.layers.iter().take(layer_count);
        let mut posed = match tint {
            Ok(tint) => PosedGeoset { index, vertices, tint, lighting: None },
            Err(rule) => {
                for layer in layers {
                    self.drop_layer(index, layer, rule, &geometry);
                }
                return;
            }
        };
        for (layer_index, layer) in layers.enumerate() {
            let alpha = layer.alpha.alpha(&pose.clock);
            if alpha > MIN_ALPHA {
                let is_blended = layer.filter_mode.is_blended();
                let mut builder = MaterialBuilder::for_layer(pose, self.options, layer);
                builder.rules.record_all(&mesh.rules);
                builder.rules.record_if(&LAYERS, layer_index > 0);
                builder.rules.record_if(&DRAW_ORDER, is_blended && material.priority_plane != 0);
                let shading = self.shade_layer(&mut builder, &mut posed, layer, alpha);
                let draw = builder.finish(format!("geoset {index}"), layer.flags, shading, &geometry);
                let kind = BlendedKind::Geoset(layer.filter_mode);
                let key = if is_blended {
                    SortKey::Blended { priority_plane: material.priority_plane, kind }
                } else {
                    SortKey::Opaque
                };
                self.unsorted_draws.push((key, draw));
            } else {
                self.drop_layer(index, layer, &LAYERS, &geometry);
            }
        }
    }

    /// Records a layer that `rule` hides, if an explanation is wanted.
    fn drop_layer(&mut self, geoset: usize, layer: &Layer, rule: &'static Rule, geometry: &Draw) {
        if self.options.explain {
            let builder = MaterialBuilder::for_layer(self.pose, self.options, layer);
            self.list.dropped.push(builder.finish_dropped(format!("geoset {geoset}"), rule, geometry));
        }
    }

    /// Returns the textures and lighting of one layer of a geoset.
    fn shade_layer(
        &self,
        builder: &mut MaterialBuilder<'a>,
        geoset: &mut PosedGeoset<'_>,
        layer: &Layer,
        layer_alpha: f32,
    ) -> Shading {
        let model = self.pose.model();
        let mesh = &model.meshes[geoset.index];
        builder.rules.record_if(&GEOSET_ANIMATION, geoset.tint != GeosetTint::WHITE);
        let tint = GeosetTint { alpha: geoset.tint.alpha * layer_alpha, ..geoset.tint };

        let stored_uvs = mesh.uv_sets.get(layer.coord_id).unwrap_or(&mesh.uv_sets[0]);
        let uvs = builder.sphere_map_uvs(layer, geoset.vertices, self.view).unwrap_or_else(|| Arc::clone(stored_uvs));
        let uvs = builder.animate_uvs(layer, uvs);
        let mut diffuse = builder.diffuse_stage(uvs, mesh.is_card());
        if mesh.is_card() && model.textures.is_soft_spot(&diffuse.texture) {
            placeholder::show_whole_texture(&mut diffuse.uvs);
        }
        let mut shading =
            Shading { stages: vec![diffuse], tint: Tint::Flat(rgba(tint.colour, tint.alpha)), ..Shading::default() };

        let mut light = self.options.light;
        let is_unshaded = layer.flags.intersects(LayerFlags::UNSHADED | LayerFlags::UNLIT);
        if builder.rules.apply_if(&UNSHADED, is_unshaded && light.is_some()) {
            light = None;
        }
        if builder.rules.apply_if(&HD_MATERIALS, layer.is_hd) {
            let tangents = mesh.skin_tangents(&model.document.geosets[geoset.index], &self.transforms);
            builder.add_hd_stages(&mut shading, layer, tangents, light);
        } else if let Some(light) = light {
            builder.rules.record_if(&MODEL_LIGHTS, !self.lights.is_empty());
            let lighting =
                geoset.lighting.get_or_insert_with(|| lights::light_geoset(geoset.vertices, &light, &self.lights));
            shading.tint = if tint == GeosetTint::WHITE {
                Tint::PerVertex(Arc::clone(lighting))
            } else {
                modulate(lighting, tint.colour, tint.alpha)
            };
        }
        shading
    }

    /// Adds the draws of an emitter's quads: one for particles, and one for each layer of a ribbon.
    fn add_effect(&mut self, Effect { node, quads }: Effect) {
        let pose = self.pose;
        let document = &pose.model().document;
        let node = &document.nodes[node];
        let label = node.effect_label().unwrap_or_default();
        let uvs = Arc::<[Vec2]>::from(quads.uvs);
        let mut geometry = self.add_mesh(Mesh {
            positions: quads.positions.into(),
            triangles: quads.triangles.into(),
            ..Mesh::default()
        });
        geometry.pass_flags.emissive = true;
        let shade = |builder: &mut MaterialBuilder<'_>, uvs, alpha| Shading {
            stages: vec![builder.diffuse_stage(uvs, true)],
            tint: modulate(&quads.colours, Vec3::ONE, alpha),
            ..Shading::default()
        };
        let sort_key = |priority_plane| SortKey::Blended { priority_plane, kind: BlendedKind::Effect };
        match &node.kind {
            NodeKind::ParticleEmitter2(emitter) => {
                let mut builder = MaterialBuilder::for_emitter(pose, self.options, emitter);
                builder.rules.record(&PARTICLES);
                let shading = shade(&mut builder, uvs, 1.0);
                let draw = builder.finish(label, LayerFlags::TWO_SIDED, shading, &geometry);
                self.unsorted_draws.push((sort_key(emitter.priority_plane), draw));
            }
            NodeKind::RibbonEmitter(ribbon) => {
                let Some(material) = document.materials.get(ribbon.material) else { return };
                for layer in &material.layers {
                    let mut builder = MaterialBuilder::for_layer(pose, self.options, layer);
                    builder.rules.record(&RIBBONS);
                    let uvs = builder.animate_uvs(layer, Arc::clone(&uvs));
                    let shading = shade(&mut builder, uvs, layer.alpha.alpha(&pose.clock));
                    let flags = layer.flags | LayerFlags::TWO_SIDED;
                    let draw = builder.finish(label.clone(), flags, shading, &geometry);
                    self.unsorted_draws.push((sort_key(material.priority_plane), draw));
                }
            }
            _ => {}
        }
    }
}
