//! The studio: shadows, lights, backdrops, the ground and borders, against arithmetic.

use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, RgbaImage};

use crate::builders::png;
use crate::support::{CUBE, Scratch, painted_box, with_samples};

/// A cube on the ground, from 15 to 25 in x and z, and 10 high.
const BLOCK: &str = "[MeshBuilder]\nCube 5\nTranslate 20, 5, 20\n";
/// A floor whose top is the ground.
const FLOOR: &str = "[MeshBuilder]\nCube 20, 0.5, 20\nTranslate 20, -0.5, 20\nColor 128, 128, 128\n";
/// A camera that shows x and z from 0 to 40, at two pixels a unit.
const FROM_ABOVE: &str = "--eye 20,100,20 --target 20,0,20 --up 0,0,1 --ortho=20 --size 80";

/// Returns the pixel of a `FROM_ABOVE` picture whose top left corner is at a point of the ground.
fn at(picture: &RgbaImage, x: f32, z: f32) -> [u8; 4] {
    picture[((2.0 * x) as u32, (80.0 - 2.0 * z) as u32)].0
}

/// Returns a post in a corner, which holds the ground, and a level square from 5 to 15 in x and 15 to 25 in z, 10 high.
fn canopy(material: &str) -> String {
    let corners = "Vertex 5,10,15\nVertex 5,10,25\nVertex 15,10,25\nVertex 15,10,15\nFace2 0,1,2,3";
    let uvs = "Coordinates 0,0,0\nCoordinates 1,0,1\nCoordinates 2,1,1\nCoordinates 3,1,0";
    format!("[MeshBuilder]\nCube 1,5,1\nTranslate 2,5,2\n[MeshBuilder]\n{corners}\n{uvs}\n{material}\n")
}

fn scratch_with(model: &str) -> Scratch {
    Scratch::with([("a.b3d", model.into())])
}

#[test]
fn a_hard_shadow_ends_where_the_light_projects_the_top_of_the_model() {
    let scratch = scratch_with(BLOCK);
    // A point 10 high falls 10 * horizontal / vertical away from the light.
    for (light, [min_x, max_x, min_z, max_z]) in [
        ("-1,1,0", [15, 35, 15, 25]),
        ("1,2,0", [10, 25, 15, 25]),
        ("0,2,1", [15, 25, 10, 25]),
        ("-2,5,-4", [15, 29, 15, 33]),
        ("0,1,0", [15, 25, 15, 25]),
    ] {
        let mut picture = scratch.thumb(&format!("a.b3d {FROM_ABOVE} --shadow hard --light {light}"));
        // The edge is where the shadow has half its opacity.
        picture.pixels_mut().for_each(|pixel| pixel[3] = pixel[3].saturating_sub(64));
        assert_eq!(painted_box(&picture), [2 * min_x, 2 * max_x - 1, 80 - 2 * max_z, 79 - 2 * min_z], "{light}");
    }
}

#[test]
fn a_shadow_is_black_at_its_opacity_over_whatever_is_behind() {
    let scratch = scratch_with(BLOCK);
    for (options, shaded, open) in [
        ("", [0, 0, 0, 128], [0; 4]),
        ("--shadow-opacity 0.2", [0, 0, 0, 51], [0; 4]),
        ("--shadow-opacity 0.2 --background c86432", [160, 80, 40, 255], [200, 100, 50, 255]),
        ("--shadow-opacity 0.2 --ground c86432 --light -1,1,0", [160, 80, 40, 255], [200, 100, 50, 255]),
    ] {
        let picture = scratch.thumb(&format!("a.b3d {FROM_ABOVE} --shadow hard --light -1,1,0 {options}"));
        assert_eq!(at(&picture, 26.5, 20.0), shaded, "{options}");
        assert_eq!(at(&picture, 13.0, 20.0), open, "{options}");
    }
}

