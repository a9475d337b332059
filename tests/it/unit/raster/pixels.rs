//! Tests of the colour and the AOVs of a covered pixel.

use super::*;

const RED: Rgba = [255, 0, 0, 255];
const BLUE: Rgba = [0, 0, 255, 255];
const WHOLE_PIXEL: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

fn one_pixel(list: &DrawList) -> Rgba {
    draw_flat(list, &target(1, 1, Samples::Four))[0]
}

fn quad_uvs(left: f32, right: f32) -> [Vec2; 4] {
    [[left, 0.0], [right, 0.0], [right, 1.0], [left, 1.0]].map(Vec2::from)
}

/// Returns a texture stage whose red and green are each texel's column and row.
fn uv_ramp(uvs: &[Vec2]) -> TextureStage {
    texture_stage(256, 256, |x, y| [x as u8, y as u8, 0, 255], uvs, Filter::Nearest)
}

#[track_caller]
fn assert_near(got: Rgba, expected: [f32; 4], tolerance: f32) {
    assert!(
        got.iter().zip(expected).all(|(&got, expected)| (f32::from(got) - expected).abs() <= tolerance),
        "{got:?} is not {expected:?}"
    );
}

#[test]
fn attributes_are_perspective_correct_also_after_clipping() {
    // A floor one unit below the eye, from behind it to 12 units ahead.
    let mut list = DrawList::default();
    let floor = [[-8., -1., -12.], [8., -1., -12.], [8., -1., 4.], [-8., -1., 4.]].map(Vec3::from);
    let textured = add(&mut list, &floor, &QUAD, WHITE);
    textured.shading.stages = vec![uv_ramp(&quad_uvs(0.0, 1.0))];
    let mut tinted = list.clone();
    let tint = Tint::PerVertex([[0, 0, 0, 255], [255, 0, 0, 255], [255, 255, 0, 255], [0, 255, 0, 255]].into());
    tinted.draws[0].shading = Shading { tint, ..Shading::default() };
    // Texel k is centred on (k + 0.5) / 256. A tint's two weights and its result are each rounded.
    for (list, scale, bias, tolerance) in [(list, 256.0, -0.5, 0.6), (tinted, 255.0, 0.0, 1.5)] {
        let frame = render(&list, &perspective_view(0.1), &target(64, 64, Samples::One)).unwrap();
        for (x, y) in (40..64).flat_map(|y| (0..64).map(move |x| (x, y))) {
            let distance = 32.0 / (y as f32 + 0.5 - 32.0);
            let u = ((x as f32 + 0.5 - 32.0) / 32.0 * distance + 8.0) / 16.0;
            let v = (12.0 - distance) / 16.0;
            assert_near(frame.colour[y * 64 + x], [u * scale + bias, v * scale + bias, 0.0, 255.0], tolerance);
        }
    }
}

#[test]
fn a_quad_is_mapped_bilinearly_from_whichever_corner() {
    let outlines = [[[24., 2.], [40., 6.], [62., 60.], [3., 50.]], [[30., 2.], [30., 2.], [62., 60.], [2., 60.]]];
    for (outline, first) in outlines.iter().flat_map(|outline| (0..4).map(move |first| (outline, first))) {
        let corners: [Vec3; 4] = std::array::from_fn(|i| Vec2::from(outline[(first + i) % 4]).extend(0.5));
        let map = QuadMap::new(corners).unwrap();
        let mut list = DrawList::default();
        add(&mut list, &corners, &QUAD, WHITE).shading.stages =
            vec![TextureStage { quad_warps: Some([map.warp; 2].into()), ..uv_ramp(&map.uvs) }];
        let pixels = draw_flat(&list, &target(64, 64, Samples::One));
        assert!(pixels.iter().filter(|pixel| pixel[3] > 0).count() > 1500);
        // Going forward from the texel that a pixel shows must lead back to that pixel.
        for (i, pixel) in pixels.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            let s = (f32::from(pixel[0]) + 0.5) / 256.0;
            let t = (f32::from(pixel[1]) + 0.5) / 256.0;
            let position = corners[0].lerp(corners[1], s).lerp(corners[3].lerp(corners[2], s), t);
            assert!(
                position.truncate().distance(Vec2::new((i % 64) as f32, (i / 64) as f32) + 0.5) < 0.25,
                "pixel {i}"
            );
        }
    }
}

