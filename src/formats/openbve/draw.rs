//! Lights the shown parts, and lists their groups in OpenBVE's three passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::TRANSPARENCY;
use super::groups::{Group, Prepared};
use super::model::Scenery;
use super::part::Effect;
use super::rules::*;
use super::world::Shown;
use crate::common::lighting::{Reflectance, light_vertices_into};
use crate::scene::{
    AlphaClass, AlphaTest, AlphaWrite, Blend, Cull, Depth, Draw, DrawList, DrawOptions, Filter, Light, Mesh, PassFlags,
    Provenance, RenderState, Rgba, Rule, Shading, Texture, TextureStage, Tint, View, Wrap, rgba, unit_rgb,
};

/// A group of a placed mesh, before a pass gives it a state.
struct Item {
    day: Draw,
    night: Option<Draw>,
    /// The least opaque of its textures.
    alpha: AlphaClass,
    /// By its material, whatever its textures are.
    is_translucent: bool,
    is_additive: bool,
    distance: f32,
}

struct Lister<'a> {
    scenery: &'a Scenery,
    look: &'a DrawOptions,
    eye: Vec3,
    /// 0 by day and 1 in the dark.
    night: f32,
    /// Nothing but glows is there to see, so they do not fade.
    shows_glows: bool,
    list: DrawList,
}

pub fn draw(scenery: &Scenery, shown: &[Shown<'_>], view: &View, look: &DrawOptions) -> DrawList {
    let on = |rule| scenery.context.rules.is_on(rule);
    let night = look
        .light
        .filter(|_| on(&NIGHT))
        .map_or(0.0, |light| 1.0 - ((light.ambient.element_sum() * 255.0).round() / 480.0).min(1.0));
    let mut groups = shown.iter().filter_map(Shown::mesh).flat_map(|mesh| &mesh.groups);
    let shows_glows = look.is_fitted && groups.all(|group| group.material.glow.is_some());
    let mut lister = Lister { scenery, look, eye: view.eye(), night, shows_glows, list: DrawList::default() };
    let is_quick = scenery.context.settings.get(&TRANSPARENCY);

    let mut translucent = Vec::new();
    for shown in in_order_of_showing(shown) {
        let is_opaque = |item: &Item| {
            !item.is_translucent && (item.alpha == AlphaClass::Opaque || is_quick && item.alpha == AlphaClass::CutOut)
        };
        let (mut opaque, others): (Vec<_>, Vec<_>) = lister.items(shown).into_iter().partition(is_opaque);
        if on(&EARLIER_WINS) {
            opaque.reverse();
        }
        for item in &opaque {
            let alpha_test =
                if item.alpha == AlphaClass::Opaque { AlphaTest::ALWAYS } else { AlphaTest::at_least(230) };
            lister.add(item, RenderState { alpha_test, ..RenderState::default() });
        }
        translucent.extend(others);
    }
    translucent.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    let is_split = |item: &Item| !item.is_translucent && !is_quick && on(&ALPHA_PASSES);
    for item in translucent.iter().filter(|item| is_split(item)) {
        lister.add(item, RenderState { alpha_test: AlphaTest::at_least(255), ..RenderState::default() });
    }
    for item in &translucent {
        let (blend, coverage) =
            if item.is_additive { (Blend::ADD, AlphaWrite::Keep) } else { (Blend::OVER, AlphaWrite::Over) };
        let alpha_test = AlphaTest { min: 1, max: if is_split(item) { 254 } else { 255 } };
        lister.add(
            item,
            RenderState { depth: Depth::Test, alpha_test, blend, alpha_write: coverage, ..RenderState::default() },
        );
    }
    lister.list
}

/// Fixed parts come before moving ones. A mesh's later instances go before its first.
fn in_order_of_showing<'a, 'w>(shown: &'a [Shown<'w>]) -> Vec<&'a Shown<'w>> {
    let mut ordered = Vec::from_iter(shown.iter().filter(|shown| shown.mesh().is_some()));
    let mut first_of = BTreeMap::new();
    ordered.sort_by_key(|shown| shown.instance.part.motion.is_some());
    let mut ranked: Vec<_> = (0..)
        .zip(ordered)
        .map(|(number, shown)| {
            (*first_of.entry(shown.mesh().map(std::ptr::from_ref)).or_insert(number), -number, shown)
        })
        .collect();
    ranked.sort_by_key(|&(first, later, _): &(i32, i32, _)| (first, later));
    ranked.into_iter().map(|(.., shown)| shown).collect()
}

