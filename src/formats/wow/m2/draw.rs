//! Lists the batches of placed models.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::pose::Stance;
use super::rules::*;
use super::stages::Stages;
use super::view::Batch;
use crate::common::billboard::camera_axes;
use crate::common::lighting::{Reflectance, light_vertices};
use crate::formats::wow::blend::{MODERN_KEY, Mode, OLD_KEY};
use crate::formats::wow::haze::Haze;
use crate::scene::{
    Cull, Depth, Draw, DrawList, DrawOptions, Light, Mesh, PassFlags, Provenance, RenderState, Rgba, Rule, Shading,
    Tint, View, rgba, unit_rgb,
};

const UNLIT: u16 = 0x1;
const UNFOGGED: u16 = 0x2;
const TWO_SIDED: u16 = 0x4;
const NO_DEPTH_TEST: u16 = 0x8;
const NO_DEPTH_WRITE: u16 = 0x10;
const FULL: f32 = 0.99999;

/// Where a model stands.
pub struct Surroundings<'a> {
    pub view: &'a View,
    pub look: &'a DrawOptions,
    /// It turns, moves and scales evenly.
    pub world_from_model: Mat4,
    pub light: Option<Light>,
    pub haze: Option<Haze>,
    /// What comes before `section 3` in a part's name.
    pub name: &'a str,
    /// Those of the building that placed it.
    pub rules: &'a [&'static Rule],
}

/// Holds back the blended batches of any number of models, to be drawn after all that is solid.
#[derive(Default)]
pub struct Sorter(Vec<((f32, i8, u16), Draw)>);

impl Sorter {
    pub fn add(&mut self, list: &mut DrawList, stance: &Stance<'_>, around: &Surroundings<'_>) {
        let figure = stance.figure;
        let view_from_model = around.view.view_from_world * around.world_from_model;
        let vertices = stance.vertices(camera_axes(&view_from_model));
        let shape = list.add_mesh(Mesh {
            world_from_mesh: around.world_from_model,
            positions: Arc::clone(&vertices.positions),
            normals: Some(Arc::clone(&vertices.normals)),
            triangles: Arc::clone(&figure.triangles),
            faces: None,
        });
        let lit = around.light.map(|light| {
            let towards = around.world_from_model.transpose().transform_vector3(light.direction).normalize_or_zero();
            light_vertices(&vertices.normals, &Light { direction: towards, ..light }, &Reflectance::default())
        });
        for batch in &figure.view.batches {
            let Some(section) = figure.view.sections.get(batch.section) else { continue };
            let filter = around.look.filter.unwrap_or(stance.material(batch).1.filter());
            let mut stages = Stages {
                stance,
                batch,
                vertices: &vertices,
                view_from_model: &view_from_model,
                filter,
                rules: around.rules.to_vec(),
            };
            let bare = Draw { mesh: shape, triangles: section.triangles.clone(), ..Draw::default() };
            let (draw, mode) = match stance.tint(batch) {
                Ok(tint) => painted(&mut stages, bare, tint, lit.as_ref(), around.haze),
                Err(rule) => {
                    stages.rules = vec![rule];
                    list.dropped
                        .extend(around.look.explain.then(|| Draw { provenance: source(stages, around), ..bare }));
                    continue;
                }
            };
            let is_sorted = stages.obeys(&DRAW_ORDER, !mode.is_solid());
            let draw = Draw { provenance: source(stages, around), ..draw };
            if is_sorted {
                self.0.push(((view_from_model.transform_point3(section.centre).z, batch.priority, batch.layer), draw));
            } else {
                list.draws.push(draw);
            }
        }
    }

    pub fn finish(mut self, list: &mut DrawList) {
        self.0.sort_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        list.draws.extend(self.0.into_iter().map(|(_, draw)| draw));
    }
}

fn source(stages: Stages<'_>, around: &Surroundings<'_>) -> Arc<Provenance> {
    if !around.look.explain {
        return Arc::default();
    }
    let stance = stages.stance;
    let batch: &Batch = stages.batch;
    let texture = stages.slot(0).map_or("no texture", |slot| &stance.figure.skins[slot].name);
    Arc::new(Provenance {
        part: format!("{}section {}", around.name, batch.section),
        material: format!("{texture}, blend mode {:?}", stance.material(batch).1),
        rules: stages.rules,
        cull_rule: Some(&MATERIAL_FLAGS),
    })
}

fn painted(
    stages: &mut Stages<'_>,
    bare: Draw,
    (colour, alpha): (Vec3, f32),
    lit: Option<&Arc<[Rgba]>>,
    haze: Option<Haze>,
) -> (Draw, Mode) {
    let stance = stages.stance;
    let (flags, own_mode) = stance.material(stages.batch);
    let flags = if stages.obeys(&MATERIAL_FLAGS, flags & 0x1f != 0) { flags } else { 0 };
    stages.obeys(&BLEND_MODES, !own_mode.is_solid());
    stages.obeys(&BATCH_COLOUR, (colour, alpha) != (Vec3::ONE, 1.0));
    stages.obeys(&STAND_POSE, stance.is_posed);
    stages.obeys(&BILLBOARDS, stance.has_billboards());

    let key = (f32::from(if stance.clock.version > 264 { MODERN_KEY } else { OLD_KEY }) * alpha) as u8;
    let mode = if own_mode.is_solid() && alpha < FULL { Mode::Alpha } else { own_mode };
    let alpha_test = if own_mode == Mode::AddWithoutAlpha { Mode::Add } else { own_mode }.state(key).alpha_test;
    let depth = match flags {
        _ if flags & NO_DEPTH_TEST != 0 => Depth::Off,
        _ if flags & NO_DEPTH_WRITE != 0 => Depth::Test,
        _ => Depth::TestAndWrite,
    };
    let cull = if flags & TWO_SIDED != 0 { Cull::None } else { Cull::Clockwise };

    let tint = match (mode, lit.filter(|_| flags & UNLIT == 0)) {
        (Mode::Modulate, _) => Tint::Flat(rgba(Vec3::ONE, alpha)),
        (Mode::ModulateTwice, _) => Tint::Flat(rgba(Vec3::splat(0.5), alpha)),
        (_, None) => Tint::Flat(rgba(colour, alpha)),
        (_, Some(lit)) if (colour, alpha) == (Vec3::ONE, 1.0) => Tint::PerVertex(Arc::clone(lit)),
        (_, Some(lit)) => Tint::PerVertex(lit.iter().map(|&own| rgba(unit_rgb(own) * colour, alpha)).collect()),
    };
    // Where nothing reads the alpha, the plain product is as good and faster.
    let (layers, combiner) = stages.build(own_mode, own_mode != Mode::Opaque || mode == Mode::Opaque);
    let fog = haze
        .filter(|_| flags & UNFOGGED == 0)
        .map(|haze| haze.on(&stages.vertices.positions, stages.view_from_model, mode));
    let draw = Draw {
        state: RenderState { cull, depth, alpha_test, ..mode.state(key) },
        shading: Shading { stages: layers, combiner, tint, fog, ..Shading::default() },
        pass_flags: PassFlags { team: false, glow: mode.adds_light() },
        ..bare
    };
    (draw, mode)
}
