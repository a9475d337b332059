//! Draws water, lava and slime.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::building::Building;
use super::group::{Group, Liquid, LiquidVertex};
use super::material::PLANAR_UV_SCALE;
use super::root::RootFlags;
use super::rules::LIQUID_TILES;
use crate::common::rule_log::RuleLog;
use crate::formats::wow::blend::BlendMode;
use crate::formats::wow::fog::FogParams;
use crate::scene::{
    Combiner, CombinerOp, CombinerProgram, Draw, DrawList, DrawOptions, Filter, Mesh, Rgba, Shading, TextureStage,
    Tint, View, WHITE, Wrap, rgba, unit_rgb,
};

/// The side of a tile, in yards.
const TILE_SIZE: f32 = 25.0 / 6.0;
/// The bits of a tile's flags that hold its type of liquid.
const TILE_TYPE_MASK: u8 = 0xf;
/// The type that means no liquid.
const DRY: u8 = 15;
/// The flag of a tile that the neighbouring group also has.
const TILE_SHARED: u8 = 0x80;

/// The number of frames in a liquid's animated texture.
const TEXTURE_FRAMES: f32 = 30.0;
const TEXTURE_LOOP_SECONDS: f32 = 1.25;

struct LiquidType {
    name: &'static str,
    /// The path of its textures below `XTextures`, without the frame number and extension.
    texture_path: &'static str,
    /// The colour of water, or of lava or slime whose texture is missing.
    colour: Rgba,
    /// The liquid is translucent and lit. Lava and slime are opaque and unlit.
    is_water: bool,
}

/// The basic types, in the order in which LiquidType ids cycle through them.
static LIQUID_TYPES: [LiquidType; 4] = [
    LiquidType { name: "water", texture_path: "river/lake_a", colour: [46, 104, 128, 255], is_water: true },
    LiquidType { name: "ocean", texture_path: "ocean/ocean_h", colour: [24, 72, 112, 255], is_water: true },
    LiquidType { name: "lava", texture_path: "lava/lava", colour: [255, 110, 20, 255], is_water: false },
    LiquidType { name: "slime", texture_path: "slime/slime", colour: [96, 170, 40, 255], is_water: false },
];

/// Returns the type of a group's liquid. Ids above 20 would need the game's database, and are taken as water.
fn liquid_type(building: &Building, group: &Group, liquid: &Liquid) -> &'static LiquidType {
    let stored_type = group.header.liquid_type;
    let mut id = if building.root.flags.contains(RootFlags::LIQUID_TYPE_IDS) {
        stored_type
    } else if stored_type == u32::from(DRY) {
        0
    } else {
        stored_type.saturating_add(1)
    };
    if id == 0 {
        let first_wet_type =
            liquid.tile_flags.iter().map(|flags| flags & TILE_TYPE_MASK).find(|&tile_type| tile_type != DRY);
        id = u32::from(first_wet_type.unwrap_or(0)) + 1;
    }
    let index = if id <= 20 && building.is_on(&LIQUID_TILES) { (id as usize - 1) % LIQUID_TYPES.len() } else { 0 };
    &LIQUID_TYPES[index]
}

fn vertex_position(liquid: &Liquid, vertex: usize) -> Vec3 {
    let row_length = liquid.tiles[0] + 1;
    let grid_position = Vec2::new((vertex % row_length) as f32, (vertex / row_length) as f32);
    (liquid.corner.truncate() + grid_position * TILE_SIZE).extend(liquid.vertices[vertex].height)
}

/// Builds the draws of the liquids in one view.
pub struct LiquidBuilder<'a> {
    pub building: &'a Building,
    pub view: &'a View,
    pub options: &'a DrawOptions,
    pub fog: Option<FogParams>,
    pub seconds: f32,
}

/// The rounded positions of the shared tiles added so far. Such a tile is in two groups, but must blend only once.
type SharedTiles = BTreeSet<[i32; 3]>;

