//! Tests of the particles and ribbons of M2 models, against arithmetic.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Mat4, Quat, Vec2, Vec3};
use polykiln::internals::api::Session;
use polykiln::internals::scene::{Depth, DrawList, DrawOptions, Light, Tint, View};
use polykiln::{Loader, Shot};
use proptest::prelude::*;

use crate::builders::m2::{Batch, Bone, EMBEDDED_KEYS, Model, Sequence, chunk, constant};
use crate::builders::m2_effects::*;
use crate::builders::wmo::{Building, Doodad, Material, Mesh, floats, halves, words};
use crate::builders::wow_rules::{self, WHITE};
use crate::builders::{Files, under};
use crate::support::{Scratch, painted_box, seeded};

const VERSIONS: [u32; 6] = [256, 260, 263, 264, 272, 274];
const PLAYS_ONCE: u32 = EMBEDDED_KEYS | 1;

/// Returns a model whose one clip of two seconds plays once, so that no particle is alive at its start.
fn playing_once(version: u32, emitter: Emitter) -> Model {
    let sequences = vec![Sequence { id: 0, length: 2000, flags: PLAYS_ONCE }];
    Model { version, sequences, emitters: vec![emitter], ..Model::still(Vec::new()) }
}

fn scratch(files: Files) -> Scratch {
    Scratch::with([files, wow_rules::textures()].concat())
}

/// Returns the draws of a file's first clip, for a camera on the x axis that has +y to its right.
fn draw_list_of(scratch: &Scratch, name: &str, seconds: f64) -> DrawList {
    let renderer =
        Session::new(&Loader::new()).open(&scratch.path(name), &Shot::default(), &Default::default()).unwrap();
    let view_from_world = Mat4::from_cols_array(&[0., 0., 1., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., -100., 1.]);
    let clip_from_view = Mat4::from_translation(Vec3::Z / 2.) * Mat4::from_scale(Vec3::splat(1e-3));
    let view = View { view_from_world, clip_from_view };
    let light = Light { direction: Vec3::Z, ambient: Vec3::splat(0.2), diffuse: Vec3::splat(0.4) };
    let options = DrawOptions { light: Some(light), is_fitted: true, explain: true, ..DrawOptions::default() };
    let pose = renderer.pose_at(renderer.clip(), seconds).unwrap();
    pose.draw(&view, &options).unwrap()
}

#[derive(Clone, Copy, Debug)]
struct Quad {
    /// The corners that show the top left, top right, bottom right and bottom left of the cell.
    corners: [Vec3; 4],
    top_left_uv: Vec2,
    colour: [u8; 4],
}

impl Quad {
    fn centre(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / 4.
    }

    fn right_axis(&self) -> Vec3 {
        (self.corners[1] - self.corners[0]) / 2.
    }
}

fn quads_in(list: &DrawList) -> Vec<Quad> {
    let mut quads = Vec::new();
    for draw in list.draws.iter().filter(|draw| !draw.provenance.part.contains("section") && draw.pass_flags.emissive) {
        let mesh = &list.meshes[draw.mesh];
        let Tint::PerVertex(colours) = &draw.shading.tint else { panic!("no vertex colours") };
        quads.extend(draw.triangles.clone().step_by(2).map(|triangle| 2 * triangle).map(|first| Quad {
            corners: std::array::from_fn(|corner| {
                mesh.world_from_mesh.transform_point3(mesh.positions[first + corner])
            }),
            top_left_uv: draw.shading.stages[0].uvs[first],
            colour: colours[first],
        }));
    }
    quads
}

/// Returns the quads at a time. Those of particles come oldest first, and those of ribbons youngest first.
fn quads(model: &Model, seconds: f64) -> Vec<Quad> {
    quads_in(&draw_list_of(&scratch(model.files("a")), "a.m2", seconds))
}

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.abs_diff_eq(expected, 2e-3), "{actual} is not {expected}");
}

