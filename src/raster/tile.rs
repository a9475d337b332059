//! The back end: takes each tile's bin through the stages.

use std::sync::OnceLock;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Mat3;

use super::batch::{BLOCKS, Equations, Fragments, STRIDE, TRIANGLES, TileBuffer};
use super::bin::Geometry;
use super::grid::{ROWS, Samples, TILE};
use super::lanes::Eight;
use super::record::{Recorder, Tracer};
use super::resolve::Band;
use super::sample::Sampler;
use super::scan::{BlockRange, Candidates};
use super::setup::Gathered;
use super::shade::Shader;
use super::{Target, cover, merge, record, resolve, scan, setup, shade};
use crate::scene::{AlphaTest, Depth, DrawList, Fragment, Rgba, View};

/// What all tiles of a frame share.
pub struct Scene<'a> {
    list: &'a DrawList,
    view: &'a View,
    target: &'a Target,
    geometry: &'a Geometry,
    /// For each draw, made when it first reaches a pixel.
    samplers: Vec<OnceLock<Vec<Sampler<'a>>>>,
}

impl<'a> Scene<'a> {
    pub fn new(list: &'a DrawList, view: &'a View, target: &'a Target, geometry: &'a Geometry) -> Self {
        Self { list, view, target, geometry, samplers: list.draws.iter().map(|_| OnceLock::new()).collect() }
    }

    fn samplers(&self, draw: usize) -> &[Sampler<'a>] {
        self.samplers[draw].get_or_init(|| self.list.draws[draw].shading.stages.iter().map(Sampler::new).collect())
    }
}

/// One thread's memory for drawing tiles.
#[derive(Default)]
pub struct Worker {
    /// Between tiles the buffers are clear, for this many samples and this background.
    cleared_for: Option<(Samples, Rgba)>,
    colours: Vec<Eight<u32>>,
    depths: Vec<Eight<f32>>,
    stages: Stages,
}

#[derive(Default)]
struct Stages {
    gathered: Gathered,
    equations: Equations,
    candidates: Candidates,
    fragments: Fragments,
    shader: Shader,
    recorder: Recorder,
    tracer: Option<Tracer>,
}

impl Worker {
    pub fn draw_band(&mut self, scene: &Scene<'_>, mut band: Band<'_>) {
        band.colour.fill(scene.target.background);
        for x in 0..band.width.div_ceil(TILE) {
            self.draw_tile(scene, [x, band.index], Some(&mut band));
        }
    }

    pub fn trace(&mut self, scene: &Scene<'_>, tile: [usize; 2], pixel: [usize; 2]) -> Vec<Fragment> {
        self.stages.tracer = Some(Tracer::new(pixel));
        self.draw_tile(scene, tile, None);
        self.cleared_for = None;
        self.stages.tracer.take().map(|tracer| tracer.fragments).unwrap_or_default()
    }

    fn draw_tile(&mut self, scene: &Scene<'_>, tile: [usize; 2], band: Option<&mut Band<'_>>) {
        let Target { samples, background, level, .. } = *scene.target;
        if self.cleared_for.replace((samples, background)) != Some((samples, background)) {
            let length = ROWS * STRIDE * samples as usize;
            self.colours = vec![Eight([u32::from_le_bytes(background); 8]); length];
            self.depths = vec![Eight::default(); length];
        }
        match samples {
            Samples::One => dispatch!(level, simd => draw_tile::<_, 1>(simd, self, scene, tile, band)),
            Samples::Four => dispatch!(level, simd => draw_tile::<_, 4>(simd, self, scene, tile, band)),
            Samples::Sixteen => dispatch!(level, simd => draw_tile::<_, 16>(simd, self, scene, tile, band)),
        }
    }
}

/// A tile in the making.
struct Canvas<'a, const N: usize> {
    colours: &'a mut TileBuffer<u32, N>,
    depths: &'a mut TileBuffer<f32, N>,
    recording: bool,
}

