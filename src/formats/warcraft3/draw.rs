//! Lists the draws of a pose, in the order of the reference viewer.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::document::{self, Collision, FilterMode, Role, layer_flag};
use super::effects::{self, CARD_TRIANGLES, Cards};
use super::layers::{MaterialBuilder, emitter_skin};
use super::lights::{self, Lamp};
use super::pose::{INVISIBLE, Stance};
use super::rules::*;
use super::skeleton::{Facing, Placed};
use super::textures::Skin;
use crate::common::skinning::SkinnedVertices;
use crate::scene::{
    Bounds, Combiner, DebugLine, DebugLineKind, Draw, DrawList, DrawOptions, Light, Mesh, NormalMapped, PassFlags,
    Provenance, Rgba, Shading, Texture, Tint, View, rgba, unit_rgb,
};

/// Solid layers first; then by priority plane, with meshes by filter mode before the emitters.
type Rank = (bool, i32, bool, FilterMode);

struct Lister<'a> {
    stance: &'a Stance<'a>,
    view: &'a View,
    look: &'a DrawOptions,
    placed: Vec<Placed>,
    lamps: Vec<Lamp>,
    list: DrawList,
    ranked: Vec<(Rank, Draw)>,
}

pub fn draw(stance: &Stance<'_>, view: &View, look: &DrawOptions) -> DrawList {
    let figure = stance.playing.figure;
    let facing = Facing::of(view);
    let placed = stance.place(facing);
    let mut lister = Lister {
        stance,
        view,
        look,
        lamps: lights::lamps(stance, &placed),
        placed,
        list: DrawList::default(),
        ranked: Vec::new(),
    };
    (0..figure.meshes.len()).for_each(|geoset| lister.geoset(geoset));
    effects::all(stance, facing).into_iter().for_each(|cards| lister.effect(cards));
    if figure.switches.is_on(&DRAW_ORDER) {
        lister.ranked.sort_by_key(|(rank, _)| *rank);
    }
    let guides = if look.explain { lister.guides() } else { Vec::new() };
    DrawList { draws: lister.ranked.into_iter().map(|(_, draw)| draw).collect(), debug_lines: guides, ..lister.list }
}

fn times(colours: &[Rgba], tint: Vec3, alpha: f32) -> Tint {
    Tint::PerVertex(
        colours.iter().map(|&colour| rgba(unit_rgb(colour) * tint, f32::from(colour[3]) / 255.0 * alpha)).collect(),
    )
}