/// Ten a second are born at 0.05 s, 0.15 s and so on, when the integral of the rate rounds up.
fn ages_at(seconds: f32) -> Vec<f32> {
    (0..20u8).map(|nth| seconds - 0.05 - 0.1 * f32::from(nth)).filter(|age| (0.0..1.0).contains(age)).collect()
}

#[test]
fn in_every_layout_particles_are_born_at_their_rate_and_fall_on_a_parabola() {
    for version in VERSIONS {
        let emitter = Emitter { position: Vec3::new(1., 2., 3.), gravity: 6f32.to_bits(), ..Emitter::of(WHITE) };
        for seconds in [0.02, 0.48, 1.72] {
            let quads = quads(&playing_once(version, emitter.clone()), seconds.into());
            assert_eq!(quads.len(), ages_at(seconds).len(), "{version} at {seconds}");
            for (quad, age) in quads.iter().zip(ages_at(seconds)) {
                assert_near(quad.centre(), Vec3::new(1., 2., 3. + 10. * age - 3. * age * age));
            }
        }
    }
}

#[test]
fn size_colour_cell_and_angle_follow_the_age() {
    for version in VERSIONS {
        let emitter = Emitter {
            sizes: [1., 3., 2.],
            colours: [[0, 200, 10, 255], [100, 100, 10, 155], [200, 0, 10, 55]],
            cells: [2, 4],
            cell_range: [0, 7],
            spin: 2.,
            ..Emitter::of(WHITE)
        };
        let quads = quads(&playing_once(version, emitter), 1.01);
        assert_eq!(quads.len(), 10);
        for (quad, age) in quads.iter().zip(ages_at(1.01)) {
            let half_size = if age < 0.5 { 1. + 4. * age } else { 4. - 2. * age };
            assert_near(quad.right_axis(), Quat::from_rotation_x(2. * age) * Vec3::Y * half_size);
            let expected = [200. * age, 200. - 200. * age, 10., 255. - 200. * age];
            assert!(
                quad.colour.iter().zip(expected).all(|(&a, b)| (f32::from(a) - b).abs() <= 1.),
                "{version} {quad:?}"
            );
            let cell = (8. * age) as u8;
            assert_eq!(
                quad.top_left_uv,
                Vec2::new(f32::from(cell % 4) / 4., f32::from(cell / 4) / 2.),
                "{version} {age}"
            );
        }
    }
}

#[test]
fn drag_agrees_with_the_games_steps() {
    let emitter = Emitter { drag: 3., gravity: 4f32.to_bits(), ..Emitter::of(WHITE) };
    for (quad, age) in quads(&playing_once(264, emitter), 1.).iter().zip(ages_at(1.)) {
        let step = f64::from(age) / 20_000.;
        let mut height = 0.;
        let mut speed = 10.;
        for _ in 0..20_000 {
            height += speed * step - 2. * step * step;
            speed = (speed - 4. * step) * (1. - 3. * step);
        }
        assert_near(quad.centre(), Vec3::Z * height as f32);
    }
}

#[test]
fn packed_gravity_has_a_direction() {
    let gravity = u32::from_le_bytes([96, 0, 156, 255]);
    let emitter = Emitter { flags: 0x80_0000, speed: 0., gravity, ..Emitter::of(WHITE) };
    let direction = Vec3::new(0.75, 0., -(1f32 - 0.75 * 0.75).sqrt());
    assert_near(quads(&playing_once(264, emitter), 0.55)[0].centre(), direction * 4.238_648 * 0.25 / 2.);
}

#[test]
fn a_keyed_rate_is_integrated_and_a_burst_comes_when_the_emitter_turns_on() {
    for version in [256, 264] {
        let ramp = Emitter { rate: vec![vec![(0, 0.), (2000, 100.)]], life: 5., ..Emitter::of(WHITE) };
        assert_eq!([1., 2.].map(|time| quads(&playing_once(version, ramp.clone()), time).len()), [25, 100]);

        let is_emitting = vec![vec![(0, 0), (500, 1), (700, 0), (1200, 1)]];
        let bursts = Emitter { flags: BURSTS, rate: constant(7.9), is_emitting, ..Emitter::of(WHITE) };
        let counts = [0.4, 0.6, 1.1, 1.3, 1.6].map(|time| quads(&playing_once(version, bursts.clone()), time).len());
        assert_eq!(counts, [0, 7, 7, 14, 7]);
    }
}