impl Lister<'_> {
    fn on(&self, rule: &Rule) -> bool {
        self.scenery.context.rules.is_on(rule)
    }

    /// The night texture follows at once, blended, and writes depth as the pass does.
    fn add(&mut self, item: &Item, state: RenderState) {
        let state = RenderState { cull: item.day.state.cull, ..state };
        self.list.draws.push(Draw { state, ..item.day.clone() });
        let (blend, coverage) =
            if item.is_additive { (Blend::ADD, AlphaWrite::Keep) } else { (Blend::OVER, AlphaWrite::Over) };
        let state = RenderState { alpha_test: AlphaTest::at_least(1), blend, alpha_write: coverage, ..state };
        self.list.draws.extend(item.night.iter().map(|night| Draw { state, ..night.clone() }));
    }

    fn items(&mut self, shown: &Shown<'_>) -> Vec<Item> {
        let Some(mesh) = shown.mesh() else { return Vec::new() };
        let world_from_mesh = shown.world_from_mesh();
        let shape = self.list.add_mesh(Mesh { world_from_mesh, ..mesh.shape.clone() });
        let world_from_turned = shown.instance.world_from_object.matrix3 * shown.attitude.rotation;
        let light = self.look.light.map(|light| Light {
            direction: (world_from_turned.transpose() * light.direction.as_dvec3()).as_vec3(),
            ..light
        });
        let [day_tint, night_tint] = self.tints(mesh, &world_from_mesh, light);
        let shift = shown.attitude.texture_shift.as_vec2();
        let coordinates = if shift == glam::Vec2::ZERO {
            Arc::clone(&mesh.coordinates)
        } else {
            mesh.coordinates.iter().map(|&own| own + shift).collect()
        };
        let forced = shown
            .instance
            .part
            .motion
            .as_ref()
            .filter(|_| self.on(&TEXTURE_SHIFT))
            .map_or([false; 2], |motion| motion.shifted_axes());
        // For .x and .obj, the program forces both axes or neither.
        let forced = if mesh.wraps_by_material { [forced == [true; 2]; 2] } else { forced };

        let item = |group: &Group| {
            let material = &group.material;
            let [day, night] = self.textures(group);
            let wrap = [0, 1].map(|axis| {
                if group.repeats[axis] || forced[axis] || !self.on(&AUTOMATIC_WRAP) {
                    Wrap::Repeat
                } else {
                    Wrap::Clamp
                }
            });
            let layer = |texture: &Arc<Texture>| TextureStage {
                texture: Arc::clone(texture),
                uvs: Arc::clone(&coordinates),
                quad_warps: None,
                filter: self.look.filter.unwrap_or(Filter::Trilinear),
                wrap,
            };
            let is_additive = material.is_additive && self.on(&ADDITIVE);
            let is_translucent = material.colour[3] < 255 || is_additive || material.glow.is_some();
            let alpha = day.iter().chain(&night).map(|texture| texture.alpha()).max().unwrap_or(AlphaClass::Opaque);
            let source = if self.look.explain {
                Arc::new(self.source(shown, mesh, group, is_translucent || alpha != AlphaClass::Opaque))
            } else {
                Arc::default()
            };
            let draw = |texture: Option<&Arc<Texture>>, tint: &Arc<[Rgba]>| Draw {
                mesh: shape,
                triangles: group.triangles.clone(),
                state: RenderState {
                    cull: if group.is_two_sided || !self.on(&FRONT_FACES) {
                        Cull::None
                    } else {
                        Cull::CounterClockwise
                    },
                    ..RenderState::default()
                },
                shading: Shading {
                    stages: texture.map(layer).into_iter().collect(),
                    tint: Tint::PerVertex(Arc::clone(tint)),
                    ..Shading::default()
                },
                pass_flags: PassFlags { team: false, glow: is_additive || material.glow.is_some() },
                provenance: Arc::clone(&source),
            };
            let night = night.filter(|_| self.night > 0.0).map(|texture| draw(Some(&texture), &night_tint));
            Item {
                day: draw(day.as_ref(), &day_tint),
                night,
                alpha,
                is_translucent,
                is_additive,
                distance: self.distance(group, &world_from_mesh),
            }
        };
        mesh.groups.iter().map(item).collect()
    }

    /// The day texture, and the night one if it is another.
    fn textures(&self, group: &Group) -> [Option<Arc<Texture>>; 2] {
        let material = &group.material;
        let scenery = self.scenery;
        let pictures = [material.day, material.night.filter(|_| has_night_texture(group))];
        pictures.map(|picture| {
            scenery.pictures.texture(&scenery.context, picture?, material.key.filter(|_| self.on(&COLOUR_KEY)))
        })
    }

    fn distance(&self, group: &Group, world_from_mesh: &Mat4) -> f32 {
        let [a, b, c] = group.first_corners.map(|corner| world_from_mesh.transform_point3(corner).as_dvec3());
        if self.on(&PLANE_SORT) {
            (b - a).cross(c - a).normalize_or_zero().dot(a - self.eye.as_dvec3()).abs() as f32
        } else {
            world_from_mesh.transform_point3(group.bounds.centre()).distance(self.eye)
        }
    }

    fn glow(&self, group: &Group, world_from_mesh: &Mat4) -> f32 {
        let Some((half, exponent)) = group.material.glow.filter(|_| self.on(&GLOW) && !self.shows_glows) else {
            return 1.0;
        };
        let squared = f32::from(half) * f32::from(half)
            / world_from_mesh.transform_point3(group.first_corners[0]).distance_squared(self.eye);
        1.0 / (1.0 + if exponent == 2 { squared } else { squared * squared })
    }

    /// Each vertex's colour for the day texture, and for the night one.
    fn tints(&self, mesh: &Prepared, world_from_mesh: &Mat4, light: Option<Light>) -> [Arc<[Rgba]>; 2] {
        let light = light.unwrap_or(Light { direction: Vec3::Y, ambient: Vec3::ONE, diffuse: Vec3::ZERO });
        let mut day: Arc<[Rgba]> = mesh.colours.iter().copied().collect();
        let lit = Arc::make_mut(&mut day);
        for group in &mesh.groups {
            let material = &group.material;
            let range = || group.vertices.clone();
            let emissive = material.emissive.filter(|_| self.on(&EMISSIVE));
            let surface = Reflectance {
                colours: &mesh.colours[range()],
                emissive: emissive.map_or(Vec3::ZERO, |[r, g, b]| unit_rgb([r, g, b, 0])),
            };
            light_vertices_into(&mesh.normals[range()], &light, &surface, &mut lit[range()]);
            let shines = emissive.is_some() || material.is_additive || has_night_texture(group);
            scale(
                &mut lit[range()],
                if shines { 1.0 } else { 1.0 - 0.7 * self.night },
                self.glow(group, world_from_mesh),
            );
        }
        for (colour, &own) in lit.iter_mut().zip(mesh.vertex_colours.iter().flatten()) {
            *colour = rgba(unit_rgb(*colour) * unit_rgb(own), f32::from(colour[3]) / 255.0);
        }
        let mut night = Arc::clone(&day);
        for group in mesh.groups.iter().filter(|group| self.night > 0.0 && has_night_texture(group)) {
            scale(&mut Arc::make_mut(&mut night)[group.vertices.clone()], 1.0, self.night);
            scale(
                &mut Arc::make_mut(&mut day)[group.vertices.clone()],
                1.0,
                if group.material.cross_fades { 1.0 - self.night } else { 1.0 },
            );
        }
        [day, night]
    }

    fn source(&self, shown: &Shown<'_>, mesh: &Prepared, group: &Group, is_sorted: bool) -> Provenance {
        let material = &group.material;
        let motion = shown.instance.part.motion.as_deref();
        let does = |is_it: fn(&Effect) -> bool| {
            motion.is_some_and(|motion| motion.functions.iter().any(|(effect, _)| is_it(effect)))
        };
        let applied = [
            (material.emissive.is_some(), &EMISSIVE),
            (material.key.is_some() && material.day.is_some(), &COLOUR_KEY),
            (material.day.is_some() && group.repeats != [true; 2], &AUTOMATIC_WRAP),
            (self.night > 0.0, &NIGHT),
            (material.is_additive, &ADDITIVE),
            (material.glow.is_some(), &GLOW),
            (is_sorted, &ALPHA_PASSES),
            (is_sorted, &PLANE_SORT),
            (does(|effect| matches!(effect, Effect::State)), &STATES),
            (does(|effect| matches!(effect, Effect::Rotate(..))), &TRANSFORM_ORDER),
            (does(|effect| matches!(effect, Effect::Rotate(_, Some(_)))), &DAMPING),
            (does(|effect| matches!(effect, Effect::ShiftTexture(_))), &TEXTURE_SHIFT),
            (motion.is_some_and(|motion| motion.refresh_seconds > 0.0), &REFRESH_RATE),
        ];
        let [r, g, b, _] = material.colour;
        let place = self
            .scenery
            .world
            .ride
            .as_ref()
            .map(|_| format!(" at {} m", shown.instance.track_position))
            .unwrap_or_default();
        Provenance {
            part: format!("object {}{place}", mesh.file.name()),
            material: material.day.map_or(format!("colour {r},{g},{b}"), |picture| {
                format!("texture {}", self.scenery.pictures.name(picture))
            }),
            rules: applied
                .into_iter()
                .filter(|&(applies, rule)| applies && self.on(rule))
                .map(|(_, rule)| rule)
                .collect(),
            cull_rule: self.scenery.context.rules.get(&FRONT_FACES),
        }
    }
}

fn has_night_texture(group: &Group) -> bool {
    group.material.night.is_some() && group.material.night != group.material.day
}

fn scale(colours: &mut [Rgba], brightness: f32, opacity: f32) {
    if (brightness, opacity) != (1.0, 1.0) {
        colours
            .iter_mut()
            .for_each(|colour| *colour = rgba(unit_rgb(*colour) * brightness, f32::from(colour[3]) / 255.0 * opacity));
    }
}