#[test]
fn filters_and_wrapping_follow_opengl_on_each_axis() {
    // Two texels, 0 and 200, at four pixels to the texel, from coordinate -0.5 to 1.5.
    for (filter, wrap, expected) in [
        (Filter::Nearest, Wrap::Clamp, [0, 0, 0, 0, 0, 0, 0, 0, 200, 200, 200, 200, 200, 200, 200, 200]),
        (Filter::Nearest, Wrap::Repeat, [200, 200, 200, 200, 0, 0, 0, 0, 200, 200, 200, 200, 0, 0, 0, 0]),
        (Filter::Bilinear, Wrap::Clamp, [0, 0, 0, 0, 0, 0, 25, 75, 125, 175, 200, 200, 200, 200, 200, 200]),
        (Filter::Bilinear, Wrap::Repeat, [125, 175, 175, 125, 75, 25, 25, 75, 125, 175, 175, 125, 75, 25, 25, 75]),
    ] {
        for axis in 0..2 {
            let uvs = quad_uvs(-0.5, 1.5).map(|uv| if axis == 0 { uv } else { Vec2::new(uv.y, uv.x) });
            let mut texture = texture_stage(2 - axis, 1 + axis, |x, y| [200 * (x + y) as u8, 0, 0, 255], &uvs, filter);
            texture.wrap[axis] = wrap;
            let mut list = DrawList::default();
            add_rectangle(&mut list, [0., 0., 16., 1.], 0.5, WHITE).shading.stages = vec![texture];
            let reds: Vec<u8> = draw_flat(&list, &target(16, 1, Samples::One)).iter().map(|pixel| pixel[0]).collect();
            assert_eq!(reds, expected, "{filter:?} {wrap:?} on axis {axis}");
        }
    }
}

#[test]
fn mip_levels_follow_the_texels_per_pixel() {
    // Stripes four texels wide survive two halvings, and are grey at the third.
    let at_dark_stripe = |filter, texels_per_pixel: f32| {
        let uvs = quad_uvs((2.0 - texels_per_pixel / 2.0) / 64.0, (2.0 + texels_per_pixel / 2.0) / 64.0)
            .map(|uv| uv * Vec2::X);
        let mut list = DrawList::default();
        add_rectangle(&mut list, WHOLE_PIXEL, 0.5, WHITE).shading.stages =
            vec![texture_stage(64, 64, |x, _| [(x / 4 % 2) as u8 * 200, 0, 0, 255], &uvs, filter)];
        one_pixel(&list)[0]
    };
    let root_32 = 32f32.sqrt();
    assert_eq!(
        [1.0, 4.0, root_32, 8.0, 999.0].map(|scale| at_dark_stripe(Filter::Trilinear, scale)),
        [0, 0, 50, 100, 100]
    );
    assert_eq!([5.0, 6.5].map(|scale| at_dark_stripe(Filter::BilinearMip, scale)), [0, 100]);
    assert_eq!(at_dark_stripe(Filter::Bilinear, 8.0), 0);
}

#[test]
fn every_pair_of_blend_factors_follows_its_formula() {
    let source = [200u8, 90, 10, 150];
    let stored = [30u8, 220, 140, 255];
    let s = Vec4::from(source.map(f32::from)) / 255.0;
    let d = Vec4::from(stored.map(f32::from)) / 255.0;
    let factors = [
        (BlendFactor::Zero, Vec4::ZERO),
        (BlendFactor::One, Vec4::ONE),
        (BlendFactor::SourceColour, s),
        (BlendFactor::OneMinusSourceColour, 1.0 - s),
        (BlendFactor::SourceAlpha, Vec4::splat(s.w)),
        (BlendFactor::OneMinusSourceAlpha, Vec4::splat(1.0 - s.w)),
        (BlendFactor::DestinationColour, d),
        (BlendFactor::OneMinusDestinationColour, 1.0 - d),
        (BlendFactor::DestinationAlpha, Vec4::ONE),
        (BlendFactor::OneMinusDestinationAlpha, Vec4::ZERO),
        (BlendFactor::SourceAlphaSaturate, Vec4::ZERO),
    ];
    for ((from_source, fs), (from_stored, fd)) in factors.iter().flat_map(|a| factors.iter().map(move |b| (*a, *b))) {
        for alpha_write in [AlphaWrite::Opaque, AlphaWrite::Over, AlphaWrite::Keep] {
            let mut list = DrawList::default();
            let blend = Blend { source: from_source, destination: from_stored };
            add_rectangle(&mut list, WHOLE_PIXEL, 0.5, source).state =
                RenderState { blend, alpha_write, ..RenderState::default() };
            let pixel = draw_flat(&list, &Target { background: stored, ..target(1, 1, Samples::Four) })[0];
            assert_near(pixel, ((s * fs + d * fd).min(Vec4::ONE) * 255.0).with_w(255.0).into(), 0.501);
        }
    }
}

