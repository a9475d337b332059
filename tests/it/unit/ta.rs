//! Total Annihilation's small parsers, polygon filler and script helpers.

use glam::IVec2;
use polykiln::internals::formats::ta::gaf::{Gaf, decode_runs};
use polykiln::internals::formats::ta::game::fill::{Interpolants, ScreenVertex, fill_polygon};
use polykiln::internals::formats::ta::script::binding::PieceBinding;
use polykiln::internals::formats::ta::script::cycle::{self, Cycle};
use polykiln::internals::formats::ta::script::piece::{AxisRotation, PieceState};
use polykiln::internals::formats::ta::tdf::Section;

#[test]
fn gaf_runs_skip_repeat_and_copy_and_stop_at_the_end_of_the_row() {
    let mut row = [Some(0); 7];
    decode_runs(&[2 << 1 | 1, 1 << 2 | 2, 7, 1 << 2, 8, 9, 5 << 2 | 2, 4], &mut row);
    assert_eq!(row, [None, None, Some(7), Some(7), Some(8), Some(9), Some(4)]);
}

#[test]
fn a_gaf_frame_that_contains_itself_is_rejected() {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let entry = [words(&[0x10100, 1, 0, 16, 1, 0]), vec![b'a'; 32], words(&[64, 0])].concat();
    let frame = words(&[0x0001_0001, 0, 2 << 16, 0, 88, 0, 64, 64]);
    let gaf = Gaf::parse([entry, frame].concat()).unwrap();
    assert!(gaf.decode_frame(&gaf.entries[0], 0, &mut 0).unwrap_err().to_string().contains("nesting"));
}

#[test]
fn tdf_is_read_as_the_game_reads_it() {
    let text = "[UnitInfo]{ A=1; a=2x; /* b=1;\n */ C = x/y // z;\n; [in]{ d=1; } e=lost\n f=1; }[UNITINFO]{ a=9; }";
    let file = Section::parse(text.as_bytes()).unwrap();
    let unit = file.section("unitinfo").unwrap();
    assert_eq!(
        ["a", "b", "c", "d", "e", "f"].map(|key| unit.text(key)),
        [Some("2x"), None, Some("x/y"), None, Some("lost\n f=1"), None]
    );
    assert_eq!(unit.flag("a"), Some(false));
    assert_eq!(unit.section("in").unwrap().flag("d"), Some(true));
}

#[test]
fn excessive_tdf_nesting_is_rejected_with_its_line() {
    assert!(Section::parse("[a]{\n".repeat(300).as_bytes()).unwrap_err().to_string().starts_with("line 257"));
}

/// Fills a polygon of `(x, y, height key)` vertices, and returns its pixels in the same form.
fn filled(vertices: &[(i32, i32, i64)]) -> Vec<(i32, i32, i64)> {
    let vertex = |&(x, y, height_key)| ScreenVertex {
        pixel: IVec2::new(x, y),
        values: Interpolants { height_key, ..Interpolants::default() },
    };
    let polygon: Vec<_> = vertices.iter().map(vertex).collect();
    let mut pixels = Vec::new();
    fill_polygon(&polygon, |pixel, values| pixels.push((pixel.x, pixel.y, values.height_key)));
    pixels
}

#[test]
fn the_filler_leaves_out_the_right_and_bottom_edges_and_back_faces() {
    let mut triangle = [(0, 0, 0), (3, 0, 9), (0, 2, 0)];
    assert_eq!(filled(&triangle), [(0, 0, 0), (1, 0, 3), (2, 0, 6), (0, 1, 0), (1, 1, 2)]);
    triangle.reverse();
    assert_eq!(filled(&triangle), []);
}

#[test]
fn a_name_without_a_piece_moves_nothing_and_duplicate_names_are_bound_in_order() {
    let script = ["gun", "absent", "GUN", "turret"].map(String::from);
    let binding = PieceBinding::by_name(&script, &["base", "turret", "gun", "gun"]);
    assert_eq!(binding.script_indices, [None, Some(3), Some(0), Some(2)]);
    assert_eq!(binding.piece_order, [2, 1, 3, 0]);
}

fn cycle_of(angle_at: impl Fn(i32) -> i32) -> Cycle {
    let states_at = |tick| {
        let mut state = PieceState::default();
        state.rotations[0].set(angle_at(tick));
        vec![state]
    };
    cycle::find(&Vec::from_iter((0..300).map(states_at)))
}

#[test]
fn a_loop_is_found_after_its_lead_in_even_if_it_never_closes_exactly() {
    assert_eq!(cycle_of(|tick| if tick < 5 { -1 } else { tick % 24 }), Cycle { start: 5, ticks: 24 });
    assert_eq!(cycle_of(|tick| tick.min(7)), Cycle { start: 7, ticks: 1 });
    assert_eq!(cycle_of(|tick| tick * 1000).ticks, 66);
}

fn next_four_angles(mut rotation: AxisRotation) -> [i32; 4] {
    std::array::from_fn(|_| {
        rotation.advance();
        rotation.angle
    })
}

#[test]
fn a_turn_takes_the_shorter_way_and_stops_at_its_target() {
    let mut rotation = AxisRotation::default();
    rotation.set(100);
    rotation.turn_to(-150, 30 * 100);
    assert_eq!(next_four_angles(rotation), [0, 65436, 65386, 65386]);
}

#[test]
fn a_spin_accelerates_to_its_speed() {
    let mut rotation = AxisRotation::default();
    rotation.spin(30 * 25, 30 * 10);
    assert_eq!(next_four_angles(rotation), [10, 30, 55, 80]);
}