#[test]
fn a_soft_shadow_has_the_same_edge_and_blurs_with_height() {
    let picture = scratch_with(BLOCK).thumb(&format!("a.b3d {FROM_ABOVE} --shadow soft --light -1,1,0"));
    let alpha = |x, z| at(&picture, x, z)[3];
    let inside = alpha(32.5, 20.0);
    assert!(alpha(34.5, 20.0) > inside / 2 && alpha(35.0, 20.0) < inside / 2);
    assert!(alpha(35.0, 20.0) > 0 && alpha(38.0, 20.0) == 0);
    assert!(alpha(25.5, 20.0) > inside && inside > 0);
}

#[test]
fn a_cut_out_casts_the_shadow_of_its_solid_texels_and_a_glow_casts_none() {
    let shadows = |material: &str| {
        let scratch = scratch_with(&canopy(material));
        scratch.write("half.png", png(16, 16, |x, _| [0, 200, 0, if x < 8 { 255 } else { 0 }]));
        let picture = scratch.thumb(&format!("a.b3d {FROM_ABOVE} --shadow hard --light -2,1,0"));
        // The square's shadow reaches from 25 to 35.
        [27.5, 32.5].map(|x| at(&picture, x, 20.0)[3])
    };
    assert_eq!(shadows(""), [128, 128]);
    assert_eq!(shadows("Load half.png"), [128, 0]);
    assert_eq!(shadows("BlendMode Additive"), [0, 0]);
    assert_eq!(shadows("Color 255, 255, 255, 60"), [0, 0]);
}

#[test]
fn a_face_that_the_camera_does_not_see_casts_no_shadow() {
    let shadow = |face: &str| {
        let scratch = scratch_with(&canopy("").replace("Face2 0,1,2,3", face));
        let picture = scratch.thumb(&format!("a.b3d {FROM_ABOVE} --shadow hard --light -2,1,0"));
        [10.0, 30.0].map(|x| at(&picture, x, 20.0)[3])
    };
    assert_eq!(shadow("Face 0,1,2,3"), [255, 128]);
    assert_eq!(shadow("Face 3,2,1,0"), [0, 0]);
}

#[test]
fn the_studio_look_shadows_the_model_itself_where_arithmetic_says() {
    let scratch = scratch_with(&[FLOOR, &canopy("")].concat());
    let picture = scratch.thumb(&format!("a.b3d {FROM_ABOVE} --look studio --light -2,1,0"));
    let green = |x, z| at(&picture, x, z)[1];
    let lit = green(30.0, 35.0);
    let shaded = green(30.0, 20.0);
    assert!(lit > shaded + 15, "{lit} {shaded}");
    // The bias that prevents acne may move an edge by a unit or two of this floor's 40.
    for [x, z] in [[27.0, 20.0], [32.5, 20.0], [30.0, 16.5], [30.0, 24.0]] {
        assert!(green(x, z).abs_diff(shaded) <= 2, "{x} {z}");
    }
    for [x, z] in [[22.0, 20.0], [37.0, 20.0], [30.0, 13.5], [30.0, 27.0]] {
        assert!(green(x, z).abs_diff(lit) <= 2, "{x} {z}");
    }
}

#[test]
fn ambient_occlusion_darkens_a_crease_and_leaves_open_floor_even() {
    let scratch = scratch_with(&[FLOOR, BLOCK].concat());
    let picture = scratch.thumb(&format!("a.b3d {FROM_ABOVE} --look studio --eye 20,70,-50 --diffuse 000000"));
    // From 45 degrees, the foot of the block's near side is 5 * sin 45 units below the centre: row 47.
    let green = |x, y| picture[(x, y)][1];
    assert!(green(40, 48) + 10 < green(40, 62), "{} {}", green(40, 48), green(40, 62));
    assert_eq!(green(40, 62), green(10, 60));
}