#[test]
fn alpha_comes_out_straight_and_holds_added_light() {
    let blended = |blend, alpha_write, colours: &[Rgba]| {
        let mut list = DrawList::default();
        for &colour in colours {
            add_rectangle(&mut list, WHOLE_PIXEL, 0.5, colour).state =
                RenderState { blend, alpha_write, ..RenderState::default() };
        }
        one_pixel(&list)
    };
    assert_eq!(blended(Blend::OVER, AlphaWrite::Over, &[[255, 0, 0, 102]]), [255, 0, 0, 102]);
    // 0.4 red under 0.4 blue: alpha 0.64, of which red is 0.24 and blue 0.4.
    assert_near(
        blended(Blend::OVER, AlphaWrite::Over, &[[255, 0, 0, 102], [0, 0, 255, 102]]),
        [95.6, 0.0, 159.4, 163.2],
        1.0,
    );
    assert_eq!(blended(Blend::ADD, AlphaWrite::Keep, &[[100, 50, 0, 255]]), [255, 128, 0, 100]);
    assert_eq!(
        blended(
            Blend { source: BlendFactor::DestinationColour, destination: BlendFactor::Zero },
            AlphaWrite::Keep,
            &[RED]
        ),
        [0; 4]
    );

    let mut half = DrawList::default();
    add_rectangle(&mut half, [0.0, 0.0, 0.5, 1.0], 0.5, [10, 99, 201, 7]);
    assert_eq!(one_pixel(&half), [10, 99, 201, 128]);
}

#[test]
fn depth_modes_and_the_alpha_test_decide_what_hides_what() {
    let front = [255, 0, 0, 191];
    let less_than_one = AlphaTest { min: 0, max: 254 };
    let state = |depth, alpha_test| RenderState { depth, alpha_test, ..RenderState::default() };
    for (first, second, expected) in [
        (state(Depth::TestAndWrite, AlphaTest::ALWAYS), Depth::Test, RED),
        (state(Depth::TestAndWrite, AlphaTest::ALWAYS), Depth::Off, BLUE),
        (state(Depth::Test, AlphaTest::ALWAYS), Depth::Test, BLUE),
        (state(Depth::TestAndWrite, AlphaTest::at_least(191)), Depth::Test, RED),
        (state(Depth::TestAndWrite, AlphaTest::at_least(192)), Depth::Test, BLUE),
        (state(Depth::TestAndWrite, less_than_one), Depth::Test, RED),
    ] {
        let mut list = DrawList::default();
        add_rectangle(&mut list, WHOLE_PIXEL, 0.6, front).state = first;
        add_rectangle(&mut list, WHOLE_PIXEL, 0.4, BLUE).state.depth = second;
        assert_eq!(one_pixel(&list), expected, "{first:?} then {second:?}");
    }
}

#[test]
fn the_later_of_two_coplanar_faces_wins_everywhere_and_a_step_behind_loses() {
    let on_plane = |[x, y]: [f32; 2], behind: f32| Vec3::new(x, y, -5.0 - 0.7 * x + 0.3 * y - behind);
    for (behind, shown) in [(0.0, true), (0.01, false)] {
        let mut list = DrawList::default();
        add(&mut list, &[[-3.1, 2.9], [4.3, 3.2], [3.7, -3.3], [-2.6, -3.0]].map(|xy| on_plane(xy, 0.0)), &QUAD, RED);
        add(&mut list, &[[-1.23, 1.1], [2.71, 0.37], [0.11, -1.9]].map(|xy| on_plane(xy, behind)), &[[0, 1, 2]], BLUE);
        let blues = |list: &DrawList| {
            render(list, &perspective_view(0.1), &target(200, 200, Samples::Four))
                .unwrap()
                .colour
                .iter()
                .map(|p| p[2] > 0)
                .collect::<Vec<_>>()
        };
        let together = blues(&list);
        list.draws.remove(0);
        assert_eq!(together, blues(&list).iter().map(|&alone| alone && shown).collect::<Vec<_>>());
    }
}

