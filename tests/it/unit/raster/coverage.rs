//! Tests of which samples a triangle covers.

use proptest::prelude::*;

use super::*;

/// The red that a counted draw adds to each sample. With 16 samples, a pixel's red is the number of samples covered.
const STEP: u8 = 16;

/// Adds triangles that raise the red of each sample that they cover.
fn add_counted(list: &mut DrawList, positions: &[Vec3], triangles: &[[u32; 3]]) {
    let blend = Blend { source: BlendFactor::One, destination: BlendFactor::One };
    add(list, positions, triangles, [STEP, 0, 0, 255]).state =
        RenderState { depth: Depth::Off, blend, ..RenderState::default() };
}

fn on_black(width: usize, height: usize, samples: Samples) -> Target {
    Target { background: [0, 0, 0, 255], ..target(width, height, samples) }
}

/// Applies the top-left rule to one sample, in subpixels and 64-bit integers.
fn covers(vertices: [[i64; 2]; 3], [x, y]: [i64; 2]) -> bool {
    let side =
        |[ax, ay]: [i64; 2], [bx, by]: [i64; 2], [px, py]: [i64; 2]| (bx - ax) * (py - ay) - (by - ay) * (px - ax);
    let [a, b, c] = vertices;
    let [a, b, c] = if side(a, b, c) > 0 { [a, b, c] } else { [a, c, b] };
    side(a, b, c) != 0
        && [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| {
            let is_left = to[1] < from[1];
            let is_top = to[1] == from[1] && to[0] > from[0];
            side(from, to, [x, y]) > 0 || side(from, to, [x, y]) == 0 && (is_left || is_top)
        })
}

/// Generates a subpixel coordinate: on the sample grid, anywhere near the picture, or far out in the guard band.
fn coordinate() -> impl Strategy<Value = i64> {
    prop_oneof![
        (-40i64..2100).prop_map(|sixteenths| sixteenths * 16),
        -2000i64..35_000,
        (-60i64..60).prop_map(|far| far * 65536)
    ]
}

fn samples() -> impl Strategy<Value = Samples> {
    prop::sample::select(&ALL_SAMPLES[..])
}