#[test]
fn an_emitter_that_is_on_at_both_ends_of_a_loop_bursts_once_in_it() {
    let is_emitting = vec![vec![(0, 1), (400, 0), (600, 1)]];
    let emitter = Emitter { flags: BURSTS, rate: constant(7.), life: 0.2, is_emitting, ..Emitter::of(WHITE) };
    let model = Model { emitters: vec![emitter], ..Model::still(Vec::new()) };
    assert_eq!([0.1, 0.7].map(|time| quads(&model, time).len()), [0, 7]);
}

#[test]
fn a_turntable_may_start_before_there_is_anything_to_see() {
    let late = Emitter { is_emitting: vec![vec![(0, 0), (1200, 1)]], ..Emitter::of(WHITE) };
    let scratch = scratch(playing_once(264, late).files("a"));
    scratch.run("turntable a.m2 --size 16 --frames 4 --time 0 --background 000000 --strict -o a.gif").exits(0);
}

#[test]
fn a_looping_clip_has_always_been_playing_even_if_it_lasts_one_frame() {
    for length in [0, 33, 1000] {
        let model = |emitter| Model { sequences: vec![Sequence::looping(0, length)], ..playing_once(256, emitter) };
        assert!((9..=11).contains(&quads(&model(Emitter::of(WHITE)), 0.).len()), "{length}");
        let slow = model(Emitter { rate: constant(0.5), ..Emitter::of(WHITE) });
        assert!([0., 0.7, 1.4].iter().any(|&time| !quads(&slow, time).is_empty()), "{length}");
    }
}

#[test]
fn each_shape_has_its_places_and_directions() {
    let still = Emitter { speed: 0., rate: constant(300.), ..Emitter::of(WHITE) };
    let centres = |emitter| Vec::from_iter(quads(&playing_once(264, emitter), 1.).iter().map(Quad::centre));

    // The frame is turned a quarter, so the length lies along y.
    let plane = centres(Emitter { length: 8., width: 2., ..still.clone() });
    let extent = plane.iter().fold(Vec3::ZERO, |extent, centre| extent.max(centre.abs()));
    assert!(extent.abs_diff_eq(Vec3::new(1., 4., 0.), 0.1), "{extent}");

    let shell = Emitter {
        shape: SPHERE,
        length: 2.,
        width: 3.,
        vertical_range: FRAC_PI_2,
        horizontal_range: PI,
        ..still.clone()
    };
    let radii = Vec::from_iter(centres(shell).into_iter().map(Vec3::length));
    assert!(radii.iter().all(|radius| (2.0..=3.0).contains(radius)) && radii.iter().any(|&radius| radius > 2.9));

    let cone = centres(Emitter { speed: 1., vertical_range: 0.5, horizontal_range: PI, ..still.clone() });
    let widest = cone.iter().map(|centre| centre.angle_between(Vec3::Z)).fold(0., f32::max);
    assert!((0.47..0.501).contains(&widest), "{widest}");

    // The control points are uneven, and the births still span a quarter to a half of the arc length.
    let spline = [0., 0.1, 0.2, 8.].map(|z| Vec3::Z * z).into();
    let heights = centres(Emitter { shape: SPLINE, spline, length: 0.25, width: 0.5, ..still.clone() });
    assert!(
        heights.iter().all(|centre| (2.0..=4.0).contains(&centre.z)) && heights.iter().any(|centre| centre.z > 3.9)
    );

    let from_above = Emitter { z_source: 5., ..Emitter::of(WHITE) };
    assert_near(centres(from_above.clone())[0], Vec3::Z * -9.5);
    assert_near(centres(Emitter { z_source: 255., ..from_above })[0], Vec3::Z * 9.5);
}