#[test]
fn combiners_additive_colour_and_fog_follow_their_formulas() {
    let colours = [[200u8, 100, 50, 128], [204, 128, 30, 64], [128, 0, 0, 102], [20, 40, 60, 255]];
    let tint = [100u8, 120, 90, 200];
    let unit = |colour: Rgba| Vec4::from(colour.map(f32::from)) / 255.0;
    use CombinerOp as Op;
    let [t0, t1, t2, t3] = colours.map(unit);
    let c = unit(tint);
    let light = Light { direction: Vec3::X, ambient: Vec3::splat(0.1), diffuse: Vec3::ONE };
    let surface =
        NormalMapped { tangents: [Vec4::new(1.0, 0.0, 0.0, 1.0); 4].into(), light, team: BLUE, emission: WHITE };
    let lit = t0 * Vec4::ONE.lerp(unit(BLUE), t2.w) * c * (0.1 + (2.0 * t1.x - 1.0)) * t2.x + t3;
    let fog = Fog { colour: RED, factors: polykiln::internals::scene::FogFactors::PerVertex([0.25; 4].into()) };
    let with = |combiner| Shading { combiner, ..Shading::default() };
    let program = |ops: &'static [Op]| {
        with(Combiner::Program(CombinerProgram { ops: ops.into(), weights: vec![[0.75; 4].into()] }))
    };
    for (shading, expected) in [
        (with(Combiner::Single), t0 * c),
        (Shading { modulate_2x: true, ..Shading::default() }, (t0 * c * 2.0).with_w(t0.w * c.w)),
        (with(Combiner::Multiply), t0 * t1 * c),
        (with(Combiner::Add), (t0 * c + t1).with_w(t0.w * c.w)),
        (
            program(&[
                Op::Texel(0),
                Op::MultiplyTint,
                Op::Texel(1),
                Op::Alpha(0),
                Op::Multiply,
                Op::Add,
                Op::Tint,
                Op::WithAlpha,
            ]),
            (t0 * c + t0.w * t1).with_w(c.w),
        ),
        (program(&[Op::Texel(1), Op::Texel(0), Op::Weight(0), Op::Mix, Op::MultiplyTint]), t1.lerp(t0, 0.75) * c),
        (program(&[Op::Texel(2), Op::SplatAlpha, Op::OneMinus, Op::Double]), Vec4::splat(2.0 * (1.0 - t2.w))),
        (with(Combiner::NormalMapped(Box::new(surface))), lit.with_w(t0.w * c.w)),
        (Shading { additive: Some([colours[3]; 4].into()), ..Shading::default() }, (t0 * c + t3).with_w(t0.w * c.w)),
        (Shading { fog: Some(fog), ..Shading::default() }, unit(RED).lerp(t0 * c, 0.25).with_w(t0.w * c.w)),
    ] {
        let mut list = DrawList::default();
        let target = target(1, 1, Samples::One);
        let stages =
            colours.map(|colour| texture_stage(1, 1, |_, _| colour, &quad_uvs(0.0, 1.0), Filter::Bilinear)).into();
        add_rectangle(&mut list, WHOLE_PIXEL, 0.5, WHITE).shading =
            Shading { stages, tint: Tint::Flat(tint), ..shading };
        list.meshes[0].normals = Some([Vec3::Z; 4].into());
        let fragments = trace(&list, &pixel_view(&target), &target, [0, 0]).unwrap();
        assert_near(fragments[0].colour, (expected.min(Vec4::ONE) * 255.0).into(), 1.5);
    }
}

#[test]
fn aovs_hold_the_face_depth_and_normal_and_change_no_colour() {
    let mut list = DrawList::default();
    add_rectangle(&mut list, [0., 0., 70., 70.], 0.25, RED);
    add_rectangle(&mut list, [60., 0., 80., 20.], 0.5, BLUE);
    list.meshes[1].normals = Some([Vec3::new(0.0, 0.6, 0.8); 4].into());
    let plain = target(90, 70, Samples::Four);
    let recorded = Target { aovs: Aovs { depth: true, normals: true, faces: true }, ..plain };
    let frame = render(&list, &pixel_view(&plain), &recorded).unwrap();
    let at = |x: usize, y: usize| {
        (
            frame.faces[y * 90 + x].map(|face| (face.draw, face.triangle)),
            frame.depth[y * 90 + x],
            frame.normals[y * 90 + x],
        )
    };
    assert_eq!(at(2, 66), (Some((0, 1)), 0.25, [0; 4]));
    assert_eq!(at(68, 1), (Some((1, 0)), 0.5, [128, 204, 230, 255]));
    assert_eq!(at(85, 1), (None, 0.0, [0; 4]));
    assert_eq!(frame.colour, draw_flat(&list, &plain));
}

