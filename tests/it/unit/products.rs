//! Tests of PNG rows, picture comparison, turntable timing and option values.

mod png {
    use polykiln::internals::output::png::{encode_rgba, encode_rgba_rows};
    use polykiln::internals::scene::{Frame, Rgba, Size};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_picture_decodes_to_its_pixels_whether_it_was_written_whole_or_in_strips(
            width in 1..100_usize,
            strip_rows in 1..5_usize,
            mut pixels in prop::collection::vec(any::<Rgba>(), 1..600),
        ) {
            pixels.resize(pixels.len().next_multiple_of(width), [0; 4]);
            let size = Size::new(width, pixels.len() / width).unwrap();
            let mut strips = pixels.chunks(width * strip_rows);
            let in_strips = encode_rgba_rows(size, |stream| strips.try_for_each(|strip| stream.write_all(strip.as_flattened())));
            for file in [in_strips.unwrap(), encode_rgba(&Frame::from_colour(size, pixels.clone())).unwrap()] {
                let decoded = image::load_from_memory(&file).unwrap();
                prop_assert_eq!(decoded.as_bytes(), pixels.as_flattened());
            }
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
        assert_eq!(compare(&expected, &actual, &Tolerance::default()).differences, [0, 1, 3, 94]);
        let ignore = vec![Rect { x: 1, y: 1, width: 5, height: 5 }];
        let changes = compare(&expected, &actual, &Tolerance { levels: 1, pixels: 0, ignore });
        assert_eq!((changes.differences, changes.pixels, changes.max_difference), (vec![0, 0, 3, 0], 1, 3));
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