#[test]
fn a_sphere_that_sucks_inwards_ends_at_its_centre() {
    let emitter = Emitter { flags: 0x80, shape: SPHERE, length: 5., width: 5., speed: -10., ..Emitter::of(WHITE) };
    assert_eq!(quads(&playing_once(264, emitter), 1.).len(), 5);
}

#[test]
fn particles_stay_where_they_were_born_unless_they_ride_their_bone() {
    let oldest = |flags| {
        let bones = vec![Bone { translation: vec![vec![(0, Vec3::ZERO), (2000, Vec3::Y * 20.)]], ..Bone::default() }];
        quads(&Model { bones, ..playing_once(264, Emitter { flags, ..Emitter::of(WHITE) }) }, 1.)[0].centre()
    };
    assert_near(oldest(0), Vec3::new(0., 0.5, 9.5));
    assert_near(oldest(RIDES_BONE), Vec3::new(0., 10., 9.5));
}

#[test]
fn a_tail_trails_behind_and_a_flat_head_lies_in_the_emitters_plane() {
    for version in [256, 264] {
        let first =
            |flags| quads(&playing_once(version, Emitter { flags, tail_seconds: 0.3, ..Emitter::of(WHITE) }), 0.25)[0];
        let tail = first(TAIL).corners;
        assert_near(tail[0].midpoint(tail[3]), Vec3::Z * 2.);
        assert_near(tail[1].midpoint(tail[2]), Vec3::Z * -1.);
        assert_near((tail[0] - tail[3]).abs(), Vec3::Y * 2.);
        assert_near(first(TAIL | 0x400).corners[1].with_y(0.), Vec3::ZERO);
        assert!(first(FLAT).corners.iter().all(|corner| corner.abs().abs_diff_eq(Vec3::new(1., 1., 2.), 1e-3)));
    }
}

#[test]
fn lit_particles_get_the_ambient_light_and_half_the_diffuse_and_only_solid_ones_write_depth() {
    let draw = |flags, blend| {
        let list = draw_list_of(
            &scratch(playing_once(264, Emitter { flags, blend, ..Emitter::of(WHITE) }).files("a")),
            "a.m2",
            1.,
        );
        (quads_in(&list)[0].colour[0], list.draws[0].state.depth, list.draws[0].state.alpha_test.min)
    };
    assert_eq!(draw(0, 4), (102, Depth::Test, 1));
    assert_eq!(draw(UNLIT, 1), (255, Depth::TestAndWrite, 224));
    assert_eq!(draw(0, 5), (255, Depth::Test, 1));
}

#[test]
fn a_ribbon_runs_through_the_past_places_of_its_bone() {
    for version in VERSIONS {
        let ribbon = Ribbon {
            texture: WHITE,
            blend: 2,
            colour: vec![vec![(0, Vec3::ZERO), (2000, Vec3::ONE)]],
            above: 2.,
            below: 1.,
            edges_per_second: 9.5,
            life: 0.5,
            gravity: 4.,
            ..Ribbon::default()
        };
        let bones = vec![Bone { translation: vec![vec![(0, Vec3::ZERO), (2000, Vec3::X * 20.)]], ..Bone::default() }];
        let model =
            Model { bones, ribbons: vec![ribbon], emitters: Vec::new(), ..playing_once(version, Emitter::of(WHITE)) };
        let quads = quads(&model, 1.05);
        assert_eq!(quads.len(), 5);
        for (quad, age) in quads.iter().zip([0., 0.05, 0.15, 0.25, 0.35]) {
            assert_near(quad.corners[0], Vec3::new(10. * (1.05 - age), 2., 4. * age * age));
            assert_near(quad.corners[3], Vec3::new(10. * (1.05 - age), -1., 4. * age * age));
            assert_near(quad.top_left_uv.extend(0.), Vec3::new(age / 0.5, 1., 0.));
            assert!((f32::from(quad.colour[0]) - 255. * (1.05 - age) / 2.).abs() <= 1.);
        }
    }
}

