//! The general shading path: several textures, an additive colour, and fog.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::batch::PerBlock;
use super::interpolate::{Block, Blocks};
use super::lanes::{Colours, duplicate_halves, round, saturate};
use super::shade::apply_tint;
use crate::scene::{
    Combiner, CombinerOp, CombinerProgram, DistanceFog, FogFactors, Mesh, NormalMapped, Reflective, Shading, WHITE,
};

/// Combines the sampled `texels` of each stage into one colour per pixel.
#[simd]
pub fn combine<S: Simd>(
    simd: S,
    blocks: &Blocks<'_>,
    mesh: &Mesh,
    shading: &Shading,
    texels: &[PerBlock<u32>; Shading::MAX_STAGES],
    out: &mut PerBlock<u32>,
) {
    let normals = mesh.normals.as_deref().unwrap_or_default();
    for (i, (block, out)) in blocks.iter(simd).zip(out).enumerate() {
        let t0 = Colours::unpack(texels[0][i].load(simd));
        let t1 = Colours::unpack(texels[1][i].load(simd));
        let tint = block.tint(&shading.tint);
        let modulate_2x = shading.modulate_2x;
        let mut colour = match &shading.combiner {
            Combiner::Single => apply_tint(t0, tint, modulate_2x),
            Combiner::Multiply => apply_tint(t0.modulate(t1), tint, modulate_2x),
            Combiner::Add => add_rgb(apply_tint(t0, tint, modulate_2x), t1),
            Combiner::Program(program) => {
                let texel = |stage| texels[usize::from(stage) % Shading::MAX_STAGES][i].load(simd);
                run_program(simd, &block, program, tint, modulate_2x, texel)
            }
            Combiner::NormalMapped(material) => {
                let t2 = Colours::unpack(texels[2][i].load(simd));
                let t3 = Colours::unpack(texels[3][i].load(simd));
                let team = Colours::splat(simd, WHITE).mix(Colours::splat(simd, material.team), t2.splat_alpha());
                let base = apply_tint(t0.modulate(team).with_alpha_of(t0), tint, modulate_2x);
                let lit = light_normal_mapped(&block, material, normals, base, t1, t2);
                add_rgb(lit, t3.modulate(Colours::splat(simd, material.emission)))
            }
            Combiner::Reflective(material) => {
                let base = t0.mix(Colours::splat(simd, material.team), t0.splat_alpha());
                light_reflective(&block, material, normals, apply_tint(base, tint, modulate_2x), t1)
            }
        };
        if let Some(additive) = &shading.additive {
            colour = add_rgb(colour, block.colour(additive));
        }
        if let Some(fog) = &shading.fog {
            let factor = match &fog.factors {
                FogFactors::PerVertex(factors) => block.factor(factors),
                FogFactors::ByDistance(by_distance) => fog_by_distance(&block, by_distance, &mesh.positions),
            };
            colour = Colours::splat(simd, fog.colour).mix(colour, factor).with_alpha_of(colour);
        }
        out.store(colour.pack());
    }
}

/// Runs a combiner program for one block. `texel` returns the texels of a stage.
#[inline(always)]
fn run_program<S: Simd>(
    simd: S,
    block: &Block<'_, S>,
    program: &CombinerProgram,
    tint: Colours<S>,
    modulate_2x: bool,
    texel: impl Fn(u8) -> u32x8<S>,
) -> Colours<S> {
    // The stack wraps around, so a faulty program gives a wrong colour and nothing worse.
    const STACK_SIZE: usize = 8;
    let white = Colours::splat(simd, WHITE);
    let mut stack = [white; STACK_SIZE];
    let mut top = 0;
    for op in program.ops.iter() {
        let c = stack[top];
        let b = stack[(top + STACK_SIZE - 1) % STACK_SIZE];
        let a = stack[(top + STACK_SIZE - 2) % STACK_SIZE];
        let (popped, value) = match *op {
            CombinerOp::Texel(stage) => (0, Colours::unpack(texel(stage))),
            CombinerOp::Alpha(stage) => (0, Colours::unpack(texel(stage)).splat_alpha()),
            CombinerOp::Weight(set) => match program.weights.get(usize::from(set)) {
                Some(weights) => (0, block.factor(weights)),
                None => (0, white),
            },
            CombinerOp::Constant(value) => (0, Colours::splat(simd, [value; 4])),
            CombinerOp::Tint => (0, tint),
            CombinerOp::MultiplyTint => (1, apply_tint(c, tint, modulate_2x)),
            CombinerOp::OneMinus => (1, c.one_minus()),
            CombinerOp::Double => (1, (c + c).clamped()),
            CombinerOp::SplatAlpha => (1, c.splat_alpha()),
            CombinerOp::Luma => {
                let [red, green, blue, _] = c.to_floats();
                (1, Colours::from_floats([red * 0.3 + green * 0.59 + blue * 0.11; 4]))
            }
            CombinerOp::Multiply => (2, b.modulate(c)),
            CombinerOp::Add => (2, (b + c).clamped()),
            CombinerOp::WithAlpha => (2, b.with_alpha_of(c)),
            CombinerOp::Mix => (3, a.mix(b, c)),
        };
        top = (top + STACK_SIZE + 1 - popped) % STACK_SIZE;
        stack[top] = value;
    }
    stack[top]
}

