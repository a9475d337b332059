//! Adds the batches and effects of placed M2 models to a draw list.

use std::cmp::Ordering;
use std::sync::Arc;

use glam::Mat4;

use super::effects::{EffectDraws, Instance};
use super::material::{MaterialBuilder, PlacedModel};
use super::pose::M2Pose;
use super::rules::{DRAW_ORDER, MATERIAL_FLAGS};
use super::skin_profile::Batch;
use crate::common::billboard::camera_axes;
use crate::common::lighting::{Reflectance, light_vertices};
use crate::common::rule_log::RuleLog;
use crate::formats::wow::fog::FogParams;
use crate::scene::{Draw, DrawList, DrawOptions, Light, Mesh, Provenance, Rule, View};

/// The position and lighting of one instance of a model.
pub struct Placement<'a> {
    /// A rotation, a translation and a uniform scale.
    pub world_from_model: Mat4,
    /// The light in world space, or `None` to draw unlit.
    pub light: Option<Light>,
    pub fog: Option<FogParams>,
    /// The text that comes before `section 3` in the name of a part.
    pub part_prefix: &'a str,
    /// The rules by which a building placed and lit the model.
    pub rules: &'a [&'static Rule],
    /// The [number](Instance::number) of its effects, or `None` to leave them out.
    pub effects: Option<usize>,
}

/// Adds the opaque batches of any number of models at once, and holds back the blended ones to be sorted.
pub struct BatchQueue<'a> {
    view: &'a View,
    options: &'a DrawOptions,
    blended: Vec<BlendedDraw>,
}

struct BlendedDraw {
    /// The view-space z of the section's centre or of the emitter, which is lower for what is further away.
    z: f32,
    priority: i16,
    layer: u16,
    draw: Draw,
}

impl BlendedDraw {
    fn draw_order(&self, other: &Self) -> Ordering {
        self.z.total_cmp(&other.z).then(self.priority.cmp(&other.priority)).then(self.layer.cmp(&other.layer))
    }
}

impl<'a> BatchQueue<'a> {
    pub fn new(view: &'a View, options: &'a DrawOptions) -> Self {
        Self { view, options, blended: Vec::new() }
    }

    /// Adds one instance of a posed model.
    pub fn add(&mut self, list: &mut DrawList, pose: &M2Pose<'_>, placement: &Placement<'_>) {
        let world_from_model = placement.world_from_model;
        let view_from_model = self.view.view_from_world * world_from_model;
        let camera = camera_axes(&view_from_model);
        let vertices = pose.vertices(&camera);
        let mesh = list.add_mesh(Mesh {
            world_from_mesh: world_from_model,
            positions: Arc::clone(&vertices.positions),
            normals: Some(Arc::clone(&vertices.normals)),
            triangles: Arc::clone(&pose.m2.profile.triangles),
            faces: None,
        });
        let lighting = placement.light.map(|light| {
            let direction = world_from_model.transpose().transform_vector3(light.direction).normalize_or_zero();
            light_vertices(&vertices.normals, &Light { direction, ..light }, &Reflectance::default())
        });
        let model = PlacedModel { pose, vertices, view_from_model, lighting, fog: placement.fog };

        for (batch, section) in pose.m2.profile.draws() {
            let geometry = Draw { mesh, triangles: section.triangles.clone(), ..Draw::default() };
            let mut rules = RuleLog::new(pose.m2.switches());
            match pose.tint(batch) {
                Ok(tint) => {
                    rules.record_all(placement.rules);
                    let mut builder = MaterialBuilder::new(&model, batch, tint, self.options.filter, &mut rules);
                    let is_blended = builder.blend_mode().is_blended();
                    let mut draw = builder.build(geometry);
                    let is_sorted = rules.apply_if(&DRAW_ORDER, is_blended);
                    if self.options.needs_provenance() {
                        draw.provenance = provenance(pose, batch, placement, rules);
                    }
                    if is_sorted {
                        let z = view_from_model.transform_point3(section.centre).z;
                        self.blended.push(BlendedDraw { z, priority: batch.priority.into(), layer: batch.layer, draw });
                    } else {
                        list.draws.push(draw);
                    }
                }
                Err(rule) if self.options.explain => {
                    rules.record(rule);
                    list.dropped.push(Draw { provenance: provenance(pose, batch, placement, rules), ..geometry });
                }
                Err(_) => {}
            }
        }
        if let Some(number) = placement.effects {
            self.add_effects(list, pose, placement, &Instance { camera, world_from_model, number });
        }
    }

    fn add_effects(&mut self, list: &mut DrawList, pose: &M2Pose<'_>, placement: &Placement<'_>, instance: &Instance) {
        let view_from_model = self.view.view_from_world * placement.world_from_model;
        for effect in pose.effects(instance) {
            let EffectDraws { draws, origin, priority, is_blended } =
                EffectDraws::new(effect, pose, placement, &view_from_model, self.options, list);
            if is_blended && pose.m2.switches().is_on(&DRAW_ORDER) {
                let z = view_from_model.transform_point3(origin).z;
                self.blended.extend(draws.into_iter().map(|draw| BlendedDraw { z, priority, layer: 0, draw }));
            } else {
                list.draws.extend(draws);
            }
        }
    }

    /// Adds the blended batches, from far to near.
    pub fn finish(mut self, list: &mut DrawList) {
        self.blended.sort_by(BlendedDraw::draw_order);
        list.draws.extend(self.blended.into_iter().map(|blended| blended.draw));
    }
}

fn provenance(pose: &M2Pose<'_>, batch: &Batch, placement: &Placement<'_>, rules: RuleLog<'_>) -> Arc<Provenance> {
    let m2 = pose.m2;
    let texture = m2.texture_index(batch, 0).map_or("no texture", |index| m2.textures[index].reference.name());
    Arc::new(Provenance {
        part: format!("{}section {}", placement.part_prefix, batch.section),
        material: format!("{texture}, blend mode {}", pose.blend_mode(batch).name()),
        rules: rules.into_rules(),
        // Back faces are culled whether this rule is on or off.
        cull_rule: Some(&MATERIAL_FLAGS),
    })
}