#[test]
fn the_chunks_of_later_emitters_scale_cut_off_and_hide_particles() {
    let batches = [101, 102].map(|geoset_id| Batch { geoset_id, ..Batch::of(Mesh::tile(0., 0.), WHITE) });
    let mut files = Model {
        batches: batches.into(),
        emitters: vec![Emitter::of(WHITE); 2],
        ..playing_once(274, Emitter::of(WHITE))
    }
    .files("a");
    let extension = [words(&[1, 8]), floats(&[0., 0.5, 0.25]), words(&[2, 36, 2, 36]), halves(&[0, 32767])].concat();
    let geosets = [words(&[2, 8]), halves(&[101, 102])].concat();
    files[0].1 = [chunk(b"MD21", &files[0].1), chunk(b"EXP2", &extension), chunk(b"PGD1", &geosets)].concat();
    let list = draw_list_of(&scratch(files), "a.m2", 1.);
    assert_eq!(Vec::from_iter(quads_in(&list).iter().map(|quad| quad.colour)), [[128, 128, 128, 64]; 10]);
    for (draw, age) in list.draws[1..].iter().zip(ages_at(1.)) {
        assert!((0.0..8.0).contains(&(255. * age - f32::from(draw.state.alpha_test.min))));
    }
}

#[test]
fn what_cannot_be_drawn_is_named_and_damaged_emitters_leave_the_mesh() {
    let tile = vec![Batch::of(Mesh::tile(0., 0.), WHITE)];
    let refracting = |version| Model {
        batches: tile.clone(),
        ..playing_once(version, Emitter { flags: 0x10_0000, ..Emitter::of(WHITE) })
    };
    scratch(refracting(274).files("a")).run("thumb a.m2").exits(0).says("a has particles that refract");
    scratch(refracting(264).files("a")).run("thumb a.m2 --strict").exits(0);

    let mut files = refracting(264).files("a");
    files[0].1[0x128..][..4].copy_from_slice(&words(&[900]));
    scratch(files).run("thumb a.m2").exits(0).says("a has damaged emitters, which are not drawn").says("900 records");
}

#[test]
fn a_spell_shows_without_options_and_the_settings_change_it() {
    let is_emitting = vec![vec![(0, 0), (1200, 1)]];
    let late = Emitter { is_emitting, vertical_range: 1., horizontal_range: PI, ..Emitter::of(WHITE) };
    let scratch = scratch(playing_once(264, late).files("a"));
    let picture = scratch.thumb("a.m2 --size 64 --strict");
    let [left, right, top, bottom] = painted_box(&picture);
    assert!((right - left).max(bottom - top) > 48);
    assert_ne!(scratch.thumb("a.m2 --size 64 --set wow.seed=1"), picture);
    scratch.run("thumb a.m2 --set wow.emitters=off").says("[empty]");
    scratch.run("thumb a.m2 --hide emitter*").says("[empty]");
}

#[test]
fn without_emitters_the_picture_is_that_of_the_bare_mesh() {
    let bare = Model::still(vec![Batch::of(Mesh::tile(0., 0.), "Letter.blp")]);
    let burning = Model { emitters: vec![Emitter { speed: 40., ..Emitter::of(WHITE) }], ..bare.clone() };
    let scratch = scratch([bare.files("bare"), burning.files("burning")].concat());
    assert_eq!(scratch.thumb("burning.m2 --size 32 --set wow.emitters=off"), scratch.thumb("bare.m2 --size 32"));
    assert_ne!(scratch.thumb("burning.m2 --size 32"), scratch.thumb("bare.m2 --size 32"));
}

#[test]
fn a_frame_of_a_turntable_equals_the_thumbnail_of_its_time() {
    let fan = Emitter { vertical_range: 1., horizontal_range: PI, ..Emitter::of(WHITE) };
    let scratch = scratch(Model { emitters: vec![fan], ..Model::still(Vec::new()) }.files("a"));
    let camera = "--size 32 --eye 40,0,5 --target 0,0,5";
    scratch.run(&format!("turntable a.m2 {camera} --no-spin --frames 4 --image-format frames -o frames")).exits(0);
    let third = scratch.picture(&format!("frames/{}", scratch.files("frames")[2]));
    assert_eq!(third, scratch.thumb(&format!("a.m2 {camera} --time 0.5")));
}

