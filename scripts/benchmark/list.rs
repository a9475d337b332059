//! Draws a real model's draw list on black, and writes it out for `llvmpipe_list.c`, which takes the first five arguments.
//!
//! `bench-list LIST SIZE SAMPLES SECONDS PICTURE MODEL [OPTION=VALUE]...` prints the best wall and CPU milliseconds. Both draw
//! one texture times the vertex colour: further layers, highlights and fog are left out.
//!
//! The list is little-endian: the numbers of draws, vertices, indices and textures; the clip matrix; thirteen integers for each
//! draw; each vertex's world position, UV and colour; the indices; and each texture's levels.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use bytemuck::{bytes_of, cast_slice};
use cpu_time::ProcessTime;
use polykiln::internals::raster::render_into;
use polykiln::internals::scene::*;
use polykiln::internals::shot::{FrameCamera, Renderer, Shot, Still, Timings};

/// Returns the index of a texture in the list, adding it if it is new.
fn intern<'a>(textures: &mut Vec<&'a Arc<Texture>>, texture: &'a Arc<Texture>) -> usize {
    textures.iter().position(|known| Arc::ptr_eq(known, texture)).unwrap_or_else(|| {
        textures.push(texture);
        textures.len() - 1
    })
}

/// Returns the number by which `llvmpipe_list.c` knows a filter.
fn filter_code(filter: Filter) -> i32 {
    match filter {
        Filter::Nearest => 0,
        Filter::Bilinear => 1,
        Filter::BilinearMip => 2,
        Filter::Trilinear => 3,
    }
}

/// Encodes a draw list in the format described above.
fn encode(list: &DrawList, view: &View) -> Vec<u8> {
    let mut draws = Vec::<[i32; 13]>::new();
    let mut vertices = Vec::<[u32; 6]>::new();
    let mut indices = Vec::<u32>::new();
    let mut textures: Vec<&Arc<Texture>> = Vec::new();
    for Draw { mesh, triangles, state, shading, .. } in &list.draws {
        let mesh = &list.meshes[*mesh];
        let stage = shading.stages.first();
        let first = indices.len();
        let mut new_indices = BTreeMap::new();
        for vertex in mesh.triangles[triangles.clone()].as_flattened().iter().map(|&vertex| vertex as usize) {
            indices.push(*new_indices.entry(vertex).or_insert_with(|| {
                let [x, y, z] =
                    mesh.world_from_mesh.transform_point3(mesh.positions[vertex]).to_array().map(f32::to_bits);
                let [u, v] = stage.map_or([0.0; 2], |stage| stage.uvs[vertex].to_array()).map(f32::to_bits);
                let colour = match &shading.tint {
                    Tint::Flat(colour) => *colour,
                    Tint::PerVertex(colours) => colours[vertex],
                };
                vertices.push([x, y, z, u, v, u32::from_le_bytes(colour)]);
                vertices.len() as u32 - 1
            }));
        }
        let texture = stage.map_or(-1, |stage| intern(&mut textures, &stage.texture) as i32);
        let filter = stage.map_or(0, |stage| filter_code(stage.filter));
        let [repeat_u, repeat_v] = stage.map_or([0; 2], |stage| stage.wrap.map(|wrap| (wrap == Wrap::Repeat).into()));
        draws.push([
            first as i32,
            (indices.len() - first) as i32,
            texture,
            filter,
            repeat_u,
            repeat_v,
            state.cull as i32,
            state.depth as i32,
            state.alpha_test.min.into(),
            state.alpha_test.max.into(),
            state.blend.source as i32,
            state.blend.destination as i32,
            shading.modulate_2x.into(),
        ]);
    }
    let counts = [draws.len(), vertices.len(), indices.len(), textures.len()].map(|count| count as u32);
    let clip_from_world = view.clip_from_world();
    let mut file = [
        bytes_of(&counts),
        bytes_of(&clip_from_world),
        cast_slice(&draws),
        cast_slice(&vertices),
        cast_slice(&indices),
    ]
    .concat();
    for texture in textures {
        file.extend((1 + texture.mips().len() as u32).to_le_bytes());
        for level in [texture.base()].into_iter().chain(texture.mips()) {
            file.extend(bytes_of(&[level.width() as u32, level.height() as u32]));
            for y in 0..level.height() {
                file.extend(level.row(y).as_flattened());
            }
        }
    }
    file
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, size, samples, seconds, picture, model, options @ ..] = &arguments[..] else {
        return Err("usage: bench-list LIST SIZE SAMPLES SECONDS PICTURE MODEL [OPTION=VALUE]...".into());
    };
    let mut shot = Shot::default();
    shot.set("size", size)?.set("aa", samples)?.set("background", "000000")?;
    for (name, value) in options.iter().filter_map(|option| option.split_once('=')) {
        shot.set(name, value)?;
    }
    let renderer = Renderer::open(model.as_ref(), &shot, &Arc::default(), &Arc::default())?;
    let Still { mut list, camera: FrameCamera { view, .. }, target, mut frame, .. } =
        Still::render(&renderer, &mut Timings::default())?.ok_or("nothing to draw")?;
    for Draw { shading, .. } in &mut list.draws {
        shading.stages.truncate(1);
        shading.combiner = Combiner::Single;
        shading.additive = None;
        shading.fog = None;
    }
    std::fs::write(file, encode(&list, &view))?;

    let mut wall = f64::MAX;
    let mut cpu = f64::MAX;
    let mut runs = 0;
    let began = Instant::now();
    while runs < 3 || began.elapsed().as_secs_f64() < seconds.parse()? {
        let wall_start = Instant::now();
        let cpu_start = ProcessTime::now();
        render_into(&list, &view, &target, &mut frame)?;
        cpu = cpu.min(cpu_start.elapsed().as_secs_f64());
        wall = wall.min(wall_start.elapsed().as_secs_f64());
        runs += 1;
    }
    println!("{} {} {} {}", wall * 1e3, cpu * 1e3, list.draws.len(), list.triangle_count());
    Ok(std::fs::write(picture, frame.colour.as_flattened())?)
}
