//! Tests of PNG rows, picture comparison, turntable timing and option values.

mod png_rows {
    use polykiln::internals::output::png_rows::{PngRows, paeth};
    use polykiln::internals::scene::{Rgba, Size};
    use proptest::prelude::*;

    #[test]
    fn paeth_is_that_of_the_specification() {
        for [left, up, corner, _] in (0..1 << 24).map(u32::to_le_bytes) {
            let estimate = i32::from(left) + i32::from(up) - i32::from(corner);
            let nearest = [left, up, corner].into_iter().min_by_key(|&neighbour| estimate.abs_diff(neighbour.into()));
            assert_eq!(Some(paeth(left, up, corner)), nearest);
        }
    }

    proptest! {
            #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

            #[test]
            fn rows_in_strips_decode_to_their_pixels(
                width in 1..100_usize,
                strip in 1..5_usize,
                runs in prop::collection::vec((prop_oneof![Just([0; 4]), Just([9, 8, 7, 255]), any::<Rgba>()], 0..3_u8, 1..150_u8), 1..30),
            ) {
                let ramp = |&(first, slope, length): &(Rgba, u8, u8)| {
                    (0..length).map(move |i| first.map(|channel| channel.wrapping_add(i.wrapping_mul(slope))))
                };
                let mut pixels = Vec::from_iter(runs.iter().flat_map(ramp));
                pixels.resize(pixels.len().next_multiple_of(width), [0; 4]);
                let mut rows = PngRows::new(Size::new(width, pixels.len() / width).unwrap()).unwrap();
    for strip_pixels in pixels.chunks(width * strip) { rows.add(strip_pixels).unwrap(); }
                let decoded = image::load_from_memory(&rows.into_file().unwrap()).unwrap();
                prop_assert_eq!(decoded.as_bytes(), pixels.as_flattened());
            }
        }
}

mod compare {
    use polykiln::internals::explain::compare::{Tolerance, compare};
    use polykiln::internals::scene::{Frame, Rect, Rgba, Size};

    #[test]
    fn clear_pixels_are_equal_alpha_counts_and_tolerances_apply() {
        let frame = |pixels: [Rgba; 4]| Frame::from_colour(Size::new(2, 2).unwrap(), pixels.into());
        let expected = frame([[9, 9, 9, 0], [5, 5, 5, 255], [5, 5, 5, 255], [5, 5, 5, 255]]);
        let actual = frame([[0, 0, 0, 0], [5, 5, 5, 254], [5, 8, 5, 255], [99, 5, 5, 255]]);
        assert_eq!(compare(&expected, &actual, &Tolerance::default()).levels, [0, 1, 3, 94]);
        let ignore = vec![Rect { x: 1, y: 1, width: 5, height: 5 }];
        let changes = compare(&expected, &actual, &Tolerance { levels: 1, pixels: 0, ignore });
        assert_eq!((changes.levels, changes.pixels, changes.max_level), (vec![0, 0, 3, 0], 1, 3));
    }
}

mod turntable_timing {
    use polykiln::TurntableOptions;
    use polykiln::internals::turntable::timing::{ClipLength, frame_times};

    #[test]
    fn a_looping_clip_plays_whole_loops_and_any_other_ends_on_its_last_pose() {
        let clip = |seconds, looping| Some(ClipLength { seconds, looping });
        let spinning = TurntableOptions::default().fps(2.0);
        let standing = spinning.clone().spin(false);
        assert_eq!(frame_times(&standing, clip(2.0, true)), [0.0, 0.5, 1.0, 1.5]);
        assert_eq!(frame_times(&spinning, clip(1.25, true)), [0.0, 0.5, 1.0, 1.5, 2.0]);
        assert_eq!(frame_times(&spinning.clone().frames(4), clip(0.75, true)), [0.0, 0.5625, 1.125, 1.6875]);
        assert_eq!(frame_times(&standing.frames(3), clip(2.0, false)), [0.0, 1.0, 2.0]);
        assert_eq!(frame_times(&spinning, None), [0.0; 6]);
    }
}

mod option_values {
    use std::path::Path;

    use polykiln::Shot;
    use polykiln::internals::shot::OptionValues;
    use polykiln::internals::shot::option_table::Options;

    fn values(assignments: &str) -> OptionValues {
        let mut values = OptionValues::default();
        for assignment in assignments.split(' ') {
            let (name, value) = assignment.split_once('=').unwrap();
            values.push(Shot::find(name).unwrap(), value).unwrap();
        }
        values
    }

    fn effective(values: &OptionValues) -> String {
        values.effective::<Shot>().describe(Path::to_owned).join(" ")
    }

    #[test]
    fn overridden_and_default_values_are_not_effective_and_the_rest_are_sorted() {
        assert_eq!(effective(&values("zoom=2 size=10 aa=4 size=20 unlit=false")), "size=20 zoom=2");
        assert_eq!(effective(&values("ortho=true fov=20")), "fov=20");
    }

    #[test]
    fn search_paths_keep_their_order() {
        assert_eq!(effective(&values("assets=src assets=docs")), "assets=src assets=docs");
    }

    #[test]
    fn a_named_view_and_an_exact_camera_replace_each_other() {
        let mut layered = values("yaw=10 pitch=20 size=8");
        layered.override_with(&values("eye=1,2,3 target=0,0,0"));
        assert_eq!(effective(&layered), "eye=1,2,3 size=8 target=0,0,0");
        layered.override_with(&values("pitch=5"));
        assert_eq!(effective(&layered), "pitch=5 size=8");
    }
}
