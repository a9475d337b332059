//! The Stoker: the sample two-legged unit, with its textures, palette and script.

use super::Files;
use super::cob::*;
use super::ta::*;
use super::ta_units::{cob, fbi};

const SIDE: usize = 32;

/// A horizontal cross-section of a block.
struct Section {
    y: f32,
    half_width: f32,
    front: f32,
    back: f32,
}

fn section(y: f32, half_width: f32, front: f32, back: f32) -> Section {
    Section { y, half_width, front, back }
}

/// Adds a block between two cross-sections, centred on `x`.
///
/// The textures are for the front, sides, back, top and bottom. An empty name leaves a face out.
fn block(piece: Piece, x: f32, low: Section, high: Section, [front, side, back, top, bottom]: [&str; 5]) -> Piece {
    let ring = |Section { y, half_width: half, front: near, back: far }| {
        [[x - half, y, near], [x + half, y, near], [x + half, y, far], [x - half, y, far]]
    };
    let low = ring(low);
    let high = ring(high);
    let wall = |i: usize| [high[i], high[(i + 1) % 4], low[(i + 1) % 4], low[i]];
    let lids = [[high[3], high[2], high[1], high[0]], low];
    let faces =
        [(wall(0), front), (wall(1), side), (wall(2), back), (wall(3), side), (lids[0], top), (lids[1], bottom)];
    faces
        .into_iter()
        .filter(|(_, name)| !name.is_empty())
        .fold(piece, |piece, (positions, name)| piece.face(&positions, Face::textured(name)))
}

/// Adds an eight-sided tube. `vertex_at` is given a point of the cross-section, and 0 for the start or 1 for the end.
fn tube(mut piece: Piece, radii: [f32; 2], vertex_at: impl Fn(f32, f32, usize) -> Point, wall: &str, cap: u8) -> Piece {
    const OCTAGON: [[f32; 2]; 8] =
        [[-0.4, 1.], [0.4, 1.], [1., 0.4], [1., -0.4], [0.4, -1.], [-0.4, -1.], [-1., -0.4], [-1., 0.4]];
    let ring = |i: usize| OCTAGON.map(|[u, v]| vertex_at(u * radii[i], v * radii[i], i));
    let start = ring(0);
    let end = ring(1);
    for i in 0..8 {
        piece = piece.face(&[end[(i + 1) % 8], end[i], start[i], start[(i + 1) % 8]], Face::textured(wall));
    }
    piece.face(&end, Face::coloured(cap))
}

fn leg(side: &str, x: f32) -> Piece {
    let foot = Piece::new(&format!("{side}foot"), [0., -9., -3.]);
    let foot = block(
        foot,
        0.,
        section(-3., 3.6, -7.5, 5.),
        section(0.4, 2.4, -3., 3.),
        ["hazard", "steel", "steel", "plate", "steel"],
    );
    let shin = Piece::new(&format!("{side}shin"), [0., -8., 4.5]);
    let shin = block(
        shin,
        0.,
        section(-9.5, 1.5, -4.6, -1.4),
        section(1.2, 2.1, -2., 2.6),
        ["ribs", "steel", "ribs", "steel", ""],
    );
    let thigh = Piece::new(&format!("{side}thigh"), [x, 0., 0.]);
    let thigh = block(
        thigh,
        0.,
        section(-8.5, 2.4, 1., 6.5),
        section(2.5, 2.8, -4.5, 3.5),
        ["team", "plate", "vent", "plate", "steel"],
    );
    thigh.child(shin.child(foot))
}

fn arm(side: &str, x: f32) -> Piece {
    let barrel = Piece::new(&format!("{side}barrel"), [0., -1.2, -6.]);
    let barrel = tube(barrel, [1.7, 1.3], |u, v, end| [u, v, [0., -10.][end]], "ribs", STEEL + 12);
    let barrel = tube(barrel, [1.9, 1.9], |u, v, end| [u, v, [-9., -12.][end]], "steel", AMBER + 1);
    let flare = tube(
        Piece::new(&format!("{side}flare"), [0., 0., -12.]),
        [1.2, 3.2],
        |u, v, end| [u, v, [0., -3.][end]],
        "flash",
        AMBER,
    );
    let barrel = barrel.child(tube(flare, [3.2, 0.3], |u, v, end| [u, v, [-3., -10.][end]], "flash", WHITE));
    let arm = Piece::new(&format!("{side}arm"), [x, 7.5, 0.]);
    let arm = block(
        arm,
        0.,
        section(-4., 2.9, -6.5, 5.),
        section(1.5, 2.9, -6.5, 6.),
        ["steel", "vent", "steel", "", "steel"],
    );
    block(
        arm,
        0.,
        section(1.5, 3.4, -7., 6.5),
        section(4.5, 2.2, -4., 5.),
        ["plate", "plate", "plate", "team", "steel"],
    )
    .child(barrel)
}