#[test]
fn the_studio_look_leaves_a_glow_as_it_is() {
    let scratch = scratch_with(&canopy("Color 200, 100, 0\nEmissiveColor 200, 100, 0\nBlendMode Additive"));
    let glow = |look| at(&scratch.thumb(&format!("a.b3d {FROM_ABOVE} --background 000040 {look}")), 10.0, 20.0);
    assert_eq!(glow("--look studio --shadow none"), glow("--unlit"));
    assert_ne!(glow("--unlit"), [0, 0, 64, 255]);
}

#[test]
fn a_fitted_camera_keeps_the_shadow_in_view() {
    let scratch = scratch_with("[MeshBuilder]\nCube 1, 5, 1");
    for shadow in ["hard", "soft"] {
        let picture = scratch.thumb(&format!("a.b3d --size 100 --shadow {shadow} --light -3,1,0"));
        let [min_x, max_x, min_y, max_y] = painted_box(&picture);
        assert!(min_x > 0 && min_y > 0 && max_x < 99 && max_y < 99, "{shadow}");
        assert!(max_x - min_x > 80, "{shadow}: the shadow is three times as long as the model is high");
    }
}

#[test]
fn from_below_there_is_no_ground_or_shadow() {
    let scratch = scratch_with(BLOCK);
    assert_eq!(scratch.thumb("a.b3d --pitch -30 --ground ff0000 --shadow hard"), scratch.thumb("a.b3d --pitch -30"));
}

#[test]
fn the_ground_is_tiled_and_fades_into_the_background() {
    let scratch = scratch_with(BLOCK);
    scratch.write("tile.png", png(8, 8, |x, _| if x < 4 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }));
    let picture = scratch.thumb(&format!("a.b3d {FROM_ABOVE} --ground tile.png"));
    for channel in [0, 2] {
        assert!(picture.pixels().any(|pixel| pixel[channel] == 255 && pixel[1] == 0 && pixel[3] == 255));
    }
    let alphas = Vec::from_iter((0..20).map(|step| at(&picture, 20.0 + step as f32, 20.0 + step as f32)[3]));
    assert!(alphas.is_sorted_by(|a, b| a >= b) && alphas[0] == 255 && alphas[19] == 0, "{alphas:?}");
}

#[test]
fn a_gradient_runs_from_the_top_row_to_the_bottom_one() {
    let picture = scratch_with(CUBE).thumb("a.b3d --size 40x101 --zoom 0.2 --background 00c864-c80064");
    for y in 0..101 {
        let [r, g, b, alpha] = picture[(0, y)].0;
        assert!(r.abs_diff(2 * y as u8) <= 1 && g.abs_diff(200 - 2 * y as u8) <= 1, "{y}: {r} {g}");
        assert_eq!([b, alpha], [100, 255]);
    }
}

#[test]
fn a_backdrop_covers_the_picture_and_keeps_its_shape() {
    let scratch = scratch_with(CUBE);
    // Of four stripes, a square shows the middle two.
    scratch.write("sky.png", png(80, 40, |x, _| [50 * (x / 20) as u8, 9, 9, 255]));
    let picture = scratch.thumb("a.b3d --size 40 --zoom 0.2 --backdrop sky.png");
    assert_eq!([0, 19, 20, 39].map(|x| picture[(x, 0)][0]), [50, 50, 100, 100]);
    scratch.run("thumb a.b3d --backdrop gone.png").exits(2).says("gone.png");
}

#[test]
fn a_photograph_is_turned_as_its_exif_data_says() {
    // A TIFF header and one entry, which asks for a quarter turn clockwise.
    const EXIF: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let left_is_white = image::GrayImage::from_fn(32, 32, |x, _| [if x < 16 { 255 } else { 0 }].into());
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(EXIF.to_vec()).unwrap();
    left_is_white.write_with_encoder(encoder).unwrap();
    let scratch = scratch_with(CUBE);
    scratch.write("sky.jpg", file);
    let picture = scratch.thumb("a.b3d --size 32 --zoom 0.1 --backdrop sky.jpg");
    assert_eq!([(4, 4), (28, 4), (4, 28)].map(|pixel| picture[pixel][0] > 128), [true, true, false]);
}

