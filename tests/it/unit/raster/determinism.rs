//! Random scenes give the same frame on every instruction set and thread count.

use fearless_simd::Level;
use proptest::prelude::*;

use super::*;

/// Returns every instruction set that this CPU can run.
fn all_levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let older = [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let older = [None];
    [Level::fallback(), best].into_iter().chain(older.into_iter().flatten()).collect()
}

#[derive(Debug)]
struct Vertex {
    position: Vec3,
    uv: Vec2,
    colour: Rgba,
}

fn vertex() -> impl Strategy<Value = Vertex> {
    let coordinate = || prop_oneof![20 => -3.0f32..3.0, 1 => -1e9f32..1e9];
    ([-6.0f32..6.0, -6.0f32..6.0, -12.0f32..1.0], [coordinate(), coordinate()], any::<Rgba>())
        .prop_map(|(position, uv, colour)| Vertex { position: position.into(), uv: uv.into(), colour })
}

/// Adds a triangle strip. `choices` picks its state, so that all stages and their variants are exercised.
fn add_random(list: &mut DrawList, vertices: &[Vertex], choices: [usize; 8]) {
    let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
    let uvs: Vec<Vec2> = vertices.iter().map(|vertex| vertex.uv).collect();
    let triangles: Vec<_> = (2..vertices.len() as u32).map(|i| [i - 2, i - 1, i]).collect();
    let filter = [Filter::Nearest, Filter::Bilinear, Filter::BilinearMip, Filter::Trilinear][choices[0] % 4];
    let noise = |x: usize, y: usize| ((x * 7919 + y * 104_729 + 1) as u32).wrapping_mul(2_654_435_761).to_le_bytes();
    let mut texture = texture_stage(37, 16, noise, &uvs, filter);
    texture.wrap = [choices[1], choices[1] / 2].map(|bit| [Wrap::Clamp, Wrap::Repeat][bit % 2]);
    texture.quad_warps = choices[2]
        .is_multiple_of(3)
        .then(|| vec![QuadWarp { bend: Vec2::new(-0.4, 0.2), origin: Vec2::X }; triangles.len()].into());
    let light = Light { direction: Vec3::Y, ambient: Vec3::splat(0.3), diffuse: Vec3::ONE };
    let surface = NormalMapped {
        tangents: vec![Vec4::ONE; vertices.len()].into(),
        light,
        team: [9, 99, 199, 255],
        emission: WHITE,
    };
    let program = CombinerProgram {
        ops: vec![
            CombinerOp::Texel(0),
            CombinerOp::MultiplyTint,
            CombinerOp::Texel(1),
            CombinerOp::Alpha(0),
            CombinerOp::Mix,
            CombinerOp::Double,
            CombinerOp::Texel(0),
            CombinerOp::Luma,
            CombinerOp::WithAlpha,
        ]
        .into(),
        weights: Vec::new(),
    };
    let combiners =
        [Combiner::Single, Combiner::Single, Combiner::Program(program), Combiner::NormalMapped(Box::new(surface))];
    let doubling = Blend { source: BlendFactor::DestinationColour, destination: BlendFactor::SourceColour };
    let (blend, alpha_write) = [
        (Blend::REPLACE, AlphaWrite::Opaque),
        (Blend::OVER, AlphaWrite::Over),
        (Blend::ADD, AlphaWrite::Keep),
        (doubling, AlphaWrite::Keep),
    ][choices[3] % 4];

    let draw = add(list, &positions, &triangles, WHITE);
    draw.shading.stages = vec![texture; choices[4] % 3];
    draw.shading.combiner = combiners[choices[5] % 4].clone();
    draw.shading.tint = Tint::PerVertex(vertices.iter().map(|vertex| vertex.colour).collect());
    let depth = [Depth::TestAndWrite, Depth::Test, Depth::Off][choices[6] % 3];
    draw.state = RenderState {
        cull: Cull::None,
        depth,
        alpha_test: AlphaTest::at_least([0, 60][choices[7] % 2]),
        blend,
        alpha_write,
    };
    list.meshes.last_mut().unwrap().normals =
        Some(positions.iter().map(|position| position.normalize_or_zero()).collect());
}

fn scene() -> impl Strategy<Value = DrawList> {
    prop::collection::vec((prop::collection::vec(vertex(), 3..12), prop::array::uniform8(0usize..12)), 1..5).prop_map(
        |draws| {
            let mut list = DrawList::default();
            for (vertices, choices) in draws {
                add_random(&mut list, &vertices, choices);
            }
            list
        },
    )
}

fn with_all_aovs(width: usize, height: usize, samples: Samples) -> Target {
    Target { aovs: Aovs { depth: true, normals: true, faces: true }, ..target(width, height, samples) }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_instruction_set_gives_the_same_frame(list in scene(), samples in prop::sample::select(&ALL_SAMPLES[..])) {
        let target = with_all_aovs(75, 67, samples);
        let frame = |simd_level| render(&list, &perspective_view(0.5), &Target { simd_level, ..target }).unwrap();
        let frames: Vec<_> = all_levels().into_iter().map(frame).collect();
        prop_assert!(frames.iter().all(|frame| *frame == frames[0]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_thread_count_gives_the_same_frame(list in scene()) {
        let frames = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let target = with_all_aovs(530, PARALLEL_MIN_PIXELS / 512, Samples::Four);
            pool.install(|| render(&list, &perspective_view(0.5), &target).unwrap())
        });
        prop_assert!(frames[0] == frames[1] && frames[0] == frames[2]);
    }
}