impl LiquidBuilder<'_> {
    /// Adds the liquids of these groups.
    pub fn add(&self, groups: &BTreeSet<usize>, list: &mut DrawList) {
        let mut shared_tiles = SharedTiles::new();
        for &index in groups {
            if let Some(group) = self.building.group(index)
                && let Some(liquid) = &group.liquid
            {
                let triangles = self.triangles(liquid, &mut shared_tiles);
                self.add_liquid(index, liquid, liquid_type(self.building, group, liquid), triangles, list);
            }
        }
    }

    fn add_liquid(
        &self,
        group: usize,
        liquid: &Liquid,
        kind: &LiquidType,
        triangles: Vec<[u32; 3]>,
        list: &mut DrawList,
    ) {
        let positions: Arc<[Vec3]> = (0..liquid.vertices.len()).map(|vertex| vertex_position(liquid, vertex)).collect();
        let stage = self.texture_stage(liquid, kind, &positions);
        let mode = if kind.is_water { BlendMode::Alpha } else { BlendMode::Opaque };
        let mut shading = Shading::default();
        if kind.is_water {
            shading.tint = self.water_tint(group, liquid, kind);
            if stage.is_some() {
                shading.combiner = water_combiner(positions.len());
            }
        } else {
            shading.tint = Tint::Flat(if stage.is_some() { WHITE } else { kind.colour });
        }
        shading.stages = Vec::from_iter(stage);
        shading.fog = self.fog.map(|fog| fog.for_vertices(&positions, &self.view.view_from_world, mode));

        let mut rules = RuleLog::new(&self.building.context().rules);
        rules.apply(&LIQUID_TILES);
        let provenance = Arc::new(rules.into_provenance(format!("group {group}, liquid"), kind.name.to_owned(), None));
        let range = 0..triangles.len();
        let normals = Some(vec![Vec3::Z; positions.len()].into());
        let mesh = list.add_mesh(Mesh { positions, normals, triangles: triangles.into(), ..Mesh::default() });
        list.draws.push(Draw {
            mesh,
            triangles: range,
            state: mode.render_state(0),
            shading,
            provenance,
            ..Draw::default()
        });
    }

    /// Returns the current frame of a liquid's texture, or else its first frame, if either is found.
    fn texture_stage(&self, liquid: &Liquid, kind: &LiquidType, positions: &[Vec3]) -> Option<TextureStage> {
        let context = self.building.context();
        let find_frame = |frame: usize| context.assets.find(&format!("XTextures/{}.{frame}.blp", kind.texture_path));
        let frame = ((self.seconds / TEXTURE_LOOP_SECONDS).fract() * TEXTURE_FRAMES) as usize + 1;
        let file = find_frame(frame).or_else(|| find_frame(1))?;
        let texture = context.ok_or_warn(context.assets.texture(&file))?;
        let stored_uv = |&LiquidVertex { data: [u0, u1, v0, v1], .. }: &LiquidVertex| {
            Vec2::new(i16::from_le_bytes([u0, u1]).into(), i16::from_le_bytes([v0, v1]).into()) / 256.0
        };
        let uvs = if kind.is_water {
            positions.iter().map(|&position| (position - liquid.corner).truncate() * PLANAR_UV_SCALE).collect()
        } else {
            liquid.vertices.iter().map(stored_uv).collect()
        };
        let filter = self.options.filter.unwrap_or(Filter::Trilinear);
        Some(TextureStage { texture, uvs, quad_warps: None, filter, wrap: [Wrap::Repeat; 2] })
    }

    /// Returns the colour of water, which is more opaque where it is deeper.
    ///
    /// Outdoors the water is lit by the sun. Indoors it takes the tint of its material, unless that is black.
    fn water_tint(&self, group: usize, liquid: &Liquid, kind: &LiquidType) -> Tint {
        let mut colour = unit_rgb(kind.colour);
        if self.building.is_sunlit(group) {
            colour *= self.options.light.map_or(Vec3::ONE, |sun| sun.irradiance(Vec3::Z).min(Vec3::ONE));
        } else if let Some(material) = self.building.root.materials.get(liquid.material)
            && material.tint[..3] != [0; 3]
        {
            colour = unit_rgb(material.tint);
        }
        let alpha = |depth: u8| 0.55 + 0.35 * f32::from(depth) / 255.0;
        Tint::PerVertex(liquid.vertices.iter().map(|vertex| rgba(colour, alpha(vertex.data[0]))).collect())
    }

    /// Returns two triangles for each wet tile that has not been added already.
    fn triangles(&self, liquid: &Liquid, shared_tiles: &mut SharedTiles) -> Vec<[u32; 3]> {
        let [columns, _] = liquid.tiles;
        let skips_dry_tiles = self.building.is_on(&LIQUID_TILES);
        let mut triangles = Vec::new();
        for (tile, &flags) in liquid.tile_flags.iter().enumerate() {
            let first_vertex = tile + tile / columns;
            if skips_dry_tiles && flags & TILE_TYPE_MASK == DRY {
                continue;
            }
            let rounded_position = || (vertex_position(liquid, first_vertex) * 4.0).round().as_ivec3().into();
            if flags & TILE_SHARED != 0 && !shared_tiles.insert(rounded_position()) {
                continue;
            }
            let corner = first_vertex as u32;
            let next_row = (first_vertex + columns + 1) as u32;
            triangles.extend([[corner, corner + 1, next_row + 1], [corner, next_row + 1, next_row]]);
        }
        triangles
    }
}

/// Returns the combiner of textured water: `tint + t0 + t0.a / 4`, with the alpha of the tint.
fn water_combiner(vertex_count: usize) -> Combiner {
    use CombinerOp::*;
    let ops = &[Tint, Texel(0), Add, Alpha(0), Weight(0), Multiply, Add, Tint, WithAlpha];
    Combiner::Program(CombinerProgram { ops: ops[..].into(), weights: vec![vec![0.25; vertex_count].into()] })
}