impl<'a> Lister<'a> {
    fn painter(&self, rules: &[&'static crate::scene::Rule]) -> MaterialBuilder<'a> {
        MaterialBuilder {
            figure: self.stance.playing.figure,
            clock: &self.stance.clock,
            look: self.look,
            rules: rules.to_vec(),
        }
    }

    fn finish(painter: MaterialBuilder<'_>, part: String, skin: Option<&Skin>, mode: FilterMode, draw: Draw) -> Draw {
        let mut rules = painter.rules;
        let cull_rule = painter.figure.switches.get(&FRONT_FACES);
        rules.sort_by_key(|rule| rule.id);
        rules.dedup();
        let material = format!("{}, filter mode {mode:?}", skin.map_or("no texture", |skin| &skin.name));
        let marks = PassFlags {
            team: skin.is_some_and(|skin| skin.is_team),
            glow: matches!(mode, FilterMode::Additive | FilterMode::AddAlpha),
        };
        Draw { pass_flags: marks, provenance: Arc::new(Provenance { part, material, rules, cull_rule }), ..draw }
    }

    /// Adds exactly one shape, so that shapes are numbered like geosets.
    fn geoset(&mut self, number: usize) {
        let stance = self.stance;
        let figure = self.stance.playing.figure;
        let geoset = &figure.document.geosets[number];
        let mesh = &figure.meshes[number];
        let tint = stance.tint(number);
        let Some(material) =
            figure.document.materials.get(geoset.material).filter(|_| tint.is_ok() || self.look.explain)
        else {
            self.list.add_mesh(Mesh::default());
            return;
        };
        let turned = mesh.faces_the_camera.then(|| mesh.skin(geoset, &self.placed));
        let vertices = turned.as_ref().unwrap_or_else(|| stance.skinned(number));
        let positions = Arc::clone(&vertices.positions);
        let normals = Some(Arc::clone(&vertices.normals));
        let triangles = Arc::clone(&mesh.triangles);
        let whole = Draw {
            mesh: self.list.add_mesh(Mesh { positions, normals, triangles, ..Mesh::default() }),
            triangles: 0..mesh.triangles.len(),
            ..Draw::default()
        };
        let mut lit = None;
        for (i, layer) in material.layers.iter().enumerate().filter(|(i, _)| *i == 0 || figure.switches.is_on(&LAYERS))
        {
            let mut painter = self.painter(&mesh.rules);
            let skin = painter.skin(layer.textures[0].as_ref());
            let alpha = layer.alpha.alpha(&stance.clock);
            let part = format!("geoset {number}");
            let (colour, alpha) = match tint {
                Ok((colour, own)) if alpha > INVISIBLE => (colour, own * alpha),
                hidden => {
                    painter.rules = vec![hidden.err().unwrap_or(&LAYERS)];
                    self.list.dropped.extend(
                        self.look.explain.then(|| Self::finish(painter, part, skin, layer.mode, whole.clone())),
                    );
                    continue;
                }
            };
            painter.obeys(&LAYERS, i > 0);
            painter.obeys(&DRAW_ORDER, material.priority != 0 && layer.mode >= FilterMode::Blend);
            painter.obeys(&GEOSET_ANIMATION, tint != Ok((Vec3::ONE, 1.0)));
            let stored = mesh.coordinate_sets.get(layer.coordinate_set).unwrap_or(&mesh.coordinate_sets[0]);
            let coordinates = painter.sphere_mapped(layer, vertices, self.view).unwrap_or_else(|| Arc::clone(stored));
            let coordinates = painter.animated(layer, coordinates);
            let base = painter.textured(skin, layer.mode, mesh.triangles.len() <= CARD_TRIANGLES, coordinates);
            let light = self.look.light.filter(|_| !painter.obeys(&UNSHADED, layer.flags & layer_flag::UNSHADED != 0));
            let mut shading =
                Shading { stages: vec![base], tint: Tint::Flat(rgba(colour, alpha)), ..Shading::default() };
            if painter.obeys(&HD_MATERIALS, layer.is_hd) {
                self.add_surface(&mut shading, &mut painter, layer, mesh.tangents(geoset, &self.placed), light);
            } else if let Some(light) = light {
                painter.obeys(&MODEL_LIGHTS, !self.lamps.is_empty());
                shading.tint = self.lit(&mut lit, vertices, &light, colour, alpha);
            }
            let state = painter.state(layer.mode, layer.flags);
            let is_blended = layer.mode >= FilterMode::Blend;
            let rank = if is_blended { (true, material.priority, false, layer.mode) } else { Rank::default() };
            self.ranked
                .push((rank, Self::finish(painter, part, skin, layer.mode, Draw { state, shading, ..whole.clone() })));
        }
    }

    /// The light is worked out once for all layers.
    fn lit(
        &self,
        kept: &mut Option<Arc<[Rgba]>>,
        vertices: &SkinnedVertices,
        light: &Light,
        colour: Vec3,
        alpha: f32,
    ) -> Tint {
        let lit = kept.get_or_insert_with(|| lights::on_vertices(vertices, light, &self.lamps));
        if (colour, alpha) == (Vec3::ONE, 1.0) { Tint::PerVertex(Arc::clone(lit)) } else { times(lit, colour, alpha) }
    }

    fn add_surface(
        &self,
        shading: &mut Shading,
        painter: &mut MaterialBuilder<'_>,
        layer: &document::Layer,
        tangents: Arc<[glam::Vec4]>,
        light: Option<Light>,
    ) {
        // A flat normal, no occlusion and no team, and no emission.
        const NEUTRAL: [Rgba; 3] = [[128, 128, 255, 255], [255, 255, 0, 0], [0, 0, 0, 255]];
        let coordinates: Arc<[Vec2]> = Arc::clone(&shading.stages[0].uvs);
        for (id, neutral) in layer.textures[1..].iter().zip(NEUTRAL) {
            let skin = painter.skin(id.as_ref());
            let texture = skin.and_then(|skin| skin.texture.clone()).unwrap_or_else(|| Texture::flat(neutral));
            shading.stages.push(painter.sampler(skin, texture, Arc::clone(&coordinates)));
        }
        let light = light.unwrap_or(Light { direction: Vec3::Z, ambient: Vec3::ONE, diffuse: Vec3::ZERO });
        let emission = rgba(Vec3::splat(layer.emissive_gain.number(&self.stance.clock)), 1.0);
        shading.combiner = Combiner::NormalMapped(Box::new(NormalMapped {
            tangents,
            light,
            team: painter.figure.skins.team,
            emission,
        }));
    }

    fn effect(&mut self, cards: Cards) {
        let figure = self.stance.playing.figure;
        let node = &figure.document.nodes[cards.node];
        let triangles = 0..cards.triangles.len();
        let coordinates = Arc::<[Vec2]>::from(cards.coordinates);
        let shape = self.list.add_mesh(Mesh {
            positions: cards.positions.into(),
            triangles: cards.triangles.into(),
            ..Mesh::default()
        });
        let add =
            |mut painter: MaterialBuilder<'_>, kind: &str, skin, (mode, flags), (priority, alpha), coordinates| {
                let shading = Shading {
                    stages: vec![painter.textured(skin, mode, true, coordinates)],
                    tint: times(&cards.colours, Vec3::ONE, alpha),
                    ..Shading::default()
                };
                let draw = Draw {
                    mesh: shape,
                    triangles: triangles.clone(),
                    state: painter.state(mode, flags | layer_flag::TWO_SIDED),
                    shading,
                    ..Draw::default()
                };
                (
                    (true, priority, true, FilterMode::None),
                    Self::finish(painter, format!("{kind} {}", node.name), skin, mode, draw),
                )
            };
        match &node.role {
            Role::Emitter(own) => {
                self.ranked.push(add(
                    self.painter(&[&PARTICLES]),
                    "emitter",
                    emitter_skin(figure, own),
                    (own.mode, 0),
                    (own.priority, 1.0),
                    coordinates,
                ));
            }
            Role::Ribbon(own) => {
                let Some(material) = figure.document.materials.get(own.material) else { return };
                for layer in &material.layers {
                    let mut painter = self.painter(&[&RIBBONS]);
                    let skin = painter.skin(layer.textures[0].as_ref());
                    let coordinates = painter.animated(layer, Arc::clone(&coordinates));
                    let alpha = layer.alpha.alpha(&self.stance.clock);
                    self.ranked.push(add(
                        painter,
                        "ribbon",
                        skin,
                        (layer.mode, layer.flags),
                        (material.priority, alpha),
                        coordinates,
                    ));
                }
            }
            _ => {}
        }
    }

    fn guides(&self) -> Vec<DebugLine> {
        let figure = self.stance.playing.figure;
        let joints: Vec<Mat4> = self
            .placed
            .iter()
            .zip(&figure.skeleton.pivots)
            .map(|(placed, &pivot)| placed.matrix * Mat4::from_translation(pivot))
            .collect();
        let mut guides = Vec::new();
        for (i, (node, bone)) in figure
            .document
            .nodes
            .iter()
            .zip(DebugLine::skeleton(figure.skeleton.parents.iter().copied(), &joints))
            .enumerate()
        {
            let lines = match node.role {
                Role::Bone => {
                    guides.push(bone);
                    continue;
                }
                Role::Attachment => {
                    guides.push(DebugLine { kind: DebugLineKind::Attachment, from: bone.to, ..bone });
                    continue;
                }
                Role::Collision(Collision::Box([a, b])) => Bounds { min: a.min(b), max: a.max(b) }.edges(),
                Role::Collision(Collision::Sphere(centre, radius)) => {
                    let on_circle = |axis: usize, step: u8| {
                        let turn = Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / 24.0) * radius;
                        centre + Vec3::AXES[axis] * turn.x + Vec3::AXES[(axis + 1) % 3] * turn.y
                    };
                    (0..3)
                        .flat_map(|axis| (0..24).map(move |step| [on_circle(axis, step), on_circle(axis, step + 1)]))
                        .collect()
                }
                _ => continue,
            };
            let lines = lines.into_iter().map(|line| line.map(|end| self.placed[i].matrix.transform_point3(end)));
            guides.extend(lines.map(|[from, to]| DebugLine { kind: DebugLineKind::Collision, from, to }));
        }
        guides
    }
}