/// Returns a building with a row of one model, which has no mesh.
fn with_doodads(count: u16, scale: f32, emitter: Emitter) -> Scratch {
    let doodad = |index| Doodad { model: "fire.m2", scale, ..wow_rules::doodad(index as f32, 0., [255; 4]) };
    let mut building =
        Building { sets: vec![("", (0..count).map(doodad).collect())], ..wow_rules::tiles(&[Material::of(WHITE)]) };
    building.groups[0].doodads = (0..count).collect();
    let fire = Model { emitters: vec![emitter], ..Model::still(Vec::new()) };
    scratch([building.files("a"), under(".", fire.files("fire"))].concat())
}

#[test]
fn a_doodads_particles_take_its_scale_only_if_they_ask_for_it() {
    for (flags, half_size) in [(0, 1.), (0x20, 3.)] {
        let emitter = Emitter { flags, gravity: 2f32.to_bits(), ..Emitter::of(WHITE) };
        let oldest = quads_in(&draw_list_of(&with_doodads(1, 3., emitter), "a.wmo", 0.))[0];
        assert_near(oldest.centre(), Vec3::Z * (30. * 0.95 - 0.95 * 0.95));
        assert_near(oldest.right_axis(), Vec3::Y * half_size);
    }
}

#[test]
fn each_doodad_of_one_model_has_particles_of_its_own() {
    let fan = Emitter { vertical_range: 1., ..Emitter::of(WHITE) };
    let quads = quads_in(&draw_list_of(&with_doodads(2, 1., fan), "a.wmo", 0.));
    let heights = Vec::from_iter(quads.iter().map(|quad| quad.centre().z));
    assert_eq!(heights.len(), 20);
    assert_ne!(heights[..10], heights[10..]);
}

#[test]
fn one_budget_limits_an_emitter_and_all_the_doodads_of_a_building() {
    let flood = Emitter { rate: constant(1e9), sizes: [0.01; 3], ..Emitter::of(WHITE) };
    assert!((4000..=4096).contains(&quads(&playing_once(264, flood.clone()), 1.).len()));
    scratch(playing_once(264, flood.clone()).files("a"))
        .run("thumb a.m2 --size 8")
        .says("limit of 16384 live particles");

    let building = with_doodads(30, 1., Emitter { rate: constant(1000.), ..flood });
    let quads = quads_in(&draw_list_of(&building, "a.wmo", 0.));
    assert_eq!(quads.len(), 16_000);
    // The camera is at y = 0, where the row starts.
    assert!(quads.iter().all(|quad| quad.centre().y < 15.5));
    building.run("thumb a.wmo --size 8").says("the effects of the furthest doodads were left out");

    let crowded = Model {
        emitters: vec![Emitter { textures: Vec::new(), ..Emitter::of(WHITE) }; 1025],
        ..Model::still(Vec::new())
    };
    scratch(crowded.files("a")).run("thumb a.m2").exits(2).says("emitters in one M2 is over the limit of 1024");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_emitter_gives_the_same_particles_in_every_layout(
        values in prop::array::uniform8(0f32..8.),
        shape in 1u8..=2,
        flags in prop::sample::subsequence(vec![UNLIT, 0x4, RIDES_BONE, 0x80, 0x100, FLAT, 0x2000, BURSTS, TAIL], 0..4),
    ) {
        let [speed, vertical_range, horizontal_range, gravity, length, width, drag, spin] = values;
        let emitter = Emitter {
            flags: flags.iter().sum(),
            gravity: gravity.to_bits(),
            tail_seconds: 0.1,
            shape, speed, vertical_range, horizontal_range, length, width, drag, spin,
            ..Emitter::of(WHITE)
        };
        let corners = |version| Vec::from_iter(quads(&playing_once(version, emitter.clone()), 0.8).iter().map(|quad| quad.corners));
        prop_assert_eq!(corners(256), corners(264));
        prop_assert_eq!(corners(263), corners(274));
    }
}