/// Returns an octahedron around the origin, subdivided once, with each vertex at its own distance.
fn closed_surface(distances: &[f32], rotation: glam::Quat) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let mut directions = Vec::<Vec3>::new();
    let mut triangles = Vec::new();
    for octant in 0..8 {
        let [a, b, c] = [0, 1, 2].map(|axis| Vec3::AXES[axis] * if octant >> axis & 1 == 0 { 1.0 } else { -1.0 });
        let [a, b, c, ab, bc, ca] = [a, b, c, a + b, b + c, c + a].map(|direction| {
            directions.iter().position(|&known| known == direction).unwrap_or_else(|| {
                directions.push(direction);
                directions.len() - 1
            }) as u32
        });
        triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
    }
    (
        directions.iter().zip(distances).map(|(&direction, &distance)| rotation * direction * distance).collect(),
        triangles,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_triangle_covers_the_samples_that_the_top_left_rule_gives_it(
        vertices in prop::array::uniform3(prop::array::uniform2(coordinate())),
        samples in samples(),
    ) {
        let mut list = DrawList::default();
        let target = on_black(128, 128, samples);
        let positions = vertices.map(|[x, y]| Vec3::new(x as f32 / 256.0, y as f32 / 256.0, 0.5));
        add_counted(&mut list, &positions, &[[0, 1, 2]]);
        // Distant vertices may be snapped a subpixel away from their exact positions, so they are read back.
        let mut geometry = Geometry::default();
        geometry.build(&list, &pixel_view(&target), &target);
        let snapped = [0, 1, 2].map(|i| geometry.screen_vertices(&list, 0).positions[i].map(i64::from));
        for (exact, got) in vertices.as_flattened().iter().zip(snapped.as_flattened()) {
            prop_assert!((exact - got).abs() <= exact.abs() >> 16);
        }
        for (i, pixel) in draw_flat(&list, &target).iter().enumerate() {
            let x = (i % 128) as i64 * 256;
            let y = (i / 128) as i64 * 256;
            let is_covered = |[dx, dy]: &&[i32; 2]| covers(snapped, [x + i64::from(dx * 16), y + i64::from(dy * 16)]);
            let count = sample_pattern(samples as usize).iter().filter(is_covered).count();
            prop_assert_eq!(usize::from(pixel[0]), count * usize::from(STEP) / samples as usize, "pixel {}", i);
        }
    }

    /// A grid that spans the picture, with its outer ring of vertices up to far beyond the guard band.
    #[test]
    fn triangles_that_share_edges_cover_each_sample_once(
        jitter in prop::collection::vec(prop::array::uniform2(-96i32..96), 49),
        overhang in prop_oneof![Just(0.0f32), 0.0f32..1e4, 1e4f32..1e7],
        samples in samples(),
    ) {
        let line = |i: usize| [-24.0 - overhang, 0.0, 30.0, 60.0, 90.0, 120.0, 150.0 + overhang][i];
        let position = |i: usize| {
            Vec3::new(line(i % 7) + jitter[i][0] as f32 / 16.0, line(i / 7) + jitter[i][1] as f32 / 16.0, 0.5)
        };
        let cells = (0..36).map(|cell| cell / 6 * 7 + cell % 6);
        let triangles: Vec<_> = cells.flat_map(|a| [[a, a + 1, a + 8], [a, a + 7, a + 8]]).collect();
        let mut list = DrawList::default();
        let target = on_black(131, 99, samples);
        add_counted(&mut list, &(0..49).map(position).collect::<Vec<_>>(), &triangles);
        prop_assert!(draw_flat(&list, &target).iter().all(|pixel| pixel[0] == STEP));
    }

    /// From inside a closed surface, every ray meets it once. Half of it is behind the camera.
    #[test]
    fn triangles_cut_by_the_near_plane_cover_each_sample_once(
        distances in prop::collection::vec(4.0f32..400.0, 18),
        rotation in prop::array::uniform3(-3.0f32..3.0),
        near in prop_oneof![Just(0.001f32), 0.01f32..1.0],
        samples in samples(),
    ) {
        let (positions, triangles) = closed_surface(&distances, glam::Quat::from_scaled_axis(rotation.into()));
        let mut list = DrawList::default();
        let target = on_black(97, 70, samples);
        add_counted(&mut list, &positions, &triangles);
        let frame = render(&list, &perspective_view(near), &target).unwrap();
        prop_assert!(frame.colour.iter().all(|pixel| pixel[0] == STEP));
    }
}

#[test]
fn the_near_and_far_planes_cut_where_they_should() {
    // Depth runs from -0.5 to 1.5 over 40 pixels, so only 10..30 lies between the planes.
    let mut list = DrawList::default();
    let target = on_black(40, 1, Samples::One);
    add_counted(&mut list, &[[0., -5., -0.5], [40., -5., 1.5], [40., 5., 1.5], [0., 5., -0.5]].map(Vec3::from), &QUAD);
    let drawn: Vec<_> = draw_flat(&list, &target).iter().map(|pixel| pixel[0] > 0).collect();
    assert_eq!(drawn, (0..40).map(|x| (10..30).contains(&x)).collect::<Vec<_>>());
}

#[test]
fn culling_goes_by_the_winding_on_screen() {
    for (cull, drawn) in [(Cull::None, true), (Cull::Clockwise, false), (Cull::CounterClockwise, true)] {
        let mut list = DrawList::default();
        add_rectangle(&mut list, [0., 0., 1., 1.], 0.5, WHITE).state.cull = cull;
        assert_eq!(draw_flat(&list, &target(1, 1, Samples::One))[0] == WHITE, drawn, "{cull:?}");
    }
}

#[test]
fn vertices_that_are_not_finite_or_not_there_drop_their_triangles_only() {
    let mut list = DrawList::default();
    let non_finite = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(|x| Vec3::new(x, 0.0, 0.5));
    let positions = [&[[0., 0., 0.5], [8., 0., 0.5], [0., 8., 0.5]].map(Vec3::from)[..], &non_finite].concat();
    add_counted(&mut list, &positions, &[[3, 1, 2], [4, 1, 2], [0, 1, 2], [5, 1, 2], [0, 1, 99]]);
    assert_eq!(draw_flat(&list, &on_black(2, 2, Samples::Four)), [[STEP, 0, 0, 255]; 4]);
}
