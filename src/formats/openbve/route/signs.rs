//! The commands that put signals, signs and beacons beside rail 0.

use glam::{DMat3, DVec3};

use super::block::{BlockObject, TrackCommand, parse_side};
use super::library::Item;
use super::structures::StructureId;

/// The height of a signal on the built-in post.
const POST_HEIGHT: f64 = 4.8;
const STOP_DISTANCE: f64 = 1.8;
const LIMIT_DISTANCE: f64 = 2.2;
/// The entry of the signal set that repeats the next signal.
const RELAY_ENTRY: usize = 8;

/// Returns the objects that a command places. Most commands place none.
pub fn objects(track_command: &TrackCommand<'_>) -> Vec<BlockObject> {
    let command = track_command.command;
    let integer = |index| command.integer(index).unwrap_or(0);
    let has_x = |index| command.length(index).is_some_and(|x| x != 0.0);
    match track_command.name {
        "sigf" => signal(track_command, Item::Declared(StructureId::new("signal", &[integer(0)])), 2),
        "signal" | "sig" if has_x(2) => signal(track_command, Item::SetSignal(set_entry(command.integer(0))), 2),
        "relay" if has_x(0) => signal(track_command, Item::SetSignal(RELAY_ENTRY), 0),
        "stop" | "stoppos" => beside(track_command, STOP_DISTANCE, 0, [Item::BuiltIn("stop.csv")]),
        "limit" => beside(
            track_command,
            LIMIT_DISTANCE,
            1,
            limit_sign(command.number(0).unwrap_or(0.0), parse_side(command, 2)),
        ),
        "tr" | "transponder" => Vec::from_iter(transponder(integer(0)).map(|item| track_command.on_rail_0(item, 3))),
        "beacon" if integer(0) >= 0 && integer(1) >= 0 => {
            vec![track_command.on_rail_0(Item::Declared(StructureId::new("beacon", &[integer(1)])), 4)]
        }
        _ => Vec::new(),
    }
}

/// Places a signal whose x is the argument with index `first`. A negative height asks for the built-in post.
fn signal(track_command: &TrackCommand<'_>, item: Item, first: usize) -> Vec<BlockObject> {
    let mut head = track_command.on_rail_0(item, first);
    let BlockObject::Free { offset, .. } = &mut head else { return Vec::new() };
    if offset.y >= 0.0 {
        return vec![head];
    }
    let post = unturned(Item::BuiltIn("Signals/Japanese/signal_post.csv"), offset.with_y(0.0));
    offset.y = POST_HEIGHT;
    vec![head, post]
}

/// Places signs at a distance from the rail, on the side that an argument gives. A side of 0 places none.
fn beside(
    track_command: &TrackCommand<'_>,
    distance: f64,
    side_argument: usize,
    items: impl IntoIterator<Item = Item>,
) -> Vec<BlockObject> {
    let side = parse_side(track_command.command, side_argument).signum();
    let offset = DVec3::new(distance * side as f64, 0.0, track_command.metres_into_block);
    items.into_iter().filter(|_| side != 0).map(|item| unturned(item, offset)).collect()
}

fn unturned(item: Item, offset: DVec3) -> BlockObject {
    BlockObject::Free { item, rail: 0, offset, rotation: DMat3::IDENTITY }
}

/// Returns the entry of the signal set for the first argument of `Track.Signal`.
fn set_entry(kind: Option<i64>) -> usize {
    match kind.unwrap_or(-2) {
        2 => 0,
        -2 => 1,
        3 | -3 => 2,
        4 => 3,
        5 => 5,
        -5 => 6,
        6 => 7,
        _ => 4,
    }
}

fn limit_sign(speed: f64, arrow: i64) -> Vec<Item> {
    const MAX_SPEED: f64 = 999.0;
    if speed <= 0.0 || speed > MAX_SPEED {
        return vec![Item::BuiltIn("Limits/limit_infinite.csv")];
    }
    let board = match arrow {
        ..0 => "Limits/limit_left.csv",
        0 => "Limits/limit_straight.csv",
        1.. => "Limits/limit_right.csv",
    };
    vec![Item::BuiltIn(board), Item::Digits(speed.round_ties_even() as u16)]
}

fn transponder(kind: i64) -> Option<Item> {
    const FILES: [&str; 5] = [
        "Transponders/s.csv",
        "Transponders/sn.csv",
        "Transponders/falsestart.csv",
        "Transponders/porigin.csv",
        "Transponders/pstop.csv",
    ];
    FILES.get(usize::try_from(kind).ok()?).copied().map(Item::BuiltIn)
}