#[test]
fn one_bit_alpha_leaves_out_the_shadow_that_the_look_implies() {
    let scratch = scratch_with(BLOCK);
    for command in ["thumb --image-format png8", "turntable --frames 2"] {
        let file = |options| scratch.run(&format!("{command} a.b3d --size 32 --look studio -o - {options}")).stdout;
        assert_eq!(file(""), file("--shadow none"));
        assert_ne!(file("--background ffffff"), file("--background ffffff --shadow none"));
    }
}

#[test]
fn the_margin_is_a_fraction_of_the_picture_on_each_side() {
    let scratch = scratch_with(CUBE);
    let front = "a.b3d --size 100 --view front --ortho";
    assert_eq!(painted_box(&scratch.thumb(&format!("{front} --margin 0.2"))), [20, 79, 20, 79]);
    assert_eq!(painted_box(&scratch.thumb(&format!("{front} --margin 0"))), [0, 99, 0, 99]);
    assert_eq!(scratch.thumb("a.b3d --margin 0.03"), scratch.thumb("a.b3d"));
    // A negative margin of a half doubles the scale.
    let cropped = scratch_with("[MeshBuilder]\nCube 4, 1, 1").thumb(&format!("{front} --margin -0.5"));
    assert_eq!(painted_box(&cropped), [0, 99, 25, 74]);
}

#[test]
fn supersampling_averages_a_larger_picture() {
    let scratch = with_samples();
    let shot = "koi.x --eye 3,2,-4 --target 0,0,0 --aa 1 --background 204060";
    let large = scratch.thumb(&format!("{shot} --size 96"));
    let small = scratch.thumb(&format!("{shot} --size 32 --supersample 3"));
    assert_ne!(small, scratch.thumb(&format!("{shot} --size 32")));
    for (x, y, pixel) in small.enumerate_pixels() {
        let sum: u32 = (0..9).map(|index| u32::from(large[(3 * x + index % 3, 3 * y + index / 3)][0])).sum();
        assert!(u32::from(pixel[0]).abs_diff((sum + 4) / 9) <= 1, "{x} {y}");
    }
}

#[test]
fn borders_have_the_measurements_of_real_icons() {
    let scratch = scratch_with(CUBE);
    let icon = |border| scratch.thumb(&format!("a.b3d --size 64 --zoom 0.1 --background c8c8c8 --border {border}"));
    let from_left = |picture: &RgbaImage| [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11].map(|x| picture[(x, 20)][0]);
    let times_200 = |factors: [f32; 11]| factors.map(|factor| (200.0 * factor).round() as u8);
    let assert_close = |got: [u8; 11], expected: [u8; 11]| {
        assert!(got.iter().zip(expected).all(|(got, expected)| got.abs_diff(expected) <= 1), "{got:?} {expected:?}");
    };
    let button = icon("wc3-button");
    assert_close(from_left(&button), [0, 205, 205, 20, 70, 130, 200, 200, 200, 200, 200]);
    assert_eq!([button[(20, 1)][0], button[(62, 20)][0], button[(20, 61)][0]], [205, 105, 105]);
    let passive = [0.0, 0.0, 0.0, 0.0, 0.22, 0.38, 0.57, 0.75, 0.88, 0.95, 1.0];
    assert_close(from_left(&icon("wc3-passive")), times_200(passive));
    let disabled = [0.0, 0.0, 0.0, 0.0, 0.15, 0.25, 0.36, 0.44, 0.49, 0.51, 0.53];
    assert_close(from_left(&icon("wc3-disabled")), times_200(disabled));

    let autocast = icon("wc3-autocast");
    assert_eq!([autocast[(14, 4)].0, autocast[(62, 49)].0], [[255, 235, 15, 255]; 2]);
    assert_eq!(autocast[(15, 1)].0, [0, 0, 0, 255]);

    let wow = icon("wow-icon");
    assert_eq!([0, 1, 2, 3, 4].map(|y| wow[(20, y)][0]), [0, 193, 193, 0, 200]);
    assert_eq!([wow[(20, 62)][0], wow[(0, 0)][3], wow[(63, 63)][3]], [50, 0, 0]);
}

