//! Tests of the rasterizer. Expected values come from arithmetic that shares no code with it.

mod coverage;
mod determinism;
mod pixels;

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use polykiln::internals::raster::*;
use polykiln::internals::scene::*;

const ALL_SAMPLES: [Samples; 3] = [Samples::One, Samples::Four, Samples::Sixteen];

fn target(width: usize, height: usize, samples: Samples) -> Target {
    Target::new(Size::new(width, height).unwrap(), samples)
}

/// Returns a view in which world x and y are pixels, with y down, and z is the depth.
fn pixel_view(target: &Target) -> View {
    let scale = Vec3::new(2.0 / target.size.width() as f32, -2.0 / target.size.height() as f32, 1.0);
    View {
        view_from_world: Mat4::IDENTITY,
        clip_from_view: Mat4::from_translation(Vec3::new(-1.0, 1.0, 0.0)) * Mat4::from_scale(scale),
    }
}

/// Returns a view from the origin down -z, 90 degrees wide and high, with no far plane.
fn perspective_view(near: f32) -> View {
    View {
        view_from_world: Mat4::IDENTITY,
        clip_from_view: Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::NEG_W, Vec4::Z * near),
    }
}

/// Adds a mesh and a flat-coloured draw of it.
fn add<'a>(list: &'a mut DrawList, positions: &[Vec3], triangles: &[[u32; 3]], colour: Rgba) -> &'a mut Draw {
    let mesh = list.add_mesh(Mesh { positions: positions.into(), triangles: triangles.into(), ..Mesh::default() });
    let shading = Shading { tint: Tint::Flat(colour), ..Shading::default() };
    list.draws.push(Draw { mesh, triangles: 0..triangles.len(), shading, ..Draw::default() });
    list.draws.last_mut().unwrap()
}

const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

fn add_rectangle(list: &mut DrawList, [left, top, right, bottom]: [f32; 4], depth: f32, colour: Rgba) -> &mut Draw {
    add(
        list,
        &[[left, top], [right, top], [right, bottom], [left, bottom]].map(|[x, y]| Vec3::new(x, y, depth)),
        &QUAD,
        colour,
    )
}

fn texture_stage(
    width: usize,
    height: usize,
    texel: impl Fn(usize, usize) -> Rgba,
    uvs: &[Vec2],
    filter: Filter,
) -> TextureStage {
    let texels: Vec<_> = (0..width * height).map(|i| texel(i % width, i / width)).collect();
    let texture = Arc::new(Texture::new(width, height, &texels).unwrap());
    TextureStage { texture, uvs: uvs.into(), quad_warps: None, filter, wrap: [Wrap::Clamp; 2] }
}

fn draw_flat(list: &DrawList, target: &Target) -> Vec<Rgba> {
    render(list, &pixel_view(target), target).unwrap().colour
}
