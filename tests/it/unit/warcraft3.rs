//! Tests of Warcraft III's animation tracks and MDL numbers.

use glam::{Vec3, Vec4};
use polykiln::internals::common::parse_warnings::ParseWarnings;
use polykiln::internals::formats::warcraft3::parse;
use polykiln::internals::formats::warcraft3::track::{Clock, Interpolation, Interval, Key, Track};
use polykiln::internals::scene::Deadline;
use proptest::prelude::*;

use crate::support::seeded;

/// Makes a track from times and values. Every key has the same in-tangent, and an out-tangent of 16.
fn track(interpolation: Interpolation, in_tangent: f32, keys: &[(f64, f32)]) -> Track {
    let key = |&(time, value): &(f64, f32)| Key {
        time,
        value: Vec4::splat(value),
        in_tangent: Vec4::splat(in_tangent),
        out_tangent: Vec4::splat(16.0),
    };
    let mut track = Track::default();
    track.interpolation = interpolation;
    track.set_keys(keys.iter().map(key).collect());
    track
}

fn clock(interval: Interval, frame: f64) -> Clock<'static> {
    Clock { interval, frame, global_time: 0.0, global_sequences: &[] }
}

/// Samples a track whose keys are out of order, and of which two lie outside the sequence.
fn sample(interpolation: Interpolation, frame: f64) -> f32 {
    let track = track(interpolation, 4.0, &[(160.0, 8.0), (0.0, 99.0), (120.0, 0.0), (201.0, 99.0)]);
    track.scalar(&clock(Interval { start: 100.0, end: 200.0 }, frame))
}

#[test]
fn each_interpolation_follows_its_formula() {
    // Hermite: 8/2 + 16/8 - 4/8. Bezier: (3 * 16 + 3 * 4 + 8) / 8.
    assert_eq!(Interpolation::ALL.map(|interpolation| sample(interpolation, 140.0)), [0.0, 4.0, 5.5, 8.5]);
}

#[test]
fn tangents_are_ignored_in_a_sequence_whose_keys_are_all_equal() {
    let track = track(Interpolation::Hermite, 0.0, &[(0.0, 3.0), (10.0, 3.0), (20.0, 3.0), (30.0, 7.0), (40.0, 3.0)]);
    let in_sequence_until = |end: f64| track.scalar(&clock(Interval { start: 0.0, end }, 5.0));
    assert_eq!([20.0, 40.0].map(in_sequence_until), [3.0, 3.0 + 16.0 / 8.0]);
}

#[test]
fn beyond_its_keys_a_track_blends_across_the_loop_and_not_into_another_sequence() {
    assert_eq!([190.0, 105.0].map(|frame| sample(Interpolation::Linear, frame)), [4.0, 2.0]);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn vertices_with_decimal_commas_are_those_with_points(
        numbers in prop::collection::vec(prop::array::uniform3("-?[0-9]{1,3}(\\.[0-9]{1,4})?"), 1..6),
    ) {
        let rows: String = numbers.iter().map(|vertex| format!("{{ {} }},\n", vertex.join(", "))).collect();
        let file = format!("Geoset {{ Vertices {} {{\n{rows}}} }}", numbers.len()).replace('.', ",");
        let document = parse(file.as_bytes(), Deadline::default(), &mut ParseWarnings::default());
        let expected = numbers.iter().map(|vertex| Vec3::from(vertex.each_ref().map(|text| text.parse().unwrap())));
        prop_assert_eq!(&document.geosets[0].positions[..], Vec::from_iter(expected));
    }
}
