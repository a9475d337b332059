//! Builds the draw list of a building.
//!
//! The order is: groups by index, the opaque batches of doodads, liquids, and then the blended batches and effects of doodads.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use super::baked::NEUTRAL;
use super::building::Building;
use super::describe::{doodad_label, group_label};
use super::doodads::{DoodadLight, Doodads, PosedModel, indoor_light};
use super::fog::fog_at;
use super::frustum::{Frustum, ScreenRect};
use super::group::{BatchKind, GroupFlags};
use super::lighting::{BatchLight, GroupLighting, LightMode};
use super::liquid::LiquidBuilder;
use super::material::MaterialBuilder;
use super::meshes::{BatchMesh, collision_mesh, whole_mesh};
use super::root::{Doodad, Material, MaterialFlags};
use super::rules::*;
use super::visibility::{self, VisibleSet};
use crate::common::placeholder::GREY;
use crate::common::rule_log::RuleLog;
use crate::formats::wow::blend::BlendMode;
use crate::formats::wow::fog::FogParams;
use crate::formats::wow::m2::{BatchQueue, Placement};
use crate::scene::limits::Limit;
use crate::scene::{
    DebugLine, DebugLineKind, Draw, DrawList, DrawOptions, GroupStats, Mesh, PassFlags, Provenance, Result, Rule,
    Shading, Tint, View, WarningKind, limits, unit_rgb,
};

struct DrawListBuilder<'a> {
    building: &'a Building,
    view: &'a View,
    options: &'a DrawOptions,
    frustum: Frustum,
    visible_set: VisibleSet,
    fog: Option<FogParams>,
    seconds: f32,
    list: DrawList,
    /// The groups' triangles and the doodads' draw costs so far, to be checked against [`limits::TRIANGLES`].
    triangle_count: usize,
}

struct DoodadInView<'a> {
    index: usize,
    light: DoodadLight,
    posed: &'a PosedModel<'a>,
}

/// One draw of a batch. A transition batch has two: the outdoor light is blended over the opaque indoor light.
struct Pass {
    light: LightMode,
    blend_mode: BlendMode,
    is_outdoor: bool,
}

pub fn draw_list(
    building: &Building,
    doodads: &Doodads<'_>,
    seconds: f32,
    view: &View,
    options: &DrawOptions,
) -> Result<DrawList> {
    let frustum = Frustum::new(view);
    let eye = (!options.is_fitted).then(|| view.eye());
    let visible_set = visibility::visible_set(building, &frustum, eye, !options.is_filtered);
    let groups: BTreeSet<usize> =
        visible_set.groups.iter().copied().filter(|&group| building.is_drawable(group)).collect();
    let fog = visible_set.camera_group.and_then(|group| fog_at(building, group, view.eye()));
    let list = DrawList::default();
    let mut builder =
        DrawListBuilder { building, view, options, frustum, visible_set, fog, seconds, list, triangle_count: 0 };

    for &group in &groups {
        builder.add_group(group)?;
    }
    let mut queue = BatchQueue::new(view, options);
    builder.add_doodads(doodads, &groups, &mut queue)?;
    if building.settings.liquids {
        LiquidBuilder { building, view, options, fog, seconds }.add(&groups, &mut builder.list);
    }
    queue.finish(&mut builder.list);

    // The count is taken first, because the explanation may load groups that the picture does not need.
    let loaded = building.loaded_group_count();
    if options.explain {
        builder.add_portal_lines(&groups);
        if options.record_dropped {
            builder.add_dropped_groups(&groups);
        }
    }
    Ok(DrawList { groups: Some(GroupStats { loaded, visible: groups }), ..builder.list })
}