#[simd]
fn draw_tile<S: Simd, const N: usize>(
    simd: S,
    worker: &mut Worker,
    scene: &Scene<'_>,
    tile: [usize; 2],
    band: Option<&mut Band<'_>>,
) {
    let buffers =
        (worker.colours.as_chunks_mut().0.first_chunk_mut(), worker.depths.as_chunks_mut().0.first_chunk_mut());
    let (Some(colours), Some(depths)) = buffers else { return };
    let mut canvas = Canvas::<N> { colours, depths, recording: band.is_some() && scene.target.aovs.any() };
    let stages = &mut worker.stages;
    if canvas.recording {
        stages.recorder.prepare(N);
    }

    let origin = tile.map(|index| index * TILE);
    let mut touched = BlockRange::NONE;
    for (number, entries) in scene.geometry.bin(tile).runs() {
        let shape = scene.list.draws[number].mesh;
        let triangles = &scene.list.meshes[shape].triangles;
        let corners = scene.geometry.corners(scene.list, shape);
        for entries in entries.chunks(TRIANGLES).take_while(|_| !scene.target.deadline.has_passed()) {
            stages.gathered.fill(entries, triangles, corners, &scene.geometry.pieces, &mut stages.equations);
            setup::set_up::<S, N>(simd, &stages.gathered, entries.len(), origin, &mut stages.equations);
            touched.include(&stages.equations, entries.len());
            draw_batch(simd, stages, scene, number, entries.len(), &mut canvas);
        }
    }

    let Some(band) = band else { return };
    if canvas.recording {
        stages.recorder.resolve(touched, canvas.depths.as_flattened(), origin[0], band);
    }
    resolve::resolve(simd, touched, scene.target.background, (canvas.colours, canvas.depths), origin[0], band);
}

/// Draws the `count` triangles that are set up.
#[inline(always)]
fn draw_batch<S: Simd, const N: usize>(
    simd: S,
    stages: &mut Stages,
    scene: &Scene<'_>,
    number: usize,
    count: usize,
    canvas: &mut Canvas<'_, N>,
) {
    let state = &scene.list.draws[number].state;
    // Depth is written before shading unless an alpha test has a say. A trace wants the losers shaded too.
    let early = match state.depth {
        _ if stages.tracer.is_some() => Depth::Off,
        Depth::TestAndWrite if state.alpha_test != AlphaTest::ALWAYS => Depth::Test,
        mode => mode,
    };
    let mut slot = 0;
    while slot < count {
        slot = scan::scan(simd, &stages.equations, slot..count, &mut stages.candidates);
        let mut taken = 0;
        loop {
            let waiting = &stages.candidates.sites()[taken..];
            taken += cover::cover(simd, &stages.equations, waiting, early, canvas.depths, &mut stages.fragments);
            let exhausted = taken == stages.candidates.sites().len();
            let last = exhausted && slot == count;
            if stages.fragments.count > BLOCKS / 2 || (last && stages.fragments.count > 0) {
                finish_fragments(simd, stages, scene, number, early != state.depth, canvas);
            }
            if exhausted {
                break;
            }
        }
    }
}

#[inline(always)]
fn finish_fragments<S: Simd, const N: usize>(
    simd: S,
    stages: &mut Stages,
    scene: &Scene<'_>,
    number: usize,
    late_depth: bool,
    canvas: &mut Canvas<'_, N>,
) {
    let Stages { equations, fragments, shader, recorder, tracer, .. } = stages;
    let draw = &scene.list.draws[number];
    let shape = &scene.list.meshes[draw.mesh];
    shader.shade(simd, (shape, &draw.shading, scene.samplers(number)), equations, fragments);

    if let Some(tracer) = tracer {
        tracer.before_tests(fragments);
    }
    if draw.state.alpha_test != AlphaTest::ALWAYS {
        shade::test_alpha(simd, draw.state.alpha_test, &shader.colours, fragments);
    }
    if late_depth {
        cover::test_depth_late(simd, equations, draw.state.depth, canvas.depths, fragments);
    }
    merge::merge(simd, &draw.state, fragments, &shader.colours, canvas.colours);

    if let Some(tracer) = tracer {
        tracer.note((number, draw), equations, shader, fragments);
    }
    if canvas.recording {
        let normals = shape.normals.as_deref().filter(|_| scene.target.aovs.normals).map(|normals| {
            let view_from_shape = Mat3::from_mat4(scene.view.view_from_world * shape.world_from_mesh);
            (normals, view_from_shape.inverse_or_zero().transpose())
        });
        let blocks = shader.blocks(equations, fragments);
        record::note(simd, recorder, (number, draw), normals, &blocks, (&fragments.coverage, &shader.colours));
    }
    fragments.count = 0;
}
