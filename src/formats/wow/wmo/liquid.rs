//! Water, lava and slime.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::building::Building;
use super::group::{Group, Liquid};
use super::root::{group_flag, root_flag};
use super::rules::LIQUID_TILES;
use crate::formats::wow::blend::Mode;
use crate::scene::{
    Combiner, CombinerOp, CombinerProgram, Draw, DrawList, DrawOptions, Filter, Mesh, Provenance, Shading,
    TextureStage, Tint, Wrap, rgba, unit_rgb,
};

const TILE: f32 = 25.0 / 6.0;
const DRY: u8 = 15;
const SHARED: u8 = 0x80;
const FRAMES: f32 = 30.0;
const LOOP_SECONDS: f32 = 1.25;

/// A name, the start of its textures' paths, and a colour for when they are missing.
const KINDS: [(&str, &str, [u8; 4]); 4] = [
    ("water", "river/lake_a", [46, 104, 128, 255]),
    ("ocean", "ocean/ocean_h", [24, 72, 112, 255]),
    ("lava", "lava/lava", [255, 110, 20, 255]),
    ("slime", "slime/slime", [96, 170, 40, 255]),
];

fn kind(building: &Building, group: &Group, liquid: &Liquid) -> usize {
    let id = match group.header.liquid {
        id if building.root.flags & root_flag::LIQUID_IDS != 0 => id,
        15 => 0,
        field => field.saturating_add(1),
    };
    let first_wet =
        liquid.tile_flags.iter().map(|flags| flags & 15).find(|&low| low != DRY).map_or(1, |low| u32::from(low) + 1);
    match if id == 0 { first_wet } else { id } {
        id @ 1..=20 if building.on(&LIQUID_TILES) => (id as usize - 1) & 3,
        _ => 0,
    }
}

fn position(liquid: &Liquid, vertex: usize) -> Vec3 {
    let across = liquid.tiles[0] + 1;
    (liquid.corner.truncate() + Vec2::new((vertex % across) as f32, (vertex / across) as f32) * TILE)
        .extend(liquid.vertices[vertex].1)
}

/// Draws the liquids of any number of groups.
#[derive(Default)]
pub struct Pourer {
    /// Two groups both hold a tile that lies across their portal, which must be blended only once.
    shared_tiles: BTreeSet<[i32; 3]>,
}

impl Pourer {
    /// Adds its shape, and returns its draw.
    pub fn pour(
        &mut self,
        building: &Building,
        index: usize,
        look: &DrawOptions,
        seconds: f32,
        list: &mut DrawList,
    ) -> Option<(Draw, Mode)> {
        let group = building.group(index)?;
        let assets = &building.context().assets;
        let liquid = group.liquid.as_ref()?;
        let kind = kind(building, group, liquid);
        let triangles = self.triangles(building, liquid);
        let (name, path, plain) = KINDS[kind];
        let is_water = kind < 2;
        let positions: Arc<[Vec3]> = (0..liquid.vertices.len()).map(|vertex| position(liquid, vertex)).collect();

        let frame = ((seconds / LOOP_SECONDS).fract() * FRAMES) as usize + 1;
        let file = [frame, 1].into_iter().find_map(|frame| assets.find(&format!("XTextures/{path}.{frame}.blp")));
        let coordinates = |(&([a, b, c, d], _), point): (&([u8; 4], f32), &Vec3)| {
            let stored = Vec2::new(i16::from_le_bytes([a, b]).into(), i16::from_le_bytes([c, d]).into()) / 256.0;
            if is_water { (*point - liquid.corner).truncate() * 0.24 } else { stored }
        };
        let layer =
            file.and_then(|file| building.context().ok_or_warn(assets.texture(&file))).map(|texture| TextureStage {
                texture,
                uvs: liquid.vertices.iter().zip(positions.iter()).map(coordinates).collect(),
                quad_warps: None,
                filter: look.filter.unwrap_or(Filter::Trilinear),
                wrap: [Wrap::Repeat; 2],
            });

        let mut shading =
            Shading { tint: Tint::Flat(if layer.is_some() { [255; 4] } else { plain }), ..Shading::default() };
        if is_water {
            let is_sunlit = building.is(index, group_flag::SUNLIT);
            let own = building
                .root
                .materials
                .get(liquid.material)
                .map(|material| material.tint)
                .filter(|tint| !is_sunlit && tint[..3] != [0; 3]);
            let colour = unit_rgb(own.unwrap_or(plain))
                * look.light.filter(|_| is_sunlit).map_or(Vec3::ONE, |sun| sun.irradiance(Vec3::Z).min(Vec3::ONE));
            shading.tint = Tint::PerVertex(
                liquid
                    .vertices
                    .iter()
                    .map(|(data, _)| rgba(colour, 0.55 + 0.35 * f32::from(data[0]) / 255.0))
                    .collect(),
            );
            if layer.is_some() {
                use CombinerOp::*;
                let steps = &[Tint, Texel(0), Add, Alpha(0), Weight, Multiply, Add, Tint, WithAlpha];
                shading.combiner = Combiner::Program(CombinerProgram {
                    ops: steps,
                    weights: Some(vec![0.25; positions.len()].into()),
                });
            }
        }
        shading.stages.extend(layer);
        let rules = building.context().rules.get(&LIQUID_TILES).into_iter().collect();
        let source = Arc::new(Provenance {
            part: format!("group {index}, liquid"),
            material: name.to_owned(),
            rules,
            cull_rule: None,
        });
        let mode = if is_water { Mode::Alpha } else { Mode::Opaque };
        let count = triangles.len();
        let normals = Some(vec![Vec3::Z; positions.len()].into());
        let shape = list.add_mesh(Mesh { positions, normals, triangles: triangles.into(), ..Mesh::default() });
        Some((
            Draw {
                mesh: shape,
                triangles: 0..count,
                state: mode.state(0),
                shading,
                provenance: source,
                ..Draw::default()
            },
            mode,
        ))
    }

    fn triangles(&mut self, building: &Building, liquid: &Liquid) -> Vec<[u32; 3]> {
        let [across, _] = liquid.tiles;
        let tile = |(tile, &flags): (usize, &u8)| {
            let first = tile + tile / across;
            let is_wet = flags & 15 != DRY || !building.on(&LIQUID_TILES);
            let is_new = || {
                flags & SHARED == 0
                    || self.shared_tiles.insert((position(liquid, first) * 4.0).round().as_ivec3().into())
            };
            let [a, b, c, d] = [first, first + 1, first + across + 2, first + across + 1].map(|vertex| vertex as u32);
            is_wet.then(is_new)?.then_some([[a, b, c], [a, c, d]])
        };
        liquid.tile_flags.iter().enumerate().filter_map(tile).flatten().collect()
    }
}
