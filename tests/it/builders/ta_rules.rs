//! One tiny model for each 3DO rule, named after it. Most are tiles that face the front.

use super::Files;
use super::ta::*;

/// Returns a texel of a white F on green with a red top left corner, which reveals any rotation or mirroring.
pub fn letter_f(x: usize, y: usize) -> u8 {
    match (x, y) {
        (0..3, 0..3) => RED,
        (5..8, 3..14) | (5..13, 3..6) | (5..11, 8..10) => WHITE,
        _ => GREEN + 7,
    }
}

pub fn checks(x: usize, y: usize) -> u8 {
    if (x / 4 + y / 4).is_multiple_of(2) { SAND } else { STEEL + 10 }
}

/// Returns whether a texel is in the middle square of a 16 by 16 texture.
pub fn is_middle(x: usize, y: usize) -> bool {
    (4..12).contains(&x) && (4..12).contains(&y)
}

pub fn root() -> Piece {
    Piece::new("base", [0.0; 3])
}

/// Returns a face that is textured with the letter F.
pub fn letter_face() -> Face {
    Face::textured("Letter")
}

pub const TRIANGLE: [[f32; 2]; 3] = [[18., 16.], [34., 16.], [34., 0.]];
pub const PENTAGON: [[f32; 2]; 5] = [[8., 34.], [16., 28.], [13., 18.], [3., 18.], [0., 28.]];

pub fn models(models: Vec<(&str, Vec<u8>)>) -> Files {
    models.into_iter().map(|(name, bytes)| (format!("objects3d/{name}.3do"), bytes)).collect()
}

pub fn game() -> Files {
    let red = || Face::coloured(RED);
    let blue = || Face::coloured(BLUE);
    let turret = Piece::new("turret", [18., 0., 0.]).tile(0., 0., red()).selected().tile(0., 18., blue());
    let shifted = |name, face| Piece::new(name, [-6., 6., 0.]).tile(18., 0., face);
    let notched = [[0., 30.], [10., 30.], [10., 10.], [22., 10.], [22., 30.], [32., 30.], [32., 0.], [0., 0.]];
    let mut files = models(vec![
        ("selection-hidden", root().tile(0., 18., red()).selected().tile(0., 0., letter_face()).child(turret).bytes()),
        (
            "missing-texture-fill",
            root()
                .tile(0., 0., letter_face())
                .flat(&TRIANGLE, Face::textured("absent"))
                .tile(0., 18., Face { flags: 1, ..Face::textured("absent") })
                .bytes(),
        ),
        (
            "junk-bits",
            root()
                .tile(0., 0., Face { flags: 0x7f00_0010, ..letter_face() })
                .tile(18., 0., Face { colour: 0xcdcd_cd00 | u32::from(BLUE), flags: 0xff01, ..blue() })
                .bytes(),
        ),
        (
            "colour-over-texture",
            root().tile(0., 0., letter_face()).tile(18., 0., Face { texture: letter_face().texture, ..blue() }).bytes(),
        ),
        (
            "quads-only",
            root()
                .tile(0., 0., letter_face())
                .flat(&TRIANGLE, letter_face())
                .flat(&PENTAGON, letter_face())
                .tile(18., 18., letter_face())
                .bytes(),
        ),
        (
            "blank-face-hidden",
            root().tile(0., 0., letter_face()).tile(18., 0., Face { flags: 0, ..red() }).tile(18., 18., blue()).bytes(),
        ),
        ("texture-corners", root().tile(0., 0., letter_face()).bytes()),
        ("whole-quad", root().flat(&[[11., 30.], [21., 30.], [32., 0.], [0., 0.]], Face::textured("Checks")).bytes()),
        ("outline-fill", root().flat(&notched, blue()).flat(&[[16., 30.], [16., 14.]], red()).bytes()),
        (
            "front-faces",
            root()
                .tile(0., 0., letter_face())
                .flat(&[[18., 0.], [34., 0.], [34., 16.], [18., 16.]], red())
                .tile(18., 18., blue())
                .bytes(),
        ),
        (
            "draw-order",
            root().tile(0., 0., letter_face()).child(Piece::new("under", [8., 8., 0.]).tile(0., 0., red())).bytes(),
        ),
        (
            "root-siblings",
            object(&[
                root().tile(0., 0., letter_face()),
                shifted("sibling", blue()).child(Piece::new("child", [9., 0., 0.]).tile(0., 18., red())),
            ]),
        ),
        (
            "left-handed",
            root().tile(0., 0., letter_face()).child(Piece::new("left", [18., 0., 0.]).tile(0., 0., blue())).bytes(),
        ),
        ("case-blind-names", root().tile(0., 0., letter_face()).tile(18., 0., Face::textured("LETTER")).bytes()),
        ("opaque-textures", root().tile(0., 0., Face::textured("Window")).bytes()),
        ("animated-textures", root().tile(0., 0., letter_face()).tile(18., 0., Face::textured("Blink")).bytes()),
        ("team-colour", root().tile(0., 0., Face::textured("Team")).tile(18., 0., Face::textured("Blink")).bytes()),
    ]);
    let window = Sprite::new(16, |x, y| if is_middle(x, y) { TRANSPARENT_INDEX } else { SAND });
    let badges = || {
        (0..10).map(|player| Sprite::new(16, |x, y| team_ramp(player) + if is_middle(x, y) { 0 } else { 6 })).collect()
    };
    let entries = [
        ("Letter", vec![Sprite::new(16, letter_f)]),
        ("Checks", vec![Sprite::new(32, checks)]),
        ("Window", vec![window]),
        ("Blink", badges()),
    ];
    files.extend([
        ("textures/tiles.gaf".to_owned(), gaf(&entries)),
        ("textures/logos.gaf".to_owned(), gaf(&[("Team", badges())])),
        ("palettes/palette.pal".to_owned(), palette()),
    ]);
    files
}