impl<'a> DrawListBuilder<'a> {
    fn rule_log(&self) -> RuleLog<'a> {
        RuleLog::new(&self.building.context().rules)
    }

    fn count_triangles(&mut self, count: usize) -> Result<()> {
        self.triangle_count = limits::TRIANGLES.check(self.triangle_count + count)?;
        Ok(())
    }

    /// Returns the name of a part of a group, as `explain` shows it.
    fn part_name(&self, group: usize, part: &str) -> String {
        format!("{}, {part}", group_label(self.building, group))
    }

    fn add_group(&mut self, index: usize) -> Result<()> {
        let building = self.building;
        let Some(group) = building.group(index) else { return Ok(()) };
        let Some(meshes) = building.meshes(index) else { return Ok(()) };
        for mesh in &meshes.batches {
            if self.options.record_dropped || self.frustum.intersects_bounds(mesh.bounds, ScreenRect::FULL) {
                self.add_batch(index, &meshes.lighting, mesh);
            }
        }
        let dropped_by = building.is_on(&BATCHES_ONLY).then_some(&BATCHES_ONLY);
        if dropped_by.is_none() || self.options.explain {
            self.add_untextured(collision_mesh(group), self.part_name(index, "collision"), dropped_by);
        }
        self.count_triangles(group.triangles.len())
    }

    /// Adds a grey draw of a mesh, or records it as dropped if a rule is given.
    fn add_untextured(&mut self, mesh: Mesh, part: String, dropped_by: Option<&'static Rule>) {
        let rules = Vec::from_iter(dropped_by);
        let draw = Draw {
            triangles: 0..mesh.triangles.len(),
            mesh: self.list.add_mesh(mesh),
            shading: Shading { tint: Tint::Flat(GREY), ..Shading::default() },
            provenance: Arc::new(Provenance { part, material: "no material".to_owned(), rules, cull_rule: None }),
            ..Draw::default()
        };
        if dropped_by.is_some() { self.list.dropped.push(draw) } else { self.list.draws.push(draw) }
    }

    fn add_batch(&mut self, group: usize, lighting: &GroupLighting, mesh: &BatchMesh) {
        let building = self.building;
        let default_material = Material::default();
        let material = building.root.materials.get(mesh.batch.material).unwrap_or(&default_material);

        let mut rules = self.rule_log();
        rules.record_if(&CUTAWAY, self.visible_set.is_cutaway);
        rules.record_if(&CAMERA_GROUP, self.visible_set.camera_group == Some(group));
        rules.record_if(&ALWAYS_DRAW, building.has_any_flag(group, GroupFlags::ALWAYS_DRAW));
        let mut light = lighting.batch_light(mesh.batch.kind, material.flags);
        if !rules.apply_if(&BATCH_LIGHT, light != BatchLight::SUN) {
            light = BatchLight::SUN;
        }
        rules.record_if(&COLOUR_FIX_UP, lighting.has_baked_colours);
        rules.record_if(&BLACK_EXTERIOR, lighting.ignores_black_colours);
        rules.record_if(&UNIFIED_LIGHT, lighting.is_unified);
        rules.record_if(&DOORWAY_FADE, mesh.batch.kind == BatchKind::Transition && lighting.has_baked_colours);
        let glows = building.settings.night_glow && material.flags.contains(MaterialFlags::NIGHT_GLOW);
        let glow = if rules.apply_if(&NIGHT_GLOW, glows) { unit_rgb(material.night_glow) / 2.0 } else { Vec3::ZERO };
        let fog = if material.flags.contains(MaterialFlags::UNFOGGED) { None } else { self.fog };

        let filter = self.options.filter.unwrap_or(material.blend_mode.default_filter());
        let mut builder =
            MaterialBuilder { building, mesh, material, view: self.view, filter, seconds: self.seconds, rules };
        let material_mode = if light.outdoor.is_some() { material.blend_mode } else { builder.blend_mode() };
        let mesh_index = self.list.add_mesh(mesh.mesh.clone());
        for pass in self.passes(mesh, light, material_mode) {
            let mut shading = builder.shading(material_mode, pass.blend_mode);
            shading.tint = match &self.options.light {
                Some(sun) => Tint::PerVertex(lighting.light_vertices(mesh, pass.light, sun, glow, pass.is_outdoor)),
                None => Tint::Flat(NEUTRAL),
            };
            shading.fog =
                fog.map(|fog| fog.for_vertices(&mesh.mesh.positions, &self.view.view_from_world, pass.blend_mode));
            builder.rules.record_if(&FOG, fog.is_some());
            let provenance = if self.options.needs_provenance() {
                self.provenance(group, &builder, &pass)
            } else {
                Provenance::default()
            };
            self.list.draws.push(Draw {
                mesh: mesh_index,
                triangles: 0..mesh.mesh.triangles.len(),
                state: builder.render_state(pass.blend_mode),
                shading,
                pass_flags: PassFlags {
                    team: false,
                    glow: pass.blend_mode.is_additive(),
                    emissive: glow != Vec3::ZERO || material.flags.contains(MaterialFlags::UNLIT),
                },
                provenance: Arc::new(provenance),
            });
        }
    }

    /// Returns the passes of a batch. A transition batch ignores the blend mode of its material.
    fn passes(&self, mesh: &BatchMesh, light: BatchLight, material_mode: BlendMode) -> Vec<Pass> {
        let Some(outdoor_light) = light.outdoor else {
            return vec![Pass { light: light.base, blend_mode: material_mode, is_outdoor: false }];
        };
        let mut passes = vec![Pass { light: light.base, blend_mode: BlendMode::Opaque, is_outdoor: false }];
        if self.options.light.is_some() && mesh.baked_colours.iter().any(|colour| colour[3] > 0) {
            passes.push(Pass { light: outdoor_light, blend_mode: BlendMode::Alpha, is_outdoor: true });
        }
        passes
    }

    fn provenance(&self, group: usize, builder: &MaterialBuilder<'_>, pass: &Pass) -> Provenance {
        let MaterialBuilder { mesh, material, rules, .. } = builder;
        let index = mesh.batch.material;
        let texture = material.textures[0].as_ref().map_or("no texture".to_owned(), ToString::to_string);
        let part = self.part_name(group, &format!("batch {}", mesh.index));
        let material = format!("material {index}, {texture}, shader {}, light {}", material.shader, pass.light.name());
        rules.clone().into_provenance(part, material, Some(&FRONT_FACES))
    }

    fn doodads_in_view<'d>(&self, doodads: &'d Doodads<'_>, groups: &BTreeSet<usize>) -> Vec<DoodadInView<'d>> {
        let lights = doodads.in_visible_groups(groups);
        doodads.prepare(lights.keys().copied());
        let in_view = |(index, light)| {
            let doodad: &Doodad = &self.building.root.doodads[index];
            let posed = doodads.posed(doodad)?;
            let corners = posed.cull_bounds.corners().map(|corner| doodad.world_from_model.transform_point3(corner));
            self.frustum.intersects_box(corners, ScreenRect::FULL).then_some(DoodadInView { index, light, posed })
        };
        lights.into_iter().filter_map(in_view).collect()
    }

    /// Returns the doodads whose effects are drawn: the nearest, as far as the building's one budget goes.
    fn nearest_within_budget(&self, doodads: &[DoodadInView<'_>]) -> BTreeSet<usize> {
        let eye = self.view.eye();
        let distance = |doodad: &DoodadInView<'_>| {
            self.building.root.doodads[doodad.index].world_from_model.w_axis.truncate().distance_squared(eye)
        };
        let mut emitting = Vec::from_iter(doodads.iter().filter(|doodad| doodad.posed.effect_cost > 0));
        emitting.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let Limit { unit, max } = limits::PARTICLES;
        let mut spent = 0;
        let is_affordable = |doodad: &&&DoodadInView<'_>| {
            let is_first = spent == 0;
            spent += doodad.posed.effect_cost;
            is_first || spent <= max
        };
        let nearest = BTreeSet::from_iter(emitting.iter().take_while(is_affordable).map(|doodad| doodad.index));
        if nearest.len() < emitting.len() {
            let message = format!("the effects of the furthest doodads were left out, for the limit of {max} {unit}");
            self.building.context().warnings.add(WarningKind::Fallback, message);
        }
        nearest
    }

    fn add_doodads(
        &mut self,
        doodads: &Doodads<'_>,
        groups: &BTreeSet<usize>,
        queue: &mut BatchQueue<'_>,
    ) -> Result<()> {
        let building = self.building;
        let mut draw_count = self.list.draws.len();
        let in_view = self.doodads_in_view(doodads, groups);
        let with_effects = self.nearest_within_budget(&in_view);
        for &DoodadInView { index, light: doodad_light, posed } in &in_view {
            let doodad = &building.root.doodads[index];
            let world_from_model = doodad.world_from_model;
            let m2 = posed.pose.m2;
            self.count_triangles(m2.draw_cost())?;
            draw_count = limits::DRAWS.check(draw_count + m2.profile.batches.len())?;

            let mut rules = self.rule_log();
            rules.apply(&DOODAD_SETS);
            let is_indoors = rules.apply_if(&DOODAD_LIGHT, doodad_light == DoodadLight::Indoor);
            let placement = Placement {
                world_from_model,
                light: self.options.light.map(|sun| if is_indoors { indoor_light(doodad) } else { sun }),
                fog: self.fog,
                part_prefix: &format!("{}, ", doodad_label(index, &m2.location.stem)),
                rules: &rules.into_rules(),
                effects: with_effects.contains(&index).then_some(index),
            };
            queue.add(&mut self.list, &posed.pose, &placement);
        }
        Ok(())
    }

    /// Adds the outlines of the visible groups' portals, and of the rectangles through which groups were seen.
    fn add_portal_lines(&mut self, groups: &BTreeSet<usize>) {
        let root = &self.building.root;
        let headers = groups.iter().filter_map(|&group| self.building.header(group));
        let portals: BTreeSet<usize> =
            headers.flat_map(|header| root.portal_refs(header)).map(|portal_ref| portal_ref.portal).collect();
        for (from, to) in portals.into_iter().flat_map(|portal| root.portals[portal].edges()) {
            self.list.debug_lines.push(DebugLine { kind: DebugLineKind::Portal, from, to });
        }
        for &rect in &self.visible_set.portal_rects {
            let [a, b, c, d] = self.frustum.outline(rect);
            for (from, to) in [(a, b), (b, c), (c, d), (d, a)] {
                self.list.debug_lines.push(DebugLine { kind: DebugLineKind::Scissor, from, to });
            }
        }
    }

    /// Records the selected groups that portal culling or the antiportal rule left out.
    fn add_dropped_groups(&mut self, drawn: &BTreeSet<usize>) {
        let building = self.building;
        for index in building.group_indices() {
            if !drawn.contains(&index)
                && building.is_selected(index)
                && let Some(group) = building.group(index)
            {
                let rule = if building.is_drawable(index) { &PORTAL_CULLING } else { &HIDE_ANTIPORTALS };
                self.add_untextured(whole_mesh(group), self.part_name(index, "whole"), Some(rule));
            }
        }
    }
}