#[test]
fn an_opaque_draw_without_normals_keeps_those_under_it() {
    let mut list = DrawList::default();
    add_rectangle(&mut list, WHOLE_PIXEL, 0.25, RED);
    add_rectangle(&mut list, WHOLE_PIXEL, 0.5, BLUE);
    list.meshes[0].normals = Some([Vec3::new(0.0, 0.6, 0.8); 4].into());
    let target = Target { aovs: Aovs { normals: true, ..Aovs::default() }, ..target(1, 1, Samples::Four) };
    let frame = render(&list, &pixel_view(&target), &target).unwrap();
    assert_eq!(frame.colour, [BLUE]);
    assert_eq!(frame.normals, [[128, 204, 230, 255]]);
}

#[test]
fn a_trace_lists_every_fragment_and_does_not_affect_the_next_frame() {
    let mut list = DrawList::default();
    let target = target(100, 100, Samples::Four);
    let area = [0., 0., 99., 400.];
    add_rectangle(&mut list, area, 0.5, RED);
    add_rectangle(&mut list, area, 0.25, BLUE);
    add_rectangle(&mut list, area, 0.75, [0; 4]).state.alpha_test = AlphaTest::at_least(1);
    let fragments = trace(&list, &pixel_view(&target), &target, [70, 81]).unwrap();
    let results: Vec<_> = fragments.iter().map(|f| (f.face.draw, f.result, f.written, f.depth)).collect();
    assert_eq!(
        results,
        [
            (0, FragmentResult::Drawn, 15, 0.5),
            (1, FragmentResult::FailedDepthTest, 0, 0.25),
            (2, FragmentResult::FailedAlphaTest, 0, 0.75)
        ]
    );
    let mut after = DrawList::default();
    add_rectangle(&mut after, area, 0.1, BLUE);
    assert_eq!(draw_flat(&after, &target)[17 * 100 + 6], BLUE);
}

#[test]
fn a_draw_that_does_not_fit_its_mesh_is_an_error() {
    let mut list = DrawList::default();
    add_rectangle(&mut list, WHOLE_PIXEL, 0.5, RED).shading.tint = Tint::PerVertex([RED].into());
    let target = target(1, 1, Samples::One);
    assert!(render(&list, &pixel_view(&target), &target).is_err());
}

#[test]
fn many_overlapping_draws_give_the_picture_of_drawing_them_in_order() {
    // One tile gets several times the triangles and blocks that may wait to be shaded.
    const SIDE: usize = 70;
    const COUNT: usize = 3000;
    let mut list = DrawList::default();
    let mut expected = vec![(0.0, [0; 4]); SIDE * SIDE];
    for i in 0..COUNT {
        let left = i * 37 % 60;
        let top = i * 23 % 59;
        let right = (left + 1 + i * 11 % 31).min(SIDE);
        let bottom = (top + 1 + i * 7 % 29).min(SIDE);
        let depth = (1 + i * 1013 % COUNT) as f32 / 4096.0;
        let colour = [i as u8, (i >> 8) as u8, 9, 255];
        let mode = [Depth::TestAndWrite, Depth::Test, Depth::TestAndWrite, Depth::Off, Depth::TestAndWrite][i % 5];
        let is_added = i % 97 == 96;
        let draw = add_rectangle(&mut list, [left, top, right, bottom].map(|edge| edge as f32), depth, colour);
        draw.state.depth = mode;
        if is_added {
            draw.state.blend = Blend::ADD;
        }
        for y in top..bottom {
            for (stored_depth, pixel) in &mut expected[y * SIDE + left..y * SIDE + right] {
                if mode == Depth::Off || depth >= *stored_depth {
                    *pixel = std::array::from_fn(|c| colour[c].saturating_add(if is_added { pixel[c] } else { 0 }));
                    *stored_depth = if mode == Depth::TestAndWrite { depth } else { *stored_depth };
                }
            }
        }
    }
    for samples in ALL_SAMPLES {
        let pixels = draw_flat(&list, &target(SIDE, SIDE, samples));
        assert!(pixels.iter().eq(expected.iter().map(|(_, pixel)| pixel)), "{samples:?}");
    }
}
