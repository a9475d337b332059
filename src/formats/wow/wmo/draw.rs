//! Lists what a view sees of a building: groups by number, doodads, liquids, and then the doodads' blended parts.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use super::building::Building;
use super::doodads::{Furniture, indoor_light};
use super::frustum::{Frustum, Window};
use super::group::Kind;
use super::light::{Lamp, NEUTRAL};
use super::liquid::Pourer;
use super::material::{Coat, material_flag};
use super::room::{BatchMesh, Room, collision_shape};
use super::root::{Material, group_flag};
use super::rules::{self, *};
use super::walk::{self, Sight};
use super::{LIQUIDS, fog};
use crate::common::placeholder::GREY;
use crate::formats::wow::blend::Mode;
use crate::formats::wow::haze::Haze;
use crate::formats::wow::m2::{Sorter, Surroundings};
use crate::scene::{
    DebugLine, DebugLineKind, Draw, DrawList, DrawOptions, GroupStats, Mesh, PassFlags, Provenance, Result, Rule,
    Shading, Tint, View, limits, unit_rgb,
};

struct Lister<'a> {
    building: &'a Building,
    view: &'a View,
    look: &'a DrawOptions,
    frustum: Frustum,
    sight: Sight,
    haze: Option<Haze>,
    seconds: f32,
    list: DrawList,
}

pub fn draw(
    building: &Building,
    furniture: &Furniture<'_>,
    seconds: f32,
    view: &View,
    look: &DrawOptions,
) -> Result<DrawList> {
    let frustum = Frustum::new(view);
    let sight = walk::look(building, &frustum, (!look.is_fitted).then(|| view.eye()));
    let visible: BTreeSet<usize> = sight.groups.iter().copied().filter(|&group| building.shows(group)).collect();
    let haze = sight.home.and_then(|group| fog::at(building, group, view.eye()));
    let mut lister = Lister { building, view, look, frustum, sight, haze, seconds, list: DrawList::default() };

    let mut triangles = 0;
    for &group in &visible {
        triangles = limits::TRIANGLES.check(triangles + lister.group(group))?;
    }
    let blended = lister.doodads(furniture, &visible, triangles)?;
    lister.liquids(&visible);
    blended.finish(&mut lister.list);
    let groups = GroupStats { loaded: building.groups_loaded(), visible };
    if look.explain {
        lister.explain(&groups.visible);
    }
    Ok(DrawList { groups: Some(groups), ..lister.list })
}

