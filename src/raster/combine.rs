//! The general shading path: several textures, an added colour, and fog.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::batch::PerBlock;
use super::lanes::Colours;
use super::shade::{Block, Blocks, tinted};
use crate::scene::{Combiner, CombinerOp, CombinerProgram, Mesh, NormalMapped, Shading};

#[simd]
pub fn combine<S: Simd>(
    simd: S,
    blocks: &Blocks<'_>,
    shape: &Mesh,
    shading: &Shading,
    texels: &[PerBlock<u32>; 4],
    out: &mut PerBlock<u32>,
) {
    let normals = shape.normals.as_deref().unwrap_or_default();
    for (i, (block, out)) in blocks.iter(simd).zip(out).enumerate() {
        let t0 = Colours::unpack(texels[0][i].load(simd));
        let t1 = Colours::unpack(texels[1][i].load(simd));
        let tint = block.tint(&shading.tint);
        let doubled = shading.modulate_2x;
        let mut colour = match &shading.combiner {
            Combiner::Single => tinted(t0, tint, doubled),
            Combiner::Multiply => tinted(t0.times(t1), tint, doubled),
            Combiner::Add => brightened(tinted(t0, tint, doubled), t1),
            Combiner::Program(formula) => {
                evaluate(simd, &block, formula, (tint, doubled), |layer| texels[usize::from(layer) % 4][i].load(simd))
            }
            Combiner::NormalMapped(surface) => {
                let t2 = Colours::unpack(texels[2][i].load(simd));
                let t3 = Colours::unpack(texels[3][i].load(simd));
                let team = Colours::splat(simd, [255; 4]).mix(Colours::splat(simd, surface.team), t2.alphas());
                let base = tinted(t0.times(team).with_alpha_of(t0), tint, doubled);
                brightened(
                    lit(&block, surface, normals, base, t1, t2),
                    t3.times(Colours::splat(simd, surface.emission)),
                )
            }
        };
        if let Some(added) = &shading.additive {
            colour = brightened(colour, block.colour(added));
        }
        if let Some(fog) = &shading.fog {
            colour = Colours::splat(simd, fog.colour).mix(colour, block.share(&fog.factors)).with_alpha_of(colour);
        }
        out.store(colour.pack());
    }
}

#[inline(always)]
fn evaluate<S: Simd>(
    simd: S,
    block: &Block<'_, S>,
    formula: &CombinerProgram,
    (tint, doubled): (Colours<S>, bool),
    texel: impl Fn(u8) -> u32x8<S>,
) -> Colours<S> {
    // A ring, so that a wrong formula gives a wrong colour and nothing worse.
    const DEPTH: usize = 8;
    let white = Colours::splat(simd, [255; 4]);
    let mut stack = [white; DEPTH];
    let mut top = 0;
    for step in formula.ops {
        let c = stack[top];
        let b = stack[(top + DEPTH - 1) % DEPTH];
        let a = stack[(top + DEPTH - 2) % DEPTH];
        let (taken, value) = match *step {
            CombinerOp::Texel(layer) => (0, Colours::unpack(texel(layer))),
            CombinerOp::Alpha(layer) => (0, Colours::unpack(texel(layer)).alphas()),
            CombinerOp::Weight => match &formula.weights {
                Some(weights) => (0, block.share(weights)),
                None => (0, white),
            },
            CombinerOp::Tint => (0, tint),
            CombinerOp::MultiplyTint => (1, tinted(c, tint, doubled)),
            CombinerOp::OneMinus => (1, c.inverse()),
            CombinerOp::Double => (1, (c + c).clamped()),
            CombinerOp::SplatAlpha => (1, c.alphas()),
            CombinerOp::Multiply => (2, b.times(c)),
            CombinerOp::Add => (2, (b + c).clamped()),
            CombinerOp::WithAlpha => (2, b.with_alpha_of(c)),
            CombinerOp::Mix => (3, a.mix(b, c)),
        };
        top = (top + DEPTH + 1 - taken) % DEPTH;
        stack[top] = value;
    }
    stack[top]
}

#[inline(always)]
fn brightened<S: Simd>(colour: Colours<S>, light: Colours<S>) -> Colours<S> {
    (colour + light).clamped().with_alpha_of(colour)
}

#[inline(always)]
fn lit<S: Simd>(
    block: &Block<'_, S>,
    surface: &NormalMapped,
    normals: &[Vec3],
    base: Colours<S>,
    normal_map: Colours<S>,
    occlusion: Colours<S>,
) -> Colours<S> {
    // The light's direction in each vertex's tangent frame interpolates like any attribute.
    let normals = block.corners(normals);
    let tangents = block.corners(&surface.tangents);
    let light = &surface.light;
    let towards = [0, 1, 2].map(|corner| {
        let normal = *normals[corner];
        let tangent = tangents[corner].truncate();
        let bitangent = normal.cross(tangent) * tangents[corner].w;
        Vec3::new(tangent.dot(light.direction), bitangent.dot(light.direction), normal.dot(light.direction))
    });
    let [lx, ly, lz] = unit_vectors(block, towards);
    let [red, green, ..] = normal_map.to_floats();
    let x = red * (2.0 / 255.0) - 1.0;
    let y = green * (2.0 / 255.0) - 1.0;
    let z = (-(x * x + y * y) + 1.0).max(0.0).sqrt();
    let facing = (x * lx + y * ly + z * lz).max(0.0);
    let open = occlusion.to_floats()[0] * (1.0 / 255.0);
    let mut channels = base.to_floats();
    for (i, channel) in channels.iter_mut().enumerate().take(3) {
        *channel = (*channel * (facing * light.diffuse[i] + light.ambient[i]) * open).min(255.0);
    }
    Colours::from_floats(channels)
}

/// Interpolates a direction and makes it unit length, or leaves it zero.
#[inline(always)]
pub fn unit_vectors<S: Simd>(block: &Block<'_, S>, [a, b, c]: [Vec3; 3]) -> [f32x8<S>; 3] {
    let x = block.interpolate(a.x, b.x, c.x);
    let y = block.interpolate(a.y, b.y, c.y);
    let z = block.interpolate(a.z, b.z, c.z);
    let length = (x * x + y * y + z * z).sqrt().max(f32::MIN_POSITIVE);
    [x / length, y / length, z / length]
}
