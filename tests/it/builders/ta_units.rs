//! One tiny unit for each rule of scripts, of the game's view and of Kingdoms.

use super::Files;
use super::cob::*;
use super::ta::*;
use super::ta_rules::{PENTAGON, TRIANGLE, checks, is_middle, letter_f, letter_face, models, root};

pub fn fbi(name: &str, keys: &str) -> (String, Vec<u8>) {
    (
        format!("units/{name}.fbi"),
        format!("[UNITINFO]\n{{\nUnitName={name};\nObjectname={name};\n{keys}\n}}\n").into_bytes(),
    )
}

pub fn cob(name: &str, pieces: &[&str], functions: &[(&str, Code)]) -> (String, Vec<u8>) {
    (format!("scripts/{name}.cob"), script(pieces, functions))
}

/// Returns the units for the script rules. They use the textures of `ta_rules::game`.
pub fn scripted() -> Files {
    let tile = |name, x, y, colour| Piece::new(name, [x, y, 0.]).tile(0., 0., Face::coloured(colour));
    let pair = || root().tile(0., 0., letter_face()).child(tile("door", 18., 0., BLUE));
    let blinker = |name, x| Piece::new(name, [x, 0., 0.]).tile(0., 0., Face::textured("Blink"));
    let mut files = models(vec![
        ("create-script", pair().child(tile("flare", 18., 18., AMBER)).bytes()),
        ("switched-on", pair().bytes()),
        ("piece-names", pair().bytes()),
        (
            "script-axes",
            root()
                .tile(0., 0., letter_face())
                .child(Piece::new("door", [18., 16., 0.]).tile(0., 0., letter_face()))
                .bytes(),
        ),
        (
            "hide-one-piece",
            root()
                .tile(0., 0., letter_face())
                .child(tile("arm", 18., 0., RED).child(tile("hand", 0., 18., BLUE)))
                .bytes(),
        ),
        ("uncached-pieces", root().child(blinker("still", 0.)).child(blinker("live", 18.)).bytes()),
    ]);
    let twisted =
        [move_now("door", X, 6.), turn_now("door", X, 30.), turn_now("door", Y, 20.), turn_now("door", Z, 25.)];
    files.extend([
        cob("create-script", &[], &[("Create", hide("flare"))]),
        fbi("switched-on", "ActivateWhenBuilt=1;"),
        cob("switched-on", &[], &[("Activate", move_to("door", Y, 18., 9.))]),
        cob("piece-names", &["DOOR", "base"], &[("Create", move_now("DOOR", Y, 18.))]),
        cob("script-axes", &[], &[("Create", twisted.concat())]),
        cob("hide-one-piece", &[], &[("Create", hide("arm"))]),
        cob("uncached-pieces", &[], &[("Create", dont_cache("live"))]),
    ]);
    files
}

/// Adds a level rectangle that faces up.
pub fn deck(piece: Piece, [left, right]: [f32; 2], y: f32, [near, far]: [f32; 2], face: Face) -> Piece {
    piece.face(&[[left, y, far], [right, y, far], [right, y, near], [left, y, near]], face)
}

/// Returns four sloping walls under a roof that shows the letter F.
fn hut(low: f32, high: f32) -> Piece {
    let ring = |half: f32, y: f32| [[-half, y, -half], [half, y, -half], [half, y, half], [-half, y, half]];
    let base = ring(22., low);
    let top = ring(12., high);
    let wall = |piece: Piece, i: usize| {
        piece.face(&[top[i], top[(i + 1) % 4], base[(i + 1) % 4], base[i]], Face::textured("Checks"))
    };
    deck((0..4).fold(root(), wall), [-12., 12.], high, [-12., 12.], letter_face())
}

fn textures() -> Files {
    let window = |index| vec![Sprite::new(16, move |x, y| if is_middle(x, y) { index } else { SAND })];
    let entries = [
        ("Letter", vec![Sprite::new(16, letter_f)]),
        ("Checks", vec![Sprite::new(32, checks)]),
        ("Clear", window(1)),
        ("Cut", window(5)),
    ];
    vec![("textures/tiles.gaf".to_owned(), gaf(&entries)), ("palettes/palette.pal".to_owned(), palette())]
}

pub fn in_the_games_view() -> Files {
    const MOBILE: &str = "BMcode=1; NoShadow=1;";
    const STRUCTURE: &str = "BMcode=0; NoShadow=1;";
    // The root is drawn last.
    let stacked = |upper: f32| {
        let child = deck(Piece::new("upper", [0.; 3]), [-8., 24.], upper, [-24., 8.], Face::coloured(RED));
        deck(root(), [-24., 8.], 4., [-8., 24.], letter_face()).child(child)
    };
    let units = [
        ("oblique-view", hut(0., 24.), MOBILE),
        ("height-buffer", stacked(4.75), MOBILE),
        ("no-height-test", stacked(12.), "BMcode=1; NoShadow=1; ZBuffer=0;"),
        ("clear-index", deck(root(), [-24., 24.], 0., [-24., 24.], Face::textured("Clear")), MOBILE),
        ("structure-shading", hut(0., 24.), STRUCTURE),
        ("shade-wrap", hut(0., 24.), STRUCTURE),
        ("structure-smoothing", hut(0., 24.), STRUCTURE),
        ("shadow", hut(0., 24.), "BMcode=1;"),
        ("sheared-shadow", hut(0., 60.), "BMcode=0;"),
        ("digger", hut(-16., 12.), "BMcode=1; Digger=1;"),
    ];
    let files = units.into_iter().flat_map(|(name, piece, keys)| {
        [models(vec![(name, piece.bytes())]).remove(0), fbi(name, keys), cob(name, &[], &[])]
    });
    files.chain(textures()).collect()
}

pub fn kingdoms() -> Files {
    let sides = "[SIDE0] { name=North; nameprefix=NOR; palette=palette.pal; }\n[SIDE1] { name=South; nameprefix=SOU; palette=south.pal; }\n";
    let warm = palette().as_chunks().0.iter().flat_map(|&[r, g, b, _]| [g, b, r / 2, 0]).collect();
    let mut files = models(vec![
        (
            "kingdoms-faces",
            root().tile(0., 0., letter_face()).flat(&TRIANGLE, letter_face()).flat(&PENTAGON, letter_face()).bytes(),
        ),
        ("kingdoms-palette", root().tile(0., 0., letter_face()).tile(18., 18., Face::coloured(BLUE)).bytes()),
        ("kingdoms-cut-outs", root().tile(0., 0., letter_face()).tile(18., 18., Face::textured("Cut")).bytes()),
        (
            "kingdoms-team-colour",
            root().tile(0., 0., Face::textured("Flag")).tile(18., 0., Face::textured("Fire")).bytes(),
        ),
    ]);
    let ten_frames = || Vec::from_iter((0..10).map(|player| Sprite::new(16, |_, _| team_ramp(player))));
    files.extend([
        ("textures/norlogo.gaf".to_owned(), gaf(&[("Flag", ten_frames())])),
        ("textures/effects.gaf".to_owned(), gaf(&[("Fire", ten_frames())])),
        fbi("kingdoms-palette", "Side=SOU;"),
        cob("kingdoms-palette", &[], &[]),
        ("gamedata/sidedata.tdf".to_owned(), sides.into()),
        ("palettes/south.pal".to_owned(), warm),
    ]);
    [files, textures()].concat()
}