impl Lister<'_> {
    fn part(&self, group: usize, what: &str) -> String {
        match &*self.building.root.groups[group].name {
            "" => format!("group {group}, {what}"),
            name => format!("group {group} `{name}`, {what}"),
        }
    }

    /// Returns how many triangles it has.
    fn group(&mut self, index: usize) -> usize {
        let building = self.building;
        let Some((room, group)) = building.room(index).zip(building.group(index)) else { return 0 };
        for mesh in &room.meshes {
            if self.look.record_dropped || self.frustum.touches(mesh.bounds, Window::SCREEN) {
                self.batch(index, room, mesh);
            }
        }
        if self.look.explain || !building.on(&BATCHES_ONLY) {
            self.bare(
                collision_shape(group),
                self.part(index, "collision"),
                building.context().rules.get(&BATCHES_ONLY),
            );
        }
        group.triangles.len()
    }

    /// Grey, or dropped by a rule.
    fn bare(&mut self, shape: Mesh, part: String, dropped_by: Option<&'static Rule>) {
        let source = Arc::new(Provenance {
            part,
            material: "no material".to_owned(),
            rules: dropped_by.into_iter().collect(),
            cull_rule: None,
        });
        let triangles = 0..shape.triangles.len();
        let shading = Shading { tint: Tint::Flat(GREY), ..Shading::default() };
        let draw = Draw { mesh: self.list.add_mesh(shape), triangles, shading, provenance: source, ..Draw::default() };
        (if dropped_by.is_some() { &mut self.list.dropped } else { &mut self.list.draws }).push(draw);
    }

    fn batch(&mut self, group: usize, room: &Room, mesh: &BatchMesh) {
        let building = self.building;
        let lighting = &room.lighting;
        let kind = mesh.batch.kind;
        let absent = Material::default();
        let material = building.root.materials.get(mesh.batch.material).unwrap_or(&absent);
        let filter = self.look.filter.unwrap_or(Mode::of_building(material.blend).filter());
        let mut coat = Coat {
            building,
            mesh,
            material,
            view: self.view,
            filter,
            seconds: self.seconds,
            rules: self.reasons(group),
        };
        let lamps = lighting.lamps(kind, material.flags);
        let (inner, outer) =
            if coat.obeys(&BATCH_LIGHT, lamps != (Lamp::Sun, None)) { lamps } else { (Lamp::Sun, None) };
        coat.obeys(&COLOUR_FIX_UP, lighting.has_colours);
        coat.obeys(&UNIFIED_LIGHT, lighting.adds);
        coat.obeys(&DOORWAY_FADE, kind == Kind::Transition && lighting.has_colours);
        let is_night =
            building.context().settings.get(&super::NIGHT_GLOW) && material.flags & material_flag::GLOWS != 0;
        let glow = if coat.obeys(&rules::NIGHT_GLOW, is_night) { unit_rgb(material.glow) / 2.0 } else { Vec3::ZERO };

        // A transition batch is opaque, and the outside's light is blended over the inside's.
        let own_mode = if outer.is_some() { Mode::of_building(material.blend) } else { coat.mode() };
        let reaches_outside = self.look.light.is_some() && mesh.baked.iter().any(|colour| colour[3] > 0);
        let first = (inner, if outer.is_some() { Mode::Opaque } else { own_mode });
        let shape = self.list.add_mesh(mesh.shape.clone());
        for (pass, (lamp, mode)) in
            [first].into_iter().chain(outer.filter(|_| reaches_outside).map(|lamp| (lamp, Mode::Alpha))).enumerate()
        {
            let mut shading = coat.shading(own_mode, mode != Mode::Opaque);
            shading.tint = self.look.light.map_or(Tint::Flat(NEUTRAL), |sun| {
                Tint::PerVertex(lighting.light(lamp, &sun, &mesh.normals, &mesh.baked, glow, pass > 0))
            });
            let haze = self.haze.filter(|_| material.flags & material_flag::UNFOGGED == 0);
            shading.fog = haze.map(|haze| haze.on(&mesh.shape.positions, &self.view.view_from_world, mode));
            coat.obeys(&FOG, haze.is_some());
            let source = if self.look.explain { Arc::new(self.source(group, &coat, lamp)) } else { Arc::default() };
            let marks = PassFlags { team: false, glow: mode.adds_light() };
            self.list.draws.push(Draw {
                mesh: shape,
                triangles: 0..mesh.shape.triangles.len(),
                state: coat.state(mode),
                shading,
                pass_flags: marks,
                provenance: source,
            });
        }
    }

    /// The rules that brought a group into the picture, other than the usual walk.
    fn reasons(&self, group: usize) -> Vec<&'static Rule> {
        let reasons = [
            (self.sight.rule == Some(&DOLLS_HOUSE), &DOLLS_HOUSE),
            (self.sight.home == Some(group), &CAMERA_GROUP),
            (self.building.is(group, group_flag::ALWAYS_DRAW), &ALWAYS_DRAW),
        ];
        reasons.into_iter().filter(|&(applies, rule)| applies && self.building.on(rule)).map(|(_, rule)| rule).collect()
    }

    fn source(&self, group: usize, coat: &Coat<'_>, lamp: Lamp) -> Provenance {
        let number = coat.mesh.batch.material;
        let material = coat.material;
        let texture = material.textures[0].as_ref().map_or("no texture".to_owned(), ToString::to_string);
        Provenance {
            part: self.part(group, &format!("batch {}", coat.mesh.number)),
            material: format!("material {number}, {texture}, shader {}, light {lamp:?}", material.shader),
            rules: coat.rules.clone(),
            cull_rule: self.building.context().rules.get(&FRONT_FACES),
        }
    }

    fn doodads(
        &mut self,
        furniture: &Furniture<'_>,
        visible: &BTreeSet<usize>,
        mut triangles: usize,
    ) -> Result<Sorter> {
        let building = self.building;
        let view = self.view;
        let look = self.look;
        let mut sorter = Sorter::default();
        let mut draws = self.list.draws.len();
        for (number, is_sunlit) in furniture.with_unseen_sun(furniture.of(visible.iter().copied()), visible) {
            let doodad = &building.root.doodads[number];
            let (Some(posed), world_from_model) = (furniture.posed(doodad), doodad.world_from_model) else { continue };
            if !self
                .frustum
                .may_see(posed.reach.corners().map(|corner| world_from_model.transform_point3(corner)), Window::SCREEN)
            {
                continue;
            }
            triangles = limits::TRIANGLES.check(triangles + posed.stance.figure.cost())?;
            draws = limits::DRAWS.check(draws + posed.stance.figure.view.batches.len())?;
            let is_indoors = !is_sunlit && building.on(&DOODAD_LIGHT);
            let light = look.light.map(|sun| if is_indoors { indoor_light(doodad) } else { sun });
            let rules = Vec::from_iter(
                building.context().rules.get(&DOODAD_SETS).into_iter().chain(is_indoors.then_some(&DOODAD_LIGHT)),
            );
            let name = format!("doodad {number} `{}`, ", posed.stance.figure.stem);
            let around =
                Surroundings { view, look, world_from_model, light, haze: self.haze, name: &name, rules: &rules };
            sorter.add(&mut self.list, &posed.stance, &around);
        }
        Ok(sorter)
    }

    fn liquids(&mut self, visible: &BTreeSet<usize>) {
        let mut pourer = Pourer::default();
        for &group in visible.iter().filter(|_| self.building.context().settings.get(&LIQUIDS)) {
            let Some((mut draw, mode)) = pourer.pour(self.building, group, self.look, self.seconds, &mut self.list)
            else {
                continue;
            };
            draw.shading.fog =
                self.haze.map(|haze| haze.on(&self.list.meshes[draw.mesh].positions, &self.view.view_from_world, mode));
            self.list.draws.push(draw);
        }
    }

    /// Adds the portals and the walk as guides, and the groups that rules left out.
    fn explain(&mut self, visible: &BTreeSet<usize>) {
        let building = self.building;
        let guide = |kind| move |(from, to)| DebugLine { kind, from, to };
        let of_visible = visible
            .iter()
            .filter_map(|&group| building.header(group))
            .flat_map(|header| building.root.doorways(header));
        for portal in of_visible.map(|(link, _)| link.portal).collect::<BTreeSet<_>>() {
            self.list.debug_lines.extend(building.root.portals[portal].edges().map(guide(DebugLineKind::Portal)));
        }
        for &(_, window) in &self.sight.passed {
            let [a, b, c, d] = self.frustum.outline(window);
            self.list.debug_lines.extend([(a, b), (b, c), (c, d), (d, a)].map(guide(DebugLineKind::Scissor)));
        }
        let is_chosen = |&group: &usize| building.is_chosen(group);
        for index in
            building.all_groups().filter(|group| self.look.record_dropped && !visible.contains(group)).filter(is_chosen)
        {
            let Some(group) = building.group(index) else { continue };
            let shape = Mesh {
                positions: group.positions.as_slice().into(),
                triangles: group.triangles.as_slice().into(),
                ..Mesh::default()
            };
            self.bare(
                shape,
                self.part(index, "whole"),
                Some(if building.shows(index) { &PORTAL_CULLING } else { &ANTIPORTALS }),
            );
        }
    }
}