fn stoker() -> Piece {
    let torso = Piece::new("torso", [0., 2.5, 0.]);
    let torso =
        block(torso, 0., section(0., 5., -5., 4.5), section(6., 8., -10., 7.), ["fire", "plate", "vent", "", "steel"]);
    let torso =
        block(torso, 0., section(6., 8., -10., 7.), section(9., 8., -9.4, 7.), ["band", "plate", "plate", "", ""]);
    let torso = block(
        torso,
        0.,
        section(9., 8., -9.4, 7.),
        section(14., 5.5, -3.5, 6.),
        ["glass", "plate", "vent", "badge", ""],
    );
    let chimney = |piece, x: f32, top: f32| {
        let piece = tube(piece, [2.1, 1.6], |u, v, end| [x + u, [5., top][end], 8. + v], "ribs", STEEL);
        tube(piece, [2.1, 2.1], |u, v, end| [x + u, top + [-0.5, 1.5][end], 8. + v], "steel", RED + 1)
    };
    let torso = chimney(chimney(torso, -3.5, 20.), 3.5, 17.5).child(arm("l", 11.)).child(arm("r", -11.));
    let pelvis = Piece::new("pelvis", [0., 20., 0.]);
    let pelvis = block(
        pelvis,
        0.,
        section(-3., 3., -2.5, 2.5),
        section(2.5, 4.5, -4., 4.),
        ["vent", "steel", "vent", "steel", "steel"],
    );
    let plate = [[-14., 0., -14.], [14., 0., -14.], [14., 0., 14.], [-14., 0., 14.]];
    let ground = Piece::new("ground", [0.; 3]).face(&plate, Face::default()).selected();
    ground.child(pelvis.child(torso).child(leg("l", 7.)).child(leg("r", -7.)))
}

/// Returns the walk cycle: six keys of five ticks each. The right leg is three keys behind the left.
fn stride() -> Code {
    // The turns of thigh and shin, in degrees. A positive turn swings a leg back.
    const KEYS: [[f32; 2]; 6] = [[-8., -18.], [0., 0.], [24., -8.], [36., -14.], [42., -50.], [14., -48.]];
    let angles = |key: usize| [KEYS[key % 6][0], KEYS[key % 6][1], -KEYS[key % 6][0] - KEYS[key % 6][1]];
    let leg = |side: &str, key: usize| {
        let joint = |(i, part): (usize, &str)| {
            let to = angles(key)[i];
            let from = angles(key + 5)[i];
            turn_to(&format!("{side}{part}"), X, to, (to - from).abs() * 6. + 3.)
        };
        ["thigh", "shin", "foot"].into_iter().enumerate().flat_map(joint).collect::<Code>()
    };
    let key = |key: usize| {
        let sway = turn_to("pelvis", Z, [0., 3., 3., 0., -3., -3.][key], 19.);
        [leg("l", key), leg("r", key + 3), move_to("pelvis", Y, [-1.4, 0., -0.6][key % 3], 9.), sway, sleep(170)]
            .concat()
    };
    forever((0..6).flat_map(key).collect())
}