#[inline(always)]
fn fog_by_distance<S: Simd>(block: &Block<'_, S>, fog: &DistanceFog, positions: &[Vec3]) -> Colours<S> {
    let [a, b, c] = block.fetch(positions).map(|&position| fog.eye_from_mesh.transform_point3(position));
    let x = block.interpolate(a.x, b.x, c.x);
    let y = block.interpolate(a.y, b.y, c.y);
    let z = block.interpolate(a.z, b.z, c.z);
    let factor = (-(x * x + y * y + z * z).sqrt() + fog.end) / (fog.end - fog.start).max(f32::MIN_POSITIVE);
    Colours::grey(duplicate_halves(round(saturate(factor) * 255.0)))
}

/// Adds `light` to the red, green and blue of `colour`, and clamps the sums.
#[inline(always)]
fn add_rgb<S: Simd>(colour: Colours<S>, light: Colours<S>) -> Colours<S> {
    (colour + light).clamped().with_alpha_of(colour)
}

/// Lights `base` per pixel, with a tangent-space normal map and an occlusion map.
#[inline(always)]
fn light_normal_mapped<S: Simd>(
    block: &Block<'_, S>,
    material: &NormalMapped,
    normals: &[Vec3],
    base: Colours<S>,
    normal_map: Colours<S>,
    occlusion: Colours<S>,
) -> Colours<S> {
    // The light's direction in each vertex's tangent frame interpolates like any attribute.
    let normals = block.fetch(normals);
    let tangents = block.fetch(&material.tangents);
    let light = &material.light;
    let to_light = [0, 1, 2].map(|vertex| {
        let normal = *normals[vertex];
        let tangent = tangents[vertex].truncate();
        let bitangent = normal.cross(tangent) * tangents[vertex].w;
        Vec3::new(tangent.dot(light.direction), bitangent.dot(light.direction), normal.dot(light.direction))
    });
    let [lx, ly, lz] = interpolate_direction(block, to_light);
    let [red, green, ..] = normal_map.to_floats();
    let x = red * (2.0 / 255.0) - 1.0;
    let y = green * (2.0 / 255.0) - 1.0;
    let z = (-(x * x + y * y) + 1.0).max(0.0).sqrt();
    let n_dot_l = (x * lx + y * ly + z * lz).max(0.0);
    let visibility = occlusion.to_floats()[0] * (1.0 / 255.0);
    let mut channels = base.to_floats();
    for (i, channel) in channels.iter_mut().enumerate().take(3) {
        *channel = (*channel * (n_dot_l * light.diffuse[i] + light.ambient[i]) * visibility).min(255.0);
    }
    Colours::from_floats(channels)
}

/// Lights `base` per pixel, with a map that has glow in red and reflectivity in green. The alpha is the map's.
#[inline(always)]
fn light_reflective<S: Simd>(
    block: &Block<'_, S>,
    material: &Reflective,
    normals: &[Vec3],
    base: Colours<S>,
    map: Colours<S>,
) -> Colours<S> {
    let [x, y, z] = interpolate_direction(block, block.fetch(normals).map(|&normal| normal));
    let light = &material.light;
    let n_dot_l = (x * light.direction.x + y * light.direction.y + z * light.direction.z).max(0.0);
    let [red, green, _, alpha] = map.to_floats();
    let glow = red * (1.0 / 255.0);
    let reflectivity = green * (1.0 / 255.0);
    let mut channels = base.to_floats();
    for (i, channel) in channels.iter_mut().enumerate().take(3) {
        let direct = n_dot_l * light.diffuse[i] + light.ambient[i];
        *channel *= direct + (-direct + material.environment[i]) * reflectivity + glow;
    }
    if let Some(highlight) = &material.highlight {
        let n_dot_h = (x * highlight.halfway.x + y * highlight.halfway.y + z * highlight.halfway.z).max(0.0);
        let strength = (power(n_dot_h, 250) + power(n_dot_h, 6) * 0.3).min(1.0) * green * 4.0;
        for (i, channel) in channels.iter_mut().enumerate().take(3) {
            *channel += strength * highlight.colour[i];
        }
    }
    Colours::from_floats([channels[0].min(255.0), channels[1].min(255.0), channels[2].min(255.0), alpha])
}

/// Raises to a power of at least 1 by squaring, which gives the same bits on every CPU.
#[inline(always)]
fn power<S: Simd>(base: f32x8<S>, exponent: u32) -> f32x8<S> {
    let mut result = base;
    for bit in (0..exponent.ilog2()).rev() {
        result *= result;
        if exponent >> bit & 1 != 0 {
            result *= base;
        }
    }
    result
}

/// Interpolates a direction and normalises it. A zero vector stays zero.
#[inline(always)]
pub fn interpolate_direction<S: Simd>(block: &Block<'_, S>, [a, b, c]: [Vec3; 3]) -> [f32x8<S>; 3] {
    let x = block.interpolate(a.x, b.x, c.x);
    let y = block.interpolate(a.y, b.y, c.y);
    let z = block.interpolate(a.z, b.z, c.z);
    let length = (x * x + y * y + z * z).sqrt().max(f32::MIN_POSITIVE);
    [x / length, y / length, z / length]
}