#[test]
fn a_border_picture_is_laid_over_by_its_alpha() {
    let scratch = scratch_with(CUBE);
    scratch.write("frame.png", png(32, 32, |x, _| [255, 0, 0, if x < 4 { 255 } else { 0 }]));
    let framed = scratch.thumb("a.b3d --size 32 --background 0000ff --border frame.png");
    let plain = scratch.thumb("a.b3d --size 32 --background 0000ff");
    for (x, y, pixel) in framed.enumerate_pixels() {
        assert_eq!(pixel.0, if x < 4 { [255, 0, 0, 255] } else { plain[(x, y)].0 });
    }
    scratch.write("solid.png", png(2, 2, |_, _| [255; 4]));
    scratch.run("thumb a.b3d --border solid.png").exits(2).says("solid.png: a border needs alpha");
    scratch.run("thumb a.b3d --border wc3-buton").exits(2).says("did you mean `wc3-button`");
}

#[test]
fn a_highlight_follows_the_formula_of_direct3d() {
    let model = "xof 0303txt 0032\nMesh { 4; -9;9;0;, 9;9;0;, 9;-9;0;, -9;-9;0;; 1; 4;0,1,2,3;;
        MeshMaterialList { 1; 1; 0; Material { 0;0;0;1;; 8; 1;0.5;1;; 0;0;0;; } } }";
    let scratch = Scratch::with([("a.x", model.into())]);
    // The light is 60 degrees from the normal and the eye is on it, so the halfway vector is 30 degrees from it.
    let shot = "a.x --set x.profile=d3d9 --eye 0,0,-5000 --target 0,0,0 --fov 0.1 --size 8 --light 0,1.7320508,-1";
    let highlight = 255.0 * libm::powf(0.75, 4.0);
    let pixel = scratch.thumb(&format!("{shot} --specular ffff00"))[(4, 4)];
    for (channel, expected) in [highlight, highlight / 2.0, 0.0].into_iter().enumerate() {
        assert!((f32::from(pixel[channel]) - expected).abs() <= 1.5, "{pixel:?}");
    }
    assert_eq!(scratch.thumb(shot)[(4, 4)].0, [0, 0, 0, 255]);
}

#[test]
fn turntables_and_sheets_keep_every_shadow_in_their_frames() {
    let scratch = with_samples();
    let shot = "objects3d/stoker.3do --clip walk --frames 4 --size 48 --look studio";
    scratch.run(&format!("turntable {shot} --image-format frames -o turn")).exits(0);
    scratch.run(&format!("sheet {shot} --directions 4 --layout frames -o sheet")).exits(0);
    for folder in ["turn", "sheet"] {
        let names = Vec::from_iter(scratch.files(folder).into_iter().filter(|name| name.ends_with(".png")));
        assert!(names.len() >= 4);
        for name in names {
            let frame = scratch.picture(&format!("{folder}/{name}"));
            let is_shadow = |pixel: &&image::Rgba<u8>| matches!(pixel.0, [0, 0, 0, 20..=128]);
            assert!(frame.pixels().filter(is_shadow).count() > 20, "{name}");
            let mut edge = frame.enumerate_pixels().filter(|(x, y, _)| [0, 47].contains(x) || [0, 47].contains(y));
            assert!(edge.all(|(_, _, pixel)| !is_shadow(&pixel)), "{name}");
        }
    }
}