fn functions() -> Vec<(&'static str, Code)> {
    const WALKING: i32 = 2;
    let signal = || [push(&[WALKING]), op(SIGNAL, &[])].concat();
    let both = |code: &dyn Fn(&str) -> Code| [code("l"), code("r")].concat();
    let straighten =
        both(&|side| ["thigh", "shin", "foot"].map(|part| turn_to(&format!("{side}{part}"), X, 0., 180.)).concat());
    // Turns to an argument. A positive pitch is up, which is a negative turn.
    let follow = |piece: &str, axis, argument, sign| {
        [
            push(&[degrees(90.)]),
            op(PUSH_LOCAL, &[argument]),
            push(&[sign]),
            op(MULTIPLY, &[]),
            on_piece(TURN, piece, Some(axis), &[]),
        ]
        .concat()
    };
    let aim = [
        op(NEW_LOCAL, &[]),
        op(NEW_LOCAL, &[]),
        follow("torso", Y, 0, 1),
        both(&|side| follow(&format!("{side}arm"), X, 1, -1)),
        on_piece(WAIT_FOR_TURN, "torso", Some(Y), &[]),
    ];
    let shot = |side: &str| {
        let flare = format!("{side}flare");
        let barrel = format!("{side}barrel");
        [show(&flare), move_now(&barrel, Z, -4.), sleep(100), hide(&flare), move_to(&barrel, Z, 0., 12.), sleep(200)]
            .concat()
    };
    vec![
        ("Create", both(&|side| hide(&format!("{side}flare")))),
        ("StartMoving", [signal(), push(&[WALKING]), op(SET_SIGNAL_MASK, &[]), stride()].concat()),
        ("StopMoving", [signal(), straighten, move_to("pelvis", Y, 0., 9.), turn_to("pelvis", Z, 0., 19.)].concat()),
        ("AimPrimary", aim.concat()),
        ("FirePrimary", both(&shot)),
    ]
}

/// Returns a texel of a bevelled, riveted panel in the colours of one ramp.
fn panel(ramp: u8, x: usize, y: usize) -> u8 {
    let last = SIDE - 1;
    let grain = u8::from((x * 7 + y * 13 + x * y).is_multiple_of(11));
    let rivet = [4, last - 4].contains(&x) && [4, last - 4].contains(&y);
    let shade = if x == last || y == last || rivet {
        9
    } else if x == 0 || y == 0 {
        0
    } else {
        1 + (y / 12) as u8 + grain
    };
    ramp + shade
}

pub fn files() -> Files {
    let inside = |x: usize, y: usize| (4..SIDE - 4).contains(&x) && (6..SIDE - 6).contains(&y);
    let one = |index_at: &dyn Fn(usize, usize) -> u8| vec![Sprite::new(SIDE, index_at)];
    let teams = |index_at: &dyn Fn(u8, usize, usize) -> u8| {
        (0..10).map(|player| Sprite::new(SIDE, |x, y| index_at(team_ramp(player), x, y))).collect()
    };
    let textures = [
        ("plate", one(&|x, y| panel(SAND, x, y))),
        ("steel", one(&|x, y| panel(STEEL, x, y) + 5)),
        ("ribs", one(&|_, y| STEEL + [3, 5, 6, 11][y % 4])),
        ("vent", one(&|x, y| if inside(x, y) { STEEL + [14, 13, 4, 8][(y + 2) % 4] } else { panel(SAND, x, y) })),
        ("flash", one(&|_, y| if y < 14 { WHITE } else { AMBER })),
        ("hazard", one(&|x, y| if (x + y) / 6 % 2 == 0 { AMBER } else { STEEL + 13 })),
        (
            "fire",
            one(&|x, y| if inside(x, y) && x % 4 != 3 { if y > 13 { AMBER } else { RED + 1 } } else { STEEL + 11 }),
        ),
        (
            "glass",
            one(&|x, y| {
                if inside(x, y) && !(15..17).contains(&x) { CYAN + (y / 4) as u8 } else { panel(STEEL, x, y) + 5 }
            }),
        ),
    ];
    let chevron = |x: usize, y: usize| (6..26).contains(&x) && (19..25).contains(&(y + x.abs_diff(16)));
    let logos = [
        ("team", teams(&panel)),
        ("band", teams(&|ramp, _, y| ramp + 1 + (y / 12) as u8)),
        ("badge", teams(&|ramp, x, y| if chevron(x, y) { WHITE } else { panel(ramp, x, y) })),
    ];
    let files = [
        ("objects3d/stoker.3do", stoker().bytes()),
        ("textures/stoker.gaf", gaf(&textures)),
        ("textures/logos.gaf", gaf(&logos)),
        ("palettes/palette.pal", palette()),
    ];
    let unit = [fbi("stoker", "Name=Stoker;\nDescription=Steam walker;\nBMcode=1;"), cob("stoker", &[], &functions())];
    files.into_iter().map(|(name, bytes)| (name.to_owned(), bytes)).chain(unit).collect()
}