pub fn spring() -> Files {
    let red = || Face::coloured(RED);
    let blue = || Face::coloured(BLUE);
    let plate = [[-8., 0., -16.], [24., 0., -16.], [24., 0., 16.], [-8., 0., 16.]];
    let roof = [[0., 0.], [6., -5.], [14., -7.], [22., -5.], [28., 0.]].windows(2).fold(root(), |piece, edge| {
        let [x0, z0] = edge[0];
        let [x1, z1] = edge[1];
        piece.face(&[[x0, 24., z0], [x1, 24., z1], [x1, 0., z1], [x0, 0., z0]], Face::coloured(SAND))
    });
    let faces = root()
        .tile(0., 0., Face { flags: 1, ..letter_face() })
        .flat(&TRIANGLE, letter_face())
        .flat(&PENTAGON, letter_face())
        .tile(18., 18., Face { flags: 0, ..blue() });
    let mut files = models(vec![
        ("spring-faces", faces.bytes()),
        ("spring-ground-plates", root().tile(0., 0., letter_face()).face(&plate, red()).bytes()),
        (
            "spring-duplicate-faces",
            root()
                .tile(0., 0., letter_face())
                .tile(18., 18., blue())
                // The quad is twisted, and its two faces fold it along different diagonals.
                .face(&[[18., 16., -4.], [34., 16., 0.], [34., 0., -4.], [18., 0., 0.]], red())
                .face(&[[34., 16., 0.], [34., 0., -4.], [18., 0., 0.], [18., 16., -4.]], Face::coloured(SAND))
                .bytes(),
        ),
        (
            "spring-two-sided",
            root().tile(0., 0., letter_face()).flat(&[[18., 0.], [34., 0.], [34., 16.], [18., 16.]], red()).bytes(),
        ),
        ("spring-smooth-light", roof.bytes()),
        ("spring-textures", root().tile(0., 0., Face::textured("team")).tile(18., 0., Face::textured("Shiny")).bytes()),
    ]);
    let opaque = |index| {
        let [r, g, b] = colour(index);
        [r, g, b, 255]
    };
    let textures = [
        ("Letter00.tga", tga(16, |x, y| opaque(letter_f(x, y)))),
        (
            "team00.tga",
            tga(16, |x, y| if is_middle(x, y) { [20 * x as u8, 0, 20 * x as u8, 255] } else { opaque(STEEL) }),
        ),
        ("Shiny00.tga", tga(16, |x, y| if is_middle(x, y) { [255, 255, 255, 0] } else { opaque(SAND + 4) })),
        ("teamtex.txt", b"other\r\nTEAM00\r\n".to_vec()),
        ("palette.pal", palette()),
    ];
    files.extend(textures.map(|(name, bytes)| (format!("unittextures/tatex/{name}"), bytes)));
    files
}
