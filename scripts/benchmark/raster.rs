//! Draws a scene of `scenes.py` with polykiln's rasterizer. `llvmpipe.c` does the same with llvmpipe.
//!
//! `bench-raster SCENE SIZE SAMPLES SECONDS PICTURES` prints the best wall and CPU milliseconds of
//! each view, and writes the views' RGBA pixels to `PICTURES`.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use bytemuck::Pod;
use cpu_time::ProcessTime;
use glam::{Mat4, Vec3};
use polykiln::internals::common::lighting::{Reflectance, light_vertices};
use polykiln::internals::raster::{Samples, Target, render_into};
use polykiln::internals::scene::*;

/// Removes `count` values from the front of `bytes`.
fn take<T: Pod>(bytes: &mut &[u8], count: u32) -> Vec<T> {
    let (head, tail) = bytes.split_at(count as usize * size_of::<T>());
    *bytes = tail;
    head.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [scene, size, samples, seconds, pictures] = &arguments[..] else {
        return Err("usage: bench-raster SCENE SIZE SAMPLES SECONDS PICTURES".into());
    };
    let file = std::fs::read(scene)?;
    let bytes = &mut &file[..];
    let [vertices, triangles, side, views, blended] = take::<[u32; 5]>(bytes, 1)[0];
    let positions: Vec<Vec3> = take(bytes, vertices);
    let normals: Vec<Vec3> = take(bytes, vertices);
    let uvs = take(bytes, vertices).into();
    let mesh = Mesh { positions: positions.into(), triangles: take(bytes, triangles).into(), ..Mesh::default() };
    let texture = Arc::new(Texture::new(side as usize, side as usize, &take(bytes, side * side))?);
    let stage = TextureStage { texture, uvs, quad_warps: None, filter: Filter::BilinearMip, wrap: [Wrap::Repeat; 2] };
    let opaque = RenderState { cull: Cull::Clockwise, ..RenderState::default() };
    let state = match blended {
        0 => opaque,
        _ => RenderState { depth: Depth::Test, blend: Blend::OVER, alpha_write: AlphaWrite::Over, ..opaque },
    };
    let shading = Shading { stages: vec![stage], ..Shading::default() };
    let draw = Draw { triangles: 0..triangles as usize, state, shading, ..Draw::default() };
    let mut list = DrawList { meshes: vec![mesh], draws: vec![draw], ..DrawList::default() };

    let size = Size::new(size.parse()?, size.parse()?)?;
    let target = Target::new(size, if samples == "4" { Samples::Four } else { Samples::One });
    let mut frame = Frame::transparent(size);
    let mut pixels = Vec::new();
    for _ in 0..views {
        let view = View { view_from_world: Mat4::IDENTITY, clip_from_view: Mat4::from_cols_array(&take(bytes, 1)[0]) };
        let light = Light { direction: take(bytes, 1)[0], ambient: Vec3::splat(0.3), diffuse: Vec3::splat(0.7) };
        let mut wall = f64::MAX;
        let mut cpu = f64::MAX;
        let mut runs = 0;
        let start = Instant::now();
        while runs < 3 || start.elapsed().as_secs_f64() < seconds.parse()? {
            let wall_start = Instant::now();
            let cpu_start = ProcessTime::now();
            list.draws[0].shading.tint = Tint::PerVertex(light_vertices(&normals, &light, &Reflectance::default()));
            render_into(&list, &view, &target, &mut frame)?;
            cpu = cpu.min(cpu_start.elapsed().as_secs_f64());
            wall = wall.min(wall_start.elapsed().as_secs_f64());
            runs += 1;
        }
        println!("{} {}", wall * 1e3, cpu * 1e3);
        pixels.extend_from_slice(frame.colour.as_flattened());
    }
    Ok(std::fs::write(pictures, pixels)?)
}
